//! The stages of one application: one run of each task, and what each stage waited for.

use std::collections::BTreeMap;

use super::events::{StageInfo, Task};
use crate::model::{Millis, Resources};
use crate::workload::limits::MAX_DURATION;
use crate::workload::{Stage, Tasks};

/// They take about 70 bytes each until their application has been read.
const MAX_TASKS: usize = 10_000_000;
/// A stage's tasks are grouped within so many runs in order of launch, and by durations within this ratio.
const RUNS: usize = 8;
const RATIO: f64 = 1.1;

#[derive(Default)]
pub(super) struct Stages {
    by_id: BTreeMap<u32, Seen>,
    tasks: usize,
}

#[derive(Default)]
struct Seen {
    /// When its first attempt was submitted, and with how many tasks.
    first_attempt: Option<(Millis, u32)>,
    /// The best run of each task: by partition, or in an old log by the stage's attempt and the index in that.
    runs: BTreeMap<(u32, u32), Run>,
}

#[derive(Clone, Copy)]
struct Run {
    outcome: Outcome,
    launched: Millis,
    finished: Millis,
}

/// Later ones tell more of how long the task takes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Outcome {
    Running,
    /// Or killed, or lost with its executor.
    Failed,
    Succeeded,
}

/// The stages in order of submission.
#[derive(Default)]
pub(super) struct Plan {
    pub(super) stages: Vec<Stage>,
    /// For each, how many stages had finished when it was submitted.
    pub(super) after: Vec<u32>,
    /// When each group of tasks began, and when the last task ended, since 1970.
    pub(super) starts: Vec<Millis>,
    pub(super) end: Option<Millis>,
}

impl Stages {
    pub(super) fn submit(&mut self, info: &StageInfo, now: Millis) -> Result<(), String> {
        let attempt = (info.submitted.0.unwrap_or(now), info.tasks);
        self.by_id.entry(info.id).or_default().first_attempt.get_or_insert(attempt);
        self.check_room()
    }

    /// Keeps the first run of a task that succeeded, or else the last that ended.
    pub(super) fn add(&mut self, task: &Task) -> Result<(), String> {
        let Some(launched) = task.info.launched.0 else { return Ok(()) };
        let outcome = match &task.end {
            None => Outcome::Running,
            Some(end) if end.reason == "Success" => Outcome::Succeeded,
            Some(_) => Outcome::Failed,
        };
        let run = Run { outcome, launched, finished: task.info.finished.0.unwrap_or(launched).max(launched) };
        let partition = task.info.partition.and_then(|partition| u32::try_from(partition).ok());
        let key = partition.map_or((task.stage_attempt, task.info.index), |partition| (0, partition));
        let kept = self.by_id.entry(task.stage).or_default().runs.entry(key).or_insert_with(|| {
            self.tasks += 1;
            run
        });
        if kept.outcome != Outcome::Succeeded && outcome >= kept.outcome.max(Outcome::Failed) {
            *kept = run;
        }
        self.check_room()
    }

    fn check_room(&self) -> Result<(), String> {
        if self.tasks + self.by_id.len() > MAX_TASKS {
            return Err(format!("this application has more than {MAX_TASKS} tasks and stages"));
        }
        Ok(())
    }

    /// The driver could submit stages from `ready` on. Tasks that have not ended run until `last`.
    pub(super) fn plan(self, ready: Millis, last: Millis, size: &Resources) -> Plan {
        let mut stages: Vec<_> = self.by_id.into_values().filter_map(|seen| seen.settle(last)).collect();
        stages.sort_by_key(|&(submitted, ..)| submitted);
        let mut ends: Vec<Millis> = stages.iter().map(|&(_, end, _)| end).collect();
        ends.sort_unstable();
        let mut plan = Plan { end: ends.last().copied(), ..Plan::default() };
        for (submitted, _, runs) in stages {
            let finished = ends.partition_point(|&end| end <= submitted);
            // The driver's own work between stages is kept. A wait for executors comes after the submission.
            let delay = submitted.saturating_sub(ends[..finished].last().copied().unwrap_or(ready)).min(MAX_DURATION);
            let groups = groups(&runs).map(|(launched, count, duration)| {
                plan.starts.push(launched);
                Tasks { delay, ..Tasks::new(count, size.clone(), duration.clamp(1, MAX_DURATION)) }
            });
            plan.stages.push(Stage { tasks: groups.collect() });
            plan.after.push(finished as u32);
        }
        plan
    }
}

impl Seen {
    /// Its submission, its end and its tasks in order of launch, unless it ran none.
    fn settle(self, last: Millis) -> Option<(Millis, Millis, Vec<Run>)> {
        let mut runs: Vec<Run> = self.runs.into_values().collect();
        // In an old log, what a later attempt computed again looks like further tasks.
        runs.sort_by_key(|run| (std::cmp::Reverse(run.outcome), run.launched));
        runs.truncate(self.first_attempt.map_or(usize::MAX, |(_, tasks)| tasks as usize));
        runs.iter_mut()
            .filter(|run| run.outcome == Outcome::Running)
            .for_each(|run| run.finished = last.max(run.launched));
        runs.sort_by_key(|run| run.launched);
        let submitted = self.first_attempt.map_or(runs.first()?.launched, |(time, _)| time);
        let end = runs.iter().map(|run| run.finished).max()?;
        Some((submitted, end.max(submitted + 1), runs))
    }
}

/// The first launch, the number and the mean duration of like tasks. That keeps their work, and the stragglers.
fn groups(runs: &[Run]) -> impl Iterator<Item = (Millis, u32, Millis)> {
    runs.chunks(runs.len().div_ceil(RUNS).max(1)).flat_map(|runs| {
        let mut by_length = BTreeMap::<i32, (Millis, u32, u128)>::new();
        for run in runs {
            let duration = run.finished - run.launched;
            let (_, count, sum) = by_length.entry(length_class(duration)).or_insert((run.launched, 0, 0));
            (*count, *sum) = (*count + 1, *sum + u128::from(duration));
        }
        let mean = |count: u32, sum: u128| ((sum + u128::from(count / 2)) / u128::from(count)) as Millis;
        let mut groups: Vec<_> =
            by_length.into_values().map(|(first, count, sum)| (first, count, mean(count, sum))).collect();
        groups.sort_unstable();
        groups
    })
}

/// Tasks of less than a tenth of a second are all alike to a scheduler.
fn length_class(duration: Millis) -> i32 {
    (duration.max(100) as f64).log(RATIO) as i32
}
