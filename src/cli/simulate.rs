//! `yarn-fair simulate`: runs a workload in virtual time.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;

use super::explain::explain_stuck_jobs;
use super::outcome::{Answer, Failure, say};
use super::run::{SimulationArgs, run_with_progress};
use crate::report::output::OutputDir;
use crate::report::{html, run_csv, run_json, run_table};

#[derive(Args)]
pub(super) struct SimulateArgs {
    /// Print the summary as JSON, in place of the table
    #[arg(long)]
    json: bool,
    /// Write report.html, jobs.csv, queues.csv and summary.json in this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    simulation: SimulationArgs,
}

pub(super) fn run(arguments: &SimulateArgs) -> Result<Answer, Failure> {
    let mut simulation = arguments.simulation.start_with_details(arguments.out.is_some())?;
    let output = arguments.out.as_deref().map(OutputDir::create).transpose()?;
    let mut results = run_with_progress(&mut simulation)?;
    explain_stuck_jobs(&simulation, &mut results)?;

    let mut notes = simulation.workload().notes.clone();
    notes.extend(arguments.simulation.run.notes(&results));
    notes.iter().for_each(|note| say("note", note));
    let summary = run_json::summary(&results, &notes);
    if let Some(mut output) = output {
        output.stage("jobs.csv", |out| run_csv::write_jobs(out, &results))?;
        output.stage("queues.csv", |out| run_csv::write_queues(out, &results))?;
        output.stage("summary.json", |out| run_json::write(out, &summary))?;
        let settings = simulation.scheduler().config().settings();
        output.stage("report.html", |out| html::run::write(out, &results, settings, &notes))?;
        output.commit()?;
    }
    let mut out = io::BufWriter::new(io::stdout().lock());
    if arguments.json {
        run_json::write(&mut out, &summary)?;
    } else {
        run_table::write(&mut out, &results)?;
    }
    out.flush()?;
    Ok(if results.total.stuck == 0 { Answer::Yes } else { Answer::No })
}
