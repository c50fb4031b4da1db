//! What was observed on a real cluster, beside what was simulated: the rows of tables, and JSON.

use serde_json::{Map, Value, json};

use super::units::{count, counted, duration};
use crate::experiment::{OverSeeds, Turnaround};
use crate::sim::{QueueResult, Replayed, Results, SideBySide};

pub(super) const LEGEND: &str = "Times are means over the jobs that finished both on the cluster and in the simulation. \
                                 A job's error is the gap between its two turnarounds.";

/// The titles and a row for each queue, or nothing if no job was seen to finish on a real cluster.
pub(super) fn rows(results: &Results) -> Vec<Vec<String>> {
    let Some(total) = results.total.replayed.as_ref().filter(|total| total.jobs + total.failed > 0) else {
        return Vec::new();
    };
    let has_waits = total.waiting_time.is_some();
    let has_kills = total.preempted.is_some_and(|kills| kills.observed > 0 || kills.simulated > 0);
    let time =
        |times: Option<SideBySide>, pick: fn(SideBySide) -> u64| times.map(pick).map_or("-".to_owned(), duration);
    type Cell<'a> = &'a dyn Fn(&QueueResult, &Replayed) -> String;
    let columns: [(&str, bool, Cell); 12] = [
        ("queue", true, &|queue, _| queue.name.clone()),
        ("jobs", true, &|_, both| count(both.jobs)),
        ("failed here", total.failed > 0, &|_, both| count(both.failed)),
        ("observed turnaround", true, &|_, both| time(both.turnaround_time, |times| times.observed.mean)),
        ("simulated", true, &|_, both| time(both.turnaround_time, |times| times.simulated.mean)),
        ("miss", true, &|_, both| {
            both.turnaround_time
                .map_or("-".to_owned(), |times| miss(times.observed.mean as f64, times.simulated.mean as f64))
        }),
        ("error p50", true, &|_, both| time(both.turnaround_time, |times| times.error.p50)),
        ("error p95", true, &|_, both| time(both.turnaround_time, |times| times.error.p95)),
        ("observed wait", has_waits, &|_, both| time(both.waiting_time, |times| times.observed.mean)),
        ("simulated", has_waits, &|_, both| time(both.waiting_time, |times| times.simulated.mean)),
        ("observed kills", has_kills, &|_, both| both.preempted.map_or("-".to_owned(), |kills| count(kills.observed))),
        ("simulated", has_kills, &|_, both| both.preempted.map_or("-".to_owned(), |kills| count(kills.simulated))),
    ];
    let shown = || columns.iter().filter(|(_, is_shown, _)| *is_shown);
    let queues = std::iter::once(&results.total).chain(&results.queues);
    let rows = queues.filter_map(|queue| {
        let both = queue.replayed.as_ref()?;
        Some(shown().map(|(.., cell)| cell(queue, both)).collect())
    });
    std::iter::once(shown().map(|&(title, ..)| title.to_owned()).collect()).chain(rows).collect()
}

pub(super) fn heading(seeds: usize) -> String {
    format!("Mean turnaround over {}", counted(seeds, "seed"))
}

/// The titles and a row for each queue.
pub(super) fn turnaround_rows(queues: &[Turnaround]) -> Vec<Vec<String>> {
    let width = if queues.iter().any(|queue| queue.observed.is_some()) { 6 } else { 4 };
    let titles = ["queue", "simulated", "least", "most", "observed", "miss"].map(String::from);
    let row = |Turnaround { queue, observed, simulated }: &Turnaround| {
        let [mean, min, max] = [simulated.mean, simulated.min, simulated.max].map(|time| duration(time as u64));
        let beside = observed.map(|observed| [duration(observed as u64), miss(observed, simulated.mean)]);
        let [observed, miss] = beside.unwrap_or(["-"; 2].map(String::from));
        [queue.clone(), mean, min, max, observed, miss]
    };
    std::iter::once(titles).chain(queues.iter().map(row)).map(|row| row[..width].to_vec()).collect()
}

fn miss(observed: f64, simulated: f64) -> String {
    format!("{:+.1}%", (simulated - observed) / observed.max(1.0) * 100.0)
}

pub(super) fn to_json(both: &Replayed) -> Value {
    json!({
        "evidence": both.evidence,
        "jobs": both.jobs,
        "failed": both.failed,
        "turnaround_time_ms": both.turnaround_time,
        "waiting_time_ms": both.waiting_time,
        "preempted_containers": both.preempted,
    })
}

pub(super) fn turnarounds_to_json(queues: &[Turnaround]) -> Value {
    let entry = |Turnaround { queue, observed, simulated }: &Turnaround| {
        let simulated = json!({"mean": simulated.mean.round(), "min": simulated.min, "max": simulated.max});
        (queue.clone(), json!({"observed": observed.map(f64::round), "simulated": simulated}))
    };
    queues.iter().map(entry).collect::<Map<_, _>>().into()
}

pub(super) fn seeds_to_json(over: &OverSeeds) -> Value {
    json!({"seeds": over.seeds, "turnaround_time_mean_ms": turnarounds_to_json(&over.queues)})
}
