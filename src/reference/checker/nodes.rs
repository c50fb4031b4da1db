//! The checker's book of nodes.

use std::collections::BTreeMap;

use ahash::{AHashMap, AHashSet};

use super::Breach;
use super::table::Table;
use crate::model::{AppId, Error, NodeId, NodeSpec, RequestKey, Resources};

#[derive(Clone, Debug)]
pub(super) struct Reservation {
    pub(super) app: AppId,
    /// What it is for. The event does not say, and under delay scheduling several requests are possible.
    pub(super) candidates: Vec<(RequestKey, Resources)>,
}

#[derive(Clone, Debug)]
pub(super) struct Node {
    pub(super) spec: NodeSpec,
    pub(super) usage: Resources,
    pub(super) containers: usize,
    pub(super) reservation: Option<Reservation>,
}

impl Node {
    pub(super) fn free(&self) -> Resources {
        &self.spec.capacity - &self.usage
    }
}

#[derive(Clone, Debug)]
pub(super) struct Nodes {
    table: Table<NodeId, Node>,
    names: AHashSet<String>,
    rack_sizes: AHashMap<String, usize>,
    capacity: Resources,
    /// For each resource, how many nodes have each amount of it.
    amounts: Vec<BTreeMap<i64, usize>>,
}

impl Nodes {
    pub(super) fn new(resource_count: usize) -> Self {
        Self {
            table: Table::default(),
            names: AHashSet::default(),
            rack_sizes: AHashMap::default(),
            capacity: Resources::ZERO,
            amounts: vec![BTreeMap::new(); resource_count],
        }
    }

    pub(super) fn get(&self, id: NodeId) -> Result<&Node, Breach> {
        self.table.get(id).ok_or(Breach::NotRefused(Error::UnknownNode))
    }

    pub(super) fn get_mut(&mut self, id: NodeId) -> Result<&mut Node, Breach> {
        self.table.get_mut(id).ok_or(Breach::NotRefused(Error::UnknownNode))
    }

    pub(super) fn has_name(&self, name: &str) -> bool {
        self.names.contains(name)
    }

    pub(super) fn count(&self) -> usize {
        self.names.len()
    }

    pub(super) fn count_in(&self, rack: &str) -> usize {
        self.rack_sizes.get(rack).copied().unwrap_or(0)
    }

    pub(super) fn capacity(&self) -> &Resources {
        &self.capacity
    }

    /// The most of one resource that any node has, if there is a node.
    pub(super) fn largest(&self, resource: usize) -> Option<i64> {
        self.amounts[resource].keys().next_back().copied()
    }

    pub(super) fn add(&mut self, id: NodeId, spec: &NodeSpec) -> Result<(), Breach> {
        self.table.insert(id, Node { spec: spec.clone(), usage: Resources::ZERO, containers: 0, reservation: None })?;
        self.names.insert(spec.name.clone());
        *self.rack_sizes.entry(spec.rack.clone()).or_default() += 1;
        self.add_capacity(&spec.capacity);
        Ok(())
    }

    pub(super) fn resize(&mut self, id: NodeId, capacity: &Resources) -> Result<(), Breach> {
        let old = std::mem::replace(&mut self.get_mut(id)?.spec.capacity, capacity.clone());
        self.remove_capacity(&old);
        self.add_capacity(capacity);
        Ok(())
    }

    pub(super) fn remove(&mut self, id: NodeId) -> Result<Node, Breach> {
        let node = self.table.remove(id).ok_or(Breach::NotRefused(Error::UnknownNode))?;
        self.names.remove(&node.spec.name);
        self.rack_sizes.entry(node.spec.rack.clone()).and_modify(|size| *size -= 1);
        self.remove_capacity(&node.spec.capacity);
        Ok(node)
    }

    fn add_capacity(&mut self, capacity: &Resources) {
        self.capacity += capacity;
        for (resource, counts) in self.amounts.iter_mut().enumerate() {
            *counts.entry(capacity.get(resource)).or_default() += 1;
        }
    }

    fn remove_capacity(&mut self, capacity: &Resources) {
        self.capacity -= capacity;
        for (resource, counts) in self.amounts.iter_mut().enumerate() {
            let amount = capacity.get(resource);
            if let Some(count @ 2..) = counts.remove(&amount) {
                counts.insert(amount, count - 1);
            }
        }
    }
}
