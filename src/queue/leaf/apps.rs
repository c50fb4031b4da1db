//! A leaf's applications together with their index, and the one door through which they change.

mod batching;

use super::filter::ClassFilter;
use super::index::{AppIndex, Cursor};
use super::rules::LeafRules;
use crate::model::Resources;
use crate::policy::key::{Narrow, Wide};
use crate::policy::order::Order;
use crate::queue::app::{AppSlot, FSAppAttempt};
use crate::queue::by_width::{ByWidth, either_width};
use crate::queue::delay::DelayRule;
use crate::queue::summary::LeafSummary;

/// The fields are private, so nothing can change an application or the rules and leave the index behind.
#[derive(Clone, Debug)]
pub(in crate::queue) struct IndexedApps {
    apps: Vec<FSAppAttempt>,
    index: ByWidth<AppIndex<Narrow>, AppIndex<Wide>>,
    rules: LeafRules,
    /// The rule under which classes have batched opportunities. `None` while they have none.
    batching_rule: Option<DelayRule>,
}

impl IndexedApps {
    pub(super) fn new(rules: LeafRules) -> Self {
        Self { apps: Vec::new(), index: ByWidth::empty(rules.order.is_wide()), rules, batching_rule: None }
    }

    /// The door: changes an application and re-indexes it.
    #[inline]
    pub(super) fn change<R>(&mut self, slot: AppSlot, change: impl FnOnce(&mut FSAppAttempt, &LeafRules) -> R) -> R {
        self.apply_batched(slot);
        let app = &mut self.apps[slot as usize];
        let result = change(app, &self.rules);
        either_width!(&mut self.index, index => index.reindex(app, slot, &self.rules));
        result
    }

    /// The index does not read this flag.
    pub(super) fn clear_changed(&mut self, slot: AppSlot) {
        self.apps[slot as usize].is_changed = false;
    }

    pub(super) fn add_vacant_slot(&mut self) -> AppSlot {
        self.apps.push(FSAppAttempt::default());
        self.apps.len() as AppSlot - 1
    }

    /// Builds the index anew, in O(n log n).
    pub(super) fn set_order(&mut self, order: Order) {
        self.apply_all_batched();
        self.rules.order = order;
        self.index = ByWidth::empty(self.rules.order.is_wide());
        for slot in 0..self.apps.len() as AppSlot {
            self.change(slot, |app, _| app.position = None);
        }
    }

    /// Returns whether the keys changed, which costs O(n).
    pub(super) fn set_cluster(&mut self, cluster: &Resources) -> bool {
        let must_rekey = *cluster != self.rules.cluster && self.rules.order.follows_cluster();
        self.rules.cluster.clone_from(cluster);
        if must_rekey {
            either_width!(&mut self.index, index => index.rekey(&self.apps, &self.rules));
        }
        must_rekey
    }

    pub(super) fn set_fair_share_load(&mut self, load: Option<f64>) {
        either_width!(&mut self.index, index => index.set_fair_share_load(load, &self.rules));
    }

    /// The members of the demand set that the filter selects, in policy order.
    #[inline]
    pub(super) fn walk<'a>(
        &'a self,
        cursor: &'a mut Cursor,
        filter: &'a impl ClassFilter,
    ) -> impl Iterator<Item = AppSlot> + 'a {
        cursor.rewind();
        std::iter::from_fn(move || match &self.index {
            ByWidth::Narrow(index) => index.next(&mut cursor.narrow, filter),
            ByWidth::Wide(index) => index.next(&mut cursor.wide, filter),
        })
    }

    #[inline]
    pub(super) fn summary(&self) -> LeafSummary {
        either_width!(&self.index, index => index.summary())
    }

    /// Vacant slots too.
    #[inline]
    pub(super) fn slots(&self) -> &[FSAppAttempt] {
        &self.apps
    }

    #[inline]
    pub(super) fn rules(&self) -> &LeafRules {
        &self.rules
    }
}
