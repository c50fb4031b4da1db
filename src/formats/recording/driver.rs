//! Answers lines one at a time.

use serde::Deserialize;
use serde_json::{Value, json};

use super::operation::{Line, Operation, VERSION};
use super::session::Session;
use crate::formats::{Failure, InputError};
use crate::reference::Engine;
use crate::scheduler::FairScheduler;

/// A scheduler behind the line protocol.
#[derive(Clone, Debug)]
pub struct Driver {
    engine: Engine,
    is_checked: bool,
    session: Option<Session>,
    refusal: Option<InputError>,
}

impl Driver {
    /// A driver that awaits its `configure` line.
    pub fn new(engine: Engine) -> Self {
        Self { engine, is_checked: false, session: None, refusal: None }
    }

    /// As [`new`](Self::new), with a [`Checker`](crate::reference::Checker) on every call. Once the
    /// scheduler has broken a rule, the answer to each call is an error that names it.
    pub fn checked(engine: Engine) -> Self {
        Self { is_checked: true, ..Self::new(engine) }
    }

    /// Carries out one line, and returns one line: the answer, or `{"error":…}`, after which
    /// nothing has changed.
    pub fn answer(&mut self, line: &str) -> String {
        self.refusal = None;
        let answer = serde_json::from_str(line).map_err(Failure::from).and_then(|line: Value| self.run(&line));
        answer.unwrap_or_else(|fault| json!({ "error": fault.to_string() })).to_string()
    }

    /// The scheduler, once a `configure` line has started one.
    pub fn scheduler(&self) -> Option<&FairScheduler> {
        self.session.as_ref().map(Session::scheduler)
    }

    /// Why the last line was rejected, if it was a `configure` or a `reload`.
    pub fn refusal(&self) -> Option<&InputError> {
        self.refusal.as_ref()
    }

    pub(super) fn run(&mut self, line: &Value) -> Result<Value, Failure> {
        self.carry_out(line).or_else(|failure| {
            self.refusal = Some(*failure.downcast()?);
            Ok(json!({ "rejected": true }))
        })
    }

    fn carry_out(&mut self, line: &Value) -> Result<Value, Failure> {
        match (Line::deserialize(line)?, &mut self.session) {
            (Line { operation: Operation::Configure(configure), .. }, session) => {
                if let Some(version) = configure.version.filter(|version| !(1..=VERSION).contains(version)) {
                    return Err(
                        format!("this is format version {version}, and this program reads up to {VERSION}").into()
                    );
                }
                // A rejected line stops the scheduler that was running.
                *session = None;
                *session = Some(Session::start(configure, self.engine, self.is_checked)?);
                Ok(json!({}))
            }
            (line, Some(session)) => session.run(line),
            (_, None) => Err("no scheduler is running: first send a configure line that is not rejected".into()),
        }
    }
}
