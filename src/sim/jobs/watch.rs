//! Looks up why jobs wait. Nothing here changes the run.

use super::Jobs;
use crate::model::AppId;
use crate::scheduler::FairScheduler;
use crate::sim::agenda::{Agenda, Happening};

impl Jobs {
    /// Looks at a job whose next look is due, or that may just have begun to wait.
    pub(in crate::sim) fn look(&mut self, app: AppId, scheduler: &FairScheduler, agenda: &mut Agenda) {
        let now = agenda.now;
        let Some(master) = self.masters.get_mut(app) else { return };
        if master.clock.next_look().is_some_and(|time| time > now) {
            return;
        }
        let row = &mut self.rows[master.job];
        let Ok(Some(main)) = scheduler.wait_cause(app) else { return master.clock.end_spell(row, now) };
        let queue = main.queue.and_then(|queue| scheduler.queue_by_id(queue)).map(|queue| queue.name());
        let (index, next_look) = master.clock.see(row, now, main.cause, queue);
        agenda.plan(next_look, Happening::Look(app));
        if let Some(recorder) = &mut self.recorder {
            recorder.consider((master.job, row), index, || scheduler.explain(app).ok());
        }
    }

    /// Closes the books of the live jobs, which have been found stuck.
    pub(in crate::sim) fn conclude(&mut self, scheduler: &FairScheduler, agenda: &Agenda) {
        let mut explainer = scheduler.explainer();
        for master in self.masters.values_mut() {
            let row = &mut self.rows[master.job];
            master.clock.end_spell(row, agenda.now);
            if let Some(recorder) = &mut self.recorder {
                let explain = || explainer.explain(master.app).ok().filter(|found| found.main_reason().is_some());
                recorder.conclude((master.job, row), explain);
            }
        }
    }
}
