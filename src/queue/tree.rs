//! The tree of queues, and the door that carries an application's change up to the root.

use std::collections::BTreeMap;
use std::sync::Arc;

use slotmap::SlotMap;

use super::app::{FSAppAttempt, Slot, Standing};
use super::common::{Kind, Queue};
use super::leaf::{FSLeafQueue, Terms};
use super::notes::{Notes, Patience};
use super::steady::SteadyShares;
use crate::config::Limit;
use crate::model::{Millis, QueueId, RequestKey, Resources};
use crate::policy::{Order, Policy};

/// Where an application is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Seat {
    pub(crate) queue: QueueId,
    pub(crate) slot: Slot,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct QueueTree {
    pub(super) queues: SlotMap<QueueId, Queue>,
    pub(super) root: QueueId,
    pub(super) by_name: BTreeMap<String, QueueId>,
    pub(super) cluster: Resources,
    pub(super) resource_count: usize,
    /// The most levels that the tree has had.
    pub(super) depth: usize,
    /// Policies by the name of the subtree that they order.
    pub(super) custom_policies: BTreeMap<String, Arc<dyn Policy>>,
    /// Declared queues that wait for one of the other kind to empty, oldest first. `true` is a parent.
    pub(super) pending: Vec<(String, bool)>,
    pub(super) steady: SteadyShares,
    /// The queues whose maxima follow the cluster.
    pub(super) relative: Vec<QueueId>,
    /// Whether the parents' indexes are out of date. Any burst of changes to the cluster or to the
    /// tree's structure then costs one rebuild.
    pub(super) is_unsettled: bool,
    /// Whether the next tick must visit every queue.
    pub(super) is_all_changed: bool,
    /// Whether any leaf may have counted offers by class since the cluster last changed.
    pub(super) has_tallies: bool,
}

impl QueueTree {
    #[inline]
    pub(crate) fn root(&self) -> QueueId {
        self.root
    }

    #[inline]
    pub(crate) fn queues(&self) -> &SlotMap<QueueId, Queue> {
        &self.queues
    }

    #[inline]
    pub(crate) fn cluster(&self) -> &Resources {
        &self.cluster
    }

    /// For tests that damage the books on purpose.
    #[cfg(test)]
    pub(crate) fn queue_mut(&mut self, id: QueueId) -> &mut Queue {
        &mut self.queues[id]
    }

    pub(crate) fn depth(&self) -> usize {
        self.depth
    }

    /// By full name.
    pub(crate) fn find(&self, name: &str) -> Option<QueueId> {
        self.by_name.get(name).copied()
    }

    /// The queue, then each ancestor up to the root.
    pub(crate) fn lineage(&self, id: QueueId) -> impl Iterator<Item = (QueueId, &Queue)> {
        std::iter::successors(Some(id), |&id| self[id].parent).map(|id| (id, &self[id]))
    }

    /// The queue and all beneath it, depth first and by name.
    pub(crate) fn subtree(&self, id: QueueId) -> impl Iterator<Item = (QueueId, &Queue)> {
        let mut ahead = vec![id];
        std::iter::from_fn(move || {
            let id = ahead.pop()?;
            ahead.extend(self[id].children().iter().rev());
            Some((id, &self[id]))
        })
    }

    #[inline]
    pub(crate) fn leaf(&self, id: QueueId) -> &FSLeafQueue {
        match &self[id].kind {
            Kind::Leaf(leaf) => leaf,
            Kind::Parent(_) => unreachable!("applications sit in leaves"),
        }
    }

    #[inline]
    fn leaf_mut(&mut self, id: QueueId) -> &mut FSLeafQueue {
        match &mut self.queues[id].kind {
            Kind::Leaf(leaf) => leaf,
            Kind::Parent(_) => unreachable!("applications sit in leaves"),
        }
    }

    #[inline]
    pub(crate) fn app(&self, seat: Seat) -> &FSAppAttempt {
        self.leaf(seat.queue).app(seat.slot)
    }

    #[inline]
    pub(crate) fn notes_mut(&mut self, seat: Seat) -> &mut Notes {
        self.leaf_mut(seat.queue).notes_mut(seat.slot)
    }

    /// The door: changes an application, and re-indexes it and each queue above it.
    #[inline]
    pub(crate) fn change<R>(&mut self, seat: Seat, change: impl FnOnce(&mut FSAppAttempt) -> R) -> R {
        let (result, gain) = self.leaf_mut(seat.queue).change(seat.slot, |app| {
            let before = app.usage.clone();
            (change(app), &app.usage - &before)
        });
        self.carry_up(seat.queue, &gain);
        result
    }

    pub(crate) fn insert_app(&mut self, queue: QueueId, app: FSAppAttempt, standing: Standing) -> Seat {
        let gain = app.usage.clone();
        let slot = self.leaf_mut(queue).insert(app, standing);
        self.count_runnable(queue, i32::from(standing == Standing::Runnable));
        self.carry_up(queue, &gain);
        Seat { queue, slot }
    }

    pub(crate) fn remove_app(&mut self, seat: Seat) -> FSAppAttempt {
        self.count_runnable(seat.queue, -i32::from(self.app(seat).standing == Standing::Runnable));
        let app = self.leaf_mut(seat.queue).remove(seat.slot);
        self.carry_up(seat.queue, &(&Resources::ZERO - &app.usage));
        app
    }

    /// Lets a waiting application run.
    pub(crate) fn admit(&mut self, seat: Seat) {
        self.leaf_mut(seat.queue).set_standing(seat.slot, Standing::Runnable);
        self.count_runnable(seat.queue, 1);
        self.carry_up(seat.queue, &Resources::ZERO);
    }

    #[inline]
    pub(crate) fn patience(&self, seat: Seat, key: RequestKey) -> Option<Patience> {
        self.leaf(seat.queue).patience(seat.slot, key)
    }

    #[inline]
    pub(crate) fn set_patience(&mut self, seat: Seat, key: RequestKey, patience: Patience) {
        self.leaf_mut(seat.queue).set_patience(seat.slot, key, patience);
    }

    pub(crate) fn count_for_class(&mut self, leaf: QueueId, class: u32, terms: Terms) {
        self.has_tallies = true;
        self.leaf_mut(leaf).count_for_class(class, terms);
    }

    pub(crate) fn add_master_usage(&mut self, leaf: QueueId, gain: &Resources) {
        self.queues[leaf].master_usage += gain;
        self.carry_up(leaf, &Resources::ZERO);
    }

    /// Counts usage that belongs to no known application, for the root alone.
    #[cfg(feature = "cli")]
    pub(crate) fn add_unowned_usage(&mut self, gain: &Resources) {
        self.carry_up(self.root, gain);
    }

    /// Accepts the present usage of a leaf and its ancestors, even if it is over their maxima.
    pub(crate) fn excuse_usage(&mut self, leaf: QueueId) {
        let mut next = Some(leaf);
        while let Some(queue) = next.map(|id| &mut self.queues[id]) {
            (queue.excused, next) = (queue.usage.clone(), queue.parent);
        }
    }

    pub(crate) fn set_last_at_min_share(&mut self, leaf: QueueId, time: Millis) {
        self.queues[leaf].last_at_min_share = time;
    }

    /// For the naive engine, which keeps no index: stores a tick's results and nothing more.
    pub(crate) fn overwrite(&mut self, id: QueueId, demand: Resources, fair_share: Resources) {
        (self.queues[id].demand, self.queues[id].fair_share) = (demand, fair_share);
    }

    /// For the naive engine: stores one application's demand.
    pub(crate) fn overwrite_app_demand(&mut self, seat: Seat, demand: Resources) {
        self.leaf_mut(seat.queue).take_snapshot(seat.slot, demand);
    }

    #[inline]
    fn carry_up(&mut self, mut id: QueueId, gain: &Resources) {
        loop {
            let queue = &mut self.queues[id];
            queue.usage += gain;
            let was_changed = std::mem::replace(&mut queue.is_changed, true);
            let Some(above) = queue.parent else { return };
            if !was_changed && let Kind::Parent(parent) = &mut self.queues[above].kind {
                parent.changed.push(id);
            }
            if !self.is_unsettled {
                self.refile_child(above, id);
            }
            id = above;
        }
    }

    /// Only queues with a runnable application get a share, so the first and last change the division.
    fn count_runnable(&mut self, leaf: QueueId, gain: i32) {
        let (mut next, mut has_child_flipped) = (Some(leaf), false);
        while let Some(queue) = next.map(|id| &mut self.queues[id]) {
            if let Kind::Parent(parent) = &mut queue.kind {
                parent.must_divide |= has_child_flipped;
            }
            let was_active = queue.runnable > 0;
            queue.runnable = queue.runnable.saturating_add_signed(gain);
            (next, has_child_flipped) = (queue.parent, was_active != (queue.runnable > 0));
        }
    }

    /// Takes a new size of the cluster. Only percentage maxima follow at once.
    pub(crate) fn resize(&mut self, cluster: Resources) {
        if std::mem::take(&mut self.has_tallies) {
            for queue in self.queues.values_mut() {
                if let Kind::Leaf(leaf) = &mut queue.kind {
                    leaf.close_tally();
                }
            }
        }
        self.cluster = cluster;
        for &id in &self.relative {
            let queue = &mut self.queues[id];
            queue.maximum = queue.limits.maximum_in(&self.cluster, self.resource_count);
            queue.excused = queue.usage.clone();
        }
        self.steady.invalidate();
        self.unsettle();
    }

    pub(crate) fn is_settled(&self) -> bool {
        !self.is_unsettled
    }

    pub(super) fn unsettle(&mut self) {
        (self.is_unsettled, self.is_all_changed) = (true, true);
    }

    pub(super) fn list_relative(&mut self) {
        let relative = self.queues.iter().filter(|(_, queue)| matches!(queue.limits.maximum, Limit::Fractions(_)));
        self.relative = relative.map(|(id, _)| id).collect();
    }

    /// Rebuilds what changes to the cluster or the structure have left out of date. Orders and
    /// needs may be read only after this.
    #[inline]
    pub(crate) fn settle(&mut self) {
        if std::mem::take(&mut self.is_unsettled) {
            self.settle_subtree(self.root);
        }
    }

    fn settle_subtree(&mut self, id: QueueId) {
        match &mut self.queues[id].kind {
            Kind::Leaf(leaf) => {
                leaf.note_cluster(&self.cluster);
                leaf.settle();
            }
            Kind::Parent(parent) => parent.reset(Order { cluster: self.cluster.clone(), ..parent.order().clone() }),
        }
        for rank in 0..self[id].children().len() {
            let child = self[id].children()[rank];
            self.settle_subtree(child);
            (self.queues[child].rank, self.queues[child].is_unranked) = (rank as u32, false);
            self.refile_child(id, child);
        }
    }

    #[inline]
    pub(super) fn refile_child(&mut self, above: QueueId, id: QueueId) {
        let need = self[id].need();
        if matches!(&self[above].kind, Kind::Parent(parent) if parent.must_refile(need))
            && let Some([child, Queue { kind: Kind::Parent(parent), .. }]) = self.queues.get_disjoint_mut([id, above])
        {
            parent.refile(child, need);
        }
    }
}

impl std::ops::Index<QueueId> for QueueTree {
    type Output = Queue;

    #[inline]
    fn index(&self, id: QueueId) -> &Queue {
        &self.queues[id]
    }
}
