//! The limits that queues and users set: `maxRunningApps`, `maxResources` and `maxAMShare`.

use super::cause::{Cause, WaitCause};
use super::change::{Change, Setting, least_part};
use super::obstacle::{Obstacle, Shortfall};
use super::result::Reason;
use crate::config::Limit;
use crate::model::{AppId, QueueId, Resources};
use crate::queue::{AppLocation, FSQueue, Master, Request, part_of};
use crate::scheduler::ledger::UserId;
use crate::scheduler::state::State;
use crate::scheduler::visit::Headroom;

/// A queue or user: whatever may have a running-application limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Limited {
    Queue(QueueId),
    User(UserId),
}

impl Limited {
    pub(super) fn on_the_way(state: &State, app: AppId) -> impl Iterator<Item = Self> {
        let application = &state.ledger.apps[app];
        state
            .tree()
            .ancestors(application.location.queue)
            .map(|(id, _)| Self::Queue(id))
            .chain([Self::User(application.user)])
    }

    pub(super) fn running(self, state: &State) -> u32 {
        match self {
            Self::Queue(id) => state.tree()[id].runnable,
            Self::User(id) => state.admission.runnable_of(id),
        }
    }

    /// Its limit, if so many more applications would reach it.
    pub(super) fn limit_reached(self, state: &State, more: u32) -> Option<u32> {
        let limit = match self {
            Self::Queue(id) => state.tree()[id].limits.running_apps,
            Self::User(id) => state.admission.limit_of(id, state.config.allocations()),
        };
        limit.filter(|&limit| self.running(state) + more >= limit)
    }
}

/// Why an application of this leaf and user is not runnable.
pub(super) fn on_admission(state: &State, leaf: QueueId, user: UserId) -> WaitCause {
    match state.tree().ancestors(leaf).find(|(_, queue)| queue.is_at_max_apps()) {
        Some((queue, _)) => WaitCause::hard(Cause::QueueMaxApps, Some(queue)),
        None if Limited::User(user).limit_reached(state, 0).is_some() => WaitCause::hard(Cause::UserMaxApps, None),
        None => WaitCause::hard(Cause::NotAdmitted, None),
    }
}

/// The nearest maximum that bars a container of this size.
pub(super) fn on_size(state: &State, leaf: QueueId, size: &Resources) -> Option<WaitCause> {
    let (queue, _) = queues_at_maximum(state, leaf, size).next()?;
    Some(WaitCause::hard(Cause::QueueMaxResources, Some(queue)))
}

/// The limit of a queue or user that bars one request.
pub(super) fn on_request(state: &State, location: AppLocation, request: &Request) -> Option<WaitCause> {
    let (app, leaf) = (state.tree().app(location), location.queue);
    if !app.is_runnable() {
        return Some(on_admission(state, leaf, state.ledger.apps[app.id].user));
    }
    let is_over_master_share = || MasterShare::of_app(state, location) != MasterShare::Admits;
    on_size(state, leaf, &request.anywhere.size)
        .or_else(|| is_over_master_share().then(|| WaitCause::hard(Cause::AmShare, Some(leaf))))
}

/// Whether an application counts in a line: it is in the demand set, and a large enough node could serve it.
pub(super) fn is_rival(state: &State, location: AppLocation) -> bool {
    let (app, largest) = (state.tree().app(location), state.ledger.nodes.largest());
    let is_free = |request: &Request| {
        largest.is_some_and(|largest| request.anywhere.size.fits_in(largest))
            && on_request(state, location, request).is_none()
    };
    app.demand() != app.usage() && app.requests.live().any(is_free)
}

/// From the stored totals under either engine: the naive one would sum every application's usage.
pub(super) fn headroom(state: &State, location: AppLocation) -> Headroom {
    Headroom::of(state.tree(), location, &state.ledger.available())
}

/// The leaf and the ancestors that one more container would take past their maxima, nearest first.
fn queues_at_maximum<'a>(
    state: &'a State,
    leaf: QueueId,
    size: &'a Resources,
) -> impl Iterator<Item = (QueueId, &'a FSQueue)> {
    state.tree().ancestors(leaf).filter(|(_, queue)| !size.fits_in(&(&queue.maximum - &queue.usage)))
}

pub(super) fn maxima(state: &State, leaf: QueueId, size: &Resources) -> Vec<Reason> {
    let settings = state.config.settings();
    let reason = |(_, queue): (QueueId, &FSQueue)| {
        let short = Shortfall::list(settings, &queue.maximum, &queue.usage, size);
        let raised = raised_maximum(state, queue, &(&queue.usage + size));
        Reason::hard(Obstacle::QueueMaxResources { queue: queue.name.clone(), short })
            .lifted_by(Some(Change::of_queue(queue, Setting::MaxResources(raised), settings)))
    };
    queues_at_maximum(state, leaf, size).map(reason).collect()
}

fn raised_maximum(state: &State, queue: &FSQueue, needed: &Resources) -> Limit {
    let (cluster, count) = (state.tree().cluster(), state.config.settings().resource_count());
    let is_short = |index: usize| needed.get(index) > queue.maximum.get(index);
    if let Limit::Fractions(parts) = &queue.limits.maximum {
        let part = |index: usize| {
            let is_enough = |part: &f64| (cluster.get(index) as f64 * part) as i64 >= needed.get(index);
            match is_short(index) {
                true => (1..=100).map(|percent| f64::from(percent) / 100.0).find(is_enough),
                false => Some(*parts.get(index).or(parts.last()).unwrap_or(&1.0)),
            }
        };
        if let Some(parts) = (0..count).map(part).collect() {
            return Limit::Fractions(parts);
        }
    }
    let configured = queue.limits.maximum.resolve(cluster, count);
    Limit::Amounts((0..count).map(|index| if is_short(index) { needed } else { &configured }.get(index)).collect())
}

/// The size that is tested against the master share, if the application awaits its master.
fn master_size(state: &State, location: AppLocation) -> Option<&Resources> {
    let app = state.tree().app(location);
    app.requests.live().next().filter(|_| app.master == Master::Awaited).map(|first| &first.anywhere.size)
}

/// What a leaf's `maxAMShare` says to one more master.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum MasterShare {
    Admits,
    /// Where the leaf has no share, the limit is a part of what is free. So a busy cluster alone can make it bind.
    BindsWhileBusy,
    /// It would bind even if the whole cluster were free.
    Binds,
}

impl MasterShare {
    pub(super) fn of(state: &State, leaf: QueueId, size: &Resources) -> Self {
        let admits = |free: &Resources| state.tree()[leaf].master_headroom(free).is_none_or(|room| size.fits_in(&room));
        if admits(&state.ledger.available()) {
            Self::Admits
        } else if admits(state.tree().cluster()) {
            Self::BindsWhileBusy
        } else {
            Self::Binds
        }
    }

    pub(super) fn of_app(state: &State, location: AppLocation) -> Self {
        master_size(state, location).map_or(Self::Admits, |size| Self::of(state, location.queue, size))
    }
}

pub(super) fn master_share(state: &State, location: AppLocation) -> Option<Reason> {
    let (queue, settings, available) =
        (&state.tree()[location.queue], state.config.settings(), state.ledger.available());
    let (size, share, room) =
        (master_size(state, location)?, queue.limits.master_share?, queue.master_headroom(&available)?);
    if size.fits_in(&room) {
        return None;
    }
    let (base, used) = (queue.master_base(&available), &queue.master_usage);
    let enough = least_part(|part| size.fits_in(&(&base.map(|base| part_of(base, part)) - used)));
    let change = Change::of_queue(queue, Setting::MaxAmShare(enough.unwrap_or(-1.0)), settings);
    let short = Shortfall::list(settings, &(&room + used), used, size);
    let obstacle =
        Obstacle::AmShare { queue: queue.name.clone(), share, fair_share: queue.fair_share.clone(), base, short };
    Some(Reason::hard(obstacle).lifted_by(Some(change)))
}
