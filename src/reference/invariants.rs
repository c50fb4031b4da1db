//! Checks of a scheduler's books against its containers, and of its indexes against a fresh scan.

use slotmap::SecondaryMap;

use super::naive;
use crate::model::{AppId, NodeId, QueueId, Resources};
use crate::queue::{Kind, Seat, Standing};
use crate::scheduler::FairScheduler;
use crate::scheduler::containers::List;
use crate::scheduler::state::State;

/// A broken invariant.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{invariant}: {detail}")]
#[non_exhaustive]
pub struct Violation {
    /// Which: `node_usage`, `node_capacity`, `app_usage`, `queue_usage`, `queue_maximum`,
    /// `runnable_count`, `reservation`, `demand_set` or `child_order`.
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
    let mut yarn = yarn.clone();
    yarn.state.tree.settle();
    check_containers(&yarn.state)?;
    check_reservations(&yarn.state)?;
    yarn.state
        .tree
        .queues()
        .keys()
        .try_for_each(|id| check_queue(&yarn.state, id).and_then(|()| check_index(&yarn, id)))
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

fn check_containers(state: &State) -> Result<(), Violation> {
    let mut by_app: SecondaryMap<AppId, Resources> = state.apps.keys().map(|id| (id, Resources::ZERO)).collect();
    let mut by_node: SecondaryMap<NodeId, Resources> = state.nodes.all.keys().map(|id| (id, Resources::ZERO)).collect();
    for held in state.containers.iter() {
        let (Some(of_app), Some(of_node)) = (by_app.get_mut(held.app), by_node.get_mut(held.node)) else {
            return Err(Violation {
                invariant: "app_usage",
                detail: format!("{held:?} has outlived its application or node"),
            });
        };
        *of_app += &held.size;
        *of_node += &held.size;
    }
    for (id, application) in &state.apps {
        let listed = state.containers_of(application.seat).filter(|(_, held)| held.seat == application.seat);
        expect("app_usage", &application.name, state.tree.app(application.seat).usage(), &by_app[id])?;
        expect("app_usage", &application.name, &listed.map(|(_, held)| &held.size).sum(), &by_app[id])?;
    }
    state.nodes.all.iter().try_for_each(|(id, node)| {
        let (name, listed) = (state.places.name(node.host), state.containers.list(node.newest_container, List::OfNode));
        expect("node_usage", name, &(&node.capacity - &node.free), &by_node[id])?;
        expect("node_usage", name, &listed.map(|(_, held)| &held.size).sum(), &by_node[id])?;
        expect_within("node_capacity", name, &by_node[id], &node.capacity.max(&node.excused))
    })?;
    let capacity: Resources = state.nodes.all.values().map(|node| &node.capacity).sum();
    expect("node_usage", "the cluster", state.tree.cluster(), &capacity)
}

fn check_reservations(state: &State) -> Result<(), Violation> {
    let mut of_nodes: Vec<(NodeId, AppId)> =
        state.nodes.all.iter().filter_map(|(id, node)| Some((id, node.reservation.as_ref()?.app))).collect();
    let held = |(id, seat): (AppId, Seat)| {
        state.tree.app(seat).notes.rare().reservations.iter().map(move |&(node, _)| (node, id))
    };
    let mut of_apps: Vec<(NodeId, AppId)> =
        state.apps.iter().map(|(id, application)| (id, application.seat)).flat_map(held).collect();
    of_nodes.sort_unstable();
    of_apps.sort_unstable();
    expect("reservation", "the applications", of_apps, of_nodes)
}

fn check_queue(state: &State, id: QueueId) -> Result<(), Violation> {
    let queue = &state.tree[id];
    expect("queue_usage", &queue.name, &queue.usage, &naive::usage(state, id))?;
    expect_within("queue_maximum", &queue.name, &queue.usage, &queue.maximum.max(&queue.excused))?;
    let apps = state.tree.subtree(id).filter_map(|(_, queue)| queue.leaf()).flat_map(|leaf| leaf.apps());
    let runnable = apps.filter(|(_, app)| app.standing() == Standing::Runnable).count();
    expect("runnable_count", &queue.name, queue.runnable as usize, runnable)
}

fn check_index(yarn: &FairScheduler, id: QueueId) -> Result<(), Violation> {
    let (state, queue) = (&yarn.state, &yarn.state.tree[id]);
    match &queue.kind {
        _ if yarn.engine.is_exhaustive() => Ok(()),
        Kind::Leaf(leaf) => {
            expect("demand_set", &queue.name, yarn.engine.apps_with_demand(state, id), naive::sorted_apps(state, id))?;
            let [kept, fresh] = leaf.wants_kept_and_fresh();
            expect("demand_set", &queue.name, kept, fresh)
        }
        Kind::Parent(parent) => {
            let with_need =
                naive::sorted_children(state, id).into_iter().map(|child| (child, state.tree[child].need()));
            let fresh: Vec<_> = with_need.filter(|(_, need)| !need.is_empty()).collect();
            expect("child_order", &queue.name, parent.filed_children(state.tree.queues()), fresh)
        }
    }
}
