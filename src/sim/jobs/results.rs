//! The result of each job so far.

use ahash::AHashMap;

use super::{Jobs, LiveJob};
use crate::explain::words::counted;
use crate::model::Millis;
use crate::scheduler::FairScheduler;
use crate::sim::{Fate, JobResult, JobState, Wait};

impl Jobs {
    /// Gives the result of the job at an index, with the containers that still run counted up to `time`.
    pub(in crate::sim) fn results_at(&self, time: Millis, scheduler: &FairScheduler) -> impl Fn(usize) -> JobResult {
        let live: AHashMap<usize, &LiveJob> = self.live.values().map(|live| (live.job, live)).collect();
        let settings = scheduler.config().settings();
        move |job| {
            let wanted = &self.workload.jobs[job];
            let Some(live) = live.get(&job) else {
                return self.rows[job].to_result(wanted, &self.queue_names, settings);
            };
            let mut row = self.rows[job].clone();
            live.running.iter().for_each(|held| row.count(held, time, Fate::Finished));
            let mut result = row.to_result(wanted, &self.queue_names, settings);
            if self.is_concluded {
                let has_lost_any = result.preempted.containers + result.lost.containers > 0;
                (result.state, result.reason) = (JobState::Stuck, Some(self.stuck_at(live, has_lost_any, scheduler)));
            } else {
                result.waits = self.waits_of(live, scheduler);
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
    pub(super) fn waits_of(&self, live: &LiveJob, scheduler: &FairScheduler) -> Vec<Wait> {
        let row = &self.rows[live.job];
        let (times, submitted) = (self.wait_times.times(live.app), row.submitted(&self.workload.jobs[live.job]));
        match (row.first_task_started, row.finished) {
            (Some(started), _) => {
                Wait::list(started.get() - submitted, &live.before_first_task, Some(&times), scheduler)
            }
            // It ran no task, and its master lingers.
            (None, Some(finished)) => Wait::list(finished.get() - submitted, &live.before_first_task, None, scheduler),
            (None, None) => Wait::list(scheduler.now() - submitted, &times, None, scheduler),
        }
    }

    fn stuck_at(&self, live: &LiveJob, has_lost_any: bool, scheduler: &FairScheduler) -> String {
        let requests = scheduler.app(live.app).into_iter().flat_map(|app| app.requests());
        match requests.map(|(.., count)| u64::from(count)).sum() {
            _ if self.workload.jobs[live.job].master.is_some() && !live.running.has_master() => {
                "waits for its master's container".to_owned()
            }
            0_u64 if has_lost_any => "its containers are killed before they finish".to_owned(),
            0 => "its master asks for nothing, and does not finish".to_owned(),
            count => {
                let progress = live.master.progress().map(|words| format!(" {words}")).unwrap_or_default();
                format!("waits for {}{progress}", counted(count, "container"))
            }
        }
    }
}
