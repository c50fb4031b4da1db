//! Looking things up in a scheduler.

use super::FairScheduler;
use super::views::{AppView, NodeView, QueueView};
use crate::config::names;
use crate::model::{AppId, Container, ContainerId, Error, NodeId, QueueId, Resources};
use crate::queue::Seat;

impl FairScheduler {
    /// All that the nodes offer.
    pub fn capacity(&self) -> &Resources {
        self.state.tree.cluster()
    }

    /// All that containers hold. Reservations are not usage.
    pub fn usage(&self) -> &Resources {
        &self.state.tree[self.state.tree.root()].usage
    }

    /// One node.
    ///
    /// # Errors
    /// [`Error::UnknownNode`].
    #[inline]
    pub fn node(&self, id: NodeId) -> Result<NodeView<'_>, Error> {
        self.state.nodes.get(id).map(|node| NodeView { state: &self.state, node })
    }

    /// Every node, by name.
    pub fn nodes(&self) -> impl Iterator<Item = NodeView<'_>> {
        self.state.nodes.in_name_order().map(|node| NodeView { state: &self.state, node })
    }

    /// One application.
    ///
    /// # Errors
    /// [`Error::UnknownApp`].
    #[inline]
    pub fn app(&self, id: AppId) -> Result<AppView<'_>, Error> {
        self.state.apps.get(id).map(|application| AppView { yarn: self, application }).ok_or(Error::UnknownApp)
    }

    /// Every application, by [`AppId::index`].
    pub fn apps(&self) -> impl Iterator<Item = AppView<'_>> {
        self.state.apps.values().map(|application| AppView { yarn: self, application })
    }

    /// The applications that the latest tick found starved, by number.
    pub fn starved_apps(&self) -> impl Iterator<Item = AppView<'_>> {
        let mut starved: Vec<AppView<'_>> =
            self.state.proceedings.found.iter().filter_map(|&id| self.app(id).ok()).collect();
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
        self.state.tree.settle();
        let slots = self.state.tree[queue].leaf().map(|_| self.engine.apps_with_demand(&self.state, queue));
        Ok(slots.into_iter().flatten().map(|slot| self.state.tree.app(Seat { queue, slot }).id).collect())
    }

    /// One queue, with or without `root.` in front.
    ///
    /// # Errors
    /// [`Error::UnknownQueue`].
    pub fn queue(&self, name: &str) -> Result<QueueView<'_>, Error> {
        let id = self.state.tree.find(&names::qualified(name));
        id.map(|id| QueueView::new(&self.state, id)).ok_or_else(|| Error::UnknownQueue(name.to_owned()))
    }

    /// One queue, unless it has been removed.
    pub fn queue_by_id(&self, id: QueueId) -> Option<QueueView<'_>> {
        self.state.tree.queues().contains_key(id).then(|| QueueView::new(&self.state, id))
    }

    /// Every queue from the root down, depth first and by name.
    pub fn queues(&self) -> impl Iterator<Item = QueueView<'_>> {
        self.state.tree.subtree(self.state.tree.root()).map(|(id, _)| QueueView::new(&self.state, id))
    }

    /// One live container.
    ///
    /// # Errors
    /// [`Error::UnknownContainer`].
    #[inline]
    pub fn container(&self, id: ContainerId) -> Result<Container, Error> {
        self.state.containers.get(id).map(|held| held.describe(id)).ok_or(Error::UnknownContainer)
    }
}
