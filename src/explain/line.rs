//! A runnable application's place in line, at each level of the tree.

use std::hash::Hash;

use ahash::AHashMap;

use super::limits::line_of;
use super::result::Place;
use crate::model::QueueId;
use crate::queue::{AppLocation, AppSlot, Kind, Orders};
use crate::scheduler::FairScheduler;
use crate::scheduler::cause::WaitCause;
use crate::scheduler::state::State;

/// The limit that holds all who count in a line, or `None` for the line of those that no limit holds.
type HeldBy = Option<WaitCause>;

/// One queue's members, of which only some count.
#[derive(Debug)]
struct Line<T> {
    /// For each member, those that count before it, and whether it does.
    members: AHashMap<T, (usize, bool)>,
    length: usize,
}

impl<T: Copy + Eq + Hash> Line<T> {
    fn new(in_order: Vec<T>, mut counts: impl FnMut(T) -> bool) -> Self {
        let mut line = Self { members: AHashMap::with_capacity(in_order.len()), length: 0 };
        for member in in_order {
            let counts = counts(member);
            line.members.insert(member, (line.length, counts));
            line.length += usize::from(counts);
        }
        line
    }

    fn place(&self, member: T, queue: &str) -> Option<Place> {
        let &(ahead, counts) = self.members.get(&member)?;
        Some(Place { queue: queue.to_owned(), ahead, of: self.length + usize::from(!counts), user: None })
    }
}

#[derive(Debug, Default)]
pub(super) struct Lines {
    of_leaves: AHashMap<(QueueId, HeldBy), Line<AppSlot>>,
    of_parents: AHashMap<(QueueId, HeldBy), Line<QueueId>>,
}

impl Lines {
    /// From the leaf up. Empty if the application is not in its leaf's demand set.
    pub(super) fn places(&mut self, yarn: &FairScheduler, orders: Orders<'_>, location: AppLocation) -> Vec<Place> {
        let (state, queue) = (&yarn.state, location.queue);
        let mut held_by = line_of(state, location).flatten();
        let line = self.of_leaves.entry((queue, held_by)).or_insert_with(|| {
            Line::new(yarn.engine.apps_with_demand(state, orders, queue), |slot| {
                line_of(state, AppLocation { queue, slot }) == Some(held_by)
            })
        });
        let Some(in_leaf) = line.place(location.slot, &state.tree()[queue].name) else { return Vec::new() };
        let steps = state.tree().ancestors(queue).zip(state.tree().ancestors(queue).skip(1));
        let above = steps.filter_map(|((child, _), (id, above))| {
            let Kind::Parent(parent) = &above.kind else { return None };
            // Above the queue that sets the limit, it holds nobody else.
            held_by = held_by.filter(|limit| limit.queue != Some(child));
            let line = self.of_parents.entry((id, held_by)).or_insert_with(|| {
                Line::new(orders.sorted_children(parent), |child| has_one_in_line(state, child, held_by))
            });
            line.place(child, &above.name)
        });
        [in_leaf].into_iter().chain(above).collect()
    }
}

fn has_one_in_line(state: &State, id: QueueId, held_by: HeldBy) -> bool {
    state.tree()[id].runnable > 0
        && match state.tree()[id].leaf() {
            Some(leaf) => leaf.apps().any(|(slot, _)| line_of(state, AppLocation { queue: id, slot }) == Some(held_by)),
            None => state.tree()[id].children().iter().any(|&child| has_one_in_line(state, child, held_by)),
        }
}
