//! The tick: new demands and fair shares, for what changed since the last one.

use super::common::{Kind, Queue};
use super::parent::FSParentQueue;
use super::tree::QueueTree;
use crate::model::{QueueId, Resources};
use crate::policy::shares::level;

impl QueueTree {
    /// Whether a tick would find anything to do.
    pub(crate) fn has_changed(&self) -> bool {
        self.is_all_changed || self[self.root].is_changed
    }

    /// Refreshes the demands and shares of a settled tree, and names each leaf that it had reason to visit.
    pub(crate) fn tick(&mut self, visited: &mut impl FnMut(QueueId)) {
        if self.has_changed() {
            self.queues[self.root].fair_share = self.cluster.clone();
            self.tick_subtree(self.root, visited);
            self.is_all_changed = false;
        }
    }

    fn tick_subtree(&mut self, id: QueueId, visited: &mut impl FnMut(QueueId)) {
        let queue = &mut self.queues[id];
        queue.is_changed = false;
        let parent = match &mut queue.kind {
            Kind::Parent(parent) => parent,
            Kind::Leaf(leaf) => {
                leaf.tick(&queue.fair_share);
                queue.demand = leaf.total_demand().min(&queue.maximum);
                return visited(id);
            }
        };
        let (mut changed, mut demand) = (std::mem::take(&mut parent.changed), parent.demand.clone());
        if std::mem::take(&mut parent.must_divide) || self.is_all_changed {
            self.divide(id, &mut changed);
        }
        for child in changed.drain(..) {
            demand -= &self[child].demand;
            self.tick_subtree(child, visited);
            demand += &self[child].demand;
            self.refile_child(id, child);
        }
        if let Queue { kind: Kind::Parent(parent), maximum, demand: reported, .. } = &mut self.queues[id] {
            // Hadoop's parents report no demand for custom resources.
            *reported = Resources::new(demand.memory().min(maximum.memory()), demand.vcores().min(maximum.vcores()));
            (parent.changed, parent.demand) = (changed, demand);
        }
    }

    /// Divides a parent's share among its active children, and lists those whose share moves.
    fn divide(&mut self, id: QueueId, changed: &mut Vec<QueueId>) {
        let queue = &self[id];
        let active: Vec<&Queue> =
            queue.children().iter().map(|&child| &self[child]).filter(|child| child.runnable > 0).collect();
        let levels = levels(queue, &queue.fair_share, &active);
        for rank in 0..queue.children().len() {
            let child_id = self[id].children()[rank];
            let child = &mut self.queues[child_id];
            let mut has_moved = self.is_all_changed;
            for (index, &level) in levels.iter().enumerate() {
                let share = if child.runnable > 0 { child.claim(index).share_at(level) } else { 0 };
                has_moved |= share != child.fair_share.get(index);
                child.fair_share.set(index, share);
            }
            if let Kind::Parent(FSParentQueue { must_divide, .. }) = &mut child.kind {
                *must_divide |= has_moved;
            }
            if has_moved && !std::mem::replace(&mut child.is_changed, true) {
                changed.push(child_id);
            }
        }
    }
}

/// For each resource that a parent's policy divides, the level at which these children use `total`.
pub(super) fn levels(parent: &Queue, total: &Resources, children: &[&Queue]) -> Vec<f64> {
    let level_of = |index: usize| {
        let claims: Vec<_> = children.iter().map(|child| (child.claim(index), 1)).collect();
        level(claims.iter().copied(), total.get(index))
    };
    (0..parent.order().divided_resources()).map(level_of).collect()
}
