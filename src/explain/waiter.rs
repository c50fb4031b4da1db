//! The main cause of a wait, from three things: the application, its queues' limits, and the nodes' room.
//!
//! They change at very different rates. Keeping them apart lets `wait_times` follow each for all the
//! applications that share it.

use smallvec::SmallVec;

use super::cause::{Cause, WaitCause};
use super::limits::{self, MasterShare};
use super::room::{NodeCounts, NodeRoom, Room};
use crate::model::{Locality, QueueId, Resources};
use crate::queue::{AppLocation, Master, Request};
use crate::scheduler::ledger::UserId;
use crate::scheduler::state::State;

/// All about a waiting application that its main cause depends on, apart from its place in line.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Waiter {
    pub(super) leaf: QueueId,
    /// Its user, if it is not runnable. Its requests then play no part, and are left out.
    pub(super) not_runnable: Option<UserId>,
    pub(super) awaits_master: bool,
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
    /// The cause depends on the room for the request at this index.
    ByRoom { request: usize, is_over_master_share: bool },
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
        let mut waiter =
            Self { leaf, not_runnable: None, awaits_master: false, is_unseen: false, requests: SmallVec::new() };
        if !app.is_runnable() {
            waiter.not_runnable = Some(state.ledger.apps[app.id].user);
            return Some(waiter);
        }
        waiter.awaits_master = app.master == Master::Awaited;
        waiter.is_unseen = app.demand() == app.usage();
        for request in app.requests.live() {
            waiter.requests.push(Wanted {
                size: request.anywhere.size.clone(),
                locality: locality(state, location, request),
                reservation: own_reservation(state, location, request, &mut nodes),
            });
        }
        (!waiter.requests.is_empty()).then_some(waiter)
    }

    /// The request that counts is the first that no limit blocks, else the first of all.
    pub(super) fn verdict(&self, state: &State, mut nodes: impl FnMut(&Resources) -> NodeCounts) -> Verdict {
        if let Some(user) = self.not_runnable {
            return Verdict::Limit(limits::on_admission(state, self.leaf, user));
        }
        let mut limit_on = |Wanted { size, .. }: &Wanted| match state.ledger.nodes.count() {
            0 => Some(WaitCause::hard(Cause::NoNodes, None)),
            _ if nodes(size).are_all_too_small() => Some(WaitCause::hard(Cause::NodeTooSmall, None)),
            _ => limits::on_size(state, self.leaf, size),
        };
        let first = &self.requests[0];
        let master_share =
            if self.awaits_master { MasterShare::of(state, self.leaf, &first.size) } else { MasterShare::Admits };
        let by_room = |request| Verdict::ByRoom { request, is_over_master_share: master_share != MasterShare::Admits };
        match (limit_on(first), master_share) {
            (None, MasterShare::Binds) => Verdict::Limit(self.over_master_share()),
            (None, _) => by_room(0),
            (Some(limit), MasterShare::Admits) => {
                self.requests.iter().position(|later| limit_on(later).is_none()).map_or(Verdict::Limit(limit), by_room)
            }
            (Some(limit), _) => Verdict::Limit(limit),
        }
    }

    /// The main cause, when the cluster has this room for the verdict's request. For the one application
    /// that is first in line, [`Cause::OthersAhead`] stands for [`Cause::AwaitingHeartbeat`].
    #[inline]
    pub(super) fn cause(&self, verdict: Verdict, room: Room) -> WaitCause {
        let (request, is_over_master_share) = match verdict {
            Verdict::Limit(limit) => return limit,
            Verdict::ByRoom { request, is_over_master_share } => (&self.requests[request], is_over_master_share),
        };
        WaitCause::soft(match (room, request.reservation) {
            (Room::Open, _) if is_over_master_share => return self.over_master_share(),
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

    fn over_master_share(&self) -> WaitCause {
        WaitCause::hard(Cause::AmShare, Some(self.leaf))
    }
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
