//! A parent queue: its children, kept in policy order.

use slotmap::SlotMap;

use super::common::Queue;
use super::need::Need;
use super::sieve::Offer;
use super::{ByWidth, either_width};
use crate::demand::{DemandSet, ROOT, Summary, Walk};
use crate::model::{QueueId, Resources};
use crate::policy::Order;
use crate::policy::key::{Narrow, SortKey, Wide, is_needy_under_drf, is_unranked};

/// Reusable space for walking one parent's children.
#[derive(Clone, Debug, Default)]
pub(crate) struct ChildWalk {
    narrow: Walk<Narrow>,
    wide: Walk<Wide>,
}

#[derive(Clone, Debug)]
pub(crate) struct FSParentQueue {
    order: Order,
    /// By name, so that a child's slot is also its last tie-break.
    pub(super) children: Vec<QueueId>,
    /// The children that have a need. The others could use no offer.
    index: ByWidth<DemandSet<Narrow, Need>, DemandSet<Wide, Need>>,
    /// How many of those no key can place. See [`is_unranked`].
    unranked: u32,
    /// The children that the next tick must visit.
    pub(super) changed: Vec<QueueId>,
    /// The sum of the children's demands.
    pub(super) demand: Resources,
    /// Whether the next tick must divide the share again.
    pub(super) must_divide: bool,
}

impl FSParentQueue {
    pub(super) fn new(order: Order) -> Self {
        Self {
            order,
            children: Vec::new(),
            index: ByWidth::Narrow(DemandSet::default()),
            unranked: 0,
            changed: Vec::new(),
            demand: Resources::ZERO,
            must_divide: true,
        }
    }

    #[inline]
    pub(super) fn order(&self) -> &Order {
        &self.order
    }

    pub(super) fn children(&self) -> &[QueueId] {
        &self.children
    }

    /// Empties the index, after which every child must be filed again.
    pub(super) fn reset(&mut self, order: Order) {
        self.index =
            if order.is_wide() { ByWidth::Wide(Box::default()) } else { ByWidth::Narrow(DemandSet::default()) };
        (self.order, self.unranked) = (order, 0);
    }

    /// Whether a child that has changed, and now has this need, must be filed again. An only child
    /// is first whatever its key.
    #[inline]
    pub(super) fn must_refile(&self, need: Need) -> bool {
        self.children.len() > 1 || need != self.need()
    }

    /// Brings one child's key and need up to date, in O(log n).
    pub(super) fn refile(&mut self, child: &mut Queue, need: Need) {
        let contender = child.contender(&self.order.cluster);
        either_width!(&mut self.index, index => {
            let key = if need.is_empty() { SortKey::LAST } else { SortKey::of_queue(&self.order, &contender, child.rank) };
            index.set_key(child.rank, key);
            index.set_summary(child.rank, need);
        });
        let is_unranked = is_unranked(&self.order, &contender) && !need.is_empty();
        self.unranked = self.unranked + u32::from(is_unranked) - u32::from(child.is_unranked);
        child.is_unranked = is_unranked;
    }

    #[inline]
    pub(super) fn need(&self) -> Need {
        either_width!(&self.index, index => index.summary(ROOT))
    }

    /// Passes `visit` the children that might use the offer, in policy order, until it returns
    /// something.
    #[inline]
    pub(crate) fn find<R>(
        &self,
        queues: &SlotMap<QueueId, Queue>,
        space: &mut ChildWalk,
        offer: &Offer<'_>,
        mut visit: impl FnMut(QueueId) -> Option<R>,
    ) -> Option<R> {
        if let [only] = self.children[..] {
            return if offer.may_meet(self.need()) { visit(only) } else { None };
        }
        if self.unranked > 0 {
            let mut hopeful =
                self.sorted_children(queues).into_iter().filter(|&child| offer.may_meet(queues[child].need()));
            return hopeful.find_map(visit);
        }
        let visit_slot = |slot: u32| visit(self.children[slot as usize]);
        match &self.index {
            ByWidth::Narrow(index) => space.narrow.find(index, |need| offer.may_meet(need), visit_slot),
            ByWidth::Wide(index) => space.wide.find(index, |need| offer.may_meet(need), visit_slot),
        }
    }

    /// The children in the index, in the order in which they are offered a node, each with its stored need.
    pub(crate) fn filed_children(&self, queues: &SlotMap<QueueId, Queue>) -> Vec<(QueueId, Need)> {
        let mut filed = Vec::new();
        either_width!(&self.index, index => Walk::default().find(index, |need| need != Need::EMPTY, |slot| {
            filed.push((self.children[slot as usize], index.summary_of_slot(slot)));
            None::<()>
        }));
        if self.unranked > 0 {
            let sorted = self.sorted_children(queues);
            filed.sort_by_key(|&(child, _)| sorted.iter().position(|&other| other == child));
        }
        filed
    }

    /// All children in policy order, by a sort. Each unranked one goes before the first sibling
    /// that is not needy and has a later name. Wherever Hadoop's comparisons form an order at all,
    /// that is their order.
    #[cold]
    pub(crate) fn sorted_children(&self, queues: &SlotMap<QueueId, Queue>) -> Vec<QueueId> {
        let contender = |rank: u32| queues[self.children[rank as usize]].contender(&self.order.cluster);
        let (unranked, mut ranked): (Vec<u32>, Vec<u32>) =
            (0..self.children.len() as u32).partition(|&rank| is_unranked(&self.order, &contender(rank)));
        match self.index {
            ByWidth::Narrow(_) => {
                ranked.sort_by_cached_key(|&rank| Narrow::of_queue(&self.order, &contender(rank), rank))
            }
            ByWidth::Wide(_) => ranked.sort_by_cached_key(|&rank| Wide::of_queue(&self.order, &contender(rank), rank)),
        }
        let mut unranked = unranked.into_iter().peekable();
        let mut merged = Vec::with_capacity(self.children.len());
        for rank in ranked {
            if !is_needy_under_drf(&self.order, &contender(rank)) {
                merged.extend(std::iter::from_fn(|| unranked.next_if(|&earlier| earlier < rank)));
            }
            merged.push(rank);
        }
        merged.into_iter().chain(unranked).map(|rank| self.children[rank as usize]).collect()
    }
}
