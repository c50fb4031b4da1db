//! One change to a configuration.

use std::fmt;

use serde::Serialize;

/// Where a setting is written.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(tag = "scope", content = "target", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Scope {
    /// In the queue of this full name.
    Queue(String),
    /// In the `<user>` of this name.
    User(String),
    /// At the top level of the allocation file.
    Defaults,
    /// In `yarn-site.xml`.
    Site,
}

/// A new value for an element of the allocation file or a property of the site.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct Edit {
    /// Where it is written.
    #[serde(flatten)]
    pub scope: Scope,
    /// The element or the property, such as `maxAMShare`.
    pub setting: &'static str,
    /// The value that was in force, be it a default. `None` is no limit, or a timeout that never ends.
    pub before: Option<String>,
    /// The new value, as the file spells it.
    pub after: String,
}

impl Scope {
    pub(super) fn name_of(&self, setting: &str) -> String {
        match self {
            Self::Queue(queue) => format!("{setting} of {queue}"),
            Self::User(user) => format!("{setting} of user {user}"),
            Self::Defaults | Self::Site => setting.to_owned(),
        }
    }
}

impl Edit {
    /// The setting with its owner, such as `maxAMShare of root.adhoc`.
    pub fn name(&self) -> String {
        self.scope.name_of(self.setting)
    }
}

/// Such as `set maxAMShare of root.adhoc to 0.4`.
impl fmt::Display for Edit {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let quote = if self.after.contains(' ') { "\"" } else { "" };
        write!(out, "set {} to {quote}{}{quote}", self.name(), self.after)
    }
}
