//! For each size that is waited for, the cluster's room for it and how long it has had each [`Room`].

use ahash::AHashMap;
use slotmap::{SlotMap, new_key_type};

use crate::explain::room::{NodeCounts, NodeRoom, Room};
use crate::model::{Millis, NodeId, Resources};
use crate::scheduler::state::State;

new_key_type! { pub(super) struct SizeId; }

/// Time by [`Room`].
pub(super) type RoomTimes = [Millis; Room::ALL.len()];

#[derive(Clone, Debug)]
struct Size {
    size: Resources,
    /// By the node's position.
    nodes: Vec<NodeRoom>,
    counts: NodeCounts,
    room: Room,
    /// Up to `since`, from when it has had `room`.
    times: RoomTimes,
    since: Millis,
    /// How many classes read its times.
    readers: u32,
    /// How many changes of a node it has followed since it was last wanted.
    idle_changes: usize,
}

/// It holds only while no node joins, leaves or changes size.
#[derive(Clone, Debug, Default)]
pub(super) struct Sizes {
    all: SlotMap<SizeId, Size>,
    by_size: AHashMap<Resources, SizeId>,
}

impl Sizes {
    pub(super) fn counts(&mut self, state: &State, size: &Resources) -> NodeCounts {
        let id = self.find_or_add(state, size);
        self.all[id].counts
    }

    /// Keeps a size until [`Self::stop_reading`].
    pub(super) fn start_reading(&mut self, state: &State, size: &Resources) -> SizeId {
        let id = self.find_or_add(state, size);
        self.all[id].readers += 1;
        id
    }

    pub(super) fn stop_reading(&mut self, id: SizeId) {
        self.all[id].readers -= 1;
    }

    fn find_or_add(&mut self, state: &State, size: &Resources) -> SizeId {
        if let Some(&id) = self.by_size.get(size) {
            self.all[id].idle_changes = 0;
            return id;
        }
        let (mut nodes, mut counts) = (Vec::new(), NodeCounts::default());
        for node in state.ledger.nodes.positions().round_from(0).filter_map(|position| state.ledger.nodes.at(position))
        {
            let room = NodeRoom::of(node, state.reservations.on(node.id).is_some(), size);
            nodes.resize(node.position + 1, room);
            counts.add(room);
        }
        let (room, times, since) =
            (counts.room(size, &state.ledger.available()), RoomTimes::default(), state.clock.now());
        let id = self.all.insert(Size {
            size: size.clone(),
            nodes,
            counts,
            room,
            times,
            since,
            readers: 0,
            idle_changes: 0,
        });
        self.by_size.insert(size.clone(), id);
        id
    }

    /// Follows a change in what these nodes have free, or in their reservations.
    pub(super) fn update(&mut self, state: &State, changed: &[NodeId]) {
        let (now, available) = (state.clock.now(), state.ledger.available());
        for &id in changed {
            let (node, is_reserved) = (&state.ledger.nodes[id], state.reservations.on(id).is_some());
            for Size { size, nodes, counts, .. } in self.all.values_mut() {
                let room = NodeRoom::of(node, is_reserved, size);
                counts.remove(std::mem::replace(&mut nodes[node.position], room));
                counts.add(room);
            }
        }
        self.all.retain(|_, size| {
            size.times[size.room as usize] += now - size.since;
            (size.room, size.since) = (size.counts.room(&size.size, &available), now);
            size.idle_changes = if size.readers > 0 { 0 } else { size.idle_changes + changed.len() };
            // By now, keeping it has cost as much as counting the nodes again would.
            let is_kept = size.idle_changes <= size.nodes.len();
            if !is_kept {
                self.by_size.remove(&size.size);
            }
            is_kept
        });
    }

    pub(super) fn room(&self, id: SizeId) -> Room {
        self.all[id].room
    }

    pub(super) fn times(&self, id: SizeId, now: Millis) -> RoomTimes {
        let Size { room, mut times, since, .. } = self.all[id];
        times[room as usize] += now - since;
        times
    }

    /// Whether a node is open to some size that is read.
    pub(super) fn is_any_open(&self) -> bool {
        self.all.values().any(|size| size.readers > 0 && size.room == Room::Open)
    }
}
