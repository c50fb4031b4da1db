//! Where the simulations of an experiment run.

use rayon::prelude::*;

use crate::scenario::{ScenarioError, Trial};
use crate::sim::Results;

/// Runs one trial to its end, and is called from all the threads of the current `rayon` pool at once.
///
/// `&Trial::run` runs it on the spot. A closure may also show progress, or wait for another machine. One that
/// gives up must say [`ScenarioError::Stopped`], since any other error is taken for the trial's own.
pub type Executor<'a> = dyn Fn(Trial) -> Result<Results, ScenarioError> + Sync + 'a;

/// Works on each item in parallel. Only a stop keeps the others from their turn.
pub(super) fn each<I: Sync, T: Send>(
    items: &[I],
    work: impl Fn(&I) -> Result<T, ScenarioError> + Sync,
) -> Result<Vec<Result<T, ScenarioError>>, ScenarioError> {
    let one = |item| match work(item) {
        Err(stop @ ScenarioError::Stopped(_)) => Err(stop),
        outcome => Ok(outcome),
    };
    items.par_iter().with_max_len(1).map(one).collect()
}

/// All the values, or the first error by index rather than by time.
pub(super) fn all<I: Sync, T: Send>(
    items: &[I],
    work: impl Fn(&I) -> Result<T, ScenarioError> + Sync,
) -> Result<Vec<T>, ScenarioError> {
    each(items, work)?.into_iter().collect()
}
