//! The figures by which two runs of a queue are compared.

use std::borrow::Cow;

use serde::Serialize;

use crate::sim::{QueueResult, Results};

/// One measure of a queue.
#[derive(Clone, Debug, Serialize)]
pub struct Figure {
    /// Its name for programs, such as `waiting_time_p95_ms`.
    pub key: Cow<'static, str>,
    /// Its name for people.
    pub title: Cow<'static, str>,
    /// Its unit, and which way is better.
    pub kind: Kind,
    #[serde(skip)]
    read: Read,
}

#[derive(Clone, Copy, Debug)]
enum Read {
    With(fn(&QueueResult, &Results) -> Option<f64>),
    /// The title is the resource's name.
    CustomUse,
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

impl Figure {
    const fn new(
        key: &'static str,
        title: &'static str,
        kind: Kind,
        read: fn(&QueueResult, &Results) -> Option<f64>,
    ) -> Self {
        Self { key: Cow::Borrowed(key), title: Cow::Borrowed(title), kind, read: Read::With(read) }
    }

    /// [`FIGURES`], then the use of each of these custom resources.
    pub(super) fn all<'a>(resources: impl Iterator<Item = &'a str>) -> Vec<Self> {
        let custom = resources.map(|name| Self {
            key: format!("{name}_use").into(),
            title: name.to_owned().into(),
            kind: Kind::Use,
            read: Read::CustomUse,
        });
        FIGURES.iter().cloned().chain(custom.filter(|new| FIGURES.iter().all(|usual| usual.key != new.key))).collect()
    }

    /// Its value for some of the jobs of a run.
    pub(super) fn value(&self, jobs: &QueueResult, run: &Results) -> Option<f64> {
        match self.read {
            Read::With(read) => read(jobs, run),
            Read::CustomUse => {
                jobs.custom_use(&run.custom_offered).find(|(name, ..)| *name == self.title).map(|(.., part)| part)
            }
        }
    }
}

/// The key of the one figure that covers every job's whole time.
pub(super) const TURNAROUND: &str = "turnaround_time_mean_ms";

pub(crate) static FIGURES: [Figure; 12] = [
    Figure::new("waiting_time_p50_ms", "wait p50", Kind::Time, |jobs, _| Some(jobs.waiting_time?.p50 as f64)),
    Figure::new("waiting_time_p95_ms", "wait p95", Kind::Time, |jobs, _| Some(jobs.waiting_time?.p95 as f64)),
    Figure::new("execution_time_p50_ms", "run p50", Kind::Time, |jobs, _| Some(jobs.execution_time?.p50 as f64)),
    Figure::new("execution_time_p95_ms", "run p95", Kind::Time, |jobs, _| Some(jobs.execution_time?.p95 as f64)),
    Figure::new(TURNAROUND, "turnaround", Kind::Time, |jobs, _| Some(jobs.turnaround_time?.mean as f64)),
    Figure::new("memory_use", "memory", Kind::Use, |jobs, run| Some(jobs.used.memory_part_of(&run.offered))),
    Figure::new("vcore_use", "vcores", Kind::Use, |jobs, run| Some(jobs.used.vcore_part_of(&run.offered))),
    Figure::new("preempted_memory_mb_seconds", "preempted", Kind::Waste, |jobs, _| {
        Some(jobs.preempted.memory_mb_ms as f64 / 1e3)
    }),
    Figure::new("finished", "finished", Kind::Jobs, |jobs, _| Some(jobs.finished as f64)),
    Figure::new("stuck", "stuck", Kind::Failures, |jobs, _| Some(jobs.stuck as f64)),
    Figure::new("rejected", "rejected", Kind::Failures, |jobs, _| Some(jobs.rejected as f64)),
    Figure::new("late", "late", Kind::Late, |jobs, _| Some(jobs.late as f64)),
];
