//! Turns a comparison into a yes or a no.

use super::{Breach, Candidate, Change, Kind, Verdict};
use crate::model::Millis;

/// How much a queue's times may grow.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Threshold {
    /// A part of the baseline.
    Part(f64),
    /// A number of milliseconds.
    Time(Millis),
}

impl Threshold {
    fn is_passed_by(self, change: &Change) -> bool {
        match self {
            // Any growth from zero is more than every part of it.
            Self::Part(most) => change.ratio().is_none_or(|ratio| ratio > most),
            Self::Time(most) => change.difference.is_some_and(|growth| growth > most as f64),
        }
    }
}

/// The losses of time that pass every threshold, and every job more that fails or is late.
pub(super) fn breaches(candidates: &[Candidate], thresholds: &[Threshold]) -> Vec<Breach> {
    let is_breach = |change: &&Change| {
        change.verdict == Verdict::Loss
            && match change.figure.kind {
                Kind::Time => thresholds.iter().all(|threshold| threshold.is_passed_by(change)),
                kind => matches!(kind, Kind::Failures | Kind::Late),
            }
    };
    let mut breaches = Vec::new();
    for Candidate { name, queues } in candidates {
        for queue in queues {
            breaches.extend(queue.changes.iter().filter(is_breach).map(|change| Breach {
                candidate: name.clone(),
                queue: queue.name.clone(),
                change: change.clone(),
            }));
        }
    }
    breaches
}
