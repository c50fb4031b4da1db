//! Counts what a trace asks for, so that one past the limits is refused before it is built.

use crate::workload::limits::{MAX_GROUPS, MAX_JOBS, MAX_NAME_BYTES, MAX_TASKS};
use crate::workload::{Job, MasterModel, Tasks};

pub(super) const REMEDY: &str = "check the counts, or split the trace";

/// The size of a workload so far.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Budget {
    jobs: u64,
    groups: u64,
    tasks: u64,
    bytes: u64,
}

impl Budget {
    /// Counts more of each. The error is the cause, which goes with [`REMEDY`].
    pub(super) fn add(&mut self, jobs: u64, groups: u64, tasks: u64) -> Result<(), String> {
        count(&mut self.jobs, jobs, MAX_JOBS, "jobs")?;
        count(&mut self.groups, groups, MAX_GROUPS, "groups of tasks")?;
        count(&mut self.tasks, tasks, MAX_TASKS, "tasks")
    }

    /// Counts names and custom resources of which the file holds one copy and the workload many.
    pub(super) fn add_bytes(&mut self, bytes: usize, copies: u64) -> Result<(), String> {
        count(&mut self.bytes, copies.saturating_mul(bytes as u64), MAX_NAME_BYTES, "bytes of names")
    }

    /// Counts copies of a job.
    pub(super) fn add_job(&mut self, job: &Job, copies: u64) -> Result<(), String> {
        let groups = || job.stages.iter().flat_map(|stage| &stage.tasks);
        let runs = |tasks: &Tasks| match job.master_model() {
            // A task ends at a heartbeat, so it takes a second however short it is.
            MasterModel::SlsStream { lifetime } => lifetime.div_ceil(tasks.duration.max(1_000)).max(1),
            _ => 1,
        };
        let tasks = groups().map(|tasks| runs(tasks).saturating_mul(tasks.count.into())).fold(0, u64::saturating_add);
        self.add(copies, copies.saturating_mul(groups().count() as u64), copies.saturating_mul(tasks))?;
        let hosts = groups().flat_map(|tasks| &tasks.host).flat_map(|host| [&host.rack, &host.node]);
        let names: usize = hosts.chain([&job.name, &job.queue, &job.user]).map(String::len).sum();
        let sizes = groups().map(|tasks| &tasks.size).chain(&job.master);
        self.add_bytes(names + sizes.map(|size| size_of::<i64>() * (size.width() - 2)).sum::<usize>(), copies)
    }
}

fn count(sum: &mut u64, more: u64, most: u64, what: &str) -> Result<(), String> {
    *sum = sum.saturating_add(more);
    if *sum > most { Err(format!("with this the trace has {sum} {what}, and the limit is {most}")) } else { Ok(()) }
}
