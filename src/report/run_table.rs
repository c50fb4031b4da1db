//! A simulation's results for the terminal.

use std::io::{self, Write};

use super::grid::table;
use super::text::printable;
use super::units::{count, counted, duration, percent};
use super::{causes, replayed};
use crate::experiment::OverSeeds;
use crate::sim::{Ending, JobState, Phase, QueueResult, Results, Spread, Tally, Wait};

/// How many stuck or rejected jobs are named. The JSON and `jobs.csv` name all.
const MOST_NAMED: usize = 20;

/// How the jobs ended, what they used, and whether they were late.
pub(super) fn overview(results: &Results) -> Vec<String> {
    let Results { total, offered, .. } = results;
    let mut ends = format!("{} of {} finished", count(total.finished), counted(total.submitted, "job"));
    for (number, state) in [(total.rejected, JobState::Rejected), (total.stuck, JobState::Stuck)] {
        if number > 0 {
            ends += &format!(", {} {state}", count(number));
        }
    }
    let usual = [("memory", total.used.memory_part_of(offered)), ("vcores", total.used.vcore_part_of(offered))];
    let custom = total.custom_use(&results.custom_offered).map(|(name, _, part)| (name, part));
    let mut uses: Vec<String> =
        usual.into_iter().chain(custom).map(|(name, part)| format!("{} of the {name}", percent(part))).collect();
    let last = uses.pop().unwrap_or_default();
    let sentences = [
        format!("{ends}, in {} on {}.", duration(results.simulated), counted(offered.containers, "node")),
        format!("{} used {} and {last}.", counted(total.used.containers, "container"), uses.join(", ")),
    ];
    sentences.into_iter().chain(deadlines(results)).collect()
}

fn deadlines(results: &Results) -> Option<String> {
    let QueueResult { with_deadline, late, max_lateness, .. } = results.total;
    let all = format!("{} with a deadline", counted(with_deadline, "job"));
    let latest =
        results.jobs.iter().find(|job| job.is_late() && job.lateness().is_some_and(|time| Some(time) == max_lateness));
    match (late, latest) {
        _ if with_deadline == 0 => None,
        (0, _) => Some(format!("Late: none of {all}.")),
        (_, None) => Some(format!("Late: {} of {all}.", count(late))),
        (_, Some(job)) => Some(format!(
            "Late: {} of {all}; the worst is {}, by {}.",
            count(late),
            job.name,
            duration(max_lateness?.unsigned_abs())
        )),
    }
}

/// A sentence for each way in which containers were killed.
pub(super) fn kills(results: &Results) -> Vec<String> {
    let total = &results.total;
    let fates = [(total.preempted, "Preemption killed"), (total.lost, "Lost nodes and masters took")];
    let sentence = |(tally, fate): (Tally, &str)| {
        let part = percent(tally.memory_part_of(&total.used));
        format!("{fate} {}, wasting {part} of the memory used.", counted(tally.containers, "container"))
    };
    fates.into_iter().filter(|(tally, _)| tally.containers > 0).map(sentence).collect()
}

pub(crate) fn write(out: &mut dyn Write, results: &Results, over_seeds: Option<&OverSeeds>) -> io::Result<()> {
    for line in overview(results).into_iter().chain(kills(results)).chain(causes::longest(results)) {
        writeln!(out, "{}", printable(&line))?;
    }
    writeln!(out, "\n{}\n", table(queue_rows(results), 1))?;
    writeln!(out, "A wait lasts from submission to the first task. Memory and vcores are mean parts of the cluster.")?;
    writeln!(out, "`yarn-fair explain`, with the same inputs, says what would lift a wait.")?;
    if let Some(rows) = Some(replayed::rows(results)).filter(|rows| !rows.is_empty()) {
        writeln!(out, "\nObserved and simulated\n\n{}\n\n{}", table(rows, 1), replayed::LEGEND)?;
    }
    if let Some(OverSeeds { seeds, queues }) = over_seeds {
        writeln!(out, "\n{}\n\n{}", replayed::heading(seeds.len()), table(replayed::turnaround_rows(queues), 1))?;
    }

    name_jobs(out, results, JobState::Rejected, "Rejected:")?;
    let heading = match results.ending {
        Some(Ending::Livelock) => "Stuck, with containers killed over and over and no task finishing:".to_owned(),
        _ => format!("Stuck, with nothing left to happen after {}:", duration(results.simulated)),
    };
    name_jobs(out, results, JobState::Stuck, &heading)?;
    if results.total.stuck > 0 {
        writeln!(out, "No change was tried. `yarn-fair explain --app NAME` seeks edits with which a job finishes.")?;
    }
    Ok(())
}

fn queue_rows(results: &Results) -> Vec<Vec<String>> {
    let queues = || std::iter::once(&results.total).chain(&results.queues);
    let time = |spread: Option<Spread>, pick: fn(Spread) -> u64| spread.map(pick).map_or("-".to_owned(), duration);
    let total = &results.total;
    type Cell<'a> = &'a dyn Fn(&QueueResult) -> String;
    let columns: [(&str, bool, Cell); 13] = [
        ("queue", true, &|queue| queue.name.clone()),
        ("jobs", true, &|queue| count(queue.submitted)),
        ("stuck", total.stuck > 0, &|queue| count(queue.stuck)),
        ("late", total.with_deadline > 0, &|queue| count(queue.late)),
        ("wait p50", true, &|queue| time(queue.waiting_time, |wait| wait.p50)),
        ("wait p95", true, &|queue| time(queue.waiting_time, |wait| wait.p95)),
        ("wait max", true, &|queue| time(queue.waiting_time, |wait| wait.max)),
        ("wait cause", true, &|queue| Phase::Waiting.main(&queue.waits).map_or("-", Wait::code).to_owned()),
        ("run p50", true, &|queue| time(queue.execution_time, |run| run.p50)),
        ("memory", true, &|queue| percent(queue.used.memory_part_of(&results.offered))),
        ("vcores", true, &|queue| percent(queue.used.vcore_part_of(&results.offered))),
        ("preempted", total.preempted.containers > 0, &|queue| count(queue.preempted.containers)),
        ("lost", total.lost.containers > 0, &|queue| count(queue.lost.containers)),
    ];
    let shown = || columns.iter().filter(|(_, is_shown, _)| *is_shown);
    let titles = shown().map(|&(title, ..)| title.to_owned()).chain(results.custom_offered.keys().cloned());
    let row = |queue: &QueueResult| {
        let custom = queue.custom_use(&results.custom_offered).map(|(.., part)| percent(part));
        shown().map(|(.., cell)| cell(queue)).chain(custom).collect()
    };
    std::iter::once(titles.collect()).chain(queues().map(row)).collect()
}

fn name_jobs(out: &mut dyn Write, results: &Results, state: JobState, heading: &str) -> io::Result<()> {
    let mut jobs = results.jobs.iter().filter(|job| job.state == state);
    for (index, job) in jobs.by_ref().take(MOST_NAMED).enumerate() {
        if index == 0 {
            writeln!(out, "\n{heading}")?;
        }
        let line = format!("{} ({}): {}", job.name, job.queue, job.reason.as_deref().unwrap_or_default());
        writeln!(out, "  {}", printable(&line))?;
    }
    match jobs.count() {
        0 => Ok(()),
        more => writeln!(out, "  and {} more, which --json and --out name", count(more)),
    }
}
