//! Counts of the situations that the cases reached. A passing check says nothing about the others.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::AddAssign;

use super::call::{Call, Outcome};
use crate::config::PolicyName;
use crate::model::{Error, Event, Locality, Rejection};
use crate::scheduler::{AppView, FairScheduler};

/// How often checked cases reached each kind of situation, the liveness phase aside. `Display` lists them
/// all. `steps`, `grants`, `reservations` and `preemptions` are among the names.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Coverage(BTreeMap<&'static str, u64>);

impl Coverage {
    /// How often the situation of this name was reached.
    pub fn count(&self, situation: &str) -> u64 {
        self.0.get(situation).copied().unwrap_or(0)
    }

    pub(super) fn add(&mut self, situation: &'static str, is_reached: bool) {
        if is_reached {
            *self.0.entry(situation).or_default() += 1;
        }
    }

    /// `yarn` is in the state after the call.
    pub(super) fn note(&mut self, call: &Call, outcome: &Outcome, yarn: &FairScheduler) {
        self.add(name_of(call, outcome), true);
        self.add("steps", true);
        outcome.events.iter().for_each(|event| self.note_event(event, yarn));
        if matches!(call, Call::Heartbeat(_) | Call::OptionalHeartbeat(_)) {
            self.note_heartbeat(yarn);
        }
    }

    fn note_event(&mut self, event: &Event, yarn: &FairScheduler) {
        let name = match event {
            Event::Allocated(container) => {
                let policy = yarn.app(container.app).map(|app| app.queue().policy());
                self.add("drf_grants", policy == Ok(PolicyName::Drf));
                self.add("fifo_grants", policy == Ok(PolicyName::Fifo));
                self.add("master_grants", container.is_master);
                self.add("local_grants", container.locality != Locality::Any);
                self.add("extra_resource_grants", container.size.width() > 2);
                "grants"
            }
            Event::Reserved { .. } => "reservations",
            Event::Unreserved { .. } => "ended_reservations",
            Event::Marked { .. } => "marks",
            Event::Preempted(_) => "preemptions",
            Event::Lost(_) => "lost_containers",
            Event::Admitted(_) => "admissions",
        };
        self.add(name, true);
    }

    /// Counts the situations of the applications that have demand at a heartbeat.
    fn note_heartbeat(&mut self, yarn: &FairScheduler) {
        let wanting: Vec<AppView<'_>> =
            yarn.apps().filter(|app| app.is_runnable() && app.demand() != app.usage()).collect();
        let any = |test: &dyn Fn(&AppView<'_>) -> bool| wanting.iter().any(test);
        let sort_key = |app: &AppView<'_>| (app.queue().id(), app.usage().clone(), app.start_time());
        self.add("ties", any(&|app| any(&|other| other.id() != app.id() && sort_key(other) == sort_key(app))));
        self.add("zero_weights", any(&|app| app.queue().weight() == 0.0));
        self.add("negative_weights", any(&|app| app.queue().weight() < 0.0));
        self.add("stale_demand", any(&|app| !app.usage().fits_in(app.demand())));
        self.add("needy_queues", any(&|app| app.queue().usage().memory() < app.queue().min_resources().memory()));
        self.add("blocked_queues", any(&|app| app.queue().usage().memory() >= app.queue().max_resources().memory()));
        self.add("fair_share_starvation", any(&|app| !app.fair_share_starvation().is_zero()));
        self.add("min_share_starvation", any(&|app| !app.min_share_starvation().is_zero()));
        self.add("earmarks", yarn.nodes().any(|node| node.has_claims() && node.reserved_for().is_none()));
        self.add("crowds", wanting.len() > 16);
    }
}

fn name_of(call: &Call, outcome: &Outcome) -> &'static str {
    match (&outcome.result, call) {
        (Err(Error::Rejected(cause)), _) if matches!(**cause, Rejection::AccessDenied { .. }) => "denials",
        (Err(Error::Rejected(_)), _) => "rejections",
        (Err(Error::MoveRefused(_)), _) => "refused_moves",
        (Err(_), _) => "bad_calls",
        (_, Call::Move(..)) => "moves",
        (_, Call::NewAttempt(_)) => "attempts",
        (_, Call::ResizeNode(..)) => "resizes",
        (_, Call::Reload(_)) => "reloads",
        (_, Call::SetPolicy(..)) => "custom_policies",
        (_, Call::SetAttribute(..)) => "attributes",
        (_, Call::ServeReservation(_)) => "served_reservations",
        (_, Call::Fork) => "forks",
        _ => "other_calls",
    }
}

impl AddAssign<&Coverage> for Coverage {
    fn add_assign(&mut self, other: &Self) {
        for (situation, count) in &other.0 {
            *self.0.entry(situation).or_default() += count;
        }
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|(situation, count)| writeln!(out, "{count:>10} {situation}"))
    }
}
