//! Each application master, on cases small enough to work out by hand.

use yarn_fair::config::{Allocations, Assignment, QueueConfig, Settings};
use yarn_fair::sim::master::{ApplicationMaster, MasterEvent, MasterFactory, Turn};
use yarn_fair::sim::{ContainerRecord, Ending, Intervention, JobState, Options, Results, SimError, Simulation};
use yarn_fair::workload::{Job, MasterModel, Overheads, Spark, Tasks};
use yarn_fair::{Ask, Config, Millis, Resources};

use crate::simulation::{on_nodes, preempting, run, units, with_changes};

const MINUTE: Millis = 60_000;

/// A job whose master needs no container.
fn job(model: MasterModel) -> Job {
    let mut job = Job::new("j", 0).run_by(model);
    job.master = None;
    job
}

fn tasks(count: u32, duration: Millis) -> [Tasks; 1] {
    [Tasks::new(count, units(1), duration)]
}

/// Each node has room for four tasks, and fills at one heartbeat.
fn on(nodes: usize, jobs: Vec<Job>, mut options: Options) -> Results {
    let mut settings = Settings::default();
    settings.assignment = Assignment::Unlimited;
    options.details = true;
    run(Config::new(settings, Allocations::default()).unwrap(), on_nodes(nodes, jobs), options)
}

fn alone(nodes: usize, job: Job) -> Results {
    on(nodes, vec![job], Options::default())
}

fn containers(results: &Results) -> &[ContainerRecord] {
    &results.details.as_ref().unwrap().jobs[0].containers
}

fn minutes(results: &Results) -> Millis {
    results.jobs[0].finished.unwrap() / MINUTE
}

fn fail(node: &str, time: Millis) -> Options {
    with_changes(vec![(time, Intervention::FailNode(node.to_owned()))])
}

#[test]
fn each_overhead_adds_its_time_once_under_every_master() {
    let spark = MasterModel::Spark(Spark::new(units(1)));
    let dag = MasterModel::Dag { parents: vec![vec![]] };
    for model in [MasterModel::Stages, dag, MasterModel::MAP_REDUCE, spark, MasterModel::Rigid] {
        let [plain, slow] = [Overheads::default(), Overheads::new(5_000, 20_000, 3_000)].map(|overheads| {
            alone(1, Job::new("j", 0).run_by(model.clone()).stage(tasks(1, MINUTE)).with_overheads(overheads))
                .jobs
                .remove(0)
        });
        assert_eq!(slow.waiting_time().unwrap() - plain.waiting_time().unwrap(), 5_000, "{model:?}");
        assert!(slow.finished.unwrap().abs_diff(plain.finished.unwrap() + 8_000) <= 1, "{model:?}");
        // The master lingers after the finish. The task's container is held for its launch, but not for that.
        assert!((slow.used.vcore_ms - plain.used.vcore_ms).abs_diff(31_000) <= 2, "{model:?}");
    }
}

#[test]
fn a_stage_of_a_dag_waits_only_for_its_parents() {
    let diamond = job(MasterModel::Dag { parents: vec![vec![], vec![], vec![0], vec![1, 2]] });
    let diamond = [1, 5, 3, 2].into_iter().fold(diamond, |job, time| job.stage(tasks(1, time * MINUTE)));
    assert_eq!(diamond.shortest_run(), 7 * MINUTE);
    assert_eq!(minutes(&alone(1, diamond)), 7);
}

#[test]
fn reduces_take_containers_at_slow_start_and_run_after_the_maps() {
    let maps = [Tasks::new(1, units(1), MINUTE), Tasks::new(1, units(1), 10 * MINUTE)];
    for (slow_start, granted) in [(0.0, 0), (0.5, 1), (1.0, 10)] {
        let results =
            alone(1, job(MasterModel::MapReduce { slow_start }).stage(maps.clone()).stage(tasks(1, 2 * MINUTE)));
        assert_eq!((containers(&results)[2].started / MINUTE, minutes(&results)), (granted, 12));
    }
}

#[test]
fn reduces_take_at_most_half_while_maps_wait() {
    // Each map has its own length, so that some always run.
    let maps = (0..40).map(|map| Tasks::new(1, units(1), MINUTE + map * 3_100));
    let results = alone(2, job(MasterModel::MAP_REDUCE).stage(maps).stage(tasks(8, 5 * MINUTE)));
    let is_map = |held: &&ContainerRecord| held.ended.unwrap().0 - held.started < 5 * MINUTE;
    let (maps, reduces): (Vec<_>, Vec<_>) = containers(&results).iter().partition(is_map);
    let early = reduces.iter().filter(|reduce| reduce.started < maps[39].started).count();
    assert_eq!((maps.len(), early, reduces.len()), (40, 4, 8));
}

#[test]
fn reduces_make_way_for_a_map_that_must_run_again() {
    let maps = [Tasks::new(1, units(4), MINUTE), Tasks::new(1, units(4), 10 * MINUTE)];
    let job = job(MasterModel::MAP_REDUCE).stage(maps).stage(tasks(4, MINUTE));
    let node_of_long_map = containers(&alone(2, job.clone()))[1].node.clone();
    let results = on(2, vec![job], fail(&node_of_long_map, 5 * MINUTE));
    // Two maps and four reduces, then the map and all the reduces again.
    assert_eq!((results.jobs[0].used.containers, minutes(&results)), (11, 16));
}

#[test]
fn executors_are_asked_for_in_doubling_rounds_and_released_when_idle() {
    let mut spark = Spark::new(Resources::new(1_024, 2));
    spark.backlog_timeout = 10_000;
    let results = alone(8, job(MasterModel::Spark(spark)).stage(tasks(24, 3 * MINUTE)).stage(tasks(1, 3 * MINUTE)));
    let rounds = containers(&results).chunk_by(|one, next| one.started / 10_000 == next.started / 10_000);
    assert_eq!(rounds.map(<[_]>::len).collect::<Vec<_>>(), [1, 2, 4, 5]);
    // One runs the second stage. Each other ran its tasks, and was then idle for a minute.
    let lives = containers(&results).iter().map(|executor| (executor.ended.unwrap().0 - executor.started) / MINUTE);
    assert_eq!(lives.collect::<Vec<_>>(), [[6].as_slice(), &[4; 11]].concat());
}

#[test]
fn a_lost_executor_loses_only_its_running_tasks() {
    let mut spark = Spark::new(Resources::new(4_096, 2));
    spark.max_executors = 1;
    let job = job(MasterModel::Spark(spark)).stage(tasks(6, 10 * MINUTE));
    let whole = alone(2, job.clone());
    let cut = on(2, vec![job], fail(&containers(&whole)[0].node, 25 * MINUTE));
    assert_eq!((minutes(&whole), minutes(&cut), cut.jobs[0].used.containers), (30, 35, 2));
}

#[test]
fn an_executor_runs_what_the_vcores_that_it_was_granted_allow() {
    let one_of = |vcores| {
        let mut spark = Spark::new(Resources::new(1_024, vcores));
        spark.max_executors = 1;
        job(MasterModel::Spark(spark))
    };
    assert_eq!(minutes(&alone(1, one_of(4).stage(tasks(32, MINUTE)))), 8);
    // No container has more than four.
    assert_eq!(alone(1, one_of(5).stage(tasks(32, MINUTE))).jobs[0].state, JobState::Rejected);
    let mixed = [Tasks::new(1, Resources::new(1_024, 4), MINUTE), Tasks::new(40, units(1), MINUTE)];
    assert_eq!(minutes(&alone(1, one_of(4).stage(mixed))), 11);
}

#[test]
fn initial_executors_are_asked_for_even_if_fewer_are_needed() {
    let mut spark = Spark::new(units(1));
    spark.initial_executors = 6;
    let results = alone(2, job(MasterModel::Spark(spark)).stage(tasks(1, 3 * MINUTE)));
    let ends = containers(&results).iter().map(|executor| executor.ended.unwrap().0 / MINUTE);
    assert_eq!(ends.collect::<Vec<_>>(), [3, 1, 1, 1, 1, 1]);
}

#[test]
fn reduces_leave_room_for_maps_when_vcores_bind() {
    let maps = (0..16).map(|map| Tasks::new(1, units(1), MINUTE + map * 3_100));
    let reduces = Tasks::new(6, Resources::new(1_024, 4), 1_000);
    let row = alone(2, job(MasterModel::MAP_REDUCE).stage(maps).stage([reduces])).jobs.remove(0);
    assert!(row.used.containers == 22 && row.finished < Some(6 * MINUTE), "{row:?}");
}

#[test]
fn a_service_lasts_from_its_real_submission_and_does_not_end_before_it_has_run() {
    let mut first = job(MasterModel::Stages).stage(tasks(4, 10 * MINUTE));
    first.name = "first".to_owned();
    let dependent = job(MasterModel::Service { until: None }).stage(tasks(1, 5 * MINUTE)).after("first");
    assert_eq!(minutes(&on(1, vec![dependent, first.clone()], Options::default())), 15);

    let mut starved = job(MasterModel::Service { until: Some(2 * MINUTE) }).stage(tasks(1, 1));
    starved.submit = MINUTE;
    let row = on(1, vec![starved, first], Options::default()).jobs.remove(0);
    assert_eq!((row.waiting_time().unwrap() / MINUTE, row.execution_time()), (9, Some(0)));
}

#[test]
fn a_service_replaces_what_it_loses_and_ends_on_time() {
    let service = job(MasterModel::Service { until: Some(60 * MINUTE) }).stage(tasks(3, 1));
    let node = containers(&alone(2, service.clone()))[0].node.clone();
    let row = on(2, vec![service], fail(&node, 20 * MINUTE)).jobs.remove(0);
    assert_eq!((row.finished, row.used.containers, row.lost.containers), (Some(60 * MINUTE), 6, 3));
}

#[test]
fn a_rigid_job_starts_when_it_holds_all_and_starts_again_after_a_loss() {
    let mut rigid = job(MasterModel::Rigid).stage(tasks(4, 10 * MINUTE));
    rigid.submit = MINUTE;
    let results = on(1, vec![rigid.clone(), job(MasterModel::Stages).stage(tasks(1, 5 * MINUTE))], Options::default());
    let row = &results.jobs[0];
    assert_eq!((row.waiting_time().unwrap() / MINUTE, row.execution_time()), (4, Some(10 * MINUTE)));

    let node = containers(&alone(2, rigid.clone()))[0].node.clone();
    assert_eq!(minutes(&on(2, vec![rigid], fail(&node, 9 * MINUTE))), 19);
}

#[test]
fn a_rigid_job_that_cannot_be_whole_says_what_it_holds() {
    let results = alone(1, job(MasterModel::Rigid).stage(tasks(6, MINUTE)));
    let reason = "waits for 2 containers in stage 1, and holds 4 that it cannot use without them";
    assert_eq!((results.ending, results.jobs[0].reason.as_deref()), (Some(Ending::Deadlock), Some(reason)));
}

#[test]
fn a_master_that_does_not_suit_its_job_is_refused() {
    let three_stages =
        |model| (0..3).fold(job(model), |job, _| job.stage([Tasks::new(1, Resources::new(1_024, 2), 1)]));
    let forward = MasterModel::Dag { parents: vec![vec![1], vec![], vec![]] };
    for model in [
        MasterModel::MAP_REDUCE,
        MasterModel::Service { until: Some(1) },
        MasterModel::Spark(Spark::new(units(1))),
        forward,
    ] {
        let refusal = Simulation::new(Config::default(), on_nodes(1, vec![three_stages(model)]), Options::default());
        assert!(matches!(refusal, Err(SimError::InvalidMaster { .. })), "{refusal:?}");
    }
}

/// Takes four containers, gives up each that is marked, and polls for ever.
#[derive(Clone, Debug)]
struct Polite;

impl ApplicationMaster for Polite {
    fn handle(&mut self, event: MasterEvent<'_>, turn: &mut Turn<'_>) {
        match event {
            MasterEvent::Started => turn.ask(Ask::new(units(1)).count(4)),
            MasterEvent::Marked(container) => turn.release(container.number),
            _ => {}
        }
        if matches!(event, MasterEvent::Started | MasterEvent::Timer) {
            turn.wake_at(turn.now() + MINUTE);
        }
    }

    fn fork(&self) -> Box<dyn ApplicationMaster> {
        Box::new(Self)
    }
}

#[test]
fn a_master_of_your_own_hears_of_marks_and_cannot_keep_a_run_going_for_ever() {
    let mut rival = QueueConfig::default();
    rival.fair_share_preemption_timeout = Some(1_000);
    let mut late = job(MasterModel::Stages).queue("rival").stage(tasks(1, MINUTE));
    (late.name, late.submit) = ("late".to_owned(), MINUTE);
    let mut options = Options::default();
    options.masters = Some(MasterFactory::new(|job| (job.name == "j").then(|| Box::new(Polite) as _)));
    let workload = on_nodes(1, vec![job(MasterModel::Stages), late]);
    let config = preempting(Allocations::default().queue("rival", rival));
    let results = Simulation::checked(config, workload, options).unwrap().run().unwrap();
    assert!(results.jobs[1].waiting_time() < Some(10_000) && results.total.preempted.containers == 0);
    assert_eq!(results.jobs[0].state, JobState::Stuck);
    assert_eq!(results.jobs[0].reason.as_deref(), Some("its master asks for nothing, and does not finish"));
}

#[test]
fn a_job_with_no_task_stops_waiting_when_it_finishes_though_its_master_lingers() {
    let allocations = Allocations::default().queue("a", QueueConfig::default().max_running_apps(0));
    let mut job = Job::new("empty", 0).queue("a").with_overheads(Overheads::new(0, MINUTE, 0));
    job.master = None;
    let mut workload = yarn_fair::workload::Workload::new(vec![job]);
    workload.nodes = vec![yarn_fair::NodeSpec::new("node", units(4))];
    let config = Config::new(Settings::default(), allocations).unwrap();
    let job = Simulation::new(config, workload, Options::default()).unwrap().run().unwrap().jobs.remove(0);
    assert_eq!((job.finished, job.waits.iter().map(|wait| wait.waiting).sum()), (Some(1_000), 1_000_u64));
}
