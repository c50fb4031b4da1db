//! Nodes joining, changing size and leaving.

use super::FairScheduler;
use super::containers::List;
use super::nodes::Places;
use super::state::State;
use crate::model::{ContainerId, Error, Event, Millis, NodeId, NodeSpec, Resources};

/// Up to here every amount is exact as an `f64`, which keys rely on.
const MAX_CLUSTER_AMOUNT: i64 = 1 << 52;

impl State {
    /// The cluster's capacity once a node of size `old` has size `new`.
    fn cluster_after(&self, old: &Resources, new: &Resources) -> Result<Resources, Error> {
        self.check_size(new)?;
        let cluster = self.tree.cluster() + &(new - old);
        if cluster.iter().all(|amount| amount <= MAX_CLUSTER_AMOUNT) {
            Ok(cluster)
        } else {
            Err(Error::ClusterTooLarge)
        }
    }
}

impl FairScheduler {
    /// An empty node joins.
    ///
    /// # Errors
    /// [`Error::DuplicateNode`], [`Error::InvalidPlace`], [`Error::InvalidResources`],
    /// [`Error::ClusterTooLarge`], [`Error::InvalidTime`].
    pub fn add_node(&mut self, now: Millis, spec: NodeSpec) -> Result<NodeId, Error> {
        let state = &mut self.state;
        Places::check(&spec.name).and(Places::check(&spec.rack))?;
        if state.nodes.named(&spec.name).is_some() {
            return Err(Error::DuplicateNode(spec.name));
        }
        let cluster = state.cluster_after(&Resources::ZERO, &spec.capacity)?;
        state.enter(now)?;
        state.tree.resize(cluster);
        state.hasten_tick();
        Ok(state.nodes.insert(&spec.name, state.places.id(&spec.name), state.places.id(&spec.rack), spec.capacity))
    }

    /// A node changes size. Its containers stay, even if they no longer fit.
    ///
    /// # Errors
    /// [`Error::UnknownNode`], [`Error::InvalidResources`], [`Error::ClusterTooLarge`], [`Error::InvalidTime`].
    pub fn resize_node(&mut self, now: Millis, node: NodeId, capacity: Resources) -> Result<(), Error> {
        let state = &mut self.state;
        let cluster = state.cluster_after(&state.nodes.get(node)?.capacity, &capacity)?;
        state.enter(now)?;
        state.tree.resize(cluster);
        state.nodes.resize(node, capacity);
        Ok(())
    }

    /// A node leaves, and its containers are [lost](Event::Lost). An application that loses its master
    /// goes on until you [`finish`](Self::finish) it or begin a [`new_attempt`](Self::new_attempt).
    ///
    /// # Errors
    /// [`Error::UnknownNode`], [`Error::InvalidTime`].
    pub fn remove_node(&mut self, now: Millis, node: NodeId) -> Result<(), Error> {
        let state = &mut self.state;
        let leaving = state.nodes.get(node)?;
        let cluster = state.tree.cluster() - &leaving.capacity;
        let lost: Vec<ContainerId> =
            state.containers.list(leaving.newest_container, List::OfNode).map(|(id, _)| id).collect();
        state.enter(now)?;
        for id in lost.into_iter().rev() {
            state.take_away(id, Event::Lost);
        }
        state.unreserve(node);
        state.nodes.remove(node, &state.places);
        state.tree.resize(cluster);
        state.hasten_tick();
        Ok(())
    }
}
