//! The jobs' rows, summed by user.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Entitlement, QueueResult, Spread, Tally};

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
    /// Of [`JobResult::waiting_time`](super::JobResult::waiting_time), if any job has one.
    pub waiting_time: Option<Spread>,
    /// Every container granted, masters and killed ones included.
    pub used: Tally,
    /// Those that preemption killed.
    pub preempted: Tally,
    /// The sums of [`JobResult::custom_used`](super::JobResult::custom_used).
    pub custom_used: BTreeMap<String, u128>,
    /// By the name of each resource that the user had a share of. A leaf's share counts as divided evenly
    /// among its runnable applications.
    pub entitlement: BTreeMap<String, Entitlement>,
}

impl UserResult {
    /// From the sums over the user's jobs.
    pub(super) fn new(sums: QueueResult) -> Self {
        let QueueResult { name, submitted, finished, waiting_time, used, preempted, custom_used, entitlement, .. } =
            sums;
        Self { name, submitted, finished, waiting_time, used, preempted, custom_used, entitlement }
    }
}
