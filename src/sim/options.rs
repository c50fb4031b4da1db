//! How a simulation is run, and what is done to the cluster on the way.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::master::MasterFactory;
use super::{BacklogLog, SimError};
use crate::config::{Allocations, Config};
use crate::model::{MAX_TIME, Millis};
use crate::policy::Policy;
use crate::reference::{CallLog, Engine};
use crate::workload::{Dependencies, DependencyFault, Job, Overheads, Workload};

/// Something done to the cluster from outside.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Intervention {
    /// The node of this name leaves for good, and its containers are lost.
    FailNode(String),
    /// These allocations replace those in force.
    Reload(Box<Allocations>),
}

/// All that a [`Simulation`](super::Simulation) needs beside a configuration and a workload.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// Which engine decides. The results are the same.
    pub engine: Engine,
    /// Chooses the phase of each node's heartbeat.
    pub seed: u64,
    /// The time between two heartbeats of a node.
    pub node_heartbeat: Millis,
    /// How long a master takes to act on its own start, the end of a stage or a killed task.
    pub master_latency: Millis,
    /// Whether to skip heartbeats that can change nothing. The results are the same.
    pub sleep: bool,
    /// Changes and their times. Those at one time are made in this order, before any submission.
    pub changes: Vec<(Millis, Intervention)>,
    /// Who is told of the event backlog.
    pub backlog_log: Option<BacklogLog>,
    /// Whether to gather [`Details`](super::Details), which takes time. All other results are the same.
    pub details: bool,
    /// Who is told of each call on the scheduler.
    pub call_log: Option<CallLog>,
    /// A policy that is [set](crate::FairScheduler::set_policy) on the root.
    pub policy: Option<Arc<dyn Policy>>,
    /// Masters of your own.
    pub masters: Option<MasterFactory>,
    /// Whether to gather each queue's [`Entitlement`](super::Entitlement) and the results by user, which takes
    /// time. All other results are the same.
    pub entitlement: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            engine: Engine::default(),
            seed: 0,
            node_heartbeat: 1_000,
            master_latency: 1_000,
            sleep: true,
            changes: Vec::new(),
            backlog_log: None,
            details: false,
            call_log: None,
            policy: None,
            masters: None,
            entitlement: false,
        }
    }
}

impl Options {
    /// Finds, before any time is spent, what would stop the run half way.
    pub(super) fn check(&self, config: &Config, workload: &Workload) -> Result<(), SimError> {
        for (name, millis) in
            [("node heartbeat interval", self.node_heartbeat), ("master latency", self.master_latency)]
        {
            if !(1..=MAX_TIME).contains(&millis) {
                return Err(SimError::InvalidInterval { name, millis });
            }
        }
        let mut alive: BTreeSet<&str> = workload.nodes.iter().map(|node| node.name.as_str()).collect();
        for (_, change) in &self.changes {
            match change {
                Intervention::FailNode(name) if alive.remove(name.as_str()) => {}
                Intervention::FailNode(name) if workload.nodes.iter().any(|node| node.name == *name) => {
                    return Err(SimError::NodeFailsTwice(name.clone()));
                }
                Intervention::FailNode(name) => return Err(SimError::UnknownNode(name.clone())),
                Intervention::Reload(allocations) => {
                    drop(Config::new(config.settings().clone(), (**allocations).clone())?)
                }
            }
        }
        workload.jobs.iter().try_for_each(check_job)
    }
}

fn check_job(job: &Job) -> Result<(), SimError> {
    let name = || job.name.clone();
    job.master_model().check(&job.stages).map_err(|(cause, remedy)| SimError::InvalidMaster {
        job: name(),
        cause,
        remedy,
    })?;
    if job
        .stages
        .iter()
        .any(|stage| stage.tasks.iter().try_fold(0_u32, |sum, tasks| sum.checked_add(tasks.count)).is_none())
    {
        return Err(SimError::TooManyTasks(name()));
    }
    let Overheads { startup, linger, launch, cleanup } = job.overheads();
    let earliest_end =
        [startup, linger, launch, cleanup, job.shortest_run()].into_iter().fold(job.submit, Millis::saturating_add);
    // A service's end does not hang on its tasks' delays, so those are tested by themselves.
    let mut tasks = job.stages.iter().flat_map(|stage| &stage.tasks).filter(|tasks| tasks.count > 0);
    if earliest_end > MAX_TIME || tasks.any(|tasks| tasks.delay > MAX_TIME) {
        return Err(SimError::JobTooLate(name()));
    }
    Ok(())
}

pub(super) fn dependencies(workload: &Workload) -> Result<Dependencies, SimError> {
    Dependencies::of(&workload.jobs).map_err(|fault| match fault {
        DependencyFault::Unknown { job, name } => {
            SimError::UnknownDependency { job: workload.jobs[job].name.clone(), missing: name }
        }
        DependencyFault::Cycle { names, .. } => SimError::DependencyCycle(names),
    })
}
