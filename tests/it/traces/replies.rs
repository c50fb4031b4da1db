//! Replies of `/apps` that mislead if they are taken as they stand.

use serde_json::Value;
use snapbox::cmd::{Command, OutputAssert, cargo_bin};

fn run(arguments: &str) -> OutputAssert {
    Command::new(cargo_bin!("yarn-fair")).current_dir("fixtures/replies").args(arguments.split(' ')).assert()
}

#[track_caller]
fn summary(arguments: &str) -> Value {
    let run = run(&format!("simulate --json --nodes 10 {arguments}")).success();
    serde_json::from_slice(&run.get_output().stdout).unwrap()
}

fn has_note(summary: &Value, part: &str) -> bool {
    summary["notes"].as_array().unwrap().iter().any(|note| note.as_str().unwrap().contains(part))
}

#[track_caller]
fn assert_near(value: &Value, wanted: f64) {
    assert!((value.as_f64().unwrap() / wanted - 1.0).abs() < 0.03, "{value} for {wanted}");
}

#[test]
fn a_masked_reply_is_refused() {
    for file in ["2.6.5-done-anon.json", "3.0.3-live-anon.json", "3.5.0-done-anon.json"] {
        for command in ["simulate --trace", "explain --nodes 3 --apps"] {
            let refused = run(&format!("{command} {file}")).code(2);
            let message = String::from_utf8_lossy(&refused.get_output().stderr);
            assert!(message.contains("the reply is masked") && message.contains("as an administrator"), "{message}");
        }
    }
    assert!(summary("--trace 3.5.0-done.json")["simulated_ms"].as_f64().unwrap() < 60e3);
}

#[test]
fn a_reply_without_launch_times_says_that_waits_count_as_work() {
    let with = summary("--trace launch.json --allocations one.xml");
    assert_near(&with["simulated_ms"], 6_060e3);
    assert!(!has_note(&with, "no launchTime"));
    assert!(has_note(&summary("--trace nolaunch.json --allocations one.xml"), "no launchTime"));
}

#[test]
fn what_ran_is_not_rejected_for_want_of_groups() {
    let placed = summary("--trace groups.json --allocations group.xml");
    assert_eq!(placed["jobs"]["finished"], 2);
    assert!(has_note(&placed, "are assumed for: ann, bo"));
    // No group may submit to the queue of the second.
    assert_eq!(summary("--trace groups.json --allocations acl.xml")["jobs"]["finished"], 1);
    // Groups that are known decide.
    let known = "--set hadoop.user.group.static.mapping.overrides=ann=other";
    assert_eq!(summary(&format!("--trace groups.json --allocations acl.xml {known}"))["jobs"]["finished"], 0);
}

#[test]
fn the_replay_begins_where_nothing_is_forgotten() {
    let run = summary("--trace kept.json.gz");
    assert_eq!(run["jobs"]["finished"], 1_001);
    // The old application runs on for 12 minutes after the others' 2h 47m.
    assert_near(&run["simulated_ms"], 10_801e3);
    assert_near(&run["memory_mb_seconds"], 1_000.0 * 798_720.0 + 10_801.0 * 5_120.0);
    assert!(has_note(&run, "at least 4998 applications"));
}

#[test]
fn what_preempted_containers_used_is_not_work() {
    assert_near(&summary("--trace preempted.json")["memory_mb_seconds"], 12_902_400.0 - 6_144_000.0);
}
