//! The reasons that lie in the nodes and in the line.

use serde_json::{Value, json};

use super::Yarn;

const NO: Value = Value::Null;

#[test]
fn a_request_is_not_seen_before_a_tick_and_then_waits_its_turn() {
    let mut yarn = Yarn::new(json!({}), "", &[8]);
    yarn.ask(1, 1, 5, 1, NO);
    yarn.send(json!({"op": "submit", "app": 2, "queue": "a"}));
    yarn.send(json!({"op": "ask", "app": 2, "priority": 1, "count": 1, "memory": 1_024, "vcores": 1}));
    yarn.reasons(2, &["demand_not_seen"]);
    yarn.send(json!({"op": "update"}));
    assert_eq!(
        yarn.reasons(2, &["others_ahead"])[0]["figures"],
        json!({"kind": "others_ahead", "queue": "root.a", "apps": 1, "queues": 0})
    );
    yarn.beat(1, "n1");
    yarn.reasons(2, &["awaiting_heartbeat"]);
    assert_eq!(yarn.explain(1)["line"][0], json!({"queue": "root.a", "ahead": 1, "of": 2}));
}

#[test]
fn the_line_follows_a_resize_at_once() {
    let mut yarn = Yarn::new(json!({}), "<defaultQueueSchedulingPolicy>drf</defaultQueueSchedulingPolicy>", &[16]);
    yarn.ask(1, 1, 5, 3, NO);
    yarn.ask(2, 1, 5, 1, json!({"vcores": 2}));
    yarn.beat(1, "n1");
    yarn.beat(1, "n1");
    assert_eq!(yarn.explain(1)["line"][0]["ahead"], 1);
    yarn.send(json!({"op": "resize_node", "node": "n1", "memory": 65_536, "vcores": 16}));
    assert_eq!(yarn.explain(1)["line"][0]["ahead"], 0);
}

#[test]
fn a_small_request_is_held_behind_a_large_one_that_does_not_fit() {
    let mut yarn = Yarn::new(json!({}), "", &[8]);
    yarn.ask(1, 1, 2, 6, NO);
    yarn.beat(1, "n1");
    yarn.ask(1, 2, 1, 1, NO);
    let figures = json!({"kind": "earlier_request", "nodes": 1, "priority": 1, "allocation_id": 0, "size": [6_144, 1]});
    assert_eq!(yarn.reasons(1, &["earlier_request"])[0]["figures"], figures);
}

#[test]
fn no_one_node_has_both_the_memory_and_the_vcores() {
    let mut yarn = Yarn::new(json!({}), "", &[4]);
    yarn.send(json!({"op": "add_node", "node": "tall", "memory": 8_192, "vcores": 1}));
    yarn.ask(1, 1, 1, 8, json!({"vcores": 4}));
    assert_eq!(yarn.reasons(1, &["node_too_small"])[0]["hard"], true);
}

#[test]
fn strict_locality_and_the_blacklist_rule_nodes_out() {
    let mut yarn = Yarn::new(json!({}), "", &[1, 8, 8]);
    yarn.ask(1, 1, 2, 1, json!({"nodes": ["n1"], "racks": ["/r1"], "relax_locality": false}));
    yarn.beat(1, "n1");
    let reasons = yarn
        .reasons(1, &["strict_locality", "nodes_full", "cannot_reserve", "preemption_off", "preemption_no_timeout"]);
    assert_eq!(
        (&reasons[0]["figures"], &reasons[0]["hard"]),
        (&json!({"kind": "strict_locality", "nodes": 2, "places": ["n1"]}), &json!(false))
    );
    yarn.send(json!({"op": "blacklist", "app": 1, "add": ["/r1"]}));
    yarn.reasons(1, &["no_usable_node", "strict_locality", "blacklist"]);
}

#[test]
fn delay_scheduling_counts_offers() {
    let site =
        json!({"yarn.scheduler.fair.locality.threshold.node": "1", "yarn.scheduler.fair.locality.threshold.rack": "1"});
    let mut yarn = Yarn::new(site, "", &[8, 8]);
    yarn.ask(1, 1, 1, 1, json!({"nodes": ["gone"], "racks": ["/r9"]}));
    yarn.beat(1, "n1");
    let figures = json!({"kind": "delay_scheduling", "nodes": 2, "accepts_rack": false, "offers": 1, "limit": 2});
    assert_eq!(yarn.reasons(1, &["delay_scheduling"])[0]["figures"], figures);
}

#[test]
fn nodes_that_are_passed_up_are_the_reason_while_a_named_one_is_open() {
    let site =
        json!({"yarn.scheduler.fair.locality.threshold.node": "1", "yarn.scheduler.fair.locality.threshold.rack": "1"});
    for (relaxes, code) in [(true, "delay_scheduling"), (false, "strict_locality")] {
        let ask = json!({"nodes": ["n1"], "racks": ["/r1"], "relax_locality": relaxes});
        let mut yarn = Yarn::new(site.clone(), "", &[8, 8, 8]);
        yarn.ask(1, 1, 5, 2, ask.clone());
        assert_eq!(yarn.reasons(1, &[code])[0]["figures"]["nodes"], 2);
        // A node without the room costs it nothing.
        let mut yarn = Yarn::new(site.clone(), "", &[8, 1]);
        yarn.ask(1, 1, 5, 2, ask);
        yarn.reasons(1, &["awaiting_heartbeat"]);
    }
}

#[test]
fn a_reservation_holds_a_node_against_others() {
    let mut yarn = Yarn::new(json!({}), "", &[8]);
    yarn.ask(1, 1, 1, 6, NO);
    yarn.beat(1, "n1");
    yarn.ask(2, 1, 1, 4, NO);
    yarn.reasons(2, &["cluster_full", "preemption_off", "preemption_no_timeout", "preemption_target"]);
    assert_eq!(yarn.beat(2, "n1")["reserved"], 2);
    yarn.ask(3, 1, 1, 1, NO);
    assert_eq!(
        yarn.reasons(3, &["nodes_reserved", "others_ahead", "preemption_off", "preemption_no_timeout"])[0]["figures"],
        json!({"kind": "nodes_reserved", "nodes": 1, "with_room": 1})
    );
}

#[test]
fn an_application_limit_must_rise_past_those_that_wait_longer() {
    let mut yarn = Yarn::new(json!({}), r#"<queue name="a"><maxRunningApps>1</maxRunningApps></queue>"#, &[8]);
    (1..=4).for_each(|app| yarn.ask(app, 1, 1, 1, NO));
    assert_eq!(yarn.reasons(4, &["queue_max_apps"])[0]["remedy"], "set maxRunningApps of root.a to 4");
    assert_eq!(yarn.explain(4)["line"], json!([{"queue": "root.a", "ahead": 2, "of": 3}]));
}

#[test]
fn the_proposed_maximum_is_spelt_as_the_reader_takes_it() {
    for limit in ["1000 mb, 1 vcores", "vcores=4, memory-mb=512", "10%"] {
        let queue = |limit: &str| format!(r#"<queue name="a"><maxResources>{limit}</maxResources></queue>"#);
        let mut yarn = Yarn::new(json!({}), &queue(limit), &[10]);
        yarn.ask(1, 1, 1, 2, NO);
        let change = yarn.reasons(1, &["queue_max_resources"]).remove(0)["change"].take();
        let allocations = format!("<allocations>{}</allocations>", queue(change["text"].as_str().unwrap()));
        yarn.send(json!({"op": "reload", "allocations": allocations}));
        yarn.reasons(1, &["awaiting_heartbeat"]);
    }
}
