//! A call on a scheduler, as data. It refers to nodes by name and to applications by number, not by
//! handle, so it keeps its meaning when shrinking removes earlier calls.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::policies::SamplePolicy;
use crate::config::Allocations;
use crate::model::{AppId, AppSpec, Ask, ContainerId, Error, Event, Millis, NodeId, NodeSpec, Resources};
use crate::policy::Policy;
use crate::scheduler::FairScheduler;

#[derive(Clone, Debug)]
pub(super) enum Call {
    AddNode(NodeSpec),
    ResizeNode(String, Resources),
    RemoveNode(String),
    Heartbeat(String),
    Offer(String, u32),
    Submit(AppSpec),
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
pub(super) enum Reply {
    Done,
    Node(NodeId),
    App(AppId),
    Size(Resources),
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
        let outcome = Outcome { result: self.call(yarn, step), events: yarn.drain_events().collect() };
        for event in &outcome.events {
            if let Event::Allocated(container) = event {
                self.containers.insert((container.app, container.number), container.id);
            }
        }
        outcome
    }

    fn call(&mut self, yarn: &mut FairScheduler, step: &Step) -> Result<Reply, Error> {
        let now = step.time;
        match &step.call {
            Call::AddNode(spec) => {
                let id = yarn.add_node(now, spec.clone())?;
                self.nodes.insert(spec.name.clone(), id);
                return Ok(Reply::Node(id));
            }
            Call::Submit(spec) => {
                let id = yarn.submit(now, spec.clone())?;
                self.apps.insert(yarn.app(id)?.number(), id);
                return Ok(Reply::App(id));
            }
            Call::Ask(app, ask) => return yarn.ask(now, self.app(*app), ask.clone()).map(Reply::Size),
            Call::ResizeNode(node, capacity) => yarn.resize_node(now, self.node(node), capacity.clone())?,
            Call::RemoveNode(node) => yarn.remove_node(now, self.node(node))?,
            Call::Heartbeat(node) | Call::OptionalHeartbeat(node) => yarn.heartbeat(now, self.node(node))?,
            Call::Offer(node, app) => yarn.offer(now, self.node(node), self.app(*app))?,
            Call::Blacklist { app, add, remove } => {
                let [add, remove]: [Vec<&str>; 2] = [add, remove].map(|list| list.iter().map(String::as_str).collect());
                yarn.blacklist(now, self.app(*app), &add, &remove)?;
            }
            Call::Release { app, container } => {
                yarn.release(now, self.containers.get(&(self.app(*app), *container)).copied().unwrap_or_default())?;
            }
            Call::Move(app, queue) => yarn.move_app(now, self.app(*app), queue)?,
            Call::NewAttempt(app) => yarn.new_attempt(now, self.app(*app))?,
            Call::Finish(app) => yarn.finish(now, self.app(*app))?,
            Call::Update => yarn.update(now)?,
            Call::Preempt => yarn.preempt(now)?,
            Call::KillDue => yarn.kill_due(now)?,
            Call::RemoveEmptyQueues => yarn.remove_empty_queues(now)?,
            Call::Advance => yarn.advance_to(now)?,
            Call::Reload(allocations) => yarn.reload(now, (**allocations).clone())?,
            Call::SetPolicy(queue, sample) => {
                yarn.set_policy(queue, self.policy.clone().unwrap_or_else(|| Arc::new(*sample)))?;
            }
            Call::Read => {
                yarn.appetite();
                yarn.queue("root")?.steady_fair_share();
            }
            Call::Fork => *yarn = yarn.clone(),
        }
        Ok(Reply::Done)
    }
}
