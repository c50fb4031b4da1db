//! Jobs as stages of tasks, and seeded generators of them.

// Without the readers, nothing feeds the models that serve them.
#![cfg_attr(not(feature = "formats"), allow(dead_code))]

mod cluster;
mod demo;
mod job;
pub(crate) mod limits;
pub(crate) mod shape;
pub(crate) mod swim;
pub(crate) mod synth;
pub(crate) mod totals;

pub(crate) use cluster::uniform_cluster;
pub use demo::demo;
pub use job::{Host, Job, Stage, Tasks, Workload};
pub use swim::SwimModel;
