//! `"strict":true`.

use std::fs;

use serde_json::{Value, json};
use yarn_fair::formats::Source;
use yarn_fair::formats::recording::{Victims, replay};
use yarn_fair::reference::Engine;

use super::{Client, plain, text};
use crate::recordings::recordings;

#[test]
fn every_recording_passes() {
    for path in recordings() {
        let mut lines: Vec<Value> =
            fs::read_to_string(&path).unwrap().lines().map(|line| line.parse().unwrap()).collect();
        lines.iter_mut().filter(|line| line["op"] == "configure").for_each(|line| line["strict"] = true.into());
        let source = Source::new(path.display().to_string(), text(&lines));
        assert_eq!(replay(&source, Engine::Indexed, Victims::CountPerApp).unwrap().matched, lines.len());
    }
}

#[test]
fn an_unknown_key_is_named_with_the_nearest_and_changes_nothing() {
    let mut client = plain().with_nodes(&[8]);
    let before = format!("{:?}", client.driver);
    let site = json!({"yarn.scheduler.fair.premption": "true"});
    for (line, error) in [
        (json!({"op": "submit", "t": 9, "app": 1, "qeue": "a"}), r#"submit has no key "qeue": the nearest is "queue""#),
        (json!({"op": "remove_node", "nod": "n0"}), r#"remove_node has no key "nod": the nearest is "node""#),
        (
            json!({"op": "submit", "app": 1, "am": {"memory": 1, "vcore": 1}}),
            r#""am" has no key "vcore": the nearest is "vcores""#,
        ),
        (
            json!({"op": "batch", "tt": 1, "ops": [{"op": "submit", "app": 1}]}),
            r#"batch has no key "tt": the nearest is "t""#,
        ),
        (json!({"op": "configure", "strcit": true}), r#"configure has no key "strcit": the nearest is "strict""#),
        (
            json!({"op": "configure", "strict": true, "site": site}),
            r#"Hadoop has no property "yarn.scheduler.fair.premption": write yarn.scheduler.fair.preemption"#,
        ),
    ] {
        assert_eq!(client.try_send(line), json!({"error": error, "code": "unknown_key"}));
        assert_eq!(format!("{:?}", client.driver), before, "{error}");
    }
    assert_eq!(
        client.try_send(json!({"op": "hartbeat"}))["error"],
        r#"there is no operation "hartbeat": the nearest is "heartbeat""#
    );
    assert_eq!(client.try_send(json!([]))["code"], "invalid_line");
}

#[test]
fn the_switches_last_from_one_configure_to_the_next() {
    let mut client = Client::new(Engine::Indexed);
    let misspelt = json!({"op": "submit", "app": 1, "qeue": "a"});
    assert!(client.try_send(json!({"op": "configure", "strict": true, "sight": {}})).get("error").is_some());
    client.send(json!({"op": "configure", "strict": true, "detail": true, "site": {"dfs.replication": "3"}}));
    assert_eq!(client.try_send(misspelt.clone())["code"], "unknown_key");
    client.send(json!({"op": "configure"}));
    assert_eq!(client.send(misspelt), json!({"queue": "root.default"}));
}

#[test]
fn the_keys_that_no_recording_has_are_known() {
    let mut client = Client::new(Engine::Indexed);
    let profiles = r#"{"default":{"memory-mb":2048,"vcores":2}}"#;
    client.send(json!({"op": "configure", "strict": true, "version": 1, "profiles": profiles}));
    client.send(json!({"op": "submit", "app": 1, "am": {"profile": "default"}}));
    client.send(json!({"op": "explain", "app": 1}));
    client.send(json!({"op": "activities", "app": 1, "priorities": [0], "allocation_ids": [1], "group_by": "diagnostic", "limit": 1, "summarize": true, "max_time_ms": 9}));
}
