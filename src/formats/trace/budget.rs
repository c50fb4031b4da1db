//! Counts what a trace asks for, so that one past the limits is refused before it is built.

use crate::workload::Job;
use crate::workload::limits::{MAX_GROUPS, MAX_JOBS, MAX_TASKS};

pub(super) const REMEDY: &str = "check the counts, or split the trace";

/// The size of a workload so far.
#[derive(Clone, Copy, Default)]
pub(super) struct Budget {
    jobs: u64,
    groups: u64,
    tasks: u64,
}

impl Budget {
    /// Counts more of each. The error is the cause, which goes with [`REMEDY`].
    pub(super) fn add(&mut self, jobs: u64, groups: u64, tasks: u64) -> Result<(), String> {
        for (sum, more, most, what) in [
            (&mut self.jobs, jobs, MAX_JOBS, "jobs"),
            (&mut self.groups, groups, MAX_GROUPS, "groups of tasks"),
            (&mut self.tasks, tasks, MAX_TASKS, "tasks"),
        ] {
            *sum = sum.saturating_add(more);
            if *sum > most {
                return Err(format!("with this the trace has {sum} {what}, and the limit is {most}"));
            }
        }
        Ok(())
    }

    /// Counts copies of a job.
    pub(super) fn add_job(&mut self, job: &Job, copies: u64) -> Result<(), String> {
        let groups = || job.stages.iter().flat_map(|stage| &stage.tasks);
        let tasks: u64 = groups().map(|tasks| u64::from(tasks.count)).sum();
        self.add(copies, copies.saturating_mul(groups().count() as u64), copies.saturating_mul(tasks))
    }
}
