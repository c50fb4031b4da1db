//! All that a caller can read from a scheduler, and where delay scheduling stands.

use std::fmt::Debug;

use crate::config::PolicyName;
use crate::model::{AppId, Millis, QueueId, Resources};
use crate::queue::DelayState;
use crate::scheduler::{AppView, FairScheduler, NodeView, QueueView};

#[derive(Debug, PartialEq)]
pub(super) struct Snapshot {
    queues: Vec<Queue>,
    apps: Vec<App>,
    nodes: Vec<Node>,
    starved: Vec<u32>,
}

#[derive(Debug, PartialEq)]
struct Queue {
    name: String,
    policy: PolicyName,
    is_declared: bool,
    maximum: Resources,
    usage: Resources,
    demand: Resources,
    fair_share: Resources,
    steady_fair_share: Resources,
    runnable: usize,
    demand_set: Vec<AppId>,
}

#[derive(Debug, PartialEq)]
struct App {
    number: u32,
    queue: QueueId,
    start_time: Millis,
    is_runnable: bool,
    usage: Resources,
    demand: Resources,
    fair_share: Resources,
    fair_share_starvation: Resources,
    min_share_starvation: Resources,
    /// For each request. A miscount would otherwise show only many offers later, if at all.
    delay_states: Vec<Option<DelayState>>,
}

#[derive(Debug, PartialEq)]
struct Node {
    name: String,
    free: Resources,
    reserved_for: Option<AppId>,
    has_claims: bool,
}

impl Snapshot {
    /// This brings lazy state up to date, so take it of a clone where that would hide a fault.
    pub(super) fn of(yarn: &mut FairScheduler) -> Self {
        let mut snapshot = Self {
            queues: yarn.queues().map(queue).collect(),
            apps: yarn.apps().map(|view| app(yarn, view)).collect(),
            nodes: yarn.nodes().map(node).collect(),
            starved: yarn.starved_apps().map(|app| app.number()).collect(),
        };
        for queue in &mut snapshot.queues {
            queue.demand_set = yarn.apps_with_demand(&queue.name).unwrap_or_default();
        }
        snapshot
    }

    /// `what` says which two these are. The error shows only the first entries that differ.
    pub(super) fn expect_same(&self, other: &Self, what: &str) -> Result<(), String> {
        same_entries(what, &self.queues, &other.queues)?;
        same_entries(what, &self.apps, &other.apps)?;
        same_entries(what, &self.nodes, &other.nodes)?;
        same(what, &("starved", &self.starved), &("starved", &other.starved))
    }
}

pub(super) fn same<T: Debug + PartialEq>(what: &str, one: &T, other: &T) -> Result<(), String> {
    if one == other { Ok(()) } else { Err(format!("{what} differ:\n  {one:?}\n  {other:?}")) }
}

fn same_entries<T: Debug + PartialEq>(what: &str, one: &[T], other: &[T]) -> Result<(), String> {
    (0..one.len().max(other.len())).try_for_each(|index| same(what, &one.get(index), &other.get(index)))
}

fn queue(view: QueueView<'_>) -> Queue {
    Queue {
        name: view.name().to_owned(),
        policy: view.policy(),
        is_declared: view.is_declared(),
        maximum: view.max_resources().clone(),
        usage: view.usage().clone(),
        demand: view.demand().clone(),
        fair_share: view.fair_share().clone(),
        steady_fair_share: view.steady_fair_share().clone(),
        runnable: view.runnable_apps(),
        demand_set: Vec::new(),
    }
}

fn app(yarn: &FairScheduler, view: AppView<'_>) -> App {
    let (tree, location) = (yarn.state.tree(), yarn.state.ledger.apps[view.id()].location);
    let requests = tree.app(location).requests.all().iter();
    App {
        number: view.number(),
        queue: view.queue().id(),
        start_time: view.start_time(),
        is_runnable: view.is_runnable(),
        usage: view.usage().clone(),
        demand: view.demand().clone(),
        fair_share: view.fair_share(),
        fair_share_starvation: view.fair_share_starvation().clone(),
        min_share_starvation: view.min_share_starvation().clone(),
        delay_states: requests.map(|request| tree.delay_state(location, request.key)).collect(),
    }
}

fn node(view: NodeView<'_>) -> Node {
    let (name, free) = (view.name().to_owned(), view.free().clone());
    Node { name, free, reserved_for: view.reserved_for(), has_claims: view.has_claims() }
}
