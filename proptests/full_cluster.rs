//! A small cluster that stays full for minutes, with preemption on. The indexed engine gets only the
//! heartbeats that it asks for, and the naive one gets all.
//!
//! The cases of `engines.rs` are too short for what builds up here: nodes that are stripped of victims,
//! masters that preempt in vain, and reservations that sleep.

use std::fmt::Debug;

use fastrand::Rng;
use proptest::prelude::{Strategy, any};
use yarn_fair::config::{Allocations, Assignment, Limit, LocalityDelay, PolicyName, Preemption, QueueConfig, Settings};
use yarn_fair::reference::{self, Engine};
use yarn_fair::{AppId, AppSpec, Ask, Config, Event, FairScheduler, NodeId, NodeSpec, Resources};

use crate::agreement::assert_same_figures;
use crate::property::{Property, Reached};

const ROUNDS: usize = 150;
const LEAVES: [&str; 3] = ["a", "p.b", "p.c"];

#[test]
fn a_full_cluster_that_sleeps_decides_as_one_that_does_not() {
    let situations = "grants reservations marked_tasks marked_masters sleeping_reservations";
    Property::small(40).reaching(50, situations).check(any::<u64>().no_shrink(), |seed, reached| {
        let mut random = Rng::with_seed(seed);
        let config = Config::new(settings(&mut random), allocations(&mut random))?;
        let [indexed, naive] = [Engine::Indexed, Engine::Naive].map(|engine| engine.scheduler(config.clone()));
        let mut run = Run { random, now: 0, indexed, naive, reached };
        (0..8).for_each(|_| run.add_node());
        for _ in 0..ROUNDS {
            run.round();
            assert_same_figures(&run.indexed, &run.naive);
            reference::check(&run.indexed)?;
        }
        Ok(())
    });
}

fn settings(random: &mut Rng) -> Settings {
    let (mut settings, mut preemption) = (Settings::default(), Preemption::default());
    (preemption.utilization_threshold, preemption.masters) = (0.3, random.u32(..4) > 0);
    (preemption.wait_before_kill, preemption.wait_before_next_check) = (random.u64(..4_000), random.u64(..2_000));
    settings.preemption = Some(preemption);
    settings.reservable_nodes = random.f32() / 2.0;
    settings.size_based_weight = random.u32(..5) == 0;
    settings.locality_delay = (random.u32(..5) == 0).then(|| LocalityDelay::new(0.3, 0.6));
    settings.assignment = if random.bool() { Assignment::Single } else { Assignment::Dynamic };
    settings
}

fn allocations(random: &mut Rng) -> Allocations {
    let mut allocations = Allocations::default();
    allocations.default_policy = if random.bool() { PolicyName::Fair } else { PolicyName::Drf };
    allocations.default_fair_share_preemption_timeout = Some(random.u64(..3_000));
    allocations.default_min_share_preemption_timeout = Some(random.u64(..3_000));
    allocations.default_fair_share_preemption_threshold = if random.bool() { 0.5 } else { 1.0 };
    allocations.default_max_am_share = if random.bool() { 0.2 } else { 1.0 };
    for name in LEAVES.into_iter().chain(["p"]) {
        let mut queue = QueueConfig::default().weight(f32::from(random.u8(1..=4)));
        match random.u32(..8) {
            0 | 1 => queue.max_resources = Some(Limit::percent(f64::from(random.u8(20..70)))),
            2 => queue.min_resources = Resources::new(24_576, 12),
            3 if name != "p" => queue.policy = Some(PolicyName::Fifo),
            4 => queue.allow_preemption_from = false,
            _ => {}
        }
        allocations = allocations.queue(name, queue);
    }
    allocations
}

struct Run<'a> {
    random: Rng,
    now: u64,
    indexed: FairScheduler,
    naive: FairScheduler,
    reached: &'a mut Reached,
}

impl Run<'_> {
    fn call<R: Debug + PartialEq>(&mut self, call: impl Fn(&mut FairScheduler, u64) -> R) -> R {
        let [indexed, naive] = [&mut self.indexed, &mut self.naive]
            .map(|yarn| (call(yarn, self.now), yarn.drain_events().collect::<Vec<Event>>()));
        assert_eq!(indexed, naive, "the indexed and the naive engine differ at {}", self.now);
        for event in &indexed.1 {
            let situation = match event {
                Event::Allocated(_) => "grants",
                Event::Reserved { .. } => "reservations",
                Event::Marked { container, .. } if container.is_master => "marked_masters",
                Event::Marked { .. } => "marked_tasks",
                _ => continue,
            };
            self.reached.add(situation, 1);
        }
        indexed.0
    }

    fn round(&mut self) {
        self.now += 500;
        self.call(FairScheduler::advance_to).unwrap();
        for node in self.nodes() {
            if self.random.u32(..4) == 0 {
                self.disturb();
            }
            if self.indexed.nodes_wanting_heartbeat(0).any(|wanted| wanted.id() == node) {
                self.call(|yarn, now| yarn.heartbeat(now, node)).unwrap();
            } else if self.naive.heartbeat(self.now, node).is_ok() {
                assert_eq!(self.naive.drain_events().next(), None, "a heartbeat was slept through at {}", self.now);
                self.reached.add("sleeping_reservations", self.indexed.node(node).unwrap().has_claims().into());
            }
        }
    }

    fn nodes(&self) -> Vec<NodeId> {
        self.indexed.nodes().map(|node| node.id()).collect()
    }

    /// A call that names nothing, or is refused, is refused by both.
    fn disturb(&mut self) {
        let (node, apps) = (self.random.choice(self.nodes()).unwrap_or_default(), self.indexed.apps().count());
        let app = self.indexed.apps().nth(self.random.usize(..=apps)).map(|app| app.id()).unwrap_or_default();
        let held: Vec<_> = self.indexed.apps().flat_map(|app| app.containers()).filter(|it| !it.is_master).collect();
        let task = self.random.choice(held).map(|task| task.id).unwrap_or_default();
        let (leaf, capacity, next) = (self.leaf(), self.capacity(), allocations(&mut self.random));
        let _ = match self.random.u32(..100) {
            0..20 if apps < 24 => return self.submit(),
            0..40 => return self.ask(app),
            40..47 => self.call(|yarn, now| yarn.finish(now, app)),
            47..52 => self.call(|yarn, now| yarn.move_app(now, app, leaf)),
            52..54 => self.call(|yarn, now| yarn.new_attempt(now, app)),
            54 => self.call(|yarn, now| yarn.reload(now, next.clone())),
            55 => self.call(|yarn, now| yarn.resize_node(now, node, capacity.clone())),
            56 => self.call(|yarn, now| yarn.remove_node(now, node)),
            57 => return self.add_node(),
            58 => return self.indexed.sort_nodes_by_key(|_| self.random.u32(..)),
            _ => self.call(|yarn, now| yarn.release(now, task)),
        };
    }

    fn leaf(&mut self) -> &'static str {
        self.random.choice(LEAVES).unwrap()
    }

    fn capacity(&mut self) -> Resources {
        Resources::new(self.random.i64(6..=16) * 1_024, self.random.i64(4..=12))
    }

    fn add_node(&mut self) {
        let number = self.random.u32(..100);
        let spec = NodeSpec::new(format!("n{number}"), self.capacity()).rack(format!("/r{}", number % 2));
        let _ = self.call(|yarn, now| yarn.add_node(now, spec.clone()));
    }

    fn submit(&mut self) {
        let mut spec = AppSpec::new("").queue(self.leaf());
        spec.master = (self.random.u32(..5) > 0).then(|| Resources::new(self.random.i64(1..=2) * 1_024, 1));
        if let Ok(app) = self.call(|yarn, now| yarn.submit(now, spec.clone()))
            && spec.master.is_none()
        {
            self.ask(app);
        }
    }

    fn ask(&mut self, app: AppId) {
        let size = Resources::new(self.random.i64(1..=5) * 1_024, self.random.i64(1..=3));
        let ask = Ask::new(size).count(self.random.u32(..12)).priority(self.random.i32(1..=2));
        let ask = match self.random.u32(..10) {
            0 => ask.rack("/r0"),
            1 => ask.rack("/r1").strict(),
            _ => ask,
        };
        let _ = self.call(|yarn, now| yarn.ask(now, app, ask.clone()));
    }
}
