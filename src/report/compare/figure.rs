//! The figures by which two runs of a queue are compared.

use crate::report::units::{count, duration, percent};
use crate::sim::{QueueResult, Tally};

pub(crate) struct Figure {
    /// Its name in JSON.
    pub(crate) key: &'static str,
    pub(crate) title: &'static str,
    pub(crate) kind: Kind,
    /// Its value, given what the nodes offered.
    pub(crate) read: fn(&QueueResult, &Tally) -> Option<f64>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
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
}

macro_rules! time {
    ($key:expr, $title:literal, $spread:ident.$point:ident) => {
        Figure { key: $key, title: $title, kind: Kind::Time, read: |queue, _| Some(queue.$spread?.$point as f64) }
    };
}

/// The key of the one figure that covers every job's whole time.
pub(crate) const TURNAROUND: &str = "turnaround_time_mean_ms";

pub(crate) static FIGURES: [Figure; 11] = [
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
];

impl Kind {
    pub(super) fn show(self, amount: f64) -> String {
        match self {
            Self::Time => duration(amount.round() as u64),
            Self::Use => percent(amount),
            Self::Waste => format!("{:.2} GB·h", amount / 1_024.0 / 3_600.0),
            Self::Jobs | Self::Failures if amount.fract() == 0.0 => count(amount),
            Self::Jobs | Self::Failures => format!("{amount:.2}"),
        }
    }
}
