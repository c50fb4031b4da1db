//! How the application masters of Hadoop's Scheduler Load Simulator arrange a job's tasks.

use super::{Job, MasterModel, Stage, Tasks};
use crate::model::Millis;

/// A kind of application master.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Shape {
    /// All maps, then all reduces, at MapReduce's own priorities.
    #[default]
    MapReduce,
    /// All tasks in one stage, each after its delay from the submission.
    Dag,
    /// All tasks at once, and again as they end, for as long as the job lasts.
    Stream,
}

/// What MapReduce would call a task.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Phase {
    Map,
    Reduce,
}

impl Phase {
    pub(crate) fn priority(self) -> i32 {
        match self {
            Self::Map => 20,
            Self::Reduce => 10,
        }
    }
}

/// The priority of every request of SLS's DAG and stream masters, whatever the trace says.
const ONLY_PRIORITY: i32 = 20;

/// Collects a job's tasks into stages.
pub(crate) struct Stages {
    shape: Shape,
    lifetime: Option<Millis>,
    stages: [Stage; 2],
}

impl Stages {
    /// `lifetime` is how long the trace says that the job lasts. It binds only a stream.
    pub(crate) fn new(shape: Shape, lifetime: Option<Millis>) -> Self {
        Self { shape, lifetime, stages: Default::default() }
    }

    /// Adds tasks after those so far, as one group with the last if they are equal.
    pub(crate) fn push(&mut self, phase: Phase, mut tasks: Tasks) {
        match self.shape {
            Shape::MapReduce => (tasks.priority, tasks.delay) = (phase.priority(), 0),
            Shape::Dag => tasks.priority = ONLY_PRIORITY,
            Shape::Stream => (tasks.priority, tasks.delay) = (ONLY_PRIORITY, 0),
        }
        let groups = &mut self.stages[usize::from(self.shape == Shape::MapReduce && phase == Phase::Reduce)].tasks;
        let count = tasks.count;
        if let Some(last) = groups.last_mut() {
            tasks.count = last.count;
            if let Some(sum) = last.count.checked_add(count).filter(|_| *last == tasks) {
                last.count = sum;
                return;
            }
        }
        if count > 0 {
            groups.push(Tasks { count, ..tasks });
        }
    }

    /// The job with these stages, under the master that they need.
    pub(crate) fn finish(self, mut job: Job) -> Job {
        let has_delay = self.stages[0].tasks.iter().any(|tasks| tasks.delay > 0);
        job.stages = self.stages.into_iter().filter(|stage| !stage.tasks.is_empty()).collect();
        job.stages.iter_mut().for_each(|stage| stage.tasks.shrink_to_fit());
        job.stages.shrink_to_fit();
        if self.lifetime.is_some() {
            job.extras_mut().stated_length = self.lifetime;
        }
        match (self.shape, self.lifetime) {
            (Shape::Dag, _) if has_delay => job.run_by(MasterModel::SlsDag),
            (Shape::Stream, Some(lifetime)) => job.run_by(MasterModel::SlsStream { lifetime }),
            _ => job,
        }
    }
}
