//! What `/nodes` says beyond the nodes' sizes: their usage and their health.

use std::collections::BTreeMap;

use crate::config::Settings;
use crate::explain::Obstacle;
use crate::formats::allocations::amounts::shown_whole;
use crate::formats::rest::Node;
use crate::model::{NodeId, NodeSpec, Resources};
use crate::scheduler::FairScheduler;

/// For a scheduler that has all its applications.
pub(super) fn restore_usage(
    scheduler: &mut FairScheduler,
    ids: &[NodeId],
    nodes: &[NodeSpec],
    reported: Option<&[Node]>,
    notes: &mut Vec<String>,
) {
    let held = scheduler.usage().clone();
    let used = match reported {
        Some(reported) => used_on(nodes, reported, scheduler.config().settings()),
        None => {
            notes.push("no saved /nodes reply says what each node holds, so they are filled one by one".to_owned());
            packed(nodes, held.clone())
        }
    };
    // A node that is being decommissioned takes nothing new, and keeps its containers.
    let leaving = reported.unwrap_or_default().iter().filter(|node| node.state == "DECOMMISSIONING");
    let on_leaving: Vec<_> = leaving.map(|node| node.used.resources(scheduler.config().settings())).collect();
    let on_nodes: Resources = used.iter().chain(&on_leaving).sum();
    let surplus = scheduler.restore_usage(ids.iter().copied().zip(used));
    let spell = |amounts: &Resources| shown_whole(amounts, scheduler.config().settings());
    if surplus.memory() > 0 {
        let surplus = spell(&surplus);
        notes.push(format!(
            "the nodes hold {surplus} more than the applications listed, so queues may be fuller; \
             save /apps with no ?states=, which hides finished applications that still hold containers"
        ));
    } else if held.memory() > on_nodes.memory() {
        let [held, on_nodes] = [&held, &on_nodes].map(spell);
        notes.push(format!("the applications hold {held} and the nodes only {on_nodes}: save the replies at once"));
    }
}

/// A node goes by its host or, where a host has several, by its id.
fn used_on(nodes: &[NodeSpec], reported: &[Node], settings: &Settings) -> Vec<Resources> {
    let mut running: Vec<&Node> = reported.iter().filter(|node| node.is_running()).collect();
    running.sort_by_key(|node| &node.id);
    let mut by_name = BTreeMap::new();
    for node in running {
        by_name.entry(&node.host).or_insert(node);
        by_name.entry(&node.id).or_insert(node);
    }
    let used =
        |spec: &NodeSpec| by_name.get(&spec.name).map(|node| node.used.resources(settings).max(&Resources::ZERO));
    nodes.iter().map(|spec| used(spec).unwrap_or_default()).collect()
}

fn packed(nodes: &[NodeSpec], mut left: Resources) -> Vec<Resources> {
    let fill = |node: &NodeSpec| {
        let used = left.min(&node.capacity);
        left -= &used;
        used
    };
    nodes.iter().map(fill).collect()
}

/// The unhealthy nodes, with the report of the first by name.
pub(super) fn unhealthy(reported: &[Node]) -> Option<Obstacle> {
    let by_id: BTreeMap<&str, &Node> =
        reported.iter().filter(|node| node.state == "UNHEALTHY").map(|node| (&*node.id, node)).collect();
    let (_, first) = by_id.first_key_value()?;
    Some(Obstacle::NodesUnhealthy { nodes: by_id.len(), host: first.host.clone(), report: first.health_report.clone() })
}
