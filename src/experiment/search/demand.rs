//! The most that jobs wanted at once, by which a new limit is sized.

use crate::config::{Settings, names};
use crate::model::{Millis, Resources};
use crate::sim::{JobResult, JobState, Results};
use crate::workload::{Job, MasterModel, Workload};

/// The jobs of a workload, and what became of them.
#[derive(Clone, Copy)]
pub(super) struct Demand<'a> {
    pub(super) workload: &'a Workload,
    pub(super) results: &'a Results,
    pub(super) settings: &'a Settings,
}

pub(super) fn is_in(queue: &str) -> impl Fn(&JobResult) -> bool {
    move |job| names::ancestors(&names::qualified(&job.queue)).any(|name| name == queue)
}

impl Demand<'_> {
    /// How many of these jobs were ever live together.
    pub(super) fn jobs(&self, is_counted: impl Fn(&JobResult) -> bool) -> u64 {
        self.peak(is_counted, |_| Resources::new(1, 0)).memory().unsigned_abs()
    }

    /// The most of each resource that live jobs could have used, were each at its widest.
    pub(super) fn resources(&self, is_counted: impl Fn(&JobResult) -> bool) -> Resources {
        self.peak(is_counted, |job| self.widest(job))
    }

    fn peak(&self, is_counted: impl Fn(&JobResult) -> bool, size: impl Fn(&Job) -> Resources) -> Resources {
        let jobs = self.results.jobs.iter().zip(&self.workload.jobs).filter(|(row, _)| is_counted(row));
        let mut edges: Vec<(Millis, bool, Resources)> = Vec::new();
        for (row, job) in jobs {
            edges.push((row.submitted, true, size(job)));
            let end = row.finished.or((row.state != JobState::Stuck || row.attempts == 0).then_some(row.submitted));
            edges.extend(end.map(|end| (end.max(row.submitted + 1), false, size(job))));
        }
        edges.sort_by_key(|&(time, is_start, _)| (time, is_start));
        let (mut live, mut peak) = (Resources::ZERO, Resources::ZERO);
        for (_, is_start, size) in edges {
            live = if is_start { &live + &size } else { &live - &size };
            peak = peak.max(&live);
        }
        peak
    }

    fn widest(&self, job: &Job) -> Resources {
        let granted = |size: &Resources| self.settings.rounded_up(&size.min(&self.settings.maximum_allocation()));
        let stages = job.stages.iter().map(|stage| match job.master_model() {
            MasterModel::Spark(spark) => {
                let tasks = stage.tasks.iter().fold(0, |sum: u32, tasks| sum.saturating_add(tasks.count));
                granted(&spark.executor).times(tasks.max(spark.min_executors).min(spark.max_executors))
            }
            _ => stage.tasks.iter().fold(Resources::ZERO, |sum, tasks| &sum + &granted(&tasks.size).times(tasks.count)),
        });
        // Under other masters, stages may overlap.
        let is_in_turn = matches!(job.master_model(), MasterModel::Stages | MasterModel::Rigid | MasterModel::Spark(_));
        let tasks = stages.reduce(|most, stage| if is_in_turn { most.max(&stage) } else { &most + &stage });
        &tasks.unwrap_or_default() + &job.master.as_ref().map(granted).unwrap_or_default()
    }
}
