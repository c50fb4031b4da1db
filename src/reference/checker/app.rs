//! The checker's book of one application.

use std::collections::{BTreeMap, BTreeSet};

use super::queues::QueueIndex;
use super::requests::Requests;
use crate::model::{ContainerId, NodeId, NodeSpec, Resources};

#[derive(Clone, Debug)]
pub(super) struct App {
    pub(super) leaf: QueueIndex,
    pub(super) user: String,
    /// The size of a managed master, as last rounded.
    pub(super) master: Option<Resources>,
    /// The number of its latest container.
    pub(super) last_number: u32,
    pub(super) attempt: Attempt,
}

/// All that a new attempt starts without.
#[derive(Clone, Debug, Default)]
pub(super) struct Attempt {
    pub(super) is_runnable: bool,
    pub(super) awaits_master: bool,
    /// Fixed by the leaf in which the attempt began.
    pub(super) is_master_preemptable: bool,
    pub(super) requests: Requests,
    pub(super) containers: BTreeSet<ContainerId>,
    pub(super) usage: Resources,
    pub(super) master_blacklist: BTreeSet<String>,
    pub(super) task_blacklist: BTreeSet<String>,
    pub(super) reserved_nodes: BTreeSet<NodeId>,
    pub(super) reserved_by_rack: BTreeMap<String, usize>,
    /// What was marked for it on each node, less what it has been granted there since. The scheduler
    /// forgets this unseen when the attempt is no longer starved, so it is an upper bound.
    pub(super) preempted_for: BTreeMap<NodeId, Resources>,
}

impl Attempt {
    pub(super) fn change_blacklist(&mut self, add: &[String], remove: &[String]) {
        let list = if self.awaits_master { &mut self.master_blacklist } else { &mut self.task_blacklist };
        list.extend(add.iter().cloned());
        for name in remove {
            list.remove(name);
        }
    }

    /// `got_master` is whether the master came in this heartbeat, to the end of which its list holds.
    pub(super) fn has_blacklisted(&self, node: &NodeSpec, got_master: bool) -> bool {
        let list = if self.awaits_master || got_master { &self.master_blacklist } else { &self.task_blacklist };
        list.contains(&node.name) || list.contains(&node.rack)
    }

    /// Counts a grant against the room that preemption freed for it on that node.
    pub(super) fn use_preempted(&mut self, node: NodeId, size: &Resources) {
        if let Some(amount) = self.preempted_for.remove(&node)
            && !amount.fits_in(size)
        {
            self.preempted_for.insert(node, &amount - &amount.min(size));
        }
    }
}
