//! `yarn-fair compare`: one workload under several allocation files or policies.

use std::path::PathBuf;

use clap::Args;

use super::context::Context;
use super::simulation_args::SimulationArgs;
use super::threads::ThreadArgs;
use super::values::parse_time;
use super::{Document, Documents};
use crate::experiment::{Compare, Goal, Threshold};
use crate::formats::json_out;
use crate::report::compare::{html, json, table};
use crate::report::output::OutputDir;
use crate::scenario::ScenarioError;

#[derive(Args)]
pub(super) struct CompareArgs {
    /// Allocation files: the baseline, then the candidates. One alone is compared with that of --allocations,
    /// --conf-dir or --demo
    #[arg(value_name = "FILE", required_unless_present = "policy")]
    files: Vec<PathBuf>,
    /// How many seeds to run, from --seed on. Several tell a change from noise
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..=10_000))]
    seeds: u64,
    /// Exit 1 if a queue's times grow by more, such as 10% or 30s, or more jobs are late. Given twice, both
    /// must be exceeded. With this or --goal, it also exits 1 if Hadoop refuses a candidate, more jobs are stuck or
    /// rejected, or jobs land in another queue
    #[arg(long, value_name = "PERCENT|TIME", value_parser = parse_threshold)]
    threshold: Vec<Threshold>,
    /// Exit 1 if a candidate misses this under any seed, such as 'root.adhoc wait.p95 <= 60s' or
    /// 'root preempted <= 0'; may be repeated
    #[arg(long, value_name = "'TARGET FIGURE <= VALUE'")]
    goal: Vec<Goal>,
    /// Let jobs land in another queue. Their own times are still held to --threshold
    #[arg(long)]
    allow_moves: bool,
    /// Print the comparison as JSON, in place of the table
    #[arg(long)]
    pub(super) json: bool,
    /// Write compare.json and report.html in this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    threads: ThreadArgs,
    #[command(flatten)]
    simulation: SimulationArgs,
}

pub(super) fn run(arguments: &CompareArgs, context: Context<'_>) -> Result<Documents, ScenarioError> {
    let compare = Compare {
        scenario: arguments.simulation.with_first_policy(context),
        files: arguments.files.clone(),
        policies: arguments.simulation.run.policy.clone(),
        seeds: arguments.seeds,
        thresholds: arguments.threshold.clone(),
        goals: arguments.goal.clone(),
        allow_moves: arguments.allow_moves,
    };
    let prepared = context.diagnosing(|diagnostics| compare.prepare(diagnostics))?;
    let output = arguments.out.as_deref().map(OutputDir::create).transpose()?;
    let comparison = arguments.threads.run(context, prepared.runs(), |run| prepared.run(run))?;
    context.tell(comparison.diagnostics.iter());

    let documents = Documents::new(comparison.has_passed(), move |document, _, out| match document {
        Document::Text => table::write(out, &comparison),
        Document::Json => json_out::write(out, &json::summary(&comparison)),
        Document::Page => html::write(out, &comparison),
        other => other.refuse(),
    });
    if let Some(mut output) = output {
        output.stage("compare.json", |out| (documents.write)(Document::Json, context, out))?;
        output.stage("report.html", |out| (documents.write)(Document::Page, context, out))?;
        context.commit(output)?;
    }
    Ok(documents)
}

fn parse_threshold(text: &str) -> Result<Threshold, &'static str> {
    let threshold = match text.strip_suffix('%') {
        Some(number) => {
            let percent = number.trim().parse().ok().filter(|percent: &f64| percent.is_finite() && *percent >= 0.0);
            percent.map(|percent| Threshold::Part(percent / 100.0))
        }
        None => parse_time(text).ok().map(Threshold::Time),
    };
    threshold.ok_or("give a percentage such as 10%, or a time such as 30s")
}
