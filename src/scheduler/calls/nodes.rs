//! Nodes joining, changing size and leaving.

use super::FairScheduler;
use crate::model::{ContainerId, Error, Event, Millis, NodeId, NodeSpec, Resources};
use crate::scheduler::ledger::Places;
use crate::scheduler::sizes;

/// Up to here every amount is exact as an `f64`, which keys rely on.
const MAX_CLUSTER_AMOUNT: i64 = 1 << 52;

impl FairScheduler {
    /// An empty node joins.
    ///
    /// # Errors
    /// [`Error::DuplicateNode`], [`Error::InvalidPlace`], [`Error::InvalidResources`],
    /// [`Error::ClusterTooLarge`], [`Error::InvalidTime`].
    pub fn add_node(&mut self, now: Millis, spec: NodeSpec) -> Result<NodeId, Error> {
        Places::check(&spec.name).and(Places::check(&spec.rack))?;
        if self.state.ledger.nodes.named(&spec.name).is_some() {
            return Err(Error::DuplicateNode(spec.name));
        }
        self.check_capacity(&Resources::ZERO, &spec.capacity)?;
        self.state.clock.set(now)?;
        self.state.clock.trigger_tick();
        let node = self.state.ledger.add_node(spec);
        self.state.note_change_of_limits();
        Ok(node)
    }

    /// A node changes size. Its containers stay, even if they no longer fit.
    ///
    /// # Errors
    /// [`Error::UnknownNode`], [`Error::InvalidResources`], [`Error::ClusterTooLarge`], [`Error::InvalidTime`].
    pub fn resize_node(&mut self, now: Millis, node: NodeId, capacity: Resources) -> Result<(), Error> {
        self.check_capacity(&self.state.ledger.nodes.get(node)?.capacity, &capacity)?;
        self.state.clock.set(now)?;
        self.state.ledger.resize_node(node, capacity);
        self.state.note_change_of_limits();
        Ok(())
    }

    /// A node leaves, and its containers are [lost](Event::Lost). An application that loses its master
    /// goes on until you [`finish`](Self::finish) it or begin a [`new_attempt`](Self::new_attempt).
    ///
    /// # Errors
    /// [`Error::UnknownNode`], [`Error::InvalidTime`].
    pub fn remove_node(&mut self, now: Millis, node: NodeId) -> Result<(), Error> {
        let state = &mut self.state;
        let leaving = state.ledger.nodes.get(node)?;
        let lost: Vec<ContainerId> = state.ledger.containers_on(leaving).map(|container| container.id).collect();
        state.clock.set(now)?;
        for id in lost.into_iter().rev() {
            state.kill(id, Event::Lost);
        }
        state.reservations.unreserve(node, &mut state.ledger);
        state.preemption.preempted_for.forget_node(node);
        state.ledger.remove_node(node);
        state.note_change_of_limits();
        state.clock.trigger_tick();
        Ok(())
    }

    /// Whether a node of size `old` may take size `new`.
    fn check_capacity(&self, old: &Resources, new: &Resources) -> Result<(), Error> {
        sizes::check_valid(self.config().settings(), new)?;
        let cluster = self.capacity() + &(new - old);
        if cluster.iter().all(|amount| amount <= MAX_CLUSTER_AMOUNT) { Ok(()) } else { Err(Error::ClusterTooLarge) }
    }
}
