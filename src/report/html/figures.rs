//! The charts of a simulation.

use std::cmp::Reverse;
use std::io;
use std::ops::Range;

use super::attempts::shown;
use super::chart::{Bars, Unit, bar_chart};
use super::time_chart::{Line, Look, TimeChart};
use crate::explain::Cause;
use crate::model::{Millis, Resources};
use crate::report::causes::{is_routine_cause, mean};
use crate::report::units::{count, duration};
use crate::sim::{ClusterSample, Phase, QueueResult, QueueSample, Results, Series};

/// The causes that share each colour.
const FAMILIES: [&str; 9] = [
    "full cluster",
    "maxAMShare",
    "queue's maxRunningApps",
    "maxResources",
    "user's maxRunningApps",
    "nearly full nodes",
    "reserved nodes",
    "heartbeats, ticks and a job's own start-up",
    "locality, node size and others",
];
const MOST_POINTS: u64 = 150;
/// The cluster is full when this part of a resource is in use. Containers seldom fill a node to the brim.
const FULL: f64 = 0.9;
/// A queue is starved below this part of what it is due: Hadoop's default `fairSharePreemptionThreshold`.
const STARVED: f64 = 0.5;
const MOST_SPELLS_NAMED: usize = 6;

pub(super) fn colour(cause: Option<Cause>) -> usize {
    match cause {
        Some(Cause::ClusterFull) => 0,
        Some(Cause::AmShare) => 1,
        Some(Cause::QueueMaxApps) => 2,
        Some(Cause::QueueMaxResources) => 3,
        Some(Cause::UserMaxApps) => 4,
        Some(Cause::NodesFull) => 5,
        Some(Cause::NodesReserved | Cause::OwnReservation) => 6,
        _ if is_routine_cause(cause) => 7,
        _ => 8,
    }
}

pub(super) fn causes(title: &str, phase: Phase, queues: &[&QueueResult]) -> io::Result<String> {
    let row = |queue: &&QueueResult| {
        let mut means = vec![Some(0.0); FAMILIES.len()];
        for wait in &queue.waits {
            *means[colour(wait.cause)].get_or_insert_default() += mean(wait.time(phase), queue) as f64;
        }
        (shown(&queue.name), means)
    };
    bar_chart(title, Unit::Millis, Bars::Stacked, &FAMILIES.map(String::from), &Vec::from_iter(queues.iter().map(row)))
}

/// The time of which each point of a line is the mean. Single samples flicker too much to be read.
pub(super) fn window(results: &Results) -> Millis {
    let step = results.timeline.step;
    step * (results.simulated / step).div_ceil(MOST_POINTS).max(1)
}

/// What `reduce` makes of the samples of each window.
fn windows<T: PartialEq, R>(
    series: &Series<T>,
    results: &Results,
    pick: impl Fn(&T) -> i64,
    reduce: fn(&[f64]) -> R,
) -> Vec<R> {
    let step = results.timeline.step;
    let sample = |place| series.at(place * step).map_or(0, &pick) as f64;
    let samples: Vec<f64> = (0..=results.simulated / step).map(sample).collect();
    samples.chunks((window(results) / step) as usize).map(reduce).collect()
}

/// The windows in which something holds of most samples.
fn marks<T: PartialEq>(series: &Series<T>, results: &Results, holds: impl Fn(&T) -> bool) -> Vec<bool> {
    windows(series, results, |sample| holds(sample).into(), |samples| average(samples) > 0.5)
}

fn average(samples: &[f64]) -> f64 {
    samples.iter().sum::<f64>() / samples.len() as f64
}

fn highest(samples: &[f64]) -> f64 {
    samples.iter().copied().fold(0.0, f64::max)
}

/// Memory, then vcores, each with a sentence on when it was full.
pub(super) fn cluster(results: &Results) -> io::Result<Vec<(String, String)>> {
    let series = &results.timeline.cluster;
    let chart = |(title, kind, unit)| {
        let used = |reduce| windows(series, results, |sample| sample.usage.get(kind), reduce);
        let lines = &[
            Line("in use", Look::Area, used(average)),
            Line("capacity", Look::Solid, windows(series, results, |sample| sample.capacity.get(kind), highest)),
            Line("peaks", Look::Dashed, used(highest)),
        ];
        let is_full = |ClusterSample { usage, capacity }: &ClusterSample| {
            usage.get(kind) > 0 && usage.get(kind) as f64 >= FULL * capacity.get(kind) as f64
        };
        let (marks, window) = (("full", &*marks(series, results, is_full)), window(results));
        let chart = TimeChart { title, unit, window, end: results.simulated, lines, ceiling: f64::INFINITY, marks };
        Ok((chart.render()?, when_full(chart.spells())))
    };
    let kinds = [("Memory", Resources::MEMORY, Unit::Megabytes), ("Vcores", Resources::VCORES, Unit::Count)];
    kinds.into_iter().map(chart).collect()
}

fn when_full(mut spells: Vec<Range<Millis>>) -> String {
    if spells.is_empty() {
        return "No full spell.".to_owned();
    }
    let total = duration(spells.iter().map(|spell| spell.end - spell.start).sum());
    let others = spells.len().saturating_sub(MOST_SPELLS_NAMED);
    spells.sort_by_key(|spell| Reverse(spell.end - spell.start));
    spells.truncate(MOST_SPELLS_NAMED);
    spells.sort_by_key(|spell| spell.start);
    let named = spells.iter().map(|spell| format!("{} to {}", duration(spell.start), duration(spell.end)));
    let parts: Vec<String> = named.chain((others > 0).then(|| format!("and {} more", count(others)))).collect();
    format!("Full for {total} in all: {}.", parts.join(", "))
}

/// A queue's usage, share and demand: in vcores if it was given a share of them and used more of them.
pub(super) fn queue(queue: &QueueResult, results: &Results) -> io::Result<String> {
    let none = Series::default();
    let series = results.timeline.queues.get(&queue.name).unwrap_or(&none);
    let is_by_vcores = series.changes().iter().any(|(_, sample)| sample.fair_share.vcores() > 0)
        && queue.used.vcore_part_of(&results.offered) > queue.used.memory_part_of(&results.offered);
    let (kind, unit, noun) = match is_by_vcores {
        true => (Resources::VCORES, Unit::Count, "vcores"),
        false => (Resources::MEMORY, Unit::Megabytes, "memory"),
    };
    let capacities = results.timeline.cluster.changes().iter().map(|(_, sample)| sample.capacity.get(kind));
    // More demand than the cluster has would flatten the other lines.
    let ceiling = capacities.max().unwrap_or(0) as f64;
    let means =
        |pick: fn(&QueueSample) -> &Resources| windows(series, results, |sample| pick(sample).get(kind), average);
    let lines = &[
        Line("usage", Look::Area, means(|sample| &sample.usage)),
        Line("demand", Look::Solid, means(|sample| &sample.demand)),
        Line("fair share", Look::Dashed, means(|sample| &sample.fair_share)),
    ];
    let is_starved = |QueueSample { usage, fair_share, demand }: &QueueSample| {
        (usage.get(kind) as f64) < STARVED * fair_share.get(kind).min(demand.get(kind)) as f64
    };
    let (title, marks) =
        (&format!("{}, {noun}", shown(&queue.name)), ("starved", &*marks(series, results, is_starved)));
    TimeChart { title, unit, window: window(results), end: results.simulated, lines, ceiling, marks }.render()
}
