//! `report.html` of a simulation.

use std::cmp::Reverse;
use std::io::{self, Write};

use askama::Template;

use super::answer::Answer;
use super::attempts::{SCRIPT, shown};
use super::{entitlement, figures, jobs, page};
use crate::experiment::{Advice, OverSeeds};
use crate::report::advice::NOT_TRIED;
use crate::report::units::{count, counted, duration, percent};
use crate::report::{causes, replayed, run_table};
use crate::sim::{Details, Phase, QueueResult, Results, Simulation, Spread};

/// Of the queues that waited longest, so many are drawn and so many are in the table.
const MOST_CHARTED: usize = 24;
const MOST_LISTED: usize = 200;
const MOST_NOTES: usize = 100;

#[derive(Template)]
#[template(path = "run.html")]
struct Report {
    overview: Vec<String>,
    answer: Answer,
    observed: Vec<Vec<String>>,
    over_seeds: Option<(String, Vec<Vec<String>>)>,
    causes: Vec<String>,
    cluster: Vec<(String, String)>,
    entitlement: entitlement::Section,
    queues: Vec<String>,
    rows: Vec<Row>,
    kills: Vec<String>,
    killed: Vec<(String, [String; 4])>,
    has_stuck: bool,
    notes: Vec<String>,
    attempts: String,
}

struct Row {
    queue: String,
    mean: String,
    cause: String,
    figures: Vec<String>,
}

/// The results must be of this simulation, and have details.
pub(crate) fn write(
    out: &mut dyn Write,
    simulation: &Simulation,
    results: &Results,
    over_seeds: Option<&OverSeeds>,
    advice: &[Advice],
    notes: &[String],
) -> io::Result<()> {
    let settings = simulation.scheduler().config().settings();
    let details = results.details.as_ref().ok_or(io::ErrorKind::InvalidInput)?;
    let (answer, leaves) = (Answer::new(results, advice), causes::leaves_by_wait(results));
    let charted = &leaves[..leaves.len().min(MOST_CHARTED)];
    let points = answer.cards.iter().flat_map(|card| &card.points);
    let examples: Vec<usize> =
        points.flat_map(|point| &point.example).chain(&answer.rejection).map(|example| example.job).collect();
    let attempts = jobs::attempts(results, details, &examples);

    let mut kills = run_table::kills(results);
    if results.total.preempted.containers == 0 {
        let why =
            if settings.preemption.is_some() { "Preemption is on, and killed nothing." } else { "Preemption is off." };
        kills.insert(0, why.to_owned());
    }
    let notes = notes.iter().take(MOST_NOTES).map(|note| shown(note));
    let report = Report {
        overview: run_table::overview(results),
        answer,
        observed: listed(replayed::rows(results)),
        over_seeds: over_seeds
            .map(|over| (replayed::heading(over.seeds.len()), listed(replayed::turnaround_rows(&over.queues)))),
        causes: vec![
            figures::causes("Mean wait, from submission to the first task", Phase::Waiting, charted)?,
            figures::causes("Mean time after that with requests pending", Phase::Pending, charted)?,
        ],
        cluster: figures::cluster(results)?,
        entitlement: entitlement::Section::new(results)?,
        queues: charted.iter().map(|queue| figures::queue(queue, results)).collect::<io::Result<_>>()?,
        rows: leaves.iter().copied().take(MOST_LISTED).chain([&results.total]).map(row).collect(),
        kills,
        killed: killed(&leaves),
        has_stuck: results.total.stuck > 0,
        notes: notes.chain(summarised(results, details, leaves.len(), attempts.len(), advice.len())).collect(),
        attempts: attempts.render(&jobs::COLUMNS, &jobs::CONTAINER_COLUMNS, None)?,
    };
    page::write(out, &format!("Simulation: {}", report.answer.headline), &report, SCRIPT)
}

fn listed(rows: Vec<Vec<String>>) -> Vec<Vec<String>> {
    rows.iter().take(MOST_LISTED).map(|row| row.iter().map(|cell| shown(cell)).collect()).collect()
}

fn row(queue: &QueueResult) -> Row {
    let times = queue.waiting_time.map(|Spread { mean, p50, p95, p99, max }| [mean, p50, p95, p99, max].map(duration));
    let [mean, percentiles @ ..] = times.unwrap_or(["-"; 5].map(String::from));
    let cause = Phase::Waiting.main(&queue.waits).map(|main| {
        format!("{} ({})", causes::name_within(main, queue), percent(causes::part(main, &queue.waits, Phase::Waiting)))
    });
    Row {
        queue: shown(&queue.name),
        mean,
        figures: [count(queue.submitted)].into_iter().chain(percentiles).collect(),
        cause: shown(cause.as_deref().unwrap_or("-")),
    }
}

/// The queues that lost work, worst first: the containers and the part of their memory-time, by fate.
fn killed(leaves: &[&QueueResult]) -> Vec<(String, [String; 4])> {
    let mut hit = leaves.to_vec();
    hit.retain(|queue| queue.preempted.containers > 0 || queue.lost.containers > 0);
    hit.sort_by_key(|queue| Reverse(queue.preempted.memory_mb_ms.saturating_add(queue.lost.memory_mb_ms)));
    let row = |QueueResult { name, used, preempted, lost, .. }: &QueueResult| {
        let [preempted_part, lost_part] = [preempted, lost].map(|tally| percent(tally.memory_part_of(used)));
        (shown(name), [count(preempted.containers), preempted_part, count(lost.containers), lost_part])
    };
    hit.into_iter().take(MOST_LISTED).map(row).collect()
}

/// What the report leaves out, or shows in part.
fn summarised(results: &Results, details: &Details, leaves: usize, listed: usize, advised: usize) -> Vec<String> {
    let (jobs, most) = (results.jobs.len(), details.most_containers);
    let is_cut = results.jobs.iter().any(|job| job.used.containers > most as u64);
    let queues = |what, most| format!("{what} the {most} of {} queues that waited longest.", count(leaves));
    let sentences = [
        (advised == 0, NOT_TRIED.to_owned()),
        (
            advised > 0,
            format!(
                "Changes were tried for the first {}, each by itself and from the start of the run. \
                 `yarn-fair explain --app` tries them for one job.",
                counted(advised, "queue")
            ),
        ),
        (
            true,
            format!(
                "Charts over time show means over {}, of samples taken every {}.",
                duration(figures::window(results)),
                duration(results.timeline.step)
            ),
        ),
        (leaves > MOST_CHARTED, queues("Charts show", MOST_CHARTED)),
        (leaves > MOST_LISTED, queues("The table of waits shows", MOST_LISTED) + " queues.csv has all."),
        (
            listed < jobs,
            format!(
                "The job table has the {} of {} jobs that were held longest. jobs.csv has all.",
                count(listed),
                count(jobs)
            ),
        ),
        (is_cut, format!("An attempt view lists a job's first {}, and counts the rest.", counted(most, "container"))),
        (
            details.least_explained > 0,
            format!(
                "Requests are explained where one cause held them for {} or more.",
                duration(details.least_explained)
            ),
        ),
    ];
    sentences.into_iter().filter_map(|(applies, sentence)| applies.then_some(sentence)).collect()
}
