//! What a master can see and do while it handles an event.

use crate::model::{AppId, Ask, MAX_TIME, Millis, Resources};
use crate::scheduler::FairScheduler;
use crate::sim::Options;
use crate::sim::agenda::{Agenda, Happening};
use crate::sim::running::Running;
use crate::workload::Job;

/// A call on the scheduler. It is made once all the events of this moment have been handled.
#[derive(Clone, Debug)]
pub(in crate::sim) enum Action {
    Ask(Ask),
    Release(u32),
    SetAttribute(String, i64),
    Finish,
}

/// A master's view of the simulation, for one event.
///
/// Asks, releases and attributes reach the scheduler in the order given, in the same millisecond.
pub struct Turn<'a> {
    pub(in crate::sim) job: &'a Job,
    pub(in crate::sim) app: AppId,
    pub(in crate::sim) attempt: u32,
    pub(in crate::sim) options: &'a Options,
    pub(in crate::sim) scheduler: &'a FairScheduler,
    pub(in crate::sim) running: &'a mut Running,
    pub(in crate::sim) agenda: &'a mut Agenda,
    pub(in crate::sim) actions: &'a mut Vec<(AppId, Action)>,
    /// What [`Self::complete`] was given, if it was called.
    pub(in crate::sim) completed: Option<u128>,
}

impl<'a> Turn<'a> {
    /// The simulated time.
    #[inline]
    pub fn now(&self) -> Millis {
        self.agenda.now
    }

    /// The job as the workload describes it.
    #[inline]
    pub fn job(&self) -> &'a Job {
        self.job
    }

    /// When a real master would next talk to the scheduler: now plus [`Options::master_latency`].
    #[inline]
    pub fn next_heartbeat(&self) -> Millis {
        self.now() + self.options.master_latency
    }

    /// What YARN would tell the master that it can still get, as in `FSAppAttempt.getHeadroom`: what its
    /// queue lacks of its fair share and of its maximum, and the cluster has free.
    pub fn headroom(&self) -> Resources {
        self.scheduler.app(self.app).map(|app| app.headroom()).unwrap_or_default()
    }

    /// Sets what is still wanted under one request key. If it is above the largest container, or the
    /// scheduler refuses it, the job is rejected.
    pub fn ask(&mut self, ask: Ask) {
        self.actions.push((self.app, Action::Ask(ask)));
    }

    /// Runs a task that is to end its container. It begins once the container is launched, and its end is
    /// reported at the node's next heartbeat, as [`Finished`](super::MasterEvent::Finished) with `task`.
    /// Nothing happens unless the container is held and has had no task.
    #[inline]
    pub fn run(&mut self, container: u32, duration: Millis, task: u64) {
        let (now, heartbeat) = (self.now(), self.options.node_heartbeat);
        let Some(held) = self.running.task_mut(container).filter(|held| held.task.is_none()) else { return };
        held.task = Some(task);
        // A grant is made at a heartbeat of the node, so the later ones count from it.
        let until_end = (now - held.since).max(self.job.overheads().launch).saturating_add(duration).min(MAX_TIME);
        let end = held.since + until_end.div_ceil(heartbeat).max(1) * heartbeat;
        self.agenda.plan(end, Happening::TaskEnd { app: self.app, container });
    }

    /// Gives a container back, with any task that runs in it. Nothing happens unless it is held.
    pub fn release(&mut self, container: u32) {
        self.actions.push((self.app, Action::Release(container)));
    }

    /// Asks for a [`Timer`](super::MasterEvent::Timer) at this time, or in the next millisecond if that is
    /// later. It cannot be cancelled.
    #[inline]
    pub fn wake_at(&mut self, time: Millis) {
        let time = time.clamp(self.now() + 1, MAX_TIME + 1);
        self.agenda.plan(time, Happening::MasterTimer { app: self.app, attempt: self.attempt });
    }

    /// Says that so much of the job's [work](Job::work) is done for good. That lowers its
    /// [remaining work](crate::Attributes::REMAINING_WORK), and shows that the run is not stuck.
    #[inline]
    pub fn complete(&mut self, work: u128) {
        self.completed = Some(self.completed.unwrap_or(0).saturating_add(work));
    }

    /// Sets a value for a policy to read.
    pub fn set_attribute(&mut self, name: &str, value: i64) {
        self.actions.push((self.app, Action::SetAttribute(name.to_owned(), value)));
    }

    /// The job's work is done. Its containers and asks go at once, and its master's after it has lingered.
    pub fn finish(&mut self) {
        self.actions.push((self.app, Action::Finish));
    }
}

impl std::fmt::Debug for Turn<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Turn").field("job", &self.job.name).field("now", &self.now()).finish_non_exhaustive()
    }
}
