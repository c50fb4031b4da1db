//! The result of each job so far.

use ahash::AHashMap;

use super::{Jobs, Master};
use crate::model::Millis;
use crate::scheduler::FairScheduler;
use crate::sim::{JobResult, JobState, Wait};

impl Jobs {
    /// Gives the result of the job at an index, with the containers that still run counted up to `time`.
    pub(in crate::sim) fn results_at(&self, time: Millis, scheduler: &FairScheduler) -> impl Fn(usize) -> JobResult {
        let live: AHashMap<usize, &Master> = self.masters.values().map(|master| (master.job, master)).collect();
        move |job| {
            let mut result = self.rows[job].to_result(&self.workload.jobs[job], &self.queue_names);
            if let Some(master) = live.get(&job) {
                master.running.iter().for_each(|held| result.used += held.tally(time));
                if self.is_concluded {
                    (result.state, result.reason) = (JobState::Stuck, Some(self.stuck_at(master)));
                } else {
                    result.waits = self.waits_of(master, scheduler);
                }
            }
            result
        }
    }

    /// Each submitted job's index, and its queue if it has had an attempt.
    pub(in crate::sim) fn submitted(&self) -> impl Iterator<Item = (usize, Option<&str>)> {
        let submitted = self.rows.iter().enumerate().filter(|(_, row)| row.state != JobState::Future);
        submitted.map(|(job, row)| (job, row.queue(&self.queue_names)))
    }

    /// Up to the scheduler's time.
    pub(super) fn waits_of(&self, master: &Master, scheduler: &FairScheduler) -> Vec<Wait> {
        let (times, submitted) = (self.wait_times.times(master.app), self.workload.jobs[master.job].submit);
        match self.rows[master.job].first_task_started {
            None => Wait::list(scheduler.now() - submitted, &times, None, scheduler),
            Some(started) => Wait::list(started - submitted, &master.before_first_task, Some(&times), scheduler),
        }
    }

    fn stuck_at(&self, master: &Master) -> String {
        match master.books.outstanding() {
            _ if self.workload.jobs[master.job].master.is_some() && !master.running.has_master() => {
                "waits for its master's container".to_owned()
            }
            0 => "its containers are killed before they finish".to_owned(),
            1 => format!("waits for 1 container in stage {}", master.stages_begun),
            count => format!("waits for {count} containers in stage {}", master.stages_begun),
        }
    }
}
