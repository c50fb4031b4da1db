//! What a running application tells the scheduler: asks, blacklists and releases.

use super::FairScheduler;
use super::nodes::Places;
use super::state::State;
use crate::model::{AppId, Ask, ContainerId, Error, Millis, QueueId, Rejection, Resources};
use crate::queue::{Blacklists, Entry, Master, Queue};

impl State {
    /// The least of the configured maximum, the largest node and the queue's own limit.
    pub(crate) fn largest_container(&self, queue: Option<QueueId>) -> Resources {
        let of_queue = queue.and_then(|queue| self.tree[queue].limits.largest_container.as_ref());
        let limits = self.nodes.largest().into_iter().chain(of_queue);
        limits.fold(self.config.settings().maximum_allocation(), |largest, limit| largest.min(limit))
    }

    /// Raises a size to the minimum, rounds it up to the increment, and cuts it to the largest.
    pub(super) fn rounded(&self, size: &Resources, queue: Option<QueueId>) -> Resources {
        let kinds = self.config.settings().resource_types.iter().enumerate();
        let raised = kinds.map(|(index, kind)| {
            let amount = size.get(index).max(kind.minimum).cast_unsigned();
            amount.next_multiple_of(kind.increment.max(1).cast_unsigned()).cast_signed()
        });
        raised.collect::<Resources>().min(&self.largest_container(queue))
    }
}

/// Hadoop turns a container away if its leaf may hold none of a resource that it needs.
pub(super) fn check_against_zero_maximum(queue: &Queue, size: &Resources) -> Result<(), Rejection> {
    if size.iter().enumerate().any(|(index, amount)| amount > 0 && queue.maximum.get(index) == 0) {
        return Err(Rejection::ZeroMaximum { queue: queue.name.clone(), size: size.clone() });
    }
    Ok(())
}

impl FairScheduler {
    /// Sets what an application still wants under one request key, and returns the size after
    /// rounding. Places that the ask leaves out keep what earlier asks gave them.
    ///
    /// # Errors
    /// [`Error::Rejected`], [`Error::UnknownApp`], [`Error::InvalidResources`], [`Error::InvalidPlace`],
    /// [`Error::InvalidTime`].
    pub fn ask(&mut self, now: Millis, app: AppId, ask: Ask) -> Result<Resources, Error> {
        let state = &mut self.state;
        let Ask { size, count, key, nodes, racks, strict } = ask;
        let seat = state.seat(app)?;
        state.check_size(&size)?;
        nodes.iter().chain(&racks).try_for_each(|(name, _)| Places::check(name))?;
        check_against_zero_maximum(&state.tree[seat.queue], &size)?;
        let size = state.rounded(&size, Some(seat.queue));
        if size.is_zero() && count > 0 {
            return Err(Rejection::EmptyContainer.into());
        }
        state.enter(now)?;
        let entry = |count: u32, is_strict: bool| Entry { size: size.clone(), count, is_strict };
        let are_racks_strict = strict && !nodes.is_empty();
        let places = nodes.iter().map(|node| (node, false)).chain(racks.iter().map(|rack| (rack, are_racks_strict)));
        let named =
            places.map(|((name, own), is_strict)| (state.places.id(name), entry(own.unwrap_or(count), is_strict)));
        let named = named.collect();
        state.tree.change(seat, |app| app.requests.set(key, entry(count, strict), named));
        Ok(size)
    }

    /// Adds hosts and racks to an application's blacklist, then removes others. While it awaits its
    /// master, that is the list for the master; afterwards it is another, which starts empty.
    ///
    /// # Errors
    /// [`Error::UnknownApp`], [`Error::InvalidTime`].
    pub fn blacklist(&mut self, now: Millis, app: AppId, add: &[&str], remove: &[&str]) -> Result<(), Error> {
        let state = &mut self.state;
        let seat = state.seat(app)?;
        state.enter(now)?;
        let awaits_master = state.tree.change(seat, |app| {
            app.has_blacklists = true;
            app.master == Master::Awaited
        });
        let Blacklists { for_master, for_tasks, .. } =
            &mut **state.tree.notes_mut(seat).rare_mut().blacklists.get_or_insert_default();
        let list = if awaits_master { for_master } else { for_tasks };
        list.extend(add.iter().map(|name| state.places.id(name)));
        for place in remove.iter().filter_map(|name| state.places.find(name)) {
            list.remove(&place);
        }
        Ok(())
    }

    /// A container ends, and its resources are free at once.
    ///
    /// # Errors
    /// [`Error::UnknownContainer`], [`Error::InvalidTime`].
    pub fn release(&mut self, now: Millis, container: ContainerId) -> Result<(), Error> {
        if self.state.containers.get(container).is_none() {
            return Err(Error::UnknownContainer);
        }
        self.state.enter(now)?;
        self.state.free(container);
        Ok(())
    }
}
