//! Steady fair shares. They decide nothing, so they are worked out only when they are read.

use std::sync::OnceLock;

use slotmap::SecondaryMap;

use super::common::Queue;
use super::tick::levels;
use super::tree::QueueTree;
use crate::model::{QueueId, Resources};

/// `None` while the shares stored in the queues are current.
#[derive(Clone, Debug, Default)]
pub(super) struct SteadyShares(Option<OnceLock<SecondaryMap<QueueId, Resources>>>);

impl SteadyShares {
    /// Marks a point at which Hadoop computes the shares again.
    pub(super) fn invalidate(&mut self) {
        self.0 = Some(OnceLock::new());
    }
}

impl QueueTree {
    pub(crate) fn steady_share(&self, id: QueueId) -> &Resources {
        match &self.steady.0 {
            None => &self[id].steady_share,
            Some(shares) => &shares.get_or_init(|| self.compute_steady_shares())[id],
        }
    }

    /// Stores the shares. It must precede any change that Hadoop makes without computing them
    /// again, and any change of policy, after which some components are no longer overwritten.
    pub(super) fn store_steady_shares(&mut self) {
        if let Some(shares) = self.steady.0.take() {
            for (id, share) in shares.into_inner().unwrap_or_else(|| self.compute_steady_shares()) {
                self.queues[id].steady_share = share;
            }
        }
    }

    fn compute_steady_shares(&self) -> SecondaryMap<QueueId, Resources> {
        let mut shares = SecondaryMap::new();
        shares.insert(self.root, self.cluster.clone());
        for (id, queue) in self.subtree(self.root).filter(|(_, queue)| !queue.children().is_empty()) {
            let children: Vec<&Queue> = queue.children().iter().map(|&child| &self[child]).collect();
            let levels = levels(queue, &shares[id], &children);
            for (&child_id, child) in queue.children().iter().zip(children) {
                let divided =
                    levels.iter().enumerate().map(|(index, &level)| (index, child.claim(index).share_at(level)));
                shares.insert(
                    child_id,
                    divided.fold(child.steady_share.clone(), |share, (index, amount)| share.with(index, amount)),
                );
            }
        }
        shares
    }
}
