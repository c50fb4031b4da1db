//! Policies, reservations, getters and saved copies.

use serde_json::{Value, json};
use yarn_fair::reference::Engine;

use super::{Client, plain, sleeping};

#[test]
fn a_shipped_policy_orders_the_demand_set_by_attributes() {
    for engine in [Engine::Indexed, Engine::Naive] {
        let mut client = Client::start(engine, "", json!({})).with_nodes(&[8]);
        for (app, deadline) in [(1, 30), (2, 10), (3, 20), (4, 0)] {
            client.send(json!({"op": "submit", "app": app, "queue": "a", "attributes": {"deadline": deadline}}));
        }
        (1..=3).for_each(|app| client.ask(app, 1, 2));
        let order = |client: &mut Client| client.send(json!({"op": "apps_with_demand", "queue": "a"}))["apps"].clone();
        assert_eq!(client.beat("n0")["allocated"][0]["app"], 1);
        assert_eq!(order(&mut client), json!([2, 3, 1]));
        client.send(json!({"op": "set_policy", "queue": "root", "policy": "edf"}));
        client.send(json!({"op": "set_attribute", "app": 2, "name": "deadline", "value": 40}));
        assert_eq!(order(&mut client), json!([3, 1, 2]));
        assert_eq!(client.beat("n0")["allocated"][0]["app"], 3);
    }
}

#[test]
fn a_submission_may_give_its_groups() {
    let mut client = Client::start(
        Engine::Indexed,
        "<queuePlacementPolicy><rule name='primaryGroup'/></queuePlacementPolicy>",
        json!({}),
    );
    assert_eq!(client.send(json!({"op": "submit", "app": 1, "user": "u", "groups": ["lab"]}))["queue"], "root.lab");
    assert_eq!(client.send(json!({"op": "submit", "app": 2, "user": "u"}))["code"], "no_group");
}

#[test]
fn a_place_may_have_a_count_of_its_own() {
    let mut client = plain().with_nodes(&[8]);
    client.send(json!({"op": "submit", "app": 1}));
    client.send(json!({"op": "ask", "app": 1, "priority": 1, "memory": 1024, "vcores": 1, "count": 3, "node_counts": {"n0": 1}, "rack_counts": {"/default-rack": 2}}));
    for locality in ["node", "rack", "any"] {
        assert_eq!(client.beat("n0")["allocated"][0]["locality"], locality);
    }
}

/// Application 1 holds 3 of the node's 4 GB, and application 2 has reserved it for 2.
fn reserved() -> Client {
    let mut client = plain().with_nodes(&[4]);
    for (app, size) in [(1, 3), (2, 2)] {
        client.send(json!({"op": "submit", "app": app, "queue": "a", "user": "u", "attributes": {"x": app}}));
        client.ask(app, size, 1);
        client.beat("n0");
    }
    client
}

#[test]
fn a_reservation_is_served_without_a_heartbeat() {
    let (mut client, serve) = (reserved(), json!({"op": "serve_reservation", "node": "n0"}));
    let unmet = |reserved: Value, outcome| json!({"allocated": [], "reserved": reserved, "outcome": outcome});
    assert_eq!(client.send(serve.clone()), unmet(json!(2), "waits"));
    client.send(json!({"op": "save", "name": "waiting"}));

    client.send(json!({"op": "release", "app": 1, "container": 1}));
    let answer = client.send(serve.clone());
    assert_eq!((&answer["outcome"], &answer["allocated"][0]["app"]), (&json!("granted"), &json!(2)));
    assert_eq!(client.send(serve.clone()), unmet(Value::Null, "not_reserved"));

    client.send(json!({"op": "restore", "name": "waiting"}));
    client.ask(2, 2, 0);
    assert_eq!(client.send(serve), unmet(Value::Null, "dropped"));
}

#[test]
fn the_getters_show_the_present_state() {
    let (mut client, size) =
        (reserved(), |gigabytes: u64, vcores: u64| json!({"memory": gigabytes * 1024, "vcores": vcores}));
    assert_eq!(
        client.send(json!({"op": "get_node", "node": "n0"})),
        json!({"rack": "/default-rack", "capacity": size(4, 16), "free": size(1, 15), "reserved": 2, "has_claims": true})
    );
    assert_eq!(
        client.send(json!({"op": "get_app", "app": 2})),
        json!({
            "queue": "root.a", "user": "u", "runnable": true, "attributes": {"x": 2}, "containers": [],
            "usage": size(0, 0), "demand": size(2, 1), "fair_share": size(2, 0), "headroom": size(1, 15),
            "requests": [{"count": 1, "priority": 1, "memory": 2048, "vcores": 1}],
        })
    );
    assert_eq!(client.send(json!({"op": "get_app", "app": 1}))["containers"][0]["node"], "n0");
    assert_eq!(
        client.send(json!({"op": "get_queue", "queue": "root"})),
        json!({
            "queue": "root", "children": ["root.a"], "runnable_apps": 2, "waiting_apps": 0,
            "usage": size(3, 1), "demand": size(5, 2), "fair_share": size(4, 16), "steady_fair_share": size(4, 16),
        })
    );
}

#[test]
fn a_copy_saved_amid_preemption_goes_on_as_the_original_did_every_time() {
    let lines = sleeping::run(Engine::Indexed, 2, true).client.recording;
    let marking = lines.iter().position(|line| line["expect"]["marked"].get(0).is_some()).unwrap();
    let (before, after) = lines.split_at(marking + 1);
    let mut client = Client::new(Engine::Indexed);
    before.iter().for_each(|line| drop(client.send(line.clone())));
    client.send(json!({"op": "save", "name": "marked"}));
    for _ in 0..2 {
        client.send(json!({"op": "remove_node", "node": "n1"}));
        client.send(json!({"op": "finish", "app": 1}));
        assert_eq!(client.send(json!({"op": "restore", "name": "marked"}))["t"], lines[marking]["t"]);
        for line in after {
            assert_eq!(client.send(line.clone()), line["expect"], "{line}");
        }
    }
}

#[test]
fn discard_and_configure_forget_a_copy() {
    for forget in [json!({"op": "discard", "name": "a"}), json!({"op": "configure", "detail": true})] {
        let mut client = plain();
        client.send(json!({"op": "save", "name": "a"}));
        client.send(forget);
        assert_eq!(client.try_send(json!({"op": "restore", "name": "a"}))["code"], "unknown_copy");
    }
}
