//! What each node has to say to each request of an application.

use std::collections::BTreeMap;
use std::sync::Arc;

use ahash::AHashMap;

use super::result::{NodeGroup, NodeVerdict};
use crate::model::{Locality, Resources};
use crate::queue::{AppLocation, Request};
use crate::scheduler::FairScheduler;
use crate::scheduler::cause::Cause;
use crate::scheduler::ledger::Node;
use crate::scheduler::visit::{Headroom, Visit};

/// How many names a group of nodes shows.
const EXAMPLES: usize = 5;

/// The verdict on each live request in turn, by the rules of a visit.
pub(super) fn verdicts<'a>(visit: &'a Visit<'a>) -> impl Iterator<Item = (&'a Request, NodeVerdict)> {
    let (node, mut is_taken) = (visit.node, false);
    visit.app.requests.live().map(move |request| {
        let level = visit.allowed_level(request.key);
        let matched = visit.matching_entry(request, level);
        let is_behind = is_taken;
        is_taken |= visit.check_container_for_node(request).is_ok() && matched.is_some();
        let reservation =
            visit.state.reservations.on(node.id).map(|held| (held.app, held.key) == (visit.app.id, request.key));
        let verdict = match matched.or_else(|| visit.matching_entry(request, Locality::Any)) {
            _ if !request.anywhere.size.fits_in(&node.capacity) => NodeVerdict::TooSmall,
            None => NodeVerdict::StrictLocality,
            _ if visit.check_container_for_node(request) == Err(Cause::StrictLocality) => NodeVerdict::StrictLocality,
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
    pub(super) fn of(&mut self, yarn: &FairScheduler, location: AppLocation, headroom: &Headroom) -> Survey {
        let (app, has_delay) = (yarn.state.tree().app(location), yarn.state.config.settings().locality_delay.is_some());
        let takes_any_node = |request: &Request| {
            let (size, mut places) = (&request.anywhere.size, request.places().iter());
            !request.anywhere.is_strict
                && places.all(|(_, entry)| !has_delay && !entry.is_strict && entry.size == *size)
        };
        let has_reservations = yarn.state.reservations.nodes_of(app.id).len() > 0;
        if app.blacklists().is_some() || has_reservations || !app.requests.live().all(takes_any_node) {
            return survey(yarn, location, headroom);
        }
        let sizes = app.requests.live().map(|request| &request.anywhere.size);
        let key = sizes.map(|size| (size.clone(), size.fits_in(&headroom.under_maxima))).collect();
        self.0.entry(key).or_insert_with(|| survey(yarn, location, headroom)).clone()
    }
}

fn survey(yarn: &FairScheduler, location: AppLocation, headroom: &Headroom) -> Survey {
    let state = &yarn.state;
    let requests: Vec<&Request> = state.tree().app(location).requests.live().collect();
    let mut sorted: Vec<BTreeMap<NodeVerdict, Vec<&Node>>> = vec![BTreeMap::new(); requests.len()];
    for node in state.ledger.nodes.in_name_order() {
        let visit = Visit::new(state, &*yarn.engine, node, headroom, location);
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
        examples: nodes.iter().take(EXAMPLES).map(|node| state.ledger.places.name(node.host).to_owned()).collect(),
        nodes: nodes.iter().map(|node| node.id).collect(),
    };
    let of_request = |(groups, request): (BTreeMap<_, _>, &Request)| {
        groups.into_iter().map(|(verdict, nodes)| group(&request.anywhere.size, verdict, nodes)).collect()
    };
    sorted.into_iter().zip(requests).map(of_request).collect()
}

/// Orders free room by the thousandths of a container that it holds, then by memory.
pub(super) fn nearness(free: &Resources, size: &Resources) -> (Option<i64>, i64) {
    let needed = size.iter().enumerate().filter(|&(_, amount)| amount > 0);
    (needed.map(|(index, amount)| free.get(index).saturating_mul(1_000) / amount).min(), free.memory())
}
