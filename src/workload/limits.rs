//! The largest workload that is read or generated. All are far above real use.

use crate::model::Millis;

const YEAR: Millis = 365 * 24 * 3_600_000;

pub(crate) const MAX_JOBS: u64 = 1_000_000;
/// Groups of equal tasks, in all jobs together. Memory follows this, not the number of tasks.
pub(crate) const MAX_GROUPS: u64 = 3_000_000;
/// Tasks, in all jobs together.
pub(crate) const MAX_TASKS: u64 = 1_000_000_000;
/// Containers in a ResourceManager's log. Each may become a group.
#[cfg(feature = "formats")]
pub(crate) const MAX_LOGGED_CONTAINERS: u64 = 10_000_000;
/// The names of jobs, queues, users and hosts, counted each time that a job holds one.
pub(crate) const MAX_NAME_BYTES: u64 = 256 << 20;
pub(crate) const MAX_NODES: u64 = 1_000_000;
/// Leaves room for times that count from 1970.
pub(crate) const MAX_SUBMIT: Millis = 200 * YEAR;
pub(crate) const MAX_DURATION: Millis = 10 * YEAR;
