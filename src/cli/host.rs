//! The program in which a study runs.

use crate::formats::Diagnostic;
use crate::model::Millis;
use crate::scenario::{ScenarioError, Trial};
use crate::sim::Results;

/// Is told what the command line says on standard error, and may stop a [`Study`](super::Study) or run its
/// simulations elsewhere. It is called from several threads.
pub trait Host: Sync {
    /// A warning or a note.
    fn tell(&self, diagnostic: &Diagnostic);

    /// How far the present piece of work is, or `None` as it ends.
    fn show(&self, _progress: Option<Progress>) {}

    /// Is asked every few milliseconds of a simulation, and before any file is replaced. If so, the study ends with
    /// [`ScenarioError::Stopped`].
    fn is_stopped(&self) -> bool {
        false
    }

    /// Runs one of several trials as an [`Executor`](crate::experiment::Executor) does, or leaves it to this thread.
    fn run(&self, _trial: &Trial) -> Option<Result<Results, ScenarioError>> {
        None
    }
}

/// How far a piece of work is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// How many jobs have ended, or how many runs.
    pub done: u64,
    /// The most that there will be.
    pub total: u64,
    /// The time in the simulation whose jobs are counted. With none, whole runs are.
    pub simulated: Option<Millis>,
}
