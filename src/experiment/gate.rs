//! Turns a comparison into a yes or a no.

use super::{Breach, Candidate, Change, Compare, Fault, Kind, Move, Verdict};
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

/// `None` unless a threshold or a goal makes the comparison a gate.
pub(super) fn breaches(compare: &Compare, candidates: &[Candidate]) -> Option<Vec<Breach>> {
    let of = |candidate: &Candidate| {
        let breach = |fault| Breach { candidate: candidate.name.clone(), fault };
        faults(compare, candidate).into_iter().map(breach).collect::<Vec<_>>()
    };
    let is_gate = !compare.thresholds.is_empty() || !compare.goals.is_empty();
    is_gate.then(|| candidates.iter().flat_map(of).collect())
}

fn faults(Compare { thresholds, allow_moves, .. }: &Compare, candidate: &Candidate) -> Vec<Fault> {
    let is_too_much = |change: &&Change| {
        change.verdict == Verdict::Loss
            && match change.figure.kind {
                Kind::Failures => true,
                _ if thresholds.is_empty() => false,
                Kind::Time => thresholds.iter().all(|threshold| threshold.is_passed_by(change)),
                kind => kind == Kind::Late,
            }
    };
    let mut faults = Vec::from_iter(candidate.refusals.iter().cloned().map(Fault::Refusal));
    faults.extend(candidate.goals.iter().filter(|goal| !goal.is_met()).cloned().map(Fault::Goal));
    for queue in &candidate.queues {
        let loss = |change: &Change| Fault::Loss { queue: queue.name.clone(), change: change.clone() };
        faults.extend(queue.changes.iter().filter(is_too_much).map(loss));
    }
    for Move { jobs, outcome } in &candidate.moves {
        faults.extend((!allow_moves).then(|| Fault::Move(jobs.clone())));
        let loss = |change: &Change| Fault::LossByMove { jobs: jobs.clone(), change: change.clone() };
        faults.extend(outcome.changes.iter().filter(is_too_much).map(loss));
    }
    faults
}
