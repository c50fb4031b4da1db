//! Starts one simulation, and runs it under a progress bar.

use indicatif::{ProgressBar, ProgressStyle};

use super::outcome::Failure;
use crate::report::units::duration;
use crate::scenario::Trial;
use crate::sim::Simulation;

const STEPS_BETWEEN_REDRAWS: u32 = 10_000;

/// `details` says whether to gather what a report needs.
pub(super) fn start(mut trial: Trial, details: bool) -> Result<Simulation, Failure> {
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
