//! Recording and reading activities.

use serde_json::{Value, json};
use yarn_fair::scheduler::Appetite;

use super::Yarn;

const PREFIX: &str = "yarn.resourcemanager.activities-manager.app-activities";

/// Application 1 wants 4 GB at priority 1 and 1 GB at priority 2, and only `n3` has 4 GB.
fn cluster(site: Value) -> Yarn {
    let mut yarn = Yarn::new(site, "", &[2, 2, 8]);
    yarn.ask(1, 1, 9, 4, Value::Null);
    yarn.ask(1, 2, 9, 1, json!({"allocation_id": 7}));
    yarn
}

fn read(yarn: &mut Yarn, mut query: Value) -> Value {
    (query["op"], query["app"]) = (json!("activities"), query.get("app").cloned().unwrap_or(json!(1)));
    yarn.send(query)["appActivities"].take()
}

fn times(yarn: &mut Yarn, query: Value) -> Vec<u64> {
    read(yarn, query)["allocations"].as_array().unwrap().iter().map(|it| it["timestamp"].as_u64().unwrap()).collect()
}

fn record(yarn: &mut Yarn, app: u32, window: u64) {
    yarn.send(json!({"op": "record_activities", "app": app, "max_time_ms": window}));
}

#[test]
fn reading_never_starts_a_recording() {
    let mut yarn = cluster(json!({}));
    for time in 1..4 {
        let reply = read(&mut yarn, json!({"summarize": true, "max_time_ms": 60_000}));
        assert_eq!((&reply["diagnostic"], &reply["allocations"]), (&json!("waiting for display"), &json!([])));
        yarn.beat(time, "n1");
    }
    record(&mut yarn, 1, 2);
    for time in 4..8 {
        read(&mut yarn, json!({}));
        yarn.beat(time, "n1");
    }
    assert_eq!(times(&mut yarn, json!({})), [5, 4]);
}

#[test]
fn the_reply_has_hadoops_shape_with_arrays_of_one() {
    let mut yarn = cluster(json!({}));
    record(&mut yarn, 1, 3_000);
    yarn.beat(1_000, "n1");
    let too_small = "node_too_small: node too small";
    let expected = json!({"applicationId": "application_0_0001", "allocations": [{
        "nodeId": "n1", "timestamp": 1_000, "dateTime": "Thu Jan 01 00:00:01 UTC 1970", "queueName": "root.a",
        "appPriority": 1, "allocationState": "ALLOCATED", "children": [
            {"requestPriority": 1, "allocationRequestId": 0, "allocationState": "SKIPPED", "diagnostic": too_small,
             "children": [{"allocationState": "SKIPPED", "diagnostic": too_small, "nodeId": "n1"}]},
            {"requestPriority": 2, "allocationRequestId": 7, "allocationState": "ALLOCATED",
             "children": [{"allocationState": "ALLOCATED", "nodeId": "n1"}]},
        ],
    }]});
    assert_eq!(read(&mut yarn, json!({})), expected);
    yarn.send(json!({"op": "finish", "app": 1}));
    assert_eq!(read(&mut yarn, json!({}))["diagnostic"], "the application has finished, or was never submitted");
}

#[test]
fn filters_grouping_and_the_summary() {
    let mut yarn = cluster(json!({}));
    record(&mut yarn, 1, 9_000);
    for (time, node) in [(1, "n1"), (2, "n3"), (3, "n3"), (4, "n2"), (5, "n3")] {
        yarn.beat(time, node);
    }
    assert_eq!(times(&mut yarn, json!({"limit": 2})), [5, 4]);
    assert_eq!(times(&mut yarn, json!({"priorities": [1], "allocation_ids": [7]})), [0; 0]);
    let mut summary = |window: u64| {
        let query = json!({"priorities": [1], "summarize": true, "group_by": "diagnostic", "max_time_ms": window});
        let reply = read(&mut yarn, query);
        let [activity] = &reply["allocations"].as_array().unwrap()[..] else { panic!("{reply}") };
        let [request] = &activity["children"].as_array().unwrap()[..] else { panic!("{reply}") };
        assert!(activity.get("nodeId").is_none());
        let groups = request["children"].as_array().unwrap().iter();
        groups.map(|group| json!([group["allocationState"], group["count"], group["nodeIds"]])).collect::<Value>()
    };
    assert_eq!(summary(4), json!([["RESERVED", 1, ["n3"]], ["SKIPPED", 2, ["n1", "n2"]]]));
    assert_eq!(summary(3), json!([["RESERVED", 1, ["n3"]], ["SKIPPED", 1, ["n2"]]]));
}

#[test]
fn the_cache_keeps_its_length_and_age() {
    let site = |length: &str| json!({format!("{PREFIX}.max-queue-length"): length, format!("{PREFIX}.ttl-ms"): "100"});
    // The least length is 1.2 times the nodes.
    for (site, length) in [(json!({}), 100), (site("5"), 5), (site("1"), 3)] {
        let mut yarn = cluster(site);
        record(&mut yarn, 1, 9_000);
        (1..=150).for_each(|time| drop(yarn.beat(time, "n1")));
        assert!(times(&mut yarn, json!({})).into_iter().eq((1..=150).rev().take(length)));
    }
    let mut yarn = cluster(site("5"));
    record(&mut yarn, 1, 9_000);
    [10, 20, 30].into_iter().for_each(|time| drop(yarn.beat(time, "n1")));
    assert_eq!(times(&mut yarn, json!({"t": 120})), [30, 20]);
    assert_eq!(read(&mut yarn, json!({"t": 131}))["diagnostic"], "waiting for display");
}

#[test]
fn an_application_that_the_index_skips_gets_its_reason_and_no_simulator_sleeps() {
    let mut yarn =
        Yarn::new(json!({}), r#"<queue name="a"><maxResources>1024 mb, 1 vcores</maxResources></queue>"#, &[8]);
    let appetite = |yarn: &Yarn| yarn.0.scheduler().unwrap().clone().appetite();
    yarn.ask(1, 1, 1, 2, Value::Null);
    assert_eq!(appetite(&yarn), Appetite::Nothing);
    record(&mut yarn, 1, 10);
    assert_eq!(appetite(&yarn), Appetite::AnyNode);
    yarn.beat(10, "n1");
    let activity = read(&mut yarn, json!({}))["allocations"][0].take();
    assert_eq!(activity["allocationState"], "REJECTED");
    assert_eq!(activity["diagnostic"], "queue_max_resources: the queue's maxResources is reached (root.a)");
    yarn.beat(11, "n1");
    assert_eq!(appetite(&yarn), Appetite::Nothing);
}

#[test]
fn a_node_that_went_to_another_says_so() {
    let mut yarn = cluster(json!({}));
    yarn.ask(2, 1, 1, 1, Value::Null);
    record(&mut yarn, 2, 10);
    assert_eq!(yarn.beat(1, "n3")["allocated"][0]["app"], 1);
    assert_eq!(
        read(&mut yarn, json!({"app": 2}))["allocations"][0]["diagnostic"],
        "others_ahead: others are ahead in line"
    );
    assert_eq!(read(&mut yarn, json!({"app": 1}))["diagnostic"], "waiting for display");
}
