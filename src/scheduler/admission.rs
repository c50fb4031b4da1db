//! Running-application limits, as Hadoop's `MaxRunningAppsEnforcer` applies them: who may run, and who
//! is next when somebody leaves.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use ahash::AHashMap;

use super::ledger::{Application, Ledger, UserId};
use crate::config::Allocations;
use crate::model::{AppId, Event, Millis, QueueId};
use crate::queue::{QueueTree, Runnability};

#[derive(Clone, Debug)]
struct User {
    name: Box<str>,
    runnable: u32,
    /// By the order in which their attempts began.
    non_runnable: BTreeMap<u64, AppId>,
}

/// The users' side of the limits. Each queue counts its own applications.
#[derive(Clone, Debug, Default)]
pub(crate) struct Admission {
    users: Vec<User>,
    ids: AHashMap<Box<str>, UserId>,
    /// Whether to go on through a list whose limit is reached, as Hadoop does. It changes no decision.
    tries_every_app: bool,
}

/// A list of non-runnable applications.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum List {
    OfLeaf(QueueId),
    OfUser(UserId),
}

/// The first application of a list that has not been tried. Of all the lists' heads the oldest goes
/// first, as in `MultiListStartTimeIterator`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Head {
    start_time: Millis,
    number: u32,
    list: List,
    /// Its key in that list.
    sequence: u64,
    app: AppId,
}

impl Admission {
    /// For the naive engine.
    pub(crate) fn try_every_app(&mut self) {
        self.tries_every_app = true;
    }

    pub(super) fn find_or_add_user(&mut self, name: &str) -> UserId {
        if let Some(&id) = self.ids.get(name) {
            return id;
        }
        let id = self.users.len() as UserId;
        self.users.push(User { name: name.into(), runnable: 0, non_runnable: BTreeMap::new() });
        self.ids.insert(name.into(), id);
        id
    }

    pub(crate) fn user_name(&self, user: UserId) -> &str {
        &self.users[user as usize].name
    }

    pub(crate) fn runnable_of(&self, user: UserId) -> u32 {
        self.users[user as usize].runnable
    }

    pub(crate) fn limit_of(&self, user: UserId, allocations: &Allocations) -> Option<u32> {
        allocations.max_apps_of_user(self.user_name(user))
    }

    pub(crate) fn is_at_max_apps(&self, user: UserId, allocations: &Allocations) -> bool {
        self.limit_of(user, allocations).is_some_and(|limit| self.runnable_of(user) >= limit)
    }

    /// `canAppBeRunnable`, for one more application of this user in this leaf.
    pub(super) fn runnability(
        &self,
        tree: &QueueTree,
        allocations: &Allocations,
        leaf: QueueId,
        user: UserId,
    ) -> Runnability {
        if self.is_at_max_apps(user, allocations) || has_ancestor_at_max_apps(tree, leaf) {
            Runnability::NonRunnable
        } else {
            Runnability::Runnable
        }
    }

    /// `trackRunnableApp` or `trackNonRunnableApp`.
    pub(super) fn track(&mut self, app: AppId, application: &Application, runnability: Runnability) {
        let user = &mut self.users[application.user as usize];
        if runnability == Runnability::Runnable {
            user.runnable += 1;
        } else {
            user.non_runnable.insert(application.attempt, app);
        }
    }

    pub(super) fn untrack(&mut self, application: &Application, runnability: Runnability) {
        let user = &mut self.users[application.user as usize];
        if runnability == Runnability::Runnable {
            user.runnable -= 1;
        } else {
            user.non_runnable.remove(&application.attempt);
        }
    }

    /// Lets a non-runnable application run, whatever the limits.
    pub(super) fn make_runnable(&mut self, ledger: &mut Ledger, app: AppId) {
        let application = &ledger.apps[app];
        self.untrack(application, Runnability::NonRunnable);
        self.track(app, application, Runnability::Runnable);
        ledger.tree.make_runnable(application.location);
    }

    /// `updateRunnabilityOnAppRemoval`. Hadoop looks only under the limits that are now exactly one
    /// above their counts, and admits at most as many applications as it has lists, empty ones included.
    pub(super) fn admit_after_removal(
        &mut self,
        ledger: &mut Ledger,
        allocations: &Allocations,
        leaf: QueueId,
        user: UserId,
    ) {
        let has_one_left = |runnable: u32, limit: Option<u32>| limit == Some(runnable + 1);
        let ancestors = ledger.tree.ancestors(leaf);
        let opened = ancestors.filter(|(_, queue)| has_one_left(queue.runnable, queue.limits.running_apps));
        let mut lists = Vec::new();
        if let Some((highest, _)) = opened.last() {
            gather_lists(&ledger.tree, highest, &mut lists);
        }
        if has_one_left(self.runnable_of(user), self.limit_of(user, allocations)) {
            lists.push(List::OfUser(user));
        }
        self.admit_from(ledger, allocations, &lists, lists.len());
    }

    /// `updateRunnabilityOnReload`.
    pub(super) fn admit_after_reload(&mut self, ledger: &mut Ledger, allocations: &Allocations) {
        let mut lists = Vec::new();
        gather_lists(&ledger.tree, ledger.tree.root(), &mut lists);
        self.admit_from(ledger, allocations, &lists, usize::MAX);
    }

    /// `updateAppsRunnability`.
    fn admit_from(&mut self, ledger: &mut Ledger, allocations: &Allocations, lists: &[List], mut most: usize) {
        let mut heads: BinaryHeap<Reverse<Head>> =
            lists.iter().filter_map(|&list| self.head(ledger, list, 0)).collect();
        while most > 0
            && let Some(Reverse(Head { list, sequence, app, .. })) = heads.pop()
        {
            let Application { location, user, .. } = ledger.apps[app];
            // It is on its leaf's list and on its user's, so it may have been admitted from the other.
            if !ledger.tree.app(location).is_runnable()
                && self.runnability(&ledger.tree, allocations, location.queue, user) == Runnability::Runnable
            {
                self.make_runnable(ledger, app);
                ledger.events.push(Event::Admitted(app));
                most -= 1;
            }
            // Counts only rise from here on, so nobody else on a list at its limit can pass.
            let is_at_limit = match list {
                List::OfLeaf(leaf) => has_ancestor_at_max_apps(&ledger.tree, leaf),
                List::OfUser(user) => self.is_at_max_apps(user, allocations),
            };
            if self.tries_every_app || !is_at_limit {
                heads.extend(self.head(ledger, list, sequence));
            }
        }
    }

    fn head(&self, ledger: &Ledger, list: List, after: u64) -> Option<Reverse<Head>> {
        let (sequence, app) = match list {
            List::OfLeaf(leaf) => ledger.tree.leaf(leaf).non_runnable_after(after).map(|app| (app.sequence(), app))?,
            List::OfUser(user) => {
                let (&attempt, &app) = self.users[user as usize].non_runnable.range(after + 1..).next()?;
                (attempt, ledger.tree.app(ledger.apps[app].location))
            }
        };
        Some(Reverse(Head { start_time: app.start_time(), number: app.number(), list, sequence, app: app.id }))
    }
}

/// The leaf itself counts.
fn has_ancestor_at_max_apps(tree: &QueueTree, leaf: QueueId) -> bool {
    tree.ancestors(leaf).any(|(_, queue)| queue.is_at_max_apps())
}

/// `gatherPossiblyRunnableAppLists`.
fn gather_lists(tree: &QueueTree, id: QueueId, lists: &mut Vec<List>) {
    let queue = &tree[id];
    if queue.is_at_max_apps() {
        return;
    }
    if queue.leaf().is_some() {
        lists.push(List::OfLeaf(id));
    }
    for &child in queue.children() {
        gather_lists(tree, child, lists);
    }
}
