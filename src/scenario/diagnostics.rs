//! What a user should know of the inputs, short of an error.

use indexmap::IndexMap;
use serde::ser::{Serialize, SerializeStruct, Serializer};

use crate::formats::{Diagnostic, Finding, Severity};

/// Warnings and notes in the order in which they were found, each once. They are serialised as two lists of texts.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Diagnostics(IndexMap<String, (Diagnostic, Option<Finding>)>);

impl Diagnostics {
    /// All of them.
    pub fn iter(&self) -> impl Iterator<Item = &Diagnostic> + Clone {
        self.0.values().map(|(diagnostic, _)| diagnostic)
    }

    /// The texts of the warnings, or of the notes.
    pub fn texts(&self, severity: Severity) -> impl Iterator<Item = &str> {
        self.0.iter().filter(move |(_, (each, _))| each.severity == severity).map(|(text, _)| text.as_str())
    }

    /// Each with the finding that it tells of, if it is about a configuration.
    pub(crate) fn with_findings(&self) -> impl Iterator<Item = (&Diagnostic, Option<&Finding>)> + Clone {
        self.0.values().map(|(diagnostic, finding)| (diagnostic, finding.as_ref()))
    }

    pub(crate) fn add(&mut self, diagnostic: Diagnostic) {
        self.0.entry(diagnostic.to_string()).or_insert((diagnostic, None));
    }

    pub(crate) fn extend(&mut self, diagnostics: impl IntoIterator<Item = Diagnostic>) {
        diagnostics.into_iter().for_each(|diagnostic| self.add(diagnostic));
    }

    pub(crate) fn note(&mut self, notes: impl IntoIterator<Item = impl Into<String>>) {
        self.extend(notes.into_iter().map(Diagnostic::note));
    }

    pub(crate) fn add_finding(&mut self, severity: Severity, finding: &Finding) {
        let diagnostic = Diagnostic { severity, ..finding.into() };
        self.0.entry(diagnostic.to_string()).or_insert_with(|| (diagnostic, Some(finding.clone())));
    }

    /// A file is read leniently for a run, so its errors are warnings, and go first. Its notes are left to `check`.
    pub(crate) fn warn_of(&mut self, mut findings: Vec<Finding>) {
        findings.sort_by_key(Finding::severity);
        for finding in findings.iter().filter(|finding| finding.severity() != Severity::Note) {
            self.add_finding(Severity::Warning, finding);
        }
    }
}

impl Serialize for Diagnostics {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let mut lists = out.serialize_struct("Diagnostics", 2)?;
        lists.serialize_field("notes", &Vec::from_iter(self.texts(Severity::Note)))?;
        lists.serialize_field("warnings", &Vec::from_iter(self.texts(Severity::Warning)))?;
        lists.end()
    }
}
