//! A service: it holds its containers until a given time, and replaces those that it loses.

use std::collections::BTreeMap;

use super::books::StageBooks;
use super::{ApplicationMaster, MasterEvent, Turn};
use crate::model::Millis;
use crate::workload::{Job, Tasks};

#[derive(Clone, Debug)]
pub(super) struct Service {
    until: Millis,
    books: StageBooks,
    /// The task in each container.
    held: BTreeMap<u32, u64>,
}

fn tasks(job: &Job) -> &[Tasks] {
    job.stages.first().map_or(&[], |stage| &stage.tasks)
}

impl Service {
    pub(super) fn new(job: &Job, until: Millis) -> Self {
        Self { until, books: StageBooks::new(tasks(job), 0), held: BTreeMap::new() }
    }
}

impl ApplicationMaster for Service {
    fn handle(&mut self, event: MasterEvent<'_>, turn: &mut Turn<'_>) {
        match event {
            MasterEvent::Started | MasterEvent::Timer if turn.now() >= self.until => turn.finish(),
            MasterEvent::Started => {
                turn.wake_at(self.until);
                self.books.ask_for_due(tasks(turn.job()), turn);
            }
            MasterEvent::Timer => self.books.ask_for_due(tasks(turn.job()), turn),
            MasterEvent::Granted(container) => {
                self.held.extend(self.books.assign(container).map(|task| (container.number, task)));
            }
            MasterEvent::Killed { container, .. } if let Some(task) = self.held.remove(&container.number) => {
                self.books.retry(task, turn);
            }
            MasterEvent::AttemptFailed => {
                self.books.close();
                self.held.clear();
            }
            _ => {}
        }
    }

    fn fork(&self) -> Box<dyn ApplicationMaster> {
        Box::new(self.clone())
    }
}
