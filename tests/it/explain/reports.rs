//! Users' complaints, as recorded from Hadoop: each gets its true cause and numbers.

use std::fs;

use serde_json::{Value, json};
use yarn_fair::formats::recording::Driver;
use yarn_fair::reference::Engine;

use super::Yarn;

const FOLDER: &str = "fixtures/recordings/reports";

fn until_line(name: &str, last: usize) -> Yarn {
    let mut driver = Driver::new(Engine::Indexed);
    for line in fs::read_to_string(format!("{FOLDER}/{name}.jsonl")).unwrap().lines().take(last) {
        driver.answer(line);
    }
    Yarn(driver)
}

fn at_end(name: &str) -> Yarn {
    until_line(name, usize::MAX)
}

fn short(resource: &str, limit: i64, used: i64, needed: i64) -> Value {
    json!({"resource": resource, "limit": limit, "used": used, "needed": needed})
}

#[test]
fn uncapped_masters_fill_the_cluster() {
    for name in ["01_ams_fill_no_cap", "01_ams_fill_no_cap_prompt_asks"] {
        let reasons = at_end(name).reasons(1, &["cluster_full", "masters_fill"]);
        assert_eq!(reasons[0]["figures"], json!({"kind": "cluster_full", "free": [0, 0], "needed": [1_024, 1]}));
        assert_eq!(
            reasons[1]["figures"],
            json!({"kind": "masters_fill", "queue": "root.a", "held": [8_192, 8], "most": [8_192, 8]})
        );
    }
}

#[test]
fn half_the_share_admits_four_masters_under_drf() {
    for name in ["01_ams_fill_half_drf", "01_ams_fill_half_drf_prompt_asks"] {
        let reasons = at_end(name).reasons(5, &["am_share", "cluster_full"]);
        assert_eq!(
            reasons[0]["figures"]["short"],
            json!([short("memory-mb", 4_096, 4_096, 1_024), short("vcores", 4, 4, 1)])
        );
        assert_eq!(reasons[0]["remedy"], "set maxAMShare of root.a to 0.63");
    }
}

#[test]
fn under_fair_the_masters_vcores_are_half_of_what_is_free() {
    for name in ["01_ams_fill_half_fair", "01_ams_fill_half_fair_prompt_asks"] {
        let reasons = at_end(name).reasons(4, &["am_share"]);
        assert_eq!(reasons[0]["figures"]["short"], json!([short("vcores", 1, 3, 1)]));
        assert!(reasons[0]["message"].as_str().unwrap().contains("of the 2 vcores free"));
        assert_eq!(reasons[0]["change"]["value"], -1.0);
    }
}

#[test]
fn three_active_queues_put_the_master_share_below_one_master() {
    let yarn = at_end("02_active_queues_three");
    let yarn = yarn.0.scheduler().unwrap();
    assert_eq!(
        yarn.explain(yarn.apps().nth(1).unwrap().id()).unwrap().to_string(),
        "2 waits because the queue's maxAMShare is reached.
Application 2 of user ann in root.b holds 0 MB, 0 vcores; its fair share is 2731 MB, 0 vcores.
Place in line, among those that the same limit holds: 1 of 1 in root.b; its queue is 1 of 1 in root.

Priority 0: its master of 2048 MB, 1 vcore
  am_share (hard limit): maxAMShare 0.5 of root.b, Hadoop's default, allows 1366 MB (of a fair share of 2731 MB) and the master needs 2048 MB
    To lift it, set maxAMShare of root.b to 0.75
  1 node with room: n1"
    );
}

#[test]
fn a_maximum_below_one_master_comes_before_the_master_share() {
    let both = at_end("03_queue_below_am").reasons(1, &["queue_max_resources", "am_share"]);
    assert_eq!(
        both[0]["figures"],
        json!({"kind": "queue_max_resources", "queue": "root.a", "short": [short("memory-mb", 1_000, 0, 1_024)]})
    );
    assert_eq!(both[0]["change"]["text"], "memory-mb=2048, vcores=2", "room for a task too");
    assert_eq!(both[1]["figures"]["short"], json!([short("memory-mb", 500, 0, 1_024)]));
    assert_eq!(at_end("03_queue_below_am_no_cap").reasons(1, &["queue_max_resources"])[0], both[0]);
}

#[test]
fn preemption_needs_a_timeout() {
    let reasons = at_end("07_preemption_no_timeout").reasons(2, &["cluster_full", "preemption_no_timeout", "am_share"]);
    assert_eq!(reasons[1]["queue"], "root.b");
    assert_eq!(reasons[1]["change"]["setting"], "fair_share_preemption_timeout");
}

#[test]
fn preemption_takes_its_time_and_stops_at_half_the_share() {
    let name = "07_preemption_timeout_10";
    let pending =
        |line| until_line(name, line).reasons(2, &["cluster_full", "preemption_pending", "am_share"]).remove(1);
    assert_eq!(pending(60)["figures"], json!({"kind": "preemption_timeout", "queue": "root.b", "timeout_ms": 10_000}));
    assert_eq!(pending(70)["figures"], json!({"kind": "preemption_under_way", "earmarked": [1_024, 1]}));
    let reason = at_end(name).reasons(2, &["cluster_full", "preemption_target"]).remove(1);
    let figures = json!({"kind": "preemption_target", "queue": "root.b", "threshold": 0.5, "target": [2_560, 0], "fair_share": [5_120, 0], "usage": [2_048, 2]});
    assert_eq!(reason["figures"], figures);
    assert_eq!(reason["remedy"], "set fairSharePreemptionThreshold of root.b to 1");
}

#[test]
fn a_utilization_threshold_of_one_is_never_exceeded() {
    let reasons =
        at_end("08_utilisation_threshold_one").reasons(2, &["cluster_full", "preemption_utilization", "am_share"]);
    assert_eq!(reasons[1]["figures"], json!({"kind": "preemption_utilization", "utilization": 1.0, "threshold": 1.0}));
}

#[test]
fn idle_siblings_do_not_shrink_the_share_that_decides() {
    let mut yarn = until_line("09_idle_siblings_one_node", 22);
    assert_eq!(yarn.explain(2)["fair_share"], json!([81_920, 0]));
    assert_eq!(
        yarn.reasons(2, &["cluster_full", "preemption_pending"])[1]["figures"],
        json!({"kind": "preemption_under_way", "earmarked": [25_600, 25]})
    );
}

#[test]
fn percent_maxima_follow_the_cluster() {
    let memory = short("memory-mb", 12_288, 12_288, 1_024);
    for (name, figures, text) in [
        ("10_percent_max", json!([memory, short("vcores", 12, 12, 1)]), "memory-mb=100%, vcores=100%"),
        ("10_percent_memory_only", json!([memory]), "memory-mb=100%, vcores=100%"),
    ] {
        let reason = at_end(name).reasons(1, &["queue_max_resources"]).remove(0);
        assert_eq!((&reason["figures"]["short"], &reason["change"]["text"]), (&figures, &json!(text)));
    }
    assert_eq!(at_end("10_percent_min").reasons(1, &["awaiting_heartbeat"])[0]["figures"]["nodes"], 1);
}

#[test]
fn the_default_application_limit_binds_the_root_not_the_leaf() {
    let reason = at_end("15_one_app_at_a_time").reasons(2, &["queue_max_apps"]).remove(0);
    assert_eq!(
        reason["figures"],
        json!({"kind": "queue_max_apps", "queue": "root", "limit": 1, "running": 1, "default": true})
    );
    assert_eq!(reason["remedy"], "set maxRunningApps of root to 2, or change queueMaxAppsDefault likewise");
}

#[test]
fn the_default_user_limit_binds_at_the_top_level() {
    let reason = at_end("16_user_default_top_level").reasons(2, &["user_max_apps"]).remove(0);
    assert_eq!(
        reason["figures"],
        json!({"kind": "user_max_apps", "user": "ann", "limit": 1, "running": 1, "default": true})
    );
}

#[test]
fn nothing_waits_at_the_end_of_the_other_cases() {
    let tested = [
        "01_ams_fill",
        "02_active_queues_three",
        "03_queue_below",
        "07",
        "08",
        "10_percent_m",
        "15",
        "16_user_default_top",
    ];
    for entry in fs::read_dir(FOLDER).unwrap() {
        let name = entry.unwrap().path().file_stem().unwrap().to_str().unwrap().to_owned();
        let waits = at_end(&name)
            .0
            .scheduler()
            .is_some_and(|yarn| yarn.apps().any(|app| yarn.wait_cause(app.id()) != Ok(None)));
        assert_eq!(waits, tested.iter().any(|prefix| name.starts_with(prefix)), "{name}");
    }
}

#[test]
fn the_operation_moves_the_clock_and_keeps_parts_as_written() {
    let mut yarn = Yarn::new(json!({}), "<queue name='a'><maxAMShare>0.11</maxAMShare></queue>", &[8]);
    yarn.send(json!({"op": "submit", "app": 1, "queue": "a", "am": {"memory": 1_024, "vcores": 1}}));
    yarn.send(json!({"op": "update"}));
    let answer = yarn.send(json!({"op": "explain", "app": 1, "t": 700}));
    let reason = &answer["requests"][0]["reasons"][0];
    assert_eq!(
        json!([answer["time_ms"], reason["figures"]["share"], reason["change"]["value"]]),
        json!([700, 0.11, 0.13])
    );
    assert!(yarn.0.answer(r#"{"op":"explain","app":1,"t":5}"#).contains("out of order"));
}

#[test]
fn a_name_cannot_steer_the_terminal() {
    let mut yarn = yarn_fair::FairScheduler::new(Default::default());
    let app = yarn.submit(0, yarn_fair::AppSpec::new("a\n\u{202e}")).unwrap();
    assert!(yarn.explain(app).unwrap().to_string().starts_with(r"a\n\u{202e} waits"));
}
