//! Workloads and nodes through the flags of `simulate`.

use serde_json::{Value, json};
use snapbox::cmd::{Command, OutputAssert, cargo_bin};

use super::fixture;

fn simulate(arguments: &str, input: &str) -> OutputAssert {
    let command = Command::new(cargo_bin!("yarn-fair")).current_dir("fixtures/traces");
    command.args(["simulate", "--json"]).args(arguments.split(' ')).stdin(input.to_owned()).assert()
}

#[track_caller]
fn summary(arguments: &str, input: &str) -> Value {
    serde_json::from_slice(&simulate(arguments, input).success().get_output().stdout).unwrap()
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn every_format_runs_to_its_end() {
    for (arguments, jobs, containers, nodes) in [
        ("--trace swim.tsv", 4, 4 + 11, 100),
        ("--trace jobs.csv --nodes 7", 3, 3 + 52, 7),
        // Its stream runs two tasks of 10 s over and over for a minute.
        ("--trace sls.json", 4, 4 + 20, 6),
        ("--trace sls.json --nodes sls-nodes.json --format SLS", 4, 4 + 19, 3),
        ("--trace rumen.json --nodes nodes.json", 2, 2 + 3, 2),
        ("--trace log.swf --format swf", 6, 20, 4),
        ("--trace batch_task.csv --format alibaba --nodes 3", 3, 42, 3),
    ] {
        let run = summary(arguments, "");
        assert_eq!(json!([run["jobs"]["finished"], run["containers"], run["nodes"]]), json!([jobs, containers, nodes]));
    }
    assert_eq!(summary("--trace pipeline.csv", "")["jobs"]["finished"], 5);
    assert_eq!(summary("--trace -", &fixture("synth.json"))["jobs"]["finished"], 40);
}

#[test]
fn a_replayed_reply_uses_its_totals_and_says_that_tasks_are_estimated() {
    for increment in [1_024, 1_536] {
        let rounding = format!("--set yarn.scheduler.increment-allocation-mb={increment}");
        let run = summary(&format!("--trace apps.json --nodes nodes.json {rounding}"), "");
        for (key, total) in [("memory_mb_seconds", 9_400_000.0), ("vcore_seconds", 3_400.0)] {
            assert!((1.0..1.01).contains(&(number(&run[key]) / total)), "{key}: {}", run[key]);
        }
        assert!(run["notes"][0].as_str().unwrap().starts_with("tasks are estimated"));
    }
}

#[test]
fn flags_and_site_settings_change_the_swim_model() {
    let one_map = "job\t0\t0\t8388608\t0\t0\n";
    let run = |flags: &str| summary(&format!("--trace - --nodes 1 {flags}"), one_map);
    let longer = |flags| number(&run(flags)["simulated_ms"]) - number(&run("--seed 0")["simulated_ms"]);
    assert_eq!(longer("--task-rate 1"), 6_000.0);
    assert_eq!(longer("--task-startup 1m --task-limit 30s"), 18_000.0);
    assert_eq!(longer("--map-time 2m"), 108_000.0);

    let used = |flags| number(&run(flags)["memory_mb_seconds"]);
    assert!(used("--map-size=4096mb,1vcores") > used("--seed 0"));
    assert_eq!(used("--map-size=4096mb,1vcores"), used("--container-size=4096mb,1vcores"));
    assert_eq!(used("--map-size=4096mb,1vcores"), used("--set yarn.sls.container.memory.mb=4096"));
    assert_eq!(used("--master-size=2048mb,1vcores"), used("--set yarn.sls.am.container.memory=2048"));
    assert_eq!(run("--queues etl")["queues"]["root.etl"]["jobs"]["finished"], 1);
    assert_eq!(run("--users 1")["queues"]["root.user1"]["jobs"]["finished"], 1);
}

#[test]
fn flags_that_cannot_be_obeyed_are_refused() {
    for (arguments, cause) in [
        ("--nodes 3", "there is no workload"),
        ("--trace sls.json --queues etl", "apply only to a SWIM trace"),
        ("--trace swim.tsv --queues etl=0", "a whole weight of 1 or more"),
        ("--trace swim.tsv --task-rate NaN", "give a number of MiB a second"),
        ("--trace swim.tsv --nodes 0", "give a whole number from 1 to 1000000"),
        ("--trace swim.tsv --nodes 1000000000000000000", "give a whole number from 1 to 1000000"),
        ("--trace sls.json --format rumen", "this is an SLS trace, not a Rumen trace"),
        ("--trace - --nodes -", "cannot both be standard input"),
    ] {
        let outcome = simulate(arguments, "").code(2).stdout_eq("");
        let errors = String::from_utf8_lossy(&outcome.get_output().stderr);
        assert!(errors.contains(cause), "{errors}");
    }
}

#[test]
fn each_queue_of_the_demo_waits_for_its_own_limit() {
    let allocations = include_str!("../../../fixtures/demo/fair-scheduler.xml");
    let turnaround = |run: &Value, queue: &str| number(&run["queues"][queue]["turnaround_time_ms"]["mean"]);
    let usual = summary("--demo", "");
    assert_eq!(summary("--demo --conf-dir ../demo", "")["queues"], usual["queues"]);
    for (queue, limit, lifted, flags) in [
        ("root.adhoc", "<maxAMShare>0.1<", "<maxAMShare>-1<", ""),
        ("root.reports", "<maxRunningApps>3<", "<maxRunningApps>99<", ""),
        ("root.ml", "61440 mb, 60 vcores", "100%", ""),
        ("root.etl", "", "", " --nodes 90"),
    ] {
        let freed = summary(&format!("--demo --allocations -{flags}"), &allocations.replace(limit, lifted));
        let (before, after) = (turnaround(&usual, queue), turnaround(&freed, queue));
        assert!(after < 0.75 * before, "{queue} went from {before} to {after}");
    }
}
