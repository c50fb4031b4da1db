//! Turns a comparison into a yes or a no.

use crate::model::Millis;
use crate::report::compare::figure::Kind;
use crate::report::compare::{Breach, Candidate, Change, Verdict};

/// How much a queue's times may grow.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Threshold {
    /// A part of the baseline.
    Part(f64),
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

/// The losses of time that pass every threshold, and every loss of a job.
pub(crate) fn breaches(candidates: &[Candidate], thresholds: &[Threshold]) -> Vec<Breach> {
    let is_breach = |change: &&Change| {
        change.verdict == Verdict::Loss
            && match change.figure.kind {
                Kind::Time => thresholds.iter().all(|threshold| threshold.is_passed_by(change)),
                kind => kind == Kind::Failures,
            }
    };
    let mut breaches = Vec::new();
    for Candidate { file, queues } in candidates {
        for queue in queues {
            breaches.extend(queue.changes.iter().filter(is_breach).map(|change| Breach {
                file: file.clone(),
                queue: queue.name.clone(),
                figure: change.figure.key,
                message: format!("{file}: in {}, {}", queue.name, change.sentence()),
            }));
        }
    }
    breaches
}
