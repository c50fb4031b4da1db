//! Why a scenario or an experiment cannot run.

use std::io;

use crate::formats::{Diagnostic, InputError, Severity};
use crate::model::Error;
use crate::sim::SimError;

/// Why a scenario or an experiment cannot run. A setting is named as its flag on the command line is.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ScenarioError {
    /// A file or a value cannot be used. It has the file, the line and the remedy.
    #[error(transparent)]
    Input(#[from] InputError),
    /// The settings do not go together, or one is missing.
    #[error("{0}")]
    Usage(Box<Diagnostic>),
    /// The simulation cannot start or go on.
    #[error(transparent)]
    Simulation(#[from] SimError),
    /// One of several runs failed.
    #[error("{run}: {cause}")]
    #[non_exhaustive]
    InRun {
        /// Which run, such as `case 3 (nodes = 40)`.
        run: String,
        /// Why.
        cause: Box<ScenarioError>,
    },
    /// Whoever runs the simulations has given up, for this reason. It ends an experiment at once.
    #[error("{0}")]
    Stopped(String),
    /// What is known only by its words: output that cannot be written, or the error of a run in another process.
    #[error("{0}")]
    Other(String),
}

impl ScenarioError {
    /// That the settings do not go together, and what to do about it.
    pub fn usage(cause: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self::Usage(Box::new(Diagnostic::new(Severity::Error, cause).remedied(remedy)))
    }

    /// Its file, line, cause and remedy, as far as it has them. That of one of several runs does not name the run.
    pub fn diagnostic(&self) -> Diagnostic {
        match self {
            Self::Input(input) => input.into(),
            Self::Usage(usage) => Diagnostic::clone(usage),
            Self::InRun { cause, .. } => cause.diagnostic(),
            other => Diagnostic::new(Severity::Error, other.to_string()),
        }
    }

    pub(crate) fn in_run(self, run: String) -> Self {
        if matches!(self, Self::Stopped(_)) { self } else { Self::InRun { run, cause: Box::new(self) } }
    }
}

impl From<Error> for ScenarioError {
    fn from(error: Error) -> Self {
        Self::Simulation(error.into())
    }
}

impl From<io::Error> for ScenarioError {
    fn from(cause: io::Error) -> Self {
        cause.downcast().unwrap_or_else(|other| Self::Other(other.to_string()))
    }
}
