//! What one application may be given on one node, by the books as they stand.

use super::Breach;
use super::app::App;
use super::books::Books;
use super::nodes::{Node, Reservation};
use super::requests::Request;
use crate::model::{AppId, Container, Locality, NodeId, RequestKey, Resources};

/// A request that takes the node.
struct Match<'a> {
    key: RequestKey,
    locality: Locality,
    size: &'a Resources,
    /// Whether delay scheduling could have it pass the node up. That hangs on offers that no event shows.
    may_pass: bool,
}

pub(super) struct Visit<'a> {
    books: &'a Books,
    app_id: AppId,
    pub(super) app: &'a App,
    node_id: NodeId,
    pub(super) node: &'a Node,
}

impl<'a> Visit<'a> {
    pub(super) fn new(books: &'a Books, app_id: AppId, node_id: NodeId) -> Result<Self, Breach> {
        Ok(Self { books, app_id, app: books.runnable_app(app_id)?, node_id, node: books.nodes.get(node_id)? })
    }

    /// `is_reserved` is whether the container meets a reservation, which has fixed its request and size.
    pub(super) fn check_grant(&self, granted: &Container, is_reserved: bool) -> Result<(), Breach> {
        let &Container { id: container, app, node, number, ref size, request: key, is_master, locality } = granted;
        let request = self.app.attempt.requests.get(key).ok_or(Breach::NotAsked { app, request: key })?;
        let asked = match request.match_on(&self.node.spec) {
            Some((expected, asked)) if expected == locality => asked,
            other => return Err(Breach::WrongLocality { app, node, locality, expected: other.map(|found| found.0) }),
        };
        if !is_reserved && size != asked {
            return Err(Breach::WrongSize { app, size: size.clone(), expected: asked.clone() });
        }
        if !size.fits_in(&self.node.free()) {
            return Err(self.over_capacity(size));
        }
        self.check_limits(request)?;
        if is_master != self.app.attempt.awaits_master {
            return Err(Breach::WrongMaster { container, is_master });
        }
        let expected = self.app.last_number.wrapping_add(1);
        if number != expected {
            return Err(Breach::WrongNumber { container, number, expected });
        }
        if !is_reserved && let Some(earlier) = self.matches().take_while(|other| other.key < key).find(|m| !m.may_pass)
        {
            return Err(Breach::RequestPassedOver { app, request: key, earlier: earlier.key });
        }
        Ok(())
    }

    /// Returns the reservation that the application can have made.
    pub(super) fn check_reservation(&self) -> Result<Reservation, Breach> {
        let (app, node, free) = (self.app_id, self.node_id, self.node.free());
        let mut too_large = Vec::new();
        for found in self.matches() {
            let is_last = !found.may_pass;
            if !found.size.fits_in(&free) {
                too_large.push(found);
            }
            if is_last {
                break;
            }
        }
        if too_large.is_empty() {
            return Err(Breach::NeedlessReservation { app, node });
        }
        too_large.retain(|found| self.may_reserve_another(found.locality));
        if too_large.is_empty() {
            return Err(Breach::TooManyReservations { app, node, held: self.app.attempt.reserved_nodes.len() });
        }
        Ok(Reservation { app, candidates: too_large.iter().map(|found| (found.key, found.size.clone())).collect() })
    }

    /// Whether a reservation is certainly still valid. A master's also hangs on `maxAMShare`, and so on
    /// the fair share. Hadoop's `FSAppAttempt.isValidReservation`.
    pub(super) fn still_needs(&self, reservation: &Reservation) -> bool {
        let attempt = &self.app.attempt;
        let is_open = |request: &Request| request.allows(&self.node.spec) && self.check_limits(request).is_ok();
        !attempt.awaits_master
            && reservation.candidates.iter().all(|(key, _)| attempt.requests.get(*key).is_some_and(is_open))
    }

    /// The requests that take the node, in order.
    fn matches(&self) -> impl Iterator<Item = Match<'a>> {
        let has_delay = self.books.config.settings().locality_delay.is_some();
        let open = self.app.attempt.requests.iter().filter(|(_, request)| self.check_limits(request).is_ok());
        open.filter_map(move |(key, request)| {
            let (locality, size) = request.match_on(&self.node.spec)?;
            let may_pass = has_delay && locality != Locality::Node && request.has_preferences();
            Some(Match { key, locality, size, may_pass })
        })
    }

    fn check_limits(&self, request: &Request) -> Result<(), Breach> {
        if !request.size().fits_in(&self.node.spec.capacity) {
            return Err(self.over_capacity(request.size()));
        }
        self.books.queues.check_maxima(self.app.leaf, request.size(), self.books.nodes.capacity())
    }

    fn over_capacity(&self, size: &Resources) -> Breach {
        Breach::OverCapacity { node: self.node_id, size: size.clone(), free: self.node.free() }
    }

    /// Hadoop's `FSAppAttempt.reservationExceedsThreshold`, which multiplies in `f32`.
    fn may_reserve_another(&self, locality: Locality) -> bool {
        let (attempt, nodes, rack) = (&self.app.attempt, &self.books.nodes, &self.node.spec.rack);
        let (held, among) = match locality {
            Locality::Node => return true,
            Locality::Rack => (attempt.reserved_by_rack.get(rack).copied().unwrap_or(0), nodes.count_in(rack)),
            Locality::Any => (attempt.reserved_nodes.len(), nodes.count()),
        };
        (held as f32) < among as f32 * self.books.config.settings().reservable_nodes
    }
}
