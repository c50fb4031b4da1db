//! The error of every reader.

use std::fmt;

use super::Diagnostic;

/// Input that cannot be used: where it is, what is wrong and what to do about it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct InputError {
    /// The file, or the flag that gave the value.
    pub file: String,
    /// The line, from 1, where one is at fault.
    pub line: Option<usize>,
    /// What is wrong, with the offending value.
    pub cause: String,
    /// What to do about it.
    pub remedy: String,
}

impl InputError {
    pub(crate) fn new(file: impl Into<String>, cause: impl fmt::Display, remedy: impl Into<String>) -> Self {
        Self { file: file.into(), line: None, cause: cause.to_string(), remedy: remedy.into() }
    }

    pub(crate) fn at_line(mut self, line: usize) -> Self {
        self.line = Some(line);
        self
    }
}

impl fmt::Display for InputError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        Diagnostic::from(self).fmt(out)
    }
}

impl std::error::Error for InputError {}
