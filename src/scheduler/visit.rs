//! The rules for offering one node to one application, as in `FSAppAttempt.assignContainer`.
//!
//! A visit changes nothing. Both engines and the explanations use these rules, and `State` applies
//! what they decide.

use super::cause::Cause;
use super::decision::{Action, Decision, Opportunity};
use super::ledger::Node;
use super::reservations::Reservation;
use super::shares::Shares;
use super::state::State;
use crate::model::{Locality, RequestKey, Resources};
use crate::queue::{AppLocation, DelayState, Entry, FSAppAttempt, Master, QueueTree, Request};

/// What the queues allow a leaf's next container.
#[derive(Clone, Debug)]
pub(crate) struct Headroom {
    /// The least that the leaf or any ancestor has left under its maximum.
    pub(crate) under_maxima: Resources,
    /// What the leaf's `maxAMShare` still allows, if it has one.
    pub(crate) for_masters: Option<Resources>,
}

impl Headroom {
    /// From the totals that the queues keep. `available` is what the cluster has free.
    /// `maxAMShare` is left out unless this application awaits its master.
    #[inline]
    pub(crate) fn of(tree: &QueueTree, location: AppLocation, available: &Resources) -> Self {
        let leaf = &tree[location.queue];
        let mut under_maxima = leaf.headroom();
        for (_, queue) in tree.ancestors(location.queue).skip(1) {
            under_maxima = under_maxima.min(&queue.headroom());
        }
        let awaits_master = tree.app(location).master == Master::Awaited;
        Self { under_maxima, for_masters: if awaits_master { leaf.master_headroom(available) } else { None } }
    }
}

/// Why an application may not reserve a node on which its container does not fit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NoReservation {
    ContainerTooSmall,
    NotStarved,
    /// Preemption is freeing room for it there already.
    PreemptedFor,
    ReservedByAnother,
    AtLimit,
}

/// What becomes of a node's reservation at a heartbeat.
pub(super) enum Reserved {
    /// It is dropped, and the node is offered to all.
    Invalid,
    Waits,
    Met(Decision),
}

/// One application and one node.
pub(crate) struct Visit<'a> {
    pub(crate) state: &'a State,
    pub(crate) shares: &'a dyn Shares,
    pub(crate) node: &'a Node,
    pub(crate) headroom: &'a Headroom,
    pub(crate) location: AppLocation,
    pub(crate) app: &'a FSAppAttempt,
}

impl<'a> Visit<'a> {
    #[inline]
    pub(crate) fn new(
        state: &'a State,
        shares: &'a dyn Shares,
        node: &'a Node,
        headroom: &'a Headroom,
        location: AppLocation,
    ) -> Self {
        Self { state, shares, node, headroom, location, app: state.tree().app(location) }
    }

    /// One step of the loop in `FSLeafQueue.assignContainer`. `None` passes the node to the next
    /// application. The scheduling opportunities that the visit gives are added to the list.
    #[inline]
    pub(crate) fn decide(&self, opportunities: &mut Vec<Opportunity>) -> Option<Decision> {
        if self.is_blacklisted() { None } else { self.decide_despite_blacklist(opportunities) }
    }

    /// Tries the requests in order. The first that accepts this node's locality ends the visit: if it
    /// neither fits nor reserves, smaller ones after it are not tried.
    #[inline]
    pub(super) fn decide_despite_blacklist(&self, opportunities: &mut Vec<Opportunity>) -> Option<Decision> {
        if self.is_over_master_share() {
            return None;
        }
        for request in self.app.requests.live() {
            if self.check_container_for_node(request).is_err() {
                continue;
            }
            let level = self.list_opportunity(request.key, opportunities);
            let Some((locality, entry)) = self.matching_entry(request, level) else { continue };
            let action = if entry.size.fits_in(&self.node.free) {
                Action::Grant
            } else if self.check_reservable(&entry.size, locality).is_ok() {
                Action::Reserve
            } else {
                return None;
            };
            let is_size_checked = locality == Locality::Any || entry.size == request.anywhere.size;
            let (location, request, size) = (self.location, request.key, entry.size.clone());
            return Some(Decision { action, location, request, locality, size, is_size_checked });
        }
        None
    }

    /// `FSAppAttempt.assignReservedContainer`, for this application's reservation of this node.
    pub(super) fn decide_reserved(&self, reservation: &Reservation, opportunities: &mut Vec<Opportunity>) -> Reserved {
        let Some(request) = self.valid_request(reservation) else { return Reserved::Invalid };
        if !reservation.size.fits_in(&self.node.free) {
            return Reserved::Waits;
        }
        let level = self.list_opportunity(request.key, opportunities);
        match self.matching_entry(request, level) {
            Some((locality, entry)) if entry.size.fits_in(&self.node.free) => Reserved::Met(Decision {
                action: Action::Grant,
                location: self.location,
                request: request.key,
                locality,
                size: entry.size.clone(),
                is_size_checked: reservation.size == request.anywhere.size,
            }),
            _ => Reserved::Waits,
        }
    }

    /// `isValidReservation`: the request for which the node is reserved, if it could still be granted there.
    pub(super) fn valid_request(&self, reservation: &Reservation) -> Option<&'a Request> {
        let request = self.app.requests.get(reservation.key).filter(|request| request.is_live())?;
        (self.check_container_for_node(request).is_ok() && !self.is_over_master_share()).then_some(request)
    }

    /// `SchedulerAppUtils.isPlaceBlacklisted`.
    #[inline]
    pub(crate) fn is_blacklisted(&self) -> bool {
        self.app.blacklists().is_some_and(|lists| {
            let is_for_master =
                self.app.master == Master::Awaited || lists.master_heartbeat == Some(self.state.heartbeats);
            let list = if is_for_master { &lists.for_master } else { &lists.for_tasks };
            list.contains(&self.node.host) || list.contains(&self.node.rack)
        })
    }

    /// `isOverAMShareLimit`. Hadoop takes the first request of an application without a master to be
    /// the master's.
    #[inline]
    fn is_over_master_share(&self) -> bool {
        self.app.master == Master::Awaited
            && match (&self.headroom.for_masters, self.app.requests.live().next()) {
                (Some(headroom), Some(first)) => !first.anywhere.size.fits_in(headroom),
                _ => false,
            }
    }

    /// `hasContainerForNode`: it may have none for this node, however much is free there.
    #[inline]
    pub(crate) fn check_container_for_node(&self, request: &Request) -> Result<(), Cause> {
        if !self.is_named_if_strict(request) {
            Err(Cause::StrictLocality)
        } else if !request.anywhere.size.fits_in(&self.node.capacity) {
            Err(Cause::NodeTooSmall)
        } else if !request.anywhere.size.fits_in(&self.headroom.under_maxima) {
            Err(Cause::QueueMaxResources)
        } else {
            Ok(())
        }
    }

    #[inline]
    fn is_named_if_strict(&self, request: &Request) -> bool {
        match outstanding(request.place(self.node.rack)) {
            Some(rack) => !rack.is_strict || outstanding(request.place(self.node.host)).is_some(),
            None => !request.anywhere.is_strict,
        }
    }

    /// Lists this offer as a scheduling opportunity, and returns the level that the request then allows.
    #[inline]
    fn list_opportunity(&self, key: RequestKey, opportunities: &mut Vec<Opportunity>) -> Locality {
        let Some(after) = self.delay_state_after_offer(key) else { return Locality::Any };
        opportunities.push(Opportunity::OfRequest { location: self.location, key, after });
        after.allowed_level
    }

    /// `getAllowedLocalityLevel`: the farthest locality that the request accepts at this offer.
    pub(crate) fn allowed_level(&self, key: RequestKey) -> Locality {
        self.delay_state_after_offer(key).map_or(Locality::Any, |after| after.allowed_level)
    }

    #[inline]
    fn delay_state_after_offer(&self, key: RequestKey) -> Option<DelayState> {
        Some(self.state.delay_rule()?.after_one(self.state.tree().delay_state(self.location, key)))
    }

    /// The nearest entry that takes this node, when localities as far as `level` are allowed.
    #[inline]
    pub(crate) fn matching_entry(&self, request: &'a Request, level: Locality) -> Option<(Locality, &'a Entry)> {
        let rack = request.place(self.node.rack);
        if let Some(host) = outstanding(rack).and_then(|_| outstanding(request.place(self.node.host))) {
            return Some((Locality::Node, host));
        }
        if rack.is_some_and(|rack| rack.is_strict) {
            return None;
        }
        if let Some(rack) = outstanding(rack).filter(|_| level >= Locality::Rack) {
            return Some((Locality::Rack, rack));
        }
        let takes_any = !request.anywhere.is_strict && (level == Locality::Any || !request.has_places());
        takes_any.then_some((Locality::Any, &request.anywhere))
    }

    /// `isReservable`, then the tests that `assignContainer` and `reserve` add to it.
    pub(crate) fn check_reservable(&self, size: &Resources, locality: Locality) -> Result<(), NoReservation> {
        let State { ledger, reservations, preemption, .. } = self.state;
        let (tree, leaf, app) = (&ledger.tree, self.location.queue, self.app.id);
        if tree.calculator(leaf).compare(size, &tree.leaf(leaf).rules().reservation_threshold).is_lt() {
            Err(NoReservation::ContainerTooSmall)
        } else if !self.shares.is_starved(tree, self.location) {
            Err(NoReservation::NotStarved)
        } else if preemption.preempted_for.amount(self.node.id, ledger.apps[app].attempt).is_some() {
            Err(NoReservation::PreemptedFor)
        } else if reservations.on(self.node.id).is_some_and(|reservation| reservation.app != app) {
            Err(NoReservation::ReservedByAnother)
        } else if reservations.is_at_limit(app, self.node, locality, &ledger.nodes) {
            Err(NoReservation::AtLimit)
        } else {
            Ok(())
        }
    }
}

#[inline]
fn outstanding(entry: Option<&Entry>) -> Option<&Entry> {
    entry.filter(|entry| entry.count > 0)
}
