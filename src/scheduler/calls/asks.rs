//! What a running application tells the scheduler in `FairScheduler.allocate`: asks, blacklists and releases.

use super::FairScheduler;
use crate::model::{AppId, Ask, ContainerId, Error, Millis, Rejection, Resources};
use crate::queue::{Entry, Master};
use crate::scheduler::ledger::Places;
use crate::scheduler::sizes;
use crate::scheduler::state::State;

impl FairScheduler {
    /// Sets what an application still wants under one request key, and returns the size after
    /// rounding. Places that the ask leaves out keep what earlier asks gave them.
    ///
    /// # Errors
    /// [`Error::Rejected`], [`Error::UnknownApp`], [`Error::InvalidResources`], [`Error::InvalidPlace`],
    /// [`Error::InvalidTime`].
    pub fn ask(&mut self, now: Millis, app: AppId, ask: Ask) -> Result<Resources, Error> {
        let State { config, clock, ledger, reservations, preemption, .. } = &mut self.state;
        let Ask { size, count, key, nodes, racks, strict } = ask;
        let location = ledger.apps.location(app)?;
        sizes::check_valid(config.settings(), &size)?;
        nodes.iter().chain(&racks).try_for_each(|(name, _)| Places::check(name))?;
        sizes::check_against_zero_maximum(config.settings(), &ledger.tree[location.queue], &size)?;
        let size = sizes::normalized(config.settings(), ledger, Some(location.queue), &size);
        if size.is_zero() && count > 0 {
            return Err(Rejection::EmptyContainer.into());
        }
        clock.set(now)?;
        let entry = |count: u32, is_strict: bool| Entry { size: size.clone(), count, is_strict };
        let are_racks_strict = strict && !nodes.is_empty();
        let places = nodes.iter().map(|node| (node, false)).chain(racks.iter().map(|rack| (rack, are_racks_strict)));
        let mut named = Vec::new();
        for ((name, own_count), is_strict) in places {
            named.push((ledger.places.find_or_add(name), entry(own_count.unwrap_or(count), is_strict)));
        }
        ledger.tree.change_app(location, |app| app.requests.set(key, entry(count, strict), named));
        reservations.wake_nodes_of(app, &mut ledger.nodes);
        preemption.preempted_for.ungroup(app);
        Ok(size)
    }

    /// Adds hosts and racks to an application's blacklist, then removes others. While it awaits its
    /// master, that is the list for the master; afterwards it is another, which starts empty.
    ///
    /// # Errors
    /// [`Error::UnknownApp`], [`Error::InvalidTime`].
    pub fn blacklist(&mut self, now: Millis, app: AppId, add: &[&str], remove: &[&str]) -> Result<(), Error> {
        let State { clock, ledger, .. } = &mut self.state;
        let location = ledger.apps.location(app)?;
        clock.set(now)?;
        ledger.tree.change_app(location, |app| {
            let awaits_master = app.master == Master::Awaited;
            let lists = app.blacklists_mut();
            let list = if awaits_master { &mut lists.for_master } else { &mut lists.for_tasks };
            for name in add {
                list.insert(ledger.places.find_or_add(name));
            }
            for place in remove.iter().filter_map(|name| ledger.places.find(name)) {
                list.remove(&place);
            }
        });
        Ok(())
    }

    /// A container ends, and its resources are free at once.
    ///
    /// # Errors
    /// [`Error::UnknownContainer`], [`Error::InvalidTime`].
    pub fn release(&mut self, now: Millis, container: ContainerId) -> Result<(), Error> {
        if self.state.ledger.containers.get(container).is_none() {
            return Err(Error::UnknownContainer);
        }
        self.state.clock.set(now)?;
        self.state.release(container);
        Ok(())
    }
}
