//! A comparison as one page with charts.

use std::collections::BTreeMap;
use std::io::{self, Write};

use askama::Template;

use super::ranking::{self, Group};
use super::table;
use crate::config::names;
use crate::experiment::{Candidate, Change, Comparison, Figure, Kind, Verdict};
use crate::formats::Severity;
use crate::report::html::chart::{Bars, Unit, bar_chart};
use crate::report::html::page;
use crate::report::replayed;
use crate::report::text::{printable, printable_rows};

#[derive(Template)]
#[template(path = "compare.html")]
struct Body {
    verdict: String,
    baseline: String,
    method: String,
    gate: Vec<String>,
    goals: Vec<Vec<String>>,
    sections: Vec<Section>,
    charts: Vec<String>,
    notes: Vec<String>,
    warnings: Vec<String>,
    observed: Vec<Vec<String>>,
}

struct Section {
    file: String,
    verdict: String,
    alerts: Vec<String>,
    cards: Vec<Card>,
    rows: Vec<Vec<String>>,
}

/// A queue that gains or loses, and each figure that says so, with its class.
struct Card {
    queue: String,
    fate: &'static str,
    colour: &'static str,
    lines: Vec<(&'static str, String)>,
}

pub(crate) fn write(out: &mut dyn Write, comparison: &Comparison) -> io::Result<()> {
    let charts = comparison.columns().into_iter().map(|(column, figure)| chart(comparison, column, figure));
    let body = Body {
        verdict: printable(&ranking::verdict_on_all(&comparison.candidates)),
        baseline: printable(&comparison.baseline),
        method: comparison.method(),
        gate: comparison.gate_lines(),
        goals: comparison.goal_rows(),
        sections: ranking::worst_first(&comparison.candidates).into_iter().map(section).collect(),
        charts: charts.collect::<io::Result<_>>()?,
        notes: comparison.diagnostics.texts(Severity::Note).map(printable).collect(),
        warnings: comparison.diagnostics.texts(Severity::Warning).map(printable).collect(),
        observed: printable_rows(replayed::turnaround_rows(&comparison.observed)),
    };
    let files: Vec<&str> = body.sections.iter().map(|section| &*section.file).collect();
    page::write(out, &format!("{} against {}", files.join(", "), body.baseline), &body, "")
}

fn section(candidate: &Candidate) -> Section {
    let moves = candidate.groups().skip(candidate.queues.len());
    let moves = moves.filter_map(|(label, jobs)| Some((Group::of(jobs)?, label, jobs)));
    let queues = ranking::queues(candidate).into_iter().map(|(group, queue)| (group, queue.name.clone(), queue));
    let cards = moves.chain(queues).map(|(group, label, queue)| {
        let line = |change: &Change| match change.verdict {
            Verdict::Loss => ("bad", change.sentence()),
            Verdict::Gain => ("good", change.sentence()),
            _ => ("", change.sentence()),
        };
        let lines =
            group.verdicts().into_iter().flat_map(|verdict| ranking::figures(queue, verdict)).map(line).collect();
        let colour = match group {
            Group::Loses => "c4",
            Group::LosesInPart => "c1",
            Group::Differs => "c7",
            Group::Gains => "c2",
        };
        Card { queue: printable(&label), fate: table::fate(queue), colour, lines }
    });
    Section {
        file: printable(&candidate.name),
        verdict: printable(&ranking::verdict(candidate)),
        alerts: candidate.alerts(),
        cards: cards.collect(),
        rows: table::rows(candidate),
    }
}

/// One figure by queue and file.
fn chart(comparison: &Comparison, column: usize, figure: &Figure) -> io::Result<String> {
    let candidates = &comparison.candidates;
    let (unit, scale, suffix) = match figure.kind {
        Kind::Time => (Unit::Millis, 1.0, ""),
        Kind::Use => (Unit::Part, 1.0, ", part of the cluster"),
        Kind::Waste => (Unit::Megabytes, 3_600.0, " work, as memory held for an hour"),
        Kind::Jobs | Kind::Failures | Kind::Late => (Unit::Count, 1.0, " jobs"),
    };
    let mut rows = BTreeMap::<&str, Vec<Option<f64>>>::new();
    for (index, candidate) in candidates.iter().enumerate() {
        for queue in &candidate.queues {
            let row = rows.entry(&queue.name).or_insert_with(|| vec![None; candidates.len() + 1]);
            let change = &queue.changes[column];
            [row[0], row[index + 1]] = [change.before, change.after].map(|side| side.map(|side| side.mean / scale));
        }
    }
    let mut rows = Vec::from_iter(rows);
    rows.sort_by(|(one, _), (other, _)| names::tree_order(one, other));
    let rows: Vec<_> = rows.into_iter().map(|(name, values)| (printable(name), values)).collect();
    let files = std::iter::once(&comparison.baseline).chain(candidates.iter().map(|candidate| &candidate.name));
    let files: Vec<String> = files.map(|file| printable(file)).collect();
    bar_chart(&format!("{}{suffix}", printable(&figure.title)), unit, Bars::Grouped, &files, &rows)
}
