//! The results of a sweep's cases, joined in one table.

use std::collections::BTreeMap;
use std::io::{self, Write};

use super::run_csv::{queue_cells, queue_titles, text_cell};
use crate::experiment::{Axis, CaseResult, Grid, Knob};

/// Each distinct note of these cases once, with the first case that it is about.
pub(crate) fn notes(grid: &Grid, results: &[CaseResult]) -> Vec<String> {
    let mut seen: BTreeMap<&str, (usize, usize)> = BTreeMap::new();
    for CaseResult { case, figures, .. } in results {
        figures.notes.iter().for_each(|note| seen.entry(note).or_insert((*case, 0)).1 += 1);
    }
    let mut seen = Vec::from_iter(seen);
    seen.sort_by_key(|&(_, (first, _))| first);
    seen.into_iter().map(|(note, (first, count))| format!("in {}, {note}", grid.describe_some(first, count))).collect()
}

/// One row for each queue of each case.
pub(crate) fn write_csv(out: &mut dyn Write, grid: &Grid, results: &[CaseResult]) -> io::Result<()> {
    let mut csv = csv::Writer::from_writer(out);
    if let Some(first) = results.first() {
        let titles = around("case", grid.axes().iter().map(|axis| text_cell(&axis.title())), "simulated_ms");
        csv.write_record([titles, queue_titles(&first.figures.offered, &first.figures.custom_offered)].concat())?;
    }
    for CaseResult { case, ignores_node_size, figures, .. } in results {
        let cell = |(axis, value): (&Axis, &str)| match axis.knob() {
            Knob::NodeSize if *ignores_node_size => String::new(),
            _ => value_cell(value),
        };
        let cells = around(case + 1, grid.values(*case).map(cell), figures.simulated);
        for queue in &figures.queues {
            csv.write_record(cells.iter().chain(&queue_cells(queue, &figures.offered, &figures.custom_offered)))?;
        }
    }
    csv.flush()
}

fn around(first: impl ToString, middle: impl Iterator<Item = String>, last: impl ToString) -> Vec<String> {
    std::iter::once(first.to_string()).chain(middle).chain([last.to_string()]).collect()
}

/// A negative number is no formula, and must stay a number.
fn value_cell(value: &str) -> String {
    if value.parse().is_ok_and(f64::is_finite) { value.to_owned() } else { text_cell(value) }
}
