//! How far a run is from a goal, by a measure that moves before the goal's own figure does.

use std::collections::BTreeSet;

use crate::experiment::Goal;
use crate::experiment::goal::{Measure, Point, Time};
use crate::model::Millis;
use crate::sim::{JobResult, JobState, Results};
use crate::workload::Workload;

/// Added to each time, so that a ratio of two is finite, and a heartbeat more or less is no great matter.
const SECOND: f64 = 1_000.0;
/// The excess of a job that never gets there. It is above that of any that does.
const NEVER: f64 = 30.0;

/// One goal in one run.
#[derive(Clone, Debug)]
pub(in crate::experiment) struct Standing {
    pub(in crate::experiment) value: Option<u64>,
    pub(in crate::experiment) is_met: bool,
    /// The logarithm of the figure over its limit, so below zero there is room to spare.
    pub(in crate::experiment) excess: f64,
    /// Zero if it is met. It also falls as jobs come nearer the limit that are not at the percentile.
    pub(super) shortfall: f64,
}

impl Standing {
    /// With the indexes of the jobs that make the run miss the goal.
    pub(super) fn of(goal: &Goal, results: &Results, workload: &Workload) -> (Self, BTreeSet<usize>) {
        let value = goal.value(results);
        let each = |(index, job): (usize, &JobResult)| {
            // A time leaves out the jobs that were rejected, unless that is why it has no value.
            let rejected = (job.state == JobState::Rejected && value.is_none()).then_some(NEVER);
            Some((excess_of(goal, job, workload.jobs[index].submit).or(rejected)?, index))
        };
        let mut excesses: Vec<(f64, usize)> = goal.jobs(results).filter_map(each).collect();
        excesses.sort_by(|one, other| other.0.total_cmp(&one.0));
        let at_rank = |rank: u64| excesses.get(rank as usize).map_or(-1.0, |&(excess, _)| excess);
        let excess = match (goal.measure, value) {
            (_, None) => NEVER,
            (Measure::Time(..), Some(value)) => log_ratio(value, goal.limit),
            (Measure::Preempted, Some(kills)) => ((kills as f64 + 1.0) / (goal.limit as f64 + 1.0)).ln(),
            (Measure::Late, _) => at_rank(goal.limit),
            (Measure::Lateness, _) => at_rank(0),
        };
        let is_met = goal.is_met_by(value);
        let mean_excess =
            excesses.iter().map(|&(excess, _)| excess.max(0.0)).sum::<f64>() / excesses.len().max(1) as f64;
        // Every job counts towards a mean.
        let counts_all = matches!(goal.measure, Measure::Time(_, Point::Mean)) && value.is_some();
        let offenders = excesses.iter().filter(|&&(excess, _)| !is_met && (counts_all || excess > 0.0));
        let tail = if counts_all { 0.0 } else { mean_excess };
        let shortfall = if is_met { 0.0 } else { excess.max(f64::EPSILON) + tail };
        (Self { value, is_met, excess, shortfall }, offenders.map(|&(_, index)| index).collect())
    }
}

/// `submit` is the job's own time, before the jobs that it depends on put it off.
fn excess_of(goal: &Goal, job: &JobResult, submit: Millis) -> Option<f64> {
    match goal.measure {
        Measure::Time(time, _) => {
            let never = (job.state == JobState::Stuck).then_some(NEVER);
            // One that at least starts is nearer its end.
            let never = never.map(|never| never - f64::from(time != Time::Wait && job.first_task_started.is_some()));
            time.of(job).map(|time| log_ratio(time, goal.limit)).or(never)
        }
        Measure::Late | Measure::Lateness => {
            let grace = if goal.measure == Measure::Lateness { goal.limit } else { 0 };
            let allowed = job.deadline?.saturating_add(grace).saturating_sub(submit);
            Some(job.finished.map_or(NEVER, |finished| log_ratio(finished.saturating_sub(submit), allowed)))
        }
        Measure::Preempted => Some((job.preempted.containers as f64).ln_1p()),
    }
}

fn log_ratio(time: Millis, limit: Millis) -> f64 {
    ((time as f64 + SECOND) / (limit as f64 + SECOND)).ln()
}
