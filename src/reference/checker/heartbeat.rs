//! The rules for the events of one heartbeat or offer.
//!
//! Hadoop's `attemptScheduling` has three steps. First it serves the applications for which preemption
//! freed room on the node, past any reservation, blacklist or `assignmultiple`. Then it tries the node's
//! reservation, and stops if that is still valid. Last it offers the node down the tree. Events do not
//! name their step, so each is taken to be of the first step that can explain it.

use std::collections::BTreeSet;

use super::Breach;
use super::books::Books;
use super::nodes::Reservation;
use super::visit::Visit;
use crate::config::Assignment;
use crate::model::{AppId, Container, Event, NodeId, Resources};

/// `offered_to` is the one application of an offer, which has only the last step.
pub(super) fn check(
    books: &mut Books,
    node: NodeId,
    offered_to: Option<AppId>,
    events: &[Event],
) -> Result<(), Breach> {
    let mut heartbeat = Heartbeat {
        node,
        assignment: if offered_to.is_some() { Assignment::Single } else { books.config.settings().assignment },
        is_first_step: offered_to.is_none(),
        overdrawn: None,
        ended: None,
        new_masters: BTreeSet::new(),
        granted: 0,
        assigned: Resources::ZERO,
        is_over: false,
    };
    let is_offered = |app: AppId, on: NodeId| on == node && offered_to.is_none_or(|only| only == app);
    for event in events {
        match *event {
            Event::Allocated(ref granted) if is_offered(granted.app, granted.node) => {
                heartbeat.grant(books, granted)?
            }
            Event::Reserved { app, node } if is_offered(app, node) => heartbeat.reserve(books, app)?,
            Event::Unreserved { app, node: on } if on == node && heartbeat.is_first_step => {
                heartbeat.unreserve(books, app)?;
            }
            _ => return Err(Breach::unexpected(event)),
        }
    }
    heartbeat.check_not_dropped(heartbeat.ended.as_ref())
}

/// A reservation that the latest event ended.
struct Ended {
    reservation: Reservation,
    /// Whether it was certainly valid, so that it must now be met or renewed.
    was_valid: bool,
}

struct Heartbeat {
    node: NodeId,
    assignment: Assignment,
    /// Whether all grants so far can have been of the first step.
    is_first_step: bool,
    /// The application whose first step took a custom resource. Hadoop lets what is owed of those fall
    /// below zero, and goes on while it is not zero.
    overdrawn: Option<AppId>,
    ended: Option<Ended>,
    new_masters: BTreeSet<AppId>,
    /// The containers after the first step, and their sum.
    granted: usize,
    assigned: Resources,
    is_over: bool,
}

impl Heartbeat {
    fn grant(&mut self, books: &mut Books, granted: &Container) -> Result<(), Breach> {
        let visit = Visit::new(books, granted.app, self.node)?;
        let ended = self.ended.take();
        let is_reserved = ended.as_ref().is_some_and(|Ended { reservation, .. }| {
            reservation.app == granted.app && reservation.candidates.contains(&(granted.request, granted.size.clone()))
        });
        self.is_first_step = ended.is_none() && self.is_owed(&visit, granted.app);
        if !self.is_first_step && !is_reserved {
            self.check_not_dropped(ended.as_ref())?;
            self.check_last_step(&visit, granted.app)?;
        }
        visit.check_grant(granted, is_reserved)?;
        if !self.is_first_step {
            self.count(&visit.node.free(), &granted.size);
            self.is_over |= ended.is_some_and(|ended| ended.was_valid);
        } else if granted.size.iter().skip(2).any(|amount| amount > 0) {
            self.overdrawn = Some(granted.app);
        }
        if granted.is_master {
            self.new_masters.insert(granted.app);
        }
        books.start_container(granted)
    }

    fn reserve(&mut self, books: &mut Books, app: AppId) -> Result<(), Breach> {
        let visit = Visit::new(books, app, self.node)?;
        self.check_unreserved(&visit, app)?;
        let ended = self.ended.take();
        // Only the first step can renew a reservation, and only its holder's.
        self.is_first_step =
            self.is_owed(&visit, app) && ended.as_ref().is_none_or(|ended| ended.reservation.app == app);
        if !self.is_first_step {
            self.check_not_dropped(ended.as_ref())?;
            self.check_last_step(&visit, app)?;
        }
        let reservation = visit.check_reservation()?;
        books.reserve(self.node, reservation)
    }

    fn unreserve(&mut self, books: &mut Books, app: AppId) -> Result<(), Breach> {
        let reservation = books.unreserve(app, self.node)?;
        let was_valid = Visit::new(books, app, self.node)?.still_needs(&reservation);
        self.ended = Some(Ended { reservation, was_valid });
        Ok(())
    }

    /// Whether the first step can still be serving this application.
    fn is_owed(&self, visit: &Visit<'_>, app: AppId) -> bool {
        self.is_first_step && (visit.app.attempt.preempted_for.contains_key(&self.node) || self.overdrawn == Some(app))
    }

    fn check_last_step(&self, visit: &Visit<'_>, app: AppId) -> Result<(), Breach> {
        self.check_unreserved(visit, app)?;
        if self.is_over {
            return Err(Breach::TooManyContainers { node: self.node, granted: self.granted });
        }
        if visit.app.attempt.has_blacklisted(&visit.node.spec, self.new_masters.contains(&app)) {
            return Err(Breach::Blacklisted { app, node: self.node });
        }
        Ok(())
    }

    fn check_unreserved(&self, visit: &Visit<'_>, app: AppId) -> Result<(), Breach> {
        match &visit.node.reservation {
            Some(reservation) => Err(Breach::NodeReserved { node: self.node, holder: reservation.app, app }),
            None => Ok(()),
        }
    }

    fn check_not_dropped(&self, ended: Option<&Ended>) -> Result<(), Breach> {
        match ended {
            Some(Ended { reservation, was_valid: true }) => {
                Err(Breach::ReservationDropped { app: reservation.app, node: self.node })
            }
            _ => Ok(()),
        }
    }

    /// Counts a container against `assignmultiple`. `free` is the node's room before it.
    fn count(&mut self, free: &Resources, size: &Resources) {
        let free_at_first = free + &self.assigned;
        self.granted += 1;
        self.assigned += size;
        self.is_over = match self.assignment {
            Assignment::Single => true,
            Assignment::Dynamic => !self.assigned.times(2).fits_in(&free_at_first),
            Assignment::AtMost(most) => self.granted >= most as usize,
            Assignment::Unlimited => false,
        };
    }
}
