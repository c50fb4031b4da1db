//! Who may submit to a leaf or administer it, by its own lists and its ancestors'.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::config::{Acl, Config, names};
use crate::scheduler::FairScheduler;

/// What an ACL allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Right {
    /// To submit applications, which those who administer a queue may too.
    Submit,
    /// To administer them.
    Administer,
}

/// Those who have a right.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Grantees {
    /// If so, no user or group is named. Among those who gain or lose a right, it is everybody else.
    pub everybody: bool,
    /// By name.
    pub users: BTreeSet<String>,
    /// By name.
    pub groups: BTreeSet<String>,
}

/// A right that some gain or lose in one leaf.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct AccessChange {
    /// Which.
    pub right: Right,
    /// Who had it. For a new leaf that is nobody.
    pub old: Grantees,
    /// Who has it.
    pub new: Grantees,
    /// Who did not have it before. A user whose groups are known may have had it through one of them.
    pub gained: Grantees,
    /// Who no longer has it, likewise.
    pub lost: Grantees,
}

impl Grantees {
    /// `FSQueue.hasAccess`: a right on any ancestor is enough, and the root's lists are open unless they are set.
    pub(super) fn of(queue: &str, right: Right, config: &Config) -> Self {
        let (open, mut all) = (Acl::new("*"), Self::default());
        for name in names::ancestors(queue) {
            let own = config.allocations().queues.get(name);
            let administer = own.and_then(|own| own.acl_administer.as_ref());
            let submit = (right == Right::Submit).then(|| own.and_then(|own| own.acl_submit.as_ref()));
            for acl in
                submit.into_iter().chain([administer]).filter_map(|acl| acl.or((name == names::ROOT).then_some(&open)))
            {
                if acl.allows("", &[]) {
                    return Self { everybody: true, ..Self::default() };
                }
                all.users.extend(acl.users().map(str::to_owned));
                all.groups.extend(acl.groups().map(str::to_owned));
            }
        }
        all
    }

    /// Whether it is nobody.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    fn without(&self, others: &Self, config: &Config) -> Self {
        if others.everybody {
            return Self::default();
        }
        let groups_of = |user: &String| config.settings().user_groups.get(user).into_iter().flatten();
        let users = self
            .users
            .difference(&others.users)
            .filter(|user| !groups_of(user).any(|group| others.groups.contains(group)));
        Self { everybody: self.everybody, users: users.cloned().collect(), groups: &self.groups - &others.groups }
    }
}

/// For a new leaf, only what is not open to everybody.
pub(super) fn changes(leaf: &str, old: Option<&FairScheduler>, new: &FairScheduler) -> Vec<AccessChange> {
    let (is_new, config) = (old.is_none(), new.config());
    let change = |right| {
        let old = old.map(|old| Grantees::of(leaf, right, old.config())).unwrap_or_default();
        let new = Grantees::of(leaf, right, config);
        let (gained, lost) = (new.without(&old, config), old.without(&new, config));
        let is_listed = if is_new { !new.everybody } else { !gained.is_empty() || !lost.is_empty() };
        is_listed.then_some(AccessChange { right, old, new, gained, lost })
    };
    [Right::Submit, Right::Administer].into_iter().filter_map(change).collect()
}
