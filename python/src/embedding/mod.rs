//! The scheduler, for a program that owns the clock.

// Each group imports only from those before it.

// Values.
mod arguments;
mod json;
mod resources;

mod config;
mod events;
mod handles;
mod views;

// Policies in Python, and what keeps a scheduler whole when one raises.
mod check;
mod guarded;
mod policy;

mod leaf;
mod scheduler;

use pyo3::prelude::*;

pub(crate) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<resources::Resources>()?;
    module.add_class::<config::Config>()?;
    module.add_class::<handles::AppId>()?;
    module.add_class::<handles::NodeId>()?;
    module.add_class::<handles::AttemptId>()?;
    module.add_class::<handles::Container>()?;
    module.add_class::<policy::Contender>()?;
    module.add_class::<leaf::FSLeafQueue>()?;
    module.add_class::<scheduler::FairScheduler>()?;
    module.add_function(wrap_pyfunction!(check::check_policy, module)?)?;
    events::register(module)
}
