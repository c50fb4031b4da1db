//! Where the table of `batch_task.csv` starts, and which column is which.

use crate::formats::Source;
use crate::formats::table::{cells_of, is_numeric, opening_lines};
use crate::formats::trace::headings::plain;

/// The columns in the order of the published file, which has no header.
pub(super) const SCHEMA: [&str; 9] =
    ["task_name", "instance_num", "job_name", "task_type", "status", "start_time", "end_time", "plan_cpu", "plan_mem"];
const STATUSES: [&str; 7] = ["terminated", "running", "failed", "waiting", "ready", "cancelled", "interrupted"];

pub(super) struct Layout {
    pub(super) offset: usize,
    pub(super) delimiter: u8,
    pub(super) width: usize,
    pub(super) task: usize,
    pub(super) instances: usize,
    pub(super) job: usize,
    pub(super) start: usize,
    pub(super) end: usize,
    pub(super) cpu: usize,
    pub(super) memory: usize,
}

impl Layout {
    /// That of a sample that someone gave the schema's names, in any order and among other columns.
    pub(super) fn under_header(source: &Source) -> Option<Self> {
        candidates(source).find_map(|(offset, delimiter, cells)| {
            let headings: Vec<String> = cells.into_iter().map(plain).collect();
            // A trace of our own may carry these columns along.
            Self::of(offset, delimiter, &headings).filter(|_| !headings.iter().any(|heading| heading == "job"))
        })
    }

    /// One known status marks the table. It starts at the first row of that shape, whatever the status.
    pub(super) fn as_published(source: &Source) -> Option<Self> {
        let has_shape = |cells: &[&str]| match cells {
            [_, _, _, _, _, start, end, _, _, rest @ ..] => {
                is_numeric(start) && is_numeric(end) && rest.iter().all(|cell| cell.is_empty())
            }
            _ => false,
        };
        let rows = || candidates(source).filter(|(.., cells)| has_shape(cells));
        let (_, delimiter, _) = rows().find(|(.., cells)| is_status(cells[4]))?;
        let (offset, ..) = rows().find(|&(_, other, _)| other == delimiter)?;
        Self::of(offset, delimiter, &SCHEMA.map(plain))
    }

    fn of(offset: usize, delimiter: u8, headings: &[String]) -> Option<Self> {
        let find = |name: &str| headings.iter().position(|heading| heading == name);
        Some(Self {
            offset,
            delimiter,
            width: headings.len(),
            task: find("taskname")?,
            instances: find("instancenum").or(find("instnum"))?,
            job: find("jobname")?,
            start: find("starttime")?,
            end: find("endtime")?,
            cpu: find("plancpu")?,
            memory: find("planmem")?,
        })
    }
}

/// What the file is, if it is another table of Alibaba's that is easily taken for this one.
pub(super) fn other_table(source: &Source) -> Option<&'static str> {
    candidates(source).find_map(|(.., cells)| match cells[..] {
        [created, _, _, _, _, status, _, _] if is_numeric(created) && is_status(status) => {
            Some("batch_task.csv of Alibaba's 2017 trace, which has no dependencies")
        }
        [_, _, _, _, status, _, _, _, _, _, _, _, _, _] if is_status(status) => Some("Alibaba's batch_instance.csv"),
        _ => None,
    })
}

fn is_status(cell: &str) -> bool {
    STATUSES.iter().any(|status| status.eq_ignore_ascii_case(cell))
}

/// The offset and cells of each opening line, under each delimiter.
fn candidates(source: &Source) -> impl Iterator<Item = (usize, u8, Vec<&str>)> {
    let lines = opening_lines(source).filter(|(_, line)| !line.starts_with('#'));
    lines.flat_map(|(offset, line)| b",;\t|".map(|delimiter| (offset, delimiter, cells_of(line, delimiter))))
}
