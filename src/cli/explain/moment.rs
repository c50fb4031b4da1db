//! The state that `explain` looks at, wherever it comes from.

use crate::model::AppId;
use crate::report::html::moment::Known;
use crate::scheduler::FairScheduler;

/// A scheduler at one moment.
pub(super) struct Moment {
    pub(super) scheduler: FairScheduler,
    /// A sentence that says which moment it is, and why that one.
    pub(super) description: String,
    /// The application that `--app` names.
    pub(super) subject: Option<Subject>,
    /// The applications for a page: that one, or else all that are live.
    pub(super) listed: Vec<Known>,
    pub(super) notes: Vec<String>,
}

pub(super) struct Subject {
    /// A job's name, or an application's id.
    pub(super) name: String,
    /// The simulator's word for it, or Hadoop's.
    pub(super) state: String,
    /// Its handle, or why the scheduler does not have it.
    pub(super) app: Result<AppId, String>,
    /// What a real ResourceManager said of it.
    pub(super) diagnostics: Option<String>,
}

/// The refusal of an `--app` that names nothing, with some names that would do.
pub(super) fn unknown_app<'a>(wanted: &str, place: &str, known: impl Iterator<Item = &'a str>) -> String {
    let examples: Vec<String> = known.take(3).map(|name| format!("{name:?}")).collect();
    let hint = if examples.is_empty() {
        "it has none".to_owned()
    } else {
        format!("give one such as {}", examples.join(", "))
    };
    format!("--app: {place} has no {wanted:?}; {hint}")
}
