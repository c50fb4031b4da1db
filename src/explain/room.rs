//! Whether the nodes have room for a container of one size, whoever asks for it.

use crate::model::Resources;
use crate::scheduler::ledger::Node;
use crate::scheduler::state::State;

/// What one node has for the container.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum NodeRoom {
    Open,
    Full,
    ReservedWithRoom,
    ReservedAndFull,
    TooSmall,
}

impl NodeRoom {
    #[inline]
    pub(super) fn of(node: &Node, is_reserved: bool, size: &Resources) -> Self {
        match (size.fits_in(&node.free), is_reserved) {
            (true, false) => Self::Open,
            (true, true) => Self::ReservedWithRoom,
            _ if !size.fits_in(&node.capacity) => Self::TooSmall,
            (false, false) => Self::Full,
            (false, true) => Self::ReservedAndFull,
        }
    }
}

/// What the whole cluster has for it: the first of these that is true.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Room {
    /// A node that is not reserved has the room.
    Open,
    /// All that is free would not hold it.
    ClusterFull,
    /// A reserved node has the room.
    OnReservedNodes,
    /// A node that is large enough is not reserved.
    NodesFull,
    AllReserved,
}

/// How many nodes have each [`NodeRoom`].
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct NodeCounts([u32; 5]);

impl NodeCounts {
    /// By a pass over the nodes.
    pub(super) fn of(state: &State, size: &Resources) -> Self {
        let mut counts = Self::default();
        for node in state.ledger.nodes.in_name_order() {
            counts.add(NodeRoom::of(node, state.reservations.on(node.id).is_some(), size));
        }
        counts
    }

    #[inline]
    pub(super) fn add(&mut self, room: NodeRoom) {
        self.0[room as usize] += 1;
    }

    #[cfg(feature = "sim")]
    #[inline]
    pub(super) fn remove(&mut self, room: NodeRoom) {
        self.0[room as usize] -= 1;
    }

    #[inline]
    pub(super) fn has(self, room: NodeRoom) -> bool {
        self.0[room as usize] > 0
    }

    pub(super) fn are_all_too_small(self) -> bool {
        self.0.iter().sum::<u32>() == self.0[NodeRoom::TooSmall as usize]
    }

    /// `available` is what the cluster has free.
    #[inline]
    pub(super) fn room(self, size: &Resources, available: &Resources) -> Room {
        if self.has(NodeRoom::Open) {
            Room::Open
        } else if !size.fits_in(available) {
            Room::ClusterFull
        } else if self.has(NodeRoom::ReservedWithRoom) {
            Room::OnReservedNodes
        } else if self.has(NodeRoom::Full) {
            Room::NodesFull
        } else {
            Room::AllReserved
        }
    }
}

#[cfg(feature = "sim")]
impl Room {
    pub(super) const ALL: [Self; 5] =
        [Self::Open, Self::ClusterFull, Self::OnReservedNodes, Self::NodesFull, Self::AllReserved];
}
