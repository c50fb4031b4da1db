//! The life of each job: its submission, its attempts, its containers and its row of results.

use std::sync::Arc;

use slotmap::SecondaryMap;

use super::agenda::{Agenda, Happening};
use super::details::Recorder;
use super::entitlement::Entitlements;
use super::master::{Action, ApplicationMaster, MasterEvent, master_for};
use super::row::{QueueNames, Row, Time};
use super::running::{Held, Running};
use super::{Details, Fate, JobState, Options};
use crate::explain::{Times, WaitTimes};
use crate::model::{AppId, AppSpec, Container, Error, Locality, Millis};
use crate::reference::CheckedScheduler;
use crate::scheduler::FairScheduler;
use crate::workload::{Dependencies, Workload};

mod attributes;
mod pipelines;
mod refusals;
mod results;
mod turns;
mod watch;

/// A job that was accepted and has not ended.
#[derive(Clone, Debug)]
struct LiveJob {
    app: AppId,
    job: usize,
    master: Box<dyn ApplicationMaster>,
    /// Whether this attempt's master has finished, and only keeps its container.
    is_lingering: bool,
    running: Running,
    /// What it waited for until its first task.
    before_first_task: Times,
    looks: Option<watch::Looks>,
    /// `None` unless a policy could read it.
    service: Option<Box<attributes::Service>>,
}

impl Clone for Box<dyn ApplicationMaster> {
    fn clone(&self) -> Self {
        self.fork()
    }
}

#[derive(Clone)]
pub(super) struct Jobs {
    workload: Arc<Workload>,
    options: Options,
    dependencies: Dependencies,
    rows: Vec<Row>,
    queue_names: QueueNames,
    pub(super) wait_times: WaitTimes,
    pub(super) entitlements: Entitlements,
    recorder: Option<Recorder>,
    /// The jobs to be looked at once all else in this millisecond is done.
    due_looks: Vec<AppId>,
    /// Whether the live jobs have been found stuck. Their waits then stay as they were.
    is_concluded: bool,
    /// By the index of the application.
    live: SecondaryMap<AppId, LiveJob>,
    /// What masters have asked for just now.
    actions: Vec<(AppId, Action)>,
    /// Applications whose masters were killed just now.
    orphans: Vec<AppId>,
    /// Applications whose attributes may have changed just now.
    to_measure: Vec<AppId>,
    pub(super) ended: usize,
    /// Counts what is never undone, such as the end of a task.
    pub(super) milestones: u64,
    pub(super) kills: u64,
}

impl Jobs {
    pub(super) fn new(
        workload: Arc<Workload>,
        dependencies: Dependencies,
        options: Options,
        scheduler: &FairScheduler,
    ) -> Self {
        Self {
            rows: vec![Row::new(); workload.jobs.len()],
            queue_names: QueueNames::default(),
            wait_times: WaitTimes::default(),
            entitlements: Entitlements::new(options.entitlement),
            due_looks: Vec::new(),
            is_concluded: false,
            recorder: options.details.then(|| Recorder::new(workload.jobs.len(), scheduler)),
            workload,
            options,
            dependencies,
            live: SecondaryMap::new(),
            actions: Vec::new(),
            orphans: Vec::new(),
            to_measure: Vec::new(),
            ended: 0,
            milestones: 0,
            kills: 0,
        }
    }

    pub(super) fn len(&self) -> usize {
        self.rows.len()
    }

    /// Each live application, and the index of its job in the workload.
    pub(super) fn live(&self) -> impl Iterator<Item = (usize, AppId)> {
        self.live.values().map(|live| (live.job, live.app))
    }

    /// How many containers the live jobs hold.
    pub(super) fn containers(&self) -> usize {
        self.live.values().map(|live| live.running.iter().count()).sum()
    }

    pub(super) fn workload(&self) -> &Workload {
        &self.workload
    }

    /// Returns its index among those of the options.
    pub(super) fn add_change(&mut self, time: Millis, change: super::Intervention) -> usize {
        self.options.changes.push((time, change));
        self.options.changes.len() - 1
    }

    #[inline]
    pub(super) fn options(&self) -> &Options {
        &self.options
    }

    pub(super) fn details(&self) -> Option<&Details> {
        self.recorder.as_ref().map(|recorder| &recorder.details)
    }

    /// Whether a job whose time has come is to be submitted now.
    pub(super) fn is_ready(&self, job: usize) -> bool {
        self.rows[job].state == JobState::Future && !self.dependencies.holds_back(job)
    }

    pub(super) fn submit(
        &mut self,
        job: usize,
        scheduler: &mut CheckedScheduler,
        agenda: &mut Agenda,
    ) -> Result<(), Error> {
        let (now, wanted, row) = (agenda.now, &self.workload.jobs[job], &mut self.rows[job]);
        let mut spec = AppSpec::new(&wanted.name).queue(&wanted.queue).user(&wanted.user);
        (spec.master, spec.groups) = (wanted.master.clone(), wanted.groups().cloned());
        let service = scheduler.has_custom_policy().then(|| attributes::Service::begin(wanted, now, &mut spec));
        if now > wanted.submit {
            row.rare().submitted = Some(now);
        }
        let app = match scheduler.submit(now, spec) {
            Ok(app) => app,
            Err(refusal) => {
                row.give_up(JobState::Rejected, refusals::of_submission(&refusal, wanted, scheduler));
                self.count_end(job);
                return Ok(());
            }
        };
        self.milestones += 1;
        row.accept(scheduler.app(app)?.queue().name(), &mut self.queue_names);
        self.wait_times.note_attempt(scheduler, app);
        self.entitlements.note_submission(app, scheduler);
        let live = LiveJob {
            app,
            job,
            master: master_for(wanted, now, self.options.masters.as_ref()),
            is_lingering: false,
            running: Running::default(),
            before_first_task: Times::default(),
            looks: None,
            service,
        };
        self.live.insert(app, live);
        if wanted.master.is_none() {
            self.plan_master_start(job, app, agenda);
        }
        self.plan_look(app, agenda);
        Ok(())
    }

    fn plan_master_start(&self, job: usize, app: AppId, agenda: &mut Agenda) {
        let wanted = &self.workload.jobs[job];
        let latency = if agenda.now == 0 && wanted.is_running_at_start() { 0 } else { self.options.master_latency };
        let time = agenda.now + wanted.overheads().startup + latency;
        agenda.plan(time, Happening::MasterStart { app, attempt: self.rows[job].attempts });
    }

    /// Books a granted container, and starts the master in it or tells the master of it.
    #[inline]
    pub(super) fn start(
        &mut self,
        container: &Container,
        scheduler: &FairScheduler,
        agenda: &mut Agenda,
    ) -> Result<(), Error> {
        let (app, now) = (container.app, agenda.now);
        let live = self.live.get_mut(app).ok_or(Error::UnknownApp)?;
        let job = live.job;
        live.running.insert(container, now);
        if live.looks.is_some() && scheduler.app(app)?.requests().next().is_none() {
            live.looks = None;
        }
        if let Some(recorder) = &mut self.recorder {
            recorder.start(job, container, now);
        }
        if container.is_master {
            self.to_measure.extend(live.service.is_some().then_some(app));
            self.rows[job].master_started.get_or_insert(Time::new(now));
            self.plan_master_start(job, app, agenda);
            return Ok(());
        }
        self.tell(app, MasterEvent::Granted(container), scheduler, agenda);
        let row = &mut self.rows[job];
        if row.first_task_started.is_none() && self.live[app].master.has_started() {
            self.live[app].before_first_task = self.wait_times.take_times(app);
            row.first_task_started = Some(Time::new(now));
        }
        match container.locality {
            Locality::Node => row.rare().node_local += 1,
            Locality::Rack => row.rare().rack_local += 1,
            Locality::Any => {}
        }
        Ok(())
    }

    /// Returns false if the container ended before its task could.
    #[inline]
    pub(super) fn finish_task(
        &mut self,
        app: AppId,
        container: u32,
        scheduler: &mut CheckedScheduler,
        agenda: &mut Agenda,
    ) -> Result<bool, Error> {
        let Some(Held { task: Some(task), .. }) = self.release(app, container, scheduler)? else { return Ok(false) };
        self.milestones += 1;
        self.tell(app, MasterEvent::Finished { container, task }, scheduler, agenda);
        Ok(true)
    }

    /// Gives a container back to the scheduler, if the job holds it.
    #[inline]
    fn release(&mut self, app: AppId, container: u32, scheduler: &mut CheckedScheduler) -> Result<Option<Held>, Error> {
        let Some(live) = self.live.get_mut(app) else { return Ok(None) };
        let Some(held) = live.running.remove_task(container) else { return Ok(None) };
        let (job, now) = (live.job, scheduler.now());
        self.close(job, &held, now, Fate::Finished);
        self.wait_times.note_release(scheduler, held.id);
        self.entitlements.note_change(app);
        scheduler.release(now, held.id).map(|()| Some(held))
    }

    /// Books a killed container. If it was a master's, [`Self::settle`] must follow.
    pub(super) fn kill(
        &mut self,
        container: &Container,
        fate: Fate,
        scheduler: &FairScheduler,
        agenda: &mut Agenda,
    ) -> Result<(), Error> {
        let (app, number) = (container.app, container.number);
        let LiveJob { job, running, .. } = self.live.get_mut(app).ok_or(Error::UnknownApp)?;
        let held = if container.is_master { running.remove_master() } else { running.remove_task(number) };
        let (job, held) = (*job, held.ok_or(Error::UnknownContainer)?);
        self.kills += 1;
        self.close(job, &held, agenda.now, fate);
        if container.is_master {
            self.orphans.push(app);
        } else {
            self.tell(app, MasterEvent::Killed { container, task: held.task }, scheduler, agenda);
        }
        Ok(())
    }

    /// Whether the events just now have left anything for [`Self::settle`].
    #[inline]
    pub(super) fn is_unsettled(&self) -> bool {
        !(self.actions.is_empty() && self.orphans.is_empty() && self.to_measure.is_empty())
    }

    /// Restarts the jobs whose masters were killed, and does what the other masters have asked for.
    pub(super) fn settle(&mut self, scheduler: &mut CheckedScheduler, agenda: &mut Agenda) -> Result<(), Error> {
        for app in std::mem::take(&mut self.orphans) {
            self.restart(app, scheduler, agenda)?;
            self.plan_look(app, agenda);
        }
        self.act(scheduler, agenda)?;
        while let Some(app) = self.to_measure.pop() {
            self.measure(app, scheduler, agenda)?;
        }
        Ok(())
    }

    /// Begins a new attempt, and with that loses all the containers. A job that has finished needs none.
    fn restart(&mut self, app: AppId, scheduler: &mut CheckedScheduler, agenda: &mut Agenda) -> Result<(), Error> {
        let live = self.live.get_mut(app).ok_or(Error::UnknownApp)?;
        let (job, now) = (live.job, agenda.now);
        if self.rows[job].state == JobState::Finished {
            return self.end(app, Ok(()), scheduler, agenda);
        }
        (live.looks, live.is_lingering) = (None, false);
        for held in std::mem::take(&mut live.running).iter() {
            self.close(job, held, now, Fate::Lost);
        }
        self.tell(app, MasterEvent::AttemptFailed, scheduler, agenda);
        self.actions.retain(|&(other, _)| other != app);
        self.rows[job].attempts = self.rows[job].attempts.saturating_add(1);
        self.wait_times.note_end_of_attempt(scheduler, app);
        self.wait_times.note_attempt(scheduler, app);
        self.entitlements.note_admission(app);
        scheduler
            .new_attempt(now, app)
            .or_else(|refusal| self.end(app, Err(refusals::in_words(&refusal, scheduler)), scheduler, agenda))
    }

    /// Ends a job that has finished, or been refused for this reason.
    pub(super) fn end(
        &mut self,
        app: AppId,
        outcome: Result<(), String>,
        scheduler: &mut CheckedScheduler,
        agenda: &mut Agenda,
    ) -> Result<(), Error> {
        let (live, now) = (self.live.remove(app).ok_or(Error::UnknownApp)?, agenda.now);
        let waits = self.waits_of(&live, scheduler);
        match outcome {
            Ok(()) => self.book_finish(live.job, agenda),
            Err(reason) => self.rows[live.job].give_up(JobState::Rejected, reason),
        }
        self.rows[live.job].store_waits(&waits, &mut self.queue_names);
        self.wait_times.note_end_of_attempt(scheduler, app);
        self.wait_times.remove(app);
        self.entitlements.note_end(app);
        for held in live.running.iter() {
            self.close(live.job, held, now, Fate::Finished);
        }
        self.count_end(live.job);
        scheduler.finish(now, app)
    }

    /// Books a container that has ended.
    #[inline]
    fn close(&mut self, job: usize, held: &Held, now: Millis, fate: Fate) {
        self.rows[job].count(held, now, fate);
        if let Some(recorder) = &mut self.recorder {
            recorder.end(job, held, now, fate);
        }
    }

    /// It must come before the clock moves on.
    #[inline]
    pub(super) fn pass_time(&mut self, scheduler: &mut CheckedScheduler, until: Millis) {
        let yarn = scheduler.with_fresh_orders();
        self.wait_times.follow(yarn);
        if !self.due_looks.is_empty() {
            self.look(yarn);
        }
        self.wait_times.pass_time(yarn, until);
    }
}
