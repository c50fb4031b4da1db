//! Turns an application's containers into the stages of a job, and chooses the master to run them.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use super::draws::Draws;
use super::life::{Held, Life, PROMPT, median};
use super::overheads::{HEARTBEAT, Measures};
use super::room::Room;
use super::waves::waves;
use crate::formats::trace::times::MASTER_LATENCY;
use crate::model::Millis;
use crate::workload::{MasterModel, Stage, Tasks, has_executors};

/// A task joins one of so many groups before it, if they are equal and began together.
const MAX_LOOK_BACK: usize = 100;

/// What a job does between its master's start-up and its finish.
#[derive(Default)]
pub(super) struct Work {
    pub(super) model: MasterModel,
    pub(super) stages: Vec<Stage>,
    /// When each group of tasks began, on the cluster's clock.
    pub(super) starts: Vec<Millis>,
    /// When the last ended.
    pub(super) done: Millis,
    /// Whether the time of an earlier attempt is left out.
    pub(super) lacks_attempt: bool,
}

pub(super) struct Stager<'a> {
    pub(super) life: &'a Life<'a>,
    pub(super) queue: &'a str,
    pub(super) room: &'a Room,
    pub(super) measures: Measures,
    /// From an ask until the first sign of it, if it need not wait.
    pub(super) unseen: Millis,
}

impl Work {
    /// Adds a task to the last stage. The simulator ends it at a heartbeat, so it is rounded to the nearest.
    fn add(&mut self, held: &Held, start: Millis, time: Millis, launch: Millis, delay: Millis) {
        let Some(stage) = self.stages.last_mut() else { return };
        let duration = ((time + HEARTBEAT / 2) / HEARTBEAT * HEARTBEAT).saturating_sub(launch).max(1);
        let groups = stage.tasks.iter_mut().rev().zip(self.starts.iter().rev()).take(MAX_LOOK_BACK);
        let mut close = groups.take_while(|(_, other)| other.abs_diff(start) <= HEARTBEAT);
        match close.find(|(group, _)| (group.duration, &group.size) == (duration, &held.size)) {
            Some((group, _)) => group.count += 1,
            None => {
                stage.tasks.push(Tasks { delay, ..Tasks::new(1, held.size.clone(), duration) });
                self.starts.push(start);
            }
        }
        self.done = self.done.max(held.ended);
    }
}

impl Stager<'_> {
    pub(super) fn work(&self, draws: &mut Draws) -> Work {
        let kind = self.life.application_type().to_ascii_uppercase();
        let work = match kind.as_str() {
            "MAPREDUCE" => self.map_reduce(true, draws),
            "" => self.map_reduce(false, draws),
            _ => None,
        };
        let mut work = work.unwrap_or_else(|| self.replay(has_executors(&kind), draws));
        work.stages.iter_mut().for_each(|stage| stage.tasks.shrink_to_fit());
        work.stages.shrink_to_fit();
        work
    }

    /// Each wave is a stage, which follows the last of the job's own tasks to end before there was a sign of it.
    fn replay(&self, keeps_progress: bool, draws: &mut Draws) -> Work {
        let life = self.life;
        // The simulation decides for itself whether a master is lost. One that failed will fail again.
        let lost = life.masters.iter().rev().skip(1).find(|master| master.is_lost && !life.keeps_containers);
        let last_lost = lost.map(|master| master.attempt);
        let containers: Vec<&Held> = life.tasks.iter().filter(|task| Some(task.attempt) > last_lost).collect();
        let first_master = life.masters.iter().find(|master| Some(master.attempt) > last_lost);
        let attempt = first_master.or(containers.first().copied()).map(|held| held.attempt);
        let registered = attempt.and_then(|attempt| life.application.registered(attempt));
        let launch = self.measures.overheads().launch;

        let mut cause = match (registered, first_master) {
            (Some(registered), _) => registered + self.measures.first_ask(),
            (None, Some(master)) if !life.gaps.start => {
                master.granted + self.measures.overheads().startup + MASTER_LATENCY
            }
            (None, _) => life.submitted,
        };
        let mut work = Work { done: cause, lacks_attempt: lost.is_some(), ..Work::default() };
        let (mut after, mut finished, mut ends) = (Vec::new(), 0, BinaryHeap::new());
        // The wait of the wave before, and how much waiting there has been since the cause.
        let (mut wait, mut waited): (Range<Millis>, Millis) = (0..0, 0);
        for wave in waves(&containers, life, self.queue, self.room) {
            while let Some(&Reverse(end)) = ends.peek().filter(|&&Reverse(end)| end <= wave.first_sign) {
                ends.pop();
                (finished, cause, waited) = (finished + 1, cause.max(end), 0);
            }
            waited += wait.end.saturating_sub(wait.start.max(cause));
            let wanted = wave.wanted(cause, self.unseen);
            let delay = (wanted - cause).saturating_sub(waited);
            wait = if wave.last_grant > wanted + PROMPT { wanted..wave.last_grant } else { 0..0 };
            after.push(finished);
            work.stages.push(Stage::default());
            for task in &wave.tasks {
                let kept = if keeps_progress { task.lost_time } else { 0 };
                let start = task.held.granted.saturating_sub(kept);
                work.add(task.held, start, draws.near(task.held.ended - start), launch, delay);
                ends.push(Reverse(task.held.ended));
            }
        }
        Work { model: MasterModel::Replay { after, keeps_progress }, ..work }
    }

    /// `None` if it has no task, or if its type is not known and its containers do not show it.
    fn map_reduce(&self, is_known: bool, draws: &mut Draws) -> Option<Work> {
        let life = self.life;
        let attempt = life.tasks.last()?.attempt;
        let (last, earlier): (Vec<&Held>, Vec<&Held>) = life.tasks.iter().partition(|task| task.attempt == attempt);
        // A new attempt recovers the tasks that had finished.
        let mut tasks: Vec<(&Held, bool)> =
            earlier.into_iter().filter(|task| !task.is_lost).map(|task| (task, false)).collect();
        let first_end = life.tasks.iter().filter(|task| !task.is_lost).map(|task| task.ended).min().unwrap_or(life.end);
        for (index, wave) in waves(&last, life, self.queue, self.room).iter().enumerate() {
            tasks.extend(wave.tasks.iter().map(|task| (task.held, index > 0 && wave.first_sign >= first_end)));
        }
        tasks.sort_by_key(|(task, _)| (task.ended, task.granted));

        let map_size = &tasks.first()?.0.size;
        let (mut maps, mut reduces): (Vec<&Held>, Vec<&Held>) =
            tasks.iter().map(|&(task, _)| task).partition(|task| task.size == *map_size);
        let maps_end = |maps: &[&Held]| maps.iter().map(|map| map.ended).max().unwrap_or(0);
        if !is_known {
            let is_like_it = |reduce: &&Held| reduce.size == reduces[0].size && reduce.first_sign >= first_end;
            reduces.last().filter(|last| last.ended > maps_end(&maps) && reduces.iter().all(is_like_it))?;
        } else if reduces.is_empty() {
            reduces = maps.split_off(maps.len() - reduces_of_one_size(&tasks, first_end));
        }
        let maps_end = maps_end(&maps);
        // Those were given up to make room for maps.
        reduces.retain(|reduce| reduce.ended >= maps_end);
        [&mut maps, &mut reduces].into_iter().for_each(|tasks| tasks.sort_by_key(|task| task.granted));

        let launch = self.measures.overheads().launch;
        let mut work =
            Work { model: self.slow_start(&maps, &reduces), stages: vec![Stage::default()], ..Work::default() };
        work.lacks_attempt = life.masters.len() > 1;
        maps.iter().for_each(|map| work.add(map, map.granted, draws.near(map.ended - map.granted), launch, 0));
        work.stages.extend((!reduces.is_empty()).then(Stage::default));
        for reduce in reduces {
            // Until the last map ends, a reduce only waits.
            let start = reduce.granted.max(maps_end.saturating_sub(launch));
            work.add(reduce, start, draws.near(reduce.ended - start), launch, 0);
        }
        Some(work)
    }

    /// Hadoop's default, unless the first reduce was not asked for when every map had a container and there was room.
    fn slow_start(&self, maps: &[&Held], reduces: &[&Held]) -> MasterModel {
        let first = reduces.iter().min_by_key(|reduce| reduce.first_sign);
        let unused =
            first.zip(maps.last()).and_then(|(first, last)| self.room.last_before(self.queue, first, last.granted));
        match maps.iter().filter(|map| Some(map.ended + PROMPT) <= unused).count() {
            0 => MasterModel::MAP_REDUCE,
            finished => MasterModel::MapReduce { slow_start: ((finished as f64 + 0.5) / maps.len() as f64).min(1.0) },
        }
    }
}

/// How many of the last tasks to end are reduces, where the size does not tell. Those come in a late wave, or are held
/// far longer than a map, from a time when some maps had ended and others had yet to start.
fn reduces_of_one_size(by_end: &[(&Held, bool)], first_end: Millis) -> usize {
    let usual = median(by_end.iter().map(|(task, _)| task.ended - task.granted).collect()).unwrap_or(0);
    let is_long = |task: &Held| task.ended - task.granted > usual + usual / 2;
    let last_map = by_end.iter().filter(|(task, _)| !is_long(task)).map(|(task, _)| task.granted).max().unwrap_or(0);
    let is_early = |task: &Held| is_long(task) && task.first_sign >= first_end && task.granted < last_map;
    by_end.iter().skip(1).rev().take_while(|&&(task, is_late)| is_late || is_early(task)).count()
}
