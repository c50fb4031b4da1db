//! A call on a scheduler, as data. It refers to nodes by name and to applications by number, not by
//! handle, so it keeps its meaning when shrinking removes earlier calls.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::policies::SamplePolicy;
use crate::config::Allocations;
use crate::model::{AppId, AppSpec, Ask, ContainerId, Error, Event, Millis, NodeId, NodeSpec, Resources};
use crate::policy::Policy;
use crate::reference::{self, Record, Reply};
use crate::scheduler::FairScheduler;

#[derive(Clone, Debug)]
pub(super) enum Call {
    AddNode(NodeSpec),
    ResizeNode(String, Resources),
    RemoveNode(String),
    Heartbeat(String),
    Offer(String, u32),
    ServeReservation(String),
    Submit(AppSpec),
    SetAttribute(u32, &'static str, i64),
    Ask(u32, Ask),
    Blacklist {
        app: u32,
        add: Vec<String>,
        remove: Vec<String>,
    },
    Release {
        app: u32,
        container: u32,
    },
    Move(u32, String),
    NewAttempt(u32),
    Finish(u32),
    Update,
    Preempt,
    KillDue,
    RemoveEmptyQueues,
    Advance,
    Reload(Box<Allocations>),
    SetPolicy(String, SamplePolicy),
    /// Reads that trigger the rebuilds which the scheduler defers.
    Read,
    /// Replaces the scheduler by its clone, and the naive twin by one made from that clone.
    Fork,
    /// A heartbeat that the indexed engine skips if `wants_heartbeat` is false.
    OptionalHeartbeat(String),
}

#[derive(Clone, Debug)]
pub(super) struct Step {
    pub(super) time: Millis,
    pub(super) call: Call,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Outcome {
    pub(super) result: Result<Reply, Error>,
    pub(super) events: Vec<Event>,
}

/// Makes calls. It keeps every handle, so a call on something that was removed passes a stale handle.
#[derive(Debug, Default)]
pub(super) struct Caller {
    /// If set, it is used in place of every [`SamplePolicy`].
    pub(super) policy: Option<Arc<dyn Policy>>,
    nodes: BTreeMap<String, NodeId>,
    apps: BTreeMap<u32, AppId>,
    containers: BTreeMap<(AppId, u32), ContainerId>,
}

impl Caller {
    pub(super) fn node(&self, name: &str) -> NodeId {
        self.nodes.get(name).copied().unwrap_or_default()
    }

    fn app(&self, number: u32) -> AppId {
        self.apps.get(&number).copied().unwrap_or_default()
    }

    pub(super) fn play(&mut self, yarn: &mut FairScheduler, step: &Step) -> Outcome {
        let Some(call) = self.with_handles(&step.call) else {
            let result = self.play_untimed(yarn, &step.call).map(|()| Reply::Done);
            return Outcome { result, events: yarn.drain_events().collect() };
        };
        let Record { call, result, events, .. } = call.make(yarn, step.time);
        match (call, &result) {
            (reference::Call::AddNode(spec), &Ok(Reply::Node(node))) => self.nodes.extend([(spec.name, node)]),
            (_, &Ok(Reply::App { app, .. })) => self.apps.extend(yarn.app(app).map(|view| (view.number(), app))),
            _ => {}
        }
        for event in &events {
            if let Event::Allocated(container) = event {
                self.containers.insert((container.app, container.number), container.id);
            }
        }
        Outcome { result, events }
    }

    /// What the checker is shown of a step that has just been played, unless it takes no time.
    pub(super) fn record(&self, step: &Step, outcome: &Outcome) -> Option<Record> {
        Some(Record::new(step.time, self.with_handles(&step.call)?, outcome.result.clone(), outcome.events.clone()))
    }

    fn with_handles(&self, call: &Call) -> Option<reference::Call> {
        use reference::Call as Made;
        Some(match call.clone() {
            Call::AddNode(spec) => Made::AddNode(spec),
            Call::ResizeNode(node, capacity) => Made::ResizeNode { node: self.node(&node), capacity },
            Call::RemoveNode(node) => Made::RemoveNode(self.node(&node)),
            Call::Heartbeat(node) | Call::OptionalHeartbeat(node) => Made::Heartbeat(self.node(&node)),
            Call::Offer(node, app) => Made::Offer { node: self.node(&node), app: self.app(app) },
            Call::ServeReservation(node) => Made::ServeReservation(self.node(&node)),
            Call::SetAttribute(app, name, value) => Made::SetAttribute { app: self.app(app), name: name.into(), value },
            Call::Submit(spec) => Made::Submit(spec),
            Call::Ask(app, ask) => Made::Ask { app: self.app(app), ask },
            Call::Blacklist { app, add, remove } => Made::Blacklist { app: self.app(app), add, remove },
            Call::Release { app, container } => {
                Made::Release(self.containers.get(&(self.app(app), container)).copied().unwrap_or_default())
            }
            Call::Move(app, queue) => Made::MoveApp { app: self.app(app), queue },
            Call::NewAttempt(app) => Made::NewAttempt(self.app(app)),
            Call::Finish(app) => Made::Finish(self.app(app)),
            Call::Update => Made::Update,
            Call::Preempt => Made::Preempt,
            Call::KillDue => Made::KillDue,
            Call::RemoveEmptyQueues => Made::RemoveEmptyQueues,
            Call::Advance => Made::AdvanceTo,
            Call::Reload(allocations) => Made::Reload(allocations),
            Call::SetPolicy(..) | Call::Read | Call::Fork => return None,
        })
    }

    fn play_untimed(&self, yarn: &mut FairScheduler, call: &Call) -> Result<(), Error> {
        match call {
            Call::SetPolicy(queue, sample) => {
                yarn.set_policy(queue, self.policy.clone().unwrap_or_else(|| Arc::new(*sample)))?;
            }
            Call::Read => {
                yarn.appetite();
                yarn.queue("root")?.steady_fair_share();
            }
            Call::Fork => *yarn = yarn.clone(),
            _ => {}
        }
        Ok(())
    }
}
