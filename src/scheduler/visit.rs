//! The rules for offering one node to one application. They change nothing: both engines and the
//! explanations call them, and [`ledger`](super::ledger) applies the result.

use super::engine::{Room, Shares};
use super::nodes::Node;
use super::state::State;
use crate::model::{Locality, QueueId, RequestKey, Resources};
use crate::queue::{Entry, FSAppAttempt, Master, Patience, Request, Seat, Terms};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Action {
    Grant,
    Reserve,
}

/// What a visit decided.
#[derive(Clone, Debug)]
pub(crate) struct Choice {
    pub(crate) action: Action,
    pub(crate) seat: Seat,
    pub(crate) key: RequestKey,
    pub(crate) locality: Locality,
    pub(crate) size: Resources,
}

/// An offer that delay scheduling counts.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Counted {
    /// Against one request, with the state that follows.
    Visit { seat: Seat, key: RequestKey, patience: Patience },
    /// Against every member of a class. It is listed after the visits to any of them.
    Class { leaf: QueueId, class: u32, terms: Terms },
}

/// Why a request cannot be served on a node however long it waits there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Bar {
    /// Strict locality names other places.
    StrictLocality,
    NodeTooSmall,
    QueueMaximum,
}

/// Why an application may not reserve a node on which its container does not fit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NoReservation {
    TooSmall,
    NotStarved,
    /// Preemption is freeing room for it there already.
    Earmarked,
    ReservedByAnother,
    HoldsTooMany,
}

/// One application and one node.
pub(crate) struct Visit<'a> {
    pub(crate) shares: &'a dyn Shares,
    pub(crate) state: &'a State,
    pub(crate) node: &'a Node,
    pub(crate) room: &'a Room,
    pub(crate) seat: Seat,
    pub(crate) app: &'a FSAppAttempt,
}

impl<'a> Visit<'a> {
    #[inline]
    pub(crate) fn new(shares: &'a dyn Shares, state: &'a State, node: &'a Node, room: &'a Room, seat: Seat) -> Self {
        Self { shares, state, node, room, seat, app: state.tree.app(seat) }
    }

    /// The visit that a leaf pays to a member of its demand set.
    #[inline]
    pub(crate) fn verdict(&self, counted: &mut Vec<Counted>) -> Option<Choice> {
        if self.is_blacklisted() { None } else { self.verdict_past_blacklist(counted) }
    }

    /// Tries the requests in order. The first that accepts this place decides: if it neither fits
    /// nor reserves, smaller ones after it are not tried.
    #[inline]
    pub(crate) fn verdict_past_blacklist(&self, counted: &mut Vec<Counted>) -> Option<Choice> {
        if self.is_over_master_share() {
            return None;
        }
        let mut open = self.app.requests.live().filter(|request| self.bar(request).is_none());
        let (key, (locality, entry)) =
            open.find_map(|request| Some((request.key, self.count_and_match(request, counted)?)))?;
        let action = if entry.size.fits_in(&self.node.free) {
            Action::Grant
        } else {
            self.may_reserve(&entry.size, locality).ok().map(|()| Action::Reserve)?
        };
        Some(Choice { action, seat: self.seat, key, locality, size: entry.size.clone() })
    }

    #[inline]
    pub(crate) fn is_blacklisted(&self) -> bool {
        self.app.notes.rare().blacklists.as_ref().is_some_and(|lists| {
            let is_for_master =
                self.app.master == Master::Awaited || lists.master_heartbeat == Some(self.state.heartbeats);
            let list = if is_for_master { &lists.for_master } else { &lists.for_tasks };
            list.contains(&self.node.host) || list.contains(&self.node.rack)
        })
    }

    /// Hadoop takes the first request of an application without a master to be the master's.
    #[inline]
    pub(crate) fn is_over_master_share(&self) -> bool {
        self.app.master == Master::Awaited
            && self
                .room
                .for_masters
                .as_ref()
                .zip(self.app.requests.live().next())
                .is_some_and(|(room, first)| !first.anywhere.size.fits_in(room))
    }

    #[inline]
    pub(crate) fn bar(&self, request: &Request) -> Option<Bar> {
        if !self.is_named_if_strict(request) {
            Some(Bar::StrictLocality)
        } else if !request.anywhere.size.fits_in(&self.node.capacity) {
            Some(Bar::NodeTooSmall)
        } else {
            (!request.anywhere.size.fits_in(&self.room.headroom)).then_some(Bar::QueueMaximum)
        }
    }

    #[inline]
    pub(crate) fn is_named_if_strict(&self, request: &Request) -> bool {
        match wanted(request.place(self.node.rack)) {
            Some(rack) => !rack.is_strict || wanted(request.place(self.node.host)).is_some(),
            None => !request.anywhere.is_strict,
        }
    }

    /// Counts the offer against a request that nothing bars, and finds the entry that takes it.
    #[inline]
    pub(crate) fn count_and_match(
        &self,
        request: &'a Request,
        counted: &mut Vec<Counted>,
    ) -> Option<(Locality, &'a Entry)> {
        let patience = self.patience_after_offer(request.key);
        counted.extend(patience.map(|patience| Counted::Visit { seat: self.seat, key: request.key, patience }));
        self.matching_entry(request, patience.map_or(Locality::Any, |patience| patience.level))
    }

    /// `None` without delay scheduling.
    #[inline]
    pub(crate) fn patience_after_offer(&self, key: RequestKey) -> Option<Patience> {
        let delay = self.state.config.settings().locality_delay?;
        Some(Patience::after_offer(self.state.tree.patience(self.seat, key), delay, self.state.nodes.all.len()))
    }

    /// The nearest entry that takes this node, when places as far as `level` are accepted.
    #[inline]
    pub(crate) fn matching_entry(&self, request: &'a Request, level: Locality) -> Option<(Locality, &'a Entry)> {
        let rack = request.place(self.node.rack);
        if let Some(host) = wanted(rack).and_then(|_| wanted(request.place(self.node.host))) {
            return Some((Locality::Node, host));
        }
        if rack.is_some_and(|rack| rack.is_strict) {
            return None;
        }
        if let Some(rack) = wanted(rack).filter(|_| level >= Locality::Rack) {
            return Some((Locality::Rack, rack));
        }
        let takes_any = !request.anywhere.is_strict && (level == Locality::Any || !request.has_places());
        takes_any.then_some((Locality::Any, &request.anywhere))
    }

    pub(crate) fn may_reserve(&self, size: &Resources, locality: Locality) -> Result<(), NoReservation> {
        let (state, node) = (self.state, self.node);
        let rules = state.tree.leaf(self.seat.queue).rules();
        if rules.order.compare(size, &rules.reservation_threshold).is_lt() {
            Err(NoReservation::TooSmall)
        } else if !is_starved(self.shares, state, self.seat) {
            Err(NoReservation::NotStarved)
        } else if node.earmarks.iter().any(|earmark| earmark.attempt == state.apps[self.app.id].attempt) {
            Err(NoReservation::Earmarked)
        } else if node.reservation.as_ref().is_some_and(|reservation| reservation.app != self.app.id) {
            Err(NoReservation::ReservedByAnother)
        } else if self.holds_too_many(locality) {
            Err(NoReservation::HoldsTooMany)
        } else {
            Ok(())
        }
    }

    fn holds_too_many(&self, locality: Locality) -> bool {
        let (held, rack) = (&self.app.notes.rare().reservations, self.node.rack);
        let (held, nodes) = match locality {
            Locality::Node => return false,
            Locality::Rack => {
                (held.iter().filter(|reserved| reserved.1 == rack).count(), self.state.nodes.rack_size(rack))
            }
            Locality::Any => (held.len(), self.state.nodes.all.len()),
        };
        // In `f32`, as Hadoop multiplies: 5% of 100 nodes is then 5, not 6.
        held as f64 >= f64::from(nodes as f32 * self.state.config.settings().reservable_nodes)
    }
}

/// Whether an application is under its fair share, or has a part of its queue's shortfall.
pub(crate) fn is_starved(shares: &dyn Shares, state: &State, seat: Seat) -> bool {
    let app = state.tree.app(seat);
    !app.min_share_starvation().is_zero()
        || state.tree[seat.queue].order().is_below(&app.usage, &shares.share(state, seat))
}

#[inline]
fn wanted(entry: Option<&Entry>) -> Option<&Entry> {
    entry.filter(|entry| entry.count > 0)
}
