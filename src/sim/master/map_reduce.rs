//! MapReduce's master. When it asks for reduces and gives them up follows Hadoop's `RMContainerAllocator`.

use std::collections::BTreeMap;

use super::books::StageBooks;
use super::pool::Pool;
use super::sizes::{how_many_cover, how_many_fit};
use super::{ApplicationMaster, MasterEvent, Turn};
use crate::model::{Ask, Millis, Resources};
use crate::workload::shape::Phase;
use crate::workload::{Job, Tasks};

/// `yarn.app.mapreduce.am.job.reduce.rampup.limit`, and `.preemption.limit` too.
const MOST_FOR_REDUCES: f64 = 0.5;
/// `mapreduce.job.reducer.unconditional-preempt.delay.sec`.
const LONGEST_HANG: Millis = 300_000;

#[derive(Clone, Debug)]
pub(super) struct MapReduce {
    slow_start: f64,
    /// At MapReduce's own priority.
    maps: Vec<Tasks>,
    map_size: Resources,
    map_count: u32,
    books: StageBooks,
    running_maps: u32,
    /// Since when maps have waited with none running.
    hanging_since: Option<Millis>,
    reduce_size: Resources,
    /// The reduces that have no container, of which `asked` are asked for.
    pending: Pool,
    asked: u32,
    /// The group of the reduce in each container. They run once the maps have finished.
    reduces: BTreeMap<u32, usize>,
    next_turn: Millis,
}

impl MapReduce {
    pub(super) fn new(job: &Job, slow_start: f64) -> Self {
        let [maps, reduces] = [0, 1].map(|stage| job.stages.get(stage).map_or(&[][..], |stage| &stage.tasks));
        let largest = |stage: &[Tasks]| stage.iter().fold(Resources::ZERO, |largest, tasks| largest.max(&tasks.size));
        let maps: Vec<Tasks> =
            maps.iter().map(|tasks| Tasks { priority: Phase::Map.priority(), ..tasks.clone() }).collect();
        let mut pending = Pool::default();
        reduces.iter().enumerate().for_each(|(group, tasks)| pending.push(group, tasks.count));
        let books = StageBooks::new(&maps, 0);
        Self {
            slow_start,
            map_size: largest(&maps),
            map_count: books.unfinished(),
            books,
            maps,
            running_maps: 0,
            hanging_since: None,
            reduce_size: largest(reduces),
            pending,
            asked: 0,
            reduces: BTreeMap::new(),
            next_turn: 0,
        }
    }

    fn is_done(&self) -> bool {
        self.books.is_finished() && self.pending.len() == 0 && self.reduces.is_empty()
    }

    fn take_turn(&mut self, turn: &mut Turn<'_>) {
        if self.is_done() {
            return turn.finish();
        }
        self.books.ask_for_due(&self.maps, turn);
        let is_hanging = self.running_maps == 0 && !self.books.is_finished();
        let wanted = if is_hanging { self.make_room_for_maps(turn) } else { self.reduces_to_ask_for(turn) };
        if std::mem::replace(&mut self.asked, wanted) != wanted {
            turn.ask(Ask::new(self.reduce_size.clone()).priority(Phase::Reduce.priority()).count(wanted));
        }
    }

    /// `scheduleReduces`.
    fn reduces_to_ask_for(&self, turn: &Turn<'_>) -> u32 {
        let (total, unfinished) = (f64::from(self.map_count), f64::from(self.books.unfinished()));
        if total - unfinished < (self.slow_start * total).ceil() {
            return 0;
        }
        if self.books.unfinished() == self.running_maps {
            return self.pending.len();
        }
        let limit = self.limit(turn);
        let mut for_reduces = part_of(&limit, (1.0 - unfinished / total).min(MOST_FOR_REDUCES));
        if how_many_fit(&self.map_size, &(&limit - &for_reduces)) >= self.books.unfinished() {
            for_reduces = &limit - &self.map_size.times(self.books.unfinished());
        }
        let count = how_many_fit(&self.reduce_size, &for_reduces);
        count.saturating_sub(self.reduces.len() as u32).min(self.pending.len())
    }

    /// `preemptReducesIfNeeded`, while maps wait and none runs. Returns how many reduces to ask for.
    fn make_room_for_maps(&mut self, turn: &mut Turn<'_>) -> u32 {
        if self.asked == 0 && self.reduces.is_empty() {
            return 0;
        }
        let give_up_at = *self.hanging_since.get_or_insert(turn.now()) + LONGEST_HANG;
        let room = &turn.headroom() - &self.reduce_size.times(self.asked);
        if how_many_fit(&self.map_size, &room) > 0 && turn.now() < give_up_at {
            turn.wake_at(give_up_at);
            return self.asked;
        }
        let to_free = |amount: &Resources| how_many_cover(&self.reduce_size, amount);
        let most = to_free(&part_of(&self.limit(turn), MOST_FOR_REDUCES)).max(to_free(&self.map_size));
        for _ in 0..most.min(to_free(&self.map_size.times(self.books.unfinished()))).max(1) {
            let Some((newest, group)) = self.reduces.pop_last() else { break };
            turn.release(newest);
            self.pending.push(group, 1);
        }
        self.plan_turn(turn);
        0
    }

    /// `getResourceLimit`: what its tasks hold, and could still get.
    fn limit(&self, turn: &Turn<'_>) -> Resources {
        let held = &self.map_size.times(self.running_maps) + &self.reduce_size.times(self.reduces.len() as u32);
        &held + &turn.headroom()
    }

    fn run_reduce(container: u32, group: usize, turn: &mut Turn<'_>) {
        turn.run(container, turn.job().stages[1].tasks[group].duration, group as u64);
    }

    /// One turn serves all that happens until then.
    fn plan_turn(&mut self, turn: &mut Turn<'_>) {
        if self.next_turn <= turn.now() {
            self.next_turn = turn.next_heartbeat();
            turn.wake_at(self.next_turn);
        }
    }
}

fn part_of(whole: &Resources, part: f64) -> Resources {
    whole.map(|amount| (amount as f64 * part) as i64)
}

impl ApplicationMaster for MapReduce {
    fn handle(&mut self, event: MasterEvent<'_>, turn: &mut Turn<'_>) {
        match event {
            MasterEvent::Started | MasterEvent::Timer => return self.take_turn(turn),
            MasterEvent::Granted(container) if container.request.priority == Phase::Map.priority() => {
                self.books.run_task(container, turn);
                (self.running_maps, self.hanging_since) = (self.running_maps + 1, None);
            }
            MasterEvent::Granted(container) if let Some(group) = self.pending.first() => {
                self.asked -= self.pending.take(1);
                self.reduces.insert(container.number, group);
                if self.books.is_finished() {
                    Self::run_reduce(container.number, group, turn);
                }
            }
            MasterEvent::Finished { container, .. } if let Some(group) = self.reduces.remove(&container) => {
                turn.complete(turn.job().stages[1].tasks[group].work_of_one());
            }
            MasterEvent::Finished { task, .. } => {
                self.books.finish_task(task, turn);
                self.running_maps -= 1;
                if self.books.is_finished() {
                    self.reduces.iter().for_each(|(&container, &group)| Self::run_reduce(container, group, turn));
                }
            }
            MasterEvent::Killed { container, .. } if let Some(group) = self.reduces.remove(&container.number) => {
                self.pending.push(group, 1);
            }
            MasterEvent::Killed { task: Some(task), .. } => {
                self.books.retry(task, turn);
                self.running_maps -= 1;
            }
            MasterEvent::AttemptFailed => {
                self.books.close();
                std::mem::take(&mut self.reduces).into_values().for_each(|group| self.pending.push(group, 1));
                (self.running_maps, self.asked, self.hanging_since, self.next_turn) = (0, 0, None, 0);
                return;
            }
            _ => return,
        }
        // Tasks tell their master when they end, so the finish waits for no heartbeat.
        if self.is_done() { turn.finish() } else { self.plan_turn(turn) }
    }

    fn fork(&self) -> Box<dyn ApplicationMaster> {
        Box::new(self.clone())
    }

    fn progress(&self) -> Option<String> {
        Some(if self.books.is_finished() { "for its reduces" } else { "before its maps can finish" }.to_owned())
    }
}
