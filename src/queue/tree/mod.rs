//! The tree of queues, as Hadoop's `QueueManager` holds it, and the changes that applications make to it.

mod division;
mod door;
pub(super) mod orders;
mod steady;
mod structure;
mod update;

use std::collections::BTreeMap;
use std::sync::Arc;

use door::Queues;
use slotmap::SlotMap;
use steady::SteadyShares;

use super::app::{AppSlot, FSAppAttempt, Runnability};
use super::delay::{DelayRule, DelayState};
use super::fs_queue::{FSQueue, Kind};
use super::leaf::FSLeafQueue;
use crate::model::{QueueId, RequestKey, Resources};
use crate::policy::Policy;
use crate::policy::calculator::Calculator;

/// Where the tree has an application.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct AppLocation {
    pub(crate) queue: QueueId,
    pub(crate) slot: AppSlot,
}

#[derive(Clone, Debug)]
pub(crate) struct QueueTree {
    queues: Queues,
    by_name: BTreeMap<String, QueueId>,
    resource_count: usize,
    /// The most levels that the tree has had.
    depth: usize,
    /// Policies by the name of the subtree that they order.
    custom_policies: BTreeMap<String, Arc<dyn Policy>>,
    /// Oldest first.
    pending: Vec<PendingQueue>,
    steady: SteadyShares,
    /// The queues whose maxima are percentages of the cluster.
    with_relative_maximum: Vec<QueueId>,
    /// Whether any leaf may have batched opportunities since the cluster last changed.
    has_batched_opportunities: bool,
}

/// A declared queue that cannot be created until a queue of the other kind has emptied.
#[derive(Clone, Debug)]
struct PendingQueue {
    name: String,
    is_parent: bool,
}

impl QueueTree {
    #[inline]
    pub(crate) fn root(&self) -> QueueId {
        self.queues.root()
    }

    #[inline]
    pub(crate) fn queues(&self) -> &SlotMap<QueueId, FSQueue> {
        self.queues.all()
    }

    /// The capacity of the whole cluster.
    #[inline]
    pub(crate) fn cluster(&self) -> &Resources {
        self.queues.cluster()
    }

    /// How this queue's policy compares amounts.
    #[inline]
    pub(crate) fn calculator(&self, id: QueueId) -> Calculator<'_> {
        Calculator { policy: self[id].order().policy, cluster: self.cluster() }
    }

    pub(crate) fn depth(&self) -> usize {
        self.depth
    }

    /// By full name.
    pub(crate) fn find(&self, name: &str) -> Option<QueueId> {
        self.by_name.get(name).copied()
    }

    /// The queue itself, then each ancestor up to the root.
    pub(crate) fn ancestors(&self, id: QueueId) -> impl Iterator<Item = (QueueId, &FSQueue)> {
        std::iter::successors(Some(id), |&id| self[id].parent).map(|id| (id, &self[id]))
    }

    /// The queue and all beneath it, depth first and by name.
    pub(crate) fn subtree(&self, id: QueueId) -> impl Iterator<Item = (QueueId, &FSQueue)> {
        self.queues.subtree(id)
    }

    /// A queue's share if every queue were active.
    pub(crate) fn steady_share(&self, id: QueueId) -> &Resources {
        self.steady.get(&self.queues, id)
    }

    /// Whatever makes or removes a queue, or changes limits, policies or the cluster, sees to the steady shares.
    #[cfg(feature = "sim")]
    pub(crate) fn revision(&self) -> u64 {
        self.steady.revision
    }

    /// Only for a leaf.
    #[inline]
    pub(crate) fn leaf(&self, id: QueueId) -> &FSLeafQueue {
        match &self[id].kind {
            Kind::Leaf(leaf) => leaf,
            Kind::Parent(_) => unreachable!("applications are in leaves"),
        }
    }

    #[inline]
    pub(crate) fn app(&self, location: AppLocation) -> &FSAppAttempt {
        self.leaf(location.queue).app(location.slot)
    }

    /// Changes an application, and re-indexes it and each queue above it.
    #[inline]
    pub(crate) fn change_app<R>(&mut self, location: AppLocation, change: impl FnOnce(&mut FSAppAttempt) -> R) -> R {
        let change_in_leaf = |queue: &mut FSQueue| {
            queue.leaf_mut().change(location.slot, |app| {
                let before = app.usage.clone();
                (change(app), &app.usage - &before)
            })
        };
        let carry_usage = |queue: &mut FSQueue, (_, gain): &(R, Resources)| queue.usage += gain;
        self.queues.change(location.queue, change_in_leaf, carry_usage).0
    }

    pub(crate) fn insert_app(&mut self, queue: QueueId, app: FSAppAttempt, runnability: Runnability) -> AppLocation {
        let carry = add_totals(app.usage.clone(), i32::from(runnability == Runnability::Runnable));
        let slot = self.queues.change(queue, |queue| queue.leaf_mut().insert(app, runnability), carry);
        AppLocation { queue, slot }
    }

    pub(crate) fn remove_app(&mut self, location: AppLocation) -> FSAppAttempt {
        let app = self.app(location);
        let carry = add_totals(&Resources::ZERO - &app.usage, -i32::from(app.is_runnable()));
        self.queues.change(location.queue, |queue| queue.leaf_mut().remove(location.slot), carry)
    }

    /// Only for an application that is not runnable.
    pub(crate) fn make_runnable(&mut self, location: AppLocation) {
        let admit = |queue: &mut FSQueue| queue.leaf_mut().set_runnability(location.slot, Runnability::Runnable);
        self.queues.change(location.queue, admit, add_totals(Resources::ZERO, 1));
    }

    pub(crate) fn add_master_usage(&mut self, leaf: QueueId, gain: &Resources) {
        self.queues.change(leaf, |queue| queue.master_usage += gain, |_, ()| {});
    }

    /// Counts usage that belongs to no known application, for the root alone.
    #[cfg(feature = "cli")]
    pub(crate) fn add_unowned_usage(&mut self, gain: &Resources) {
        self.queues.change(self.root(), |root| root.usage += gain, |_, ()| {});
    }

    /// Accepts the present usage of a leaf and its ancestors, even if it is over their maxima.
    pub(crate) fn tolerate_usage(&mut self, leaf: QueueId) {
        self.queues.change(leaf, |_| {}, |queue, ()| queue.tolerated_usage.clone_from(&queue.usage));
    }

    /// `None` until the request has had a scheduling opportunity.
    #[inline]
    pub(crate) fn delay_state(&self, location: AppLocation, key: RequestKey) -> Option<DelayState> {
        self.leaf(location.queue).delay_state(location.slot, key)
    }

    #[inline]
    pub(crate) fn set_delay_state(&mut self, location: AppLocation, key: RequestKey, state: DelayState) {
        self.queues.set_delay_state(location.queue, location.slot, key, state);
    }

    /// Counts one scheduling opportunity for every member of a class.
    pub(crate) fn batch_opportunity(&mut self, leaf: QueueId, class: u32, rule: DelayRule) {
        self.has_batched_opportunities = true;
        self.queues.batch_opportunity(leaf, class, rule);
    }

    /// Takes a new size of the cluster. Percentage maxima follow at once, and keys when they are next read.
    pub(crate) fn resize(&mut self, cluster: Resources) {
        let queues = self.queues.restructure();
        if std::mem::take(&mut self.has_batched_opportunities) {
            for queue in queues.values_mut().filter(|queue| queue.leaf().is_some()) {
                queue.leaf_mut().delay_counters().apply_all_batched();
            }
        }
        for &id in &self.with_relative_maximum {
            let queue = &mut queues[id];
            queue.maximum = queue.limits.maximum_in(&cluster, self.resource_count);
            queue.tolerated_usage = queue.usage.clone();
        }
        self.queues.set_cluster(cluster);
        self.steady.invalidate();
    }

    /// For tests that damage a queue on purpose.
    #[cfg(test)]
    pub(crate) fn bypass_door(&mut self, id: QueueId) -> &mut FSQueue {
        self.queues.bypass(id)
    }
}

/// Adds usage and runnable applications to each queue from a leaf up to the root.
fn add_totals<R>(usage: Resources, runnable: i32) -> impl FnMut(&mut FSQueue, &R) {
    let mut has_child_changed_activity = false;
    move |queue, _| {
        // Only a child with a runnable application gets a share.
        if has_child_changed_activity {
            queue.parent_mut().must_divide = true;
        }
        let was_active = queue.runnable > 0;
        queue.usage += &usage;
        queue.runnable = queue.runnable.saturating_add_signed(runnable);
        has_child_changed_activity = was_active != (queue.runnable > 0);
    }
}

impl std::ops::Index<QueueId> for QueueTree {
    type Output = FSQueue;

    #[inline]
    fn index(&self, id: QueueId) -> &FSQueue {
        &self.queues.all()[id]
    }
}
