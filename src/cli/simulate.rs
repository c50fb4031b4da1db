//! `yarn-fair simulate`: runs a workload in virtual time.

use std::collections::BTreeMap;
use std::path::PathBuf;

use clap::Args;

use super::advice::{AdviceArgs, MOST_QUEUES};
use super::outcome::{Answer, Failure, diagnosing, print, say};
use super::progress::{run_with_progress, start};
use super::simulation_args::SimulationArgs;
use crate::experiment::{Seeds, Subject, trust};
use crate::explain::{Explanation, Reason};
use crate::formats::json_out;
use crate::model::AppId;
use crate::report::output::OutputDir;
use crate::report::{causes, entitlement, html, jobruntime, run_csv, run_json, run_table};
use crate::sim::{JobResult, JobState, Results, Simulation};

#[derive(Args)]
pub(super) struct SimulateArgs {
    /// Print the summary as JSON, in place of the table
    #[arg(long)]
    json: bool,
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

pub(super) fn run(arguments: &SimulateArgs) -> Result<Answer, Failure> {
    let scenario = arguments.simulation.scenario()?;
    let gives_advice = arguments.out.is_some() && !arguments.advice.is_off();
    let (mut trial, seeds) = match arguments.seeds {
        // One run needs no second copy of the inputs.
        1 if !gives_advice => (diagnosing(|diagnostics| scenario.prepare(diagnostics))?, None),
        count => {
            let seeds = diagnosing(|diagnostics| Seeds::prepare(&scenario, count, diagnostics))?;
            (seeds.trials().first(), Some(seeds))
        }
    };
    trial.options.entitlement = arguments.json || arguments.out.is_some();
    let mut simulation = start(trial, arguments.out.is_some())?;
    let output = arguments.out.as_deref().map(OutputDir::create).transpose()?;
    run_with_progress(&mut simulation)?;
    // The summary names only these jobs.
    let is_named = |job: &JobResult| job.state != JobState::Finished || job.is_late();
    let mut results = simulation.results_with(|job| output.is_some() || is_named(job));
    explain_stuck_jobs(&simulation, &mut results)?;

    let mut notes = simulation.workload().notes.clone();
    notes.extend(scenario.run.notes(&results));
    notes.extend(trust::one_seed(simulation.workload()).filter(|_| arguments.seeds == 1));
    notes.iter().for_each(|note| say("note", note));
    let run_all =
        |seeds: &Seeds| arguments.advice.threads.run(arguments.seeds as usize, |bar| Ok(seeds.run(|| bar.inc(1))?));
    let over_seeds = seeds.as_ref().filter(|_| arguments.seeds > 1).map(run_all).transpose()?;
    let over_seeds = over_seeds.as_ref();
    let summary = run_json::summary(&results, over_seeds, &notes);
    if let Some(mut output) = output {
        let worst = causes::leaves_by_wait(&results).into_iter().take(MOST_QUEUES);
        let worst: Vec<Subject> = worst.map(|queue| Subject::Queue(queue.name.clone())).collect();
        let advice = seeds
            .map(|seeds| arguments.advice.seek(seeds.trials(), &results, &worst, &[]))
            .transpose()?
            .unwrap_or_default();
        output.stage("jobs.csv", |out| run_csv::write_jobs(out, &results))?;
        output.stage("queues.csv", |out| run_csv::write_queues(out, &results))?;
        output.stage("users.csv", |out| entitlement::write_users(out, &results))?;
        output.stage("summary.json", |out| json_out::write(out, &summary))?;
        output.stage("report.html", |out| html::run::write(out, &simulation, &results, over_seeds, &advice, &notes))?;
        if arguments.jobruntime {
            output.stage("jobruntime.csv", |out| jobruntime::write(out, simulation.workload(), &results))?;
        }
        output.commit()?;
    }
    print(
        |out| if arguments.json { json_out::write(out, &summary) } else { run_table::write(out, &results, over_seeds) },
    )?;
    Ok((results.total.stuck == 0).into())
}

/// Adds to the reason of each stuck job the limits that hold it.
fn explain_stuck_jobs(simulation: &Simulation, results: &mut Results) -> Result<(), Failure> {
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
