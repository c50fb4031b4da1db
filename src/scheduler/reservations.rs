//! Which nodes are reserved, for whom, and how many one application may reserve.
//!
//! A reserved node is offered to nobody else until the container fits there or is no longer wanted.

use slotmap::SecondaryMap;

use super::decision::Decision;
use super::ledger::{Ledger, Node, Nodes};
use crate::demand::Bits;
use crate::model::{AppId, Event, Locality, NodeId, QueueId, RequestKey, Resources};
use crate::queue::{PlaceId, QueueTree};

#[derive(Clone, Debug)]
pub(crate) struct Reservation {
    pub(crate) app: AppId,
    pub(crate) key: RequestKey,
    /// The container is granted in this size, even if the ask has changed since.
    pub(crate) size: Resources,
}

#[derive(Clone, Debug)]
pub(crate) struct Reservations {
    /// `reservable-nodes`.
    reservable: f32,
    by_node: SecondaryMap<NodeId, Reservation>,
    /// Each node with its rack, oldest first.
    by_app: SecondaryMap<AppId, Vec<(NodeId, PlaceId)>>,
    under_maximum: SecondaryMap<QueueId, Watched>,
}

/// Reserved nodes that sleep, and must wake if a queue nears its maximum. Some may no longer be reserved.
#[derive(Clone, Debug, Default)]
struct Watched {
    /// The most of each resource that any of their requests needs.
    largest: Resources,
    positions: Bits,
}

impl Reservations {
    pub(super) fn new(reservable: f32) -> Self {
        Self {
            reservable,
            by_node: SecondaryMap::new(),
            by_app: SecondaryMap::new(),
            under_maximum: SecondaryMap::new(),
        }
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.by_node.is_empty()
    }

    #[inline]
    pub(crate) fn on(&self, node: NodeId) -> Option<&Reservation> {
        self.by_node.get(node)
    }

    /// The nodes that an application has reserved, oldest first.
    pub(crate) fn nodes_of(&self, app: AppId) -> impl ExactSizeIterator<Item = NodeId> {
        self.nodes_and_racks(app).iter().map(|&(node, _)| node)
    }

    fn nodes_and_racks(&self, app: AppId) -> &[(NodeId, PlaceId)] {
        self.by_app.get(app).map_or(&[], Vec::as_slice)
    }

    /// `FSAppAttempt.reservationExceedsThreshold`: whether the application already has the reservable
    /// part of the nodes in this node's rack, or in the cluster. A named node can always be reserved.
    pub(super) fn is_at_limit(&self, app: AppId, node: &Node, locality: Locality, nodes: &Nodes) -> bool {
        let reserved = self.nodes_and_racks(app);
        match locality {
            Locality::Node => false,
            Locality::Rack => {
                let in_rack = reserved.iter().filter(|&&(_, rack)| rack == node.rack);
                self.is_limit(in_rack.count(), nodes.rack_size(node.rack))
            }
            Locality::Any => self.is_limit(reserved.len(), nodes.count()),
        }
    }

    fn is_limit(&self, reserved: usize, nodes: usize) -> bool {
        // In `f32`, as Hadoop multiplies: 5% of 100 nodes is then 5, not 6.
        reserved as f64 >= f64::from(nodes as f32 * self.reservable)
    }

    /// Replaces any reservation that the node has.
    #[cold]
    pub(super) fn reserve(&mut self, node: NodeId, reservation: Reservation, ledger: &mut Ledger) {
        self.unreserve(node, ledger);
        let app = reservation.app;
        self.by_node.insert(node, reservation);
        if let Some(entry) = self.by_app.entry(app) {
            entry.or_default().push((node, ledger.nodes[node].rack));
        }
        ledger.events.push(Event::Reserved { app, node });
        ledger.nodes.note_change(node);
        self.store_limit(app, ledger);
    }

    /// Drops a node's reservation, if it has one.
    pub(super) fn unreserve(&mut self, node: NodeId, ledger: &mut Ledger) {
        let Some(Reservation { app, .. }) = self.by_node.remove(node) else { return };
        self.by_app[app].retain(|&(reserved, _)| reserved != node);
        ledger.events.push(Event::Unreserved { app, node });
        ledger.nodes.note_change(node);
        self.store_limit(app, ledger);
    }

    /// For an attempt that is ending.
    pub(super) fn unreserve_all(&mut self, app: AppId, ledger: &mut Ledger) {
        for (node, _) in self.by_app.remove(app).unwrap_or_default() {
            self.by_node.remove(node);
            ledger.events.push(Event::Unreserved { app, node });
            ledger.nodes.note_change(node);
        }
    }

    /// Tells the application's leaf whether it may reserve more, so that full nodes can pass it over.
    fn store_limit(&self, app: AppId, ledger: &mut Ledger) {
        let (location, reserved) = (ledger.apps[app].location, self.nodes_and_racks(app).len());
        let is_at_limit = reserved > 0 && self.is_limit(reserved, ledger.nodes.count());
        if ledger.tree.app(location).is_at_reservation_limit != is_at_limit {
            ledger.tree.change_app(location, |app| app.is_at_reservation_limit = is_at_limit);
        }
    }

    /// Has a reserved node noted as changed once a grant leaves too little for it under some maximum.
    pub(super) fn watch_maxima(&mut self, node: &Node, ledger: &Ledger) {
        let Some(&Reservation { app, key, .. }) = self.on(node.id) else { return };
        let location = ledger.apps[app].location;
        let Some(request) = ledger.tree.app(location).requests.get(key) else { return };
        for (id, _) in ledger.tree.ancestors(location.queue).filter(|(_, queue)| queue.limits.has_maximum()) {
            if let Some(watched) = self.under_maximum.entry(id).map(|entry| entry.or_default()) {
                watched.largest = watched.largest.max(&request.anywhere.size);
                watched.positions.set(node.position, true);
            }
        }
    }

    /// Notes the nodes whose reservations a grant may have made invalid: by being the last of its request
    /// or of a place that the request insists on, or by bringing a queue near its maximum.
    pub(super) fn note_grant(&mut self, decision: &Decision, Ledger { tree, nodes, .. }: &mut Ledger) {
        let app = tree.app(decision.location);
        if app.requests.get(decision.request).is_none_or(|request| !request.is_live() || !request.is_uniform()) {
            self.wake_nodes_of(app.id, nodes);
        }
        self.note_growth_of(decision.location.queue, tree, nodes);
    }

    /// It must follow a rise in a leaf's usage.
    pub(super) fn note_growth_of(&mut self, leaf: QueueId, tree: &QueueTree, nodes: &mut Nodes) {
        if self.under_maximum.is_empty() {
            return;
        }
        for (id, queue) in tree.ancestors(leaf) {
            let is_near = |watched: &Watched| !watched.largest.fits_in(&(&queue.maximum - &queue.usage));
            if self.under_maximum.get(id).is_some_and(is_near)
                && let Some(watched) = self.under_maximum.remove(id)
            {
                watched.positions.round_from(0).for_each(|position| nodes.note_change_at(position));
            }
        }
    }

    /// It must follow a change to an application that could make its reservations invalid.
    #[inline]
    pub(super) fn wake_nodes_of(&self, app: AppId, nodes: &mut Nodes) {
        self.nodes_of(app).for_each(|node| nodes.note_change(node));
    }

    /// It must follow a change to the cluster or to the queues' limits.
    pub(super) fn note_change_of_limits(&self, ledger: &mut Ledger) {
        if self.is_empty() {
            return;
        }
        for (node, reservation) in &self.by_node {
            ledger.nodes.note_change(node);
            self.store_limit(reservation.app, ledger);
        }
    }

    /// For a test of [`reference::check`](crate::reference::check): the application is not told.
    #[cfg(test)]
    pub(crate) fn reserve_node_only(&mut self, node: NodeId, reservation: Reservation) {
        self.by_node.insert(node, reservation);
    }
}
