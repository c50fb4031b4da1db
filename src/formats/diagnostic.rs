//! The one form of all that a user is told about the inputs.

use std::fmt;

use super::{Finding, InputError, Severity};

/// An error, a warning or a note, in its parts. An [`InputError`] and a [`Finding`] each convert to one.
///
/// It is shown as `file:line: cause; remedy [code]`, less the parts that it lacks.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// An error ends the work, a warning may make its result wrong, and a note says what was assumed.
    pub severity: Severity,
    /// The [code](Finding::code) of a finding.
    pub code: Option<&'static str>,
    /// The file, or the flag that gave the value.
    pub file: Option<String>,
    /// The line, from 1, where one is at fault.
    pub line: Option<usize>,
    /// What is wrong, or what was assumed.
    pub cause: String,
    /// What to do about it.
    pub remedy: Option<String>,
    /// Where else it applies, if it stands for several that are alike.
    pub(crate) repeats: Option<String>,
}

impl Diagnostic {
    pub(crate) fn new(severity: Severity, cause: impl Into<String>) -> Self {
        Self { severity, code: None, file: None, line: None, cause: cause.into(), remedy: None, repeats: None }
    }
}

#[cfg(feature = "scenario")]
impl Diagnostic {
    pub(crate) fn note(cause: impl Into<String>) -> Self {
        Self::new(Severity::Note, cause)
    }

    pub(crate) fn warning(cause: impl Into<String>) -> Self {
        Self::new(Severity::Warning, cause)
    }

    pub(crate) fn remedied(self, remedy: impl Into<String>) -> Self {
        Self { remedy: Some(remedy.into()), ..self }
    }
}

impl From<&InputError> for Diagnostic {
    fn from(InputError { file, line, cause, remedy }: &InputError) -> Self {
        Self {
            file: Some(file.clone()),
            line: *line,
            remedy: Some(remedy.clone()),
            ..Self::new(Severity::Error, cause)
        }
    }
}

impl From<&Finding> for Diagnostic {
    fn from(finding: &Finding) -> Self {
        let reading = finding.reading().map(|reading| format!(" (Hadoop refuses the file; here {reading})"));
        Self {
            code: Some(finding.code()),
            file: finding.file().map(str::to_owned),
            line: finding.line(),
            remedy: Some(finding.remedy().to_owned()),
            ..Self::new(finding.severity(), [finding.message(), &reading.unwrap_or_default()].concat())
        }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(out, "{file}:{line}: ")?,
            (Some(file), None) => write!(out, "{file}: ")?,
            (None, _) => {}
        }
        out.write_str(&self.cause)?;
        self.remedy.iter().try_for_each(|remedy| write!(out, "; {remedy}"))?;
        self.code.iter().try_for_each(|code| write!(out, " [{code}]"))?;
        self.repeats.iter().try_for_each(|repeats| write!(out, "; and {repeats}"))
    }
}
