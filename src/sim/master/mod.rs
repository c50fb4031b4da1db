//! Application masters: what a job asks for, and what it does with what it gets.
//!
//! Implement [`ApplicationMaster`] and give a [`MasterFactory`] to the [options](super::Options::masters).
//! `docs/masters.md` has an example, and the rules of the built-in masters.

mod books;
mod dag;
mod map_reduce;
mod pool;
mod replay;
mod rigid;
mod service;
mod sizes;
mod spark;
mod stages;
mod stream;
mod turn;

use std::fmt;
use std::sync::Arc;

pub(super) use turn::Action;
pub use turn::Turn;

use crate::model::{Container, Millis};
use crate::workload::{Job, MasterModel};

/// The logic of one job's master. It lives as long as the job, across attempts.
///
/// It keeps no metrics: the simulator books every container and every wait. It must depend only on
/// what it is told, so that a run can be repeated and forked.
pub trait ApplicationMaster: fmt::Debug + Send + Sync {
    /// Acts on one event.
    fn handle(&mut self, event: MasterEvent<'_>, turn: &mut Turn<'_>);

    /// A copy, for a clone of the simulation.
    fn fork(&self) -> Box<dyn ApplicationMaster>;

    /// Whether the job's wait is over. It is asked after each grant, until it says yes.
    fn has_started(&self) -> bool {
        true
    }

    /// Where the job is, in words that can follow "waits for 2 containers", such as `in stage 3`.
    fn progress(&self) -> Option<String> {
        None
    }
}

/// What a master is told. A container is known by its [number](Container::number).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MasterEvent<'a> {
    /// An attempt's master runs. The attempt holds nothing else and asks for nothing.
    Started,
    /// A time that was given to [`Turn::wake_at`] has come.
    Timer,
    /// It has a new container, which it holds until it runs a task in it or releases it.
    Granted(&'a Container),
    /// A task that was given to [`Turn::run`] has finished, and its container is gone.
    #[non_exhaustive]
    Finished {
        /// The container's number.
        container: u32,
        /// What the master called the task.
        task: u64,
    },
    /// Preemption will kill this container unless it ends first. It may be the master's own.
    Marked(&'a Container),
    /// A container was preempted, or lost with its node.
    #[non_exhaustive]
    Killed {
        /// Which container.
        container: &'a Container,
        /// What the master called its task, if it ran one.
        task: Option<u64>,
    },
    /// The master's own container was killed. All containers, asks and timers are gone, and
    /// [`Started`](Self::Started) follows when the next attempt runs. The turn can do nothing.
    AttemptFailed,
}

/// Chooses masters of your own for some jobs or all.
#[derive(Clone)]
pub struct MasterFactory(Arc<MakeMaster>);

type MakeMaster = dyn Fn(&Job) -> Option<Box<dyn ApplicationMaster>> + Send + Sync;

impl MasterFactory {
    /// `make` is called as each job is accepted. `None` leaves the job to the master that it names.
    pub fn new(make: impl Fn(&Job) -> Option<Box<dyn ApplicationMaster>> + Send + Sync + 'static) -> Self {
        Self(Arc::new(make))
    }
}

impl fmt::Debug for MasterFactory {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("MasterFactory").finish_non_exhaustive()
    }
}

pub(super) fn master_for(job: &Job, now: Millis, factory: Option<&MasterFactory>) -> Box<dyn ApplicationMaster> {
    factory.and_then(|factory| (factory.0)(job)).unwrap_or_else(|| match job.master_model() {
        MasterModel::Stages => Box::new(stages::Stages::default()),
        MasterModel::Dag { parents } => Box::new(dag::Dag::new(job, parents)),
        MasterModel::MapReduce { slow_start } => Box::new(map_reduce::MapReduce::new(job, *slow_start)),
        MasterModel::Spark(settings) => Box::new(spark::Driver::new(settings.clone())),
        MasterModel::Service { until } => {
            Box::new(service::Service::new(job, until.unwrap_or(now + job.shortest_run())))
        }
        MasterModel::Replay { after, keeps_progress } => Box::new(replay::Replay::new(after, *keeps_progress)),
        MasterModel::Rigid => Box::new(rigid::Rigid::default()),
        MasterModel::SlsDag => Box::new(stages::Stages { delays_from: Some(now), ..Default::default() }),
        MasterModel::SlsStream { lifetime } => Box::new(stream::Stream::new(job, now.saturating_add(*lifetime))),
    })
}
