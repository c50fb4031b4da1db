//! The cluster that a trace implies by naming hosts.

use std::collections::BTreeSet;

use crate::formats::InputError;
use crate::formats::cluster::rack_path;
use crate::formats::json::Object;
use crate::model::{NodeSpec, Resources};
use crate::workload::Host;
use crate::workload::limits::MAX_NODES;

/// The nodes named so far, in order. A node stays in the rack in which it was first seen.
pub(super) struct Hosts<'a> {
    size: &'a Resources,
    names: BTreeSet<String>,
    nodes: Vec<NodeSpec>,
}

impl<'a> Hosts<'a> {
    pub(super) fn new(size: &'a Resources) -> Self {
        Self { size, names: BTreeSet::new(), nodes: Vec::new() }
    }

    /// Reads `/rack/node` or a bare `node`, if the key is there, and adds it to the cluster.
    pub(super) fn read(&mut self, object: &Object, key: &str) -> Result<Option<Box<Host>>, InputError> {
        let Some(value) = object.get(key)? else { return Ok(None) };
        let path = value.text()?;
        let host = match path.rsplit_once('/').unwrap_or(("", &path)) {
            ("", "*") => return Ok(None),
            (_, "" | "*") => return Err(value.invalid("give a host as /rack/node")),
            ("", node) => Host::new("/default-rack", node),
            (rack, node) => Host::new(rack_path(rack), node),
        };
        self.add(&host, object)?;
        Ok(Some(Box::new(host)))
    }

    pub(super) fn add(&mut self, host: &Host, named_in: &Object) -> Result<(), InputError> {
        if self.names.contains(&host.node) {
            return Ok(());
        }
        if self.nodes.len() as u64 == MAX_NODES {
            return Err(named_in.error(format_args!("the trace names more than {MAX_NODES} nodes"), "name fewer"));
        }
        self.names.insert(host.node.clone());
        self.nodes.push(NodeSpec::new(&host.node, self.size.clone()).rack(&host.rack));
        Ok(())
    }

    pub(super) fn into_nodes(self) -> Vec<NodeSpec> {
        self.nodes
    }
}
