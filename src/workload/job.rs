//! The description of a workload.

use crate::model::{Millis, NodeSpec, Resources};

/// Jobs to run, with what their source says about the cluster and about itself.
#[derive(Clone, Debug, Default, PartialEq)]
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

/// One application: a master, then stages that run one after another.
#[derive(Clone, Debug, PartialEq)]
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
    /// A stage is asked for when every task of the one before has finished.
    pub stages: Vec<Stage>,
    /// What its user called it, where `name` is an application's id.
    pub(crate) label: Option<Box<str>>,
}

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
            label: None,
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
}

/// Tasks that may all run at once.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Stage {
    /// Containers of one size and priority go to these in order.
    pub tasks: Vec<Tasks>,
}

/// A number of equal tasks, each of which needs one container.
#[derive(Clone, Debug, PartialEq)]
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
}

/// The node that a task prefers.
#[derive(Clone, Debug, PartialEq, Eq)]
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
