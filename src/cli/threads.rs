//! Runs many simulations at once, under a progress bar.

use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};

use super::outcome::Failure;

#[derive(Args)]
pub(super) struct ThreadArgs {
    /// How many simulations run at once; the results are the same [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1_024))]
    threads: Option<u16>,
}

impl ThreadArgs {
    /// Does the work on these threads. The bar shows only if standard error is a terminal.
    pub(super) fn run<T: Send>(
        &self,
        runs: usize,
        work: impl FnOnce(&ProgressBar) -> Result<T, Failure> + Send,
    ) -> Result<T, Failure> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads.map_or(0, usize::from)).build();
        let pool = pool.map_err(|cause| format!("--threads: they cannot be started: {cause}; give fewer"))?;
        let style = ProgressStyle::with_template("{wide_bar} {human_pos}/{human_len} runs, {eta} to go")?;
        let bar = ProgressBar::new(runs as u64).with_style(style);
        bar.tick();
        let outcome = pool.install(|| work(&bar));
        bar.finish_and_clear();
        outcome
    }
}
