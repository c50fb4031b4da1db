//! What a command does by way of its host.

use std::sync::Arc;

use super::outcome::Failure;
use super::{Host, Progress};
use crate::formats::{Severity, Source};
use crate::report::findings::grouped;
use crate::report::output::OutputDir;
use crate::scenario::{Diagnostics, ScenarioError, Trial};
use crate::sim::{Results, Simulation};

const MOST_WARNINGS_SHOWN: usize = 50;
const STEPS_BETWEEN_LOOKS: u32 = 10_000;

#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub(super) host: &'a dyn Host,
    /// They stand for the traces and the sweep file of their names.
    pub(super) texts: &'a [Arc<Source>],
    /// Whether any document may be asked for afterwards, and not only those that the flags name.
    pub(super) keeps_all: bool,
}

impl Context<'_> {
    /// Does the work, and then says what it found, whether or not it failed.
    pub(super) fn diagnosing<T>(&self, work: impl FnOnce(&mut Diagnostics) -> T) -> T {
        let mut diagnostics = Diagnostics::default();
        let outcome = work(&mut diagnostics);
        let of = |severity| diagnostics.iter().filter(move |diagnostic| diagnostic.severity == severity);
        let warnings = grouped(of(Severity::Warning));
        warnings.iter().take(MOST_WARNINGS_SHOWN).for_each(|warning| self.host.warn(warning));
        if let more @ 1.. = warnings.len().saturating_sub(MOST_WARNINGS_SHOWN) {
            self.host.warn(&format!("and {more} more; `yarn-fair check` lists them"));
        }
        of(Severity::Note).for_each(|note| self.host.note(&note.message));
        outcome
    }

    pub(super) fn tell(&self, notes: &[String], warnings: &[String]) {
        notes.iter().for_each(|note| self.host.note(note));
        warnings.iter().for_each(|warning| self.host.warn(warning));
    }

    /// Runs the only simulation to its end, and shows its jobs as they end.
    pub(super) fn finish(&self, simulation: &mut Simulation) -> Result<(), ScenarioError> {
        let outcome = self.step_through(simulation, |simulation| {
            let [done, total] = [simulation.ended_jobs(), simulation.workload().jobs.len()].map(|jobs| jobs as u64);
            self.host.show(Some(Progress { done, total, simulated: Some(simulation.now()) }));
        });
        self.host.show(None);
        outcome
    }

    /// Runs one of several.
    pub(super) fn run(&self, trial: Trial) -> Result<Results, ScenarioError> {
        self.go_on()?;
        self.host.run(&trial).unwrap_or_else(|| {
            let mut simulation = trial.start()?;
            self.step_through(&mut simulation, |_| {})?;
            Ok(simulation.results())
        })
    }

    /// A study that was stopped leaves the earlier files as they were.
    pub(super) fn commit(&self, output: OutputDir) -> Result<(), Failure> {
        self.go_on()?;
        Ok(output.commit()?)
    }

    fn step_through(&self, simulation: &mut Simulation, look: impl Fn(&Simulation)) -> Result<(), ScenarioError> {
        while simulation.ending().is_none() {
            self.go_on()?;
            simulation.run_steps(STEPS_BETWEEN_LOOKS)?;
            look(simulation);
        }
        Ok(())
    }

    fn go_on(&self) -> Result<(), ScenarioError> {
        if self.host.is_stopped() { Err(ScenarioError::Stopped("the study was stopped".to_owned())) } else { Ok(()) }
    }
}

/// `details` says whether to gather what a report needs.
pub(super) fn start(mut trial: Trial, details: bool) -> Result<Simulation, ScenarioError> {
    trial.options.details = details;
    trial.start()
}
