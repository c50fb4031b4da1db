//! The charts of a simulation.

use std::io;

use super::attempts::shown;
use super::chart::{Bars, Line, Look, Unit, bar_chart, line_chart};
use crate::explain::Cause;
use crate::model::{Millis, Resources};
use crate::report::causes::{is_routine_cause, mean};
use crate::sim::{Phase, QueueResult, QueueSample, Results, Series};

/// The causes that share each colour.
const FAMILIES: [&str; 8] = [
    "full cluster",
    "maxAMShare",
    "queue's maxRunningApps",
    "maxResources",
    "user's maxRunningApps",
    "nearly full nodes",
    "locality, node size and others",
    "heartbeats, ticks and the master's start",
];
const MOST_POINTS: u64 = 150;
/// Demand is drawn up to this many times the cluster, or it would flatten the other lines.
const MOST_DEMAND: f64 = 1.5;

pub(super) fn colour(cause: Option<Cause>) -> usize {
    match cause {
        Some(Cause::ClusterFull) => 0,
        Some(Cause::AmShare) => 1,
        Some(Cause::QueueMaxApps) => 2,
        Some(Cause::QueueMaxResources) => 3,
        Some(Cause::UserMaxApps) => 4,
        Some(Cause::NodesFull) => 5,
        _ if is_routine_cause(cause) => 7,
        _ => 6,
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

/// For each window, its start and what `reduce` makes of its samples.
fn windows<T: PartialEq>(
    series: &Series<T>,
    results: &Results,
    pick: impl Fn(&T) -> i64,
    reduce: fn(&[f64]) -> f64,
) -> Vec<(f64, f64)> {
    let (step, window) = (results.timeline.step, window(results));
    let sample = |place| series.at(place * step).map_or(0, &pick) as f64;
    let samples: Vec<f64> = (0..=results.simulated / step).map(sample).collect();
    let starts = (0..).map(|place: u64| (place * window) as f64);
    starts.zip(samples.chunks((window / step) as usize).map(reduce)).collect()
}

fn average(samples: &[f64]) -> f64 {
    samples.iter().sum::<f64>() / samples.len() as f64
}

fn highest(samples: &[f64]) -> f64 {
    samples.iter().copied().fold(0.0, f64::max)
}

/// Memory, then vcores.
pub(super) fn cluster(results: &Results) -> io::Result<Vec<String>> {
    let series = &results.timeline.cluster;
    let chart = |(title, kind, unit)| {
        let used = |reduce| windows(series, results, |sample| sample.usage.get(kind), reduce);
        let lines = [
            Line::new("in use", Look::Area, used(average)),
            Line::new("capacity", Look::Solid, windows(series, results, |sample| sample.capacity.get(kind), highest)),
            Line::new("peaks", Look::Dashed, used(highest)),
        ];
        line_chart(title, (Unit::Millis, unit), &lines.map(|line| line.stepped(results.simulated as f64)))
    };
    let kinds = [("Memory", Resources::MEMORY, Unit::Megabytes), ("Vcores", Resources::VCORES, Unit::Count)];
    kinds.into_iter().map(chart).collect()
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
    let ceiling = MOST_DEMAND * capacities.max().unwrap_or(0) as f64;
    let means =
        |pick: fn(&QueueSample) -> &Resources| windows(series, results, |sample| pick(sample).get(kind), average);
    let demand = means(|sample| &sample.demand);
    let is_cut = demand.iter().any(|&(_, amount)| amount > ceiling);
    let title = if is_cut { format!("demand, cut at {}", unit.label(ceiling)) } else { "demand".to_owned() };
    let lines = [
        Line::new("usage", Look::Area, means(|sample| &sample.usage)),
        Line::new(title, Look::Solid, demand.into_iter().map(|(time, amount)| (time, amount.min(ceiling)))),
        Line::new("fair share", Look::Dashed, means(|sample| &sample.fair_share)),
    ];
    let lines = lines.map(|line| line.stepped(results.simulated as f64));
    line_chart(&format!("{}, {noun}", shown(&queue.name)), (Unit::Millis, unit), &lines)
}
