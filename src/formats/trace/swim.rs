//! SWIM: name, submission, gap, and the bytes of input, shuffle and output.

use super::budget::{Budget, REMEDY};
use super::totals::Totals;
use super::{TraceOptions, row_order};
use crate::config::names::ROOT;
use crate::formats::number::INSTANT;
use crate::formats::table::{Row, Table, cells_of, is_numeric, opening_lines};
use crate::formats::{InputError, Source};
use crate::workload::swim::SwimJob;
use crate::workload::{SwimModel, Workload};

const COLUMNS: &str = "give name, submit seconds, gap seconds, input bytes, shuffle bytes and output bytes";

/// The offset and delimiter of the first line that has a name and five numbers.
pub(super) fn find_start(source: &Source) -> Option<(usize, u8)> {
    opening_lines(source).filter(|(_, line)| !line.starts_with('#')).find_map(|(offset, line)| {
        let is_row = |&delimiter: &u8| {
            cells_of(line, delimiter).get(1..6).is_some_and(|rest| rest.iter().all(|cell| is_numeric(cell)))
        };
        b"\t;,| ".iter().copied().find(is_row).map(|delimiter| (offset, delimiter))
    })
}

pub(super) fn read(source: &Source, options: &TraceOptions) -> Result<Workload, InputError> {
    let (start, delimiter) =
        find_start(source).ok_or_else(|| InputError::new(source.name(), "it has no row of a SWIM trace", COLUMNS))?;
    let mut lines = Vec::new();
    let mut budget = Budget::default();
    let mut totals = Totals::default();
    let table = Table::new(source, start, delimiter)?.with_numbers_in(1..6);
    let mut rows = table.rows();
    while let Some(row) = rows.next()? {
        totals.add(row)?;
        let line = line(row, delimiter)?;
        budget.add(1, 2, line.maps() + line.reduces()).map_err(|cause| row.error(cause, REMEDY))?;
        lines.push(line);
    }
    lines.sort_by(|left, right| row_order(left.submit, &left.name).cmp(&row_order(right.submit, &right.name)));

    let seed = options.seed.unwrap_or(0);
    let mut model = options.swim.clone();
    let queues = if model.queues.is_empty() {
        let declared = options.config.allocations().queues.iter();
        let leaves = declared.filter(|(name, queue)| !queue.is_parent && *name != ROOT);
        model.queues = leaves.map(|(name, _)| (name.clone(), 1)).collect();
        "declared leaf queues"
    } else {
        "given queues"
    };
    let longest = |names: &[(String, u32)]| names.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
    budget
        .add_bytes(longest(&model.queues) + longest(&model.users), lines.len() as u64)
        .map_err(|cause| InputError::new(source.name(), cause, "give the queues and users shorter names"))?;
    let mut workload = Workload::new(model.jobs(lines, &options.container, &options.master, seed));
    workload.notes = vec![model.describe(), describe_owners(&model, queues, seed)];
    workload.notes.extend(totals.note());
    Ok(workload)
}

fn line(row: &Row, delimiter: u8) -> Result<SwimJob, InputError> {
    // Some traces go on with file paths. But a comma or space too many may have split a number.
    if row.width() < 6 || row.width() > 6 && b", ".contains(&delimiter) {
        return Err(row.error(format_args!("this row has {} cells, and a SWIM row has 6", row.width()), COLUMNS));
    }
    if row.cell(0).is_empty() {
        return Err(row.invalid(0, "the job's name", COLUMNS));
    }
    // The gap repeats what the submission times say. A bad one shows that the row is not SWIM.
    row.seconds(2, "the gap", INSTANT)?;
    let bytes = |column, name| row.whole(column, name, 0..=i64::MAX);
    Ok(SwimJob {
        name: row.cell(0).to_owned(),
        submit: row.seconds(1, "the submission time", INSTANT)?,
        input: bytes(3, "the input size")?,
        shuffle: bytes(4, "the shuffle size")?,
        output: bytes(5, "the output size")?,
    })
}

fn describe_owners(model: &SwimModel, kind_of_queues: &str, seed: u64) -> String {
    let queues = match model.queues.as_slice() {
        [] => "name no queue".to_owned(),
        [(only, _)] => format!("ask for the queue {only}"),
        many => format!("are spread at random (seed {seed}) over the {} {kind_of_queues}", many.len()),
    };
    let users = match model.users.as_slice() {
        [] => "the user default".to_owned(),
        [(only, _)] => format!("the user {only}"),
        many => format!("{} users drawn at random (seed {seed})", many.len()),
    };
    format!("SWIM has no queues or users: jobs {queues}, and belong to {users}")
}
