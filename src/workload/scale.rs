//! Changes to a whole workload, for experiments.

use super::Workload;
use super::dependencies::Dependencies;
use crate::model::Millis;

impl Workload {
    /// Multiplies the load by dividing the times between submissions. The first submission stays where it is.
    ///
    /// A job's deadline and a service's end move with it. A job that depends on others moves with one of
    /// them, so a pipeline keeps its shape.
    pub fn scale_load(&mut self, factor: f64) {
        let first = self.jobs.iter().map(|job| job.submit).min().unwrap_or(0);
        let scaled = |submit: Millis| first.saturating_add(((submit - first) as f64 / factor).round() as Millis);
        // Each job's point of reference: the submission at the head of its pipeline.
        let mut heads: Vec<Millis> = self.jobs.iter().map(|job| job.submit).collect();
        // A workload whose dependencies are at fault is refused when it is run.
        let mut dependencies = Dependencies::of(&self.jobs).unwrap_or_default();
        dependencies.finish_all(self.jobs.len(), |job, freed_by| heads[job] = heads[freed_by]);
        for (job, head) in self.jobs.iter_mut().zip(heads) {
            let moved = |time: Millis| time.saturating_add(scaled(head)).saturating_sub(head);
            job.move_deadline_and_end(moved);
            job.submit = moved(job.submit);
            // What was observed is no measure of another load.
            if let Some(observed) = job.observed_mut().filter(|_| factor != 1.0) {
                (observed.waiting_time, observed.turnaround_time, observed.preempted) = (None, None, None);
            }
        }
    }

    /// Gives each job that has no deadline and depends on no other a deadline: its submission plus
    /// `slack` times its [shortest run](super::Job::shortest_run).
    pub fn set_deadlines(&mut self, slack: f64) {
        for job in self.jobs.iter_mut().filter(|job| job.deadline().is_none() && job.dependencies().is_empty()) {
            let allowed = (job.shortest_run() as f64 * slack).round() as Millis;
            job.extras_mut().deadline = Some(job.submit.saturating_add(allowed));
        }
    }
}
