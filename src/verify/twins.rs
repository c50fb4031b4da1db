//! Both engines side by side.

use std::sync::Arc;

use super::call::{Call, Caller, Outcome, Step};
use super::policies::SamplePolicy;
use super::snapshot::{Snapshot, same};
use super::{Case, Coverage, Failure, liveness};
use crate::model::{Error, Millis, NodeId};
use crate::policy::Policy;
use crate::queue::Orders;
use crate::reference::{self, Checker, Engine};
use crate::scheduler::FairScheduler;

const ENGINES: &str = "the indexed and the naive engine";

pub(super) fn check(case: &Case, policy: Option<&Arc<dyn Policy>>) -> Result<Coverage, Failure> {
    let mut naive = Engine::Naive.scheduler(case.config.clone());
    let mut twins = Twins {
        indexed: Engine::Indexed.scheduler(case.config.clone()),
        seen: Snapshot::of(&mut naive),
        naive,
        caller: Caller::default(),
        checker: Checker::new(case.config.clone()),
        coverage: Coverage::default(),
    };
    twins.caller.policy = policy.cloned();
    let opening = policy.map(|_| Step { time: 0, call: Call::SetPolicy("root".to_owned(), SamplePolicy::Shortest) });
    for step in opening.iter().chain(&case.steps) {
        twins.step(step).map_err(|fault| Failure(format!("after {:?} at {}: {fault}", step.call, step.time)))?;
    }
    liveness::complete_all_work(&mut twins, &case.steps)
        .map_err(|fault| Failure(format!("in the liveness phase: {fault}")))?;
    Ok(twins.coverage)
}

pub(super) struct Twins {
    /// Only its clones are read, since a read would trigger the rebuilds that it defers and hide faults in them.
    pub(super) indexed: FairScheduler,
    pub(super) naive: FairScheduler,
    caller: Caller,
    checker: Checker,
    /// As of the last comparison.
    seen: Snapshot,
    coverage: Coverage,
}

impl Twins {
    fn step(&mut self, step: &Step) -> Result<(), String> {
        let is_early = matches!(step.call, Call::Advance) && self.is_before_deadline(step.time);
        let clock = self.indexed.now();
        let outcome = self.play(step)?;
        let before = self.compare()?;
        if is_refusal(step, &outcome) {
            same("the clocks before and after a refused call", &clock, &self.indexed.now())?;
        }
        if is_early || is_refusal(step, &outcome) {
            let what = "the states before and after a call that was refused or came before the deadline";
            before.expect_same(&self.seen, what).and(same(what, &outcome.events, &Vec::new()))?;
        }
        self.coverage.add("early_advances", is_early);
        self.coverage.note(&step.call, &outcome, &self.naive);
        Ok(())
    }

    /// Makes one call on both, and compares what it returns.
    pub(super) fn play(&mut self, step: &Step) -> Result<Outcome, String> {
        if let Call::OptionalHeartbeat(node) = &step.call
            && may_skip(&mut self.indexed.clone(), self.caller.node(node))
        {
            let outcome = self.caller.play(&mut self.naive, step);
            self.judge(step, &outcome)?;
            self.indexed.state.clock.raise_to(self.naive.now());
            self.coverage.add("skipped_heartbeats", true);
            return same("the events of a skippable heartbeat, and no events,", &outcome.events, &Vec::new())
                .map(|()| outcome);
        }
        let outcome = self.caller.play(&mut self.indexed, step);
        self.judge(step, &outcome)?;
        // A refused call goes to a clone of the naive twin, so that any state it changed shows as a difference later.
        let twin = if is_refusal(step, &outcome) { &mut self.naive.clone() } else { &mut self.naive };
        same(ENGINES, &outcome, &self.caller.play(twin, step))?;
        if matches!(step.call, Call::Fork) {
            self.naive = reference::into_naive(self.indexed.clone());
        }
        Ok(outcome)
    }

    fn judge(&mut self, step: &Step, outcome: &Outcome) -> Result<(), String> {
        let Some(record) = self.caller.record(step, outcome) else { return Ok(()) };
        self.checker.check(&record).map_err(|breach| format!("the checker finds that {breach}"))
    }

    /// Returns the snapshot of the comparison before this one.
    pub(super) fn compare(&mut self) -> Result<Snapshot, String> {
        let (expected, mut copy) = (Snapshot::of(&mut self.naive), self.indexed.clone());
        Snapshot::of(&mut copy).expect_same(&expected, ENGINES)?;
        check_wanted_nodes(&mut copy)?;
        // Asking would rebuild stale indexes. Otherwise it must be asked, to have something to keep up to date.
        if Orders::unless_stale(self.indexed.state.tree()).is_some() {
            check_wanted_nodes(&mut self.indexed)?;
        }
        reference::check(&self.indexed).map_err(|violation| violation.to_string())?;
        Ok(std::mem::replace(&mut self.seen, expected))
    }

    fn is_before_deadline(&self, time: Millis) -> bool {
        [&self.indexed, &self.naive].iter().any(|yarn| yarn.next_deadline().is_none_or(|deadline| time < deadline))
    }
}

/// Whether the call failed and so must have changed nothing. A rejected submission does not count: as
/// in Hadoop, it may have created a queue.
fn is_refusal(step: &Step, outcome: &Outcome) -> bool {
    outcome.result.as_ref().is_err_and(|error| !matches!((&step.call, error), (Call::Submit(_), Error::Rejected(_))))
}

/// The list must hold each node that polling finds, and others only if they are reserved.
fn check_wanted_nodes(yarn: &mut FairScheduler) -> Result<(), String> {
    let listed: Vec<NodeId> = yarn.nodes_wanting_heartbeat(0).map(|node| node.id()).collect();
    let nodes: Vec<_> = yarn.nodes().map(|node| (node.id(), node.reserved_for().is_some())).collect();
    nodes.into_iter().try_for_each(|(node, is_reserved)| match (listed.contains(&node), !may_skip(yarn, node)) {
        (true, false) if is_reserved => Ok(()),
        (is_listed, is_wanted) => {
            same("the list of nodes that want a heartbeat, and a poll,", &(node, is_listed), &(node, is_wanted))
        }
    })
}

fn may_skip(yarn: &mut FairScheduler, node: NodeId) -> bool {
    yarn.wants_heartbeat(node) == Ok(false)
}
