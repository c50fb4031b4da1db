//! The work that time brings: ticks, preemption, kills and the sweep of empty queues.

use super::FairScheduler;
use crate::model::{Error, Event, MAX_TIME, Millis};
use crate::scheduler::preemption;
use crate::scheduler::state::State;

impl FairScheduler {
    /// Does all that Hadoop's own threads would have done up to and including `now`: a tick at each
    /// multiple of the update interval and after nodes join or leave, preemption after each tick,
    /// kills, and the removal of empty queues every 10 s. Ticks that can change nothing cost nothing.
    ///
    /// # Errors
    /// [`Error::InvalidTime`].
    #[inline]
    pub fn advance_to(&mut self, now: Millis) -> Result<(), Error> {
        self.state.clock.check(now)?;
        loop {
            let (kill, sweep) = (self.state.preemption.next_kill(), self.state.clock.next_sweep());
            let other_work = kill.unwrap_or(Millis::MAX).min(sweep.unwrap_or(Millis::MAX));
            if self.state.clock.next_tick() <= other_work.min(now) {
                self.run_next_tick(other_work.min(now))?;
            } else if other_work > now {
                return self.state.clock.set(now);
            } else if kill == Some(other_work) {
                self.kill_due(other_work.max(self.now()))?;
            } else {
                self.remove_empty_queues(other_work.max(self.now()))?;
            }
        }
    }

    /// While the engine is idle, it skips to the last tick before that ends, or before `limit`.
    fn run_next_tick(&mut self, limit: Millis) -> Result<(), Error> {
        let interval = self.config().settings().update_interval;
        let mut time = self.state.clock.next_tick().max(self.now());
        if self.engine.is_idle(&self.state) {
            let idle_until = self.idle_until().map_or(limit, |end| end.min(limit));
            time = time.max(idle_until - idle_until % interval);
        }
        self.state.clock.schedule_tick_after(time, interval);
        self.update(time)?;
        self.preempt(time)
    }

    /// When a back-off or a preemption timeout next ends, and so gives a tick something to do.
    fn idle_until(&self) -> Option<Millis> {
        let ends = self.state.preemption.next_backoff_end().into_iter().chain(self.engine.next_timeout());
        ends.min().filter(|&time| time <= MAX_TIME)
    }

    /// The next time at which [`advance_to`](Self::advance_to) may change something, unless another
    /// call comes first.
    pub fn next_deadline(&self) -> Option<Millis> {
        let State { clock, preemption, .. } = &self.state;
        let tick = match self.engine.is_idle(&self.state) {
            true => self.idle_until().map(|end| end.max(clock.next_tick())),
            false => Some(clock.next_tick()),
        };
        [tick, preemption.next_kill(), clock.next_sweep()].into_iter().flatten().min().map(|time| time.max(clock.now()))
    }

    /// One tick, as Hadoop's `FairScheduler.update`: refreshes demands, then fair shares, then
    /// starvation. It costs what has changed since the last.
    ///
    /// # Errors
    /// [`Error::InvalidTime`].
    pub fn update(&mut self, now: Millis) -> Result<(), Error> {
        let state = &mut self.state;
        state.clock.set(now)?;
        state.preemption.begin_tick(&mut state.ledger, now);
        self.engine.update_shares(state);
        if preemption::should_attempt(state.config.settings(), state.tree()) {
            self.engine.find_starved(state);
        }
        Ok(())
    }

    /// Chooses victims for the applications that ticks have found starved, least starved first.
    /// [`advance_to`](Self::advance_to) does this after each tick.
    ///
    /// # Errors
    /// [`Error::InvalidTime`].
    pub fn preempt(&mut self, now: Millis) -> Result<(), Error> {
        self.state.clock.set(now)?;
        if self.config().settings().preemption.is_some() {
            self.engine.mark_victims(&mut self.state);
        }
        Ok(())
    }

    /// Kills the marked containers whose time has come. [`advance_to`](Self::advance_to) does this too.
    ///
    /// # Errors
    /// [`Error::InvalidTime`].
    pub fn kill_due(&mut self, now: Millis) -> Result<(), Error> {
        self.state.clock.set(now)?;
        while let Some(id) = self.state.preemption.take_due_kill(now) {
            self.state.kill(id, Event::Preempted);
        }
        Ok(())
    }

    /// Removes the empty queues that are not declared. [`advance_to`](Self::advance_to) does this too.
    ///
    /// # Errors
    /// [`Error::InvalidTime`].
    pub fn remove_empty_queues(&mut self, now: Millis) -> Result<(), Error> {
        let State { config, clock, ledger, .. } = &mut self.state;
        clock.set(now)?;
        clock.cancel_sweep();
        let may_find_more = ledger.tree.sweep(config, now);
        if may_find_more {
            clock.schedule_sweep();
        }
        Ok(())
    }
}
