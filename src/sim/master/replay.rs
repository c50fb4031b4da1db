//! A master that asks for each stage once so many of the job's tasks have finished.

use std::collections::{BTreeMap, BTreeSet};

use super::books::{StageBooks, stage_of};
use super::{ApplicationMaster, MasterEvent, Turn};

#[derive(Clone, Debug)]
pub(super) struct Replay {
    /// By stage, how many tasks must have finished before it begins.
    after: Vec<u32>,
    finished: u32,
    begun: usize,
    running: BTreeMap<usize, StageBooks>,
    /// The running stages with tasks that have yet to be asked for. There may be thousands of others.
    postponed: BTreeSet<usize>,
}

impl Replay {
    pub(super) fn new(after: &[u32]) -> Self {
        Self { after: after.to_vec(), finished: 0, begun: 0, running: BTreeMap::new(), postponed: BTreeSet::new() }
    }

    fn begin_stages(&mut self, turn: &mut Turn<'_>) {
        let stages = &turn.job().stages;
        while self.after.get(self.begun).is_some_and(|&count| count <= self.finished) {
            let (stage, tasks) = (self.begun, &stages[self.begun].tasks);
            let mut books = StageBooks::new(tasks, stage);
            books.ask_for_due(tasks, turn);
            self.postponed.extend(books.has_postponed().then_some(stage));
            self.running.extend((!books.is_finished()).then_some((stage, books)));
            self.begun += 1;
        }
        if self.running.is_empty() {
            turn.finish();
        }
    }

    fn ask_for_due(&mut self, turn: &mut Turn<'_>) {
        self.postponed.retain(|stage| {
            self.running.get_mut(stage).is_some_and(|books| {
                books.ask_for_due(&turn.job().stages[*stage].tasks, turn);
                books.has_postponed()
            })
        });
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
            MasterEvent::Finished { task, .. } if let Some(books) = self.running.get_mut(&stage_of(task)) => {
                books.finish_task(task, turn);
                if books.is_finished() {
                    self.running.remove(&stage_of(task));
                }
                self.finished = self.finished.saturating_add(1);
                self.begin_stages(turn);
            }
            MasterEvent::Granted(container)
                if let Some(books) = self.running.get_mut(&stage_of(container.request.allocation_id as u64)) =>
            {
                books.run_task(container, turn);
            }
            MasterEvent::Killed { task: Some(task), .. } if let Some(books) = self.running.get_mut(&stage_of(task)) => {
                books.retry(task, turn);
                self.postponed.insert(stage_of(task));
            }
            MasterEvent::AttemptFailed => {
                self.running.values_mut().for_each(StageBooks::close);
                self.postponed = self.running.keys().copied().collect();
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
