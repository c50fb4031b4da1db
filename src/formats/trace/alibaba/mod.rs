//! `batch_task.csv` of Alibaba's cluster-trace-v2018: one task a row, whose name gives its parents.

mod graph;
mod layout;
mod task;

use indexmap::IndexMap;

use self::layout::{Layout, SCHEMA};
use self::task::{MB_PER_PERCENT, Run, Task};
use super::budget::Budget;
use super::headings::plain;
use super::tally::Tally;
use super::{TraceOptions, sort_by_row_order};
use crate::formats::table::Table;
use crate::formats::{InputError, Source};
use crate::model::{Millis, Resources};
use crate::workload::{Job, MasterModel, Stage, Tasks, Workload};

/// Times are whole seconds, so a task may seem to take none.
const SHORTEST_RUN: Millis = 500;
const SHORTEN: &str = "take a part of the trace, as with head -n 1000000, or the rows of some hours by start_time";

pub(super) fn has_header(source: &Source) -> bool {
    Layout::under_header(source).is_some()
}

pub(super) fn has_row(source: &Source) -> bool {
    Layout::as_published(source).is_some()
}

/// Refuses the tables of Alibaba's that are easily taken for this one.
pub(super) fn refuse_other_tables(source: &Source) -> Result<(), InputError> {
    layout::other_table(source).map_or(Ok(()), |what| {
        Err(InputError::new(
            source.name(),
            format_args!("this is {what}"),
            "give batch_task.csv of cluster-trace-v2018",
        ))
    })
}

pub(super) fn read(source: &Source, options: &TraceOptions) -> Result<Workload, InputError> {
    let Some(layout) = Layout::under_header(source).or_else(|| Layout::as_published(source)) else {
        refuse_other_tables(source)?;
        let remedy = format!("give the columns {}", SCHEMA.join(","));
        return Err(InputError::new(source.name(), "it has no row of Alibaba's batch_task.csv", remedy));
    };
    let rows = tasks_by_job(source, &layout)?;
    let has_rows = !rows.is_empty();
    let largest = options.largest_container("default");
    let mut builder = Builder { usual: &options.container, largest, tally: Tally::default() };
    let mut workload = Workload::new(rows.into_iter().filter_map(|(name, tasks)| builder.job(name, tasks)).collect());
    if workload.jobs.is_empty() && has_rows {
        let cause = format_args!("no job is left ({})", builder.tally.notes().collect::<Vec<_>>().join("; "));
        return Err(InputError::new(source.name(), cause, "give rows of tasks that have ended"));
    }
    sort_by_row_order(&mut workload.jobs);
    let first = workload.jobs.first().map_or(0, |job| job.submit);
    workload.jobs.iter_mut().for_each(|job| job.submit -= first);
    workload.notes.push(format!(
        "tasks are modelled: each instance runs from the start of its task, or the end of its parents, to the end of \
         its task, with plan_cpu rounded up to whole vcores and {MB_PER_PERCENT} MB for a plan_mem of 1"
    ));
    workload.notes.extend((first > 0).then(|| format!("time 0 is the first submission, at {} s", first as f64 / 1e3)));
    workload.notes.extend(builder.tally.notes());
    Ok(workload)
}

fn tasks_by_job(source: &Source, layout: &Layout) -> Result<IndexMap<String, Vec<Task>>, InputError> {
    let numbers = [layout.instances, layout.start, layout.end, layout.cpu, layout.memory];
    let table = Table::new(source, layout.offset, layout.delimiter)?.with_numbers_in(numbers);
    let (mut jobs, mut budget) = (IndexMap::<String, Vec<Task>>::new(), Budget::default());
    let mut rows = table.rows();
    while let Some(row) = rows.next()? {
        // The header, which files that were joined repeat.
        if row.cell(layout.start).starts_with(['s', 'S']) && plain(row.cell(layout.start)) == "starttime" {
            continue;
        }
        let cells = row.cells().len();
        if row.width() > layout.width || numbers.iter().any(|&column| column >= cells) {
            let cause = format_args!("this row has {cells} cells, and the table has {}", layout.width);
            return Err(row.error(cause, "mend it, or remove it if the file was cut there"));
        }
        for (column, name) in [(layout.task, "task_name"), (layout.job, "job_name")] {
            if row.cell(column).is_empty() {
                return Err(row.invalid(column, name, "give it on every row"));
            }
        }
        let task = Task::read(row, layout)?;
        let tasks = jobs.entry(row.cell(layout.job).to_owned()).or_insert_with(|| Vec::with_capacity(1));
        let instances = task.run.as_ref().map_or(0, |run| run.instances.into());
        let counted = budget.add(tasks.is_empty().into(), 1, instances);
        let counted = counted.and_then(|()| budget.add_bytes(size_of::<usize>(), task.parents().count() as u64));
        counted.map_err(|cause| row.error(cause, SHORTEN))?;
        tasks.push(task);
    }
    Ok(jobs)
}

struct Builder<'a> {
    usual: &'a Resources,
    largest: Resources,
    tally: Tally,
}

impl Builder<'_> {
    fn job(&mut self, name: String, mut tasks: Vec<Task>) -> Option<Job> {
        let Some(vertices) = graph::in_order(&mut tasks, &mut self.tally) else {
            self.tally.add("jobs left out, as their tasks depend on each other in a cycle", 1);
            return None;
        };
        let all = || vertices.iter().flat_map(|vertex| vertex.tasks);
        let idle = all().filter(|task| task.run.is_none()).count();
        self.tally.add("rows left out, as they have no instances or no end", idle);
        let Some(submit) = all().filter_map(|task| Some(task.run.as_ref()?.start)).min() else {
            self.tally.add("jobs left out, as no row of theirs is left", 1);
            return None;
        };
        let mut job = Job::new(name, submit);
        job.master = None;
        job.stages.reserve_exact(vertices.len());
        // By stage, when it and all its ancestors had ended. A stage with no run stays, to join those around it.
        let mut ends: Vec<Millis> = Vec::with_capacity(vertices.len());
        for vertex in &vertices {
            let ready = vertex.parents.iter().map(|&parent| ends[parent]).max().unwrap_or(0);
            let runs = || vertex.tasks.iter().filter_map(|task| task.run.as_ref());
            ends.push(runs().map(|run| run.end).fold(ready, Millis::max));
            let mut tasks = Vec::with_capacity(runs().count());
            tasks.extend(runs().map(|run| self.tasks(run, ready)));
            job.stages.push(Stage { tasks });
        }
        // One stage is the same under the default master, which costs no memory.
        if vertices.len() == 1 {
            return Some(job);
        }
        Some(job.run_by(MasterModel::Dag { parents: vertices.into_iter().map(|vertex| vertex.parents).collect() }))
    }

    /// A task's start is when its master registered it, which may be long before its parents end.
    fn tasks(&mut self, run: &Run, ready: Millis) -> Tasks {
        let duration = run.end.saturating_sub(run.start.max(ready));
        let size = run.size(self.usual);
        for (remark, applies) in [
            ("rows that leave their task no time, which runs for 0.5 s", duration == 0),
            ("rows without a valid plan_cpu or plan_mem, for which the default size stands in", !run.has_plan()),
            ("rows whose size is cut to that of a node or to the maximum allocation", !size.fits_in(&self.largest)),
        ] {
            self.tally.add(remark, applies.into());
        }
        Tasks::new(run.instances, size.min(&self.largest), if duration == 0 { SHORTEST_RUN } else { duration })
    }
}
