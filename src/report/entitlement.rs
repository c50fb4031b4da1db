//! Use against entitlement, as CSV and JSON. `docs/simulation.md` defines the figures.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde_json::{Value, json};

use super::run_csv::{part_cell, seconds, text_cell, time_cell};
use super::run_json::rounded;
use crate::sim::{Entitlement, Results, Tally};

/// A resource of a run.
#[derive(Clone, Copy)]
pub(super) struct Resource<'a> {
    /// As Hadoop has it.
    pub(super) name: &'a str,
    offered: u128,
}

/// Memory, vcores, and the custom resources by name.
pub(super) fn resources<'a>(offered: &Tally, custom: &'a BTreeMap<String, u128>) -> Vec<Resource<'a>> {
    let usual = [("memory-mb", offered.memory_mb_ms), ("vcores", offered.vcore_ms)];
    let all = usual.into_iter().chain(custom.iter().map(|(name, &offered)| (name.as_str(), offered)));
    all.map(|(name, offered)| Resource { name, offered }).collect()
}

impl<'a> Resource<'a> {
    /// As a part of what the nodes offered.
    pub(super) fn part(self, amount: u128) -> f64 {
        amount as f64 / self.offered.max(1) as f64
    }

    pub(super) fn used(self, used: &Tally, custom: &BTreeMap<String, u128>) -> u128 {
        match self.name {
            "memory-mb" => used.memory_mb_ms,
            "vcores" => used.vcore_ms,
            name => custom.get(name).copied().unwrap_or(0),
        }
    }

    /// What the columns of its parts are called after, and those of its amounts.
    fn stems(self) -> [&'a str; 2] {
        match self.name {
            "memory-mb" => ["memory", "memory_mb"],
            "vcores" => ["vcore"; 2],
            name => [name; 2],
        }
    }

    fn titles(self) -> [String; 3] {
        let [part, amount] = self.stems();
        [format!("entitled_{amount}_seconds"), format!("shortfall_{amount}_seconds"), format!("{part}_entitlement_met")]
    }
}

fn cells(figures: Option<&Entitlement>) -> [String; 3] {
    let cells = |figures: &Entitlement| {
        [seconds(figures.entitled), seconds(figures.shortfall), figures.part_met().map(part_cell).unwrap_or_default()]
    };
    figures.map(cells).unwrap_or_default()
}

pub(super) fn queue_titles(resources: &[Resource<'_>]) -> impl Iterator<Item = String> {
    let titles = |resource: &Resource<'_>| {
        [format!("{}_steady_share", resource.stems()[0])].into_iter().chain(resource.titles())
    };
    resources.iter().flat_map(titles).map(|title| text_cell(&title))
}

pub(super) fn queue_cells(
    entitlement: &BTreeMap<String, Entitlement>,
    resources: &[Resource<'_>],
) -> impl Iterator<Item = String> {
    resources.iter().flat_map(|resource| {
        let figures = entitlement.get(resource.name);
        let steady_share =
            figures.and_then(|figures| figures.steady_share).map(|share| part_cell(resource.part(share)));
        [steady_share.unwrap_or_default()].into_iter().chain(cells(figures))
    })
}

pub(crate) fn write_users(out: &mut dyn Write, results: &Results) -> io::Result<()> {
    let (mut csv, resources) = (csv::Writer::from_writer(out), resources(&results.offered, &results.custom_offered));
    let first = [
        "user",
        "submitted",
        "finished",
        "waiting_time_mean",
        "waiting_time_p95",
        "containers",
        "preempted_containers",
    ];
    let titles = |resource: &Resource<'_>| {
        let [part, amount] = resource.stems();
        [format!("{amount}_seconds"), format!("{part}_use")].into_iter().chain(resource.titles())
    };
    let titles = resources.iter().flat_map(titles).map(|title| text_cell(&title));
    csv.write_record(first.map(String::from).into_iter().chain(titles))?;
    for user in &results.users {
        let mut row = vec![text_cell(&user.name), user.submitted.to_string(), user.finished.to_string()];
        row.extend(user.waiting_time.map_or([None; 2], |wait| [wait.mean, wait.p95].map(Some)).map(time_cell));
        row.extend([user.used, user.preempted].map(|tally| tally.containers.to_string()));
        for resource in &resources {
            let used = resource.used(&user.used, &user.custom_used);
            row.extend([seconds(used), part_cell(resource.part(used))]);
            row.extend(cells(user.entitlement.get(resource.name)));
        }
        csv.write_record(row)?;
    }
    csv.flush()
}

/// Has every resource, with null for one that there was no share of.
pub(super) fn to_json(entitlement: &BTreeMap<String, Entitlement>, results: &Results) -> Value {
    let figures = |resource: Resource<'_>| {
        let figures = entitlement.get(resource.name).map(|figures| {
            json!({
                "steady_share": figures.steady_share.map(|share| rounded(resource.part(share))),
                "entitled_seconds": figures.entitled as f64 / 1e3,
                "shortfall_seconds": figures.shortfall as f64 / 1e3,
                "met": figures.part_met().map(rounded),
            })
        });
        (resource.name.to_owned(), figures)
    };
    resources(&results.offered, &results.custom_offered).into_iter().map(figures).collect()
}
