//! What queues and users were entitled to, and how much of it they lacked.

mod accounts;
mod claim;
mod meter;

use std::collections::BTreeMap;

use accounts::Accounts;
use serde::{Deserialize, Serialize};

use crate::model::{AppId, Event, Millis};
use crate::scheduler::FairScheduler;

/// What a queue or a user was due of one resource. Each figure is an amount times a time in ms.
///
/// The scheduler is read at each multiple of its update interval, and a reading stands until the next.
/// `docs/simulation.md` has the formulas.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Entitlement {
    /// Its steady fair share, whether or not it wanted any. A user has none.
    pub steady_share: Option<u128>,
    /// Its instantaneous fair share, as far as it held that or asked for it.
    pub entitled: u128,
    /// The part of that which it asked for and did not hold.
    pub shortfall: u128,
}

impl Entitlement {
    /// The part of what it was entitled to that it held, from 0 to 1, unless it was entitled to nothing.
    pub fn part_met(&self) -> Option<f64> {
        (self.entitled > 0).then(|| 1.0 - self.shortfall as f64 / self.entitled as f64)
    }
}

/// By the name of the resource.
pub(super) type ByResource = BTreeMap<String, Entitlement>;

/// Is told what happens to applications, and reads the scheduler when that is due. It does nothing unless it is on.
#[derive(Clone)]
pub(super) struct Entitlements {
    accounts: Option<Box<Accounts>>,
    next_reading: Millis,
}

impl Entitlements {
    pub(super) fn new(is_on: bool) -> Self {
        Self { accounts: is_on.then(Box::default), next_reading: if is_on { 0 } else { Millis::MAX } }
    }

    pub(super) fn note_submission(&mut self, app: AppId, scheduler: &FairScheduler) {
        if let (Some(accounts), Ok(app)) = (&mut self.accounts, scheduler.app(app)) {
            accounts.add(app);
        }
    }

    /// The application's usage or requests have changed.
    #[inline]
    pub(super) fn note_change(&mut self, app: AppId) {
        if let Some(accounts) = &mut self.accounts {
            accounts.touch(app);
        }
    }

    /// It may have become runnable, or ceased to be.
    pub(super) fn note_admission(&mut self, app: AppId) {
        if let Some(accounts) = &mut self.accounts {
            accounts.readmit(app);
        }
    }

    pub(super) fn note_end(&mut self, app: AppId) {
        if let Some(accounts) = &mut self.accounts {
            accounts.remove(app);
        }
    }

    #[inline]
    pub(super) fn note_events(&mut self, events: &[Event]) {
        let Some(accounts) = &mut self.accounts else { return };
        for event in events {
            match event {
                Event::Allocated(container) | Event::Preempted(container) | Event::Lost(container) => {
                    accounts.touch(container.app);
                }
                Event::Admitted(app) => accounts.readmit(*app),
                Event::Reserved { .. } | Event::Unreserved { .. } | Event::Marked { .. } => {}
            }
        }
    }

    /// The scheduler stays as it is up to `until`, so one reading serves for all that are due before then.
    #[inline]
    pub(super) fn pass_time(&mut self, scheduler: &FairScheduler, until: Millis, last_activity: Millis) {
        if until > self.next_reading
            && let Some(accounts) = &mut self.accounts
        {
            accounts.read(scheduler, meter::Moment { now: self.next_reading, last_activity });
            self.next_reading = until.next_multiple_of(scheduler.config().settings().update_interval);
        }
    }

    /// Up to `end`, which is the time now or that of the last activity.
    pub(super) fn of_queue(&self, name: &str, end: Millis, scheduler: &FairScheduler) -> ByResource {
        let meter = self.accounts.as_ref().and_then(|accounts| accounts.of_queue(name));
        meter.map(|meter| meter.until(end, scheduler.config().settings())).unwrap_or_default()
    }

    /// The same for a user.
    pub(super) fn of_user(&self, name: &str, end: Millis, scheduler: &FairScheduler) -> ByResource {
        let meter = self.accounts.as_ref().and_then(|accounts| accounts.of_user(name));
        let mut figures = meter.map(|meter| meter.until(end, scheduler.config().settings())).unwrap_or_default();
        figures.values_mut().for_each(|figures| figures.steady_share = None);
        figures
    }
}
