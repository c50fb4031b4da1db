//! A leaf queue with no scheduler around it.

use std::sync::Mutex;

use pyo3::prelude::*;
use pyo3::{PyTraverseError, PyVisit};
use yarn_fair::config::PolicyName;
use yarn_fair::policy::AppPolicy;
use yarn_fair::{Error, queue};

use super::arguments::{Time, whole, whole_or_none};
use super::config::Config;
use super::guarded::{Guarded, enter};
use super::handles::{AttemptId, Lineage};
use super::policy::Choice;
use super::resources::{ResourceNames, Resources};
use super::views::{self, View};
use crate::errors::scheduler_error;

/// A queue of applications that keeps those with demand in policy order as they change, each change in O(log n).
///
/// `policy` is as for `FairScheduler.set_policy`, and "fair" by default. `config` gives the custom resources, and
/// whether weights follow size. `cluster` is the capacity that dominant shares are parts of, which "drf" needs.
///
/// To serve it, call `update_demand`, then `first_that_fits` and `allocate` in a loop.
#[pyclass(module = "yarn_fair", frozen)]
pub(super) struct FSLeafQueue(Mutex<State>);

struct State {
    leaf: Guarded<queue::FSLeafQueue>,
    lineage: Lineage<queue::AttemptId>,
}

#[pymethods]
impl FSLeafQueue {
    #[new]
    #[pyo3(signature = (policy=None, *, config=None, cluster=None))]
    fn new(policy: Option<&Bound<'_, PyAny>>, config: Option<&Config>, cluster: Option<&Resources>) -> PyResult<Self> {
        let (name, own) = match policy.map(|policy| Choice::new(policy, None)).transpose()? {
            None | Some(Choice::Shipped(AppPolicy::Fair)) => (PolicyName::Fair, None),
            Some(Choice::Shipped(AppPolicy::Drf)) => (PolicyName::Drf, None),
            Some(Choice::Shipped(AppPolicy::Fifo)) => (PolicyName::Fifo, None),
            own => (PolicyName::Fair, own),
        };
        let settings = config.map(|config| config.config.settings().clone()).unwrap_or_default();
        let leaf = Guarded::new(queue::FSLeafQueue::new(name, &settings), ResourceNames::of(&settings));
        let leaf = Self(Mutex::new(State { leaf, lineage: Lineage::new() }));
        cluster.map(|capacity| leaf.set_cluster(capacity)).transpose()?;
        own.map(|choice| leaf.choose(choice)).transpose()?;
        Ok(leaf)
    }

    /// Sets the capacity that dominant shares are parts of. Any number of calls cost one rebuild, at the next fetch.
    fn set_cluster(&self, capacity: &Resources) -> PyResult<()> {
        let State { leaf, .. } = &mut *enter(&self.0)?;
        let capacity = leaf.names.numbered(capacity)?;
        leaf.change(|leaf| leaf.set_cluster(capacity.clone()))
    }

    /// Orders the applications by another policy from now on. See `FairScheduler.set_policy`.
    fn set_policy(&self, policy: &Bound<'_, PyAny>) -> PyResult<()> {
        self.choose(Choice::new(policy, None)?)
    }

    /// Adds an application that holds and wants nothing. Ties go by `start_time`, then by `number` as Hadoop prints it.
    #[pyo3(signature = (number, start_time=Time(0)), text_signature = "($self, number, start_time=0)")]
    fn add_app(&self, #[pyo3(from_py_with = whole)] number: u32, start_time: Time) -> PyResult<AttemptId> {
        let State { leaf, lineage } = &mut *enter(&self.0)?;
        Ok(AttemptId::new(leaf.change(|leaf| leaf.add_app(number, start_time.0))?, number, lineage))
    }

    /// Takes an application out, with all that it holds.
    fn remove_app(&self, app: AttemptId) -> PyResult<()> {
        self.change_app(app, |leaf, app| leaf.remove_app(app).map(drop))
    }

    /// Gives an application a weight of its own, in place of 1 or its size-based weight.
    fn set_weight(&self, app: AttemptId, weight: f32) -> PyResult<()> {
        self.change_app(app, |leaf, app| leaf.set_weight(app, weight))
    }

    /// Sets a whole number that a policy can read.
    fn set_attribute(&self, app: AttemptId, name: &str, #[pyo3(from_py_with = whole)] value: i64) -> PyResult<()> {
        self.change_app(app, |leaf, app| leaf.set_attribute(app, name, value))
    }

    /// Sets how many more containers the application wants at one priority, and their size.
    ///
    /// Smaller priorities are served first. As in Hadoop, its demand follows at the next `update_demand`.
    #[pyo3(signature = (app, size, count=1, *, priority=0))]
    fn set_pending(
        &self,
        app: AttemptId,
        size: &Resources,
        #[pyo3(from_py_with = whole)] count: u32,
        #[pyo3(from_py_with = whole)] priority: i32,
    ) -> PyResult<()> {
        let size = enter(&self.0)?.leaf.names.numbered(size)?;
        self.change_app(app, |leaf, app| leaf.set_pending_at(app, priority, size.clone(), count))
    }

    /// Grants the first of the application's pending containers, or the first that fits `within` so much.
    ///
    /// Returns its size, or `None` if there is no such container.
    #[pyo3(signature = (app, within=None))]
    fn allocate(&self, app: AttemptId, within: Option<&Resources>) -> PyResult<Option<Resources>> {
        let State { leaf, lineage } = &mut *enter(&self.0)?;
        let (app, free) = (app.within(lineage)?, within.map(|free| leaf.names.numbered(free)).transpose()?);
        let size = leaf.change(|leaf| match &free {
            Some(free) => leaf.allocate_within(app, free),
            None => leaf.allocate(app),
        })?;
        Ok(size.map(|size| leaf.names.named(&size)))
    }

    /// Takes this much off the application's usage.
    fn release(&self, app: AttemptId, size: &Resources) -> PyResult<()> {
        let size = enter(&self.0)?.leaf.names.numbered(size)?;
        self.change_app(app, |leaf, app| leaf.release(app, size.clone()))
    }

    /// Sets each demand to usage plus what is pending, as Hadoop's tick does. It costs what has changed.
    fn update_demand(&self) -> PyResult<()> {
        enter(&self.0)?.leaf.change(|leaf| {
            leaf.update_demand();
            Ok(())
        })
    }

    /// The applications whose demand differs from their usage, in policy order: the first `limit`, each in O(log n).
    ///
    /// As in Hadoop, that includes one that has only released a container since the last `update_demand`.
    #[pyo3(signature = (limit=None))]
    fn fetch_apps_with_demand(
        &self,
        #[pyo3(from_py_with = whole_or_none)] limit: Option<usize>,
    ) -> PyResult<Vec<AttemptId>> {
        let State { leaf, lineage } = &mut *enter(&self.0)?;
        leaf.change(|leaf| {
            let apps = leaf.fetch_apps_with_demand().take(limit.unwrap_or(usize::MAX));
            Ok(apps.map(|(id, app)| AttemptId::new(id, app.number(), lineage)).collect())
        })
    }

    /// The first application in that order with a pending container that fits in `free`, if there is one.
    fn first_that_fits(&self, free: &Resources) -> PyResult<Option<AttemptId>> {
        let State { leaf, lineage } = &mut *enter(&self.0)?;
        let free = leaf.names.numbered(free)?;
        leaf.change(|leaf| {
            let Some(id) = leaf.first_that_fits(&free)? else { return Ok(None) };
            Ok(Some(AttemptId::new(id, leaf.attempt(id)?.number(), lineage)))
        })
    }

    /// One application as it is now.
    fn attempt<'py>(&self, py: Python<'py>, app: AttemptId) -> PyResult<View<'py>> {
        let State { leaf, lineage } = &*enter(&self.0)?;
        let id = app.within(lineage)?;
        views::attempt(py, app, leaf.read(|leaf| leaf.attempt(id))?.map_err(scheduler_error)?, &leaf.names)
    }

    /// Every application, with demand or without.
    fn attempts<'py>(&self, py: Python<'py>) -> PyResult<Vec<View<'py>>> {
        let State { leaf, lineage } = &*enter(&self.0)?;
        let apps = leaf.read(|leaf| leaf.attempts())?;
        apps.map(|(id, app)| views::attempt(py, AttemptId::new(id, app.number(), lineage), app, &leaf.names)).collect()
    }

    /// What its applications hold. It costs O(n).
    #[getter]
    fn usage(&self) -> PyResult<Resources> {
        let State { leaf, .. } = &*enter(&self.0)?;
        Ok(leaf.names.named(&leaf.read(|leaf| leaf.usage())?))
    }

    /// The sum of their demands, as of the last `update_demand`.
    #[getter]
    fn demand(&self) -> PyResult<Resources> {
        let State { leaf, .. } = &*enter(&self.0)?;
        Ok(leaf.names.named(leaf.read(|leaf| leaf.demand())?))
    }

    /// The capacity that was set, if one was.
    #[getter]
    fn cluster(&self) -> PyResult<Option<Resources>> {
        let State { leaf, .. } = &*enter(&self.0)?;
        Ok(leaf.read(|leaf| leaf.cluster())?.map(|capacity| leaf.names.named(capacity)))
    }

    /// An independent copy. The handles made so far are good in both.
    fn fork(&self) -> PyResult<Self> {
        let State { leaf, lineage } = &*enter(&self.0)?;
        let lineage = lineage.fork(leaf.read(|leaf| leaf.attempts())?.map(|(id, _)| id));
        Ok(Self(Mutex::new(State { leaf: leaf.fork(|copy| copy)?, lineage })))
    }

    fn __copy__(&self) -> PyResult<Self> {
        self.fork()
    }

    #[pyo3(signature = (_memo, /))]
    fn __deepcopy__(&self, _memo: &Bound<'_, PyAny>) -> PyResult<Self> {
        self.fork()
    }

    fn __len__(&self) -> PyResult<usize> {
        enter(&self.0)?.leaf.read(|leaf| leaf.len())
    }

    fn __repr__(&self) -> String {
        self.__len__().map_or("<FSLeafQueue in a call>".to_owned(), |len| format!("<FSLeafQueue, applications: {len}>"))
    }

    fn __traverse__(&self, visit: PyVisit<'_>) -> Result<(), PyTraverseError> {
        self.0.try_lock().map_or(Ok(()), |state| state.leaf.traverse(&visit))
    }
}

impl FSLeafQueue {
    fn change_app(
        &self,
        app: AttemptId,
        change: impl Fn(&mut queue::FSLeafQueue, queue::AttemptId) -> Result<(), Error>,
    ) -> PyResult<()> {
        let State { leaf, lineage } = &mut *enter(&self.0)?;
        let app = app.within(lineage)?;
        leaf.change(|leaf| change(leaf, app))
    }

    fn choose(&self, choice: Choice) -> PyResult<()> {
        // The library asks for the cluster only of a leaf that was made with drf.
        if matches!(choice, Choice::Shipped(AppPolicy::Drf)) && self.cluster()?.is_none() {
            return Err(scheduler_error(Error::NoClusterSize));
        }
        enter(&self.0)?.leaf.set_policy("", choice, |leaf, policy| {
            leaf.set_policy(policy);
            Ok(())
        })
    }
}
