//! The time, and when Hadoop's periodic threads next run.

use crate::model::{Error, MAX_TIME, Millis};

/// How often Hadoop polls its allocation file, which is also when it removes empty queues.
const SWEEP_INTERVAL: Millis = 10_000;

#[derive(Clone, Debug, Default)]
pub(crate) struct Clock {
    now: Millis,
    next_tick: Millis,
    /// `None` while a sweep would find nothing.
    next_sweep: Option<Millis>,
}

impl Clock {
    #[inline]
    pub(crate) fn now(&self) -> Millis {
        self.now
    }

    #[inline]
    pub(crate) fn check(&self, now: Millis) -> Result<(), Error> {
        if (self.now..=MAX_TIME).contains(&now) {
            Ok(())
        } else {
            Err(Error::InvalidTime { given: now, earliest: self.now })
        }
    }

    /// A call does this after its other checks, so that a refused call leaves the time alone.
    #[inline]
    pub(crate) fn set(&mut self, now: Millis) -> Result<(), Error> {
        self.check(now)?;
        self.now = now;
        Ok(())
    }

    /// For a time that has been checked. An earlier one changes nothing.
    pub(crate) fn raise_to(&mut self, time: Millis) {
        self.now = self.now.max(time);
    }

    #[inline]
    pub(super) fn next_tick(&self) -> Millis {
        self.next_tick
    }

    pub(super) fn schedule_tick_after(&mut self, time: Millis, interval: Millis) {
        self.next_tick = (time + 1).next_multiple_of(interval);
    }

    /// `AbstractYarnScheduler.triggerUpdate`: a node that joins or leaves wakes the update thread.
    pub(super) fn trigger_tick(&mut self) {
        self.next_tick = self.next_tick.min(self.now);
    }

    #[inline]
    pub(super) fn next_sweep(&self) -> Option<Millis> {
        self.next_sweep
    }

    pub(super) fn schedule_sweep(&mut self) {
        self.next_sweep.get_or_insert((self.now + 1).next_multiple_of(SWEEP_INTERVAL));
    }

    pub(super) fn cancel_sweep(&mut self) {
        self.next_sweep = None;
    }
}
