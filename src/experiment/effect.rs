//! What edits do to a queue or a job.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::model::Millis;
use crate::sim::{JobResult, JobState, Results, Spread};
use crate::workload::{MasterModel, Workload};

/// A change in time below this, or below a hundredth, is what any other order of heartbeats would bring.
const LEAST_CHANGE: Millis = 2_000;

/// How some jobs fared in one run. The times are means, over the jobs that have them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Figures {
    /// How many jobs there are.
    pub jobs: usize,
    /// From submission to the first task.
    #[serde(rename = "waiting_time_ms")]
    pub waiting_time: Option<Millis>,
    /// From submission to the finish.
    #[serde(rename = "turnaround_time_ms")]
    pub turnaround_time: Option<Millis>,
    /// When the last of them finished.
    #[serde(rename = "finish_time_ms")]
    pub finish_time: Option<Millis>,
    /// How many are stuck.
    pub stuck: usize,
    /// How many were rejected.
    pub rejected: usize,
    /// How many miss their deadlines.
    pub late: usize,
    /// How many of their containers preemption killed.
    pub preempted: u64,
    /// The memory that the services and streams among them held, in MB·s. They end at their time, so they
    /// lose this instead.
    pub service_memory_mb_seconds: u64,
    /// The sum of those services' turnarounds.
    #[serde(skip)]
    pub(super) service_time: Millis,
}

/// One leaf, without the edits and with them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Effect {
    /// Its full name.
    pub queue: String,
    /// Without the edits.
    pub before: Figures,
    /// With them.
    pub after: Figures,
}

impl Figures {
    /// Each job comes with its index in the workload.
    pub(super) fn of(indexed: &[(usize, &JobResult)], workload: &Workload) -> Self {
        let is_service = |index: usize| {
            matches!(workload.jobs[index].master_model(), MasterModel::Service { .. } | MasterModel::SlsStream { .. })
        };
        let services = || indexed.iter().filter(|&&(index, _)| is_service(index)).map(|&(_, job)| job);
        let held: u128 = services().map(|job| job.used.memory_mb_ms).sum();
        let jobs: Vec<&JobResult> = indexed.iter().map(|&(_, job)| job).collect();
        let mean = |time: fn(&JobResult) -> _| Spread::of(jobs.iter().map(|job| time(job))).map(|spread| spread.mean);
        Self {
            jobs: jobs.len(),
            waiting_time: mean(JobResult::waiting_time),
            turnaround_time: mean(JobResult::turnaround_time),
            finish_time: jobs.iter().filter_map(|job| job.finished).max(),
            stuck: jobs.iter().filter(|job| job.state == JobState::Stuck).count(),
            rejected: jobs.iter().filter(|job| job.state == JobState::Rejected).count(),
            late: jobs.iter().filter(|job| job.is_late()).count(),
            preempted: jobs.iter().map(|job| job.preempted.containers).sum(),
            service_memory_mb_seconds: (held / 1_000).try_into().unwrap_or(u64::MAX),
            service_time: services().filter_map(JobResult::turnaround_time).fold(0, Millis::saturating_add),
        }
    }

    fn by_leaf<'a>(results: &'a Results, workload: &Workload, left_out: Option<usize>) -> BTreeMap<&'a str, Self> {
        let mut leaves = BTreeMap::<&str, Vec<(usize, &JobResult)>>::new();
        for (index, job) in
            results.jobs.iter().enumerate().filter(|&(index, job)| job.attempts > 0 && Some(index) != left_out)
        {
            leaves.entry(&job.queue).or_default().push((index, job));
        }
        leaves.into_iter().map(|(leaf, jobs)| (leaf, Self::of(&jobs, workload))).collect()
    }
}

impl Effect {
    /// By what part its mean turnaround grows, if by enough to tell. Jobs that now finish would pass for a loss.
    pub fn growth(&self) -> Option<f64> {
        let (before, after) = (self.before.turnaround_time?, self.after.turnaround_time?);
        let is_telling = before.abs_diff(after) >= LEAST_CHANGE.max(before / 100)
            && (self.before.stuck, self.before.rejected) == (self.after.stuck, self.after.rejected);
        is_telling.then(|| after as f64 / before.max(1) as f64 - 1.0)
    }

    /// The part of their memory over time that its services lose, if it is a hundredth or more.
    pub(crate) fn service_loss(&self) -> Option<f64> {
        let (before, after) = (self.before.service_memory_mb_seconds, self.after.service_memory_mb_seconds);
        Some(before.saturating_sub(after) as f64 / before.max(1) as f64).filter(|&part| part >= 0.01)
    }

    /// By what factor its work slows: that of its turnaround, or of the rate at which its services are served.
    pub(super) fn slowdown(&self) -> f64 {
        let served = 1.0 - self.service_loss().unwrap_or(0.0);
        (1.0 + self.growth().unwrap_or(0.0)).max(1.0 / served.max(f64::EPSILON))
    }

    /// Whether its jobs take longer, are late more often or lose more containers, or its services get less.
    pub fn is_loss(&self) -> bool {
        self.slowdown() > 1.0 || self.after.late > self.before.late || self.after.preempted > self.before.preempted
    }

    /// Those of the leaves that fare otherwise: the losses first, and the worst first of those.
    /// `left_out` is the index of a job whose own gain would hide what the others of its leaf pay.
    pub(super) fn between(
        before: &Results,
        after: &Results,
        workload: &Workload,
        left_out: Option<usize>,
    ) -> Vec<Self> {
        let [before, after] = [before, after].map(|results| Figures::by_leaf(results, workload, left_out));
        let effect = |(queue, before): (&str, Figures)| {
            Some(Self { queue: queue.to_owned(), before, after: *after.get(queue)? })
        };
        let counts = |figures: &Figures| (figures.stuck, figures.rejected, figures.late, figures.preempted);
        let differs = |effect: &Self| {
            effect.is_loss() || effect.growth().is_some() || counts(&effect.before) != counts(&effect.after)
        };
        let mut effects: Vec<Self> = before.into_iter().filter_map(effect).filter(differs).collect();
        let growth =
            |effect: &Self| if effect.slowdown() > 1.0 { effect.slowdown() } else { effect.growth().unwrap_or(0.0) };
        effects.sort_by(|one, other| other.is_loss().cmp(&one.is_loss()).then(growth(other).total_cmp(&growth(one))));
        effects
    }
}
