//! The public interface of a leaf that is used without a scheduler.

use std::sync::Arc;

use super::FSLeafQueue;
use super::filter::{AllApps, ClassFilter, FitsIn};
use super::rules::LeafRules;
use crate::config::{PolicyName, Settings};
use crate::model::{AppId, Error, Locality, MAX_TIME, Millis, RequestKey, Resources};
use crate::policy::Policy;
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

/// Setting up.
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
        let cluster = self.checked(capacity)?;
        let standalone = self.standalone.get_or_insert_default();
        (standalone.cluster, standalone.has_guessed_cluster) = (cluster, false);
        Ok(())
    }

    /// Orders the applications by a policy of your own from now on. It costs O(n log n).
    pub fn set_policy(&mut self, policy: impl Policy + 'static) {
        self.set_order(Order { custom: Some(Arc::new(policy)), ..self.rules().order.clone() });
    }
}

/// Changes, each in O(log n).
impl FSLeafQueue {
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

    /// Gives an application a weight of its own, in place of 1 or its size-based weight.
    ///
    /// # Errors
    /// [`Error::UnknownApp`], [`Error::InvalidWeight`].
    pub fn set_weight(&mut self, id: AttemptId, weight: f32) -> Result<(), Error> {
        let demand = self.attempt(id)?.demand.clone();
        if !(weight.is_normal() && weight > 0.0) {
            return Err(Error::InvalidWeight(weight.to_string()));
        }
        self.change(id.slot, |app| app.set_own_weight(weight));
        self.set_demand(id.slot, demand);
        Ok(())
    }

    /// Sets a value that a [policy](Self::set_policy) can read.
    ///
    /// # Errors
    /// [`Error::UnknownApp`].
    pub fn set_attribute(&mut self, id: AttemptId, name: &str, value: i64) -> Result<(), Error> {
        self.attempt(id)?;
        self.change(id.slot, |app| app.attributes_mut().set(name, value));
        Ok(())
    }

    /// [`set_pending_at`](Self::set_pending_at) priority 0, for an application with one size.
    ///
    /// # Errors
    /// [`Error::UnknownApp`], [`Error::InvalidResources`].
    pub fn set_pending(&mut self, id: AttemptId, size: Resources, count: u32) -> Result<(), Error> {
        self.set_pending_at(id, 0, size, count)
    }

    /// Sets how many more containers the application wants at one priority, and their size. Smaller
    /// numbers are served first. As in Hadoop, its demand follows at the next
    /// [`update_demand`](Self::update_demand).
    ///
    /// # Errors
    /// [`Error::UnknownApp`], [`Error::InvalidResources`].
    pub fn set_pending_at(&mut self, id: AttemptId, priority: i32, size: Resources, count: u32) -> Result<(), Error> {
        self.attempt(id)?;
        let entry = Entry { size: self.checked(size)?, count, is_strict: false };
        self.change(id.slot, |app| app.requests.set(RequestKey { priority, allocation_id: 0 }, entry, Vec::new()));
        Ok(())
    }

    /// Grants the application the first of its pending containers, and returns the size, if it has any.
    ///
    /// # Errors
    /// [`Error::UnknownApp`], [`Error::NoClusterSize`].
    pub fn allocate(&mut self, id: AttemptId) -> Result<Option<Resources>, Error> {
        self.allocate_first(id, |_| true)
    }

    /// Grants the application the first of its pending containers that fits in `free`, and returns the
    /// size, if one fits.
    ///
    /// # Errors
    /// [`Error::UnknownApp`], [`Error::NoClusterSize`].
    pub fn allocate_within(&mut self, id: AttemptId, free: &Resources) -> Result<Option<Resources>, Error> {
        self.allocate_first(id, |size| size.fits_in(free))
    }

    fn allocate_first(&mut self, id: AttemptId, fits: impl Fn(&Resources) -> bool) -> Result<Option<Resources>, Error> {
        if self.standalone.as_ref().is_some_and(|standalone| standalone.has_guessed_cluster) {
            return Err(Error::NoClusterSize);
        }
        let request = self.attempt(id)?.requests().find(|(_, size, _)| fits(size));
        let Some((key, size)) = request.map(|(key, size, _)| (key, size.clone())) else { return Ok(None) };
        self.change(id.slot, |app| {
            app.requests.take_one(key, Locality::Any, 0, 0);
            app.usage += &size;
        });
        Ok(Some(size))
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

    /// Only for an application that is there.
    #[cfg(feature = "proptest")]
    pub(crate) fn set_usage(&mut self, id: AttemptId, usage: &Resources) {
        self.change(id.slot, |app| app.usage.clone_from(usage));
    }

    /// Sets each demand to usage plus what is pending, as Hadoop's tick does. It touches only the
    /// applications that changed since the last call.
    pub fn update_demand(&mut self) {
        self.update(&Resources::ZERO);
    }

    fn checked(&self, size: Resources) -> Result<Resources, Error> {
        if size.is_valid(self.rules().order.resource_count) {
            Ok(size)
        } else {
            Err(Error::InvalidResources(Box::new(size)))
        }
    }
}

/// The order, and the getters.
impl FSLeafQueue {
    /// The applications whose demand differs from their usage, in policy order, with no scan and
    /// no sort: O(1) for the first and O(log n), amortised, for each after it.
    ///
    /// As in Hadoop, that includes one that has released a container since the last
    /// [`update_demand`](Self::update_demand), even if it wants nothing. To serve the leaf in a loop,
    /// use [`first_that_fits`](Self::first_that_fits).
    ///
    /// Under drf with no [cluster](Self::set_cluster), the shares are taken of the leaf's own demand, and
    /// if that decides an order then no container is granted until the cluster is set.
    pub fn fetch_apps_with_demand(&mut self) -> impl Iterator<Item = (AttemptId, &FSAppAttempt)> {
        self.follow_cluster();
        self.selected(&AllApps)
    }

    /// The first of those that has a pending container which fits in `free`. Applications that ask
    /// only for too much are passed over together, however many they are.
    ///
    /// # Errors
    /// [`Error::NoClusterSize`].
    pub fn first_that_fits(&mut self, free: &Resources) -> Result<Option<AttemptId>, Error> {
        if self.lacks_cluster() {
            return Err(Error::NoClusterSize);
        }
        self.follow_cluster();
        let has_one_that_fits = |app: &FSAppAttempt| app.requests().any(|(_, size, _)| size.fits_in(free));
        Ok(self.selected(&FitsIn(free)).find(|(_, app)| has_one_that_fits(app)).map(|(id, _)| id))
    }

    fn selected<'a>(&'a mut self, filter: &'a impl ClassFilter) -> impl Iterator<Item = (AttemptId, &'a FSAppAttempt)> {
        let (apps, cursor) = (&self.apps, &mut self.standalone.get_or_insert_default().cursor);
        apps.walk(cursor, filter).map(|slot| {
            let app = &apps.slots()[slot as usize];
            (AttemptId { slot, sequence: app.sequence }, app)
        })
    }

    fn lacks_cluster(&self) -> bool {
        self.rules().order.policy == PolicyName::Drf && self.rules().order.custom.is_none() && self.cluster().is_none()
    }

    #[inline]
    fn follow_cluster(&mut self) {
        let mut cluster = self.cluster().cloned().unwrap_or_default();
        // While nothing is held every share is zero, whatever the cluster.
        if self.lacks_cluster() && self.apps().any(|(_, app)| !app.usage.is_zero()) {
            cluster = self.demand.clone();
            self.standalone.get_or_insert_default().has_guessed_cluster = true;
        }
        self.rekey(&cluster);
    }

    /// One application's state.
    ///
    /// # Errors
    /// [`Error::UnknownApp`].
    pub fn attempt(&self, id: AttemptId) -> Result<&FSAppAttempt, Error> {
        let is_same = |app: &&FSAppAttempt| app.runnability != Runnability::Vacant && app.sequence == id.sequence;
        self.apps.slots().get(id.slot as usize).filter(is_same).ok_or(Error::UnknownApp)
    }

    /// Every application, with demand or without, in no particular order.
    pub fn attempts(&self) -> impl Iterator<Item = (AttemptId, &FSAppAttempt)> {
        self.apps().map(|(slot, app)| (AttemptId { slot, sequence: app.sequence }, app))
    }

    /// How many applications it has.
    pub fn len(&self) -> usize {
        self.apps.slots().len() - self.vacant.len()
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// What its applications hold. It costs O(n).
    pub fn usage(&self) -> Resources {
        self.apps().map(|(_, app)| &app.usage).sum()
    }

    /// The sum of their demands, as of the last [`update_demand`](Self::update_demand).
    pub fn demand(&self) -> &Resources {
        &self.demand
    }

    /// The capacity that was [set](Self::set_cluster), unless that is nothing.
    pub fn cluster(&self) -> Option<&Resources> {
        self.standalone.as_ref().map(|standalone| &standalone.cluster).filter(|cluster| !cluster.is_zero())
    }

    /// The policy that it was made with.
    pub fn policy(&self) -> PolicyName {
        self.rules().order.policy
    }
}
