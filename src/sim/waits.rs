//! Where each job's waiting time went.
//!
//! A *spell* lasts while a job has a request outstanding. Its ends are exact. Its cause is looked up
//! at intervals that grow with its age, so a spell costs the logarithm of its length, and the times
//! of those looks depend on neither engine nor sleeping.

use std::cmp::Reverse;

use super::JobResult;
use crate::explain::Cause;
use crate::model::Millis;

const SHORTEST_INTERVAL: Millis = 250;
/// An interval is this many times shorter than the spell so far.
const AGE_PER_INTERVAL: Millis = 8;

/// The time that one cause cost a job, or the jobs of a queue together.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Wait {
    /// `None` for time in which it asked for nothing, as while its master starts.
    pub cause: Option<Cause>,
    /// The full name of the queue that sets the limit, if one does.
    pub queue: Option<String>,
    /// The time before its first task. These add up to [`JobResult::waiting_time`].
    pub waiting: Millis,
    /// The time after that, while it had a request outstanding.
    pub pending: Millis,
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
    pub(super) fn of(row: &JobResult) -> Self {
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

    /// The sums by cause and queue, in their order.
    pub(super) fn sum<'a>(waits: impl Iterator<Item = &'a Self>) -> Vec<Self> {
        let mut sums = Vec::<Self>::new();
        for wait in waits {
            match sums.binary_search_by(|sum| (sum.cause, &sum.queue).cmp(&(wait.cause, &wait.queue))) {
                Ok(at) => {
                    sums[at].waiting = sums[at].waiting.saturating_add(wait.waiting);
                    sums[at].pending = sums[at].pending.saturating_add(wait.pending);
                }
                Err(at) => sums.insert(at, wait.clone()),
            }
        }
        sums
    }
}

/// Books one job's time to the cause last seen.
#[derive(Clone, Copy, Debug)]
pub(super) struct WaitClock {
    booked_until: Millis,
    spell: Option<Spell>,
}

#[derive(Clone, Copy, Debug)]
struct Spell {
    began: Millis,
    next_look: Millis,
    /// The index of its present cause among the job's waits.
    index: usize,
}

impl WaitClock {
    pub(super) fn new(now: Millis) -> Self {
        Self { booked_until: now, spell: None }
    }

    /// `None` outside a spell.
    pub(super) fn next_look(&self) -> Option<Millis> {
        self.spell.map(|spell| spell.next_look)
    }

    pub(super) fn book(&mut self, row: &mut JobResult, now: Millis) {
        let time = now.saturating_sub(self.booked_until);
        self.booked_until += time;
        match (self.spell, Phase::of(row)) {
            (Some(spell), Phase::Waiting) => row.waits[spell.index].waiting += time,
            (Some(spell), Phase::Pending) => row.waits[spell.index].pending += time,
            (None, Phase::Waiting) if time > 0 => {
                let index = index_of(&mut row.waits, None, None);
                row.waits[index].waiting += time;
            }
            (None, _) => {}
        }
    }

    /// Begins or goes on with a spell. Returns the index of this cause, and when to look again.
    pub(super) fn see(
        &mut self,
        row: &mut JobResult,
        now: Millis,
        cause: Cause,
        queue: Option<&str>,
    ) -> (usize, Millis) {
        self.book(row, now);
        let began = self.spell.map_or(now, |spell| spell.began);
        let next_look = now + ((now - began) / AGE_PER_INTERVAL).max(SHORTEST_INTERVAL);
        let index = index_of(&mut row.waits, Some(cause), queue);
        self.spell = Some(Spell { began, next_look, index });
        (index, next_look)
    }

    pub(super) fn end_spell(&mut self, row: &mut JobResult, now: Millis) {
        self.book(row, now);
        self.spell = None;
    }
}

fn index_of(waits: &mut Vec<Wait>, cause: Option<Cause>, queue: Option<&str>) -> usize {
    waits.iter().position(|wait| wait.cause == cause && wait.queue.as_deref() == queue).unwrap_or_else(|| {
        waits.push(Wait { cause, queue: queue.map(str::to_owned), waiting: 0, pending: 0 });
        waits.len() - 1
    })
}
