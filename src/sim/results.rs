//! What a simulation found, as plain data.

use std::collections::BTreeMap;
use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

use super::{Details, QueueResult, Timeline, UserResult, Wait};
use crate::config::Settings;
use crate::model::{Millis, Resources};
use crate::workload::Observed;

/// The results of a run, or of the part made so far. They depend on neither engine nor sleeping.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Results {
    /// How the run ended, or `None` if it has not.
    pub ending: Option<Ending>,
    /// When the last job ended, or the last thing happened to stuck ones. Until then, the time now.
    pub simulated: Millis,
    /// What the nodes offered over that time, counting each as one container.
    pub offered: Tally,
    /// How many times a node was reserved.
    pub reservations: u64,
    /// One row for each job, in the order of the workload.
    pub jobs: Vec<JobResult>,
    /// The figures of all the jobs together, under the name `root`.
    pub total: QueueResult,
    /// Each queue below the root that was given a job, or has one beneath it: depth first, by name.
    pub queues: Vec<QueueResult>,
    /// The cluster and its queues over time.
    pub timeline: Timeline,
    /// Containers and explanations, if the options ask for them. They are not serialised.
    #[serde(skip)]
    pub details: Option<Details>,
    /// As `offered`, for each custom resource that is declared: its amount times the time in ms.
    pub custom_offered: BTreeMap<String, u128>,
    /// Each user who submitted a job, by name, if the options ask for [entitlement](super::Options::entitlement).
    #[serde(default)]
    pub users: Vec<UserResult>,
}

/// How a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Ending {
    /// Every job finished or was rejected.
    Complete,
    /// Jobs wait, no task runs, and no wait or timeout is left that could change that.
    Deadlock,
    /// Containers are granted and killed over and over, and no task finishes.
    Livelock,
}

/// A number of containers, and what they held for how long.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Tally {
    /// How many.
    pub containers: u64,
    /// The sum of each one's memory in MB times its time in ms.
    pub memory_mb_ms: u128,
    /// The sum of each one's vcores times its time in ms.
    pub vcore_ms: u128,
}

impl Tally {
    #[inline]
    pub(super) fn of_container(memory: i64, vcores: i64, time: Millis) -> Self {
        let times = |amount: i64| u128::from(amount.unsigned_abs()) * u128::from(time);
        Self { containers: 1, memory_mb_ms: times(memory), vcore_ms: times(vcores) }
    }

    /// This memory as a part of that of `whole`, or 0 if that is none.
    pub fn memory_part_of(&self, whole: &Self) -> f64 {
        self.memory_mb_ms as f64 / whole.memory_mb_ms.max(1) as f64
    }

    /// These vcores as a part of those of `whole`, or 0 if that is none.
    pub fn vcore_part_of(&self, whole: &Self) -> f64 {
        self.vcore_ms as f64 / whole.vcore_ms.max(1) as f64
    }
}

impl AddAssign for Tally {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        self.containers = self.containers.wrapping_add(other.containers);
        self.memory_mb_ms = self.memory_mb_ms.wrapping_add(other.memory_mb_ms);
        self.vcore_ms = self.vcore_ms.wrapping_add(other.vcore_ms);
    }
}

/// Adds each custom resource of this size, times the time, to its sum.
pub(super) fn add_custom(sums: &mut Vec<u128>, size: &Resources, time: Millis) {
    sums.resize(sums.len().max(size.width() - 2), 0);
    for (sum, amount) in sums.iter_mut().zip(size.iter().skip(2)) {
        *sum = sum.wrapping_add(u128::from(amount.unsigned_abs()) * u128::from(time));
    }
}

pub(super) fn add_named(sums: &mut BTreeMap<String, u128>, more: BTreeMap<String, u128>) {
    for (name, amount) in more {
        let sum = sums.entry(name).or_default();
        *sum = sum.wrapping_add(amount);
    }
}

pub(super) fn named_custom(sums: &[u128], settings: &Settings) -> BTreeMap<String, u128> {
    settings.resource_names().skip(2).zip(sums).map(|(name, &sum)| (name.to_owned(), sum)).collect()
}

/// How far a job has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum JobState {
    /// Its submission is still to come.
    Future,
    /// It was accepted, and waits or runs.
    Live,
    /// Its last stage has finished.
    Finished,
    /// The scheduler refused its submission or one of its asks, or rejected a job that it depends on.
    Rejected,
    /// It will never finish.
    Stuck,
}

impl std::fmt::Display for JobState {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.pad(match self {
            Self::Future => "future",
            Self::Live => "live",
            Self::Finished => "finished",
            Self::Rejected => "rejected",
            Self::Stuck => "stuck",
        })
    }
}

/// What became of one job.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct JobResult {
    /// Its name in the workload.
    pub name: String,
    /// The full name of its queue or, if it has had no attempt, the name that it asks for.
    pub queue: String,
    /// Who submits it.
    pub user: String,
    /// How far it has come.
    pub state: JobState,
    /// Why it was rejected, or what it is stuck at.
    pub reason: Option<String>,
    /// The time of its submission, which the jobs that it depends on may have put off.
    pub submitted: Millis,
    /// When its first master was granted a container. An unmanaged master never is.
    pub master_started: Option<Millis>,
    /// When its first task was granted a container or, for a rigid job, when all were.
    pub first_task_started: Option<Millis>,
    /// When it finished.
    pub finished: Option<Millis>,
    /// 1 once it is accepted, and one more for each master killed.
    pub attempts: u32,
    /// Every container granted to it, masters and killed ones included.
    pub used: Tally,
    /// Those that preemption killed.
    pub preempted: Tally,
    /// Those that ended with their node or with their master.
    pub lost: Tally,
    /// How many containers were on a node that it named.
    pub node_local: u64,
    /// How many others were in a rack that it named.
    pub rack_local: u64,
    /// Always false: a job that asks for more than a container may hold is [rejected](JobState::Rejected).
    pub was_cut_down: bool,
    /// Where its waiting time went, with the causes of its earlier waits first.
    pub waits: Vec<Wait>,
    /// When it should have finished.
    pub deadline: Option<Millis>,
    /// As `used`, for the custom resources that it held: the amount of each times the time in ms.
    pub custom_used: BTreeMap<String, u128>,
    /// What its user called it, where `name` is an application's id.
    #[serde(default)]
    pub label: Option<String>,
    /// What became of it on a real cluster, if it ran on one.
    #[serde(default)]
    pub observed: Option<Box<Observed>>,
}

impl JobResult {
    /// From its submission to its first task or, if it finished with none, to its end.
    pub fn waiting_time(&self) -> Option<Millis> {
        self.first_task_started.or(self.finished)?.checked_sub(self.submitted)
    }

    /// From the end of its wait to its finish.
    pub fn execution_time(&self) -> Option<Millis> {
        self.turnaround_time()?.checked_sub(self.waiting_time()?)
    }

    /// From its deadline to its finish. It is negative if the job was early.
    pub fn lateness(&self) -> Option<i64> {
        self.finished?.checked_signed_diff(self.deadline?)
    }

    /// Whether it finished after its deadline, or has one and will never finish.
    pub fn is_late(&self) -> bool {
        let has_failed = matches!(self.state, JobState::Rejected | JobState::Stuck);
        self.deadline.is_some_and(|deadline| has_failed || self.finished.is_some_and(|finished| finished > deadline))
    }

    /// From its submission to its finish.
    pub fn turnaround_time(&self) -> Option<Millis> {
        self.finished?.checked_sub(self.submitted)
    }
}
