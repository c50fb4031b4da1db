//! Who gets a node, under `fair`, where all leaves are children of the root with weight 1, each
//! application has one request, and nothing is reserved. It shares no code with the scheduler.

use std::collections::{BTreeMap, BTreeSet};

/// Memory and vcores.
pub type Size = (i64, i64);

/// The fields are in the order in which `fair` compares applications.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct App {
    pub memory_used: i64,
    pub start_time: u64,
    /// All have the same number of digits, so that they sort as their text does.
    pub number: u32,
    pub leaf: usize,
    pub size: Size,
    pub pending: u32,
}

#[derive(Clone, Default)]
struct Leaf {
    memory_used: i64,
    asking: BTreeSet<App>,
}

pub struct SortedSets {
    /// In the order of their names.
    leaves: Vec<Leaf>,
    /// The leaves in which an application asks, by memory used.
    asking: BTreeSet<(i64, usize)>,
    /// How many applications ask for each size.
    sizes: BTreeMap<Size, usize>,
}

impl SortedSets {
    pub fn new(leaves: usize) -> Self {
        Self { leaves: vec![Leaf::default(); leaves], asking: BTreeSet::new(), sizes: BTreeMap::new() }
    }

    pub fn insert(&mut self, app: App) {
        self.change_leaf(app.leaf, |leaf| {
            leaf.memory_used += app.memory_used;
            leaf.asking.extend((app.pending > 0).then_some(app));
        });
        if app.pending > 0 {
            *self.sizes.entry(app.size).or_default() += 1;
        }
    }

    pub fn remove(&mut self, app: App) {
        self.change_leaf(app.leaf, |leaf| {
            leaf.memory_used -= app.memory_used;
            leaf.asking.remove(&app);
        });
        if app.pending > 0
            && let Some(count @ 2..) = self.sizes.remove(&app.size)
        {
            self.sizes.insert(app.size, count - 1);
        }
    }

    fn change_leaf(&mut self, index: usize, change: impl FnOnce(&mut Leaf)) {
        let leaf = &mut self.leaves[index];
        self.asking.remove(&(leaf.memory_used, index));
        change(leaf);
        if !leaf.asking.is_empty() {
            self.asking.insert((leaf.memory_used, index));
        }
    }

    /// The first application in order whose container fits.
    pub fn first_that_fits(&self, free: Size) -> Option<App> {
        let fits = |size: Size| size.0 <= free.0 && size.1 <= free.1;
        // A full node would otherwise cost a pass over every application.
        self.sizes.range(..=free).find(|&(&size, _)| fits(size))?;
        self.asking.iter().flat_map(|&(_, leaf)| &self.leaves[leaf].asking).find(|app| fits(app.size)).copied()
    }

    /// The least memory and the fewest vcores that are asked for.
    pub fn smallest_size(&self) -> Option<Size> {
        self.sizes.keys().copied().reduce(|least, size| (least.0.min(size.0), least.1.min(size.1)))
    }
}
