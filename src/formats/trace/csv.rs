//! Our own CSV: one group of equal tasks a row.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use indexmap::IndexMap;

use super::budget::{Budget, REMEDY};
use super::columns::{Column, Columns, find_header};
use super::short_rows::ShortRows;
use super::totals::Totals;
use super::{TraceOptions, lookalikes, sort_by_row_order};
use crate::formats::number::{self, AMOUNT, COUNT, INSTANT, INT, SPAN, excerpt};
use crate::formats::table::{Row, Table};
use crate::formats::{InputError, Source};
use crate::model::{Millis, Resources};
use crate::workload::{Job, Stage, Tasks, Workload};

const DEFAULT_DURATION: Millis = 60_000;

/// Where a row's tasks come among the stages of their job.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Numbered(i64),
    Map,
    Reduce,
    /// By the offset of the job's first row with that name.
    Named(usize),
}

/// What the rows of one job have said so far. Any of them may give what holds for the whole job.
#[derive(Default)]
struct Draft {
    offset: usize,
    submit: Option<Millis>,
    queue: Option<Box<str>>,
    user: Option<Box<str>>,
    master: Option<Box<Resources>>,
    tasks: Vec<(Rank, Tasks)>,
}

struct Reader<'a> {
    options: &'a TraceOptions<'a>,
    columns: Columns,
    drafts: IndexMap<String, Draft>,
    /// By the offset of the job and the name of the stage.
    named_stages: BTreeMap<(usize, String), usize>,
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
    let columns = match table.rows().next()? {
        Some(header) => Columns::read(header, options.config.settings())?,
        None => return Ok(Workload::default()),
    };
    let table = table.with_numbers_in(columns.of_numbers());
    let (drafts, named_stages, budget, totals, short_rows) = Default::default();
    let mut reader = Reader { options, columns, drafts, named_stages, budget, totals, short_rows };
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
            None => format!("job{}", self.drafts.len() + 1),
        };
        let tasks = cells.tasks(self.options)?;
        let is_new = !self.drafts.contains_key(&name);
        self.budget.add(is_new.into(), 1, tasks.count.into()).map_err(|cause| row.error(cause, REMEDY))?;
        let first_row = || Draft { offset: row.offset(), tasks: Vec::with_capacity(1), ..Draft::default() };
        let draft = self.drafts.entry(name).or_insert_with(first_row);
        agree(row, "submit_s", &mut draft.submit, cells.seconds(Column::Submit, INSTANT)?)?;
        agree(row, "queue", &mut draft.queue, cells.text(Column::Queue).map(Box::from))?;
        agree(row, "user", &mut draft.user, cells.text(Column::User).map(Box::from))?;
        agree(row, "the master's size", &mut draft.master, cells.size(true, self.options)?.map(Box::new))?;

        let stage = cells.text(Column::Stage).unwrap_or("1").to_lowercase();
        let rank = match stage.as_str() {
            "map" | "maps" => Rank::Map,
            "reduce" | "reduces" => Rank::Reduce,
            word if word.starts_with(char::is_alphabetic) && number::real(word).is_none() => {
                Rank::Named(*self.named_stages.entry((draft.offset, stage)).or_insert(row.offset()))
            }
            _ => Rank::Numbered(cells.whole(Column::Stage, 0..=*INT.end())?.unwrap_or(1)),
        };
        if draft.tasks.first().is_some_and(|&(first, _)| first.family() != rank.family()) {
            let cause = "the stages of this job are a mix of numbers, map and reduce, or other names";
            return Err(row.error(cause, "number them all, so that their order is plain"));
        }
        draft.tasks.push((rank, tasks));
        Ok(())
    }

    fn finish(self, source: &Source) -> Result<Workload, InputError> {
        let mut workload = Workload::new(Vec::with_capacity(self.drafts.len()));
        workload.notes.extend(self.short_rows.finish(source, &self.columns)?);
        workload.notes.extend(self.totals.note());
        let usual_submit = self.columns.find(Column::Submit).is_none().then_some(0);
        for (name, mut draft) in self.drafts {
            let Some(submit) = draft.submit.or(usual_submit) else {
                let cause = format_args!("the job {:?} has no submit_s on any row", excerpt(&name));
                return Err(source.error_at(draft.offset, cause, "give one, or remove the row if it is no job"));
            };
            let mut job = Job::new(name, submit);
            job.queue = draft.queue.map_or(job.queue, String::from);
            job.user = draft.user.map_or(job.user, String::from);
            job.master = Some(draft.master.map_or_else(|| self.options.master.clone(), |size| *size));
            // Within a stage the longest go first, so that the order of the rows decides nothing.
            draft.tasks.sort_by(|(left_rank, left), (right_rank, right)| {
                let key = |tasks: &Tasks| (tasks.delay, tasks.priority, Reverse(tasks.duration), tasks.count);
                (left_rank, key(left))
                    .cmp(&(right_rank, key(right)))
                    .then_with(|| left.size.iter().cmp(right.size.iter()))
            });
            let stage = |rows: &[(Rank, Tasks)]| Stage { tasks: rows.iter().map(|(_, tasks)| tasks.clone()).collect() };
            job.stages = draft.tasks.chunk_by(|left, right| left.0 == right.0).map(stage).collect();
            job.stages.shrink_to_fit();
            workload.jobs.push(job);
        }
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

impl Rank {
    /// Ranks of different families have no order that a reader could be sure of.
    fn family(self) -> u8 {
        match self {
            Self::Numbered(_) => 0,
            Self::Map | Self::Reduce => 1,
            Self::Named(_) => 2,
        }
    }
}

/// Records what a row says of its whole job, unless an earlier row says otherwise.
fn agree<T: PartialEq>(row: &Row, what: &str, so_far: &mut Option<T>, here: Option<T>) -> Result<(), InputError> {
    match (&so_far, here) {
        (Some(earlier), Some(here)) if *earlier != here => Err(row.error(
            format_args!("{what} differs from that on an earlier row of the same job"),
            "make them agree, or give each job a name of its own",
        )),
        (None, here) => {
            *so_far = here;
            Ok(())
        }
        _ => Ok(()),
    }
}

/// One row, by column. A cell that is empty or has no column is `None`.
struct Cells<'a> {
    row: &'a Row<'a>,
    columns: &'a Columns,
}

impl Cells<'_> {
    fn filled(&self, column: Column) -> Option<(usize, &str)> {
        self.columns.find(column).filter(|&(index, _)| !self.row.cell(index).is_empty())
    }

    fn text(&self, column: Column) -> Option<&str> {
        self.filled(column).map(|(index, _)| self.row.cell(index))
    }

    fn whole<T: TryFrom<i64>>(&self, column: Column, range: RangeInclusive<i64>) -> Result<Option<T>, InputError> {
        self.filled(column).map(|(index, name)| self.row.whole(index, name, range)).transpose()
    }

    fn seconds(&self, column: Column, range: RangeInclusive<i64>) -> Result<Option<Millis>, InputError> {
        self.filled(column).map(|(index, name)| self.row.seconds(index, name, range)).transpose()
    }

    fn tasks(&self, options: &TraceOptions) -> Result<Tasks, InputError> {
        // Under its heading a duration is required: an empty one marks a remark or a row cut short.
        let duration = match self.columns.find(Column::Duration) {
            Some((index, name)) => self.row.seconds(index, name, 1..=*SPAN.end())?,
            None => DEFAULT_DURATION,
        };
        let size = self.size(false, options)?.unwrap_or_else(|| options.container.clone());
        let mut tasks = Tasks::new(self.whole(Column::Count, COUNT)?.unwrap_or(1), size, duration);
        tasks.priority = self.whole(Column::Priority, INT)?.unwrap_or(tasks.priority);
        tasks.delay = self.seconds(Column::Delay, SPAN)?.unwrap_or(0);
        Ok(tasks)
    }

    /// The size of the master or of the tasks, if the row says anything of it.
    fn size(&self, of_master: bool, options: &TraceOptions) -> Result<Option<Resources>, InputError> {
        let mut given = Vec::new();
        for (column, ..) in self.columns.iter() {
            if let (Column::MasterAmount(index), true) | (Column::Amount(index), false) = (column, of_master) {
                given.extend(self.whole(column, AMOUNT)?.map(|amount| (index, amount)));
            }
        }
        let (column, usual) =
            if of_master { (Column::MasterProfile, &options.master) } else { (Column::Profile, &options.container) };
        let profile = self.text(column);
        if profile.is_none() && given.is_empty() {
            return Ok(None);
        }
        let refuse =
            |remedy| self.row.error(format_args!("the profile is {:?}", excerpt(profile.unwrap_or(""))), remedy);
        options.size(profile, &given, usual).map(Some).map_err(refuse)
    }
}
