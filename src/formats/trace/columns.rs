//! The header of a CSV trace.

use std::cmp::Reverse;

use unicode_normalization::UnicodeNormalization;

use crate::config::Settings;
use crate::formats::mentions::Mentions;
use crate::formats::table::{Row, cells_of, opening_lines};
use crate::formats::{InputError, Source};

/// What a column holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Column {
    Job,
    Submit,
    Queue,
    User,
    Stage,
    Count,
    Duration,
    Priority,
    Delay,
    Profile,
    MasterProfile,
    /// A task's amount of the resource that has this number.
    Amount(usize),
    MasterAmount(usize),
}

const NAMES: [(&str, Column); 15] = [
    ("job", Column::Job),
    ("submit_s", Column::Submit),
    ("queue", Column::Queue),
    ("user", Column::User),
    ("stage", Column::Stage),
    ("count", Column::Count),
    ("memory_mb", Column::Amount(0)),
    ("vcores", Column::Amount(1)),
    ("duration_s", Column::Duration),
    ("priority", Column::Priority),
    ("delay_s", Column::Delay),
    ("profile", Column::Profile),
    ("am_profile", Column::MasterProfile),
    ("am_memory_mb", Column::MasterAmount(0)),
    ("am_vcores", Column::MasterAmount(1)),
];

/// A heading without case, spaces, punctuation or variant forms of letters, so that `Submit (s)` is `submit_s`.
pub(super) fn plain(heading: &str) -> String {
    heading.chars().take(200).nfkc().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The offset and delimiter of the line with the most known headings, if that is plainly a header.
pub(super) fn find_header(source: &Source) -> Option<(usize, u8)> {
    let known = NAMES.map(|(name, _)| plain(name));
    let candidates =
        opening_lines(source).flat_map(|(offset, line)| b",;\t|".map(|delimiter| (offset, line, delimiter)));
    let scored = candidates.map(|(offset, line, delimiter)| {
        let score = cells_of(line, delimiter).iter().filter(|cell| known.contains(&plain(cell))).count();
        (score, offset, line, delimiter)
    });
    // A comment may spell the columns out above the header itself.
    let (score, offset, line, delimiter) =
        scored.min_by_key(|&(score, _, line, _)| (score < 2, line.starts_with('#'), Reverse(score)))?;
    // Someone may have put headings above a SWIM trace.
    let could_be_swim = score == 1 || score < 4 && line.to_ascii_lowercase().contains("shuffle");
    let is_header = score > 1 || score == 1 && opening_lines(source).next().is_some_and(|(first, _)| first == offset);
    (is_header && !(could_be_swim && super::swim::find_start(source).is_some())).then_some((offset, delimiter))
}

/// The columns of one file.
pub(super) struct Columns {
    /// Each with its index in a row and its proper name.
    known: Vec<(Column, usize, String)>,
    pub(super) width: usize,
    pub(super) ignored: Mentions,
}

impl Columns {
    pub(super) fn read(header: &Row, settings: &Settings) -> Result<Self, InputError> {
        let mut names: Vec<(String, Column)> = NAMES.iter().map(|&(name, column)| (name.to_owned(), column)).collect();
        for (index, name) in settings.resource_names().enumerate().skip(2) {
            names.extend([
                (name.to_owned(), Column::Amount(index)),
                (format!("am_{name}"), Column::MasterAmount(index)),
            ]);
        }
        let mut columns = Self { known: Vec::new(), width: header.width(), ignored: Mentions::default() };
        if columns.width > 10_000 {
            return Err(header.error("the header has more than 10000 columns", "remove those that are not needed"));
        }
        let plain_names: Vec<String> = names.iter().map(|(name, _)| plain(name)).collect();
        let mut unknown = Vec::new();
        for (index, heading) in header.cells().enumerate().take(columns.width) {
            let wanted = plain(heading);
            match plain_names.iter().position(|name| *name == wanted).map(|index| &names[index]) {
                Some((name, column)) if columns.find(*column).is_some() => {
                    return Err(header.error(format_args!("there are two columns {name}"), "remove one"));
                }
                Some((name, column)) => columns.known.push((*column, index, name.clone())),
                None if heading.is_empty() => {}
                None => unknown.push((index, wanted)),
            }
        }
        for (index, heading) in unknown {
            // A default must not silently stand in for a column that is only misspelt or in other units.
            let mut missing = NAMES.iter().filter(|(_, column)| columns.find(*column).is_none());
            if let Some((meant, _)) = missing.find(|(name, _)| resembles(&heading, name)) {
                let remedy = format!("if it means {meant}, name it so and use that unit; if not, remove it");
                return Err(header.invalid(index, "a column's heading", remedy));
            }
            columns.ignored.add(header.cell(index));
        }
        Ok(columns)
    }

    /// The index and name of a column, if the file has it.
    pub(super) fn find(&self, wanted: Column) -> Option<(usize, &str)> {
        self.iter().find(|&(column, ..)| column == wanted).map(|(_, index, name)| (index, name))
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (Column, usize, &str)> {
        self.known.iter().map(|(column, index, name)| (*column, *index, name.as_str()))
    }

    /// Whether a row is the header again, as in files that were joined.
    pub(super) fn is_repeated_in(&self, row: &Row) -> bool {
        let starts_alike =
            |cell: &str, name: &str| cell.bytes().zip(name.bytes()).take(2).all(|(a, b)| a.eq_ignore_ascii_case(&b));
        self.iter().all(|(_, index, name)| starts_alike(row.cell(index), name) && plain(row.cell(index)) == plain(name))
    }
}

fn resembles(heading: &str, name: &str) -> bool {
    let stem = plain(name.strip_suffix("_s").or(name.strip_suffix("_mb")).unwrap_or(name));
    let is_shortened = heading.len() >= 3 && stem.starts_with(heading);
    let allowed_slips = if name.len() > 4 { 2 } else { 1 };
    heading.starts_with(&stem) || is_shortened || strsim::osa_distance(heading, &plain(name)) <= allowed_slips
}
