//! `yarn-fair explain`: says why applications wait, in a simulation or on a real cluster.

mod moment;
mod page;
mod saved;
mod simulated;

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use moment::{Disagreement, Moment, Subject};
use serde_json::{Value, json};

use super::advice::AdviceArgs;
use super::context::Context;
use super::simulation_args::SimulationArgs;
use super::values::parse_time;
use super::{Document, Documents};
use crate::explain::{Explanation, Holders};
use crate::formats::rest::read_container_logs;
use crate::formats::{Source, json_out};
use crate::model::Millis;
use crate::report::output::OutputDir;
use crate::report::text::printable;
use crate::report::units::counted;
use crate::report::{tried, waits};
use crate::scenario::ScenarioError;

#[derive(Args)]
pub(super) struct ExplainArgs {
    /// A job's name, or an application's id or number [default: list all that wait, by cause]
    #[arg(long, value_name = "ID")]
    app: Option<String>,
    /// The moment of the simulation, such as 15m [default: typical of what cost the job, or the jobs, most]
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    at: Option<Millis>,
    /// A saved /ws/v1/cluster/apps of a real cluster, in place of a simulation; give its /nodes with --nodes
    #[arg(long, value_name = "FILE", requires = "nodes")]
    #[arg(conflicts_with_all = ["at", "trace", "demo", "engine", "seed", "fail_node", "reload", "container_size"])]
    #[arg(conflicts_with_all = ["format", "verbose", "policy", "load", "slack", "master_model", "SwimArgs"])]
    #[arg(conflicts_with_all = ["from", "to", "master_startup", "master_linger", "launch_time", "budget", "threads"])]
    apps: Option<PathBuf>,
    /// A saved /ws/v1/cluster/scheduler, which tells the limits and shares in force and what masters hold
    #[arg(long, value_name = "FILE", requires = "apps")]
    scheduler: Option<PathBuf>,
    /// Print JSON in place of text
    #[arg(long)]
    pub(super) json: bool,
    /// Write the attempt view as report.html in this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// A saved containerLogsInfo reply, whose containers and log files join the attempt view
    #[arg(long, value_name = "FILE", requires = "out")]
    logs: Option<PathBuf>,
    #[command(flatten)]
    advice: AdviceArgs,
    #[command(flatten)]
    simulation: SimulationArgs,
}

impl ExplainArgs {
    /// The scheduler at the moment that the flags describe.
    fn moment(&self, context: Context<'_>) -> Result<Moment, ScenarioError> {
        let scenario = self.simulation.scenario(context)?;
        let workload = &scenario.workload;
        match &self.apps {
            Some(apps) => saved::moment(apps, self.scheduler.as_deref(), &scenario, self.app.as_deref(), context),
            None if workload.traces.is_empty() && !workload.demo => Err(ScenarioError::usage(
                "there is nothing to explain",
                "give --trace FILE, --demo, or --apps FILE with --nodes FILE",
            )),
            None => {
                let has_page = self.out.is_some() || context.keeps_all;
                simulated::moment(&scenario, self.at, self.app.as_deref(), &self.advice, has_page, context)
            }
        }
    }
}

pub(super) fn run(arguments: &ExplainArgs, context: Context<'_>) -> Result<Documents, ScenarioError> {
    let logs = arguments.logs.as_ref().map(|file| read_container_logs(&Source::read(file)?)).transpose()?;
    let output = arguments.out.as_deref().map(OutputDir::create).transpose()?;
    let moment = arguments.moment(context)?;
    context.note(&moment.notes);
    let explanations = moment.explanations()?;
    let apps = page::apps(&moment, &explanations, logs.unwrap_or_default(), context);
    let documents = Documents::new(true, move |document, _, out| match document {
        Document::Text => write_text(out, &moment, &explanations),
        Document::Json => json_out::write(out, &to_json(&moment, &explanations)?),
        Document::Page => page::write(out, &moment, &explanations, &apps),
        other => other.refuse(),
    });
    if let Some(mut output) = output {
        output.stage("report.html", |out| (documents.write)(Document::Page, context, out))?;
        context.commit(output)?;
    }
    Ok(documents)
}

fn to_json(moment: &Moment, explanations: &[Explanation]) -> serde_json::Result<Value> {
    let answer = match &moment.subject {
        Some(subject) => subject_json(subject, explanations.first(), moment)?,
        None => waits::json(explanations, &mut moment.holders())?,
    };
    let mut document = json!({"version": 1, "time_ms": moment.scheduler.now(), "moment": moment.description});
    if let (Value::Object(answer), Value::Object(members)) = (answer, &mut document) {
        members.extend(answer);
    }
    document["disagreements"] = json!(disagreements(moment, explanations));
    document["advice"] = json_out::to_value(&moment.advice)?;
    document["not_tried"] = json!(moment.caveat(explanations));
    document["notes"] = json!(moment.notes);
    Ok(document)
}

fn subject_json(subject: &Subject, explanation: Option<&Explanation>, moment: &Moment) -> serde_json::Result<Value> {
    let mut answer = match explanation {
        Some(explanation) => json_out::to_value(explanation)?,
        None => json!({"name": subject.name, "absent": subject.app.as_ref().err(), "requests": []}),
    };
    answer["state"] = json!(subject.state);
    answer["diagnostics"] = json!(subject.diagnostics);
    answer["holders"] = json!(explanation.and_then(|explanation| holders(moment, explanation)));
    Ok(answer)
}

fn write_text(out: &mut dyn Write, moment: &Moment, explanations: &[Explanation]) -> io::Result<()> {
    writeln!(out, "{}\n", printable(&moment.description))?;
    match &moment.subject {
        Some(subject) => write_subject(out, subject, explanations.first(), moment)?,
        None => waits::write(out, explanations, &mut moment.holders())?,
    }
    moment.advice_in_words().iter().try_for_each(|advice| writeln!(out, "\n{}", printable(advice)))?;
    if let Some(caveat) = moment.caveat(explanations) {
        writeln!(out, "\n{caveat}")?;
    }
    let disagreements = disagreements(moment, explanations);
    if disagreements.is_empty() {
        return Ok(());
    }
    writeln!(out)?;
    for disagreement in disagreements.iter().take(waits::MOST_NAMED) {
        writeln!(out, "{}.", printable(&disagreement.message))?;
    }
    if let more @ 1.. = disagreements.len().saturating_sub(waits::MOST_NAMED) {
        writeln!(out, "They disagree for {} too.", counted(more, "other application"))?;
    }
    writeln!(
        out,
        "Hadoop renews its diagnostics only when it offers the master a node, so they may be old. If they are not, \
         the configuration is not the one in force."
    )
}

fn write_subject(
    out: &mut dyn Write,
    subject: &Subject,
    explanation: Option<&Explanation>,
    moment: &Moment,
) -> io::Result<()> {
    if let Err(absence) = &subject.app {
        writeln!(out, "{}", printable(&format!("{} does not wait: {absence}.", subject.name)))?;
    }
    if let Some(explanation) = explanation {
        writeln!(out, "{explanation}")?;
        if let Some(holders) = holders(moment, explanation) {
            writeln!(out, "\n{}", printable(&holders.to_string()))?;
        }
        tried::sentences(explanation).iter().try_for_each(|sentence| writeln!(out, "\n{}", printable(sentence)))?;
    }
    if let Some(diagnostics) = &subject.diagnostics {
        writeln!(out, "\nHadoop's own diagnostics: {}", printable(diagnostics))?;
    }
    Ok(())
}

/// Those of the first reason that has any.
fn holders(moment: &Moment, explanation: &Explanation) -> Option<Holders> {
    let mut index = moment.holders();
    explanation.main_reasons().iter().find_map(|reason| index.of(reason).cloned())
}

fn disagreements(moment: &Moment, explanations: &[Explanation]) -> Vec<Disagreement> {
    explanations.iter().filter_map(|explanation| moment.disagreement(explanation)).collect()
}
