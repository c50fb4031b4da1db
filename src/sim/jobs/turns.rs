//! Tells masters of events, and does what they ask for.

use super::{Jobs, refusals};
use crate::model::{AppId, Ask, Error};
use crate::reference::CheckedScheduler;
use crate::scheduler::FairScheduler;
use crate::sim::agenda::{Agenda, Happening};
use crate::sim::master::{Action, MasterEvent, Turn};

impl Jobs {
    /// Whether this attempt has not ended.
    pub(in crate::sim) fn is_current(&self, app: AppId, attempt: u32) -> bool {
        self.live.get(app).is_some_and(|live| self.rows[live.job].attempts == attempt)
    }

    /// [`Self::settle`] must follow. A master that has finished is told nothing.
    #[inline]
    pub(in crate::sim) fn tell(
        &mut self,
        app: AppId,
        event: MasterEvent<'_>,
        scheduler: &FairScheduler,
        agenda: &mut Agenda,
    ) {
        let Some(live) = self.live.get_mut(app).filter(|live| !live.is_lingering) else { return };
        let mut turn = Turn {
            job: &self.workload.jobs[live.job],
            app,
            attempt: self.rows[live.job].attempts,
            options: &self.options,
            scheduler,
            running: &mut live.running,
            agenda,
            actions: &mut self.actions,
            completed: None,
        };
        live.master.handle(event, &mut turn);
        self.milestones += u64::from(turn.completed.is_some());
        if let Some(service) = &mut live.service {
            service.complete(turn.completed.unwrap_or(0));
            self.to_measure.push(app);
        }
    }

    pub(super) fn act(&mut self, scheduler: &mut CheckedScheduler, agenda: &mut Agenda) -> Result<(), Error> {
        let mut actions = std::mem::take(&mut self.actions);
        for (app, action) in actions.drain(..) {
            match action {
                _ if self.live.get(app).is_none_or(|live| live.is_lingering) => {}
                Action::Ask(ask) => self.ask(app, ask, scheduler, agenda)?,
                Action::Release(container) => drop(self.release(app, container, scheduler)?),
                Action::SetAttribute(name, value) => self.set_attribute(app, &name, value, scheduler)?,
                Action::Finish => self.finish(app, scheduler, agenda)?,
            }
        }
        self.actions = actions;
        Ok(())
    }

    fn ask(
        &mut self,
        app: AppId,
        ask: Ask,
        scheduler: &mut CheckedScheduler,
        agenda: &mut Agenda,
    ) -> Result<(), Error> {
        // The scheduler would cut it down, but `DefaultAMSProcessor.allocate` throws first, and no master survives that.
        if !ask.cancels() && !ask.size().fits_in(&scheduler.largest_container(app)?) {
            let reason = refusals::too_large("a container", ask.size(), scheduler.app(app)?.queue().name(), scheduler);
            return self.end(app, Err(reason), scheduler, agenda);
        }
        self.wait_times.note_ask(app);
        self.entitlements.note_change(app);
        if let Err(refusal) = scheduler.ask(agenda.now, app, ask) {
            return self.end(app, Err(refusals::in_words(&refusal, scheduler)), scheduler, agenda);
        }
        self.plan_look(app, agenda);
        Ok(())
    }

    fn finish(&mut self, app: AppId, scheduler: &mut CheckedScheduler, agenda: &mut Agenda) -> Result<(), Error> {
        let live = &mut self.live[app];
        let cleanup = self.workload.jobs[live.job].overheads().cleanup;
        if cleanup == 0 && self.workload.jobs[live.job].overheads().linger == 0 {
            return self.end(app, Ok(()), scheduler, agenda);
        }
        live.is_lingering = true;
        let attempt = self.rows[live.job].attempts;
        agenda.plan(agenda.now + cleanup, Happening::MasterUnregistration { app, attempt });
        let held: Vec<u32> = live.running.task_numbers().collect();
        for container in held {
            self.release(app, container, scheduler)?;
        }
        let keys: Vec<_> = scheduler.app(app)?.requests().map(|(key, ..)| key).collect();
        self.wait_times.note_ask(app);
        self.entitlements.note_change(app);
        for key in keys {
            let cancel = Ask::new(Default::default()).priority(key.priority).allocation_id(key.allocation_id).count(0);
            scheduler.ask(agenda.now, app, cancel)?;
        }
        Ok(())
    }

    /// Finishes the job, though its master may keep its container for a while.
    pub(in crate::sim) fn unregister(
        &mut self,
        app: AppId,
        scheduler: &mut CheckedScheduler,
        agenda: &mut Agenda,
    ) -> Result<(), Error> {
        let job = self.live.get(app).ok_or(Error::UnknownApp)?.job;
        let linger = self.workload.jobs[job].overheads().linger;
        if linger == 0 {
            return self.end(app, Ok(()), scheduler, agenda);
        }
        if self.rows[job].first_task_started.is_none() {
            self.live[app].before_first_task = self.wait_times.take_times(app);
        }
        self.book_finish(job, agenda);
        agenda.plan(agenda.now + linger, Happening::MasterExit { app, attempt: self.rows[job].attempts });
        Ok(())
    }
}
