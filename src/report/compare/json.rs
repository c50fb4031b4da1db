//! A comparison as JSON. `docs/experiments.md` defines the keys.

use serde_json::{Map, Value, json};

use crate::experiment::{Breach, Candidate, Change, Comparison, QueueChange, Sample};
use crate::report::replayed;

pub(crate) fn summary(comparison: &Comparison) -> Value {
    let breach = |breach: &Breach| json!({"file": breach.candidate, "queue": breach.queue, "figure": breach.change.figure.key, "message": breach.message()});
    let gate = comparison.breaches.as_ref().map(
        |breaches| json!({"passed": breaches.is_empty(), "breaches": breaches.iter().map(breach).collect::<Value>()}),
    );
    json!({
        "version": 1,
        "baseline": comparison.baseline,
        "seeds": comparison.seeds,
        "candidates": comparison.candidates.iter().map(candidate).collect::<Value>(),
        "gate": gate,
        "notes": comparison.notes,
        "observed": replayed::turnarounds_to_json(&comparison.observed),
        "warnings": comparison.warnings,
    })
}

fn candidate(candidate: &Candidate) -> Value {
    let queue = |queue: &QueueChange| {
        let figures: Map<_, _> = queue.changes.iter().map(|each| (each.figure.key.to_owned(), change(each))).collect();
        (queue.name.clone(), json!({"verdict": queue.verdict.name(), "figures": figures}))
    };
    json!({"file": candidate.name, "queues": candidate.queues.iter().map(queue).collect::<Map<_, _>>()})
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
