//! One offer on its way down the tree: `FSParentQueue.assignContainer`, then `FSLeafQueue.assignContainer`.
//!
//! Hadoop sorts each queue's members and tries them all. This reads the same order from the indexes,
//! and leaves out the members whose summaries show that a visit would change nothing.

use std::cell::RefCell;

use crate::model::{QueueId, Resources};
use crate::queue::{
    AppLocation, BatchingOffer, ChildWalk, ClassFilter, Cursor, DelayRule, FSLeafQueue, Kind, MemoryVcores, Offer,
    Orders,
};
use crate::scheduler::decision::{Decision, Opportunity};
use crate::scheduler::ledger::Node;
use crate::scheduler::shares::StoredShares;
use crate::scheduler::state::State;
use crate::scheduler::visit::{Headroom, Visit};

pub(super) struct Descent<'a> {
    pub(super) state: &'a State,
    pub(super) orders: Orders<'a>,
    pub(super) node: &'a Node,
    pub(super) available: &'a Resources,
    pub(super) opportunities: &'a mut Vec<Opportunity>,
    /// Reusable space for walking a leaf.
    pub(super) cursor: &'a mut Cursor,
    /// Reusable space for a list of one leaf's classes.
    pub(super) batched: &'a mut Vec<u32>,
}

impl Descent<'_> {
    /// Offers the node to one queue. `largest` is the largest container that the node's capacity and
    /// the maxima above allow. `walks` is reusable space, one for each level from here down.
    pub(super) fn enter(&mut self, id: QueueId, largest: &Resources, walks: &mut [ChildWalk]) -> Option<Decision> {
        let (queue, orders, delay_rule) = (&self.state.tree()[id], self.orders, self.state.delay_rule());
        let has_masters = queue.leaf().is_some_and(|leaf| orders.has_awaited_masters(leaf));
        let headroom = Headroom {
            // `largest` starts at the node's capacity, so this can be less than the maxima leave. No visit
            // notices: a request that is too large for the node is refused before the maxima are tested.
            under_maxima: largest.min(&(&queue.maximum - &queue.usage)),
            for_masters: if has_masters { queue.master_headroom(self.available) } else { None },
        };
        let offer = Offer {
            free: &self.node.free,
            largest: &headroom.under_maxima,
            available: MemoryVcores::of(self.available),
            master_headroom: headroom.for_masters.as_ref(),
            is_opportunity: delay_rule.is_some(),
        };
        match (&queue.kind, delay_rule) {
            (Kind::Parent(parent), _) => {
                let (walk, deeper) = walks.split_first_mut()?;
                orders.find_child(parent, walk, &offer, |child| self.enter(child, &headroom.under_maxima, deeper))
            }
            (Kind::Leaf(leaf), None) => self.visit_apps(id, leaf, &headroom, &offer),
            (Kind::Leaf(leaf), Some(rule)) => self.visit_apps_with_delay(id, leaf, &headroom, &offer, rule),
        }
    }

    /// Visits the applications that the filter selects, in policy order, until one decides.
    #[inline]
    fn visit_apps(
        &mut self,
        queue: QueueId,
        leaf: &FSLeafQueue,
        headroom: &Headroom,
        filter: &impl ClassFilter,
    ) -> Option<Decision> {
        let (state, node) = (self.state, self.node);
        self.orders.apps(leaf, self.cursor, filter).find_map(|slot| {
            let (location, app) = (AppLocation { queue, slot }, leaf.app(slot));
            Visit { state, shares: &StoredShares, node, headroom, location, app }.decide(self.opportunities)
        })
    }

    /// Under delay scheduling, an application that cannot use the node still counts the opportunity.
    /// The first walk leaves out the classes that would do no more than that. If nobody takes the node,
    /// each of them counts it once for all its members. If somebody does, only the members ahead of that
    /// one may count it, so a second walk visits them singly.
    #[inline(never)]
    fn visit_apps_with_delay(
        &mut self,
        queue: QueueId,
        leaf: &FSLeafQueue,
        headroom: &Headroom,
        offer: &Offer<'_>,
        rule: DelayRule,
    ) -> Option<Decision> {
        let (mut batched, listed_before) = (std::mem::take(self.batched), self.opportunities.len());
        let filter = BatchingOffer { offer, batched: RefCell::new(&mut batched) };
        let mut decision = self.visit_apps(queue, leaf, headroom, &filter);
        if decision.is_none() {
            self.opportunities.extend(batched.iter().map(|&class| Opportunity::OfClass { leaf: queue, class, rule }));
        } else if !batched.is_empty() {
            self.opportunities.truncate(listed_before);
            decision = self.visit_apps(queue, leaf, headroom, offer);
        }
        batched.clear();
        *self.batched = batched;
        decision
    }
}
