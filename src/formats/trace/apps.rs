//! Saved replies of `/ws/v1/cluster/apps`, and `ApplicationSummary` lines, as jobs.

mod containers;
mod forgotten;
mod polled;
mod series;

use std::collections::BTreeMap;

pub(super) use series::Series;

use self::series::History;
use super::budget::{Budget, REMEDY};
use super::{TraceOptions, sort_by_row_order};
use crate::config::names;
use crate::formats::mentions::Mentions;
use crate::formats::number::excerpt;
use crate::formats::rest::App;
use crate::formats::{InputError, Source};
use crate::model::{Millis, Resources};
use crate::workload::limits::MAX_DURATION;
use crate::workload::totals::{LegalSizes, Totals};
use crate::workload::{Evidence, Job, Observed, Stage, Workload};

/// How far `elapsedTime` may lie from the difference of the two times without a note.
const CLOCK_TOLERANCE: Millis = 1_000;

pub(super) fn read(source: &Source, options: &TraceOptions) -> Result<Workload, InputError> {
    let mut series = Series::default();
    series.add_replies(source)?;
    series.sort();
    from_replies(&series, options)
}

/// The jobs of some replies. Times count from 1970.
pub(super) fn from_replies(series: &Series, options: &TraceOptions) -> Result<Workload, InputError> {
    let mut workload = jobs(series, options)?;
    if workload.jobs.is_empty() {
        workload.notes.push("the reply lists no applications".to_owned());
    }
    forgotten::leave_out(&mut workload);
    Ok(workload)
}

/// The jobs of applications of which the log `file` has only a summary. Times count from 1970.
pub(super) fn from_summaries(file: &str, apps: Vec<App>, options: &TraceOptions) -> Result<Workload, InputError> {
    let mut series = Series::default();
    series.add(file, apps)?;
    jobs(&series, options)
}

fn jobs(series: &Series, options: &TraceOptions) -> Result<Workload, InputError> {
    let mut workload = Workload::default();
    let (mut budget, mut remarks) = (Budget::default(), Remarks::default());
    let (usual_masters, shows_requests) = (usual_masters(series, options), series.shows_requests());
    for history in series.histories() {
        let app = &history.latest;
        let refuse =
            |cause: &str, remedy| InputError::new(&*history.file, format!("{}: {cause}", excerpt(&app.id)), remedy);
        let between = app.finished.and_then(|finished| finished.checked_sub(app.started));
        let elapsed = app.elapsed.or(between).filter(|&elapsed| elapsed <= MAX_DURATION).ok_or_else(|| {
            refuse("its times give no length from 0 to 10 years", "mend its elapsedTime or finishedTime")
        })?;
        if app.finished.is_none() {
            remarks.unfinished.add(&app.id);
        } else if between.is_none_or(|between| between.abs_diff(elapsed) > CLOCK_TOLERANCE) {
            remarks.inconsistent.add(&app.id);
        }

        // The reply says where the application ran, so `default` is a queue here, not the lack of one.
        let mut job = Job::new(&app.id, app.started).queue(names::qualified(&app.queue)).user(&app.user);
        job.master = (!app.unmanaged).then(|| {
            let usual = usual_masters.get(app.application_type.as_str()).unwrap_or(&options.master);
            history.master(options.config.settings()).unwrap_or_else(|| usual.clone())
        });
        job.extras_mut().label = Some(app.name.clone()).filter(|name| !name.is_empty());
        let sizes = LegalSizes::new(options.config.settings(), &options.largest_container(&job.queue));
        let mut observed = observed(history, elapsed);
        let launch = observed.master_waiting_time.unwrap_or(0);
        if polled::give_tasks(&mut job, &mut observed, history, launch..elapsed, &sizes, options.config.settings()) {
            // With no request in sight, a wait for tasks is in the job as much as if there were only totals.
            observed.evidence = if shows_requests { Evidence::Polls } else { Evidence::Totals };
            remarks.polled += 1;
        } else {
            if observed.master_waiting_time.is_none() && !app.tells_launch && !app.unmanaged {
                remarks.unlaunched.add(&app.id);
            }
            estimate_tasks(&mut job, app, elapsed - launch, &sizes, &mut remarks);
        }
        budget.add_job(&job, 1).map_err(|cause| refuse(&cause, REMEDY))?;
        workload.jobs.push(job.with_observed(observed));
    }
    sort_by_row_order(&mut workload.jobs);
    workload.notes = remarks.notes(workload.jobs.len(), shows_requests);
    Ok(workload)
}

/// By application type, the commonest size of the masters that the replies show.
fn usual_masters<'a>(series: &'a Series, options: &TraceOptions) -> BTreeMap<&'a str, Resources> {
    let mut counts = BTreeMap::<_, usize>::new();
    for history in series.histories() {
        if let Some(size) = history.master(options.config.settings()) {
            *counts.entry((history.latest.application_type.as_str(), size.memory(), size.vcores())).or_default() += 1;
        }
    }
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|&(_, count)| count);
    counts.into_iter().map(|((kind, memory, vcores), _)| (kind, Resources::new(memory, vcores))).collect()
}

fn observed(history: &History, elapsed: Millis) -> Observed {
    let app = &history.latest;
    let mut observed = Observed::new(Evidence::Totals);
    observed.application_type = Some(app.application_type.clone()).filter(|kind| !kind.is_empty());
    observed.master_waiting_time = history.launch().map(|launch| launch.min(elapsed));
    // The end of one that was refused, or killed while it waited, is no measure of the scheduler.
    let has_run = app.launched.is_some() || app.memory_seconds != Some(0);
    observed.turnaround_time = (app.finished.is_some() && has_run).then_some(elapsed);
    observed.preempted = app.preempted_containers();
    observed
}

/// Gives the job tasks that use the application's totals evenly over `runtime`.
fn estimate_tasks(job: &mut Job, app: &App, runtime: Millis, sizes: &LegalSizes, remarks: &mut Remarks) {
    if app.memory_seconds.is_none() || app.vcore_seconds.is_none() {
        remarks.uncounted.add(&app.id);
    }
    let least = job.master.clone().unwrap_or(Resources::ZERO);
    // What preempted containers used was done again, and the simulation decides for itself what to preempt.
    let total = |counted: Option<i64>, preempted: i64, held: Option<i64>, least: i64| match counted {
        Some(total) => (total - preempted).max(0) as f64,
        None => held.unwrap_or(0).max(least) as f64 * runtime as f64 / 1e3,
    };
    let totals = Totals {
        memory_seconds: total(app.memory_seconds, app.preempted_memory_seconds, app.allocated_mb, least.memory()),
        vcore_seconds: total(app.vcore_seconds, app.preempted_vcore_seconds, app.allocated_vcores, least.vcores()),
        runtime,
    };
    let estimate = sizes.estimate(totals, job.master.as_ref());
    if !estimate.keeps_vcores {
        remarks.unmatched.add(&app.id);
    }
    job.master = estimate.master;
    job.stages = vec![Stage { tasks: estimate.tasks }];
}

/// What the user should know of the applications.
#[derive(Default)]
struct Remarks {
    polled: usize,
    unfinished: Mentions,
    inconsistent: Mentions,
    uncounted: Mentions,
    unlaunched: Mentions,
    unmatched: Mentions,
}

impl Remarks {
    fn notes(&self, jobs: usize, shows_requests: bool) -> Vec<String> {
        let notes = [
            (self.polled > 0).then(|| {
                format!(
                    "tasks are inferred from polls, which show them for {} of their {jobs} applications",
                    self.polled
                )
            }),
            (self.polled > 0 && !shows_requests).then(|| {
                "no poll has resourceRequests, so any wait for a task is replayed as a part of the work".to_owned()
            }),
            (self.polled < jobs).then(|| {
                "tasks are estimated where only totals are known: such an application holds containers evenly over \
                 its run time, to the same memory-seconds and vcore-seconds"
                    .to_owned()
            }),
            self.unlaunched.note(
                "there is no launchTime, so waits for a master are replayed as run time, and queues that held \
                 applications back come out far too slow (give the ResourceManager's log, or polls), for",
            ),
            self.unfinished.note("not finished, so replayed as far as they had come"),
            self.inconsistent.note("elapsedTime is used, though it disagrees with the start and finish of"),
            self.uncounted.note("totals are missing, so what they hold now or else a master stands in for"),
            self.unmatched.note(
                "no legal container has their ratio of memory to vcores (check the allocation limits and the node \
                 size), so only memory-seconds are kept for",
            ),
        ];
        notes.into_iter().flatten().collect()
    }
}
