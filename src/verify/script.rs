//! Random calls. Each is made on a scheduler as it is drawn, so that later calls name things that exist.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::call::{Call, Caller, Step};
use super::configs::{self, AllocationsGenerator, USERS};
use super::generator::{Feature, Generator};
use super::policies::SamplePolicy;
use crate::config::{Allocations, Config, QueueConfig};
use crate::model::{AppSpec, Ask, Attributes, Millis, NodeSpec, Resources};
use crate::policy::AppPolicy;
use crate::scheduler::FairScheduler;

const RACKS: [&str; 3] = ["/r1", "/r2", "/r3"];

/// Adds a few calls to the script, or none if there is nothing to act on.
type Action = fn(&mut Writer) -> Option<()>;

/// Each action with its usual weight, and the percentage of cases that use it.
const ACTIONS: [(Action, u32, u32); 22] = [
    (Writer::submit, 12, 100),
    (Writer::ask, 14, 100),
    (Writer::heartbeat, 24, 100),
    (Writer::tick, 14, 100),
    (Writer::round, 5, 80),
    (Writer::release, 10, 85),
    (Writer::finish, 4, 70),
    (Writer::add_node, 2, 50),
    (Writer::remove_node, 1, 35),
    (Writer::resize_node, 2, 35),
    (Writer::blacklist, 3, 25),
    (Writer::move_app, 4, 40),
    (Writer::new_attempt, 2, 30),
    (Writer::offer, 3, 25),
    (Writer::reload, 2, 40),
    (Writer::remove_empty_queues, 2, 40),
    (Writer::set_policy, 1, 100),
    (Writer::set_attribute, 5, 100),
    (Writer::serve_reservation, 6, 100),
    (Writer::read, 3, 30),
    (Writer::fork, 2, 25),
    (Writer::bad_call, 4, 100),
];

/// Draws a configuration and at least `length` steps.
pub(super) fn draw(mut random: Generator, length: usize) -> (Config, Vec<Step>) {
    let settings = configs::settings(&mut random);
    let allocations =
        AllocationsGenerator { random: &mut random, resource_count: settings.resource_count() }.allocations();
    let config = Config::new(settings, allocations).expect("the generators give valid configurations");
    let mut writer = Writer {
        yarn: FairScheduler::new(config.clone()),
        caller: Caller::default(),
        steps: Vec::new(),
        time: 0,
        last_app: if random.has(Feature::Crowd) { 9_985 } else { 0 },
        last_node: 0,
        random,
    };
    // A panic ends the script at the call that caused it. The check repeats the panic and shrinks the case.
    let _ = catch_unwind(AssertUnwindSafe(|| writer.write(length)));
    (config, writer.steps)
}

struct Writer {
    random: Generator,
    yarn: FairScheduler,
    caller: Caller,
    steps: Vec<Step>,
    time: Millis,
    last_app: u32,
    last_node: u32,
}

impl Writer {
    fn write(&mut self, length: usize) {
        // Each action appears as often as its weight.
        let mut actions: Vec<Action> = Vec::new();
        for (action, weight, percent) in ACTIONS {
            let weight = if self.random.chance(percent) { weight * self.random.within(1..=3) } else { 0 };
            actions.extend((0..weight).map(|_| action));
        }
        for _ in 0..self.random.pick([0, 1, 2, 2, 3, 3, 4, 4, 6]) {
            self.add_node();
        }
        for _ in 0..if self.random.has(Feature::Crowd) { 30 } else { 1 } {
            self.submit();
        }
        while self.steps.len() < length {
            let index = self.random.within(0..=actions.len() - 1);
            actions[index](self);
        }
    }

    fn call(&mut self, call: Call) -> Option<()> {
        self.call_at(self.time, call)
    }

    fn call_at(&mut self, time: Millis, call: Call) -> Option<()> {
        self.steps.push(Step { time, call });
        self.caller.play(&mut self.yarn, self.steps.last()?).result.ok().map(drop)
    }

    fn app(&mut self) -> Option<u32> {
        self.random.any_of(self.yarn.apps().map(|app| app.number()))
    }

    fn node(&mut self) -> Option<String> {
        self.random.any_of(self.yarn.nodes()).map(|node| node.name().to_owned())
    }

    fn queue(&mut self) -> String {
        match self.random.any_of(self.yarn.queues().filter(|queue| queue.is_leaf())) {
            Some(leaf) if self.random.chance(85) => leaf.name().to_owned(),
            _ => {
                self.random.pick(["default", "default", "a", "b", "new", "a.new", "b.x", "made.deep.er", "a..b"]).into()
            }
        }
    }

    fn with_extras(&mut self, size: Resources, amounts: [i64; 4]) -> Resources {
        let extra = 2..self.yarn.config().settings().resource_count();
        extra.fold(size, |size, index| size.with(index, self.random.pick(amounts)))
    }

    fn capacity(&mut self) -> Resources {
        let memory =
            self.random.pick([4, 6, 8, 8, 8, 10, 16]) * 1_024 + i64::from(self.random.uses(Feature::FineSizes, 30));
        let vcores =
            if self.random.uses(Feature::SuddenChanges, 20) { 64 } else { self.random.pick([2, 4, 8, 8, 8, 16]) };
        let capacity = Resources::new(memory, vcores);
        self.with_extras(capacity, [0, 2, 4, 8])
    }

    fn size(&mut self) -> Resources {
        let random = &mut self.random;
        let mut memory = random.pick([1_024, 1_024, 2_048]);
        if random.uses(Feature::LargeContainers, 45) {
            memory = random.pick([2_048, 3_072, 3_072, 4_096, 4_096, 6_144, 9_000]);
        }
        if random.uses(Feature::FineSizes, 60) {
            memory -= random.within(0..=1_023);
        }
        let size =
            Resources::new(if random.uses(Feature::FineSizes, 3) { 0 } else { memory }, random.pick([1, 1, 1, 2, 3]));
        self.with_extras(size, [0, 0, 1, 2])
    }

    fn add_node(&mut self) -> Option<()> {
        self.last_node += 1;
        let spec = NodeSpec::new(format!("n{}", self.last_node), self.capacity()).rack(self.random.pick(RACKS));
        self.call(Call::AddNode(spec))
    }

    fn remove_node(&mut self) -> Option<()> {
        let node = self.node()?;
        self.call(Call::RemoveNode(node))
    }

    fn resize_node(&mut self) -> Option<()> {
        let call = Call::ResizeNode(self.node()?, self.capacity());
        self.call(call)
    }

    fn heartbeat(&mut self) -> Option<()> {
        let Some(node) = self.node() else { return self.add_node() };
        self.call(if self.random.has(Feature::Clock) { Call::OptionalHeartbeat(node) } else { Call::Heartbeat(node) })
    }

    fn offer(&mut self) -> Option<()> {
        let call = Call::Offer(self.node()?, self.app()?);
        self.call(call)
    }

    fn submit(&mut self) -> Option<()> {
        if self.yarn.apps().count() >= if self.random.has(Feature::Crowd) { 40 } else { 9 } {
            return None;
        }
        self.last_app += 1;
        let mut spec = AppSpec::new("").number(self.last_app).queue(self.queue()).user(self.random.pick(USERS));
        spec.master = self.random.uses(Feature::Masters, 75).then(|| self.size());
        while self.random.uses(Feature::Attributes, 50) {
            let (name, value) = self.attribute();
            spec.attributes.set(name, value);
        }
        self.call(Call::Submit(spec))?;
        self.random.chance(80).then(|| self.ask_for(self.last_app))?
    }

    fn ask(&mut self) -> Option<()> {
        let app = self.app()?;
        self.ask_for(app)
    }

    fn ask_for(&mut self, app: u32) -> Option<()> {
        let count = self.random.pick([0, 1, 1, 2, 2, 3, 4, 6, 12]);
        let mut ask = Ask::new(self.size()).count(count).priority(1);
        if self.random.has(Feature::SeveralRequests) {
            ask = ask.priority(self.random.pick([0, 1, 1, 2, 3])).allocation_id(self.random.pick([0, 0, 0, 7]));
        }
        for _ in 0..if self.random.uses(Feature::Places, 60) { self.random.within(1..=2) } else { 0 } {
            let own = self.random.uses(Feature::PlaceCounts, 60).then(|| self.random.within(0..=count));
            let node = match self.random.any_of(self.yarn.nodes()) {
                Some(node) if self.random.chance(65) => Some(node),
                _ => None,
            };
            ask.nodes.extend(node.map(|node| (node.name().to_owned(), own)));
            let rack = node.map_or_else(|| self.random.pick(RACKS), |node| node.rack());
            ask.racks.extend(self.random.chance(95).then(|| (rack.to_owned(), own)));
        }
        ask.strict = self.random.uses(Feature::Strict, if ask.racks.is_empty() { 3 } else { 50 });
        self.call(Call::Ask(app, ask))
    }

    fn blacklist(&mut self) -> Option<()> {
        let app = self.app()?;
        let [add, remove] = [(); 2].map(|()| {
            let place = if self.random.chance(70) { self.node() } else { Some(self.random.pick(RACKS).to_owned()) };
            match place {
                Some(place) if self.random.chance(75) => vec![place],
                _ => Vec::new(),
            }
        });
        self.call(Call::Blacklist { app, add, remove })
    }

    fn release(&mut self) -> Option<()> {
        let held = self.random.any_of(self.yarn.apps().flat_map(|app| app.containers()))?;
        let call = Call::Release { app: self.yarn.app(held.app).ok()?.number(), container: held.number };
        (!held.is_master || self.random.has(Feature::BadCalls)).then(|| self.call(call))?
    }

    fn move_app(&mut self) -> Option<()> {
        let call = Call::Move(self.app()?, self.queue());
        self.call(call)?;
        self.random.uses(Feature::SuddenChanges, 70).then(|| self.remove_empty_queues())?
    }

    fn new_attempt(&mut self) -> Option<()> {
        let app = self.app()?;
        self.call(Call::NewAttempt(app))
    }

    fn finish(&mut self) -> Option<()> {
        let app = self.app()?;
        self.call(Call::Finish(app))
    }

    fn tick(&mut self) -> Option<()> {
        self.time += self.random.pick([0, 1, 300, 500, 500, 1_000, 1_000, 2_500]);
        if self.random.uses(Feature::Clock, 95) {
            self.time += self.random.pick([0, 0, 0, 0, 0, 6_000]);
            return self.call(Call::Advance);
        }
        self.call(Call::Update);
        // So that preemption runs on a cluster of another size than the one that the tick saw.
        if self.random.uses(Feature::SuddenChanges, 30) {
            self.resize_node();
        }
        for call in [Call::Preempt, Call::KillDue] {
            if self.random.uses(Feature::Preemption, 70) {
                self.call(call);
            }
        }
        Some(())
    }

    /// A tick, then a heartbeat of every node.
    fn round(&mut self) -> Option<()> {
        self.tick();
        let nodes: Vec<String> = self.yarn.nodes().map(|node| node.name().to_owned()).collect();
        nodes.into_iter().try_for_each(|node| self.call(Call::Heartbeat(node)))
    }

    fn reload(&mut self) -> Option<()> {
        let config = self.yarn.config();
        let is_fresh = self.random.chance(40);
        let mut generator =
            AllocationsGenerator { random: &mut self.random, resource_count: config.settings().resource_count() };
        let allocations = if is_fresh { generator.allocations() } else { generator.retuned(config.allocations()) };
        self.call(Call::Reload(Box::new(allocations)))
    }

    fn remove_empty_queues(&mut self) -> Option<()> {
        self.call(Call::RemoveEmptyQueues)
    }

    fn set_policy(&mut self) -> Option<()> {
        let queue = self
            .random
            .any_of(self.yarn.queues())
            .filter(|_| self.random.has(Feature::CustomPolicies))?
            .name()
            .to_owned();
        let sample = self.random.pick([SamplePolicy::Shortest, SamplePolicy::Newest, SamplePolicy::LargestShare]);
        let sample = self
            .random
            .any_of(AppPolicy::ALL)
            .filter(|_| self.random.chance(50))
            .map_or(sample, |&shipped| SamplePolicy::Shipped(shipped));
        self.call(Call::SetPolicy(queue, sample))
    }

    fn attribute(&mut self) -> (&'static str, i64) {
        let name = self.random.pick([Attributes::DEADLINE, Attributes::REMAINING_WORK, Attributes::ATTAINED_SERVICE]);
        (name, self.random.pick([i64::MIN, -1, 0, 0, 1, 2, 3, 60_000, i64::MAX]))
    }

    fn set_attribute(&mut self) -> Option<()> {
        let app = self.app().filter(|_| self.random.has(Feature::Attributes))?;
        let (name, value) = self.attribute();
        self.call(Call::SetAttribute(app, name, value))
    }

    fn serve_reservation(&mut self) -> Option<()> {
        let reserved = self.random.any_of(self.yarn.nodes().filter(|node| node.reserved_for().is_some()));
        let node = reserved.filter(|_| self.random.has(Feature::ServedReservations))?.name().to_owned();
        self.call(Call::ServeReservation(node))
    }

    fn read(&mut self) -> Option<()> {
        self.call(Call::Read)
    }

    fn fork(&mut self) -> Option<()> {
        self.call(Call::Fork)
    }

    /// A call that is likely to be refused: a bad argument, or an earlier call made again.
    fn bad_call(&mut self) -> Option<()> {
        let app = self.app().filter(|_| self.random.has(Feature::BadCalls))?;
        let size = self.random.pick([Resources::new(-1, 1), Resources::new(i64::MAX, 1), Resources::ZERO.with(9, 1)]);
        let call = match self.random.within(0..=14) {
            0 => Call::Ask(app, Ask::new(size)),
            1 => Call::Ask(app, Ask::new(self.size()).node("*")),
            2 => Call::ResizeNode(self.node()?, size),
            3 => Call::AddNode(NodeSpec::new("bad", size)),
            4 => Call::Submit(AppSpec::new("").queue("bad").master(size)),
            5 => Call::Reload(Box::new(Allocations::default().queue("a", QueueConfig::default().weight(f32::NAN)))),
            6 => Call::SetPolicy("missing".to_owned(), SamplePolicy::Newest),
            _ => self.random.any_of(&self.steps)?.call.clone(),
        };
        let time = self.random.pick([self.time, self.time, self.yarn.now().saturating_sub(1), Millis::MAX]);
        self.call_at(time, call)
    }
}
