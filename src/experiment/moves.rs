//! The jobs that a candidate puts in another queue than the baseline does.

use std::collections::BTreeMap;

use super::judge::{Judge, Values};
use super::{Move, MovedJobs};
use crate::sim::{JobState, QueueResult, Results};

/// The moves under one seed, by the two queues, with the figures of their jobs before and after.
pub(super) type Moves = BTreeMap<(String, Option<String>), (MovedJobs, [Values; 2])>;

/// Both runs must be of the same jobs.
pub(super) fn find(runs: [&Results; 2], judge: &Judge) -> Moves {
    let mut by_queues = BTreeMap::<_, Vec<usize>>::new();
    for (job, (before, after)) in runs[0].jobs.iter().zip(&runs[1].jobs).enumerate() {
        let to = (after.attempts > 0).then_some(&after.queue);
        // One that waits for a stuck job has not been placed at all.
        if before.attempts > 0 && to.map_or(after.state == JobState::Rejected, |to| *to != before.queue) {
            by_queues.entry((&before.queue, to)).or_default().push(job);
        }
    }
    let describe = |((from, to), jobs): ((&String, Option<&String>), Vec<usize>)| {
        let values =
            |run: &Results| judge.values(&QueueResult::of(from, jobs.iter().map(|&job| run.jobs[job].clone())), run);
        let (from_to, first) = ((from.clone(), to.cloned()), runs[0].jobs[jobs[0]].name.clone());
        (from_to, (MovedJobs { from: from.clone(), to: to.cloned(), count: jobs.len(), first }, runs.map(values)))
    };
    by_queues.into_iter().map(describe).collect()
}

pub(super) fn over_seeds(seeds: &[&Moves], judge: &Judge) -> Vec<Move> {
    let mut largest = BTreeMap::new();
    for (queues, (jobs, _)) in seeds.iter().copied().flatten() {
        let known: &mut &MovedJobs = largest.entry(queues).or_insert(jobs);
        if jobs.count > known.count {
            *known = jobs;
        }
    }
    let judged = |(queues, jobs): (_, &MovedJobs)| {
        let pairs =
            seeds.iter().map(|moves| moves.get(queues).map_or([None; 2], |(_, values)| values.each_ref().map(Some)));
        Move { jobs: jobs.clone(), outcome: judge.group(&jobs.from, &Vec::from_iter(pairs)) }
    };
    largest.into_iter().map(judged).collect()
}
