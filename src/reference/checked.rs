//! The scheduler of a simulation, with or without a [`Checker`] or a [`CallLog`] on its calls.

use std::ops::Deref;

use super::{Breach, Call, CallLog, Checker, Reply};
use crate::config::Allocations;
use crate::model::{AppId, AppSpec, Ask, ContainerId, Error, Event, Millis, NodeId, NodeSpec, Resources};
use crate::queue::Orders;
use crate::scheduler::FairScheduler;

/// It has the methods of [`FairScheduler`] that a simulation calls, and lends the scheduler only for
/// reading, so no change can pass the checker by. A call that nobody watches makes no record.
#[derive(Clone, Debug)]
pub(crate) struct CheckedScheduler {
    yarn: FairScheduler,
    checker: Option<Box<Checker>>,
    log: Option<CallLog>,
    /// The first breach, and the time of its call.
    breach: Option<(Millis, Breach)>,
}

impl CheckedScheduler {
    pub(crate) fn new(yarn: FairScheduler, checker: Option<Checker>, log: Option<CallLog>) -> Self {
        Self { yarn, checker: checker.map(Box::new), log, breach: None }
    }

    #[inline]
    fn is_watched(&self) -> bool {
        self.checker.is_some() || self.log.is_some()
    }

    pub(crate) fn breach(&self) -> Option<&(Millis, Breach)> {
        self.breach.as_ref()
    }

    pub(crate) fn add_node(&mut self, now: Millis, spec: NodeSpec) -> Result<NodeId, Error> {
        if !self.is_watched() {
            return self.yarn.add_node(now, spec);
        }
        let Reply::Node(node) = self.watch(now, Call::AddNode(spec))? else { unreachable!("a node has joined") };
        Ok(node)
    }

    pub(crate) fn submit(&mut self, now: Millis, spec: AppSpec) -> Result<AppId, Error> {
        if !self.is_watched() {
            return self.yarn.submit(now, spec);
        }
        let Reply::App { app, .. } = self.watch(now, Call::Submit(spec))? else { unreachable!("it was accepted") };
        Ok(app)
    }

    pub(crate) fn ask(&mut self, now: Millis, app: AppId, ask: Ask) -> Result<Resources, Error> {
        if !self.is_watched() {
            return self.yarn.ask(now, app, ask);
        }
        let Reply::Size(size) = self.watch(now, Call::Ask { app, ask })? else { unreachable!("it was rounded") };
        Ok(size)
    }

    #[inline]
    pub(crate) fn heartbeat(&mut self, now: Millis, node: NodeId) -> Result<(), Error> {
        match self.is_watched() {
            false => self.yarn.heartbeat(now, node),
            true => self.watch(now, Call::Heartbeat(node)).map(drop),
        }
    }

    #[inline]
    pub(crate) fn release(&mut self, now: Millis, container: ContainerId) -> Result<(), Error> {
        match self.is_watched() {
            false => self.yarn.release(now, container),
            true => self.watch(now, Call::Release(container)).map(drop),
        }
    }

    #[inline]
    pub(crate) fn advance_to(&mut self, now: Millis) -> Result<(), Error> {
        match self.is_watched() {
            false => self.yarn.advance_to(now),
            true => self.watch(now, Call::AdvanceTo).map(drop),
        }
    }

    pub(crate) fn update(&mut self, now: Millis) -> Result<(), Error> {
        match self.is_watched() {
            false => self.yarn.update(now),
            true => self.watch(now, Call::Update).map(drop),
        }
    }

    pub(crate) fn set_attribute(&mut self, now: Millis, app: AppId, name: &str, value: i64) -> Result<(), Error> {
        match self.is_watched() {
            false => self.yarn.set_attribute(now, app, name, value),
            true => self.watch(now, Call::SetAttribute { app, name: name.to_owned(), value }).map(drop),
        }
    }

    pub(crate) fn new_attempt(&mut self, now: Millis, app: AppId) -> Result<(), Error> {
        match self.is_watched() {
            false => self.yarn.new_attempt(now, app),
            true => self.watch(now, Call::NewAttempt(app)).map(drop),
        }
    }

    pub(crate) fn finish(&mut self, now: Millis, app: AppId) -> Result<(), Error> {
        match self.is_watched() {
            false => self.yarn.finish(now, app),
            true => self.watch(now, Call::Finish(app)).map(drop),
        }
    }

    pub(crate) fn remove_node(&mut self, now: Millis, node: NodeId) -> Result<(), Error> {
        match self.is_watched() {
            false => self.yarn.remove_node(now, node),
            true => self.watch(now, Call::RemoveNode(node)).map(drop),
        }
    }

    pub(crate) fn reload(&mut self, now: Millis, allocations: Allocations) -> Result<(), Error> {
        match self.is_watched() {
            false => self.yarn.reload(now, allocations),
            true => self.watch(now, Call::Reload(Box::new(allocations))).map(drop),
        }
    }

    pub(crate) fn sort_nodes_by_key(&mut self, key: impl FnMut(NodeId) -> Millis) {
        self.yarn.sort_nodes_by_key(key);
    }

    #[inline]
    pub(crate) fn first_wanting_heartbeat(&mut self, from: usize) -> Option<usize> {
        self.yarn.nodes_wanting_heartbeat(from).next().map(|node| node.position())
    }

    /// Rebuilds any stale index, so that those who read the scheduler need no copy of it.
    #[inline]
    pub(crate) fn with_fresh_orders(&mut self) -> &FairScheduler {
        Orders::refreshed(&mut self.yarn.state);
        &self.yarn
    }

    /// Replaces what is in the list by the events since the last call. The scheduler can be read beside them.
    #[inline]
    pub(crate) fn drain_events_into(&mut self, events: &mut Vec<Event>) {
        events.clear();
        std::mem::swap(events, &mut self.yarn.state.ledger.events);
    }

    /// Makes, checks and logs a call, and leaves its events to be drained after those of earlier calls.
    #[cold]
    fn watch(&mut self, now: Millis, call: Call) -> Result<Reply, Error> {
        let earlier: Vec<Event> = self.yarn.drain_events().collect();
        let record = call.make(&mut self.yarn, now);
        if let Some(Err(breach)) = self.checker.as_mut().map(|checker| checker.check(&record)) {
            self.breach.get_or_insert((now, breach));
        }
        if let Some(log) = &self.log {
            log.write(&record);
        }
        self.yarn.state.ledger.events.extend(earlier.into_iter().chain(record.events));
        record.result
    }
}

impl Deref for CheckedScheduler {
    type Target = FairScheduler;

    #[inline]
    fn deref(&self) -> &FairScheduler {
        &self.yarn
    }
}
