//! What a user should know of the inputs, short of an error.

use std::fmt;

use indexmap::IndexMap;

use crate::formats::{Finding, Severity};

/// One warning or note.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// [`Severity::Warning`] or [`Severity::Note`].
    pub severity: Severity,
    /// The whole of it, for a person.
    pub message: String,
    /// Its code, line and fix, if it is about a configuration file.
    pub finding: Option<Finding>,
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}: {}", self.severity, self.message)
    }
}

/// Warnings and notes in the order in which they were found, each once.
#[derive(Clone, Debug, Default)]
pub struct Diagnostics(IndexMap<String, Diagnostic>);

impl Diagnostics {
    /// All of them.
    pub fn iter(&self) -> impl Iterator<Item = &Diagnostic> + Clone {
        self.0.values()
    }

    pub(crate) fn add(&mut self, severity: Severity, message: String, finding: Option<&Finding>) {
        self.0.entry(message.clone()).or_insert_with(|| Diagnostic { severity, message, finding: finding.cloned() });
    }

    pub(crate) fn warn(&mut self, message: String) {
        self.add(Severity::Warning, message, None);
    }

    pub(crate) fn note(&mut self, message: String) {
        self.add(Severity::Note, message, None);
    }

    /// A file is read leniently for a run, so its errors are warnings, and go first. Its notes are left to `check`.
    pub(crate) fn warn_of(&mut self, mut findings: Vec<Finding>) {
        findings.sort_by_key(Finding::severity);
        for finding in findings.iter().filter(|finding| finding.severity() != Severity::Note) {
            self.add(Severity::Warning, finding.to_string(), Some(finding));
        }
    }
}
