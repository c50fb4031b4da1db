//! Access control lists.

use serde::{Deserialize, Serialize};

/// Who may do something, in Hadoop's notation: users, a space, then groups, each separated by
/// commas. `*` is everybody and a lone space nobody.
///
/// ```
/// use yarn_fair::config::Acl;
///
/// let acl = Acl::new("ann,bo ops");
/// assert!(acl.allows("bo", &[]) && acl.allows("cy", &["ops".to_owned()]) && !acl.allows("ops", &[]));
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Acl(String);

impl Acl {
    /// Every text is a valid list.
    pub fn new(text: impl Into<String>) -> Self {
        Self(text.into())
    }

    /// The list as it was written.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The users that the list names.
    #[cfg(feature = "scenario")]
    pub(crate) fn users(&self) -> impl Iterator<Item = &str> {
        let listed = self.0.split_once(' ').map_or(self.0.as_str(), |(users, _)| users);
        listed.split(',').map(str::trim).filter(|user| !user.is_empty())
    }

    /// The groups that the list names.
    #[cfg(feature = "formats")]
    pub(crate) fn groups(&self) -> impl Iterator<Item = &str> {
        let listed = self.0.split_once(' ').map_or("", |(_, groups)| groups);
        listed.split(',').map(str::trim).filter(|group| !group.is_empty())
    }

    /// Whether the list names the user or one of these groups, or is open to all.
    pub fn allows(&self, user: &str, groups: &[String]) -> bool {
        let (listed_users, listed_groups) = self.0.split_once(' ').unwrap_or((&self.0, ""));
        let names = |list: &str, name: &str| !name.is_empty() && list.split(',').any(|entry| entry.trim() == name);
        listed_users.trim() == "*"
            || listed_groups.trim() == "*"
            || names(listed_users, user)
            || groups.iter().any(|group| names(listed_groups, group))
    }
}
