use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::Value;

use super::*;
use crate::explain::HolderIndex;
use crate::formats::read_any_cluster;

fn fixture(name: &str) -> Source {
    Source::read(format!("{}/fixtures/snapshots/versions/{name}.json.gz", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// Rebuilds the cluster and explains all of it. Gives the number of applications that wait.
fn explain_all([apps, nodes, scheduler]: &[Source; 3]) -> Result<usize, InputError> {
    let config = Config::default();
    let running = read_any_cluster(nodes, config.settings(), &Resources::new(8_192, 8))?.nodes;
    let replies = Replies { apps, nodes: running, nodes_file: Some(nodes), scheduler: Some(scheduler) };
    let Snapshot { scheduler, observed, .. } = rebuild(config, &replies, None)?;
    let (mut explainer, mut holders) = (scheduler.explainer(), HolderIndex::new(&scheduler, &observed));
    let mut waiting = 0;
    for app in scheduler.apps() {
        let explanation = explainer.explain_observed(app.id(), &observed).unwrap();
        scheduler.try_changes(app.id()).unwrap();
        assert!(explanation.to_string().contains(" waits "));
        assert!(explanation.requests.iter().all(|request| !request.reasons.is_empty()));
        waiting += usize::from(explanation.main_reason().inspect(|reason| _ = holders.of(reason)).is_some());
    }
    Ok(waiting)
}

fn replies(version: &str) -> [Source; 3] {
    ["apps", "nodes", "scheduler"].map(|reply| fixture(&format!("{version}-{reply}")))
}

/// The values that the readers use are few among the many that describe each resource.
fn scalars<'a>(value: &'a mut Value, found: &mut Vec<&'a mut Value>) {
    match value {
        Value::Array(entries) => entries.iter_mut().for_each(|entry| scalars(entry, found)),
        Value::Object(members) => members
            .iter_mut()
            .filter(|(key, _)| *key != "resourceInformations")
            .for_each(|(_, member)| scalars(member, found)),
        scalar => found.push(scalar),
    }
}

fn odd_value() -> impl Strategy<Value = Value> {
    let numbers = vec![-1, 0, 1, 3, 4_096, i64::from(i32::MAX) - 1, 1 << 46, -(1 << 46), i64::MAX];
    let words = vec!["", "root", "root.a", "root.a.b", "root..", "*", "FINISHED", "ACCEPTED", "UNHEALTHY"];
    prop_oneof![3 => prop::sample::select(numbers).prop_map(Value::from), 1 => prop::sample::select(words).prop_map(Value::from)]
}

#[test]
fn the_scheduler_reply_of_each_release_is_read() {
    for (version, queues, masters_mb) in [
        ("2.6.5", 5, None),
        ("2.10.2", 4, Some(0)),
        ("3.0.3", 5, Some(3_072)),
        ("3.3.6", 4, Some(2_048)),
        ("3.5.0", 3, Some(2_048)),
    ] {
        let read = rest::read_scheduler(&fixture(&format!("{version}-scheduler"))).unwrap();
        let masters: Option<i64> = read.iter().map(|queue| Some(queue.masters.as_ref()?.memory_mb)).sum();
        assert_eq!((read.len(), masters), (queues, masters_mb), "{version}");
        assert_eq!((&*read[0].name, read[0].active_apps, read[0].max_apps), ("root", None, None));
    }
    assert_eq!(explain_all(&replies("3.3.6")).unwrap(), 4);
}

#[test]
fn the_scheduler_reply_in_xml_is_read_as_that_in_json() {
    let [xml, json] = ["xml", "json"].map(|form| {
        let path = format!("{}/fixtures/snapshots/forms/scheduler.{form}.gz", env!("CARGO_MANIFEST_DIR"));
        rest::read_scheduler(&Source::read(path).unwrap()).unwrap()
    });
    assert_eq!(json.iter().filter_map(|queue| queue.active_apps).sum::<u32>(), 2);
    assert_eq!(xml, json);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn replies_with_odd_values_are_explained_or_refused(
        version in prop::sample::select(vec!["2.6.5", "3.0.3", "3.3.6"]),
        edits in prop::collection::vec((0..3_usize, any::<prop::sample::Index>(), odd_value()), 1..8),
    ) {
        let mut trees = replies(version).map(|reply| serde_json::from_str::<Value>(reply.text()).unwrap());
        for (reply, place, value) in edits {
            let mut found = Vec::new();
            scalars(&mut trees[reply], &mut found);
            **place.get_mut(&mut found) = value;
        }
        if let Err(error) = explain_all(&trees.map(|tree| Source::new("reply.json", tree.to_string()))) {
            prop_assert!(!error.remedy.is_empty());
        }
    }

    #[test]
    fn a_damaged_scheduler_reply_is_read_or_refused(at in 0..3_200_usize, cut in 0..40_usize, put in r#"[\[\]{}",:0-9\\e-]{0,4}"#) {
        let mut text = fixture("3.0.3-scheduler").text().to_owned();
        text.replace_range(at..at + cut, &put);
        match rest::read_scheduler(&Source::new("reply.json", text)) {
            Ok(queues) => prop_assert!((1..=5).contains(&queues.len())),
            Err(error) => prop_assert_eq!(error.line, Some(1)),
        }
    }
}
