//! The library's values by way of JSON: as plain data, and as pickles of classes that have a `_restore`.

use pyo3::PyTypeInfo;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub(super) type Reduced<'py> = (Bound<'py, PyAny>, (String,));

/// The result of `__reduce__`.
pub(super) fn reduce<'py, T: PyTypeInfo>(py: Python<'py>, state: &impl Serialize) -> PyResult<Reduced<'py>> {
    Ok((py.get_type::<T>().getattr("_restore")?, (to_json(state)?,)))
}

/// Dicts and lists, the same as the command line's JSON gives.
pub(super) fn to_data<'py>(py: Python<'py>, value: &impl Serialize) -> PyResult<Bound<'py, PyAny>> {
    py.import("json")?.call_method1("loads", (to_json(value)?,))
}

fn to_json(value: &impl Serialize) -> PyResult<String> {
    serde_json::to_string(value).map_err(|cause| PyValueError::new_err(cause.to_string()))
}

pub(super) fn restore<T: DeserializeOwned>(state: &str) -> PyResult<T> {
    serde_json::from_str(state).map_err(|cause| PyValueError::new_err(format!("this pickle cannot be read: {cause}")))
}
