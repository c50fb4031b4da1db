//! The public interface of a leaf that is used without a scheduler.

use super::FSLeafQueue;
use super::filter::AllApps;
use super::rules::LeafRules;
use crate::config::{PolicyName, Settings};
use crate::model::{AppId, Error, Locality, MAX_TIME, Millis, RequestKey, Resources};
use crate::policy::order::Order;
use crate::queue::app::{AppSlot, FSAppAttempt, Master, Runnability};
use crate::queue::requests::Entry;

/// An application in one [`FSLeafQueue`]. It is refused once the application has been removed, and
/// means nothing to another leaf.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AttemptId {
    slot: AppSlot,
    sequence: u64,
}

impl FSLeafQueue {
    /// An empty leaf. The settings give the number of resources and whether weights follow size.
    /// Under drf, call [`set_cluster`](Self::set_cluster) next.
    pub fn new(policy: PolicyName, settings: &Settings) -> Self {
        let resource_count = settings.resource_count().clamp(2, Resources::MAX_WIDTH);
        let order = Order { policy, custom: None, resource_count };
        Self::with_rules(LeafRules::new(order, Resources::ZERO, settings))
    }

    /// Sets the capacity that dominant shares are parts of. Any number of calls cost one rebuild,
    /// at the next fetch.
    ///
    /// # Errors
    /// [`Error::InvalidResources`].
    pub fn set_cluster(&mut self, capacity: Resources) -> Result<(), Error> {
        self.standalone.get_or_insert_default().cluster = self.checked(capacity)?;
        Ok(())
    }

    /// Adds a runnable application that holds and wants nothing. Ties go by `start_time`, then by
    /// `number` as Hadoop prints it.
    ///
    /// # Errors
    /// [`Error::InvalidTime`].
    pub fn add_app(&mut self, number: u32, start_time: Millis) -> Result<AttemptId, Error> {
        if start_time > MAX_TIME {
            return Err(Error::InvalidTime { given: start_time, earliest: 0 });
        }
        let app = FSAppAttempt::new(AppId::default(), number, start_time, Master::Unmanaged);
        let slot = self.insert(app, Runnability::Runnable);
        Ok(AttemptId { slot, sequence: self.app(slot).sequence })
    }

    /// Takes an application out, with all that it holds.
    ///
    /// # Errors
    /// [`Error::UnknownApp`].
    pub fn remove_app(&mut self, id: AttemptId) -> Result<FSAppAttempt, Error> {
        self.attempt(id)?;
        Ok(self.remove(id.slot))
    }

    /// Sets how many more containers of one size the application wants. As in Hadoop, its demand
    /// follows at the next [`update_demand`](Self::update_demand).
    ///
    /// # Errors
    /// [`Error::UnknownApp`], [`Error::InvalidResources`].
    pub fn set_pending(&mut self, id: AttemptId, size: Resources, count: u32) -> Result<(), Error> {
        self.attempt(id)?;
        let entry = Entry { size: self.checked(size)?, count, is_strict: false };
        self.change(id.slot, |app| app.requests.set(RequestKey::default(), entry, Vec::new()));
        Ok(())
    }

    /// Grants the application one of its pending containers, and returns the size, if it has any.
    ///
    /// # Errors
    /// [`Error::UnknownApp`].
    pub fn allocate(&mut self, id: AttemptId) -> Result<Option<Resources>, Error> {
        let size = self.attempt(id)?.requests.live().next().map(|request| request.anywhere.size.clone());
        if let Some(size) = &size {
            self.change(id.slot, |app| {
                app.requests.take_one(RequestKey::default(), Locality::Any, 0, 0);
                app.usage += size;
            });
        }
        Ok(size)
    }

    /// Takes this much off the application's usage.
    ///
    /// # Errors
    /// [`Error::UnknownApp`]; [`Error::InvalidResources`]; [`Error::NotHeld`].
    pub fn release(&mut self, id: AttemptId, size: Resources) -> Result<(), Error> {
        let size = self.checked(size)?;
        if !size.fits_in(&self.attempt(id)?.usage) {
            return Err(Error::NotHeld(Box::new(size)));
        }
        self.change(id.slot, |app| app.usage -= &size);
        Ok(())
    }

    /// Sets each demand to usage plus what is pending, as Hadoop's tick does. It touches only the
    /// applications that changed since the last call.
    pub fn update_demand(&mut self) {
        self.update(&Resources::ZERO);
    }

    /// The applications whose demand differs from their usage, in policy order, with no scan and
    /// no sort: O(1) for the first and O(log n), amortised, for each after it.
    pub fn fetch_apps_with_demand(&mut self) -> impl Iterator<Item = (AttemptId, &FSAppAttempt)> {
        let cluster = self.standalone.get_or_insert_default().cluster.clone();
        self.rekey(&cluster);
        let (apps, cursor) = (&self.apps, &mut self.standalone.get_or_insert_default().cursor);
        apps.walk(cursor, &AllApps).map(|slot| {
            let app = &apps.slots()[slot as usize];
            (AttemptId { slot, sequence: app.sequence }, app)
        })
    }

    /// One application's state.
    ///
    /// # Errors
    /// [`Error::UnknownApp`].
    pub fn attempt(&self, id: AttemptId) -> Result<&FSAppAttempt, Error> {
        let is_same = |app: &&FSAppAttempt| app.runnability != Runnability::Vacant && app.sequence == id.sequence;
        self.apps.slots().get(id.slot as usize).filter(is_same).ok_or(Error::UnknownApp)
    }

    fn checked(&self, size: Resources) -> Result<Resources, Error> {
        if size.is_valid(self.rules().order.resource_count) {
            Ok(size)
        } else {
            Err(Error::InvalidResources(Box::new(size)))
        }
    }
}
