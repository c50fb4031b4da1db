//! What applications have been found unable to give up to preemption, and when that stops being so.
//!
//! An application can spare more only if it grows or its share falls. Preemption lists those that grow.
//! In most leaves all have the same share, so the test for a fall compares two numbers and does not
//! touch the application.

use ahash::AHashMap;
use slotmap::SecondaryMap;

use crate::model::{AppId, QueueId, Resources};
use crate::queue::AppLocation;
use crate::scheduler::preemption::Search;

#[derive(Clone, Debug)]
struct Known {
    amount: Resources,
    /// It holds while the common share in this leaf measures more than this. `None` if it must be tested.
    holds_above: Option<(QueueId, f64)>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct CannotSpare {
    by_app: AHashMap<AppId, Known>,
    /// Reusable space for the measure of each leaf's common share.
    shares: SecondaryMap<QueueId, Option<f64>>,
}

impl CannotSpare {
    /// Of several amounts it keeps the least of each resource.
    pub(super) fn note(&mut self, app: AppId, amount: Resources) {
        match self.by_app.get_mut(&app) {
            Some(known) if known.amount.fits_in(&amount) => {}
            Some(known) => *known = Known { amount: known.amount.min(&amount), holds_above: None },
            None => drop(self.by_app.insert(app, Known { amount, holds_above: None })),
        }
    }

    /// Has these applications tested next time. `None` stands for all.
    pub(super) fn doubt(&mut self, apps: Option<&[AppId]>) {
        let Some(apps) = apps else { return self.by_app.values_mut().for_each(|known| known.holds_above = None) };
        for app in apps {
            if let Some(known) = self.by_app.get_mut(app) {
                known.holds_above = None;
            }
        }
    }

    /// Forgets the applications that have ended or can now spare their amount, and passes `outgrown` the latter.
    pub(super) fn retest(&mut self, search: &Search<'_>, mut outgrown: impl FnMut(AppLocation)) {
        let tree = &search.ledger.tree;
        self.shares.clear();
        let mut share_in = |id: QueueId| {
            let measure = || tree.calculator(id).measure(tree.leaf(id).common_share()?);
            *self.shares.entry(id).filter(|_| tree.queues().contains_key(id))?.or_insert_with(measure)
        };
        self.by_app.retain(|&app, Known { amount, holds_above }| {
            if holds_above.is_some_and(|(leaf, left)| share_in(leaf).is_some_and(|share| share > left)) {
                return true;
            }
            let Ok(location) = search.ledger.apps.location(app) else { return false };
            if search.can_spare(location, amount) {
                outgrown(location);
                return false;
            }
            let left = match tree[location.queue].limits.is_preemptable {
                true => tree.calculator(location.queue).measure(&search.left_without(location, amount)),
                false => Some(f64::NEG_INFINITY),
            };
            let has_common_share = tree.leaf(location.queue).has_share_by_weight(location.slot);
            *holds_above = left.filter(|_| has_common_share).map(|left| (location.queue, left));
            true
        });
    }
}
