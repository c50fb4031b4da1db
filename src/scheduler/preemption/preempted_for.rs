//! For whom room is being freed on each node: `FSSchedulerNode.resourcesPreemptedForApp`.
//!
//! Hadoop tests and visits every attempt on a node's list at each heartbeat. A master that `maxAMShare`
//! holds back stays starved, preempts again and again, and never takes the room, so on a full cluster
//! the lists grow to hundreds. Such masters are *grouped* by leaf and size, and one speaks for its group.
//!
//! **Invariant.** [`group_of`] gives each grouped attempt the key of its group. So whatever could change
//! that must call [`PreemptedFor::ungroup`]: a grant, an ask, a move, an end, or the end of its starvation.

use std::cmp::Reverse;

use ahash::AHashMap;
use slotmap::SecondaryMap;

use crate::model::{AppId, NodeId, QueueId, Resources};
use crate::queue::{AppLocation, Master, QueueTree};

/// One attempt on one node's list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Listed {
    /// Gives the order of the list, oldest first.
    sequence: u64,
    pub(crate) app: AppId,
    pub(crate) attempt: u64,
}

/// The leaf, and the size of the master.
pub(super) type GroupKey = (QueueId, Resources);

/// Attempts with one key have the same fair share, and a visit decides the same for each.
pub(super) fn group_of(tree: &QueueTree, location: AppLocation) -> Option<GroupKey> {
    let app = tree.app(location);
    let ([request], Master::Awaited) = (app.requests.all(), app.master) else { return None };
    let is_plain = app.usage.is_zero()
        && request.anywhere.count == 1
        && request.anywhere.size == *app.demand()
        && !request.anywhere.is_strict
        && !request.has_places();
    (is_plain && tree.leaf(location.queue).has_share_by_weight(location.slot))
        .then(|| (location.queue, app.demand().clone()))
}

#[derive(Clone, Debug)]
pub(super) struct Group {
    pub(super) key: GroupKey,
    /// In no order, and never empty.
    pub(super) members: Vec<Listed>,
}

/// A node's list, which is never empty.
#[derive(Clone, Debug, Default)]
struct List {
    total: Resources,
    /// In no order.
    ungrouped: Vec<Listed>,
    groups: Vec<Group>,
}

/// What a heartbeat's clean-up does with an attempt that is in no group.
pub(super) enum Verdict {
    Drop,
    Keep,
    Group(GroupKey),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct PreemptedFor {
    lists: SecondaryMap<NodeId, List>,
    /// By node and attempt.
    amounts: AHashMap<(NodeId, u64), Resources>,
    /// Each grouped application's key, and the nodes on which it is in a group. Some may have left since.
    grouped: AHashMap<AppId, (GroupKey, Vec<NodeId>)>,
    last_sequence: u64,
}

impl PreemptedFor {
    #[inline]
    pub(crate) fn has_any(&self, node: NodeId) -> bool {
        self.lists.contains_key(node)
    }

    pub(crate) fn total(&self, node: NodeId) -> Option<&Resources> {
        self.lists.get(node).map(|list| &list.total)
    }

    #[inline]
    pub(crate) fn amount(&self, node: NodeId, attempt: u64) -> Option<&Resources> {
        self.amounts.get(&(node, attempt))
    }

    /// Each attempt with its amount on one node, for all nodes and in no order.
    pub(crate) fn amounts(&self) -> impl Iterator<Item = (u64, &Resources)> {
        self.amounts.iter().map(|(&(_, attempt), amount)| (attempt, amount))
    }

    /// A node's list, less the groups that `is_wanted` rejects by their size and first member.
    pub(crate) fn newest_first(
        &self,
        node: NodeId,
        mut is_wanted: impl FnMut(&Resources, AppId) -> bool,
    ) -> Vec<Listed> {
        let Some(List { ungrouped, groups, .. }) = self.lists.get(node) else { return Vec::new() };
        let wanted = groups
            .iter()
            .filter(|group| is_wanted(&group.key.1, group.members[0].app))
            .flat_map(|group| &group.members);
        let mut listed: Vec<Listed> = ungrouped.iter().chain(wanted).copied().collect();
        listed.sort_unstable_by_key(|listed| Reverse(listed.sequence));
        listed
    }

    pub(super) fn groups(&self, node: NodeId) -> &[Group] {
        self.lists.get(node).map_or(&[], |list| &list.groups)
    }

    pub(super) fn add(&mut self, node: NodeId, app: AppId, attempt: u64, amount: &Resources) {
        let Some(list) = self.lists.entry(node).map(|entry| entry.or_default()) else { return };
        list.total += amount;
        *self.amounts.entry((node, attempt)).or_insert_with(|| {
            self.last_sequence += 1;
            list.ungrouped.push(Listed { sequence: self.last_sequence, app, attempt });
            Resources::ZERO
        }) += amount;
    }

    /// `FSSchedulerNode.allocateContainer`: a grant counts against what was preempted there for its
    /// attempt, which must be in no group.
    #[cold]
    pub(crate) fn count_grant(&mut self, node: NodeId, attempt: u64, size: &Resources) {
        let (Some(list), Some(amount)) = (self.lists.get_mut(node), self.amounts.get_mut(&(node, attempt))) else {
            return;
        };
        let taken = Resources::min(amount, size);
        list.total -= &taken;
        *amount -= &taken;
        if amount.is_zero() {
            self.sort_out(node, |listed| if listed.attempt == attempt { Verdict::Drop } else { Verdict::Keep });
        }
    }

    /// Drops, keeps or groups each attempt on a node that is in no group.
    pub(super) fn sort_out(&mut self, node: NodeId, verdict: impl Fn(Listed) -> Verdict) {
        let Some(List { total, ungrouped, groups }) = self.lists.get_mut(node) else { return };
        ungrouped.retain(|&listed| {
            match verdict(listed) {
                Verdict::Keep => return true,
                Verdict::Drop => *total -= &self.amounts.remove(&(node, listed.attempt)).unwrap_or_default(),
                Verdict::Group(key) => {
                    self.grouped.entry(listed.app).or_insert_with(|| (key.clone(), Vec::new())).1.push(node);
                    match groups.iter_mut().find(|group| group.key == key) {
                        Some(group) => group.members.push(listed),
                        None => groups.push(Group { key, members: vec![listed] }),
                    }
                }
            }
            false
        });
        if ungrouped.is_empty() && groups.is_empty() {
            self.lists.remove(node);
        }
    }

    /// Takes an application out of its group on every node. A later heartbeat may put it into one again.
    pub(crate) fn ungroup(&mut self, app: AppId) {
        let Some((key, nodes)) = self.grouped.remove(&app) else { return };
        for node in nodes {
            if let Some(List { ungrouped, groups, .. }) = self.lists.get_mut(node)
                && let Some(group) = groups.iter_mut().find(|group| group.key == key)
                && let Some(index) = group.members.iter().position(|listed| listed.app == app)
            {
                ungrouped.push(group.members.swap_remove(index));
                groups.retain(|group| !group.members.is_empty());
            }
        }
    }

    /// For a change of policy, after which shares need not go by weight.
    pub(crate) fn ungroup_all(&mut self) {
        self.grouped.clear();
        for List { ungrouped, groups, .. } in self.lists.values_mut() {
            ungrouped.extend(groups.drain(..).flat_map(|group| group.members));
        }
    }

    pub(crate) fn forget_node(&mut self, node: NodeId) {
        for listed in self.newest_first(node, |_, _| true) {
            self.amounts.remove(&(node, listed.attempt));
        }
        self.lists.remove(node);
    }
}
