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
    /// A job's master does not suit its stages, or has a setting out of range.
    #[error("job {job:?} cannot run: {cause}; {remedy}")]
    #[non_exhaustive]
    InvalidMaster {
        /// Its name.
        job: String,
        /// What is wrong.
        cause: &'static str,
        /// What to do about it.
        remedy: &'static str,
    },
    /// A job depends on a name that no job has.
    #[error("job {job:?} depends on {missing:?}, and there is no such job: add it, or mend the name")]
    #[non_exhaustive]
    UnknownDependency {
        /// The job that depends.
        job: String,
        /// The name that it gives.
        missing: String,
    },
    /// Each of these jobs depends on the next, and the last is the first again.
    #[error("the jobs {0:?} each depend on the next, so none can start: remove one dependency")]
    DependencyCycle(Vec<String>),
    /// The scheduler given to [`Simulation::with_scheduler`](super::Simulation::with_scheduler) has been used.
    #[error(
        "the scheduler has nodes or applications, or its time is not 0: give a new one, and put the nodes in the workload"
    )]
    SchedulerInUse,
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
