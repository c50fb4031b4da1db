//! Jobs as stages of tasks, and seeded generators of them.

// Without the readers, nothing feeds the models that serve them.
#![cfg_attr(not(feature = "formats"), allow(dead_code))]

mod cluster;
mod demo;
mod dependencies;
mod job;
pub(crate) mod limits;
mod master;
mod observed;
mod scale;
pub(crate) mod shape;
pub(crate) mod swim;
pub(crate) mod synth;
pub(crate) mod totals;
mod window;

pub use cluster::resize_cluster;
pub(crate) use cluster::uniform_cluster;
pub use demo::demo;
pub(crate) use dependencies::{Dependencies, DependencyFault};
pub use job::{Host, Job, Stage, Tasks, Workload};
pub use master::{MasterModel, Overheads, Spark};
#[cfg(feature = "formats")]
pub(crate) use observed::has_executors;
pub use observed::{Evidence, Observed};
pub use swim::SwimModel;
