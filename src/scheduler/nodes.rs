//! The nodes of the cluster, and the names of hosts and racks.

use std::collections::BTreeMap;

use ahash::AHashMap;
use slotmap::SlotMap;

use super::containers::Link;
use crate::model::{AppId, Error, NodeId, RequestKey, Resources};
use crate::queue::PlaceId;

/// Numbers the names of hosts and racks, so that a visit compares no text.
#[derive(Clone, Debug, Default)]
pub(crate) struct Places {
    ids: AHashMap<Box<str>, PlaceId>,
    names: Vec<Box<str>>,
}

impl Places {
    pub(super) fn check(name: &str) -> Result<(), Error> {
        if matches!(name, "" | "*") { Err(Error::InvalidPlace(name.to_owned())) } else { Ok(()) }
    }

    pub(super) fn find(&self, name: &str) -> Option<PlaceId> {
        self.ids.get(name).copied()
    }

    pub(super) fn id(&mut self, name: &str) -> PlaceId {
        self.find(name).unwrap_or_else(|| {
            let id = self.names.len() as PlaceId;
            self.names.push(name.into());
            self.ids.insert(name.into(), id);
            id
        })
    }

    pub(crate) fn name(&self, id: PlaceId) -> &str {
        &self.names[id as usize]
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Reservation {
    pub(crate) app: AppId,
    pub(crate) key: RequestKey,
    /// The container is granted in this size, even if the ask has changed since.
    pub(crate) size: Resources,
}

/// Room that preemption is freeing for one attempt.
#[derive(Clone, Debug)]
pub(crate) struct Earmark {
    pub(crate) app: AppId,
    pub(crate) attempt: u64,
    pub(crate) amount: Resources,
}

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub(crate) id: NodeId,
    pub(crate) host: PlaceId,
    pub(crate) rack: PlaceId,
    pub(crate) capacity: Resources,
    pub(crate) free: Resources,
    pub(crate) reservation: Option<Reservation>,
    /// Oldest first. Those of attempts that have ended go at the next heartbeat.
    pub(crate) earmarks: Vec<Earmark>,
    pub(crate) newest_container: Link,
    /// For the invariant checker: the usage when it last changed size.
    pub(crate) excused: Resources,
}

impl Node {
    /// Counts a grant against what is earmarked here for that attempt.
    #[cold]
    pub(super) fn draw_on_earmark(&mut self, attempt: u64, size: &Resources) {
        self.earmarks.retain_mut(|earmark| {
            if earmark.attempt == attempt {
                earmark.amount -= &earmark.amount.min(size);
            }
            !earmark.amount.is_zero()
        });
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Nodes {
    pub(crate) all: SlotMap<NodeId, Node>,
    by_name: BTreeMap<Box<str>, NodeId>,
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

    pub(crate) fn named(&self, name: &str) -> Option<&Node> {
        self.by_name.get(name).map(|&id| &self.all[id])
    }

    pub(crate) fn in_name_order(&self) -> impl Iterator<Item = &Node> + Clone {
        self.by_name.values().map(|&id| &self.all[id])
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
        let id = self.all.insert_with_key(|id| Node {
            id,
            host,
            rack,
            free: capacity.clone(),
            capacity,
            reservation: None,
            earmarks: Vec::new(),
            newest_container: None,
            excused: Resources::ZERO,
        });
        self.by_name.insert(name.into(), id);
        id
    }

    pub(super) fn resize(&mut self, id: NodeId, capacity: Resources) {
        self.count_amounts(&capacity, 1);
        let node = &mut self.all[id];
        node.excused = &node.capacity - &node.free;
        node.free = &capacity - &node.excused;
        let old = std::mem::replace(&mut node.capacity, capacity);
        self.count_amounts(&old, -1);
    }

    pub(super) fn remove(&mut self, id: NodeId, places: &Places) {
        let Some(node) = self.all.remove(id) else { return };
        self.by_name.remove(places.name(node.host));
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
