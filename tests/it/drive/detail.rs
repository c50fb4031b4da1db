//! The answers under `"detail":true`.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};
use yarn_fair::reference::Engine;

use super::{Client, list, plain, script};

#[test]
fn a_container_is_named_from_its_grant_to_its_loss() {
    let mut client = plain().with_nodes(&[8]);
    client.send(json!({"op": "submit", "app": 7, "am": {"memory": 1024, "vcores": 1}}));
    let master = json!({"app": 7, "priority": 0, "memory": 1024, "vcores": 1, "container": 1, "node": "n0", "master": true, "locality": "any"});
    assert_eq!(client.beat("n0"), json!({"allocated": [master], "reserved": null}));

    client.send(json!({"op": "ask", "app": 7, "priority": 2, "allocation_id": 5, "memory": 2048, "vcores": 1, "count": 1, "nodes": ["n0"], "racks": ["/default-rack"]}));
    let task = json!({"app": 7, "priority": 2, "allocation_id": 5, "memory": 2048, "vcores": 1, "container": 2, "node": "n0", "master": false, "locality": "node"});
    assert_eq!(client.beat("n0")["allocated"], json!([task]));
    assert_eq!(client.send(json!({"op": "remove_node", "node": "n0"})), json!({"lost": [master, task]}));
}

#[test]
fn a_victim_names_the_application_that_it_makes_room_for() {
    let recording = super::sleeping::run(Engine::Indexed, 0, true).client.recording;
    let first = |key| recording.iter().find_map(|line| list(&line["expect"], key).first()).unwrap().clone();
    let mut marked = first("marked");
    assert_eq!(marked.as_object_mut().unwrap().shift_remove("for_app"), Some(json!(2)));
    assert_eq!(marked["app"], 1);
    for key in ["allocated", "killed"] {
        assert!(recording.iter().any(|line| list(&line["expect"], key).contains(&marked)), "{key}");
    }
}

#[test]
fn each_way_of_making_room_says_whom_it_admits() {
    let queues = |limit| format!("<queue name='a'><maxRunningApps>{limit}</maxRunningApps></queue><queue name='b'/>");
    let mut client = Client::start(Engine::Indexed, &queues(1), json!({}));
    for app in 1..=5 {
        let answer = client.send(json!({"op": "submit", "t": app, "app": app, "queue": "a"}));
        assert_eq!(answer, json!({"queue": "root.a", "runnable": app == 1}));
    }
    for (line, answer) in [
        (json!({"op": "finish", "app": 1}), json!({"admitted": [2]})),
        (json!({"op": "move", "app": 2, "queue": "b"}), json!({"queue": "root.b", "runnable": true, "admitted": [3]})),
        (json!({"op": "new_attempt", "t": 9, "app": 3}), json!({"runnable": false, "admitted": [4]})),
        (
            json!({"op": "reload", "allocations": format!("<allocations>{}</allocations>", queues(3))}),
            json!({"admitted": [5, 3]}),
        ),
    ] {
        assert_eq!(client.send(line), answer);
    }
}

#[test]
fn a_rejection_and_an_error_have_a_code_and_a_sentence() {
    let queues = "<queue name='p' type='parent'/><queue name='full'><maxRunningApps>0</maxRunningApps></queue>";
    let mut client = Client::start(Engine::Indexed, queues, json!({})).with_nodes(&[8]);
    client.send(json!({"op": "submit", "app": 1}));
    for (line, key, code, words) in [
        (json!({"op": "submit", "app": 2, "queue": "a..b"}), "reason", "illegal_queue_name", "a..b"),
        (
            json!({"op": "submit", "app": 2, "am": {"memory": 99_999, "vcores": 1}}),
            "reason",
            "master_too_large",
            "the master needs",
        ),
        (json!({"op": "move", "app": 1, "queue": "p"}), "reason", "not_a_leaf", "root.p"),
        (json!({"op": "move", "app": 1, "queue": "full"}), "reason", "max_running_apps", "maxRunningApps"),
        (json!({"op": "reload", "allocations": "<a"}), "reason", "invalid_config", "allocations:1"),
        (json!({"op": "submit", "app": 1}), "error", "duplicate_app", "number 1"),
        (json!({"op": "get_app", "app": 9}), "error", "unknown_app", "application 9"),
        (json!({"op": "wants_heartbeat", "node": "x"}), "error", "unknown_node", "\"x\""),
        (json!({"op": "apps_with_demand", "queue": "x"}), "error", "unknown_queue", "\"x\""),
        (json!({"op": "set_policy", "queue": "root", "policy": "sjf"}), "error", "invalid_line", "srpt"),
        (json!({"op": "restore", "name": "x"}), "error", "unknown_copy", "\"x\""),
        (json!({"op": "configure", "detail": true, "allocations": "<a"}), "reason", "invalid_config", "allocations:1"),
        (json!({"op": "update"}), "error", "no_scheduler", "configure"),
    ] {
        let answer = client.try_send(line);
        assert_eq!((answer["code"].as_str(), answer["rejected"] == true), (Some(code), key == "reason"), "{answer}");
        assert!(answer[key].as_str().unwrap().contains(words), "{answer}");
    }
}

/// Whether `detailed` is `plain` with more keys.
fn extends(detailed: &Value, plain: &Value) -> bool {
    match (detailed, plain) {
        (Value::Object(_), Value::Object(fields)) => fields.iter().all(|(key, value)| extends(&detailed[key], value)),
        (Value::Array(ours), Value::Array(theirs)) => {
            ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(ours, theirs)| extends(ours, theirs))
        }
        _ => detailed == plain,
    }
}

#[test]
fn detail_only_adds_keys_and_both_engines_agree() {
    for seed in 0..8 {
        let [mut indexed, mut naive, mut brief] = [Engine::Indexed, Engine::Naive, Engine::Indexed].map(Client::new);
        for mut line in script(seed) {
            let questions = [
                json!({"op": "get_app", "app": line["app"]}),
                json!({"op": "get_node", "node": line["node"]}),
                json!({"op": "get_queue", "queue": line["queue"]}),
                json!({"op": "apps_with_demand", "queue": line["queue"]}),
            ];
            let answer = indexed.try_send(line.clone());
            assert_eq!(naive.try_send(line.clone()), answer, "seed {seed}: {line}");
            for question in questions {
                assert_eq!(naive.try_send(question.clone()), indexed.try_send(question), "seed {seed}: {line}");
            }
            line.as_object_mut().unwrap().shift_remove("detail");
            assert!(extends(&answer, &brief.try_send(line.clone())), "seed {seed}: {line}");
        }
    }
}

#[test]
fn the_answers_alone_tell_what_each_application_holds_and_whether_it_runs() {
    let mut seen = BTreeSet::new();
    for seed in 0..16 {
        let mut client = Client::new(Engine::Indexed);
        let mut books: BTreeMap<u64, (bool, BTreeSet<u64>)> = BTreeMap::new();
        let number = |value: &Value| value.as_u64().unwrap();
        for line in script(seed) {
            let answer = client.try_send(line.clone());
            match line["op"].as_str().filter(|_| answer.get("code").is_none()) {
                Some("submit" | "new_attempt") => drop(books.insert(number(&line["app"]), Default::default())),
                Some("finish") => drop(books.remove(&number(&line["app"]))),
                Some("release") => {
                    assert!(books.get_mut(&number(&line["app"])).unwrap().1.remove(&number(&line["container"])))
                }
                _ => {}
            }
            if let Some(is_runnable) = answer["runnable"].as_bool() {
                books.get_mut(&number(&line["app"])).unwrap().0 = is_runnable;
            }
            for key in ["admitted", "allocated", "killed", "lost"] {
                for entry in list(&answer, key) {
                    let (is_runnable, held) = books.get_mut(&number(entry.get("app").unwrap_or(entry))).unwrap();
                    match key {
                        "admitted" => *is_runnable = true,
                        "allocated" => assert!(held.insert(number(&entry["container"]))),
                        _ => assert!(held.remove(&number(&entry["container"]))),
                    }
                    seen.insert(key);
                }
            }
            let actual = client.driver.scheduler().unwrap().apps().map(|app| {
                let held = app.containers().map(|container| u64::from(container.number));
                (u64::from(app.number()), (app.is_runnable(), held.collect()))
            });
            assert_eq!(books, actual.collect(), "seed {seed}: {line}");
        }
    }
    assert_eq!(seen.len(), 4, "{seen:?}");
}
