//! Turns one heartbeat into activities.
//!
//! The index passes over most applications without a visit, so nothing is collected on the way.
//! Each recorded application is judged by the rules of a visit just before the heartbeat, and the
//! heartbeat's events say where it fared otherwise.

use super::result::{Activity, ActivityState, NodeActivity, Outcome, RequestActivity};
use crate::explain::result::NodeVerdict;
use crate::explain::{limits, survey};
use crate::model::{AppId, Event, NodeId, RequestKey};
use crate::queue::{AppLocation, Request};
use crate::scheduler::cause::Cause;
use crate::scheduler::shares::Shares;
use crate::scheduler::state::State;
use crate::scheduler::visit::Visit;

impl Outcome {
    fn plain(state: ActivityState) -> Self {
        Self { state, cause: None, diagnostic: None }
    }

    fn because(state: ActivityState, cause: Cause, words: &str) -> Self {
        Self { state, cause: Some(cause), diagnostic: Some(format!("{}: {words}", cause.code())) }
    }
}

/// The outcome of each live request on one node, should it get nothing there.
pub(super) type Prospects = Vec<(RequestKey, Outcome)>;

pub(super) fn prospects(state: &State, shares: &dyn Shares, app: AppId, node: NodeId, is_direct: bool) -> Prospects {
    let location = state.ledger.apps[app].location;
    let headroom = limits::headroom(state, location);
    let visit = Visit::new(state, shares, &state.ledger.nodes[node], &headroom, location);
    let is_offered = is_direct || visit.app.demand() != visit.app.usage();
    let outcome = |request: &Request, verdict: NodeVerdict| {
        if let Some(rejection) = rejection(state, location, request) {
            return rejection;
        }
        if verdict == NodeVerdict::Open {
            let cause = if is_offered { verdict.cause() } else { Cause::DemandNotSeen };
            return Outcome::because(ActivityState::Skipped, cause, cause.label());
        }
        let state =
            if verdict == NodeVerdict::OwnReservation { ActivityState::ReReserved } else { ActivityState::Skipped };
        Outcome::because(state, verdict.cause(), &format!("node {}", verdict.label()))
    };
    survey::verdicts(&visit).map(|(request, verdict)| (request.key, outcome(request, verdict))).collect()
}

/// What came of a heartbeat, given the prospects before it and its events.
pub(super) fn activity(
    state: &State,
    shares: &dyn Shares,
    app: AppId,
    node: NodeId,
    before: Prospects,
    events: &[Event],
) -> Activity {
    let (held, name) = (state.reservations.on(node), state.ledger.places.name(state.ledger.nodes[node].host));
    let is_granted = |key: RequestKey| {
        events
            .iter()
            .any(|event| matches!(event, Event::Allocated(granted) if (granted.app, granted.request) == (app, key)))
    };
    // A reservation that the heartbeat dropped was not what stood in the way.
    let was_dropped = events.iter().any(|event| matches!(event, Event::Unreserved { .. }))
        && !matches!(events, [Event::Unreserved { app: holder, .. }, Event::Allocated(met)] if met.app == *holder);
    let after = if was_dropped { prospects(state, shares, app, node, false) } else { Vec::new() };
    let conclude = |(key, prospect): (RequestKey, Outcome)| {
        let holds_node = held.is_some_and(|held| (held.app, held.key) == (app, key));
        let outcome = match prospect.cause {
            _ if is_granted(key) => Outcome::plain(ActivityState::Allocated),
            _ if holds_node && events.contains(&Event::Reserved { app, node }) => {
                Outcome::because(ActivityState::Reserved, Cause::NodesFull, "node without room")
            }
            Some(Cause::NodesReserved | Cause::OwnReservation) => {
                after.iter().find(|later| later.0 == key).map_or(prospect, |later| later.1.clone())
            }
            _ => prospect,
        };
        RequestActivity {
            key,
            nodes: vec![NodeActivity { outcome: outcome.clone(), names: vec![name.to_owned()] }],
            outcome,
        }
    };
    let requests: Vec<RequestActivity> = before.into_iter().map(conclude).collect();
    let furthest = requests.iter().map(|request| &request.outcome).min_by_key(|outcome| outcome.state).cloned();
    let idle =
        || Outcome { diagnostic: Some("no outstanding request".to_owned()), ..Outcome::plain(ActivityState::Skipped) };
    Activity {
        time: state.clock.now(),
        node: Some(name.to_owned()),
        queue: state.tree()[state.ledger.apps[app].location.queue].name.clone(),
        outcome: furthest.unwrap_or_else(idle),
        requests,
    }
}

/// The limit of a queue or user that bars the request from every node.
fn rejection(state: &State, location: AppLocation, request: &Request) -> Option<Outcome> {
    let limit = limits::on_request(state, location, request)?;
    let setter = limit.queue.map(|queue| format!(" ({})", state.tree()[queue].name)).unwrap_or_default();
    Some(Outcome::because(ActivityState::Rejected, limit.cause, &format!("{}{setter}", limit.cause.label())))
}
