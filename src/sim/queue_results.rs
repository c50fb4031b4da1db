//! The jobs' rows, summed by queue.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::replayed::Replays;
use super::results::add_named;
use super::spread::Gatherer;
use super::{Entitlement, JobResult, JobState, Replayed, Spread, Tally, Wait};
use crate::config::names;

/// The figures of the jobs in one queue and beneath it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
    /// How many of the jobs have a deadline.
    pub with_deadline: usize,
    /// How many [are late](JobResult::is_late).
    pub late: usize,
    /// The greatest [`JobResult::lateness`], if any job has one.
    pub max_lateness: Option<i64>,
    /// The sums of [`JobResult::custom_used`].
    pub custom_used: BTreeMap<String, u128>,
    /// What was observed of the jobs beside what was simulated, if any ran on a real cluster.
    #[serde(default)]
    pub replayed: Option<Replayed>,
    /// By the name of each resource that it had a share of, if the [options](super::Options::entitlement) ask.
    /// Beneath a `fair` parent that is memory alone.
    #[serde(default)]
    pub entitlement: BTreeMap<String, Entitlement>,
}

impl QueueResult {
    /// For each resource of [`Results::custom_offered`](super::Results::custom_offered): its name, what
    /// this queue used of it, and what part of the offer that is.
    pub fn custom_use<'a>(&'a self, offered: &'a BTreeMap<String, u128>) -> impl Iterator<Item = (&'a str, u128, f64)> {
        offered.iter().map(|(name, &whole)| {
            let used = self.custom_used.get(name).copied().unwrap_or(0);
            (name.as_str(), used, used as f64 / whole.max(1) as f64)
        })
    }

    /// The figures of the root, and those of each other queue with a job in or beneath it. `submitted` has
    /// each job's index and queue. The jobs' results are taken one at a time, so they need not all fit in memory.
    pub(super) fn of_tree<'a>(
        submitted: impl Iterator<Item = (usize, Option<&'a str>)>,
        result: impl Fn(usize) -> JobResult,
    ) -> (Self, Vec<Self>) {
        let (mut all, mut by_queue) = (Vec::new(), BTreeMap::<&str, Vec<usize>>::new());
        for (job, queue) in submitted {
            all.push(job);
            for name in queue.into_iter().flat_map(names::ancestors).filter(|&name| name != names::ROOT) {
                by_queue.entry(name).or_default().push(job);
            }
        }
        let of = |name, jobs: Vec<usize>| Self::of(name, jobs.into_iter().map(&result));
        let mut queues: Vec<Self> = by_queue.into_iter().map(|(name, jobs)| of(name, jobs)).collect();
        queues.sort_by(|one, other| names::tree_order(&one.name, &other.name));
        (of(names::ROOT, all), queues)
    }

    pub(crate) fn of(name: &str, jobs: impl ExactSizeIterator<Item = JobResult>) -> Self {
        let (submitted, mut waits) = (jobs.len(), Vec::new());
        let [mut accepted, mut finished, mut rejected, mut stuck, mut with_deadline, mut late] = [0; 6];
        let (mut max_lateness, mut custom_used) = (None, BTreeMap::<String, u128>::new());
        let [mut used, mut preempted, mut lost] = [Tally::default(); 3];
        let [mut waiting, mut execution, mut turnaround]: [Gatherer; 3] = Default::default();
        let mut replays = Replays::default();
        for job in jobs {
            replays.add(&job);
            accepted += usize::from(job.attempts > 0);
            finished += usize::from(job.state == JobState::Finished);
            rejected += usize::from(job.state == JobState::Rejected);
            stuck += usize::from(job.state == JobState::Stuck);
            waiting.add(job.waiting_time());
            execution.add(job.execution_time());
            turnaround.add(job.turnaround_time());
            used += job.used;
            preempted += job.preempted;
            lost += job.lost;
            job.waits.iter().for_each(|wait| wait.add_to(&mut waits));
            with_deadline += usize::from(job.deadline.is_some());
            late += usize::from(job.is_late());
            max_lateness = max_lateness.max(job.lateness());
            add_named(&mut custom_used, job.custom_used);
        }
        Self {
            name: name.to_owned(),
            submitted,
            accepted,
            finished,
            rejected,
            stuck,
            waiting_time: waiting.spread(),
            execution_time: execution.spread(),
            turnaround_time: turnaround.spread(),
            used,
            preempted,
            lost,
            waits,
            with_deadline,
            late,
            max_lateness,
            custom_used,
            replayed: replays.replayed(),
            entitlement: BTreeMap::new(),
        }
    }
}
