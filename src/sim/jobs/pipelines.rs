//! What the end of a job means for the jobs that depend on it.

use super::Jobs;
use crate::sim::JobState;
use crate::sim::agenda::{Agenda, Happening};
use crate::sim::row::Time;

impl Jobs {
    /// For a job that has just left the scheduler, or was refused by it.
    pub(super) fn count_end(&mut self, job: usize) {
        self.ended += 1;
        self.milestones += 1;
        if self.rows[job].state == JobState::Rejected {
            self.ended += self.give_up_dependents(job, JobState::Rejected);
        }
    }

    /// Books the finish of a job, unless that was done already, and frees those that waited for it.
    pub(super) fn book_finish(&mut self, job: usize, agenda: &mut Agenda) {
        let row = &mut self.rows[job];
        if row.state == JobState::Finished {
            return;
        }
        (row.state, row.finished) = (JobState::Finished, Some(Time::new(agenda.now)));
        for freed in self.dependencies.finish(job) {
            // Any other still has its own submission on the agenda.
            if self.workload.jobs[freed].submit <= agenda.now {
                agenda.plan(agenda.now, Happening::Submission(freed));
            }
        }
    }

    /// Gives this job's state to all that wait for it, directly or not. Returns how many they are.
    pub(super) fn give_up_dependents(&mut self, job: usize, state: JobState) -> usize {
        let (mut ahead, mut count) = (vec![job], 0);
        while let Some(job) = ahead.pop() {
            for &dependent in self.dependencies.dependents(job) {
                let row = &mut self.rows[dependent];
                if row.state == JobState::Future {
                    row.give_up(state, format!("it depends on {}, which is {state}", self.workload.jobs[job].name));
                    ahead.push(dependent);
                    count += 1;
                }
            }
        }
        count
    }
}
