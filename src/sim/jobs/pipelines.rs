//! What the end of a job means for the jobs that depend on it.

use super::Jobs;
use crate::sim::JobState;
use crate::sim::agenda::{Agenda, Happening};

impl Jobs {
    /// For a job that has just finished or been rejected.
    pub(super) fn count_end(&mut self, job: usize, agenda: &mut Agenda) {
        self.ended += 1;
        self.milestones += 1;
        if self.rows[job].state == JobState::Rejected {
            self.ended += self.give_up_dependents(job, JobState::Rejected);
            return;
        }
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
