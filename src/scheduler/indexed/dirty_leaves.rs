//! Checks only the leaves in which a starvation check could find something new.
//!
//! A leaf is *clean* once a check has found no timeout run out in it. Until the leaf changes or one of its
//! timeouts ends, further checks would only renew two timestamps. So they are left out, and the
//! timestamps are stored when the leaf becomes *dirty* again.

use std::collections::BTreeSet;

use slotmap::SecondaryMap;

use crate::model::{AppId, Millis, QueueId};
use crate::queue::{Cursor, DueForStarvationCheck, Orders};
use crate::scheduler::preemption::StarvationCheck;
use crate::scheduler::shares::StoredShares;
use crate::scheduler::state::State;

#[derive(Clone, Copy, Debug)]
enum Status {
    /// With what the last check found, and each check that is left out would find again.
    Clean {
        app_at_fair_share: Option<AppId>,
        is_at_min_share: bool,
        next_timeout: Option<Millis>,
    },
    Dirty,
}

#[derive(Clone, Debug, Default)]
pub(super) struct DirtyLeaves {
    statuses: SecondaryMap<QueueId, Status>,
    /// The leaves that the next check must look at. Some may have been removed since.
    dirty: Vec<QueueId>,
    /// The clean leaves in which a timeout is running, by when it ends.
    timeouts: BTreeSet<(Millis, QueueId)>,
    last_check: Millis,
    /// Reusable space.
    check: StarvationCheck,
}

impl DirtyLeaves {
    pub(super) fn is_empty(&self) -> bool {
        self.dirty.is_empty()
    }

    pub(super) fn next_timeout(&self) -> Option<Millis> {
        self.timeouts.first().map(|&(end, _)| end)
    }

    pub(super) fn is_clean(&self, leaf: QueueId) -> bool {
        matches!(self.statuses.get(leaf), Some(Status::Clean { .. }))
    }

    /// Has the leaf checked next time, and stores the timestamps of the checks that were left out.
    pub(super) fn mark_dirty(&mut self, state: &mut State, leaf: QueueId) {
        match self.statuses.insert(leaf, Status::Dirty) {
            Some(Status::Dirty) => return,
            Some(Status::Clean { app_at_fair_share, is_at_min_share, next_timeout }) => {
                if let Some(end) = next_timeout {
                    self.timeouts.remove(&(end, leaf));
                }
                if let Some(location) = app_at_fair_share.and_then(|app| state.ledger.apps.location(app).ok()) {
                    state.preemption.note_at_fair_share(state.ledger.tree.app(location), self.last_check);
                }
                if is_at_min_share {
                    state.preemption.note_at_min_share(leaf, self.last_check);
                }
            }
            None => {}
        }
        self.dirty.push(leaf);
    }

    /// Marks dirty the leaves whose timeouts have ended.
    pub(super) fn mark_timed_out(&mut self, state: &mut State) {
        while let Some(&(end, leaf)) = self.timeouts.first()
            && end <= state.clock.now()
        {
            self.timeouts.pop_first();
            if state.tree().queues().contains_key(leaf) {
                self.mark_dirty(state, leaf);
            }
        }
        // Queues that come and go while the cluster is too empty for a check must not pile up.
        if self.dirty.len() > 2 * state.tree().queues().len() {
            self.dirty.retain(|&leaf| state.tree().queues().contains_key(leaf));
        }
    }

    pub(super) fn check_all(&mut self, state: &mut State, cursor: &mut Cursor) {
        for leaf in std::mem::take(&mut self.dirty) {
            if state.tree().queues().contains_key(leaf) {
                self.check_leaf(state, cursor, leaf);
            }
        }
        self.last_check = state.clock.now();
    }

    fn check_leaf(&mut self, state: &mut State, cursor: &mut Cursor, id: QueueId) {
        let (State { ledger, preemption, clock, .. }, orders) = Orders::refreshed(state);
        let (leaf, check) = (ledger.tree.leaf(id), &mut self.check);
        let due = orders.apps(leaf, cursor, &DueForStarvationCheck { only_min_share_starved: false });
        check.run(&ledger.tree, preemption, &StoredShares, id, clock.now(), due);
        check.find_cleared(orders.apps(leaf, cursor, &DueForStarvationCheck { only_min_share_starved: true }));
        let app_at_fair_share = check.at_fair_share.map(|slot| leaf.app(slot).id);
        check.apply(&mut state.ledger.tree, &mut state.preemption);

        let StarvationCheck { has_timed_out, is_at_min_share, next_timeout, .. } = self.check;
        if has_timed_out {
            self.dirty.push(id);
        } else {
            self.statuses.insert(id, Status::Clean { app_at_fair_share, is_at_min_share, next_timeout });
            self.timeouts.extend(next_timeout.map(|end| (end, id)));
        }
    }
}
