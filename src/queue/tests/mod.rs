//! What the queues pass over.
//!
//! A skip that is too timid changes no decision, so comparing the engines cannot show it.
//! These tests count work instead: the members that a walk yields and the leaves that a tick visits.

mod needs;
mod shapes;
mod sieves;
mod structure;
mod upkeep;

use super::{Cursor, Entry, FSAppAttempt, Master, Offer, Pair, QueueTree, Seat, Sieve, Slot, Standing};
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
    tree.settle();
    tree.tick(&mut |leaf| visited.push(leaf));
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
fn run(tree: &mut QueueTree, leaf: &str, app: FSAppAttempt) -> Seat {
    let seat = tree.insert_app(id(tree, leaf), app, Standing::Runnable);
    tick(tree);
    seat
}

/// A node with this much free, under no limit.
fn offer(free: &Resources) -> Offer<'_> {
    Offer { free, ceiling: &CLUSTER, available: Pair::of(&CLUSTER), master_room: None, counts_visits: false }
}

/// The members of `root.a` that a walk yields, by slot.
fn taken(tree: &QueueTree, sieve: &impl Sieve) -> Vec<Slot> {
    let mut slots: Vec<Slot> = tree.leaf(id(tree, "a")).walk(&mut Cursor::default(), sieve).collect();
    slots.sort_unstable();
    slots
}
