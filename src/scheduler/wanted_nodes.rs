//! Keeps the set of nodes whose heartbeats could change anything, so that nobody need poll them.
//!
//! That depends on the [`Appetite`], which changes often but keeps returning to the same few values. So
//! there is a set for each recent appetite, and a node that changes is filed again in all of them.

use super::engine::Appetite;
use super::ledger::Node;
use super::shares::StoredShares;
use super::state::State;
use super::visit::{Headroom, Visit};
use crate::demand::Bits;
use crate::model::Resources;
use crate::queue::Master;

/// How many sizes keep their set of nodes. One more evicts the least recently used.
const KEPT_ROOMS: usize = 12;

/// When a node's heartbeat could change anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Wanted {
    Always,
    /// It has left. Or its reservation waits, and goes on waiting until the node is noted as changed.
    Never,
    ByAppetite,
}

impl Wanted {
    #[inline]
    pub(super) fn of(state: &State, node: &Node) -> Self {
        if state.preemption.preempted_for.has_any(node.id) {
            return Self::Always;
        }
        let Some(reservation) = state.reservations.on(node.id) else { return Self::ByAppetite };
        if reservation.size.fits_in(&node.free) {
            return Self::Always;
        }
        // `maxAMShare` can turn on what the whole cluster has free, so a master's reservation does not sleep.
        let location = state.ledger.apps[reservation.app].location;
        let headroom = Headroom::of(state.tree(), location, &Resources::ZERO);
        let visit = Visit::new(state, &StoredShares, node, &headroom, location);
        let can_sleep = visit.app.master != Master::Awaited && visit.valid_request(reservation).is_some();
        if can_sleep { Self::Never } else { Self::Always }
    }

    #[inline]
    pub(super) fn holds(self, appetite: &Appetite, node: &Node) -> bool {
        match (self, appetite) {
            (Self::Never, _) | (Self::ByAppetite, Appetite::Nothing) => false,
            (Self::Always, _) | (Self::ByAppetite, Appetite::AnyNode) => true,
            (Self::ByAppetite, Appetite::Room(least)) => least.fits_in(&node.free),
        }
    }
}

/// The sets hold the nodes' positions.
#[derive(Clone, Debug, Default)]
pub(super) struct WantedNodes {
    /// Those that are wanted under [`Appetite::Nothing`].
    always: Bits,
    /// Those that are wanted under [`Appetite::AnyNode`].
    at_all: Bits,
    /// Those that are wanted under [`Appetite::Room`], for each recent size, the latest first.
    rooms: Vec<(Resources, Bits)>,
}

impl WantedNodes {
    /// Files again the nodes that have changed.
    #[inline]
    pub(super) fn refresh(&mut self, state: &mut State) {
        while let Some(position) = state.ledger.nodes.take_changed() {
            let node = state.ledger.nodes.at(position);
            let wanted = node.map_or(Wanted::Never, |node| Wanted::of(state, node));
            if let (Some(node), Wanted::Never) = (node, wanted) {
                state.reservations.watch_maxima(node, &state.ledger);
            }
            self.always.set(position, wanted == Wanted::Always);
            self.at_all.set(position, wanted != Wanted::Never);
            let free = node.filter(|_| wanted == Wanted::ByAppetite).map(|node| &node.free);
            for (size, nodes) in &mut self.rooms {
                nodes.set(position, wanted == Wanted::Always || free.is_some_and(|free| size.fits_in(free)));
            }
        }
    }

    #[inline]
    pub(super) fn under(&mut self, appetite: &Appetite, state: &State) -> &Bits {
        match appetite {
            Appetite::Nothing => &self.always,
            Appetite::AnyNode => &self.at_all,
            Appetite::Room(size) => {
                if self.rooms.first().is_none_or(|(latest, _)| latest != size) {
                    self.bring_room_forward(size, state);
                }
                &self.rooms[0].1
            }
        }
    }

    #[cold]
    fn bring_room_forward(&mut self, size: &Resources, state: &State) {
        if let Some(index) = self.rooms.iter().position(|(kept, _)| kept == size) {
            self.rooms[..=index].rotate_right(1);
            return;
        }
        let mut nodes = self.always.clone();
        let has_room = |&position: &usize| state.ledger.nodes.at(position).is_some_and(|node| size.fits_in(&node.free));
        self.at_all.round_from(0).filter(has_room).for_each(|position| nodes.set(position, true));
        self.rooms.truncate(KEPT_ROOMS - 1);
        self.rooms.insert(0, (size.clone(), nodes));
    }
}
