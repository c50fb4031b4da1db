//! A job of a CSV trace while its rows are read.

use std::cmp::Reverse;

use smallvec::SmallVec;

use super::cells::{Cells, agree, says_nothing};
use super::columns::Column;
use super::masters::MasterDraft;
use crate::formats::number::INSTANT;
use crate::formats::table::Row;
use crate::formats::{InputError, Source, TraceOptions};
use crate::model::Millis;
use crate::workload::{Job, Stage, Tasks};

/// Where a row's tasks come among the stages of their job.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rank {
    Numbered(i64),
    Map,
    Reduce,
    /// By the offset of the job's first row with that name.
    Named(usize),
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

/// What the rows of one job have said so far. Any of them may give what holds for the whole job.
#[derive(Default)]
pub(super) struct Draft {
    /// That of its first row.
    pub(super) offset: usize,
    pub(super) submit: Option<Millis>,
    deadline: Option<Millis>,
    queue: Option<Box<str>>,
    user: Option<Box<str>>,
    master: MasterDraft,
    /// A job of one row leaves no freed block among those of the finished jobs.
    tasks: SmallVec<[(Rank, Tasks); 1]>,
}

impl Draft {
    pub(super) fn new(offset: usize) -> Self {
        Self { offset, ..Self::default() }
    }

    /// Takes what a row says of the whole job.
    pub(super) fn read(&mut self, cells: &Cells, options: &TraceOptions) -> Result<(), InputError> {
        let row = cells.row;
        agree(row, "submit_s", &mut self.submit, cells.seconds(Column::Submit, INSTANT)?)?;
        agree(row, "queue", &mut self.queue, cells.text(Column::Queue).map(Box::from))?;
        agree(row, "user", &mut self.user, cells.text(Column::User).map(Box::from))?;
        if !cells.text(Column::Deadline).is_none_or(says_nothing) {
            agree(row, "deadline_s", &mut self.deadline, cells.seconds(Column::Deadline, INSTANT)?)?;
        }
        self.master.read(cells, options)
    }

    pub(super) fn add_tasks(&mut self, row: &Row, rank: Rank, tasks: Tasks) -> Result<(), InputError> {
        if self.tasks.first().is_some_and(|&(first, _)| first.family() != rank.family()) {
            let cause = "the stages of this job are a mix of numbers, map and reduce, or other names";
            return Err(row.error(cause, "number them all, so that their order is plain"));
        }
        self.tasks.push((rank, tasks));
        Ok(())
    }

    pub(super) fn into_job(
        mut self,
        name: String,
        submit: Millis,
        source: &Source,
        options: &TraceOptions,
    ) -> Result<Job, InputError> {
        let mut job = Job::new(name, submit);
        job.queue = self.queue.map_or(job.queue, String::from);
        job.user = self.user.map_or(job.user, String::from);
        // Within a stage the longest go first, so that the order of the rows decides nothing.
        self.tasks.sort_by(|(left_rank, left), (right_rank, right)| {
            let key = |tasks: &Tasks| (tasks.delay, tasks.priority, Reverse(tasks.duration), tasks.count);
            (left_rank, key(left)).cmp(&(right_rank, key(right))).then_with(|| left.size.iter().cmp(right.size.iter()))
        });
        let stages = || self.tasks.chunk_by(|left, right| left.0 == right.0);
        job.stages.reserve_exact(stages().count());
        job.stages.extend(stages().map(|rows| Stage { tasks: rows.iter().map(|(_, tasks)| tasks.clone()).collect() }));
        if let Some(deadline) = self.deadline {
            job = job.due(deadline);
        }
        self.master.apply(job, source, options)
    }
}
