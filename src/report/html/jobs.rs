//! A simulation's jobs as attempts.

use std::cmp::Reverse;

use super::attempts::{Attempt, Attempts, Cell, Column};
use crate::report::causes;
use crate::report::units::duration;
use crate::sim::{Details, Fate, JobResult, JobState, Phase, Results};

/// A narrow screen shows the first three.
pub(super) const COLUMNS: [Column; 11] = [
    ("Job", "text"),
    ("Wait", "time"),
    ("Cause", "choice"),
    ("Queue", "choice"),
    ("User", "text"),
    ("State", "choice"),
    ("Submitted", "time"),
    ("Run", "time"),
    ("Pending", "time"),
    ("Containers", "count"),
    ("Preempted", "count"),
];

pub(super) const CONTAINER_COLUMNS: [Column; 7] = [
    ("Number", "count"),
    ("Runs", "text"),
    ("Node", "text"),
    ("Size", "text"),
    ("Granted at", "time"),
    ("Held for", "time"),
    ("Outcome", "text"),
];

/// As many as fit: those of `first`, the stuck, the rejected, and then those that were held longest.
pub(super) fn attempts(results: &Results, details: &Details, first: &[usize]) -> Attempts {
    let mut order: Vec<usize> = (0..results.jobs.len()).collect();
    order.sort_by_cached_key(|index| {
        let JobResult { state, waits, .. } = &results.jobs[*index];
        let held = Phase::Waiting.total(waits).saturating_add(Phase::Pending.total(waits));
        Reverse((first.contains(index), *state == JobState::Stuck, *state == JobState::Rejected, held))
    });
    let unexplained = match details.least_explained {
        0 => "It never had a request outstanding.".to_owned(),
        least => format!("In a run this large, only waits of {} or more for one cause are explained.", duration(least)),
    };
    let mut attempts = Attempts::default();
    for index in order {
        if attempts.is_full() {
            break;
        }
        let (row, job) = (&results.jobs[index], &details.jobs[index]);
        let (state, sizes) =
            (row.state.to_string(), Vec::from_iter(job.containers.iter().map(|held| details.names.spell(&held.size))));
        let containers = job.containers.iter().zip(&sizes).map(|(held, size)| {
            vec![
                Cell::Number(Some(held.number.into())),
                Cell::Text(if held.is_master { "master" } else { "task" }),
                Cell::Text(&held.node),
                Cell::Text(size),
                Cell::Number(Some(held.started)),
                Cell::Number(held.ended.map(|(end, _)| end - held.started)),
                Cell::Text(held.ended.map_or("running", |(_, fate)| outcome(fate))),
            ]
        });
        let restarts = format!("It took {} attempts, which this view shows together.", row.attempts);
        let reason = row.reason.as_ref().map(|reason| format!("It is {state}: {reason}."));
        let observed = row.observed.as_ref().and_then(|observed| observed.turnaround_time).map(|observed| {
            let here = row.turnaround_time().map(|time| format!(", and here {}", duration(time))).unwrap_or_default();
            format!("On the real cluster it took {}{here}.", duration(observed))
        });
        let moments = [(Phase::Waiting, "before its first task"), (Phase::Pending, "after its first task")];
        let explanations = moments.into_iter().filter_map(|(phase, when)| {
            job.explanation(phase).map(|explanation| (when, Some(explanation.time_ms), explanation))
        });
        let main_causes = [Phase::Waiting, Phase::Pending].into_iter().filter_map(|phase| phase.main(&row.waits));
        attempts.push(&Attempt {
            number: index + 1,
            cells: cells(row, &state),
            label: row.label.as_deref().unwrap_or_default(),
            keywords: main_causes.flat_map(|wait| [causes::short_name(wait), wait.code()]).collect(),
            is_stuck: row.state == JobState::Stuck,
            remarks: reason
                .as_deref()
                .into_iter()
                .chain((row.attempts > 1).then_some(&*restarts))
                .chain(observed.as_deref())
                .collect(),
            waits: &row.waits,
            explanations: explanations.collect(),
            unexplained: if row.attempts == 0 { "It made no request." } else { &unexplained },
            containers: containers.collect(),
            container_count: row.used.containers,
        });
    }
    attempts
}

fn cells<'a>(row: &'a JobResult, state: &'a str) -> Vec<Cell<'a>> {
    let (is_stuck, has_started) = (row.state == JobState::Stuck, row.first_task_started.is_some());
    // What matters of a stuck job is the wait that does not end.
    let phase = if is_stuck && has_started { Phase::Pending } else { Phase::Waiting };
    vec![
        Cell::Text(&row.name),
        if is_stuck { Cell::AtLeast(phase.total(&row.waits)) } else { Cell::Number(row.waiting_time()) },
        Cell::Text(phase.main(&row.waits).map_or("-", causes::short_name)),
        Cell::Text(&row.queue),
        Cell::Text(&row.user),
        Cell::Text(state),
        Cell::Number(Some(row.submitted)),
        Cell::Number(row.execution_time()),
        Cell::Number(row.first_task_started.map(|_| Phase::Pending.total(&row.waits))),
        Cell::Number(Some(row.used.containers)),
        Cell::Number(Some(row.preempted.containers)),
    ]
}

pub(super) fn outcome(fate: Fate) -> &'static str {
    match fate {
        Fate::Finished => "finished",
        Fate::Preempted => "preempted",
        Fate::Lost => "lost",
    }
}
