//! The work that time brings: ticks, kills and the sweep of empty queues.

use super::FairScheduler;
use super::state::State;
use crate::model::{Error, MAX_TIME, Millis};

/// How often Hadoop polls its allocation file, which is also when it removes empty queues.
const SWEEP_INTERVAL: Millis = 10_000;

#[derive(Clone, Debug, Default)]
pub(super) struct Deadlines {
    tick: Millis,
    /// `None` while a sweep would find nothing.
    sweep: Option<Millis>,
}

impl State {
    /// A node that joins or leaves wakes Hadoop's update thread.
    pub(super) fn hasten_tick(&mut self) {
        self.deadlines.tick = self.deadlines.tick.min(self.now);
    }

    pub(super) fn schedule_sweep(&mut self) {
        self.deadlines.sweep.get_or_insert((self.now + 1).next_multiple_of(SWEEP_INTERVAL));
    }

    fn next_kill(&self) -> Option<Millis> {
        self.proceedings.doomed.front().map(|&(time, _)| time)
    }
}

impl FairScheduler {
    /// Does all that Hadoop's own threads would have done up to and including `now`: a tick at each
    /// multiple of the update interval and after nodes join or leave, preemption after each tick,
    /// kills, and the removal of empty queues every 10 s. Ticks that can change nothing cost nothing.
    ///
    /// # Errors
    /// [`Error::InvalidTime`].
    #[inline]
    pub fn advance_to(&mut self, now: Millis) -> Result<(), Error> {
        self.state.check_time(now)?;
        loop {
            let (kill, sweep) = (self.state.next_kill(), self.state.deadlines.sweep);
            let other_work = kill.unwrap_or(Millis::MAX).min(sweep.unwrap_or(Millis::MAX));
            if self.state.deadlines.tick <= other_work.min(now) {
                self.tick_on_the_way_to(other_work.min(now))?;
            } else if other_work > now {
                return self.state.enter(now);
            } else if kill == Some(other_work) {
                self.kill_due(other_work.max(self.state.now))?;
            } else {
                self.remove_empty_queues(other_work.max(self.state.now))?;
            }
        }
    }

    /// Runs the next tick. Of a run of ticks that only renew timestamps, it runs the last.
    fn tick_on_the_way_to(&mut self, limit: Millis) -> Result<(), Error> {
        let interval = self.state.config.settings().update_interval;
        let mut time = self.state.deadlines.tick.max(self.state.now);
        if self.engine.is_at_rest(&self.state) {
            let end_of_rest = self.next_waking().map_or(limit, |waking| waking.min(limit));
            time = time.max(end_of_rest - end_of_rest % interval);
        }
        self.state.deadlines.tick = (time + 1).next_multiple_of(interval);
        self.update(time)?;
        self.preempt(time)
    }

    /// When time alone next gives a starvation check something to find.
    fn next_waking(&self) -> Option<Millis> {
        let snooze = self.state.proceedings.snoozed.front().map(|&(time, _)| time);
        snooze.into_iter().chain(self.engine.next_alarm()).min().filter(|&time| time <= MAX_TIME)
    }

    /// The next time at which [`advance_to`](Self::advance_to) may change something, unless another
    /// call comes first.
    pub fn next_deadline(&self) -> Option<Millis> {
        let state = &self.state;
        let tick = match self.engine.is_at_rest(state) {
            true => self.next_waking().map(|waking| waking.max(state.deadlines.tick)),
            false => Some(state.deadlines.tick),
        };
        [tick, state.next_kill(), state.deadlines.sweep].into_iter().flatten().min().map(|time| time.max(state.now))
    }

    /// One tick: refreshes demands, then fair shares, then starvation. It costs what has changed
    /// since the last.
    ///
    /// # Errors
    /// [`Error::InvalidTime`].
    pub fn update(&mut self, now: Millis) -> Result<(), Error> {
        self.state.enter(now)?;
        self.state.wake_snoozed();
        self.state.tree.settle();
        self.engine.refresh(&mut self.state);
        self.state.proceedings.found.clear();
        if self.state.is_full_enough_to_preempt() {
            self.engine.find_starved(&mut self.state);
        }
        Ok(())
    }

    /// Removes the empty queues that are not declared. [`advance_to`](Self::advance_to) does this too.
    ///
    /// # Errors
    /// [`Error::InvalidTime`].
    pub fn remove_empty_queues(&mut self, now: Millis) -> Result<(), Error> {
        let state = &mut self.state;
        state.enter(now)?;
        state.deadlines.sweep = None;
        if state.tree.sweep(&state.config, now) {
            state.schedule_sweep();
        }
        Ok(())
    }
}
