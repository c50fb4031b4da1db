//! `yarn-fair sweep`: a grid of settings and seeds, in parallel.

mod base;
mod file;
mod shard;

use std::path::{Path, PathBuf};

use clap::Args;
use file::SweepFile;
use shard::Shard;

use super::context::Context;
use super::threads::ThreadArgs;
use super::{Document, Documents};
use crate::experiment::{Store, Sweep};
use crate::formats::{InputError, Source};
use crate::report::output::OutputDir;
use crate::report::sweep::{notes, write_csv};
use crate::report::units::{count, counted};
use crate::scenario::ScenarioError;

const EXAMPLE: &str = r#"A sweep file:

  version = 1

  [base]                  # any flags of simulate
  trace = "day.tsv"
  allocations = "fair-scheduler.xml"

  [grid]
  nodes = [400, 600]      # or files of nodes
  load = [1, 1.5]
  policy = ["fair", "srpt"]
  seeds = 3

  [grid.queues.etl]
  weight = [1, 2, 4]

  [grid.site]
  yarn.scheduler.fair.preemption = [false, true]"#;

#[derive(Args)]
#[command(after_help = EXAMPLE)]
pub(super) struct SweepArgs {
    /// The grid, in TOML
    file: PathBuf,
    /// Keep finished cases and write sweep.csv in this folder [default: FILE with the extension .results]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Run only part I of N, counting from 1, and write no CSV
    #[arg(long, value_name = "I/N", conflicts_with = "merge")]
    shard: Option<Shard>,
    /// Run nothing: make the CSV from the finished cases, and those in these folders
    #[arg(long, value_name = "DIR", num_args = 0..)]
    merge: Option<Vec<PathBuf>>,
    #[command(flatten)]
    threads: ThreadArgs,
}

pub(super) fn run(arguments: &SweepArgs, context: Context<'_>) -> Result<Documents, ScenarioError> {
    let (file, usual_folder) = match context.texts.iter().find(|text| arguments.file == Path::new(text.name())) {
        Some(text) => (SweepFile::parse(Source::clone(text), Path::new(""))?, None),
        None => (SweepFile::read(&arguments.file)?, Some(arguments.file.with_extension("results"))),
    };
    let sweep = Sweep { scenario: base::scenario(&file, context)?, grid: file.grid };
    let prepared = context.diagnosing(|diagnostics| sweep.prepare(diagnostics))?;
    let others = arguments.merge.as_deref().unwrap_or_default();
    if let Some(wrong) = others.iter().find(|folder| !folder.is_dir()) {
        let remedy = "give --merge the folders that the shards had as --out";
        return Err(InputError::new(wrong.display().to_string(), "this is not a folder", remedy).into());
    }
    let folder = arguments.out.clone().or(usual_folder);
    let store = folder.as_ref().map(|folder| Store::open(folder, others)).transpose()?;
    if store.is_none() && (arguments.shard.is_some() || arguments.merge.is_some()) {
        return Err(ScenarioError::usage("--shard and --merge need a folder for the cases", "give --out"));
    }

    let cases = arguments.shard.unwrap_or(Shard::WHOLE).cases(sweep.grid.cases());
    let results = arguments.threads.counting(context, cases.len(), |count| match (&arguments.merge, &store) {
        (Some(_), Some(store)) => prepared.stored(&cases, store, count),
        _ => prepared.run_cases(&cases, store.as_ref(), &|trial| context.run(trial), count),
    })?;
    context.note(&notes(&sweep.grid, &results));

    let mut csv = Vec::new();
    if arguments.shard.is_none() {
        write_csv(&mut csv, &sweep.grid, &results)?;
    }
    if let Some(folder) = folder {
        let (all, fresh) = (cases.len(), results.iter().filter(|result| !result.was_stored).count());
        let tally = format!("{}: {} run, {} found finished", counted(all, "case"), count(fresh), count(all - fresh));
        context.note(&[format!("{tally}; results are in {}", folder.display())]);
        if arguments.shard.is_none() {
            let mut output = OutputDir::create(&folder)?;
            output.stage("sweep.csv", |out| out.write_all(&csv))?;
            context.commit(output)?;
        }
    }
    Ok(Documents::new(true, move |document, _, out| match document {
        Document::Text => out.write_all(&csv),
        other => other.refuse(),
    }))
}
