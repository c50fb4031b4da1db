//! The properties that are read, and those that Hadoop does not know.

use super::resources::TYPES;
use super::settings::{FAIR, fair};
use super::{Property, Site};
use crate::config::Settings;
use crate::formats::finding::{Code, Finding, nearest, quoted};

pub(crate) const SCHEDULER: &str = "yarn.resourcemanager.scheduler.class";

/// The Fair Scheduler's own properties, after `yarn.scheduler.fair.`: its switches, then the rest.
pub(super) const SWITCHES: [&str; 10] = [
    "allow-undeclared-pools",
    "am.preemption",
    "assignmultiple",
    "continuous-scheduling-enabled",
    "dynamic.max.assign",
    "migration.mode",
    "no-terminal-rule.check",
    "preemption",
    "sizebasedweight",
    "user-as-default-queue",
];
const VALUES: [&str; 12] = [
    "allocation.file",
    "continuous-scheduling-sleep-ms",
    "locality-delay-node-ms",
    "locality-delay-rack-ms",
    "locality.threshold.node",
    "locality.threshold.rack",
    "max.assign",
    "preemption.cluster-utilization-threshold",
    "reservable-nodes",
    "update-interval-ms",
    "waitTimeBeforeKill",
    "waitTimeBeforeNextStarvationCheck",
];
/// Other properties that are read, and so worth telling from their misspellings.
const OTHERS: [&str; 12] = [
    "yarn.scheduler.minimum-allocation-mb",
    "yarn.scheduler.minimum-allocation-vcores",
    "yarn.scheduler.maximum-allocation-mb",
    "yarn.scheduler.maximum-allocation-vcores",
    "yarn.scheduler.increment-allocation-mb",
    "yarn.scheduler.increment-allocation-vcores",
    "yarn.scheduler.reservation-threshold.increment-multiple",
    "yarn.nodemanager.resource.memory-mb",
    "yarn.nodemanager.resource.cpu-vcores",
    "yarn.acl.enable",
    SCHEDULER,
    TYPES,
];

/// The parts of a key that only say whose it is, and so are easily left out, added or swapped.
const OWNERS: [&str; 7] = ["yarn", "mapred", "resourcemanager", "scheduler", "fair", "fairscheduler", "fair-scheduler"];

impl Site {
    pub(super) fn unknown_keys(&self, settings: &Settings) -> impl Iterator<Item = Finding> {
        let fair_keys = SWITCHES.iter().chain(&VALUES).map(|name| fair(name));
        let known: Vec<String> = fair_keys.chain(OTHERS.map(str::to_owned)).collect();
        self.properties.iter().filter_map(move |(key, property)| {
            let is_read = known.contains(key) || self.lacks(key).is_some() || key.starts_with(&fair("am.preemption."));
            let finding = if is_read { None } else { self.unknown_key(key, property, &known, settings) };
            finding.map(|finding| finding.at(property.span.clone()))
        })
    }

    fn unknown_key(&self, key: &str, property: &Property, known: &[String], settings: &Settings) -> Option<Finding> {
        let finding = |fault: &str, remedy: String| {
            Finding::new(Code::UnknownProperty, format!("{fault} {}", quoted(key)), remedy)
        };
        if let Some(likely) = likely_key(key, property.span.line().is_none(), known) {
            let (remedy, replacement) = match self.properties.get(likely) {
                Some(other) => {
                    (format!("remove it, since {likely} at {} is what counts", other.span), property.removed())
                }
                None => (format!("write {likely}"), property.renamed(likely)),
            };
            Some(finding("Hadoop has no property", remedy).by(replacement))
        } else if key.starts_with(FAIR) {
            let fault = "the Fair Scheduler of Apache Hadoop 3 has no property";
            Some(finding(fault, "remove it".to_owned()).by(property.removed()))
        } else {
            let remedy = format!("check its spelling, and that {TYPES} lists the type");
            is_of_undeclared_type(key, settings).then(|| finding("no declared resource type has the property", remedy))
        }
    }
}

/// The known key that this one misspells, or writes with a part too few or too many. A site file also holds the
/// keys of other programs, which a flag does not.
fn likely_key<'k>(key: &str, is_flag: bool, known: &'k [String]) -> Option<&'k str> {
    let (lower, known) = (key.get(..100).unwrap_or(key).to_lowercase(), || known.iter().map(String::as_str));
    let is_ours = is_flag
        || ["yarn.", "scheduler.", "fair", "mapred.fairscheduler."].iter().any(|start| lower.starts_with(start));
    if !is_ours || lower.starts_with("yarn.scheduler.capacity.") {
        return None;
    }
    let own = telling_parts(&lower);
    let is_about_scheduling = is_flag || lower.contains("scheduler") || lower.contains("fair");
    let is_alike = |known: &&str| {
        let theirs = telling_parts(known);
        nearest(&own, [theirs.as_str()]).is_some() && own.len() > 6
            || own == theirs
            || theirs.strip_suffix(&own).is_some_and(|rest| rest == "preemption." || is_flag && rest.ends_with('.'))
    };
    let alike = || known().filter(is_alike).min_by_key(|known| strsim::osa_distance(&own, &telling_parts(known)));
    nearest(key, known()).or_else(|| alike().filter(|_| is_about_scheduling))
}

fn telling_parts(key: &str) -> String {
    key.split('.').filter(|part| !OWNERS.contains(part)).collect::<Vec<_>>().join(".").to_lowercase()
}

fn is_of_undeclared_type(key: &str, settings: &Settings) -> bool {
    let is_declared = |name: &str| settings.resource_index(name).is_some();
    let parts = ["units", "type", "tags", "minimum-allocation", "maximum-allocation", "increment-allocation"];
    match key.strip_prefix("yarn.resource-types.") {
        Some(rest) => !rest.rsplit_once('.').is_some_and(|(name, part)| is_declared(name) && parts.contains(&part)),
        None => key.strip_prefix("yarn.nodemanager.resource-type.").is_some_and(|name| !is_declared(name)),
    }
}
