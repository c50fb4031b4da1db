//! Delay scheduling without the visits.
//!
//! Every request that passes up an offer counts it, even on a full node. When nobody in a leaf takes
//! the node, each member of a class of like requests has passed it up. So the class counts the
//! offer once, and a member catches up when it is next read or changed.

use super::FSLeafQueue;
use crate::config::LocalityDelay;
use crate::model::RequestKey;
use crate::queue::app::Slot;
use crate::queue::either_width;
use crate::queue::notes::Patience;

/// The terms under which the classes' offers were counted.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Terms {
    pub(crate) delay: LocalityDelay,
    pub(crate) nodes: usize,
}

impl FSLeafQueue {
    /// Counts one offer for each member of a class.
    pub(in crate::queue) fn count_for_class(&mut self, class: u32, terms: Terms) {
        self.tally = Some(terms);
        either_width!(&mut self.index, index => index.count_offer(class));
    }

    /// Where delay scheduling stands for one request. `None` until an offer has been counted.
    #[inline]
    pub(crate) fn patience(&self, slot: Slot, key: RequestKey) -> Option<Patience> {
        let app = self.app(slot);
        let stored = app.notes.rare().patience(key);
        let Some(Terms { delay, nodes }) = self.tally else { return stored };
        match self.class_offers(slot) - app.offers_seen {
            missed @ 1.. if app.requests.live().any(|request| request.key == key) => {
                Some(Patience::after_offers(stored, missed, delay, nodes))
            }
            _ => stored,
        }
    }

    /// Stores the state after all offers so far, those that its class counted included.
    #[inline]
    pub(in crate::queue) fn set_patience(&mut self, slot: Slot, key: RequestKey, patience: Patience) {
        self.apps[slot as usize].offers_seen = self.class_offers(slot);
        self.apps[slot as usize].notes.rare_mut().set_patience(key, patience);
    }

    /// It must precede any change to the application's requests or class.
    #[inline]
    pub(super) fn catch_up(&mut self, slot: Slot) {
        if self.tally.is_some() && self.class_offers(slot) != self.app(slot).offers_seen {
            self.store_missed_offers(slot);
        }
    }

    #[inline(never)]
    fn store_missed_offers(&mut self, slot: Slot) {
        let key = self.app(slot).requests.live().next().map(|request| request.key);
        if let Some((key, patience)) = key.and_then(|key| Some((key, self.patience(slot, key)?))) {
            self.set_patience(slot, key, patience);
        }
    }

    /// Catches everybody up, in O(n). It must precede a change in the number of nodes, or a new index.
    pub(in crate::queue) fn close_tally(&mut self) {
        if self.tally.is_some() {
            (0..self.apps.len() as Slot).for_each(|slot| self.catch_up(slot));
            self.tally = None;
        }
    }

    #[inline]
    fn class_offers(&self, slot: Slot) -> u64 {
        let app = self.app(slot);
        app.filing.map_or(app.offers_seen, |filing| either_width!(&self.index, index => index.offers(filing.class)))
    }
}
