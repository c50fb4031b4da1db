//! Large clusters with limits, masters, places, reservations and preemption, against the naive engine.
//!
//! The indexed engine runs alone for some rounds. Then a naive twin is made from it, and both get a
//! short round. `reference::check` and the twin's first tick work out every order and share afresh, so
//! they also find what the rounds before left wrong.

use std::fmt::Debug;

use fastrand::Rng;
use yarn_fair::config::{Allocations, Limit, LocalityDelay, PolicyName, Preemption, QueueConfig};
use yarn_fair::config::{ResourceType, Settings};
use yarn_fair::reference;
use yarn_fair::{AppId, AppSpec, Ask, Config, ContainerId, Event, FairScheduler, NodeId, NodeSpec, Resources};

use crate::agreement::assert_same_figures;
use crate::property::{Property, Reached};

const NODES: usize = 3_000;
const RACKS: usize = 40;
/// Half of the heartbeats come from the first few nodes, so that those fill up.
const BUSY_NODES: usize = 30;
/// The search for victims may pass every node for each starved application, under either engine.
const MOST_STARVED: usize = 100;

#[derive(Clone, Copy)]
struct Shape {
    apps: usize,
    parents: usize,
    leaves: usize,
    /// `None` lets the seed choose.
    policy: Option<PolicyName>,
    /// The heartbeats that the naive engine judges.
    heartbeats: usize,
}

#[test]
fn a_tree_of_100_000_applications_in_3_000_leaves() {
    check(Shape { apps: 100_000, parents: 50, leaves: 3_000, policy: None, heartbeats: 4 });
}

#[test]
fn a_drf_leaf_of_thousands_of_request_classes() {
    check(Shape { apps: 12_000, parents: 1, leaves: 1, policy: Some(PolicyName::Drf), heartbeats: 4 });
}

#[test]
fn a_drf_parent_of_4_200_leaves() {
    check(Shape { apps: 6_000, parents: 1, leaves: 4_200, policy: Some(PolicyName::Drf), heartbeats: 6 });
}

fn check(shape: Shape) {
    Property::large().reaching(1, "grants judged_grants").check(super::seeds(), |seed, reached| {
        let mut run = Run::new(shape, seed, reached);
        for _ in 0..2 {
            (0..shape.apps / 2).for_each(|_| run.submit());
            run.round(500, 1_000);
        }
        run.round(500, 1_000);
        run.naive = Some(reference::into_naive(run.indexed.clone()));
        run.round(20, shape.heartbeats);
        run.naive.iter().for_each(|naive| assert_same_figures(&run.indexed, naive));
        Ok(reference::check(&run.indexed)?)
    });
}

fn leaf_name(shape: Shape, leaf: usize) -> String {
    format!("root.p{}.q{leaf}", leaf % shape.parents)
}

fn config(shape: Shape, random: &mut Rng) -> Config {
    let (mut settings, mut preemption) = (Settings::default(), Preemption::default());
    let memory = &mut settings.resource_types[Resources::MEMORY];
    (memory.minimum, memory.increment) = (1, 1);
    settings.resource_types.extend(random.bool().then(|| ResourceType::new("gpu")));
    settings.size_based_weight = random.bool();
    settings.locality_delay = random.bool().then(|| LocalityDelay::new(0.002, 0.004));
    (preemption.utilization_threshold, preemption.wait_before_kill) = (0.0, 1_000);
    settings.preemption = Some(preemption);

    let mut allocations = Allocations::default();
    allocations.default_policy = shape.policy.unwrap_or(if random.bool() { PolicyName::Drf } else { PolicyName::Fair });
    for leaf in 0..shape.leaves {
        // The first has no limits, since it may be the only one.
        let queue = if leaf == 0 { QueueConfig::default() } else { queue(random) };
        allocations = allocations.queue(&leaf_name(shape, leaf), queue);
    }
    Config::new(settings, allocations).unwrap()
}

fn queue(random: &mut Rng) -> QueueConfig {
    let queue = QueueConfig::default().weight(f32::from(random.u8(1..=8)) / 2.0);
    let amounts = Resources::new(random.i64(1..=16) * 1_024, random.i64(1..=8));
    match random.u32(..200) {
        0 => queue.min_resources(amounts).min_share_preemption_timeout(0),
        1 => queue.fair_share_preemption_timeout(1_000),
        2..20 => queue.min_resources(amounts),
        20..40 => queue.max_resources(Limit::from(amounts)),
        40..60 => queue.max_running_apps(random.u32(1..=20)),
        60..80 => queue.max_am_share(0.1),
        80..100 => queue.policy(PolicyName::Fifo),
        _ => queue,
    }
}

struct Run<'a> {
    shape: Shape,
    random: Rng,
    now: u64,
    indexed: FairScheduler,
    naive: Option<FairScheduler>,
    nodes: Vec<NodeId>,
    /// These two keep handles that have gone stale. A call with one is refused.
    apps: Vec<AppId>,
    containers: Vec<ContainerId>,
    reached: &'a mut Reached,
}

impl<'a> Run<'a> {
    fn new(shape: Shape, seed: u64, reached: &'a mut Reached) -> Self {
        let mut random = Rng::with_seed(seed);
        let indexed = FairScheduler::new(config(shape, &mut random));
        let (nodes, apps, containers) = (Vec::new(), Vec::new(), Vec::new());
        let mut run = Self { shape, random, now: 0, indexed, naive: None, nodes, apps, containers, reached };
        (0..NODES).for_each(|_| run.add_node());
        run
    }

    /// Makes a call on the indexed engine and, once there is one, on its twin.
    fn call<R: Debug + PartialEq>(&mut self, call: impl Fn(&mut FairScheduler, u64) -> R) -> R {
        let play = |yarn: &mut FairScheduler| (call(yarn, self.now), yarn.drain_events().collect::<Vec<Event>>());
        let outcome = play(&mut self.indexed);
        if let Some(naive) = &mut self.naive {
            assert_eq!(outcome, play(naive), "the indexed and the naive engine differ");
        }
        for event in &outcome.1 {
            let situation = match event {
                Event::Allocated(container) => {
                    self.containers.push(container.id);
                    if self.naive.is_some() { "judged_grants" } else { "grants" }
                }
                Event::Reserved { .. } => "reservations",
                Event::Preempted(_) => "preemptions",
                _ => continue,
            };
            self.reached.add(situation, 1);
        }
        outcome.0
    }

    fn round(&mut self, changes: usize, heartbeats: usize) {
        self.now += 1_000;
        (0..changes).for_each(|_| self.change_an_app());
        self.change_the_cluster();
        self.call(FairScheduler::update).unwrap();
        if self.indexed.starved_apps().count() <= MOST_STARVED {
            self.call(FairScheduler::preempt).unwrap();
        }
        self.call(FairScheduler::kill_due).unwrap();
        for turn in 0..heartbeats {
            let node = self.nodes[self.random.usize(..if turn % 2 == 0 { self.nodes.len() } else { BUSY_NODES })];
            let _ = self.call(|yarn, now| yarn.heartbeat(now, node));
        }
    }

    fn with_gpus(&mut self, size: Resources, most: i64) -> Resources {
        let has_gpus = self.indexed.config().settings().resource_count() > 2;
        if has_gpus { size.with(2, self.random.i64(0..=most)) } else { size }
    }

    fn capacity(&mut self) -> Resources {
        let capacity = Resources::new(self.random.i64(8..=32) * 1_024, self.random.i64(4..=16));
        self.with_gpus(capacity, 4)
    }

    /// Half of the sizes are the same, and nearly all the others differ.
    fn size(&mut self) -> Resources {
        if self.random.bool() {
            return Resources::new(1_024, 1);
        }
        let size = Resources::new(self.random.i64(1..=8_192), self.random.i64(1..=4));
        self.with_gpus(size, 1)
    }

    fn add_node(&mut self) {
        let number = self.nodes.len();
        let spec = NodeSpec::new(format!("n{number}"), self.capacity()).rack(format!("/r{}", number % RACKS));
        let node = self.call(|yarn, now| yarn.add_node(now, spec.clone())).unwrap();
        self.nodes.push(node);
    }

    /// Under drf this changes every key. The large node changes which resource dominates.
    fn change_the_cluster(&mut self) {
        self.add_node();
        let [leaving, growing] = [(); 2].map(|()| self.nodes[self.random.usize(BUSY_NODES..self.nodes.len())]);
        let capacity = if self.random.bool() { Resources::new(1 << 27, 16) } else { Resources::new(16_384, 1 << 16) };
        let _ =
            self.call(|yarn, now| (yarn.remove_node(now, leaving), yarn.resize_node(now, growing, capacity.clone())));
    }

    fn submit(&mut self) {
        let mut spec = AppSpec::new("").queue(leaf_name(self.shape, self.apps.len() % self.shape.leaves));
        if self.random.u32(..10) == 0 {
            spec = spec.master(self.size());
        }
        let app = self.call(|yarn, now| yarn.submit(now, spec.clone())).unwrap();
        self.apps.push(app);
        self.ask(app, 1);
    }

    fn ask(&mut self, app: AppId, priority: i32) {
        let ask = Ask::new(self.size()).count(self.random.u32(1..=4)).priority(priority);
        let node = self.random.usize(..NODES);
        let ask = match self.random.u32(..100) {
            0 => ask.rack(format!("/r{}", node % RACKS)).strict(),
            1..10 => ask.node(format!("n{node}")).rack(format!("/r{}", node % RACKS)),
            _ => ask,
        };
        let _ = self.call(|yarn, now| yarn.ask(now, app, ask.clone()));
    }

    fn change_an_app(&mut self) {
        let app = self.apps[self.random.usize(..self.apps.len())];
        let queue = leaf_name(self.shape, self.random.usize(..self.shape.leaves));
        let container = self.random.choice(&self.containers).copied().unwrap_or_default();
        let _ = match self.random.u32(..10) {
            0 => return self.submit(),
            priority @ 1..=2 => return self.ask(app, priority as i32),
            3 => self.call(|yarn, now| yarn.finish(now, app)),
            4 => self.call(|yarn, now| yarn.new_attempt(now, app)),
            5 => self.call(|yarn, now| yarn.move_app(now, app, &queue)),
            6 => self.call(|yarn, now| yarn.blacklist(now, app, &["/r1"], &[])),
            _ => self.call(|yarn, now| yarn.release(now, container)),
        };
    }
}
