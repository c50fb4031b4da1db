//! Gathers the events of one application, and makes a job of them.

use std::collections::BTreeMap;

use super::events::{ApplicationStart, Event, Time};
use super::properties::Properties;
use super::stages::Stages;
use crate::config::{Settings, names};
use crate::formats::InputError;
use crate::formats::trace::times::MASTER_LATENCY;
use crate::model::Millis;
use crate::workload::limits::MAX_DURATION;
use crate::workload::{Evidence, Job, MasterModel, Observed};

/// An executor that took longer than this to register was waiting for a container.
pub(super) const LONGEST_LAUNCH: Millis = 60_000;

/// The events so far. Times count from 1970.
#[derive(Default)]
pub(super) struct Draft {
    pub(super) file: String,
    start: Option<ApplicationStart>,
    end: Option<Millis>,
    properties: Option<BTreeMap<String, String>>,
    /// When the driver's block manager came up, which follows the registration of the master.
    ready: Option<Millis>,
    /// The latest time of any event.
    last: Millis,
    /// When the first executor registered, and with how many cores.
    first_executor: Option<(Millis, u32)>,
    /// The least time from the request for an executor to its registration, which has the least of waiting in it.
    launch: Option<Millis>,
    preempted: u64,
    has_other_profiles: bool,
    stages: Stages,
}

#[derive(Clone, Debug)]
pub(super) struct Application {
    pub(super) job: Job,
    pub(super) attempt: u32,
    pub(super) properties: Properties,
    last: Millis,
    has_other_profiles: bool,
}

impl Draft {
    pub(super) fn new(file: &str) -> Self {
        Self { file: file.to_owned(), ..Self::default() }
    }

    pub(super) fn id(&self) -> Option<&str> {
        self.start.as_ref().map(|start| start.id.as_deref().unwrap_or(&start.name))
    }

    /// The error is the limit that is passed.
    pub(super) fn add(&mut self, event: Event) -> Result<(), String> {
        match event {
            Event::Environment(environment) => self.properties = Some(environment.properties),
            Event::ApplicationStart(start) => {
                self.pass(start.time);
                self.start = Some(start);
            }
            Event::ApplicationEnd(end) => self.end = self.pass(end.time),
            Event::BlockManagerAdded(added) if added.manager.executor == "driver" => {
                self.ready = self.ready.or(self.pass(added.time));
            }
            Event::ExecutorAdded(added) if let Some(time) = self.pass(added.time) => {
                self.first_executor.get_or_insert((time, added.info.cores));
                let taken = added.info.requested.0.and_then(|requested| time.checked_sub(requested));
                self.launch = self.launch.into_iter().chain(taken.filter(|&taken| taken <= LONGEST_LAUNCH)).min();
            }
            Event::ExecutorRemoved(removed) => {
                self.pass(removed.time);
                self.preempted += u64::from(removed.reason.is_some_and(|reason| reason.contains("was preempted")));
            }
            Event::StageSubmitted(stage) => {
                self.pass(stage.info.submitted);
                self.has_other_profiles |= stage.info.profile != 0;
                self.stages.submit(&stage.info, self.last)?;
            }
            Event::Task(task) => {
                self.pass(task.info.launched);
                self.pass(task.info.finished);
                self.stages.add(&task)?;
            }
            _ => {}
        }
        Ok(())
    }

    fn pass(&mut self, time: Time) -> Option<Millis> {
        self.last = self.last.max(time.0.unwrap_or(0));
        time.0
    }

    /// `None` for the log of a driver that has yet to start its application.
    pub(super) fn finish(self) -> Result<Option<Application>, InputError> {
        let id = self.id().map(str::to_owned);
        let lacks = |event: &str| {
            let remedy = "give the log from its start: for a rolling one, its whole eventlog_v2_ folder";
            InputError::new(&self.file, format_args!("this event log has no whole SparkListener{event}"), remedy)
        };
        let Some((id, (start, submit))) = id.zip(self.start.and_then(|start| start.time.0.map(|time| (start, time))))
        else {
            let has_begun = self.last > self.ready.unwrap_or(0);
            return if has_begun { Err(lacks("ApplicationStart")) } else { Ok(None) };
        };
        let given = self.properties.as_ref().ok_or_else(|| lacks("EnvironmentUpdate"))?;
        let properties = Properties::read(given, self.first_executor.map(|(_, cores)| cores))
            .map_err(|cause| InputError::new(&self.file, cause, "Spark would not take that: mend it in the log"))?;

        let since_submission = |time: Millis| time.saturating_sub(submit).min(MAX_DURATION);
        let (ready, end) = (self.ready.unwrap_or(submit).max(submit), self.end.unwrap_or(self.last));
        let plan = self.stages.plan(ready, end, &properties.task);
        let mut allocation = properties.allocation.clone();
        allocation.after = plan.after;
        allocation.idle_at_end = end.saturating_sub(plan.end.unwrap_or(ready)).min(MAX_DURATION);

        let mut observed = Observed::new(Evidence::Tasks);
        observed.application_type = Some("SPARK".to_owned());
        observed.turnaround_time = self.end.map(since_submission);
        let launch = self.launch.unwrap_or(0);
        observed.waiting_time = self.first_executor.map(|(time, _)| since_submission(time).saturating_sub(launch));
        observed.preempted = Some(self.preempted);
        observed.starts = plan.starts.into_iter().map(since_submission).collect();

        let mut job = Job::new(id, submit).run_by(MasterModel::Spark(allocation)).with_observed(observed);
        // With no queue, or `default`, the placement rules decided.
        if let Some(queue) = properties.queue.as_deref().filter(|&queue| queue != "default") {
            job.queue = names::qualified(queue);
        }
        job.user = start.user.filter(|user| !user.is_empty()).unwrap_or(job.user);
        (job.master, job.stages) = (properties.master.clone(), plan.stages);
        let extras = job.extras_mut();
        extras.label = Some(start.name).filter(|name| !name.is_empty());
        extras.overheads.startup = since_submission(ready).saturating_sub(MASTER_LATENCY);
        extras.overheads.launch = launch;
        let attempt = start.attempt.and_then(|attempt| attempt.parse().ok()).unwrap_or(1);
        let Self { last, has_other_profiles, .. } = self;
        Ok(Some(Application { job, attempt, properties, last, has_other_profiles }))
    }
}

impl Application {
    /// Of two logs of one application, the later has the greater.
    pub(super) fn recency(&self) -> (u32, Millis) {
        (self.attempt, self.last)
    }

    pub(super) fn unmodelled(&self) -> impl Iterator<Item = &'static str> {
        [
            (self.has_other_profiles, "the resource profiles"),
            (self.properties.has_allocation_ratio, "the allocation ratio"),
        ]
        .into_iter()
        .filter_map(|(is_used, what)| is_used.then_some(what))
    }

    /// The job, whose executors have those of their custom resources that these settings declare.
    pub(super) fn job_under(&self, settings: &Settings) -> Job {
        let mut job = self.job.clone();
        if let MasterModel::Spark(spark) = &mut job.extras_mut().master_model {
            for (name, amount) in &self.properties.custom {
                if let Some(index) = settings.resource_index(name) {
                    spark.executor = spark.executor.clone().with(index, *amount);
                }
            }
        }
        job
    }
}
