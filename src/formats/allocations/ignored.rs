//! What Hadoop silently drops, and what it was probably meant to be.

use super::defaults::{DEFAULT_POLICY, FAIR_TIMEOUT, SINGLE};
use super::queues::RESERVATION_ACLS;
use super::reader::Reader;
use super::values::QUEUE_SETTINGS;
use crate::formats::finding::{Code, Finding, nearest, quoted};
use crate::formats::xml::Element;

/// Each queue setting that has a top-level default.
const DEFAULTS: [(&str, &str); 8] = [
    ("maxResources", "queueMaxResourcesDefault"),
    ("maxRunningApps", "queueMaxAppsDefault"),
    ("maxAMShare", "queueMaxAMShareDefault"),
    ("schedulingPolicy", DEFAULT_POLICY),
    ("schedulingMode", "defaultQueueSchedulingMode"),
    ("minSharePreemptionTimeout", "defaultMinSharePreemptionTimeout"),
    ("fairSharePreemptionTimeout", FAIR_TIMEOUT),
    ("fairSharePreemptionThreshold", "defaultFairSharePreemptionThreshold"),
];

/// MapReduce 1's elements, each with YARN's nearest.
const MAPREDUCE: [(&str, &str); 8] = [
    ("minMaps", "minResources"),
    ("minReduces", "minResources"),
    ("maxMaps", "maxResources"),
    ("maxReduces", "maxResources"),
    ("maxRunningJobs", "maxRunningApps"),
    ("userMaxJobsDefault", "userMaxAppsDefault"),
    ("poolMaxJobsDefault", "queueMaxAppsDefault"),
    ("defaultPoolSchedulingMode", DEFAULT_POLICY),
];

const IMPALA: [&str; 4] = ["userQueryLimit", "groupQueryLimit", "onlyCoordinators", "totalCount"];

/// The kind of element that holds another.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Within {
    Allocations,
    Queue,
    User,
    Placement,
}

impl Within {
    fn elements(self) -> Vec<&'static str> {
        match self {
            Self::Allocations => [&SINGLE[..], &["queue", "pool", "user", "defaultQueueSchedulingMode"]].concat(),
            Self::Queue => [&QUEUE_SETTINGS[..], &RESERVATION_ACLS, &["queue", "pool", "reservation"]].concat(),
            Self::User => vec!["maxRunningApps"],
            Self::Placement => vec!["rule"],
        }
    }

    fn tag(self) -> &'static str {
        match self {
            Self::Allocations => "<allocations>",
            Self::Queue => "<queue>",
            Self::User => "<user>",
            Self::Placement => "<queuePlacementPolicy>",
        }
    }
}

impl Reader<'_> {
    pub(super) fn note_ignored(&mut self, element: &Element<'_>, within: Within) {
        if !self.findings.is_cut() {
            let (code, likely, fix) = diagnose(element, within);
            let name: String = element.name.chars().take(80).collect();
            self.note(element, Finding::new(code, format!("Hadoop ignores <{name}> in {}{likely}", within.tag()), fix));
        }
    }

    /// Notes loose text, and attributes other than `known`, on an element that holds elements.
    pub(super) fn note_strays(&mut self, element: &Element<'_>, known: &[&'static str]) {
        if self.findings.is_cut() {
            return;
        }
        let text = element.text.trim();
        if !text.is_empty() {
            let first_line = text.lines().next().unwrap_or_default().trim();
            let message = format!("Hadoop ignores the loose text {} in <{}>", quoted(first_line), element.name);
            let finding = Finding::new(Code::StrayText, message, "remove it, or make it a <!-- comment -->");
            self.findings.add(finding.at(element.find(first_line)));
        }
        let names = element.attributes.iter().map(|(name, _)| name.as_str());
        for name in names.filter(|name| !known.contains(name) && !name.contains(':')) {
            let fix = match nearest(name, known.iter().copied()) {
                Some(likely) => format!("write {likely}"),
                None if QUEUE_SETTINGS.contains(&name) => format!("write it as an element, <{name}>"),
                None => "remove it".to_owned(),
            };
            let message = format!("Hadoop ignores the attribute {} of <{}>", quoted(name), element.name);
            self.note(element, Finding::new(Code::UnknownAttribute, message, fix));
        }
    }
}

/// The code, the end of the message, and the fix.
fn diagnose(element: &Element<'_>, within: Within) -> (Code, &'static str, String) {
    let name = element.name;
    if matches!(name, "property" | "configuration") || name.starts_with("yarn.") {
        return (Code::SiteProperty, ": it is a site property", "move it to yarn-site.xml".to_owned());
    } else if element.local_name() == "include" {
        return (
            Code::IgnoredInclude,
            ": XInclude works only in site files",
            "paste the file's content here".to_owned(),
        );
    } else if name == "minShare" {
        let fix = "if this file is for Spark, give it to Spark; for YARN write <minResources>";
        return (Code::SparkPool, ": it belongs to Spark's pools", fix.to_owned());
    } else if IMPALA.contains(&name) {
        return (
            Code::ImpalaElement,
            ": it belongs to Impala's admission control",
            "keep it only if Impala reads this file".to_owned(),
        );
    } else if let Some((_, successor)) = MAPREDUCE.iter().find(|(old, _)| *old == name) {
        return (Code::MapReduceElement, ": it belongs to MapReduce 1", format!("write <{successor}>"));
    }
    let homes = [Within::Queue, Within::Allocations, Within::Placement];
    if let Some(home) = homes.into_iter().find(|home| home.elements().contains(&name)) {
        let counterpart = DEFAULTS.iter().find_map(|&(own, default)| match within {
            Within::Allocations if own == name => Some(format!(", or write <{default}> for all queues")),
            Within::Queue if default == name => Some(format!(", or write <{own}> for this queue")),
            _ => None,
        });
        let fix = format!("move it directly under {}{}", home.tag(), counterpart.unwrap_or_default());
        return (Code::MisplacedElement, ": it belongs elsewhere", fix);
    }
    if let Some(likely) = nearest(name, within.elements()) {
        return (Code::MisspeltElement, ": it looks misspelt", format!("write <{likely}>"));
    }
    match homes.into_iter().find_map(|home| Some((nearest(name, home.elements())?, home))) {
        Some((likely, home)) => {
            (Code::MisspeltElement, ": it looks misspelt", format!("write <{likely}>, directly under {}", home.tag()))
        }
        None if element.children.is_empty() => (Code::UnknownElement, "", "remove it".to_owned()),
        None => (Code::UnknownElement, ", with all that it holds", "move its content out, or remove it".to_owned()),
    }
}
