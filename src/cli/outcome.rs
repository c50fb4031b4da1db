//! How a command ends, and what it says on standard error.

use std::fmt::Display;
use std::io::{self, Write};

use crate::report::text::printable;
use crate::scenario::ScenarioError;

/// What a command that ran to its end found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Answer {
    /// Exit 0.
    Yes,
    /// Exit 1: a recording differs, Hadoop would refuse the file, or jobs are stuck.
    No,
}

impl From<bool> for Answer {
    fn from(is_yes: bool) -> Self {
        if is_yes { Self::Yes } else { Self::No }
    }
}

/// A failure is bad input or usage: exit 2.
pub(super) fn exit_code(result: Result<Answer, ScenarioError>) -> u8 {
    match result {
        Ok(Answer::Yes) => 0,
        Ok(Answer::No) => 1,
        Err(failure) => {
            say("error", failure);
            2
        }
    }
}

/// Writes on standard output. A reader that leaves early, as `head` does, ends the writing but is no
/// failure, so the command's answer stands.
pub(super) fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut out = io::BufWriter::new(io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome,
    }
}

/// Writes one line on standard error, such as `warning: ...`.
pub(super) fn say(label: impl Display, message: impl Display) {
    // A closed standard error is no reason to stop, and `eprintln!` would panic.
    let _ = writeln!(io::stderr(), "{label}: {}", printable(&message.to_string()));
}
