//! How the application masters of Hadoop's Scheduler Load Simulator arrange a job's tasks.

use super::{Stage, Tasks};
use crate::model::Millis;

/// A kind of application master.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Shape {
    /// All maps, then all reduces, at MapReduce's own priorities.
    #[default]
    MapReduce,
    /// All tasks in one stage, each at its priority and after its delay.
    Dag,
    /// All tasks at once, held for as long as the job lasts.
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

/// Collects a job's tasks into stages.
pub(crate) struct Stages {
    shape: Shape,
    lifetime: Option<Millis>,
    stages: [Stage; 2],
}

impl Stages {
    /// `lifetime` is how long a stream job lasts, if that is known.
    pub(crate) fn new(shape: Shape, lifetime: Option<Millis>) -> Self {
        Self { shape, lifetime, stages: Default::default() }
    }

    /// Adds tasks after those so far, as one group with the last if they are equal.
    pub(crate) fn push(&mut self, phase: Phase, mut tasks: Tasks) {
        match self.shape {
            Shape::MapReduce => (tasks.priority, tasks.delay) = (phase.priority(), 0),
            Shape::Dag => {}
            Shape::Stream => (tasks.duration, tasks.delay) = (self.lifetime.unwrap_or(tasks.duration), 0),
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

    pub(crate) fn finish(self) -> Vec<Stage> {
        let mut stages: Vec<Stage> = self.stages.into_iter().filter(|stage| !stage.tasks.is_empty()).collect();
        stages.iter_mut().for_each(|stage| stage.tasks.shrink_to_fit());
        stages.shrink_to_fit();
        stages
    }
}
