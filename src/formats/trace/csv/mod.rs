//! Our own CSV: one group of equal tasks a row.

mod cells;
mod columns;
mod draft;
mod masters;
mod namesakes;
mod pipelines;
mod short_rows;

use std::collections::BTreeMap;

use indexmap::IndexSet;

pub(super) use columns::find_header;

use self::cells::{Cells, DEFAULT_DURATION};
use self::columns::{Column, Columns};
use self::draft::{Draft, Rank};
use self::namesakes::Namesakes;
use self::pipelines::Pipelines;
use self::short_rows::ShortRows;
use super::budget::{Budget, REMEDY};
use super::totals::Totals;
use super::{TraceOptions, lookalikes, sort_by_row_order};
use crate::formats::number::{self, INT, excerpt};
use crate::formats::table::{Row, Table};
use crate::formats::{InputError, Source};
use crate::workload::Workload;

struct Reader<'a> {
    options: &'a TraceOptions<'a>,
    columns: Columns,
    /// A job is known by its index in these two.
    names: IndexSet<String>,
    drafts: Vec<Draft>,
    /// By the job and the name of the stage.
    named_stages: BTreeMap<(usize, String), usize>,
    pipelines: Pipelines,
    budget: Budget,
    totals: Totals,
    short_rows: ShortRows,
}

pub(super) fn read(source: &Source, options: &TraceOptions) -> Result<Workload, InputError> {
    let (start, delimiter) = find_header(source).ok_or_else(|| {
        let remedy = "start it with job,submit_s,queue,user,stage,count,memory_mb,vcores,duration_s or some of those";
        InputError::new(source.name(), "it has no header row", remedy)
    })?;
    let table = Table::new(source, start, delimiter)?;
    let namesakes = Namesakes::of(&table);
    let mut columns = match table.rows().next()? {
        Some(header) => Columns::read(header, options.config.settings(), &namesakes.indexes)?,
        None => return Ok(Workload::default()),
    };
    columns.notes.extend(namesakes.notes);
    let table = table.with_numbers_in(columns.of_numbers());
    let (names, drafts, named_stages, pipelines, budget, totals, short_rows) = Default::default();
    let mut reader = Reader { options, columns, names, drafts, named_stages, pipelines, budget, totals, short_rows };
    let mut rows = table.rows();
    let _header = rows.next()?;
    while let Some(row) = rows.next()? {
        reader.row(row)?;
    }
    reader.finish(source)
}

impl Reader<'_> {
    fn row(&mut self, row: &Row) -> Result<(), InputError> {
        if self.columns.is_repeated_in(row) {
            return Ok(());
        }
        if row.width() > self.columns.width {
            let cause = format_args!("this row has {} cells, and the header has {}", row.width(), self.columns.width);
            return Err(row.error(cause, "put quotes round any cell that holds the separator"));
        }
        self.totals.add(row)?;
        self.short_rows.add(row, &self.columns);
        let cells = Cells { row, columns: &self.columns };
        let name = match self.columns.find(Column::Job) {
            Some((index, name)) if row.cell(index).is_empty() => {
                return Err(row.invalid(index, name, "name the job on each of its rows"));
            }
            Some((index, _)) => row.cell(index).to_owned(),
            None => ["job", &(self.drafts.len() + 1).to_string()].concat(),
        };
        let tasks = cells.tasks(self.options)?;
        let (job, is_new) = self.names.insert_full(name);
        self.budget.add(is_new.into(), 1, tasks.count.into()).map_err(|cause| row.error(cause, REMEDY))?;
        if is_new {
            self.drafts.push(Draft::new(row.offset()));
        }
        self.drafts[job].read(&cells, self.options)?;
        self.pipelines.read(job, &cells, &mut self.budget)?;

        let stage = cells.text(Column::Stage).unwrap_or("1").to_lowercase();
        let rank = match stage.as_str() {
            "map" | "maps" => Rank::Map,
            "reduce" | "reduces" => Rank::Reduce,
            word if word.starts_with(char::is_alphabetic) && number::real(word).is_none() => {
                Rank::Named(*self.named_stages.entry((job, stage)).or_insert(row.offset()))
            }
            _ => Rank::Numbered(cells.whole(Column::Stage, 0..=*INT.end())?.unwrap_or(1)),
        };
        self.drafts[job].add_tasks(row, rank, tasks)
    }

    fn finish(mut self, source: &Source) -> Result<Workload, InputError> {
        let mut workload = Workload::new(Vec::with_capacity(self.drafts.len()));
        workload.notes.extend(self.short_rows.finish(source, &self.columns)?);
        workload.notes.extend(self.totals.note());
        let usual_submit = self.columns.find(Column::Submit).is_none().then_some(0);
        let first_submit = self.drafts.iter().filter_map(|draft| draft.submit).min().unwrap_or(0);
        let mut dependencies = self.pipelines.resolve(&self.names);
        // Drafts are taken from the end, so that their memory is given back as that of the jobs is taken.
        self.drafts.reverse();
        for (index, name) in self.names.into_iter().enumerate() {
            let Some(draft) = self.drafts.pop() else { break };
            if self.drafts.len() < self.drafts.capacity() / 8 * 7 {
                self.drafts.shrink_to_fit();
            }
            let after = dependencies.remove(&index);
            let Some(submit) = draft.submit.or(usual_submit).or(after.is_some().then_some(first_submit)) else {
                let cause = format_args!("the job {:?} has no submit_s on any row", excerpt(&name));
                return Err(source.error_at(draft.offset, cause, "give one, or remove the row if it is no job"));
            };
            let mut job = draft.into_job(name, submit, source, self.options)?;
            if let Some(names) = after {
                job.extras_mut().dependencies = names;
            }
            workload.jobs.push(job);
        }
        self.pipelines.check(&workload.jobs, source)?;
        sort_by_row_order(&mut workload.jobs);
        workload.notes.extend(lookalikes::jobs(&workload.jobs));
        if self.columns.find(Column::Duration).is_none() {
            workload
                .notes
                .push(format!("there is no column duration_s, so every task takes {} s", DEFAULT_DURATION / 1_000));
        }
        if !self.named_stages.is_empty() {
            workload.notes.push("stages that have names run in the order of their first rows".to_owned());
        }
        workload.notes.extend(self.columns.notes);
        Ok(workload)
    }
}
