//! The native part of the Python package, over the public interface of `yarn_fair` alone.

mod embedding;
mod errors;
mod studies;

use pyo3::prelude::*;

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    embedding::register(module)?;
    studies::register(module)
}
