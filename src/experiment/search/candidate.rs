//! A plan with its runs, and which of two is the better.

use std::sync::Arc;

use super::plan::Plan;
use super::runner::Run;
use crate::experiment::Edit;

/// What each edit adds to a score, as a part of it. Less than this is as likely to be luck.
const EDIT_COST: f64 = 0.03;
/// A goal that is missed counts this much, however narrowly.
const MISS_COST: f64 = 0.05;
/// To slow a queue more than this is worse than any number of edits.
const MOST_SLOWDOWN: f64 = 3.0;

/// A plan that costs no job under any seed that it was run with.
#[derive(Clone, Debug)]
pub(in crate::experiment) struct Candidate {
    pub(in crate::experiment) plan: Plan,
    pub(in crate::experiment) edits: Vec<Edit>,
    /// One for each seed.
    pub(in crate::experiment) runs: Vec<Arc<Run>>,
    /// The index of the run with the highest score.
    pub(in crate::experiment) worst: usize,
    /// The mean over the seeds. It is zero if every goal is met, and each counts about 1 in the baseline.
    pub(in crate::experiment) score: f64,
}

impl Candidate {
    /// `scales` has what counts as a shortfall of 1 for each goal.
    pub(super) fn new(plan: Plan, edits: Vec<Edit>, runs: Vec<Arc<Run>>, scales: &[f64]) -> Self {
        let score = |run: &Arc<Run>| -> f64 {
            let missed = run.standings.iter().zip(scales).filter(|(standing, _)| !standing.is_met);
            missed.map(|(standing, scale)| MISS_COST + standing.shortfall / scale).sum()
        };
        let scores: Vec<f64> = runs.iter().map(score).collect();
        let worst = (0..runs.len()).max_by(|&one, &other| scores[one].total_cmp(&scores[other])).unwrap_or(0);
        Self { plan, edits, worst, score: scores.iter().sum::<f64>() / runs.len() as f64, runs }
    }

    pub(in crate::experiment) fn is_met(&self) -> bool {
        self.runs.iter().flat_map(|run| &run.standings).all(|standing| standing.is_met)
    }

    /// Whether no queue pays out of all proportion.
    pub(in crate::experiment) fn spares_others(&self) -> bool {
        self.runs.iter().flat_map(|run| &run.effects).all(|effect| effect.slowdown() <= MOST_SLOWDOWN)
    }

    pub(super) fn cost(&self) -> f64 {
        self.score * (1.0 + EDIT_COST * self.edits.len() as f64)
    }

    /// By the goals, then by the number of edits, then by what others pay.
    pub(super) fn is_better_than(&self, other: &Self) -> bool {
        let rank = |candidate: &Self| (candidate.cost(), candidate.edits.len(), candidate.harm());
        rank(self) < rank(other)
    }

    /// About the number of jobs whose time doubles or that become late.
    fn harm(&self) -> u64 {
        let effects = self.runs.iter().flat_map(|run| &run.effects);
        let harm = effects.map(|effect| {
            let slower = effect.slowdown().log2() * effect.after.jobs as f64;
            slower + effect.after.late.saturating_sub(effect.before.late) as f64
        });
        (harm.sum::<f64>() * 100.0) as u64
    }
}
