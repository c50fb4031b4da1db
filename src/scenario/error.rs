//! Why a scenario or an experiment cannot run.

use crate::formats::InputError;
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
    Usage(String),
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
}

impl ScenarioError {
    pub(crate) fn in_run(self, run: String) -> Self {
        if matches!(self, Self::Stopped(_)) { self } else { Self::InRun { run, cause: Box::new(self) } }
    }
}

impl From<Error> for ScenarioError {
    fn from(error: Error) -> Self {
        Self::Simulation(error.into())
    }
}

impl From<String> for ScenarioError {
    fn from(message: String) -> Self {
        Self::Usage(message)
    }
}

impl From<&str> for ScenarioError {
    fn from(message: &str) -> Self {
        Self::Usage(message.to_owned())
    }
}
