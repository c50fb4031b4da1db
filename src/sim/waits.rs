//! Where each job's waiting time went.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use super::JobResult;
use super::row::Row;
use crate::config::Allocations;
use crate::explain::{Cause, Element, Times, WaitCause};
use crate::model::Millis;
use crate::scheduler::FairScheduler;

/// The time that one cause cost a job, or the jobs of a queue together.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Wait {
    /// `None` for time in which it asked for nothing: while its master starts or, managed or not, has yet to
    /// ask, or while a container that was granted is launched.
    pub cause: Option<Cause>,
    /// The full name of the queue that sets the limit, if one does.
    pub queue: Option<String>,
    /// The time before its first task. These add up to [`JobResult::waiting_time`](super::JobResult::waiting_time).
    pub waiting: Millis,
    /// The time after that, while it had a request outstanding.
    pub pending: Millis,
    /// What sets the limit in the allocations that were last in force. In a sum, only if all agree.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub element: Option<Element>,
}

/// A part of a job's life.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// Before its first task.
    Waiting,
    /// After it.
    Pending,
}

impl Phase {
    pub(super) fn of(row: &Row) -> Self {
        if row.first_task_started.is_some() { Self::Pending } else { Self::Waiting }
    }

    /// The time of all these causes in this phase.
    pub fn total(self, waits: &[Wait]) -> Millis {
        waits.iter().fold(0, |sum, wait| sum.saturating_add(wait.time(self)))
    }

    /// The one that cost most in this phase, if any cost something.
    pub fn main(self, waits: &[Wait]) -> Option<&Wait> {
        waits.iter().filter(|wait| wait.time(self) > 0).min_by_key(|wait| Reverse(wait.time(self)))
    }
}

impl Wait {
    /// The [code](Cause::code) of its cause, or `master_starting`.
    pub fn code(&self) -> &'static str {
        self.cause.map_or("master_starting", Cause::code)
    }

    /// Its time in one phase.
    pub fn time(&self, phase: Phase) -> Millis {
        match phase {
            Phase::Waiting => self.waiting,
            Phase::Pending => self.pending,
        }
    }

    /// Its time in both phases.
    pub fn total(&self) -> Millis {
        self.waiting.saturating_add(self.pending)
    }

    /// The waits of one job. `wait` is the whole time before its first task, of which `waiting` has the causes.
    pub(super) fn list(wait: Millis, waiting: &Times, pending: Option<&Times>, scheduler: &FairScheduler) -> Vec<Self> {
        let named = |WaitCause { cause, queue, .. }: WaitCause| {
            let queue = queue.and_then(|queue| scheduler.queue_by_id(queue)).map(|queue| queue.name().to_owned());
            Self { cause: Some(cause), queue, waiting: 0, pending: 0, element: None }
        };
        let mut waits: Vec<Self> = waiting.iter().map(|(cause, waiting)| Self { waiting, ..named(cause) }).collect();
        let idle = wait - Phase::Waiting.total(&waits);
        waits.extend((idle > 0).then_some(Self { cause: None, queue: None, waiting: idle, pending: 0, element: None }));
        for later in pending.into_iter().flat_map(Times::iter).map(|(cause, pending)| Self { pending, ..named(cause) })
        {
            match waits.iter_mut().find(|earlier| earlier.key() == later.key()) {
                Some(earlier) => earlier.pending = later.pending,
                None => waits.push(later),
            }
        }
        waits
    }

    pub(super) fn key(&self) -> (Option<Cause>, Option<&str>) {
        (self.cause, self.queue.as_deref())
    }

    /// Adds it to sums that are in the order of cause and queue.
    pub(super) fn add_to(&self, sums: &mut Vec<Self>) {
        match sums.binary_search_by(|sum| sum.key().cmp(&self.key())) {
            Ok(at) => {
                sums[at].waiting = sums[at].waiting.saturating_add(self.waiting);
                sums[at].pending = sums[at].pending.saturating_add(self.pending);
                sums[at].element.take_if(|element| Some(&*element) != self.element.as_ref());
            }
            Err(at) => sums.insert(at, self.clone()),
        }
    }
}

impl JobResult {
    pub(super) fn with_elements(mut self, allocations: &Allocations) -> Self {
        for Wait { cause, queue, element, .. } in &mut self.waits {
            *element = cause.and_then(|cause| Element::of_limit(allocations, cause, queue.as_deref(), &self.user));
        }
        self
    }
}
