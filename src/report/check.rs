//! The result of `check`, as JSON and as text.

use std::collections::BTreeMap;
use std::io::{self, Write};

use comfy_table::{Table, presets};
use serde::Serialize;

use super::changes;
use super::findings::{repeats, underlined};
use super::text::printable;
use super::units::counted;
use crate::config::{Release, names};
use crate::formats::{Finding, Severity};
use crate::model::{AppSpec, Resources};
use crate::scenario::changes::rule_name;
use crate::scenario::{Changes, Checked};
use crate::scheduler::{FairScheduler, QueueView};

#[derive(Serialize)]
pub(crate) struct CheckReport<'a> {
    version: u32,
    hadoop: Release,
    hadoop_loads: bool,
    cluster: Cluster,
    /// Empty if the file has no plain meaning.
    queues: BTreeMap<String, QueueRow>,
    findings: Vec<FindingRow<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    placement: Option<PlacementRow>,
    #[serde(skip_serializing_if = "Option::is_none")]
    against: Option<AgainstRow<'a>>,
    /// Whether the exit code is 0.
    passed: bool,
    #[serde(skip)]
    denied: Severity,
}

#[derive(Serialize)]
struct FindingRow<'a> {
    #[serde(flatten)]
    finding: &'a Finding,
    #[serde(skip_serializing_if = "Option::is_none")]
    new: Option<bool>,
}

#[derive(Serialize)]
struct AgainstRow<'a> {
    file: &'a str,
    hadoop_loads: bool,
    changes: Option<&'a Changes>,
    cleared: &'a [Finding],
}

#[derive(Serialize)]
struct Cluster {
    nodes: usize,
    resource_types: Vec<String>,
    capacity: Vec<i64>,
}

#[derive(Serialize)]
struct QueueRow {
    leaf: bool,
    weight: f32,
    policy: String,
    min_resources: Vec<i64>,
    /// `None` for no limit, here and below.
    max_resources: Vec<Option<i64>>,
    max_running_apps: Option<u32>,
    max_am_share: Option<f32>,
    steady_fair_share: [i64; 2],
    /// That of each further resource, by name.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    steady_fair_share_of: BTreeMap<String, i64>,
}

#[derive(Serialize)]
struct PlacementRow {
    user: String,
    requested_queue: String,
    #[serde(flatten)]
    outcome: Outcome,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Outcome {
    Placed { queue: String, rule: usize, rule_name: String, creates_queue: bool },
    Rejected { rejected: bool, reason: String },
}

impl<'a> CheckReport<'a> {
    pub(crate) fn new(checked: &'a Checked, submission: Option<&AppSpec>, denied: Severity) -> Self {
        let Checked { scheduler, nodes, config, findings, against } = checked;
        let resource_types: Vec<String> = config.settings().resource_names().map(str::to_owned).collect();
        let queues = scheduler.iter().flat_map(FairScheduler::queues);
        let finding_row =
            |(at, finding)| FindingRow { finding, new: against.as_ref().map(|against| against.is_new[at]) };
        Self {
            version: 1,
            hadoop: config.settings().release,
            hadoop_loads: checked.hadoop_loads(),
            queues: queues.map(|queue| (queue.name().to_owned(), QueueRow::new(&queue, &resource_types))).collect(),
            cluster: Cluster {
                nodes: nodes.len(),
                capacity: amounts(&nodes.iter().map(|node| &node.capacity).sum(), resource_types.len()),
                resource_types,
            },
            findings: findings.iter().enumerate().map(finding_row).collect(),
            placement: scheduler.as_ref().zip(submission).map(|(scheduler, app)| PlacementRow::new(scheduler, app)),
            against: against.as_ref().map(|against| AgainstRow {
                file: &against.file,
                hadoop_loads: against.hadoop_loads,
                changes: against.changes.as_ref(),
                cleared: &against.cleared,
            }),
            passed: checked.passes(denied),
            denied,
        }
    }

    pub(crate) fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        if let Some(against) = &self.against {
            against.write_text(out)?;
        } else if !self.queues.is_empty() {
            let Cluster { nodes, capacity, .. } = &self.cluster;
            let capacity = self.describe(capacity.iter().copied().map(Some));
            writeln!(
                out,
                "Queues on {}, with {capacity} in all:\n\n{}\n",
                counted(*nodes, "node"),
                self.table().trim_fmt()
            )?;
        }
        // What the earlier file had too is no part of the change, unless it keeps Hadoop from loading this one.
        let shown =
            self.findings.iter().filter(|row| row.new != Some(false) || row.finding.severity() == Severity::Error);
        for group in repeats(shown.map(|row| row.finding)) {
            writeln!(out, "{}\n", underlined(&group))?;
        }
        if let Some(PlacementRow { user, requested_queue, outcome }) = &self.placement {
            let target = if requested_queue == "default" {
                "no queue".to_owned()
            } else {
                format!("the queue {requested_queue}")
            };
            let outcome = match outcome {
                Outcome::Placed { queue, rule, rule_name, creates_queue } => {
                    format!(
                        "lands in {queue}{} by rule {rule} ({rule_name})",
                        if *creates_queue { ", which is created for it," } else { "" }
                    )
                }
                Outcome::Rejected { reason, .. } => format!("is rejected: {reason}"),
            };
            writeln!(out, "{}\n", printable(&format!("A submission by {user} that names {target} {outcome}.")))?;
        }
        writeln!(out, "This follows Hadoop {}; --hadoop names another release.", self.hadoop)?;
        self.write_verdict(out)
    }

    fn write_verdict(&self, out: &mut dyn Write) -> io::Result<()> {
        let of = |severity| self.findings.iter().filter(move |row| row.finding.severity() == severity);
        let new = |severity| of(severity).filter(|row| row.new != Some(false)).count();
        let [errors, warnings, notes] = [Severity::Error, Severity::Warning, Severity::Note].map(|severity| {
            let all = of(severity).count();
            let new =
                if self.against.is_some() && all > 0 { format!(" ({} new)", new(severity)) } else { String::new() };
            counted(all, &severity.to_string()) + &new
        });
        let verdict = if self.hadoop_loads { "Hadoop loads this file" } else { "Hadoop refuses this file" };
        writeln!(out, "{verdict}: {errors}, {warnings}, {notes}.")?;
        if let Some(AgainstRow { cleared: cleared @ [_, ..], file, .. }) = &self.against {
            writeln!(out, "It clears {} of {}.", counted(cleared.len(), "finding"), printable(file))?;
        }
        if self.denied == Severity::Warning && new(Severity::Warning) > 0 {
            let noun = if self.against.is_some() { "new warning" } else { "warning" };
            writeln!(out, "Failed by --deny warnings: {}.", counted(new(Severity::Warning), noun))?;
        }
        Ok(())
    }

    fn table(&self) -> Table {
        let mut table = Table::new();
        table.load_style(presets::NOTHING);
        table.set_header(["queue", "policy", "weight", "minimum", "maximum", "apps", "masters", "steady share"]);
        let mut rows: Vec<(&String, &QueueRow)> = self.queues.iter().collect();
        rows.sort_by(|(left, _), (right, _)| names::tree_order(left, right));
        let or_dash = |text: Option<String>| text.filter(|text| !text.is_empty()).unwrap_or("-".to_owned());
        for (name, row) in rows {
            let indent = "  ".repeat(name.matches('.').count());
            let further =
                self.cluster.resource_types.iter().skip(2).filter_map(|name| row.steady_fair_share_of.get(name));
            // Under fair only memory is divided, and the zeros would read as a limit.
            let share = row
                .steady_fair_share
                .iter()
                .chain(further)
                .enumerate()
                .map(|(index, &amount)| (index == 0 || amount != 0).then_some(amount));
            table.add_row([
                format!("{indent}{}", printable(&name[..name.floor_char_boundary(200)])),
                row.policy.clone(),
                row.weight.to_string(),
                or_dash(Some(self.describe(row.min_resources.iter().map(|&amount| (amount != 0).then_some(amount))))),
                or_dash(Some(self.describe(row.max_resources.iter().copied()))),
                or_dash(row.max_running_apps.map(|limit| limit.to_string())),
                or_dash(row.max_am_share.map(|share| share.to_string())),
                self.describe(share),
            ]);
        }
        table
    }

    fn describe(&self, amounts: impl Iterator<Item = Option<i64>>) -> String {
        let parts = amounts.zip(&self.cluster.resource_types).filter_map(|(amount, name)| {
            let unit = match name.as_str() {
                "memory-mb" => "MB",
                "vcores" if amount == Some(1) => "vcore",
                other => other,
            };
            Some(format!("{} {unit}", amount?))
        });
        parts.collect::<Vec<String>>().join(", ")
    }
}

impl AgainstRow<'_> {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        let file = printable(self.file);
        match self.changes {
            None => writeln!(out, "Nothing is compared with {file}, since one of the two has no plain meaning.\n")?,
            Some(changes) if changes.is_empty() => writeln!(out, "Nothing changes from {file}.\n")?,
            Some(changes) => writeln!(out, "Changes from {file}:\n\n{}", changes::text(changes))?,
        }
        if self.hadoop_loads { Ok(()) } else { writeln!(out, "Hadoop refuses {file}.\n") }
    }
}

impl QueueRow {
    fn new(queue: &QueueView<'_>, resource_types: &[String]) -> Self {
        let share = queue.steady_fair_share();
        let maximum = amounts(queue.max_resources(), resource_types.len());
        Self {
            leaf: queue.is_leaf(),
            weight: queue.weight(),
            policy: queue.policy().to_string(),
            min_resources: amounts(queue.min_resources(), resource_types.len()),
            max_resources: maximum.into_iter().map(|amount| (amount != i64::MAX).then_some(amount)).collect(),
            max_running_apps: queue.max_running_apps(),
            max_am_share: queue.max_am_share().filter(|_| queue.is_leaf()),
            steady_fair_share: [share.memory(), share.vcores()],
            steady_fair_share_of: resource_types
                .iter()
                .enumerate()
                .skip(2)
                .map(|(index, name)| (name.clone(), share.get(index)))
                .collect(),
        }
    }
}

impl PlacementRow {
    fn new(scheduler: &FairScheduler, app: &AppSpec) -> Self {
        let outcome = match scheduler.place(app) {
            Ok(placed) => Outcome::Placed {
                rule: placed.rule + 1,
                rule_name: scheduler.placement_rules().get(placed.rule).map(rule_name).unwrap_or_default(),
                creates_queue: placed.creates_queue,
                queue: placed.queue,
            },
            Err(rejection) => Outcome::Rejected { rejected: true, reason: rejection.to_string() },
        };
        Self { user: app.user.clone(), requested_queue: app.queue.clone(), outcome }
    }
}

fn amounts(resources: &Resources, count: usize) -> Vec<i64> {
    (0..count).map(|index| resources.get(index)).collect()
}
