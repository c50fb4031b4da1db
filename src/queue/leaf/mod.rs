//! A leaf queue: its applications, and the one door through which they change.

mod tally;

use std::collections::BTreeMap;

pub(crate) use tally::Terms;

use super::app::{FSAppAttempt, Slot, Standing};
use super::app_index::{AppIndex, Cursor};
use super::app_shares::AppShares;
use super::need::Wants;
use super::notes::Notes;
use super::sieve::Sieve;
use super::{ByWidth, either_width};
use crate::config::Settings;
use crate::model::Resources;
use crate::policy::Order;
use crate::policy::key::{Narrow, Wide};

/// Everything outside an application that its key and shape depend on.
#[derive(Clone, Debug)]
pub(crate) struct LeafRules {
    pub(crate) order: Order,
    pub(crate) size_based_weight: bool,
    /// The least size that may reserve a node.
    pub(crate) reservation_threshold: Resources,
    pub(crate) has_reservable_nodes: bool,
}

impl LeafRules {
    pub(super) fn new(order: Order, settings: &Settings) -> Self {
        let multiple = f64::from(settings.reservation_threshold);
        Self {
            order,
            size_based_weight: settings.size_based_weight,
            reservation_threshold: settings
                .resource_types
                .iter()
                .map(|kind| (kind.increment as f64 * multiple) as i64)
                .collect(),
            has_reservable_nodes: settings.reservable_nodes > 0.0,
        }
    }

    fn weight_for(&self, demand: &Resources) -> f32 {
        if self.size_based_weight {
            ((demand.memory().max(0) as f64).ln_1p() / std::f64::consts::LN_2) as f32
        } else {
            1.0
        }
    }

    fn empty_index(&self) -> ByWidth<AppIndex<Narrow>, AppIndex<Wide>> {
        if self.order.is_wide() { ByWidth::Wide(Box::default()) } else { ByWidth::Narrow(AppIndex::default()) }
    }
}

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
    // Private, so that nothing else can change an application without its being re-indexed.
    apps: Vec<FSAppAttempt>,
    index: ByWidth<AppIndex<Narrow>, AppIndex<Wide>>,
    rules: LeafRules,
    /// The slots whose applications changed since the last tick.
    changed: Vec<Slot>,
    vacant: Vec<Slot>,
    /// The applications that a limit holds back, by turn.
    waiting: BTreeMap<u64, Slot>,
    turns: u64,
    /// The sum of the applications' demand snapshots.
    demand: Resources,
    shares: AppShares,
    /// A size of the cluster that the keys do not allow for yet.
    resized_cluster: Option<Resources>,
    /// Set while classes hold offers that their members have not caught up with.
    tally: Option<Terms>,
    /// For walks of a leaf that stands alone.
    cursor: Option<Box<Cursor>>,
}

impl FSLeafQueue {
    pub(super) fn with_rules(rules: LeafRules) -> Self {
        Self {
            apps: Vec::new(),
            index: rules.empty_index(),
            rules,
            changed: Vec::new(),
            vacant: Vec::new(),
            waiting: BTreeMap::new(),
            turns: 0,
            demand: Resources::ZERO,
            shares: AppShares::default(),
            resized_cluster: None,
            tally: None,
            cursor: None,
        }
    }

    /// The door: changes an application, re-indexes it and lists it for the next tick.
    #[inline]
    pub(super) fn change<R>(&mut self, slot: Slot, change: impl FnOnce(&mut FSAppAttempt) -> R) -> R {
        self.catch_up(slot);
        let app = &mut self.apps[slot as usize];
        let result = change(app);
        if !std::mem::replace(&mut app.is_listed, true) {
            self.changed.push(slot);
        }
        self.refile(slot);
        result
    }

    #[inline]
    fn refile(&mut self, slot: Slot) {
        self.catch_up(slot);
        either_width!(&mut self.index, index => index.refile(&mut self.apps[slot as usize], slot, &self.rules));
    }

    #[inline]
    pub(super) fn notes_mut(&mut self, slot: Slot) -> &mut Notes {
        &mut self.apps[slot as usize].notes
    }

    pub(super) fn insert(&mut self, mut app: FSAppAttempt, standing: Standing) -> Slot {
        let slot = self.vacant.pop().unwrap_or_else(|| {
            self.apps.push(FSAppAttempt::default());
            self.apps.len() as Slot - 1
        });
        // The standing and turn that it brings were in another leaf.
        (app.standing, app.is_listed) = (Standing::Vacant, self.apps[slot as usize].is_listed);
        app.weight = self.rules.weight_for(&app.demand);
        self.demand += &app.demand;
        self.apps[slot as usize] = app;
        self.set_standing(slot, standing);
        slot
    }

    /// Takes an application out. It keeps its standing, its demand snapshot and its last share.
    pub(super) fn remove(&mut self, slot: Slot) -> FSAppAttempt {
        let (share, standing) = (self.share_of(slot), self.app(slot).standing);
        self.set_standing(slot, Standing::Vacant);
        let mut app = std::mem::take(&mut self.apps[slot as usize]);
        self.apps[slot as usize].is_listed = app.is_listed;
        self.vacant.push(slot);
        self.demand -= &app.demand;
        app.keep_share(share);
        app.standing = standing;
        app
    }

    pub(super) fn set_standing(&mut self, slot: Slot, standing: Standing) {
        let app = &mut self.apps[slot as usize];
        if app.standing == Standing::Waiting {
            self.waiting.remove(&app.turn);
        }
        if std::mem::take(&mut app.has_level_share) {
            self.shares.remove(app, slot, &self.rules);
        }
        self.turns += 1;
        let turn = self.turns;
        if standing == Standing::Waiting {
            self.waiting.insert(turn, slot);
        }
        self.change(slot, |app| (app.standing, app.turn) = (standing, turn));
    }

    /// The leaf's part of a tick: new demand snapshots for the applications that changed, then
    /// the division of `fair_share`.
    pub(super) fn tick(&mut self, fair_share: &Resources) {
        while let Some(slot) = self.changed.pop() {
            let app = &mut self.apps[slot as usize];
            app.is_listed = false;
            let demand = &app.usage + &app.requests.total();
            if demand != app.demand || !app.has_level_share {
                self.take_snapshot(slot, demand);
            }
        }
        if self.shares.divide(fair_share, &self.rules) {
            if let Some(eldest) = self.shares.eldest() {
                self.apps[eldest as usize].keep_share(fair_share.clone());
                self.refile(eldest);
            }
            self.reset_cutoff();
        }
    }

    /// Stores an application's demand, and counts it into the next division if it is runnable.
    pub(super) fn take_snapshot(&mut self, slot: Slot, demand: Resources) {
        let app = &mut self.apps[slot as usize];
        let weight = self.rules.weight_for(&demand);
        if app.has_level_share && weight != app.weight {
            self.shares.remove(app, slot, &self.rules);
            app.has_level_share = false;
        }
        self.demand += &(&demand - &app.demand);
        (app.demand, app.weight) = (demand, weight);
        if app.standing == Standing::Runnable && !std::mem::replace(&mut app.has_level_share, true) {
            self.shares.add(app, slot, &self.rules);
        }
        self.refile(slot);
    }

    /// Changes the policy, in O(n log n). Applications keep their shares until the next tick.
    pub(super) fn set_order(&mut self, order: Order) {
        self.close_tally();
        self.rules.order = order;
        self.resized_cluster = None;
        self.index = self.rules.empty_index();
        let shares = std::mem::take(&mut self.shares);
        for slot in 0..self.apps.len() as Slot {
            self.change(slot, |app| {
                app.keep_share(shares.share_of(app));
                (app.has_level_share, app.filing) = (false, None);
            });
        }
    }

    /// Notes a new size of the cluster. Keys that depend on it are stale until [`Self::settle`].
    pub(super) fn note_cluster(&mut self, cluster: &Resources) {
        self.resized_cluster = Some(cluster.clone());
    }

    /// Does the one rebuild that any number of resizes call for.
    pub(super) fn settle(&mut self) {
        let Some(cluster) = self.resized_cluster.take().filter(|cluster| *cluster != self.rules.order.cluster) else {
            return;
        };
        self.rules.order.cluster = cluster;
        if self.rules.order.follows_cluster() {
            either_width!(&mut self.index, index => index.rekey(&self.apps, &self.rules));
            self.reset_cutoff();
        }
    }

    /// For the invariant checker: what the members want by this index, and by one built afresh.
    pub(crate) fn wants_kept_and_fresh(&self) -> [Wants; 2] {
        let (mut index, load) = (self.rules.empty_index(), self.shares.cutoff_load(&self.rules));
        either_width!(&mut index, index => {
            for (slot, app) in self.apps().filter(|(_, app)| app.has_demand()) {
                let mut app = app.clone();
                app.filing = None;
                index.refile(&mut app, slot, &self.rules);
            }
            index.set_cutoff(load, &self.rules);
            [self.wants(), index.wants()]
        })
    }

    fn reset_cutoff(&mut self) {
        either_width!(&mut self.index, index => index.set_cutoff(self.shares.cutoff_load(&self.rules), &self.rules));
    }

    /// The members of the demand set that the sieve takes, in policy order.
    #[inline]
    pub(crate) fn walk<'a>(&'a self, cursor: &'a mut Cursor, sieve: &'a impl Sieve) -> impl Iterator<Item = Slot> + 'a {
        cursor.rewind();
        std::iter::from_fn(move || step(&self.index, cursor, sieve))
    }

    /// As [`Self::walk`], in the leaf's own space.
    pub(super) fn walk_alone<'a>(
        &'a mut self,
        sieve: &'a impl Sieve,
    ) -> impl Iterator<Item = (Slot, &'a FSAppAttempt)> {
        let Self { cursor, index, apps, .. } = self;
        let (cursor, index, apps) = (cursor.get_or_insert_default(), &*index, &*apps);
        cursor.rewind();
        std::iter::from_fn(move || step(index, cursor, sieve)).map(|slot| (slot, &apps[slot as usize]))
    }

    #[inline]
    pub(crate) fn app(&self, slot: Slot) -> &FSAppAttempt {
        &self.apps[slot as usize]
    }

    pub(super) fn try_app(&self, slot: Slot) -> Option<&FSAppAttempt> {
        self.apps.get(slot as usize).filter(|app| app.standing != Standing::Vacant)
    }

    /// Every application, runnable or not.
    pub(crate) fn apps(&self) -> impl Iterator<Item = (Slot, &FSAppAttempt)> {
        (0..).zip(&self.apps).filter(|(_, app)| app.standing != Standing::Vacant)
    }

    /// The first waiting application whose turn is after this one, with its turn.
    pub(crate) fn waiting_after(&self, turn: u64) -> Option<(u64, &FSAppAttempt)> {
        self.waiting.range(turn + 1..).next().map(|(&turn, &slot)| (turn, self.app(slot)))
    }

    pub(crate) fn waiting_count(&self) -> usize {
        self.waiting.len()
    }

    #[inline]
    pub(crate) fn rules(&self) -> &LeafRules {
        &self.rules
    }

    pub(crate) fn share_of(&self, slot: Slot) -> Resources {
        self.shares.share_of(self.app(slot))
    }

    pub(super) fn total_demand(&self) -> &Resources {
        &self.demand
    }

    #[inline]
    pub(super) fn wants(&self) -> Wants {
        either_width!(&self.index, index => index.wants())
    }
}

#[inline]
fn step(index: &ByWidth<AppIndex<Narrow>, AppIndex<Wide>>, cursor: &mut Cursor, sieve: &impl Sieve) -> Option<Slot> {
    match index {
        ByWidth::Narrow(index) => index.next(&mut cursor.narrow, sieve),
        ByWidth::Wide(index) => index.next(&mut cursor.wide, sieve),
    }
}
