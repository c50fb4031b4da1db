//! `yarn-fair compare`: one workload under several allocation files.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use clap::Args;

use super::inputs::Inputs;
use super::outcome::{Answer, Failure, print, say};
use super::setup::Setup;
use super::simulation_args::{SimulationArgs, load_setup};
use super::threads::ThreadArgs;
use super::values::parse_time;
use crate::experiment::compare;
use crate::experiment::gate::{self, Threshold};
use crate::formats::json_out;
use crate::report::compare::{Comparison, html, json, table};
use crate::report::output::OutputDir;
use crate::sim::Results;

#[derive(Args)]
pub(super) struct CompareArgs {
    /// Allocation files: the baseline, then the candidates. One alone is compared with that of --allocations,
    /// --conf-dir or --demo
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// How many seeds to run, from --seed on. Several tell a change from noise
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..=10_000))]
    seeds: u64,
    /// Exit 1 if a queue's times grow by more, such as 10% or 30s, or if more jobs are stuck or rejected.
    /// Given twice, both must be exceeded
    #[arg(long, value_name = "PERCENT|TIME", value_parser = parse_threshold)]
    threshold: Vec<Threshold>,
    /// Print the comparison as JSON, in place of the table
    #[arg(long)]
    json: bool,
    /// Write compare.json and report.html in this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    threads: ThreadArgs,
    #[command(flatten)]
    simulation: SimulationArgs,
}

pub(super) fn run(arguments: &CompareArgs) -> Result<Answer, Failure> {
    let SimulationArgs { workload, run, .. } = &arguments.simulation;
    let inputs = workload.open()?;
    let (baseline, setup, candidates) = arguments.baseline(&inputs)?;
    let seeds = arguments.seeds();
    let first = Arc::new(inputs.build(&setup, seeds[0])?);
    setup.warn_about_cluster(&first.nodes);
    let mut files = vec![(baseline.clone(), setup.config.clone())];
    for path in candidates {
        let candidate = setup.with_allocations(path)?;
        candidate.warn_about_cluster(&first.nodes);
        files.push((path.display().to_string(), candidate.config));
    }
    let options = run.options(&setup)?;
    let output = arguments.out.as_deref().map(OutputDir::create).transpose()?;

    let run_notes = Mutex::new(BTreeSet::new());
    let candidates = arguments.threads.run(files.len() * seeds.len(), |bar| {
        let workload =
            |seed| if seed == seeds[0] { Ok(Arc::clone(&first)) } else { inputs.build(&setup, seed).map(Arc::new) };
        let on_result = |seed_index, file: &str, results: &Results| {
            bar.inc(1);
            if seed_index == 0 {
                let notes = run.notes(results).into_iter().map(|note| format!("under {file}, {note}"));
                run_notes.lock().unwrap_or_else(PoisonError::into_inner).extend(notes);
            }
        };
        compare::run(&files, &seeds, &options, workload, on_result)
    })?;

    let mut notes = first.notes.clone();
    notes.extend(run_notes.into_inner().unwrap_or_else(PoisonError::into_inner));
    if files.iter().any(|(_, config)| !config.allocations().queues.keys().eq(setup.config.allocations().queues.keys()))
    {
        notes.push(format!("the files declare different queues, and jobs ask for the same ones as under {baseline}"));
    }
    notes.iter().for_each(|note| say("note", note));
    let breaches = (!arguments.threshold.is_empty()).then(|| gate::breaches(&candidates, &arguments.threshold));
    let comparison = Comparison { baseline, seeds, candidates, breaches, notes };
    present(&comparison, output, arguments.json)
}

fn present(comparison: &Comparison, output: Option<OutputDir>, as_json: bool) -> Result<Answer, Failure> {
    let summary = json::summary(comparison);
    if let Some(mut output) = output {
        output.stage("compare.json", |out| json_out::write(out, &summary))?;
        output.stage("report.html", |out| html::write(out, comparison))?;
        output.commit()?;
    }
    print(|out| if as_json { json_out::write(out, &summary) } else { table::write(out, comparison) })?;
    Ok(comparison.breaches.as_ref().is_none_or(Vec::is_empty).into())
}

impl CompareArgs {
    /// The name and configuration of the baseline, and the files left to compare with it.
    fn baseline(&self, inputs: &Inputs) -> Result<(String, Setup, &[PathBuf]), Failure> {
        let mut flags = self.simulation.config.clone();
        let mut candidates = &self.files[..];
        if let (None, [first, rest @ ..], true) = (&flags.allocations, candidates, candidates.len() > 1) {
            (flags.allocations, candidates) = (Some(first.clone()), rest);
        }
        let setup = load_setup(&flags, inputs)?;
        let name = match flags.allocation_file(&setup.site)? {
            Some(path) => path.display().to_string(),
            None if flags.conf_dir.is_none() && inputs.demo_config().is_some() => "the demo's queues".to_owned(),
            None => return Err("there is nothing to compare one file with; give the baseline before it".into()),
        };
        Ok((name, setup, candidates))
    }

    fn seeds(&self) -> Vec<Option<u64>> {
        match (self.seeds, self.simulation.run.seed) {
            (1, seed) => vec![seed],
            (count, first) => (0..count).map(|step| Some(first.unwrap_or(0).wrapping_add(step))).collect(),
        }
    }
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
