//! The jobs' rows, summed by queue.

use std::collections::BTreeMap;

use hdrhistogram::Histogram;

use super::{JobResult, JobState, Tally, Wait};
use crate::config::names;
use crate::model::Millis;

/// The figures of the jobs in one queue and beneath it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct QueueResult {
    /// The full name.
    pub name: String,
    /// How many jobs were submitted.
    pub submitted: usize,
    /// How many of them had an attempt.
    pub accepted: usize,
    /// How many of them finished.
    pub finished: usize,
    /// How many were rejected. One that was refused at submission counts only for the root.
    pub rejected: usize,
    /// How many are stuck.
    pub stuck: usize,
    /// Of [`JobResult::waiting_time`], if any job has one.
    pub waiting_time: Option<Spread>,
    /// Of [`JobResult::execution_time`], if any job has one.
    pub execution_time: Option<Spread>,
    /// Of [`JobResult::turnaround_time`], if any job has one.
    pub turnaround_time: Option<Spread>,
    /// Every container granted, masters and killed ones included.
    pub used: Tally,
    /// Those that preemption killed.
    pub preempted: Tally,
    /// Those that ended with their node or with their master.
    pub lost: Tally,
    /// Where the jobs' waiting time went, summed by cause.
    pub waits: Vec<Wait>,
}

/// How some times are distributed. A percentile is by nearest rank, and at most 0.1% too high.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Spread {
    /// The mean, rounded down.
    pub mean: Millis,
    /// The median.
    pub p50: Millis,
    /// The 95th percentile.
    pub p95: Millis,
    /// The 99th percentile.
    pub p99: Millis,
    /// The longest.
    pub max: Millis,
}

impl Spread {
    fn of(times: impl Iterator<Item = Millis> + Clone) -> Option<Self> {
        let max = times.clone().max()?;
        let mut histogram = Histogram::<u64>::new_with_max(max.max(2), 3).ok()?;
        times.clone().for_each(|time| histogram.saturating_record(time));
        let mean = (times.map(u128::from).sum::<u128>() / u128::from(histogram.len())) as Millis;
        let [p50, p95, p99] = [0.5, 0.95, 0.99].map(|part| histogram.value_at_quantile(part).min(max));
        Some(Self { mean, p50, p95, p99, max })
    }
}

impl QueueResult {
    /// The figures of the root, and those of each other queue with a job in or beneath it.
    pub(super) fn of_tree(jobs: &[JobResult]) -> (Self, Vec<Self>) {
        let submitted: Vec<&JobResult> = jobs.iter().filter(|job| job.state != JobState::Future).collect();
        let mut by_queue = BTreeMap::<&str, Vec<&JobResult>>::new();
        for &job in submitted.iter().filter(|job| job.attempts > 0) {
            for name in names::ancestors(&job.queue).filter(|&name| name != names::ROOT) {
                by_queue.entry(name).or_default().push(job);
            }
        }
        let mut queues: Vec<Self> = by_queue.iter().map(|(name, jobs)| Self::of(name, jobs)).collect();
        queues.sort_by(|one, other| names::tree_order(&one.name, &other.name));
        (Self::of(names::ROOT, &submitted), queues)
    }

    fn of(name: &str, jobs: &[&JobResult]) -> Self {
        let count = |state| jobs.iter().filter(|job| job.state == state).count();
        let spread = |time: fn(&JobResult) -> Option<Millis>| Spread::of(jobs.iter().copied().filter_map(time));
        let sum = |part: fn(&JobResult) -> Tally| {
            let mut sum = Tally::default();
            jobs.iter().for_each(|job| sum += part(job));
            sum
        };
        Self {
            name: name.to_owned(),
            submitted: jobs.len(),
            accepted: jobs.iter().filter(|job| job.attempts > 0).count(),
            finished: count(JobState::Finished),
            rejected: count(JobState::Rejected),
            stuck: count(JobState::Stuck),
            waiting_time: spread(JobResult::waiting_time),
            execution_time: spread(JobResult::execution_time),
            turnaround_time: spread(JobResult::turnaround_time),
            used: sum(|job| job.used),
            preempted: sum(|job| job.preempted),
            lost: sum(|job| job.lost),
            waits: Wait::sum(jobs.iter().flat_map(|job| &job.waits)),
        }
    }
}
