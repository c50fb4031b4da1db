//! The scheduler.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Mutex;

use pyo3::exceptions::{PyAssertionError, PyTypeError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyMapping, PyString};
use pyo3::{IntoPyObjectExt, PyTraverseError, PyVisit};
use yarn_fair::config::Profiles;
use yarn_fair::model::ReservationOutcome;
use yarn_fair::reference::{self, Engine};
use yarn_fair::scheduler::Appetite;
use yarn_fair::{AppSpec, Ask, Error, Millis, NodeSpec};

use super::arguments::{self, Time, whole, whole_or_none};
use super::config::{Config, read_allocations};
use super::events;
use super::guarded::{Guarded, enter};
use super::handles::{AppId, Container, Key, Lineage, NodeId};
use super::policy::Choice;
use super::resources::{ResourceNames, Resources};
use super::views::{self, View};
use crate::errors::{ArgumentError, refusal, scheduler_error};

type Yarn = yarn_fair::FairScheduler;

/// Hadoop YARN's Fair Scheduler as a state machine, with no clock, thread or file of its own.
///
/// At each new time call `advance_to`, then the inputs, then `drain_events`. `now` is in milliseconds and never
/// decreases. A float is rounded down, unless it is within a microsecond of the next millisecond.
///
/// A refused call raises a `SchedulerError` and changes nothing. `policy` is as for `set_policy`. `engine` may be
/// "naive", which decides the same by scanning and sorting as Hadoop does.
#[pyclass(module = "yarn_fair", frozen)]
pub(super) struct FairScheduler(Mutex<State>);

struct State {
    yarn: Guarded<Yarn>,
    lineage: Lineage<Key>,
    engine: Engine,
    profiles: Profiles,
    /// Events that a fork found undrained. They may name what has ended, whose maker a fork does not know.
    backlog: Vec<Py<PyAny>>,
}

#[pymethods]
impl FairScheduler {
    #[new]
    #[pyo3(signature = (config=None, *, policy=None, engine="indexed"))]
    fn new(config: Option<&Config>, policy: Option<&Bound<'_, PyAny>>, engine: &str) -> PyResult<Self> {
        let (Config { config, profiles }, engine) = (config.cloned().unwrap_or_default(), engine_named(engine)?);
        let names = ResourceNames::of(config.settings());
        let yarn = Guarded::new(engine.scheduler(config), names);
        let scheduler =
            Self(Mutex::new(State { yarn, lineage: Lineage::new(), engine, profiles, backlog: Vec::new() }));
        policy.map(|policy| scheduler.set_policy(policy, "root", None)).transpose()?;
        Ok(scheduler)
    }

    // Nodes.

    /// An empty node joins. Asks and blacklists know it by `name`.
    #[pyo3(signature = (now, name, capacity, *, rack="/default-rack"))]
    fn add_node(&self, now: Time, name: &str, capacity: &Resources, rack: &str) -> PyResult<NodeId> {
        let State { yarn, lineage, .. } = &mut *enter(&self.0)?;
        let spec = NodeSpec::new(name, yarn.names.numbered(capacity)?).rack(rack);
        Ok(NodeId::new(yarn.change(|yarn| yarn.add_node(now.0, spec.clone()))?, lineage))
    }

    /// A node changes size. Its containers stay, even if they no longer fit.
    fn resize_node(&self, now: Time, node: &NodeId, capacity: &Resources) -> PyResult<()> {
        let capacity = enter(&self.0)?.yarn.names.numbered(capacity)?;
        self.change_node(node, |yarn, node| yarn.resize_node(now.0, node, capacity.clone()))
    }

    /// A node leaves, and its containers are `Lost`.
    ///
    /// An application that loses its master goes on until you `finish` it or begin a `new_attempt`.
    fn remove_node(&self, now: Time, node: &NodeId) -> PyResult<()> {
        self.change_node(node, |yarn, node| yarn.remove_node(now.0, node))
    }

    /// A node reports in, and the scheduler tries to fill it: with one container, unless `assignmultiple` is on.
    fn heartbeat(&self, now: Time, node: &NodeId) -> PyResult<()> {
        self.change_node(node, |yarn, node| yarn.heartbeat(now.0, node))
    }

    /// Offers a node straight to one application, ahead of its turn. Every limit still holds.
    ///
    /// A reserved node takes no offer, and an offer can reserve one. So if you send no heartbeats, call
    /// `serve_reservation` first.
    fn offer(&self, now: Time, node: &NodeId, app: &AppId) -> PyResult<()> {
        let app = app.within(&enter(&self.0)?.lineage)?;
        self.change_node(node, |yarn, node| yarn.offer(now.0, node, app))
    }

    /// Does for a node's reservation what a heartbeat would, and nothing else.
    ///
    /// Returns "granted", "waits", "dropped" or "not_reserved". Unless it waits, the node can be offered.
    fn serve_reservation(&self, now: Time, node: &NodeId) -> PyResult<&'static str> {
        Ok(match self.change_node(node, |yarn, node| yarn.serve_reservation(now.0, node))? {
            ReservationOutcome::Granted(_) => "granted",
            ReservationOutcome::Waits(_) => "waits",
            ReservationOutcome::Dropped(_) => "dropped",
            _ => "not_reserved",
        })
    }

    // Applications.

    /// Submits an application. The placement rules choose its queue, which is created if need be.
    ///
    /// - `queue`: the one asked for. As in Hadoop, "default" means that none was named.
    /// - `groups`: the user's, primary first. By default the configuration gives them.
    /// - `master`: the size or profile of a first container, which the scheduler asks for itself. By default the
    ///   master is unmanaged, and needs none.
    /// - `number`: that of Hadoop's application id, which breaks ties. By default one above the highest so far.
    /// - `attributes`: whole numbers by name, for a policy to read.
    ///
    /// It raises `RejectedError` where Hadoop would turn it away.
    #[pyo3(signature = (
        now, name, *, queue="default", user="default", groups=None, master=None, number=None, attributes=None
    ))]
    #[expect(clippy::too_many_arguments, reason = "they are keywords")]
    fn submit(
        &self,
        now: Time,
        name: &str,
        queue: &str,
        user: &str,
        groups: Option<&Bound<'_, PyAny>>,
        master: Option<&Bound<'_, PyAny>>,
        #[pyo3(from_py_with = whole_or_none)] number: Option<u32>,
        attributes: Option<&Bound<'_, PyMapping>>,
    ) -> PyResult<AppId> {
        let mut spec = AppSpec::new(name).queue(queue).user(user);
        spec.groups = groups.is_some().then(|| arguments::names(groups)).transpose()?;
        spec.master = master.map(|size| self.container_size(size)).transpose()?;
        spec.number = number;
        for (name, value) in arguments::numbers_by_name(attributes)? {
            spec.attributes.set(&name, value);
        }
        let State { yarn, lineage, .. } = &mut *enter(&self.0)?;
        Ok(AppId::new(yarn.change(|yarn| yarn.submit(now.0, spec.clone()))?, lineage))
    }

    /// Sets, rather than adds to, the number of containers still wanted under one priority and allocation id.
    ///
    /// - `size`: of each container, or the name of a resource profile.
    /// - `count`: 0 cancels the request.
    /// - `priority`: smaller numbers are served first.
    /// - `nodes`, `racks`: the preferred places, or a mapping from each to its own count. As in Hadoop, a node's
    ///   rack must be named as well.
    /// - `strict`: accept only the named nodes or, if none is named, only the named racks.
    ///
    /// It counts from the next tick. Returns the size after rounding. As in Hadoop's scheduler, that is cut down to the
    /// largest container: by default 8192 MB and 4 vcores.
    #[pyo3(signature = (now, app, size, count=1, *, priority=0, allocation_id=0, nodes=None, racks=None, strict=false))]
    #[expect(clippy::too_many_arguments, reason = "they are keywords")]
    fn ask(
        &self,
        now: Time,
        app: &AppId,
        size: &Bound<'_, PyAny>,
        #[pyo3(from_py_with = whole)] count: u32,
        #[pyo3(from_py_with = whole)] priority: i32,
        #[pyo3(from_py_with = whole)] allocation_id: i64,
        nodes: Option<&Bound<'_, PyAny>>,
        racks: Option<&Bound<'_, PyAny>>,
        strict: bool,
    ) -> PyResult<Resources> {
        let ask = Ask::new(self.container_size(size)?).count(count).priority(priority).allocation_id(allocation_id);
        let ask = arguments::places(nodes, count)?.into_iter().fold(ask, |ask, (name, own)| ask.node_count(name, own));
        let ask = arguments::places(racks, count)?.into_iter().fold(ask, |ask, (name, own)| ask.rack_count(name, own));
        let ask = if strict { ask.strict() } else { ask };
        let rounded = self.change_app(app, |yarn, app| yarn.ask(now.0, app, ask.clone()))?;
        Ok(enter(&self.0)?.yarn.names.named(&rounded))
    }

    /// Adds hosts and racks to an application's blacklist, then removes others.
    ///
    /// While it awaits its master, that is the list for the master. Afterwards it is another, which starts empty.
    #[pyo3(signature = (now, app, *, add=None, remove=None))]
    fn blacklist(
        &self,
        now: Time,
        app: &AppId,
        add: Option<&Bound<'_, PyAny>>,
        remove: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<()> {
        let lists = [arguments::names(add)?, arguments::names(remove)?];
        let [add, remove] = lists.each_ref().map(|names| names.iter().map(String::as_str).collect::<Vec<_>>());
        self.change_app(app, |yarn, app| yarn.blacklist(now.0, app, &add, &remove))
    }

    /// A container ends, and its resources are free at once.
    fn release(&self, now: Time, container: &Container) -> PyResult<()> {
        let State { yarn, lineage, .. } = &mut *enter(&self.0)?;
        let container = container.within(lineage)?;
        yarn.change(|yarn| yarn.release(now.0, container))
    }

    /// Sets a whole number that a policy can read, and ranks the application again. It outlasts moves and attempts.
    fn set_attribute(
        &self,
        now: Time,
        app: &AppId,
        name: &str,
        #[pyo3(from_py_with = whole)] value: i64,
    ) -> PyResult<()> {
        self.change_app(app, |yarn, app| yarn.set_attribute(now.0, app, name, value))
    }

    /// Moves an application to an existing leaf. It raises `RejectedError` where Hadoop would refuse.
    fn move_app(&self, now: Time, app: &AppId, queue: &str) -> PyResult<()> {
        self.change_app(app, |yarn, app| yarn.move_app(now.0, app, queue))
    }

    /// An application's attempt fails and the next begins, with nothing held, asked for or blacklisted.
    fn new_attempt(&self, now: Time, app: &AppId) -> PyResult<()> {
        self.change_app(app, |yarn, app| yarn.new_attempt(now.0, app))
    }

    /// An application ends, whether or not it ever ran. Its containers, reservations and asks go.
    fn finish(&self, now: Time, app: &AppId) -> PyResult<()> {
        self.change_app(app, |yarn, app| yarn.finish(now.0, app))
    }

    // Queues.

    /// Replaces the allocations, as when Hadoop rereads its file. The arguments are as for `Config`.
    ///
    /// Nothing that is running stops, and waiting applications start where the new limits allow.
    #[pyo3(signature = (now, allocations=None, *, xml=None, strict=false))]
    fn reload(
        &self,
        py: Python<'_>,
        now: Time,
        allocations: Option<PathBuf>,
        xml: Option<String>,
        strict: bool,
    ) -> PyResult<()> {
        if allocations.is_none() && xml.is_none() {
            return Err(PyTypeError::new_err("reload needs the path of an allocation file, or its text as xml="));
        }
        let settings = self.read(|yarn| yarn.config().settings().clone())?;
        let config = read_allocations(py, allocations, xml, &settings, strict)?;
        self.change(|yarn| yarn.reload(now.0, config.allocations().clone()))
    }

    /// Orders the applications of this queue, and of every queue beneath it, by another policy.
    ///
    /// `policy` is "fair", "drf", "fifo", "srpt", "las" or "edf", or a function from a `Contender` to a sort key,
    /// or an object with such a method `rank`. A key is a number or a tuple of numbers, and the least goes first.
    /// With `orders_queues`, or an attribute of that name on the policy, it orders sibling queues too.
    ///
    /// If the policy raises, the call that asked it raises the same and has changed nothing.
    #[pyo3(signature = (policy, *, queue="root", orders_queues=None))]
    fn set_policy(&self, policy: &Bound<'_, PyAny>, queue: &str, orders_queues: Option<bool>) -> PyResult<()> {
        let choice = Choice::new(policy, orders_queues)?;
        let State { yarn, .. } = &mut *enter(&self.0)?;
        let queue = yarn.read(|yarn| yarn.queue(queue))?.map_err(scheduler_error)?.name().to_owned();
        yarn.set_policy(&queue, choice, |yarn, policy| yarn.set_policy(&queue, policy))
    }

    // Time.

    /// Does all that Hadoop's own threads would have done up to and including `now`.
    ///
    /// That is `update` and `preempt` at each tick, `kill_due` and `remove_empty_queues`. Idle ticks cost nothing.
    fn advance_to(&self, now: Time) -> PyResult<()> {
        self.change(|yarn| yarn.advance_to(now.0))
    }

    /// One tick, by hand: refreshes demands, then fair shares, then starvation.
    fn update(&self, now: Time) -> PyResult<()> {
        self.change(|yarn| yarn.update(now.0))
    }

    /// Chooses victims, by hand, for the applications that ticks have found starved.
    fn preempt(&self, now: Time) -> PyResult<()> {
        self.change(|yarn| yarn.preempt(now.0))
    }

    /// Kills, by hand, the marked containers whose time has come.
    fn kill_due(&self, now: Time) -> PyResult<()> {
        self.change(|yarn| yarn.kill_due(now.0))
    }

    /// Removes, by hand, the empty queues that are not declared.
    fn remove_empty_queues(&self, now: Time) -> PyResult<()> {
        self.change(|yarn| yarn.remove_empty_queues(now.0))
    }

    // Output.

    /// Takes the events since the last call, oldest first.
    fn drain_events(&self, py: Python<'_>) -> PyResult<Vec<Py<PyAny>>> {
        let state = &mut *enter(&self.0)?;
        state.move_events_to_backlog(py)?;
        Ok(std::mem::take(&mut state.backlog))
    }

    /// When `advance_to` may next change something, unless another call comes first. `None` is never.
    fn next_deadline(&self) -> PyResult<Option<Millis>> {
        self.read(Yarn::next_deadline)
    }

    /// Whether this node's heartbeat could change anything just now. If not, you may leave it out.
    fn wants_heartbeat(&self, node: &NodeId) -> PyResult<bool> {
        self.change_node(node, Yarn::wants_heartbeat)
    }

    /// The first `limit` nodes that want a heartbeat, in one round by position from `start`, with no poll of each.
    ///
    /// It may list too many, never too few. It holds until the next call that changes the scheduler.
    #[pyo3(signature = (start=0, *, limit=None))]
    fn nodes_wanting_heartbeat(
        &self,
        #[pyo3(from_py_with = whole)] start: usize,
        #[pyo3(from_py_with = whole_or_none)] limit: Option<usize>,
    ) -> PyResult<Vec<NodeId>> {
        let State { yarn, lineage, .. } = &mut *enter(&self.0)?;
        yarn.change(|yarn| {
            let nodes = yarn.nodes_wanting_heartbeat(start).take(limit.unwrap_or(usize::MAX));
            Ok(nodes.map(|node| NodeId::new(node.id(), lineage)).collect())
        })
    }

    /// Renumbers the nodes' positions from 0 in the order of `key(node)`, such as the phase of their heartbeats.
    fn sort_nodes_by_key(&self, key: &Bound<'_, PyAny>) -> PyResult<()> {
        let mut nodes = self.read(|yarn| yarn.nodes().map(|node| (node.position(), node.id())).collect::<Vec<_>>())?;
        nodes.sort_unstable();
        let handles: Vec<NodeId> = {
            let State { lineage, .. } = &*enter(&self.0)?;
            nodes.into_iter().map(|(_, node)| NodeId::new(node, lineage)).collect()
        };
        // The lock is free meanwhile, so the key may look nodes up.
        let keywords = PyDict::new(key.py());
        keywords.set_item("key", key)?;
        let sorted: Vec<NodeId> =
            key.py().import("builtins")?.call_method("sorted", (handles,), Some(&keywords))?.extract()?;
        let State { yarn, lineage, .. } = &mut *enter(&self.0)?;
        let positions = sorted.iter().zip(0_usize..).map(|(node, position)| Ok((node.within(lineage)?, position)));
        let positions: HashMap<_, _> = positions.collect::<PyResult<_>>()?;
        yarn.change(|yarn| {
            yarn.sort_nodes_by_key(|node| positions.get(&node));
            Ok(())
        })
    }

    /// What a node must have free for its heartbeat to matter: `Resources`, "nothing" if none can, or "any_node".
    ///
    /// It does not speak for a node that `has_claims`.
    fn appetite(&self, py: Python<'_>) -> PyResult<Py<PyAny>> {
        let State { yarn, .. } = &mut *enter(&self.0)?;
        match yarn.change(|yarn| Ok(yarn.appetite()))? {
            Appetite::Nothing => "nothing".into_py_any(py),
            Appetite::Room(room) => yarn.names.named(&room).into_py_any(py),
            _ => "any_node".into_py_any(py),
        }
    }

    // Why it waits.

    /// Says what stands in the way of each outstanding request of an application, as text and as data.
    fn explain<'py>(&self, py: Python<'py>, app: &AppId) -> PyResult<View<'py>> {
        views::explanation(py, &self.read_app(app, Yarn::explain)?)
    }

    /// The code of the main reason alone, such as "am_share", which costs less. `None` if it waits for nothing.
    fn wait_cause(&self, app: &AppId) -> PyResult<Option<&'static str>> {
        Ok(self.read_app(app, Yarn::wait_cause)?.map(|cause| cause.code()))
    }

    // Getters.

    /// The time of the latest call.
    #[getter]
    fn now(&self) -> PyResult<Millis> {
        self.read(Yarn::now)
    }

    /// The settings, and the allocations now in force.
    #[getter]
    fn config(&self) -> PyResult<Config> {
        let State { yarn, profiles, .. } = &*enter(&self.0)?;
        Ok(Config { config: yarn.read(Yarn::config)?.clone(), profiles: profiles.clone() })
    }

    /// "indexed" or "naive".
    #[getter]
    fn engine(&self) -> PyResult<&'static str> {
        Ok(if enter(&self.0)?.engine == Engine::Naive { "naive" } else { "indexed" })
    }

    /// All that the nodes offer.
    #[getter]
    fn capacity(&self) -> PyResult<Resources> {
        let State { yarn, .. } = &*enter(&self.0)?;
        Ok(yarn.names.named(yarn.read(Yarn::capacity)?))
    }

    /// All that containers hold. Reservations are not usage.
    #[getter]
    fn usage(&self) -> PyResult<Resources> {
        let State { yarn, .. } = &*enter(&self.0)?;
        Ok(yarn.names.named(yarn.read(Yarn::usage)?))
    }

    /// One node as it is now.
    fn node<'py>(&self, py: Python<'py>, node: &NodeId) -> PyResult<View<'py>> {
        let State { yarn, lineage, .. } = &*enter(&self.0)?;
        let node = node.within(lineage)?;
        views::node(py, yarn.read(|yarn| yarn.node(node))?.map_err(scheduler_error)?, lineage, &yarn.names)
    }

    /// Every node, by name.
    fn nodes<'py>(&self, py: Python<'py>) -> PyResult<Vec<View<'py>>> {
        let State { yarn, lineage, .. } = &*enter(&self.0)?;
        yarn.read(Yarn::nodes)?.map(|node| views::node(py, node, lineage, &yarn.names)).collect()
    }

    /// One application as it is now.
    fn app<'py>(&self, py: Python<'py>, app: &AppId) -> PyResult<View<'py>> {
        let State { yarn, lineage, .. } = &*enter(&self.0)?;
        let app = app.within(lineage)?;
        views::app(py, yarn.read(|yarn| yarn.app(app))?.map_err(scheduler_error)?, lineage, &yarn.names)
    }

    /// Every application that has not finished.
    fn apps<'py>(&self, py: Python<'py>) -> PyResult<Vec<View<'py>>> {
        let State { yarn, lineage, .. } = &*enter(&self.0)?;
        yarn.read(Yarn::apps)?.map(|app| views::app(py, app, lineage, &yarn.names)).collect()
    }

    /// One queue as it is now, by its name with or without "root." in front.
    fn queue<'py>(&self, py: Python<'py>, name: &str) -> PyResult<View<'py>> {
        let State { yarn, .. } = &*enter(&self.0)?;
        views::queue(py, yarn.read(|yarn| yarn.queue(name))?.map_err(scheduler_error)?, &yarn.names)
    }

    /// Every queue from the root down, depth first and by name.
    fn queues<'py>(&self, py: Python<'py>) -> PyResult<Vec<View<'py>>> {
        let State { yarn, .. } = &*enter(&self.0)?;
        yarn.read(Yarn::queues)?.map(|queue| views::queue(py, queue, &yarn.names)).collect()
    }

    /// An application's live containers, newest first.
    fn containers(&self, app: &AppId) -> PyResult<Vec<Container>> {
        let containers = self.read_app(app, |yarn, app| Ok(yarn.app(app)?.containers().collect::<Vec<_>>()))?;
        let State { yarn, lineage, .. } = &*enter(&self.0)?;
        Ok(containers.into_iter().map(|container| Container::new(container, lineage, &yarn.names)).collect())
    }

    /// A leaf's demand set in policy order, as Hadoop's `fetchAppsWithDemand` gives it. For a parent it is empty.
    fn apps_with_demand(&self, queue: &str) -> PyResult<Vec<AppId>> {
        let State { yarn, lineage, .. } = &mut *enter(&self.0)?;
        Ok(yarn.change(|yarn| yarn.apps_with_demand(queue))?.into_iter().map(|app| AppId::new(app, lineage)).collect())
    }

    /// The applications that the latest tick found starved, by number.
    fn starved_apps(&self) -> PyResult<Vec<AppId>> {
        let State { yarn, lineage, .. } = &*enter(&self.0)?;
        Ok(yarn.read(Yarn::starved_apps)?.map(|app| AppId::new(app.id(), lineage)).collect())
    }

    /// Raises `AssertionError` unless the books add up and each order equals a fresh sort. It costs a copy.
    ///
    /// It finds an order that is stale because the policy read something other than its contender.
    fn check_invariants(&self) -> PyResult<()> {
        self.read(reference::check)?.map_err(|violation| PyAssertionError::new_err(violation.to_string()))
    }

    // Forks.

    /// An independent copy, with the same undrained events and policies. With `naive`, it runs on that engine.
    ///
    /// The handles made so far are good in both. One made later is good only on its own side.
    #[pyo3(signature = (*, naive=false))]
    fn fork(&self, py: Python<'_>, naive: bool) -> PyResult<Self> {
        let state = &mut *enter(&self.0)?;
        state.move_events_to_backlog(py)?;
        Ok(Self(Mutex::new(State {
            yarn: state.yarn.fork(|copy| if naive { reference::into_naive(copy) } else { copy })?,
            lineage: state.lineage.fork(state.yarn.read(live_keys)?),
            engine: if naive { Engine::Naive } else { state.engine },
            profiles: state.profiles.clone(),
            backlog: state.backlog.iter().map(|event| event.clone_ref(py)).collect(),
        })))
    }

    fn __copy__(&self, py: Python<'_>) -> PyResult<Self> {
        self.fork(py, false)
    }

    #[pyo3(signature = (_memo, /))]
    fn __deepcopy__(&self, py: Python<'_>, _memo: &Bound<'_, PyAny>) -> PyResult<Self> {
        self.fork(py, false)
    }

    fn __repr__(&self) -> String {
        let describe = |yarn: &Yarn| {
            format!("at {} ms, nodes: {}, applications: {}", yarn.now(), yarn.nodes().count(), yarn.apps().count())
        };
        format!("<FairScheduler {}>", self.read(describe).as_deref().unwrap_or("in a call"))
    }

    fn __traverse__(&self, visit: PyVisit<'_>) -> Result<(), PyTraverseError> {
        self.0.try_lock().map_or(Ok(()), |state| state.yarn.traverse(&visit))
    }
}

impl FairScheduler {
    fn read<R>(&self, read: impl FnOnce(&Yarn) -> R) -> PyResult<R> {
        enter(&self.0)?.yarn.read(read)
    }

    fn read_app<R>(&self, app: &AppId, read: impl FnOnce(&Yarn, yarn_fair::AppId) -> Result<R, Error>) -> PyResult<R> {
        let State { yarn, lineage, .. } = &*enter(&self.0)?;
        let app = app.within(lineage)?;
        yarn.read(|yarn| read(yarn, app))?.map_err(scheduler_error)
    }

    fn change(&self, change: impl Fn(&mut Yarn) -> Result<(), Error>) -> PyResult<()> {
        enter(&self.0)?.yarn.change(change)
    }

    fn change_app<R>(
        &self,
        app: &AppId,
        change: impl Fn(&mut Yarn, yarn_fair::AppId) -> Result<R, Error>,
    ) -> PyResult<R> {
        let State { yarn, lineage, .. } = &mut *enter(&self.0)?;
        let app = app.within(lineage)?;
        yarn.change(|yarn| change(yarn, app))
    }

    fn change_node<R>(
        &self,
        node: &NodeId,
        change: impl Fn(&mut Yarn, yarn_fair::NodeId) -> Result<R, Error>,
    ) -> PyResult<R> {
        let State { yarn, lineage, .. } = &mut *enter(&self.0)?;
        let node = node.within(lineage)?;
        yarn.change(|yarn| change(yarn, node))
    }

    /// From `Resources`, or from the name of a profile.
    fn container_size(&self, size: &Bound<'_, PyAny>) -> PyResult<yarn_fair::Resources> {
        let State { yarn, profiles, .. } = &*enter(&self.0)?;
        match size.cast::<PyString>() {
            Ok(name) => profiles.resolve(Some(name.to_str()?), &yarn_fair::Resources::ZERO).map_err(scheduler_error),
            Err(_) => yarn.names.numbered(size.cast::<Resources>()?.get()),
        }
    }
}

impl State {
    fn move_events_to_backlog(&mut self, py: Python<'_>) -> PyResult<()> {
        for event in self.yarn.change(|yarn| Ok(yarn.drain_events().collect::<Vec<_>>()))? {
            self.backlog.push(events::to_python(py, event, &self.lineage, &self.yarn.names)?);
        }
        Ok(())
    }
}

fn live_keys(yarn: &Yarn) -> impl Iterator<Item = Key> {
    let containers = yarn.apps().flat_map(|app| app.containers()).map(|container| Key::Container(container.id));
    containers.chain(yarn.apps().map(|app| Key::App(app.id()))).chain(yarn.nodes().map(|node| Key::Node(node.id())))
}

fn engine_named(name: &str) -> PyResult<Engine> {
    match name {
        "indexed" => Ok(Engine::Indexed),
        "naive" => Ok(Engine::Naive),
        _ => Err(refusal::<ArgumentError>(
            "invalid_engine",
            format!("there is no engine {name:?}: give \"indexed\" or \"naive\""),
        )),
    }
}
