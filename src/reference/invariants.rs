//! Checks of a scheduler's books against its containers, and of its indexes against a fresh scan.

use slotmap::SecondaryMap;

use super::naive;
use crate::model::{AppId, NodeId, QueueId, Resources};
use crate::queue::{Kind, Orders};
use crate::scheduler::FairScheduler;
use crate::scheduler::engine::EngineImpl;
use crate::scheduler::ledger::Ledger;
use crate::scheduler::ledger::LiveContainer;
use crate::scheduler::state::State;

/// A broken invariant.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{invariant}: {detail}")]
#[non_exhaustive]
pub struct Violation {
    /// Which: `node_usage`, `node_capacity`, `app_usage`, `queue_usage`, `queue_maximum`,
    /// `runnable_count`, `reservation`, `preempted_for`, `demand_set` or `child_order`.
    pub invariant: &'static str,
    /// Where, and the two figures that disagree.
    pub detail: String,
}

/// Checks that usage is conserved, that no grant took a node or queue past its limit, and that each
/// index equals a fresh scan. It costs a copy of the scheduler and a sort of every queue.
///
/// A node or queue may be over its limit because the limit fell, or because Hadoop granted a size
/// other than the one that it tested. The check allows for the excess that arose in those ways.
///
/// # Errors
/// The first [`Violation`].
pub fn check(yarn: &FairScheduler) -> Result<(), Violation> {
    let mut copy = yarn.state.clone();
    let (state, orders) = Orders::refreshed(&mut copy);
    check_containers(&state.ledger)?;
    check_reservations(state)?;
    check_preempted_for(state)?;
    for id in state.tree().queues().keys() {
        check_queue(state, id)?;
        check_index(state, orders, &*yarn.engine, id)?;
    }
    Ok(())
}

fn expect<T: PartialEq + std::fmt::Debug>(
    invariant: &'static str,
    name: &str,
    kept: T,
    found: T,
) -> Result<(), Violation> {
    if kept == found {
        return Ok(());
    }
    Err(Violation { invariant, detail: format!("{name:?} has {kept:?}, where a fresh count gives {found:?}") })
}

fn expect_within(invariant: &'static str, name: &str, usage: &Resources, limit: &Resources) -> Result<(), Violation> {
    if usage.fits_in(limit) {
        return Ok(());
    }
    Err(Violation { invariant, detail: format!("{name:?} uses {usage}, which is over {limit}") })
}

fn check_containers(ledger: &Ledger) -> Result<(), Violation> {
    let mut by_app: SecondaryMap<AppId, Resources> = ledger.apps.iter().map(|(id, _)| (id, Resources::ZERO)).collect();
    let mut by_node: SecondaryMap<NodeId, Resources> =
        ledger.nodes.in_name_order().map(|node| (node.id, Resources::ZERO)).collect();
    for container in ledger.containers.iter() {
        let (Some(of_app), Some(of_node)) = (by_app.get_mut(container.app), by_node.get_mut(container.node)) else {
            let detail = format!("{container:?} has outlived its application or node");
            return Err(Violation { invariant: "app_usage", detail });
        };
        *of_app += &container.size.unpack();
        *of_node += &container.size.unpack();
    }
    for (id, application) in ledger.apps.iter() {
        let (name, location) = (&application.name, application.location);
        let listed = ledger.containers_of(location).filter(|container| container.location == location);
        expect("app_usage", name, ledger.tree.app(location).usage(), &by_app[id])?;
        expect("app_usage", name, &total_size(listed), &by_app[id])?;
    }
    for node in ledger.nodes.in_name_order() {
        let (name, usage) = (ledger.places.name(node.host), &by_node[node.id]);
        expect("node_usage", name, &(&node.capacity - &node.free), usage)?;
        expect("node_usage", name, &total_size(ledger.containers_on(node)), usage)?;
        expect_within("node_capacity", name, usage, &node.capacity.max(&node.tolerated_usage))?;
    }
    let capacity: Resources = ledger.nodes.in_name_order().map(|node| &node.capacity).sum();
    expect("node_usage", "the cluster", ledger.tree.cluster(), &capacity)
}

fn check_reservations(state: &State) -> Result<(), Violation> {
    let State { ledger, reservations, .. } = state;
    let mut of_nodes: Vec<(NodeId, AppId)> =
        ledger.nodes.in_name_order().filter_map(|node| Some((node.id, reservations.on(node.id)?.app))).collect();
    let mut of_apps: Vec<(NodeId, AppId)> =
        ledger.apps.iter().flat_map(|(app, _)| reservations.nodes_of(app).map(move |node| (node, app))).collect();
    of_nodes.sort_unstable();
    of_apps.sort_unstable();
    expect("reservation", "the applications", of_apps, of_nodes)
}

fn check_preempted_for(State { ledger, preemption, .. }: &State) -> Result<(), Violation> {
    ledger.nodes.in_name_order().try_for_each(|node| {
        let (name, lists) = (ledger.places.name(node.host), &preemption.preempted_for);
        let listed = lists.newest_first(node.id, |_, _| true);
        let total: Resources = listed.iter().filter_map(|listed| lists.amount(node.id, listed.attempt)).sum();
        expect("preempted_for", name, lists.total(node.id), (!listed.is_empty()).then_some(&total))?;
        expect("preempted_for", name, preemption.wrongly_grouped(node.id, ledger), None)
    })
}

fn check_queue(state: &State, id: QueueId) -> Result<(), Violation> {
    let queue = &state.tree()[id];
    expect("queue_usage", &queue.name, &queue.usage, &naive::usage(state, id))?;
    expect_within("queue_maximum", &queue.name, &queue.usage, &queue.maximum.max(&queue.tolerated_usage))?;
    let apps = state.tree().subtree(id).filter_map(|(_, queue)| queue.leaf()).flat_map(|leaf| leaf.apps());
    let runnable = apps.filter(|(_, app)| app.is_runnable()).count();
    expect("runnable_count", &queue.name, queue.runnable as usize, runnable)
}

fn check_index(state: &State, orders: Orders<'_>, engine: &dyn EngineImpl, id: QueueId) -> Result<(), Violation> {
    let queue = &state.tree()[id];
    match &queue.kind {
        Kind::Leaf(leaf) => {
            let stored = engine.apps_with_demand(state, orders, id);
            expect("demand_set", &queue.name, stored, naive::sorted_apps(state, id))?;
            let [stored, fresh] = orders.stored_and_recomputed_summary(leaf);
            expect("demand_set", &queue.name, stored, fresh)
        }
        Kind::Parent(parent) => {
            let children = naive::sorted_children(state, id).into_iter();
            let fresh = children.map(|child| (child, orders.summary(&state.tree()[child])));
            let fresh: Vec<_> = fresh.filter(|(_, summary)| !summary.is_empty()).collect();
            expect("child_order", &queue.name, orders.indexed_children(parent), fresh)
        }
    }
}

fn total_size<'a>(containers: impl Iterator<Item = &'a LiveContainer>) -> Resources {
    containers.fold(Resources::ZERO, |total, container| &total + &container.size.unpack())
}
