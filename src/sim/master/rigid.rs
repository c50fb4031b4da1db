//! A rigid job: all the tasks of a stage run together, or none does.

use std::collections::BTreeMap;

use super::stages::Stages;
use super::{ApplicationMaster, MasterEvent, Turn};
use crate::model::Millis;

#[derive(Clone, Debug, Default)]
pub(super) struct Rigid {
    /// It asks for containers as the default master does.
    stages: Stages,
    /// The task in each container.
    held: BTreeMap<u32, u64>,
    /// When the stage ends, while it runs.
    end: Option<Millis>,
}

impl Rigid {
    fn take_turn(&mut self, turn: &mut Turn<'_>) {
        if self.end.take_if(|end| *end <= turn.now()).is_some() {
            for (container, task) in std::mem::take(&mut self.held) {
                self.stages.books.finish_task(task, turn);
                turn.release(container);
            }
        }
        self.stages.take_turn(turn);
    }

    fn start_stage(&mut self, turn: &mut Turn<'_>) {
        let stage = &turn.job().stages[self.stages.begun - 1];
        let longest = stage.tasks.iter().filter(|tasks| tasks.count > 0).map(|tasks| tasks.duration).max();
        let end = turn.now() + turn.job().overheads().launch + longest.unwrap_or(0);
        self.end = Some(end);
        turn.wake_at(end);
    }
}

impl ApplicationMaster for Rigid {
    fn handle(&mut self, event: MasterEvent<'_>, turn: &mut Turn<'_>) {
        match event {
            MasterEvent::Started | MasterEvent::Timer => self.take_turn(turn),
            MasterEvent::Granted(container) => {
                self.held.extend(self.stages.books.assign(container).map(|task| (container.number, task)));
                if self.held.len() == self.stages.books.unfinished() as usize {
                    self.start_stage(turn);
                }
            }
            MasterEvent::Killed { container, .. } if let Some(task) = self.held.remove(&container.number) => {
                self.end = None;
                self.stages.books.retry(task, turn);
            }
            MasterEvent::AttemptFailed => {
                self.stages.books.close();
                self.held.clear();
                self.end = None;
            }
            _ => {}
        }
    }

    fn fork(&self) -> Box<dyn ApplicationMaster> {
        Box::new(self.clone())
    }

    fn has_started(&self) -> bool {
        self.end.is_some()
    }

    fn progress(&self) -> Option<String> {
        Some(format!("in stage {}, and holds {} that it cannot use without them", self.stages.begun, self.held.len()))
    }
}
