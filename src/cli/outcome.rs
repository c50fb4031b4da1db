//! How a command ends, and what it says on standard error.

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use crate::report::text::printable;

/// What a command that ran to its end found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Answer {
    /// Exit 0.
    Yes,
    /// Exit 1: a recording differs, Hadoop would refuse the file, or jobs are stuck.
    No,
}

/// Bad input or usage: exit 2.
pub(super) type Failure = Box<dyn std::error::Error + Send + Sync>;

pub(super) fn exit_code(result: Result<Answer, Failure>) -> ExitCode {
    match result {
        Ok(Answer::Yes) => ExitCode::SUCCESS,
        Ok(Answer::No) => ExitCode::from(1),
        // The reader has gone, as after `| head`, so there is nobody to tell.
        Err(failure)
            if failure.downcast_ref().is_some_and(|cause: &io::Error| cause.kind() == io::ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(failure) => {
            say("error", failure);
            ExitCode::from(2)
        }
    }
}

/// Writes one line on standard error, such as `warning: ...`.
pub(super) fn say(label: &str, message: impl Display) {
    // A closed standard error is no reason to stop, and `eprintln!` would panic.
    let _ = writeln!(io::stderr(), "{label}: {}", printable(&message.to_string()));
}
