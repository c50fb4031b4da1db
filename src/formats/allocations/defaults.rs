//! The top level of an allocation file: defaults and users.

use std::collections::BTreeMap;

use super::ignored::Within;
use super::reader::Reader;
use super::values::{Fault, Value};
use crate::config::{Allocations, PolicyName, names};
use crate::formats::finding::{Code, Finding, quoted};
use crate::formats::span::Span;
use crate::formats::xml::Element;
use crate::formats::{InputError, java};

pub(super) const DEFAULT_POLICY: &str = "defaultQueueSchedulingPolicy";
pub(super) const FAIR_TIMEOUT: &str = "defaultFairSharePreemptionTimeout";

/// The top-level elements of which only the last counts.
pub(super) const SINGLE: [&str; 13] = [
    "queueMaxResourcesDefault",
    "queueMaxAppsDefault",
    "queueMaxAMShareDefault",
    "userMaxAppsDefault",
    DEFAULT_POLICY,
    "defaultMinSharePreemptionTimeout",
    FAIR_TIMEOUT,
    "fairSharePreemptionTimeout",
    "defaultFairSharePreemptionThreshold",
    "queuePlacementPolicy",
    "reservation-planner",
    "reservation-agent",
    "reservation-policy",
];

impl Reader<'_> {
    pub(super) fn top_level(&mut self, root: &Element<'_>) -> Result<(), InputError> {
        self.note_strays(root, &[]);
        let (mut queues, mut last, mut users) = (Vec::new(), BTreeMap::new(), BTreeMap::new());
        for element in &root.children {
            if element.name == "queueMaxResourcesDefault" && self.is_too_new(element) {
                continue;
            }
            let name = if element.name == "defaultQueueSchedulingMode" { DEFAULT_POLICY } else { element.name };
            if let Some(&name) = SINGLE.iter().find(|&&known| known == name) {
                if let Some(earlier) = last.insert(name, element) {
                    self.note_repeat(element, &earlier.span);
                    // Of the others that are overridden, Hadoop asks only that they hold some text.
                    if name == DEFAULT_POLICY {
                        self.default(name, earlier)?;
                    } else if name != "queuePlacementPolicy" {
                        self.has_text(earlier);
                    }
                }
            } else if matches!(name, "queue" | "pool") {
                queues.push(element);
            } else if name == "user" {
                self.user(element, &mut users)?;
            } else {
                self.note_ignored(element, Within::Allocations);
            }
        }
        if let Some(older) = last.remove("fairSharePreemptionTimeout") {
            let winner = *last.entry(FAIR_TIMEOUT).or_insert(older);
            if winner.name == FAIR_TIMEOUT && self.has_text(older) {
                let message = format!("<{FAIR_TIMEOUT}> overrides this older name for it");
                self.note(older, Finding::new(Code::RepeatedElement, message, "remove this one"));
            }
        }
        for (&name, element) in &last {
            self.spans.top_level.insert(name, element.span.clone());
            self.default(name, element)?;
        }
        self.queues(&queues)?;
        if last.get(DEFAULT_POLICY).is_some_and(|element| is_fifo(element)) {
            self.keep_parents_fair();
        }
        Ok(())
    }

    fn default(&mut self, name: &str, element: &Element<'_>) -> Result<(), InputError> {
        if name == "queuePlacementPolicy" {
            self.placement(element);
            return Ok(());
        }
        if name == DEFAULT_POLICY && is_fifo(element) {
            let finding = Finding::new(
                Code::FifoDefault,
                "the default policy may not be fifo",
                "set <schedulingPolicy> on each leaf instead",
            );
            self.note(element, finding.read_as("leaves are fifo and parents fair"));
        }
        self.value(element, |value, allocations| apply_default(name, value, allocations))
    }

    /// A fifo queue can have no children, so the default cannot have been meant for parents.
    fn keep_parents_fair(&mut self) {
        self.allocations.queues.entry(names::ROOT.to_owned()).or_default().is_parent = true;
        for parent in self.allocations.queues.values_mut().filter(|queue| queue.is_parent) {
            parent.policy.get_or_insert(PolicyName::Fair);
        }
    }

    fn user<'e>(&mut self, user: &'e Element<'_>, seen: &mut BTreeMap<&'e str, &'e Span>) -> Result<(), InputError> {
        self.note_strays(user, &["name"]);
        let name = user.attribute("name").unwrap_or_default();
        if name.is_empty() || name.trim() != name {
            let message = format!("the user name {} is empty or padded, so it matches nobody", quoted(name));
            self.note(user, Finding::new(Code::SurprisingValue, message, "write <user name=\"...\">"));
        }
        for element in &user.children {
            if element.name != "maxRunningApps" {
                self.note_ignored(element, Within::User);
                continue;
            }
            if let Some(earlier) = seen.insert(name, &element.span) {
                self.note_repeat(element, earlier);
            }
            self.value(element, |value, allocations| {
                allocations.user_max_apps.insert(name.to_owned(), value.count()?);
                Ok(())
            })?;
        }
        Ok(())
    }

    pub(super) fn note_repeat(&mut self, element: &Element<'_>, earlier: &Span) {
        let outcome = if element.name == "allowPreemptionFrom" { "any false wins" } else { "this later one wins" };
        let message = format!("<{}> is also set on line {}, and {outcome}", element.name, earlier.line().unwrap_or(1));
        self.note(element, Finding::new(Code::RepeatedElement, message, "remove one"));
    }
}

fn is_fifo(element: &Element<'_>) -> bool {
    java::trim(element.first_text()).eq_ignore_ascii_case("fifo")
}

fn apply_default(name: &str, value: &mut Value<'_>, allocations: &mut Allocations) -> Result<(), Fault> {
    match name {
        "queueMaxResourcesDefault" => allocations.default_max_resources = value.limit()?,
        "queueMaxAppsDefault" => allocations.default_max_running_apps = Some(value.count()?),
        "queueMaxAMShareDefault" => allocations.default_max_am_share = value.master_share()?,
        "userMaxAppsDefault" => allocations.default_user_max_apps = Some(value.count()?),
        DEFAULT_POLICY => allocations.default_policy = value.policy()?,
        "defaultMinSharePreemptionTimeout" => allocations.default_min_share_preemption_timeout = Some(value.timeout()?),
        FAIR_TIMEOUT => allocations.default_fair_share_preemption_timeout = Some(value.timeout()?),
        "defaultFairSharePreemptionThreshold" => {
            allocations.default_fair_share_preemption_threshold = value.threshold()?
        }
        // The rest tune advance reservations, and do nothing without a <reservation>, which has its own warning.
        _ => {}
    }
    Ok(())
}
