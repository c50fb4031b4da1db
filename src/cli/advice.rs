//! Tries changes in whole simulations, for `explain` and the report.

use clap::Args;

use super::outcome::Failure;
use super::threads::ThreadArgs;
use crate::experiment::{Advice, Subject};
use crate::explain::Change;
use crate::scenario::Trials;
use crate::sim::{Intervention, Results};

/// Advice is sought for so many queues at most.
pub(super) const MOST_QUEUES: usize = 6;
/// The first subjects get this much of a small budget, as all would find little with less.
const FAIR_BUDGET: usize = 12;

#[derive(Args)]
pub(super) struct AdviceArgs {
    /// The most simulations in which to try changes before they are advised; 0 tries none
    /// [default: 24 for each job or queue, and fewer if the workload is large]
    #[arg(long, value_name = "N")]
    budget: Option<usize>,
    #[command(flatten)]
    pub(super) threads: ThreadArgs,
}

impl AdviceArgs {
    pub(super) fn is_off(&self) -> bool {
        self.budget.is_some_and(|budget| budget < Advice::LEAST_BUDGET)
    }

    /// Whether anything will be tried.
    pub(super) fn is_enough_for(&self, trials: &Trials) -> bool {
        self.budget(trials, 1) >= Advice::LEAST_BUDGET
    }

    fn budget(&self, trials: &Trials, subjects: usize) -> usize {
        // A reload would undo each edit.
        if trials.first().options.changes.iter().any(|(_, change)| matches!(change, Intervention::Reload(_))) {
            return 0;
        }
        self.budget.unwrap_or_else(|| Advice::usual_budget(trials.first_workload(), subjects))
    }

    /// For the subjects in turn, while the budget lasts. `results` are those of the first trial.
    pub(super) fn seek(
        &self,
        trials: &Trials,
        results: &Results,
        subjects: &[Subject],
        at_least: &[Change],
    ) -> Result<Vec<Advice>, Failure> {
        let mut left = self.budget(trials, subjects.len());
        self.threads.run(left, |bar| {
            let mut found = Vec::new();
            for subject in subjects {
                if left < Advice::LEAST_BUDGET {
                    break;
                }
                let budget = (left / (subjects.len() - found.len())).max(FAIR_BUDGET).min(left);
                let advice = Advice::seek(trials, results, subject, at_least, budget, || bar.inc(1))?;
                left -= advice.simulations;
                found.push(advice);
            }
            Ok(found)
        })
    }
}
