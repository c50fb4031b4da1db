//! Tries changes in whole simulations, for `explain` and the report.

use clap::Args;

use super::context::Context;
use super::threads::ThreadArgs;
use crate::experiment::{Advice, Subject};
use crate::explain::Change;
use crate::scenario::{ScenarioError, Trials};
use crate::sim::Results;

/// Advice is sought for so many queues at most.
pub(super) const MOST_QUEUES: usize = 6;
/// The first subjects get this much of a small budget, as all would find little with less.
const FAIR_BUDGET: usize = 12;
const USUAL_BUDGET: usize = 24;
/// The usual budget simulates at most so many tasks in all, which takes up to half a minute of one core.
const MOST_TASKS: u64 = 10_000_000;

#[derive(Args, Clone, Copy)]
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
        if trials.has_reload() {
            return 0;
        }
        self.budget.unwrap_or_else(|| {
            let jobs = &trials.first_workload().jobs;
            let tasks = jobs.iter().flat_map(|job| &job.stages).flat_map(|stage| &stage.tasks);
            let size = tasks.fold(jobs.len() as u64, |sum, tasks| sum.saturating_add(tasks.count.into()));
            USUAL_BUDGET.saturating_mul(subjects).min((MOST_TASKS / size.max(1)) as usize)
        })
    }

    /// For the subjects in turn, while the budget lasts. `results` are those of the first trial.
    pub(super) fn seek(
        &self,
        context: Context<'_>,
        trials: &Trials,
        results: &Results,
        subjects: &[Subject],
        at_least: &[Change],
    ) -> Result<Vec<Advice>, ScenarioError> {
        let mut left = self.budget(trials, subjects.len());
        self.threads.run(context, left, |run| {
            let mut found = Vec::new();
            for subject in subjects {
                if left < Advice::LEAST_BUDGET {
                    break;
                }
                let budget = (left / (subjects.len() - found.len())).max(FAIR_BUDGET).min(left);
                let advice = Advice::seek(trials, results, subject, at_least, budget, run)?;
                left -= advice.simulations;
                found.push(advice);
            }
            Ok(found)
        })
    }
}
