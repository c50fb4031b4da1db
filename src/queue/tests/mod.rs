//! What the queues pass over.
//!
//! A skip that is too timid changes no decision, so comparing the engines cannot show it.
//! These tests count work instead: the members that a walk yields and the leaves that a tick visits.

mod filters;
mod signatures;
mod structure;
mod summaries;
mod upkeep;

use super::{
    AppLocation, AppSlot, ClassFilter, Cursor, Entry, FSAppAttempt, Master, MemoryVcores, Offer, Orders, QueueTree,
    Runnability,
};
use crate::config::{Allocations, Config, PolicyName, QueueConfig, Settings};
use crate::model::{AppId, QueueId, RequestKey, Resources};

static NOTHING: Resources = Resources::ZERO;
static CLUSTER: Resources = Resources::new(16_384, 16);
/// Under the default threshold for reservations.
static SMALL: Resources = Resources::new(1_024, 1);
static LARGE: Resources = Resources::new(4_096, 4);

fn config(settings: Settings, policy: PolicyName, queues: &[(&str, QueueConfig)]) -> Config {
    let declare =
        |allocations: Allocations, (name, queue): &(&str, QueueConfig)| allocations.queue(name, queue.clone());
    let allocations = Allocations { default_policy: policy, ..Allocations::default() };
    Config::new(settings, queues.iter().fold(allocations, declare)).unwrap()
}

fn tree_of(config: &Config) -> QueueTree {
    let mut tree = QueueTree::new(config);
    tree.resize(CLUSTER.clone());
    tick(&mut tree);
    tree
}

/// A tree with the leaf `root.a`.
fn one_leaf(queue: QueueConfig) -> QueueTree {
    tree_of(&config(Settings::default(), PolicyName::Fair, &[("a", queue)]))
}

fn id(tree: &QueueTree, name: &str) -> QueueId {
    tree.find(&format!("root.{name}")).unwrap()
}

/// The names of the leaves visited, sorted.
fn tick(tree: &mut QueueTree) -> Vec<String> {
    let mut visited = Vec::new();
    tree.update(&mut |leaf| visited.push(leaf));
    let mut names: Vec<String> = visited.into_iter().map(|leaf| tree[leaf].name.clone()).collect();
    names.sort();
    names
}

fn entry(size: &Resources) -> Entry {
    Entry { size: size.clone(), count: 100, is_strict: false }
}

fn key(priority: i32) -> RequestKey {
    RequestKey { priority, ..RequestKey::default() }
}

/// An application with one request for each size.
fn asking(sizes: &[&Resources]) -> FSAppAttempt {
    let mut app = FSAppAttempt::new(AppId::default(), 1, 0, Master::Unmanaged);
    (0..).zip(sizes).for_each(|(priority, size)| app.requests.set(key(priority), entry(size), Vec::new()));
    app
}

fn awaiting_master(size: &Resources) -> FSAppAttempt {
    let mut app = asking(&[size]);
    app.master = Master::Awaited;
    app
}

/// An application whose one request names a place.
fn naming(anywhere: Entry, place: Entry) -> FSAppAttempt {
    let mut app = asking(&[]);
    app.requests.set(key(0), anywhere, vec![(0, place)]);
    app
}

/// Adds a runnable application, and ticks.
fn run(tree: &mut QueueTree, leaf: &str, app: FSAppAttempt) -> AppLocation {
    let location = tree.insert_app(id(tree, leaf), app, Runnability::Runnable);
    tick(tree);
    location
}

/// A node with this much free, under no limit.
fn offer(free: &Resources) -> Offer<'_> {
    Offer {
        free,
        largest: &CLUSTER,
        available: MemoryVcores::of(&CLUSTER),
        master_headroom: None,
        is_opportunity: false,
    }
}

fn orders(tree: &QueueTree) -> Orders<'_> {
    Orders::unless_stale(tree).unwrap()
}

/// The members of `root.a` that a walk yields, by slot.
fn selected(tree: &QueueTree, filter: &impl ClassFilter) -> Vec<AppSlot> {
    let mut slots: Vec<AppSlot> = orders(tree).apps(tree.leaf(id(tree, "a")), &mut Cursor::default(), filter).collect();
    slots.sort_unstable();
    slots
}
