//! A policy as Python gives it, what it sees, and its key as a `Rank`.

use std::collections::BTreeMap;

use pyo3::exceptions::{PyOverflowError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyFloat, PyList, PyString, PyTuple, PyType};
use yarn_fair::policy::{self, AppPolicy, Rank};
use yarn_fair::{Attributes, Millis};

use super::resources::{ResourceNames, Resources};
use crate::errors::{ArgumentError, refusal};

/// Up to here, what a whole number loses as an `f64` fits in an `i64`.
const MAX_KEY_BITS: u32 = 112;

pub(super) enum Choice {
    Shipped(AppPolicy),
    Python { key: Py<PyAny>, orders_queues: bool },
}

impl Choice {
    /// From a name, an object with a method `rank`, or a callable.
    pub(super) fn new(policy: &Bound<'_, PyAny>, orders_queues: Option<bool>) -> PyResult<Self> {
        if let Ok(name) = policy.cast::<PyString>() {
            return Self::shipped(name.to_str()?, orders_queues);
        }
        let key = policy.getattr_opt("rank")?.unwrap_or_else(|| policy.clone());
        if !key.is_callable() || policy.is_instance_of::<PyType>() {
            return Err(PyTypeError::new_err(format!(
                "{policy:?} is not a policy: give a name, a function, or an instance of a class with a method rank"
            )));
        }
        let own = policy.getattr_opt("orders_queues")?.map(|flag| flag.extract()).transpose()?;
        Ok(Self::Python { key: key.unbind(), orders_queues: orders_queues.or(own).unwrap_or(false) })
    }

    fn shipped(name: &str, orders_queues: Option<bool>) -> PyResult<Self> {
        let fault = match AppPolicy::ALL.iter().find(|policy| policy.name() == name) {
            Some(_) if orders_queues == Some(true) => {
                format!("{name:?} orders only applications: leave out orders_queues")
            }
            Some(&policy) => return Ok(Self::Shipped(policy)),
            None => {
                let names: Vec<&str> = AppPolicy::ALL.iter().map(|policy| policy.name()).collect();
                format!("there is no policy {name:?}: give one of {}, or a function", names.join(", "))
            }
        };
        Err(refusal::<ArgumentError>("invalid_policy", fault))
    }
}

/// Calls a policy's key function.
pub(super) fn rank(key: &Bound<'_, PyAny>, contender: &policy::Contender<'_>, names: &ResourceNames) -> PyResult<Rank> {
    let key = key.call1((Contender::new(contender, names),))?;
    if key.is_instance_of::<PyTuple>() || key.is_instance_of::<PyList>() {
        key.try_iter()?.try_fold(Rank::new(), |rank, part| then_number(rank, &part?, &key))
    } else {
        then_number(Rank::new(), &key, &key)
    }
}

/// Adds the nearest float and what that misses, so that an `int` and a `float` compare exactly, as in Python.
fn then_number(rank: Rank, part: &Bound<'_, PyAny>, key: &Bound<'_, PyAny>) -> PyResult<Rank> {
    let fault = |fault: &str| format!("the policy returned {key:?}, {fault}");
    let too_large =
        || PyValueError::new_err(fault(&format!("which has over {MAX_KEY_BITS} bits: return a tuple or a float")));
    if !part.is_instance_of::<PyFloat>() {
        match part.extract::<i128>() {
            Ok(whole) if whole.unsigned_abs() >> MAX_KEY_BITS == 0 => {
                let nearest = whole as f64;
                return Ok(rank.then_ratio(nearest).then_amount((whole - nearest as i128) as i64));
            }
            Ok(_) => return Err(too_large()),
            Err(error) if error.is_instance_of::<PyOverflowError>(part.py()) => return Err(too_large()),
            Err(error) if error.is_instance_of::<PyTypeError>(part.py()) => {}
            Err(error) => return Err(error),
        }
    }
    match part.extract::<f64>() {
        Ok(real) if real.is_nan() => {
            Err(PyValueError::new_err(fault("and NaN has no order: to go last, return math.inf")))
        }
        Ok(real) => Ok(rank.then_ratio(real).then_amount(0)),
        Err(error) if error.is_instance_of::<PyTypeError>(part.py()) => {
            Err(PyTypeError::new_err(fault("which is no sort key: return a number or a tuple of numbers")))
        }
        Err(error) => Err(error),
    }
}

/// The state of an application or a queue, as a policy sees it. The key must depend on nothing else.
#[pyclass(module = "yarn_fair", frozen)]
pub(super) struct Contender {
    /// What it holds now.
    #[pyo3(get)]
    usage: Resources,
    /// What it held and asked for at the last tick.
    #[pyo3(get)]
    demand: Resources,
    /// A queue's `minResources`. Zero for an application.
    #[pyo3(get)]
    min_share: Resources,
    /// The capacity of the whole cluster.
    #[pyo3(get)]
    cluster: Resources,
    /// A queue's weight. For an application 1, or its size-based weight, or what a leaf's `set_weight` gave it.
    #[pyo3(get)]
    weight: f32,
    /// When an application's attempt began. Zero for a queue.
    #[pyo3(get)]
    start_time: Millis,
    /// A queue's full name. `None` for an application.
    #[pyo3(get)]
    queue_name: Option<String>,
    /// An application's number. `None` for a queue.
    #[pyo3(get)]
    number: Option<u32>,
    attributes: Attributes,
}

#[pymethods]
impl Contender {
    /// Whether it is a queue among its siblings, rather than an application in a leaf.
    #[getter]
    fn is_queue(&self) -> bool {
        self.queue_name.is_some()
    }

    /// A new dict of an application's attributes. It is empty for a queue.
    #[getter]
    fn attributes(&self) -> BTreeMap<&str, i64> {
        self.attributes.iter().collect()
    }

    fn __repr__(&self) -> String {
        let name = self.queue_name.clone().unwrap_or_else(|| format!("application {}", self.number.unwrap_or(0)));
        format!("<Contender {name}: usage={}, demand={}>", self.usage.__repr__(), self.demand.__repr__())
    }
}

impl Contender {
    fn new(contender: &policy::Contender<'_>, names: &ResourceNames) -> Self {
        Self {
            usage: names.named(contender.usage()),
            demand: names.named(contender.demand()),
            min_share: names.named(contender.min_share()),
            cluster: names.named(contender.cluster()),
            weight: contender.weight(),
            start_time: contender.start_time(),
            queue_name: contender.queue_name().map(str::to_owned),
            number: contender.number(),
            attributes: contender.attributes().cloned().unwrap_or_default(),
        }
    }
}
