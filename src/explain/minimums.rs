//! Minimums that leave a sibling next to no fair share.

use std::cmp::Reverse;

use ahash::AHashMap;

use super::obstacle::Obstacle;
use super::result::Reason;
use super::text::MOST_NAMED;
use crate::model::{QueueId, Resources};
use crate::queue::{FSQueue, QueueTree};

/// For each parent, the children that hold a share by their minimums, the largest first.
#[derive(Debug, Default)]
pub(super) struct Minimums(AHashMap<QueueId, Vec<QueueId>>);

impl Minimums {
    /// For the nearest queue to which its siblings' minimums leave a share of one such container at most.
    pub(super) fn crowding_out(&mut self, tree: &QueueTree, leaf: QueueId, size: &Resources) -> Option<Reason> {
        tree.ancestors(leaf).find_map(|(id, queue)| {
            let parent = queue.parent?;
            let children = self.0.entry(parent).or_insert_with(|| with_minimums(tree, parent));
            let siblings = || children.iter().filter(|&&child| child != id).map(|&child| &tree[child]);
            let (whole, claimed) = (&tree[parent].fair_share, siblings().map(claim).reduce(|sum, more| &sum + &more)?);
            let is_crowded = |(index, needed): (usize, i64)| {
                let left = queue.fair_share.get(index).max(whole.get(index).saturating_sub(claimed.get(index)));
                needed > 0 && left <= needed && needed < whole.get(index)
            };
            let obstacle = || Obstacle::MinimumsFill {
                queue: queue.name.clone(),
                fair_share: queue.fair_share.clone(),
                siblings: siblings().take(MOST_NAMED + 1).map(|sibling| sibling.name.clone()).collect(),
            };
            size.iter().enumerate().any(is_crowded).then(obstacle).map(Reason::soft)
        })
    }
}

/// An idle queue has no share, and so claims nothing.
fn claim(queue: &FSQueue) -> Resources {
    queue.limits.minimum.min(&queue.fair_share)
}

fn with_minimums(tree: &QueueTree, parent: QueueId) -> Vec<QueueId> {
    let mut children = tree[parent].children().to_vec();
    children.retain(|&child| !claim(&tree[child]).is_zero());
    children.sort_by_key(|&child| Reverse(claim(&tree[child]).memory()));
    children
}
