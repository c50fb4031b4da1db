//! Which queues there are: creation on demand, reloads and the removal of empty queues.

use std::sync::Arc;

use super::common::{Kind, Queue};
use super::leaf::{FSLeafQueue, LeafRules};
use super::limits::Limits;
use super::parent::FSParentQueue;
use super::tree::QueueTree;
use crate::config::{Allocations, Config, Limit, PolicyName, names};
use crate::model::{Millis, QueueId, Resources};
use crate::policy::{Order, Policy};

impl QueueTree {
    pub(crate) fn new(config: &Config) -> Self {
        let mut tree = Self { resource_count: config.settings().resource_count(), ..Self::default() };
        tree.root = tree.add_queue(names::ROOT, None, true, config, 0);
        tree.queues[tree.root].is_declared = true;
        tree.reload(&Allocations::default(), config, 0);
        tree
    }

    /// Whether a leaf of this full and legal name, which does not exist, could be created.
    pub(crate) fn can_create_leaf(&self, name: &str, allocations: &Allocations) -> bool {
        let (ancestor, missing) = self.missing_lineage(name);
        let mut above = self[ancestor].order().policy;
        self[ancestor].leaf().is_none()
            && missing.iter().all(|name| std::mem::replace(&mut above, allocations.policy_of(name)).allows_child(above))
    }

    /// Creates a leaf for a submission. Where Hadoop fails part of the way down, the parents that it
    /// made stay, and so they do here.
    pub(crate) fn create_leaf(&mut self, name: &str, config: &Config, now: Millis) -> Option<QueueId> {
        if !self.can_create_leaf(name, config.allocations()) {
            self.store_steady_shares();
        }
        self.create(name, false, config, now).inspect(|_| self.steady.invalidate())
    }

    /// The nearest queue that exists on the way to `name`, and the names below it, from the top.
    fn missing_lineage<'a>(&self, name: &'a str) -> (QueueId, Vec<&'a str>) {
        let mut missing: Vec<&str> = names::lineage(name).take_while(|name| self.find(name).is_none()).collect();
        missing.reverse();
        (names::lineage(name).find_map(|name| self.find(name)).unwrap_or(self.root), missing)
    }

    /// Returns the queue, whatever its kind, if it exists already.
    fn create(&mut self, name: &str, is_parent: bool, config: &Config, now: Millis) -> Option<QueueId> {
        let (ancestor, missing) = self.missing_lineage(name);
        missing.into_iter().try_fold(ancestor, |above, step| {
            let (policy, is_parent) = (config.allocations().policy_of(step), is_parent || step != name);
            let is_allowed = self[above].leaf().is_none()
                && self[above].order().policy.allows_child(policy)
                && !(is_parent && policy == PolicyName::Fifo);
            is_allowed.then(|| self.add_queue(step, Some(above), is_parent, config, now))
        })
    }

    fn add_queue(
        &mut self,
        name: &str,
        parent: Option<QueueId>,
        is_parent: bool,
        config: &Config,
        now: Millis,
    ) -> QueueId {
        let limits = Limits::new(name, parent.map(|id| &self[id].limits), config.allocations(), self.resource_count);
        let is_relative = matches!(limits.maximum, Limit::Fractions(_));
        let order = self.order_for(name, config.allocations().policy_of(name));
        let id = self.queues.insert(Queue {
            name: name.to_owned(),
            parent,
            is_declared: false,
            maximum: limits.maximum_in(&self.cluster, self.resource_count),
            limits,
            usage: Resources::ZERO,
            demand: Resources::ZERO,
            fair_share: Resources::ZERO,
            excused: Resources::ZERO,
            runnable: 0,
            master_usage: Resources::ZERO,
            last_at_min_share: now,
            kind: match is_parent {
                true => Kind::Parent(FSParentQueue::new(order)),
                false => Kind::Leaf(FSLeafQueue::with_rules(LeafRules::new(order, config.settings()))),
            },
            rank: 0,
            steady_share: Resources::ZERO,
            is_changed: false,
            is_unranked: false,
        });
        if let Some(above) = parent {
            let rank =
                self[above].children().partition_point(|&child| names::java_order(&self[child].name, name).is_lt());
            if let Kind::Parent(parent) = &mut self.queues[above].kind {
                parent.children.insert(rank, id);
            }
        }
        self.by_name.insert(name.to_owned(), id);
        self.relative.extend(is_relative.then_some(id));
        self.depth = self.depth.max(names::lineage(name).count());
        self.unsettle();
        id
    }

    fn order_for(&self, name: &str, policy: PolicyName) -> Order {
        let custom = names::lineage(name).find_map(|name| self.custom_policies.get(name)).cloned();
        Order { policy, custom, cluster: self.cluster.clone(), resource_count: self.resource_count }
    }

    fn set_order(&mut self, id: QueueId, policy: PolicyName) {
        let order = self.order_for(&self[id].name, policy);
        match &mut self.queues[id].kind {
            Kind::Leaf(leaf) => leaf.set_order(order),
            Kind::Parent(parent) => parent.reset(order),
        }
        self.unsettle();
    }

    pub(crate) fn set_custom_policy(&mut self, id: QueueId, policy: Arc<dyn Policy>) {
        self.custom_policies.insert(self[id].name.clone(), policy);
        let affected: Vec<QueueId> = self.subtree(id).map(|(id, _)| id).collect();
        for id in affected {
            self.set_order(id, self[id].order().policy);
        }
    }

    /// Applies new allocations. Nothing that is running stops.
    pub(crate) fn reload(&mut self, old: &Allocations, config: &Config, now: Millis) {
        let allocations = config.allocations();
        self.store_steady_shares();
        self.change_policies(self.root, allocations);
        let mut declared: Vec<(&String, bool)> =
            allocations.queues.iter().map(|(name, queue)| (name, queue.is_parent)).collect();
        declared.sort_by(|one, other| one.1.cmp(&other.1).then_with(|| names::java_order(one.0, other.0)));
        for (name, is_parent) in declared {
            if self.clear_way_for(name, is_parent) == Some(false) {
                self.pending.push((name.clone(), is_parent));
            } else if let Some(id) = self.create(name, is_parent, config, now) {
                self.queues[id].is_declared = true;
            }
        }
        let existing: Vec<QueueId> = self.subtree(self.root).map(|(id, _)| id).collect();
        for id in existing {
            let Queue { name, parent, .. } = &self[id];
            let limits = Limits::new(name, parent.map(|id| &self[id].limits), allocations, self.resource_count);
            let is_dropped = old.queues.contains_key(name) && !allocations.queues.contains_key(name);
            let queue = &mut self.queues[id];
            queue.maximum = limits.maximum_in(&self.cluster, self.resource_count);
            queue.excused = queue.usage.clone();
            (queue.limits, queue.is_declared) = (limits, queue.is_declared && !is_dropped);
        }
        self.list_relative();
        self.renew_steady_shares(allocations);
        self.unsettle();
    }

    /// On a reload Hadoop computes steady shares before `maxChildResources` binds the undeclared queues.
    fn renew_steady_shares(&mut self, allocations: &Allocations) {
        self.steady.invalidate();
        let is_bound = |queue: &Queue| {
            !allocations.queues.contains_key(&queue.name)
                && queue.parent.is_some_and(|above| self[above].limits.child_maximum.is_some())
        };
        let bound = self.queues.iter().filter(|(_, queue)| is_bound(queue));
        let bound: Vec<(QueueId, Resources)> = bound.map(|(id, queue)| (id, queue.maximum.clone())).collect();
        if bound.is_empty() {
            return;
        }
        for &(id, _) in &bound {
            self.queues[id].maximum = allocations.default_max_resources.resolve(&self.cluster, self.resource_count);
        }
        self.store_steady_shares();
        for (id, maximum) in bound {
            self.queues[id].maximum = maximum;
        }
    }

    /// Children change before their parent, and the first pair that Hadoop forbids ends it all.
    fn change_policies(&mut self, id: QueueId, allocations: &Allocations) -> bool {
        let policy = allocations.policy_of(&self[id].name);
        let is_allowed = self[id].children().to_vec().into_iter().all(|child| {
            policy.allows_child(allocations.policy_of(&self[child].name)) && self.change_policies(child, allocations)
        });
        if is_allowed && policy != self[id].order().policy {
            self.set_order(id, policy);
        }
        is_allowed
    }

    /// Removes a queue of the wrong kind that stands where this one belongs, if it is empty.
    /// Returns whether it could, or `None` if there is none.
    fn clear_way_for(&mut self, name: &str, is_parent: bool) -> Option<bool> {
        // Hadoop never removes `root.default` for the sake of a child.
        if name == names::ROOT || name.starts_with("root.default.") {
            return None;
        }
        let nearest = names::lineage(name).find_map(|name| self.find(name))?;
        let must_be_parent = is_parent || self[nearest].name != name;
        (self[nearest].leaf().is_some() == must_be_parent).then(|| self.remove_if_empty(nearest))
    }

    /// Hadoop's periodic sweep: removes empty queues that are not declared, then creates declared
    /// ones that were waiting for their place. Returns whether another could find more to do.
    pub(crate) fn sweep(&mut self, config: &Config, now: Millis) -> bool {
        let childless = self.queues.iter().filter(|(_, queue)| !queue.is_declared && queue.children().is_empty());
        let mut candidates: Vec<QueueId> = childless.map(|(id, _)| id).collect();
        while let Some(id) = candidates.pop() {
            if let Some(&Queue { parent: Some(above), is_declared: false, .. }) = self.queues.get(id)
                && self.remove_if_empty(id)
            {
                candidates.push(above);
            }
        }
        let were_pending = self.pending.len();
        for (name, is_parent) in std::mem::take(&mut self.pending) {
            match self.clear_way_for(&name, is_parent) {
                Some(false) => self.pending.push((name, is_parent)),
                Some(true) => {
                    if let Some(id) = self.create(&name, is_parent, config, now) {
                        self.queues[id].is_declared |= config.allocations().queues.contains_key(&name);
                    }
                }
                None => {}
            }
        }
        self.list_relative();
        self.pending.len() < were_pending
    }

    /// Whether a sweep could find something to do now that this leaf has lost an application.
    pub(crate) fn invites_sweep(&self, leaf: QueueId) -> bool {
        (!self[leaf].is_declared || !self.pending.is_empty()) && self.is_empty(leaf)
    }

    fn is_empty(&self, id: QueueId) -> bool {
        let queue = &self[id];
        queue.runnable == 0
            && queue.leaf().is_none_or(|leaf| leaf.waiting_count() == 0)
            && queue.children().iter().all(|&child| self.is_empty(child))
    }

    fn remove_if_empty(&mut self, id: QueueId) -> bool {
        let Some(above) = self[id].parent.filter(|_| self.is_empty(id)) else { return false };
        self.store_steady_shares();
        let demand = self[id].demand.clone();
        if let Kind::Parent(parent) = &mut self.queues[above].kind {
            parent.children.retain(|&child| child != id);
            parent.changed.retain(|&child| child != id);
            parent.demand -= &demand;
        }
        let removed: Vec<QueueId> = self.subtree(id).map(|(id, _)| id).collect();
        for queue in removed.into_iter().filter_map(|id| self.queues.remove(id)) {
            self.by_name.remove(&queue.name);
        }
        self.unsettle();
        true
    }
}
