//! Keeps the claim of each queue and user up to date, at a cost that follows what has changed.

use std::collections::{BTreeSet, BinaryHeap};
use std::iter::successors;
use std::mem::{replace, take};

use indexmap::IndexMap;
use slotmap::SecondaryMap;

use super::claim::{Claim, Levels};
use super::meter::{Meter, Moment};
use crate::config::PolicyName;
use crate::model::{AppId, QueueId, Resources};
use crate::scheduler::{AppView, FairScheduler, QueueView};

type Map<K, V> = IndexMap<K, V, ahash::RandomState>;

#[derive(Clone, Default)]
pub(super) struct Accounts {
    apps: SecondaryMap<AppId, App>,
    /// By name, so a queue that is removed and made again goes on. A parent is before its children.
    queues: Map<String, Queue>,
    queue_indexes: SecondaryMap<QueueId, usize>,
    users: Map<String, Meter>,
    /// By the indexes of the leaf and the user.
    tenants: Map<(usize, usize), Tenant>,

    // What the next reading must look at.
    stale_apps: Vec<AppId>,
    stale_queues: BinaryHeap<usize>,
    stale_tenants: Vec<usize>,
    /// The leaves whose runnable applications changed since the last reading, and before that. Shares follow
    /// at the next tick, which the first reading after the change may precede.
    readmitted: [Vec<usize>; 2],
    /// The tree's revisions at the last two readings, for the same reason.
    revisions: [Option<u64>; 2],
}

#[derive(Clone)]
struct App {
    tenant: usize,
    holding: Holding,
    is_stale: bool,
}

/// Of some applications, at the last reading.
#[derive(Clone, Default)]
struct Holding {
    usage: Resources,
    asks: Resources,
    runnable: usize,
}

#[derive(Clone, Default)]
struct Queue {
    id: QueueId,
    parent: Option<usize>,
    /// Those of its applications, or what its children add.
    asks: Resources,
    added_to_parent: Resources,
    /// How many resources it has a share of, and how many its members have.
    divided: usize,
    divided_within: usize,
    terms: Terms,
    /// Those of its tenants that have a runnable application.
    tenants: BTreeSet<usize>,
    levels: Levels,
    meter: Meter,
    is_stale: bool,
}

/// All of a queue that the claims of its tenants depend on, at the last reading.
#[derive(Clone, Default, PartialEq)]
struct Terms {
    fair_share: Resources,
    maximum: Resources,
    runnable: usize,
    divided: usize,
}

/// One user's applications in one leaf.
#[derive(Clone, Default)]
struct Tenant {
    holding: Holding,
    levels: Levels,
    is_stale: bool,
}

impl Accounts {
    pub(super) fn of_queue(&self, name: &str) -> Option<&Meter> {
        self.queues.get(name).map(|queue| &queue.meter)
    }

    pub(super) fn of_user(&self, name: &str) -> Option<&Meter> {
        self.users.get(name)
    }

    pub(super) fn add(&mut self, app: AppView<'_>) {
        let (leaf, user) = (self.index_of(app.queue()), index_in(&mut self.users, app.user()));
        let tenant = self.tenants.entry((leaf, user));
        self.apps.insert(app.id(), App { tenant: tenant.index(), holding: Holding::default(), is_stale: false });
        tenant.or_default();
        self.readmit(app.id());
    }

    pub(super) fn remove(&mut self, app: AppId) {
        self.readmit(app);
        self.store(app, Holding::default());
        self.apps.remove(app);
    }

    #[inline]
    pub(super) fn touch(&mut self, id: AppId) {
        if self.apps.get_mut(id).is_some_and(|app| !replace(&mut app.is_stale, true)) {
            self.stale_apps.push(id);
        }
    }

    pub(super) fn readmit(&mut self, id: AppId) {
        self.touch(id);
        let tenant = self.apps.get(id).and_then(|app| self.tenants.get_index(app.tenant));
        self.readmitted[0].extend(tenant.map(|(&(leaf, _), _)| leaf));
    }

    /// Brings every claim up to date with the scheduler.
    #[inline(never)]
    pub(super) fn read(&mut self, scheduler: &FairScheduler, moment: Moment) {
        while let Some(id) = self.stale_apps.pop() {
            let Ok(app) = scheduler.app(id) else { continue };
            let asks = app.requests().fold(Resources::ZERO, |asks, (_, size, count)| &asks + &size.times(count));
            self.store(id, Holding { usage: app.usage().clone(), asks, runnable: app.is_runnable().into() });
        }
        let revision = Some(scheduler.tree_revision());
        if self.revisions != [revision; 2] {
            self.revisions = [revision, self.revisions[0]];
            self.read_tree(scheduler);
        }
        if self.readmitted.iter().any(|leaves| !leaves.is_empty()) {
            self.read_shares(scheduler);
        }
        while let Some(queue) = self.stale_queues.pop() {
            self.read_queue(queue, scheduler, moment);
        }
        while let Some(tenant) = self.stale_tenants.pop() {
            self.read_tenant(tenant, moment);
        }
    }

    fn store(&mut self, id: AppId, new: Holding) {
        let Some(App { tenant: index, holding: old, is_stale }) = self.apps.get_mut(id) else { return };
        let Some((&(leaf, _), Tenant { holding: sum, .. })) = self.tenants.get_index_mut(*index) else { return };
        let (index, queue, more_asks) = (*index, &mut self.queues[leaf], &new.asks - &old.asks);
        sum.usage += &(&new.usage - &old.usage);
        sum.asks += &more_asks;
        queue.asks += &more_asks;
        if new.runnable != old.runnable {
            sum.runnable = sum.runnable + new.runnable - old.runnable;
            _ = if sum.runnable > 0 { queue.tenants.insert(index) } else { queue.tenants.remove(&index) };
        }
        (*old, *is_stale) = (new, false);
        self.mark_queue(leaf);
        if !replace(&mut self.tenants[index].is_stale, true) {
            self.stale_tenants.push(index);
        }
    }

    /// After queues have come or gone, or limits, policies or nodes have changed.
    fn read_tree(&mut self, scheduler: &FairScheduler) {
        let all = scheduler.config().settings().resource_count();
        for view in scheduler.queues() {
            let index = self.index_of(view);
            let divided = self.queues[index].parent.map_or(all, |parent| self.queues[parent].divided_within);
            let queue = &mut self.queues[index];
            (queue.divided, queue.divided_within) =
                (divided, if view.policy() == PolicyName::Drf { divided } else { 1 });
            self.mark_queue(index);
        }
        // Those that are gone must be read once more.
        for index in 0..self.queues.len() {
            if !self.queues[index].levels.is_empty() {
                self.mark_queue(index);
            }
        }
    }

    /// Finds the shares that have moved, from the root down. Only a parent with a leaf beneath it that was
    /// readmitted, or whose own share has moved, can have divided its share anew.
    fn read_shares(&mut self, scheduler: &FairScheduler) {
        let ancestors = |&leaf: &usize| successors(self.queues[leaf].parent, |&above| self.queues[above].parent);
        let mut parents: BTreeSet<usize> = self.readmitted.iter().flatten().flat_map(ancestors).collect();
        self.readmitted[1] = take(&mut self.readmitted[0]);
        while let Some(parent) = parents.pop_first() {
            for child in scheduler.queue_by_id(self.queues[parent].id).iter().flat_map(QueueView::children) {
                let index = self.index_of(child);
                if self.queues[index].terms.fair_share != *child.fair_share() {
                    self.mark_queue(index);
                    parents.extend((!child.is_leaf()).then_some(index));
                }
            }
        }
    }

    fn read_queue(&mut self, index: usize, scheduler: &FairScheduler, moment: Moment) {
        let queue = &mut self.queues[index];
        let (mut levels, mut added) = (Levels::new(), Resources::ZERO);
        if let Some(view) = scheduler.queue_by_id(queue.id) {
            let (fair_share, maximum) = (view.fair_share().clone(), view.max_resources().clone());
            let terms = Terms { fair_share, maximum, runnable: view.runnable_apps(), divided: queue.divided_within };
            if terms != queue.terms {
                queue.terms = terms;
                let fresh = queue.tenants.iter().filter(|&&tenant| !replace(&mut self.tenants[tenant].is_stale, true));
                self.stale_tenants.extend(fresh);
            }
            let claim = Claim {
                usage: view.usage(),
                asks: &queue.asks,
                maximum: view.max_resources(),
                fair_share: view.fair_share(),
                steady_share: view.steady_fair_share(),
                divided: queue.divided,
                parts: (1, 1),
            };
            (levels, added) = (claim.levels(), claim.asks_within_maximum());
        }
        queue.meter.replace(&mut queue.levels, levels, moment);
        let more_asks = &added - &queue.added_to_parent;
        (queue.added_to_parent, queue.is_stale) = (added, false);
        if let Some(parent) = queue.parent {
            self.queues[parent].asks += &more_asks;
            self.mark_queue(parent);
        }
    }

    fn read_tenant(&mut self, index: usize, moment: Moment) {
        let Some((&(leaf, user), tenant)) = self.tenants.get_index_mut(index) else { return };
        let (terms, Holding { usage, asks, runnable }) = (&self.queues[leaf].terms, &tenant.holding);
        let claim = Claim {
            usage,
            asks,
            maximum: &terms.maximum,
            fair_share: &terms.fair_share,
            steady_share: &Resources::ZERO,
            divided: if *runnable > 0 { terms.divided } else { 0 },
            parts: (*runnable, terms.runnable),
        };
        self.users[user].replace(&mut tenant.levels, claim.levels(), moment);
        tenant.is_stale = false;
    }

    fn mark_queue(&mut self, index: usize) {
        if !replace(&mut self.queues[index].is_stale, true) {
            self.stale_queues.push(index);
        }
    }

    fn index_of(&mut self, view: QueueView<'_>) -> usize {
        if let Some(&index) = self.queue_indexes.get(view.id()) {
            return index;
        }
        let parent = view.parent().map(|parent| self.index_of(parent));
        let index = index_in(&mut self.queues, view.name());
        (self.queues[index].id, self.queues[index].parent) = (view.id(), parent);
        self.queue_indexes.insert(view.id(), index);
        index
    }
}

fn index_in<V: Default>(map: &mut Map<String, V>, name: &str) -> usize {
    map.get_index_of(name).unwrap_or_else(|| map.insert_full(name.to_owned(), V::default()).0)
}
