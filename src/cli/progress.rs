//! Starts one simulation, and runs it under a progress bar.

use indicatif::{ProgressBar, ProgressStyle};

use super::outcome::{Failure, diagnosing};
use crate::report::units::duration;
use crate::scenario::Scenario;
use crate::sim::Simulation;

const STEPS_BETWEEN_REDRAWS: u32 = 10_000;

/// Reads every input and prints the warnings. `details` says whether to gather what a report needs.
pub(super) fn start(scenario: &Scenario, details: bool) -> Result<Simulation, Failure> {
    let mut trial = diagnosing(|diagnostics| scenario.prepare(diagnostics))?;
    trial.options.details = details;
    Ok(trial.start()?)
}

/// Runs to the end, with a progress bar if standard error is a terminal.
pub(super) fn run_with_progress(simulation: &mut Simulation) -> Result<(), Failure> {
    let style = ProgressStyle::with_template("{wide_bar} {human_pos}/{human_len} jobs, {msg} simulated")?;
    let bar = ProgressBar::new(simulation.workload().jobs.len() as u64).with_style(style);
    while simulation.ending().is_none() {
        simulation.run_steps(STEPS_BETWEEN_REDRAWS)?;
        bar.set_position(simulation.ended_jobs() as u64);
        bar.set_message(duration(simulation.now()));
    }
    bar.finish_and_clear();
    Ok(())
}
