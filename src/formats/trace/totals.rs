//! Tells a spreadsheet's row of totals from a job that has such a name.

use crate::formats::InputError;
use crate::formats::mentions::Mentions;
use crate::formats::table::Row;

const LABELS: [&str; 5] = ["total", "totals", "subtotal", "grand total", "sum"];
/// A sheet may show its sums rounded.
const TOLERANCE: f64 = 1e-3;

/// The running sums of a table's columns of numbers.
#[derive(Default)]
pub(super) struct Totals {
    sums: Vec<f64>,
    rows: usize,
    doubtful: Mentions,
}

impl Totals {
    /// Adds a row, or refuses one that is labelled as a total and adds up the rows above it.
    pub(super) fn add(&mut self, row: &Row) -> Result<(), InputError> {
        let label = row.cells().find(|cell| !cell.is_empty()).unwrap_or_default();
        if LABELS.iter().any(|word| word.eq_ignore_ascii_case(label.trim_end_matches(':'))) {
            if self.are_given_by(row) {
                let cause = format_args!("this row looks like a total: {label:?} has the sums of the rows above");
                return Err(row.error(cause, "remove it, or give the job another name"));
            }
            self.doubtful.add(label);
        }
        self.sums.resize(row.figures().len(), 0.0);
        self.sums.iter_mut().zip(row.figures()).for_each(|(sum, figure)| *sum += figure.unwrap_or(0.0));
        self.rows += 1;
        Ok(())
    }

    fn are_given_by(&self, row: &Row) -> bool {
        let pairs = || self.sums.iter().zip(row.figures()).filter_map(|(&sum, figure)| Some((sum, figure?)));
        // With one row above or one figure, a job may well match by chance.
        self.rows >= 2
            && pairs().filter(|&(sum, _)| sum != 0.0).count() >= 2
            && pairs().all(|(sum, figure)| (sum - figure).abs() <= TOLERANCE * sum.abs())
    }

    pub(super) fn note(&self) -> Option<String> {
        self.doubtful.note("these are read as jobs, so remove any that only adds up other rows")
    }
}
