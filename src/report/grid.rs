//! Rows of text as a table for the terminal.

use comfy_table::{CellAlignment, Table, presets};

use super::text::printable_rows;

/// The first row has the titles. The first `labels` columns are text, and the others figures.
pub(super) fn table(rows: Vec<Vec<String>>, labels: usize) -> String {
    let mut rows = printable_rows(rows).into_iter();
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(rows.next().unwrap_or_default()).add_rows(rows);
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, 2));
        column.set_cell_alignment(if index < labels { CellAlignment::Left } else { CellAlignment::Right });
    }
    table.trim_fmt()
}
