//! The queues, and the door through which they change.
//!
//! A parent's index holds a key and a summary for each child, so any change to a queue must reach its
//! parent. The fields here are private, and each way to a `&mut FSQueue` sees to that:
//!
//! | Method | For | Keeps the indexes right by |
//! |---|---|---|
//! | [`Queues::change`] | Grants, asks, arrivals and the like | Re-indexing the queue and each ancestor |
//! | [`Queues::store_update`] | The results of a tick | Re-indexing upward while a summary changes |
//! | [`Queues::restructure`] | New queues, limits and policies | Marking them stale, for one later rebuild |

use slotmap::SlotMap;

use crate::model::{QueueId, RequestKey, Resources};
use crate::queue::app::AppSlot;
use crate::queue::delay::{DelayRule, DelayState};
use crate::queue::fs_queue::{FSQueue, Kind};
use crate::queue::parent::ChildPosition;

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
        for slot in 0..self.all[id].children().len() {
            let child = self.all[id].children()[slot];
            self.rebuild(child);
            self.all[child].position = ChildPosition::new(slot);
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
