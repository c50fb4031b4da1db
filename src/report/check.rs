//! The result of `check`, as JSON and as text.

use std::collections::BTreeMap;
use std::io::{self, Write};

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use comfy_table::{Table, presets};
use serde::Serialize;

use super::text::printable;
use super::units::counted;
use crate::config::{PlacementRule, Release, RuleKind, names};
use crate::formats::{Finding, Severity};
use crate::model::{AppSpec, Resources};
use crate::scheduler::{FairScheduler, QueueView};

#[derive(Serialize)]
pub(crate) struct CheckReport<'a> {
    version: u32,
    hadoop: Release,
    pub(crate) hadoop_loads: bool,
    cluster: Cluster,
    /// Empty if the file has no plain meaning.
    queues: BTreeMap<String, QueueRow>,
    #[serde(serialize_with = "finding_rows")]
    findings: &'a [Finding],
    #[serde(skip_serializing_if = "Option::is_none")]
    placement: Option<PlacementRow>,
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

fn finding_rows<S: serde::Serializer>(findings: &[Finding], out: S) -> Result<S::Ok, S::Error> {
    out.collect_seq(findings.iter().map(|finding| {
        serde_json::json!({
            "code": finding.code(),
            "severity": finding.severity().to_string(),
            "file": finding.file(),
            "line": finding.line(),
            "message": finding.message(),
            "remedy": finding.remedy(),
            "read_as": finding.reading(),
        })
    }))
}

impl<'a> CheckReport<'a> {
    pub(crate) fn new(scheduler: &FairScheduler, findings: &'a [Finding], submission: Option<&AppSpec>) -> Self {
        let resource_types: Vec<String> = scheduler.config().settings().resource_names().map(str::to_owned).collect();
        let has_meaning = !findings.iter().any(Finding::is_fatal);
        let rows = scheduler
            .queues()
            .filter(|_| has_meaning)
            .map(|queue| (queue.name().to_owned(), QueueRow::new(&queue, &resource_types)));
        Self {
            version: 1,
            hadoop: scheduler.config().settings().release,
            hadoop_loads: findings.iter().all(|finding| finding.severity() != Severity::Error),
            queues: rows.collect(),
            cluster: Cluster {
                nodes: scheduler.nodes().count(),
                capacity: amounts(scheduler.capacity(), resource_types.len()),
                resource_types,
            },
            findings,
            placement: submission.filter(|_| has_meaning).map(|app| PlacementRow::new(scheduler, app)),
        }
    }

    pub(crate) fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        if !self.queues.is_empty() {
            let Cluster { nodes, capacity, .. } = &self.cluster;
            let capacity = self.describe(capacity.iter().copied().map(Some));
            writeln!(
                out,
                "Queues on {}, with {capacity} in all:\n\n{}\n",
                counted(*nodes, "node"),
                self.table().trim_fmt()
            )?;
        }
        for finding in self.findings {
            writeln!(out, "{}\n", underlined(finding))?;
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
        let [errors, warnings, notes] = [Severity::Error, Severity::Warning, Severity::Note].map(|severity| {
            counted(
                self.findings.iter().filter(|finding| finding.severity() == severity).count(),
                &severity.to_string(),
            )
        });
        let verdict = if self.hadoop_loads { "Hadoop loads this file" } else { "Hadoop refuses this file" };
        writeln!(out, "This follows Hadoop {}; --hadoop names another release.", self.hadoop)?;
        writeln!(out, "{verdict}: {errors}, {warnings}, {notes}.")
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

fn rule_name(rule: &PlacementRule) -> String {
    let own = match rule.kind {
        RuleKind::Specified => "specified",
        RuleKind::User if rule.parent.is_some() => "nestedUserQueue",
        RuleKind::User => "user",
        RuleKind::PrimaryGroup => "primaryGroup",
        RuleKind::SecondaryGroupExistingQueue => "secondaryGroupExistingQueue",
        RuleKind::Default(_) => "default",
        RuleKind::Reject => "reject",
    };
    rule.parent.as_ref().map_or(own.to_owned(), |parent| format!("{own} under {}", rule_name(parent)))
}

fn amounts(resources: &Resources, count: usize) -> Vec<i64> {
    (0..count).map(|index| resources.get(index)).collect()
}

fn underlined(finding: &Finding) -> String {
    let level = match finding.severity() {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let mut group = Group::with_title(level.primary_title(printable(finding.message())).id(finding.code()));
    if let Some(span) = &finding.span {
        let [before, marked, after] = span.excerpt().map(|part| printable(&part.replace('\t', " ")));
        let underline = AnnotationKind::Primary.span(before.len()..before.len() + marked.len());
        let snippet = Snippet::source([before, marked, after].concat()).line_start(span.line().unwrap_or(1));
        group = group.element(snippet.path(printable(span.file())).annotation(underline));
    }
    let reading =
        finding.reading().map(|reading| Level::NOTE.message(format!("other commands warn and go on: {reading}")));
    let fix = Level::HELP.with_name("fix").message(printable(finding.remedy()));
    Renderer::plain().term_width(240).render(&[group.elements(reading).element(fix)])
}
