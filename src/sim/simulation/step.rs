//! One step of a simulation. Within a millisecond the scheduler's deadlines come first, then the
//! agenda in the order of planning, then the heartbeats in the order of the nodes' turns.

use super::Simulation;
use crate::model::{Error, Event, Millis};
use crate::sim::agenda::Happening;
use crate::sim::cluster::Beat;
use crate::sim::master::MasterEvent;
use crate::sim::watchdog::Verdict;
use crate::sim::{Ending, Fate, Intervention};

impl Simulation {
    /// Sends one heartbeat, or does all else that is due at one time. False if nothing is left up to `limit`.
    #[inline]
    pub(super) fn step(&mut self, limit: Millis) -> Result<bool, Error> {
        let deadline = self.scheduler.next_deadline().unwrap_or(Millis::MAX);
        let due = self.agenda.next_time().map_or(deadline, |time| time.min(deadline)).max(self.now());
        match self.next_beat().filter(|beat| beat.time < due) {
            Some(beat) if beat.time <= limit => self.send(beat)?,
            None if due <= limit => {
                self.move_clock(due)?;
                self.cluster.pass_until(due);
                if deadline <= due {
                    self.last_stir = due;
                    self.jobs.wait_times.note_tick();
                    self.absorb_events()?;
                }
                while let Some(happening) = self.agenda.take_due() {
                    self.happen(happening)?;
                }
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    #[inline]
    pub(super) fn move_clock(&mut self, time: Millis) -> Result<(), Error> {
        if time > self.now() {
            self.jobs.pass_time(&mut self.scheduler, time);
            self.jobs.entitlements.pass_time(&self.scheduler, time, self.last_activity);
        }
        self.agenda.now = time;
        self.scheduler.advance_to(time)
    }

    #[inline]
    fn next_beat(&mut self) -> Option<Beat> {
        if !self.jobs.options().sleep {
            return self.cluster.next_live_beat(&self.scheduler);
        }
        let beat = self.cluster.next_wanted_beat(&mut self.scheduler)?;
        // The scheduler may err towards yes. But after two rounds in vain, a third would meet the same
        // state, unless delay scheduling is counting the offers.
        let is_in_vain = beat.time > self.last_stir + 2 * self.jobs.options().node_heartbeat
            && (self.scheduler.config().settings().locality_delay.is_none() || self.ending == Some(Ending::Deadlock));
        (!is_in_vain).then_some(beat)
    }

    #[inline]
    fn send(&mut self, beat: Beat) -> Result<(), Error> {
        if beat.time > self.now() {
            self.move_clock(beat.time)?;
        }
        self.cluster.pass(beat);
        self.heartbeats += 1;
        self.scheduler.heartbeat(beat.time, beat.node)?;
        self.absorb_events()
    }

    #[inline]
    pub(super) fn happen(&mut self, happening: Happening) -> Result<(), Error> {
        let now = self.now();
        match happening {
            Happening::TaskEnd { app, container } => {
                if self.jobs.finish_task(app, container, &mut self.scheduler, &mut self.agenda)? {
                    (self.last_activity, self.last_stir) = (now, now);
                }
                return if self.jobs.is_unsettled() { self.settle() } else { Ok(()) };
            }
            Happening::Submission(job) if !self.jobs.is_ready(job) => return Ok(()),
            Happening::Submission(job) => self.jobs.submit(job, &mut self.scheduler, &mut self.agenda)?,
            Happening::MasterStart { app, attempt }
            | Happening::MasterTimer { app, attempt }
            | Happening::MasterUnregistration { app, attempt }
            | Happening::MasterExit { app, attempt }
                if !self.jobs.is_current(app, attempt) =>
            {
                return Ok(());
            }
            Happening::MasterStart { app, .. } => {
                self.jobs.tell(app, MasterEvent::Started, &self.scheduler, &mut self.agenda)
            }
            Happening::MasterTimer { app, .. } => {
                self.jobs.tell(app, MasterEvent::Timer, &self.scheduler, &mut self.agenda)
            }
            Happening::MasterUnregistration { app, .. } => {
                self.jobs.unregister(app, &mut self.scheduler, &mut self.agenda)?
            }
            Happening::MasterExit { app, .. } => self.jobs.end(app, Ok(()), &mut self.scheduler, &mut self.agenda)?,
            Happening::Measure(app) => return self.jobs.measure(app, &mut self.scheduler, &mut self.agenda),
            Happening::Change(index) => self.change(index)?,
            Happening::Sample | Happening::Review | Happening::Look(_) => {
                self.observe(happening);
                return Ok(());
            }
        }
        self.last_stir = now;
        if self.ending != Some(Ending::Complete) {
            self.last_activity = now;
        }
        self.absorb_events()?;
        self.settle()
    }

    fn change(&mut self, index: usize) -> Result<(), Error> {
        let now = self.now();
        self.jobs.milestones += 1;
        match &self.jobs.options().changes[index].1 {
            Intervention::FailNode(name) => {
                let node = self.scheduler.nodes().find(|node| node.name() == name).ok_or(Error::UnknownNode)?.id();
                self.scheduler.remove_node(now, node)?;
                self.absorb_events()?;
            }
            Intervention::Reload(allocations) => {
                if self.ending.is_some() {
                    self.final_allocations.get_or_insert_with(|| self.scheduler.config().allocations().clone().into());
                }
                self.scheduler.reload(now, (**allocations).clone())?;
            }
        }
        self.jobs.wait_times.note_change_of_limits();
        // A change of nodes brings a tick forward.
        self.scheduler.advance_to(now)
    }

    #[cold]
    fn observe(&mut self, observation: Happening) {
        let next = match observation {
            _ if self.ending.is_some() => return,
            Happening::Look(app) if self.jobs.is_look_due(app, self.now()) => {
                return self.jobs.plan_look(app, &mut self.agenda);
            }
            Happening::Look(_) => return,
            Happening::Sample => self.sampler.sample(&self.scheduler, self.agenda.now),
            _ => {
                let settled = self.last_activity.max(self.agenda.horizon());
                match self.watchdog.review(settled, &self.jobs, &self.scheduler) {
                    Verdict::ReviewAt(time) => time,
                    Verdict::Over(ending) => {
                        self.jobs.conclude(&self.scheduler);
                        self.ending = Some(ending);
                        return;
                    }
                }
            }
        };
        self.agenda.plan(next, observation);
    }

    /// Acts on what the scheduler has decided.
    #[inline]
    pub(super) fn absorb_events(&mut self) -> Result<(), Error> {
        self.scheduler.drain_events_into(&mut self.events);
        self.jobs.entitlements.note_events(&self.events);
        let (now, scheduler, agenda) = (self.agenda.now, &*self.scheduler, &mut self.agenda);
        for event in &self.events {
            self.last_stir = now;
            self.jobs.wait_times.note_event(event);
            match event {
                Event::Allocated(container) => self.jobs.start(container, scheduler, agenda)?,
                Event::Reserved { .. } => {
                    self.reservations += 1;
                    continue;
                }
                Event::Admitted(_) | Event::Unreserved { .. } => continue,
                Event::Marked { container, .. } => {
                    self.jobs.tell(container.app, MasterEvent::Marked(container), scheduler, agenda);
                }
                Event::Preempted(container) => self.jobs.kill(container, Fate::Preempted, scheduler, agenda)?,
                Event::Lost(container) => self.jobs.kill(container, Fate::Lost, scheduler, agenda)?,
            }
            self.last_activity = now;
        }
        if self.jobs.is_unsettled() { self.settle() } else { Ok(()) }
    }

    /// Makes the calls that the events have led to, and ends the run if all jobs have ended.
    #[inline(never)]
    fn settle(&mut self) -> Result<(), Error> {
        self.jobs.settle(&mut self.scheduler, &mut self.agenda)?;
        self.absorb_events()?;
        if self.jobs.ended == self.jobs.len() {
            self.ending = Some(Ending::Complete);
        }
        Ok(())
    }
}
