//! The nodes of the cluster, as Hadoop's `ClusterNodeTracker` holds them.

use std::collections::BTreeMap;

use ahash::AHashMap;
use slotmap::SlotMap;

use super::containers::Link;
use crate::demand::Bits;
use crate::model::{Error, NodeId, Resources};
use crate::queue::PlaceId;

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub(crate) id: NodeId,
    /// See [`NodeView::position`](crate::scheduler::NodeView::position).
    pub(crate) position: usize,
    /// Whether its position is known to be in `Nodes::changed`, which saves each grant a look there.
    is_changed: bool,
    pub(crate) host: PlaceId,
    pub(crate) rack: PlaceId,
    pub(crate) capacity: Resources,
    pub(crate) free: Resources,
    /// A node that shrinks keeps its containers. This is its usage when it last changed size, for
    /// `reference::check`.
    pub(crate) tolerated_usage: Resources,
    /// The head of its list of containers.
    pub(super) newest_container: Link,
}

/// Only the ledger can change a node.
#[derive(Clone, Debug)]
pub(crate) struct Nodes {
    all: SlotMap<NodeId, Node>,
    by_name: BTreeMap<Box<str>, NodeId>,
    /// A vacant position has a stale handle.
    by_position: Vec<NodeId>,
    positions: Bits,
    vacant_positions: Vec<usize>,
    /// The positions at which it may have changed whether a heartbeat is wanted.
    changed: Bits,
    rack_sizes: AHashMap<PlaceId, u32>,
    /// For each resource, how many nodes have each amount of it.
    amounts: Vec<BTreeMap<i64, u32>>,
    largest: Resources,
}

impl Nodes {
    pub(super) fn new(resource_count: usize) -> Self {
        Self {
            all: SlotMap::with_key(),
            by_name: BTreeMap::new(),
            by_position: Vec::new(),
            positions: Bits::default(),
            vacant_positions: Vec::new(),
            changed: Bits::default(),
            rack_sizes: AHashMap::default(),
            amounts: vec![BTreeMap::new(); resource_count],
            largest: Resources::ZERO,
        }
    }

    #[inline]
    pub(crate) fn get(&self, id: NodeId) -> Result<&Node, Error> {
        match self.all.get(id) {
            Some(node) => Ok(node),
            None => Err(Error::UnknownNode),
        }
    }

    /// Only for a node that is there.
    #[inline]
    pub(super) fn get_mut(&mut self, id: NodeId) -> &mut Node {
        let node = &mut self.all[id];
        if !std::mem::replace(&mut node.is_changed, true) {
            self.changed.set(node.position, true);
        }
        node
    }

    /// For a change outside the node that bears on whether its heartbeat is wanted.
    pub(crate) fn note_change(&mut self, id: NodeId) {
        self.get_mut(id);
    }

    pub(crate) fn note_change_at(&mut self, position: usize) {
        self.changed.set(position, true);
    }

    /// A position whose node has changed, come or gone since it was last taken.
    #[inline]
    pub(crate) fn take_changed(&mut self) -> Option<usize> {
        let position = self.changed.first_from(0)?;
        self.changed.set(position, false);
        if let Some(node) = self.by_position.get(position).and_then(|&id| self.all.get_mut(id)) {
            node.is_changed = false;
        }
        Some(position)
    }

    #[inline]
    pub(crate) fn at(&self, position: usize) -> Option<&Node> {
        self.all.get(*self.by_position.get(position)?)
    }

    /// Gives the nodes the positions from 0 up, in the order of their keys. All then count as changed.
    pub(crate) fn sort_by_key<K: Ord>(&mut self, mut key: impl FnMut(NodeId) -> K) {
        self.by_position.retain(|&id| self.all.contains_key(id));
        self.by_position.sort_by_cached_key(|&id| key(id));
        (self.positions, self.vacant_positions) = (Bits::default(), Vec::new());
        for (position, &id) in self.by_position.iter().enumerate() {
            self.all[id].position = position;
            self.positions.set(position, true);
        }
        self.changed = self.positions.clone();
    }

    /// Those that have a node.
    pub(crate) fn positions(&self) -> &Bits {
        &self.positions
    }

    pub(crate) fn named(&self, name: &str) -> Option<&Node> {
        self.by_name.get(name).map(|&id| &self.all[id])
    }

    pub(crate) fn in_name_order(&self) -> impl Iterator<Item = &Node> + Clone {
        self.ids_in_name_order().map(|id| &self.all[id])
    }

    pub(crate) fn ids_in_name_order(&self) -> impl Iterator<Item = NodeId> + Clone {
        self.by_name.values().copied()
    }

    #[inline]
    pub(crate) fn count(&self) -> usize {
        self.all.len()
    }

    pub(crate) fn rack_size(&self, rack: PlaceId) -> usize {
        self.rack_sizes.get(&rack).map_or(0, |&size| size as usize)
    }

    /// The most of each resource that any one node has.
    pub(crate) fn largest(&self) -> Option<&Resources> {
        (!self.all.is_empty()).then_some(&self.largest)
    }

    pub(super) fn insert(&mut self, name: &str, host: PlaceId, rack: PlaceId, capacity: Resources) -> NodeId {
        self.count_amounts(&capacity, 1);
        *self.rack_sizes.entry(rack).or_default() += 1;
        let position = self.vacant_positions.pop().unwrap_or(self.by_position.len());
        let id = self.all.insert_with_key(|id| Node {
            id,
            position,
            is_changed: false,
            host,
            rack,
            free: capacity.clone(),
            capacity,
            tolerated_usage: Resources::ZERO,
            newest_container: None,
        });
        self.by_name.insert(name.into(), id);
        self.by_position.resize(self.by_position.len().max(position + 1), id);
        self.by_position[position] = id;
        self.positions.set(position, true);
        self.note_change(id);
        id
    }

    pub(super) fn resize(&mut self, id: NodeId, capacity: Resources) {
        self.count_amounts(&capacity, 1);
        let node = self.get_mut(id);
        let usage = &node.capacity - &node.free;
        node.free = &capacity - &usage;
        node.tolerated_usage = usage;
        let old = std::mem::replace(&mut node.capacity, capacity);
        self.count_amounts(&old, -1);
    }

    pub(super) fn remove(&mut self, id: NodeId, name: &str) {
        let Some(node) = self.all.remove(id) else { return };
        self.by_name.remove(name);
        self.vacant_positions.push(node.position);
        self.positions.set(node.position, false);
        self.note_change_at(node.position);
        self.rack_sizes.entry(node.rack).and_modify(|size| *size -= 1);
        self.count_amounts(&node.capacity, -1);
    }

    fn count_amounts(&mut self, capacity: &Resources, gain: i32) {
        for (index, counts) in self.amounts.iter_mut().enumerate() {
            let count = counts.entry(capacity.get(index)).or_default();
            *count = count.saturating_add_signed(gain);
            if *count == 0 {
                counts.remove(&capacity.get(index));
            }
            self.largest.set(index, counts.last_key_value().map_or(0, |(&amount, _)| amount));
        }
    }
}

impl std::ops::Index<NodeId> for Nodes {
    type Output = Node;

    #[inline]
    fn index(&self, id: NodeId) -> &Node {
        &self.all[id]
    }
}
