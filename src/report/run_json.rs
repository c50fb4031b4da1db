//! The JSON summary of a simulation. `docs/simulation.md` defines the keys.

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};

use super::{entitlement, replayed};
use crate::experiment::OverSeeds;
use crate::sim::{Ending, JobResult, JobState, Phase, QueueResult, Results, Tally, UserResult, Wait};

pub(crate) fn summary(results: &Results, over_seeds: Option<&OverSeeds>, notes: &[String]) -> Value {
    let ending = results.ending.map(|ending| match ending {
        Ending::Complete => "complete",
        Ending::Deadlock => "deadlock",
        Ending::Livelock => "livelock",
    });
    let queues: Map<String, Value> = std::iter::once(&results.total)
        .chain(&results.queues)
        .map(|queue| (queue.name.clone(), figures(queue, results)))
        .collect();
    let named = |state| -> Vec<Value> {
        let jobs = results.jobs.iter().filter(|job| job.state == state);
        jobs.map(|job| json!({"job": job.name, "queue": job.queue, "reason": job.reason})).collect()
    };
    object([
        json!({"version": 1, "ending": ending, "simulated_ms": results.simulated, "nodes": results.offered.containers}),
        figures(&results.total, results),
        json!({
            "reservations": results.reservations,
            "queues": queues,
            "rejected_jobs": named(JobState::Rejected),
            "stuck_jobs": named(JobState::Stuck),
            "late_jobs": results.jobs.iter().filter(|job| job.is_late()).map(late).collect::<Value>(),
            "notes": notes,
            "over_seeds": over_seeds.map(replayed::seeds_to_json),
            "users": results.users.iter().map(|each| (each.name.clone(), user(each, results))).collect::<Map<_, _>>(),
        }),
    ])
}

fn figures(queue: &QueueResult, results: &Results) -> Value {
    let QueueResult { submitted, finished, rejected, stuck, used, .. } = queue;
    object([
        json!({"jobs": {"submitted": submitted, "finished": finished, "rejected": rejected, "stuck": stuck}}),
        tally(used),
        parts(used, &results.offered),
        json!({
            "waiting_time_ms": queue.waiting_time,
            "execution_time_ms": queue.execution_time,
            "turnaround_time_ms": queue.turnaround_time,
            "preempted": tally(&queue.preempted),
            "lost": tally(&queue.lost),
            "waiting_cause": Phase::Waiting.main(&queue.waits).map(Wait::code),
            "pending_cause": Phase::Pending.main(&queue.waits).map(Wait::code),
            "causes": Value::from_iter(queue.waits.iter().map(cause)),
            "deadlines": {"jobs": queue.with_deadline, "late": queue.late, "lateness_max_ms": queue.max_lateness},
            "resources": custom(&queue.custom_used, results),
            "observed": queue.replayed.as_ref().map(replayed::to_json),
            "entitlement": entitlement::to_json(&queue.entitlement, results),
        }),
    ])
}

fn user(user: &UserResult, results: &Results) -> Value {
    object([
        json!({"jobs": {"submitted": user.submitted, "finished": user.finished}}),
        tally(&user.used),
        parts(&user.used, &results.offered),
        json!({
            "waiting_time_ms": user.waiting_time,
            "preempted": tally(&user.preempted),
            "resources": custom(&user.custom_used, results),
            "entitlement": entitlement::to_json(&user.entitlement, results),
        }),
    ])
}

fn parts(used: &Tally, offered: &Tally) -> Value {
    json!({"memory_use": rounded(used.memory_part_of(offered)), "vcore_use": rounded(used.vcore_part_of(offered))})
}

fn custom(used: &BTreeMap<String, u128>, results: &Results) -> Value {
    let figures = |(name, &offered): (&String, &u128)| {
        let used = used.get(name).copied().unwrap_or(0) as f64;
        (name.clone(), json!({"seconds": used / 1e3, "use": rounded(used / offered.max(1) as f64)}))
    };
    results.custom_offered.iter().map(figures).collect()
}

pub(super) fn rounded(part: f64) -> f64 {
    (part * 1e6).round() / 1e6
}

fn late(job: &JobResult) -> Value {
    json!({"job": job.name, "queue": job.queue, "deadline_ms": job.deadline, "lateness_ms": job.lateness()})
}

fn cause(wait: &Wait) -> Value {
    json!({"code": wait.code(), "queue": wait.queue, "waiting_ms": wait.waiting, "pending_ms": wait.pending})
}

fn tally(tally: &Tally) -> Value {
    json!({
        "containers": tally.containers,
        "memory_mb_seconds": tally.memory_mb_ms as f64 / 1e3,
        "vcore_seconds": tally.vcore_ms as f64 / 1e3,
    })
}

/// One object with the members of all of these.
fn object<const N: usize>(parts: [Value; N]) -> Value {
    let members =
        parts.into_iter().filter_map(|part| if let Value::Object(members) = part { Some(members) } else { None });
    Value::Object(members.flatten().collect())
}
