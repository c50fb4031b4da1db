//! Cuts a window of time out of a workload.

use ahash::AHashSet;

use super::master::TaskEnds;
use super::{Dependencies, Job, MasterModel, Workload};
use crate::model::Millis;

impl Workload {
    /// Keeps what happens from `from` on, which becomes time 0, of the jobs submitted before `to`.
    ///
    /// A job that was under way at `from` keeps the work that it had left, and [is running](Job::is_running_at_start)
    /// at time 0. Its progress is as [observed](Job::observed), or else as if it had never waited.
    pub fn cut(&mut self, from: Millis, to: Option<Millis>) {
        let mut submissions = submissions(&self.jobs).into_iter();
        self.jobs.retain_mut(|job| {
            let submitted = submissions.next().unwrap_or(job.submit);
            if to.is_some_and(|to| submitted >= to) {
                return false;
            }
            let is_left = submitted >= from || skip(job, from - submitted);
            if let Some((observed, to)) = job.observed_mut().zip(to) {
                // The rivals that it met after the window are not replayed, so its times there are no measure.
                for figure in [&mut observed.waiting_time, &mut observed.turnaround_time] {
                    *figure = figure.filter(|&time| submitted.max(from).saturating_add(time) <= to);
                }
                observed.preempted = observed.preempted.filter(|_| observed.turnaround_time.is_some());
            }
            job.submit = job.submit.saturating_sub(from);
            job.move_deadline_and_end(|time| time.saturating_sub(from));
            is_left
        });
        if self.jobs.iter().any(|job| !job.dependencies().is_empty()) {
            let names: AHashSet<String> = self.jobs.iter().map(|job| job.name.clone()).collect();
            for job in self.jobs.iter_mut().filter(|job| !job.dependencies().is_empty()) {
                job.extras_mut().dependencies.retain(|name| names.contains(name));
            }
        }
    }
}

/// When each job is submitted, given that those it depends on never wait.
fn submissions(jobs: &[Job]) -> Vec<Millis> {
    let mut times: Vec<Millis> = jobs.iter().map(|job| job.submit).collect();
    // A workload whose dependencies are at fault is refused when it is run.
    let mut dependencies = Dependencies::of(jobs).unwrap_or_default();
    let mut ready: Vec<usize> = (0..jobs.len()).filter(|&job| !dependencies.holds_back(job)).collect();
    while let Some(job) = ready.pop() {
        for &dependent in dependencies.dependents(job) {
            times[dependent] = times[dependent].max(times[job].saturating_add(Progress::of(&jobs[job]).end));
        }
        ready.extend(dependencies.finish(job));
    }
    times
}

/// When the parts of a job happen, in time since its submission.
struct Progress {
    master: Millis,
    /// The start of each group of tasks, in the order of the stages.
    starts: Vec<Millis>,
    end: Millis,
}

impl Progress {
    fn of(job: &Job) -> Self {
        let (observed, overheads) = (job.observed(), job.overheads());
        let master = observed.and_then(|observed| observed.master_waiting_time).unwrap_or(0);
        let first = master.saturating_add(overheads.startup);
        let (mut starts, mut stage_ends) = (Vec::new(), Vec::<Millis>::new());
        let mut task_ends = TaskEnds::default();
        for (index, stage) in job.stages.iter().enumerate() {
            let begin = match job.master_model() {
                MasterModel::Dag { parents } => {
                    parents.get(index).into_iter().flatten().filter_map(|&parent| stage_ends.get(parent)).max().copied()
                }
                MasterModel::Replay { after, .. } => after.get(index).and_then(|&count| task_ends.time_of(count)),
                _ => stage_ends.last().copied(),
            };
            let begin = begin.unwrap_or(first);
            let mut stage_end = begin;
            for tasks in &stage.tasks {
                let seen = observed.and_then(|observed| observed.starts.get(starts.len()).copied());
                let start = seen.unwrap_or(begin.saturating_add(tasks.delay));
                let end = start.saturating_add(overheads.launch).saturating_add(tasks.duration);
                starts.push(start);
                task_ends.add(end, tasks.count);
                stage_end = stage_end.max(end);
            }
            stage_ends.push(stage_end);
        }
        let end = match job.master_model() {
            MasterModel::Service { until: Some(until) } => until.saturating_sub(job.submit),
            MasterModel::Spark(spark) => [spark.idle_at_end, overheads.cleanup]
                .into_iter()
                .fold(stage_ends.into_iter().max().unwrap_or(first), Millis::saturating_add),
            _ => stage_ends.into_iter().max().unwrap_or(first).saturating_add(overheads.cleanup),
        };
        Self { master, starts, end: observed.and_then(|observed| observed.turnaround_time).unwrap_or(end) }
    }
}

/// Takes the first `time` of a job's life out of it. Returns whether anything is left.
fn skip(job: &mut Job, time: Millis) -> bool {
    let progress = Progress::of(job);
    if progress.end <= time {
        return false;
    }
    if let Some(observed) = job.observed_mut() {
        observed.count_from(time);
    }
    if progress.master > time {
        return true;
    }
    let (mut starts, launch) = (progress.starts.iter(), job.overheads().launch);
    let is_service = matches!(job.master_model(), MasterModel::Service { .. });
    let is_map_reduce = matches!(job.master_model(), MasterModel::MapReduce { .. });
    let (mut finished, mut running_vcores) = (0_u32, 0_u128);
    for (index, stage) in job.stages.iter_mut().enumerate() {
        let mut later = Vec::new();
        stage.tasks.retain_mut(|tasks| {
            let start = starts.next().copied().unwrap_or(time);
            if start > time {
                // At time 0 only what was running is asked for. Reduces can have no delay.
                tasks.delay = tasks.delay.min(start - time).max(Millis::from(!is_map_reduce || index == 0));
                later.push(tasks.clone());
                return false;
            }
            let end = start.saturating_add(tasks.duration);
            (tasks.delay, tasks.duration) = (0, end.saturating_sub(time));
            let has_finished = !is_service && end.saturating_add(launch) <= time;
            finished = finished.saturating_add(if has_finished { tasks.count } else { 0 });
            if !has_finished {
                running_vcores += u128::from(tasks.count) * u128::from(tasks.size.vcores().max(1).unsigned_abs());
            }
            !has_finished
        });
        stage.tasks.append(&mut later);
    }
    let is_idle = job.stages.iter().all(|stage| stage.tasks.is_empty());
    let extras = job.extras_mut();
    extras.is_running_at_start = true;
    extras.overheads.startup = (progress.master.saturating_add(extras.overheads.startup)).saturating_sub(time);
    if is_idle {
        extras.overheads.cleanup = progress.end - time - extras.overheads.startup.min(progress.end - time);
    }
    match &mut extras.master_model {
        MasterModel::MapReduce { slow_start } if finished > 0 => *slow_start = 0.0,
        MasterModel::Spark(spark) if is_idle => spark.idle_at_end = std::mem::take(&mut extras.overheads.cleanup),
        MasterModel::Spark(spark) if running_vcores > 0 => {
            let executors = running_vcores.div_ceil(spark.executor.vcores().max(1).unsigned_abs().into());
            spark.initial_executors = u32::try_from(executors).unwrap_or(u32::MAX);
        }
        MasterModel::Replay { after, .. } => after.iter_mut().for_each(|count| *count = count.saturating_sub(finished)),
        _ => {}
    }
    true
}
