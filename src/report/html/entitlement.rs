//! Who got what: use against entitlement, by queue and by user.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::io;

use askama::Template;

use super::attempts::shown;
use super::chart::{Bars, Unit, bar_chart};
use crate::config::names;
use crate::report::entitlement::{Resource, resources};
use crate::report::units::{count, counted, percent};
use crate::sim::{Entitlement, Results};

/// Even on an idle cluster a request waits for a tick and a heartbeat, so a little is always lacking.
const ENOUGH: f64 = 0.9;
const MOST_NAMED: usize = 3;
const MOST_CHARTED: usize = 10;
const MOST_LISTED: usize = 200;
/// Of the resources, so many have tables.
const MOST_RESOURCES: usize = 8;

#[derive(Template)]
#[template(path = "entitlement.html")]
pub(super) struct Section {
    /// Who got less than their share: queues, then users.
    pub(super) leads: Vec<Lead>,
    resources: Vec<OfResource>,
    /// The resources that no queue below the root had a share of.
    undivided: Vec<String>,
}

pub(super) struct Lead {
    pub(super) is_short: bool,
    pub(super) sentence: String,
}

struct OfResource {
    noun: String,
    charts: Vec<String>,
    tables: Vec<Table>,
}

struct Table {
    kind: &'static str,
    has_steady_share: bool,
    /// The name, whether it got too little, and the figures.
    rows: Vec<(String, bool, Vec<String>)>,
    left_out: usize,
}

/// A queue or a user, and one resource.
#[derive(Clone, Copy)]
struct Party<'a> {
    name: &'a str,
    resource: Resource<'a>,
    used: u128,
    figures: Entitlement,
}

impl Party<'_> {
    fn is_short(&self) -> bool {
        self.figures.part_met().is_some_and(|part| part < ENOUGH)
    }

    fn met(&self) -> String {
        self.figures.part_met().map_or("-".to_owned(), percent)
    }

    /// Whether it got too little, and then how much of the cluster it lacked.
    fn want(&self) -> (bool, u64) {
        (self.is_short(), self.resource.part(self.figures.shortfall).to_bits())
    }
}

/// Everyone who had a share of one resource, with those who lacked most first.
struct Parties<'a> {
    resource: Resource<'a>,
    queues: Vec<Party<'a>>,
    leaves: Vec<Party<'a>>,
    users: Vec<Party<'a>>,
}

impl<'a> Parties<'a> {
    fn new(resource: Resource<'a>, results: &'a Results) -> Self {
        let queues = ranked(results.queues.iter().filter_map(|queue| {
            let used = resource.used(&queue.used, &queue.custom_used);
            Some(Party { name: &queue.name, resource, used, figures: *queue.entitlement.get(resource.name)? })
        }));
        let users = ranked(results.users.iter().filter_map(|user| {
            let used = resource.used(&user.used, &user.custom_used);
            Some(Party { name: &user.name, resource, used, figures: *user.entitlement.get(resource.name)? })
        }));
        let parents: BTreeSet<&str> = results.queues.iter().filter_map(|queue| names::parent(&queue.name)).collect();
        let leaves = queues.iter().filter(|queue| !parents.contains(queue.name)).copied().collect();
        Self { resource, queues, leaves, users }
    }

    fn figures(&self) -> io::Result<OfResource> {
        let noun = noun(self.resource);
        let charted = [("leaf queue", &self.leaves), ("user", &self.users)].into_iter();
        let charts = charted.filter(|(_, all)| !all.is_empty()).map(|(kind, all)| chart(&noun, kind, all));
        let tables = [table("Queue", &self.queues), table("User", &self.users)].into_iter().flatten().collect();
        Ok(OfResource { charts: charts.collect::<io::Result<_>>()?, tables, noun })
    }
}

impl Section {
    pub(super) fn new(results: &Results) -> io::Result<Self> {
        let all = resources(&results.offered, &results.custom_offered).into_iter();
        let (mut divided, undivided): (Vec<_>, Vec<_>) =
            all.map(|resource| Parties::new(resource, results)).partition(|parties| !parties.queues.is_empty());
        // Memory leads, unless a queue was shorter of something else.
        divided.sort_by_key(|parties| Reverse(parties.leaves.first().filter(|leaf| leaf.is_short()).map(Party::want)));
        let leaves = ranked(divided.iter().flat_map(|parties| &parties.leaves).copied());
        let users = ranked(divided.iter().flat_map(|parties| &parties.users).copied());
        Ok(Self {
            leads: [lead("queue", leaves), lead("user", users)].into_iter().flatten().collect(),
            resources: divided.iter().take(MOST_RESOURCES).map(Parties::figures).collect::<io::Result<_>>()?,
            undivided: undivided.iter().filter(|_| !divided.is_empty()).map(|parties| noun(parties.resource)).collect(),
        })
    }
}

fn ranked<'a>(parties: impl IntoIterator<Item = Party<'a>>) -> Vec<Party<'a>> {
    let mut parties = Vec::from_iter(parties);
    parties.sort_by_cached_key(|party| Reverse(party.want()));
    parties
}

fn noun(resource: Resource<'_>) -> String {
    if resource.name == "memory-mb" { "memory".to_owned() } else { shown(resource.name) }
}

/// Each is named once, with the resource that it lacked most.
fn lead(kind: &str, mut ranked: Vec<Party<'_>>) -> Option<Lead> {
    let mut seen = BTreeSet::new();
    ranked.retain(|party| party.figures.entitled > 0 && seen.insert(party.name));
    let short = &ranked[..ranked.partition_point(Party::is_short)];
    let name = |party: &Party<'_>| format!("{} ({} in {})", shown(party.name), party.met(), noun(party.resource));
    let others = (short.len() > MOST_NAMED).then(|| format!("and {} more", count(short.len() - MOST_NAMED)));
    let named: Vec<String> = short.iter().take(MOST_NAMED).map(name).chain(others).collect();
    let share = format!("{:.0}% of the fair share that", ENOUGH * 100.0);
    let sentence = match (ranked.len(), short.len()) {
        (0, _) => return None,
        (_, 0) => format!("All {kind}s got at least {share} they wanted."),
        (all, short) => {
            let who = if short == 1 && kind == "queue" { "it" } else { "they" };
            format!("{} of {} got under {share} {who} wanted: {}.", count(short), counted(all, kind), named.join(", "))
        }
    };
    Some(Lead { is_short: !short.is_empty(), sentence })
}

fn chart(noun: &str, kind: &str, ranked: &[Party<'_>]) -> io::Result<String> {
    let row = |party: &Party<'_>| {
        let met = |is_short| party.figures.part_met().filter(|_| party.is_short() == is_short);
        (shown(party.name), vec![met(false), met(true)])
    };
    let rows: Vec<_> = ranked.iter().take(MOST_CHARTED).map(row).collect();
    let some = (ranked.len() > rows.len()).then(|| format!(" ({} of {})", rows.len(), count(ranked.len())));
    let title = format!("Entitlement to {noun} met, by {kind}{}", some.unwrap_or_default());
    let series = ["at least", "under"].map(|side| format!("{side} {:.0}%", ENOUGH * 100.0));
    bar_chart(&title, Unit::Part, Bars::Stacked, &series, &rows)
}

/// Queues, which have a steady share, are listed as a tree.
fn table(kind: &'static str, ranked: &[Party<'_>]) -> Option<Table> {
    let has_steady_share = ranked.first()?.figures.steady_share.is_some();
    let mut listed: Vec<&Party<'_>> = ranked.iter().take(MOST_LISTED).collect();
    if has_steady_share {
        listed.sort_by(|one, other| names::tree_order(one.name, other.name));
    }
    let row = |party: &&Party<'_>| {
        let Entitlement { steady_share, entitled, shortfall } = party.figures;
        let amounts = [shortfall, entitled, party.used].into_iter().chain(steady_share);
        let figures = [party.met()].into_iter().chain(amounts.map(|amount| percent(party.resource.part(amount))));
        (shown(party.name), party.is_short(), figures.collect())
    };
    Some(Table {
        kind,
        has_steady_share,
        rows: listed.iter().map(row).collect(),
        left_out: ranked.len() - listed.len(),
    })
}
