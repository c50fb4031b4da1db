//! Each job's first containers, and explanations of its waits. Both are bounded however large the run.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::running::Held;
use super::{Phase, Wait};
use crate::explain::words::ResourceNames;
use crate::explain::{Cause, Explanation};
use crate::model::{Container, ContainerId, Millis, NodeId, Resources};
use crate::scheduler::FairScheduler;

/// The containers that are listed in all, and for one job.
const MOST_CONTAINERS: usize = 75_000;
const MOST_CONTAINERS_OF_A_JOB: usize = 200;
/// Past this many, those of the shortest waits are dropped.
const MOST_EXPLANATIONS: usize = 10_000;

/// What a run with [`Options::details`](super::Options::details) gathers.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Details {
    /// One for each job, in the order of the workload.
    pub jobs: Vec<JobDetails>,
    /// How many containers of one job are listed.
    pub most_containers: usize,
    /// A cause that was seen to cost a job less than this may go unexplained. It grows with the run.
    pub least_explained: Millis,
    pub(crate) names: ResourceNames,
}

/// The details of one job.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct JobDetails {
    /// Its first containers, in the order of their grants.
    pub containers: Vec<ContainerRecord>,
    moments: [Option<Box<Moment>>; 2],
}

impl JobDetails {
    /// Why it waited at one moment of this phase: when the cause that came to cost most took the
    /// lead or, for a stuck job, at the end. Groups of nodes keep their counts and examples only.
    pub fn explanation(&self, phase: Phase) -> Option<&Explanation> {
        self.moments[phase as usize].as_ref().map(|moment| &moment.explanation)
    }
}

#[derive(Clone, Debug, PartialEq)]
struct Moment {
    explanation: Explanation,
    /// Its cause and queue as the job's waits have them, and what that had cost at the last look.
    cause: (Option<Cause>, Option<String>),
    cost: Millis,
}

/// One container's life.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ContainerRecord {
    /// Its number among the job's containers, from 1.
    pub number: u32,
    /// Whether it ran the master.
    pub is_master: bool,
    /// The name of its node.
    pub node: Arc<str>,
    /// What it held.
    pub size: Resources,
    /// When it was granted.
    pub started: Millis,
    /// When and how it ended, if it has.
    pub ended: Option<(Millis, Fate)>,
}

/// How a container ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fate {
    /// Its task or job came to an end.
    Finished,
    /// Preemption killed it.
    Preempted,
    /// It ended with its node or its master.
    Lost,
}

#[derive(Clone, Debug)]
pub(super) struct Recorder {
    pub(super) details: Details,
    node_names: BTreeMap<NodeId, Arc<str>>,
    /// The index in its job's list of each listed container that still runs.
    running: BTreeMap<ContainerId, usize>,
    explanations: usize,
}

impl Recorder {
    pub(super) fn new(jobs: usize, scheduler: &FairScheduler) -> Self {
        let most_containers = (MOST_CONTAINERS / jobs.max(1)).clamp(1, MOST_CONTAINERS_OF_A_JOB);
        Self {
            details: Details {
                jobs: vec![JobDetails::default(); jobs],
                most_containers,
                least_explained: 0,
                names: ResourceNames::of(scheduler.config().settings()),
            },
            node_names: scheduler.nodes().map(|node| (node.id(), node.name().into())).collect(),
            running: BTreeMap::new(),
            explanations: 0,
        }
    }

    pub(super) fn start(&mut self, job: usize, container: &Container, started: Millis) {
        let listed = &mut self.details.jobs[job].containers;
        if listed.len() < self.details.most_containers {
            let &Container { id, number, is_master, node, ref size, .. } = container;
            let node = self.node_names.get(&node).cloned().unwrap_or_default();
            self.running.insert(id, listed.len());
            listed.push(ContainerRecord { number, is_master, node, size: size.clone(), started, ended: None });
        }
    }

    pub(super) fn end(&mut self, job: usize, held: &Held, now: Millis, fate: Fate) {
        let listed = &mut self.details.jobs[job].containers;
        if listed.last().is_some_and(|last| held.since <= last.started)
            && let Some(index) = self.running.remove(&held.id)
        {
            listed[index].ended = Some((now, fate));
        }
    }

    /// Explains the job if the cause that binds now has overtaken the one explained.
    pub(super) fn consider(
        &mut self,
        (job, phase): (usize, Phase),
        waits: &[Wait],
        (cause, queue): (Cause, Option<&str>),
        explain: impl FnOnce() -> Option<Explanation>,
    ) {
        let cost_of =
            |key: (_, Option<&str>)| waits.iter().find(|wait| wait.key() == key).map_or(0, |wait| wait.time(phase));
        let (key, cost) = ((Some(cause), queue), cost_of((Some(cause), queue)));
        // Every request waits for a tick, so that is told only of a job with nothing else to tell.
        let is_dull = cause == Cause::DemandNotSeen;
        let moment = &mut self.details.jobs[job].moments[phase as usize];
        let explained = moment.as_ref().map(|moment| (moment.cause.0, moment.cause.1.as_deref()));
        let (is_same, is_ahead) = (explained == Some(key), explained.is_none_or(|other| cost > cost_of(other)));
        match moment {
            Some(_) if is_dull => {}
            None if is_dull && phase == Phase::Pending => {}
            // One that was taken as the request was made tells of no tick, and gives way to a later one.
            Some(moment) if is_same && moment.cost > 0 => moment.cost = cost,
            _ if is_same || is_ahead => self.keep((job, phase), key, cost, explain),
            _ => {}
        }
    }

    /// Replaces the job's explanation by one that holds for good.
    pub(super) fn conclude(&mut self, (job, phase): (usize, Phase), explain: impl FnOnce() -> Option<Explanation>) {
        if self.explanations < MOST_EXPLANATIONS || self.details.jobs[job].moments[phase as usize].is_some() {
            self.keep((job, phase), (None, None), Millis::MAX, explain);
        }
    }

    fn keep(
        &mut self,
        (job, phase): (usize, Phase),
        (cause, queue): (Option<Cause>, Option<&str>),
        cost: Millis,
        explain: impl FnOnce() -> Option<Explanation>,
    ) {
        let Some(mut explanation) = (cost >= self.details.least_explained).then(explain).flatten() else { return };
        for group in explanation.requests.iter_mut().flat_map(|request| &mut request.nodes) {
            group.nodes = Arc::default();
        }
        let moment = Box::new(Moment { explanation, cause: (cause, queue.map(str::to_owned)), cost });
        self.explanations += usize::from(self.details.jobs[job].moments[phase as usize].replace(moment).is_none());
        while self.explanations > MOST_EXPLANATIONS {
            let least = self.details.least_explained.saturating_mul(2).max(1_000);
            self.details.least_explained = least;
            for moment in self.details.jobs.iter_mut().flat_map(|job| &mut job.moments) {
                self.explanations -= usize::from(moment.take_if(|moment| moment.cost < least).is_some());
            }
        }
    }
}
