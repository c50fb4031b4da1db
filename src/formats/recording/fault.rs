//! Why a line was not carried out.

use serde_json::{Value, json};

use crate::formats::InputError;
use crate::model::Error;
use crate::reference::Breach;

#[derive(Debug, thiserror::Error)]
pub(super) enum Fault {
    #[error(transparent)]
    Scheduler(#[from] Error),
    /// Hadoop would refuse these files.
    #[error(transparent)]
    Files(#[from] InputError),
    #[error(transparent)]
    Json(#[from] serde_json::Error),
    #[error("{0}")]
    InvalidLine(Box<dyn std::error::Error + Send + Sync>),
    #[error("{0}")]
    UnknownKey(String),
    #[error("no scheduler is running: first send a configure line that is not rejected")]
    NoScheduler,
    #[error("there is no node {0:?}")]
    UnknownNode(String),
    #[error("there is no application {0}")]
    UnknownApp(u32),
    #[error("no scheduler is saved as {0:?}")]
    UnknownCopy(String),
    #[error("the scheduler broke a rule: {0}")]
    Breach(Box<Breach>),
}

impl Fault {
    /// Whether Hadoop would turn the operation away too. That is an answer, which a recording may expect.
    pub(super) fn is_rejection(&self) -> bool {
        matches!(self, Self::Files(_) | Self::Scheduler(Error::Rejected(_) | Error::MoveRefused(_)))
    }

    pub(super) fn answer(&self, is_detailed: bool) -> Value {
        match (self.is_rejection(), is_detailed) {
            (true, false) => json!({ "rejected": true }),
            (true, true) => json!({ "rejected": true, "code": self.code(), "reason": self.reason() }),
            (false, false) => json!({ "error": self.reason() }),
            (false, true) => json!({ "error": self.reason(), "code": self.code() }),
        }
    }

    fn code(&self) -> &'static str {
        match self {
            Self::Scheduler(error) => error.code(),
            Self::Files(_) => "invalid_config",
            Self::Json(_) | Self::InvalidLine(_) => "invalid_line",
            Self::UnknownKey(_) => "unknown_key",
            Self::NoScheduler => "no_scheduler",
            Self::UnknownNode(_) => Error::UnknownNode.code(),
            Self::UnknownApp(_) => Error::UnknownApp.code(),
            Self::UnknownCopy(_) => "unknown_copy",
            Self::Breach(_) => "breach",
        }
    }

    fn reason(&self) -> String {
        match self {
            Self::Scheduler(Error::Rejected(rejection)) => rejection.to_string(),
            Self::Scheduler(Error::MoveRefused(refusal)) => refusal.to_string(),
            _ => self.to_string(),
        }
    }
}
