//! What a comparison found, as plain data. `docs/experiments.md` defines the terms.

use serde::Serialize;

use super::{Figure, Turnaround};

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
    /// What broke the thresholds, if any was set.
    pub breaches: Option<Vec<Breach>>,
    /// What a reader should know about the workload and the runs.
    pub notes: Vec<String>,
    /// The baseline beside what was observed, for the queues whose jobs ran on a real cluster.
    pub observed: Vec<Turnaround>,
    /// Why the result may not hold on that cluster.
    pub warnings: Vec<String>,
}

/// One file or policy against the baseline.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Candidate {
    /// The name of its file, its policy, or both.
    pub name: String,
    /// The root, then each queue that had a job under it or the baseline: depth first, by name.
    pub queues: Vec<QueueChange>,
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
    pub figure: &'static Figure,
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

/// A loss that is over the thresholds.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Breach {
    /// The candidate's name.
    pub candidate: String,
    /// The queue's full name.
    pub queue: String,
    /// The loss.
    pub change: Change,
}

impl Comparison {
    /// Whether nothing broke a threshold.
    pub fn has_passed(&self) -> bool {
        self.breaches.as_ref().is_none_or(Vec::is_empty)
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
