//! What is to happen in a simulation, other than heartbeats and the scheduler's own deadlines.

use std::sync::Arc;

use super::{EventKind, EventQueue};
use crate::model::{AppId, Millis};

#[derive(Clone, Copy, Debug)]
pub(super) enum Happening {
    /// The job at this index in the workload is submitted.
    Submission(usize),
    /// The master of this attempt runs.
    MasterStart { app: AppId, attempt: u32 },
    /// A time that it asked for has come.
    MasterTimer { app: AppId, attempt: u32 },
    /// It has cleaned up, and its job finishes.
    MasterUnregistration { app: AppId, attempt: u32 },
    /// It has lingered, and its container ends.
    MasterExit { app: AppId, attempt: u32 },
    /// A node reports a finished task, unless the container of this number was killed meanwhile.
    TaskEnd { app: AppId, container: u32 },
    /// The change at this index in the options is made.
    Change(usize),
    /// The timeline takes a sample.
    Sample,
    /// The watchdog looks for stuck jobs.
    Review,
    /// This application may be explained, in a run with details.
    Look(AppId),
    /// This application's attained service is brought up to date, for a policy.
    Measure(AppId),
}

impl Happening {
    /// Whether it cannot make a run that is stuck go on.
    fn is_observation(self) -> bool {
        matches!(self, Self::Sample | Self::Review | Self::Look(_) | Self::Measure(_))
    }
}

impl EventKind for Happening {
    const KINDS: &[&str] = &["submission", "master_turn", "task_end", "change", "sample", "review", "look", "measure"];

    #[inline]
    fn kind(&self) -> usize {
        match self {
            Self::Submission(_) => 0,
            Self::MasterStart { .. }
            | Self::MasterTimer { .. }
            | Self::MasterUnregistration { .. }
            | Self::MasterExit { .. } => 1,
            Self::TaskEnd { .. } => 2,
            Self::Change(_) => 3,
            Self::Sample => 4,
            Self::Review => 5,
            Self::Look(_) => 6,
            Self::Measure(_) => 7,
        }
    }
}

/// The simulator's waiting events at one moment.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Backlog {
    /// The simulated time.
    pub time: Millis,
    /// How many events wait.
    pub len: usize,
    /// The name of each kind of event, and how many of it wait.
    pub counts: Vec<(&'static str, usize)>,
}

/// Is told of the backlog when it has grown or shrunk to another multiple of a threshold.
#[derive(Clone)]
pub struct BacklogLog {
    threshold: usize,
    write: Arc<dyn Fn(&Backlog) + Send + Sync>,
}

impl BacklogLog {
    /// Calls `write` by Hadoop's rule for `yarn.dispatcher.print-events-info.threshold`: when a push
    /// finds the length at a multiple of `threshold` other than zero and the one last written.
    pub fn new(threshold: usize, write: impl Fn(&Backlog) + Send + Sync + 'static) -> Self {
        Self { threshold, write: Arc::new(write) }
    }
}

impl std::fmt::Debug for BacklogLog {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("BacklogLog").field("threshold", &self.threshold).finish_non_exhaustive()
    }
}

/// The simulator's clock and event queue.
#[derive(Clone)]
pub(super) struct Agenda {
    pub(super) now: Millis,
    queue: EventQueue<Happening>,
    horizon: Millis,
    log: Option<BacklogLog>,
    logged_len: usize,
}

impl Agenda {
    pub(super) fn new(log: Option<BacklogLog>) -> Self {
        Self { now: 0, queue: EventQueue::new(), horizon: 0, log, logged_len: 0 }
    }

    #[inline]
    pub(super) fn plan(&mut self, time: Millis, happening: Happening) {
        if self.log.is_some() {
            self.log_backlog();
        }
        if !happening.is_observation() {
            self.horizon = self.horizon.max(time);
        }
        self.queue.push(time, happening);
    }

    #[inline]
    pub(super) fn next_time(&self) -> Option<Millis> {
        self.queue.next_time()
    }

    #[inline]
    pub(super) fn take_due(&mut self) -> Option<Happening> {
        if self.next_time()? > self.now { None } else { self.queue.pop().map(|(_, happening)| happening) }
    }

    /// The latest time for which anything but an observation was ever planned.
    pub(super) fn horizon(&self) -> Millis {
        self.horizon
    }

    pub(super) fn backlog(&self) -> Backlog {
        Backlog { time: self.now, len: self.queue.len(), counts: self.queue.counts().collect() }
    }

    #[cold]
    fn log_backlog(&mut self) {
        let len = self.queue.len();
        if let Some(log) = &self.log
            && len != 0
            && len != self.logged_len
            && len.is_multiple_of(log.threshold)
        {
            (log.write)(&self.backlog());
            self.logged_len = len;
        }
    }
}
