//! What edits do to a queue or a job.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::model::Millis;
use crate::sim::{JobResult, JobState, Results, Spread};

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
    pub(super) fn of(jobs: &[&JobResult]) -> Self {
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
        }
    }

    fn by_leaf(results: &Results, left_out: Option<usize>) -> BTreeMap<&str, Self> {
        let mut leaves = BTreeMap::<&str, Vec<&JobResult>>::new();
        for (_, job) in
            results.jobs.iter().enumerate().filter(|&(index, job)| job.attempts > 0 && Some(index) != left_out)
        {
            leaves.entry(&job.queue).or_default().push(job);
        }
        leaves.into_iter().map(|(leaf, jobs)| (leaf, Self::of(&jobs))).collect()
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

    /// Whether its jobs take longer, are late more often, or lose more containers.
    pub fn is_loss(&self) -> bool {
        self.growth() > Some(0.0) || self.after.late > self.before.late || self.after.preempted > self.before.preempted
    }

    /// Those of the leaves that fare otherwise: the losses first, and the worst first of those.
    /// `left_out` is the index of a job whose own gain would hide what the others of its leaf pay.
    pub(super) fn between(before: &Results, after: &Results, left_out: Option<usize>) -> Vec<Self> {
        let (before, after) = (Figures::by_leaf(before, left_out), Figures::by_leaf(after, left_out));
        let effect = |(queue, before): (&str, Figures)| {
            Some(Self { queue: queue.to_owned(), before, after: *after.get(queue)? })
        };
        let counts = |figures: &Figures| (figures.stuck, figures.rejected, figures.late, figures.preempted);
        let differs = |effect: &Self| effect.growth().is_some() || counts(&effect.before) != counts(&effect.after);
        let mut effects: Vec<Self> = before.into_iter().filter_map(effect).filter(differs).collect();
        let growth = |effect: &Self| effect.growth().unwrap_or(0.0);
        effects.sort_by(|one, other| other.is_loss().cmp(&one.is_loss()).then(growth(other).total_cmp(&growth(one))));
        effects
    }
}
