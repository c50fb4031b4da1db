//! The checker's books together, and the changes that touch several of them.

use std::collections::VecDeque;

use super::Breach;
use super::app::{App, Attempt};
use super::nodes::{Nodes, Reservation};
use super::queues::{QueueIndex, Queues};
use super::table::Table;
use crate::config::Config;
use crate::model::{AppId, Ask, Container, ContainerId, Error, Millis, NodeId, RequestKey, Resources};

#[derive(Clone, Debug)]
pub(super) struct LiveContainer {
    pub(super) granted: Container,
    /// Once it is marked: the earliest time at which it may be killed.
    pub(super) kill_from: Option<Millis>,
}

/// Only accepted calls are entered, so a handle that is not here is one that should have been refused.
#[derive(Clone, Debug)]
pub(super) struct Books {
    pub(super) config: Config,
    pub(super) nodes: Nodes,
    pub(super) queues: Queues,
    pub(super) apps: Table<AppId, App>,
    pub(super) containers: Table<ContainerId, LiveContainer>,
    /// Marked containers, by the latest time at which they must be killed. Some have ended since.
    pub(super) kills: VecDeque<(Millis, ContainerId)>,
}

impl Books {
    pub(super) fn new(config: Config) -> Self {
        let resource_count = config.settings().resource_count();
        Self {
            config,
            nodes: Nodes::new(resource_count),
            queues: Queues::new(resource_count),
            apps: Table::default(),
            containers: Table::default(),
            kills: VecDeque::new(),
        }
    }

    pub(super) fn app(&self, id: AppId) -> Result<&App, Breach> {
        self.apps.get(id).ok_or(Breach::NotRefused(Error::UnknownApp))
    }

    pub(super) fn app_mut(&mut self, id: AppId) -> Result<&mut App, Breach> {
        self.apps.get_mut(id).ok_or(Breach::NotRefused(Error::UnknownApp))
    }

    pub(super) fn runnable_app(&self, id: AppId) -> Result<&App, Breach> {
        self.apps.get(id).filter(|app| app.attempt.is_runnable).ok_or(Breach::NotRunnable(id))
    }

    /// The live container that an event describes.
    pub(super) fn container_mut(&mut self, described: &Container) -> Result<&mut LiveContainer, Breach> {
        let live = self.containers.get_mut(described.id).filter(|live| live.granted == *described);
        live.ok_or_else(|| Breach::UnknownContainer(Box::new(described.clone())))
    }

    /// A valid size, raised to the minimum and to a multiple of the increment, then cut to the least of
    /// the configured maximum, the largest node and the leaf's limit.
    pub(super) fn rounded(&self, size: &Resources, leaf: QueueIndex) -> Resources {
        let of_leaf = self.queues.largest_container(leaf);
        let kinds = self.config.settings().resource_types.iter().enumerate();
        let amounts = kinds.map(|(resource, kind)| {
            let step = kind.increment.max(1);
            let raised = (size.get(resource).max(kind.minimum) + step - 1) / step * step;
            let limits = [Some(kind.maximum), self.nodes.largest(resource), of_leaf.map(|limit| limit.get(resource))];
            limits.into_iter().flatten().fold(raised, i64::min)
        });
        amounts.collect()
    }

    /// Starts an attempt, which runs if the limits allow and asks for a managed master.
    pub(super) fn begin_attempt(&mut self, id: AppId) -> Result<(), Breach> {
        let app = self.app(id)?;
        let master = app.master.as_ref().map(|size| self.rounded(size, app.leaf));
        let is_master_preemptable = self.config.settings().preemption.as_ref().is_some_and(|preemption| {
            preemption.masters_by_queue.get(self.queues.name(app.leaf)).copied().unwrap_or(preemption.masters)
        });
        let mut attempt = Attempt { awaits_master: master.is_some(), is_master_preemptable, ..Attempt::default() };
        if let Some(size) = &master
            && !size.is_zero()
        {
            let RequestKey { priority, allocation_id } = RequestKey::MASTER;
            attempt.requests.set(&Ask::new(size.clone()).priority(priority).allocation_id(allocation_id), size);
        }
        let app = self.app_mut(id)?;
        (app.master, app.attempt) = (master, attempt);
        self.run_if_allowed(id)
    }

    /// Ends an attempt's containers and its run. Its reservations end by events.
    pub(super) fn end_attempt(&mut self, id: AppId) -> Result<(), Breach> {
        while let Some(&container) = self.app(id)?.attempt.containers.first() {
            self.end_container(container)?;
        }
        self.stop_running(id)
    }

    /// A waiting application that moves to where it may run does so with no event.
    pub(super) fn move_app(&mut self, id: AppId, to: QueueIndex) -> Result<(), Breach> {
        if self.app(id)?.leaf == to {
            return Ok(());
        }
        self.stop_running(id)?;
        let app = self.app_mut(id)?;
        let (from, usage) = (std::mem::replace(&mut app.leaf, to), app.attempt.usage.clone());
        self.queues.remove_usage(from, &usage);
        self.queues.add_usage(to, &usage);
        self.run_if_allowed(id)
    }

    pub(super) fn admit(&mut self, id: AppId) -> Result<(), Breach> {
        let app = self.apps.get(id).filter(|app| !app.attempt.is_runnable).ok_or(Breach::NotWaiting(id))?;
        self.queues.check_running_limits(id, app.leaf, &app.user, self.config.allocations())?;
        self.run_if_allowed(id)
    }

    fn run_if_allowed(&mut self, id: AppId) -> Result<(), Breach> {
        let app = self.apps.get_mut(id).ok_or(Breach::NotRefused(Error::UnknownApp))?;
        if self.queues.check_running_limits(id, app.leaf, &app.user, self.config.allocations()).is_ok() {
            app.attempt.is_runnable = true;
            self.queues.add_running(app.leaf, &app.user);
        }
        Ok(())
    }

    fn stop_running(&mut self, id: AppId) -> Result<(), Breach> {
        let app = self.apps.get_mut(id).ok_or(Breach::NotRefused(Error::UnknownApp))?;
        if app.attempt.is_runnable {
            app.attempt.is_runnable = false;
            self.queues.remove_running(app.leaf, &app.user);
        }
        Ok(())
    }

    pub(super) fn start_container(&mut self, granted: &Container) -> Result<(), Breach> {
        self.containers.insert(granted.id, LiveContainer { granted: granted.clone(), kill_from: None })?;
        let node = self.nodes.get_mut(granted.node)?;
        node.usage += &granted.size;
        node.containers += 1;
        let app = self.apps.get_mut(granted.app).ok_or(Breach::NotRefused(Error::UnknownApp))?;
        app.last_number = granted.number;
        app.attempt.awaits_master = false;
        app.attempt.usage += &granted.size;
        app.attempt.containers.insert(granted.id);
        app.attempt.requests.take_one(granted.request, granted.locality, &node.spec);
        app.attempt.use_preempted(granted.node, &granted.size);
        self.queues.add_usage(app.leaf, &granted.size);
        Ok(())
    }

    pub(super) fn end_container(&mut self, id: ContainerId) -> Result<(), Breach> {
        let granted = self.containers.remove(id).ok_or(Breach::NotRefused(Error::UnknownContainer))?.granted;
        let node = self.nodes.get_mut(granted.node)?;
        node.usage -= &granted.size;
        node.containers -= 1;
        let app = self.apps.get_mut(granted.app).ok_or(Breach::NotRefused(Error::UnknownApp))?;
        app.attempt.usage -= &granted.size;
        app.attempt.containers.remove(&id);
        self.queues.remove_usage(app.leaf, &granted.size);
        Ok(())
    }

    pub(super) fn reserve(&mut self, id: NodeId, reservation: Reservation) -> Result<(), Breach> {
        let node = self.nodes.get_mut(id)?;
        let attempt = &mut self.apps.get_mut(reservation.app).ok_or(Breach::NotRefused(Error::UnknownApp))?.attempt;
        attempt.reserved_nodes.insert(id);
        *attempt.reserved_by_rack.entry(node.spec.rack.clone()).or_default() += 1;
        node.reservation = Some(reservation);
        Ok(())
    }

    pub(super) fn unreserve(&mut self, app: AppId, id: NodeId) -> Result<Reservation, Breach> {
        let not_reserved = || Breach::NotReserved { app, node: id };
        let node = self.nodes.get_mut(id).map_err(|_| not_reserved())?;
        let ended = node.reservation.take_if(|reservation| reservation.app == app).ok_or_else(not_reserved)?;
        let attempt = &mut self.apps.get_mut(app).ok_or(Breach::NotRefused(Error::UnknownApp))?.attempt;
        attempt.reserved_nodes.remove(&id);
        attempt.reserved_by_rack.entry(node.spec.rack.clone()).and_modify(|count| *count -= 1);
        Ok(ended)
    }
}
