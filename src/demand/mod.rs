//! Ordered sets that know nothing of YARN: one with subtree summaries, and [`Bits`].
//!
//! [`Tournament`] is a tournament tree in a flat array. The vertices at the bottom are the *slots*, one
//! for each member. Each other vertex holds the slot of the least key beneath it, and the merged summary.
//! A change of key rewrites part of one path: there is nothing to rebalance and nothing to allocate.

mod bits;
mod walk;

use std::hint::select_unpredictable;

pub(crate) use bits::Bits;
pub(crate) use walk::{Branch, Walk};

/// A totally ordered key that also says whose it is.
pub(crate) trait Key: Clone + Send {
    /// The key of an empty slot, which every other precedes.
    const ABSENT: Self;

    fn precedes(&self, other: &Self) -> bool;
    /// Names the owner. No two keys in a set have the same item, and none has [`NO_ITEM`].
    fn item(&self) -> u32;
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

#[derive(Clone, Debug)]
pub(crate) struct Tournament<K, S = ()> {
    /// By slot.
    keys: Vec<K>,
    /// By vertex: the slot of the least key beneath it.
    winners: Vec<u32>,
    /// By vertex.
    summaries: Vec<S>,
}

impl<K: Key, S: Summary> Default for Tournament<K, S> {
    fn default() -> Self {
        Self::from_entries(std::iter::empty())
    }
}

impl<K: Key, S: Summary> Tournament<K, S> {
    /// A set with these entries in its first slots, in O(n).
    pub(crate) fn from_entries(entries: impl ExactSizeIterator<Item = (K, S)>) -> Self {
        let slots = entries.len().next_power_of_two();
        let mut set = Self {
            keys: vec![K::ABSENT; slots],
            winners: std::iter::repeat_n(0, slots).chain(0..slots as u32).collect(),
            summaries: vec![S::EMPTY; 2 * slots],
        };
        for (slot, (key, summary)) in entries.enumerate() {
            (set.keys[slot], set.summaries[slots + slot]) = (key, summary);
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
        self.key_of_slot(self.winners[vertex as usize])
    }

    #[inline]
    pub(crate) fn summary(&self, vertex: u32) -> S {
        self.summaries[vertex as usize]
    }

    #[inline]
    pub(crate) fn key_of_slot(&self, slot: u32) -> &K {
        &self.keys[slot as usize]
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
        let stored = &mut self.keys[slot as usize];
        let has_fallen = key.precedes(stored);
        if !has_fallen && !stored.precedes(&key) {
            return false;
        }
        *stored = key;
        if has_fallen { self.advance(slot) } else { self.retreat(slot) }
    }

    /// A key that fell wins every match up to the first that it loses, whoever the opponents are.
    #[inline]
    fn advance(&mut self, slot: u32) -> bool {
        let (keys, winners) = (self.keys.as_slice(), self.winners.as_mut_slice());
        let beats = |holder: u32| !keys[holder as usize].precedes(&keys[slot as usize]);
        // A key that beats the first beats them all, and no other need be read.
        let is_first = beats(winners[ROOT as usize]);
        let mut vertex = (keys.len() + slot as usize) / 2;
        while vertex >= ROOT as usize && (is_first || beats(winners[vertex])) {
            winners[vertex] = slot;
            vertex /= 2;
        }
        is_first
    }

    /// A key that rose changes only the matches that it had won.
    #[inline]
    fn retreat(&mut self, slot: u32) -> bool {
        let (keys, winners) = (self.keys.as_slice(), self.winners.as_mut_slice());
        let (mut vertex, mut winner) = (keys.len() + slot as usize, slot);
        while vertex > ROOT as usize {
            let opponent = winners[vertex ^ 1];
            vertex /= 2;
            if winners[vertex] != slot {
                return false;
            }
            winner = play(keys, winner, opponent);
            winners[vertex] = winner;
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
    pub(crate) fn rekey(&mut self, key_of_item: impl Fn(u32) -> K + Sync) {
        let rekey_all = |keys: &mut [K]| {
            for key in keys.iter_mut().filter(|key| key.item() != NO_ITEM) {
                *key = key_of_item(key.item());
            }
        };
        // A set of one chunk stays on this thread.
        #[cfg(feature = "rayon")]
        {
            use rayon::prelude::*;
            self.keys.par_chunks_mut(1 << 13).for_each(rekey_all);
        }
        #[cfg(not(feature = "rayon"))]
        rekey_all(&mut self.keys);
        self.replay_matches();
    }

    /// Passes `found` the subtrees that lost to the winner of `vertex`, at most one for each level.
    /// Together they hold every other member beneath `vertex`. Those whose summaries `wanted` rejects
    /// are left out.
    #[inline]
    pub(crate) fn runners_up(&self, mut vertex: u32, wanted: impl Fn(S) -> bool, mut found: impl FnMut(&K, u32)) {
        let winner = self.winners[vertex as usize];
        while vertex < self.slots() && wanted(self.summary(vertex)) {
            vertex = 2 * vertex + u32::from(self.winners[2 * vertex as usize] != winner);
            let loser = self.key(vertex ^ 1);
            if loser.item() != NO_ITEM && wanted(self.summary(vertex ^ 1)) {
                found(loser, vertex ^ 1);
            }
        }
    }

    fn replay_matches(&mut self) {
        for vertex in (ROOT as usize..self.keys.len()).rev() {
            self.winners[vertex] = play(&self.keys, self.winners[2 * vertex], self.winners[2 * vertex + 1]);
            self.summaries[vertex] = self.summaries[2 * vertex].merge(self.summaries[2 * vertex + 1]);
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

/// Whichever of two slots has the lesser key.
#[inline]
fn play<K: Key>(keys: &[K], one: u32, other: u32) -> u32 {
    select_unpredictable(keys[other as usize].precedes(&keys[one as usize]), other, one)
}

#[cfg(test)]
mod tests;
