//! A comparison for the terminal.

use std::io::{self, Write};

use crate::experiment::{Candidate, Change, Comparison, QueueChange, Sample, Verdict};
use crate::report::grid::table;
use crate::report::replayed;
use crate::report::text::printable;

pub(crate) fn write(out: &mut dyn Write, comparison: &Comparison) -> io::Result<()> {
    for candidate in &comparison.candidates {
        writeln!(out, "From {} to {}\n", printable(&comparison.baseline), printable(&candidate.name))?;
        writeln!(out, "{}\n", table(rows(candidate), 2))?;
        let alerts = candidate.alerts();
        if !alerts.is_empty() {
            writeln!(out, "{}\n", alerts.join("\n"))?;
        }
    }
    if comparison.candidates.len() > 1 {
        writeln!(out, "All jobs together\n\n{}\n", table(overview(comparison), 1))?;
    }
    if !comparison.observed.is_empty() {
        let rows = table(replayed::turnaround_rows(&comparison.observed), 1);
        writeln!(out, "The baseline's mean turnaround, beside what was observed\n\n{rows}\n")?;
    }
    if let Some(rows) = Some(comparison.goal_rows()).filter(|rows| !rows.is_empty()) {
        writeln!(out, "{}\n", table(rows, 2))?;
    }
    writeln!(out, "{}", comparison.method())?;
    for (index, line) in comparison.gate_lines().iter().enumerate() {
        writeln!(out, "{}{line}", if index == 0 { "\n" } else { "  " })?;
    }
    Ok(())
}

/// The titles, then the root's figures under the baseline and under each candidate.
fn overview(comparison: &Comparison) -> Vec<Vec<String>> {
    let columns = comparison.columns();
    let mut rows = vec![[""].into_iter().chain(columns.values().map(|figure| &*figure.title)).map(printable).collect()];
    let mut add = |name: &str, candidate: &Candidate, side: fn(&Change) -> Option<Sample>| {
        let changes = columns.keys().map(|&column| &candidate.queues[0].changes[column]);
        rows.push([printable(name)].into_iter().chain(changes.map(|change| change.side_text(side(change)))).collect());
    };
    add(&comparison.baseline, &comparison.candidates[0], |change| change.before);
    comparison.candidates.iter().for_each(|candidate| add(&candidate.name, candidate, |change| change.after));
    rows
}

/// The titles, then a few rows for each queue and each move. One in which nothing changed takes one.
pub(super) fn rows(candidate: &Candidate) -> Vec<Vec<String>> {
    let columns = candidate.columns();
    let titles = ["queue", ""].into_iter().chain(columns.iter().map(|(_, figure)| &*figure.title));
    let mut rows = vec![titles.map(printable).collect()];
    for (name, queue) in candidate.groups() {
        let mut add = |first: String, label: &str, cell: fn(&Change) -> String| {
            let cells: Vec<String> = columns.iter().map(|&(column, _)| cell(&queue.changes[column])).collect();
            if cells.iter().any(|cell| !cell.is_empty()) {
                rows.push([first, label.to_owned()].into_iter().chain(cells).collect());
            }
        };
        let is_same = queue.changes.iter().all(|change| change.verdict == Verdict::Same);
        add(printable(&name), if is_same { "same" } else { "before" }, |change| change.side_text(change.before));
        if !is_same {
            add(format!("  {}", fate(queue)), "after", |change| change.side_text(change.after));
            add(String::new(), "change", Change::difference_text);
            add(String::new(), "noise", Change::noise_text);
            add(String::new(), "verdict", |change| match change.verdict {
                Verdict::Same | Verdict::Noise => String::new(),
                verdict => verdict.name().to_owned(),
            });
        }
    }
    rows
}

/// The verdict is on times and on jobs that fail. The words also own to any figure that goes against it.
pub(super) fn fate(queue: &QueueChange) -> &'static str {
    match (queue.verdict, queue.has(Verdict::Gain), queue.has(Verdict::Loss)) {
        (Verdict::Gain, _, true) => "gains overall",
        (Verdict::Gain, ..) => "gains",
        (Verdict::Loss, true, _) => "loses overall",
        (Verdict::Loss, ..) => "loses",
        (Verdict::Mixed, ..) => "gains and loses",
        (Verdict::Differs, ..) => "other jobs",
        (_, _, true) => "more preempted",
        (_, true, _) => "less preempted",
        (Verdict::Noise, ..) => "within noise",
        (Verdict::Same, ..) => "same times",
    }
}
