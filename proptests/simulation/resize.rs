//! A cluster at another size.

use std::collections::BTreeSet;

use proptest::collection::vec;
use proptest::prelude::*;
use yarn_fair::workload::resize_cluster;
use yarn_fair::{NodeSpec, Resources};

use crate::Property;

/// The greatest distance, in nodes, of any kind from its exact part.
fn drift<K: PartialEq>(nodes: &[NodeSpec], resized: &[NodeSpec], kind: impl Fn(&NodeSpec) -> K) -> f64 {
    let like = |among: &[NodeSpec], node| among.iter().filter(|other| kind(other) == kind(node)).count() as f64;
    let exact = |node| like(nodes, node) * resized.len() as f64 / nodes.len() as f64;
    nodes.iter().map(|node| (like(resized, node) - exact(node)).abs()).fold(0.0, f64::max)
}

#[test]
fn a_resized_cluster_keeps_its_mix_and_holds_every_smaller_one() {
    let kinds = (1..7_i64, 1..5_u8).prop_flat_map(|(sizes, racks)| vec((0..sizes, 0..sizes, 0..racks), 1..30));
    Property::small(100).check(kinds, |kinds, _| {
        let node = |(index, &(one, other, rack)): (usize, &(i64, i64, u8))| {
            // Every other name is what a copy of the one before would be called.
            let name = format!("n{}{}", index / 2, ["", "-copy1"][index % 2]);
            NodeSpec::new(name, Resources::new(1_024, 1 + one.min(other))).rack(format!("/r{rack}"))
        };
        let nodes: Vec<NodeSpec> = kinds.iter().enumerate().map(node).collect();
        let sizes = BTreeSet::from_iter(nodes.iter().map(|node| node.capacity.vcores())).len();
        prop_assert_eq!(&resize_cluster(&nodes, nodes.len()), &nodes);
        let mut smaller = Vec::new();
        for count in 0..=2 * nodes.len() + 3 {
            let resized = resize_cluster(&nodes, count);
            prop_assert_eq!(BTreeSet::from_iter(resized.iter().map(|node| &node.name)).len(), count);
            let mut in_order = resized.iter();
            prop_assert!(smaller.iter().all(|node| in_order.any(|other| other == node)));
            let bound = 1.0 - 0.5 / (sizes.max(2) - 1) as f64;
            prop_assert!(drift(&nodes, &resized, |node| node.capacity.clone()) <= bound + 1e-9);
            prop_assert!(drift(&nodes, &resized, |node| node.rack.clone()) < 1.0 + sizes as f64);
            smaller = resized;
        }
        Ok(())
    });
}

#[test]
fn equal_racks_shrink_and_grow_evenly() {
    let node = |index: i64| {
        NodeSpec::new(format!("n{index}"), Resources::new(1_024, 1 + index % 20 / 7)).rack(format!("/r{}", index / 20))
    };
    let nodes: Vec<NodeSpec> = (0..100).map(node).collect();
    for count in [1, 5, 10, 33, 50, 99, 105, 250] {
        assert!(drift(&nodes, &resize_cluster(&nodes, count), |node| node.rack.clone()) < 1.0, "{count}");
    }
    assert_eq!(resize_cluster(&[], 3), []);
}
