//! The causes of waiting, in words.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::units::duration;
use crate::explain::Cause;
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
    match cause {
        None => "the master's start",
        Some(Cause::QueueMaxApps) => "maxRunningApps",
        Some(Cause::UserMaxApps) => "the user's maxRunningApps",
        Some(Cause::NotAdmitted) => "a missed admission",
        Some(Cause::NoNodes) => "a cluster with no nodes",
        Some(Cause::NodeTooSmall) => "nodes that are too small",
        Some(Cause::QueueMaxResources) => "maxResources",
        Some(Cause::AmShare) => "maxAMShare",
        Some(Cause::MastersFill) => "masters that fill the room",
        Some(Cause::ClusterFull) => "a full cluster",
        Some(Cause::NodesFull) => "nearly full nodes",
        Some(Cause::NodesReserved) => "reserved nodes",
        Some(Cause::OwnReservation) => "room on its reserved nodes",
        Some(Cause::OthersAhead) => "others ahead in line",
        Some(Cause::StrictLocality) => "strict locality",
        Some(Cause::DelayScheduling) => "delay scheduling",
        Some(Cause::DemandNotSeen) => "the time to the next tick",
        Some(Cause::AwaitingHeartbeat) => "the turn at a heartbeat",
        Some(Cause::NodesUnhealthy) => "unhealthy nodes",
        Some(Cause::MasterNotRegistered) => "its master to register",
        Some(other) => other.code(),
    }
}

/// The same with the queue that sets it, such as `maxAMShare of root.adhoc`.
pub(crate) fn name(wait: &Wait) -> String {
    let noun = short_name(wait);
    wait.queue.as_ref().map_or(noun.to_owned(), |queue| format!("{noun} of {queue}"))
}

/// The same in a sentence about one queue, whose own limit is `its maxAMShare`.
pub(crate) fn name_within(wait: &Wait, queue: &QueueResult) -> String {
    if wait.queue.as_ref() == Some(&queue.name) { format!("its {}", short_name(wait)) } else { name(wait) }
}

/// The part of a phase's time that one of these causes took.
pub(crate) fn part(wait: &Wait, waits: &[Wait], phase: Phase) -> f64 {
    wait.time(phase) as f64 / phase.total(waits).max(1) as f64
}

/// The mean over the jobs that were accepted. A stuck one counts until it was found so.
pub(crate) fn mean(time: Millis, queue: &QueueResult) -> Millis {
    time / queue.accepted.max(1) as u64
}

/// The queues that were given jobs themselves: those with stuck jobs first, then by mean wait.
pub(crate) fn leaves_by_wait(results: &Results) -> Vec<&QueueResult> {
    let mut leaves: BTreeMap<&str, &QueueResult> = results.queues.iter().map(|queue| (&*queue.name, queue)).collect();
    for (parent, _) in results.queues.iter().filter_map(|queue| queue.name.rsplit_once('.')) {
        leaves.remove(parent);
    }
    let mut leaves: Vec<&QueueResult> = leaves.into_values().collect();
    leaves.sort_by_cached_key(|queue| Reverse((queue.stuck > 0, mean(Phase::Waiting.total(&queue.waits), queue))));
    leaves
}

/// Which queue waits longest and why, in one sentence. Stuck jobs make the question moot.
pub(crate) fn longest(results: &Results) -> Option<String> {
    let leaves = leaves_by_wait(results);
    let queue = *leaves.first().filter(|queue| queue.stuck == 0)?;
    let (main, time) = (Phase::Waiting.main(&queue.waits)?, duration(queue.waiting_time?.mean));
    let cause = if is_routine(main) {
        "mostly for heartbeats and the like, and not for a limit".to_owned()
    } else {
        let extent = if part(main, &queue.waits, Phase::Waiting) > 0.5 { "mostly" } else { "in part" };
        format!("{extent} because of {}", name_within(main, queue))
    };
    Some(match leaves.len() {
        1 => format!("Jobs in {} wait {time} on average, {cause}.", queue.name),
        _ => format!("{} waits longest: {time} on average, {cause}.", queue.name),
    })
}
