//! Drives a scheduler through a case's steps.

use std::time::{Duration, Instant};

use serde_json::{Value, json};
use yarn_fair::{AppId, AppSpec, Ask, ContainerId, Event, FairScheduler, Millis, NodeId, NodeSpec, Resources};

use super::Case;

pub(super) const NODES: usize = 100;
/// More than any run uses up, and within Hadoop's 32-bit sums of vcores at 10,000 applications.
const PLENTY: u32 = 50_000;

/// An application that is about to be submitted.
pub(super) struct Newcomer {
    pub(super) queue: usize,
    pub(super) has_master: bool,
    pub(super) task: Resources,
    pub(super) running: u32,
    pub(super) asks: bool,
    pub(super) hosts: Vec<usize>,
}

#[derive(Clone)]
pub struct Rig {
    pub yarn: FairScheduler,
    /// The operations since it was last taken, as lines of the `drive` protocol, each with whether
    /// it is timed.
    pub script: Option<Vec<(Value, bool)>>,
    pub(super) case: Case,
    pub(super) random: fastrand::Rng,
    now: Millis,
    nodes: Vec<NodeId>,
    nodes_added: usize,
    apps: Vec<(AppId, Resources)>,
    /// Running tasks. Those of finished applications are dropped as they are drawn.
    live: Vec<ContainerId>,
    next_node: usize,
    steps: u64,
    is_timing: bool,
}

impl Rig {
    pub(super) fn empty(case: Case, yarn: FairScheduler, is_scripted: bool) -> Self {
        Self {
            yarn,
            script: is_scripted.then(Vec::new),
            case,
            random: fastrand::Rng::with_seed(1),
            now: 0,
            nodes: Vec::new(),
            nodes_added: 0,
            apps: Vec::new(),
            live: Vec::new(),
            next_node: 0,
            steps: 0,
            is_timing: false,
        }
    }

    /// Runs this many cycles or ticks. The changes before each tick are not timed.
    pub fn time(&mut self, steps: u64) -> Duration {
        if !self.case.is_tick() {
            return self.timed(|rig| (0..steps).for_each(|_| rig.cycle()));
        }
        let tick = |_| {
            for _ in 0..100 {
                let (app, task) = self.apps[self.random.usize(..self.apps.len())].clone();
                let count = PLENTY - self.random.u32(..1_000);
                self.ask(app, &task, count, &[]);
            }
            self.timed(Self::update)
        };
        (0..steps).map(tick).sum()
    }

    fn timed(&mut self, work: impl FnOnce(&mut Self)) -> Duration {
        self.is_timing = true;
        let start = Instant::now();
        work(self);
        self.is_timing = false;
        start.elapsed()
    }

    /// A heartbeat that grants exactly one container, then the release of a random task.
    fn cycle(&mut self) {
        match self.case {
            Case::Churn if self.steps.is_multiple_of(10) => self.replace_an_app(),
            Case::Resize if self.steps.is_multiple_of(1_000) => self.add_or_remove_nodes(),
            _ => {}
        }
        self.steps += 1;
        let (node, place) = (self.nodes[self.next_node], self.next_node);
        self.next_node = if place + 1 == NODES { 0 } else { place + 1 };
        self.note(|| json!({ "op": "heartbeat", "node": format!("n{place}") }));
        self.yarn.heartbeat(self.now, node).unwrap();
        self.collect_one();
        while !self.release_a_task() {}
    }

    fn collect_one(&mut self) {
        let mut events = self.yarn.drain_events();
        let (Some(Event::Allocated(granted)), 0) = (events.next(), events.len()) else {
            panic!("expected exactly one grant")
        };
        drop(events);
        if !granted.is_master {
            self.live.push(granted.id);
        }
        // Few applications get every grant under fifo, or when few ask, and must not run out.
        if granted.number.is_multiple_of(PLENTY / 2) {
            self.ask(granted.app, &granted.size, PLENTY, &[]);
            self.update();
        }
    }

    fn release_a_task(&mut self) -> bool {
        let id = self.live.swap_remove(self.random.usize(..self.live.len()));
        if (self.script.is_some() || self.case == Case::NoFit)
            && let Ok(container) = self.yarn.container(id)
        {
            let app = self.number(container.app);
            self.note(|| json!({ "op": "release", "app": app, "container": container.number }));
            // The room that this frees is the only room that is sure to be there.
            if self.case == Case::NoFit {
                self.next_node = container.node.index() - self.nodes[0].index();
            }
        }
        self.yarn.release(self.now, id).is_ok()
    }

    fn replace_an_app(&mut self) {
        let (app, _) = self.apps.swap_remove(self.random.usize(..self.apps.len()));
        let number = self.number(app);
        self.note(|| json!({ "op": "finish", "app": number }));
        self.yarn.finish(self.now, app).unwrap();
        let newcomer = self.newcomer(0, self.apps.len());
        self.arrive(newcomer);
        if self.steps.is_multiple_of(500) {
            self.update();
        }
    }

    fn add_or_remove_nodes(&mut self) {
        if self.nodes.len() == NODES {
            let size = self.yarn.node(self.nodes[0]).unwrap().capacity().clone();
            return (0..10).for_each(|_| self.add_node(size.clone()));
        }
        for (node, place) in self.nodes.split_off(NODES).into_iter().zip(self.nodes_added - 10..) {
            self.note(|| json!({ "op": "remove_node", "node": format!("n{place}") }));
            self.yarn.remove_node(self.now, node).unwrap();
        }
    }

    pub(super) fn add_node(&mut self, size: Resources) {
        let (name, rack) = place_names(self.nodes_added);
        self.note(|| json!({ "op": "add_node", "node": name, "rack": rack, "memory": size.memory(), "vcores": size.vcores() }));
        self.nodes.push(self.yarn.add_node(self.now, NodeSpec::new(name, size).rack(rack)).unwrap());
        self.nodes_added += 1;
    }

    pub(super) fn shrink_nodes_to_leave(&mut self, free: &Resources) {
        for (place, id) in self.nodes.clone().into_iter().enumerate() {
            let node = self.yarn.node(id).unwrap();
            let size = &(node.capacity() - node.free()) + free;
            self.note(|| json!({ "op": "resize_node", "node": format!("n{place}"), "memory": size.memory(), "vcores": size.vcores() }));
            self.yarn.resize_node(self.now, id, size).unwrap();
        }
    }

    /// Submits an application, and offers it nodes directly for its master and its running tasks.
    pub(super) fn arrive(&mut self, Newcomer { queue, has_master, task, running, asks, hosts }: Newcomer) {
        self.now += 1;
        let (number, queue) = (self.now as u32, format!("root.q{queue}"));
        self.note(|| json!({ "op": "submit", "app": number, "queue": queue, "user": "u", "am": { "memory": 1_024, "vcores": 1 } }));
        let spec = AppSpec::new(format!("job_{number}"))
            .number(number)
            .queue(queue)
            .user("u")
            .master(Resources::new(1_024, 1));
        let app = self.yarn.submit(self.now, spec).unwrap();
        if has_master {
            self.offer(app, number);
            self.ask(app, &task, running + if asks { PLENTY } else { 0 }, &[]);
            (0..running).for_each(|_| self.offer(app, number));
        }
        if !hosts.is_empty() {
            self.ask(app, &task, PLENTY, &hosts);
        }
        self.apps.push((app, task));
    }

    fn offer(&mut self, app: AppId, number: u32) {
        let place = self.next_node;
        self.next_node = (place + 1) % NODES;
        self.note(|| json!({ "op": "offer", "app": number, "node": format!("n{place}") }));
        self.yarn.offer(self.now, self.nodes[place], app).unwrap();
        self.collect_one();
    }

    fn ask(&mut self, app: AppId, task: &Resources, count: u32, hosts: &[usize]) {
        let (nodes, racks): (Vec<String>, Vec<String>) = hosts.iter().map(|&host| place_names(host)).unzip();
        let (number, memory, vcores) = (self.number(app), task.memory(), task.vcores());
        self.note(|| json!({ "op": "ask", "app": number, "priority": 20, "memory": memory, "vcores": vcores, "count": count, "nodes": nodes, "racks": racks }));
        let ask = nodes.into_iter().fold(Ask::new(task.clone()).count(count).priority(20), Ask::node);
        self.yarn.ask(self.now, app, racks.into_iter().fold(ask, Ask::rack)).unwrap();
    }

    pub(super) fn update(&mut self) {
        self.note(|| json!({ "op": "update" }));
        self.yarn.update(self.now).unwrap();
    }

    /// Only a script needs it, so it is looked up only for one.
    fn number(&self, app: AppId) -> Option<u32> {
        self.script.as_ref().map(|_| self.yarn.app(app).unwrap().number())
    }

    #[inline]
    pub(super) fn note(&mut self, operation: impl FnOnce() -> Value) {
        if let Some(script) = &mut self.script {
            let mut operation = operation();
            operation["t"] = self.now.into();
            script.push((operation, self.is_timing));
        }
    }
}

fn place_names(node: usize) -> (String, String) {
    (format!("n{node}"), format!("/r{}", node % 10))
}
