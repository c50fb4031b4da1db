//! Things by their handles.

use std::hash::Hash;

use ahash::{AHashMap, AHashSet};

use super::Breach;

/// It remembers every handle, since none may be given out twice.
#[derive(Clone, Debug)]
pub(super) struct Table<K, V> {
    live: AHashMap<K, V>,
    seen: AHashSet<K>,
}

impl<K, V> Default for Table<K, V> {
    fn default() -> Self {
        Self { live: AHashMap::default(), seen: AHashSet::default() }
    }
}

impl<K: Copy + Eq + Hash, V> Table<K, V> {
    pub(super) fn insert(&mut self, handle: K, value: V) -> Result<(), Breach> {
        if !self.seen.insert(handle) {
            return Err(Breach::ReusedHandle);
        }
        self.live.insert(handle, value);
        Ok(())
    }

    pub(super) fn get(&self, handle: K) -> Option<&V> {
        self.live.get(&handle)
    }

    pub(super) fn get_mut(&mut self, handle: K) -> Option<&mut V> {
        self.live.get_mut(&handle)
    }

    pub(super) fn remove(&mut self, handle: K) -> Option<V> {
        self.live.remove(&handle)
    }
}
