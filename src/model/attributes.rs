//! What the caller tells a policy about an application.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// Named whole numbers on an application. Only a [`Policy`](crate::policy::Policy) reads them.
///
/// Any name will do. A simulation keeps the three that are named here up to date.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Attributes(BTreeMap<String, i64>);

impl Attributes {
    /// The time by which it should finish, in ms.
    pub const DEADLINE: &str = "deadline";
    /// The memory times the duration of its unfinished tasks, in MB·ms.
    pub const REMAINING_WORK: &str = "remaining_work";
    /// The memory times the age of all that it has held, in MB·ms.
    pub const ATTAINED_SERVICE: &str = "attained_service";

    pub(crate) const fn new() -> Self {
        Self(BTreeMap::new())
    }

    /// The value of this name, if it has been set.
    pub fn get(&self, name: &str) -> Option<i64> {
        self.0.get(name).copied()
    }

    /// Sets or replaces one value.
    pub fn set(&mut self, name: &str, value: i64) {
        match self.0.get_mut(name) {
            Some(stored) => *stored = value,
            None => self.0.extend([(name.to_owned(), value)]),
        }
    }

    /// Whether none is set.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// All of them, by name.
    pub fn iter(&self) -> impl Iterator<Item = (&str, i64)> {
        self.0.iter().map(|(name, &value)| (name.as_str(), value))
    }
}
