//! The header of a CSV trace.

use std::cmp::Reverse;

use super::masters::Setting;
use crate::config::Settings;
use crate::formats::mentions::Mentions;
use crate::formats::number::excerpt;
use crate::formats::table::{Row, cells_of, opening_lines};
use crate::formats::trace::headings::{Likeness, likeness, plain};
use crate::formats::trace::swim;
use crate::formats::{InputError, Source};

const MAX_COLUMNS: usize = 10_000;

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
    DependsOn,
    Deadline,
    Master,
    Setting(Setting),
}

impl Column {
    /// Whether the first release ignored it. A stored file may use its name for something else.
    pub(super) fn is_later(self) -> bool {
        matches!(self, Self::DependsOn | Self::Deadline | Self::Master | Self::Setting(_))
    }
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

/// The columns that are [later](Column::is_later) than those.
fn later_names() -> impl Iterator<Item = (&'static str, Column)> {
    let own = [("depends_on", Column::DependsOn), ("deadline_s", Column::Deadline), ("master", Column::Master)];
    own.into_iter().chain(Setting::ALL.map(|setting| (setting.name(), Column::Setting(setting))))
}

/// The offset and delimiter of the header, even one whose headings all need other names.
pub(in crate::formats::trace) fn find_header(source: &Source) -> Option<(usize, u8)> {
    own_header(source).or_else(|| other_header(source))
}

/// Each opening line with its offset, under each delimiter.
fn candidates(source: &Source) -> impl Iterator<Item = (usize, &str, u8)> {
    opening_lines(source).flat_map(|(offset, line)| b",;\t|".map(|delimiter| (offset, line, delimiter)))
}

/// The line with the most known headings, if that is plainly a header.
fn own_header(source: &Source) -> Option<(usize, u8)> {
    let known = NAMES.map(|(name, _)| plain(name));
    let scored = candidates(source).map(|(offset, line, delimiter)| {
        let score = cells_of(line, delimiter).iter().filter(|cell| known.contains(&plain(cell))).count();
        (score, offset, line, delimiter)
    });
    // A comment may spell the columns out above the header itself.
    let (score, offset, line, delimiter) =
        scored.min_by_key(|&(score, _, line, _)| (score < 2, line.starts_with('#'), Reverse(score)))?;
    // Someone may have put headings above a SWIM trace.
    let could_be_swim = score == 1 || score < 4 && line.to_ascii_lowercase().contains("shuffle");
    let is_header = score > 1 || score == 1 && opening_lines(source).next().is_some_and(|(first, _)| first == offset);
    (is_header && !(could_be_swim && swim::find_start(source).is_some())).then_some((offset, delimiter))
}

/// The first line that has some of our columns under other names, beyond those that SWIM has too.
fn other_header(source: &Source) -> Option<(usize, u8)> {
    let is_header = |&(_, line, delimiter): &(usize, &str, u8)| {
        let headings: Vec<String> = cells_of(line, delimiter).into_iter().map(plain).collect();
        let meant = NAMES.iter().filter(|(name, _)| headings.iter().any(|heading| likeness(heading, name).is_some()));
        let meant: Vec<Column> = meant.map(|&(_, column)| column).collect();
        meant.len() >= 2 && meant != [Column::Job, Column::Submit] && !line.to_ascii_lowercase().contains("shuffle")
    };
    // Only the lines above a table can be its header.
    let first_row = swim::find_start(source).map_or(usize::MAX, |(offset, _)| offset);
    let above = candidates(source).take_while(|&(offset, ..)| offset < first_row);
    above
        .filter(|(_, line, _)| !line.starts_with('#'))
        .find(is_header)
        .map(|(offset, _, delimiter)| (offset, delimiter))
}

/// The columns of one file.
pub(super) struct Columns {
    /// Each with its index in a row and its proper name.
    known: Vec<(Column, usize, String)>,
    pub(super) width: usize,
    /// On the columns that are not read.
    pub(super) notes: Vec<String>,
}

impl Columns {
    /// The index of each heading that has the name of a [later](Column::is_later) column.
    pub(super) fn later_in(header: &Row) -> Vec<(Column, usize)> {
        let names: Vec<(String, Column)> = later_names().map(|(name, column)| (plain(name), column)).collect();
        let column_of = |heading: String| names.iter().find(|(name, _)| *name == heading).map(|&(_, column)| column);
        let headings = header.cells().take(MAX_COLUMNS).enumerate();
        headings.filter_map(|(index, heading)| Some((column_of(plain(heading))?, index))).collect()
    }

    /// The later columns at the indexes `namesakes` are ignored.
    pub(super) fn read(header: &Row, settings: &Settings, namesakes: &[usize]) -> Result<Self, InputError> {
        let mut names: Vec<(String, Column)> = NAMES.iter().map(|&(name, column)| (name.to_owned(), column)).collect();
        for (index, name) in settings.resource_names().enumerate().skip(2) {
            names.extend([
                (name.to_owned(), Column::Amount(index)),
                (format!("am_{name}"), Column::MasterAmount(index)),
            ]);
        }
        names.extend(later_names().map(|(name, column)| (name.to_owned(), column)));
        let mut columns = Self { known: Vec::new(), width: header.width(), notes: Vec::new() };
        if columns.width > MAX_COLUMNS {
            let cause = format_args!("the header has more than {MAX_COLUMNS} columns");
            return Err(header.error(cause, "remove those that are not needed"));
        }
        let plain_names: Vec<String> = names.iter().map(|(name, _)| plain(name)).collect();
        let mut unknown = Vec::new();
        for (index, heading) in header.cells().enumerate().take(columns.width) {
            let wanted = plain(heading);
            match plain_names.iter().position(|name| *name == wanted).map(|index| &names[index]) {
                Some((_, column)) if column.is_later() && namesakes.contains(&index) => unknown.push((index, wanted)),
                Some((name, column)) if columns.find(*column).is_some() => {
                    return Err(header.error(format_args!("there are two columns {name}"), "remove one"));
                }
                Some((name, column)) => columns.known.push((*column, index, name.clone())),
                None if heading.is_empty() => {}
                None => unknown.push((index, wanted)),
            }
        }
        let mut ignored = Mentions::default();
        unknown.iter().for_each(|&(index, _)| ignored.add(header.cell(index)));
        columns.notes.extend(ignored.note("columns ignored, as neither known nor declared resources"));
        columns.notes.extend(columns.hints(header, &unknown)?);
        columns.notes.extend(columns.later_hints(header, &unknown));
        Ok(columns)
    }

    /// The note on unknown headings that are like those of missing later columns. It is never a refusal.
    fn later_hints(&self, header: &Row, unknown: &[(usize, String)]) -> Option<String> {
        let mut hints = Mentions::default();
        for (name, _) in later_names().filter(|&(_, column)| self.find(column).is_none()) {
            let is_like = |heading: &str| heading != plain(name) && likeness(heading, name).is_some();
            if let Some((index, _)) = unknown.iter().find(|(_, heading)| is_like(heading)) {
                hints.add(&format!("{:?} to {name}", header.cell(*index)));
            }
        }
        hints.note("to have a column read, use our unit and rename")
    }

    /// The note on the unknown headings that may stand for missing columns, or the refusal if one surely does.
    fn hints(&self, header: &Row, unknown: &[(usize, String)]) -> Result<Option<String>, InputError> {
        let missing = NAMES.iter().filter(|(_, column)| self.find(*column).is_none());
        let best_for = |&(name, _): &(&'static str, Column)| {
            unknown.iter().filter_map(|(index, heading)| Some((likeness(heading, name)?, *index, name))).min()
        };
        let mut hints: Vec<(Likeness, usize, &str)> = missing.filter_map(best_for).collect();
        hints.sort_unstable();
        let listed = |hints: &[(Likeness, usize, &str)]| {
            let each = hints.iter().map(|&(_, index, name)| format!("{:?} to {name}", excerpt(header.cell(index))));
            each.collect::<Vec<_>>().join(", ")
        };
        match hints.as_slice() {
            [] => Ok(None),
            [(likeness, index, name), others @ ..] if *likeness == Likeness::Variant || self.known.is_empty() => {
                let mut remedy = format!("if it means {name}, name it so and use that unit; if not, remove it");
                if !others.is_empty() {
                    remedy += &format!(". Likewise rename {}", listed(others));
                }
                Err(header.invalid(*index, "a column's heading", remedy))
            }
            all => Ok(Some(format!("defaults stand in for missing columns: if it means that, rename {}", listed(all)))),
        }
    }

    /// The index and name of a column, if the file has it.
    pub(super) fn find(&self, wanted: Column) -> Option<(usize, &str)> {
        self.iter().find(|&(column, ..)| column == wanted).map(|(_, index, name)| (index, name))
    }

    /// The indexes of those that hold numbers.
    pub(super) fn of_numbers(&self) -> impl Iterator<Item = usize> {
        use Column::{DependsOn, Job, Master, MasterProfile, Profile, Queue, User};
        let numbers = self.iter().filter(|(column, ..)| {
            !matches!(column, Job | Queue | User | Profile | MasterProfile | DependsOn | Master)
        });
        numbers.map(|(_, index, _)| index)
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
