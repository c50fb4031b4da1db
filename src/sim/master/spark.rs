//! A Spark driver under dynamic allocation. The number of executors follows Spark's `ExecutorAllocationManager`.

use std::collections::{BTreeMap, BTreeSet};

use super::pool::Pool;
use super::sizes::how_many_fit;
use super::{ApplicationMaster, MasterEvent, Turn};
use crate::model::{Ask, Millis, Resources};
use crate::workload::{Spark, Tasks};

/// `YarnAllocator` asks for executors at this priority.
const PRIORITY: i32 = 1;
/// `spark.scheduler.maxRegisteredResourcesWaitingTime`.
const WAIT_FOR_INITIAL: Millis = 30_000;

#[derive(Clone, Debug, Default)]
struct Executor {
    /// What its tasks leave of its container. Memory does not count.
    free: Resources,
    /// The tasks that run, by their end and their group.
    tasks: BTreeMap<(Millis, usize), u32>,
    /// `None` while it is being launched or runs a task.
    idle_since: Option<Millis>,
}

/// Executors are known by the numbers of their containers.
#[derive(Clone, Debug)]
pub(super) struct Driver {
    settings: Spark,
    /// For each stage that has begun, how many of its tasks have not finished.
    unfinished: Vec<u32>,
    finished_stages: usize,
    /// The stage of each group of tasks that has begun, and its index there. A group is known by its place here.
    groups: Vec<(usize, usize)>,
    /// Whether any task has been submitted.
    has_submitted: bool,
    /// When the driver stops, once all its stages have finished.
    end: Option<Millis>,
    /// The most of each resource that a task of the running stages needs.
    widest: Resources,
    /// The size of an executor, which is less than was asked for once the scheduler has cut one down.
    size: Resources,
    /// The groups whose delay has not passed, by its end.
    delayed: BTreeSet<(Millis, usize)>,
    pending: Pool,
    /// Those of the tasks that are pending or run.
    vcores_wanted: u128,
    executors: BTreeMap<u32, Executor>,
    /// When an executor is launched or ends a task.
    agenda: BTreeSet<(Millis, u32)>,
    /// The launched executors that may have room for the next task.
    with_room: BTreeSet<u32>,
    /// By `idle_since`.
    idle: BTreeSet<(Millis, u32)>,
    /// The latest timer set for one of those.
    idle_timer: Millis,
    /// How many executors it wants, and by how many the next round raises that.
    target: u32,
    to_add: u32,
    /// Until then, or until it has them, it keeps asking for its initial executors.
    initial_until: Millis,
    /// `None` while no task waits.
    next_round: Option<Millis>,
    /// How many executors the scheduler has yet to grant.
    asked: u32,
}

impl Driver {
    pub(super) fn new(settings: Spark) -> Self {
        Self {
            size: settings.executor.clone(),
            settings,
            unfinished: Vec::new(),
            finished_stages: 0,
            groups: Vec::new(),
            has_submitted: false,
            end: None,
            widest: Resources::ZERO,
            delayed: BTreeSet::new(),
            pending: Pool::default(),
            vcores_wanted: 0,
            executors: BTreeMap::new(),
            agenda: BTreeSet::new(),
            with_room: BTreeSet::new(),
            idle: BTreeSet::new(),
            idle_timer: 0,
            target: 0,
            to_add: 1,
            initial_until: 0,
            next_round: None,
            asked: 0,
        }
    }

    fn take_turn(&mut self, turn: &mut Turn<'_>) {
        while let Some(&(time, number)) = self.agenda.first().filter(|(time, _)| *time <= turn.now()) {
            self.agenda.pop_first();
            self.finish_tasks(number, time, turn);
        }
        self.begin_stages(turn);
        if self.end.is_some_and(|end| end <= turn.now()) {
            return turn.finish();
        }
        while let Some(&(_, group)) = self.delayed.first().filter(|(time, _)| *time <= turn.now()) {
            self.delayed.pop_first();
            let tasks = tasks_of(&self.groups, group, turn);
            self.has_submitted = true;
            self.pending.push(group, tasks.count);
            self.vcores_wanted += vcores(tasks, tasks.count);
        }
        self.start_tasks(turn);
        self.update_target(turn);
        self.release_idle(turn);
        let wanted = self.target.saturating_sub(self.executors.len() as u32);
        if std::mem::replace(&mut self.asked, wanted) != wanted {
            turn.ask(Ask::new(self.settings.executor.clone()).priority(PRIORITY).count(wanted));
        }
    }

    fn begin_stages(&mut self, turn: &mut Turn<'_>) {
        let (stages, now) = (&turn.job().stages, turn.now());
        while let number = self.unfinished.len()
            && let Some(stage) = stages.get(number)
            && self.settings.finished_before(number) <= self.finished_stages
        {
            let others = if self.finished_stages == number { Resources::ZERO } else { self.widest.clone() };
            self.widest = stage.tasks.iter().fold(others, |widest, tasks| widest.max(&needs(tasks)));
            for (index, tasks) in stage.tasks.iter().enumerate().filter(|(_, tasks)| tasks.count > 0) {
                self.delayed.insert((now + tasks.delay, self.groups.len()));
                self.groups.push((number, index));
                if tasks.delay > 0 {
                    turn.wake_at(now + tasks.delay);
                }
            }
            self.unfinished.push(stage.tasks.iter().map(|tasks| tasks.count).sum());
            self.finished_stages += usize::from(self.unfinished[number] == 0);
        }
        if self.finished_stages == stages.len() && self.end.is_none() {
            self.end = Some(now + self.settings.idle_at_end);
            self.wake_for_delays(turn);
        }
    }

    fn wake_for_delays(&self, turn: &mut Turn<'_>) {
        let (now, times) = (turn.now(), self.delayed.iter().map(|&(time, _)| time).chain(self.end));
        times.filter(|&time| time > now).for_each(|time| turn.wake_at(time));
    }

    /// An executor has been launched, or some of its tasks end.
    fn finish_tasks(&mut self, number: u32, time: Millis, turn: &mut Turn<'_>) {
        let Some(executor) = self.executors.get_mut(&number) else { return };
        while let Some(entry) = executor.tasks.first_entry().filter(|entry| entry.key().0 <= time) {
            let ((_, group), count) = entry.remove_entry();
            let (tasks, unfinished) = (tasks_of(&self.groups, group, turn), &mut self.unfinished[self.groups[group].0]);
            executor.free += &needs(tasks).times(count);
            self.vcores_wanted -= vcores(tasks, count);
            *unfinished -= count;
            self.finished_stages += usize::from(*unfinished == 0);
            turn.complete(tasks.work_of_one().saturating_mul(count.into()));
        }
        self.with_room.insert(number);
        if executor.tasks.is_empty() {
            executor.idle_since = Some(time);
            self.idle.insert((time, number));
        }
    }

    fn start_tasks(&mut self, turn: &mut Turn<'_>) {
        while let Some(&number) = self.with_room.first()
            && let Some(executor) = self.executors.get_mut(&number)
            && let Some(group) = self.pending.first()
        {
            let tasks = tasks_of(&self.groups, group, turn);
            // A task runs even in an executor that lacks a custom resource that it needs, alone.
            let room = how_many_fit(&needs(tasks), &executor.free).max(executor.tasks.is_empty().into());
            if room == 0 {
                self.with_room.remove(&number);
                continue;
            }
            let (count, end) = (self.pending.take(room), turn.now() + tasks.duration.max(1));
            *executor.tasks.entry((end, group)).or_default() += count;
            executor.free -= &needs(tasks).times(count);
            if let Some(since) = executor.idle_since.take() {
                self.idle.remove(&(since, number));
            }
            self.agenda.insert((end, number));
            turn.wake_at(end);
        }
    }

    /// `updateAndSyncNumExecutorsTarget`.
    fn update_target(&mut self, turn: &mut Turn<'_>) {
        let Spark { min_executors, max_executors, backlog_timeout, .. } = self.settings;
        let usable = u128::from(how_many_fit(&self.widest, &self.size).max(1)) * self.widest.vcores().max(1) as u128;
        let needed = self.vcores_wanted.div_ceil(usable).clamp(min_executors.into(), max_executors.into()) as u32;
        if self.executors.len() >= self.target as usize {
            self.initial_until = 0;
        }
        // Spark also keeps its initial executors until the first stage is submitted.
        let is_initializing = turn.now() < self.initial_until || !self.has_submitted;
        if needed < self.target && !is_initializing {
            (self.target, self.to_add) = (needed, 1);
        } else if self.pending.len() > 0 && self.next_round.is_some_and(|time| time <= turn.now()) {
            let raised = self.target.max(self.executors.len() as u32).saturating_add(self.to_add).min(needed);
            self.to_add = if raised - self.target == self.to_add { self.to_add.saturating_mul(2) } else { 1 };
            (self.target, self.next_round) = (raised, None);
        }
        if self.pending.len() == 0 || self.target >= needed {
            (self.next_round, self.to_add) = (None, 1);
        } else if self.next_round.is_none() {
            let time = turn.now().saturating_add(backlog_timeout);
            self.next_round = Some(time);
            turn.wake_at(time);
        }
    }

    /// `removeExecutors`. The target is never below the minimum.
    fn release_idle(&mut self, turn: &mut Turn<'_>) {
        while let Some(&(since, number)) = self.idle.first().filter(|_| self.executors.len() > self.target as usize) {
            let due = since.saturating_add(self.settings.idle_timeout);
            if due > turn.now() {
                if std::mem::replace(&mut self.idle_timer, due) != due {
                    turn.wake_at(due);
                }
                return;
            }
            self.remove(number);
            turn.release(number);
        }
    }

    /// Only the tasks that run in it are lost.
    fn remove(&mut self, number: u32) {
        let Some(Executor { tasks, idle_since, .. }) = self.executors.remove(&number) else { return };
        tasks.into_iter().for_each(|((_, group), count)| self.pending.push(group, count));
        self.with_room.remove(&number);
        if let Some(since) = idle_since {
            self.idle.remove(&(since, number));
        }
    }
}

fn tasks_of<'a>(groups: &[(usize, usize)], group: usize, turn: &Turn<'a>) -> &'a Tasks {
    let (stage, index) = groups[group];
    &turn.job().stages[stage].tasks[index]
}

/// What one task takes of an executor. As in Spark, that is at least a core, and no memory.
fn needs(tasks: &Tasks) -> Resources {
    tasks.size.clone().with(Resources::MEMORY, 0).with(Resources::VCORES, tasks.size.vcores().max(1))
}

fn vcores(tasks: &Tasks, count: u32) -> u128 {
    needs(tasks).vcores() as u128 * u128::from(count)
}

impl ApplicationMaster for Driver {
    fn handle(&mut self, event: MasterEvent<'_>, turn: &mut Turn<'_>) {
        match event {
            MasterEvent::Started => {
                let Spark { min_executors, initial_executors, max_executors, .. } = self.settings;
                self.target = initial_executors.clamp(min_executors, max_executors);
                if self.target > min_executors {
                    self.initial_until = turn.now() + WAIT_FOR_INITIAL;
                    turn.wake_at(self.initial_until);
                }
                self.wake_for_delays(turn);
                self.take_turn(turn);
            }
            MasterEvent::Timer => self.take_turn(turn),
            MasterEvent::Granted(container) => {
                let launched = turn.now() + turn.job().overheads().launch;
                self.asked -= 1;
                self.size = self.settings.executor.min(&container.size);
                self.executors.insert(container.number, Executor { free: self.size.clone(), ..Executor::default() });
                self.agenda.insert((launched, container.number));
                turn.wake_at(launched);
            }
            MasterEvent::Killed { container, .. } => {
                self.remove(container.number);
                turn.wake_at(turn.next_heartbeat());
            }
            MasterEvent::AttemptFailed => {
                while let Some(&number) = self.executors.keys().next() {
                    self.remove(number);
                }
                self.agenda.clear();
                (self.to_add, self.next_round, self.asked, self.idle_timer) = (1, None, 0, 0);
            }
            MasterEvent::Marked(_) | MasterEvent::Finished { .. } => {}
        }
    }

    fn fork(&self) -> Box<dyn ApplicationMaster> {
        Box::new(self.clone())
    }

    fn progress(&self) -> Option<String> {
        Some(format!("to run stage {}", self.unfinished.len()))
    }
}
