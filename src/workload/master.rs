//! How a job's application master behaves, as data.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use serde::{Deserialize, Serialize};

use super::Stage;
use crate::model::{Millis, Resources};

/// Which of the built-in masters runs a job. `docs/masters.md` gives the rules of each.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum MasterModel {
    /// One container for each task, and one stage after another.
    #[default]
    Stages,
    /// One container for each task. A stage begins when its parents have finished.
    Dag {
        /// For each stage, the indexes of its parents, which come before it in the job.
        parents: Vec<Vec<usize>>,
    },
    /// A stage of maps and one of reduces, which take their containers before the maps have ended.
    MapReduce {
        /// `mapreduce.job.reduce.slowstart.completedmaps`: the part of the maps that must finish first.
        slow_start: f64,
    },
    /// Executors run the tasks of one stage after another, under dynamic allocation.
    Spark(Spark),
    /// Holds one container for each task of its one stage, and replaces those that it loses.
    Service {
        /// When it ends. With none it lasts from its submission for as long as its longest task, with any delay.
        until: Option<Millis>,
    },
    /// A stage starts when it holds a container for every task, and starts again if it loses one.
    Rigid,
    /// One container for each task. A stage begins when so many of the job's tasks have finished, as a log showed.
    Replay {
        /// That number for each stage. It never falls, and is at most the number of tasks in the stages before.
        after: Vec<u32>,
        /// Whether a task that is killed goes on where it stopped, as the work of an executor does.
        keeps_progress: bool,
    },
    /// SLS's `DAGAMSimulator`: as [`Stages`](Self::Stages), but delays count from the job's submission.
    SlsDag,
    /// SLS's `StreamAMSimulator`: it asks again for each container of its one stage that ends.
    SlsStream {
        /// How long after its submission it ends, whatever it has run by then.
        lifetime: Millis,
    },
}

impl MasterModel {
    /// MapReduce with Hadoop's default slow-start.
    pub const MAP_REDUCE: Self = Self::MapReduce { slow_start: 0.05 };

    /// What is wrong with this master for these stages, and the remedy.
    pub(crate) fn check(&self, stages: &[Stage]) -> Result<(), (&'static str, &'static str)> {
        let has_only_earlier = |(stage, parents): (usize, &Vec<usize>)| parents.iter().all(|&parent| parent < stage);
        let mut tasks = stages.iter().flat_map(|stage| &stage.tasks);
        Err(match self {
            Self::Dag { parents }
                if parents.len() != stages.len() || !parents.iter().enumerate().all(has_only_earlier) =>
            {
                ("its parents do not match its stages", "give each stage a list of earlier stages")
            }
            Self::Replay { after, .. }
                if after.len() != stages.len() || !after.is_sorted() || !can_begin(after, stages) =>
            {
                (
                    "its counts of finished tasks do not match its stages",
                    "give each stage one that those before it reach",
                )
            }
            Self::MapReduce { .. } if stages.len() > 2 => {
                ("a MapReduce job has more than two stages", "give it maps and reduces, or another master")
            }
            Self::MapReduce { slow_start } if !(0.0..=1.0).contains(slow_start) => {
                ("its slow-start is not a part of its maps", "give 0 to 1")
            }
            Self::MapReduce { .. }
                if stages.iter().skip(1).flat_map(|stage| &stage.tasks).any(|tasks| tasks.delay > 0) =>
            {
                ("its reduces have a delay, but slow-start decides when they are asked for", "remove the delay")
            }
            Self::Spark(spark) if spark.max_executors < spark.min_executors.max(1) => {
                ("its maximum of executors is 0, or below its minimum", "raise the maximum")
            }
            Self::Spark(spark) if spark.backlog_timeout == 0 => ("its backlog timeout is 0", "give 1 ms or more"),
            Self::Spark(spark) if tasks.any(|tasks| tasks.size.vcores().max(1) > spark.executor.vcores()) => {
                ("a task needs more vcores than an executor has", "give the executors more")
            }
            Self::Service { .. } if stages.len() > 1 => ("a service has several stages", "put its containers in one"),
            Self::SlsStream { .. } if stages.len() > 1 => ("a stream has several stages", "put its containers in one"),
            _ => return Ok(()),
        })
    }
}

fn can_begin(after: &[u32], stages: &[Stage]) -> bool {
    let mut before = 0_u64;
    after.iter().zip(stages).all(|(&count, stage)| {
        let is_reached = u64::from(count) <= before;
        before += stage.tasks.iter().map(|tasks| u64::from(tasks.count)).sum::<u64>();
        is_reached
    })
}

/// Tells when the stages of a [`MasterModel::Replay`] begin, from when the tasks of those before end.
#[derive(Default)]
pub(super) struct TaskEnds {
    running: BinaryHeap<Reverse<(Millis, u32)>>,
    finished: u32,
    last: Option<Millis>,
}

impl TaskEnds {
    pub(super) fn add(&mut self, end: Millis, count: u32) {
        self.running.push(Reverse((end, count)));
    }

    /// When so many tasks have finished, unless that is none. The number must not fall from call to call.
    pub(super) fn time_of(&mut self, count: u32) -> Option<Millis> {
        while self.finished < count
            && let Some(Reverse((end, more))) = self.running.pop()
        {
            (self.finished, self.last) = (self.finished.saturating_add(more), Some(end));
        }
        self.last
    }
}

/// A Spark application's `spark.dynamicAllocation` settings.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Spark {
    /// The container of an executor. Its vcores limit the tasks that it runs at once.
    pub executor: Resources,
    /// `minExecutors`.
    pub min_executors: u32,
    /// `initialExecutors`.
    pub initial_executors: u32,
    /// `maxExecutors`.
    pub max_executors: u32,
    /// `schedulerBacklogTimeout`, and the sustained one too.
    pub backlog_timeout: Millis,
    /// `executorIdleTimeout`.
    pub idle_timeout: Millis,
    /// For each stage, how many stages must have finished before it begins. With none, all before it must.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) after: Vec<u32>,
    /// How long the driver runs on after its last stage, with its executors.
    #[serde(default)]
    pub(crate) idle_at_end: Millis,
}

impl Spark {
    /// Executors of this size, with Spark's defaults: no minimum or maximum, 1 s and 60 s.
    pub fn new(executor: Resources) -> Self {
        Self {
            executor,
            min_executors: 0,
            initial_executors: 0,
            max_executors: u32::MAX,
            backlog_timeout: 1_000,
            idle_timeout: 60_000,
            after: Vec::new(),
            idle_at_end: 0,
        }
    }

    /// How many stages must have finished before this one begins.
    pub(crate) fn finished_before(&self, stage: usize) -> usize {
        self.after.get(stage).map_or(stage, |&count| stage.min(count as usize))
    }
}

/// The time that a job spends on other things than its tasks, under any master.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Overheads {
    /// From the grant of the master's container, or the submission if it has none, until the master runs.
    pub startup: Millis,
    /// How long the master keeps its container after the job has finished.
    pub linger: Millis,
    /// From the grant of any other container until a task can run in it.
    pub launch: Millis,
    /// From the end of its work until the master unregisters, which finishes the job.
    pub cleanup: Millis,
}

impl Overheads {
    /// The first three fields, in their order, with no clean-up.
    pub fn new(startup: Millis, linger: Millis, launch: Millis) -> Self {
        Self { startup, linger, launch, cleanup: 0 }
    }
}
