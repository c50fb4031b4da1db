//! The library's handles, each with a note of who made it, since in another scheduler it could name anything.

use std::collections::HashMap;
use std::hash::{BuildHasher, Hash, Hasher, RandomState};
use std::time::SystemTime;

use pyo3::prelude::*;
use pyo3::types::PyType;
use serde::{Deserialize, Serialize};
use yarn_fair::model::Locality;

use super::json::{self, Reduced};
use super::resources::{ResourceNames, Resources};
use crate::errors::{NotFoundError, refusal};

/// Where a handle was made.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Origin {
    /// The same for a scheduler and all its forks.
    family: u64,
    /// The one among them that made it.
    maker: u64,
}

/// Forks that decide alike give equal events, so the maker does not count.
impl PartialEq for Origin {
    fn eq(&self, other: &Self) -> bool {
        self.family == other.family
    }
}

/// It is random, and would change the order of a set from run to run.
impl Hash for Origin {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

/// Who made each handle of one scheduler or leaf.
pub(super) struct Lineage<K> {
    own: Origin,
    /// The makers of what was live when this one was forked off.
    inherited: HashMap<K, u64>,
}

impl<K: Copy + Eq + Hash> Lineage<K> {
    pub(super) fn new() -> Self {
        let id = unique_id();
        Self { own: Origin { family: id, maker: id }, inherited: HashMap::new() }
    }

    pub(super) fn fork(&self, live: impl IntoIterator<Item = K>) -> Self {
        let inherited = live.into_iter().map(|key| (key, self.origin(key).maker)).collect();
        Self { own: Origin { maker: unique_id(), ..self.own }, inherited }
    }

    fn origin(&self, key: K) -> Origin {
        Origin { maker: self.inherited.get(&key).copied().unwrap_or(self.own.maker), ..self.own }
    }

    fn check(&self, key: K, origin: Origin) -> PyResult<()> {
        let fault = if origin.family != self.own.family {
            "this handle is from another scheduler or leaf: use it there"
        } else if origin.maker != self.origin(key).maker {
            "this handle was made in another fork, or ended before this one began: use one that this fork gave"
        } else {
            return Ok(());
        };
        Err(refusal::<NotFoundError>("foreign_handle", fault.to_owned()))
    }
}

/// Handles pickle, so it must differ from those of other processes too, even forked ones.
fn unique_id() -> u64 {
    RandomState::new().hash_one((std::process::id(), SystemTime::now()))
}

/// Any handle of a scheduler.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Key {
    App(yarn_fair::AppId),
    Node(yarn_fair::NodeId),
    Container(yarn_fair::ContainerId),
}

macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident: $kind:ident;)*) => {$(
        $(#[$doc])*
        #[pyclass(module = "yarn_fair", frozen, eq, hash, from_py_object)]
        #[derive(Clone, Copy, PartialEq, Hash)]
        pub(super) struct $name(yarn_fair::$name, Origin);

        #[pymethods]
        impl $name {
            fn __repr__(&self) -> String {
                format!("{:?}", self.0)
            }

            fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Reduced<'py>> {
                json::reduce::<Self>(py, &(self.0, self.1))
            }

            #[classmethod]
            fn _restore(_class: &Bound<'_, PyType>, state: &str) -> PyResult<Self> {
                json::restore(state).map(|(id, origin)| Self(id, origin))
            }
        }

        impl $name {
            pub(super) fn new(id: yarn_fair::$name, lineage: &Lineage<Key>) -> Self {
                Self(id, lineage.origin(Key::$kind(id)))
            }

            pub(super) fn within(&self, lineage: &Lineage<Key>) -> PyResult<yarn_fair::$name> {
                lineage.check(Key::$kind(self.0), self.1).map(|()| self.0)
            }
        }
    )*};
}

handles! {
    /// The handle of an application, across all its attempts. `FairScheduler.app` tells its state.
    AppId: App;
    /// The handle of a node. `FairScheduler.node` tells its state.
    NodeId: Node;
}

/// The handle of an application in an `FSLeafQueue`, whose `attempt` tells its state.
#[pyclass(module = "yarn_fair", frozen, eq, hash, from_py_object)]
#[derive(Clone, Copy, PartialEq, Hash)]
pub(super) struct AttemptId {
    id: yarn_fair::queue::AttemptId,
    origin: Origin,
    /// The number that it was added with.
    #[pyo3(get)]
    number: u32,
}

#[pymethods]
impl AttemptId {
    fn __repr__(&self) -> String {
        format!("<AttemptId of number {}>", self.number)
    }

    fn __copy__(&self) -> Self {
        *self
    }

    #[pyo3(signature = (_memo, /))]
    fn __deepcopy__(&self, _memo: &Bound<'_, PyAny>) -> Self {
        *self
    }
}

impl AttemptId {
    pub(super) fn new(
        id: yarn_fair::queue::AttemptId,
        number: u32,
        lineage: &Lineage<yarn_fair::queue::AttemptId>,
    ) -> Self {
        Self { id, origin: lineage.origin(id), number }
    }

    pub(super) fn within(
        &self,
        lineage: &Lineage<yarn_fair::queue::AttemptId>,
    ) -> PyResult<yarn_fair::queue::AttemptId> {
        lineage.check(self.id, self.origin).map(|()| self.id)
    }
}

/// A granted container. It is its own handle: give it to `FairScheduler.release`.
#[pyclass(module = "yarn_fair", frozen)]
pub(super) struct Container {
    container: yarn_fair::Container,
    /// Of the container, its application and its node.
    origins: [Origin; 3],
    names: ResourceNames,
}

#[pymethods]
impl Container {
    /// Whose it is.
    #[getter]
    fn app(&self) -> AppId {
        AppId(self.container.app, self.origins[1])
    }

    /// Where it runs.
    #[getter]
    fn node(&self) -> NodeId {
        NodeId(self.container.node, self.origins[2])
    }

    /// Its place among the application's containers, from 1 and across attempts.
    #[getter]
    fn number(&self) -> u32 {
        self.container.number
    }

    /// What it holds.
    #[getter]
    fn size(&self) -> Resources {
        self.names.named(&self.container.size)
    }

    /// The priority of the request that it answers.
    #[getter]
    fn priority(&self) -> i32 {
        self.container.request.priority
    }

    /// The allocation id of that request. It is -1 for a master.
    #[getter]
    fn allocation_id(&self) -> i64 {
        self.container.request.allocation_id
    }

    /// Whether it runs the application's master.
    #[getter]
    fn is_master(&self) -> bool {
        self.container.is_master
    }

    /// How well the node matched the request: "node", "rack" or "any".
    #[getter]
    fn locality(&self) -> &'static str {
        match self.container.locality {
            Locality::Node => "node",
            Locality::Rack => "rack",
            Locality::Any => "any",
        }
    }

    fn __eq__(&self, other: &Self) -> bool {
        (&self.container, self.origins) == (&other.container, other.origins)
    }

    fn __hash__(&self) -> u64 {
        (self.container.id.index() as u64) << 24 ^ u64::from(self.container.number)
    }

    fn __repr__(&self) -> String {
        let yarn_fair::Container { number, app, node, is_master, .. } = &self.container;
        let master = if *is_master { ", the master," } else { "" };
        format!("<Container {number}{master} of {app:?} on {node:?}: {}>", self.size().__repr__())
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Reduced<'py>> {
        json::reduce::<Self>(py, &(&self.container, self.origins, &*self.names.0))
    }

    #[classmethod]
    fn _restore(_class: &Bound<'_, PyType>, state: &str) -> PyResult<Self> {
        let (container, origins, names): (_, _, Vec<String>) = json::restore(state)?;
        Ok(Self { container, origins, names: ResourceNames(names.into()) })
    }
}

impl Container {
    pub(super) fn new(container: yarn_fair::Container, lineage: &Lineage<Key>, names: &ResourceNames) -> Self {
        let keys = [Key::Container(container.id), Key::App(container.app), Key::Node(container.node)];
        Self { container, origins: keys.map(|key| lineage.origin(key)), names: names.clone() }
    }

    pub(super) fn within(&self, lineage: &Lineage<Key>) -> PyResult<yarn_fair::ContainerId> {
        lineage.check(Key::Container(self.container.id), self.origins[0]).map(|()| self.container.id)
    }
}
