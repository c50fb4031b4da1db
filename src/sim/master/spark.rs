//! A Spark driver under dynamic allocation. The number of executors follows Spark's `ExecutorAllocationManager`.

use std::collections::{BTreeMap, BTreeSet};

use super::pool::Pool;
use super::{ApplicationMaster, MasterEvent, Turn};
use crate::model::{Ask, Millis};
use crate::workload::{Spark, Tasks};

/// `YarnAllocator` asks for executors at this priority.
const PRIORITY: i32 = 1;

#[derive(Clone, Debug, Default)]
struct Executor {
    /// How many tasks run in it.
    busy: u32,
    /// The tasks that run, by their end and their group.
    tasks: BTreeMap<(Millis, usize), u32>,
    /// `None` while it is being launched or runs a task.
    idle_since: Option<Millis>,
}

/// Executors are known by the numbers of their containers.
#[derive(Clone, Debug)]
pub(super) struct Driver {
    settings: Spark,
    /// How many stages have begun. The tasks below are of the last of them.
    begun: usize,
    /// How many tasks of this stage an executor runs at once.
    slots: u32,
    /// The groups whose delay has not passed, by its end.
    delayed: BTreeSet<(Millis, usize)>,
    pending: Pool,
    running: u32,
    executors: BTreeMap<u32, Executor>,
    /// When an executor is launched or ends a task.
    agenda: BTreeSet<(Millis, u32)>,
    /// The launched executors that have a free slot.
    with_room: BTreeSet<u32>,
    /// By `idle_since`.
    idle: BTreeSet<(Millis, u32)>,
    /// The latest timer set for one of those.
    idle_timer: Millis,
    /// How many executors it wants, and by how many the next round raises that.
    target: u32,
    to_add: u32,
    /// `None` while no task waits.
    next_round: Option<Millis>,
    /// How many executors the scheduler has yet to grant.
    asked: u32,
}

impl Driver {
    pub(super) fn new(settings: Spark) -> Self {
        Self {
            settings,
            begun: 0,
            slots: 1,
            delayed: BTreeSet::new(),
            pending: Pool::default(),
            running: 0,
            executors: BTreeMap::new(),
            agenda: BTreeSet::new(),
            with_room: BTreeSet::new(),
            idle: BTreeSet::new(),
            idle_timer: 0,
            target: 0,
            to_add: 1,
            next_round: None,
            asked: 0,
        }
    }

    fn take_turn(&mut self, turn: &mut Turn<'_>) {
        while let Some(&(time, number)) = self.agenda.first().filter(|(time, _)| *time <= turn.now()) {
            self.agenda.pop_first();
            self.finish_tasks(number, time, turn);
        }
        while self.delayed.is_empty() && self.pending.len() + self.running == 0 {
            let Some(stage) = turn.job().stages.get(self.begun) else { return turn.finish() };
            self.begin_stage(&stage.tasks, turn);
        }
        while let Some(&(_, group)) = self.delayed.first().filter(|(time, _)| *time <= turn.now()) {
            self.delayed.pop_first();
            self.pending.push(group, self.tasks(group, turn).count);
        }
        self.start_tasks(turn);
        self.update_target(turn);
        self.release_idle(turn);
        let wanted = self.target.saturating_sub(self.executors.len() as u32);
        if std::mem::replace(&mut self.asked, wanted) != wanted {
            turn.ask(Ask::new(self.settings.executor.clone()).priority(PRIORITY).count(wanted));
        }
    }

    fn tasks<'a>(&self, group: usize, turn: &Turn<'a>) -> &'a Tasks {
        &turn.job().stages[self.begun - 1].tasks[group]
    }

    fn begin_stage(&mut self, stage: &[Tasks], turn: &mut Turn<'_>) {
        self.begun += 1;
        let task_cores = stage.iter().map(|tasks| tasks.size.vcores()).fold(1, i64::max);
        self.slots = (self.settings.executor.vcores() / task_cores).clamp(1, u32::MAX.into()) as u32;
        for (group, tasks) in stage.iter().enumerate().filter(|(_, tasks)| tasks.count > 0) {
            self.delayed.insert((turn.now() + tasks.delay, group));
        }
        self.wake_for_delays(turn);
    }

    fn wake_for_delays(&self, turn: &mut Turn<'_>) {
        let now = turn.now();
        self.delayed.iter().filter(|(time, _)| *time > now).for_each(|&(time, _)| turn.wake_at(time));
    }

    /// An executor has been launched, or some of its tasks end.
    fn finish_tasks(&mut self, number: u32, time: Millis, turn: &mut Turn<'_>) {
        let Some(executor) = self.executors.get_mut(&number) else { return };
        while let Some(entry) = executor.tasks.first_entry().filter(|entry| entry.key().0 <= time) {
            let ((_, group), count) = entry.remove_entry();
            executor.busy -= count;
            self.running -= count;
            turn.complete(turn.job().stages[self.begun - 1].tasks[group].work_of_one() * u128::from(count));
        }
        self.with_room.insert(number);
        if executor.busy == 0 {
            executor.idle_since = Some(time);
            self.idle.insert((time, number));
        }
    }

    fn start_tasks(&mut self, turn: &mut Turn<'_>) {
        while let Some(&number) = self.with_room.first()
            && let Some(executor) = self.executors.get_mut(&number)
            && let Some((group, count)) = self.pending.take(self.slots - executor.busy)
        {
            let end = turn.now() + turn.job().stages[self.begun - 1].tasks[group].duration.max(1);
            *executor.tasks.entry((end, group)).or_default() += count;
            executor.busy += count;
            self.running += count;
            if executor.busy == self.slots {
                self.with_room.remove(&number);
            }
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
        let needed = (self.pending.len() + self.running).div_ceil(self.slots).clamp(min_executors, max_executors);
        // Spark keeps its initial executors until the first stage is submitted.
        let is_initializing = self.begun == 1 && self.pending.len() + self.running == 0;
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
        let Some(Executor { busy, tasks, idle_since }) = self.executors.remove(&number) else { return };
        self.running -= busy;
        tasks.into_iter().for_each(|((_, group), count)| self.pending.push(group, count));
        self.with_room.remove(&number);
        if let Some(since) = idle_since {
            self.idle.remove(&(since, number));
        }
    }
}

impl ApplicationMaster for Driver {
    fn handle(&mut self, event: MasterEvent<'_>, turn: &mut Turn<'_>) {
        match event {
            MasterEvent::Started => {
                let Spark { min_executors, initial_executors, max_executors, .. } = self.settings;
                self.target = initial_executors.clamp(min_executors, max_executors);
                self.wake_for_delays(turn);
                self.take_turn(turn);
            }
            MasterEvent::Timer => self.take_turn(turn),
            MasterEvent::Granted(container) => {
                let launched = turn.now() + turn.job().overheads().launch;
                self.asked -= 1;
                self.executors.insert(container.number, Executor::default());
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
        Some(format!("to run stage {}", self.begun))
    }
}
