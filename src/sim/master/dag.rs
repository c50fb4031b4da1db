//! A master whose stages each begin when their parents have finished.

use std::collections::BTreeMap;

use super::books::{StageBooks, stage_of};
use super::{ApplicationMaster, MasterEvent, Turn};
use crate::workload::Job;

#[derive(Clone, Debug)]
pub(super) struct Dag {
    /// By stage.
    children: Vec<Vec<usize>>,
    /// By stage.
    unfinished_parents: Vec<usize>,
    running: BTreeMap<usize, StageBooks>,
}

impl Dag {
    pub(super) fn new(job: &Job, parents: &[Vec<usize>]) -> Self {
        let (mut children, mut running) = (vec![Vec::new(); parents.len()], BTreeMap::new());
        for (stage, parents) in parents.iter().enumerate() {
            parents.iter().for_each(|&parent| children[parent].push(stage));
            if parents.is_empty() {
                running.insert(stage, StageBooks::new(&job.stages[stage].tasks, stage));
            }
        }
        Self { children, unfinished_parents: parents.iter().map(Vec::len).collect(), running }
    }

    /// A child comes after its parents, so one pass in order reaches all that can begin.
    fn take_turn(&mut self, turn: &mut Turn<'_>) {
        let (stages, mut from) = (&turn.job().stages, 0);
        while let Some((&stage, books)) = self.running.range_mut(from..).next() {
            from = stage + 1;
            if !books.is_finished() {
                books.ask_for_due(&stages[stage].tasks, turn);
                continue;
            }
            self.running.remove(&stage);
            for &child in &self.children[stage] {
                self.unfinished_parents[child] -= 1;
                if self.unfinished_parents[child] == 0 {
                    self.running.insert(child, StageBooks::new(&stages[child].tasks, child));
                }
            }
        }
        if self.running.is_empty() {
            turn.finish();
        }
    }
}

impl ApplicationMaster for Dag {
    fn handle(&mut self, event: MasterEvent<'_>, turn: &mut Turn<'_>) {
        match event {
            MasterEvent::Started | MasterEvent::Timer => self.take_turn(turn),
            MasterEvent::Finished { task, .. } if let Some(books) = self.running.get_mut(&stage_of(task)) => {
                books.finish_task(task, turn);
                if books.is_finished() {
                    turn.wake_at(turn.next_heartbeat());
                }
            }
            MasterEvent::Granted(container)
                if let Some(books) = self.running.get_mut(&stage_of(container.request.allocation_id as u64)) =>
            {
                books.run_task(container, turn);
            }
            MasterEvent::Killed { task: Some(task), .. } if let Some(books) = self.running.get_mut(&stage_of(task)) => {
                books.retry(task, turn);
            }
            MasterEvent::AttemptFailed => self.running.values_mut().for_each(StageBooks::close),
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
