//! The charts of a simulation.

use std::io;

use super::attempts::shown;
use super::chart::{Bars, Line, Look, Unit, bar_chart, line_chart};
use crate::model::{Millis, Resources};
use crate::report::causes::mean;
use crate::scheduler::explain::Cause;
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
        None | Some(Cause::DemandNotSeen | Cause::AwaitingHeartbeat) => 7,
        Some(_) => 6,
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

fn line<T: PartialEq>(name: &str, look: Look, series: &Series<T>, results: &Results, pick: impl Fn(&T) -> f64) -> Line {
    let step = results.timeline.step;
    let times: Vec<Millis> = (0..=results.simulated / step).map(|place| place * step).collect();
    let mean = |times: &[Millis]| {
        let sum: f64 = times.iter().filter_map(|&time| series.at(time)).map(&pick).sum();
        (times[0] as f64, sum / times.len() as f64)
    };
    Line::new(name, look, times.chunks((window(results) / step) as usize).map(mean)).stepped(results.simulated as f64)
}

/// Memory, then vcores.
pub(super) fn cluster(results: &Results) -> io::Result<Vec<String>> {
    let series = &results.timeline.cluster;
    let chart = |(title, kind, unit)| {
        let used = line("in use", Look::Area, series, results, |sample| sample.usage.get(kind) as f64);
        let offered = line("capacity", Look::Solid, series, results, |sample| sample.capacity.get(kind) as f64);
        line_chart(title, (Unit::Millis, unit), &[used, offered])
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
    let is_cut = series.changes().iter().any(|(_, sample)| sample.demand.get(kind) as f64 > ceiling);
    let draw = |name, look, pick: fn(&QueueSample) -> &Resources| {
        line(name, look, series, results, |sample| (pick(sample).get(kind) as f64).min(ceiling))
    };
    let demand = if is_cut { format!("demand, cut at {}", unit.label(ceiling)) } else { "demand".to_owned() };
    let lines = [
        draw("usage", Look::Area, |sample| &sample.usage),
        draw(&demand, Look::Solid, |sample| &sample.demand),
        draw("fair share", Look::Dashed, |sample| &sample.fair_share),
    ];
    line_chart(&format!("{}, {noun}", shown(&queue.name)), (Unit::Millis, unit), &lines)
}
