//! Keeps each job's attributes up to date for a policy. A run with no such policy does none of this.

use super::Jobs;
use crate::model::{AppId, AppSpec, Attributes, Error, Millis};
use crate::reference::CheckedScheduler;
use crate::sim::agenda::{Agenda, Happening};
use crate::workload::Job;

/// Attained service grows with no event, so it is also measured at intervals: this long at first, and
/// later this many times shorter than the job's age.
const SHORTEST_INTERVAL: Millis = 1_000;
const AGE_PER_INTERVAL: Millis = 8;

/// What a job has had, and has still to do, in MB·ms.
#[derive(Clone, Debug)]
pub(super) struct Service {
    remaining: u128,
    attained: u128,
    /// The memory that it has held since `measured`.
    held: u128,
    measured: Millis,
    submitted: Millis,
    next_measure: Millis,
}

fn amount(value: impl TryInto<i64>) -> i64 {
    value.try_into().unwrap_or(i64::MAX)
}

impl Service {
    /// Gives the submission its first attributes.
    pub(super) fn begin(job: &Job, now: Millis, spec: &mut AppSpec) -> Box<Self> {
        let remaining = job.work();
        spec.attributes = job.attributes().clone();
        spec.attributes.set(Attributes::REMAINING_WORK, amount(remaining));
        spec.attributes.set(Attributes::ATTAINED_SERVICE, 0);
        if let Some(deadline) = job.deadline() {
            spec.attributes.set(Attributes::DEADLINE, amount(deadline));
        }
        Box::new(Self { remaining, attained: 0, held: 0, measured: now, submitted: now, next_measure: now })
    }

    pub(super) fn complete(&mut self, work: u128) {
        self.remaining = self.remaining.saturating_sub(work);
    }
}

impl Jobs {
    /// It must follow any change to what the job holds. It does nothing for a job that has ended.
    pub(in crate::sim) fn measure(
        &mut self,
        app: AppId,
        scheduler: &mut CheckedScheduler,
        agenda: &mut Agenda,
    ) -> Result<(), Error> {
        let Some(service) = self.live.get_mut(app).and_then(|live| live.service.as_mut()) else { return Ok(()) };
        let now = agenda.now;
        service.attained = service.attained.saturating_add(service.held * u128::from(now - service.measured));
        (service.held, service.measured) = (scheduler.app(app)?.usage().memory().unsigned_abs().into(), now);
        if service.held > 0 && service.next_measure <= now {
            service.next_measure = now + ((now - service.submitted) / AGE_PER_INTERVAL).max(SHORTEST_INTERVAL);
            agenda.plan(service.next_measure, Happening::Measure(app));
        }
        let Service { remaining, attained, .. } = **service;
        self.set_attribute(app, Attributes::REMAINING_WORK, amount(remaining), scheduler)?;
        self.set_attribute(app, Attributes::ATTAINED_SERVICE, amount(attained), scheduler)
    }

    pub(super) fn set_attribute(
        &mut self,
        app: AppId,
        name: &str,
        value: i64,
        scheduler: &mut CheckedScheduler,
    ) -> Result<(), Error> {
        if scheduler.app(app)?.attributes().get(name) == Some(value) {
            return Ok(());
        }
        // Like an ask, it may change who is first in line.
        self.wait_times.note_ask(app);
        scheduler.set_attribute(scheduler.now(), app, name, value)
    }
}
