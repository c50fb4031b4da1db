//! Rows of cells, as spreadsheets in any country save them.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::fmt::Display;
use std::ops::RangeInclusive;

use csv::{Reader, ReaderBuilder, StringRecord};

use super::number::{self, excerpt};
use super::{InputError, Source};
use crate::model::Millis;

/// How many lines of title may stand above a table.
const MAX_TITLE_LINES: usize = 200;
/// How much of a file is searched for the start of the table.
const MAX_TITLE_BYTES: usize = 1 << 16;
const MAX_CELLS: usize = 32_000_000;
/// Either starts the decimals in some countries, and groups the thousands in others.
const MARKS: [char; 2] = [',', '.'];
/// These only ever group thousands.
const SPACERS: [char; 4] = [' ', '\u{a0}', '\u{202f}', '\''];
const AMBIGUOUS: &str =
    "that mark may group thousands or start decimals: write the number without it, or with another count of decimals";

/// The cells of one line, without padding. Runs of spaces count as one delimiter.
pub(super) fn cells_of(line: &str, delimiter: u8) -> Vec<&str> {
    line.split(char::from(delimiter)).map(bare).filter(|cell| delimiter != b' ' || !cell.is_empty()).collect()
}

/// The lines among which a table must start, each with its offset.
pub(super) fn opening_lines(source: &Source) -> impl Iterator<Item = (usize, &str)> {
    let opening = &source.text()[..source.text().floor_char_boundary(MAX_TITLE_BYTES)];
    let lines = opening.split(['\r', '\n']).filter(|line| !line.trim().is_empty()).take(MAX_TITLE_LINES);
    lines.map(move |line| (line.as_ptr().addr() - opening.as_ptr().addr(), line))
}

/// Whether a cell is a number in some country's notation.
pub(super) fn is_numeric(cell: &str) -> bool {
    let is_notation = |character| MARKS.contains(&character) || SPACERS.contains(&character) || character == '"';
    number::real(&cell.replace(is_notation, "")).is_some()
}

fn bare(cell: &str) -> &str {
    // After a space, the CSV parser leaves quotes where they are.
    let cell = cell.trim();
    cell.strip_prefix('"').and_then(|cell| cell.strip_suffix('"')).map_or(cell, str::trim)
}

/// The part of a file from its header or first row on.
pub(super) struct Table<'a> {
    source: &'a Source,
    start: usize,
    delimiter: u8,
    /// The columns that are read as numbers. No other says anything of the notation.
    number_columns: Vec<usize>,
    decimal_mark: OnceCell<Option<char>>,
}

impl<'a> Table<'a> {
    /// The table that starts at this offset. What stands above it must be a title, not data.
    pub(super) fn new(source: &'a Source, start: usize, delimiter: u8) -> Result<Self, InputError> {
        for (offset, line) in opening_lines(source).take_while(|&(offset, _)| offset < start) {
            let cells = cells_of(line, delimiter);
            let numbers = cells.iter().filter(|cell| is_numeric(cell)).count();
            if !line.starts_with('#') && numbers >= 2 && 3 * numbers >= cells.len() {
                let cause =
                    format_args!("{:?} looks like a row, but is above the table or unlike its rows", excerpt(line));
                return Err(source.error_at(offset, cause, "mend it, move it down, or start it with #"));
            }
        }
        if source.text().bytes().filter(|&byte| byte == delimiter).count() > MAX_CELLS {
            let cause = format_args!("it has more than {MAX_CELLS} cells");
            return Err(InputError::new(source.name(), cause, "split it, or take a shorter period"));
        }
        Ok(Self { source, start, delimiter, number_columns: Vec::new(), decimal_mark: OnceCell::new() })
    }

    pub(super) fn with_numbers_in(self, columns: impl IntoIterator<Item = usize>) -> Self {
        Self { number_columns: columns.into_iter().collect(), decimal_mark: OnceCell::new(), ..self }
    }

    pub(super) fn rows(&self) -> Rows<'_> {
        let text = &self.source.text()[self.start..];
        let mut builder = ReaderBuilder::new();
        let reader = builder.has_headers(false).flexible(true).delimiter(self.delimiter).from_reader(text.as_bytes());
        Rows { text, reader, row: Row { table: self, offset: 0, has_line_end: true, record: StringRecord::new() } }
    }

    /// The decimal mark, if the numbers that leave no doubt about it all agree.
    fn decimal_mark(&self) -> Option<char> {
        *self.decimal_mark.get_or_init(|| {
            let (mut rows, mut found) = (self.rows(), None);
            // A faulty row is reported when the reader itself comes to it.
            while let Ok(Some(row)) = rows.next() {
                for mark in self.number_columns.iter().filter_map(|&column| evident_decimal_mark(row.cell(column))) {
                    if *found.get_or_insert(mark) != mark {
                        return None;
                    }
                }
            }
            found
        })
    }
}

/// A pass over a [`Table`], which reuses one row.
pub(super) struct Rows<'a> {
    text: &'a str,
    reader: Reader<&'a [u8]>,
    row: Row<'a>,
}

impl<'a> Rows<'a> {
    /// The next row that has something in it and is not a comment.
    pub(super) fn next(&mut self) -> Result<Option<&Row<'a>>, InputError> {
        let Self { text, reader, row } = self;
        loop {
            let before = reader.position().byte() as usize;
            let more = reader.read_record(&mut row.record);
            let written = text.get(before..reader.position().byte() as usize).unwrap_or_default();
            let line = written.trim_start_matches(['\r', '\n']);
            row.offset = row.table.start + before + written.len() - line.len();
            row.has_line_end = line.ends_with(['\r', '\n']);
            if !more.map_err(|cause| row.error(cause, "save the file again as CSV"))? {
                return Ok(None);
            }
            // An open quote would swallow the rows below it without a word.
            if line.trim_end().contains(['\r', '\n']) && line.matches('"').count() % 2 == 1 {
                return Err(row.error("a quote on this line is never closed", "close it or remove it"));
            }
            if row.table.delimiter == b' ' {
                row.record = row.record.iter().filter(|cell| !cell.trim().is_empty()).collect();
            }
            // `#7` may name a job, so a comment has a space after its mark or nothing beside it.
            let filled = row.cells().filter(|cell| !cell.is_empty()).count();
            let is_comment = line.starts_with("# ") || line.starts_with('#') && filled == 1;
            // The first row is the header or a row, whatever it starts with.
            if filled > 0 && (before == 0 || !is_comment) {
                return Ok(Some(row));
            }
        }
    }
}

/// A comma for `1,5` and for `1.234.567`, and nothing for `1,234`.
fn evident_decimal_mark(cell: &str) -> Option<char> {
    let marks = cell.matches(MARKS).count();
    match grouping_mark(cell) {
        _ if marks == 0 || !is_numeric(cell) => None,
        Some(',') if marks > 1 => Some('.'),
        Some('.') if marks > 1 => Some(','),
        None if marks == 1 => cell.chars().find(|mark| MARKS.contains(mark)),
        _ => None,
    }
}

/// The mark that would group the thousands of this number, if it has that shape.
fn grouping_mark(cell: &str) -> Option<char> {
    let mark = cell.chars().find(|character| !character.is_ascii_digit())?;
    let whole_part = cell.split(|other| other != mark && MARKS.contains(&other)).next()?;
    let (first, rest) = whole_part.split_once(mark).filter(|_| MARKS.contains(&mark) || SPACERS.contains(&mark))?;
    let is_group = |group: &str| group.len() == 3 && group.bytes().all(|byte| byte.is_ascii_digit());
    ((1..=3).contains(&first.len()) && !first.starts_with('0') && rest.split(mark).all(is_group)).then_some(mark)
}

/// One row of a [`Table`].
pub(super) struct Row<'a> {
    table: &'a Table<'a>,
    offset: usize,
    has_line_end: bool,
    record: StringRecord,
}

impl Row<'_> {
    pub(super) fn error(&self, cause: impl Display, remedy: impl Into<String>) -> InputError {
        self.table.source.error_at(self.offset, cause, remedy)
    }

    /// Where the row starts in the text.
    pub(super) fn offset(&self) -> usize {
        self.offset
    }

    pub(super) fn has_line_end(&self) -> bool {
        self.has_line_end
    }

    pub(super) fn cells(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.record.len()).map(|column| self.cell(column))
    }

    /// What stands in each of the table's columns of numbers, if it is plainly a number.
    pub(super) fn figures(&self) -> impl ExactSizeIterator<Item = Option<f64>> {
        self.table.number_columns.iter().map(|&column| number::real(&self.number(column, true)?))
    }

    /// The cell in this column, or nothing if the row is shorter.
    pub(super) fn cell(&self, column: usize) -> &str {
        self.record.get(column).map_or("", bare)
    }

    /// How many cells there are up to the last that is not empty.
    pub(super) fn width(&self) -> usize {
        self.cells().enumerate().filter(|(_, cell)| !cell.is_empty()).last().map_or(0, |(column, _)| column + 1)
    }

    pub(super) fn whole<T: TryFrom<i64>>(
        &self,
        column: usize,
        name: &str,
        range: RangeInclusive<i64>,
    ) -> Result<T, InputError> {
        let value = self.number(column, true).ok_or_else(|| self.invalid(column, name, AMBIGUOUS))?;
        number::whole(&value, range).map_err(|remedy| self.invalid(column, name, remedy))
    }

    pub(super) fn seconds(&self, column: usize, name: &str, range: RangeInclusive<i64>) -> Result<Millis, InputError> {
        let value = self.number(column, false).ok_or_else(|| self.invalid(column, name, AMBIGUOUS))?;
        number::seconds(&value, range).map_err(|remedy| self.invalid(column, name, remedy))
    }

    /// Any finite number, or a percentage as a part of 1.
    pub(super) fn real(&self, column: usize, name: &str) -> Result<f64, InputError> {
        let value = self.number(column, false).ok_or_else(|| self.invalid(column, name, AMBIGUOUS))?;
        let (digits, whole) = value.strip_suffix('%').map_or((&*value, 1.0), |digits| (digits.trim_end(), 100.0));
        number::real(digits).map(|value| value / whole).ok_or_else(|| self.invalid(column, name, "give a number"))
    }

    pub(super) fn invalid(&self, column: usize, name: &str, remedy: impl Into<String>) -> InputError {
        match self.cell(column) {
            "" => self.error(format_args!("{name} is empty"), remedy),
            cell => self.error(format_args!("{name} is {:?}", excerpt(cell)), remedy),
        }
    }

    /// The cell with no grouping of thousands, and a point for its decimal mark. `None` if it is ambiguous.
    fn number(&self, column: usize, is_whole: bool) -> Option<Cow<'_, str>> {
        let cell = self.cell(column);
        let Some(mark) = grouping_mark(cell) else {
            return Some(if cell.contains(',') { cell.replace(',', ".").into() } else { cell.into() });
        };
        let could_be_decimal = MARKS.contains(&mark) && cell.matches(MARKS).count() == 1;
        let delimiter = self.table.delimiter;
        let is_decimal = could_be_decimal
            && match self.table.decimal_mark() {
                Some(decimal) => decimal == mark,
                // Only where commas are decimal marks do spreadsheets write semicolons.
                None if mark == '.' && (delimiter == b',' || delimiter != b';' && !is_whole) => true,
                None if is_whole && !cell.ends_with("000") => false,
                None => return None,
            };
        Some(if is_decimal { cell.replace(',', ".") } else { cell.replace(mark, "").replace(',', ".") }.into())
    }
}
