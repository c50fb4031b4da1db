//! Clusters of equal nodes.

use crate::model::{NodeSpec, Resources};

/// `count` nodes of one size, named from `node0` on, `per_rack` of them to each rack from `/rack0` on.
pub(crate) fn uniform_cluster(count: u32, per_rack: u32, size: &Resources) -> Vec<NodeSpec> {
    let node = |index: u32| {
        NodeSpec::new(format!("node{index}"), size.clone()).rack(format!("/rack{}", index / per_rack.max(1)))
    };
    (0..count).map(node).collect()
}
