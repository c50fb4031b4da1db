//! Dependencies, deadlines and load.

use yarn_fair::config::{Allocations, QueueConfig, ResourceType, Settings};
use yarn_fair::sim::{Ending, JobState, Options, SimError, Simulation};
use yarn_fair::workload::{Job, MasterModel, Tasks, Workload};
use yarn_fair::{Config, Millis, Resources};

use crate::simulation::{on_nodes, run, units};

fn job(name: &str, submit: Millis) -> Job {
    Job::new(name, submit).stage([Tasks::new(1, units(1), 60_000)])
}

#[test]
fn a_job_is_submitted_when_its_time_has_come_and_all_its_dependencies_have_finished() {
    let jobs = vec![
        job("load", 0).after("extract").due(200_000),
        job("extract", 0),
        job("extract", 100_000).due(200_000),
        job("later", 900_000).after("load").after("extract"),
    ];
    let results = run(Config::default(), on_nodes(4, jobs), Options::default());
    let [load, _, extract, later] = &results.jobs[..] else { panic!() };
    assert_eq!((Some(load.submitted), later.submitted), (extract.finished, 900_000));
    assert!(load.waiting_time() < Some(5_000) && load.is_late() && extract.lateness() < Some(0));
    assert_eq!(load.lateness(), Some(load.finished.unwrap() as i64 - 200_000));
    assert_eq!((results.total.with_deadline, results.total.late, results.total.max_lateness), (2, 1, load.lateness()));
}

#[test]
fn what_depends_on_a_job_that_fails_shares_its_fate() {
    let queues = Allocations::default().queue("closed", QueueConfig::default().max_running_apps(0));
    let config = Config::new(Settings::default(), queues).unwrap();
    for (queue, state, ending) in
        [("closed", JobState::Stuck, Ending::Deadlock), ("a..b", JobState::Rejected, Ending::Complete)]
    {
        let jobs = vec![job("a", 0).queue(queue), job("b", 0).after("a"), job("c", 0).after("b").due(1 << 40)];
        let results = run(config.clone(), on_nodes(1, jobs), Options::default());
        assert!(results.jobs.iter().all(|job| job.state == state) && results.ending == Some(ending));
        assert_eq!(results.jobs[2].reason, Some(format!("it depends on b, which is {state}")));
        assert_eq!(results.total.late, 1);
    }
}

#[test]
fn a_cycle_or_an_unknown_name_is_refused() {
    let refusal = |jobs| Simulation::new(Config::default(), on_nodes(1, jobs), Options::default()).unwrap_err();
    let names = |names: &[&str]| SimError::DependencyCycle(names.iter().map(|&name| name.to_owned()).collect());
    assert_eq!(refusal(vec![job("a", 0).after("a")]), names(&["a", "a"]));
    let ring =
        vec![job("tail", 0).after("a"), job("free", 0), job("a", 0).after("free").after("b"), job("b", 0).after("a")];
    assert_eq!(refusal(ring), names(&["a", "b", "a"]));
    assert!(
        matches!(refusal(vec![job("a", 0).after("z")]), SimError::UnknownDependency { missing, .. } if missing == "z")
    );
}

#[test]
fn load_brings_submissions_closer_and_keeps_the_shape_of_a_pipeline() {
    let service = job("service", 500).run_by(MasterModel::Service { until: Some(2_000) });
    let mut workload =
        Workload::new(vec![job("first", 100), job("head", 300), job("tail", 700).after("head").due(900), service]);
    workload.scale_load(2.0);
    workload.set_deadlines(1.5);
    let times: Vec<_> = workload.jobs.iter().map(|job| (job.submit, job.deadline().unwrap())).collect();
    assert_eq!(times, [(100, 90_100), (200, 90_200), (600, 800), (300, 2_550)]);
    assert_eq!(*workload.jobs[3].master_model(), MasterModel::Service { until: Some(1_800) });
}

#[test]
fn results_count_custom_resources() {
    let mut settings = Settings::default();
    settings.resource_types.push(ResourceType::new("gpu"));
    let training = Job::new("train", 0).stage([Tasks::new(3, units(1).with(2, 2), 10_000)]);
    let mut workload = on_nodes(1, vec![training, job("plain", 0)]);
    workload.nodes[0].capacity = Resources::new(8_192, 8).with(2, 4);
    let results = run(Config::new(settings, Allocations::default()).unwrap(), workload, Options::default());
    assert_eq!((results.jobs[0].custom_used["gpu"], results.jobs[1].custom_used.len()), (60_000, 0));
    let (offered, used) = (4 * results.simulated, results.total.custom_use(&results.custom_offered));
    assert_eq!(used.collect::<Vec<_>>(), [("gpu", 60_000, 60_000.0 / offered as f64)]);
}
