//! Looking things up in a scheduler.

use super::FairScheduler;
use super::views::{AppView, NodeView, QueueView};
use crate::config::names;
use crate::model::{AppId, Container, ContainerId, Error, NodeId, QueueId, Resources};
use crate::queue::Orders;
use crate::scheduler::ledger::LiveContainer;

impl FairScheduler {
    /// All that the nodes offer.
    pub fn capacity(&self) -> &Resources {
        self.state.tree().cluster()
    }

    /// All that containers hold. Reservations are not usage.
    pub fn usage(&self) -> &Resources {
        &self.state.tree()[self.state.tree().root()].usage
    }

    /// The most of each resource that any one node has.
    #[cfg(feature = "sim")]
    pub(crate) fn largest_node(&self) -> Option<&Resources> {
        self.state.ledger.nodes.largest()
    }

    /// The largest container that this application may ask for.
    #[cfg(feature = "sim")]
    pub(crate) fn largest_container(&self, app: AppId) -> Result<Resources, Error> {
        let queue = self.state.ledger.apps.location(app)?.queue;
        Ok(crate::scheduler::sizes::largest(self.config().settings(), &self.state.ledger, Some(queue)))
    }

    /// A number that grows when queues come or go, and when their limits or policies or the cluster change.
    #[cfg(feature = "sim")]
    pub(crate) fn tree_revision(&self) -> u64 {
        self.state.tree().revision()
    }

    /// One node.
    ///
    /// # Errors
    /// [`Error::UnknownNode`].
    #[inline]
    pub fn node(&self, id: NodeId) -> Result<NodeView<'_>, Error> {
        self.state.ledger.nodes.get(id).map(|node| NodeView { state: &self.state, node })
    }

    /// Every node, by name.
    pub fn nodes(&self) -> impl Iterator<Item = NodeView<'_>> {
        self.state.ledger.nodes.in_name_order().map(|node| NodeView { state: &self.state, node })
    }

    /// One application.
    ///
    /// # Errors
    /// [`Error::UnknownApp`].
    #[inline]
    pub fn app(&self, id: AppId) -> Result<AppView<'_>, Error> {
        self.state.ledger.apps.get(id).map(|application| AppView { yarn: self, application })
    }

    /// Every application, by [`AppId::index`].
    pub fn apps(&self) -> impl Iterator<Item = AppView<'_>> {
        self.state.ledger.apps.iter().map(|(_, application)| AppView { yarn: self, application })
    }

    /// The applications that the latest tick found starved, by number.
    pub fn starved_apps(&self) -> impl Iterator<Item = AppView<'_>> {
        let mut starved: Vec<AppView<'_>> =
            self.state.preemption.found_by_last_tick().iter().filter_map(|&id| self.app(id).ok()).collect();
        starved.sort_by_key(AppView::number);
        starved.dedup_by_key(|app| app.number());
        starved.into_iter()
    }

    /// A leaf's demand set in policy order, as Hadoop's `fetchAppsWithDemand` gives it.
    /// For a parent it is empty.
    ///
    /// # Errors
    /// [`Error::UnknownQueue`].
    pub fn apps_with_demand(&mut self, queue: &str) -> Result<Vec<AppId>, Error> {
        let queue = self.queue(queue)?.id();
        let (state, orders) = Orders::refreshed(&mut self.state);
        let Some(leaf) = state.tree()[queue].leaf() else { return Ok(Vec::new()) };
        Ok(self.engine.apps_with_demand(state, orders, queue).into_iter().map(|slot| leaf.app(slot).id).collect())
    }

    /// One queue, with or without `root.` in front.
    ///
    /// # Errors
    /// [`Error::UnknownQueue`].
    pub fn queue(&self, name: &str) -> Result<QueueView<'_>, Error> {
        let id = self.state.tree().find(&names::qualified(name));
        id.map(|id| QueueView::new(&self.state, id)).ok_or_else(|| Error::UnknownQueue(name.to_owned()))
    }

    /// One queue, unless it has been removed.
    pub fn queue_by_id(&self, id: QueueId) -> Option<QueueView<'_>> {
        self.state.tree().queues().contains_key(id).then(|| QueueView::new(&self.state, id))
    }

    /// Every queue from the root down, depth first and by name.
    pub fn queues(&self) -> impl Iterator<Item = QueueView<'_>> {
        self.state.tree().subtree(self.state.tree().root()).map(|(id, _)| QueueView::new(&self.state, id))
    }

    /// One live container.
    ///
    /// # Errors
    /// [`Error::UnknownContainer`].
    #[inline]
    pub fn container(&self, id: ContainerId) -> Result<Container, Error> {
        self.state.ledger.containers.get(id).map(LiveContainer::to_public).ok_or(Error::UnknownContainer)
    }
}
