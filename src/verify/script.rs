//! Random calls. Each is made on a scheduler as it is drawn, so that the next suits the state.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::call::{Call, Caller, Step};
use super::configs::{self, Planner, USERS};
use super::dice::{Dice, Feature};
use super::policies::Sample;
use crate::config::{Allocations, Config, QueueConfig};
use crate::model::{AppSpec, Ask, Millis, NodeSpec, Resources};
use crate::scheduler::FairScheduler;

const RACKS: [&str; 3] = ["/r1", "/r2", "/r3"];

/// Makes a few calls, or none if the state offers it nothing to act on.
type Move = fn(&mut Writer) -> Option<()>;

/// Each move with its usual weight, and the percentage of cases that use it.
const MOVES: [(Move, u32, u32); 20] = [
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
    (Writer::sweep, 2, 40),
    (Writer::set_policy, 1, 100),
    (Writer::read, 3, 30),
    (Writer::fork, 2, 25),
    (Writer::blunder, 4, 100),
];

/// A configuration, and about so many steps.
pub(super) fn draw(mut dice: Dice, length: usize) -> (Config, Vec<Step>) {
    let settings = configs::settings(&mut dice);
    let allocations = Planner { dice: &mut dice, resource_count: settings.resource_count() }.allocations();
    let config = Config::new(settings, allocations).expect("the generators give valid configurations");
    let mut writer = Writer {
        yarn: FairScheduler::new(config.clone()),
        caller: Caller::default(),
        steps: Vec::new(),
        time: 0,
        last_app: if dice.has(Feature::Crowd) { 9_985 } else { 0 },
        last_node: 0,
        dice,
    };
    // A panic ends the script at the call that caused it. The check then meets it, and shrinks it.
    let _ = catch_unwind(AssertUnwindSafe(|| writer.write(length)));
    (config, writer.steps)
}

struct Writer {
    dice: Dice,
    yarn: FairScheduler,
    caller: Caller,
    steps: Vec<Step>,
    time: Millis,
    last_app: u32,
    last_node: u32,
}

impl Writer {
    fn write(&mut self, length: usize) {
        let mut urn: Vec<Move> = Vec::new();
        for (action, weight, percent) in MOVES {
            let weight = if self.dice.chance(percent) { weight * self.dice.within(1..=3) } else { 0 };
            urn.extend((0..weight).map(|_| action));
        }
        for _ in 0..self.dice.pick([0, 1, 2, 2, 3, 3, 4, 4, 6]) {
            self.add_node();
        }
        for _ in 0..if self.dice.has(Feature::Crowd) { 30 } else { 1 } {
            self.submit();
        }
        while self.steps.len() < length {
            let place = self.dice.within(0..=urn.len() - 1);
            urn[place](self);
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
        self.dice.any_of(self.yarn.apps().map(|app| app.number()))
    }

    fn node(&mut self) -> Option<String> {
        self.dice.any_of(self.yarn.nodes()).map(|node| node.name().to_owned())
    }

    fn queue(&mut self) -> String {
        match self.dice.any_of(self.yarn.queues().filter(|queue| queue.is_leaf())) {
            Some(leaf) if self.dice.chance(85) => leaf.name().to_owned(),
            _ => self.dice.pick(["default", "default", "a", "b", "new", "a.new", "b.x", "made.deep.er", "a..b"]).into(),
        }
    }

    fn with_extras(&mut self, size: Resources, amounts: [i64; 4]) -> Resources {
        let extra = 2..self.yarn.config().settings().resource_count();
        extra.fold(size, |size, index| size.with(index, self.dice.pick(amounts)))
    }

    fn capacity(&mut self) -> Resources {
        let memory =
            self.dice.pick([4, 6, 8, 8, 8, 10, 16]) * 1_024 + i64::from(self.dice.uses(Feature::FineSizes, 30));
        let vcores = if self.dice.uses(Feature::SuddenChanges, 20) { 64 } else { self.dice.pick([2, 4, 8, 8, 8, 16]) };
        let capacity = Resources::new(memory, vcores);
        self.with_extras(capacity, [0, 2, 4, 8])
    }

    fn size(&mut self) -> Resources {
        let dice = &mut self.dice;
        let mut memory = dice.pick([1_024, 1_024, 2_048]);
        if dice.uses(Feature::LargeContainers, 45) {
            memory = dice.pick([2_048, 3_072, 3_072, 4_096, 4_096, 6_144, 9_000]);
        }
        if dice.uses(Feature::FineSizes, 60) {
            memory -= dice.within(0..=1_023);
        }
        let size =
            Resources::new(if dice.uses(Feature::FineSizes, 3) { 0 } else { memory }, dice.pick([1, 1, 1, 2, 3]));
        self.with_extras(size, [0, 0, 1, 2])
    }

    fn add_node(&mut self) -> Option<()> {
        self.last_node += 1;
        let spec = NodeSpec::new(format!("n{}", self.last_node), self.capacity()).rack(self.dice.pick(RACKS));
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
        self.call(if self.dice.has(Feature::Clock) { Call::OptionalHeartbeat(node) } else { Call::Heartbeat(node) })
    }

    fn offer(&mut self) -> Option<()> {
        let call = Call::Offer(self.node()?, self.app()?);
        self.call(call)
    }

    fn submit(&mut self) -> Option<()> {
        if self.yarn.apps().count() >= if self.dice.has(Feature::Crowd) { 40 } else { 9 } {
            return None;
        }
        self.last_app += 1;
        let mut spec = AppSpec::new("").number(self.last_app).queue(self.queue()).user(self.dice.pick(USERS));
        spec.master = self.dice.uses(Feature::Masters, 75).then(|| self.size());
        self.call(Call::Submit(spec))?;
        self.dice.chance(80).then(|| self.ask_for(self.last_app))?
    }

    fn ask(&mut self) -> Option<()> {
        let app = self.app()?;
        self.ask_for(app)
    }

    fn ask_for(&mut self, app: u32) -> Option<()> {
        let count = self.dice.pick([0, 1, 1, 2, 2, 3, 4, 6, 12]);
        let mut ask = Ask::new(self.size()).count(count).priority(1);
        if self.dice.has(Feature::SeveralRequests) {
            ask = ask.priority(self.dice.pick([0, 1, 1, 2, 3])).allocation_id(self.dice.pick([0, 0, 0, 7]));
        }
        for _ in 0..if self.dice.uses(Feature::Places, 60) { self.dice.within(1..=2) } else { 0 } {
            let own = self.dice.uses(Feature::PlaceCounts, 60).then(|| self.dice.within(0..=count));
            let node = self.dice.any_of(self.yarn.nodes()).filter(|_| self.dice.chance(65));
            ask.nodes.extend(node.map(|node| (node.name().to_owned(), own)));
            let rack = node.map_or_else(|| self.dice.pick(RACKS), |node| node.rack());
            ask.racks.extend(self.dice.chance(95).then(|| (rack.to_owned(), own)));
        }
        ask.strict = self.dice.uses(Feature::Strict, if ask.racks.is_empty() { 3 } else { 50 });
        self.call(Call::Ask(app, ask))
    }

    fn blacklist(&mut self) -> Option<()> {
        let app = self.app()?;
        let [add, remove] = [(); 2].map(|()| {
            let place = if self.dice.chance(70) { self.node() } else { Some(self.dice.pick(RACKS).to_owned()) };
            place.filter(|_| self.dice.chance(75)).into_iter().collect()
        });
        self.call(Call::Blacklist { app, add, remove })
    }

    fn release(&mut self) -> Option<()> {
        let held = self.dice.any_of(self.yarn.apps().flat_map(|app| app.containers()))?;
        let call = Call::Release { app: self.yarn.app(held.app).ok()?.number(), container: held.number };
        (!held.is_master || self.dice.has(Feature::BadCalls)).then(|| self.call(call))?
    }

    fn move_app(&mut self) -> Option<()> {
        let call = Call::Move(self.app()?, self.queue());
        self.call(call)?;
        self.dice.uses(Feature::SuddenChanges, 70).then(|| self.sweep())?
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
        self.time += self.dice.pick([0, 1, 300, 500, 500, 1_000, 1_000, 2_500]);
        if self.dice.uses(Feature::Clock, 95) {
            self.time += self.dice.pick([0, 0, 0, 0, 0, 6_000]);
            return self.call(Call::Advance);
        }
        self.call(Call::Update);
        // Victims are then chosen in a cluster that the tick did not see.
        if self.dice.uses(Feature::SuddenChanges, 30) {
            self.resize_node();
        }
        for call in [Call::Preempt, Call::KillDue] {
            if self.dice.uses(Feature::Preemption, 70) {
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
        let is_fresh = self.dice.chance(40);
        let mut planner = Planner { dice: &mut self.dice, resource_count: config.settings().resource_count() };
        let allocations = if is_fresh { planner.allocations() } else { planner.retuned(config.allocations()) };
        self.call(Call::Reload(Box::new(allocations)))
    }

    fn sweep(&mut self) -> Option<()> {
        self.call(Call::RemoveEmptyQueues)
    }

    fn set_policy(&mut self) -> Option<()> {
        let queue =
            self.dice.any_of(self.yarn.queues()).filter(|_| self.dice.has(Feature::CustomPolicies))?.name().to_owned();
        let sample = self.dice.pick([Sample::Shortest, Sample::Newest, Sample::LargestShare]);
        self.call(Call::SetPolicy(queue, sample))
    }

    fn read(&mut self) -> Option<()> {
        self.call(Call::Read)
    }

    fn fork(&mut self) -> Option<()> {
        self.call(Call::Fork)
    }

    /// A call that is likely to be refused: a bad argument, or an earlier call made again.
    fn blunder(&mut self) -> Option<()> {
        let app = self.app().filter(|_| self.dice.has(Feature::BadCalls))?;
        let size = self.dice.pick([Resources::new(-1, 1), Resources::new(i64::MAX, 1), Resources::ZERO.with(9, 1)]);
        let call = match self.dice.within(0..=14) {
            0 => Call::Ask(app, Ask::new(size)),
            1 => Call::Ask(app, Ask::new(self.size()).node("*")),
            2 => Call::ResizeNode(self.node()?, size),
            3 => Call::AddNode(NodeSpec::new("bad", size)),
            4 => Call::Submit(AppSpec::new("").queue("bad").master(size)),
            5 => Call::Reload(Box::new(Allocations::default().queue("a", QueueConfig::default().weight(f32::NAN)))),
            6 => Call::SetPolicy("missing".to_owned(), Sample::Newest),
            _ => self.dice.any_of(&self.steps)?.call.clone(),
        };
        let time = self.dice.pick([self.time, self.time, self.yarn.now().saturating_sub(1), Millis::MAX]);
        self.call_at(time, call)
    }
}
