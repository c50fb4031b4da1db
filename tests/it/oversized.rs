//! An ask above the largest container is refused, as a ResourceManager refuses it.

use snapbox::cmd::{Command, cargo_bin};
use yarn_fair::config::{Allocations, Limit, QueueConfig, ResourceType, Settings};
use yarn_fair::formats::{Source, TraceOptions, read_trace};
use yarn_fair::sim::{Intervention, JobResult, JobState, Options, Simulation};
use yarn_fair::workload::{Job, Tasks, Workload};
use yarn_fair::{Config, NodeSpec, Resources};

/// Containers may have 8192 MB and 4 vcores, and under `root.p` 5000 MB.
fn config() -> Config {
    let mut settings = Settings::default();
    settings.resource_types.push(ResourceType::new("gpu"));
    let parent = QueueConfig::default().is_parent(true).max_container_allocation(Limit::Amounts(vec![5_000, 4]));
    Config::new(settings, Allocations::default().queue("p", parent)).unwrap()
}

/// One node has the most memory, and the other the most vcores.
fn run(job: Job, options: Options) -> JobResult {
    let mut workload = Workload::new(vec![job]);
    workload.nodes = vec![NodeSpec::new("a", Resources::new(16_384, 2)), NodeSpec::new("b", Resources::new(4_096, 3))];
    Simulation::new(config(), workload, options).unwrap().run().unwrap().jobs.remove(0)
}

fn job(queue: &str, size: Resources) -> Job {
    Job::new("job", 0).queue(queue).stage([Tasks::new(1, size, 60_000)])
}

#[test]
fn the_reason_names_every_limit_that_a_task_is_above() {
    for (queue, size, limits) in [
        (
            "q",
            Resources::new(8_193, 1),
            "8193 MB, which is above yarn.scheduler.maximum-allocation-mb (8192 MB); raise that",
        ),
        ("p.q", Resources::new(5_001, 1), "above maxContainerAllocation of root.p (5000 MB); raise that limit, or ask"),
        ("q", Resources::new(1_024, 4), "4 vcores, which is above the largest node (3 vcores);"),
        (
            "q",
            Resources::new(1_024, 5),
            "maximum-allocation-vcores (4 vcores) and the largest node (3 vcores); raise these",
        ),
        ("q", Resources::new(1_024, 1).with(2, 1), "1 gpu, which is above the largest node (0 gpu);"),
    ] {
        let result = run(job(queue, size), Options::default());
        assert_eq!((result.state, result.used.containers), (JobState::Rejected, 1), "only its master ran");
        assert!(result.reason.as_ref().unwrap().contains(limits), "{:?}", result.reason);
    }
}

#[test]
fn an_ask_that_only_rounding_takes_past_the_limit_runs() {
    assert_eq!(run(job("p.q", Resources::new(5_000, 1)), Options::default()).state, JobState::Finished);
}

#[test]
fn a_master_is_refused_at_submission() {
    let mut job = job("q", Resources::new(1_024, 1));
    job.master = Some(Resources::new(9_000, 1));
    let result = run(job, Options::default());
    assert_eq!((result.state, result.attempts), (JobState::Rejected, 0));
    assert!(
        result.reason.unwrap().contains("a master of 9000 MB, which is above yarn.scheduler.maximum-allocation-mb")
    );
}

#[test]
fn the_limit_falls_when_the_largest_node_is_lost() {
    let mut options = Options::default();
    options.changes.push((30_000, Intervention::FailNode("a".to_owned())));
    let result = run(job("q", Resources::new(6_144, 1)), options);
    assert!(result.first_task_started.is_some() && result.reason.unwrap().contains("the largest node (4096 MB)"));
}

#[test]
fn drawn_sizes_are_held_to_the_limit_and_stated_ones_are_not() {
    let sizes = |memory: &str| {
        let text = format!(
            r#"{{"num_jobs": 50, "workloads": [{{"queue_name": "p.q", "time_distribution": [{{"time": 0, "weight": 1}}],
                "job_classes": [{{"tasks": [{{"count": 1, "time": 1000, "max_memory": {memory}}}]}}]}}]}}"#
        );
        let workload = read_trace(&Source::new("synth", text), &TraceOptions::new(&config())).unwrap();
        let largest = workload.jobs.iter().map(|job| job.stages[0].tasks[0].size.memory()).max();
        (largest, workload.notes.iter().any(|note| note.contains("lowered")))
    };
    assert_eq!(sizes(r#"{"val": 4000, "std": 2000}"#), (Some(5_000), true));
    assert_eq!(sizes("6000"), (Some(6_000), false));
}

#[test]
fn a_limit_that_fails_a_job_is_a_loss_and_the_notes_say_why() {
    let words = "compare mca-old.xml mca-new.xml --trace mca.csv --nodes 10 --threshold 10% --json \
                 --set yarn.scheduler.maximum-allocation-mb=65536 --set yarn.scheduler.maximum-allocation-vcores=16";
    let command = Command::new(cargo_bin!("yarn-fair")).current_dir("fixtures/replay/oversized");
    let outcome = command.args(words.split(' ')).args(["--node-size", "114688 mb, 28 vcores"]).assert().code(1);
    let comparison: serde_json::Value = serde_json::from_slice(&outcome.get_output().stdout).unwrap();
    let text = comparison.to_string();
    assert!(text.contains(r#""verdict":"loss""#) && !text.contains(r#""verdict":"gain""#), "{text}");
    assert!(comparison["notes"].to_string().contains("maxContainerAllocation of root.ml (8192 MB)"), "{text}");
}
