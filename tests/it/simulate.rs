//! `yarn-fair simulate`, as a user runs it.

use std::fs;

use serde_json::{Value, json};
use tempfile::TempDir;

const CLOSED: &str = r#"<allocations><queue name="q"><maxRunningApps>0</maxRunningApps></queue></allocations>"#;

struct Run {
    code: i32,
    out: String,
    errors: String,
}

impl Run {
    fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("no JSON: {}", self.errors))
    }
}

/// A folder with `closed.xml`, `open.xml`, and `trace.json`, which has one job of three tasks.
fn folder(job: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let tasks = json!([{"count": 3, "container.duration.ms": 60_000}]);
    let trace = json!({"job.id": job, "job.start.ms": 0, "job.queue.name": "q", "job.tasks": tasks});
    for (name, text) in [("trace.json", &*trace.to_string()), ("closed.xml", CLOSED), ("open.xml", "<allocations/>")] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}

fn simulate(folder: &TempDir, arguments: &str) -> Run {
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_yarn-fair"));
    let output = command.current_dir(folder).arg("simulate").args(arguments.split(' ')).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run { code: output.status.code().unwrap(), out: text(output.stdout), errors: text(output.stderr) }
}

fn read(folder: &TempDir, name: &str) -> String {
    fs::read_to_string(folder.path().join(name)).unwrap()
}

#[test]
fn the_demo_gives_the_same_bytes_under_both_engines() {
    let folder = folder("j");
    // Fewer heartbeats and ticks keep the naive engine quick.
    let demo = "--demo --budget 0 --set yarn.sls.nm.heartbeat.interval.ms=5000 --set yarn.scheduler.fair.update-interval-ms=5000";
    let indexed = simulate(&folder, &format!("{demo} --json --out a"));
    assert_eq!((indexed.code, &indexed.json()["ending"]), (0, &json!("complete")));
    assert_eq!(indexed.out, read(&folder, "a/summary.json"));
    let naive = simulate(&folder, &format!("{demo} --engine naive --out b"));
    assert!(naive.out.contains("wait p95"), "{}", naive.out);
    for file in ["jobs.csv", "queues.csv", "users.csv", "summary.json", "report.html"] {
        assert_eq!(read(&folder, &format!("a/{file}")), read(&folder, &format!("b/{file}")));
    }
}

#[test]
fn flags_lie_over_the_configuration_of_the_demo() {
    let folder = folder("j");
    let preempted = |flags: &str| simulate(&folder, &format!("--demo {flags}")).json()["preempted"]["containers"] != 0;
    assert!(preempted("--json --set yarn.scheduler.fair.waitTimeBeforeKill=1"));
    assert!(!preempted("--json --set yarn.scheduler.fair.preemption=false"));
    assert!(!preempted("--json --allocations open.xml"));
}

#[test]
fn the_seed_and_the_heartbeat_settings_take_effect() {
    let folder = folder("j");
    let end = |flags: &str| {
        let summary = simulate(&folder, &format!("--trace trace.json --nodes 1 --json {flags}")).json();
        assert_eq!(summary["jobs"], json!({"submitted": 1, "finished": 1, "rejected": 0, "stuck": 0}));
        assert_eq!(summary["containers"], 4);
        summary["simulated_ms"].as_u64().unwrap()
    };
    assert_ne!(end("--seed 1"), end("--seed 2"));
    let slow = "--set yarn.resourcemanager.nodemanagers.heartbeat-interval-ms=100000";
    assert!(end(slow) > 400_000);
    assert_eq!(end(&format!("{slow} --set yarn.sls.nm.heartbeat.interval.ms=1000")), end("--seed 0"));
    assert_eq!(end("--set yarn.sls.am.heartbeat.interval.ms=11000"), end("--seed 0") + 20_000);
}

#[test]
fn stuck_jobs_are_named_as_text_and_exit_1() {
    let folder = folder("=evil\u{1b}[2J");
    let run = simulate(&folder, "--trace trace.json --nodes 1 --allocations closed.xml --out out");
    assert_eq!(run.code, 1);
    assert!(run.out.contains("=evil\\u{1b}[2J (root.q): waits for its master"), "{}", run.out);
    assert!(run.out.contains("; to lift it, ") && run.out.contains("\nNo change was tried."), "{}", run.out);
    assert!(read(&folder, "out/jobs.csv").contains("\n'=evil\\u{1b}[2J,root.q,default,stuck,0,,,,"));
    assert!(read(&folder, "out/summary.json").contains(r#""ending": "deadlock""#));
}

#[test]
fn reloads_and_failures_happen_at_their_times() {
    let folder = folder("j");
    let flags = "--allocations closed.xml --reload open.xml@1h --fail-node node0@1h30s --fail-node node1@9h";
    let summary = simulate(&folder, &format!("--trace trace.json --nodes 2 --json {flags}")).json();
    assert!(summary["waiting_time_ms"]["max"].as_u64().unwrap() > 3_600_000);
    assert!(summary["lost"]["containers"].as_u64().unwrap() > 0);
    assert!(summary["notes"].to_string().contains("--fail-node node1 had no effect"));
}

#[test]
fn verbose_logs_the_backlog() {
    let flags = "--trace trace.json --nodes 1 --set yarn.dispatcher.print-events-info.threshold=4";
    assert!(!simulate(&folder("j"), flags).errors.contains("backlog"));
    let errors = simulate(&folder("j"), &format!("{flags} --verbose")).errors;
    assert!(errors.contains("backlog: 4 events at") && errors.contains("task_end="), "{errors}");
}

#[test]
fn bad_input_exits_2_and_leaves_earlier_results() {
    let folder = folder("j");
    fs::create_dir_all(folder.path().join("out/summary.json")).unwrap();
    fs::write(folder.path().join("out/jobs.csv"), "earlier").unwrap();
    for (flags, message) in [
        ("--fail-node node0", "then @ and a time"),
        ("--fail-node node0@15", "such as 90s"),
        ("--fail-node nowhere@15m", "such as \"node0\""),
        ("--reload absent.xml@1m", "absent.xml"),
        ("--set yarn.sls.nm.heartbeat.interval.ms=0", "give 1 to"),
        ("--seed 1", "summary.json: cannot be written"),
    ] {
        let run = simulate(&folder, &format!("--trace trace.json --nodes 1 --out out {flags}"));
        assert!(run.code == 2 && run.out.is_empty() && run.errors.contains(message), "{flags}: {}", run.errors);
        assert_eq!(read(&folder, "out/jobs.csv"), "earlier");
    }
}

#[test]
fn every_column_and_key_is_documented() {
    let folder = folder("j");
    let summary = simulate(&folder, "--trace trace.json --nodes 1 --json --out out").json();
    let manual = include_str!("../../docs/simulation.md");
    let tables = ["out/jobs.csv", "out/queues.csv"].map(|file| read(&folder, file));
    let columns = tables.iter().flat_map(|table| table.lines().next().unwrap().split(','));
    for name in columns.chain(summary.as_object().unwrap().keys().map(String::as_str)) {
        let stem = ["_mean", "_p50", "_p95", "_p99", "_max"].iter().find_map(|figure| name.strip_suffix(figure));
        let entry = stem.map_or(format!("`{name}`"), |stem| format!("`{stem}_*`"));
        assert!(manual.contains(&entry), "{entry} is not in docs/simulation.md");
    }
}
