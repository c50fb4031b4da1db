//! Makes one workload of several traces. Of two accounts of one application, the better is kept.

use ahash::AHashMap;

use super::clock::{self, Clock};
use super::times::{self, EARLIEST_DATE};
use super::{TraceFormat, TraceOptions, groups, lookalikes, sizes, spark};
use crate::config::names;
use crate::model::Millis;
use crate::workload::{Evidence, Job, Workload};

/// The jobs of one trace, in order of submission.
pub(super) struct Part {
    workload: Workload,
    /// Whether its times count from 1970.
    has_dates: bool,
    zone: Zone,
}

/// The clock on which a trace has its dates.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Zone {
    Utc,
    /// The cluster's, which is so many ms ahead of UTC.
    Ahead(i64),
    /// The cluster's, whatever that is.
    Unknown,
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
        Self { workload, has_dates, zone: Zone::Utc }
    }

    pub(super) fn in_zone(self, zone: Zone) -> Self {
        Self { zone, ..self }
    }
}

/// Moves a log's times to UTC, and returns by how much its clock is ahead, if there is a log.
fn to_utc(parts: &mut [Part]) -> Option<i64> {
    let log = parts.iter().position(|part| part.zone != Zone::Utc)?;
    let offset = match parts[log].zone {
        Zone::Ahead(offset) => offset,
        _ => {
            // An application that another trace has too shows it.
            let others = parts.iter().filter(|part| part.has_dates && part.zone == Zone::Utc);
            let jobs = others.flat_map(|part| &part.workload.jobs);
            let instants: AHashMap<&str, Millis> =
                jobs.filter_map(|job| Some((application(job)?, job.submit))).collect();
            let mut whole = parts[log].workload.jobs.iter().rev().filter(|job| !job.extras().is_running_at_start);
            whole.find_map(|job| Some(clock::utc_offset(job.submit, *instants.get(application(job)?)?))).unwrap_or(0)
        }
    };
    parts[log].workload.jobs.iter_mut().for_each(|job| job.submit = job.submit.saturating_add_signed(-offset));
    Some(offset)
}

/// Time 0 is the first submission that has a date. The times of a trace with no dates count from there.
pub(super) fn merge(mut parts: Vec<Part>, options: &TraceOptions) -> (Workload, Option<Clock>) {
    let utc_offset = to_utc(&mut parts);
    let dated = parts.iter().filter(|part| part.has_dates);
    let mut origin = dated.filter_map(|part| Some(part.workload.jobs.first()?.submit)).min();
    let is_all_dated = parts.iter().all(|part| part.has_dates);
    let mut merged = Workload::default();
    for Part { mut workload, has_dates, .. } in parts {
        if let Some(origin) = origin.filter(|_| has_dates) {
            workload.jobs.iter_mut().for_each(|job| times::count_from(origin, job));
        }
        add(&mut merged, workload);
    }
    // The earliest account may have given way to another: a Spark driver starts before it submits.
    if let Some(first) = merged.jobs.first().map(|job| job.submit).filter(|&first| is_all_dated && first > 0) {
        for job in &mut merged.jobs {
            job.submit -= first;
            job.move_deadline_and_end(|time| time.saturating_sub(first));
        }
        origin = origin.map(|origin| origin + first);
    }
    let clock = origin.map(|origin| Clock { origin, utc_offset: utc_offset.unwrap_or(0) });
    if let Some(clock) = clock.filter(|_| utc_offset.is_some()) {
        merged.notes.push(format!("time 0 is {} on the log's clock", clock.show(0)));
    } else if let Some(origin) = origin {
        merged.notes.push(format!("time 0 is the first submission, {origin} ms after the start of 1970"));
        if (EARLIEST_DATE / 1_000..EARLIEST_DATE / 100).contains(&origin) {
            merged.notes.push("the times look like seconds, but this format's are read as milliseconds".into());
        }
    }
    merged.notes.extend(times::before_submission(&merged.jobs));
    merged.notes.extend(spark::lone_logs(&merged.jobs));
    merged.notes.extend(groups::assume(&mut merged.jobs, options.config));
    merged.notes.extend(lookalikes::queues(&merged.jobs, options.config));
    (merged, clock)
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
    // An older audit log has no queue, or the one that was asked for.
    if other.observed().is_some() && kept.queue != names::qualified(&kept.queue) {
        kept.queue = other.queue.clone();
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
