//! A master that asks for each stage once so many of the job's tasks have finished.

use std::collections::{BTreeMap, BTreeSet};

use super::books::{StageBooks, stage_of};
use super::{ApplicationMaster, MasterEvent, Turn};
use crate::model::{Container, Millis};

#[derive(Clone, Debug)]
pub(super) struct Replay {
    /// By stage, how many tasks must have finished before it begins.
    after: Vec<u32>,
    finished: u32,
    begun: usize,
    running: BTreeMap<usize, StageBooks>,
    /// When running stages next have tasks to ask for. There may be thousands of them.
    postponed: BTreeSet<(Millis, usize)>,
    progress: Option<Progress>,
}

/// How far tasks have come, where a kill does not lose that.
#[derive(Clone, Debug, Default)]
struct Progress {
    /// By container, when its task began to run there, and how long it had run before.
    running: BTreeMap<u32, (Millis, Millis)>,
    /// By task, how long each had run when it was killed.
    killed: BTreeMap<u64, Vec<Millis>>,
}

impl Replay {
    pub(super) fn new(after: &[u32], keeps_progress: bool) -> Self {
        let progress = keeps_progress.then(Progress::default);
        Self {
            after: after.to_vec(),
            finished: 0,
            begun: 0,
            running: BTreeMap::new(),
            postponed: BTreeSet::new(),
            progress,
        }
    }

    fn run_task(&mut self, container: &Container, turn: &mut Turn<'_>) {
        let stage = stage_of(container.request.allocation_id as u64);
        let Some(task) = self.running.get_mut(&stage).and_then(|books| books.assign(container)) else { return };
        let mut duration = turn.job().stages[stage].tasks[task as u32 as usize].duration;
        if let Some(progress) = &mut self.progress {
            let done = progress.killed.get_mut(&task).and_then(Vec::pop).unwrap_or(0);
            progress.running.insert(container.number, (turn.now() + turn.job().overheads().launch, done));
            duration = duration.saturating_sub(done);
        }
        turn.run(container.number, duration, task);
    }

    fn begin_stages(&mut self, turn: &mut Turn<'_>) {
        let stages = &turn.job().stages;
        while self.after.get(self.begun).is_some_and(|&count| count <= self.finished) {
            let (stage, tasks) = (self.begun, &stages[self.begun].tasks);
            let mut books = StageBooks::new(tasks, stage);
            books.ask_for_due(tasks, turn);
            self.postponed.extend(books.next_due().map(|time| (time, stage)));
            self.running.extend((!books.is_finished()).then_some((stage, books)));
            self.begun += 1;
        }
        if self.running.is_empty() {
            turn.finish();
        }
    }

    fn ask_for_due(&mut self, turn: &mut Turn<'_>) {
        while let Some(&(time, stage)) = self.postponed.first().filter(|&&(time, _)| time <= turn.now()) {
            self.postponed.remove(&(time, stage));
            if let Some(books) = self.running.get_mut(&stage) {
                books.ask_for_due(&turn.job().stages[stage].tasks, turn);
                self.postponed.extend(books.next_due().map(|time| (time, stage)));
            }
        }
    }
}

impl ApplicationMaster for Replay {
    fn handle(&mut self, event: MasterEvent<'_>, turn: &mut Turn<'_>) {
        match event {
            MasterEvent::Started => {
                self.ask_for_due(turn);
                self.begin_stages(turn);
            }
            MasterEvent::Timer => self.ask_for_due(turn),
            MasterEvent::Finished { task, container } if let Some(books) = self.running.get_mut(&stage_of(task)) => {
                self.progress.as_mut().map(|progress| progress.running.remove(&container));
                books.finish_task(task, turn);
                if books.is_finished() {
                    self.running.remove(&stage_of(task));
                }
                self.finished = self.finished.saturating_add(1);
                self.begin_stages(turn);
            }
            MasterEvent::Granted(container) => self.run_task(container, turn),
            MasterEvent::Killed { task: Some(task), container }
                if let Some(books) = self.running.get_mut(&stage_of(task)) =>
            {
                if let Some(progress) = &mut self.progress
                    && let Some((since, done)) = progress.running.remove(&container.number)
                {
                    progress.killed.entry(task).or_default().push(done + turn.now().saturating_sub(since));
                }
                books.retry(task, turn);
                self.postponed.extend(books.next_due().map(|time| (time, stage_of(task))));
            }
            MasterEvent::AttemptFailed => {
                self.progress.iter_mut().for_each(|progress| *progress = Progress::default());
                self.running.values_mut().for_each(StageBooks::close);
                self.postponed = self.running.keys().map(|&stage| (0, stage)).collect();
            }
            _ => {}
        }
    }

    fn fork(&self) -> Box<dyn ApplicationMaster> {
        Box::new(self.clone())
    }

    fn progress(&self) -> Option<String> {
        self.running.keys().next().map(|first| format!("from stage {} on", first + 1))
    }
}
