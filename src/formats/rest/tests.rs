use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::apps::Request;
use super::*;
use crate::formats::Source;

const APP: &str = r#"{"id": "application_1_0001", "startedTime": "5", "state": "accepted", "allocatedMB": -1}"#;
const NODE: &str = r#"{"id": "a:8041", "usedMemoryMB": "1024", "availMemoryMB": 3072,
    "usedVirtualCores": 1, "availableVirtualCores": "3"}"#;
const LOG: &str = r#"{"fileName": "stderr", "fileSize": "912", "lastModifiedTime": "today"}"#;

fn source(text: impl Into<String>) -> Source {
    Source::new("reply.json", text)
}

fn container(files: &str) -> String {
    format!(r#"{{"containerId": "container_1_0001_01_000001", "nodeId": "a:8041", "containerLogInfo": {files}}}"#)
}

/// Every way to write a list of one under these two keys.
fn lists_of_one(plural: &str, singular: &str, entry: &str) -> [Source; 6] {
    [
        format!(r#"{{"{plural}": {{"{singular}": [{entry}]}}}}"#),
        format!(r#"{{"{plural}": {{"{singular}": {entry}}}}}"#),
        format!(r#"{{"{plural}": [{entry}]}}"#),
        format!(r#"{{"{singular}": [{entry}]}}"#),
        format!(r#"{{"{singular}": {entry}}}"#),
        format!("[{entry}]"),
    ]
    .map(source)
}

#[test]
fn a_list_of_one_application_is_the_same_in_every_shape() {
    let lists = lists_of_one("apps", "app", APP).map(|reply| read_apps(&reply).unwrap());
    let [app] = lists[0].as_slice() else { panic!("{lists:?}") };
    assert_eq!((app.started, app.state.as_str(), app.allocated_mb), (5, "ACCEPTED", None));
    assert!(lists.iter().all(|list| *list == lists[0]));
}

#[test]
fn a_list_of_one_node_is_the_same_in_every_shape() {
    let lists = lists_of_one("nodes", "node", NODE).map(|reply| read_nodes(&reply).unwrap());
    let [node] = lists[0].as_slice() else { panic!("{lists:?}") };
    assert_eq!((node.host.as_str(), node.total.memory_mb, node.total.vcores), ("a", 4_096, 4));
    assert!(lists.iter().all(|list| *list == lists[0]));
}

#[test]
fn a_list_of_one_container_with_one_log_is_the_same_in_every_shape() {
    let expected = [ContainerLogs {
        container_id: "container_1_0001_01_000001".to_owned(),
        node_id: "a:8041".to_owned(),
        aggregation: String::new(),
        files: vec![LogFile { name: "stderr".to_owned(), bytes: Some(912), modified: "today".to_owned() }],
    }];
    for files in [LOG.to_owned(), format!("[{LOG}]")] {
        for reply in lists_of_one("containerLogsInfoes", "containerLogsInfo", &container(&files)) {
            assert_eq!(read_container_logs(&reply).unwrap(), expected, "{}", reply.text());
        }
    }
}

#[test]
fn every_shape_of_an_empty_list_is_empty() {
    for empty in ["null", "{}", "{ }", "[]", "\"\""] {
        for reply in [format!(r#"{{"apps": {empty}}}"#), format!(r#"{{"apps": {{"app": {empty}}}}}"#), "{}".into()] {
            assert_eq!(read_apps(&source(&reply)).unwrap(), []);
            assert_eq!(read_nodes(&source(reply.replace("app", "node"))).unwrap(), []);
        }
        assert_eq!(read_container_logs(&source(format!(r#"{{"containerLogsInfo": {empty}}}"#))).unwrap(), []);
        assert_eq!(read_container_logs(&source(container(empty))).unwrap()[0].files, []);
    }
}

#[test]
fn an_application_keeps_what_it_holds_and_what_it_asks_for() {
    let app = &read_apps(&source(include_str!("../../../fixtures/traces/apps.json"))).unwrap()[0];
    assert_eq!((app.allocated_mb, app.allocated_vcores, app.running_containers), (Some(13_312), Some(4), Some(4)));
    assert_eq!(
        (app.master_host.as_deref(), app.launched, app.finished),
        (Some("a.example"), Some(1_700_000_320_000), None)
    );
    let size = Amounts { memory_mb: 4_096, vcores: 1, custom: Vec::new() };
    let wanted = [Request { priority: 1, allocation_id: 0, place: "*".into(), size, count: 5, relax_locality: true }];
    assert_eq!(app.requests, wanted);

    let older = r#"{"id": "a", "startedTime": 1, "resourceRequests":
        {"priority": {"priority": 1}, "numContainers": "5", "capability": {"memory": 4096, "virtualCores": 1}}}"#;
    assert_eq!(read_apps(&source(older)).unwrap()[0].requests, wanted);
}

#[test]
fn a_running_node_must_give_both_halves_of_its_capacity() {
    let error = read_nodes(&source(NODE.replace("\"usedMemoryMB\": \"1024\",", ""))).unwrap_err();
    assert_eq!(error.cause, "this object has no usedMemoryMB");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_damaged_log_listing_is_read_or_refused(at in 0..200_usize, cut in 0..12_usize, put in r#"[\[\]{}",:0-9\\e-]{0,4}"#) {
        let mut text = format!(r#"{{"containerLogsInfo": [{0}, {0}]}}"#, container(LOG));
        text.replace_range(at..at + cut, &put);
        match read_container_logs(&source(text)) {
            Ok(containers) => prop_assert!(containers.len() <= 2),
            Err(error) => prop_assert_eq!(error.line, Some(1)),
        }
    }
}
