//! Runs the cases of a grid that are not yet stored, and joins their results in one table.

use std::collections::BTreeMap;
use std::io::{self, Write};

use rayon::prelude::*;

use super::Trial;
use super::grid::Grid;
use super::store::{Key, Record, Store};
use crate::formats::Failure;
use crate::report::run_csv::text_cell;
use crate::sim::Results;

pub(crate) struct Sweep<'a> {
    pub(crate) grid: &'a Grid,
    pub(crate) store: &'a Store,
    /// The inputs of a case.
    pub(crate) trial: &'a (dyn Fn(usize) -> Result<Trial, Failure> + Sync),
    /// What a reader should know about a run. It is kept with the figures.
    pub(crate) notes: &'a (dyn Fn(&Results) -> Vec<String> + Sync),
    /// Told of each case as it ends, with its results if it was run just now.
    pub(crate) on_case: &'a (dyn Fn(Option<&Results>) + Sync),
}

impl Sweep<'_> {
    /// The records of these cases. One that fails does not stop the others, whose results are kept.
    pub(crate) fn run(&self, cases: &[usize]) -> Result<Vec<Record>, Failure> {
        self.each(cases, |trial, key| {
            let results = trial.run()?;
            let record = Record::new(key, &results, (self.notes)(&results))?;
            self.store.keep(key, &record)?;
            Ok((record, results))
        })
    }

    /// As [`Self::run`], but a case that is not stored is an error.
    pub(crate) fn merge(&self, cases: &[usize]) -> Result<Vec<Record>, Failure> {
        self.each(cases, |_, _| {
            Err("there is no result for these inputs; run its shard, name its folder, or leave out --merge".into())
        })
    }

    fn each(
        &self,
        cases: &[usize],
        make: impl Fn(Trial, &Key) -> Result<(Record, Results), Failure> + Sync,
    ) -> Result<Vec<Record>, Failure> {
        let one = |case: usize| -> Result<Record, Failure> {
            let trial = (self.trial)(case)?;
            let key = Key::of(&trial);
            let (record, results) = match self.store.find(&key) {
                Some(record) => (record, None),
                None => make(trial, &key).map(|(record, results)| (record, Some(results)))?,
            };
            (self.on_case)(results.as_ref());
            Ok(record)
        };
        let outcomes: Vec<_> = cases.par_iter().with_max_len(1).map(|&case| one(case)).collect();
        let failed = outcomes.iter().filter(|outcome| outcome.is_err()).count();
        let named = |case, cause| format!("{}: {cause}", some_cases(self.grid, case, failed)).into();
        cases.iter().zip(outcomes).map(|(&case, outcome)| outcome.map_err(|cause| named(case, cause))).collect()
    }
}

/// Each distinct note of these cases once, with the first case that it is about.
pub(crate) fn notes(grid: &Grid, cases: &[usize], records: &[Record]) -> Vec<String> {
    let mut seen: BTreeMap<&str, (usize, usize)> = BTreeMap::new();
    for (&case, record) in cases.iter().zip(records) {
        record.notes.iter().for_each(|note| seen.entry(note).or_insert((case, 0)).1 += 1);
    }
    let mut seen = Vec::from_iter(seen);
    seen.sort_by_key(|&(_, (first, _))| first);
    seen.into_iter().map(|(note, (first, count))| format!("in {}, {note}", some_cases(grid, first, count))).collect()
}

fn some_cases(grid: &Grid, first: usize, count: usize) -> String {
    match count {
        0 | 1 => grid.describe(first),
        _ => format!("{} and {} more", grid.describe(first), count - 1),
    }
}

/// One row for each queue of each case, given the records of the whole grid.
pub(crate) fn write_csv(out: &mut dyn Write, grid: &Grid, records: &[Record]) -> io::Result<()> {
    let mut csv = csv::Writer::from_writer(out);
    for (case, record) in records.iter().enumerate() {
        let mut queues = csv::Reader::from_reader(record.queues.as_bytes());
        if case == 0 {
            let titles = around("case", grid.axes.iter().map(|axis| text_cell(&axis.title())), "simulated_ms");
            csv.write_record(titles.iter().map(String::as_str).chain(queues.headers()?))?;
        }
        let cells = around(case + 1, grid.values(case).map(|(_, value)| value_cell(value)), record.simulated_ms);
        for row in queues.records() {
            csv.write_record(cells.iter().map(String::as_str).chain(&row?))?;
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
