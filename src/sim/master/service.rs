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
    /// Until it has, it does not end: that would hide its wait, and count it as finished on time.
    has_run: bool,
}

pub(super) fn tasks(job: &Job) -> &[Tasks] {
    job.stages.first().map_or(&[], |stage| &stage.tasks)
}

impl Service {
    pub(super) fn new(job: &Job, until: Millis) -> Self {
        let books = StageBooks::new(tasks(job), 0);
        Self { until, has_run: books.is_finished(), books, held: BTreeMap::new() }
    }
}

impl ApplicationMaster for Service {
    fn handle(&mut self, event: MasterEvent<'_>, turn: &mut Turn<'_>) {
        match event {
            MasterEvent::Started => {
                turn.wake_at(self.until);
                self.books.ask_for_due(tasks(turn.job()), turn);
            }
            MasterEvent::Timer => self.books.ask_for_due(tasks(turn.job()), turn),
            MasterEvent::Granted(container) => {
                self.held.extend(self.books.assign(container).map(|task| (container.number, task)));
                self.has_run = true;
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
        if self.has_run && turn.now() >= self.until {
            turn.finish();
        }
    }

    fn fork(&self) -> Box<dyn ApplicationMaster> {
        Box::new(self.clone())
    }
}
