//! Hadoop's recorded answers, and the two commands that speak their format.

use std::fs;
use std::path::PathBuf;

use serde_json::Value;
use snapbox::cmd::{Command, cargo_bin};
use yarn_fair::formats::Source;
use yarn_fair::formats::recording::{Driver, Victims, replay};
use yarn_fair::reference::{self, Engine};

pub fn recordings() -> Vec<PathBuf> {
    let entries = |folder| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files: Vec<_> = entries(PathBuf::from("fixtures/recordings")).flat_map(entries).collect();
    assert!(files.len() > 60, "the recordings are missing");
    files
}

pub fn yarn_fair() -> Command {
    Command::new(cargo_bin!("yarn-fair"))
}

#[test]
fn both_engines_give_hadoops_answers() {
    for path in recordings() {
        // These were recorded with our defined orders in place of hash order.
        let victims =
            if path.parent().unwrap().ends_with("differential") { Victims::Exact } else { Victims::CountPerApp };
        for engine in [Engine::Indexed, Engine::Naive] {
            let result = replay(&Source::read(&path).unwrap(), engine, victims).unwrap();
            assert_eq!(result.difference, None, "{} under {engine:?}", path.display());
        }
    }
}

/// The checker judges every call, and the scheduler's own state is audited after every line.
#[test]
fn the_invariants_hold_throughout() {
    for path in recordings() {
        let mut driver = Driver::checked(Engine::Indexed);
        for (number, line) in (1..).zip(fs::read_to_string(&path).unwrap().lines()) {
            let answer: Value = serde_json::from_str(&driver.answer(line)).unwrap();
            assert_eq!(answer.get("error"), None, "{}:{number}", path.display());
            assert_eq!(driver.scheduler().map_or(Ok(()), reference::check), Ok(()), "{}:{number}", path.display());
        }
    }
}

const SCENARIO: &str = r#"{"op":"configure","allocations":"<allocations/>","site":{}}
{"op":"add_node","t":1,"node":"n1","rack":"/r1","memory":8192,"vcores":8,"expect":{}}
{"op":"submit","t":2,"app":1,"queue":"a","user":"u","am":null,"expect":{"queue":"root.a"}}
{"op":"ask","t":3,"app":1,"priority":1,"memory":1000,"vcores":1,"count":1,"expect":{"memory":1024,"vcores":1}}
"#;

#[test]
fn replay_shows_the_first_difference_and_exits_1() {
    yarn_fair().args(["replay", "-"]).stdin(SCENARIO).assert().success();
    yarn_fair().args(["replay", "-"]).stdin(SCENARIO.replace(":1024", ":1000")).assert().code(1).stdout_eq(
        "standard input:4: the answer differs at /memory\n  operation: [..]\n  expected:  1000\n  actual:    1024\n",
    );
}

#[test]
fn replay_names_the_line_of_bad_input_and_exits_2() {
    for (text, message) in [
        (SCENARIO.replace("\"t\":3", "\"t\":0"), "error: standard input:4: time 0 ms is out of order[..]\n"),
        (SCENARIO.replace("submit", "sumbit"), "error: standard input:3: unknown variant `sumbit`[..]\n"),
        (SCENARIO.replace(",\"expect\":{}", ""), "error: standard input:2: the operation has no \"expect\"[..]\n"),
        (SCENARIO.replace("\"site\":{}", "\"version\":2"), "error: standard input:1: this is format version 2[..]\n"),
        (String::new(), "error: standard input: it holds no operation[..]\n"),
    ] {
        yarn_fair().args(["replay", "-"]).stdin(text).assert().code(2).stderr_eq(message);
    }
}

#[test]
fn drive_answers_every_line_and_carries_on_after_an_error() {
    let more = "nonsense\n{\"op\":\"release\",\"app\":1,\"container\":1}\n{\"op\":\"advance\",\"t\":500}\n{\"op\":\"heartbeat\",\"node\":\"n1\"}";
    yarn_fair().arg("drive").stdin(format!("{{\"op\":\"update\"}}\n{SCENARIO}{more}")).assert().success().stdout_eq(
        r#"{"error":"no scheduler is running[..]"}
{}
{}
{"queue":"root.a"}
{"memory":1024,"vcores":1}
{"error":"expected ident[..]"}
{"error":"no such container[..]"}
{"marked":[],"killed":[]}
{"allocated":[{"app":1,"priority":1,"memory":1024,"vcores":1}],"reserved":null}
"#,
    );
}

#[test]
fn an_ask_may_name_a_profile() {
    let mut driver = Driver::new(Engine::Indexed);
    driver.answer(r#"{"op":"configure","profiles":"{\"default\":{\"memory-mb\":2048,\"vcores\":2}}"}"#);
    driver.answer(r#"{"op":"submit","app":1}"#);
    let mut ask = |size: &str| driver.answer(&format!(r#"{{"op":"ask","app":1,"priority":1,"count":1,{size}}}"#));
    assert_eq!(ask(r#""profile":"default","vcores":3"#), r#"{"memory":2048,"vcores":3}"#);
    assert_eq!(ask(r#""profile":"large""#), r#"{"error":"there is no resource profile \"large\""}"#);
}

#[test]
fn drive_says_why_it_rejects_a_file() {
    let bad = r#""allocations":"<allocations><userMaxAppsDefault>many</userMaxAppsDefault></allocations>""#;
    let lines = [
        r#""op":"configure""#,
        &format!(r#""op":"reload",{bad}"#),
        r#""op":"advance","unknown":1"#,
        &format!(r#""op":"configure",{bad}"#),
    ];
    let outcome = yarn_fair().arg("drive").stdin(lines.map(|line| format!("{{{line}}}\n")).concat()).assert().success();
    outcome
        .stdout_eq("{}\n{\"rejected\":true}\n{\"marked\":[],\"killed\":[]}\n{\"rejected\":true}\n")
        .stderr_eq("rejected: allocations:1: [..]many[..]\n".repeat(2));
}
