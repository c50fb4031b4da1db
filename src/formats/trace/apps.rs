//! A saved reply of `/ws/v1/cluster/apps` as a trace.

use super::budget::{Budget, REMEDY};
use super::{TraceOptions, sort_by_row_order};
use crate::config::{Limit, names};
use crate::formats::mentions::Mentions;
use crate::formats::number::excerpt;
use crate::formats::rest::{App, read_apps};
use crate::formats::{InputError, Source};
use crate::model::{Millis, Resources};
use crate::workload::limits::MAX_DURATION;
use crate::workload::totals::{LegalSizes, Totals};
use crate::workload::{Job, Workload};

/// How far `elapsedTime` may lie from the difference of the two times without a note.
const CLOCK_TOLERANCE: Millis = 1_000;

pub(super) fn read(source: &Source, options: &TraceOptions) -> Result<Workload, InputError> {
    let mut apps = read_apps(source)?;
    // Replies that were saved one after another overlap. The latest account of each is kept.
    apps.sort_by(|left, right| (&left.id, right.elapsed).cmp(&(&right.id, left.elapsed)));
    let listed = apps.len();
    apps.dedup_by(|left, right| left.id == right.id);

    let mut workload = Workload::default();
    let mut budget = Budget::default();
    let [mut unfinished, mut inconsistent, mut uncounted, mut unmatched] = <[Mentions; 4]>::default();
    for app in &apps {
        let refuse =
            |cause: &str, remedy| InputError::new(source.name(), format!("{}: {cause}", excerpt(&app.id)), remedy);
        let between = app.finished.and_then(|finished| finished.checked_sub(app.started));
        let elapsed = app.elapsed.or(between).filter(|&elapsed| elapsed <= MAX_DURATION).ok_or_else(|| {
            refuse("its times give no length from 0 to 10 years", "mend its elapsedTime or finishedTime")
        })?;
        if app.finished.is_none() {
            unfinished.add(&app.id);
        } else if between.is_none_or(|between| between.abs_diff(elapsed) > CLOCK_TOLERANCE) {
            inconsistent.add(&app.id);
        }
        if app.memory_seconds.is_none() || app.vcore_seconds.is_none() {
            uncounted.add(&app.id);
        }
        // The reply says where the application ran, so `default` is a queue here, not the lack of one.
        let queue = names::qualified(&app.queue);
        let sizes = LegalSizes::new(options.config.settings(), &largest_container(&queue, options));
        let estimate =
            sizes.estimate(totals(app, elapsed, &options.master), (!app.unmanaged).then_some(&options.master));
        if !estimate.keeps_vcores {
            unmatched.add(&app.id);
        }
        let mut job = Job::new(&app.id, app.started).queue(queue).user(&app.user).stage(estimate.tasks);
        job.master = estimate.master;
        if !app.name.is_empty() {
            job.extras_mut().label = Some(app.name.clone());
        }
        budget.add_job(&job, 1).map_err(|cause| refuse(&cause, REMEDY))?;
        workload.jobs.push(job);
    }
    sort_by_row_order(&mut workload.jobs);

    workload.notes.push(
        if apps.is_empty() {
            "the reply lists no applications"
        } else {
            "tasks are estimated: the reply has only totals, so each application holds containers evenly over its \
             run time, to the same memory-seconds and vcore-seconds"
        }
        .to_owned(),
    );
    workload.notes.extend((listed > apps.len()).then(|| format!("repeated entries left out: {}", listed - apps.len())));
    workload.notes.extend(unfinished.note("not finished, so replayed as far as they had come"));
    workload.notes.extend(inconsistent.note("elapsedTime is used, though it disagrees with the start and finish of"));
    workload.notes.extend(uncounted.note("totals are missing, so what they hold now or else a master stands in for"));
    workload.notes.extend(unmatched.note(
        "no legal container has their ratio of memory to vcores (check the allocation limits and the node size), \
         so only memory-seconds are kept for",
    ));
    Ok(workload)
}

fn totals(app: &App, elapsed: Millis, master: &Resources) -> Totals {
    // The wait for a master is the simulation's to decide.
    let runtime = elapsed.saturating_sub(app.launched.map_or(0, |launched| launched.saturating_sub(app.started)));
    let total = |counted: Option<i64>, held: Option<i64>, least: i64| {
        counted.map_or(held.unwrap_or(0).max(least) as f64 * runtime as f64 / 1e3, |total| total as f64)
    };
    Totals {
        memory_seconds: total(app.memory_seconds, app.allocated_mb, master.memory()),
        vcore_seconds: total(app.vcore_seconds, app.allocated_vcores, master.vcores()),
        runtime,
    }
}

/// The largest container that the settings, the nodes and the queue allow.
fn largest_container(queue: &str, options: &TraceOptions) -> Resources {
    let settings = options.config.settings();
    let ancestors = names::ancestors(queue).filter_map(|name| options.config.allocations().queues.get(name));
    let mut limits = ancestors.filter_map(|declared| declared.max_container_allocation.as_ref());
    let largest = settings.maximum_allocation().min(&options.node_size);
    match limits.find(|limit| matches!(limit, Limit::Amounts(_))) {
        Some(limit) => largest.min(&limit.resolve(&Resources::ZERO, settings.resource_count())),
        None => largest,
    }
}
