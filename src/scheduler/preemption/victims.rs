//! Which containers to take for a starved application.
//!
//! Hadoop goes through requests, nodes and containers in hash order. Here requests go by key and
//! then by the name of the place, and nodes by name. A node's containers go newest application
//! first and newest container first, and then its masters, oldest first.

use super::state::Preemption;
use crate::model::{ContainerId, NodeId, Resources};
use crate::queue::{AppLocation, Entry, FSAppAttempt, PlaceId};
use crate::scheduler::ledger::{Ledger, LiveContainer, Node};
use crate::scheduler::reservations::Reservations;
use crate::scheduler::shares::Shares;

/// The nodes that one entry of a request names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Scope {
    Anywhere,
    Rack(PlaceId),
    Host { host: PlaceId, rack: PlaceId },
}

impl Scope {
    /// `None` if no node is there.
    fn of(ledger: &Ledger, place: PlaceId) -> Option<Self> {
        match ledger.nodes.named(ledger.places.name(place)) {
            Some(node) => Some(Self::Host { host: place, rack: node.rack }),
            None => (ledger.nodes.rack_size(place) > 0).then_some(Self::Rack(place)),
        }
    }

    fn holds(self, node: &Node) -> bool {
        match self {
            Self::Anywhere => true,
            Self::Rack(rack) => node.rack == rack,
            Self::Host { host, .. } => node.host == host,
        }
    }

    /// Whether the two ask for the same containers, at different levels.
    fn overlaps(self, other: Self) -> bool {
        match (self, other) {
            (Self::Anywhere, Self::Anywhere) => false,
            (Self::Anywhere, _) | (_, Self::Anywhere) => true,
            (Self::Rack(whole), Self::Host { rack, .. }) | (Self::Host { rack, .. }, Self::Rack(whole)) => {
                rack == whole
            }
            _ => false,
        }
    }
}

/// Containers to make room for.
pub(super) struct StarvedRequest {
    scope: Scope,
    size: Resources,
    pub(super) count: u32,
    is_strict: bool,
}

/// `FSAppAttempt.getStarvedResourceRequests`: turns starvation into whole containers, and counts each
/// at one level of locality only.
pub(super) fn starved_requests(ledger: &Ledger, app: &FSAppAttempt, starvation: Resources) -> Vec<StarvedRequest> {
    let mut left = starvation;
    let mut seen: Vec<(i32, &Resources, Scope)> = Vec::new();
    let mut starved = Vec::new();
    for request in app.requests.all() {
        let mut entries: Vec<(&str, Scope, &Entry)> = request
            .places()
            .iter()
            .filter_map(|(place, entry)| Some((ledger.places.name(*place), Scope::of(ledger, *place)?, entry)))
            .chain(request.is_live().then_some(("*", Scope::Anywhere, &request.anywhere)))
            .collect();
        entries.sort_unstable_by_key(|&(name, ..)| name);
        for (_, scope, Entry { size, count, is_strict }) in entries {
            let priority = request.key.priority;
            if left.is_zero()
                || seen.iter().any(|other| (other.0, other.1) == (priority, size) && scope.overlaps(other.2))
            {
                continue;
            }
            seen.push((priority, size, scope));
            // Containers without memory are all affordable, unless no memory is left either: 0/0 casts to 0.
            let affordable = (left.memory() as f32 / size.memory() as f32) as u32;
            // An entry that Hadoop cuts short loses its strictness.
            let (count, is_strict) = (affordable.min(*count), *is_strict && affordable >= *count);
            left = left.less(&size.times(count));
            starved.push(StarvedRequest { scope, size: size.clone(), count, is_strict });
        }
    }
    starved
}

/// Containers on one node whose end would make room for one container of a starved request.
pub(crate) struct Victims {
    pub(super) node: NodeId,
    pub(crate) containers: Vec<ContainerId>,
    pub(crate) masters: usize,
}

/// How an engine goes through the nodes.
pub(crate) trait NodeSearch {
    /// `identifyContainersToPreemptForOneContainer`: of the nodes that `holds` accepts, the first by name
    /// whose victims include fewest masters.
    fn best_among(&mut self, search: &Search<'_>, holds: impl Fn(&Node) -> bool, size: &Resources) -> Option<Victims>;
}

/// All that a search for victims reads. It changes nothing.
pub(crate) struct Search<'a> {
    pub(crate) ledger: &'a Ledger,
    pub(crate) reservations: &'a Reservations,
    pub(crate) preemption: &'a Preemption,
    pub(crate) shares: &'a dyn Shares,
}

impl Search<'_> {
    /// A request that is not strict looks beyond the nodes that it names, if that spares masters.
    pub(super) fn best(&self, request: &StarvedRequest, nodes: &mut impl NodeSearch) -> Option<Victims> {
        let inside = nodes.best_among(self, |node| request.scope.holds(node), &request.size)?;
        if inside.masters == 0 || request.is_strict || request.scope == Scope::Anywhere {
            return Some(inside);
        }
        let outside = nodes.best_among(self, |node| !request.scope.holds(node), &request.size);
        Some(outside.filter(|outside| outside.masters < inside.masters).unwrap_or(inside))
    }

    /// `identifyContainersToPreemptOnNode`.
    pub(crate) fn on_node(&self, node: &Node, size: &Resources) -> Option<Victims> {
        let mut candidates: Vec<&LiveContainer> =
            self.ledger.containers_on(node).filter(|container| !container.is_marked).collect();
        candidates.sort_by_cached_key(|container| {
            let app_number = self.ledger.tree.app(container.location).number();
            let age = i128::from(app_number) << 32 | i128::from(container.number);
            (container.is_master, if container.is_master { age } else { -age })
        });
        let mut room = self.room_on(node);
        let mut chosen: Vec<&LiveContainer> = Vec::new();
        // Hadoop looks at one container, and may take it, before it first looks at the room.
        for container in candidates {
            if self.can_be_preempted(container, &chosen) {
                chosen.push(container);
                room += &container.size.unpack();
            }
            if size.fits_in(&room) {
                let masters = chosen.iter().filter(|container| container.is_master).count();
                let containers = chosen.iter().map(|container| container.id).collect();
                return Some(Victims { node: node.id, containers, masters });
            }
        }
        None
    }

    /// What the node has free and has not promised to anybody.
    pub(crate) fn room_on(&self, node: &Node) -> Resources {
        let preempted = self.preemption.preempted_for.total(node.id);
        let reserved = self.reservations.on(node.id).map(|reservation| &reservation.size);
        node.free.less(&preempted.into_iter().chain(reserved).sum())
    }

    /// `FSAppAttempt.canContainerBePreempted`, if those `chosen` are taken too.
    fn can_be_preempted(&self, container: &LiveContainer, chosen: &[&LiveContainer]) -> bool {
        let of_same_app = chosen.iter().filter(|other| other.app == container.app);
        let taken = of_same_app.fold(container.size.unpack(), |taken, other| &taken + &other.size.unpack());
        !self.is_protected(container) && self.can_spare(container.location, &taken)
    }

    pub(crate) fn is_protected(&self, container: &LiveContainer) -> bool {
        container.is_master && !self.ledger.apps[container.app].is_master_preemptable
    }

    /// Whether an application may lose this much as well as its marked containers. It must keep its fair share.
    pub(crate) fn can_spare(&self, location: AppLocation, amount: &Resources) -> bool {
        let (tree, left) = (&self.ledger.tree, self.left_without(location, amount));
        tree[location.queue].limits.is_preemptable
            && !tree.calculator(location.queue).is_below(&left, &self.shares.share(tree, location))
    }

    /// What an application would hold without its marked containers and this much more.
    #[inline]
    pub(crate) fn left_without(&self, location: AppLocation, amount: &Resources) -> Resources {
        let app = self.ledger.tree.app(location);
        &(&app.usage - &self.preemption.of_attempt(app.id).marked) - amount
    }
}
