//! A leaf's demand set: one tournament for each class of applications, and one over the classes.
//!
//! One tournament with summaries would not do. Where most members cannot use an offer and sort
//! first, nearly every subtree has a small key and a summary that passes, and the search enters them
//! all. Classed by signature, such members are passed over together, at a cost that depends on the
//! number of classes alone.

use ahash::AHashMap;

use super::filter::{ClassFilter, ClassView};
use super::rules::LeafRules;
use super::signature::{Selection, Signature};
use crate::demand::{Branch, NO_ITEM, ROOT, Summary, Tournament, Walk};
use crate::policy::key::{Narrow, SortKey, Wide};
use crate::queue::app::{AppSlot, FSAppAttempt, IndexPosition};
use crate::queue::summary::LeafSummary;

/// Up to this many classes, and slots in a class, are kept when empty, so that applications which
/// come and go allocate nothing.
const KEPT_WHEN_EMPTY: usize = 64;

#[derive(Clone, Debug)]
struct Class<K> {
    signature: Signature,
    /// The members that might reserve a node.
    reservers: Selection,
    /// Whether its first member is one of those, as its summary in `class_order` says.
    may_reserve: bool,
    /// The items are the members' slots in the leaf.
    members: Tournament<K>,
    free_slots: Vec<u32>,
    len: u32,
    /// Whether it is on the index's list `emptied`.
    is_in_emptied: bool,
    /// The scheduling opportunities counted for all its members at once.
    batched_opportunities: u64,
}

impl<K: SortKey> Class<K> {
    fn summary(&self) -> LeafSummary {
        if self.len == 0 { LeafSummary::EMPTY } else { self.signature.summary(self.may_reserve) }
    }

    /// Brings `may_reserve` up to date, and returns whether it changed.
    #[inline]
    fn test_first_member(&mut self, fair_share_key: &K) -> bool {
        let may_reserve = match self.reservers {
            Selection::BelowFairShare => self.members.key(ROOT).precedes(fair_share_key),
            reservers => reservers == Selection::All,
        };
        std::mem::replace(&mut self.may_reserve, may_reserve) != may_reserve
    }
}

#[derive(Clone, Debug)]
pub(super) struct AppIndex<K> {
    /// The classes, each under the key of its first member. The items are indexes into `classes`.
    class_order: Tournament<K, LeafSummary>,
    classes: Vec<Class<K>>,
    by_signature: AHashMap<Signature, u32>,
    /// Classes that have been empty, and may be reused for another signature if they still are.
    emptied: Vec<u32>,
    /// The *fair-share key*. Every member whose key does not precede it has at least its fair share.
    fair_share_key: K,
}

impl<K: SortKey> Default for AppIndex<K> {
    fn default() -> Self {
        Self {
            class_order: Tournament::default(),
            classes: Vec::new(),
            by_signature: AHashMap::default(),
            emptied: Vec::new(),
            fair_share_key: K::ABSENT,
        }
    }
}

impl<K: SortKey> AppIndex<K> {
    /// Brings one application's membership, class and key up to date, in O(log n).
    #[inline]
    pub(super) fn reindex(&mut self, app: &mut FSAppAttempt, slot: AppSlot, rules: &LeafRules) {
        let stays_in_class = app.is_in_demand_set()
            && app
                .position
                .is_some_and(|position| self.classes[position.class as usize].signature.describes(app, rules));
        if !stays_in_class {
            self.change_class(app, rules);
        }
        if let Some(position) = app.position {
            self.set_key(position, key_of(app, slot, rules));
        }
    }

    #[inline(never)]
    fn change_class(&mut self, app: &mut FSAppAttempt, rules: &LeafRules) {
        if let Some(position) = app.position.take() {
            self.leave(position);
        }
        if app.is_in_demand_set() {
            let position = self.enter(Signature::of(app, rules), rules);
            app.position = Some(position);
            app.batched_applied = self.batched_opportunities(position.class);
        }
    }

    #[inline]
    fn set_key(&mut self, position: IndexPosition, key: K) {
        let class = &mut self.classes[position.class as usize];
        let has_new_first = class.members.set_key(position.slot_in_class, key);
        if has_new_first {
            self.class_order.set_key(position.class, class_key(&class.members, position.class));
            if class.test_first_member(&self.fair_share_key) {
                self.store_summary(position.class);
            }
        }
    }

    #[inline(never)]
    fn store_summary(&mut self, class: u32) {
        self.class_order.set_summary(class, self.classes[class as usize].summary());
    }

    fn leave(&mut self, position: IndexPosition) {
        self.set_key(position, K::ABSENT);
        let class = &mut self.classes[position.class as usize];
        class.free_slots.push(position.slot_in_class);
        class.len -= 1;
        if class.len > 0 {
            return;
        }
        self.class_order.set_summary(position.class, LeafSummary::EMPTY);
        if class.free_slots.len() > KEPT_WHEN_EMPTY {
            (class.members, class.free_slots) = (Tournament::default(), Vec::new());
        }
        if !class.is_in_emptied {
            class.is_in_emptied = true;
            self.emptied.push(position.class);
        }
    }

    fn enter(&mut self, signature: Signature, rules: &LeafRules) -> IndexPosition {
        let number = match self.by_signature.get(&signature) {
            Some(&number) => number,
            None => self.create_class(signature, rules),
        };
        let class = &mut self.classes[number as usize];
        let slot_in_class = class.free_slots.pop().unwrap_or(class.len);
        class.len += 1;
        if class.len == 1 {
            self.store_summary(number);
        }
        IndexPosition { class: number, slot_in_class }
    }

    #[cold]
    fn create_class(&mut self, signature: Signature, rules: &LeafRules) -> u32 {
        let class = Class {
            reservers: signature.reservers(rules),
            may_reserve: false,
            signature: signature.clone(),
            members: Tournament::default(),
            free_slots: Vec::new(),
            len: 0,
            is_in_emptied: false,
            batched_opportunities: 0,
        };
        let number = match self.take_empty_class() {
            Some(number) => {
                let old = std::mem::replace(&mut self.classes[number as usize], class);
                self.by_signature.remove(&old.signature);
                number
            }
            None => {
                self.classes.push(class);
                self.classes.len() as u32 - 1
            }
        };
        self.by_signature.insert(signature, number);
        number
    }

    fn take_empty_class(&mut self) -> Option<u32> {
        if self.classes.len() < KEPT_WHEN_EMPTY {
            return None;
        }
        while let Some(number) = self.emptied.pop() {
            let class = &mut self.classes[number as usize];
            class.is_in_emptied = false;
            if class.len == 0 {
                return Some(number);
            }
        }
        None
    }

    /// Works out every key again after the cluster changed size, in O(n). Signatures do not change.
    pub(super) fn rekey(&mut self, apps: &[FSAppAttempt], rules: &LeafRules) {
        for class in &mut self.classes {
            class.members.rekey(|slot| key_of(&apps[slot as usize], slot, rules));
            class.reservers = class.signature.reservers(rules);
            class.test_first_member(&self.fair_share_key);
        }
        let classes = self.classes.iter().enumerate();
        self.class_order = Tournament::from_entries(
            classes.map(|(number, class)| (class_key(&class.members, number as u32), class.summary())),
        );
    }

    /// `load` is the usage over weight of an application at its fair share. `None` if it is unknown.
    /// It costs O(classes), empty ones included.
    pub(super) fn set_fair_share_load(&mut self, load: Option<f64>, rules: &LeafRules) {
        let new = load.map_or(K::ABSENT, |load| K::at_load(&rules.order, load));
        let old = std::mem::replace(&mut self.fair_share_key, new.clone());
        for number in 0..self.class_order.slots() {
            let first = self.class_order.key_of_slot(number);
            if first.precedes(&old) != first.precedes(&new) && self.classes[number as usize].test_first_member(&new) {
                self.store_summary(number);
            }
        }
    }

    #[inline]
    pub(super) fn batched_opportunities(&self, class: u32) -> u64 {
        self.classes[class as usize].batched_opportunities
    }

    pub(super) fn batch_opportunity(&mut self, class: u32) {
        self.classes[class as usize].batched_opportunities += 1;
    }

    /// Of all the members together.
    #[inline]
    pub(super) fn summary(&self) -> LeafSummary {
        self.class_order.summary(ROOT)
    }

    /// The next member, in policy order, that the filter selects.
    ///
    /// This merges the classes best first, over *branches*: subtrees of `class_order`, or of one
    /// class's `members`.
    ///
    /// **Invariant.** Between calls, each selected member that has not been yielded lies in exactly one
    /// branch: one in `progress.walk`, or one of the two in `progress.unopened`, whose winners have been
    /// taken. A branch's key is the least key in it, and a class's key is that of its first member. So
    /// once the unopened branches are opened, the least branch of the walk leads to the next member.
    ///
    /// **Example.** Class A has the keys 1 and 5, and class B has 3. The first call yields 1, and leaves
    /// `class_order` and A unopened. The second opens both, which queues B at 3 and the rest of A at 5, and
    /// yields 3. The third finds nothing more in B, and yields 5.
    ///
    /// **Cost.** A branch is opened only when a further member is asked for. So the first member costs
    /// O(1) if the first class is selected, and each later member or rejected class O(log n), amortised.
    #[inline]
    pub(super) fn next(&self, progress: &mut Progress<K>, filter: &impl ClassFilter) -> Option<AppSlot> {
        loop {
            let branch = self.least_branch(progress, filter)?;
            // A branch of `class_order` stands for its winning class, which is entered at the root.
            let (number, selection, vertex) = match branch.set {
                WhichTournament::OfClass(number, selection) => (number, selection, branch.vertex),
                WhichTournament::ClassOrder => {
                    progress.unopened.of_class_order = Some(branch);
                    let number = self.class_order.key(branch.vertex).item();
                    // Only the root of an empty index has no winner.
                    let &Class { ref signature, reservers, .. } = self.classes.get(number as usize)?;
                    (number, filter.select(&ClassView { number, signature, reservers }), ROOT)
                }
            };
            // If the branch's least key is not selected then no other is, and the branch is dropped.
            let key = self.classes[number as usize].members.key(vertex);
            if selection == Selection::All
                || selection == Selection::BelowFairShare && key.precedes(&self.fair_share_key)
            {
                progress.unopened.of_class = Some(Branch { set: WhichTournament::OfClass(number, selection), vertex });
                return Some(key.item());
            }
        }
    }

    #[inline]
    fn least_branch(&self, progress: &mut Progress<K>, filter: &impl ClassFilter) -> Option<Branch<WhichTournament>> {
        if progress.is_at_start {
            progress.is_at_start = false;
            progress.walk.clear();
            return Some(Branch { set: WhichTournament::ClassOrder, vertex: ROOT });
        }
        self.open_branches(progress, filter);
        progress.walk.pop()
    }

    fn open_branches(&self, progress: &mut Progress<K>, filter: &impl ClassFilter) {
        let Unopened { of_class_order, of_class } = std::mem::take(&mut progress.unopened);
        for branch in [of_class_order, of_class].into_iter().flatten() {
            match branch.set {
                WhichTournament::ClassOrder => {
                    progress.walk.open(&self.class_order, branch, |summary| filter.may_select(summary));
                }
                WhichTournament::OfClass(number, _) => {
                    progress.walk.open(&self.classes[number as usize].members, branch, |()| true);
                }
            }
        }
    }
}

#[inline]
fn key_of<K: SortKey>(app: &FSAppAttempt, slot: AppSlot, rules: &LeafRules) -> K {
    K::of_app(&rules.order, &app.contender(&rules.cluster), app.tie, slot)
}

#[inline]
fn class_key<K: SortKey>(members: &Tournament<K>, class: u32) -> K {
    let first = members.key(ROOT);
    if first.item() == NO_ITEM { K::ABSENT } else { first.with_item(class) }
}

/// Which tournament a branch is in.
#[derive(Clone, Copy, Debug)]
enum WhichTournament {
    ClassOrder,
    /// That of this class, with what the filter said of the class.
    OfClass(u32, Selection),
}

/// The branches whose winners were taken last, and whose other members are not yet queued.
#[derive(Clone, Debug, Default)]
struct Unopened {
    of_class_order: Option<Branch<WhichTournament>>,
    of_class: Option<Branch<WhichTournament>>,
}

/// How far a walk over one index has come.
#[derive(Clone, Debug)]
pub(super) struct Progress<K> {
    is_at_start: bool,
    unopened: Unopened,
    walk: Walk<K, WhichTournament>,
}

impl<K: SortKey> Default for Progress<K> {
    fn default() -> Self {
        Self { is_at_start: true, unopened: Unopened::default(), walk: Walk::default() }
    }
}

/// Reusable space for walking any leaf.
#[derive(Clone, Debug, Default)]
pub(crate) struct Cursor {
    pub(super) narrow: Progress<Narrow>,
    pub(super) wide: Progress<Wide>,
}

impl Cursor {
    #[inline]
    pub(super) fn rewind(&mut self) {
        (self.narrow.is_at_start, self.narrow.unopened) = (true, Unopened::default());
        (self.wide.is_at_start, self.wide.unopened) = (true, Unopened::default());
    }
}

#[cfg(test)]
mod tests;
