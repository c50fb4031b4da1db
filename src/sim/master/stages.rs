//! The default master: one container for each task, and one stage after another.

use super::books::StageBooks;
use super::{ApplicationMaster, MasterEvent, Turn};
use crate::model::Millis;

#[derive(Clone, Debug, Default)]
pub(super) struct Stages {
    /// How many stages have begun. `books` is of the last of them.
    pub(super) begun: usize,
    pub(super) books: StageBooks,
    /// What delays count from, if not from when the stage is taken up.
    pub(super) delays_from: Option<Millis>,
}

impl Stages {
    /// Moves on to the next stage if it can, and asks for the tasks that are due.
    pub(super) fn take_turn(&mut self, turn: &mut Turn<'_>) {
        let stages = &turn.job().stages;
        while self.books.is_finished() {
            let Some(stage) = stages.get(self.begun) else { return turn.finish() };
            self.books = StageBooks::new(&stage.tasks, 0);
            self.begun += 1;
        }
        let stage = &stages[self.begun - 1].tasks;
        if let Some(origin) = self.delays_from {
            self.books.open(stage, origin, turn);
        }
        self.books.ask_for_due(stage, turn);
    }
}

impl ApplicationMaster for Stages {
    fn handle(&mut self, event: MasterEvent<'_>, turn: &mut Turn<'_>) {
        match event {
            MasterEvent::Started | MasterEvent::Timer => self.take_turn(turn),
            MasterEvent::Finished { task, .. } => {
                self.books.finish_task(task, turn);
                if self.books.is_finished() {
                    turn.wake_at(turn.next_heartbeat());
                }
            }
            MasterEvent::Granted(container) => self.books.run_task(container, turn),
            MasterEvent::Killed { task: Some(task), .. } => self.books.retry(task, turn),
            MasterEvent::AttemptFailed => self.books.close(),
            MasterEvent::Marked(_) | MasterEvent::Killed { .. } => {}
        }
    }

    fn fork(&self) -> Box<dyn ApplicationMaster> {
        Box::new(self.clone())
    }

    fn progress(&self) -> Option<String> {
        Some(format!("in stage {}", self.begun))
    }
}
