//! The main cause of a wait, from three things: the application, its queues' limits, and the nodes' room.
//!
//! They change at very different rates. Keeping them apart lets `wait_times` follow each for all the
//! applications that share it.

use smallvec::SmallVec;

use super::limits::{self, Bar, MasterShare};
use super::room::{NodeCounts, NodeRoom, Room};
use crate::model::{Locality, QueueId, Resources};
use crate::queue::{AppLocation, FSAppAttempt, Master, Request};
use crate::scheduler::cause::{Cause, WaitCause};
use crate::scheduler::ledger::UserId;
use crate::scheduler::state::State;

/// All about a waiting application that its main cause depends on, apart from its place in line.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Waiter {
    pub(super) leaf: QueueId,
    /// Its user, if it is not runnable. Once it has seen room, its requests then play no part and are left out.
    pub(super) not_runnable: Option<UserId>,
    pub(super) awaits_master: bool,
    /// See [`limits`]. It counts as so where it plays no part.
    pub(super) has_seen_room: bool,
    /// Whether it is out of the demand set until the next tick.
    pub(super) is_unseen: bool,
    pub(super) requests: SmallVec<[Wanted; 1]>,
}

/// One live request.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Wanted {
    pub(super) size: Resources,
    /// Why it may refuse a node that has the room.
    locality: Option<Cause>,
    reservation: OwnReservation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum OwnReservation {
    None,
    Waits,
    HasRoom,
}

/// What the limits say of a [`Waiter`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    /// This is the cause, whatever the nodes have free.
    Limit(WaitCause),
    /// The cause depends on the room for the request at this index. A limit may be the cause while a node is open.
    ByRoom { request: usize, if_open: Option<WaitCause> },
}

impl Waiter {
    /// `None` if the application waits for nothing. `nodes` counts the nodes for a size.
    #[inline]
    pub(super) fn of(
        state: &State,
        location: AppLocation,
        mut nodes: impl FnMut(&Resources) -> NodeCounts,
    ) -> Option<Self> {
        let (app, leaf) = (state.tree().app(location), location.queue);
        let (not_runnable, awaits_master) =
            ((!app.is_runnable()).then(|| state.ledger.apps[app.id].user), app.master == Master::Awaited);
        let has_seen_room = !awaits_turnover(state, app)
            || app.requests.live().next().is_some_and(|first| nodes(&first.anywhere.size).has(NodeRoom::Open));
        let mut waiter = Self {
            leaf,
            not_runnable,
            awaits_master: false,
            has_seen_room,
            is_unseen: false,
            requests: SmallVec::new(),
        };
        if not_runnable.is_some() && has_seen_room {
            return Some(waiter);
        }
        (waiter.awaits_master, waiter.is_unseen) = (awaits_master, app.is_runnable() && app.demand() == app.usage());
        for request in app.requests.live() {
            waiter.requests.push(Wanted {
                size: request.anywhere.size.clone(),
                locality: locality(state, location, request),
                reservation: own_reservation(state, location, request, &mut nodes),
            });
        }
        (not_runnable.is_some() || !waiter.requests.is_empty()).then_some(waiter)
    }

    /// The request that counts is the first that no limit blocks, else the first of all.
    pub(super) fn verdict(&self, state: &State, mut nodes: impl FnMut(&Resources) -> NodeCounts) -> Verdict {
        let (leaf, has_seen_room) = (self.leaf, self.has_seen_room);
        let admission = self.not_runnable.map(|user| limits::admission_bar(state, leaf, user, has_seen_room));
        if let Some(bar) = admission.filter(|bar| !bar.is_for_lack_of_room || self.requests.is_empty()) {
            return Verdict::Limit(bar.cause);
        }
        let first = &self.requests[0].size;
        let master_share =
            self.awaits_master.then(|| MasterShare::of(state, leaf, first, has_seen_room).bar(leaf)).flatten();
        let mut on = |request: usize| {
            let size = &self.requests[request].size;
            if state.ledger.nodes.count() == 0 {
                return Verdict::Limit(WaitCause::hard(Cause::NoNodes, None));
            } else if nodes(size).are_all_too_small() {
                return Verdict::Limit(WaitCause::hard(Cause::NodeTooSmall, None));
            }
            let mut if_open = admission.map(|bar| bar.cause);
            for Bar { cause, is_for_lack_of_room } in limits::maxima(state, leaf, size).chain(master_share) {
                if !is_for_lack_of_room {
                    return Verdict::Limit(cause);
                }
                if_open = if_open.or(Some(cause));
            }
            Verdict::ByRoom { request, if_open }
        };
        let is_free = |verdict: &Verdict| matches!(verdict, Verdict::ByRoom { if_open: None, .. });
        match (on(0), admission) {
            (Verdict::Limit(_), Some(admission)) => Verdict::Limit(admission.cause),
            (verdict, _) if is_free(&verdict) => verdict,
            (verdict, _) => (1..self.requests.len()).map(on).find(is_free).unwrap_or(verdict),
        }
    }

    /// The main cause, when the cluster has this room for the verdict's request. For the one application
    /// that is first in line, [`Cause::OthersAhead`] stands for [`Cause::AwaitingHeartbeat`].
    #[inline]
    pub(super) fn cause(&self, verdict: Verdict, room: Room) -> WaitCause {
        let (request, if_open) = match verdict {
            Verdict::Limit(limit) => return limit,
            Verdict::ByRoom { request, if_open } => (&self.requests[request], if_open),
        };
        WaitCause::soft(match (room, request.reservation) {
            (Room::Open, _) if let Some(limit) = if_open => return limit,
            (Room::Open, _) if self.is_unseen => Cause::DemandNotSeen,
            (Room::Open, _) => request.locality.unwrap_or(Cause::OthersAhead),
            (Room::ClusterFull, _) => Cause::ClusterFull,
            (Room::NodesFull, _) => Cause::NodesFull,
            (Room::OnReservedNodes, OwnReservation::HasRoom) | (Room::AllReserved, OwnReservation::Waits) => {
                Cause::OwnReservation
            }
            (Room::OnReservedNodes | Room::AllReserved, _) => Cause::NodesReserved,
        })
    }
}

/// Whether its cause may change when any container next starts or ends.
#[inline]
pub(super) fn awaits_turnover(state: &State, app: &FSAppAttempt) -> bool {
    (app.master == Master::Awaited || !app.is_runnable()) && !state.ledger.apps.has_seen_turnover(app.id)
}

#[inline]
fn locality(state: &State, location: AppLocation, request: &Request) -> Option<Cause> {
    if request.anywhere.is_strict {
        Some(Cause::StrictLocality)
    } else {
        offers_to_relax(state, location, request).map(|_| Cause::DelayScheduling)
    }
}

/// If the request would pass up a node that it does not name, the fewest offers after which it might not.
#[inline]
pub(super) fn offers_to_relax(state: &State, location: AppLocation, request: &Request) -> Option<u64> {
    let rule = state.delay_rule().filter(|_| request.has_places())?;
    let next = rule.after_one(state.tree().delay_state(location, request.key));
    let within_limit = (rule.limit_at(next.allowed_level) as u64).saturating_sub(next.opportunities.into());
    (next.allowed_level != Locality::Any).then(|| within_limit + 1)
}

#[inline]
fn own_reservation(
    state: &State,
    location: AppLocation,
    request: &Request,
    nodes: &mut impl FnMut(&Resources) -> NodeCounts,
) -> OwnReservation {
    let (app, size) = (state.tree().app(location).id, &request.anywhere.size);
    let own = || {
        let nodes = state.reservations.nodes_of(app);
        nodes
            .filter(|&node| state.reservations.on(node).is_some_and(|reservation| reservation.key == request.key))
            .map(|node| NodeRoom::of(&state.ledger.nodes[node], true, size))
    };
    if own().all(|room| room == NodeRoom::TooSmall) {
        OwnReservation::None
    } else if nodes(size).has(NodeRoom::ReservedWithRoom) && own().any(|room| room == NodeRoom::ReservedWithRoom) {
        OwnReservation::HasRoom
    } else {
        OwnReservation::Waits
    }
}
