//! A leaf's demand set: one tournament for each class of applications, and one over the classes.
//!
//! One tournament with summaries would not do. Where most members cannot use an offer and sort
//! first, nearly every subtree has a small key and a hopeful summary, and the search enters them
//! all. Filed by shape, such members are passed over together, at a cost that depends on the
//! number of classes alone.

use ahash::AHashMap;

use super::app::{FSAppAttempt, Filing, Slot};
use super::leaf::LeafRules;
use super::need::Wants;
use super::shape::Shape;
use super::sieve::{ClassView, Sieve, Take};
use crate::demand::{Branch, DemandSet, NO_ITEM, ROOT, Summary, Walk};
use crate::policy::key::{Narrow, SortKey, Wide};

/// Up to this many classes, and slots in a class, are kept when empty, so that applications which
/// come and go allocate nothing.
const KEPT_WHEN_EMPTY: usize = 64;

#[derive(Clone, Debug)]
struct Class<K> {
    shape: Shape,
    wants: Wants,
    /// Items are application slots.
    members: DemandSet<K>,
    free_positions: Vec<u32>,
    size: u32,
    is_in_emptied: bool,
    /// The offers counted for all its members at once.
    offers: u64,
}

#[derive(Clone, Debug)]
pub(super) struct AppIndex<K> {
    /// Each class under its first member's key. Items are class numbers.
    leaders: DemandSet<K, Wants>,
    classes: Vec<Class<K>>,
    by_shape: AHashMap<Shape, u32>,
    /// Classes that have been empty, and may be given to another shape if they still are.
    emptied: Vec<u32>,
    /// No member at or after this key is under the leaf's common share.
    cutoff: K,
}

impl<K: SortKey> Default for AppIndex<K> {
    fn default() -> Self {
        Self {
            leaders: DemandSet::default(),
            classes: Vec::new(),
            by_shape: AHashMap::default(),
            emptied: Vec::new(),
            cutoff: K::LAST,
        }
    }
}

impl<K: SortKey> AppIndex<K> {
    /// Brings one application's membership, class and key up to date, in O(log n).
    #[inline]
    pub(super) fn refile(&mut self, app: &mut FSAppAttempt, slot: Slot, rules: &LeafRules) {
        let is_member = app.has_demand();
        let stays = |filing: Filing| is_member && self.classes[filing.class as usize].shape.describes(app, rules);
        if !app.filing.is_some_and(stays) {
            self.change_class(app, rules);
        }
        if let Some(filing) = app.filing {
            self.set_key(filing, key_of(app, slot, rules));
        }
    }

    #[inline(never)]
    fn change_class(&mut self, app: &mut FSAppAttempt, rules: &LeafRules) {
        if let Some(filing) = app.filing.take() {
            self.leave(filing);
        }
        if app.has_demand() {
            let filing = self.enter(Shape::of(app, rules), rules);
            (app.filing, app.offers_seen) = (Some(filing), self.offers(filing.class));
        }
    }

    #[inline]
    fn set_key(&mut self, Filing { class, position }: Filing, key: K) {
        let members = &mut self.classes[class as usize].members;
        if members.set_key(position, key) {
            self.leaders.set_key(class, leader_key(members, class));
        }
    }

    fn leave(&mut self, filing: Filing) {
        self.set_key(filing, K::LAST);
        let class = &mut self.classes[filing.class as usize];
        class.free_positions.push(filing.position);
        class.size -= 1;
        if class.size == 0 {
            self.leaders.set_summary(filing.class, Wants::EMPTY);
            if class.free_positions.len() > KEPT_WHEN_EMPTY {
                (class.members, class.free_positions) = (DemandSet::default(), Vec::new());
            }
            if !std::mem::replace(&mut class.is_in_emptied, true) {
                self.emptied.push(filing.class);
            }
        }
    }

    fn enter(&mut self, shape: Shape, rules: &LeafRules) -> Filing {
        let number = self.by_shape.get(&shape).copied().unwrap_or_else(|| self.found_class(shape, rules));
        let class = &mut self.classes[number as usize];
        let position = class.free_positions.pop().unwrap_or(class.size);
        class.size += 1;
        self.leaders.set_summary(number, class.wants);
        Filing { class: number, position }
    }

    #[cold]
    fn found_class(&mut self, shape: Shape, rules: &LeafRules) -> u32 {
        let class = Class {
            wants: shape.wants(rules),
            shape: shape.clone(),
            members: DemandSet::default(),
            free_positions: Vec::new(),
            size: 0,
            is_in_emptied: false,
            offers: 0,
        };
        let number = match self.spare_class() {
            Some(number) => {
                self.by_shape.remove(&std::mem::replace(&mut self.classes[number as usize], class).shape);
                number
            }
            None => {
                self.classes.push(class);
                self.classes.len() as u32 - 1
            }
        };
        self.by_shape.insert(shape, number);
        number
    }

    fn spare_class(&mut self) -> Option<u32> {
        while self.classes.len() >= KEPT_WHEN_EMPTY {
            let number = self.emptied.pop()?;
            let class = &mut self.classes[number as usize];
            class.is_in_emptied = false;
            if class.size == 0 {
                return Some(number);
            }
        }
        None
    }

    /// Works out every key again after the cluster changed size, in O(n). Shapes do not change.
    pub(super) fn rekey(&mut self, apps: &[FSAppAttempt], rules: &LeafRules) {
        self.leaders = DemandSet::from_entries(self.classes.iter_mut().enumerate().map(|(number, class)| {
            class.members.rekey(|slot| key_of(&apps[slot as usize], slot, rules));
            class.wants = class.shape.wants(rules);
            (leader_key(&class.members, number as u32), if class.size == 0 { Wants::EMPTY } else { class.wants })
        }));
    }

    /// `load` is a usage over weight from which nobody is under the common share, if one is known.
    pub(super) fn set_cutoff(&mut self, load: Option<f64>, rules: &LeafRules) {
        self.cutoff = load.map_or(K::LAST, |load| K::at_load(&rules.order, load));
    }

    #[inline]
    pub(super) fn offers(&self, class: u32) -> u64 {
        self.classes[class as usize].offers
    }

    pub(super) fn count_offer(&mut self, class: u32) {
        self.classes[class as usize].offers += 1;
    }

    /// What all members together want.
    #[inline]
    pub(super) fn wants(&self) -> Wants {
        let mut wants = self.leaders.summary(ROOT);
        wants.reserves_if_behind &= self.leaders.key(ROOT).is_before(&self.cutoff);
        wants
    }

    /// The next member in policy order that the sieve takes.
    #[inline]
    pub(super) fn next(&self, progress: &mut Progress<K>, sieve: &impl Sieve) -> Option<Slot> {
        loop {
            let branch = if std::mem::take(&mut progress.is_at_start) {
                progress.walk.clear();
                Branch { set: Within::Leaders, node: ROOT }
            } else {
                self.next_branch(progress, sieve)?
            };
            let (number, take, node) = match branch.set {
                Within::Class(number, take) => (number, take, branch.node),
                Within::Leaders => {
                    progress.unopened[0] = Some(branch);
                    let number = self.leaders.key(branch.node).owner();
                    let Class { shape, wants, .. } = self.classes.get(number as usize)?;
                    (number, sieve.take(&ClassView { number, shape, wants: *wants }), ROOT)
                }
            };
            let key = self.classes[number as usize].members.key(node);
            if take == Take::All || take == Take::Behind && key.is_before(&self.cutoff) {
                progress.unopened[1] = Some(Branch { set: Within::Class(number, take), node });
                return Some(key.owner());
            }
        }
    }

    fn next_branch(&self, progress: &mut Progress<K>, sieve: &impl Sieve) -> Option<Branch<Within>> {
        for branch in progress.unopened.iter_mut().filter_map(Option::take) {
            match branch.set {
                Within::Leaders => progress.walk.open(&self.leaders, branch, |wants| sieve.may_take(wants)),
                Within::Class(number, _) => {
                    progress.walk.open(&self.classes[number as usize].members, branch, |()| true)
                }
            }
        }
        progress.walk.pop()
    }
}

#[inline]
fn key_of<K: SortKey>(app: &FSAppAttempt, slot: Slot, rules: &LeafRules) -> K {
    K::of_app(&rules.order, &app.contender(&rules.order.cluster), app.tie, slot)
}

#[inline]
fn leader_key<K: SortKey>(members: &DemandSet<K>, class: u32) -> K {
    let first = members.key(ROOT);
    if first.owner() == NO_ITEM { K::LAST } else { first.with_owner(class) }
}

#[derive(Clone, Copy, Debug)]
enum Within {
    Leaders,
    Class(u32, Take),
}

/// How far a walk over one index has come.
#[derive(Clone, Debug)]
pub(super) struct Progress<K> {
    is_at_start: bool,
    /// The branches whose winners were taken last: among the leaders, and within a class.
    unopened: [Option<Branch<Within>>; 2],
    walk: Walk<K, Within>,
}

impl<K: SortKey> Default for Progress<K> {
    fn default() -> Self {
        Self { is_at_start: true, unopened: [None; 2], walk: Walk::default() }
    }
}

/// Reusable space for walking any leaf. The leaf must not change during a walk.
#[derive(Clone, Debug, Default)]
pub(crate) struct Cursor {
    pub(super) narrow: Progress<Narrow>,
    pub(super) wide: Progress<Wide>,
}

impl Cursor {
    #[inline]
    pub(super) fn rewind(&mut self) {
        (self.narrow.is_at_start, self.narrow.unopened) = (true, [None; 2]);
        (self.wide.is_at_start, self.wide.unopened) = (true, [None; 2]);
    }
}

#[cfg(test)]
mod tests;
