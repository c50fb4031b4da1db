//! Where the time went that makes a run miss a goal.

use std::collections::{BTreeMap, BTreeSet};

use crate::config::names;
use crate::experiment::Goal;
use crate::experiment::goal::{Measure, Time};
use crate::explain::Cause;
use crate::model::Millis;
use crate::sim::{JobResult, JobState, Results, Wait};
use crate::workload::Workload;

/// Enough jobs to tell who held the room while they waited.
const MOST_MOMENTS: usize = 50;
/// The time that is charged for a job that never finishes.
const FOR_EVER: Millis = 1 << 32;

/// What cost the jobs of one leaf time.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::experiment) enum Loss {
    /// With the queue that sets the limit, or for a user's limit the user.
    Waiting(Cause, Option<String>),
    /// Preemption killed their containers.
    Kills,
    Rejection,
}

#[derive(Clone, Debug)]
pub(in crate::experiment) struct Blame {
    pub(in crate::experiment) leaf: String,
    pub(in crate::experiment) loss: Loss,
    /// Of all the time that is blamed for the goal.
    pub(in crate::experiment) part: f64,
    /// Times at which these jobs were short of containers.
    pub(super) moments: Vec<Millis>,
    pub(super) has_stuck: bool,
}

/// What these jobs lost, the costliest first.
pub(super) fn blame(goal: &Goal, mut jobs: BTreeSet<usize>, results: &Results, workload: &Workload) -> Vec<Blame> {
    let is_on_the_end = matches!(goal.measure, Measure::Late | Measure::Lateness | Measure::Time(Time::Finish, _));
    add_prerequisites(&mut jobs, results, workload, |job| is_on_the_end || job.attempts == 0);
    let mut sums = BTreeMap::<(&str, Loss), Blame>::new();
    for job in jobs.into_iter().map(|index| &results.jobs[index]) {
        for (loss, time, moment) in losses(goal, job).filter(|&(_, time, _)| time > 0) {
            let new = || Blame {
                leaf: names::qualified(&job.queue),
                loss: loss.clone(),
                part: 0.0,
                moments: Vec::new(),
                has_stuck: false,
            };
            let sum = sums.entry((&job.queue, loss.clone())).or_insert_with(new);
            sum.part += time as f64;
            sum.has_stuck |= job.state == JobState::Stuck;
            sum.moments.extend((sum.moments.len() < MOST_MOMENTS).then_some(moment.unwrap_or(results.simulated)));
        }
    }
    let mut blames: Vec<Blame> = sums.into_values().collect();
    let whole: f64 = blames.iter().map(|blame| blame.part).sum();
    blames.iter_mut().for_each(|blame| blame.part /= whole);
    blames.sort_by(|one, other| other.part.total_cmp(&one.part));
    blames
}

/// Each with its time and, unless the job is stuck, a moment in it.
fn losses<'a>(goal: &'a Goal, job: &'a JobResult) -> impl Iterator<Item = (Loss, Millis, Option<Millis>)> + 'a {
    let (before_start, after_start) = match goal.measure {
        Measure::Time(time, _) => (time != Time::Run || job.first_task_started.is_none(), time != Time::Wait),
        Measure::Late | Measure::Lateness => (true, true),
        Measure::Preempted => (false, false),
    };
    let waits = job.waits.iter().filter_map(move |wait @ &Wait { cause, waiting, pending, .. }| {
        let (waiting, pending) = (waiting * u64::from(before_start), pending * u64::from(after_start));
        let owner = if cause? == Cause::UserMaxApps { Some(job.user.clone()) } else { wait.queue.clone() };
        let start = job.first_task_started.filter(|_| job.state != JobState::Stuck);
        let moment =
            start.map(|start| if waiting > pending { start.saturating_sub(waiting / 2) } else { start + pending / 2 });
        Some((Loss::Waiting(cause?, owner), waiting.saturating_add(pending), moment))
    });
    // A job loses about that part of its run which its killed containers are of all.
    let wasted = job.preempted.memory_part_of(&job.used) * job.execution_time().unwrap_or(FOR_EVER) as f64;
    let kills = if goal.measure == Measure::Preempted {
        job.preempted.containers
    } else {
        wasted as u64 * u64::from(after_start)
    };
    waits.chain([
        (Loss::Kills, kills, None),
        (Loss::Rejection, FOR_EVER * u64::from(job.state == JobState::Rejected), None),
    ])
}

/// Adds, for each job that `is_held` and so on back, the job it depends on that ended last.
fn add_prerequisites(
    jobs: &mut BTreeSet<usize>,
    results: &Results,
    workload: &Workload,
    is_held: impl Fn(&JobResult) -> bool,
) {
    let mut open: Vec<usize> =
        jobs.iter().copied().filter(|&job| !workload.jobs[job].dependencies().is_empty()).collect();
    if open.is_empty() {
        return;
    }
    let end = |job: &usize| results.jobs[*job].finished.unwrap_or(Millis::MAX);
    let mut last_of_name = BTreeMap::<&str, usize>::new();
    for (index, job) in workload.jobs.iter().enumerate() {
        let last = last_of_name.entry(&job.name).or_insert(index);
        *last = std::cmp::max_by_key(*last, index, end);
    }
    while let Some(job) = open.pop() {
        let prerequisites =
            workload.jobs[job].dependencies().iter().filter_map(|name| last_of_name.get(&**name).copied());
        let last = prerequisites
            .max_by_key(end)
            .filter(|last| is_held(&results.jobs[job]) && end(last) > workload.jobs[job].submit);
        open.extend(last.filter(|&last| jobs.insert(last)));
    }
}
