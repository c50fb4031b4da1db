//! `yarn-fair tune`: finds the configuration that meets goals.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};

use super::context::Context;
use super::simulation_args::SimulationArgs;
use super::threads::ThreadArgs;
use super::{Document, Documents};
use crate::experiment::{Goal, Tune};
use crate::formats::json_out;
use crate::report::output::OutputDir;
use crate::report::tune;
use crate::scenario::{SUMMARY_FILE, ScenarioError};

#[derive(Args)]
pub(super) struct TuneArgs {
    /// Such as 'root.adhoc wait.p95 <= 60s' or 'job:etl-* late <= 0'; may be repeated. TARGET is a queue or job:NAME.
    /// FIGURE is wait, run or turnaround with .mean, .p50, .p95, .p99 or .max; or late, or preempted
    #[arg(long, value_name = "TARGET FIGURE <= VALUE", required = true)]
    goal: Vec<Goal>,
    /// What may not change: a queue, user:NAME, a setting, site, or such as 'root.prod weight'; may be repeated
    #[arg(long, value_name = "WHAT")]
    pin: Vec<String>,
    /// Also find the smallest cluster that meets the goals, with the same mix of nodes
    #[arg(long, value_name = "WHAT")]
    minimize: Option<Minimize>,
    /// The most simulations to run
    #[arg(long, value_name = "N", default_value_t = Tune::USUAL_BUDGET)]
    budget: usize,
    /// The most edits to make
    #[arg(long, value_name = "N", default_value_t = Tune::USUAL_EDITS)]
    max_edits: usize,
    /// How many seeds confirm the result that the search has not seen
    #[arg(long, value_name = "N", default_value_t = Tune::USUAL_SEEDS)]
    seeds: usize,
    /// Print the result as JSON, in place of text
    #[arg(long)]
    pub(super) json: bool,
    /// Write the tuned configuration, for --conf-dir, and tune.json in this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    threads: ThreadArgs,
    #[command(flatten)]
    simulation: SimulationArgs,
}

#[derive(Clone, Copy, ValueEnum)]
enum Minimize {
    Nodes,
}

pub(super) fn run(arguments: &TuneArgs, context: Context<'_>) -> Result<Documents, ScenarioError> {
    let tune = Tune {
        scenario: arguments.simulation.scenario(context)?,
        goals: arguments.goal.clone(),
        pins: arguments.pin.clone(),
        budget: arguments.budget,
        max_edits: arguments.max_edits,
        seeds: arguments.seeds,
        minimize_nodes: arguments.minimize.is_some(),
    };
    let prepared = context.diagnosing(|diagnostics| tune.prepare(diagnostics))?;
    let create = |out: &Path| -> Result<_, ScenarioError> {
        prepared.check_folder(out)?;
        Ok(OutputDir::create(out)?)
    };
    let output = arguments.out.as_deref().map(create).transpose()?;
    let tuning = arguments.threads.run(context, tune.budget, |run| prepared.run(run))?;
    context.tell(tuning.diagnostics.iter());

    let summary = tune::summary(&tuning)?;
    if let Some(mut output) = output {
        for file in &tuning.files {
            output.stage(&file.name, |out| out.write_all(&file.bytes))?;
        }
        output.stage(SUMMARY_FILE, |out| json_out::write(out, &summary))?;
        context.commit(output)?;
    }
    let (folder, release) = (arguments.out.clone(), tune.scenario.config.hadoop);
    Ok(Documents::new(tuning.is_met(), move |document, _, out| match document {
        Document::Text => tune::write(out, &tuning, folder.as_deref(), release),
        Document::Json => json_out::write(out, &summary),
        other => other.refuse(),
    }))
}
