//! The quick way to the main cause of a wait, from totals alone.

use super::cause::Cause;
use super::limits;
use crate::model::{AppId, Error, Locality, QueueId, Resources};
use crate::queue::{AppLocation, Request};
use crate::scheduler::FairScheduler;
use crate::scheduler::state::State;

/// The main cause of an application's wait. See [`FairScheduler::wait_cause`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct WaitCause {
    /// What it waits for.
    pub cause: Cause,
    /// The queue that sets the limit, if one does: its leaf or an ancestor.
    pub queue: Option<QueueId>,
    /// Whether this bars it from every node, even an empty one.
    pub is_hard: bool,
}

impl WaitCause {
    fn hard(cause: Cause, queue: Option<QueueId>) -> Self {
        Self { cause, queue, is_hard: true }
    }

    /// The [code](Cause::code) of its cause.
    pub fn code(self) -> &'static str {
        self.cause.code()
    }
}

impl FairScheduler {
    /// The main cause of an application's wait, or `None` if it is runnable and asks for nothing.
    /// It looks at no node and no other application, so it is cheap enough to sample.
    ///
    /// A hard limit that it names is exact. Short of one it goes by the cluster's totals:
    /// [`Cause::NodesFull`] here means that the average node lacks the room, and blacklists,
    /// reservations and others ahead in line all count as [`Cause::AwaitingHeartbeat`].
    ///
    /// ```
    /// use yarn_fair::explain::Cause;
    /// use yarn_fair::{AppSpec, Config, FairScheduler, Resources};
    ///
    /// let mut yarn = FairScheduler::new(Config::default());
    /// let app = yarn.submit(0, AppSpec::new("etl").master(Resources::new(1_024, 1)))?;
    /// assert_eq!(yarn.wait_cause(app)?.map(|main| main.cause), Some(Cause::NoNodes));
    /// # Ok::<(), yarn_fair::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::UnknownApp`].
    pub fn wait_cause(&self, app: AppId) -> Result<Option<WaitCause>, Error> {
        self.state.ledger.apps.location(app).map(|location| main_cause(&self.state, location))
    }
}

/// The limit of a queue or user that bars one request.
pub(super) fn limit_on(state: &State, location: AppLocation, request: &Request) -> Option<WaitCause> {
    let master_share = || WaitCause::hard(Cause::AmShare, Some(location.queue));
    admission_limit(state, location)
        .or_else(|| maximum(state, location.queue, &request.anywhere.size))
        .or_else(|| limits::master_share_binds(state, location, &state.ledger.available()).then(master_share))
}

fn admission_limit(state: &State, location: AppLocation) -> Option<WaitCause> {
    let app = state.tree().app(location);
    (!app.is_runnable()).then(|| {
        match state.tree().ancestors(location.queue).find(|(_, queue)| queue.is_at_max_apps()) {
            Some((queue, _)) => WaitCause::hard(Cause::QueueMaxApps, Some(queue)),
            None if state.admission.is_at_max_apps(state.ledger.apps[app.id].user, state.config.allocations()) => {
                WaitCause::hard(Cause::UserMaxApps, None)
            }
            None => WaitCause::hard(Cause::NotAdmitted, None),
        }
    })
}

fn maximum(state: &State, leaf: QueueId, size: &Resources) -> Option<WaitCause> {
    let (queue, _) = limits::queues_at_maximum(state, leaf, size).next()?;
    Some(WaitCause::hard(Cause::QueueMaxResources, Some(queue)))
}

pub(super) fn main_cause(state: &State, location: AppLocation) -> Option<WaitCause> {
    if let Some(limit) = admission_limit(state, location) {
        return Some(limit);
    }
    let app = state.tree().app(location);
    let first = app.requests.live().next()?;
    let size_limit = |request: &Request| size_limit(state, location.queue, &request.anywhere.size);
    let is_over_master_share = limits::master_share_binds_with_room(state, location);
    let open = app.requests.live().find(|request| !is_over_master_share && size_limit(request).is_none());
    Some(match open {
        Some(request) => WaitCause { cause: short_of_a_limit(state, location, request), queue: None, is_hard: false },
        None => size_limit(first).unwrap_or(WaitCause::hard(Cause::AmShare, Some(location.queue))),
    })
}

fn size_limit(state: &State, leaf: QueueId, size: &Resources) -> Option<WaitCause> {
    match state.ledger.nodes.largest() {
        None => Some(WaitCause::hard(Cause::NoNodes, None)),
        Some(largest) if !size.fits_in(largest) => Some(WaitCause::hard(Cause::NodeTooSmall, None)),
        Some(_) => maximum(state, leaf, size),
    }
}

fn short_of_a_limit(state: &State, location: AppLocation, request: &Request) -> Cause {
    let (app, size, available) = (state.tree().app(location), &request.anywhere.size, state.ledger.available());
    let nodes = state.ledger.nodes.count() as i64;
    let holds_out = state.config.settings().locality_delay.is_some()
        && request.has_places()
        && state.tree().delay_state(location, request.key).is_none_or(|delay| delay.allowed_level != Locality::Any);
    if !size.fits_in(&available) {
        Cause::ClusterFull
    } else if app.demand() == app.usage() {
        Cause::DemandNotSeen
    } else if request.anywhere.is_strict {
        Cause::StrictLocality
    } else if !size.fits_in(&available.map(|free| free / nodes)) {
        Cause::NodesFull
    } else if holds_out {
        Cause::DelayScheduling
    } else {
        Cause::AwaitingHeartbeat
    }
}
