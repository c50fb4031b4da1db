//! Who has what a request waits for.

use std::cmp::Reverse;
use std::fmt::{self, Display, Formatter};

use ahash::AHashMap;
use serde::Serialize;

use super::observed::Observed;
use super::obstacle::Obstacle;
use super::result::Reason;
use super::words::{ResourceNames, count};
use crate::config::names;
use crate::model::{AppId, Resources};
use crate::scheduler::FairScheduler;

/// How many holders of one thing are named.
const MOST_NAMED: usize = 5;

/// One application, and what it has of the thing that is short.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Holder {
    app: String,
    user: String,
    queue: String,
    holds: Resources,
    #[serde(rename = "finished")]
    is_finished: bool,
}

/// The largest holders. `Display` gives them on one line.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Holders {
    /// `containers`, `masters`, `reservations` or `places` to run.
    of: &'static str,
    count: usize,
    largest: Vec<Holder>,
    #[serde(skip)]
    names: ResourceNames,
}

impl Display for Holders {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let name = |Holder { app, user, queue, holds, is_finished }: &Holder| {
            let holds = self.names.spell(holds);
            format!("{app} ({user} in {queue}{}) {holds}", if *is_finished { ", finished" } else { "" })
        };
        write!(out, "Who holds the {}: {}", self.of, self.largest.iter().map(name).collect::<Vec<_>>().join("; "))?;
        match self.count - self.largest.len() {
            0 => Ok(()),
            more => write!(out, "; and {} more", count(more)),
        }
    }
}

/// The applications that count against one limit.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Scope {
    Queue(String),
    User(String),
    MastersOf(String),
    Reservations,
}

/// Finds the holders for any number of reasons, with one pass over the applications.
pub(crate) struct HolderIndex<'a> {
    yarn: &'a FairScheduler,
    observed: &'a Observed,
    held: AHashMap<Scope, Vec<(AppId, Resources)>>,
    /// By scope, and by the resource that orders them.
    found: AHashMap<(Scope, Option<usize>), Holders>,
}

impl<'a> HolderIndex<'a> {
    pub(crate) fn new(yarn: &'a FairScheduler, observed: &'a Observed) -> Self {
        let state = &yarn.state;
        let mut held: AHashMap<Scope, Vec<(AppId, Resources)>> = AHashMap::default();
        for app in yarn.apps().filter(|app| app.is_runnable()) {
            let mut add = |scope, amount: &Resources| held.entry(scope).or_default().push((app.id(), amount.clone()));
            let master = state.ledger.apps[app.id()].master_usage.unpack();
            for (_, queue) in state.tree().ancestors(app.queue().id()) {
                add(Scope::Queue(queue.name.clone()), app.usage());
                if !master.is_zero() {
                    add(Scope::MastersOf(queue.name.clone()), &master);
                }
            }
            add(Scope::User(app.user().to_owned()), app.usage());
            let reserved = state.reservations.nodes_of(app.id()).filter_map(|node| state.reservations.on(node));
            let reserved: Resources = reserved.map(|reservation| &reservation.size).sum();
            if !reserved.is_zero() {
                add(Scope::Reservations, &reserved);
            }
        }
        Self { yarn, observed, held, found: AHashMap::default() }
    }

    /// `None` if nobody holds what this reason is about.
    pub(crate) fn of(&mut self, reason: &Reason) -> Option<&Holders> {
        let (scope, resource) = scope_of(&reason.obstacle)?;
        let (yarn, observed, held) = (self.yarn, self.observed, self.held.get(&scope)?);
        let of = match scope {
            _ if resource.is_none() => "places",
            Scope::Queue(_) | Scope::User(_) => "containers",
            Scope::MastersOf(_) => "masters",
            Scope::Reservations => "reservations",
        };
        let holders = self.found.entry((scope, resource)).or_insert_with(|| {
            // One that holds nothing yet still takes a place to run.
            let counts = |(_, holds): &&(AppId, Resources)| resource.is_none() || !holds.is_zero();
            let apps = held.iter().filter(counts).filter_map(|(app, holds)| Some((yarn.app(*app).ok()?, holds)));
            let mut apps: Vec<_> = apps.collect();
            let amount = |holds: &Resources| (holds.get(resource.unwrap_or(Resources::MEMORY)), holds.memory());
            apps.sort_by_key(|(app, holds)| (Reverse(amount(holds)), app.number()));
            let largest = apps.iter().take(MOST_NAMED).map(|(app, holds)| Holder {
                app: app.name().to_owned(),
                user: app.user().to_owned(),
                queue: app.queue().name().to_owned(),
                holds: (*holds).clone(),
                is_finished: observed.finished.contains(&app.id()),
            });
            Holders { of, count: apps.len(), largest: largest.collect(), names: reason.names.clone() }
        });
        Some(&*holders).filter(|holders| holders.count > 0)
    }
}

/// Whose holdings count, and the resource that is short. A limit on applications has none.
fn scope_of(obstacle: &Obstacle) -> Option<(Scope, Option<usize>)> {
    let cluster = || Scope::Queue(names::ROOT.to_owned());
    let first_short =
        |needed: &Resources, free: &Resources| needed.iter().zip(0..).find(|&(amount, index)| amount > free.get(index));
    Some(match obstacle {
        Obstacle::QueueMaxApps { queue, .. } => (Scope::Queue(queue.clone()), None),
        Obstacle::UserMaxApps { user, .. } => (Scope::User(user.clone()), None),
        Obstacle::QueueMaxResources { queue, short, .. } => (Scope::Queue(queue.clone()), Some(short.first()?.index)),
        Obstacle::AmShare { queue, short, .. } => (Scope::MastersOf(queue.clone()), Some(short.first()?.index)),
        Obstacle::NodesReserved { .. } => (Scope::Reservations, Some(Resources::MEMORY)),
        Obstacle::ClusterFull { free, needed } | Obstacle::NodesFull { most_free: free, needed, .. } => {
            (cluster(), Some(first_short(needed, free).map_or(Resources::MEMORY, |(_, index)| index)))
        }
        Obstacle::OwnReservation { .. } => (cluster(), Some(Resources::MEMORY)),
        _ => return None,
    })
}
