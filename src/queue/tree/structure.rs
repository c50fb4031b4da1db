//! Which queues there are: creation on demand, reloads and the removal of empty queues.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::door::Queues;
use super::steady::SteadyShares;
use super::{PendingQueue, QueueTree};
use crate::config::{Allocations, Change, Config, Limit, PolicyName, names};
use crate::model::{Millis, QueueId, Resources};
use crate::policy::Policy;
use crate::policy::order::Order;
use crate::queue::fs_queue::{FSQueue, Kind};
use crate::queue::leaf::FSLeafQueue;
use crate::queue::leaf::rules::LeafRules;
use crate::queue::limits::Limits;
use crate::queue::parent::FSParentQueue;

/// What came of looking for a queue of the wrong kind where a declared one belongs.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Incompatible {
    NotFound,
    Removed,
    NotEmpty,
}

impl QueueTree {
    pub(crate) fn new(config: &Config) -> Self {
        let bare = config.without_allocations();
        let (allocations, resource_count) = (bare.allocations(), config.settings().resource_count());
        let order = Order { policy: allocations.policy_of(names::ROOT), custom: None, resource_count };
        let limits = Limits::new(names::ROOT, None, allocations, resource_count);
        let root = FSQueue::new(names::ROOT, None, limits, Kind::Parent(FSParentQueue::new(order)), 0);
        let queues = Queues::new(FSQueue { is_declared: true, ..root });
        let mut tree = Self {
            by_name: BTreeMap::from([(names::ROOT.to_owned(), queues.root())]),
            queues,
            resource_count,
            depth: 1,
            custom_policies: BTreeMap::new(),
            pending: Vec::new(),
            steady: SteadyShares::default(),
            with_relative_maximum: Vec::new(),
            has_batched_opportunities: false,
        };
        // `QueueManager.initialize` makes it before the file is read, which therefore meets a fair leaf there.
        if !config.settings().release.has(Change::NoDefaultQueue) {
            let default = tree.add_queue(names::DEFAULT, tree.root(), false, &bare, 0);
            tree.queues.restructure()[default].is_declared = true;
        }
        tree.reload(allocations, config, 0);
        tree
    }

    /// Whether a leaf of this full and legal name, which does not exist, could be created.
    pub(crate) fn can_create_leaf(&self, name: &str, allocations: &Allocations) -> bool {
        let (existing, missing) = self.missing_path(name);
        let below = missing.iter().map(|name| allocations.policy_of(name));
        let policies: Vec<PolicyName> = std::iter::once(self[existing].order().policy).chain(below).collect();
        self[existing].leaf().is_none() && policies.windows(2).all(|pair| pair[0].allows_child(pair[1]))
    }

    /// Creates a leaf for a submission. Where `QueueManager.createNewQueues` fails part of the way
    /// down, the parents that it made stay, and so they do here.
    pub(crate) fn create_leaf(&mut self, name: &str, config: &Config, now: Millis) -> Option<QueueId> {
        if !self.can_create_leaf(name, config.allocations()) {
            self.steady.store(&self.queues);
        }
        let leaf = self.create(name, false, config, now)?;
        self.steady.invalidate();
        Some(leaf)
    }

    /// The nearest queue that exists on the way to `name`, and the names below it, from the top.
    fn missing_path<'a>(&self, name: &'a str) -> (QueueId, Vec<&'a str>) {
        let mut missing: Vec<&str> = names::ancestors(name).take_while(|name| self.find(name).is_none()).collect();
        missing.reverse();
        (names::ancestors(name).find_map(|name| self.find(name)).unwrap_or(self.root()), missing)
    }

    /// Returns the queue, whatever its kind, if it exists already.
    fn create(&mut self, name: &str, is_parent: bool, config: &Config, now: Millis) -> Option<QueueId> {
        let (mut above, missing) = self.missing_path(name);
        for step in missing {
            let (policy, is_parent) = (config.allocations().policy_of(step), is_parent || step != name);
            let is_allowed = self[above].leaf().is_none()
                && self[above].order().policy.allows_child(policy)
                && !(is_parent && policy == PolicyName::Fifo);
            if !is_allowed {
                return None;
            }
            above = self.add_queue(step, above, is_parent, config, now);
        }
        Some(above)
    }

    fn add_queue(&mut self, name: &str, above: QueueId, is_parent: bool, config: &Config, now: Millis) -> QueueId {
        let limits = Limits::new(name, Some(&self[above].limits), config.allocations(), self.resource_count);
        let is_relative = matches!(limits.maximum, Limit::Fractions(_));
        let maximum = limits.maximum_in(self.cluster(), self.resource_count);
        let order = self.order_for(name, config.allocations().policy_of(name), is_parent);
        let kind = if is_parent {
            Kind::Parent(FSParentQueue::new(order))
        } else {
            Kind::Leaf(FSLeafQueue::with_rules(LeafRules::new(order, self.cluster().clone(), config.settings())))
        };
        let position =
            self[above].children().partition_point(|&child| names::java_order(&self[child].name, name).is_lt());
        let id = self.queues.insert(
            FSQueue { maximum, ..FSQueue::new(name, Some(above), limits, kind, now) },
            above,
            position,
        );
        self.by_name.insert(name.to_owned(), id);
        if is_relative {
            self.with_relative_maximum.push(id);
        }
        self.depth = self.depth.max(names::ancestors(name).count());
        id
    }

    fn order_for(&self, name: &str, policy: PolicyName, is_parent: bool) -> Order {
        let mut above = names::ancestors(name).filter_map(|name| self.custom_policies.get(name));
        let custom = above.find(|policy| !is_parent || policy.orders_queues()).cloned();
        Order { policy, custom, resource_count: self.resource_count }
    }

    fn set_order(&mut self, id: QueueId, policy: PolicyName) {
        let order = self.order_for(&self[id].name, policy, self[id].leaf().is_none());
        match &mut self.queues.restructure()[id].kind {
            Kind::Leaf(leaf) => leaf.set_order(order),
            Kind::Parent(parent) => parent.set_order(order),
        }
    }

    #[cfg(feature = "sim")]
    pub(crate) fn has_custom_policy(&self) -> bool {
        !self.custom_policies.is_empty()
    }

    pub(crate) fn set_custom_policy(&mut self, id: QueueId, policy: Arc<dyn Policy>) {
        self.custom_policies.insert(self[id].name.clone(), policy);
        let affected: Vec<QueueId> = self.subtree(id).map(|(id, _)| id).collect();
        for id in affected {
            self.set_order(id, self[id].order().policy);
        }
    }

    /// Applies new allocations, as `QueueManager.updateAllocationConfiguration` does. Nothing that is
    /// running stops.
    pub(crate) fn reload(&mut self, old: &Allocations, config: &Config, now: Millis) {
        let allocations = config.allocations();
        self.steady.store(&self.queues);
        self.change_policies(self.root(), allocations);
        let mut declared: Vec<(&String, bool)> =
            allocations.queues.iter().map(|(name, queue)| (name, queue.is_parent)).collect();
        // Leaves go first.
        declared.sort_by(|one, other| one.1.cmp(&other.1).then_with(|| names::java_order(one.0, other.0)));
        if !config.settings().release.has(Change::EmptyQueuesGo) {
            declared.retain(|(name, _)| !name.starts_with("root.default."));
        }
        for (name, is_parent) in declared {
            if self.remove_incompatible(name, is_parent) == Incompatible::NotEmpty {
                self.pending.push(PendingQueue { name: name.clone(), is_parent });
            } else if let Some(id) = self.create(name, is_parent, config, now) {
                self.queues.restructure()[id].is_declared = true;
            }
        }
        let existing: Vec<QueueId> = self.subtree(self.root()).map(|(id, _)| id).collect();
        for id in existing {
            let FSQueue { name, parent, .. } = &self[id];
            let limits = Limits::new(name, parent.map(|id| &self[id].limits), allocations, self.resource_count);
            let maximum = limits.maximum_in(self.cluster(), self.resource_count);
            let is_dropped = old.queues.contains_key(name) && !allocations.queues.contains_key(name);
            let queue = &mut self.queues.restructure()[id];
            (queue.limits, queue.maximum) = (limits, maximum);
            queue.tolerated_usage = queue.usage.clone();
            queue.is_declared &= !is_dropped;
        }
        self.list_relative_maxima();
        self.renew_steady_shares(allocations);
    }

    /// On a reload Hadoop computes steady shares before `applyChildDefaults` binds the undeclared
    /// queues by `maxChildResources`.
    fn renew_steady_shares(&mut self, allocations: &Allocations) {
        self.steady.invalidate();
        let is_bound = |queue: &FSQueue| {
            !allocations.queues.contains_key(&queue.name)
                && queue.parent.is_some_and(|above| self[above].limits.child_maximum.is_some())
        };
        let bound = self.queues().iter().filter(|(_, queue)| is_bound(queue));
        let bound: Vec<(QueueId, Resources)> = bound.map(|(id, queue)| (id, queue.maximum.clone())).collect();
        if bound.is_empty() {
            return;
        }
        let unbound = allocations.default_max_resources.resolve(self.cluster(), self.resource_count);
        for &(id, _) in &bound {
            self.queues.restructure()[id].maximum = unbound.clone();
        }
        self.steady.store(&self.queues);
        for (id, maximum) in bound {
            self.queues.restructure()[id].maximum = maximum;
        }
    }

    /// `FSQueue.verifyAndSetPolicyFromConf`: children change before their parent, and the first child
    /// whose policy its parent forbids stops all further changes. Returns whether there was none.
    fn change_policies(&mut self, id: QueueId, allocations: &Allocations) -> bool {
        let policy = allocations.policy_of(&self[id].name);
        for position in 0..self[id].children().len() {
            let child = self[id].children()[position];
            if !policy.allows_child(allocations.policy_of(&self[child].name))
                || !self.change_policies(child, allocations)
            {
                return false;
            }
        }
        if policy != self[id].order().policy {
            self.set_order(id, policy);
        }
        true
    }

    /// `QueueManager.removeEmptyIncompatibleQueues`.
    fn remove_incompatible(&mut self, name: &str, is_parent: bool) -> Incompatible {
        // Hadoop never removes `root.default` for the sake of a child.
        if name == names::ROOT || name.starts_with("root.default.") {
            return Incompatible::NotFound;
        }
        let (nearest, missing) = self.missing_path(name);
        let must_be_parent = is_parent || !missing.is_empty();
        if self[nearest].leaf().is_none() == must_be_parent {
            Incompatible::NotFound
        } else if self.remove_if_empty(nearest) {
            Incompatible::Removed
        } else {
            Incompatible::NotEmpty
        }
    }

    /// Hadoop's periodic sweep: `QueueManager.removeEmptyDynamicQueues`, then
    /// `removePendingIncompatibleQueues`. Returns whether another sweep could find more to do.
    pub(crate) fn sweep(&mut self, config: &Config, now: Millis) -> bool {
        if !config.settings().release.has(Change::EmptyQueuesGo) {
            self.pending.clear();
            return false;
        }
        let childless = self.queues().iter().filter(|(_, queue)| !queue.is_declared && queue.children().is_empty());
        let mut candidates: Vec<QueueId> = childless.map(|(id, _)| id).collect();
        while let Some(id) = candidates.pop() {
            if let Some(&FSQueue { parent: Some(above), is_declared: false, .. }) = self.queues().get(id)
                && self.remove_if_empty(id)
            {
                candidates.push(above);
            }
        }
        let were_pending = self.pending.len();
        for pending in std::mem::take(&mut self.pending) {
            match self.remove_incompatible(&pending.name, pending.is_parent) {
                Incompatible::NotFound => {}
                Incompatible::NotEmpty => self.pending.push(pending),
                Incompatible::Removed => {
                    if let Some(id) = self.create(&pending.name, pending.is_parent, config, now) {
                        self.queues.restructure()[id].is_declared |=
                            config.allocations().queues.contains_key(&pending.name);
                    }
                }
            }
        }
        self.list_relative_maxima();
        self.pending.len() < were_pending
    }

    /// Whether a sweep could find something to do now that this leaf has lost an application.
    pub(crate) fn needs_sweep(&self, leaf: QueueId) -> bool {
        (!self[leaf].is_declared || !self.pending.is_empty()) && self.is_empty(leaf)
    }

    fn is_empty(&self, id: QueueId) -> bool {
        let queue = &self[id];
        queue.runnable == 0
            && queue.leaf().is_none_or(|leaf| leaf.non_runnable_count() == 0)
            && queue.children().iter().all(|&child| self.is_empty(child))
    }

    /// Returns whether it was removed.
    fn remove_if_empty(&mut self, id: QueueId) -> bool {
        let Some(above) = self[id].parent.filter(|_| self.is_empty(id)) else { return false };
        self.steady.store(&self.queues);
        for queue in self.queues.remove(id, above) {
            self.by_name.remove(&queue.name);
        }
        true
    }

    fn list_relative_maxima(&mut self) {
        let relative = self.queues().iter().filter(|(_, queue)| matches!(queue.limits.maximum, Limit::Fractions(_)));
        self.with_relative_maximum = relative.map(|(id, _)| id).collect();
    }
}
