//! `replay` on recordings with details, batches and sleep.

use serde_json::{Value, json};
use snapbox::cmd::OutputAssert;
use yarn_fair::reference::Engine;

use super::{plain, sleeping, text};
use crate::recordings::yarn_fair;

fn replay(lines: &[Value], flags: &[&str]) -> OutputAssert {
    yarn_fair().args(["replay", "-"]).args(flags).stdin(text(lines)).assert()
}

fn as_one_batch(lines: &[Value]) -> [Value; 1] {
    let answers: Vec<&Value> = lines.iter().map(|line| &line["expect"]).collect();
    [json!({"op": "batch", "ops": lines, "expect": {"answers": answers}})]
}

#[test]
fn a_sleeping_client_is_replayed_on_both_engines() {
    let mut lines = sleeping::run(Engine::Indexed, 3, true).client.recording;
    for engine in ["indexed", "naive"] {
        replay(&lines, &["--exact-victims", "--engine", engine]).success();
        replay(&as_one_batch(&lines), &["--exact-victims", "--engine", engine]).success();
    }
    lines.iter_mut().find(|line| line["op"] == "next_deadline").unwrap()["expect"]["t"] = 7.into();
    replay(&lines, &[]).code(1);
}

#[test]
fn victims_in_a_batch_are_compared_as_outside_one() {
    let mut lines = sleeping::run(Engine::Indexed, 3, true).client.recording;
    let index = lines.iter().position(|line| line["expect"]["killed"].get(0).is_some()).unwrap();
    lines[index]["expect"]["killed"][0]["node"] = "elsewhere".into();
    replay(&as_one_batch(&lines), &[]).success();
    replay(&as_one_batch(&lines), &["--exact-victims"])
        .code(1)
        .stdout_eq(format!("standard input:1: the answer differs at /answers/{index}/killed\n...\n"));
}

#[test]
fn a_rejection_is_compared_by_its_code_and_not_its_sentence() {
    let mut client = plain();
    client.send(json!({"op": "submit", "app": 1, "queue": "a..b"}));
    client.recording[1]["expect"]["reason"] = "in other words".into();
    replay(&client.recording, &[]).success();
    client.recording[1]["expect"]["code"] = "not_placed".into();
    replay(&client.recording, &[]).code(1);
}

#[test]
fn an_error_in_a_batch_is_bad_input() {
    let mut client = plain();
    client.try_send(json!({"op": "finish", "app": 1}));
    replay(&as_one_batch(&client.recording), &[])
        .code(2)
        .stderr_eq("error: standard input:1: operation 2 of the batch: there is no application 1[..]\n");
}
