//! Ordered sets that know nothing of YARN: one with subtree summaries, and [`Bits`].
//!
//! [`Tournament`] is a tournament tree in a flat array. The vertices at the bottom are the *slots*, one
//! for each member. Each other vertex holds the least key and the merged summary beneath it. A change of
//! key rewrites part of one path: there is nothing to rebalance, no pointer to chase and nothing to allocate.

mod bits;
mod walk;

pub(crate) use bits::Bits;
pub(crate) use walk::{Branch, Walk};

/// A totally ordered key that also says whose it is.
pub(crate) trait Key: Clone {
    /// The key of an empty slot, which every other precedes.
    const ABSENT: Self;

    fn precedes(&self, other: &Self) -> bool;
    /// Names the owner. No two keys in a set have the same item, and none has [`NO_ITEM`].
    fn item(&self) -> u32;

    #[inline]
    fn least(&self, other: &Self) -> Self {
        if other.precedes(self) { other.clone() } else { self.clone() }
    }
}

/// The item of [`Key::ABSENT`].
pub(crate) const NO_ITEM: u32 = u32::MAX;

/// What a subtree says about all its members, so that a search can rule them out together.
pub(crate) trait Summary: Copy + PartialEq {
    /// The summary of no members. Merging it with another gives that other.
    const EMPTY: Self;
    fn merge(self, other: Self) -> Self;
}

impl Summary for () {
    const EMPTY: Self = ();

    fn merge(self, (): Self) -> Self {}
}

/// The vertex at the top. Vertex `n` has the children `2n` and `2n + 1`.
pub(crate) const ROOT: u32 = 1;

/// Siblings are always read together, so they share a cache line.
#[derive(Clone, Debug)]
#[repr(align(64))]
struct Siblings<K>([K; 2]);

#[derive(Clone, Debug)]
pub(crate) struct Tournament<K, S = ()> {
    keys: Vec<Siblings<K>>,
    /// Kept apart from the keys, which change far more often.
    summaries: Vec<S>,
}

impl<K: Key, S: Summary> Default for Tournament<K, S> {
    fn default() -> Self {
        Self::with_slots(1)
    }
}

impl<K: Key, S: Summary> Tournament<K, S> {
    fn with_slots(slots: usize) -> Self {
        let slots = slots.next_power_of_two();
        Self { keys: vec![Siblings([K::ABSENT, K::ABSENT]); slots], summaries: vec![S::EMPTY; 2 * slots] }
    }

    /// A set with these entries in its first slots, in O(n).
    pub(crate) fn from_entries(entries: impl ExactSizeIterator<Item = (K, S)>) -> Self {
        let mut set = Self::with_slots(entries.len());
        for (vertex, (key, summary)) in (set.slots()..).zip(entries) {
            *set.key_mut(vertex) = key;
            set.summaries[vertex as usize] = summary;
        }
        set.replay_matches();
        set
    }

    #[inline]
    pub(crate) fn slots(&self) -> u32 {
        self.keys.len() as u32
    }

    /// The least key beneath a vertex, which is absent if there is none.
    #[inline]
    pub(crate) fn key(&self, vertex: u32) -> &K {
        &self.keys[vertex as usize / 2].0[vertex as usize % 2]
    }

    #[inline]
    pub(crate) fn summary(&self, vertex: u32) -> S {
        self.summaries[vertex as usize]
    }

    #[inline]
    pub(crate) fn key_of_slot(&self, slot: u32) -> &K {
        self.key(self.slots() + slot)
    }

    #[inline]
    pub(crate) fn summary_of_slot(&self, slot: u32) -> S {
        self.summary(self.slots() + slot)
    }

    /// Gives a slot its key, in O(log n). Returns whether the least key of all changed.
    #[inline]
    pub(crate) fn set_key(&mut self, slot: u32, key: K) -> bool {
        if slot >= self.slots() {
            self.grow_to_hold(slot);
        }
        let vertex = self.slots() + slot;
        let old = self.key(vertex);
        if key.precedes(old) {
            self.advance(vertex, key)
        } else {
            old.precedes(&key) && self.retreat(vertex, old.item(), key)
        }
    }

    /// A key that fell wins every match up to the first that it loses, whoever the opponents are.
    #[inline]
    fn advance(&mut self, vertex: u32, key: K) -> bool {
        let mut vertex = vertex as usize;
        while vertex >= ROOT as usize {
            let holder = &mut self.keys[vertex / 2].0[vertex % 2];
            if !key.precedes(holder) {
                return false;
            }
            holder.clone_from(&key);
            vertex /= 2;
        }
        true
    }

    /// A key that rose changes only the matches that its item had won.
    #[inline]
    fn retreat(&mut self, vertex: u32, item: u32, mut winner: K) -> bool {
        let mut vertex = vertex as usize;
        while vertex >= ROOT as usize {
            let Siblings(pair) = &mut self.keys[vertex / 2];
            if pair[vertex % 2].item() != item {
                return false;
            }
            pair[vertex % 2].clone_from(&winner);
            winner = winner.least(&pair[1 - vertex % 2]);
            vertex /= 2;
        }
        true
    }

    /// Gives a slot its summary, in O(log n).
    #[inline]
    pub(crate) fn set_summary(&mut self, slot: u32, mut summary: S) {
        if slot >= self.slots() {
            self.grow_to_hold(slot);
        }
        let mut vertex = (self.slots() + slot) as usize;
        while vertex >= ROOT as usize && self.summaries[vertex] != summary {
            self.summaries[vertex] = summary;
            summary = summary.merge(self.summaries[vertex ^ 1]);
            vertex /= 2;
        }
    }

    /// Gives every member a new key, in O(n).
    pub(crate) fn rekey(&mut self, key_of_item: impl Fn(u32) -> K) {
        for vertex in self.slots()..2 * self.slots() {
            let item = self.key(vertex).item();
            if item != NO_ITEM {
                *self.key_mut(vertex) = key_of_item(item);
            }
        }
        self.replay_matches();
    }

    /// Passes `found` the subtrees that lost to the winner of `vertex`, at most one for each level.
    /// Together they hold every other member beneath `vertex`. Those whose summaries `wanted` rejects
    /// are left out.
    #[inline]
    pub(crate) fn runners_up(&self, mut vertex: u32, wanted: impl Fn(S) -> bool, mut found: impl FnMut(&K, u32)) {
        let winner = self.key(vertex).item();
        while vertex < self.slots() && wanted(self.summary(vertex)) {
            vertex = 2 * vertex + u32::from(self.key(2 * vertex).item() != winner);
            let loser = self.key(vertex ^ 1);
            if loser.item() != NO_ITEM && wanted(self.summary(vertex ^ 1)) {
                found(loser, vertex ^ 1);
            }
        }
    }

    #[inline]
    fn key_mut(&mut self, vertex: u32) -> &mut K {
        &mut self.keys[vertex as usize / 2].0[vertex as usize % 2]
    }

    fn replay_matches(&mut self) {
        for vertex in (ROOT..self.slots()).rev() {
            *self.key_mut(vertex) = self.key(2 * vertex).least(self.key(2 * vertex + 1));
            self.summaries[vertex as usize] = self.summary(2 * vertex).merge(self.summary(2 * vertex + 1));
        }
    }

    #[cold]
    fn grow_to_hold(&mut self, slot: u32) {
        let entry = |at: u32| match at < self.slots() {
            true => (self.key_of_slot(at).clone(), self.summary_of_slot(at)),
            false => (K::ABSENT, S::EMPTY),
        };
        *self = Self::from_entries((0..slot + 1).map(entry));
    }
}

#[cfg(test)]
mod tests;
