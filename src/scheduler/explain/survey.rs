//! What each node has to say to each request of an application.

use std::collections::BTreeMap;
use std::sync::Arc;

use ahash::AHashMap;
use serde::Serialize;

use super::NodeGroup;
use crate::model::{Locality, Resources};
use crate::queue::{Request, Seat};
use crate::scheduler::FairScheduler;
use crate::scheduler::engine::Room;
use crate::scheduler::nodes::Node;
use crate::scheduler::visit::{Bar, Visit};

/// How many names a group of nodes shows.
const EXAMPLES: usize = 5;

/// What stands between one request and one node, leaving aside the limits of its queues and user.
/// Where several things do, the verdict is the last of them in this list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum NodeVerdict {
    /// Nothing. Unless a hard limit binds, an offer of this node grants a container.
    Open,
    /// An earlier request of the application takes the offer, whether or not that one fits.
    EarlierRequest,
    /// The request is holding out for a nearer node.
    DelayScheduling,
    /// The node lacks the room just now.
    Full,
    /// The node is reserved for another request.
    Reserved,
    /// The node is reserved for this request.
    OwnReservation,
    /// The application has blacklisted the node or its rack.
    Blacklist,
    /// The request is strict, and does not name the node.
    StrictLocality,
    /// The container is larger than the whole node.
    TooSmall,
}

impl NodeVerdict {
    /// A few words for people.
    pub fn label(self) -> &'static str {
        match self {
            Self::Open => "with room",
            Self::EarlierRequest => "offered to an earlier request first",
            Self::DelayScheduling => "passed up for a nearer one",
            Self::Full => "without room",
            Self::Reserved => "reserved for another request",
            Self::OwnReservation => "reserved for this request",
            Self::Blacklist => "blacklisted",
            Self::StrictLocality => "not named by the strict request",
            Self::TooSmall => "too small",
        }
    }
}

/// The verdict on each live request in turn, by the rules of a visit.
pub(in crate::scheduler) fn verdicts<'a>(visit: &'a Visit<'a>) -> impl Iterator<Item = (&'a Request, NodeVerdict)> {
    let (node, mut is_taken) = (visit.node, false);
    visit.app.requests.live().map(move |request| {
        let level = visit.patience_after_offer(request.key).map_or(Locality::Any, |patience| patience.level);
        let matched = visit.matching_entry(request, level);
        let is_behind = is_taken;
        is_taken |= visit.bar(request).is_none() && matched.is_some();
        let reservation = node.reservation.as_ref().map(|held| (held.app, held.key) == (visit.app.id, request.key));
        let verdict = match matched.or_else(|| visit.matching_entry(request, Locality::Any)) {
            _ if !request.anywhere.size.fits_in(&node.capacity) => NodeVerdict::TooSmall,
            None => NodeVerdict::StrictLocality,
            _ if visit.bar(request) == Some(Bar::StrictLocality) => NodeVerdict::StrictLocality,
            // A reservation is served whatever the blacklist has come to say.
            _ if reservation == Some(true) => NodeVerdict::OwnReservation,
            _ if visit.is_blacklisted() => NodeVerdict::Blacklist,
            _ if reservation.is_some() => NodeVerdict::Reserved,
            Some((_, entry)) if !entry.size.fits_in(&node.free) => NodeVerdict::Full,
            _ if matched.is_none() => NodeVerdict::DelayScheduling,
            _ if is_behind => NodeVerdict::EarlierRequest,
            _ => NodeVerdict::Open,
        };
        (request, verdict)
    })
}

/// For each live request, the nodes by verdict.
pub(super) type Survey = Arc<[Vec<NodeGroup>]>;

/// The surveys of applications that treat all nodes alike. Those depend only on each request's
/// size, and on whether the queues' maxima allow it.
#[derive(Debug, Default)]
pub(super) struct Surveys(AHashMap<Vec<(Resources, bool)>, Survey>);

impl Surveys {
    pub(super) fn of(&mut self, yarn: &FairScheduler, seat: Seat, room: &Room) -> Survey {
        let (app, has_delay) = (yarn.state.tree.app(seat), yarn.state.config.settings().locality_delay.is_some());
        let takes_any_node = |request: &Request| {
            let (size, mut places) = (&request.anywhere.size, request.places().iter());
            !request.anywhere.is_strict
                && places.all(|(_, entry)| !has_delay && !entry.is_strict && entry.size == *size)
        };
        let rare = app.notes.rare();
        if rare.blacklists.is_some() || !rare.reservations.is_empty() || !app.requests.live().all(takes_any_node) {
            return survey(yarn, seat, room);
        }
        let sizes = app.requests.live().map(|request| &request.anywhere.size);
        let key = sizes.map(|size| (size.clone(), size.fits_in(&room.headroom))).collect();
        self.0.entry(key).or_insert_with(|| survey(yarn, seat, room)).clone()
    }
}

fn survey(yarn: &FairScheduler, seat: Seat, room: &Room) -> Survey {
    let state = &yarn.state;
    let requests: Vec<&Request> = state.tree.app(seat).requests.live().collect();
    let mut sorted: Vec<BTreeMap<NodeVerdict, Vec<&Node>>> = vec![BTreeMap::new(); requests.len()];
    for node in state.nodes.in_name_order() {
        let visit = Visit::new(&*yarn.engine, state, node, room, seat);
        for (groups, (_, verdict)) in sorted.iter_mut().zip(verdicts(&visit)) {
            groups.entry(verdict).or_default().push(node);
        }
    }
    let group = |size: &Resources, verdict: NodeVerdict, nodes: Vec<&Node>| NodeGroup {
        verdict,
        count: nodes.len(),
        with_room: nodes.iter().filter(|node| size.fits_in(&node.free)).count(),
        most_free: nodes
            .iter()
            .map(|node| &node.free)
            .max_by_key(|free| nearness(free, size))
            .cloned()
            .unwrap_or_default(),
        examples: nodes.iter().take(EXAMPLES).map(|node| state.places.name(node.host).to_owned()).collect(),
        nodes: nodes.iter().map(|node| node.id).collect(),
    };
    let of_request = |(groups, request): (BTreeMap<_, _>, &Request)| {
        groups.into_iter().map(|(verdict, nodes)| group(&request.anywhere.size, verdict, nodes)).collect()
    };
    sorted.into_iter().zip(requests).map(of_request).collect()
}

/// Orders free room by the thousandths of a container that it holds, then by memory.
fn nearness(free: &Resources, size: &Resources) -> (Option<i64>, i64) {
    let needed = size.iter().enumerate().filter(|&(_, amount)| amount > 0);
    (needed.map(|(index, amount)| free.get(index).saturating_mul(1_000) / amount).min(), free.memory())
}
