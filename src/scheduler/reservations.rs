//! Which nodes are reserved, for whom, and how many one application may reserve.
//!
//! A reserved node is offered to nobody else until the container fits there or is no longer wanted.

use slotmap::SecondaryMap;

use super::ledger::{Node, Nodes};
use crate::model::{AppId, Event, Locality, NodeId, RequestKey, Resources};
use crate::queue::PlaceId;

#[derive(Clone, Debug)]
pub(crate) struct Reservation {
    pub(crate) app: AppId,
    pub(crate) key: RequestKey,
    /// The container is granted in this size, even if the ask has changed since.
    pub(crate) size: Resources,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Reservations {
    by_node: SecondaryMap<NodeId, Reservation>,
    /// Each node with its rack, oldest first.
    by_app: SecondaryMap<AppId, Vec<(NodeId, PlaceId)>>,
}

impl Reservations {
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

    /// `FSAppAttempt.reservationExceedsThreshold`: whether the application already has the `reservable`
    /// part of the nodes in this node's rack, or in the cluster. A named node can always be reserved.
    pub(super) fn is_at_limit(
        &self,
        app: AppId,
        node: &Node,
        locality: Locality,
        nodes: &Nodes,
        reservable: f32,
    ) -> bool {
        let reserved = self.nodes_and_racks(app);
        let (reserved, of) = match locality {
            Locality::Node => return false,
            Locality::Rack => {
                (reserved.iter().filter(|&&(_, rack)| rack == node.rack).count(), nodes.rack_size(node.rack))
            }
            Locality::Any => (reserved.len(), nodes.count()),
        };
        // In `f32`, as Hadoop multiplies: 5% of 100 nodes is then 5, not 6.
        reserved as f64 >= f64::from(of as f32 * reservable)
    }

    /// Replaces any reservation that the node has.
    #[cold]
    pub(super) fn reserve(&mut self, node: &Node, reservation: Reservation, events: &mut Vec<Event>) {
        self.unreserve(node.id, events);
        let app = reservation.app;
        self.by_node.insert(node.id, reservation);
        if let Some(entry) = self.by_app.entry(app) {
            entry.or_default().push((node.id, node.rack));
        }
        events.push(Event::Reserved { app, node: node.id });
    }

    /// Drops a node's reservation, if it has one.
    pub(super) fn unreserve(&mut self, node: NodeId, events: &mut Vec<Event>) {
        let Some(Reservation { app, .. }) = self.by_node.remove(node) else { return };
        self.by_app[app].retain(|&(reserved, _)| reserved != node);
        events.push(Event::Unreserved { app, node });
    }

    pub(super) fn unreserve_all(&mut self, app: AppId, events: &mut Vec<Event>) {
        for (node, _) in self.by_app.remove(app).unwrap_or_default() {
            self.by_node.remove(node);
            events.push(Event::Unreserved { app, node });
        }
    }

    /// For a test of [`reference::check`](crate::reference::check): the application is not told.
    #[cfg(test)]
    pub(crate) fn reserve_node_only(&mut self, node: NodeId, reservation: Reservation) {
        self.by_node.insert(node, reservation);
    }
}
