//! Every heartbeat of a large, simple cluster against [`SortedSets`].
//!
//! Nodes come in every order of magnitude, so an offer may fit every request, a few among thousands, or none.

use std::collections::HashMap;

use fastrand::Rng;
use yarn_fair::config::{Allocations, QueueConfig, Settings};
use yarn_fair::reference;
use yarn_fair::scheduler::Appetite;
use yarn_fair::{AppId, AppSpec, Ask, Config, Container, Event, FairScheduler, NodeId, NodeSpec, Resources};

use super::sorted_sets::{App, Size, SortedSets};
use crate::agreement::assert_same_figures;
use crate::property::{Property, Reached};

const NODES: usize = 2_000;
const CHANGES_PER_ROUND: usize = 300;
const HEARTBEATS_PER_ROUND: usize = 600;

#[derive(Clone, Copy)]
struct Shape {
    apps: usize,
    leaves: usize,
    sizes: i64,
}

#[test]
fn a_leaf_of_100_000_applications() {
    check(Shape { apps: 100_000, leaves: 1, sizes: 2 });
}

#[test]
fn a_leaf_of_5_000_request_classes() {
    check(Shape { apps: 10_000, leaves: 1, sizes: 5_000 });
}

#[test]
fn a_parent_of_5_000_leaves() {
    check(Shape { apps: 10_000, leaves: 5_000, sizes: 3_001 });
}

/// The applications grow to their full number while the cluster runs. Then some leave and others come,
/// so that slots and classes are used again.
fn check(shape: Shape) {
    Property::large().reaching(20, "grants refusals").check(super::seeds(), |seed, reached| {
        let mut run = Run::new(shape, seed);
        for apps in [shape.apps / 50, shape.apps / 4, shape.apps, shape.apps, shape.apps - 8_000, shape.apps] {
            run.round(apps, reached);
        }
        reference::check(&run.yarn)?;
        let mut naive = reference::into_naive(run.yarn.clone());
        naive.update(run.now)?;
        run.yarn.update(run.now)?;
        assert_same_figures(&run.yarn, &naive);
        Ok(())
    });
}

struct Run {
    shape: Shape,
    random: Rng,
    now: u64,
    yarn: FairScheduler,
    expected: SortedSets,
    nodes: Vec<NodeId>,
    live: Vec<AppId>,
    apps: HashMap<AppId, App>,
    /// Some may have ended with their applications.
    containers: Vec<Container>,
    submitted: usize,
}

fn leaf_name(leaf: usize) -> String {
    format!("root.q{leaf:04}")
}

impl Run {
    fn new(shape: Shape, seed: u64) -> Self {
        let mut settings = Settings::default();
        let memory = &mut settings.resource_types[Resources::MEMORY];
        (memory.minimum, memory.increment) = (1, 1);
        settings.reservable_nodes = 0.0;
        let declare = |all: Allocations, leaf| all.queue(&leaf_name(leaf), QueueConfig::default());
        let allocations = (0..shape.leaves).fold(Allocations::default(), declare);
        let (mut yarn, mut random) =
            (FairScheduler::new(Config::new(settings, allocations).unwrap()), Rng::with_seed(seed));
        let add_node = |number: usize| {
            let least = 1 << (number % 20);
            let capacity = Resources::new(random.i64(least..2 * least), random.i64(1..=16));
            yarn.add_node(0, NodeSpec::new(format!("n{number}"), capacity)).unwrap()
        };
        let nodes = (0..NODES).map(add_node).collect();
        Self {
            shape,
            random,
            now: 0,
            yarn,
            expected: SortedSets::new(shape.leaves),
            nodes,
            live: Vec::new(),
            apps: HashMap::new(),
            containers: Vec::new(),
            submitted: 0,
        }
    }

    /// Asks come before the tick, so the scheduler knows of every demand that the sorted sets hold.
    fn round(&mut self, apps: usize, reached: &mut Reached) {
        self.now += 1_000;
        for _ in 0..CHANGES_PER_ROUND.min(self.live.len()) {
            let app = self.live[self.random.usize(..self.live.len())];
            let (number, count) = (self.random.usize(..1_000_000), self.random.u32(0..=3));
            self.ask(app, self.size(number), count);
        }
        while self.live.len() > apps {
            self.finish();
        }
        while self.live.len() < apps {
            self.submit();
        }
        self.yarn.update(self.now).unwrap();
        self.check_appetite();
        for _ in 0..HEARTBEATS_PER_ROUND {
            let is_granted = self.heartbeat();
            reached.add(if is_granted { "grants" } else { "refusals" }, 1);
            if self.random.u32(..4) == 0 {
                self.release();
            }
        }
        self.check_appetite();
    }

    /// Consecutive numbers give every size in turn, in an order that has nothing to do with their slots.
    fn size(&self, number: usize) -> Size {
        let index = number as i64 * 1_999 % self.shape.sizes;
        (1 + index, 3 - index % 3)
    }

    fn change(&mut self, id: AppId, change: impl FnOnce(&mut App)) {
        let app = self.apps.get_mut(&id).unwrap();
        self.expected.remove(*app);
        change(app);
        self.expected.insert(*app);
    }

    fn submit(&mut self) {
        self.submitted += 1;
        // Distinct and scattered, so that the next in line may be in any slot.
        let number = 1_000_000 + (self.submitted as u64 * 618_041 % 1_000_003) as u32;
        let (leaf, size) = (self.submitted % self.shape.leaves, self.size(self.submitted));
        let id = self.yarn.submit(self.now, AppSpec::new("").number(number).queue(leaf_name(leaf))).unwrap();
        self.apps.insert(id, App { memory_used: 0, start_time: self.now, number, leaf, size, pending: 0 });
        self.live.push(id);
        let count = self.random.u32(1..=3);
        self.ask(id, size, count);
    }

    fn ask(&mut self, id: AppId, size: Size, count: u32) {
        self.yarn.ask(self.now, id, Ask::new(Resources::new(size.0, size.1)).count(count)).unwrap();
        self.change(id, |app| (app.size, app.pending) = (size, count));
    }

    fn finish(&mut self) {
        let id = self.live.swap_remove(self.random.usize(..self.live.len()));
        self.yarn.finish(self.now, id).unwrap();
        self.expected.remove(self.apps.remove(&id).unwrap());
    }

    fn release(&mut self) {
        let Some(index) = self.random.choice(0..self.containers.len()) else { return };
        let container = self.containers.swap_remove(index);
        if self.apps.contains_key(&container.app) {
            self.yarn.release(self.now, container.id).unwrap();
            self.change(container.app, |app| app.memory_used -= container.size.memory());
        }
    }

    /// Returns whether it granted a container.
    fn heartbeat(&mut self) -> bool {
        let node = self.nodes[self.random.usize(..NODES)];
        let free = self.yarn.node(node).unwrap().free();
        let expected = self.expected.first_that_fits((free.memory(), free.vcores()));
        self.yarn.heartbeat(self.now, node).unwrap();
        match (expected, self.yarn.drain_events().collect::<Vec<Event>>().as_slice()) {
            (None, []) => false,
            (Some(expected), [Event::Allocated(container)]) => {
                assert_eq!(self.apps[&container.app], expected, "the wrong application got the node");
                self.change(container.app, |app| {
                    app.memory_used += app.size.0;
                    app.pending -= 1;
                });
                self.containers.push(container.clone());
                true
            }
            (expected, events) => panic!("the node should go to {expected:?}, but the events are {events:?}"),
        }
    }

    /// A summary that is too low loses no grant, so only this shows it.
    fn check_appetite(&mut self) {
        let room = |(memory, vcores): Size| Appetite::Room(Resources::new(memory, vcores));
        assert_eq!(self.yarn.appetite(), self.expected.smallest_size().map_or(Appetite::Nothing, room));
    }
}
