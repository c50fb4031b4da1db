//! The only way to read an order or a summary from outside `queue`.

use super::QueueTree;
use crate::model::QueueId;
use crate::queue::app::AppSlot;
use crate::queue::fs_queue::FSQueue;
use crate::queue::leaf::FSLeafQueue;
use crate::queue::leaf::filter::ClassFilter;
use crate::queue::leaf::index::Cursor;
use crate::queue::offer::Offer;
use crate::queue::parent::{ChildWalk, FSParentQueue};
use crate::queue::summary::{LeafSummary, SubtreeSummary};

/// A tree whose indexes are up to date. It borrows the tree, so they stay so while it lives.
#[derive(Clone, Copy)]
pub(crate) struct Orders<'a>(&'a QueueTree);

impl<'a> Orders<'a> {
    /// Rebuilds the indexes if they are stale, and lends the tree's owner back for reading.
    #[inline]
    pub(crate) fn refreshed<T: AsRef<QueueTree> + AsMut<QueueTree>>(owner: &'a mut T) -> (&'a T, Self) {
        owner.as_mut().queues.rebuild_if_stale();
        let owner: &T = owner;
        (owner, Self(owner.as_ref()))
    }

    /// For a caller that may not change the tree.
    pub(crate) fn unless_stale(tree: &'a QueueTree) -> Option<Self> {
        (!tree.queues.is_stale()).then_some(Self(tree))
    }

    /// The members of a leaf's demand set that the filter selects, in policy order. This stands for
    /// `FSLeafQueue.fetchAppsWithDemand`.
    #[inline]
    pub(crate) fn apps<'b>(
        self,
        leaf: &'b FSLeafQueue,
        cursor: &'b mut Cursor,
        filter: &'b impl ClassFilter,
    ) -> impl Iterator<Item = AppSlot> + 'b {
        leaf.walk(cursor, filter)
    }

    /// Passes `try_child` the children that the offer may affect, in policy order, until it returns
    /// something. This stands for the sort in `FSParentQueue.assignContainer`.
    #[inline]
    pub(crate) fn find_child<R>(
        self,
        parent: &FSParentQueue,
        space: &mut ChildWalk,
        offer: &Offer<'_>,
        try_child: impl FnMut(QueueId) -> Option<R>,
    ) -> Option<R> {
        parent.find(space, offer, |child| self.0[child].contender(self.0.cluster()), try_child)
    }

    /// All the children in policy order, by a sort.
    pub(crate) fn sorted_children(self, parent: &FSParentQueue) -> Vec<QueueId> {
        parent.sorted_children(|child| self.0[child].contender(self.0.cluster()))
    }

    /// The children that could use some offer, in policy order, each with the summary stored for it.
    pub(crate) fn indexed_children(self, parent: &FSParentQueue) -> Vec<(QueueId, SubtreeSummary)> {
        parent.indexed_children(|child| self.0[child].contender(self.0.cluster()))
    }

    #[inline]
    pub(crate) fn summary(self, queue: &FSQueue) -> SubtreeSummary {
        queue.summary()
    }

    /// Whether a member of the leaf's demand set awaits its master.
    #[inline]
    pub(crate) fn has_awaited_masters(self, leaf: &FSLeafQueue) -> bool {
        !leaf.summary().masters.is_empty()
    }

    /// A leaf's summary as its index has it, and as one built afresh would.
    pub(crate) fn stored_and_recomputed_summary(self, leaf: &FSLeafQueue) -> [LeafSummary; 2] {
        [leaf.summary(), leaf.recomputed_summary()]
    }
}

impl AsRef<Self> for QueueTree {
    fn as_ref(&self) -> &Self {
        self
    }
}

impl AsMut<Self> for QueueTree {
    fn as_mut(&mut self) -> &mut Self {
        self
    }
}
