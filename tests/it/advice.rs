//! The causes that `simulate` gives for the cases in `fixtures/advice`.

use std::process::Command;

use serde_json::Value;

/// The cause that took most of a queue's wait, and the whole minutes that it took.
fn main_wait(case: &str, flags: &str, queue: &str) -> (String, u64) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_yarn-fair"));
    command.current_dir(format!("fixtures/advice/{case}")).args(["simulate", "--json"]).args(flags.split(' '));
    let summary: Value = serde_json::from_slice(&command.output().unwrap().stdout).unwrap();
    let (code, causes) = (&summary["queues"][queue]["waiting_cause"], &summary["queues"][queue]["causes"]);
    let main = causes.as_array().unwrap().iter().find(|cause| cause["code"] == *code).unwrap();
    (code.as_str().unwrap().to_owned(), main["waiting_ms"].as_u64().unwrap() / 60_000)
}

#[test]
fn a_job_behind_a_reserved_node_waits_for_that() {
    let found = main_wait("reserved-node", "--conf-dir . --nodes 1 --trace jobs.csv", "root.control");
    assert_eq!(found, ("nodes_reserved".to_owned(), 599));
}

#[test]
fn memory_on_one_node_and_cores_on_another_are_no_room() {
    let found = main_wait("mixed-nodes", "--allocations drf.xml --trace mixed.csv --nodes mixed-nodes.json", "root.b");
    assert_eq!(found, ("nodes_full".to_owned(), 59));
}
