//! On a saved cluster, a change is offered only if it was tried and helped.

use std::fs;

use serde_json::{Value, json};

use super::command::{Folder, SAVED, running};

fn texts(changes: &Value) -> Vec<String> {
    let text = |change: &Value| format!("{} {}", change["setting"].as_str().unwrap(), change["text"].as_str().unwrap());
    changes.as_array().unwrap().iter().map(text).collect()
}

fn offers(answer: &Value) -> Vec<&str> {
    let reasons = answer["requests"].as_array().unwrap().iter().flat_map(|it| it["reasons"].as_array().unwrap());
    reasons.filter_map(|reason| reason["remedy"].as_str()).collect()
}

#[test]
fn limits_that_bind_next_are_lifted_too_and_as_far_as_this_one_needs() {
    let folder = Folder::new("<maxRunningApps>1</maxRunningApps><maxAMShare>0.13</maxAMShare>");
    folder.save_cluster(1, &[running(1, 1), json!({}), json!({}), json!({}), json!({})]);
    let tried = |app: u32| folder.json(SAVED, &format!("--app {app}"))["tried"].take();
    assert_eq!(texts(&tried(2)["changes"]), ["max_running_apps 2"]);
    assert_eq!(texts(&tried(4)["changes"]), ["max_running_apps 4", "max_am_share 0.25"]);
    assert_eq!(
        json!([tried(4)["before"]["containers"], tried(4)["after"]]),
        json!([0, {"containers": 1, "heartbeats": 3, "for_others": 2}])
    );
    let (_, out, _) = folder.run(&format!("explain {SAVED} --app 4"));
    assert!(out.contains("Then its master starts within 3 heartbeats") && out.contains("Not tried: "), "{out}");
}

#[test]
fn a_maximum_rises_to_what_is_asked_for_or_to_the_cluster() {
    for (count, maximum, granted) in [(6, "memory-mb=10240, vcores=60", 6), (90, "memory-mb=16384, vcores=64", 12)] {
        let folder = Folder::new("<maxResources>4096 mb, 60 vcores</maxResources>");
        let mut app = running(4, 2);
        app["resourceRequests"] = json!([{"priority": 1, "resourceName": "*", "numContainers": count, "capability": {"memory": 1_024, "vCores": 1}}]);
        folder.save_cluster(4, &[app]);
        let tried = folder.json(SAVED, "--app 1")["tried"].take();
        assert_eq!(texts(&tried["changes"]), [format!("max_resources {maximum}")]);
        assert_eq!(json!([tried["wanted"], tried["after"]["containers"]]), json!([count, granted]));
        assert_eq!(tried["then"]["code"].as_str(), (granted < count).then_some("cluster_full"));
    }
}

#[test]
fn a_change_that_starts_nothing_is_not_offered() {
    let folder = Folder::new("<maxRunningApps>1</maxRunningApps>");
    folder.save_cluster(16, &[running(16, 2), json!({})]);
    for flags in ["--app 2", ""] {
        assert_eq!(offers(&folder.json(SAVED, flags)), [""; 0]);
        let (_, out, _) = folder.run(&format!("explain {SAVED} {flags}"));
        assert!(out.contains("No change helped") && out.contains("After that, the cluster is full"), "{out}");
    }
    assert_eq!(texts(&folder.json(SAVED, "--app 2")["tried"]["in_vain"]), ["max_running_apps 2"]);
}

#[test]
fn preemption_is_named_as_not_tried() {
    let folder = Folder::new("");
    folder.save_cluster(16, &[running(16, 8), json!({"queue": "other"})]);
    let answer = folder.json(SAVED, "--app 2 --set yarn.scheduler.fair.preemption=true");
    assert_eq!(offers(&answer), [""; 0]);
    assert_eq!(answer["tried"]["untried"], json!(["set fairSharePreemptionTimeout of root.other, say to 60 seconds"]));
}

#[test]
fn of_many_that_wait_only_those_that_were_tried_get_an_offer() {
    let folder = Folder::new("<maxRunningApps>0</maxRunningApps><maxAMShare>-1</maxAMShare>");
    folder.save_cluster(0, &vec![json!({}); 32]);
    let answer = folder.json(SAVED, "");
    assert_eq!(offers(&answer).len(), 16, "no more masters fit");
    assert!(answer["notes"].to_string().contains("changes were tried for 30 applications"), "{answer}");
}

#[test]
fn the_page_says_what_the_terminal_says_of_the_tries() {
    let folder = Folder::new("<maxRunningApps>1</maxRunningApps><maxAMShare>0.07</maxAMShare>");
    folder.save_cluster(1, &[running(1, 1), json!({}), json!({})]);
    let (_, out, _) = folder.run(&format!("explain {SAVED} --out out"));
    let page = fs::read_to_string(folder.0.path().join("out/report.html")).unwrap();
    let said: Vec<&str> = out.lines().filter(|line| line.starts_with("  ") || line.starts_with("Not tried")).collect();
    assert_eq!(said.len(), 6, "{out}");
    said.iter().for_each(|line| assert!(page.contains(line.trim()), "{line}"));
}
