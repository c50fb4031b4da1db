//! Takes the members of one or several sets in order, without disturbing them.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use super::{Key, NO_ITEM, ROOT, Summary, Tournament};

/// A subtree that a walk has still to enter.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Branch<T> {
    /// Which set it is in, when one walk covers several.
    pub(crate) set: T,
    pub(crate) vertex: u32,
}

/// A best-first search. The subtrees beside a member's path are queued only when the next member
/// is asked for, so the first costs O(1) and each later one O(log n), amortised.
/// Its space is kept from one walk to the next.
#[derive(Clone, Debug)]
pub(crate) struct Walk<K, T = ()> {
    frontier: BinaryHeap<Queued<K, T>>,
}

impl<K: Key, T: Copy> Default for Walk<K, T> {
    fn default() -> Self {
        Self { frontier: BinaryHeap::new() }
    }
}

impl<K: Key, T: Copy> Walk<K, T> {
    #[inline]
    pub(crate) fn clear(&mut self) {
        self.frontier.clear();
    }

    /// Queues the rest of a branch whose winner has been taken, less the subtrees that `wanted` rejects.
    #[inline]
    pub(crate) fn open<S: Summary>(&mut self, set: &Tournament<K, S>, branch: Branch<T>, wanted: impl Fn(S) -> bool) {
        set.runners_up(branch.vertex, wanted, |key, vertex| {
            self.frontier.push(Queued { key: key.clone(), branch: Branch { set: branch.set, vertex } });
        });
    }

    /// The queued branch that holds the least key.
    #[inline]
    pub(crate) fn pop(&mut self) -> Option<Branch<T>> {
        self.frontier.pop().map(|queued| queued.branch)
    }
}

impl<K: Key> Walk<K> {
    /// Offers `try_slot` the members whose summaries are wanted, in order, until it returns something.
    /// Each member's item must be its slot.
    #[inline]
    pub(crate) fn find<S: Summary, R>(
        &mut self,
        set: &Tournament<K, S>,
        wanted: impl Fn(S) -> bool,
        mut try_slot: impl FnMut(u32) -> Option<R>,
    ) -> Option<R> {
        self.clear();
        let mut branch = Branch { set: (), vertex: ROOT };
        loop {
            let slot = set.key(branch.vertex).item();
            if slot != NO_ITEM
                && wanted(set.summary_of_slot(slot))
                && let Some(found) = try_slot(slot)
            {
                return Some(found);
            }
            self.open(set, branch, &wanted);
            branch = self.pop()?;
        }
    }
}

#[derive(Clone, Debug)]
struct Queued<K, T> {
    key: K,
    branch: Branch<T>,
}

/// Reversed, because a `BinaryHeap` yields its greatest. Queued keys are never equal.
impl<K: Key, T> Ord for Queued<K, T> {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        if self.key.precedes(&other.key) { Ordering::Greater } else { Ordering::Less }
    }
}

impl<K: Key, T> PartialOrd for Queued<K, T> {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<K: Key, T> PartialEq for Queued<K, T> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl<K: Key, T> Eq for Queued<K, T> {}
