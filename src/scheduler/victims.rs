//! Which containers to take for a starved application.
//!
//! Hadoop goes through requests, nodes and containers in hash order. Here requests go by key and
//! then by the name of the place, and nodes by name. A node's containers go newest application
//! first and newest container first, and then its masters, oldest first.

use super::containers::List;
use super::engine::Shares;
use super::nodes::Node;
use super::state::State;
use crate::model::{ContainerId, NodeId, Resources};
use crate::queue::{Entry, PlaceId, Seat};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Scope {
    Anywhere,
    Rack(PlaceId),
    Host { host: PlaceId, rack: PlaceId },
}

impl Scope {
    /// `None` if no node is there.
    fn of(state: &State, place: PlaceId) -> Option<Self> {
        match state.nodes.named(state.places.name(place)) {
            Some(node) => Some(Self::Host { host: place, rack: node.rack }),
            None => (state.nodes.rack_size(place) > 0).then_some(Self::Rack(place)),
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
pub(super) struct Wanted {
    scope: Scope,
    size: Resources,
    pub(super) count: u32,
    is_strict: bool,
}

/// Turns an application's starvation into whole containers, counting each at one level only.
pub(super) fn starved_requests(state: &State, seat: Seat) -> Vec<Wanted> {
    let mut left: Resources = state.starvation(seat).into_iter().sum();
    let mut seen: Vec<(i32, &Resources, Scope)> = Vec::new();
    let mut wanted = Vec::new();
    for request in state.tree.app(seat).requests.all() {
        let mut entries: Vec<(&str, Scope, &Entry)> = request
            .places()
            .iter()
            .filter_map(|(place, entry)| Some((state.places.name(*place), Scope::of(state, *place)?, entry)))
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
            wanted.push(Wanted { scope, size: size.clone(), count, is_strict });
        }
    }
    wanted
}

/// Containers on one node whose end would make room for one that is wanted.
pub(super) struct Victims {
    pub(super) node: NodeId,
    pub(super) containers: Vec<ContainerId>,
    masters: usize,
}

/// The first node that costs no master, else the one that costs fewest. A relaxed request looks
/// beyond its place to spare masters.
pub(super) fn best(state: &State, shares: &dyn Shares, wanted: &Wanted) -> Option<Victims> {
    let search = |is_inside: bool| {
        let mut best: Option<Victims> = None;
        for node in state.nodes.in_name_order().filter(|node| wanted.scope.holds(node) == is_inside) {
            let fewest = best.as_ref().map_or(usize::MAX, |best| best.masters);
            best = on_node(state, shares, node, &wanted.size).filter(|victims| victims.masters < fewest).or(best);
            if best.as_ref().is_some_and(|best| best.masters == 0) {
                break;
            }
        }
        best
    };
    let inside = search(true)?;
    let may_look_further = inside.masters > 0 && !wanted.is_strict;
    let outside = may_look_further.then(|| search(false)).flatten();
    Some(outside.filter(|outside| outside.masters < inside.masters).unwrap_or(inside))
}

fn on_node(state: &State, shares: &dyn Shares, node: &Node, size: &Resources) -> Option<Victims> {
    let unmarked = state.containers.list(node.newest_container, List::OfNode).filter(|(_, held)| !held.is_marked);
    let mut candidates: Vec<_> = unmarked.collect();
    candidates.sort_by_cached_key(|(_, held)| {
        let age = i128::from(state.tree.app(held.seat).number()) << 32 | i128::from(held.number);
        (held.is_master, if held.is_master { age } else { -age })
    });
    let claims =
        node.earmarks.iter().map(|earmark| &earmark.amount).chain(node.reservation.iter().map(|held| &held.size));
    let mut room = node.free.less(&claims.sum());
    let mut victims = Victims { node: node.id, containers: Vec::new(), masters: 0 };
    // Hadoop looks at one container, and may take it, before it first looks at the room.
    for (id, held) in candidates {
        let (queue, app) = (&state.tree[held.seat.queue], state.tree.app(held.seat));
        if queue.limits.is_preemptable && (!held.is_master || state.apps[held.app].is_master_preemptable) {
            let chosen = victims.containers.iter().filter_map(|&id| state.containers.get(id));
            let from_app = chosen.filter(|other| other.app == held.app).map(|other| &other.size);
            let loss: Resources = from_app.chain([&held.size, &app.notes.rare().marked]).sum();
            if !queue.order().is_below(&(&app.usage - &loss), &shares.share(state, held.seat)) {
                victims.containers.push(id);
                victims.masters += usize::from(held.is_master);
                room += &held.size;
            }
        }
        if size.fits_in(&room) {
            return Some(victims);
        }
    }
    None
}
