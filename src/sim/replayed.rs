//! What was observed of a queue's jobs on a real cluster, beside what the simulation made of them.

use serde::{Deserialize, Serialize};

use super::spread::Gatherer;
use super::{JobResult, JobState, Spread};
use crate::workload::Evidence;

/// Each pair of figures covers the same jobs: those that have it both ways.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Replayed {
    /// The weakest that any of the jobs was made from.
    pub evidence: Evidence,
    /// How many finished both on the cluster and in the simulation.
    pub jobs: usize,
    /// How many finished on the cluster, but were rejected or stuck in the simulation.
    pub failed: usize,
    /// Of [`JobResult::turnaround_time`].
    pub turnaround_time: Option<SideBySide>,
    /// Of [`JobResult::waiting_time`].
    pub waiting_time: Option<SideBySide>,
    /// Of [`JobResult::preempted`].
    pub preempted: Option<Kills>,
}

/// How many containers of some jobs preemption killed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Kills {
    /// On the cluster.
    pub observed: u64,
    /// In the simulation.
    pub simulated: u64,
}

/// A time of some jobs, both ways.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SideBySide {
    /// On the cluster.
    pub observed: Spread,
    /// In the simulation.
    pub simulated: Spread,
    /// How far apart each job's two are, whichever is longer.
    pub error: Spread,
}

#[derive(Default)]
struct Pairs([Gatherer; 3]);

impl Pairs {
    fn add(&mut self, observed: Option<u64>, simulated: Option<u64>) {
        let Some((observed, simulated)) = observed.zip(simulated) else { return };
        let times = [observed, simulated, observed.abs_diff(simulated)];
        self.0.iter_mut().zip(times).for_each(|(gatherer, time)| gatherer.add(Some(time)));
    }

    fn side_by_side(self) -> Option<SideBySide> {
        let [observed, simulated, error] = self.0.map(Gatherer::spread);
        Some(SideBySide { observed: observed?, simulated: simulated?, error: error? })
    }
}

/// Gathers a [`Replayed`].
#[derive(Default)]
pub(super) struct Replays {
    evidence: Option<Evidence>,
    jobs: usize,
    failed: usize,
    turnaround: Pairs,
    waiting: Pairs,
    preempted: Option<Kills>,
}

impl Replays {
    pub(super) fn add(&mut self, job: &JobResult) {
        let Some(observed) = &job.observed else { return };
        self.evidence = Some(self.evidence.unwrap_or(observed.evidence).min(observed.evidence));
        if observed.turnaround_time.is_some() {
            self.jobs += usize::from(job.finished.is_some());
            self.failed += usize::from(matches!(job.state, JobState::Rejected | JobState::Stuck));
        }
        self.turnaround.add(observed.turnaround_time, job.turnaround_time());
        self.waiting.add(observed.waiting_time, job.waiting_time());
        if let Some(count) = observed.preempted {
            let Kills { observed, simulated } = self.preempted.get_or_insert_default();
            (*observed, *simulated) = (observed.saturating_add(count), *simulated + job.preempted.containers);
        }
    }

    /// `None` if no job ran on a real cluster.
    pub(super) fn replayed(self) -> Option<Replayed> {
        let Self { evidence, jobs, failed, turnaround, waiting, preempted } = self;
        let (turnaround_time, waiting_time) = (turnaround.side_by_side(), waiting.side_by_side());
        Some(Replayed { evidence: evidence?, jobs, failed, turnaround_time, waiting_time, preempted })
    }
}
