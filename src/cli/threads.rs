//! Runs many simulations at once, and counts them for the host.

use std::sync::atomic::{AtomicU64, Ordering};

use clap::Args;

use super::Progress;
use super::context::Context;
use crate::experiment::Executor;
use crate::formats::InputError;
use crate::scenario::ScenarioError;

#[derive(Args, Clone, Copy)]
pub(super) struct ThreadArgs {
    /// How many simulations run at once; the results are the same [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1_024))]
    threads: Option<u16>,
}

impl ThreadArgs {
    /// Does work of at most so many simulations on these threads.
    pub(super) fn run<T: Send>(
        &self,
        context: Context<'_>,
        runs: usize,
        work: impl FnOnce(&Executor<'_>) -> Result<T, ScenarioError> + Send,
    ) -> Result<T, ScenarioError> {
        self.counting(context, runs, |count| work(&|trial| context.run(trial).inspect(|_| count())))
    }

    /// The same for work that counts its own steps.
    pub(super) fn counting<T: Send>(
        &self,
        context: Context<'_>,
        steps: usize,
        work: impl FnOnce(&(dyn Fn() + Sync)) -> Result<T, ScenarioError> + Send,
    ) -> Result<T, ScenarioError> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads.map_or(0, usize::from)).build();
        let pool = pool.map_err(|cause| {
            InputError::new("--threads", format_args!("they cannot be started: {cause}"), "give fewer")
        })?;
        let show = |done| context.host.show(Some(Progress { done, total: steps as u64, simulated: None }));
        show(0);
        let done = AtomicU64::new(0);
        let outcome = pool.install(|| work(&|| show(done.fetch_add(1, Ordering::Relaxed) + 1)));
        context.host.show(None);
        outcome
    }
}
