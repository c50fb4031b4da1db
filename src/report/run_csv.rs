//! `jobs.csv` and `queues.csv`. `docs/simulation.md` defines the columns.

use std::collections::BTreeMap;
use std::io::{self, Write};

use super::text::printable;
use super::{causes, entitlement};
use crate::sim::{JobResult, Phase, QueueResult, Replayed, Results, Spread, Tally, Wait};

/// Users' text as a cell that no spreadsheet takes for a formula.
pub(crate) fn text_cell(text: &str) -> String {
    let text = printable(text);
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text }
}

pub(crate) fn write_jobs(out: &mut dyn Write, results: &Results) -> io::Result<()> {
    let mut csv = csv::Writer::from_writer(out);
    let titles = [
        "job",
        "queue",
        "user",
        "state",
        "submission_time",
        "master_start_time",
        "starting_time",
        "finish_time",
        "waiting_time",
        "execution_time",
        "turnaround_time",
        "attempts",
    ];
    let last_titles = ["node_local", "rack_local", "reason"].map(String::from);
    let titles = titles.map(String::from).into_iter().chain(tally_titles()).chain(last_titles).chain(cause_titles());
    let later_titles = ["deadline", "lateness", "name", "observed_turnaround_time", "observed_waiting_time"];
    let custom_titles = results.custom_offered.keys().map(|name| text_cell(&format!("{name}_seconds")));
    csv.write_record(titles.chain(later_titles.map(String::from)).chain(custom_titles))?;
    for job in &results.jobs {
        csv.write_record(job_cells(job, &results.custom_offered))?;
    }
    csv.flush()
}

fn job_cells(job: &JobResult, custom_offered: &BTreeMap<String, u128>) -> Vec<String> {
    let mut cells = vec![text_cell(&job.name), text_cell(&job.queue), text_cell(&job.user), job.state.to_string()];
    cells.extend([Some(job.submitted), job.master_started, job.first_task_started, job.finished].map(time_cell));
    cells.extend([job.waiting_time(), job.execution_time(), job.turnaround_time()].map(time_cell));
    cells.push(job.attempts.to_string());
    cells.extend(tally_cells([job.used, job.preempted, job.lost]));
    cells.extend([job.node_local, job.rack_local].map(|count| count.to_string()));
    cells.push(text_cell(job.reason.as_deref().unwrap_or_default()));
    cells.extend(cause_cells(&job.waits));
    cells.extend([time_cell(job.deadline), time_cell(job.lateness())]);
    cells.push(text_cell(job.label.as_deref().unwrap_or_default()));
    let observed = job.observed.as_ref().map(|observed| [observed.turnaround_time, observed.waiting_time]);
    cells.extend(observed.unwrap_or_default().map(time_cell));
    cells.extend(custom_offered.keys().map(|name| seconds(job.custom_used.get(name).copied().unwrap_or(0))));
    cells
}

pub(crate) fn write_queues(out: &mut dyn Write, results: &Results) -> io::Result<()> {
    let mut csv = csv::Writer::from_writer(out);
    csv.write_record(queue_titles(&results.offered, &results.custom_offered))?;
    for queue in std::iter::once(&results.total).chain(&results.queues) {
        csv.write_record(queue_cells(queue, &results.offered, &results.custom_offered))?;
    }
    csv.flush()
}

pub(super) fn queue_titles(offered: &Tally, custom_offered: &BTreeMap<String, u128>) -> Vec<String> {
    let mut titles = Vec::from(["queue", "submitted", "finished", "rejected", "stuck"].map(String::from));
    for time in ["waiting_time", "execution_time", "turnaround_time"] {
        titles.extend(["mean", "p50", "p95", "p99", "max"].map(|figure| format!("{time}_{figure}")));
    }
    titles
        .extend(["memory_use", "vcore_use"].map(String::from).into_iter().chain(tally_titles()).chain(cause_titles()));
    titles.extend(["with_deadline", "late", "lateness_max"].map(String::from));
    titles.extend(OBSERVED_TITLES.map(String::from));
    titles.extend(
        custom_offered.keys().flat_map(|name| ["seconds", "use"].map(|figure| text_cell(&format!("{name}_{figure}")))),
    );
    titles.extend(entitlement::queue_titles(&entitlement::resources(offered, custom_offered)));
    titles
}

pub(super) fn queue_cells(
    queue: &QueueResult,
    offered: &Tally,
    custom_offered: &BTreeMap<String, u128>,
) -> Vec<String> {
    let mut cells = vec![text_cell(&queue.name)];
    cells.extend([queue.submitted, queue.finished, queue.rejected, queue.stuck].map(|count| count.to_string()));
    for spread in [queue.waiting_time, queue.execution_time, queue.turnaround_time] {
        let figures = spread.map(|Spread { mean, p50, p95, p99, max }| [mean, p50, p95, p99, max].map(Some));
        cells.extend(figures.unwrap_or_default().map(time_cell));
    }
    cells.extend([queue.used.memory_part_of(offered), queue.used.vcore_part_of(offered)].map(part_cell));
    cells.extend(tally_cells([queue.used, queue.preempted, queue.lost]));
    cells.extend(cause_cells(&queue.waits));
    cells.extend([queue.with_deadline.to_string(), queue.late.to_string(), time_cell(queue.max_lateness)]);
    cells.extend(queue.replayed.as_ref().map(observed_figures).unwrap_or_default().map(time_cell));
    cells.extend(queue.custom_use(custom_offered).flat_map(|(_, used, part)| [seconds(used), part_cell(part)]));
    cells.extend(entitlement::queue_cells(&queue.entitlement, &entitlement::resources(offered, custom_offered)));
    cells
}

const OBSERVED_TITLES: [&str; 9] = [
    "observed_jobs",
    "observed_turnaround_time_mean",
    "replayed_turnaround_time_mean",
    "turnaround_error_p50",
    "turnaround_error_p95",
    "observed_waiting_time_mean",
    "replayed_waiting_time_mean",
    "observed_preempted_containers",
    "replayed_preempted_containers",
];

fn observed_figures(&Replayed { jobs, turnaround_time, waiting_time, preempted, .. }: &Replayed) -> [Option<u64>; 9] {
    [
        Some(jobs as u64),
        turnaround_time.map(|times| times.observed.mean),
        turnaround_time.map(|times| times.simulated.mean),
        turnaround_time.map(|times| times.error.p50),
        turnaround_time.map(|times| times.error.p95),
        waiting_time.map(|times| times.observed.mean),
        waiting_time.map(|times| times.simulated.mean),
        preempted.map(|kills| kills.observed),
        preempted.map(|kills| kills.simulated),
    ]
}

fn cause_titles() -> impl Iterator<Item = String> {
    let titles = |phase| ["cause", "cause_queue", "cause_part"].map(|figure| format!("{phase}_{figure}"));
    titles("waiting").into_iter().chain(["pending_time".to_owned()]).chain(titles("pending"))
}

fn cause_cells(waits: &[Wait]) -> impl Iterator<Item = String> {
    let cells = |phase: Phase| {
        let describe = |main: &Wait| {
            let queue = text_cell(main.queue.as_deref().unwrap_or_default());
            [main.code().to_owned(), queue, part_cell(causes::part(main, waits, phase))]
        };
        phase.main(waits).map(describe).unwrap_or_default()
    };
    cells(Phase::Waiting).into_iter().chain([Phase::Pending.total(waits).to_string()]).chain(cells(Phase::Pending))
}

pub(super) fn part_cell(part: f64) -> String {
    format!("{part:.6}")
}

pub(super) fn time_cell(time: Option<impl ToString>) -> String {
    time.map(|time| time.to_string()).unwrap_or_default()
}

fn tally_titles() -> impl Iterator<Item = String> {
    let titles = |fate| ["containers", "memory_mb_seconds", "vcore_seconds"].map(|figure| format!("{fate}{figure}"));
    ["", "preempted_", "lost_"].into_iter().flat_map(titles)
}

fn tally_cells(tallies: [Tally; 3]) -> impl Iterator<Item = String> {
    tallies
        .into_iter()
        .flat_map(move |tally| [tally.containers.to_string(), seconds(tally.memory_mb_ms), seconds(tally.vcore_ms)])
}

pub(super) fn seconds(millis: u128) -> String {
    format!("{}.{:03}", millis / 1_000, millis % 1_000)
}
