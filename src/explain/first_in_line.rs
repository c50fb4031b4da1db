//! The application that is offered a node first, of all that no limit holds.

use super::limits;
use crate::model::{AppId, QueueId, Resources};
use crate::queue::{AppLocation, ChildWalk, Cursor, Kind, MemoryVcores, Offer, Orders};
use crate::scheduler::state::State;

/// Reusable space for the search.
#[derive(Clone, Debug, Default)]
pub(super) struct FirstInLine {
    cursor: Cursor,
    /// One for each level of the tree.
    walks: Vec<ChildWalk>,
}

struct Search<'a> {
    state: &'a State,
    orders: Orders<'a>,
    available: Resources,
    cursor: &'a mut Cursor,
}

impl FirstInLine {
    /// It takes the way of a heartbeat of the largest node, as if that were empty.
    pub(super) fn find(&mut self, state: &State, orders: Orders<'_>) -> Option<AppId> {
        self.walks.resize_with(state.tree().depth(), ChildWalk::default);
        let mut search = Search { state, orders, available: state.ledger.available(), cursor: &mut self.cursor };
        search.enter(state.tree().root(), state.ledger.nodes.largest()?, &mut self.walks)
    }
}

impl Search<'_> {
    fn enter(&mut self, id: QueueId, largest: &Resources, walks: &mut [ChildWalk]) -> Option<AppId> {
        let (state, orders, queue) = (self.state, self.orders, &self.state.tree()[id]);
        let largest = &largest.min(&queue.headroom());
        let has_masters = queue.leaf().is_some_and(|leaf| orders.has_awaited_masters(leaf));
        let for_masters = if has_masters { queue.master_headroom(&self.available) } else { None };
        let (available, master_headroom) = (MemoryVcores::of(&self.available), for_masters.as_ref());
        let offer = Offer { free: largest, largest, available, master_headroom, is_opportunity: false };
        match &queue.kind {
            Kind::Parent(parent) => {
                let (walk, deeper) = walks.split_first_mut()?;
                orders.find_child(parent, walk, &offer, |child| self.enter(child, largest, deeper))
            }
            Kind::Leaf(leaf) => orders
                .apps(leaf, self.cursor, &offer)
                .find(|&slot| limits::is_rival(state, AppLocation { queue: id, slot }))
                .map(|slot| leaf.app(slot).id),
        }
    }
}
