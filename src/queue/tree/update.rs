//! The first half of a tick: new demands and fair shares, for what changed since the last one.
//!
//! Hadoop's `FairScheduler.update` calls `updateDemand` and then `update` on every queue.

use super::AppLocation;
use super::QueueTree;
use super::division::Division;
use crate::model::{QueueId, Resources};
use crate::queue::fs_queue::FSQueue;

impl QueueTree {
    /// Whether a tick would find anything to do.
    pub(crate) fn has_changed(&self) -> bool {
        self.queues.is_all_changed() || self[self.root()].is_changed
    }

    /// Passes `visited` each leaf that changed, or whose share did.
    pub(crate) fn update(&mut self, visited: &mut impl FnMut(QueueId)) {
        if self.has_changed() {
            self.queues.rebuild_if_stale();
            self.update_queue(self.root(), self.cluster().clone(), visited);
            self.queues.clear_all_changed();
        }
    }

    pub(crate) fn update_queue(&mut self, id: QueueId, share: Resources, visited: &mut impl FnMut(QueueId)) {
        if self[id].leaf().is_none() {
            return self.update_parent(id, share, visited);
        }
        self.queues.store_update(id, |queue| {
            queue.leaf_mut().update(&share);
            let demand = queue.leaf_mut().demand().clone();
            (queue.demand, queue.fair_share, queue.is_changed) = (demand.min(&queue.maximum), share, false);
        });
        visited(id);
    }

    fn update_parent(&mut self, id: QueueId, share: Resources, visited: &mut impl FnMut(QueueId)) {
        let is_all_changed = self.queues.is_all_changed();
        let (mut changed, mut demand, must_divide) = self.queues.store_update(id, |queue| {
            let has_share_moved = queue.fair_share != share;
            (queue.fair_share, queue.is_changed) = (share, false);
            let parent = queue.parent_mut();
            let must_divide = std::mem::take(&mut parent.must_divide) || has_share_moved || is_all_changed;
            (std::mem::take(&mut parent.changed), parent.demand.clone(), must_divide)
        });
        let mut update_child = |tree: &mut Self, child: QueueId, share: Resources| {
            demand -= &tree[child].demand;
            tree.update_queue(child, share, visited);
            demand += &tree[child].demand;
        };
        if must_divide {
            for (child, share) in self.divide(id) {
                update_child(self, child, share);
            }
        } else {
            for &child in &changed {
                update_child(self, child, self[child].fair_share.clone());
            }
        }
        changed.clear();
        self.queues.store_update(id, |queue| {
            // Hadoop's parents report no demand for custom resources.
            let capped = demand.min(&queue.maximum);
            queue.demand = Resources::new(capped.memory(), capped.vcores());
            let parent = queue.parent_mut();
            (parent.changed, parent.demand) = (changed, demand);
        });
    }

    /// Divides a parent's share among the children that have a runnable application. Returns the new
    /// share of each child that the tick must visit.
    fn divide(&self, id: QueueId) -> Vec<(QueueId, Resources)> {
        let (queue, is_active) = (&self[id], |child: &FSQueue| child.runnable > 0);
        let children = || queue.children().iter().map(|&child| (child, &self[child]));
        let active: Vec<&FSQueue> = children().map(|(_, child)| child).filter(|child| is_active(child)).collect();
        let division = Division::new(queue, &queue.fair_share, &active);
        let to_visit = children().filter_map(|(id, child)| {
            let old = &child.fair_share;
            let share = if is_active(child) { division.share_of(child, old) } else { division.no_share(old) };
            (share != *old || child.is_changed || self.queues.is_all_changed()).then_some((id, share))
        });
        to_visit.collect()
    }

    /// For the naive engine, which works out a queue's demand and share itself.
    pub(crate) fn set_demand_and_share(&mut self, id: QueueId, demand: Resources, fair_share: Resources) {
        self.queues.store_update(id, |queue| (queue.demand, queue.fair_share) = (demand, fair_share));
    }

    /// For the naive engine, which works out an application's demand itself.
    pub(crate) fn set_app_demand(&mut self, location: AppLocation, demand: Resources) {
        self.queues.store_update(location.queue, |queue| queue.leaf_mut().set_demand(location.slot, demand));
    }
}
