//! Runs the cases of a grid that are not yet stored.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::cases::Trials;
use super::store::Key;
use super::{Executor, Grid, Store, executor};
use crate::model::Millis;
use crate::scenario::{Diagnostics, Scenario, ScenarioError, Trial};
use crate::sim::{QueueResult, Results, Tally};

/// A scenario, and a grid of settings to lay over it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sweep {
    /// What every case starts from.
    pub scenario: Scenario,
    /// What varies. It may have up to 100,000 cases.
    pub grid: Grid,
}

/// A sweep whose inputs are all in memory, so that a file that changes on the way changes nothing.
#[derive(Debug)]
pub struct PreparedSweep<'a>(Trials<'a>);

/// What became of one case.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CaseResult {
    /// Its number in the [`Grid`].
    pub case: usize,
    /// Whether it was in a [`Store`] beforehand, and so not run.
    pub was_stored: bool,
    /// Whether its nodes have sizes of their own, so that its value of [`Knob::NodeSize`](super::Knob::NodeSize)
    /// does not apply.
    pub ignores_node_size: bool,
    /// Its results.
    pub figures: CaseFigures,
}

/// The [`Results`] of a case, without the rows of its jobs and its timeline.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CaseFigures {
    /// [`Results::simulated`].
    pub simulated: Millis,
    /// [`Results::offered`].
    pub offered: Tally,
    /// [`Results::custom_offered`].
    pub custom_offered: BTreeMap<String, u128>,
    /// [`Results::total`], then [`Results::queues`].
    pub queues: Vec<QueueResult>,
    /// What a reader should know about the run.
    pub notes: Vec<String>,
}

impl Sweep {
    /// This grid over this scenario.
    pub fn new(scenario: Scenario, grid: Grid) -> Self {
        Self { scenario, grid }
    }

    /// Reads the files and tries the settings of every case, so that none fails hours later.
    ///
    /// # Errors
    /// The first input or value that cannot be used.
    pub fn prepare(&self, diagnostics: &mut Diagnostics) -> Result<PreparedSweep<'_>, ScenarioError> {
        Trials::prepare(&self.scenario, &self.grid, diagnostics).map(PreparedSweep)
    }
}

impl PreparedSweep<'_> {
    /// All that one case is run from.
    ///
    /// # Errors
    /// There is no such case, or its workload cannot be built.
    pub fn trial(&self, case: usize) -> Result<Trial, ScenarioError> {
        match self.0.grid.cases() {
            count if case < count => self.0.of(case),
            count => Err(ScenarioError::usage("the grid has no such case", format!("give 0 to {}", count - 1))),
        }
    }

    /// Runs every case, and stores none.
    ///
    /// # Errors
    /// As [`run_cases`](Self::run_cases).
    pub fn run(&self, run: &Executor<'_>) -> Result<Vec<CaseResult>, ScenarioError> {
        self.run_cases(&Vec::from_iter(0..self.0.grid.cases()), None, run, || {})
    }

    /// Runs those of these cases that are not in the store, and keeps them there. `on_case` is called as each ends.
    ///
    /// # Errors
    /// That of the first case that fails. It does not stop the others, whose results are kept.
    pub fn run_cases(
        &self,
        cases: &[usize],
        store: Option<&Store>,
        run: &Executor<'_>,
        on_case: impl Fn() + Sync,
    ) -> Result<Vec<CaseResult>, ScenarioError> {
        self.each(cases, store, on_case, |trial| {
            let results = run(trial)?;
            let notes = self.0.scenario.run.notes(&results);
            let Results { simulated, offered, custom_offered, total, queues, .. } = results;
            Ok(CaseFigures { simulated, offered, custom_offered, queues: [vec![total], queues].concat(), notes })
        })
    }

    /// As [`run_cases`](Self::run_cases), but nothing is run.
    ///
    /// # Errors
    /// The first case that is not in the store.
    pub fn stored(
        &self,
        cases: &[usize],
        store: &Store,
        on_case: impl Fn() + Sync,
    ) -> Result<Vec<CaseResult>, ScenarioError> {
        self.each(cases, Some(store), on_case, |_| {
            Err(ScenarioError::usage(
                "there is no result for these inputs",
                "run its shard, name its folder, or leave out --merge",
            ))
        })
    }

    fn each(
        &self,
        cases: &[usize],
        store: Option<&Store>,
        on_case: impl Fn() + Sync,
        run: impl Fn(Trial) -> Result<CaseFigures, ScenarioError> + Sync,
    ) -> Result<Vec<CaseResult>, ScenarioError> {
        let one = |&case: &usize| -> Result<(CaseResult, Option<Key>), ScenarioError> {
            let trial = self.trial(case)?;
            let key = store.map(|_| Key::of(&trial));
            let place = store.zip(key.as_ref());
            let stored = place.and_then(|(store, key)| store.find(key));
            let result = CaseResult {
                case,
                was_stored: stored.is_some(),
                ignores_node_size: self.0.ignores_node_size(case),
                figures: stored.map_or_else(|| run(trial), Ok)?,
            };
            if let Some((store, key)) = place.filter(|_| !result.was_stored) {
                store.keep(key, &result.figures)?;
            }
            on_case();
            Ok((result, key))
        };
        let outcomes = executor::each(cases, one)?;
        let failed = outcomes.iter().filter(|outcome| outcome.is_err()).count();
        let named = |case, cause: ScenarioError| cause.in_run(self.0.grid.describe_some(case, failed));
        // Whether a case finds what an equal one has just kept is a matter of threads, so it counts as run.
        let ran = outcomes.iter().flatten().filter(|(result, _)| !result.was_stored);
        let ran: BTreeSet<Option<Key>> = ran.map(|(_, key)| key.clone()).collect();
        let settled = |(&case, outcome): (&usize, Result<_, ScenarioError>)| {
            let (result, key) = outcome.map_err(|cause| named(case, cause))?;
            Ok(CaseResult { was_stored: !ran.contains(&key), ..result })
        };
        cases.iter().zip(outcomes).map(settled).collect()
    }
}
