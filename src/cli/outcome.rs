//! How a command ends, and what it says on standard error.

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

pub(super) use crate::formats::Failure;
use crate::formats::Severity;
use crate::report::findings::grouped;
use crate::report::text::printable;
use crate::scenario::Diagnostics;

const MOST_WARNINGS_SHOWN: usize = 50;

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
pub(super) fn exit_code(result: Result<Answer, Failure>) -> ExitCode {
    match result {
        Ok(Answer::Yes) => ExitCode::SUCCESS,
        Ok(Answer::No) => ExitCode::from(1),
        Err(failure) => {
            say("error", failure);
            ExitCode::from(2)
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
pub(super) fn say(label: &str, message: impl Display) {
    // A closed standard error is no reason to stop, and `eprintln!` would panic.
    let _ = writeln!(io::stderr(), "{label}: {}", printable(&message.to_string()));
}

/// Does the work, and then says what it found, whether or not it failed.
pub(super) fn diagnosing<T>(work: impl FnOnce(&mut Diagnostics) -> T) -> T {
    let mut diagnostics = Diagnostics::default();
    let outcome = work(&mut diagnostics);
    let of = |severity| diagnostics.iter().filter(move |diagnostic| diagnostic.severity == severity);
    let warnings = grouped(of(Severity::Warning));
    warnings.iter().take(MOST_WARNINGS_SHOWN).for_each(|warning| say("warning", warning));
    if let more @ 1.. = warnings.len().saturating_sub(MOST_WARNINGS_SHOWN) {
        say("warning", format_args!("and {more} more; `yarn-fair check` lists them"));
    }
    of(Severity::Note).for_each(|note| say("note", &note.message));
    outcome
}
