//! A stream job of SLS: it runs its tasks over and over until its time is up.

use super::books::StageBooks;
use super::service::tasks;
use super::{ApplicationMaster, MasterEvent, Turn};
use crate::model::Millis;
use crate::workload::Job;

#[derive(Clone, Debug)]
pub(super) struct Stream {
    until: Millis,
    books: StageBooks,
}

impl Stream {
    pub(super) fn new(job: &Job, until: Millis) -> Self {
        Self { until, books: StageBooks::new(tasks(job), 0) }
    }
}

impl ApplicationMaster for Stream {
    fn handle(&mut self, event: MasterEvent<'_>, turn: &mut Turn<'_>) {
        match event {
            MasterEvent::AttemptFailed => self.books.close(),
            MasterEvent::Started | MasterEvent::Timer if turn.now() >= self.until => turn.finish(),
            MasterEvent::Started => {
                turn.wake_at(self.until);
                self.books.ask_for_due(tasks(turn.job()), turn);
            }
            MasterEvent::Timer => self.books.ask_for_due(tasks(turn.job()), turn),
            MasterEvent::Granted(container) => self.books.run_task(container, turn),
            MasterEvent::Finished { task, .. } | MasterEvent::Killed { task: Some(task), .. } => {
                self.books.retry(task, turn);
            }
            MasterEvent::Marked(_) | MasterEvent::Killed { .. } => {}
        }
    }

    fn fork(&self) -> Box<dyn ApplicationMaster> {
        Box::new(self.clone())
    }
}
