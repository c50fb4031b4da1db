//! The figures by which two runs of a queue are compared.

use serde::Serialize;

use crate::sim::{QueueResult, Tally};

/// One measure of a queue.
#[derive(Debug, Serialize)]
pub struct Figure {
    /// Its name for programs, such as `waiting_time_p95_ms`.
    pub key: &'static str,
    /// Its name for people.
    pub title: &'static str,
    /// Its unit, and which way is better.
    pub kind: Kind,
    /// Its value, given what the nodes offered.
    #[serde(skip)]
    pub(super) read: fn(&QueueResult, &Tally) -> Option<f64>,
}

/// What a [`Figure`] counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Kind {
    /// Milliseconds. Less is better.
    Time,
    /// A part of the cluster. Neither way is better.
    Use,
    /// MB·s of work thrown away.
    Waste,
    /// Jobs that finished.
    Jobs,
    /// Jobs that never will.
    Failures,
    /// Jobs that missed their deadlines.
    Late,
}

macro_rules! time {
    ($key:expr, $title:literal, $spread:ident.$point:ident) => {
        Figure { key: $key, title: $title, kind: Kind::Time, read: |queue, _| Some(queue.$spread?.$point as f64) }
    };
}

/// The key of the one figure that covers every job's whole time.
pub(super) const TURNAROUND: &str = "turnaround_time_mean_ms";

pub(crate) static FIGURES: [Figure; 12] = [
    time!("waiting_time_p50_ms", "wait p50", waiting_time.p50),
    time!("waiting_time_p95_ms", "wait p95", waiting_time.p95),
    time!("execution_time_p50_ms", "run p50", execution_time.p50),
    time!("execution_time_p95_ms", "run p95", execution_time.p95),
    time!(TURNAROUND, "turnaround", turnaround_time.mean),
    Figure {
        key: "memory_use",
        title: "memory",
        kind: Kind::Use,
        read: |queue, all| Some(queue.used.memory_part_of(all)),
    },
    Figure {
        key: "vcore_use",
        title: "vcores",
        kind: Kind::Use,
        read: |queue, all| Some(queue.used.vcore_part_of(all)),
    },
    Figure {
        key: "preempted_memory_mb_seconds",
        title: "preempted",
        kind: Kind::Waste,
        read: |queue, _| Some(queue.preempted.memory_mb_ms as f64 / 1e3),
    },
    Figure { key: "finished", title: "finished", kind: Kind::Jobs, read: |queue, _| Some(queue.finished as f64) },
    Figure { key: "stuck", title: "stuck", kind: Kind::Failures, read: |queue, _| Some(queue.stuck as f64) },
    Figure { key: "rejected", title: "rejected", kind: Kind::Failures, read: |queue, _| Some(queue.rejected as f64) },
    Figure { key: "late", title: "late", kind: Kind::Late, read: |queue, _| Some(queue.late as f64) },
];
