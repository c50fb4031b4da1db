//! The column `depends_on`.

use std::collections::BTreeMap;

use indexmap::IndexSet;

use super::cells::{Cells, agree, says_nothing};
use super::columns::Column;
use crate::formats::finding::nearest;
use crate::formats::number::excerpt;
use crate::formats::trace::budget::{Budget, REMEDY};
use crate::formats::{InputError, Source};
use crate::workload::{Dependencies, DependencyFault, Job};

/// People put these between names, beside or in place of spaces.
const SEPARATORS: [char; 2] = [',', ';'];
/// How many jobs of a cycle a message names.
const SHOWN: usize = 8;

/// By job, the offset of the first row that says what it depends on, and that cell.
#[derive(Default)]
pub(super) struct Pipelines(BTreeMap<usize, (usize, Box<str>)>);

impl Pipelines {
    pub(super) fn read(&mut self, job: usize, cells: &Cells, budget: &mut Budget) -> Result<(), InputError> {
        let (row, Some(cell)) = (cells.row, cells.text(Column::DependsOn)) else { return Ok(()) };
        match self.0.get(&job) {
            Some((_, earlier)) if **earlier == *cell || says_nothing(cell) => Ok(()),
            Some((_, earlier)) if !says_nothing(earlier) => {
                agree(row, "depends_on", &mut Some(sorted(words(earlier))), Some(sorted(words(cell))))
            }
            _ => {
                let bytes = cell.len() + words(cell).count() * size_of::<String>();
                budget.add_bytes(bytes, 1).map_err(|cause| row.error(cause, REMEDY))?;
                self.0.insert(job, (row.offset(), cell.into()));
                Ok(())
            }
        }
    }

    /// By job, the names that it depends on. A name may hold a space or a separator, so cells are split only now.
    pub(super) fn resolve(&self, jobs: &IndexSet<String>) -> BTreeMap<usize, Vec<String>> {
        let names_in = |cell: &str| {
            let mut names = Vec::new();
            if jobs.contains(cell) {
                names.push(cell);
            } else if !says_nothing(cell) {
                for word in cell.split_whitespace() {
                    if jobs.contains(word) { names.push(word) } else { names.extend(words(word)) }
                }
            }
            sorted(names).iter().map(|&name| name.to_owned()).collect::<Vec<_>>()
        };
        self.0.iter().map(|(&job, (_, cell))| (job, names_in(cell))).filter(|(_, names)| !names.is_empty()).collect()
    }

    /// Refuses an unknown name or a cycle. The jobs are in the order of their first rows.
    pub(super) fn check(&self, jobs: &[Job], source: &Source) -> Result<(), InputError> {
        let (job, cause, remedy) = match Dependencies::of(jobs) {
            Ok(_) => return Ok(()),
            Err(DependencyFault::Unknown { job, name }) => {
                let others = jobs.iter().map(|other| other.name.as_str()).filter(|other| *other != jobs[job].name);
                let remedy = match nearest(&name, others) {
                    Some(near) => format!("did you mean {near:?}?"),
                    None => {
                        "give names of jobs, separated by spaces, or rename a column that means something else".into()
                    }
                };
                (job, format!("depends on {:?}, and no job has that name", excerpt(&name)), remedy)
            }
            Err(DependencyFault::Cycle { job, names }) => {
                let path: Vec<String> = names.iter().take(SHOWN).map(|name| excerpt(name)).collect();
                let more = if names.len() > SHOWN { " -> ..." } else { "" };
                let cause = format!("depends on itself, in the cycle {}{more}", path.join(" -> "));
                (job, cause, "remove one of these names from depends_on".to_owned())
            }
        };
        let offset = self.0.get(&job).map_or(0, |&(offset, _)| offset);
        Err(source.error_at(offset, format_args!("the job {:?} {cause}", excerpt(&jobs[job].name)), remedy))
    }
}

fn words(cell: &str) -> impl Iterator<Item = &str> {
    cell.split(|letter: char| letter.is_whitespace() || SEPARATORS.contains(&letter)).filter(|word| !word.is_empty())
}

fn sorted<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let mut names: Vec<&str> = names.into_iter().collect();
    names.sort_unstable();
    names.dedup();
    names
}
