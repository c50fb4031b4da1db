//! The times of a job that count from the start of the run.

use crate::formats::mentions::Mentions;
use crate::model::Millis;
use crate::workload::{Job, MasterModel};

/// A time after this many milliseconds, in 2001, is a date rather than an offset.
pub(super) const EARLIEST_DATE: Millis = 1_000_000_000_000;

/// By default the simulator puts this between a master's start-up and its first ask. A measured time has it already.
pub(super) const MASTER_LATENCY: Millis = 1_000;

/// Makes `first` time 0. A deadline or an end that is no date counts from there already.
pub(super) fn count_from(first: Millis, job: &mut Job) {
    let moved = |time: Millis| if time >= EARLIEST_DATE { time.saturating_sub(first) } else { time };
    job.submit -= first;
    job.move_deadline_and_end(moved);
}

/// The note on deadlines and ends that were probably meant to count from the submission.
pub(super) fn before_submission(jobs: &[Job]) -> Option<String> {
    let mut names = Mentions::default();
    for job in jobs {
        let has_ended =
            matches!(*job.master_model(), MasterModel::Service { until: Some(until) } if until <= job.submit);
        if has_ended || job.deadline().is_some_and(|deadline| deadline <= job.submit) {
            names.add(&job.name);
        }
    }
    names.note("deadline_s and until_s count from the start of the run, and have passed at the submission of")
}
