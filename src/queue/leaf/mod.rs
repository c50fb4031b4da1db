//! A leaf queue: which applications it has, their demands and their shares.

mod apps;
pub(super) mod filter;
pub(super) mod index;
pub(super) mod rules;
mod shares;
pub(super) mod signature;
pub(super) mod standalone;

use std::collections::BTreeMap;

use apps::IndexedApps;
use filter::ClassFilter;
use index::Cursor;
use rules::LeafRules;
use shares::AppShares;

use super::app::{AppSlot, FSAppAttempt, Runnability};
use super::delay::DelayState;
use super::summary::LeafSummary;
use crate::model::{RequestKey, Resources};
use crate::policy::order::Order;

/// A queue of applications that keeps those with demand in policy order as they change.
///
/// Hadoop scans and sorts a leaf for every container that it grants. Here a change costs
/// O(log n), and so does each item of [`fetch_apps_with_demand`](Self::fetch_apps_with_demand).
///
/// ```
/// use yarn_fair::config::{PolicyName, Settings};
/// use yarn_fair::queue::FSLeafQueue;
/// use yarn_fair::Resources;
///
/// let mut leaf = FSLeafQueue::new(PolicyName::Fair, &Settings::default());
/// let task = Resources::new(1_024, 1);
/// let (first, second) = (leaf.add_app(1, 0)?, leaf.add_app(2, 10)?);
/// leaf.set_pending(first, task.clone(), 5)?;
/// leaf.set_pending(second, task, 5)?;
/// leaf.update_demand();
///
/// leaf.allocate(first)?;
/// let order: Vec<u32> = leaf.fetch_apps_with_demand().map(|(_, app)| app.number()).collect();
/// assert_eq!(order, [2, 1]);
/// # Ok::<(), yarn_fair::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct FSLeafQueue {
    apps: IndexedApps,
    /// The slots whose applications changed since the last tick.
    changed: Vec<AppSlot>,
    vacant: Vec<AppSlot>,
    /// By sequence.
    non_runnable: BTreeMap<u64, AppSlot>,
    last_sequence: u64,
    /// The sum of the applications' demands.
    demand: Resources,
    shares: AppShares,
    standalone: Option<Box<Standalone>>,
}

/// What a leaf needs only when it is not in a tree.
#[derive(Clone, Debug, Default)]
struct Standalone {
    cursor: Cursor,
    /// The keys follow it at the next fetch.
    cluster: Resources,
    /// Whether an order was given out under drf with no cluster to take the shares of.
    has_guessed_cluster: bool,
}

impl FSLeafQueue {
    pub(super) fn with_rules(rules: LeafRules) -> Self {
        Self {
            apps: IndexedApps::new(rules),
            changed: Vec::new(),
            vacant: Vec::new(),
            non_runnable: BTreeMap::new(),
            last_sequence: 0,
            demand: Resources::ZERO,
            shares: AppShares::default(),
            standalone: None,
        }
    }

    /// Changes an application, re-indexes it and lists it for the next tick.
    #[inline]
    pub(super) fn change<R>(&mut self, slot: AppSlot, change: impl FnOnce(&mut FSAppAttempt) -> R) -> R {
        self.apps.change(slot, |app, _| {
            if !app.is_changed {
                app.is_changed = true;
                self.changed.push(slot);
            }
            change(app)
        })
    }

    pub(super) fn insert(&mut self, mut newcomer: FSAppAttempt, runnability: Runnability) -> AppSlot {
        let slot = self.vacant.pop().unwrap_or_else(|| self.apps.add_vacant_slot());
        self.demand += &newcomer.demand;
        self.apps.change(slot, |vacant, rules| {
            newcomer.weight = rules.weight_for(&newcomer.demand);
            // A moved application's values are those of its old leaf. Here it starts on neither list, and
            // `is_changed` must go on saying whether this slot is in `changed`.
            (newcomer.runnability, newcomer.is_changed) = (Runnability::Vacant, vacant.is_changed);
            *vacant = newcomer;
        });
        self.set_runnability(slot, runnability);
        slot
    }

    /// Takes an application out. It keeps its runnability, its demand and its last share.
    pub(super) fn remove(&mut self, slot: AppSlot) -> FSAppAttempt {
        let (share, runnability) = (self.share_of(slot), self.app(slot).runnability);
        self.set_runnability(slot, Runnability::Vacant);
        let mut app = self.apps.change(slot, |vacated, _| {
            let app = std::mem::take(vacated);
            vacated.is_changed = app.is_changed;
            app
        });
        self.vacant.push(slot);
        self.demand -= &app.demand;
        app.store_share(share);
        app.runnability = runnability;
        app
    }

    pub(super) fn set_runnability(&mut self, slot: AppSlot, runnability: Runnability) {
        let app = &self.apps.slots()[slot as usize];
        if app.runnability == Runnability::NonRunnable {
            self.non_runnable.remove(&app.sequence);
        }
        if app.is_in_division {
            self.apps.change(slot, |app, rules| self.shares.remove(app, slot, rules));
        }
        self.last_sequence += 1;
        let sequence = self.last_sequence;
        if runnability == Runnability::NonRunnable {
            self.non_runnable.insert(sequence, slot);
        }
        self.change(slot, |app| (app.runnability, app.sequence) = (runnability, sequence));
    }

    /// The leaf's part of a tick: `FSLeafQueue.updateDemand` for the applications that changed, then
    /// the division of `fair_share` as in `FSLeafQueue.updateInternal`.
    pub(super) fn update(&mut self, fair_share: &Resources) {
        while let Some(slot) = self.changed.pop() {
            let app = self.app(slot);
            let demand = &app.usage + &app.requests.total();
            if demand != app.demand || !app.is_in_division {
                self.set_demand(slot, demand);
            }
            self.apps.clear_changed(slot);
        }
        if self.shares.has_divided(fair_share) {
            return;
        }
        self.shares.divide(fair_share, self.apps.rules());
        if let Some(eldest) = self.shares.eldest() {
            self.apps.change(eldest, |app, _| app.store_share(fair_share.clone()));
        }
        self.reset_fair_share_key();
    }

    /// Stores an application's demand, and counts it into the next division if it is runnable.
    pub(super) fn set_demand(&mut self, slot: AppSlot, demand: Resources) {
        self.apps.change(slot, |app, rules| {
            let weight = app.own_weight().unwrap_or_else(|| rules.weight_for(&demand));
            if weight != app.weight {
                self.shares.remove(app, slot, rules);
            }
            self.demand += &(&demand - &app.demand);
            (app.demand, app.weight) = (demand, weight);
            if app.is_runnable() {
                self.shares.add(app, slot, rules);
            }
        });
    }

    /// Changes the policy, in O(n log n). Applications keep their shares until the next tick.
    pub(super) fn set_order(&mut self, order: Order) {
        let shares = std::mem::take(&mut self.shares);
        for slot in 0..self.apps.slots().len() as AppSlot {
            self.change(slot, |app| {
                app.store_share(shares.share_of(app));
                app.is_in_division = false;
            });
        }
        self.apps.set_order(order);
    }

    /// Brings the keys up to date with the size of the cluster.
    pub(super) fn rekey(&mut self, cluster: &Resources) {
        let have_keys_changed = self.apps.set_cluster(cluster);
        if have_keys_changed {
            self.reset_fair_share_key();
        }
    }

    fn reset_fair_share_key(&mut self) {
        self.apps.set_fair_share_load(self.shares.fair_share_load(self.rules()));
    }

    /// The members of the demand set that the filter selects, in policy order.
    #[inline]
    pub(super) fn walk<'a>(
        &'a self,
        cursor: &'a mut Cursor,
        filter: &'a impl ClassFilter,
    ) -> impl Iterator<Item = AppSlot> + 'a {
        self.apps.walk(cursor, filter)
    }

    #[inline]
    pub(super) fn summary(&self) -> LeafSummary {
        self.apps.summary()
    }

    /// What [`Self::summary`] must be, from an index built afresh.
    pub(super) fn recomputed_summary(&self) -> LeafSummary {
        let mut copy = self.clone();
        copy.apps.set_order(self.rules().order.clone());
        copy.reset_fair_share_key();
        copy.summary()
    }

    /// For counting scheduling opportunities, which is all that it offers outside this module.
    #[inline]
    pub(super) fn delay_counters(&mut self) -> &mut IndexedApps {
        &mut self.apps
    }

    /// `None` until the request has had a scheduling opportunity.
    #[inline]
    pub(crate) fn delay_state(&self, slot: AppSlot, key: RequestKey) -> Option<DelayState> {
        self.apps.delay_state(slot, key)
    }

    #[inline]
    pub(crate) fn app(&self, slot: AppSlot) -> &FSAppAttempt {
        &self.apps.slots()[slot as usize]
    }

    /// Every application, runnable or not.
    pub(crate) fn apps(&self) -> impl Iterator<Item = (AppSlot, &FSAppAttempt)> {
        (0..).zip(self.apps.slots()).filter(|(_, app)| app.runnability != Runnability::Vacant)
    }

    /// The first non-runnable application whose sequence is above this one.
    pub(crate) fn non_runnable_after(&self, sequence: u64) -> Option<&FSAppAttempt> {
        self.non_runnable.range(sequence + 1..).next().map(|(_, &slot)| self.app(slot))
    }

    pub(crate) fn non_runnable_count(&self) -> usize {
        self.non_runnable.len()
    }

    #[inline]
    pub(crate) fn rules(&self) -> &LeafRules {
        self.apps.rules()
    }

    /// An application's fair share as of the last tick.
    #[inline]
    pub(crate) fn share_of(&self, slot: AppSlot) -> Resources {
        self.shares.share_of(self.app(slot))
    }

    /// Whether that share is the application's weight times a figure of the leaf's.
    pub(crate) fn has_share_by_weight(&self, slot: AppSlot) -> bool {
        self.rules().gives_share_by_weight(self.app(slot))
    }

    /// The share of each application that has its share by weight, unless weights can differ.
    pub(crate) fn common_share(&self) -> Option<&Resources> {
        (!self.rules().size_based_weight).then(|| self.shares.unit_share())
    }
}
