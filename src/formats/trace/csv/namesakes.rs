//! Columns that have the name of a later one of ours and hold something else, as `master` may hold hosts.
//! The first release ignored them, so they are still ignored.

use super::cells::says_nothing;
use super::columns::{Column, Columns};
use super::masters::Kind;
use crate::formats::mentions::Mentions;
use crate::formats::number::excerpt;
use crate::formats::table::{Table, is_numeric};

#[derive(Default)]
pub(super) struct Namesakes {
    pub(super) indexes: Vec<usize>,
    /// On why each is not read.
    pub(super) notes: Vec<String>,
}

/// A column with no value of ours so far.
struct Suspect {
    column: Column,
    index: usize,
    heading: String,
    first_value: Option<String>,
}

impl Namesakes {
    /// One value of ours makes a column ours, so that a slip among good values is refused with its line.
    pub(super) fn of(table: &Table) -> Self {
        let mut rows = table.rows();
        // A faulty row is reported when the reader itself comes to it.
        let Ok(Some(header)) = rows.next() else { return Self::default() };
        let later = Columns::later_in(header);
        let suspect =
            |&(column, index)| Suspect { column, index, heading: header.cell(index).to_owned(), first_value: None };
        // Any word under `depends_on` may be a job's name with a slip.
        let mut suspects: Vec<Suspect> =
            later.iter().filter(|(column, _)| *column != Column::DependsOn).map(suspect).collect();
        while !suspects.is_empty()
            && let Ok(Some(row)) = rows.next()
        {
            suspects.retain_mut(|suspect| suspect.remains_after(row.cell(suspect.index)));
        }

        let mut namesakes = Self::default();
        for Suspect { column, index, heading, first_value } in suspects {
            let Some(value) = first_value else { continue };
            let wanted = if column == Column::Master { "master such as spark or mapreduce" } else { "number" };
            namesakes.indexes.push(index);
            namesakes.notes.push(format!("{} is not read: it holds {value:?}, and no {wanted}", excerpt(&heading)));
        }
        if !later.iter().any(|(column, index)| *column == Column::Master && !namesakes.indexes.contains(index)) {
            let mut unread = Mentions::default();
            for (column, index) in later {
                if let Column::Setting(setting) = column
                    && setting.owner().is_some()
                {
                    namesakes.indexes.push(index);
                    unread.add(setting.name());
                }
            }
            namesakes.notes.extend(unread.note("read only beside a column master that chooses the masters"));
        }
        namesakes
    }
}

impl Suspect {
    fn remains_after(&mut self, cell: &str) -> bool {
        // Files that were joined repeat the header.
        if says_nothing(cell) || cell == self.heading {
            return true;
        }
        self.first_value.get_or_insert_with(|| excerpt(cell));
        if self.column == Column::Master { !Kind::is_meant_by(cell) } else { !is_numeric(cell.trim_end_matches('%')) }
    }
}
