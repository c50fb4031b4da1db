//! Answers lines one at a time, and carries out the operations that are not calls on one scheduler.

use ahash::AHashMap;
use serde::Deserialize;
use serde_json::{Value, json};

use super::fault::Fault;
use super::operation::{Configure, Line, Operation, VERSION};
use super::session::Session;
use super::strict;
use crate::formats::InputError;
use crate::model::Millis;
use crate::reference::Engine;
use crate::scheduler::FairScheduler;

/// A scheduler behind the line protocol.
#[derive(Clone, Debug)]
pub struct Driver {
    engine: Engine,
    is_checked: bool,
    is_detailed: bool,
    is_strict: bool,
    session: Option<Session>,
    copies: AHashMap<String, Session>,
    refusal: Option<InputError>,
}

impl Driver {
    /// A driver that awaits its `configure` line.
    pub fn new(engine: Engine) -> Self {
        Self {
            engine,
            is_checked: false,
            is_detailed: false,
            is_strict: false,
            session: None,
            copies: AHashMap::default(),
            refusal: None,
        }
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
        let answer = serde_json::from_str(line).map_err(Fault::from).and_then(|line: Value| self.run(&line));
        answer.unwrap_or_else(|fault| fault.answer(self.is_detailed)).to_string()
    }

    /// The scheduler, once a `configure` line has started one.
    pub fn scheduler(&self) -> Option<&FairScheduler> {
        self.session.as_ref().map(Session::scheduler)
    }

    /// Why the last line was rejected, if it was a `configure` or a `reload`. Of several in a batch, the last.
    pub fn refusal(&self) -> Option<&InputError> {
        self.refusal.as_ref()
    }

    /// A rejection is an answer here, and any other fault an error.
    pub(super) fn run(&mut self, line: &Value) -> Result<Value, Fault> {
        match self.parse(line)? {
            Line { t, operation: Operation::Batch { .. } } => {
                let members = line["ops"].as_array().into_iter().flatten();
                let answers = members
                    .map(|member| self.run_member(member, t).unwrap_or_else(|fault| fault.answer(self.is_detailed)));
                Ok(Value::from_iter([("answers", answers.collect::<Value>())]))
            }
            parsed => self.run_single(line, parsed),
        }
    }

    fn run_member(&mut self, member: &Value, time_of_batch: Option<Millis>) -> Result<Value, Fault> {
        let Line { t, operation } = self.parse(member)?;
        self.run_single(member, Line { t: t.or(time_of_batch), operation })
    }

    fn parse(&self, line: &Value) -> Result<Line, Fault> {
        if self.is_strict {
            strict::check_line(line)?;
        }
        Ok(Line::deserialize(line)?)
    }

    fn run_single(&mut self, line: &Value, parsed: Line) -> Result<Value, Fault> {
        match self.carry_out(line, parsed) {
            Err(fault) if fault.is_rejection() => {
                let answer = fault.answer(self.is_detailed);
                if let Fault::Files(refusal) = fault {
                    self.refusal = Some(refusal);
                }
                Ok(answer)
            }
            answer => answer,
        }
    }

    fn carry_out(&mut self, line: &Value, Line { t, operation }: Line) -> Result<Value, Fault> {
        match (operation, &mut self.session) {
            (Operation::Batch { .. }, _) => return Err(Fault::InvalidLine("a batch cannot hold a batch".into())),
            (Operation::Configure(configure), _) => self.configure(line, configure)?,
            (_, None) => return Err(Fault::NoScheduler),
            (Operation::Save { name }, Some(session)) => {
                self.copies.insert(name, session.clone());
            }
            (Operation::Restore { name }, Some(session)) => {
                *session = self.copies.get(&name).ok_or(Fault::UnknownCopy(name))?.clone();
                return Ok(json!({ "t": session.scheduler().now() }));
            }
            (Operation::Discard { name }, _) => {
                self.copies.remove(&name).ok_or(Fault::UnknownCopy(name))?;
            }
            (operation, Some(session)) => return session.run(t, operation),
        }
        Ok(json!({}))
    }

    fn configure(&mut self, line: &Value, configure: Configure) -> Result<(), Fault> {
        if let Some(version) = configure.version.filter(|version| !(1..=VERSION).contains(version)) {
            let message = format!("this is format version {version}, and this program reads up to {VERSION}");
            return Err(Fault::InvalidLine(message.into()));
        }
        let (is_detailed, is_strict) = (configure.detail, configure.strict);
        if is_strict {
            strict::check_line(line)?;
        }
        let started = Session::start(configure, self.engine, self.is_checked);
        // A rejected line stops the scheduler that was running.
        if started.as_ref().err().is_none_or(Fault::is_rejection) {
            *self = Self {
                is_checked: self.is_checked,
                is_detailed,
                is_strict,
                refusal: self.refusal.take(),
                ..Self::new(self.engine)
            };
        }
        self.session = Some(started?);
        Ok(())
    }
}
