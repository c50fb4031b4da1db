//! The Standard Workload Format of the Parallel Workloads Archive: one job a line, in 18 fields.

mod machine;
mod record;

use self::machine::{Machine, labelled};
use self::record::{FIELDS, Record, is_comment, leading_numbers, lines};
use super::TraceOptions;
use super::budget::Budget;
use super::tally::Tally;
use crate::formats::allocations::amounts::shown_whole;
use crate::formats::number::{self, excerpt};
use crate::formats::table::opening_lines;
use crate::formats::{InputError, Source};
use crate::model::Millis;
use crate::workload::limits::MAX_DURATION;
use crate::workload::{Job, Stage, Tasks, Workload};

/// The format's run time of 0 means less than half a second.
const SHORTEST_RUN: Millis = 500;
const SHORTEN: &str = "take a part of the log, as with head -n 500000";

/// Whether it opens with a record, or with the format's header comments.
pub(super) fn opens(source: &Source) -> bool {
    let is_label =
        |line| labelled(line).is_some_and(|(label, _)| ["maxjobs", "maxnodes", "maxprocs"].contains(&&*label));
    let mut opening = lines(source).map(|(_, line)| line).skip_while(|line| is_comment(line) && !is_label(line));
    opening.next().is_some_and(|line| is_label(line) || leading_numbers(line) == FIELDS)
}

/// Whether a record stands near the top, as below a title.
pub(super) fn has_record(source: &Source) -> bool {
    opening_lines(source).any(|(_, line)| leading_numbers(line) == FIELDS)
}

pub(super) fn read(source: &Source, options: &TraceOptions) -> Result<Workload, InputError> {
    let mut tally = Tally::default();
    let (records, machine) = records(source, &mut tally)?;
    let listed = records.len();
    let mut runs = whole_jobs(records, &mut tally);
    runs.retain(|record| can_run(record, &mut tally));
    if runs.is_empty() && listed > 0 {
        let cause = "none of its records has a submit time, a run time and processors";
        return Err(InputError::new(source.name(), cause, "check fields 2, 4 and 5"));
    }
    let mut workload = Workload::new(runs.iter().map(|record| job(record, &runs, options, &mut tally)).collect());
    let widest = runs.iter().filter_map(|record| record.processors).max().unwrap_or(1);
    let (nodes, cluster_note) = machine.cluster(widest, source, options)?;
    workload.nodes = nodes;
    let task = shown_whole(&options.container, options.config.settings());
    workload.notes =
        vec![format!("each processor of a job is a task of {task}, and no job has a master's container"), cluster_note];
    workload.notes.extend(tally.notes());
    Ok(workload)
}

fn records(source: &Source, tally: &mut Tally) -> Result<(Vec<Record>, Machine), InputError> {
    let (mut records, mut machine, mut budget) = (Vec::new(), Machine::default(), Budget::default());
    let mut usual_width = None;
    for (offset, line) in lines(source) {
        if is_comment(line) {
            machine.read(source, offset, line)?;
            continue;
        }
        let width = line.split_whitespace().count();
        if records.is_empty() && is_title(line, width) {
            continue;
        }
        // A field too many on one line would shift the others. On every line, it is a converter's own.
        let expected = *usual_width.get_or_insert(width.max(FIELDS));
        if width != expected {
            let cause = format_args!("{:?} has {width} fields, and a record has {expected}", excerpt(line));
            let remedy = "separate them by spaces, with -1 for what is not known, or start a comment with ;";
            return Err(source.error_at(offset, cause, remedy));
        }
        tally.add("records whose fields after the 18th are not read", usize::from(width > FIELDS));
        let record = Record::read(source, offset, line)?;
        let tasks = record.processors.unwrap_or(0).into();
        budget.add(1, 1, tasks).map_err(|cause| source.error_at(offset, cause, SHORTEN))?;
        records.push(record);
    }
    Ok((records, machine))
}

/// A line of words above the records. One that is mostly numbers is a faulty record.
fn is_title(line: &str, width: usize) -> bool {
    let numbers = line.split(|letter: char| letter.is_whitespace() || letter == ',').filter_map(number::real).count();
    2 * numbers < width || numbers < 3
}

/// One record for each job, in order of number. A job that ran in stretches may have one for the whole as well.
fn whole_jobs(mut records: Vec<Record>, tally: &mut Tally) -> Vec<Record> {
    records.sort_by_key(|record| (record.number, record.is_partial));
    records.dedup_by(|part, job| {
        let is_part = part.is_partial && part.number == job.number;
        if is_part && job.is_partial {
            job.submit = [job.submit, part.submit].into_iter().flatten().min();
            job.run = [job.run, part.run].into_iter().flatten().reduce(|sum, run| MAX_DURATION.min(sum + run));
            job.processors = job.processors.max(part.processors);
        }
        tally.add("records of partial executions, counted once within their jobs", is_part.into());
        is_part
    });
    records
}

fn can_run(record: &Record, tally: &mut Tally) -> bool {
    let remark = if record.is_cancelled && (record.run.unwrap_or(0) == 0 || record.processors.is_none()) {
        "records left out, as cancelled before they ran"
    } else if record.submit.is_none() || record.run.is_none() || record.processors.is_none() {
        "records left out, as their submit time, run time or processors are not known"
    } else {
        return true;
    };
    tally.add(remark, 1);
    false
}

/// `all` is in order of number.
fn job(record: &Record, all: &[Record], options: &TraceOptions, tally: &mut Tally) -> Job {
    let run = record.run.filter(|&run| run > 0);
    tally.add("jobs with a run time of 0, which run for 0.5 s", run.is_none().into());
    let tasks = Tasks::new(record.processors.unwrap_or(1), options.container.clone(), run.unwrap_or(SHORTEST_RUN));
    let mut job = Job::new(record.number.to_string(), record.submit.unwrap_or(0));
    job.master = None;
    job.stages = vec![Stage { tasks: vec![tasks] }];
    job.user = record.user.map_or(job.user, |user| format!("user{user}"));
    job.queue = record.queue.map_or(job.queue, |queue| format!("queue{queue}"));
    let Some(preceding) = record.preceding else { return job };
    // Since only an earlier number counts, there is no cycle.
    if preceding < record.number && all.binary_search_by_key(&preceding, |other| other.number).is_ok() {
        tally.add("jobs that wait for their preceding job, but not for the think time", record.has_think_time.into());
        return job.after(preceding.to_string());
    }
    tally.add("jobs that do not wait for their preceding job, as it is left out or not earlier", 1);
    job
}
