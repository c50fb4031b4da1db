//! Turns one heartbeat into activities.
//!
//! The index passes over most applications without a visit, so nothing is collected on the way.
//! Each recorded application is judged by the rules of a visit just before the heartbeat, and the
//! heartbeat's events say where it fared otherwise.

use super::{Activity, ActivityState, NodeActivity, Outcome, RequestActivity};
use crate::model::{AppId, Error, Event, Millis, NodeId, RequestKey};
use crate::queue::{Request, Seat};
use crate::scheduler::FairScheduler;
use crate::scheduler::explain::{self, Cause, NodeVerdict};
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

impl FairScheduler {
    /// A heartbeat or, with `only`, an offer to that application, while a recording is on.
    #[cold]
    pub(in crate::scheduler) fn recorded(
        &mut self,
        now: Millis,
        node: NodeId,
        only: Option<AppId>,
    ) -> Result<(), Error> {
        self.state.nodes.get(node)?;
        self.state.check_time(now)?;
        let mut recorder = std::mem::take(&mut self.state.recorder);
        recorder.windows.retain(|_, last| *last >= now);
        let watched = recorder.windows.keys().filter(|&&app| only.is_none_or(|only| only == app));
        let before: Vec<_> = watched.map(|&app| (app, self.prospects(app, node, only.is_some()))).collect();
        let first_event = self.state.events.len();
        let result = match only {
            Some(app) => self.offer(now, node, app),
            None => self.heartbeat(now, node),
        };
        let settings = self.config().settings();
        // As in Hadoop, the cache holds a whole round of heartbeats whatever its setting.
        let length = (settings.activities_max_length as usize).max(self.state.nodes.all.len() * 6 / 5);
        for (app, prospects) in before {
            let cache = recorder.caches.entry(app).or_default();
            cache.push_back(self.activity(app, node, prospects, first_event));
            let expired = cache.partition_point(|activity| now - activity.time > settings.activities_max_age);
            cache.drain(..expired.max(cache.len().saturating_sub(length)));
        }
        self.state.recorder = recorder;
        result
    }

    /// The outcome of each live request on this node, should it get nothing there.
    fn prospects(&self, app: AppId, node: NodeId, is_direct: bool) -> Vec<(RequestKey, Outcome)> {
        let (state, seat) = (&self.state, self.state.apps[app].seat);
        let room = explain::room(state, seat.queue);
        let visit = Visit::new(&*self.engine, state, &state.nodes.all[node], &room, seat);
        let is_offered = is_direct || visit.app.demand() != visit.app.usage();
        let outcome = |request: &Request, verdict: NodeVerdict| {
            let (state, cause) = match verdict {
                _ if let Some(rejection) = rejection(state, seat, request) => return rejection,
                NodeVerdict::Open => {
                    let cause = if is_offered { Cause::OthersAhead } else { Cause::DemandNotSeen };
                    return Outcome::because(ActivityState::Skipped, cause, cause.label());
                }
                NodeVerdict::OwnReservation => (ActivityState::ReReserved, Cause::OwnReservation),
                NodeVerdict::EarlierRequest => (ActivityState::Skipped, Cause::EarlierRequest),
                NodeVerdict::DelayScheduling => (ActivityState::Skipped, Cause::DelayScheduling),
                NodeVerdict::Full => (ActivityState::Skipped, Cause::NodesFull),
                NodeVerdict::Reserved => (ActivityState::Skipped, Cause::NodesReserved),
                NodeVerdict::Blacklist => (ActivityState::Skipped, Cause::Blacklist),
                NodeVerdict::StrictLocality => (ActivityState::Skipped, Cause::StrictLocality),
                NodeVerdict::TooSmall => (ActivityState::Skipped, Cause::NodeTooSmall),
            };
            Outcome::because(state, cause, &format!("node {}", verdict.label()))
        };
        explain::verdicts(&visit).map(|(request, verdict)| (request.key, outcome(request, verdict))).collect()
    }

    fn activity(&self, app: AppId, node: NodeId, before: Vec<(RequestKey, Outcome)>, first_event: usize) -> Activity {
        let (state, events) = (&self.state, &self.state.events[first_event..]);
        let (held, name) = (&state.nodes.all[node].reservation, state.places.name(state.nodes.all[node].host));
        let is_granted = |key: RequestKey| {
            events
                .iter()
                .any(|event| matches!(event, Event::Allocated(granted) if (granted.app, granted.request) == (app, key)))
        };
        // A reservation that the heartbeat dropped was not what stood in the way.
        let was_dropped = events.iter().any(|event| matches!(event, Event::Unreserved { .. }))
            && !matches!(events, [Event::Unreserved { app: holder, .. }, Event::Allocated(met)] if met.app == *holder);
        let after = if was_dropped { self.prospects(app, node, false) } else { Vec::new() };
        let conclude = |(key, prospect): (RequestKey, Outcome)| {
            let holds_node = held.as_ref().is_some_and(|held| (held.app, held.key) == (app, key));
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
        let idle = || Outcome {
            diagnostic: Some("no outstanding request".to_owned()),
            ..Outcome::plain(ActivityState::Skipped)
        };
        Activity {
            time: state.now,
            node: Some(name.to_owned()),
            queue: state.tree[state.apps[app].seat.queue].name.clone(),
            outcome: furthest.unwrap_or_else(idle),
            requests,
        }
    }
}

/// The limit of a queue or user that bars the request from every node.
fn rejection(state: &State, seat: Seat, request: &Request) -> Option<Outcome> {
    let limit = explain::limit_on(state, seat, request)?;
    let setter = limit.queue.map(|queue| format!(" ({})", state.tree[queue].name)).unwrap_or_default();
    Some(Outcome::because(ActivityState::Rejected, limit.cause, &format!("{}{setter}", limit.cause.label())))
}
