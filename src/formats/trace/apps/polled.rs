//! Makes a job of the containers that an application's polls show, so that it asks when it asked and works as long.

use std::ops::{Range, RangeInclusive};

use super::containers::{Batch, Containers, share_work};
use super::series::{History, Poll};
use crate::config::Settings;
use crate::formats::trace::times::MASTER_LATENCY;
use crate::model::Millis;
use crate::workload::limits::MAX_DURATION;
use crate::workload::shape::Phase;
use crate::workload::totals::LegalSizes;
use crate::workload::{self, Job, MasterModel, Observed, Overheads, Stage, Tasks};

/// By how much durations may be stretched to keep `memorySeconds`. Past that, the polls have missed too much.
const STRETCH: RangeInclusive<f64> = 0.5..=2.0;

/// `run` is from the launch of the master to the end. Returns false, with nothing changed, if the polls tell too little.
pub(super) fn give_tasks(
    job: &mut Job,
    observed: &mut Observed,
    history: &History,
    run: Range<Millis>,
    sizes: &LegalSizes,
    settings: &Settings,
) -> bool {
    let app = &history.latest;
    let Some(total) = app.memory_seconds.filter(|_| history.polls.len() + usize::from(app.finished.is_some()) > 1)
    else {
        return false;
    };
    let at_finish = history.memory_seconds_at_finish.unwrap_or(total);
    let master = job.master.clone();
    let mut containers = Containers::new(master.as_ref(), sizes, settings);
    follow(&mut containers, history, &run, at_finish);

    let work = containers.ended.iter().map(|batch| containers.memory(batch.kind, batch.count) * batch.duration);
    let stretch = (at_finish as f64 * 1e3 - containers.master_work) / (work.sum::<f64>() + containers.wasted_work);
    let mut batches = std::mem::take(&mut containers.ended);
    if batches.is_empty() || !STRETCH.contains(&stretch) {
        return false;
    }
    batches.iter_mut().for_each(|batch| batch.duration *= stretch);
    // What the stretch adds to the last task comes off the clean-up, and then off the start-up.
    let cleanup = run.end as f64 - batches.iter().map(|batch| batch.start + batch.duration).fold(0.0, f64::max);
    let first_ask = batches.iter().map(|batch| batch.asked).fold(f64::MAX, f64::min) + cleanup.min(0.0);
    // Executors share out the work, so more of them would each have had less.
    let has_executors = workload::has_executors(&app.application_type);
    if has_executors {
        batches.sort_by_key(|batch| (batch.kind, batch.backlog));
        batches
            .chunk_by_mut(|left, right| (left.kind, left.backlog) == (right.kind, right.backlog))
            .for_each(share_work);
    }
    batches.sort_by(|left, right| left.asked_by.cmp(&right.asked_by).then(left.start.total_cmp(&right.start)));

    observed.waiting_time = batches.iter().map(|batch| millis(batch.start)).min();
    let (model, stages) = if app.application_type.eq_ignore_ascii_case("MAPREDUCE") {
        map_reduce(batches, &containers)
    } else {
        replay(batches)
    };
    if !has_executors {
        observed.starts = stages.iter().flatten().map(|(batch, _)| millis(batch.start)).collect();
    }
    let tasks = |(batch, delay): (Batch, f64)| {
        let kind = &containers.kinds[batch.kind];
        let count = u32::try_from(batch.count).unwrap_or(u32::MAX);
        let tasks = Tasks::new(count, kind.size.clone(), millis(batch.duration).max(1));
        Tasks { priority: kind.priority.unwrap_or(tasks.priority), delay: millis(delay), ..tasks }
    };
    job.stages = stages.into_iter().map(|stage| Stage { tasks: stage.into_iter().map(tasks).collect() }).collect();
    let extras = job.extras_mut();
    extras.master_model = model;
    extras.overheads = Overheads {
        startup: millis(first_ask).saturating_sub(run.start + MASTER_LATENCY),
        cleanup: millis(cleanup),
        linger: master
            .as_ref()
            .map_or(0, |master| millis((total - at_finish) as f64 * 1e3 / master.memory().max(1) as f64)),
        launch: 0,
    };
    true
}

/// Books every poll, from the launch to the end.
fn follow(containers: &mut Containers<'_>, history: &History, run: &Range<Millis>, memory_seconds: i64) {
    let app = &history.latest;
    let master_alone = Poll { containers: (!app.unmanaged).into(), ..Poll::default() };
    let launch = Poll { time: run.start, ..master_alone.clone() };
    let mut last = &launch;
    for poll in history.polls.iter().filter(|poll| poll.time > run.start && poll.time <= run.end) {
        containers.advance(last, poll);
        last = poll;
    }
    if app.finished.is_none() {
        return containers.stop(last.time as f64);
    }
    if matches!(app.state.as_str(), "KILLED" | "FAILED") {
        containers.withdraw();
    }
    // What its end takes with it is not asked for again, and counts as work.
    let (preempted_masters, preempted_tasks) = (last.preempted_masters, last.preempted_tasks);
    let end =
        Poll { time: run.end, is_registered: true, memory_seconds, preempted_masters, preempted_tasks, ..master_alone };
    containers.advance(last, &end);
}

/// Batches, each with the time from the start of its stage to its ask.
type Stages = Vec<Vec<(Batch, f64)>>;

/// A stage for each ask. It follows the tasks that had ended by then, at the distance that it had from the last.
fn replay(batches: Vec<Batch>) -> (MasterModel, Stages) {
    // An end between the same two polls as an ask is taken to have come first, if its own ask was earlier.
    let mut ends: Vec<(usize, &Batch)> =
        batches.iter().map(|batch| (batch.ended_by.max(batch.asked_by + 1), batch)).collect();
    ends.sort_by_key(|&(poll, _)| poll);
    let mut ends = ends.into_iter().peekable();
    let (mut after, mut stages) = (Vec::new(), Vec::new());
    let (mut finished, mut since) = (0_u64, batches[0].asked);
    for stage in batches.chunk_by(|left, right| left.asked_by == right.asked_by) {
        while let Some((_, batch)) = ends.next_if(|&(poll, _)| poll <= stage[0].asked_by) {
            (finished, since) = (finished + batch.count, since.max(batch.end));
        }
        after.push(u32::try_from(finished).unwrap_or(u32::MAX));
        stages.push(stage.iter().map(|&batch| (batch, batch.asked - since)).collect());
    }
    (MasterModel::Replay { after, keeps_progress: false }, stages)
}

/// All maps are asked for at once. A reduce that holds its container while maps run is waiting, not working.
fn map_reduce(batches: Vec<Batch>, containers: &Containers<'_>) -> (MasterModel, Stages) {
    let first_end = batches.iter().map(|batch| batch.ended_by).min().unwrap_or(0);
    let first_kind = batches[0].kind;
    let (mut reduces, maps): (Vec<Batch>, Vec<Batch>) =
        batches.iter().partition(|batch| match containers.kinds[batch.kind].priority {
            Some(priority) if priority == Phase::Reduce.priority() => {
                batch.asked_by >= first_end || batch.kind != first_kind
            }
            Some(_) => false,
            None => batch.kind != first_kind || batch.asked_by > batches[0].asked_by && batch.asked_by >= first_end,
        });
    let maps_end = maps.iter().map(|batch| batch.end).fold(0.0, f64::max);
    reduces.iter_mut().for_each(|batch| batch.duration -= (maps_end - batch.start).max(0.0));

    let count = |ended_before| maps.iter().filter(|map| map.ended_by < ended_before).map(|map| map.count).sum::<u64>();
    let finished = reduces.first().map_or(0.0, |first| count(first.asked_by) as f64 / count(usize::MAX).max(1) as f64);
    // A small part may have finished before the master had room to ask, whatever its slow-start.
    let model = if finished > 0.5 { MasterModel::MapReduce { slow_start: finished } } else { MasterModel::MAP_REDUCE };
    let stages = [maps, reduces].into_iter().filter(|stage| !stage.is_empty());
    (model, stages.map(|stage| stage.into_iter().map(|batch| (batch, 0.0)).collect()).collect())
}

fn millis(time: f64) -> Millis {
    (time.round() as Millis).min(MAX_DURATION)
}
