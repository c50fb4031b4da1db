//! Chooses the moments at which waiting jobs are explained, for a run with details. Nothing here changes the run.
//!
//! A waiting job is looked at after intervals that grow with the age of its wait. So a wait costs the
//! logarithm of its length, and the times of the looks depend on neither engine nor sleeping.

use super::Jobs;
use crate::model::{AppId, Millis};
use crate::scheduler::FairScheduler;
use crate::sim::agenda::{Agenda, Happening};
use crate::sim::{JobState, Phase};

const SHORTEST_INTERVAL: Millis = 250;
/// An interval is this many times shorter than the wait so far.
const AGE_PER_INTERVAL: Millis = 8;

/// The looks at a job while it has a request outstanding.
#[derive(Clone, Copy, Debug)]
pub(super) struct Looks {
    first: Millis,
    next: Millis,
}

impl Jobs {
    /// For a job whose next look is due, or that may just have begun to wait. The look itself comes
    /// last in this millisecond, since a state that lasts no time is no cause of a wait.
    pub(in crate::sim) fn plan_look(&mut self, app: AppId, agenda: &mut Agenda) {
        let now = agenda.now;
        let Some(live) = self.live.get_mut(app).filter(|_| self.recorder.is_some()) else { return };
        if live.looks.is_none_or(|looks| looks.next <= now) {
            let first = live.looks.map_or(now, |looks| looks.first);
            let next = now + ((now - first) / AGE_PER_INTERVAL).max(SHORTEST_INTERVAL);
            live.looks = Some(Looks { first, next });
            agenda.plan(next, Happening::Look(app));
            self.due_looks.push(app);
        }
    }

    /// Whether a planned look is still wanted.
    pub(in crate::sim) fn is_look_due(&self, app: AppId, now: Millis) -> bool {
        self.live.get(app).and_then(|live| live.looks).is_some_and(|looks| looks.next == now)
    }

    #[cold]
    pub(super) fn look(&mut self, scheduler: &FairScheduler) {
        let mut explainer = scheduler.explainer();
        for app in std::mem::take(&mut self.due_looks) {
            let Some(live) = self.live.get(app) else { continue };
            let Some(main) = self.wait_times.cause(app) else {
                self.live[app].looks = None;
                continue;
            };
            let (waits, phase) = (self.waits_of(live, scheduler), Phase::of(&self.rows[live.job]));
            let queue = main.queue.and_then(|queue| scheduler.queue_by_id(queue)).map(|queue| queue.name());
            if let Some(recorder) = &mut self.recorder {
                recorder.consider((live.job, phase), &waits, (main.cause, queue), || explainer.explain(app).ok());
            }
        }
    }

    /// Closes the books of the live jobs, which have been found stuck.
    pub(in crate::sim) fn conclude(&mut self, scheduler: &FairScheduler) {
        let mut explainer = scheduler.explainer();
        for live in self.live.values() {
            let (waits, row) = (self.waits_of(live, scheduler), &mut self.rows[live.job]);
            row.store_waits(&waits, &mut self.queue_names);
            if let Some(recorder) = &mut self.recorder {
                let explain = || explainer.explain(live.app).ok().filter(|found| found.main_reason().is_some());
                recorder.conclude((live.job, Phase::of(row)), explain);
            }
        }
        let mut stuck: Vec<usize> = self.live().map(|(job, _)| job).collect();
        stuck.sort_unstable();
        for job in stuck {
            self.give_up_dependents(job, JobState::Stuck);
        }
        self.due_looks.clear();
        self.is_concluded = true;
    }
}
