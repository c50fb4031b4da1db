//! Refuses the keys that would otherwise be ignored. Serde cannot do so at run time, nor through `flatten`.

use serde_json::Value;

use super::fault::Fault;
use crate::config::Config;
use crate::formats::finding::{Code, quoted};
use crate::formats::site::Site;

const EVERY_LINE: &[&str] = &["op", "t", "expect"];
const SIZE: &[&str] = &["memory", "vcores", "resources", "profile"];

/// Each operation, with its own keys.
const OPERATIONS: &[(&str, &[&[&str]])] = &[
    ("configure", &[&["version", "allocations", "site", "profiles", "detail", "strict"]]),
    ("add_node", &[&["node", "rack"], SIZE]),
    ("resize_node", &[&["node"], SIZE]),
    ("remove_node", &[&["node"]]),
    ("submit", &[&["app", "queue", "user", "am", "groups", "attributes"]]),
    (
        "ask",
        &[
            &["app", "priority", "allocation_id", "count"],
            &["nodes", "racks", "node_counts", "rack_counts", "relax_locality"],
            SIZE,
        ],
    ),
    ("blacklist", &[&["app", "add", "remove"]]),
    ("release", &[&["app", "container"]]),
    ("move", &[&["app", "queue"]]),
    ("new_attempt", &[&["app"]]),
    ("finish", &[&["app"]]),
    ("heartbeat", &[&["node"]]),
    ("offer", &[&["app", "node"]]),
    ("explain", &[&["app"]]),
    ("record_activities", &[&["app", "max_time_ms"]]),
    ("activities", &[&["app", "priorities", "allocation_ids", "group_by", "limit", "summarize", "max_time_ms"]]),
    ("update", &[]),
    ("preempt", &[]),
    ("kill_due", &[]),
    ("remove_empty_queues", &[]),
    ("advance", &[]),
    ("reload", &[&["allocations"]]),
    ("serve_reservation", &[&["node"]]),
    ("set_attribute", &[&["app", "name", "value"]]),
    ("set_policy", &[&["queue", "policy"]]),
    ("next_deadline", &[]),
    ("wants_heartbeat", &[&["node"]]),
    ("nodes_wanting_heartbeat", &[&["from", "limit"]]),
    ("appetite", &[]),
    ("apps_with_demand", &[&["queue"]]),
    ("get_app", &[&["app"]]),
    ("get_node", &[&["node"]]),
    ("get_queue", &[&["queue"]]),
    ("batch", &[&["ops"]]),
    ("save", &[&["name"]]),
    ("restore", &[&["name"]]),
    ("discard", &[&["name"]]),
];

/// It runs before the line is parsed, so that a misspelt key is named even if it is a required one.
pub(super) fn check_line(line: &Value) -> Result<(), Fault> {
    let Some(op) = line["op"].as_str() else {
        return Err(Fault::InvalidLine("a line must be an object that names an operation under \"op\"".into()));
    };
    let Some((_, own)) = OPERATIONS.iter().find(|&&(name, _)| name == op) else {
        let advice = nearest(op, OPERATIONS.iter().map(|&(name, _)| name));
        return Err(Fault::InvalidLine(format!("there is no operation {}: {advice}", quoted(op)).into()));
    };
    check_keys(line, op, own.iter().copied().flatten().chain(EVERY_LINE).copied())?;
    check_keys(&line["am"], "\"am\"", SIZE.iter().copied())
}

/// A site holds the properties of other programs too, so this refuses only those that `check` calls unknown.
pub(super) fn check_site(site: &Site, config: &Config) -> Result<(), Fault> {
    match site.findings(config).into_iter().find(|finding| finding.code == Code::UnknownProperty) {
        Some(finding) => Err(Fault::UnknownKey(format!("{}: {}", finding.message(), finding.remedy()))),
        None => Ok(()),
    }
}

fn check_keys<'a>(object: &Value, owner: &str, known: impl Iterator<Item = &'a str> + Clone) -> Result<(), Fault> {
    let mut keys = object.as_object().into_iter().flat_map(|fields| fields.keys());
    match keys.find(|&key| known.clone().all(|known| known != key)) {
        Some(key) => Err(Fault::UnknownKey(format!("{owner} has no key {}: {}", quoted(key), nearest(key, known)))),
        None => Ok(()),
    }
}

fn nearest<'a>(word: &str, known: impl Iterator<Item = &'a str>) -> String {
    let start: String = word.chars().take(100).collect();
    let nearest = known.min_by_key(|known| strsim::osa_distance(&start, known));
    format!("the nearest is {:?}", nearest.unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::super::operation::Line;
    use super::OPERATIONS;

    #[test]
    fn the_table_has_the_operations_that_are_parsed() {
        let error = serde_json::from_str::<Line>(r#"{"op":"?"}"#).unwrap_err().to_string();
        let parsed: Vec<&str> = error.split('`').skip(3).step_by(2).collect();
        assert_eq!(parsed, OPERATIONS.iter().map(|&(name, _)| name).collect::<Vec<_>>());
    }
}
