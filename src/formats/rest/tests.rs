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

const SUMMARY_2_6: &str = "appId=application_1_0007,name=a\\,b\\=c\\\\n\\nd,user=ann,queue=root.etl,state=FINISHED,\
    trackingUrl=N/A,appMasterHost=N/A,startTime=5000,finishTime=9000,finalStatus=SUCCEEDED";
const SUMMARY_3_5: &str = "appId=application_1_0001,name=etl1,user=pipeline,queue=root.etl,state=FINISHED,\
    trackingUrl=N/A,appMasterHost=h0,submitTime=990,startTime=1000,launchTime=1600,finishTime=453000,\
    finalStatus=SUCCEEDED,memorySeconds=4809988,vcoreSeconds=1648,preemptedMemorySeconds=1493715,\
    preemptedVcoreSeconds=547,preemptedAMContainers=3,preemptedNonAMContainers=10,\
    preemptedResources=<memory:36864\\, vCores:13>,applicationType=MAPREDUCE,\
    resourceSeconds=4809988 MB-seconds\\, 1648 vcore-seconds,applicationTags=,applicationNodeLabel=,\
    diagnostics=memorySeconds\\=1,totalAllocatedContainers=0";

#[test]
fn a_summary_says_what_a_reply_would() {
    let reply = r#"{"id": "application_1_0001", "name": "etl1", "user": "pipeline", "queue": "root.etl",
        "state": "FINISHED", "startedTime": 1000, "launchTime": 1600, "finishedTime": 453000, "elapsedTime": 452000,
        "memorySeconds": 4809988, "vcoreSeconds": 1648, "preemptedMemorySeconds": 1493715,
        "preemptedVcoreSeconds": 547, "numAMContainerPreempted": 3, "numNonAMContainerPreempted": 10,
        "applicationType": "MAPREDUCE", "diagnostics": "memorySeconds=1"}"#;
    assert_eq!([parse_summary(SUMMARY_3_5).unwrap()], *read_apps(&source(reply)).unwrap());

    let old = parse_summary(SUMMARY_2_6).unwrap();
    assert_eq!((old.name.as_str(), old.elapsed, old.memory_seconds), ("a,b=c\\n\nd", Some(4_000), None));
    assert!(!old.tells_launch);
}

#[test]
fn a_summary_that_is_cut_short_gives_no_wrong_figure() {
    let whole = parse_summary(SUMMARY_3_5).unwrap();
    for app in (0..SUMMARY_3_5.len()).filter_map(|end| parse_summary(&SUMMARY_3_5[..end]).ok()) {
        assert_eq!((app.started, app.finished), (whole.started, whole.finished));
        assert!(
            app.memory_seconds.is_none() || (app.memory_seconds, app.preempted_tasks) == (Some(4_809_988), Some(10))
        );
    }
}

const XML: &str = r#"<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
<apps xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">
  <app><id>a</id><name>"x" &lt; &#x79;
<![CDATA[& z]]></name><startedTime>5</startedTime><diagnostics/><queue xsi:nil="true"/>
    <resourceRequests><priority>1</priority><numContainers>2</numContainers></resourceRequests>
    <resourceRequests><capability><memory>512</memory></capability></resourceRequests>
    <unmanagedApplication>true</unmanagedApplication>
  </app>
  <app><id>b</id>
    <startedTime>6</startedTime></app>
</apps>
<?xml version="1.0"?><apps/><?xml version="1.0"?><app id="c" startedTime="7"/>"#;

#[test]
fn replies_in_xml_say_what_they_do_in_json() {
    let json = r#"[{"id": "a", "name": "\"x\" < y\n& z", "startedTime": 5, "unmanagedApplication": true,
        "resourceRequests": [{"priority": 1, "numContainers": 2}, {"capability": {"memory": 512}}]},
        {"id": "b", "startedTime": 6}, {"id": "c", "startedTime": 7}]"#;
    assert_eq!(read_apps(&source(XML)).unwrap(), read_apps(&source(json)).unwrap());

    let nodes = "<nodes><node><id>a:8041</id><usedMemoryMB>1024</usedMemoryMB><availMemoryMB>3072</availMemoryMB>\
        <usedVirtualCores>1</usedVirtualCores><availableVirtualCores>3</availableVirtualCores></node></nodes>";
    assert_eq!(read_nodes(&source(nodes)).unwrap(), read_nodes(&source(NODE)).unwrap());
}

#[test]
fn a_fault_in_xml_has_its_line() {
    for (text, line, part) in [
        (XML.replace(">6<", ">soon<"), 10, "startedTime is \"soon\""),
        (XML.replace("<id>b</id>", ""), 9, "has no id"),
        (XML.replace("b</id>", "b</name>"), 9, "not well-formed"),
        (XML.replace("&lt;", "&less;"), 3, "stands for no character"),
        (XML[..XML.find("artedTime>6").unwrap()].to_owned(), 10, "cut short"),
        (XML.replace("<apps/>", "\nThis is standby RM"), 12, "outside a reply"),
        (format!("<apps>{}", "<a>".repeat(60)), 1, "nested"),
        ("<RemoteException><message>no</message></RemoteException>".to_owned(), 1, "a server's error"),
    ] {
        let error = read_apps(&source(text)).unwrap_err();
        assert!(error.line == Some(line) && error.to_string().contains(part), "{error}");
    }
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

    #[test]
    fn a_damaged_reply_in_xml_is_read_or_refused(at in 0..XML.len() - 12, cut in 0..12_usize, put in "[<>/&;\"=:!?a-cé\n]{0,4}") {
        let mut text = XML.to_owned();
        text.replace_range(at..at + cut, &put);
        match read_apps(&source(&text)) {
            Ok(apps) => prop_assert!(apps.len() <= 3),
            Err(error) => prop_assert!(error.line.unwrap_or(1) <= text.lines().count(), "{error}"),
        }
    }

    #[test]
    fn a_damaged_summary_is_read_or_refused(at in 0..SUMMARY_3_5.len() - 12, cut in 0..12_usize, put in r"[,=\\é0-9-]{0,20}") {
        let mut text = SUMMARY_3_5.to_owned();
        text.replace_range(at..at + cut, &put);
        prop_assert!(parse_summary(&text).map_or_else(|cause| !cause.is_empty(), |app| app.started > 0));
    }
}
