//! Makes one workload of several traces. Of two accounts of one application, the better is kept.

use ahash::AHashMap;

use super::clock::Clock;
use super::times::{self, EARLIEST_DATE};
use super::{TraceFormat, TraceOptions, groups, lookalikes, sizes, spark};
use crate::workload::{Evidence, Job, Workload};

/// The jobs of one trace, in order of submission.
pub(super) struct Part {
    workload: Workload,
    /// Whether its times count from 1970.
    has_dates: bool,
    /// How far the clock of the cluster that it came from is ahead of UTC, if it shows that.
    pub(super) utc_offset: Option<i64>,
}

impl Part {
    pub(super) fn new(mut workload: Workload, format: TraceFormat, options: &TraceOptions) -> Self {
        workload.jobs.sort_by_key(|job| job.submit);
        // The sizes of a real cluster's applications were not typed.
        if !format.is_recorded() && format != TraceFormat::Alibaba {
            workload.notes.extend(sizes::in_gigabytes(&workload.jobs, options.config.settings()));
        }
        let has_dates = format.is_recorded()
            || format == TraceFormat::Rumen
            || workload.jobs.first().is_some_and(|job| job.submit >= EARLIEST_DATE);
        Self { workload, has_dates, utc_offset: None }
    }
}

/// Time 0 is the first submission that has a date. The times of a trace with no dates count from there.
pub(super) fn merge(parts: Vec<Part>, options: &TraceOptions) -> (Workload, Option<Clock>) {
    let dated = parts.iter().filter(|part| part.has_dates);
    let origin = dated.filter_map(|part| Some(part.workload.jobs.first()?.submit)).min();
    let utc_offset = parts.iter().find_map(|part| part.utc_offset).unwrap_or(0);
    let mut merged = Workload::default();
    for Part { mut workload, has_dates, .. } in parts {
        if let Some(origin) = origin.filter(|_| has_dates) {
            workload.jobs.iter_mut().for_each(|job| times::count_from(origin, job));
        }
        add(&mut merged, workload);
    }
    if let Some(origin) = origin {
        merged.notes.push(format!("time 0 is the first submission, {origin} ms after the start of 1970"));
        if (EARLIEST_DATE / 1_000..EARLIEST_DATE / 100).contains(&origin) {
            merged.notes.push("the times look like seconds, but this format's are read as milliseconds".into());
        }
    }
    merged.notes.extend(times::before_submission(&merged.jobs));
    merged.notes.extend(spark::lone_logs(&merged.jobs));
    merged.notes.extend(groups::assume(&mut merged.jobs, options.config));
    merged.notes.extend(lookalikes::queues(&merged.jobs, options.config));
    (merged, origin.map(|origin| Clock { origin, utc_offset }))
}

fn add(merged: &mut Workload, Workload { jobs, nodes, notes }: Workload) {
    if merged.nodes.is_empty() {
        merged.nodes = nodes;
    }
    if merged.jobs.is_empty() {
        merged.jobs = jobs;
        return merged.notes.extend(notes);
    }
    let known: AHashMap<String, usize> =
        merged.jobs.iter().enumerate().filter_map(|(index, job)| Some((application(job)?.to_owned(), index))).collect();
    let mut is_used = jobs.is_empty();
    for job in jobs {
        match application(&job).and_then(|id| known.get(id)) {
            Some(&index) => is_used |= keep_better(&mut merged.jobs[index], job),
            None => {
                merged.jobs.push(job);
                is_used = true;
            }
        }
    }
    merged.jobs.sort_by_key(|job| job.submit);
    // What a trace says of its own faults is moot if none of its jobs is run.
    for note in notes.into_iter().filter(|_| is_used) {
        if !merged.notes.contains(&note) {
            merged.notes.push(note);
        }
    }
}

/// The two numbers of an application's id, which a MapReduce job shares.
pub(super) fn application(job: &Job) -> Option<&str> {
    let numbers = job.name.strip_prefix("application_").or_else(|| job.name.strip_prefix("job_"))?;
    let (cluster, number) = numbers.split_once('_')?;
    (cluster.parse::<u64>().is_ok() && number.parse::<u32>().is_ok()).then_some(numbers)
}

/// Returns whether `other` is the better. The better takes from the worse what it lacks.
fn keep_better(kept: &mut Job, mut other: Job) -> bool {
    let is_better = rank(&other) > rank(kept);
    if is_better {
        std::mem::swap(kept, &mut other);
    }
    if kept.label().is_none() && other.label().is_some() {
        kept.extras_mut().label = other.extras_mut().label.take();
    }
    spark::complete(kept, &other);
    let Some(mut seen) = other.observed().cloned() else { return is_better };
    seen.starts.clear();
    // A log takes up an application that began before it at its own start.
    let head_start = kept.submit.saturating_sub(other.submit);
    match kept.observed_mut() {
        Some(observed) => {
            seen.count_from(head_start);
            observed.fill_from(&seen);
        }
        None => {
            seen.evidence = Evidence::Containers;
            (kept.submit, kept.extras_mut().observed) = (other.submit, Some(Box::new(seen)));
        }
    }
    is_better
}

/// An account of the whole of an application beats one of a part. Tasks that were written down, as in
/// Rumen or CSV, beat those that are estimated.
fn rank(job: &Job) -> (bool, Evidence, bool) {
    match job.observed() {
        Some(observed) => (observed.turnaround_time.is_some(), observed.evidence, false),
        None => (true, Evidence::Polls, true),
    }
}
