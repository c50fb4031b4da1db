//! The causes of waiting, in words.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::units::duration;
use crate::explain::{Cause, Element};
use crate::model::Millis;
use crate::sim::{Phase, QueueResult, Results, Wait};

/// Whether every job meets this, even on an empty cluster with no limit.
pub(crate) fn is_routine_cause(cause: Option<Cause>) -> bool {
    matches!(cause, None | Some(Cause::DemandNotSeen | Cause::AwaitingHeartbeat))
}

pub(crate) fn is_routine(wait: &Wait) -> bool {
    is_routine_cause(wait.cause)
}

/// A noun for the cause, such as `maxAMShare`.
pub(crate) fn short_name(wait: &Wait) -> &'static str {
    noun(wait.cause)
}

pub(crate) fn noun(cause: Option<Cause>) -> &'static str {
    cause.map_or("the job's own start-up", Cause::noun)
}

/// The same with the element that sets it and the queue that it binds, such as `maxAMShare of root.adhoc`.
pub(crate) fn name(wait: &Wait) -> String {
    name_of(wait.cause, wait.queue.as_deref(), wait.element.as_ref())
}

pub(crate) fn name_of(cause: Option<Cause>, queue: Option<&str>, element: Option<&Element>) -> String {
    match (queue, element) {
        (Some(queue), Some(element)) => element.title_for(queue),
        (Some(queue), None) => format!("{} of {queue}", noun(cause)),
        (None, Some(element)) if element.is_shared(None) => element.title(),
        (None, _) => noun(cause).to_owned(),
    }
}

/// The same in a sentence about one queue, whose own limit is `its maxAMShare`.
pub(crate) fn name_within(wait: &Wait, queue: &QueueResult) -> String {
    match &wait.element {
        _ if wait.queue.as_ref() != Some(&queue.name) => name(wait),
        Some(element) if element.queue != wait.queue => element.title(),
        _ => format!("its {}", short_name(wait)),
    }
}

/// All the time that these causes cost, before the first task and after it.
pub(crate) fn lost(waits: &[Wait]) -> Millis {
    Phase::Waiting.total(waits).saturating_add(Phase::Pending.total(waits))
}

/// The cause that cost most in all. It is a routine one only if those together took most of the time.
pub(crate) fn costliest(waits: &[Wait]) -> Option<&Wait> {
    let most = |of_routine: bool| {
        let kind = waits.iter().filter(|wait| wait.total() > 0 && is_routine(wait) == of_routine);
        kind.min_by_key(|wait| Reverse(wait.total()))
    };
    let routine = waits.iter().filter(|wait| is_routine(wait)).map(Wait::total).fold(0, Millis::saturating_add);
    most(false).filter(|_| routine <= lost(waits) / 2).or_else(|| most(true))
}

/// The part of a phase's time that one of these causes took.
pub(crate) fn part(wait: &Wait, waits: &[Wait], phase: Phase) -> f64 {
    wait.time(phase) as f64 / phase.total(waits).max(1) as f64
}

/// The mean over the jobs that were accepted. A stuck one counts until it was found so.
pub(crate) fn mean(time: Millis, queue: &QueueResult) -> Millis {
    time / queue.accepted.max(1) as u64
}

/// The queues that were given jobs themselves: those with stuck jobs first, then by the mean time lost.
pub(crate) fn leaves_by_wait(results: &Results) -> Vec<&QueueResult> {
    let mut leaves: BTreeMap<&str, &QueueResult> = results.queues.iter().map(|queue| (&*queue.name, queue)).collect();
    for (parent, _) in results.queues.iter().filter_map(|queue| queue.name.rsplit_once('.')) {
        leaves.remove(parent);
    }
    let mut leaves: Vec<&QueueResult> = leaves.into_values().collect();
    leaves.sort_by_cached_key(|queue| Reverse((queue.stuck > 0, mean(lost(&queue.waits), queue))));
    leaves
}

/// Which queue waits longest and why, in one sentence. Stuck jobs make the question moot.
pub(crate) fn longest(results: &Results) -> Option<String> {
    let leaves = leaves_by_wait(results);
    let queue = *leaves.first().filter(|queue| queue.stuck == 0)?;
    let (main, all) = (costliest(&queue.waits)?, lost(&queue.waits));
    let cause = match main.cause {
        None => "mostly for the jobs' own start-up, and not for the scheduler".to_owned(),
        _ if is_routine(main) => "mostly for heartbeats and the like, and not for a limit".to_owned(),
        _ => format!(
            "{} because of {}",
            if main.total() > all / 2 { "mostly" } else { "in part" },
            name_within(main, queue)
        ),
    };
    let [time, to_start] = [all, Phase::Waiting.total(&queue.waits)].map(|time| duration(mean(time, queue)));
    let parts =
        if time == to_start { String::new() } else { format!(" ({to_start} to start, the rest for more containers)") };
    Some(match leaves.len() {
        1 => format!("Jobs in {} wait {time} on average{parts}, {cause}.", queue.name),
        _ => format!("{} waits longest: {time} on average{parts}, {cause}.", queue.name),
    })
}
