//! `yarn-fair simulate`: runs a workload in virtual time.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;

use super::advice::{AdviceArgs, MOST_QUEUES};
use super::context::{Context, start};
use super::simulation_args::SimulationArgs;
use super::{Document, Documents};
use crate::experiment::{OverSeeds, Seeds, Subject, trust};
use crate::explain::{Explanation, Reason};
use crate::formats::{Diagnostic, json_out};
use crate::model::AppId;
use crate::report::output::OutputDir;
use crate::report::{causes, entitlement, html, jobruntime, run_csv, run_json, run_table};
use crate::scenario::ScenarioError;
use crate::sim::{JobResult, JobState, Results, Simulation};

const FILES: [(&str, Document); 4] = [
    ("jobs.csv", Document::Jobs),
    ("queues.csv", Document::Queues),
    ("users.csv", Document::Users),
    ("summary.json", Document::Json),
];
const SLS_FILE: &str = "jobruntime.csv";

#[derive(Args)]
pub(super) struct SimulateArgs {
    /// Print the summary as JSON, in place of the table
    #[arg(long)]
    pub(super) json: bool,
    /// Write report.html, jobs.csv, queues.csv, users.csv and summary.json in this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Also write SLS's jobruntime.csv in that folder
    #[arg(long, requires = "out")]
    jobruntime: bool,
    /// How many seeds to run, from --seed on, for the spread of each queue's turnaround. All else is of the first
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..=10_000))]
    seeds: u64,
    #[command(flatten)]
    advice: AdviceArgs,
    #[command(flatten)]
    simulation: SimulationArgs,
}

/// A run that has ended.
struct Simulated {
    results: Results,
    /// The inputs, if anything else is to be run from them.
    seeds: Option<Seeds>,
    over_seeds: Option<OverSeeds>,
    advice: AdviceArgs,
    notes: Vec<String>,
}

pub(super) fn run(arguments: &SimulateArgs, context: Context<'_>) -> Result<Documents, ScenarioError> {
    let (scenario, advice) = (arguments.simulation.scenario(context)?, arguments.advice);
    let (has_page, has_rows) = (arguments.out.is_some(), arguments.out.is_some() || context.keeps_all);
    let runs_again = context.keeps_all || has_page && !advice.is_off();
    let (mut trial, seeds) = match arguments.seeds {
        // One run needs no second copy of the inputs.
        1 if !runs_again => (context.diagnosing(|diagnostics| scenario.prepare(diagnostics))?, None),
        count => {
            let seeds = context.diagnosing(|diagnostics| Seeds::prepare(&scenario, count, diagnostics))?;
            (seeds.trials().first(), Some(seeds))
        }
    };
    trial.options.entitlement = arguments.json || has_rows;
    let mut simulation = start(trial, has_page)?;
    let output = arguments.out.as_deref().map(OutputDir::create).transpose()?;
    let results = finish(&mut simulation, has_rows, context)?;

    let mut notes = simulation.workload().notes.clone();
    notes.extend(scenario.run.notes(&results));
    notes
        .extend(trust::one_seed(simulation.workload()).filter(|_| arguments.seeds == 1).map(|doubt| doubt.to_string()));
    context.note(&notes);
    let run_all = |seeds: &Seeds| advice.threads.run(context, arguments.seeds as usize, |run| seeds.run(run));
    let over_seeds = seeds.as_ref().filter(|_| arguments.seeds > 1).map(run_all).transpose()?;
    let run = Simulated { results, seeds, over_seeds, advice, notes };

    let mut page = None;
    if let Some(mut output) = output {
        let page = page.insert(run.page(&simulation, &run.results, context)?);
        for (name, document) in FILES {
            output.stage(name, |out| run.write(document, context, out))?;
        }
        output.stage("report.html", |out| out.write_all(page))?;
        if arguments.jobruntime {
            output.stage(SLS_FILE, |out| jobruntime::write(out, simulation.workload(), &run.results))?;
        }
        context.commit(output)?;
        let earlier =
            arguments.out.iter().map(|out| out.join(SLS_FILE)).find(|path| !arguments.jobruntime && path.exists());
        if let Some(path) = earlier {
            let warning = Diagnostic::warning(format!("{} is from an earlier run", path.display()));
            context.host.tell(&warning.remedied("remove it, or give --jobruntime"));
        }
    }
    Ok(Documents::new(run.results.total.stuck == 0, move |document, context, out| match (document, &page) {
        (Document::Page, Some(page)) => out.write_all(page),
        _ => run.write(document, context, out),
    }))
}

impl Simulated {
    fn write(&self, document: Document, context: Context<'_>, out: &mut dyn Write) -> io::Result<()> {
        let (results, over_seeds) = (&self.results, self.over_seeds.as_ref());
        match document {
            Document::Text => run_table::write(out, results, over_seeds),
            Document::Json => json_out::write(out, &run_json::summary(results, over_seeds, &self.notes)),
            Document::Jobs => run_csv::write_jobs(out, results),
            Document::Queues => run_csv::write_queues(out, results),
            Document::Users => entitlement::write_users(out, results),
            Document::Page => out.write_all(&self.page_of_rerun(context).map_err(io::Error::other)?),
        }
    }

    /// Gathering details takes time, so a run that had no `--out` has none.
    fn page_of_rerun(&self, context: Context<'_>) -> Result<Vec<u8>, ScenarioError> {
        let mut trial = self
            .seeds
            .as_ref()
            .ok_or_else(|| ScenarioError::Other("the inputs were not kept".to_owned()))?
            .trials()
            .first();
        trial.options.entitlement = true;
        let mut simulation = start(trial, true)?;
        let results = finish(&mut simulation, true, context)?;
        self.page(&simulation, &results, context)
    }

    fn page(&self, simulation: &Simulation, results: &Results, context: Context<'_>) -> Result<Vec<u8>, ScenarioError> {
        let worst = causes::leaves_by_wait(results).into_iter().take(MOST_QUEUES);
        let worst: Vec<Subject> = worst.map(|queue| Subject::Queue(queue.name.clone())).collect();
        let seek = |seeds: &Seeds| self.advice.seek(context, seeds.trials(), results, &worst, &[]);
        let (advice, mut page) = (self.seeds.as_ref().map(seek).transpose()?.unwrap_or_default(), Vec::new());
        html::run::write(&mut page, simulation, results, self.over_seeds.as_ref(), &advice, &self.notes)?;
        Ok(page)
    }
}

fn finish(simulation: &mut Simulation, has_rows: bool, context: Context<'_>) -> Result<Results, ScenarioError> {
    context.finish(simulation)?;
    // The summary names only these jobs.
    let is_named = |job: &JobResult| job.state != JobState::Finished || job.is_late();
    let mut results = simulation.results_with(|job| has_rows || is_named(job));
    explain_stuck_jobs(simulation, &mut results)?;
    Ok(results)
}

/// Adds to the reason of each stuck job the limits that hold it.
fn explain_stuck_jobs(simulation: &Simulation, results: &mut Results) -> Result<(), ScenarioError> {
    let mut explainer = simulation.scheduler().explainer();
    let live: BTreeMap<usize, AppId> = simulation.live_jobs().collect();
    // One that was never submitted has no application.
    let stuck = results.jobs.iter_mut().filter(|job| job.state == JobState::Stuck && job.attempts > 0);
    for (job, &app) in stuck.zip(live.values()) {
        let explanation = explainer.explain(app)?;
        if let Some(reason) = &mut job.reason {
            reason.extend(binding(&explanation).into_iter().map(|binds| {
                let remedy = binds.remedy().map(|remedy| format!("; to lift it, {remedy}")).unwrap_or_default();
                format!(". {}: {binds}{remedy}", binds.code())
            }));
        }
    }
    Ok(())
}

/// The main reason, and the others of its request that are hard or have a remedy.
fn binding(explanation: &Explanation) -> Vec<&Reason> {
    let reasons = explanation.main_reasons().iter().enumerate();
    reasons
        .filter(|(place, reason)| *place == 0 || reason.is_hard || reason.remedy().is_some())
        .map(|(_, reason)| reason)
        .collect()
}
