//! Counts scheduling opportunities for a whole class at once.
//!
//! Under delay scheduling every request that passes up an offer counts it, even on a full node. When
//! nobody in a leaf takes the node, every member of a class has passed it up. So the class counts the
//! opportunity once, and it is added to a member's own state when that is next read or changed.
//!
//! No key or signature depends on these counts, so they need not go through the door.

use super::IndexedApps;
use crate::model::RequestKey;
use crate::queue::app::{AppSlot, FSAppAttempt};
use crate::queue::by_width::either_width;
use crate::queue::delay::{DelayRule, DelayState};

impl IndexedApps {
    /// Counts one opportunity for each member of a class, all of which have one live request.
    pub(in crate::queue) fn batch_opportunity(&mut self, class: u32, rule: DelayRule) {
        self.batching_rule = Some(rule);
        either_width!(&mut self.index, index => index.batch_opportunity(class));
    }

    /// `None` until the request has had an opportunity.
    #[inline]
    pub(in crate::queue) fn delay_state(&self, slot: AppSlot, key: RequestKey) -> Option<DelayState> {
        let app = &self.apps[slot as usize];
        let stored = app.stored_delay_state(key);
        let Some(rule) = self.batching_rule else { return stored };
        let unapplied = self.batched_for(app) - app.batched_applied;
        if unapplied > 0 && app.requests.live().any(|request| request.key == key) {
            Some(rule.after_many(stored, unapplied))
        } else {
            stored
        }
    }

    /// `state` must include the opportunities batched so far, as that of [`Self::delay_state`] does.
    #[inline]
    pub(in crate::queue) fn set_delay_state(&mut self, slot: AppSlot, key: RequestKey, state: DelayState) {
        let batched = self.batched_for(&self.apps[slot as usize]);
        let app = &mut self.apps[slot as usize];
        app.batched_applied = batched;
        app.store_delay_state(key, state);
    }

    /// The door calls this first, since a change may alter the application's request or class.
    #[inline]
    pub(super) fn apply_batched(&mut self, slot: AppSlot) {
        if self.batching_rule.is_some() {
            self.store_batched(slot);
        }
    }

    #[inline(never)]
    fn store_batched(&mut self, slot: AppSlot) {
        let app = &self.apps[slot as usize];
        if self.batched_for(app) != app.batched_applied
            && let Some(key) = { app.requests.live().next().map(|request| request.key) }
            && let Some(state) = self.delay_state(slot, key)
        {
            self.set_delay_state(slot, key, state);
        }
    }

    /// In O(n). It must precede a new index, and a change in the number of nodes, which changes the rule.
    pub(in crate::queue) fn apply_all_batched(&mut self) {
        if self.batching_rule.is_some() {
            (0..self.apps.len() as AppSlot).for_each(|slot| self.store_batched(slot));
            self.batching_rule = None;
        }
    }

    #[inline]
    fn batched_for(&self, app: &FSAppAttempt) -> u64 {
        match app.position {
            Some(position) => either_width!(&self.index, index => index.batched_opportunities(position.class)),
            None => app.batched_applied,
        }
    }
}
