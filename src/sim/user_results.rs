//! The jobs' rows, summed by user.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::results::add_named;
use super::spread::Gatherer;
use super::{Entitlement, JobResult, JobState, Spread, Tally};

/// The figures of one user's jobs, in whichever queues they ran.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct UserResult {
    /// The user's name.
    pub name: String,
    /// How many jobs they submitted.
    pub submitted: usize,
    /// How many of those finished.
    pub finished: usize,
    /// Of [`JobResult::waiting_time`], if any job has one.
    pub waiting_time: Option<Spread>,
    /// Every container granted, masters and killed ones included.
    pub used: Tally,
    /// Those that preemption killed.
    pub preempted: Tally,
    /// The sums of [`JobResult::custom_used`].
    pub custom_used: BTreeMap<String, u128>,
    /// By the name of each resource that the user had a share of. A leaf's share counts as divided evenly
    /// among its runnable applications.
    pub entitlement: BTreeMap<String, Entitlement>,
}

impl UserResult {
    pub(super) fn of(
        name: &str,
        jobs: impl ExactSizeIterator<Item = JobResult>,
        entitlement: BTreeMap<String, Entitlement>,
    ) -> Self {
        let (name, submitted, mut finished, mut waiting) = (name.to_owned(), jobs.len(), 0, Gatherer::default());
        let (mut used, mut preempted, mut custom_used) = <(Tally, Tally, BTreeMap<_, _>)>::default();
        for job in jobs {
            finished += usize::from(job.state == JobState::Finished);
            waiting.add(job.waiting_time());
            used += job.used;
            preempted += job.preempted;
            add_named(&mut custom_used, job.custom_used);
        }
        Self { name, submitted, finished, waiting_time: waiting.spread(), used, preempted, custom_used, entitlement }
    }
}
