use yarn_fair::NodeSpec;
use yarn_fair::formats::{Cluster, read_cluster};

use super::*;

fn cluster(text: &str, config: &Config) -> Result<Cluster, InputError> {
    read_cluster(&Source::new("nodes", text), config.settings(), &Resources::new(10_240, 10))
}

#[test]
fn sls_nodes_take_the_default_size_where_they_give_none() {
    let node = |name, rack, memory, vcores| NodeSpec::new(name, Resources::new(memory, vcores)).rack(rack);
    let expected = [node("a", "/r1", 4_096, 4), node("b", "/r1", 10_240, 10), node("c", "/r2", 10_240, 2)];
    assert_eq!(cluster(&fixture("sls-nodes.json"), &Config::default()).unwrap().nodes, expected);
}

#[test]
fn a_name_may_recur_in_another_rack_but_not_in_its_own() {
    let with_twin = |of: &str| cluster(&fixture("sls-nodes.json").replace(of, "\"a\""), &Config::default());
    assert_eq!(with_twin("\"c\"").unwrap().nodes[2].name, "/r2/a");
    assert_eq!(with_twin("\"b\"").unwrap_err().cause, "node is \"a\"");
}

#[test]
fn an_empty_entry_is_a_node_of_the_default_size() {
    let rack = cluster(r#"{"rack": "r", "nodes": [{"node": "a"}, {}]}"#, &Config::default()).unwrap();
    assert_eq!(rack.nodes[1], NodeSpec::new("unnamed1", Resources::new(10_240, 10)).rack("/r"));
    assert!(has_note(&rack.notes, "have no name"));
}

#[test]
fn a_reply_gives_its_running_nodes_at_their_full_size() {
    let reply = cluster(&fixture("nodes.json"), &config_with_gpus()).unwrap();
    let first = NodeSpec::new("a.example", Resources::new(16_384, 16)).rack("/r1");
    assert_eq!(reply.nodes, [first, NodeSpec::new("b.example", Resources::new(32_768, 8).with(2, 2)).rack("/r2")]);
    assert_eq!(reply.notes, ["nodes left out as not running (1): LOST"]);
    assert!(has_note(&cluster(&fixture("nodes.json"), &Config::default()).unwrap().notes, "left out: yarn.io/gpu"));
}

#[test]
fn other_files_are_refused_for_what_they_are() {
    let scheduler = r#"{"scheduler": {"schedulerInfo": {"type": "fairScheduler"}}}"#;
    let metrics = r#"{"clusterMetrics": {"totalMB": 8192}}"#;
    for (text, what) in [
        (scheduler, "a scheduler reply"),
        (metrics, "a cluster metrics reply"),
        (r#"{"containerLogsInfo": []}"#, "a listing of container logs"),
        (r#"{"RemoteException": {}}"#, "a server's error reply"),
        ("<?xml version=\"1.0\"?><clusterMetrics/>", "a cluster metrics reply"),
        ("<html><body/></html>", "XML or HTML"),
    ] {
        assert!(cluster(text, &Config::default()).unwrap_err().to_string().contains(what), "{text}");
        assert!(refusal(text).contains(what), "{text}");
    }
    for empty in [r#"{"nodes": null}"#, r#"{"nodes": {}}"#, r#"{"nodes": {"node": []}}"#, "{}"] {
        assert!(cluster(empty, &Config::default()).unwrap_err().cause.starts_with("the node list is empty"));
    }
    assert!(refusal(&fixture("nodes.json")).ends_with("not a workload; give it alone as --nodes"));
    assert!(cluster(&fixture("apps.json"), &Config::default()).unwrap_err().remedy.contains("--trace"));
}
