//! The best that any scheduler could do for a goal.

use std::collections::BTreeMap;

use super::Goal;
use super::goal::{Measure, Time};
use crate::model::Millis;
use crate::sim::Results;
use crate::workload::Workload;

/// The goal's figure if no job ever waited for a container.
pub(super) fn least(goal: &Goal, results: &Results, workload: &Workload) -> Option<u64> {
    if matches!(goal.measure, Measure::Preempted | Measure::Time(Time::Wait, _)) {
        return None;
    }
    let mut ideal = results.clone();
    // Jobs were submitted after all that they depend on, so in this order those have their ends.
    let mut order: Vec<usize> = (0..ideal.jobs.len()).filter(|&job| ideal.jobs[job].finished.is_some()).collect();
    order.sort_by_key(|&job| (ideal.jobs[job].submitted, ideal.jobs[job].finished));
    let mut ends = BTreeMap::<&str, Millis>::new();
    for index in order {
        let (job, row) = (&workload.jobs[index], &mut ideal.jobs[index]);
        let start =
            job.dependencies().iter().filter_map(|name| ends.get(&**name).copied()).fold(job.submit, Millis::max);
        let end = start.saturating_add(job.shortest_run());
        (row.submitted, row.first_task_started, row.finished) = (start, Some(start), Some(end));
        let last = ends.entry(&job.name).or_default();
        *last = end.max(*last);
    }
    goal.value(&ideal)
}
