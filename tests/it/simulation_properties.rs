//! On random clusters, workloads and changes, the results do not depend on how the run is made,
//! and the scheduler breaks no rule of the checker.

use std::cell::RefCell;
use std::collections::BTreeMap;

use proptest::collection::vec;
use proptest::option::weighted;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{RngSeed, TestRunner};
use yarn_fair::config::{Allocations, Assignment, Limit, LocalityDelay, PolicyName, Preemption, QueueConfig, Settings};
use yarn_fair::reference::{self, Engine};
use yarn_fair::sim::{Ending, Intervention, JobState, Options, Phase, Results, Simulation};
use yarn_fair::workload::{Host, Job, Tasks, Workload};
use yarn_fair::{Config, NodeSpec, Resources};

const CASES: u32 = 150;
const MOST_NODES: usize = 6;
const DECLARED: [&str; 3] = ["a", "p.b", "p.c"];

fn rack_of(node: usize) -> String {
    format!("/r{}", node % 2)
}

fn settings() -> impl Strategy<Value = Settings> {
    let assignment =
        select(vec![Assignment::Single, Assignment::Dynamic, Assignment::AtMost(2), Assignment::Unlimited]);
    let delay = weighted(0.35, (0.0..1.2_f32, 0.0..1.2_f32).prop_map(|(node, rack)| LocalityDelay::new(node, rack)));
    let preemption = (select(vec![0.0, 0.5, 0.8]), select(vec![0, 700, 3_000]), 0..2_000_u64, any::<bool>());
    let preemption = weighted(
        0.6,
        preemption.prop_map(|(threshold, before_kill, before_check, masters)| {
            let mut preemption = Preemption::default();
            (preemption.utilization_threshold, preemption.masters) = (threshold, masters);
            (preemption.wait_before_kill, preemption.wait_before_next_check) = (before_kill, before_check);
            preemption
        }),
    );
    (assignment, delay, preemption, prop::bool::weighted(0.2), select(vec![0.05, 0.5]), select(vec![300, 500, 2_500]))
        .prop_map(|(assignment, delay, preemption, by_size, reservable, tick)| {
            let mut settings = Settings::default();
            (settings.assignment, settings.locality_delay, settings.preemption) = (assignment, delay, preemption);
            (settings.size_based_weight, settings.reservable_nodes) = (by_size, reservable);
            settings.update_interval = tick;
            settings
        })
}

fn queue() -> impl Strategy<Value = QueueConfig> {
    let limits = (weighted(0.2, 20.0..90.0), weighted(0.2, 0..3_u32), select(vec![-1.0, -1.0, 0.2, 0.5, 1.0]));
    let policy = weighted(0.3, select(vec![PolicyName::Fair, PolicyName::Fifo]));
    (select(vec![0.0, 1.0, 1.0, 3.0]), weighted(0.3, 1..12_i64), limits, policy).prop_map(
        |(weight, minimum, (percent, max_apps, am_share), policy)| {
            let mut queue = QueueConfig::default().weight(weight).max_am_share(am_share);
            queue.min_resources = minimum.map_or(Resources::ZERO, |units| Resources::new(units * 1_024, units));
            (queue.max_resources, queue.max_running_apps) = (percent.map(Limit::percent), max_apps);
            queue.policy = policy;
            queue
        },
    )
}

fn allocations() -> impl Strategy<Value = Allocations> {
    let timeout = || weighted(0.8, 0..8_000_u64);
    ([queue(), queue(), queue()], select(vec![PolicyName::Fair, PolicyName::Drf]), timeout(), timeout()).prop_map(
        |(queues, policy, min_timeout, fair_timeout)| {
            let declare = |allocations: Allocations, (name, queue)| allocations.queue(name, queue);
            let mut allocations = DECLARED.into_iter().zip(queues).fold(Allocations::default(), declare);
            allocations.default_policy = policy;
            allocations.default_min_share_preemption_timeout = min_timeout;
            allocations.default_fair_share_preemption_timeout = fair_timeout;
            allocations.default_fair_share_preemption_threshold = 0.9;
            allocations
        },
    )
}

fn tasks() -> impl Strategy<Value = Tasks> {
    // More sizes than the simulator keeps sets of nodes for.
    let size = (1..=4_i64, 1..=3_i64).prop_map(|(units, vcores)| Resources::new(units * 1_024, vcores));
    (0..8_u32, size, 0..20_000_u64, select(vec![0, 20]), weighted(0.3, 0..MOST_NODES), weighted(0.2, 0..6_000_u64))
        .prop_map(|(count, size, duration, priority, host, delay)| {
            let mut tasks = Tasks::new(count, size, duration);
            tasks.host = host.map(|node| Box::new(Host::new(rack_of(node), format!("n{node}"))));
            (tasks.priority, tasks.delay) = (priority, delay.unwrap_or(0));
            tasks
        })
}

fn job() -> impl Strategy<Value = Job> {
    let queue = select(vec!["a", "a", "p.b", "p.b", "p.c", "p.c", "made", "p"]);
    (0..25_000_u64, queue, weighted(0.8, 1..=2_i64), vec(vec(tasks(), 0..3), 0..3)).prop_map(
        |(submit, queue, master, stages)| {
            let mut job = stages.into_iter().fold(Job::new("job", submit).queue(queue), Job::stage);
            job.master = master.map(|units| Resources::new(units * 1_024, 1));
            job
        },
    )
}

fn case() -> impl Strategy<Value = (Config, Workload, Options)> {
    let node = (select(vec![4, 6, 8]), 3..9_i64, weighted(0.15, 0..40_000_u64));
    let timing = (any::<u64>(), select(vec![500, 1_000, 1_000, 5_003]), select(vec![1, 1_000]));
    let reloads = vec((0..60_000_u64, allocations()), 0..2);
    (settings(), allocations(), vec(job(), 1..9), vec(node, 1..=MOST_NODES), reloads, timing).prop_map(
        |(settings, allocations, jobs, nodes, reloads, (seed, heartbeat, latency))| {
            let (mut workload, mut options) = (Workload::new(jobs), Options::default());
            (options.seed, options.node_heartbeat, options.master_latency) = (seed, heartbeat, latency);
            for (number, (units, vcores, failure)) in nodes.into_iter().enumerate() {
                let node = NodeSpec::new(format!("n{number}"), Resources::new(units * 1_024, vcores));
                options.changes.extend(failure.map(|time| (time, Intervention::FailNode(node.name.clone()))));
                workload.nodes.push(node.rack(rack_of(number)));
            }
            options
                .changes
                .extend(reloads.into_iter().map(|(time, next)| (time, Intervention::Reload(Box::new(next)))));
            (Config::new(settings, allocations).unwrap(), workload, options)
        },
    )
}

/// Every task of a finished job ran to its end exactly once, its wait is all accounted for,
/// and no more was used than offered.
fn check_books(workload: &Workload, results: &Results) -> Result<(), TestCaseError> {
    for (job, row) in workload.jobs.iter().zip(&results.jobs).filter(|(_, row)| row.state == JobState::Finished) {
        let tasks: u32 = job.stages.iter().flat_map(|stage| &stage.tasks).map(|tasks| tasks.count).sum();
        if job.master.is_some() || tasks > 0 {
            let survivors = row.used.containers - row.preempted.containers - row.lost.containers;
            prop_assert_eq!(survivors, u64::from(tasks) + u64::from(job.master.is_some()));
        }
    }
    for (row, details) in results.jobs.iter().zip(&results.details.as_ref().unwrap().jobs) {
        prop_assert_eq!(details.containers.len() as u64, row.used.containers.min(200));
        if let (Some(wait), Some(run)) = (row.waiting_time(), row.execution_time()) {
            prop_assert_eq!(Phase::Waiting.total(&row.waits), wait);
            prop_assert!(Phase::Pending.total(&row.waits) <= run);
            prop_assert!(details.containers.iter().all(|container| container.ended.is_some()));
        }
    }
    let total = &results.total;
    prop_assert_eq!(total.finished + total.rejected + total.stuck, workload.jobs.len());
    prop_assert!(total.used.memory_mb_ms <= results.offered.memory_mb_ms);
    Ok(())
}

/// The logged calls give a fresh scheduler the same records, with every container of the results.
fn check_call_log(config: &Config, workload: &Workload, mut options: Options) -> Result<(), TestCaseError> {
    let (sender, records) = std::sync::mpsc::channel();
    options.call_log = Some(reference::CallLog::new(move |record| sender.send(record.clone()).unwrap()));
    let results = Simulation::new(config.clone(), workload.clone(), options)?.run()?;
    let (mut fresh, mut granted) = (Engine::Indexed.scheduler(config.clone()), 0);
    for record in records.try_iter() {
        prop_assert_eq!(&record.call.clone().make(&mut fresh, record.time), &record);
        granted += record.events.iter().filter(|event| matches!(event, yarn_fair::Event::Allocated(_))).count();
    }
    prop_assert_eq!(granted as u64, results.total.used.containers);
    Ok(())
}

#[test]
fn results_depend_on_neither_sleep_nor_engine_nor_pauses() {
    let cases = std::env::var("PROPTEST_CASES").map_or(CASES, |cases| cases.parse().unwrap());
    let given_seed: Option<u64> = std::env::var("PROPTEST_RNG_SEED").ok().map(|seed| seed.parse().unwrap());
    let rng_seed = RngSeed::Fixed(given_seed.unwrap_or(1));
    let config = ProptestConfig { cases, rng_seed, failure_persistence: None, ..Default::default() };
    let reached = RefCell::new(BTreeMap::<&str, u32>::new());
    let outcome = TestRunner::new(config).run(&(case(), 0..60_000_u64), |((config, workload, options), pause)| {
        let start = |engine, sleep, details| {
            let mut options = options.clone();
            (options.engine, options.sleep, options.details) = (engine, sleep, details);
            // The checker sees the indexed engine, and the naive one must give the same results without it.
            let start = if engine == Engine::Indexed { Simulation::checked } else { Simulation::new };
            start(config.clone(), workload.clone(), options).unwrap()
        };
        let mut awake = start(Engine::Indexed, false, true);
        let results = awake.run()?;
        check_books(&workload, &results)?;
        check_call_log(&config, &workload, options.clone())?;

        let mut asleep = start(Engine::Indexed, true, true);
        asleep.run_until(pause.min(results.simulated))?;
        prop_assert_eq!(reference::check(asleep.scheduler()).map_err(|violation| violation.to_string()), Ok(()));
        prop_assert_eq!(&asleep.run()?, &results, "with sleep");
        prop_assert_eq!(&start(Engine::Naive, false, true).run()?, &results, "naive");
        let mut plain = start(Engine::Naive, true, false).run()?;
        prop_assert!(std::mem::replace(&mut plain.details, results.details.clone()).is_none());
        prop_assert_eq!(&plain, &results, "naive, with sleep and without details");
        let has_slept = asleep.heartbeats() * 2 < awake.heartbeats();

        // Given far longer, with every heartbeat sent, stuck jobs stay as they are.
        awake.run_until(awake.now() + 300_000)?;
        if results.ending == Some(Ending::Livelock) {
            prop_assert_eq!(awake.results().total.finished, results.total.finished);
        } else {
            prop_assert_eq!(&awake.results().jobs, &results.jobs, "after the ending");
        }

        let is_delayed = config.settings().locality_delay.is_some();
        let is_reload = |change: &Intervention| matches!(change, Intervention::Reload(_));
        for (feature, is_reached) in [
            ("sleep", has_slept),
            ("reservation", results.reservations > 0),
            ("preemption", results.total.preempted.containers > 0),
            ("lost work", results.total.lost.containers > 0),
            ("second attempt", results.jobs.iter().any(|job| job.attempts > 1)),
            ("relaxed delay", is_delayed && results.jobs.iter().any(|job| job.rack_local > 0)),
            ("reload", options.changes.iter().any(|(time, change)| is_reload(change) && *time < results.simulated)),
            ("rejection", results.total.rejected > 0),
            ("deadlock", results.ending == Some(Ending::Deadlock)),
            ("completion", results.ending == Some(Ending::Complete)),
        ] {
            *reached.borrow_mut().entry(feature).or_default() += u32::from(is_reached);
        }
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
    // Coverage is asserted of the default cases, which are always the same, so chance cannot fail it.
    if given_seed.is_none() && cases >= CASES {
        assert!(reached.borrow().values().all(|&count| count >= CASES / 20), "too rarely reached: {reached:?}");
    }
}
