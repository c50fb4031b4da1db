//! Tells a CSV trace that was cut short from one whose author leaves out the last cells of rows.

use super::columns::Columns;
use crate::formats::table::Row;
use crate::formats::{InputError, Source};

/// What the rows so far show.
#[derive(Default)]
pub(super) struct ShortRows {
    /// How many rows had every column that is read, and how many did not.
    whole: usize,
    short: usize,
    /// The latest row, if it has fewer cells than the header.
    latest: Option<ShortRow>,
}

struct ShortRow {
    offset: usize,
    cells: usize,
    has_line_end: bool,
    /// Whether it is the first, after whole rows, to lack a column that is read.
    stands_out: bool,
}

impl ShortRows {
    pub(super) fn add(&mut self, row: &Row, columns: &Columns) {
        let cells = row.cells().len();
        // Most rows have nothing to say under the later columns.
        let is_short = columns.iter().any(|(column, index, _)| index >= cells && !column.is_later());
        self.latest = (cells < columns.width).then(|| ShortRow {
            offset: row.offset(),
            cells,
            has_line_end: row.has_line_end(),
            stands_out: is_short && self.short == 0 && self.whole > 0,
        });
        self.short += usize::from(is_short);
        self.whole += usize::from(!is_short);
    }

    /// Refuses a last row that has both signs of a cut, and gives a note for one that has either.
    pub(super) fn finish(self, source: &Source, columns: &Columns) -> Result<Option<String>, InputError> {
        let Some(ShortRow { offset, cells, has_line_end, stands_out }) = self.latest else { return Ok(None) };
        let fact = format!("the last row has {cells} of the header's {} cells", columns.width);
        if stands_out && !has_line_end {
            let cause = format_args!("{fact} and no line end, so the file looks cut short");
            return Err(source.error_at(offset, cause, "save it again, or end the line if the row is whole"));
        }
        Ok((stands_out || !has_line_end).then(|| format!("{fact}, so the file may be cut short")))
    }
}
