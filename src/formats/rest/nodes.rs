//! `/ws/v1/cluster/nodes`.

use super::{Amounts, check_room, for_each_entry, signed_amount};
use crate::formats::InputError;
use crate::formats::json::{Document, Object};
use crate::formats::kind::Kind;
use crate::formats::number::{AMOUNT, INT};
use crate::workload::limits::MAX_NODES;

/// One NodeManager.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Node {
    /// Host and port.
    pub(crate) id: String,
    pub(crate) host: String,
    pub(crate) rack: String,
    /// In capitals, such as `RUNNING` or `LOST`.
    pub(crate) state: String,
    /// Why it is unhealthy, if it says.
    pub(crate) health_report: String,
    pub(crate) containers: i64,
    pub(crate) used: Amounts,
    pub(crate) available: Amounts,
    /// `totalResource`, or else used plus available.
    pub(crate) total: Amounts,
}

impl Node {
    /// Whether the scheduler gives it containers.
    pub(crate) fn is_running(&self) -> bool {
        self.state == "RUNNING"
    }
}

/// The nodes of one or more replies, whatever their state, in the file's order.
#[cfg(feature = "cli")]
pub(crate) fn read_nodes(source: &crate::formats::Source) -> Result<Vec<Node>, InputError> {
    nodes_in(&Document::parse(source)?)
}

pub(in crate::formats) fn nodes_in(document: &Document) -> Result<Vec<Node>, InputError> {
    let mut nodes = Vec::new();
    for_each_entry(document, Kind::Nodes, ("nodes", "node"), |entry| {
        check_room(&nodes, MAX_NODES, entry, "nodes")?;
        nodes.push(node(entry)?);
        Ok(())
    })?;
    Ok(nodes)
}

pub(super) fn host_of(address: &str) -> &str {
    address.rsplit_once(':').map_or(address, |(host, _)| host)
}

fn node(entry: &Object) -> Result<Node, InputError> {
    let host = entry.text("nodeHostName")?;
    let id = entry.text("id")?.or_else(|| host.clone());
    let id = id.ok_or_else(|| entry.error("this node has neither id nor nodeHostName", "add one"))?;
    let state = entry.text("state")?.map_or("RUNNING".to_owned(), |state| state.to_ascii_uppercase());
    let total = entry.get("totalResource")?.map(Amounts::read).transpose()?;
    // Half of a sum that is missing must not pass for zero. Nodes that are down report nothing.
    let is_needed = total.is_none() && state == "RUNNING";
    let amounts = |whole: &str, memory: &str, vcores: &str| match entry.get(whole)? {
        Some(value) => Amounts::read(value),
        None => {
            let part = |key| {
                if is_needed {
                    entry.require(key)?;
                }
                signed_amount(entry, key).map(Option::unwrap_or_default)
            };
            Ok(Amounts { memory_mb: part(memory)?, vcores: part(vcores)?, custom: Vec::new() })
        }
    };
    let used = amounts("usedResource", "usedMemoryMB", "usedVirtualCores")?;
    let available = amounts("availableResource", "availMemoryMB", "availableVirtualCores")?;
    let total = total.unwrap_or_else(|| sum(&used, &available));
    let mut parts = [total.memory_mb, total.vcores].into_iter().chain(total.custom.iter().map(|&(_, amount)| amount));
    if let Some(amount) = parts.find(|amount| !AMOUNT.contains(amount)) {
        let remedy = format!("give amounts that add up to 0 to {}", AMOUNT.end());
        return Err(entry.error(format_args!("this node has {amount} of a resource"), remedy));
    }
    Ok(Node {
        host: host.unwrap_or_else(|| host_of(&id).to_owned()),
        id,
        rack: entry.text("rack")?.unwrap_or_else(|| "/default-rack".to_owned()),
        state,
        health_report: entry.text("healthReport")?.unwrap_or_default(),
        containers: entry.whole("numContainers", INT)?.unwrap_or(0),
        used,
        available,
        total,
    })
}

fn sum(used: &Amounts, available: &Amounts) -> Amounts {
    let mut custom = used.custom.clone();
    for (name, amount) in &available.custom {
        match custom.iter_mut().find(|(known, _)| known == name) {
            Some((_, sum)) => *sum += amount,
            None => custom.push((name.clone(), *amount)),
        }
    }
    Amounts { memory_mb: used.memory_mb + available.memory_mb, vcores: used.vcores + available.vcores, custom }
}
