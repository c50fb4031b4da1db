//! What a command does by way of its host.

use std::sync::Arc;

use super::{Host, Progress};
use crate::formats::{Diagnostic, Severity, Source};
use crate::model::Millis;
use crate::report::findings::grouped_warnings;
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
        let warnings = grouped_warnings(&diagnostics);
        self.tell(warnings.iter().take(MOST_WARNINGS_SHOWN));
        if let more @ 1.. = warnings.len().saturating_sub(MOST_WARNINGS_SHOWN) {
            self.host.tell(&Diagnostic::warning(format!("and {more} more")).remedied("`yarn-fair check` lists them"));
        }
        self.tell(diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Note));
        outcome
    }

    pub(super) fn tell<'d>(&self, diagnostics: impl Iterator<Item = &'d Diagnostic>) {
        diagnostics.for_each(|diagnostic| self.host.tell(diagnostic));
    }

    pub(super) fn note(&self, notes: &[String]) {
        notes.iter().for_each(|note| self.host.tell(&Diagnostic::note(note)));
    }

    /// Runs the only simulation to its end, and shows its jobs as they end.
    pub(super) fn finish(&self, simulation: &mut Simulation) -> Result<(), ScenarioError> {
        let outcome = self.step_through(simulation, |simulation| self.show(simulation));
        self.host.show(None);
        outcome
    }

    /// The same, up to a time.
    pub(super) fn run_until(&self, simulation: &mut Simulation, time: Millis) -> Result<(), ScenarioError> {
        let mut run = || {
            while simulation.run_towards(time, STEPS_BETWEEN_LOOKS)? {
                self.go_on()?;
                self.show(simulation);
            }
            simulation.run_until(time)?;
            self.go_on()
        };
        let outcome = run();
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
    pub(super) fn commit(&self, output: OutputDir) -> Result<(), ScenarioError> {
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

    fn show(&self, simulation: &Simulation) {
        let [done, total] = [simulation.ended_jobs(), simulation.workload().jobs.len()].map(|jobs| jobs as u64);
        self.host.show(Some(Progress { done, total, simulated: Some(simulation.now()) }));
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
