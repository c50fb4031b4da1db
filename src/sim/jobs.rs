//! The life of each job: its submission, its master's turns, its containers and its row of results.

use std::sync::Arc;

use slotmap::SecondaryMap;

use super::agenda::{Agenda, Happening};
use super::details::Recorder;
use super::row::{QueueNames, Row};
use super::running::{Held, Running};
use super::stage::StageBooks;
use super::{Details, Fate, JobState, Options};
use crate::explain::{Times, WaitTimes};
use crate::model::{AppId, AppSpec, Container, Error, Locality, Millis};
use crate::reference::CheckedScheduler;
use crate::scheduler::FairScheduler;
use crate::workload::Workload;

mod results;
mod watch;

/// A job that was accepted and has not ended.
#[derive(Clone, Debug)]
struct Master {
    app: AppId,
    job: usize,
    /// How many stages have begun. `books` is of the last of them.
    stages_begun: usize,
    books: StageBooks,
    /// Whether this attempt has taken up the stage.
    is_stage_open: bool,
    running: Running,
    /// The latest turn planned for killed tasks, so that many kills at one time share it.
    retry_turn: Millis,
    /// What it waited for until its first task.
    before_first_task: Times,
    looks: Option<watch::Looks>,
}

#[derive(Clone)]
pub(super) struct Jobs {
    workload: Arc<Workload>,
    node_heartbeat: Millis,
    master_latency: Millis,
    rows: Vec<Row>,
    queue_names: QueueNames,
    pub(super) wait_times: WaitTimes,
    recorder: Option<Recorder>,
    /// The jobs to be looked at once all else in this millisecond is done.
    due_looks: Vec<AppId>,
    /// Whether the live jobs have been found stuck. Their waits then stay as they were.
    is_concluded: bool,
    /// By the index of the application.
    masters: SecondaryMap<AppId, Master>,
    /// Applications whose masters were killed just now.
    orphans: Vec<AppId>,
    pub(super) ended: usize,
    /// Counts what is never undone, such as the end of a task.
    pub(super) milestones: u64,
    pub(super) kills: u64,
}

impl Jobs {
    pub(super) fn new(workload: Arc<Workload>, options: &Options, scheduler: &FairScheduler) -> Self {
        Self {
            rows: vec![Row::new(); workload.jobs.len()],
            queue_names: QueueNames::default(),
            wait_times: WaitTimes::default(),
            due_looks: Vec::new(),
            is_concluded: false,
            recorder: options.details.then(|| Recorder::new(workload.jobs.len(), scheduler)),
            workload,
            node_heartbeat: options.node_heartbeat,
            master_latency: options.master_latency,
            masters: SecondaryMap::new(),
            orphans: Vec::new(),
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
        self.masters.values().map(|master| (master.job, master.app))
    }

    pub(super) fn workload(&self) -> &Workload {
        &self.workload
    }

    pub(super) fn details(&self) -> Option<&Details> {
        self.recorder.as_ref().map(|recorder| &recorder.details)
    }

    pub(super) fn any_waits_for_hosts(&self) -> bool {
        self.masters.values().any(|master| master.books.waits_for_hosts())
    }

    pub(super) fn submit(
        &mut self,
        job: usize,
        scheduler: &mut CheckedScheduler,
        agenda: &mut Agenda,
    ) -> Result<(), Error> {
        let (now, wanted, row) = (agenda.now, &self.workload.jobs[job], &mut self.rows[job]);
        let mut spec = AppSpec::new(&wanted.name).queue(&wanted.queue).user(&wanted.user);
        spec.master = wanted.master.clone();
        self.milestones += 1;
        let app = match scheduler.submit(now, spec) {
            Ok(app) => app,
            Err(refusal) => {
                row.reject(&refusal);
                self.ended += 1;
                return Ok(());
            }
        };
        row.accept(scheduler.app(app)?.queue().name(), &mut self.queue_names);
        self.wait_times.note_attempt(scheduler, app);
        if wanted.master.is_none() {
            agenda.plan(now + self.master_latency, Happening::MasterTurn { app, attempt: 1 });
        }
        self.masters.insert(
            app,
            Master {
                app,
                job,
                stages_begun: 0,
                books: StageBooks::default(),
                is_stage_open: false,
                running: Running::default(),
                retry_turn: 0,
                before_first_task: Times::default(),
                looks: None,
            },
        );
        self.plan_look(app, agenda);
        Ok(())
    }

    pub(super) fn is_current(&self, app: AppId, attempt: u32) -> bool {
        self.masters.get(app).is_some_and(|master| self.rows[master.job].attempts == attempt)
    }

    /// The master moves on to the next stage if it can, and asks for the tasks that are due.
    pub(super) fn take_turn(
        &mut self,
        app: AppId,
        scheduler: &mut CheckedScheduler,
        agenda: &mut Agenda,
    ) -> Result<(), Error> {
        let master = self.masters.get_mut(app).ok_or(Error::UnknownApp)?;
        let (now, stages, row) = (agenda.now, &self.workload.jobs[master.job].stages, &mut self.rows[master.job]);
        while master.books.is_finished() {
            let Some(stage) = stages.get(master.stages_begun) else {
                row.state = JobState::Finished;
                row.finished = Some(now);
                return self.end(app, scheduler, now);
            };
            master.books = StageBooks::new(&stage.tasks, self.node_heartbeat);
            master.stages_begun += 1;
            master.is_stage_open = false;
        }
        let stage = &stages[master.stages_begun - 1].tasks;
        if !std::mem::replace(&mut master.is_stage_open, true) {
            for time in master.books.open(stage, now).into_iter().filter(|&time| time > now) {
                agenda.plan(time, Happening::MasterTurn { app, attempt: row.attempts });
            }
        }
        for ask in master.books.due_asks(stage, now) {
            let (size, is_wanted) = (ask.size().clone(), !ask.cancels());
            self.wait_times.note_ask(app);
            match scheduler.ask(now, app, ask) {
                Ok(rounded) => row.was_cut_down |= is_wanted && !size.fits_in(&rounded),
                Err(refusal) => {
                    row.reject(&refusal);
                    return self.end(app, scheduler, now);
                }
            }
        }
        self.plan_look(app, agenda);
        Ok(())
    }

    /// Starts a master or a task in a granted container.
    #[inline]
    pub(super) fn start(&mut self, container: &Container, agenda: &mut Agenda) -> Result<(), Error> {
        let master = self.masters.get_mut(container.app).ok_or(Error::UnknownApp)?;
        let (now, row) = (agenda.now, &mut self.rows[master.job]);
        if container.is_master {
            row.master_started.get_or_insert(now);
            master.running.insert(container, 0, now);
            agenda.plan(now + self.master_latency, Happening::MasterTurn { app: master.app, attempt: row.attempts });
        } else {
            let (group, hold) =
                master.books.start_task(container.request.allocation_id).ok_or(Error::UnknownContainer)?;
            if row.first_task_started.is_none() {
                master.before_first_task = self.wait_times.take_times(master.app);
                row.first_task_started = Some(now);
            }
            match container.locality {
                Locality::Node => row.rare().node_local += 1,
                Locality::Rack => row.rare().rack_local += 1,
                Locality::Any => {}
            }
            master.running.insert(container, group, now);
            agenda.plan(now + hold, Happening::TaskEnd { app: master.app, container: container.number });
        }
        if master.books.outstanding() == 0 {
            master.looks = None;
        }
        if let Some(recorder) = &mut self.recorder {
            recorder.start(master.job, container, now);
        }
        Ok(())
    }

    /// Returns the task's container, or `None` if it was killed before it could finish.
    #[inline]
    pub(super) fn finish_task(&mut self, app: AppId, container: u32, agenda: &mut Agenda) -> Option<Held> {
        let master = self.masters.get_mut(app)?;
        let held = master.running.remove_task(container)?;
        let (now, row) = (agenda.now, &mut self.rows[master.job]);
        close(row, &mut self.recorder, master.job, &held, now, Fate::Finished);
        self.milestones += 1;
        master.books.finish_task(held.group);
        if master.books.is_finished() {
            agenda.plan(now + self.master_latency, Happening::MasterTurn { app, attempt: row.attempts });
        }
        Some(held)
    }

    /// Books a killed container. If it was a master's, [`Self::restart_orphans`] must follow.
    pub(super) fn kill(&mut self, container: &Container, fate: Fate, agenda: &mut Agenda) -> Result<(), Error> {
        let (app, number) = (container.app, container.number);
        let master = self.masters.get_mut(app).ok_or(Error::UnknownApp)?;
        let held =
            if container.is_master { master.running.remove_master() } else { master.running.remove_task(number) };
        let held = held.ok_or(Error::UnknownContainer)?;
        let (now, row) = (agenda.now, &mut self.rows[master.job]);
        self.kills += 1;
        close(row, &mut self.recorder, master.job, &held, now, fate);
        if container.is_master {
            self.orphans.push(app);
        } else {
            let turn = now + self.master_latency;
            master.books.retry(held.group, turn);
            if std::mem::replace(&mut master.retry_turn, turn) != turn {
                agenda.plan(turn, Happening::MasterTurn { app, attempt: row.attempts });
            }
        }
        Ok(())
    }

    /// Returns whether there were any.
    pub(super) fn restart_orphans(
        &mut self,
        scheduler: &mut CheckedScheduler,
        agenda: &mut Agenda,
    ) -> Result<bool, Error> {
        let orphans = std::mem::take(&mut self.orphans);
        for &app in &orphans {
            self.restart(app, scheduler, agenda.now)?;
            self.plan_look(app, agenda);
        }
        Ok(!orphans.is_empty())
    }

    /// Begins a new attempt. Finished tasks stay finished, and running ones are lost.
    fn restart(&mut self, app: AppId, scheduler: &mut CheckedScheduler, now: Millis) -> Result<(), Error> {
        let master = self.masters.get_mut(app).ok_or(Error::UnknownApp)?;
        let row = &mut self.rows[master.job];
        for held in std::mem::take(&mut master.running).iter() {
            close(row, &mut self.recorder, master.job, held, now, Fate::Lost);
        }
        master.books.close();
        master.looks = None;
        master.is_stage_open = false;
        row.attempts = row.attempts.saturating_add(1);
        self.wait_times.note_end_of_attempt(scheduler, app);
        self.wait_times.note_attempt(scheduler, app);
        match scheduler.new_attempt(now, app) {
            Ok(()) => Ok(()),
            Err(refusal) => {
                row.reject(&refusal);
                self.end(app, scheduler, now)
            }
        }
    }

    fn end(&mut self, app: AppId, scheduler: &mut CheckedScheduler, now: Millis) -> Result<(), Error> {
        let master = self.masters.remove(app).ok_or(Error::UnknownApp)?;
        let (waits, row) = (self.waits_of(&master, scheduler), &mut self.rows[master.job]);
        row.store_waits(&waits, &mut self.queue_names);
        self.wait_times.note_end_of_attempt(scheduler, app);
        self.wait_times.remove(app);
        for held in master.running.iter() {
            close(row, &mut self.recorder, master.job, held, now, Fate::Finished);
        }
        self.ended += 1;
        self.milestones += 1;
        scheduler.finish(now, app)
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

/// Books a container that has ended.
#[inline]
fn close(row: &mut Row, recorder: &mut Option<Recorder>, job: usize, held: &Held, now: Millis, fate: Fate) {
    row.used += held.tally(now);
    match fate {
        Fate::Finished => {}
        Fate::Preempted => row.rare().preempted += held.tally(now),
        Fate::Lost => row.rare().lost += held.tally(now),
    }
    if let Some(recorder) = recorder {
        recorder.end(job, held, now, fate);
    }
}
