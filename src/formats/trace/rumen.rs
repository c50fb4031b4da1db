//! Job histories as Hadoop's Rumen writes them.

use super::TraceOptions;
use super::budget::{Budget, REMEDY};
use super::hosts::Hosts;
use crate::formats::InputError;
use crate::formats::allocations::amounts::shown_whole;
use crate::formats::json::{Document, Object};
use crate::formats::kind::Kind;
use crate::formats::number::INSTANT;
use crate::model::Millis;
use crate::workload::limits::MAX_DURATION;
use crate::workload::shape::{Phase, Shape, Stages};
use crate::workload::{Job, Tasks, Workload};

pub(super) fn read(document: &Document, options: &TraceOptions) -> Result<Workload, InputError> {
    let mut workload = Workload::default();
    let mut hosts = Hosts::new(&options.node_size);
    let mut budget = Budget::default();
    let mut skipped = 0_u64;
    for object in document.objects() {
        let object = object?;
        Kind::expect(&object, Kind::Rumen)?;
        budget.add(1, 0, 0).map_err(|cause| object.error(cause, REMEDY))?;
        let submit: Millis = object.require("submitTime")?.whole(INSTANT)?;
        let finish = object.whole("finishTime", -1..=*INSTANT.end())?.and_then(|time: i64| Millis::try_from(time).ok());
        let mut stages = Stages::new(Shape::MapReduce, finish.and_then(|finish| finish.checked_sub(submit)));
        for (key, phase) in [("mapTasks", Phase::Map), ("reduceTasks", Phase::Reduce)] {
            for task in object.list(key)? {
                let attempt = task?.list("attempts")?.try_fold(None, |_, attempt| attempt.map(Some))?;
                let duration = attempt.as_ref().map(duration).transpose()?.flatten();
                let Some((attempt, duration)) = attempt.zip(duration) else {
                    skipped += 1;
                    continue;
                };
                budget.add(0, 1, 1).map_err(|cause| attempt.error(cause, REMEDY))?;
                let mut tasks = Tasks::new(1, options.container.clone(), duration);
                tasks.host = hosts.read(&attempt, "hostName")?;
                stages.push(phase, tasks);
            }
        }
        let name = |key| object.text(key).map(|name| name.unwrap_or_else(|| "default".to_owned()));
        let mut job = Job::new(object.require("jobID")?.text()?, submit);
        (job.queue, job.user) = (name("queue")?, name("user")?);
        job.master = Some(options.master.clone());
        workload.jobs.push(stages.finish(job));
    }
    workload.nodes = hosts.into_nodes();
    let container = shown_whole(&options.container, options.config.settings());
    workload.notes.push(format!("as in SLS, each Rumen task is its last attempt, in a container of {container}"));
    if skipped > 0 {
        workload.notes.push(format!("tasks left out because their last attempt never ran or never ended: {skipped}"));
    }
    Ok(workload)
}

/// How long an attempt ran, if it did. Rumen writes -1 or 0 for a time that never came.
fn duration(attempt: &Object) -> Result<Option<Millis>, InputError> {
    let time = |key| attempt.whole(key, -1..=*INSTANT.end()).map(|time| time.filter(|&time: &i64| time > 0));
    let Some((start, finish)) = time("startTime")?.zip(time("finishTime")?) else { return Ok(None) };
    if finish < start || finish.abs_diff(start) > MAX_DURATION {
        return Err(attempt
            .require("finishTime")?
            .invalid(format!("give a time up to 10 years after the start, {start}")));
    }
    Ok(Some(finish.abs_diff(start).max(1)))
}
