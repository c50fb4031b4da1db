//! Runs one scenario under several seeds.

use serde::Serialize;

use super::{Executor, Turnaround, executor};
use crate::formats::InputError;
use crate::scenario::{Diagnostics, Scenario, ScenarioError, Trials};

const MAX_SEEDS: u64 = 10_000;

/// A scenario whose inputs have been read, to be run under several seeds.
#[derive(Debug)]
pub struct Seeds {
    trials: Trials,
    seeds: Vec<Option<u64>>,
}

/// How much a scenario's results hang on its seed.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct OverSeeds {
    /// The seeds that were run. `None` is the workload's own.
    pub seeds: Vec<Option<u64>>,
    /// The root, then each queue in which a job finished: depth first, by name.
    pub queues: Vec<Turnaround>,
}

impl Seeds {
    /// Reads every input, for so many seeds from the scenario's on: 1 to 10,000.
    ///
    /// # Errors
    /// The first input that cannot be used.
    pub fn prepare(scenario: &Scenario, count: u64, diagnostics: &mut Diagnostics) -> Result<Self, ScenarioError> {
        let seeds = list(scenario.run.seed, count)?;
        let mut scenario = scenario.clone();
        scenario.run.seed = seeds[0];
        Ok(Self { trials: scenario.read(diagnostics)?, seeds })
    }

    /// The scenario under the first seed.
    pub fn trials(&self) -> &Trials {
        &self.trials
    }

    /// Runs them all.
    ///
    /// # Errors
    /// That of the first seed that fails.
    pub fn run(&self, run: &Executor<'_>) -> Result<OverSeeds, ScenarioError> {
        let runs = executor::all(&self.seeds, |&seed| Ok(Turnaround::of(&run(self.trials.of_seed(seed)?)?)))?;
        Ok(OverSeeds { seeds: self.seeds.clone(), queues: Turnaround::over_seeds(runs.iter()) })
    }
}

/// So many seeds from `first` on.
pub(super) fn list(first: Option<u64>, count: u64) -> Result<Vec<Option<u64>>, ScenarioError> {
    match count {
        1 => Ok(vec![first]),
        2..=MAX_SEEDS => Ok((0..count).map(|step| Some(first.unwrap_or(0).wrapping_add(step))).collect()),
        _ => Err(InputError::new("--seeds", format_args!("it is {count}"), format!("give 1 to {MAX_SEEDS}")).into()),
    }
}
