//! Each queue's mean turnaround over several seeds, beside what was observed.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Sample, noise};
use crate::config::names;
use crate::sim::{QueueResult, Results};

/// A queue's mean turnaround in ms. If any of its jobs was observed, it covers only those.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Turnaround {
    /// The queue's full name.
    pub queue: String,
    /// On the real cluster.
    pub observed: Option<f64>,
    /// Over the seeds.
    pub simulated: Sample,
}

impl Turnaround {
    /// How much longer it is in the simulation than it was observed to be.
    pub fn miss(&self) -> Option<f64> {
        Some(self.simulated.mean - self.observed?)
    }

    /// Those of one run.
    pub(super) fn of(results: &Results) -> Vec<Self> {
        let of = |queue: &QueueResult| {
            let (observed, simulated) = match queue.replayed.as_ref().and_then(|replayed| replayed.turnaround_time) {
                Some(times) => (Some(times.observed.mean as f64), times.simulated.mean),
                None => (None, queue.turnaround_time?.mean),
            };
            Some(Self { queue: queue.name.clone(), observed, simulated: noise::sample(&[simulated as f64])? })
        };
        std::iter::once(&results.total).chain(&results.queues).filter_map(of).collect()
    }

    /// Joins those of several runs. The root comes first, and then the queues depth first.
    pub(super) fn over_seeds<'a>(runs: impl Iterator<Item = &'a Vec<Self>>) -> Vec<Self> {
        let mut by_queue = BTreeMap::<&str, (Vec<f64>, Vec<f64>)>::new();
        for Self { queue, observed, simulated } in runs.flatten() {
            let (all_observed, all_simulated) = by_queue.entry(queue).or_default();
            all_observed.extend(observed);
            all_simulated.push(simulated.mean);
        }
        let join = |(queue, (observed, simulated)): (&str, (Vec<f64>, Vec<f64>))| {
            Some(Self {
                queue: queue.to_owned(),
                observed: noise::mean(&observed),
                simulated: noise::sample(&simulated)?,
            })
        };
        let mut queues: Vec<Self> = by_queue.into_iter().filter_map(join).collect();
        queues.sort_by(|one, other| names::tree_order(&one.queue, &other.queue));
        queues
    }
}
