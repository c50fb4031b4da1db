//! Answers lines one at a time.

use serde::Deserialize;
use serde_json::{Value, json};

use super::operation::{Line, Operation, VERSION};
use super::session::{Fault, Session};
use crate::reference::Engine;
use crate::scheduler::FairScheduler;

/// A scheduler behind the line protocol.
#[derive(Clone, Debug)]
pub struct Driver {
    engine: Engine,
    session: Option<Session>,
}

impl Driver {
    /// A driver that awaits its `configure` line.
    pub fn new(engine: Engine) -> Self {
        Self { engine, session: None }
    }

    /// Carries out one line, and returns one line: the answer, or `{"error":…}`, after which
    /// nothing has changed.
    pub fn answer(&mut self, line: &str) -> String {
        let answer = serde_json::from_str(line).map_err(Fault::from).and_then(|line: Value| self.run(&line));
        answer.unwrap_or_else(|fault| json!({ "error": fault.to_string() })).to_string()
    }

    /// The scheduler, once a `configure` line has started one.
    pub fn scheduler(&self) -> Option<&FairScheduler> {
        self.session.as_ref().map(Session::scheduler)
    }

    pub(super) fn run(&mut self, line: &Value) -> Result<Value, Fault> {
        match (Line::deserialize(line)?, &mut self.session) {
            (Line { operation: Operation::Configure(configure), .. }, session) => {
                if let Some(version) = configure.version.filter(|version| !(1..=VERSION).contains(version)) {
                    return Err(
                        format!("this is format version {version}, and this program reads up to {VERSION}").into()
                    );
                }
                *session = Session::start(configure, self.engine);
                Ok(if session.is_some() { json!({}) } else { json!({ "rejected": true }) })
            }
            (line, Some(session)) => session.run(line),
            (_, None) => Err("no scheduler is running: first send a configure line that is not rejected".into()),
        }
    }
}
