//! What a comparison found, as plain data. `docs/experiments.md` defines the terms.

use serde::Serialize;

use super::{Figure, Goal, Turnaround};
use crate::scenario::Diagnostics;

/// One workload under a baseline and some candidates.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The name of its file, its policy, or both.
    pub baseline: String,
    /// The seeds that were run. `None` is the workload's own.
    pub seeds: Vec<Option<u64>>,
    /// Each against the baseline.
    pub candidates: Vec<Candidate>,
    /// What fails the gate, if a threshold or a goal was set.
    pub breaches: Option<Vec<Breach>>,
    /// The baseline beside what was observed, for the queues whose jobs ran on a real cluster.
    pub observed: Vec<Turnaround>,
    /// Notes on the workload and the runs, and warnings of why the result may not hold on that cluster.
    pub diagnostics: Diagnostics,
}

/// One file or policy against the baseline.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Candidate {
    /// The name of its file, its policy, or both.
    pub name: String,
    /// The root, then each queue that had a job under it or the baseline: depth first, by name.
    pub queues: Vec<QueueChange>,
    /// Each fault, with its line, for which Hadoop refuses its file and that the baseline does not have.
    pub refusals: Vec<String>,
    /// The jobs that it puts in another queue than the baseline does.
    pub moves: Vec<Move>,
    /// One for each goal.
    pub goals: Vec<GoalResult>,
}

/// Some jobs that change their queue, and how they fare.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Move {
    /// Which.
    pub jobs: MovedJobs,
    /// Their own figures in the old queue and in the new. It has the name of the old one.
    pub outcome: QueueChange,
}

/// The jobs that go from one queue to one other, under the seed that has most.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct MovedJobs {
    /// Their queue under the baseline.
    pub from: String,
    /// That under the candidate, or `None` if they are rejected before they have one.
    pub to: Option<String>,
    /// How many there are.
    pub count: usize,
    /// The name of the first.
    pub first: String,
}

/// A goal under the baseline and under a candidate.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct GoalResult {
    /// The goal.
    pub goal: Goal,
    /// Its [value](Goal::value) under the baseline, for each seed that has a job for it.
    pub before: Vec<Option<u64>>,
    /// The same under the candidate.
    pub after: Vec<Option<u64>>,
}

/// What a candidate does to one queue.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct QueueChange {
    /// The queue's full name.
    pub name: String,
    /// What its users would say: first whether their jobs finish, then how soon.
    pub verdict: Verdict,
    /// One for each figure, in the same order for every queue.
    pub changes: Vec<Change>,
}

/// One figure of one queue, under the baseline and under a candidate.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// Which figure.
    pub figure: Figure,
    /// Under the baseline, if any seed gave the queue this figure.
    pub before: Option<Sample>,
    /// The same under the candidate.
    pub after: Option<Sample>,
    /// The mean of after less before, over the seeds that have both.
    pub difference: Option<f64>,
    /// Half the 95% confidence interval of that mean.
    pub noise: Option<f64>,
    /// Whether it is for better or worse.
    pub verdict: Verdict,
}

/// A figure over the seeds that have it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Sample {
    /// The mean.
    pub mean: f64,
    /// The least.
    pub min: f64,
    /// The greatest.
    pub max: f64,
}

/// Whether a change is for better or worse. Its serialised form is its [name](Self::name).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Verdict {
    /// Equal under every seed.
    Same,
    /// Too small to tell from chance.
    Noise,
    /// Better.
    Gain,
    /// Worse.
    Loss,
    /// Of a queue: some times gain, and some lose.
    Mixed,
    /// A real change that is neither good nor bad, or is not between like and like.
    Differs,
}

/// One reason why a candidate fails the gate.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Breach {
    /// The candidate's name.
    pub candidate: String,
    /// The reason.
    pub fault: Fault,
}

/// What a gate does not let through.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Fault {
    /// One of the candidate's [refusals](Candidate::refusals).
    Refusal(String),
    /// A goal is missed.
    Goal(GoalResult),
    /// More of a queue's jobs fail or are late, or one of its times grows by more than the thresholds.
    Loss {
        /// The queue's full name.
        queue: String,
        /// The loss.
        change: Change,
    },
    /// Jobs change their queue.
    Move(MovedJobs),
    /// Such jobs have a loss of their own.
    LossByMove {
        /// Which.
        jobs: MovedJobs,
        /// The loss.
        change: Change,
    },
}

impl Comparison {
    /// Whether nothing fails the gate.
    pub fn has_passed(&self) -> bool {
        self.breaches.as_ref().is_none_or(Vec::is_empty)
    }
}

impl GoalResult {
    /// Whether the candidate meets it under every seed.
    pub fn is_met(&self) -> bool {
        self.after.iter().all(|&value| self.goal.is_met_by(value))
    }
}

impl QueueChange {
    /// That of the figure with this [key](Figure::key).
    pub fn change(&self, key: &str) -> Option<&Change> {
        self.changes.iter().find(|change| change.figure.key == key)
    }
}

impl Change {
    /// The difference as a part of the baseline, unless that is zero.
    pub fn ratio(&self) -> Option<f64> {
        Some(self.difference? / self.before.filter(|before| before.mean > 0.0)?.mean)
    }
}

impl Verdict {
    /// Such as `gain`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Same => "same",
            Self::Noise => "noise",
            Self::Gain => "gain",
            Self::Loss => "loss",
            Self::Mixed => "mixed",
            Self::Differs => "differs",
        }
    }
}
