//! What is kept of each job, whether or not it is live.
//!
//! A [`JobResult`] is several times larger, so one is made only when it is asked for.

use std::num::{NonZeroU32, NonZeroU64};

use indexmap::IndexSet;

use super::results::{add_custom, named_custom};
use super::running::Held;
use super::{Fate, JobResult, JobState, Phase, Tally, Wait};
use crate::config::Settings;
use crate::explain::Cause;
use crate::model::Millis;
use crate::workload::Job;

/// The full names of queues, each held once.
#[derive(Clone, Debug, Default)]
pub(super) struct QueueNames(IndexSet<Box<str>>);

/// An index plus one.
#[derive(Clone, Copy, Debug, PartialEq)]
struct QueueName(NonZeroU32);

/// A time plus one, so that an `Option` of it takes no more room.
#[derive(Clone, Copy, Debug)]
pub(super) struct Time(NonZeroU64);

impl Time {
    pub(super) fn new(time: Millis) -> Self {
        Self(NonZeroU64::MIN.saturating_add(time))
    }

    pub(super) fn get(self) -> Millis {
        self.0.get() - 1
    }
}

impl QueueNames {
    fn find_or_add(&mut self, name: &str) -> QueueName {
        let index = self.0.get_index_of(name).unwrap_or_else(|| self.0.insert_full(name.into()).0);
        QueueName(NonZeroU32::MIN.saturating_add(index as u32))
    }

    fn get(&self, name: QueueName) -> &str {
        &self.0[name.0.get() as usize - 1]
    }
}

/// The fields are those of a [`JobResult`].
#[derive(Clone, Debug)]
pub(super) struct Row {
    pub(super) state: JobState,
    queue: Option<QueueName>,
    pub(super) master_started: Option<Time>,
    pub(super) first_task_started: Option<Time>,
    pub(super) finished: Option<Time>,
    pub(super) attempts: u32,
    used: Tally,
    /// Empty until it has ended or is stuck.
    waits: Box<[RowWait]>,
    rare: Option<Box<Rare>>,
}

/// What most jobs leave at zero.
#[derive(Clone, Debug, Default)]
pub(super) struct Rare {
    reason: Option<String>,
    /// If it was held back by a job that it depends on.
    pub(super) submitted: Option<Millis>,
    preempted: Tally,
    lost: Tally,
    /// The amount times the time of each resource after memory and vcores.
    custom: Vec<u128>,
    pub(super) node_local: u64,
    pub(super) rack_local: u64,
}

/// One phase of a [`Wait`]. Most have time in only one.
#[derive(Clone, Copy, Debug)]
struct RowWait {
    cause: Option<Cause>,
    queue: Option<QueueName>,
    phase: Phase,
    time: Millis,
}

impl Row {
    pub(super) fn new() -> Self {
        Self {
            state: JobState::Future,
            queue: None,
            master_started: None,
            first_task_started: None,
            finished: None,
            attempts: 0,
            used: Tally::default(),
            waits: Box::default(),
            rare: None,
        }
    }

    pub(super) fn accept(&mut self, queue: &str, names: &mut QueueNames) {
        (self.state, self.attempts, self.queue) = (JobState::Live, 1, Some(names.find_or_add(queue)));
    }

    pub(super) fn give_up(&mut self, state: JobState, reason: String) {
        (self.state, self.rare().reason) = (state, Some(reason));
    }

    /// Counts a container that was held until `end`.
    #[inline]
    pub(super) fn count(&mut self, held: &Held, end: Millis, fate: Fate) {
        let (size, time) = (held.size.unpack(), end.saturating_sub(held.since));
        let tally = Tally::of_container(size.memory(), size.vcores(), time);
        self.used += tally;
        match fate {
            Fate::Finished => {}
            Fate::Preempted => self.rare().preempted += tally,
            Fate::Lost => self.rare().lost += tally,
        }
        if size.width() > 2 {
            add_custom(&mut self.rare().custom, &size, time);
        }
    }

    pub(super) fn submitted(&self, job: &Job) -> Millis {
        self.rare.as_ref().and_then(|rare| rare.submitted).unwrap_or(job.submit)
    }

    pub(super) fn rare(&mut self) -> &mut Rare {
        self.rare.get_or_insert_default()
    }

    pub(super) fn store_waits(&mut self, waits: &[Wait], names: &mut QueueNames) {
        let times = |wait: &Wait| [Phase::Waiting, Phase::Pending].map(|phase| (phase, wait.time(phase)));
        let mut stored = Vec::with_capacity(waits.iter().flat_map(times).filter(|&(_, time)| time > 0).count());
        for wait in waits {
            let (cause, queue) = (wait.cause, wait.queue.as_ref().map(|queue| names.find_or_add(queue)));
            let phases = times(wait).into_iter().filter(|&(_, time)| time > 0);
            stored.extend(phases.map(|(phase, time)| RowWait { cause, queue, phase, time }));
        }
        self.waits = stored.into();
    }

    /// Its queue, if it has had an attempt.
    pub(super) fn queue<'a>(&self, names: &'a QueueNames) -> Option<&'a str> {
        self.queue.map(|queue| names.get(queue))
    }

    pub(super) fn to_result(&self, job: &Job, names: &QueueNames, settings: &Settings) -> JobResult {
        let Self { state, master_started, first_task_started, finished, attempts, used, .. } = *self;
        let Rare { reason, preempted, lost, node_local, rack_local, custom, .. } =
            self.rare.as_deref().cloned().unwrap_or_default();
        let [master_started, first_task_started, finished] =
            [master_started, first_task_started, finished].map(|time| time.map(Time::get));
        let wait = |phases: &[RowWait]| {
            let time = |phase| phases.iter().filter(|wait| wait.phase == phase).map(|wait| wait.time).sum();
            let queue = phases[0].queue.map(|queue| names.get(queue).to_owned());
            Wait {
                cause: phases[0].cause,
                queue,
                waiting: time(Phase::Waiting),
                pending: time(Phase::Pending),
                element: None,
            }
        };
        let waits = self.waits.chunk_by(|one, next| (one.cause, one.queue) == (next.cause, next.queue));
        JobResult {
            name: job.name.clone(),
            queue: self.queue(names).unwrap_or(&job.queue).to_owned(),
            user: job.user.clone(),
            state,
            reason,
            submitted: self.submitted(job),
            master_started,
            first_task_started,
            finished,
            attempts,
            used,
            preempted,
            lost,
            node_local,
            rack_local,
            was_cut_down: false,
            waits: waits.map(wait).collect(),
            deadline: job.deadline(),
            custom_used: named_custom(&custom, settings),
            label: job.label().map(String::from),
            observed: job.observed().map(|observed| Box::new(observed.figures())),
        }
    }
}
