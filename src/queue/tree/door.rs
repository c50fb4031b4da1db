//! The queues, and the door through which they change.
//!
//! A parent's index holds a key and a summary for each child, so any change to a queue must reach its
//! parent. The fields here are private, and each way to a `&mut FSQueue` sees to that:
//!
//! | Method | For | Keeps the indexes right by |
//! |---|---|---|
//! | [`Queues::change`] | Grants, asks, arrivals and the like | Re-indexing the queue and each ancestor |
//! | [`Queues::store_update`] | The results of a tick | Re-indexing upward while a summary changes |
//! | [`Queues::insert`], [`Queues::remove`] | Queues that come and go | Giving or freeing a slot in the parent |
//! | [`Queues::restructure`] | New limits and policies | Marking them stale, for one later rebuild |

use slotmap::SlotMap;

use crate::demand::Summary;
use crate::model::{QueueId, RequestKey, Resources};
use crate::queue::app::AppSlot;
use crate::queue::delay::{DelayRule, DelayState};
use crate::queue::fs_queue::{FSQueue, Kind};
use crate::queue::parent::ChildPosition;
use crate::queue::summary::SubtreeSummary;

#[derive(Clone, Debug)]
pub(super) struct Queues {
    all: SlotMap<QueueId, FSQueue>,
    root: QueueId,
    cluster: Resources,
    /// Whether the indexes await a rebuild. A burst of changes to the cluster or the tree then costs one.
    is_stale: bool,
    /// Whether the next tick must visit every queue.
    is_all_changed: bool,
}

impl Queues {
    pub(super) fn new(root: FSQueue) -> Self {
        let mut all = SlotMap::with_key();
        let root = all.insert(root);
        Self { all, root, cluster: Resources::ZERO, is_stale: true, is_all_changed: true }
    }

    /// Applies `change` to a queue, then `carry` to it and each ancestor. Each is re-indexed, and
    /// listed for the next tick.
    #[inline]
    pub(super) fn change<R>(
        &mut self,
        mut id: QueueId,
        change: impl FnOnce(&mut FSQueue) -> R,
        mut carry: impl FnMut(&mut FSQueue, &R),
    ) -> R {
        let mut queue = &mut self.all[id];
        let result = change(queue);
        loop {
            carry(queue, &result);
            let was_changed = std::mem::replace(&mut queue.is_changed, true);
            let Some(parent) = queue.parent else { return result };
            self.reindex(id, parent);
            queue = &mut self.all[parent];
            if !was_changed {
                queue.parent_mut().changed.push(id);
            }
            id = parent;
        }
    }

    /// Changes a queue's demand, share or list of changes, without listing it for another tick.
    pub(super) fn store_update<R>(&mut self, mut id: QueueId, change: impl FnOnce(&mut FSQueue) -> R) -> R {
        let result = change(&mut self.all[id]);
        while let Some(parent) = self.all[id].parent {
            let before = self.all[parent].parent_mut().summary();
            self.reindex(id, parent);
            if self.all[parent].parent_mut().summary() == before {
                break;
            }
            id = parent;
        }
        result
    }

    /// Adds an empty queue at this index among its parent's children.
    pub(super) fn insert(&mut self, queue: FSQueue, parent: QueueId, index: usize) -> QueueId {
        let siblings = self.all[parent].children();
        let by_name = |&sibling: &QueueId| self.all[sibling].position.by_name;
        let (before, after) =
            (siblings[..index].last().map_or(0, by_name), siblings.get(index).map_or(u32::MAX, by_name));
        let only_child = if let [only] = *siblings { Some(only) } else { None };
        // With no gap left, a rebuild numbers the children afresh.
        self.is_stale |= after.saturating_sub(before) < 2;
        let id = self.all.insert(queue);
        let slot = self.all[parent].parent_mut().insert(index, id);
        self.all[id].position = ChildPosition::new(slot, before.midpoint(after));
        // An only child's key was not kept up to date.
        if let Some(sibling) = only_child {
            self.reindex(sibling, parent);
        }
        self.change(id, |_| {}, |_, ()| {});
        id
    }

    /// Takes out a queue that has no application beneath it, and returns it and all that were beneath it.
    pub(super) fn remove(&mut self, id: QueueId, parent: QueueId) -> Vec<FSQueue> {
        let subtree: Vec<QueueId> = self.subtree(id).map(|(id, _)| id).collect();
        let removed: Vec<FSQueue> = subtree.into_iter().filter_map(|id| self.all.remove(id)).collect();
        let (queue, cluster, is_stale) = (&removed[0], self.cluster.clone(), self.is_stale);
        let take_out = |parent: &mut FSQueue| {
            let parent = parent.parent_mut();
            if !is_stale {
                parent.reindex(queue.position, &queue.contender(&cluster), SubtreeSummary::EMPTY);
            }
            parent.remove(id);
            parent.demand -= &queue.demand;
        };
        self.change(parent, take_out, |_, ()| {});
        removed
    }

    /// Allows any change. No order can be read until the indexes have been rebuilt.
    pub(super) fn restructure(&mut self) -> &mut SlotMap<QueueId, FSQueue> {
        (self.is_stale, self.is_all_changed) = (true, true);
        &mut self.all
    }

    pub(super) fn set_cluster(&mut self, cluster: Resources) {
        self.restructure();
        self.cluster = cluster;
    }

    /// No index depends on it.
    #[inline]
    pub(super) fn set_delay_state(&mut self, leaf: QueueId, slot: AppSlot, key: RequestKey, state: DelayState) {
        self.all[leaf].leaf_mut().delay_counters().set_delay_state(slot, key, state);
    }

    /// No index depends on it.
    pub(super) fn batch_opportunity(&mut self, leaf: QueueId, class: u32, rule: DelayRule) {
        self.all[leaf].leaf_mut().delay_counters().batch_opportunity(class, rule);
    }

    #[inline]
    fn reindex(&mut self, id: QueueId, parent: QueueId) {
        if self.is_stale {
            return;
        }
        let summary = self.all[id].summary();
        if self.all[parent].parent_mut().must_reindex(summary)
            && let Some([child, parent]) = self.all.get_disjoint_mut([id, parent])
        {
            child.position = parent.parent_mut().reindex(child.position, &child.contender(&self.cluster), summary);
        }
    }

    #[inline]
    pub(super) fn rebuild_if_stale(&mut self) {
        if self.is_stale {
            self.is_stale = false;
            self.rebuild(self.root);
        }
    }

    fn rebuild(&mut self, id: QueueId) {
        match &mut self.all[id].kind {
            Kind::Leaf(leaf) => leaf.rekey(&self.cluster),
            Kind::Parent(parent) => parent.clear_index(),
        }
        let count = self.all[id].children().len() as u32;
        for index in 0..count {
            let child = self.all[id].children()[index as usize];
            self.rebuild(child);
            let position = &mut self.all[child].position;
            *position = ChildPosition::new(position.slot, u32::MAX / (count + 1) * (index + 1));
            self.reindex(child, id);
        }
    }

    pub(super) fn is_stale(&self) -> bool {
        self.is_stale
    }

    pub(super) fn is_all_changed(&self) -> bool {
        self.is_all_changed
    }

    /// For the tick, once it has visited every queue.
    pub(super) fn clear_all_changed(&mut self) {
        self.is_all_changed = false;
    }

    #[inline]
    pub(super) fn all(&self) -> &SlotMap<QueueId, FSQueue> {
        &self.all
    }

    #[inline]
    pub(super) fn root(&self) -> QueueId {
        self.root
    }

    #[inline]
    pub(super) fn cluster(&self) -> &Resources {
        &self.cluster
    }

    /// The queue and all beneath it, depth first and by name.
    pub(super) fn subtree(&self, id: QueueId) -> impl Iterator<Item = (QueueId, &FSQueue)> {
        let mut ahead = vec![id];
        std::iter::from_fn(move || {
            let id = ahead.pop()?;
            ahead.extend(self.all[id].children().iter().rev());
            Some((id, &self.all[id]))
        })
    }

    /// For tests that show what [`reference::check`](crate::reference::check) catches.
    #[cfg(test)]
    pub(super) fn bypass(&mut self, id: QueueId) -> &mut FSQueue {
        &mut self.all[id]
    }
}
