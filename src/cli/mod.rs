//! The `yarn-fair` program, and its commands for another program to run: see [`Study`].
//!
//! That suits a binding to another language, as the options and the documents are those of the command line.
//! From Rust, [`scenario`](crate::scenario) and [`experiment`](crate::experiment) give the same results as data.

mod advice;
mod check;
mod compare;
mod completions;
mod config_args;
mod context;
mod documents;
mod drive;
mod explain;
mod host;
#[cfg(unix)]
mod interrupt;
mod options;
mod outcome;
mod replay;
mod run_args;
mod simulate;
mod simulation_args;
mod study;
mod sweep;
mod swim_args;
mod terminal;
mod threads;
mod tune;
mod values;
mod workload_args;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use context::Context;
pub use documents::{Document, Documents};
pub use host::{Host, Progress};
use outcome::{Answer, print};
pub use study::Study;
use terminal::Terminal;

use crate::scenario::ScenarioError;

/// Hadoop YARN's Fair Scheduler: check, replay, explain and tune a cluster.
#[derive(Parser)]
#[command(name = "yarn-fair", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Study(StudyCommand),
    Drive(drive::DriveArgs),
    Replay(replay::ReplayArgs),
    /// Print a script that lets a shell complete commands and flags
    Completions(completions::CompletionsArgs),
}

#[derive(Subcommand)]
enum StudyCommand {
    /// Run a workload in virtual time, and show how long each queue waited
    Simulate(Box<simulate::SimulateArgs>),
    /// Say why an application waits, in a simulation or on a real cluster
    Explain(Box<explain::ExplainArgs>),
    /// Show the queues of an allocation file, their shares, and what is wrong with it
    Check(Box<check::CheckArgs>),
    /// Run one workload under several allocation files or policies, and show which queues gain and lose
    Compare(Box<compare::CompareArgs>),
    /// Find the fewest edits of a configuration that meet goals, or the smallest cluster that does
    Tune(Box<tune::TuneArgs>),
    /// Run a grid of settings and seeds in parallel, and print one CSV
    Sweep(sweep::SweepArgs),
}

impl StudyCommand {
    /// What it found, and the document that the program prints of that.
    fn run(self, context: Context<'_>) -> Result<(Documents, Document), ScenarioError> {
        Ok(match self {
            Self::Simulate(arguments) => (simulate::run(&arguments, context)?, Document::printed(arguments.json)),
            Self::Explain(arguments) => (explain::run(&arguments, context)?, Document::printed(arguments.json)),
            Self::Check(arguments) => (check::run(&arguments, context)?, Document::printed(arguments.json)),
            Self::Compare(arguments) => (compare::run(&arguments, context)?, Document::printed(arguments.json)),
            Self::Tune(arguments) => (tune::run(&arguments, context)?, Document::printed(arguments.json)),
            Self::Sweep(arguments) => (sweep::run(&arguments, context)?, Document::Text),
        })
    }
}

/// Runs the command line of this process.
pub fn main() -> ExitCode {
    main_with(std::env::args_os()).into()
}

/// Runs this command line, whose first word is the program's name, and returns the exit code. It takes the
/// process over: Ctrl-C ends that, and so do `--help` and a wrong flag.
pub fn main_with(words: impl IntoIterator<Item = OsString>) -> u8 {
    outcome::exit_code(run(Arguments::parse_from(words).command))
}

fn run(command: Command) -> Result<Answer, ScenarioError> {
    #[cfg(unix)]
    interrupt::wait_for_output()?;
    match command {
        Command::Study(study) => {
            let context = Context { host: &Terminal::default(), texts: &[], keeps_all: false };
            let (documents, printed) = study.run(context)?;
            print(|out| (documents.write)(printed, context, out))?;
            Ok(documents.has_passed().into())
        }
        Command::Drive(args) => drive::run(&args),
        Command::Replay(args) => replay::run(&args),
        Command::Completions(arguments) => completions::run(&arguments),
    }
}
