//! Limits that leave no room for a master, a task or a resource.

use super::amounts::{above, held_by, shown, shown_whole};
use super::cluster::{ClusterAudit, MAX_DEFAULT};
use crate::config::{Limit, PolicyName, limited, names};
use crate::formats::finding::{Code, Finding, quoted};
use crate::formats::xml::markup::Markup;
use crate::model::Resources;
use crate::scheduler::QueueView;

const CHILD_MAXIMUM: &str = "maxChildResources";
const LARGEST: &str = "maxContainerAllocation";

impl ClusterAudit<'_> {
    pub(super) fn room(&mut self) {
        self.findings.extend(self.oversized_master());
        if let Ok(root) = self.scheduler.queue(names::ROOT) {
            self.room_in(&root, &self.cluster.clone());
        }
    }

    /// The master that the other findings speak of is cut down to the maximum allocation. A real one is rejected.
    fn oversized_master(&self) -> Option<Finding> {
        let (settings, master) = (self.settings(), self.known.master);
        let most = settings.maximum_allocation();
        let past = above(master, &most, settings);
        let fits_a_node = self.known.nodes.is_none_or(|nodes| nodes.iter().any(|node| master.fits_in(&node.capacity)));
        let (limit, remedy) = if !past.is_empty() {
            let remedy = "raise the maximum allocation, or give the --site that does";
            (format!("the maximum allocation of {}", shown(&most, past, settings)), remedy)
        } else if !fits_a_node {
            ("every node".to_owned(), "give larger nodes, or a smaller --master-size")
        } else {
            return None;
        };
        let message = format!("a master of {} is above {limit}, so none can start", shown_whole(master, settings));
        Some(Finding::new(Code::MaxHoldsNoMaster, message, remedy))
    }

    /// `above` is the most that the queue's ancestors can ever have. Returns the least master share here or beneath.
    fn room_in(&mut self, queue: &QueueView<'_>, above: &Resources) -> f32 {
        let (name, most) = (queue.name(), above.min(queue.max_resources()));
        let own_share = self.scheduler.master_room_at(queue.id(), &most).map(|(share, _)| share);
        let own_share = own_share.filter(|&share| share > 0.0).unwrap_or(1.0);
        let share = queue.children().map(|child| self.room_in(&child, &most)).reduce(f32::min).unwrap_or(own_share);
        let (element, whose) = (self.maximum_of(name).1, format!("the maximum of {}", quoted(name)));
        if let Some(finding) = self.maximum(name, element, &whose, queue.max_resources(), share) {
            self.note(name, element, finding);
        }
        if let Some(finding) = self.largest_container(name) {
            self.note(name, LARGEST, finding);
        }
        if queue.is_leaf() {
            self.master_share(queue, &most, &quoted(name));
        } else if self.config.creates_queues_in(name) {
            let (limit, element) = match self.declared(name).and_then(|parent| parent.max_child_resources.as_ref()) {
                Some(own) => (own, CHILD_MAXIMUM),
                None => (&self.config.allocations().default_max_resources, MAX_DEFAULT),
            };
            let (maximum, made) = (self.resolved(limit), format!("a queue that is made in {}", quoted(name)));
            if let Some(finding) = self.maximum(name, element, &format!("the maximum of {made}"), &maximum, own_share) {
                self.note(name, element, finding.about("on demand"));
            }
            if element == CHILD_MAXIMUM || queue.children().next().is_none() {
                self.master_share(queue, &most.min(&maximum), &made);
            }
        }
        share
    }

    fn maximum(&self, queue: &str, element: &str, whose: &str, maximum: &Resources, share: f32) -> Option<Finding> {
        let (settings, both) = (self.settings(), &self.master + &self.task);
        let whose = if element == MAX_DEFAULT { format!("{whose}, by <{MAX_DEFAULT}>,") } else { whose.to_owned() };
        let short = |needed| shown(maximum, above(needed, maximum, settings), settings);
        let [master, task] = [&self.master, &self.task].map(|size| shown_whole(size, settings));
        let for_share = self.master.map(|amount| (amount as f32 / share).ceil() as i64);
        let least = both.max(&for_share);
        let remedy = format!(
            "raise it to at least {}, which holds a task, and a master within <maxAMShare>",
            shown(&least, above(&least, maximum, settings), settings)
        );
        if !self.master.fits_in(maximum) {
            let message = format!(
                "{whose} is {}, too small for a master of {master}, so nothing can start there",
                short(&self.master)
            );
            Some(Finding::new(Code::MaxHoldsNoMaster, message, remedy))
        } else if !both.fits_in(maximum) {
            let message = format!(
                "{whose} is {}, too small for a master of {master} and a task of {task}, so only \
                 masters can start there",
                short(&both)
            );
            Some(Finding::new(Code::MaxHoldsNoTask, message, remedy))
        } else {
            self.denied(queue, element, &whose, maximum)
        }
    }

    /// A zero that is written out. One that the form implies was found when the file was read.
    fn denied(&self, queue: &str, element: &str, whose: &str, maximum: &Resources) -> Option<Finding> {
        let is_by_name =
            || self.spans.of(queue, element, element).is_some_and(|span| Markup(&span).inside().contains('='));
        let is_denied = |&(index, _): &(usize, &str)| maximum.get(index) == 0 && self.cluster.get(index) > 0;
        let denied: Vec<&str> =
            self.settings().resource_names().enumerate().filter(is_denied).map(|(_, name)| name).collect();
        (!denied.is_empty() && is_by_name()).then(|| {
            let message = format!("{whose} allows no {}, so what asks for any never gets it", denied.join(" or "));
            Finding::new(Code::ResourceDenied, message, "raise that amount, unless it is meant")
        })
    }

    fn largest_container(&self, queue: &str) -> Option<Finding> {
        let own = self.declared(queue).and_then(|declared| declared.max_container_allocation.as_ref());
        let Some(limit @ Limit::Amounts(_)) = own else { return None };
        let (settings, largest) = (self.settings(), self.resolved(limit));
        let (short, whose) =
            (above(&self.master, &largest, settings), format!("the largest container in {}", quoted(queue)));
        if short.is_empty() {
            return self.denied(queue, LARGEST, &whose, &largest);
        }
        let message = format!(
            "{whose} is {}, too small for a master of {}, so its applications are rejected",
            shown(&largest, short.iter().copied(), settings),
            shown_whole(&self.master, settings)
        );
        let remedy = format!("raise it to at least {}", shown(&self.master, short, settings));
        Some(Finding::new(Code::MaxHoldsNoMaster, message, remedy))
    }

    /// A parent stands for the leaves that are made in it.
    fn master_share(&mut self, queue: &QueueView<'_>, most: &Resources, leaf: &str) {
        let settings = self.settings();
        let divider = if queue.is_leaf() { queue.parent() } else { Some(*queue) };
        let divides_all = divider.is_some_and(|parent| parent.policy() == PolicyName::Drf);
        let alone = if divides_all { most.clone() } else { Resources::new(most.memory(), 0) };
        let steady = queue.steady_fair_share().min(most);
        let room = |fair_share| self.scheduler.master_room_at(queue.id(), fair_share);
        let rooms = room(&alone).zip(room(&steady));
        self.idle_running_limit(queue, rooms.as_ref().map_or(most.clone(), |((_, best), _)| best.min(most)));
        let Some(((share, best), (_, busy))) = rooms else { return };
        let (code, base, limit, when, outcome) = if !self.master.fits_in(most) {
            // A maximum is at fault.
            return;
        } else if !self.master.fits_in(&best) {
            (Code::AmShareHoldsNoMaster, &alone, best, "at most", "there")
        } else if !self.master.fits_in(&busy) {
            (Code::BusyShareHoldsNoMaster, &steady, busy, "only", "there while all queues are active")
        } else {
            return;
        };
        let message = format!(
            "a master share of {share} gives {leaf} {when} {}, too small for a master of {}, so nothing \
             can start {outcome}",
            shown(&limit.max(&Resources::ZERO), above(&self.master, &limit, settings), settings),
            shown_whole(&self.master, settings)
        );
        let has_own = self.declared(queue.name()).is_some_and(|declared| declared.max_am_share.is_some());
        let element = if has_own { "maxAMShare" } else { "queueMaxAMShareDefault" };
        let target =
            if queue.is_leaf() { "give the queue a <maxAMShare> of" } else { "set <queueMaxAMShareDefault> to" };
        let remedy = match self.share_for_master(base, most) {
            _ if share <= 0.0 && self.known.nodes.is_none() => format!("{target} more than 0, or -1 for no limit"),
            needed if needed <= 1.0 => format!("{target} at least {needed}, or raise the queue's share"),
            _ => format!("{target} -1, which is no limit, or raise the queue's share"),
        };
        self.note(queue.name(), element, Finding::new(code, message, remedy));
    }

    /// `room` is the most that the leaf's masters can ever hold.
    fn idle_running_limit(&mut self, queue: &QueueView<'_>, room: Resources) {
        let own = self.declared(queue.name()).and_then(|declared| limited(declared.max_running_apps));
        let masters = held_by(&room, &self.master);
        if let Some(limit) = own.filter(|&limit| queue.is_leaf() && (1..u64::from(limit)).contains(&masters)) {
            let message = format!(
                "<maxRunningApps> of {} is {limit}, but its masters have room for at most {masters} of {}",
                quoted(queue.name()),
                shown_whole(&self.master, self.settings())
            );
            let remedy = format!("lower it to {masters}, or raise the queue's <maxAMShare> or maximum");
            self.note(
                queue.name(),
                "maxRunningApps",
                Finding::new(Code::LimitNeverReached, message, remedy).about("masters"),
            );
        }
    }

    /// The least share, in hundredths, that holds the master. Where a fair share is zero, the maximum stands for it.
    fn share_for_master(&self, fair_share: &Resources, most: &Resources) -> f64 {
        let parts = self.master.iter().enumerate().filter(|&(_, amount)| amount > 0).map(|(index, amount)| {
            let base = Some(fair_share.get(index)).filter(|&base| base > 0).unwrap_or(most.get(index));
            // Hadoop rounds the product up, so it is enough to pass the amount before.
            ((amount - 1) as f64 * 100.0 / base as f64).floor() + 1.0
        });
        parts.fold(1.0, f64::max) / 100.0
    }
}
