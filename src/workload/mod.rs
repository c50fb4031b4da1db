//! Jobs as stages of tasks, and seeded generators of them.

mod job;

pub use job::{Host, Job, Stage, Tasks, Workload};
