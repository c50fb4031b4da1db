//! The cells of one row of a CSV trace.

use std::ops::RangeInclusive;

use super::columns::{Column, Columns};
use crate::formats::number::{AMOUNT, COUNT, INT, SPAN, excerpt};
use crate::formats::table::Row;
use crate::formats::{InputError, TraceOptions};
use crate::model::{Millis, Resources};
use crate::workload::Tasks;

pub(super) const DEFAULT_DURATION: Millis = 60_000;

/// One row, by column. A cell that is empty or has no column is `None`.
pub(super) struct Cells<'a> {
    pub(super) row: &'a Row<'a>,
    pub(super) columns: &'a Columns,
}

impl Cells<'_> {
    pub(super) fn filled(&self, column: Column) -> Option<(usize, &str)> {
        self.columns.find(column).filter(|&(index, _)| !self.row.cell(index).is_empty())
    }

    pub(super) fn text(&self, column: Column) -> Option<&str> {
        self.filled(column).map(|(index, _)| self.row.cell(index))
    }

    pub(super) fn whole<T: TryFrom<i64>>(
        &self,
        column: Column,
        range: RangeInclusive<i64>,
    ) -> Result<Option<T>, InputError> {
        self.filled(column).map(|(index, name)| self.row.whole(index, name, range)).transpose()
    }

    pub(super) fn seconds(&self, column: Column, range: RangeInclusive<i64>) -> Result<Option<Millis>, InputError> {
        self.filled(column).map(|(index, name)| self.row.seconds(index, name, range)).transpose()
    }

    pub(super) fn tasks(&self, options: &TraceOptions) -> Result<Tasks, InputError> {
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

    /// The master's container, if the row says anything of it. `Some(None)` is a job that has none.
    pub(super) fn master_size(&self, options: &TraceOptions) -> Result<Option<Option<Resources>>, InputError> {
        if self.text(Column::MasterAmount(Resources::MEMORY)).is_some_and(|cell| cell.eq_ignore_ascii_case("none")) {
            return Ok(Some(None));
        }
        Ok(self.size(true, options)?.map(Some))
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

/// Whether a cell is one of the usual ways to write that there is no value.
pub(super) fn says_nothing(cell: &str) -> bool {
    ["", "-", "none", "null", "na", "n/a"].iter().any(|word| word.eq_ignore_ascii_case(cell))
}

/// Records what a row says of its whole job, unless an earlier row says otherwise.
pub(super) fn agree<T: PartialEq>(
    row: &Row,
    what: &str,
    so_far: &mut Option<T>,
    here: Option<T>,
) -> Result<(), InputError> {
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
