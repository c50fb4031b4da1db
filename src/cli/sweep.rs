//! `yarn-fair sweep`: a grid of settings and seeds, in parallel.

mod base;
mod file;
mod shard;

use std::path::PathBuf;

use clap::Args;
use file::SweepFile;
use shard::Shard;

use super::outcome::{Answer, Failure, diagnosing, print, say};
use super::threads::ThreadArgs;
use crate::experiment::{Store, Sweep};
use crate::formats::InputError;
use crate::report::output::OutputDir;
use crate::report::sweep::{notes, write_csv};
use crate::report::units::{count, counted};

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

pub(super) fn run(arguments: &SweepArgs) -> Result<Answer, Failure> {
    let file = SweepFile::read(&arguments.file)?;
    let sweep = Sweep { scenario: base::scenario(&file)?, grid: file.grid };
    let prepared = diagnosing(|diagnostics| sweep.prepare(diagnostics))?;
    let others = arguments.merge.as_deref().unwrap_or_default();
    if let Some(wrong) = others.iter().find(|folder| !folder.is_dir()) {
        let remedy = "give --merge the folders that the shards had as --out";
        return Err(InputError::new(wrong.display().to_string(), "this is not a folder", remedy).into());
    }
    let folder = arguments.out.clone().unwrap_or_else(|| arguments.file.with_extension("results"));
    let store = Store::open(&folder, others)?;

    let cases = arguments.shard.unwrap_or(Shard::WHOLE).cases(sweep.grid.cases());
    let results = arguments.threads.run(cases.len(), |bar| match arguments.merge {
        Some(_) => Ok(prepared.stored(&cases, &store, || bar.inc(1))?),
        None => Ok(prepared.run_cases(&cases, Some(&store), || bar.inc(1))?),
    })?;
    notes(&sweep.grid, &results).iter().for_each(|note| say("note", note));
    let (all, fresh) = (cases.len(), results.iter().filter(|result| !result.was_stored).count());
    let tally = format!("{}: {} run, {} found finished", counted(all, "case"), count(fresh), count(all - fresh));
    say("note", format_args!("{tally}; results are in {}", folder.display()));

    if arguments.shard.is_none() {
        let mut csv = Vec::new();
        write_csv(&mut csv, &sweep.grid, &results)?;
        let mut output = OutputDir::create(&folder)?;
        output.stage("sweep.csv", |out| out.write_all(&csv))?;
        output.commit()?;
        print(|out| out.write_all(&csv))?;
    }
    Ok(Answer::Yes)
}
