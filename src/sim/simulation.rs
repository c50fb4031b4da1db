//! The simulator's public face: starting, running and reading a simulation.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::agenda::{Agenda, Happening};
use super::cluster::Cluster;
use super::jobs::Jobs;
use super::options;
use super::results::{add_custom, named_custom};
use super::timeline::Sampler;
use super::watchdog::Watchdog;
use super::{Backlog, Ending, Intervention, JobResult, Options, QueueResult, Results, SimError, Tally, UserResult};
use crate::config::{Allocations, Config, names};
use crate::model::{AppId, Event, MAX_TIME, Millis};
use crate::reference::{CheckedScheduler, Checker};
use crate::scheduler::FairScheduler;
use crate::workload::Workload;

mod resume;
mod step;

/// A workload running on a [`FairScheduler`] in virtual time.
///
/// [`run`](Self::run) goes to the end. [`run_until`](Self::run_until) and
/// [`run_steps`](Self::run_steps) go part of the way, and stopping never changes the results.
/// A clone goes on by itself.
///
/// ```
/// use yarn_fair::sim::{Options, Simulation};
/// use yarn_fair::workload::{Job, Tasks, Workload};
/// use yarn_fair::{Config, NodeSpec, Resources};
///
/// let maps = Tasks::new(20, Resources::new(2_048, 1), 30_000);
/// let mut workload = Workload::new(vec![Job::new("etl", 0).queue("batch").stage([maps])]);
/// workload.nodes.push(NodeSpec::new("n1", Resources::new(10_240, 10)));
/// let mut simulation = Simulation::new(Config::default(), workload, Options::default())?;
///
/// simulation.run_until(20_000)?;
/// let app = simulation.app_of("etl").expect("it still runs");
/// assert_eq!(simulation.scheduler().app(app)?.usage().memory(), 1_024 + 4 * 2_048);
///
/// let results = simulation.run()?;
/// assert_eq!((results.total.finished, results.total.used.containers), (1, 21));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Simulation {
    scheduler: CheckedScheduler,
    /// The scheduler's latest events.
    events: Vec<Event>,
    agenda: Agenda,
    cluster: Cluster,
    jobs: Jobs,
    sampler: Sampler,
    watchdog: Watchdog,
    ending: Option<Ending>,
    /// Those in force at the ending, if a reload has followed it. The results name their elements.
    final_allocations: Option<Box<Allocations>>,
    /// When a job or a container was last affected. The same under either engine.
    last_activity: Millis,
    /// When the scheduler's state may last have changed, by a tick as well.
    last_stir: Millis,
    reservations: u64,
    heartbeats: u64,
}

impl Simulation {
    /// A simulation at time 0 on the workload's nodes. An `Arc` lets many share one workload.
    ///
    /// # Errors
    /// An option, node or job that cannot be simulated.
    pub fn new(config: Config, workload: impl Into<Arc<Workload>>, options: Options) -> Result<Self, SimError> {
        Self::with_scheduler(FairScheduler::new(config), workload, options)
    }

    /// As [`new`](Self::new), on a scheduler that you have prepared, such as with policies of your own
    /// for some queues. It must have no node and no application, and be at time 0.
    ///
    /// # Errors
    /// Those of `new`; [`SimError::SchedulerInUse`].
    pub fn with_scheduler(
        scheduler: FairScheduler,
        workload: impl Into<Arc<Workload>>,
        options: Options,
    ) -> Result<Self, SimError> {
        if scheduler.now() > 0 || scheduler.nodes().next().is_some() || scheduler.apps().next().is_some() {
            return Err(SimError::SchedulerInUse);
        }
        Self::start(scheduler, workload.into(), options, None)
    }

    /// As [`new`](Self::new), with a [`Checker`] on every call. The results are the same, but a run in
    /// which the scheduler breaks a rule returns [`SimError::Breach`].
    ///
    /// # Errors
    /// Those of `new`.
    pub fn checked(config: Config, workload: impl Into<Arc<Workload>>, options: Options) -> Result<Self, SimError> {
        let checker = Checker::new(config.clone());
        Self::start(FairScheduler::new(config), workload.into(), options, Some(checker))
    }

    fn start(
        mut yarn: FairScheduler,
        workload: Arc<Workload>,
        options: Options,
        checker: Option<Checker>,
    ) -> Result<Self, SimError> {
        options.check(yarn.config(), &workload)?;
        let dependencies = options::dependencies(&workload)?;
        if let Some(policy) = &options.policy {
            yarn.set_policy(names::ROOT, Arc::clone(policy))?;
        }
        let mut scheduler = CheckedScheduler::new(options.engine.take_over(yarn), checker, options.call_log.clone());
        let cluster = Cluster::join(&workload.nodes, &options, &mut scheduler)?;
        let mut simulation = Self {
            agenda: Agenda::new(options.backlog_log.clone()),
            cluster,
            ending: workload.jobs.is_empty().then_some(Ending::Complete),
            jobs: Jobs::new(Arc::clone(&workload), dependencies, options, &scheduler),
            scheduler,
            events: Vec::new(),
            sampler: Sampler::new(),
            watchdog: Watchdog::default(),
            final_allocations: None,
            last_activity: 0,
            last_stir: 0,
            reservations: 0,
            heartbeats: 0,
        };
        simulation.resume((0..workload.jobs.len()).filter(|&job| workload.jobs[job].is_running_at_start()))?;
        let Self { agenda, jobs, .. } = &mut simulation;
        for (index, (time, _)) in jobs.options().changes.iter().enumerate().filter(|(_, (time, _))| *time <= MAX_TIME) {
            agenda.plan(*time, Happening::Change(index));
        }
        for (index, job) in workload.jobs.iter().enumerate() {
            agenda.plan(job.submit, Happening::Submission(index));
        }
        agenda.plan(0, Happening::Sample);
        agenda.plan(0, Happening::Review);
        Ok(simulation)
    }

    /// Runs until every job has ended or is stuck.
    ///
    /// # Errors
    /// [`SimError::OutOfTime`].
    pub fn run(&mut self) -> Result<Results, SimError> {
        while self.ending.is_none() {
            self.run_steps(u32::MAX)?;
        }
        self.expect_no_breach().map(|()| self.results())
    }

    /// Runs for at most this many heartbeats and busy moments, and not past the [`ending`](Self::ending).
    ///
    /// # Errors
    /// [`SimError::OutOfTime`].
    pub fn run_steps(&mut self, steps: u32) -> Result<(), SimError> {
        let outcome = self.take_steps(steps);
        self.expect_no_breach().and(outcome)
    }

    fn take_steps(&mut self, steps: u32) -> Result<(), SimError> {
        for _ in 0..steps {
            if self.ending.is_some() {
                break;
            }
            if !self.step(MAX_TIME)? {
                return Err(SimError::OutOfTime);
            }
        }
        Ok(())
    }

    /// Runs all that happens up to and at `time`, even past the ending. An earlier time does nothing.
    ///
    /// # Errors
    /// [`SimError::OutOfTime`] if `time` is after [`MAX_TIME`].
    pub fn run_until(&mut self, time: Millis) -> Result<(), SimError> {
        let outcome = self.step_until(time);
        self.expect_no_breach().and(outcome)
    }

    /// Goes a part of the way that `run_until` would. Returns whether steps may be left before that time.
    #[cfg(feature = "cli")]
    pub(crate) fn run_towards(&mut self, time: Millis, steps: u32) -> Result<bool, SimError> {
        for _ in 0..steps {
            if !self.step(time.min(MAX_TIME))? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn step_until(&mut self, time: Millis) -> Result<(), SimError> {
        if time > MAX_TIME {
            return Err(SimError::OutOfTime);
        }
        if time >= self.now() {
            while self.step(time)? {}
            self.move_clock(time)?;
            self.cluster.pass_until(time + 1);
        }
        Ok(())
    }

    /// A breach goes before any other error, which may be its effect.
    fn expect_no_breach(&self) -> Result<(), SimError> {
        match self.scheduler.breach() {
            Some((time, breach)) => Err(SimError::Breach { time: *time, breach: Box::new(breach.clone()) }),
            None => Ok(()),
        }
    }

    /// Puts these allocations in force, as an [`Intervention::Reload`] after all else that happens now.
    ///
    /// # Errors
    /// If they are not valid under the settings. Nothing changes then.
    pub fn reload(&mut self, allocations: Allocations) -> Result<(), SimError> {
        Config::new(self.scheduler.config().settings().clone(), allocations.clone())?;
        let index = self.jobs.add_change(self.now(), Intervention::Reload(allocations.into()));
        self.agenda.plan(self.now(), Happening::Change(index));
        self.run_until(self.now())
    }

    /// The simulated time.
    pub fn now(&self) -> Millis {
        self.agenda.now
    }

    /// How the run ended, once it has.
    pub fn ending(&self) -> Option<Ending> {
        self.ending
    }

    /// The scheduler as it is now.
    pub fn scheduler(&self) -> &FairScheduler {
        &self.scheduler
    }

    /// What is being run.
    pub fn workload(&self) -> &Workload {
        self.jobs.workload()
    }

    /// The index in the workload of each job that was accepted and has not ended, with its application.
    pub fn live_jobs(&self) -> impl Iterator<Item = (usize, AppId)> {
        self.jobs.live()
    }

    /// The application of the first live job of this name.
    pub fn app_of(&self, job: &str) -> Option<AppId> {
        self.live_jobs().filter(|&(index, _)| self.workload().jobs[index].name == job).min().map(|(_, app)| app)
    }

    /// How many jobs have finished or been rejected.
    pub fn ended_jobs(&self) -> usize {
        self.jobs.ended
    }

    /// How many heartbeats were sent rather than slept through.
    pub fn heartbeats(&self) -> u64 {
        self.heartbeats
    }

    /// The events that wait now, by kind.
    pub fn backlog(&self) -> Backlog {
        self.agenda.backlog()
    }

    /// The results so far.
    pub fn results(&self) -> Results {
        self.results_with(|_| true)
    }

    /// The same with only some of the rows of jobs, which are most of the results' memory.
    pub(crate) fn results_with(&self, is_kept: impl Fn(&JobResult) -> bool) -> Results {
        let simulated = if self.ending.is_some() { self.last_activity } else { self.now() };
        let result = self.jobs.results_at(simulated, &self.scheduler);
        let allocations = self.final_allocations.as_deref().unwrap_or(self.scheduler.config().allocations());
        let result = |job| result(job).with_elements(allocations);
        let (mut total, mut queues) = QueueResult::of_tree(self.jobs.submitted(), result);
        for queue in queues.iter_mut().chain([&mut total]) {
            queue.entitlement = self.jobs.entitlements.of_queue(&queue.name, simulated, &self.scheduler);
        }
        let users = if self.jobs.options().entitlement { self.users_until(simulated, result) } else { Vec::new() };
        let jobs = (0..self.jobs.len()).map(result).filter(is_kept).collect();
        let (offered, custom_offered) = self.offered_until(simulated);
        Results {
            ending: self.ending,
            simulated,
            offered,
            custom_offered,
            reservations: self.reservations,
            jobs,
            total,
            queues,
            users,
            timeline: self.sampler.timeline_until(simulated),
            details: self.jobs.details().cloned(),
        }
    }

    fn users_until(&self, end: Millis, result: impl Fn(usize) -> JobResult) -> Vec<UserResult> {
        let mut by_user = BTreeMap::<&str, Vec<usize>>::new();
        for (job, _) in self.jobs.submitted() {
            by_user.entry(&self.workload().jobs[job].user).or_default().push(job);
        }
        let user = |(name, jobs): (&str, Vec<usize>)| {
            let entitlement = self.jobs.entitlements.of_user(name, end, &self.scheduler);
            UserResult::of(name, jobs.into_iter().map(&result), entitlement)
        };
        by_user.into_iter().map(user).collect()
    }

    fn offered_until(&self, end: Millis) -> (Tally, BTreeMap<String, u128>) {
        let failures = self.jobs.options().changes.iter().filter_map(|(time, change)| match change {
            Intervention::FailNode(name) => Some((name, *time)),
            Intervention::Reload(_) => None,
        });
        let failures: BTreeMap<&String, Millis> = failures.collect();
        let settings = self.scheduler.config().settings();
        let (mut offered, mut custom) = (Tally::default(), vec![0; settings.resource_count() - 2]);
        for node in &self.workload().nodes {
            let life = failures.get(&node.name).map_or(end, |&failure| failure.min(end));
            offered += Tally::of_container(node.capacity.memory(), node.capacity.vcores(), life);
            add_custom(&mut custom, &node.capacity, life);
        }
        (offered, named_custom(&custom, settings))
    }
}

impl std::fmt::Debug for Simulation {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Simulation").field("now", &self.now()).field("ending", &self.ending).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::{Allocations, QueueConfig, Settings};
    use crate::model::{NodeSpec, Resources};
    use crate::reference::Breach;
    use crate::workload::Job;

    #[test]
    fn a_breach_fails_every_way_to_run() {
        // The checker is told of a limit that the scheduler does not have.
        let closed = Allocations::default().queue("q", QueueConfig::default().max_running_apps(0));
        let checker = Checker::new(Config::new(Settings::default(), closed).unwrap());
        let mut workload = Workload::new(vec![Job::new("j", 5_000).queue("q")]);
        workload.nodes.push(NodeSpec::new("n1", Resources::new(8_192, 8)));
        let start = Simulation::start(
            FairScheduler::new(Config::default()),
            workload.into(),
            Options::default(),
            Some(checker),
        )
        .unwrap();
        let mut ended = start.clone();
        for outcome in [start.clone().run_until(7_000), ended.run_steps(1_000), ended.run().map(drop)] {
            let Err(SimError::Breach { time: 5_000..=7_000, breach }) = outcome else { panic!("{outcome:?}") };
            assert!(matches!(*breach, Breach::NotRunnable(_)), "{breach}");
        }
    }
}
