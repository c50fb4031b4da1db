//! `yarn-fair explain`: says why applications wait, in a simulation or on a real cluster.

mod moment;
mod page;
mod saved;
mod simulated;

use std::io::Write;
use std::path::PathBuf;

use clap::Args;
use moment::{Moment, Subject};
use page::Page;
use serde_json::{Value, json};

use super::outcome::{Answer, Failure, print, say};
use super::simulation_args::SimulationArgs;
use super::values::parse_time;
use crate::explain::Explanation;
use crate::formats::json_out;
use crate::model::Millis;
use crate::report::text::printable;
use crate::report::waits;

#[derive(Args)]
pub(super) struct ExplainArgs {
    /// A job's name, or an application's id or number [default: list all that wait, by cause]
    #[arg(long, value_name = "ID")]
    app: Option<String>,
    /// The moment of the simulation, such as 15m [default: in the job's longest wait, or when most jobs wait]
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    at: Option<Millis>,
    /// A saved /ws/v1/cluster/apps of a real cluster, in place of a simulation; give its /nodes with --nodes
    #[arg(long, value_name = "FILE", requires = "nodes")]
    #[arg(conflicts_with_all = ["at", "trace", "demo", "engine", "seed", "fail_node", "reload", "container_size"])]
    #[arg(conflicts_with_all = ["format", "verbose", "policy", "load", "slack", "master_model", "SwimArgs"])]
    #[arg(conflicts_with_all = ["from", "to", "master_startup", "master_linger", "launch_time"])]
    apps: Option<PathBuf>,
    /// Print JSON in place of text
    #[arg(long)]
    json: bool,
    /// Write the attempt view as report.html in this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// A saved containerLogsInfo reply, whose containers and log files join the attempt view
    #[arg(long, value_name = "FILE", requires = "out")]
    logs: Option<PathBuf>,
    #[command(flatten)]
    simulation: SimulationArgs,
}

impl ExplainArgs {
    /// The scheduler at the moment that the flags describe.
    fn moment(&self) -> Result<Moment, Failure> {
        let scenario = self.simulation.scenario()?;
        let workload = &scenario.workload;
        match &self.apps {
            Some(apps) => saved::moment(apps, &scenario, self.app.as_deref()),
            None if workload.traces.is_empty() && !workload.demo => {
                Err("there is nothing to explain; give --trace FILE, --demo, or --apps FILE with --nodes FILE".into())
            }
            None => simulated::moment(&scenario, self.at, self.app.as_deref(), self.out.is_some()),
        }
    }
}

pub(super) fn run(arguments: &ExplainArgs) -> Result<Answer, Failure> {
    let page = arguments.out.as_deref().map(|out| Page::prepare(out, arguments.logs.as_deref())).transpose()?;
    let moment = arguments.moment()?;
    moment.notes.iter().for_each(|note| say("note", note));
    page.map(|page| page.write(&moment)).transpose()?;
    if arguments.json {
        let document = document(&moment)?;
        print(|out| json_out::write(out, &document))?;
    } else {
        let mut text = Vec::new();
        writeln!(text, "{}\n", printable(&moment.description))?;
        match &moment.subject {
            Some(subject) => write_subject(&mut text, subject, &moment)?,
            None => waits::write(&mut text, &waiting(&moment)?)?,
        }
        print(|out| out.write_all(&text))?;
    }
    Ok(Answer::Yes)
}

fn document(moment: &Moment) -> Result<Value, Failure> {
    let answer = match &moment.subject {
        Some(subject) => subject_json(subject, moment)?,
        None => waits::json(&waiting(moment)?)?,
    };
    let mut document = json!({"version": 1, "time_ms": moment.scheduler.now(), "moment": moment.description});
    if let (Value::Object(answer), Value::Object(members)) = (answer, &mut document) {
        members.extend(answer);
    }
    document["notes"] = json!(moment.notes);
    Ok(document)
}

/// The applications that wait for something, oldest first.
fn waiting(moment: &Moment) -> Result<Vec<Explanation>, Failure> {
    let mut apps: Vec<_> = moment.scheduler.apps().collect();
    apps.sort_by_key(|app| (app.start_time(), app.number()));
    let mut explainer = moment.scheduler.explainer();
    let mut explanations = apps.iter().map(|app| explainer.explain(app.id())).collect::<Result<Vec<_>, _>>()?;
    explanations.retain(|explanation| explanation.main_reason().is_some());
    Ok(explanations)
}

fn write_subject(out: &mut dyn Write, subject: &Subject, moment: &Moment) -> Result<(), Failure> {
    match &subject.app {
        Ok(app) => writeln!(out, "{}", moment.scheduler.explain(*app)?)?,
        Err(absence) => writeln!(out, "{}", printable(&format!("{} does not wait: {absence}.", subject.name)))?,
    }
    if let Some(diagnostics) = &subject.diagnostics {
        writeln!(out, "\nHadoop's own diagnostics: {}", printable(diagnostics))?;
    }
    Ok(())
}

fn subject_json(subject: &Subject, moment: &Moment) -> Result<Value, Failure> {
    let mut answer = match &subject.app {
        Ok(app) => json_out::to_value(&moment.scheduler.explain(*app)?)?,
        Err(absence) => json!({"name": subject.name, "absent": absence, "requests": []}),
    };
    answer["state"] = json!(subject.state);
    answer["diagnostics"] = json!(subject.diagnostics);
    Ok(answer)
}
