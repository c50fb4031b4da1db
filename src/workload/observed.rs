//! What a real cluster's records say became of a job.

use serde::{Deserialize, Serialize};

use crate::model::Millis;

/// What a job's tasks were made from. Later ones replay better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Evidence {
    /// Its memory-seconds and vcore-seconds. Any wait for a task is replayed as a part of its work.
    Totals,
    /// What it held and wanted at several moments.
    Polls,
    /// The grant and the end of each container.
    Containers,
    /// Each task that ran in its executors.
    Tasks,
}

/// Whether the containers of this `applicationType` each run many tasks, for as long as there are any.
pub(crate) fn has_executors(application_type: &str) -> bool {
    ["SPARK", "TEZ", "Apache Flink"].iter().any(|known| application_type.eq_ignore_ascii_case(known))
}

/// What became of a job on a real cluster. Times count from its submission.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Observed {
    /// What its tasks were made from.
    pub evidence: Evidence,
    /// Its `applicationType`, such as `MAPREDUCE`, if that is known.
    pub application_type: Option<String>,
    /// Until its master was granted a container, if that is known.
    pub master_waiting_time: Option<Millis>,
    /// Until its first task was granted a container, if that is known.
    pub waiting_time: Option<Millis>,
    /// Until it finished, if it was seen to.
    pub turnaround_time: Option<Millis>,
    /// How many of its containers preemption killed, if that is known.
    pub preempted: Option<u64>,
    /// When each group of its tasks began, in the order of the stages. It is empty if that is not known.
    pub(crate) starts: Vec<Millis>,
}

impl Observed {
    /// With no figure known.
    pub fn new(evidence: Evidence) -> Self {
        Self {
            evidence,
            application_type: None,
            master_waiting_time: None,
            waiting_time: None,
            turnaround_time: None,
            preempted: None,
            starts: Vec::new(),
        }
    }

    /// A copy without the start of each task.
    pub(crate) fn figures(&self) -> Self {
        Self { application_type: self.application_type.clone(), starts: Vec::new(), ..*self }
    }

    /// Has its times count from so long after the submission. What was over by then is not known any more.
    pub(crate) fn count_from(&mut self, time: Millis) {
        if time > 0 {
            for figure in [&mut self.master_waiting_time, &mut self.waiting_time, &mut self.turnaround_time] {
                *figure = figure.and_then(|figure| figure.checked_sub(time));
            }
            (self.preempted, self.starts) = (None, Vec::new());
        }
    }

    /// Takes the figures that it lacks from another account of the same job.
    pub(crate) fn fill_from(&mut self, other: &Self) {
        self.application_type = self.application_type.take().or_else(|| other.application_type.clone());
        self.master_waiting_time = self.master_waiting_time.or(other.master_waiting_time);
        self.waiting_time = self.waiting_time.or(other.waiting_time);
        self.turnaround_time = self.turnaround_time.or(other.turnaround_time);
        self.preempted = self.preempted.or(other.preempted);
    }
}
