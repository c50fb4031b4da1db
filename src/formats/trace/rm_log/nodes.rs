//! The nodes that a log shows.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::lines::Node;
use super::sizes;
use crate::config::Settings;
use crate::formats::rest::Amounts;
use crate::model::{Millis, NodeSpec, Resources};
use crate::workload::limits::MAX_NODES;

#[derive(Clone, Debug, Default)]
pub(super) struct Nodes {
    /// A node has the sum of its two.
    sizes: BTreeMap<Box<str>, [Amounts; 2]>,
    changes: Vec<Change>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Change {
    time: Millis,
    /// The cluster's memory after it.
    capacity: i64,
    is_added: bool,
    name: Box<str>,
}

impl Nodes {
    /// `None` if a size is damaged.
    pub(super) fn add(&mut self, Node { name, used, available }: Node<'_>) -> Option<()> {
        if !self.sizes.contains_key(name) && (self.sizes.len() as u64) < MAX_NODES {
            let sizes = [used.map_or(Some(Amounts::default()), sizes::parse)?, sizes::parse(available)?];
            self.sizes.insert(Some(name).filter(|name| name.contains(':'))?.into(), sizes);
        }
        Some(())
    }

    pub(super) fn change(&mut self, time: Millis, name: &str, is_added: bool, capacity: &str) -> Option<()> {
        let capacity = sizes::parse(capacity)?.memory_mb;
        if (self.changes.len() as u64) < MAX_NODES {
            self.changes.push(Change { time, capacity, is_added, name: name.into() });
        }
        Some(())
    }

    /// The cluster at its largest, and notes on it. `peak` is the most memory that containers held at once.
    pub(super) fn cluster(
        &self,
        settings: &Settings,
        peak: i64,
        busy: (Millis, Millis),
    ) -> (Vec<NodeSpec>, Vec<String>) {
        let mut changes: Vec<&Change> = self.changes.iter().collect();
        changes.sort();
        let largest = (0..changes.len()).rev().max_by_key(|&index| changes[index].capacity);
        let capacity = largest.map(|index| changes[index].capacity);
        let (before, after) = changes.split_at(largest.map_or(0, |index| index + 1));
        // When each node that was there then had last been added. One that was next added was away.
        let mut since: BTreeMap<&str, Option<Millis>> = BTreeMap::new();
        since.extend(after.iter().rev().map(|change| (&*change.name, (!change.is_added).then_some(0))));
        since.extend(before.iter().map(|change| (&*change.name, change.is_added.then_some(change.time))));
        let mut present: Vec<(Millis, NodeSpec)> = Vec::new();
        for (name, [used, available]) in &self.sizes {
            let size = (&used.resources(settings) + &available.resources(settings)).max(&Resources::ZERO);
            let time = since.get(&**name).copied().unwrap_or(Some(0)).filter(|_| size.memory() > 0);
            present.extend(time.map(|time| (time, NodeSpec::new(&**name, size))));
        }
        // A ResourceManager that restarts forgets its nodes without a word, and they may come back under other ports.
        present.sort_by_key(|&(time, _)| Reverse(time));
        let (mut nodes, mut memory) = (Vec::new(), 0_i64);
        for (_, node) in present {
            if capacity.is_none_or(|capacity| memory < capacity) {
                memory = memory.saturating_add(node.capacity.memory());
                nodes.push(node);
            }
        }
        nodes.sort_by(|one, other| one.name.cmp(&other.name));

        if memory < capacity.unwrap_or(peak).max(1) {
            let least = capacity.unwrap_or(peak);
            let note =
                format!("the log does not show all the nodes, which have {least} MB or more; give /nodes as --nodes");
            return (Vec::new(), vec![note]);
        }
        let mut notes = Vec::new();
        if capacity.is_none() {
            notes.push(format!("the log shows {} nodes; if there are more, give /nodes as --nodes", nodes.len()));
        }
        let during = changes.iter().filter(|change| (busy.0..busy.1).contains(&change.time));
        let changed: BTreeSet<&str> = during.map(|change| &*change.name).collect();
        if !changed.is_empty() {
            notes.push(format!("the cluster is replayed at its largest, though nodes came or went: {}", changed.len()));
        }
        (nodes, notes)
    }
}
