//! Limits that are never reached, because another always binds first.

use std::mem::discriminant;

use super::amounts::{above, shown, written};
use super::cluster::{ClusterAudit, MAX_DEFAULT, limit_on};
use crate::config::{Limit, limited, names};
use crate::formats::finding::{Code, Finding, quoted};
use crate::formats::xml::markup::Markup;
use crate::model::Resources;
use crate::scheduler::QueueView;

const APPS: &str = "maxRunningApps";
const LARGEST: &str = "maxContainerAllocation";

/// The most that can run in a queue and beneath it, by its limits and its children's.
struct Reach {
    resources: Resources,
    apps: u64,
}

impl ClusterAudit<'_> {
    pub(super) fn reach(&mut self) {
        let Ok(root) = self.scheduler.queue(names::ROOT) else { return };
        self.above_cluster(names::ROOT, MAX_DEFAULT, &self.config.allocations().default_max_resources);
        let most_apps = self.reach_of(&root).apps;
        self.users(most_apps);
    }

    fn reach_of(&mut self, queue: &QueueView<'_>) -> Reach {
        let (name, count) = (queue.name(), self.settings().resource_count());
        let mut beneath = Reach { resources: Resources::ZERO, apps: 0 };
        for child in queue.children() {
            let Reach { resources, apps } = self.reach_of(&child);
            beneath = Reach {
                resources: beneath.resources.zip(&resources, i64::saturating_add),
                apps: beneath.apps.saturating_add(apps),
            };
        }
        let creates = !queue.is_leaf() && self.config.creates_queues_in(name);
        if creates || queue.children().next().is_none() {
            beneath = Reach { resources: (0..count).map(|_| i64::MAX).collect(), apps: u64::MAX };
        }
        if let Some(own) = self.declared(name) {
            if let Some(limit) = &own.max_resources
                && !self.above_ancestors(name, "maxResources", limit, queue.parent())
                && !self.above_cluster(name, "maxResources", limit)
            {
                self.above_children(name, limit, &beneath.resources);
            }
            match &own.max_child_resources {
                Some(_) if !creates => self.idle_child_maximum(queue),
                Some(limit) if !self.above_ancestors(name, "maxChildResources", limit, Some(*queue)) => {
                    self.above_cluster(name, "maxChildResources", limit);
                }
                _ => {}
            }
            if let Some(limit @ Limit::Amounts(_)) = &own.max_container_allocation
                && !self.above_maximum_allocation(name, limit)
                && !self.above_every_node(name, limit)
            {
                self.above_ancestors(name, LARGEST, limit, Some(*queue));
            }
            limited(own.max_running_apps).into_iter().for_each(|limit| self.running_apps(queue, limit, beneath.apps));
        }
        let apps = limited(queue.max_running_apps()).map_or(u64::MAX, u64::from);
        Reach { resources: beneath.resources.min(queue.max_resources()), apps: beneath.apps.min(apps) }
    }

    /// The resources that `limit` limits to more than `most`.
    fn past(&self, limit: &Limit, most: &Resources) -> Vec<usize> {
        let mut past = above(&self.resolved(limit), most, self.settings());
        past.retain(|&index| limit_on(limit, index));
        past
    }

    /// These resources of a limit, as parts if that is all that is known.
    fn amounts(&self, limit: &Limit, amounts: &Resources, which: &[usize]) -> String {
        if matches!(limit, Limit::Amounts(_)) || self.known.nodes.is_some() {
            return shown(amounts, which.iter().copied(), self.settings());
        }
        let percent = |index: usize| (amounts.get(index) as f64 * 100.0 / self.cluster.get(index) as f64) as f32;
        let parts =
            which.iter().map(|&index| format!("{}% of {}", percent(index), self.settings().resource_types[index].name));
        parts.collect::<Vec<_>>().join(", ")
    }

    /// Such as `<maxResources> of "root.a" is 4096 MB`.
    fn stated(&self, queue: &str, element: &str, limit: &Limit, which: &[usize]) -> String {
        let owner = if element == MAX_DEFAULT { String::new() } else { format!(" of {}", quoted(queue)) };
        format!("<{element}>{owner} is {}", self.amounts(limit, &self.resolved(limit), which))
    }

    /// Holds a limit to the maxima from `nearest` up. Returns whether there is a finding, as do those below.
    fn above_ancestors(&mut self, queue: &str, element: &str, limit: &Limit, nearest: Option<QueueView<'_>>) -> bool {
        // An amount is above a percentage only in a cluster of some sizes.
        let is_alike = |other: &QueueView<'_>| discriminant(self.maximum_of(other.name()).0) == discriminant(limit);
        let passed = std::iter::successors(nearest, QueueView::parent)
            .filter(|ancestor| self.known.nodes.is_some() || is_alike(ancestor))
            .filter_map(|ancestor| {
                let (mut past, theirs) =
                    (self.past(limit, ancestor.max_resources()), self.maximum_of(ancestor.name()).0);
                past.retain(|&index| limit_on(theirs, index));
                Some((*past.first()?, past, ancestor))
            });
        let Some((first, past, ancestor)) =
            passed.min_by_key(|(first, _, each)| (*first, each.max_resources().get(*first)))
        else {
            return false;
        };
        let (theirs, source) = self.maximum_of(ancestor.name());
        let most = self.amounts(theirs, ancestor.max_resources(), &past);
        let message = format!(
            "{}, and is never reached: <{source}> holds {} to {most}",
            self.stated(queue, element, limit, &past),
            quoted(ancestor.name())
        );
        // A large number of vcores beside a limit on memory is a common way to leave them out.
        let is_main = (0..first).all(|index| !limit_on(limit, index));
        let is_idle = is_main && is_alike(&ancestor) && element != LARGEST;
        let code = if is_idle { Code::LimitHasNoEffect } else { Code::LimitNeverReached };
        let remedy = format!("lower it to {most}, or raise the maximum of {}", quoted(ancestor.name()));
        self.note(queue, element, Finding::new(code, message, remedy));
        true
    }

    fn above_cluster(&mut self, queue: &str, element: &str, limit: &Limit) -> bool {
        let mut past = self.past(limit, &self.cluster);
        past.retain(|_| self.known.nodes.is_some() || matches!(limit, Limit::Fractions(_)));
        if !past.is_empty() {
            let most = self.amounts(limit, &self.cluster, &past);
            let message =
                format!("{}, and is never reached: the cluster has {most}", self.stated(queue, element, limit, &past));
            let remedy = match past.iter().all(|&index| self.cluster.get(index) > 0) {
                true => format!("if it should bind, lower it below {most}"),
                false => "give the nodes that have that resource, with --nodes or --node-size".to_owned(),
            };
            self.note(queue, element, Finding::new(Code::LimitNeverReached, message, remedy));
        }
        !past.is_empty()
    }

    fn above_children(&mut self, queue: &str, limit: &Limit, together: &Resources) {
        let past = self.past(limit, together);
        if !past.is_empty() && (self.known.nodes.is_some() || matches!(limit, Limit::Amounts(_))) {
            let most = self.amounts(limit, together, &past);
            let stated = self.stated(queue, "maxResources", limit, &past);
            let message = format!("{stated}, and is never reached: the maxima of its queues add up to {most}");
            let finding =
                Finding::new(Code::LimitNeverReached, message, format!("lower it to {most}, or raise theirs"));
            self.note(queue, "maxResources", finding);
        }
    }

    fn idle_child_maximum(&mut self, queue: &QueueView<'_>) {
        let (name, cause) =
            (queue.name(), if queue.is_leaf() { "a leaf has none" } else { "no placement rule makes one there" });
        let message =
            format!("<maxChildResources> of {} binds only children that are not declared, and {cause}", quoted(name));
        let remedy = "remove it, which changes nothing; a declared queue needs <maxResources>";
        let removal = self.spans.own(name, "maxChildResources").map(|span| Markup(span).removed());
        self.note(name, "maxChildResources", Finding::new(Code::LimitNeverReached, message, remedy).by(removal));
    }

    fn above_maximum_allocation(&mut self, queue: &str, limit: &Limit) -> bool {
        let (settings, most) = (self.settings(), self.settings().maximum_allocation());
        let past = self.past(limit, &most);
        let Some(&first) = past.first() else { return false };
        let key = match first {
            Resources::MEMORY => "yarn.scheduler.maximum-allocation-mb".to_owned(),
            Resources::VCORES => "yarn.scheduler.maximum-allocation-vcores".to_owned(),
            _ => format!("yarn.resource-types.{}.maximum-allocation", settings.resource_types[first].name),
        };
        let message = format!(
            "{}, and is never reached: it cannot raise the maximum allocation, which is {}",
            self.stated(queue, LARGEST, limit, &past),
            shown(&most, past.iter().copied(), settings)
        );
        let finding = if self.known.has_site {
            let lowered =
                past.iter().fold(self.resolved(limit), |amounts, &index| amounts.with(index, most.get(index)));
            let (value, is_main) = (written(&lowered, settings), (0..first).all(|index| !limit_on(limit, index)));
            let code = if is_main { Code::LimitHasNoEffect } else { Code::LimitNeverReached };
            Finding::new(code, message, format!("write {value:?}, which is what Hadoop allows now, or raise {key}"))
                .by(self.spans.set(&[queue], LARGEST, &value))
        } else {
            Finding::new(Code::LimitNeverReached, message + " by default", format!("give the --site that raises {key}"))
        };
        self.note(queue, LARGEST, finding);
        true
    }

    fn above_every_node(&mut self, queue: &str, limit: &Limit) -> bool {
        let (settings, nodes) = (self.settings(), self.known.nodes.unwrap_or_default());
        let fits = |capacity: &Resources| self.past(limit, capacity).is_empty();
        let largest = nodes.iter().map(|node| &node.capacity).max_by_key(|size| (size.memory(), size.vcores()));
        let Some(largest) = largest.filter(|_| !nodes.iter().any(|node| fits(&node.capacity))) else { return false };
        let past = self.past(limit, largest);
        let most = shown(largest, past.iter().copied(), settings);
        let stated = self.stated(queue, LARGEST, limit, &past);
        let message =
            format!("{stated}, and is never reached: no node holds such a container, and the largest has {most}");
        self.note(queue, LARGEST, Finding::new(Code::LimitNeverReached, message, format!("lower it to {most}")));
        true
    }

    fn running_apps(&mut self, queue: &QueueView<'_>, limit: u32, beneath: u64) {
        let (name, ancestors) = (queue.name(), std::iter::successors(queue.parent(), QueueView::parent));
        let stated = format!("<{APPS}> of {} is {limit}, and is never reached", quoted(name));
        let tightest = ancestors.filter_map(|each| Some((each.max_running_apps()?, each.name()))).min();
        let (code, most, cause, other) = match tightest {
            // A parent at 0 is being drained, and has its own finding.
            Some((most @ 1.., ancestor)) if most < limit => {
                let has_own = self.declared(ancestor).is_some_and(|declared| declared.max_running_apps.is_some());
                let (source, ancestor) = (if has_own { APPS } else { "queueMaxAppsDefault" }, quoted(ancestor));
                let cause = format!("<{source}> holds {ancestor} to {most}");
                (Code::LimitHasNoEffect, u64::from(most), cause, format!("the limit of {ancestor}"))
            }
            _ if (1..u64::from(limit)).contains(&beneath) => {
                let cause = format!("the limits of its queues add up to {beneath}");
                (Code::LimitNeverReached, beneath, cause, "theirs".to_owned())
            }
            _ => return,
        };
        let remedy = format!("write {most}, which is all that can run now, or raise {other}");
        let finding = Finding::new(code, format!("{stated}: {cause}"), remedy);
        self.note(name, APPS, finding.by(self.spans.set(&[name], APPS, &most.to_string())));
    }

    fn users(&mut self, most: u64) {
        let (allocations, spans) = (self.config.allocations(), self.spans);
        let named = allocations.user_max_apps.iter().map(|(user, &limit)| {
            (format!("the limit of the user {}", quoted(user)), Some(limit), spans.users.get(user))
        });
        let default = (
            "<userMaxAppsDefault>".to_owned(),
            allocations.default_user_max_apps,
            spans.top_level.get("userMaxAppsDefault"),
        );
        for (whose, limit, span) in named.chain([default]) {
            if let Some(limit) = limited(limit).filter(|&limit| (1..u64::from(limit)).contains(&most)) {
                let message =
                    format!("{whose} is {limit}, and is never reached: all queues together run at most {most}");
                let remedy = format!("write {most}, which is all that can run now, or raise the queues' limits");
                let replacement = span.map(|span| Markup(span).with_text(&most.to_string()));
                let finding = Finding::new(Code::LimitNeverReached, message, remedy).by(replacement);
                self.findings.add(finding.about(whose).at(span.cloned()));
            }
        }
    }
}
