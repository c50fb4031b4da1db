//! The simulator's model, on cases small enough to work out by hand.

use std::sync::{Arc, Mutex};

use yarn_fair::config::{Allocations, Assignment, LocalityDelay, Preemption, QueueConfig, Settings};
use yarn_fair::reference::Engine;
use yarn_fair::sim::{BacklogLog, Ending, Intervention, JobState, Options, Phase, Results, SimError, Simulation};
use yarn_fair::workload::{Host, Job, Tasks, Workload};
use yarn_fair::{Config, Millis, NodeSpec, Resources};

const HOUR: Millis = 3_600_000;

pub(crate) fn units(count: i64) -> Resources {
    Resources::new(count * 1_024, 1)
}

pub(crate) fn on_nodes(count: usize, jobs: Vec<Job>) -> Workload {
    let mut workload = Workload::new(jobs);
    workload.nodes = (0..count).map(|number| NodeSpec::new(format!("n{number}"), Resources::new(4_096, 4))).collect();
    workload
}

pub(crate) fn with_changes(changes: Vec<(Millis, Intervention)>) -> Options {
    let mut options = Options::default();
    options.changes = changes;
    options
}

pub(crate) fn preempting(allocations: Allocations) -> Config {
    let mut settings = Settings::default();
    settings.preemption = Some(Preemption::default());
    Config::new(settings, allocations).unwrap()
}

/// The results, which must be the same from the fastest and the plainest way to run, and pass the checker.
pub(crate) fn run(config: Config, workload: Workload, mut options: Options) -> Results {
    let results = Simulation::new(config.clone(), workload.clone(), options.clone()).unwrap().run().unwrap();
    for way in [(Engine::Indexed, true), (Engine::Naive, false)] {
        (options.engine, options.sleep) = way;
        let mut simulation = Simulation::checked(config.clone(), workload.clone(), options.clone()).unwrap();
        assert_eq!(simulation.run().unwrap(), results);
    }
    results
}

#[test]
fn times_follow_the_stated_model() {
    let mut settings = Settings::default();
    (settings.assignment, settings.update_interval) = (Assignment::Unlimited, 1);
    let mut options = Options::default();
    options.master_latency = 300;
    let job = Job::new("j", 0).stage([Tasks::new(2, units(1), 4_200)]).stage([Tasks::new(1, units(2), 2_000)]);
    let results = run(Config::new(settings, Allocations::default()).unwrap(), on_nodes(1, vec![job]), options);

    let row = &results.jobs[0];
    let master = row.master_started.unwrap();
    assert!(master <= 1_000);
    // A heartbeat to the first stage, five for it, one to the second stage, two for it, and the latency.
    assert_eq!((row.first_task_started, row.finished), (Some(master + 1_000), Some(master + 9_300)));
    assert_eq!(results.simulated, master + 9_300);
    assert_eq!((row.used.containers, row.used.memory_mb_ms), (4, 1_024 * (9_300 + 2 * 5_000 + 2 * 2_000)));
    assert_eq!(results.offered.vcore_ms, 4 * u128::from(results.simulated));
    assert_eq!(results.queues[0].execution_time.unwrap().p50, 8_300);
    assert_eq!(results.timeline.queues["root.default"].at(master + 3_000).unwrap().usage, Resources::new(3_072, 3));
}

#[test]
fn sizes_at_one_priority_and_delays_are_kept_apart() {
    let mut late = Tasks::new(1, units(1), 1_000);
    late.delay = 60_000;
    let job = Job::new("j", 0).stage([Tasks::new(2, units(1), 1_000), Tasks::new(3, units(2), 1_000), late]);
    let row = run(Config::default(), on_nodes(2, vec![job]), Options::default()).jobs.remove(0);
    let master_time = row.finished.unwrap() - row.master_started.unwrap();
    assert!((63_000..=64_500).contains(&master_time), "{master_time}");
    assert_eq!(row.used.memory_mb_ms, 1_024 * u128::from(master_time + 3 * 1_000 + 3 * 2_000));
}

#[test]
fn a_lost_master_starts_again_and_finished_tasks_stay_finished() {
    let job = Job::new("j", 0).stage([Tasks::new(2, units(1), 1_000), Tasks::new(1, units(1), 60_000)]);
    let mut attempts = Vec::new();
    for node in ["n0", "n1", "n2"] {
        let options = with_changes(vec![(30_000, Intervention::FailNode(node.to_owned()))]);
        let row = run(Config::default(), on_nodes(3, vec![job.clone()]), options).jobs.remove(0);
        assert_eq!((row.state, row.used.containers), (JobState::Finished, 4 + row.lost.containers));
        attempts.extend((row.attempts > 1).then_some((row.attempts, row.lost.containers)));
    }
    assert_eq!(attempts, [(2, 2)], "one of the nodes has the master, which takes the long task with it");
}

#[test]
fn a_job_that_waits_for_a_preemption_timeout_is_not_stuck() {
    // The first job's master fills the cluster, and only preemption can remove it.
    let mut hog = Job::new("hog", 0).queue("low").stage([Tasks::new(1, units(4), 1_000)]);
    hog.master = Some(units(4));
    let urgent = Job::new("urgent", 10_000).queue("high").stage([Tasks::new(1, units(1), 1_000)]);
    let high = QueueConfig::default().min_resources(Resources::new(4_096, 4)).min_share_preemption_timeout(HOUR);
    let low = QueueConfig::default().weight(0.0).max_am_share(-1.0);
    let config = preempting(Allocations::default().queue("high", high).queue("low", low));
    let results = run(config, on_nodes(1, vec![hog, urgent]), Options::default());
    assert!(results.jobs[0].preempted.containers > 0);
    assert!(results.jobs[1].master_started.unwrap() > HOUR);
}

#[test]
fn a_job_that_waits_for_a_reload_is_not_stuck() {
    let closed = Allocations::default().queue("q", QueueConfig::default().max_running_apps(0));
    let config = Config::new(Settings::default(), closed).unwrap();
    let workload = on_nodes(1, vec![Job::new("j", 7_000).queue("q")]);
    let stuck = run(config.clone(), workload.clone(), Options::default());
    assert_eq!((stuck.ending, stuck.simulated), (Some(Ending::Deadlock), 7_000));
    assert_eq!(stuck.jobs[0].reason.as_deref(), Some("waits for its master's container"));
    let opened = run(config, workload, with_changes(vec![(HOUR, Intervention::Reload(Box::default()))]));
    assert!(opened.jobs[0].finished.unwrap() > HOUR);
}

#[test]
fn a_job_that_waits_out_delay_scheduling_is_not_stuck() {
    let mut settings = Settings::default();
    settings.locality_delay = Some(LocalityDelay::new(1.0, 1.0));
    let mut tasks = Tasks::new(1, units(8), 1_000);
    tasks.host = Some(Box::new(Host::new("/elsewhere", "absent")));
    let mut workload = on_nodes(39, vec![Job::new("j", 0).stage([tasks])]);
    // Only this node is large enough to count as an offer, so each level lasts 41 rounds.
    workload.nodes.push(NodeSpec::new("large", Resources::new(16_384, 4)));
    let results = run(Config::new(settings, Allocations::default()).unwrap(), workload, Options::default());
    assert_eq!(results.ending, Some(Ending::Complete));
    assert!(results.jobs[0].waiting_time().unwrap() > 80_000);
}

#[test]
fn preemption_that_goes_round_for_ever_ends() {
    // The starved job's master may never start, so the room made for it goes back to the victim.
    let victim = Job::new("victim", 0).queue("low").stage([Tasks::new(1, units(3), 120_000)]);
    let starved = Job::new("starved", 10_000).queue("high");
    let high = QueueConfig::default().min_resources(Resources::new(4_096, 4)).min_share_preemption_timeout(1_000);
    let low = QueueConfig::default().weight(0.0).max_am_share(-1.0);
    let config = preempting(Allocations::default().queue("high", high.max_am_share(0.1)).queue("low", low));
    let results = run(config, on_nodes(1, vec![victim, starved]), Options::default());
    assert_eq!((results.ending, results.total.stuck), (Some(Ending::Livelock), 2));
}

#[test]
fn a_long_quiet_run_costs_few_heartbeats_and_samples() {
    let year = 365 * 24 * HOUR;
    let job = |name| Job::new(name, 0).queue("q").stage([Tasks::new(2, units(1), year)]);
    // The second master waits for the first, beside nodes with room.
    let allocations = Allocations::default().queue("q", QueueConfig::default().max_am_share(0.003));
    let config = Config::new(Settings::default(), allocations).unwrap();
    let mut simulation =
        Simulation::checked(config, on_nodes(100, vec![job("a"), job("b")]), Options::default()).unwrap();
    let results = simulation.run().unwrap();
    assert!(results.total.finished == 2 && results.simulated > 2 * year);
    assert!(simulation.heartbeats() < 2_000, "{}", simulation.heartbeats());
    assert!((500..=1_000).contains(&(results.simulated / results.timeline.step)));
    assert!(results.timeline.cluster.changes().iter().all(|(time, _)| time % results.timeline.step == 0));
}

#[test]
fn a_stuck_run_can_be_looked_at_later_from_another_thread() {
    let workload = on_nodes(1, vec![Job::new("j", 0).stage([Tasks::new(1, units(4), 1_000)])]);
    let mut simulation = Simulation::new(Config::default(), workload, Options::default()).unwrap();
    let results = simulation.run().unwrap();
    assert_eq!(results.jobs[0].reason.as_deref(), Some("waits for 1 container in stage 1"));
    let later = std::thread::spawn(move || simulation.run_until(1_000 * HOUR).map(|()| simulation));
    let later = later.join().unwrap().unwrap();
    assert_eq!((later.scheduler().now(), later.results()), (1_000 * HOUR, results));
    assert_eq!(later.scheduler().app(later.app_of("j").unwrap()).unwrap().name(), "j");
}

#[test]
fn the_backlog_is_logged_once_at_each_new_multiple() {
    let log = Arc::new(Mutex::new(Vec::new()));
    let (mut options, writer) = (Options::default(), Arc::clone(&log));
    options.backlog_log = Some(BacklogLog::new(10, move |backlog| writer.lock().unwrap().push(backlog.clone())));
    let jobs = (0..25).map(|number| Job::new("j", number * 60_000)).collect();
    Simulation::new(Config::default(), on_nodes(1, jobs), options).unwrap().run().unwrap();
    let log = log.lock().unwrap();
    assert_eq!(log.iter().map(|backlog| backlog.len).collect::<Vec<_>>(), [10, 20, 10]);
    assert_eq!(log[1].counts[0], ("submission", 20));
}

#[test]
fn what_cannot_be_simulated_is_refused_at_the_start() {
    let refusal = |job, options| Simulation::new(Config::default(), on_nodes(1, vec![job]), options).unwrap_err();
    let (job, fail) = (|| Job::new("j", 0), |node: &str| (5, Intervention::FailNode(node.to_owned())));
    assert_eq!(refusal(job(), with_changes(vec![fail("x")])), SimError::UnknownNode("x".into()));
    assert_eq!(refusal(job(), with_changes(vec![fail("n0"), fail("n0")])), SimError::NodeFailsTwice("n0".into()));
    let endless = job().stage([Tasks::new(1, units(1), u64::MAX)]);
    assert_eq!(refusal(endless, Options::default()), SimError::JobTooLate("j".into()));
    let countless = job().stage([Tasks::new(u32::MAX, units(1), 1), Tasks::new(1, units(1), 1)]);
    assert_eq!(refusal(countless, Options::default()), SimError::TooManyTasks("j".into()));
    let mut options = Options::default();
    options.node_heartbeat = 0;
    assert!(matches!(refusal(job(), options), SimError::InvalidInterval { millis: 0, .. }));
}

#[test]
fn a_wait_is_divided_among_the_limits_that_held_it_in_turn() {
    let allocations = Allocations::default().queue("a", QueueConfig::default().max_running_apps(1).max_am_share(-1.0));
    let job = |name, submit, queue, tasks| {
        let mut job = Job::new(name, submit).queue(queue).stage([tasks]);
        job.master = Some(units(1));
        job
    };
    // `late` may run after an hour, and the room that `first` leaves holds its master and no more.
    let mut filler = job("filler", 5_000, "b", Tasks::new(1, units(2), 3 * HOUR));
    filler.master = None;
    let jobs = vec![
        job("first", 0, "a", Tasks::new(1, units(1), HOUR)),
        filler,
        job("late", 10_000, "a", Tasks::new(2, units(2), HOUR)),
    ];
    let results = run(Config::new(Settings::default(), allocations).unwrap(), on_nodes(1, jobs), Options::default());

    let late = &results.jobs[2];
    let minutes = |code, phase| {
        let wait = late.waits.iter().find(|wait| wait.code() == code).unwrap();
        (wait.queue.as_deref(), (wait.time(phase) + 30_000) / 60_000)
    };
    assert_eq!(minutes("queue_max_apps", Phase::Waiting), (Some("root.a"), 60));
    assert_eq!(minutes("cluster_full", Phase::Waiting), (None, 120));
    assert_eq!(minutes("cluster_full", Phase::Pending), (None, 60));
    assert_eq!(Some(Phase::Waiting.total(&late.waits)), late.waiting_time());
    assert_eq!(Phase::Waiting.main(&results.total.waits).unwrap().code(), "cluster_full");
}

#[test]
fn details_stay_bounded_and_keep_the_longest_waits() {
    let quick = (0..10_050).map(|number| Job::new("quick", number * 3_000).queue("a"));
    let mut jobs: Vec<Job> = quick.chain([Job::new("stuck", 0).queue("closed")]).collect();
    jobs.iter_mut().for_each(|job| job.master = Some(units(1)));
    let allocations = Allocations::default().queue("closed", QueueConfig::default().max_running_apps(0));
    let mut options = Options::default();
    options.details = true;
    let config = Config::new(Settings::default(), allocations).unwrap();
    let details = Simulation::new(config, on_nodes(1, jobs), options).unwrap().run().unwrap().details.unwrap();
    let explained: Vec<_> = details.jobs.iter().filter_map(|job| job.explanation(Phase::Waiting)).collect();
    assert!(details.least_explained >= 1_000 && explained.len() <= 10_000 && details.most_containers == 7);
    assert_eq!(explained.last().unwrap().main_reason().unwrap().code(), "queue_max_apps");
}

#[test]
fn a_reload_by_hand_acts_as_one_that_was_planned() {
    let limited = |most| {
        let mut allocations = Allocations::default();
        allocations.declare("root.default", false).max_running_apps = Some(most);
        allocations
    };
    let config = Config::new(Settings::default(), limited(1)).unwrap();
    let workload = on_nodes(2, ["a", "b"].map(|name| Job::new(name, 0).stage([Tasks::new(1, units(1), HOUR)])).into());
    let planned = with_changes(vec![(60_123, Intervention::Reload(limited(2).into()))]);
    let mut simulation = Simulation::new(config.clone(), workload.clone(), Options::default()).unwrap();
    simulation.run_until(60_123).unwrap();
    let mut invalid = limited(2);
    invalid.declare("root.default", false).weight = f32::NAN;
    assert!(simulation.reload(invalid).is_err());
    simulation.reload(limited(2)).unwrap();
    let results = simulation.run().unwrap();
    assert!(results.simulated < HOUR + 120_000);
    assert_eq!(results, run(config, workload, planned));
}
