//! Finds the time from which a reply is complete.
//!
//! The ResourceManager keeps only the applications that finished last. One that has run for a month then
//! stands alone in a month that looks idle. The ids, which count up, show what is missing.

use crate::formats::trace::merge::application;
use crate::workload::{Job, Workload};

/// Fewer ids than this, missing or listed, may be the chance of a filter such as `?queue=`.
const LEAST_IDS: u64 = 50;

/// Has the workload begin where the reply is complete, with what ran then running. Its times still count from 1970.
pub(super) fn leave_out(workload: &mut Workload) {
    let jobs = &workload.jobs;
    let finish = |job: &Job| Some(job.submit + job.observed()?.turnaround_time?);
    // Whatever was submitted after this is still kept.
    let Some(first_finish) = jobs.iter().filter_map(finish).min() else { return };
    let mut first = jobs.partition_point(|job| job.submit <= first_finish).saturating_sub(1);
    while first > 0 && missing_between(&jobs[first - 1], &jobs[first]) == 0 {
        first -= 1;
    }
    let missing = |jobs: &[Job]| jobs.windows(2).map(|pair| missing_between(&pair[0], &pair[1])).sum::<u64>();
    let (missing_before, listed_after) = (missing(&jobs[..=first]), (jobs.len() - first) as u64);
    let missing_for_each = missing(&jobs[first..]) as f64 / listed_after as f64;
    if missing_before.min(listed_after) < LEAST_IDS || missing_before as f64 <= 10.0 * missing_for_each * first as f64 {
        return;
    }
    let (from, name) = (jobs[first].submit, jobs[first].name.clone());
    workload.cut(from, None);
    workload.jobs.iter_mut().for_each(|job| job.submit += from);
    workload.notes.push(format!(
        "at least {missing_before} applications from before {name} are not listed (the ResourceManager keeps only \
         yarn.resourcemanager.max-completed-applications), so the replay begins there, and older ones ({first}) are \
         taken up as they stood then"
    ));
}

/// How many ids lie between two. After a restart the numbers begin again at 1.
fn missing_between(earlier: &Job, later: &Job) -> u64 {
    fn id(job: &Job) -> Option<(&str, u64)> {
        let (cluster, number) = application(job)?.split_once('_')?;
        Some((cluster, number.parse().ok()?))
    }
    let Some(((old_cluster, old), (cluster, number))) = id(earlier).zip(id(later)) else { return 0 };
    number.saturating_sub(if cluster == old_cluster { old } else { 0 }).saturating_sub(1)
}
