//! Steady fair shares, as `FSParentQueue.recomputeSteadyShares` gives them. They decide nothing, so
//! they are worked out only when they are read.

use std::sync::OnceLock;

use slotmap::SecondaryMap;

use super::division::Division;
use super::door::Queues;
use crate::model::{QueueId, Resources};
use crate::queue::fs_queue::FSQueue;

type Shares = SecondaryMap<QueueId, Resources>;

static NOTHING: Resources = Resources::ZERO;

#[derive(Clone, Debug, Default)]
pub(super) struct SteadyShares {
    /// A queue that is not here has no share.
    stored: Shares,
    /// Set once Hadoop has computed newer shares than those stored, and filled by the first read.
    newer: Option<OnceLock<Shares>>,
    /// Counts the points at which the shares are computed or stored.
    pub(super) revision: u64,
}

impl SteadyShares {
    /// Marks a point at which Hadoop computes the shares again.
    pub(super) fn invalidate(&mut self) {
        self.newer = Some(OnceLock::new());
        self.revision += 1;
    }

    pub(super) fn get(&self, queues: &Queues, id: QueueId) -> &Resources {
        let shares = self.newer.as_ref().map_or(&self.stored, |newer| newer.get_or_init(|| self.compute(queues)));
        shares.get(id).unwrap_or(&NOTHING)
    }

    /// Works the shares out now. It must precede any change that Hadoop makes without computing them
    /// again, and any change of policy, after which some components are no longer overwritten.
    pub(super) fn store(&mut self, queues: &Queues) {
        self.revision += 1;
        if let Some(newer) = self.newer.take() {
            self.stored = newer.into_inner().unwrap_or_else(|| self.compute(queues));
        }
    }

    fn compute(&self, queues: &Queues) -> Shares {
        let mut shares = Shares::new();
        shares.insert(queues.root(), queues.cluster().clone());
        for (id, queue) in queues.subtree(queues.root()).filter(|(_, queue)| !queue.children().is_empty()) {
            let children: Vec<&FSQueue> = queue.children().iter().map(|&child| &queues.all()[child]).collect();
            let division = Division::new(queue, &shares[id], &children);
            for (&id, child) in queue.children().iter().zip(children) {
                shares.insert(id, division.share_of(child, self.stored.get(id).unwrap_or(&NOTHING)));
            }
        }
        shares
    }
}
