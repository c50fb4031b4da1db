//! Each millisecond of a wait is booked to the cause that holds in it.

use proptest::collection::vec;
use proptest::prelude::*;
use yarn_fair::config::{Assignment, Limit, QueueConfig};
use yarn_fair::explain::{Cause, NodeVerdict};
use yarn_fair::sim::{JobResult, Options, Simulation};
use yarn_fair::workload::{Job, Tasks, Workload};
use yarn_fair::{Config, Explanation, FairScheduler, Resources};

use super::cases::{case, case_with_masters};
use crate::property::{Property, Reached};

const CASES: u32 = 50;

/// The causes and queues that have more time in the later row, and how much.
fn gains<'a>(earlier: &JobResult, later: &'a JobResult) -> Vec<(Cause, Option<&'a str>, u64)> {
    let gain = |wait: &'a yarn_fair::sim::Wait| {
        let before = earlier.waits.iter().find(|other| (other.cause, &other.queue) == (wait.cause, &wait.queue));
        let gain = wait.waiting + wait.pending - before.map_or(0, |before| before.waiting + before.pending);
        Some((wait.cause?, wait.queue.as_deref(), gain)).filter(|_| gain > 0)
    };
    later.waits.iter().filter_map(gain).collect()
}

#[test]
fn the_booked_cause_is_that_of_the_moment() {
    let causes = "queue_max_apps user_max_apps no_nodes node_too_small queue_max_resources am_share cluster_full \
                  nodes_full nodes_reserved own_reservation delay_scheduling demand_not_seen others_ahead \
                  awaiting_heartbeat on_mixed_nodes beside_reservations room_before_am_share";
    check_causes(case(), causes);
}

#[test]
fn so_it_is_under_any_master_or_policy() {
    check_causes(case_with_masters(), "cluster_full others_ahead awaiting_heartbeat");
}

/// One job fills the cluster and keeps it, and the others come later.
#[test]
fn so_it_is_where_a_limit_and_a_lack_of_room_coincide() {
    let crowded = case().prop_map(|(config, mut workload, mut options)| {
        let mut allocations = config.allocations().clone().queue("hog", QueueConfig::default().weight(8.0));
        allocations.queues.get_mut("root.a").unwrap().max_running_apps = Some(1);
        allocations.queues.get_mut("root.hog").unwrap().max_resources = Some(Limit::percent(100.0));
        let mut settings = config.settings().clone();
        (settings.assignment, settings.locality_delay) = (Assignment::Unlimited, None);
        for (job, queue) in workload.jobs.iter_mut().zip(["a", "a", "hog", "p.b", "p.c"].into_iter().cycle()) {
            (job.submit, job.queue) = (job.submit + 8_000, queue.into());
        }
        let mut hog = Job::new("hog", 0).queue("hog").stage(vec![Tasks::new(50, Resources::new(1_024, 1), 40_000)]);
        hog.master = None;
        workload.jobs.push(hog);
        options.changes.clear();
        (Config::new(settings, allocations).unwrap(), workload, options)
    });
    check_causes(crowded, "room_before_am_share room_before_queue_max_apps room_before_queue_max_resources");
}

fn check_causes(cases: impl Strategy<Value = (Config, Workload, Options)>, causes: &'static str) {
    let pauses = vec(prop_oneof![1..20_u64, 1..2_000_u64], 100);
    Property::small(CASES).reaching(3, causes).check(
        (cases, pauses),
        |((config, workload, options), pauses), reached| {
            let mut simulation = Simulation::new(config, workload, options)?;
            for pause in pauses {
                simulation.run_until(simulation.now() + pause)?;
                let (yarn, earlier) = (simulation.scheduler().clone(), simulation.results());
                let live: Vec<_> = simulation.live_jobs().collect();
                simulation.run_until(simulation.now() + 1)?;
                if simulation.ending().is_some() {
                    break;
                }
                let later = simulation.results();
                // A job that has finished waits no more, though its master may linger.
                for (job, app) in live.into_iter().filter(|&(job, _)| earlier.jobs[job].finished.is_none()) {
                    let (main, explanation) = (yarn.wait_cause(app)?, yarn.explain(app)?);
                    let name = |queue| yarn.queue_by_id(queue).unwrap().name();
                    let expected = Vec::from_iter(main.map(|main| (main.cause, main.queue.map(name), 1)));
                    prop_assert_eq!(gains(&earlier.jobs[job], &later.jobs[job]), expected, "{}", explanation);
                    let Some(main) = main else { continue };
                    // The booked cause looks at no named place, so it does not see one held out for, or one of another size.
                    let has_delay = yarn.config().settings().locality_delay.is_some();
                    if !has_delay && !names_a_place_at_another_size(&simulation.workload().jobs[job]) {
                        let reason = explanation.main_reason().unwrap();
                        let queue = reason.queue().filter(|_| reason.is_hard);
                        prop_assert_eq!((reason.cause(), queue), (main.cause, main.queue.map(name)), "{}", explanation);
                        note_situation(&yarn, &explanation, reached);
                    }
                    reached.add(main.code(), 1);
                }
            }
            Ok(())
        },
    );
}

fn names_a_place_at_another_size(job: &Job) -> bool {
    let tasks = || job.stages.iter().flat_map(|stage| &stage.tasks);
    let has_rival =
        |placed: &Tasks| tasks().any(|other| other.priority == placed.priority && other.size != placed.size);
    tasks().any(|tasks| tasks.host.is_some() && has_rival(tasks))
}

fn note_situation(yarn: &FairScheduler, explanation: &Explanation, reached: &mut Reached) {
    let first = yarn.nodes().next().map(|node| node.capacity().clone());
    reached.add("on_mixed_nodes", yarn.nodes().any(|node| Some(node.capacity()) != first.as_ref()).into());
    let mut groups = explanation.requests.iter().flat_map(|request| &request.nodes);
    reached.add("beside_reservations", groups.any(|group| group.verdict == NodeVerdict::Reserved).into());
    if let [main, others @ ..] = explanation.main_reasons()
        && !main.is_hard
    {
        others
            .iter()
            .filter(|it| it.is_hard)
            .for_each(|limit| reached.add(&format!("room_before_{}", limit.code()), 1));
    }
}
