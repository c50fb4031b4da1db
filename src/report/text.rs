//! Keeps users' text from acting as anything but text.

pub(crate) use crate::explain::words::printable;

pub(super) fn printable_rows(mut rows: Vec<Vec<String>>) -> Vec<Vec<String>> {
    rows.iter_mut().flatten().for_each(|cell| *cell = printable(cell));
    rows
}
