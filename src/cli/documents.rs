//! What a study found, in each form that the command line has for it.

use std::io::{self, Write};

use super::Host;
use super::context::Context;
use crate::scenario::ScenarioError;

/// One form of a study's result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Document {
    /// What the command prints. That of `sweep` is `sweep.csv`.
    Text,
    /// What it prints with `--json`. A sweep has none.
    Json,
    /// `report.html`, of `simulate`, `explain` and `compare`.
    Page,
    /// `jobs.csv` of `simulate`.
    Jobs,
    /// Its `queues.csv`.
    Queues,
    /// Its `users.csv`.
    Users,
}

type Writer = dyn Fn(Document, Context<'_>, &mut dyn Write) -> io::Result<()> + Send;

/// What a [`Study`](super::Study) found. Each document is made when it is asked for, and no file is read again.
pub struct Documents {
    has_passed: bool,
    pub(super) write: Box<Writer>,
}

impl Documents {
    pub(super) fn new(
        has_passed: bool,
        write: impl Fn(Document, Context<'_>, &mut dyn Write) -> io::Result<()> + Send + 'static,
    ) -> Self {
        Self { has_passed, write: Box::new(write) }
    }

    /// Whether the command's exit code is 0.
    pub fn has_passed(&self) -> bool {
        self.has_passed
    }

    /// The page of `simulate` takes further simulations, as it does with `--out`. The host is told of those.
    ///
    /// # Errors
    /// The study has no such document, or the host stopped it.
    pub fn get(&self, document: Document, host: &dyn Host) -> Result<String, ScenarioError> {
        let mut bytes = Vec::new();
        (self.write)(document, Context { host, texts: &[], keeps_all: true }, &mut bytes)?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }
}

impl Document {
    pub(super) fn printed(is_json: bool) -> Self {
        if is_json { Self::Json } else { Self::Text }
    }

    pub(super) fn refuse(self) -> io::Result<()> {
        Err(io::Error::other(format!("this study has no such document: {self:?}")))
    }
}
