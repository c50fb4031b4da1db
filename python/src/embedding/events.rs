//! What the scheduler tells its caller, as one class for each kind.

use pyo3::exceptions::PyNotImplementedError;
use pyo3::prelude::*;
use pyo3::types::{PyTuple, PyType};

use super::handles::{AppId, Container, Key, Lineage, NodeId};
use super::resources::ResourceNames;

/// Something that the scheduler decided. Each kind is a subclass, for `match`. More kinds may be added.
#[pyclass(module = "yarn_fair", frozen, subclass)]
pub(super) struct Event;

#[pymethods]
impl Event {
    fn __reduce__<'py>(event: &Bound<'py, Self>) -> PyResult<(Bound<'py, PyType>, Bound<'py, PyTuple>)> {
        Ok((event.get_type(), fields(event)?))
    }

    fn __eq__(event: &Bound<'_, Self>, other: &Bound<'_, Self>) -> PyResult<bool> {
        Ok(event.get_type().is(other.get_type()) && fields(event)?.eq(fields(other)?)?)
    }

    fn __hash__(event: &Bound<'_, Self>) -> PyResult<isize> {
        fields(event)?.hash()
    }

    fn __repr__(event: &Bound<'_, Self>) -> PyResult<String> {
        let fields: Vec<String> = fields(event)?.iter().map(|field| format!("{field:?}")).collect();
        Ok(format!("{}({})", event.get_type().name()?, fields.join(", ")))
    }
}

fn fields<'py>(event: &Bound<'py, Event>) -> PyResult<Bound<'py, PyTuple>> {
    let names: Vec<String> = event.getattr("__match_args__")?.extract()?;
    PyTuple::new(event.py(), names.iter().map(|name| event.getattr(name)).collect::<PyResult<Vec<_>>>()?)
}

macro_rules! events {
    ($($(#[$doc:meta])* $name:ident($($field:ident: $kind:ty),*);)*) => {
        $(
            $(#[$doc])*
            #[pyclass(module = "yarn_fair", frozen, extends = Event, get_all)]
            struct $name {
                $($field: $kind,)*
            }

            #[pymethods]
            impl $name {
                #[new]
                fn new($($field: $kind),*) -> PyClassInitializer<Self> {
                    PyClassInitializer::from(Event).add_subclass(Self { $($field),* })
                }

                #[classattr]
                fn __match_args__(py: Python<'_>) -> PyResult<Bound<'_, PyTuple>> {
                    PyTuple::new(py, [$(stringify!($field)),*])
                }
            }
        )*

        pub(super) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
            $(module.add_class::<$name>()?;)*
            module.add_class::<Event>()
        }
    };
}

events! {
    /// A container was granted.
    Allocated(container: Py<Container>);
    /// A node is now held for an application whose container does not fit there yet.
    Reserved(app: AppId, node: NodeId);
    /// A reservation ended: it was met, lost its purpose, or its application or node went.
    Unreserved(app: AppId, node: NodeId);
    /// A container was chosen for preemption, for the sake of `for_app`. It will be killed unless it ends first.
    Marked(container: Py<Container>, for_app: AppId);
    /// A marked container was killed. Do not release it, and ask again if you still want one.
    Preempted(container: Py<Container>);
    /// A container ended because its node left. Do not release it, and ask again if you still want one.
    Lost(container: Py<Container>);
    /// An application that a limit on running applications held back may now run.
    Admitted(app: AppId);
}

pub(super) fn to_python(
    py: Python<'_>,
    event: yarn_fair::Event,
    lineage: &Lineage<Key>,
    names: &ResourceNames,
) -> PyResult<Py<PyAny>> {
    use yarn_fair::Event as Kind;

    let to_container = |container| Py::new(py, Container::new(container, lineage, names));
    let (to_app, to_node) = (|app| AppId::new(app, lineage), |node| NodeId::new(node, lineage));
    Ok(match event {
        Kind::Allocated(container) => Py::new(py, Allocated::new(to_container(container)?))?.into_any(),
        Kind::Reserved { app, node, .. } => Py::new(py, Reserved::new(to_app(app), to_node(node)))?.into_any(),
        Kind::Unreserved { app, node, .. } => Py::new(py, Unreserved::new(to_app(app), to_node(node)))?.into_any(),
        Kind::Marked { container, for_app, .. } => {
            Py::new(py, Marked::new(to_container(container)?, to_app(for_app)))?.into_any()
        }
        Kind::Preempted(container) => Py::new(py, Preempted::new(to_container(container)?))?.into_any(),
        Kind::Lost(container) => Py::new(py, Lost::new(to_container(container)?))?.into_any(),
        Kind::Admitted(app) => Py::new(py, Admitted::new(to_app(app)))?.into_any(),
        other => return Err(PyNotImplementedError::new_err(format!("{other:?} has no class"))),
    })
}
