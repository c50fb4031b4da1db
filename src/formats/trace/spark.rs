//! Spark's event logs, as jobs for the Spark master.

mod application;
mod events;
mod properties;
mod rolling;
mod stages;

use std::collections::BTreeMap;
use std::path::PathBuf;

pub(super) use events::opens;
pub(super) use rolling::{Rolled, is_rolling_folder};

use self::application::{Application, Draft};
use super::budget::{Budget, REMEDY};
use super::times::MASTER_LATENCY;
use super::{TraceOptions, sort_by_row_order};
use crate::formats::mentions::Mentions;
use crate::formats::number::excerpt;
use crate::formats::stream::Stream;
use crate::formats::{InputError, Source, foreign};
use crate::workload::{Evidence, Job, Observed, Workload};

const AS_WRITTEN: &str = "give a file from spark.eventLog.dir as Spark wrote it, with one event on each line";

pub(super) fn read(source: &Source, options: &TraceOptions) -> Result<Workload, InputError> {
    let mut logs = EventLogs::default();
    logs.add(Stream::of(source)?)?;
    logs.workload(options)
}

/// The applications of any number of event logs.
#[derive(Clone, Debug, Default)]
pub(super) struct EventLogs {
    by_id: BTreeMap<String, Application>,
    budget: Budget,
    damaged: Mentions,
    incomplete: Mentions,
    retried: Mentions,
    /// The files that end before their application starts.
    unstarted: Vec<String>,
}

impl EventLogs {
    /// Reads a file that has one log, or several one after another.
    pub(super) fn add(&mut self, stream: Stream<'_>) -> Result<(), InputError> {
        let mut draft = Draft::new(stream.name());
        self.read(stream, &mut draft)?;
        self.finish(draft)
    }

    /// Reads the files of one rolling log, in their order.
    pub(super) fn add_rolled(&mut self, files: &BTreeMap<u64, PathBuf>) -> Result<(), InputError> {
        let Some(first) = files.values().next() else { return Ok(()) };
        let name = first.display().to_string();
        let mut draft = Draft::new(&name);
        for file in files.values() {
            let stream = Stream::open(file)?;
            // The file that Spark is writing may have nothing in it yet.
            if !stream.is_empty() {
                self.read(stream, &mut draft)?;
            }
        }
        if !files.keys().copied().eq(1..=files.len() as u64) || files.values().any(|file| rolling::is_compacted(file)) {
            self.incomplete.add(draft.id().unwrap_or(&name));
        }
        self.finish(draft)
    }

    fn read(&mut self, stream: Stream<'_>, draft: &mut Draft) -> Result<(), InputError> {
        let name = stream.name().to_owned();
        if !opens(&stream.head()) {
            return Err(foreign::unrecognised(&stream.into_source()?, "a Spark event log", AS_WRITTEN));
        }
        events::for_each(stream, |line, event| {
            let Some(event) = event else {
                self.damaged.add(&format!("line {line} of {}", last_part(&name)));
                return Ok(());
            };
            if event.begins_log() && draft.id().is_some() {
                self.finish(std::mem::replace(draft, Draft::new(&name)))?;
            }
            draft.add(event).map_err(|cause| InputError::new(&name, cause, "leave this log out").at_line(line))
        })
    }

    /// In cluster mode each attempt has a log of its own, and does all the work again. The last is kept.
    fn finish(&mut self, draft: Draft) -> Result<(), InputError> {
        let file = draft.file.clone();
        let Some(application) = draft.finish()? else {
            self.unstarted.push(file);
            return Ok(());
        };
        let job = &application.job;
        self.budget.add_job(job, 1).map_err(|cause| InputError::new(file, cause, REMEDY))?;
        if application.attempt > 1 {
            self.retried.add(&job.name);
        }
        if self.by_id.get(&job.name).is_none_or(|kept| kept.recency() < application.recency()) {
            self.by_id.insert(job.name.clone(), application);
        }
        Ok(())
    }

    /// The jobs, with times that count from 1970.
    pub(super) fn workload(&self, options: &TraceOptions) -> Result<Workload, InputError> {
        if let Some(file) = self.unstarted.first().filter(|_| self.by_id.is_empty()) {
            return Err(InputError::new(file, "no application starts in this event log", AS_WRITTEN));
        }
        let mut workload = Workload::default();
        let [mut unstarted, mut unfinished, mut elsewhere, mut unmodelled] = <[Mentions; 4]>::default();
        self.unstarted.iter().for_each(|file| unstarted.add(last_part(file)));
        for (id, application) in &self.by_id {
            if application.job.observed().is_some_and(|observed| observed.turnaround_time.is_none()) {
                unfinished.add(id);
            }
            if !application.properties.is_on_yarn {
                elsewhere.add(id);
            }
            application.unmodelled().for_each(|what| unmodelled.add(&format!("{what} of {}", excerpt(id))));
            workload.jobs.push(application.job_under(options.config.settings()));
        }
        sort_by_row_order(&mut workload.jobs);
        let notes = [
            self.damaged.note("these events are cut short or damaged, and left out"),
            self.incomplete.note("files of the rolling log are missing or compacted, so stages are missing from"),
            unstarted.note("no application starts in"),
            self.retried.note("only the last attempt is replayed of"),
            unfinished.note("the event log has no end, so these are replayed as far as they had come"),
            elsewhere.note("these did not run on YARN, and get the containers that their settings would there"),
            unmodelled.note("not modelled"),
        ];
        workload.notes = notes.into_iter().flatten().collect();
        Ok(workload)
    }
}

/// A note has no room for a long path.
fn last_part(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// The note on the jobs that no account of the ResourceManager has [completed](complete).
pub(super) fn lone_logs(jobs: &[Job]) -> Option<String> {
    let is_alone = |seen: &Observed| seen.evidence == Evidence::Tasks && seen.master_waiting_time.is_none();
    let mut names = Mentions::default();
    for job in jobs.iter().filter(|job| job.master.is_some() && job.observed().is_some_and(is_alone)) {
        names.add(&job.name);
    }
    names.note("an event log does not show the wait for a master (add the ResourceManager's log or /apps) of")
}

/// Gives the job of an event log what only the ResourceManager knows, from its account of the same application.
pub(super) fn complete(job: &mut Job, other: &Job) {
    let (Some(own), Some(seen)) = (job.observed(), other.observed()) else { return };
    if own.evidence != Evidence::Tasks || seen.evidence == Evidence::Tasks {
        return;
    }
    let (mut overheads, first_executor) = (job.overheads(), own.waiting_time);
    let ready = job.submit + overheads.startup;
    (job.queue, job.user) = (other.queue.clone(), other.user.clone());
    // A log that begins within an application does not know its submission.
    if seen.master_waiting_time.is_none() && other.submit > ready + MASTER_LATENCY {
        return;
    }
    let (granted, own_startup) = (seen.master_waiting_time.unwrap_or(0), overheads.startup);
    if seen.evidence == Evidence::Containers {
        // A container runs, for the ResourceManager, long before the executor in it has registered.
        let registered = first_executor.filter(|_| overheads.launch == 0).map(|time| job.submit + time);
        let launch = registered.zip(seen.waiting_time).map(|(time, wait)| time.saturating_sub(other.submit + wait));
        let launch = overheads.launch.max(launch.filter(|&time| time <= application::LONGEST_LAUNCH).unwrap_or(0));
        overheads = other.overheads();
        overheads.launch = overheads.launch.max(launch);
        job.master = other.master.clone();
    } else if seen.preempted.is_none_or(|count| count == 0) {
        overheads.startup = ready.saturating_sub(other.submit + granted);
    }
    job.submit = other.submit;
    job.extras_mut().overheads = overheads;
    let Some(observed) = job.observed_mut() else { return };
    observed
        .starts
        .iter_mut()
        .for_each(|start| *start = start.saturating_sub(own_startup) + granted + overheads.startup);
    (observed.master_waiting_time, observed.waiting_time) = (seen.master_waiting_time, seen.waiting_time);
    observed.turnaround_time = seen.turnaround_time.or(observed.turnaround_time);
    observed.preempted = seen.preempted.or(observed.preempted);
}
