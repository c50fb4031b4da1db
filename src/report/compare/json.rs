//! A comparison as JSON. `docs/experiments.md` defines the keys.

use serde_json::{Map, Value, json};

use crate::config::names;
use crate::experiment::{Breach, Candidate, Change, Comparison, Fault, GoalResult, Move, QueueChange, Sample};
use crate::formats::Severity;
use crate::report::replayed;

pub(crate) fn summary(comparison: &Comparison) -> Value {
    let gate = comparison.breaches.as_ref().map(
        |breaches| json!({"passed": breaches.is_empty(), "breaches": breaches.iter().map(breach).collect::<Value>()}),
    );
    json!({
        "version": 1,
        "baseline": comparison.baseline,
        "seeds": comparison.seeds,
        "candidates": comparison.candidates.iter().map(candidate).collect::<Value>(),
        "gate": gate,
        "notes": Vec::from_iter(comparison.diagnostics.texts(Severity::Note)),
        "observed": replayed::turnarounds_to_json(&comparison.observed),
        "warnings": Vec::from_iter(comparison.diagnostics.texts(Severity::Warning)),
    })
}

/// Each has a queue and a figure, whatever it is about.
fn breach(breach: &Breach) -> Value {
    let (queue, figure) = match &breach.fault {
        Fault::Refusal(_) => (names::ROOT, "refused"),
        Fault::Goal(_) => (names::ROOT, "goal"),
        Fault::Loss { queue, change } => (queue.as_str(), &*change.figure.key),
        Fault::Move(jobs) => (jobs.from.as_str(), "moved"),
        Fault::LossByMove { jobs, change } => (jobs.from.as_str(), &*change.figure.key),
    };
    json!({"file": breach.candidate, "queue": queue, "figure": figure, "message": breach.message()})
}

fn candidate(candidate: &Candidate) -> Value {
    let queue =
        |queue: &QueueChange| (queue.name.clone(), json!({"verdict": queue.verdict.name(), "figures": figures(queue)}));
    json!({
        "file": candidate.name,
        "queues": candidate.queues.iter().map(queue).collect::<Map<_, _>>(),
        "refusals": candidate.refusals,
        "moves": candidate.moves.iter().map(moved).collect::<Value>(),
        "goals": candidate.goals.iter().map(goal).collect::<Value>(),
    })
}

fn moved(Move { jobs, outcome }: &Move) -> Value {
    json!({
        "from": jobs.from,
        "to": jobs.to,
        "jobs": jobs.count,
        "first_job": jobs.first,
        "verdict": outcome.verdict.name(),
        "figures": figures(outcome),
    })
}

fn goal(result: &GoalResult) -> Value {
    let side = |values: &[Option<u64>]| json!({"met": result.misses(values) == 0, "worst": GoalResult::worst(values), "values": values});
    json!({"goal": result.goal, "limit": result.goal.limit(), "before": side(&result.before), "after": side(&result.after)})
}

fn figures(queue: &QueueChange) -> Value {
    queue.changes.iter().map(|each| (each.figure.key.clone(), change(each))).collect()
}

fn change(change: &Change) -> Value {
    let rounded = |number: f64| (number * 1e6).round() / 1e6 + 0.0;
    let sample = |Sample { mean, min, max }| json!({"mean": rounded(mean), "min": rounded(min), "max": rounded(max)});
    json!({
        "before": change.before.map(sample),
        "after": change.after.map(sample),
        "change": change.difference.map(rounded),
        "relative_change": change.ratio().map(rounded),
        "noise": change.noise.map(rounded),
        "verdict": change.verdict.name(),
    })
}
