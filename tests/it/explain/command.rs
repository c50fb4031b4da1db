//! `yarn-fair explain`, as a user runs it.

use std::fs;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::codes;

pub(super) struct Folder(pub(super) TempDir);

impl Folder {
    /// `trace.json` has the jobs `first` and `second` of one minute each, and `limits.xml` has these
    /// settings for their queue.
    pub(super) fn new(limits: &str) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        let job = |name: &str, start: u32| json!({"job.id": name, "job.start.ms": start, "job.queue.name": "q", "job.tasks": [{"container.duration.ms": 60_000}]});
        folder.write("trace.json", format!("{}{}", job("first", 0), job("second", 5_000)));
        folder.write("limits.xml", format!(r#"<allocations><queue name="q">{limits}</queue></allocations>"#));
        folder
    }

    pub(super) fn write(&self, name: &str, text: impl ToString) {
        fs::write(self.0.path().join(name), text.to_string()).unwrap();
    }

    /// The exit code, standard output and standard error.
    pub(super) fn run(&self, arguments: &str) -> (i32, String, String) {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_yarn-fair"));
        let output = command.current_dir(&self.0).args(arguments.split_whitespace()).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
    }

    pub(super) fn json(&self, source: &str, flags: &str) -> Value {
        let (code, out, errors) = self.run(&format!("explain --json {source} {flags}"));
        assert_eq!(code, 0, "{errors}");
        serde_json::from_str(&out).unwrap()
    }

    /// One node of 16 GB with so many GB in use, and applications numbered from 1.
    pub(super) fn save_cluster(&self, used_gb: i64, apps: &[Value]) {
        let node = json!({"id": "h:1", "nodeHostName": "h", "state": "RUNNING", "usedMemoryMB": used_gb * 1_024,
            "availMemoryMB": (16 - used_gb) * 1_024, "usedVirtualCores": 2, "availableVirtualCores": 62});
        let complete = |(number, app): (u64, &Value)| {
            let mut whole = json!({"id": format!("application_17_{number:04}"), "user": "ann", "queue": "q",
                "state": "ACCEPTED", "startedTime": 1_700_000_000_000 + number});
            whole.as_object_mut().unwrap().extend(app.as_object().unwrap().clone());
            whole
        };
        self.write("nodes.json", json!({"nodes": {"node": [node]}}));
        self.write("apps.json", json!({"apps": {"app": (1..).zip(apps).map(complete).collect::<Value>()}}));
    }
}

const SIMULATED: &str = "--trace trace.json --nodes 1 --allocations limits.xml";
pub(super) const SAVED: &str = "--apps apps.json --nodes nodes.json --allocations limits.xml";

pub(super) fn running(gb: i64, containers: i64) -> Value {
    json!({"state": "RUNNING", "allocatedMB": gb * 1_024, "allocatedVCores": containers, "runningContainers": containers})
}

#[test]
fn a_job_is_found_by_name_id_or_number_at_any_time() {
    let folder = Folder::new("<maxRunningApps>1</maxRunningApps>");
    let answer = folder.json(SIMULATED, "--app second --at 30s");
    let reason = &answer["requests"][0]["reasons"][0];
    assert_eq!(json!([answer["version"], answer["requests"][0]["priority"]]), json!([1, 0]));
    assert_eq!(json!([reason["code"], reason["queue"]]), json!(["queue_max_apps", "root.q"]));
    assert_eq!(reason["message"], "maxRunningApps lets root.q run 1 application, and it runs 1");
    for other in ["2", "application_0_0002", "second --engine naive"] {
        assert_eq!(folder.json(SIMULATED, &format!("--at 30s --app {other}")), answer);
    }
    for (time, state) in [("1s", "future"), ("2h", "finished")] {
        let answer = folder.json(SIMULATED, &format!("--app 2 --at {time}"));
        assert_eq!(json!([answer["state"], answer["requests"]]), json!([state, []]));
    }
}

#[test]
fn without_a_time_it_picks_one_in_the_wait_and_says_which() {
    let folder = Folder::new("<maxRunningApps>1</maxRunningApps>");
    let answer = folder.json(SIMULATED, "--app second");
    assert_eq!(codes(&answer["requests"][0]), ["queue_max_apps"]);
    assert!((30_000..40_000).contains(&answer["time_ms"].as_u64().unwrap()), "{answer}");
    assert!(answer["moment"].as_str().unwrap().contains("longest wait (--at "));
    let first = json!({"app": "first", "user": "default", "queue": "root.q", "holds": [2_048, 2], "finished": false});
    let causes = json!([{"code": "queue_max_apps", "queue": "root.q", "user": null, "count": 1, "apps": ["second"],
        "holders": {"of": "places", "count": 1, "largest": [first]}, "tried": null}]);
    assert_eq!(folder.json(SIMULATED, "")["causes"], causes);
}

#[test]
fn a_stuck_run_gives_its_reasons_then_and_ever_after() {
    let folder = Folder::new("<maxResources>1000 mb, 1 vcores</maxResources>");
    for time in ["", "--at 1m", "--at 1000years"] {
        let answer = folder.json(SIMULATED, &format!("--app first {time}"));
        assert_eq!(codes(&answer["requests"][0]), ["queue_max_resources", "am_share"]);
    }
    let (_, listing, _) = folder.run(&format!("explain {SIMULATED}"));
    assert!(listing.contains("queue_max_resources (root.q), 2 applications: first, second"), "{listing}");
    let (code, out, _) = folder.run(&format!("simulate {SIMULATED}"));
    assert!(code == 1 && out.contains("maxResources of root.q allows 1000 MB") && out.contains("am_share"), "{out}");
}

#[test]
fn a_saved_cluster_keeps_what_todays_limits_would_not_admit() {
    let folder = Folder::new("<maxRunningApps>1</maxRunningApps><maxResources>6144 mb, 60 vcores</maxResources>");
    let master = json!({"resourceRequests": [{"priority": 0, "resourceName": "*", "numContainers": 1, "capability": {"memory": 3_072, "vCores": 1}}]});
    folder.save_cluster(8, &[master, running(2, 1), running(6, 3), json!({"state": "FINISHED"})]);
    let answer = folder.json(SAVED, "--app application_17_0001 --master-size memory-mb=1024,vcores=1");
    let reasons = &answer["requests"][0]["reasons"];
    assert_eq!(codes(&answer["requests"][0]), ["queue_max_apps", "queue_max_resources", "am_share"]);
    assert_eq!(reasons[0]["figures"]["running"], 2);
    assert_eq!(reasons[1]["figures"]["short"][0]["used"], 8_192);
    assert_eq!(
        reasons[2]["figures"]["short"],
        json!([{"resource": "memory-mb", "limit": 3_072, "used": 3_072, "needed": 3_072}])
    );
    assert!(answer["notes"].to_string().contains("--master-size changes: application_17_0003 as 1024 MB"), "{answer}");
    assert_eq!(folder.json(SAVED, "--app 3")["runnable"], true);
    assert_eq!(folder.json(SAVED, "--app 4")["state"], "FINISHED");
}

#[test]
fn usage_of_unlisted_applications_fills_the_cluster() {
    let folder = Folder::new("");
    let diagnostics = "(Resource request: <memory:2048, vCores:1> exceeds maximum AM resource allowed).";
    folder.save_cluster(15, &[json!({"diagnostics": diagnostics})]);
    let answer = folder.json(SAVED, "--app 1");
    assert_eq!(
        answer["requests"][0]["reasons"][0]["figures"],
        json!({"kind": "cluster_full", "free": [1_024, 62], "needed": [2_048, 1]})
    );
    assert!(answer["notes"].to_string().contains("the nodes hold 15360 MB, 2 vcores more"), "{answer}");
}

#[test]
fn names_stay_text_on_the_terminal() {
    let folder = Folder::new("<maxRunningApps>0</maxRunningApps>");
    folder.save_cluster(0, &[json!({"id": "a\u{1b}[2J\nb\u{202e}", "name": "x", "diagnostics": "\u{1b}"})]);
    for flags in ["", "--app x"] {
        let (code, out, errors) = folder.run(&format!("explain {SAVED} {flags}"));
        assert!(code == 0 && out.contains("queue_max_apps") && !out.contains("\nb"), "{out}");
        assert!(!(out + &errors).contains(['\u{1b}', '\u{202e}']));
    }
}

#[test]
fn bad_input_exits_2_with_a_remedy() {
    let folder = Folder::new("");
    folder.save_cluster(0, &[running(i64::MAX / 1_024, 1)]);
    for (arguments, message) in [
        (String::new(), "give --trace FILE"),
        (format!("{SIMULATED} --app third"), "has no \"third\"; give one such as \"first\""),
        (format!("{SIMULATED} --at soon"), "is not a time"),
        (format!("{SAVED} --at 1s"), "cannot be used with"),
        ("--apps apps.json".to_owned(), "--nodes"),
        (SAVED.to_owned(), "apps.json: \"application_17_0001\" holds or asks for"),
    ] {
        let (code, out, errors) = folder.run(&format!("explain {arguments}"));
        assert!(code == 2 && out.is_empty() && errors.contains(message), "{arguments}: {errors}");
    }
}

#[test]
fn json_has_parts_as_written_and_null_for_no_limit() {
    for flags in ["--budget 0 --at 9s", "--budget 0 --at 9s --app first"] {
        let reason = |limits| Folder::new(limits).json(SIMULATED, flags)["requests"][0]["reasons"][0].clone();
        assert_eq!(reason("<maxAMShare>0.01</maxAMShare>")["figures"]["share"], 0.01);
        let change = &reason("<maxResources>vcores=1</maxResources><maxAMShare>-1</maxAMShare>")["change"];
        assert_eq!(change["value"], json!({"amounts": [null, 3]}), "both masters and a task");
    }
}

#[test]
fn no_flag_is_ignored_in_silence() {
    let folder = Folder::new("");
    let notes = |flags| folder.json(SIMULATED, &format!("--reload limits.xml@1h {flags}"))["notes"].to_string();
    assert!(notes("").contains("had no effect") && notes("--at 30m").contains("had no effect"));
    assert!(!notes("--at 9s").contains("had no effect"), "the run is not over");
    folder.save_cluster(0, &[json!({})]);
    for flag in ["--queues a", "--map-time 5s", "--verbose"] {
        let (code, _, errors) = folder.run(&format!("explain {SAVED} {flag}"));
        assert!(code == 2 && errors.contains("cannot be used with"), "{flag}: {errors}");
    }
}
