//! The top level of an allocation file: defaults and users.

use std::collections::BTreeMap;

use super::elements::{Within, present_name};
use super::queues::holds_queues;
use super::reader::Reader;
use super::values::{Fault, Value};
use crate::config::{Allocations, PolicyName, names};
use crate::formats::finding::{Code, Finding, quoted};
use crate::formats::span::Span;
use crate::formats::xml::Element;
use crate::formats::xml::markup::{Markup, tagged};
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
        self.spans.file = Some(root.span.clone());
        let (mut queues, mut others, mut last) = (Vec::new(), Vec::new(), BTreeMap::new());
        for element in &root.children {
            if element.name == "queueMaxResourcesDefault" && self.is_too_new(element) {
                continue;
            }
            let name = present_name(element.name);
            if let Some(&name) = SINGLE.iter().find(|&&known| known == name) {
                if let Some(earlier) = last.insert(name, element) {
                    self.note_repeat(element, &earlier.span);
                    // Of the others that are overridden, Hadoop asks only that they hold some text.
                    if name == DEFAULT_POLICY {
                        self.default(name, earlier, root)?;
                    } else if name != "queuePlacementPolicy" {
                        self.has_text(earlier);
                    }
                }
            } else if name == "queue" {
                queues.push(element);
            } else {
                others.push(element);
            }
        }
        if let Some(older) = last.remove("fairSharePreemptionTimeout") {
            let winner = *last.entry(FAIR_TIMEOUT).or_insert(older);
            if winner.name == FAIR_TIMEOUT && self.has_text(older) {
                let message = format!("<{FAIR_TIMEOUT}> overrides this older name for it");
                self.note(
                    older,
                    Finding::new(Code::RepeatedElement, message, "remove this one").by([older.markup().removed()]),
                );
            }
        }
        self.spans.top_level = last.iter().map(|(&name, element)| (name, element.span.clone())).collect();
        for (&name, element) in &last {
            self.default(name, element, root)?;
        }
        let mut users = BTreeMap::new();
        for element in others {
            match element.name {
                "user" => self.user(element, &mut users)?,
                _ => self.note_ignored(element, root, Within::Allocations),
            }
        }
        self.spans.users = users.into_iter().map(|(name, span)| (name.to_owned(), span.clone())).collect();
        if let Some((first, last)) = queues.first().zip(queues.last()) {
            let starts = first.span.range().start..=last.span.range().start;
            let among = root.children.iter().filter(|child| starts.contains(&child.span.range().start));
            self.spans.among_queues =
                among.map(|child| (child.span.clone(), present_name(child.name) == "queue")).collect();
        }
        self.queues(&queues)?;
        // The fix for a rule depends on the queues that it names.
        if let Some(policy) = last.get("queuePlacementPolicy") {
            self.placement(policy);
        }
        if last.get(DEFAULT_POLICY).is_some_and(|element| is_fifo(element)) {
            self.keep_parents_fair();
        }
        Ok(())
    }

    fn default(&mut self, name: &str, element: &Element<'_>, root: &Element<'_>) -> Result<(), InputError> {
        if name == "queuePlacementPolicy" {
            return Ok(());
        }
        if name == DEFAULT_POLICY && is_fifo(element) {
            let setting = tagged("schedulingPolicy", "fifo");
            let remedy =
                format!("remove it, and give each leaf {setting}; queues that are made on demand will be fair");
            let mut leaves = Vec::new();
            leaves_with_no_policy(root, &mut leaves);
            let replacements = leaves.iter().map(|leaf| leaf.markup().prepended(&setting));
            let finding = Finding::new(Code::FifoDefault, "the default policy may not be fifo", remedy)
                .by(replacements.chain([element.markup().removed()]));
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
        let name = user.attribute("name").unwrap_or_default();
        self.user = quoted(name);
        self.note_strays(user, &["name"]);
        if name.is_empty() || name.trim() != name {
            let message = format!("the user name {} is empty or padded, so it matches nobody", quoted(name));
            let meant = Some(name.trim()).filter(|name| !name.is_empty());
            let remedy = format!("write name={}", quoted(meant.unwrap_or("...")));
            let replacement = meant.map(|name| user.markup().with_attribute("name", name));
            self.note(user, Finding::new(Code::SurprisingValue, message, remedy).by(replacement));
        }
        for element in &user.children {
            if element.name != "maxRunningApps" {
                self.note_ignored(element, user, Within::User);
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
        self.user.clear();
        Ok(())
    }

    pub(super) fn note_repeat(&mut self, element: &Element<'_>, earlier: &Span) {
        let (line, is_switch) = (earlier.line().unwrap_or(1), element.name == "allowPreemptionFrom");
        let outcome = if is_switch { "any false wins" } else { "this later one wins" };
        let message = format!("<{}> is also set on line {line}, and {outcome}", element.name);
        // A lenient reading leaves an empty setting out, save a list.
        let is_left_out = element.text.is_empty() && element.name != "rule" && !element.name.starts_with("acl");
        let is_true = is_switch && java::boolean(java::trim(element.first_text())) == Some(true);
        let (remedy, idle) = match is_true || is_left_out && self.queue.is_some() {
            true => ("remove this one".to_owned(), &element.span),
            false => (format!("remove the earlier one, on line {line}"), earlier),
        };
        self.note(element, Finding::new(Code::RepeatedElement, message, remedy).by([Markup(idle).removed()]));
    }
}

fn leaves_with_no_policy<'e, 'a>(holder: &'e Element<'a>, leaves: &mut Vec<&'e Element<'a>>) {
    for queue in holder.children.iter().filter(|child| present_name(child.name) == "queue") {
        if holds_queues(queue) || holder.name == "allocations" && queue.attribute("name") == Some(names::ROOT) {
            leaves_with_no_policy(queue, leaves);
        } else if !queue.children.iter().any(|child| present_name(child.name) == "schedulingPolicy") {
            leaves.push(queue);
        }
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
