//! A runnable application's place in line, at each level of the tree.

use std::hash::Hash;

use ahash::AHashMap;

use super::limits::is_rival;
use super::result::Place;
use crate::model::QueueId;
use crate::queue::{AppLocation, AppSlot, Kind, Orders};
use crate::scheduler::FairScheduler;
use crate::scheduler::state::State;

/// One queue's members. Only rivals count: those that ask, and that no hard limit holds.
#[derive(Debug)]
struct Line<T> {
    /// For each member, the rivals before it, and whether it is one.
    members: AHashMap<T, (usize, bool)>,
    rivals: usize,
}

impl<T: Copy + Eq + Hash> Line<T> {
    fn new(in_order: Vec<T>, mut is_rival: impl FnMut(T) -> bool) -> Self {
        let mut line = Self { members: AHashMap::with_capacity(in_order.len()), rivals: 0 };
        for member in in_order {
            let is_rival = is_rival(member);
            line.members.insert(member, (line.rivals, is_rival));
            line.rivals += usize::from(is_rival);
        }
        line
    }

    fn place(&self, member: T, queue: &str) -> Option<Place> {
        let &(ahead, is_rival) = self.members.get(&member)?;
        Some(Place { queue: queue.to_owned(), ahead, of: self.rivals + usize::from(!is_rival) })
    }
}

#[derive(Debug, Default)]
pub(super) struct Lines {
    of_leaves: AHashMap<QueueId, Line<AppSlot>>,
    of_parents: AHashMap<QueueId, Line<QueueId>>,
}

impl Lines {
    /// From the leaf up. Empty if the application is not in its leaf's demand set.
    pub(super) fn places(&mut self, yarn: &FairScheduler, orders: Orders<'_>, location: AppLocation) -> Vec<Place> {
        let (state, queue) = (&yarn.state, location.queue);
        let line = self.of_leaves.entry(queue).or_insert_with(|| {
            Line::new(yarn.engine.apps_with_demand(state, orders, queue), |slot| {
                is_rival(state, AppLocation { queue, slot })
            })
        });
        let Some(in_leaf) = line.place(location.slot, &state.tree()[queue].name) else { return Vec::new() };
        let steps = state.tree().ancestors(queue).zip(state.tree().ancestors(queue).skip(1));
        let above = steps.filter_map(|((child, _), (id, above))| {
            let Kind::Parent(parent) = &above.kind else { return None };
            let line = self
                .of_parents
                .entry(id)
                .or_insert_with(|| Line::new(orders.sorted_children(parent), |child| has_rival(state, child)));
            line.place(child, &above.name)
        });
        [in_leaf].into_iter().chain(above).collect()
    }
}

fn has_rival(state: &State, id: QueueId) -> bool {
    state.tree()[id].runnable > 0
        && match state.tree()[id].leaf() {
            Some(leaf) => leaf.apps().any(|(slot, _)| is_rival(state, AppLocation { queue: id, slot })),
            None => state.tree()[id].children().iter().any(|&child| has_rival(state, child)),
        }
}
