//! A scenario that has been read, and can be run many times.

use super::{Diagnostics, Inputs, Scenario, ScenarioError, Setup, Trial};
use crate::workload::Workload;

/// The inputs of a scenario, from which trials under other seeds and settings are made.
#[derive(Clone, Debug)]
pub struct Trials {
    pub(crate) inputs: Inputs,
    pub(crate) setup: Setup,
    seed: Option<u64>,
    first: Trial,
}

impl Scenario {
    /// As [`prepare`](Self::prepare), but the inputs stay in memory beside the trial.
    ///
    /// # Errors
    /// The first input that cannot be used.
    pub fn read(&self, diagnostics: &mut Diagnostics) -> Result<Trials, ScenarioError> {
        let inputs = self.workload.open()?;
        let setup = self.config.load_for(&inputs, diagnostics)?;
        let first = self.trial(&setup, inputs.build(&setup, self.run.seed)?, diagnostics)?;
        Ok(Trials::new(inputs, setup, self.run.seed, first))
    }
}

impl Trials {
    pub(crate) fn new(inputs: Inputs, setup: Setup, seed: Option<u64>, first: Trial) -> Self {
        Self { inputs, setup, seed, first }
    }

    /// The scenario's own trial.
    pub fn first(&self) -> Trial {
        self.first.clone()
    }

    /// The same under another seed. `None` is the workload's own.
    ///
    /// # Errors
    /// If the workload that this seed draws is past a limit, or has no job in the window.
    pub fn of_seed(&self, seed: Option<u64>) -> Result<Trial, ScenarioError> {
        let mut trial = self.first();
        if seed != self.seed {
            trial.workload = self.inputs.build(&self.setup, seed)?.into();
            trial.options.seed = seed.unwrap_or(0);
        }
        Ok(trial)
    }

    /// Whether another allocation file takes over on the way.
    #[cfg(feature = "cli")]
    pub(crate) fn has_reload(&self) -> bool {
        self.first.options.changes.iter().any(|(_, change)| matches!(change, crate::sim::Intervention::Reload(_)))
    }

    pub(crate) fn seed(&self) -> Option<u64> {
        self.seed
    }

    pub(crate) fn first_workload(&self) -> &Workload {
        &self.first.workload
    }
}
