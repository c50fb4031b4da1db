//! The description of a workload.

use serde::{Deserialize, Serialize};

use super::master::TaskEnds;
use super::{MasterModel, Observed, Overheads};
use crate::model::{Attributes, Millis, NodeSpec, Resources};

/// Jobs to run, with what their source says about the cluster and about itself.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Workload {
    /// The jobs, in any order. Those with equal submission times are submitted in this order.
    pub jobs: Vec<Job>,
    /// The cluster that the source describes, or nothing.
    pub nodes: Vec<NodeSpec>,
    /// What a reader of the results should know, such as that tasks are estimated.
    pub notes: Vec<String>,
}

impl Workload {
    /// These jobs, with no cluster and no notes.
    pub fn new(jobs: Vec<Job>) -> Self {
        Self { jobs, ..Self::default() }
    }
}

/// One application: a master and stages of tasks. By default the stages run one after another.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Job {
    /// Its name in the results.
    pub name: String,
    /// When it is submitted.
    pub submit: Millis,
    /// The queue asked for. `default` means that none was named.
    pub queue: String,
    /// Who submits it.
    pub user: String,
    /// The size of the master's container, or `None` for an unmanaged master.
    pub master: Option<Resources>,
    /// Its [master](Self::master_model) decides when each is asked for.
    pub stages: Vec<Stage>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) extras: Option<Box<Extras>>,
}

/// What most jobs leave out. It is kept out of line, since a workload may have a million of them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Extras {
    pub(crate) master_model: MasterModel,
    pub(crate) overheads: Overheads,
    pub(crate) dependencies: Vec<String>,
    pub(crate) deadline: Option<Millis>,
    pub(crate) attributes: Attributes,
    pub(crate) label: Option<String>,
    pub(crate) observed: Option<Box<Observed>>,
    pub(crate) is_running_at_start: bool,
    /// The groups of its user, where they are assumed.
    pub(crate) groups: Option<Vec<String>>,
    /// From its submission to the end that a trace of SLS states, which need not have been observed.
    pub(crate) stated_length: Option<Millis>,
}

static NO_EXTRAS: Extras = Extras {
    master_model: MasterModel::Stages,
    overheads: Overheads { startup: 0, linger: 0, launch: 0, cleanup: 0 },
    dependencies: Vec::new(),
    deadline: None,
    attributes: Attributes::new(),
    label: None,
    observed: None,
    is_running_at_start: false,
    groups: None,
    stated_length: None,
};

impl Job {
    /// A job of the user `default` that names no queue, with a master of 1024 MB and no stage.
    pub fn new(name: impl Into<String>, submit: Millis) -> Self {
        Self {
            name: name.into(),
            submit,
            queue: "default".to_owned(),
            user: "default".to_owned(),
            master: Some(Resources::new(1_024, 1)),
            stages: Vec::new(),
            extras: None,
        }
    }

    /// Asks for this queue.
    #[must_use]
    pub fn queue(mut self, queue: impl Into<String>) -> Self {
        self.queue = queue.into();
        self
    }

    /// Submits as this user.
    #[must_use]
    pub fn user(mut self, user: impl Into<String>) -> Self {
        self.user = user.into();
        self
    }

    /// Adds a stage after those so far.
    #[must_use]
    pub fn stage(mut self, tasks: impl IntoIterator<Item = Tasks>) -> Self {
        self.stages.push(Stage { tasks: tasks.into_iter().collect() });
        self
    }

    /// Has this master run it.
    #[must_use]
    pub fn run_by(mut self, model: MasterModel) -> Self {
        self.extras_mut().master_model = model;
        self
    }

    /// Gives it these overheads.
    #[must_use]
    pub fn with_overheads(mut self, overheads: Overheads) -> Self {
        self.extras_mut().overheads = overheads;
        self
    }

    /// Holds its submission back until every job of this name has finished.
    #[must_use]
    pub fn after(mut self, job: impl Into<String>) -> Self {
        self.extras_mut().dependencies.push(job.into());
        self
    }

    /// Gives it a deadline, as a time of the run.
    #[must_use]
    pub fn due(mut self, deadline: Millis) -> Self {
        self.extras_mut().deadline = Some(deadline);
        self
    }

    /// Sets a value that a policy of your own may read.
    #[must_use]
    pub fn attribute(mut self, name: &str, value: i64) -> Self {
        self.extras_mut().attributes.set(name, value);
        self
    }

    /// Says what became of it on a real cluster.
    #[must_use]
    pub fn with_observed(mut self, observed: Observed) -> Self {
        self.extras_mut().observed = Some(Box::new(observed));
        self
    }

    /// Which master runs it.
    pub fn master_model(&self) -> &MasterModel {
        &self.extras().master_model
    }

    /// The time that it spends on other things than its tasks.
    #[inline]
    pub fn overheads(&self) -> Overheads {
        self.extras().overheads
    }

    /// The names of the jobs that must finish before it is submitted.
    pub fn dependencies(&self) -> &[String] {
        &self.extras().dependencies
    }

    /// When it should have finished.
    pub fn deadline(&self) -> Option<Millis> {
        self.extras().deadline
    }

    /// What it was given for a policy to read.
    pub fn attributes(&self) -> &Attributes {
        &self.extras().attributes
    }

    /// What its user called it, where `name` is an application's id.
    pub fn label(&self) -> Option<&str> {
        self.extras().label.as_deref()
    }

    /// What became of it on a real cluster, if it ran on one.
    pub fn observed(&self) -> Option<&Observed> {
        self.extras().observed.as_deref()
    }

    /// Whether it began before time 0. Its master, and the tasks that it asks for with no delay, then get
    /// their containers at time 0, before any other job is submitted.
    pub fn is_running_at_start(&self) -> bool {
        self.submit == 0 && self.extras().is_running_at_start
    }

    /// The memory times the duration of all its tasks, in MB·ms.
    pub fn work(&self) -> u128 {
        let all = self.stages.iter().flat_map(|stage| &stage.tasks);
        all.map(|tasks| tasks.work_of_one().saturating_mul(tasks.count.into())).fold(0, u128::saturating_add)
    }

    /// How long its tasks would take if none waited and there were no overheads.
    pub fn shortest_run(&self) -> Millis {
        let longest = |stage: &Stage| {
            let tasks = stage.tasks.iter().filter(|tasks| tasks.count > 0);
            tasks.map(|tasks| tasks.delay.saturating_add(tasks.duration)).max().unwrap_or(0)
        };
        match self.master_model() {
            MasterModel::Service { until: Some(until) } => until.saturating_sub(self.submit),
            MasterModel::SlsStream { lifetime } => *lifetime,
            MasterModel::Dag { parents } => {
                let mut ends: Vec<Millis> = Vec::new();
                for (stage, parents) in self.stages.iter().zip(parents) {
                    let start = parents.iter().filter_map(|&parent| ends.get(parent).copied()).max().unwrap_or(0);
                    ends.push(start.saturating_add(longest(stage)));
                }
                ends.into_iter().max().unwrap_or(0)
            }
            MasterModel::Replay { after, .. } => {
                let mut ends = TaskEnds::default();
                let mut last = 0;
                for (stage, &count) in self.stages.iter().zip(after) {
                    let start = ends.time_of(count).unwrap_or(0);
                    for tasks in &stage.tasks {
                        ends.add(start.saturating_add(tasks.delay).saturating_add(tasks.duration), tasks.count);
                    }
                    last = last.max(start.saturating_add(longest(stage)));
                }
                last
            }
            MasterModel::Spark(spark) => {
                let (mut ends, mut last) = (TaskEnds::default(), 0);
                for (index, stage) in self.stages.iter().enumerate() {
                    let start = ends.time_of(spark.finished_before(index) as u32).unwrap_or(0);
                    let end = start.saturating_add(longest(stage));
                    ends.add(end, 1);
                    last = last.max(end);
                }
                last.saturating_add(spark.idle_at_end)
            }
            _ => self.stages.iter().map(longest).fold(0, Millis::saturating_add),
        }
    }

    /// Moves the times other than its submission that count from the start of the run.
    pub(crate) fn move_deadline_and_end(&mut self, moved: impl Fn(Millis) -> Millis) {
        let Some(extras) = &mut self.extras else { return };
        extras.deadline = extras.deadline.map(&moved);
        if let MasterModel::Service { until } = &mut extras.master_model {
            *until = until.map(moved);
        }
    }

    #[inline]
    pub(crate) fn extras(&self) -> &Extras {
        self.extras.as_deref().unwrap_or(&NO_EXTRAS)
    }

    pub(crate) fn groups(&self) -> Option<&Vec<String>> {
        self.extras().groups.as_ref()
    }

    pub(crate) fn observed_mut(&mut self) -> Option<&mut Observed> {
        self.extras.as_mut()?.observed.as_deref_mut()
    }

    pub(crate) fn extras_mut(&mut self) -> &mut Extras {
        self.extras.get_or_insert_default()
    }
}

/// Tasks that may all run at once.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Stage {
    /// Containers of one size and priority go to these in order.
    pub tasks: Vec<Tasks>,
}

/// A number of equal tasks, each of which needs one container.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Tasks {
    /// How many.
    pub count: u32,
    /// The container that each needs.
    pub size: Resources,
    /// How long each runs.
    pub duration: Millis,
    /// Smaller numbers are served first.
    pub priority: i32,
    /// Where their input is.
    pub host: Option<Box<Host>>,
    /// How long after the start of the stage they are asked for.
    pub delay: Millis,
}

impl Tasks {
    /// Tasks at priority 20 that run anywhere and are asked for at once.
    pub fn new(count: u32, size: Resources, duration: Millis) -> Self {
        Self { count, size, duration, priority: 20, host: None, delay: 0 }
    }

    /// The memory times the duration of one of them, in MB·ms.
    pub fn work_of_one(&self) -> u128 {
        u128::from(self.size.memory().unsigned_abs()) * u128::from(self.duration)
    }
}

/// The node that a task prefers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Host {
    /// The node's rack, such as `/r1`.
    pub rack: String,
    /// The node's name.
    pub node: String,
}

impl Host {
    /// A node in a rack.
    pub fn new(rack: impl Into<String>, node: impl Into<String>) -> Self {
        Self { rack: rack.into(), node: node.into() }
    }
}
