//! A rigid job: all the tasks of a stage run together, or none does.

use std::collections::BTreeMap;

use super::books::StageBooks;
use super::{ApplicationMaster, MasterEvent, Turn};
use crate::model::Millis;
use crate::workload::Tasks;

#[derive(Clone, Debug, Default)]
pub(super) struct Rigid {
    /// How many stages have begun. `books` is of the last of them.
    begun: usize,
    books: StageBooks,
    /// The task in each container.
    held: BTreeMap<u32, u64>,
    /// When the stage ends, while it runs.
    end: Option<Millis>,
}

impl Rigid {
    fn take_turn(&mut self, turn: &mut Turn<'_>) {
        if self.end.take_if(|end| *end <= turn.now()).is_some() {
            for (container, task) in std::mem::take(&mut self.held) {
                self.books.finish_task(task, turn);
                turn.release(container);
            }
        }
        while self.books.is_finished() {
            let Some(stage) = turn.job().stages.get(self.begun) else { return turn.finish() };
            self.books = StageBooks::new(&stage.tasks, 0);
            self.begun += 1;
        }
        self.books.ask_for_due(self.tasks(turn), turn);
    }

    fn tasks<'a>(&self, turn: &Turn<'a>) -> &'a [Tasks] {
        &turn.job().stages[self.begun - 1].tasks
    }

    fn start_stage(&mut self, turn: &mut Turn<'_>) {
        let longest = self.tasks(turn).iter().filter(|tasks| tasks.count > 0).map(|tasks| tasks.duration).max();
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
                self.held.extend(self.books.assign(container).map(|task| (container.number, task)));
                if self.held.len() == self.books.unfinished() as usize {
                    self.start_stage(turn);
                }
            }
            MasterEvent::Killed { container, .. } if let Some(task) = self.held.remove(&container.number) => {
                self.end = None;
                self.books.retry(task, turn);
            }
            MasterEvent::AttemptFailed => {
                self.books.close();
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
        Some(format!("in stage {}, and holds {} that it cannot use without them", self.begun, self.held.len()))
    }
}
