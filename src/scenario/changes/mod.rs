//! What a new allocation file changes, in effect and not in text.

mod access;
mod placement;
mod settings;

use std::collections::BTreeSet;

pub use access::{AccessChange, Grantees, Right};
#[cfg(feature = "cli")]
pub(crate) use placement::rule_name;
pub use placement::{Landing, PlacementChange};
use serde::Serialize;
pub use settings::{Bound, SettingChange, SettingValue, Share};

use self::settings::{Effective, Tree};
use crate::config::{Config, limited, names};
use crate::model::{AppSpec, Error, NodeSpec};
use crate::scheduler::FairScheduler;

/// All that differs between two configurations for a scheduler that starts with one or the other. Defaults and
/// inheritance are applied first, so the same meaning in another layout is no change.
///
/// ```
/// use yarn_fair::config::{Allocations, Config, QueueConfig, Settings};
/// use yarn_fair::scenario::Changes;
///
/// let with_weight = |weight| {
///     let queues = Allocations::default().queue("a", QueueConfig::default().weight(weight));
///     Config::new(Settings::default(), queues.queue("b", QueueConfig::default()))
/// };
/// let changes = Changes::between(&with_weight(1.0)?, &with_weight(3.0)?, None, &[])?;
/// assert_eq!((&*changes.queues[1].name, changes.queues[1].settings[0].setting), ("root.b", "steady_share"));
/// # Ok::<(), yarn_fair::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Changes {
    /// The queues for which anything changes, each before its children.
    pub queues: Vec<QueueChanges>,
    /// With no nodes, the queues whose steady share may change and depends on the cluster's size. It does so where
    /// the queue, an ancestor or a sibling of either has a minimum or a maximum in amounts.
    pub unknown_shares: Vec<String>,
    /// The users whose limit changes.
    pub users: Vec<UserChange>,
    /// The placement rules, if they change.
    pub rules: Option<RulesChange>,
    /// The submissions that land elsewhere, among those that were tried.
    pub placements: Vec<PlacementChange>,
}

/// What changes for one queue.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct QueueChanges {
    /// Its full name. For the queues that are made on demand in a parent, that name and `.*`.
    pub name: String,
    /// Whether it stands for such queues.
    pub on_demand: bool,
    /// Whether both configurations have it.
    pub status: QueueStatus,
    /// For a queue that is added or removed: its share, and what differs from Hadoop's defaults.
    pub settings: Vec<SettingChange>,
    /// Who gains or loses a right.
    pub access: Vec<AccessChange>,
}

/// Which configurations have a queue.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum QueueStatus {
    /// Only the new one.
    Added,
    /// Only the old one. The new one may still declare it in a way that Hadoop does not create.
    Removed,
    /// Both.
    Changed,
}

/// How many applications a user may run. `None` is no limit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct UserChange {
    /// `None` for every user whom neither file names.
    pub user: Option<String>,
    /// Before.
    pub old: Option<u32>,
    /// After.
    pub new: Option<u32>,
}

/// The placement rules in force, in order, each such as `specified (create=false)`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct RulesChange {
    /// Before.
    pub old: Vec<String>,
    /// After.
    pub new: Vec<String>,
}

impl Changes {
    /// Compares the allocations of two configurations that have the same settings. With no nodes, it gives only the
    /// shares that hold on any cluster. `submissions` are placed under both, beside those that the changes suggest.
    ///
    /// # Errors
    /// A node that the scheduler refuses.
    pub fn between(
        old: &Config,
        new: &Config,
        nodes: Option<&[NodeSpec]>,
        submissions: &[AppSpec],
    ) -> Result<Self, Error> {
        let trees = [Tree::new(old, nodes)?, Tree::new(new, nodes)?];
        let schedulers = [&trees[0].scheduler, &trees[1].scheduler];
        let [old_rules, new_rules] = schedulers.map(placement::rules);
        Ok(Self {
            queues: queues(&trees),
            unknown_shares: unknown_shares(&trees),
            users: users(old, new),
            rules: (old_rules != new_rules).then_some(RulesChange { old: old_rules, new: new_rules }),
            placements: placement::changes(schedulers, submissions),
        })
    }

    /// Whether nothing changes.
    pub fn is_empty(&self) -> bool {
        self.queues.is_empty()
            && self.unknown_shares.is_empty()
            && self.users.is_empty()
            && self.rules.is_none()
            && self.placements.is_empty()
    }
}

pub(super) fn on_nodes(config: &Config, nodes: &[NodeSpec]) -> Result<FairScheduler, Error> {
    let mut scheduler = FairScheduler::new(config.clone());
    nodes.iter().try_for_each(|node| scheduler.add_node(0, node.clone()).map(drop))?;
    Ok(scheduler)
}

fn queues([old, new]: &[Tree; 2]) -> Vec<QueueChanges> {
    let mut all: Vec<&String> =
        old.queues.keys().chain(new.queues.keys().filter(|name| !old.queues.contains_key(*name))).collect();
    all.sort_by(|left, right| names::tree_order(left, right));
    let changes = |name: &String| {
        let (before, after) = (old.queues.get(name), new.queues.get(name));
        let on_demand = name.ends_with('.');
        let (status, settings) = match (before, after) {
            (Some(before), Some(after)) => (QueueStatus::Changed, Effective::changes(before, after)),
            (_, Some(added)) => (QueueStatus::Added, added.notable(&new.plain, true)),
            (removed, _) => (QueueStatus::Removed, removed?.notable(&old.plain, false)),
        };
        let is_leaf = |queue: Option<&Effective>| queue.is_some_and(|queue| queue.is_leaf);
        let access = match status {
            QueueStatus::Changed if is_leaf(before) && is_leaf(after) => {
                access::changes(name, Some(&old.scheduler), &new.scheduler)
            }
            _ if is_leaf(after) => access::changes(name, None, &new.scheduler),
            _ => Vec::new(),
        };
        // Whether queues are made on demand follows from their parent, and from the rules, which are both listed.
        let is_listed = if status == QueueStatus::Changed || on_demand && status == QueueStatus::Added {
            !settings.is_empty() || !access.is_empty()
        } else {
            !on_demand
        };
        let name = if on_demand { format!("{name}*") } else { name.clone() };
        is_listed.then_some(QueueChanges { name, on_demand, status, settings, access })
    };
    all.into_iter().filter_map(changes).collect()
}

fn unknown_shares([old, new]: &[Tree; 2]) -> Vec<String> {
    let divided_anew = new.claims.iter().filter(|&(parent, claims)| old.claims.get(parent) != Some(claims));
    let divided_anew: BTreeSet<&str> = divided_anew.map(|(parent, _)| parent.as_str()).collect();
    let is_unknown =
        |name: &String| [old, new].iter().any(|tree| tree.queues.get(name).is_some_and(|queue| queue.needs_cluster));
    let may_change = |name: &String| names::ancestors(name).skip(1).any(|parent| divided_anew.contains(parent));
    let mut queues: Vec<String> =
        new.queues.keys().filter(|name| is_unknown(name) && may_change(name)).cloned().collect();
    queues.sort_by(|left, right| names::tree_order(left, right));
    queues
}

fn users(old: &Config, new: &Config) -> Vec<UserChange> {
    let both = [old.allocations(), new.allocations()];
    let named: BTreeSet<&String> = both.iter().flat_map(|allocations| allocations.user_max_apps.keys()).collect();
    let change = |user: Option<&String>| {
        let limits = both.map(|each| user.map_or(each.default_user_max_apps, |user| each.max_apps_of_user(user)));
        let [old, new] = limits.map(limited);
        (old != new).then(|| UserChange { user: user.cloned(), old, new })
    };
    named.into_iter().map(Some).chain([None]).filter_map(change).collect()
}
