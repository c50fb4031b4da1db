//! The `yarn-fair` program: one file per subcommand.

mod advice;
mod check;
mod compare;
mod completions;
mod config_args;
mod drive;
mod explain;
#[cfg(unix)]
mod interrupt;
mod outcome;
mod progress;
mod replay;
mod run_args;
mod simulate;
mod simulation_args;
mod sweep;
mod swim_args;
mod threads;
mod tune;
mod values;
mod workload_args;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use outcome::{Answer, Failure};

/// Hadoop YARN's Fair Scheduler: check, replay, explain and tune a cluster.
#[derive(Parser)]
#[command(name = "yarn-fair", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run a workload in virtual time, and show how long each queue waited
    Simulate(Box<simulate::SimulateArgs>),
    /// Say why an application waits, in a simulation or on a real cluster
    Explain(Box<explain::ExplainArgs>),
    Drive(drive::DriveArgs),
    Replay(replay::ReplayArgs),
    /// Show the queues of an allocation file, their shares, and what is wrong with it
    Check(Box<check::CheckArgs>),
    /// Run one workload under several allocation files or policies, and show which queues gain and lose
    Compare(Box<compare::CompareArgs>),
    /// Find the fewest edits of a configuration that meet goals, or the smallest cluster that does
    Tune(Box<tune::TuneArgs>),
    /// Run a grid of settings and seeds in parallel, and print one CSV
    Sweep(sweep::SweepArgs),
    /// Print a script that lets a shell complete commands and flags
    Completions(completions::CompletionsArgs),
}

/// Runs the command line of this process.
pub fn main() -> ExitCode {
    outcome::exit_code(run(Arguments::parse().command))
}

fn run(command: Command) -> Result<Answer, Failure> {
    #[cfg(unix)]
    interrupt::wait_for_output()?;
    match command {
        Command::Simulate(arguments) => simulate::run(&arguments),
        Command::Explain(arguments) => explain::run(&arguments),
        Command::Drive(args) => drive::run(&args),
        Command::Replay(args) => replay::run(&args),
        Command::Check(arguments) => check::run(&arguments),
        Command::Compare(arguments) => compare::run(&arguments),
        Command::Tune(arguments) => tune::run(&arguments),
        Command::Sweep(arguments) => sweep::run(&arguments),
        Command::Completions(arguments) => completions::run(&arguments),
    }
}
