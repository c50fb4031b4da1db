//! Why a simulation cannot run.

use crate::model::{Error, MAX_TIME, Millis};
use crate::reference::Breach;

/// Why a simulation cannot start or go on. Rejected and stuck jobs are results, not errors.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SimError {
    /// An interval of the options is zero or too long.
    #[error("the {name} is {millis} ms: give 1 to {MAX_TIME}")]
    #[non_exhaustive]
    InvalidInterval {
        /// Which interval.
        name: &'static str,
        /// Its length.
        millis: Millis,
    },
    /// A node that is to fail is not in the cluster.
    #[error("there is no node {0:?} to fail: name one of the cluster")]
    UnknownNode(String),
    /// A node is to fail more than once.
    #[error("node {0:?} is to fail twice, but a failed node never returns: give one time")]
    NodeFailsTwice(String),
    /// A stage of this job has more tasks than an ask can count.
    #[error("a stage of job {0:?} has more than {max} tasks: split it", max = u32::MAX)]
    TooManyTasks(String),
    /// This job cannot end before the clock does.
    #[error("job {0:?} would end after {MAX_TIME} ms, the latest time: check the units of its times")]
    JobTooLate(String),
    /// The run would pass [`MAX_TIME`].
    #[error("the run would pass {MAX_TIME} ms, the latest time: check the units of the times given")]
    OutOfTime,
    /// The scheduler of a [checked](super::Simulation::checked) simulation broke a rule.
    #[error("the scheduler broke a rule at {time} ms: {breach}")]
    #[non_exhaustive]
    Breach {
        /// The time of the call.
        time: Millis,
        /// The first rule that it broke.
        breach: Box<Breach>,
    },
    /// The scheduler refused a node or a reload.
    #[error(transparent)]
    Scheduler(#[from] Error),
}
