//! The limits that queues and users set: `maxRunningApps`, `maxResources` and `maxAMShare`.
//!
//! A limit and a lack of room can hold a request at once. The main cause is then the one whose removal
//! would help, which [`Bar`] tells. For that it matters whether the application *has seen room*: a node is open
//! to it, or some container has started or ended since it came.

use crate::config::PolicyName;
use crate::model::{AppId, QueueId, Resources};
use crate::queue::{AppLocation, FSQueue, Master, Request, part_of};
use crate::scheduler::cause::{Cause, WaitCause};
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

/// A limit that bars a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Bar {
    pub(super) cause: WaitCause,
    /// Whether it binds only because the cluster is busy. While no node is open, lifting it would then
    /// start nothing and room would lift it, so the lack of room is the main cause.
    pub(super) is_for_lack_of_room: bool,
}

/// Whether the applications that a leaf has been let run have not one task among them. If another has seen no room,
/// they wait for that, and so would it.
pub(super) fn is_stalled(leaf: &FSQueue) -> bool {
    leaf.runnable > 0 && leaf.usage == leaf.master_usage
}

/// The limit on applications that holds one that is not runnable.
pub(super) fn admission_bar(state: &State, leaf: QueueId, user: UserId, has_seen_room: bool) -> Bar {
    let is_for_lack_of_room = !has_seen_room && is_stalled(&state.tree()[leaf]);
    Bar { cause: on_admission(state, leaf, user), is_for_lack_of_room }
}

/// The maxima of the leaf and its ancestors that bar a container of this size, nearest first.
pub(super) fn maxima<'a>(state: &'a State, leaf: QueueId, size: &'a Resources) -> impl Iterator<Item = Bar> {
    state.tree().ancestors(leaf).filter_map(|(id, _)| maximum(state, id, size))
}

/// A maximum of the whole cluster or more is reached only as the cluster fills.
#[inline]
pub(super) fn maximum(state: &State, id: QueueId, size: &Resources) -> Option<Bar> {
    let (queue, cluster) = (&state.tree()[id], state.tree().cluster());
    let room = queue.headroom();
    let is_only_full = |index| size.get(index) <= room.get(index) || queue.maximum.get(index) >= cluster.get(index);
    (!size.fits_in(&room)).then(|| Bar {
        cause: WaitCause::hard(Cause::QueueMaxResources, Some(id)),
        is_for_lack_of_room: (0..state.config.settings().resource_count()).all(is_only_full),
    })
}

/// The first limit of a queue or user that a visit finds to bar one request.
pub(super) fn on_request(state: &State, location: AppLocation, request: &Request) -> Option<WaitCause> {
    let (app, leaf) = (state.tree().app(location), location.queue);
    if !app.is_runnable() {
        return Some(on_admission(state, leaf, state.ledger.apps[app.id].user));
    }
    let bar = maxima(state, leaf, &request.anywhere.size).next().or_else(|| master_share(state, location, true));
    bar.map(|bar| bar.cause)
}

/// The line in which an application stands: `Some(None)` if it is in the demand set and a large enough node
/// could serve it, or that of the limit that holds it.
pub(super) fn line_of(state: &State, location: AppLocation) -> Option<Option<WaitCause>> {
    let (app, largest) = (state.tree().app(location), state.ledger.nodes.largest()?);
    let requests = app.requests.live().filter(|request| request.anywhere.size.fits_in(largest));
    let mut limits = requests.map(|request| on_request(state, location, request));
    let first = if app.demand() == app.usage() { None } else { limits.next() }?;
    Some(first.filter(|_| limits.all(|limit| limit.is_some())))
}

/// Whether an application could take the next offer.
pub(super) fn is_rival(state: &State, location: AppLocation) -> bool {
    line_of(state, location) == Some(None)
}

/// From the stored totals under either engine: the naive one would sum every application's usage.
pub(super) fn headroom(state: &State, location: AppLocation) -> Headroom {
    Headroom::of(state.tree(), location, &state.ledger.available())
}

/// The size that is tested against the master share, if the application awaits its master.
pub(super) fn master_size(state: &State, location: AppLocation) -> Option<&Resources> {
    let app = state.tree().app(location);
    app.requests.live().next().filter(|_| app.master == Master::Awaited).map(|first| &first.anywhere.size)
}

/// The leaf's `maxAMShare`, if it bars this application's master.
pub(super) fn master_share(state: &State, location: AppLocation, has_seen_room: bool) -> Option<Bar> {
    MasterShare::of(state, location.queue, master_size(state, location)?, has_seen_room).bar(location.queue)
}

/// What a leaf's `maxAMShare` says to one more master.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum MasterShare {
    Admits,
    /// A busy cluster alone makes it bind, and lifting it would not help while no node is open.
    BindsWhileBusy,
    /// It binds because little is free, and so the room that comes free goes past the master.
    BindsByWhatIsFree,
    Binds,
}

impl MasterShare {
    pub(super) fn of(state: &State, leaf: QueueId, size: &Resources, has_seen_room: bool) -> Self {
        let (queue, cluster) = (&state.tree()[leaf], state.tree().cluster());
        let admits = |free: &Resources| queue.master_headroom(free).is_none_or(|room| size.fits_in(&room));
        let admits_without_other_queues = |part: f32| {
            let most = state.tree().ancestors(leaf).fold(cluster.clone(), |most, (_, above)| most.min(&above.maximum));
            size.fits_in(&(&most.map(|most| part_of(most, part)) - &queue.master_usage))
        };
        if admits(&state.ledger.available()) {
            return Self::Admits;
        }
        // The limit has cost it room that it has seen, if its tasks could have followed.
        let leaves_some_for_tasks = queue.master_usage.memory().wrapping_add(size.memory()) < queue.fair_share.memory();
        let has_cost_room = has_seen_room && leaves_some_for_tasks;
        // Where the leaf has no share, the limit is a part of what is free. Elsewhere others may shrink the share.
        if admits(cluster) {
            if has_cost_room && would_have_a_turn(state, leaf) { Self::BindsByWhatIsFree } else { Self::BindsWhileBusy }
        } else if has_cost_room || !queue.limits.master_share.is_some_and(admits_without_other_queues) {
            Self::Binds
        } else {
            Self::BindsWhileBusy
        }
    }

    pub(super) fn bar(self, leaf: QueueId) -> Option<Bar> {
        let cause = WaitCause::hard(Cause::AmShare, Some(leaf));
        (self != Self::Admits).then_some(Bar { cause, is_for_lack_of_room: self == Self::BindsWhileBusy })
    }
}

/// Whether a new application of this leaf would be offered the room that tasks free. In a fifo leaf the older ones
/// take it. And under drf, a queue has no share of vcores only if its siblings take them all by right.
fn would_have_a_turn(state: &State, leaf: QueueId) -> bool {
    let tree = state.tree();
    let is_shut_out = |(_, queue): (QueueId, &FSQueue)| {
        let parent = queue.parent.map(|parent| &tree[parent]).filter(|parent| parent.order().policy == PolicyName::Drf);
        queue.fair_share.vcores() == 0 && parent.is_some_and(|parent| parent.fair_share.vcores() > 0)
    };
    let is_behind = tree[leaf].order().policy == PolicyName::Fifo && !tree[leaf].master_usage.is_zero();
    !is_behind && !tree.ancestors(leaf).any(is_shut_out)
}
