//! Clusters of equal nodes, and a cluster at another size.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use indexmap::IndexMap;

use crate::model::{NodeSpec, Resources};

/// `count` nodes of one size, named from `node0` on, `per_rack` of them to each rack from `/rack0` on.
pub(crate) fn uniform_cluster(count: u32, per_rack: u32, size: &Resources) -> Vec<NodeSpec> {
    let node = |index: u32| {
        NodeSpec::new(format!("node{index}"), size.clone()).rack(format!("/rack{}", index / per_rack.max(1)))
    };
    (0..count).map(node).collect()
}

/// A cluster of `count` nodes with the same mix of sizes as `nodes`, and its racks in proportion.
///
/// The number of each size is less than one node from its exact part. A smaller cluster keeps some of the
/// nodes, in their order. A larger one has them all, and then copies such as `w1-copy2` in the same racks.
/// The cluster of any count holds those of all smaller counts. No nodes give no nodes.
///
/// ```
/// use yarn_fair::workload::resize_cluster;
/// use yarn_fair::{NodeSpec, Resources};
///
/// let nodes = [("a", 4), ("b", 4), ("c", 8), ("d", 8)].map(|(name, vcores)| NodeSpec::new(name, Resources::new(8_192, vcores)));
/// let names = |count| Vec::from_iter(resize_cluster(&nodes, count).into_iter().map(|node| node.name));
/// assert_eq!(names(2), ["a", "c"]);
/// assert_eq!(names(6), ["a", "b", "c", "d", "a-copy1", "c-copy1"]);
/// ```
pub fn resize_cluster(nodes: &[NodeSpec], count: usize) -> Vec<NodeSpec> {
    if nodes.is_empty() {
        return Vec::new();
    }
    let (rounds, mut rest) = (count / nodes.len(), order_of_choice(nodes));
    rest.truncate(count % nodes.len());
    rest.sort_unstable();
    let mut mark = "-copy".to_owned();
    while nodes.iter().any(|node| node.name.contains(&mark)) {
        mark.insert(0, '-');
    }
    let whole = (0..rounds).flat_map(|round| nodes.iter().map(move |node| (round, node)));
    let copy = |(round, node): (usize, &NodeSpec)| match round {
        0 => node.clone(),
        _ => NodeSpec { name: format!("{}{mark}{round}", node.name), ..node.clone() },
    };
    whole.chain(rest.into_iter().map(|index| (rounds, &nodes[index]))).map(copy).collect()
}

/// The indexes of the nodes, such that any number of the first are a fair sample. The sizes take turns,
/// and each takes its node from the rack that has given the least part of its own.
fn order_of_choice(nodes: &[NodeSpec]) -> Vec<usize> {
    let mut racks: IndexMap<&str, Rack> = IndexMap::new();
    let mut sizes: IndexMap<&Resources, IndexMap<usize, VecDeque<usize>>> = IndexMap::new();
    for (index, node) in nodes.iter().enumerate() {
        let rack = racks.entry(&node.rack);
        sizes.entry(&node.capacity).or_default().entry(rack.index()).or_default().push_back(index);
        rack.or_default().nodes += 1;
    }
    let counts: Vec<usize> = sizes.values().map(|by_rack| by_rack.values().map(VecDeque::len).sum()).collect();
    // A rack's key only grows, so one that another size has drawn on is put right when it comes to the top.
    let mut heaps: Vec<BinaryHeap<_>> =
        sizes.values().map(|by_rack| by_rack.keys().map(|&rack| Reverse((0, rack))).collect()).collect();
    let choose = |size: usize| loop {
        let Reverse((key, rack)) = heaps[size].pop()?;
        let (is_current, left) = (key == racks[rack].key(), &mut sizes[size][&rack]);
        let chosen = left.pop_front_if(|_| is_current);
        racks[rack].given += u64::from(chosen.is_some());
        heaps[size].extend((!left.is_empty()).then(|| Reverse((racks[rack].key(), rack))));
        if chosen.is_some() {
            return chosen;
        }
    };
    turns(&counts).into_iter().filter_map(choose).collect()
}

#[derive(Default)]
struct Rack {
    nodes: u64,
    given: u64,
}

impl Rack {
    /// The part of it that is given, with half of its next node, in fixed point.
    fn key(&self) -> u128 {
        (u128::from(2 * self.given + 1) << 64) / u128::from(self.nodes)
    }
}

/// Each index of `counts` as often as its count, by Tijdeman's rule for the chairman assignment problem:
/// among k indexes, none is ever more than 1 - 1/(2k - 2) turns ahead of its exact part, or behind it.
fn turns(counts: &[usize]) -> Vec<usize> {
    let all = counts.iter().sum::<usize>() as u128;
    let slices = 2 * counts.len().max(2) as u128 - 2;
    let mut windows = Vec::new();
    for (index, &count) in counts.iter().enumerate() {
        let pace = count as u128 * slices;
        windows.extend((0..count as u128).map(|had| {
            let (earliest, latest) = ((had * slices + 1) * all, ((had + 1) * slices - 1) * all);
            (earliest.div_ceil(pace), latest / pace, index)
        }));
    }
    windows.sort_unstable();
    let (mut windows, mut open) = (windows.into_iter().peekable(), BinaryHeap::new());
    let most_urgent = |turn| {
        while let Some((_, latest, index)) = windows.next_if(|&(earliest, ..)| earliest <= turn) {
            open.push(Reverse((latest, index)));
        }
        open.pop().map(|Reverse((_, index))| index)
    };
    (1..=all).filter_map(most_urgent).collect()
}
