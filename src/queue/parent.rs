//! A parent queue: its children, kept in policy order.

use super::by_width::{ByWidth, either_width};
use super::offer::Offer;
use super::summary::SubtreeSummary;
use crate::demand::{Key, ROOT, Tournament, Walk};
use crate::model::{QueueId, Resources};
use crate::policy::Contender;
use crate::policy::key::{Narrow, SortKey, Wide, is_needy_under_drf, is_unranked};
use crate::policy::order::Order;

/// Reusable space for walking one parent's children.
#[derive(Clone, Debug, Default)]
pub(crate) struct ChildWalk {
    narrow: Walk<Narrow>,
    wide: Walk<Wide>,
}

/// Where its parent's index has a queue.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct ChildPosition {
    pub(super) slot: u32,
    /// Orders the siblings as their names do, and so breaks ties. Gaps leave room for new ones.
    pub(super) by_name: u32,
    /// Whether the parent counts it among the children that no key can order.
    is_unranked: bool,
}

impl ChildPosition {
    /// For a child that is not in the index yet.
    pub(super) fn new(slot: u32, by_name: u32) -> Self {
        Self { slot, by_name, is_unranked: false }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct FSParentQueue {
    order: Order,
    /// By name.
    children: Vec<QueueId>,
    /// The slot of each of `children`.
    slots: Vec<u32>,
    /// The child in each slot, unless that is free.
    by_slot: Vec<QueueId>,
    free_slots: Vec<u32>,
    /// The children that could use some offer.
    index: ByWidth<Tournament<Narrow, SubtreeSummary>, Tournament<Wide, SubtreeSummary>>,
    /// How many of those no key can order. See [`is_unranked`].
    unranked: u32,
    /// The children that the next tick must visit.
    pub(super) changed: Vec<QueueId>,
    /// The sum of the children's demands.
    pub(super) demand: Resources,
    /// Whether a child has gained its first runnable application, or lost its last, since the last tick.
    pub(super) must_divide: bool,
}

impl FSParentQueue {
    pub(super) fn new(order: Order) -> Self {
        Self {
            index: ByWidth::empty(order.is_wide()),
            order,
            children: Vec::new(),
            slots: Vec::new(),
            by_slot: Vec::new(),
            free_slots: Vec::new(),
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

    /// By name.
    #[inline]
    pub(super) fn children(&self) -> &[QueueId] {
        &self.children
    }

    /// Adds a child at this index among its siblings, and returns its slot.
    pub(super) fn insert(&mut self, index: usize, child: QueueId) -> u32 {
        let slot = self.free_slots.pop().unwrap_or(self.by_slot.len() as u32);
        self.by_slot.resize(self.by_slot.len().max(slot as usize + 1), child);
        self.by_slot[slot as usize] = child;
        self.children.insert(index, child);
        self.slots.insert(index, slot);
        slot
    }

    /// Only for a child that is not in the index.
    pub(super) fn remove(&mut self, child: QueueId) {
        if let Some(index) = self.children.iter().position(|&other| other == child) {
            self.children.remove(index);
            self.free_slots.push(self.slots.remove(index));
        }
        self.changed.retain(|&other| other != child);
    }

    pub(super) fn set_order(&mut self, order: Order) {
        self.order = order;
        self.clear_index();
    }

    pub(super) fn clear_index(&mut self) {
        (self.index, self.unranked) = (ByWidth::empty(self.order.is_wide()), 0);
    }

    /// Whether a child that has changed, and now has this summary, must be re-indexed. An only child
    /// is first whatever its key.
    #[inline]
    pub(super) fn must_reindex(&self, summary: SubtreeSummary) -> bool {
        self.children.len() > 1 || summary != self.summary()
    }

    /// Brings one child's key and summary up to date, in O(log n).
    pub(super) fn reindex(
        &mut self,
        position: ChildPosition,
        child: &Contender<'_>,
        summary: SubtreeSummary,
    ) -> ChildPosition {
        let ChildPosition { slot, by_name, .. } = position;
        either_width!(&mut self.index, index => {
            let key = match summary.is_empty() {
                true => Key::ABSENT,
                false => SortKey::of_queue(&self.order, child, by_name, slot),
            };
            index.set_key(slot, key);
            index.set_summary(slot, summary);
        });
        let is_unranked = is_unranked(&self.order, child) && !summary.is_empty();
        self.unranked = self.unranked + u32::from(is_unranked) - u32::from(position.is_unranked);
        ChildPosition { is_unranked, ..position }
    }

    /// Of all the children together.
    #[inline]
    pub(super) fn summary(&self) -> SubtreeSummary {
        either_width!(&self.index, index => index.summary(ROOT))
    }

    /// Passes `try_child` the children that the offer may affect, in policy order, until it returns
    /// something. `contender` is called only if the children must be sorted.
    #[inline]
    pub(super) fn find<'a, R>(
        &self,
        space: &mut ChildWalk,
        offer: &Offer<'_>,
        contender: impl Fn(QueueId) -> Contender<'a>,
        mut try_child: impl FnMut(QueueId) -> Option<R>,
    ) -> Option<R> {
        let is_wanted = |summary| offer.may_affect_subtree(summary);
        if let [only] = self.children[..] {
            return if is_wanted(self.summary()) { try_child(only) } else { None };
        }
        if self.unranked > 0 {
            let mut wanted = self.indexed_children(contender).into_iter().filter(|&(_, summary)| is_wanted(summary));
            return wanted.find_map(|(child, _)| try_child(child));
        }
        let try_slot = |slot: u32| try_child(self.by_slot[slot as usize]);
        match &self.index {
            ByWidth::Narrow(index) => space.narrow.find(index, is_wanted, try_slot),
            ByWidth::Wide(index) => space.wide.find(index, is_wanted, try_slot),
        }
    }

    /// The children in the index, in the order in which they are offered a node, with their summaries.
    #[cold]
    pub(super) fn indexed_children<'a>(
        &self,
        contender: impl Fn(QueueId) -> Contender<'a>,
    ) -> Vec<(QueueId, SubtreeSummary)> {
        either_width!(&self.index, index => {
            let mut slots = Vec::new();
            if self.unranked > 0 {
                slots.extend(self.sorted(contender).into_iter().map(|index| self.slots[index as usize]));
            } else {
                Walk::default().find(index, |summary| !summary.is_empty(), |slot| {
                    slots.push(slot);
                    None::<()>
                });
            }
            let children = slots.into_iter().map(|slot| (self.by_slot[slot as usize], index.summary_of_slot(slot)));
            children.filter(|(_, summary)| !summary.is_empty()).collect()
        })
    }

    /// All the children in policy order, by a sort.
    pub(super) fn sorted_children<'a>(&self, contender: impl Fn(QueueId) -> Contender<'a>) -> Vec<QueueId> {
        self.sorted(contender).into_iter().map(|index| self.children[index as usize]).collect()
    }

    /// Gives indexes into `children`. Each unranked child goes before the first sibling that is not needy
    /// and has a later name. Wherever Hadoop's comparisons form an order at all, that is their order.
    fn sorted<'a>(&self, contender: impl Fn(QueueId) -> Contender<'a>) -> Vec<u32> {
        let (order, child) = (&self.order, |index: u32| contender(self.children[index as usize]));
        let (unranked, mut ranked): (Vec<u32>, Vec<u32>) =
            (0..self.children.len() as u32).partition(|&index| is_unranked(order, &child(index)));
        if order.is_wide() {
            ranked.sort_by_cached_key(|&index| Wide::of_queue(order, &child(index), index, index));
        } else {
            ranked.sort_by_cached_key(|&index| Narrow::of_queue(order, &child(index), index, index));
        }
        let mut unranked = unranked.into_iter().peekable();
        let mut merged = Vec::with_capacity(self.children.len());
        for index in ranked {
            if !is_needy_under_drf(order, &child(index)) {
                merged.extend(std::iter::from_fn(|| unranked.next_if(|&earlier| earlier < index)));
            }
            merged.push(index);
        }
        merged.extend(unranked);
        merged
    }
}
