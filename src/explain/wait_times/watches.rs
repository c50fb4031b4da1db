//! The limits that waiting classes depend on, each tested once for all of them.

use std::collections::BTreeSet;

use ahash::AHashMap;
use slotmap::new_key_type;

use crate::explain::limits::{self, Bar, Limited, MasterShare};
use crate::explain::waiter::Waiter;
use crate::model::{QueueId, Resources};
use crate::scheduler::state::State;

new_key_type! { pub(super) struct ClassId; }

/// A limit of a queue or user, with what it said when it was last tested.
#[derive(Clone, Debug, PartialEq)]
enum Limit {
    RunningApps { is_reached: bool },
    Stalled(bool),
    Maximum { size: Resources, bar: Option<Bar> },
    MasterShare { size: Resources, has_seen_room: bool, says: MasterShare },
}

impl Limit {
    /// Tests it again, and returns whether the answer has changed.
    #[inline]
    fn retest(&mut self, state: &State, owner: Limited) -> bool {
        fn store<T: PartialEq + Copy>(stored: &mut T, new: T) -> bool {
            std::mem::replace(stored, new) != new
        }
        match (self, owner) {
            (Self::RunningApps { is_reached }, _) => store(is_reached, owner.limit_reached(state, 0).is_some()),
            (Self::Stalled(is_so), Limited::Queue(id)) => store(is_so, limits::is_stalled(&state.tree()[id])),
            (Self::Maximum { size, bar }, Limited::Queue(id)) => store(bar, limits::maximum(state, id, size)),
            (Self::MasterShare { size, has_seen_room, says }, Limited::Queue(id)) => {
                store(says, MasterShare::of(state, id, size, *has_seen_room))
            }
            (_, Limited::User(_)) => false,
        }
    }

    /// All that [`Waiter::verdict`] reads of queues and users.
    fn all_of(waiter: &Waiter, state: &State) -> Vec<(Limited, Self)> {
        let (mut limits, ancestors) = (Vec::new(), || state.tree().ancestors(waiter.leaf));
        if let Some(user) = waiter.not_runnable {
            let queues = ancestors().filter(|(_, queue)| queue.limits.running_apps.is_some());
            let owners = queues.map(|(id, _)| Limited::Queue(id)).chain([Limited::User(user)]);
            limits.extend(owners.map(|owner| (owner, Self::RunningApps { is_reached: false })));
            limits.extend((!waiter.has_seen_room).then_some((Limited::Queue(waiter.leaf), Self::Stalled(false))));
        }
        for (id, _) in ancestors().filter(|(_, queue)| queue.limits.has_maximum()) {
            let sizes = waiter.requests.iter().map(|request| request.size.clone());
            limits.extend(sizes.map(|size| (Limited::Queue(id), Self::Maximum { size, bar: None })));
        }
        if let Some(first) = waiter.requests.first()
            && waiter.awaits_master
            && state.tree()[waiter.leaf].limits.master_share.is_some()
        {
            let (size, has_seen_room) = (first.size.clone(), waiter.has_seen_room);
            limits.push((
                Limited::Queue(waiter.leaf),
                Self::MasterShare { size, has_seen_room, says: MasterShare::Admits },
            ));
        }
        limits
    }
}

#[derive(Clone, Debug)]
struct Watch {
    limit: Limit,
    classes: BTreeSet<ClassId>,
}

/// It holds only while the allocations and the cluster stay as they are.
#[derive(Clone, Debug, Default)]
pub(super) struct Watches {
    by_owner: AHashMap<Limited, Vec<Watch>>,
    /// The leaves in which the answer of `maxAMShare` can change with what the cluster has free.
    by_available: BTreeSet<QueueId>,
    /// The classes for which some answer has changed.
    changed: Vec<ClassId>,
}

impl Watches {
    /// Returns the queues and the user that it watches for the class. The answers so far must be up to date.
    pub(super) fn add(&mut self, state: &State, class: ClassId, waiter: &Waiter) -> Vec<Limited> {
        let mut owners = Vec::new();
        for (owner, mut limit) in Limit::all_of(waiter, state) {
            limit.retest(state, owner);
            if follows_available(state, owner, &limit) {
                self.by_available.insert(waiter.leaf);
            }
            let watches = self.by_owner.entry(owner).or_default();
            match watches.iter_mut().find(|watch| watch.limit == limit) {
                Some(watch) => watch.classes.extend([class]),
                None => watches.push(Watch { limit, classes: [class].into() }),
            }
            owners.push(owner);
        }
        owners
    }

    pub(super) fn remove(&mut self, class: ClassId, owners: &[Limited]) {
        for owner in owners {
            let Some(watches) = self.by_owner.get_mut(owner) else { continue };
            watches.retain_mut(|watch| !(watch.classes.remove(&class) && watch.classes.is_empty()));
            if watches.is_empty() {
                self.by_owner.remove(owner);
            }
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.by_owner.is_empty()
    }

    /// Tests the limits of one queue or user again.
    pub(super) fn retest(&mut self, state: &State, owner: Limited) {
        let Some(watches) = self.by_owner.get_mut(&owner) else { return };
        if let (true, Limited::Queue(leaf)) = (retest(state, owner, watches, &mut self.changed), owner) {
            self.by_available.insert(leaf);
        }
    }

    /// For a tick, which may have moved any share.
    pub(super) fn retest_all(&mut self, state: &State) {
        for (&owner, watches) in &mut self.by_owner {
            if let (true, Limited::Queue(leaf)) = (retest(state, owner, watches, &mut self.changed), owner) {
                self.by_available.insert(leaf);
            }
        }
    }

    /// For a change in what the cluster has free.
    pub(super) fn retest_by_available(&mut self, state: &State) {
        self.by_available.retain(|&leaf| {
            let owner = Limited::Queue(leaf);
            self.by_owner.get_mut(&owner).is_some_and(|watches| retest(state, owner, watches, &mut self.changed))
        });
    }

    /// A class for which some answer has changed.
    pub(super) fn take_changed(&mut self) -> Option<ClassId> {
        self.changed.pop()
    }
}

/// Returns whether any of the answers can now change with what the cluster has free.
fn retest(state: &State, owner: Limited, watches: &mut [Watch], changed: &mut Vec<ClassId>) -> bool {
    for Watch { limit, classes } in &mut *watches {
        if limit.retest(state, owner) {
            changed.extend(&*classes);
        }
    }
    watches.iter().any(|watch| follows_available(state, owner, &watch.limit))
}

/// `maxAMShare` is a part of what is free in each resource of which the leaf has no share.
fn follows_available(state: &State, owner: Limited, limit: &Limit) -> bool {
    let (Limited::Queue(leaf), Limit::MasterShare { says, .. }) = (owner, limit) else { return false };
    let lacks_share = |resource| state.tree()[leaf].fair_share.get(resource) == 0;
    *says != MasterShare::Binds && (0..state.config.settings().resource_count()).any(lacks_share)
}
