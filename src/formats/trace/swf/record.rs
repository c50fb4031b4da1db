//! The lines of a log in the Standard Workload Format.

use std::ops::RangeInclusive;

use crate::formats::number::{self, COUNT, INSTANT, SPAN, excerpt};
use crate::formats::{InputError, Source};
use crate::model::Millis;

pub(super) const FIELDS: usize = 18;
const CANCELLED: i64 = 5;
/// The statuses of one stretch of a job that was checkpointed or swapped out.
const PARTIAL: RangeInclusive<i64> = 2..=4;

/// The fields that are read. `None` is the format's -1: not known.
#[derive(Clone, Copy)]
pub(super) struct Record {
    pub(super) number: i64,
    pub(super) submit: Option<Millis>,
    pub(super) run: Option<Millis>,
    /// Those allocated, or else those requested.
    pub(super) processors: Option<u32>,
    pub(super) is_cancelled: bool,
    pub(super) is_partial: bool,
    pub(super) user: Option<i64>,
    pub(super) queue: Option<i64>,
    pub(super) preceding: Option<i64>,
    pub(super) has_think_time: bool,
}

/// Each line that is not blank, without padding, and its offset.
pub(super) fn lines(source: &Source) -> impl Iterator<Item = (usize, &str)> {
    let text = source.text();
    // Files that were joined may each bring a byte order mark.
    let lines = text.split(['\r', '\n']).map(|line| line.trim_start_matches('\u{feff}').trim());
    lines.filter(|line| !line.is_empty()).map(|line| (line.as_ptr().addr() - text.as_ptr().addr(), line))
}

pub(super) fn is_comment(line: &str) -> bool {
    line.starts_with([';', '#'])
}

/// How many numbers the line starts with, up to [`FIELDS`].
pub(super) fn leading_numbers(line: &str) -> usize {
    line.split_whitespace().take(FIELDS).take_while(|field| number::real(field).is_some()).count()
}

impl Record {
    /// The line has [`FIELDS`] fields or more.
    pub(super) fn read(source: &Source, offset: usize, line: &str) -> Result<Self, InputError> {
        let mut words = line.split_whitespace();
        let fields = Fields { source, offset, texts: std::array::from_fn(|_| words.next().unwrap_or_default()) };
        let id = |field, name| fields.known(field, name, |text| number::whole::<i64>(text, 0..=i64::MAX));
        let seconds = |field, name, range| fields.known(field, name, |text| number::seconds(text, range));
        let processors = |field, name| {
            let count = fields.known(field, name, |text| number::whole::<u32>(text, 0..=*COUNT.end()));
            count.map(|count| count.filter(|&count| count > 0))
        };
        let status = id(11, "the status")?;
        Ok(Self {
            number: fields.value(1, "the job number", |text| number::whole(text, 0..=i64::MAX))?,
            submit: seconds(2, "the submit time", INSTANT)?,
            run: seconds(4, "the run time", SPAN)?,
            processors: processors(5, "the allocated processors")?.or(processors(8, "the requested processors")?),
            is_cancelled: status == Some(CANCELLED),
            is_partial: status.is_some_and(|status| PARTIAL.contains(&status)),
            user: id(12, "the user")?,
            queue: id(15, "the queue")?,
            // Jobs count from 1, and some converters write 0 for none.
            preceding: id(17, "the preceding job")?.filter(|&number| number > 0),
            has_think_time: number::real(fields.texts[17]).is_some_and(|time| time > 0.0),
        })
    }
}

struct Fields<'a> {
    source: &'a Source,
    offset: usize,
    texts: [&'a str; FIELDS],
}

impl Fields<'_> {
    /// Fields count from 1, as in the format's definition. The error of `parse` is the remedy.
    fn value<T>(
        &self,
        field: usize,
        name: &str,
        parse: impl FnOnce(&str) -> Result<T, String>,
    ) -> Result<T, InputError> {
        let text = self.texts[field - 1];
        parse(text).map_err(|remedy| {
            self.source.error_at(self.offset, format_args!("field {field}, {name}, is {:?}", excerpt(text)), remedy)
        })
    }

    fn known<T>(
        &self,
        field: usize,
        name: &str,
        parse: impl FnOnce(&str) -> Result<T, String>,
    ) -> Result<Option<T>, InputError> {
        self.value(field, name, |text| match number::real(text) {
            Some(-1.0) => Ok(None),
            _ => parse(text).map(Some).map_err(|remedy| remedy + ", or -1 if it is not known"),
        })
    }
}
