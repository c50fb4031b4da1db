//! The engine that reads the maintained orders, and passes over whatever an offer cannot change.

mod cannot_spare;
mod descent;
mod dirty_leaves;
mod victim_nodes;

use descent::Descent;
use dirty_leaves::DirtyLeaves;
use victim_nodes::VictimNodes;

use super::decision::{Decision, Opportunity};
use super::engine::{Appetite, EngineImpl};
use super::ledger::Node;
use super::preemption;
use super::shares::{Shares, StoredShares};
use super::state::State;
use super::visit::Headroom;
use crate::model::{Millis, QueueId, Resources};
use crate::queue::{AllApps, AppLocation, AppSlot, ChildWalk, Cursor, MemoryVcores, Orders, QueueTree};

/// The indexes themselves are in the queues. Apart from the first two fields, this is only reusable space.
#[derive(Clone, Debug, Default)]
pub(super) struct Indexed {
    dirty_leaves: DirtyLeaves,
    victim_nodes: VictimNodes,
    cursor: Cursor,
    /// One for each level of the tree.
    walks: Vec<ChildWalk>,
    batched: Vec<u32>,
    updated: Vec<QueueId>,
}

impl Shares for Indexed {
    fn share(&self, tree: &QueueTree, location: AppLocation) -> Resources {
        StoredShares.share(tree, location)
    }
}

impl EngineImpl for Indexed {
    fn fork(&self) -> Box<dyn EngineImpl> {
        Box::new(self.clone())
    }

    fn choose(
        &mut self,
        state: &State,
        orders: Orders<'_>,
        node: &Node,
        available: &Resources,
        opportunities: &mut Vec<Opportunity>,
    ) -> Option<Decision> {
        let Self { cursor, walks, batched, .. } = self;
        if walks.len() < state.tree().depth() {
            walks.resize_with(state.tree().depth(), ChildWalk::default);
        }
        let mut descent = Descent { state, orders, node, available, opportunities, cursor, batched };
        descent.enter(state.tree().root(), &node.capacity, walks)
    }

    fn headroom(&self, state: &State, location: AppLocation, available: &Resources) -> Headroom {
        Headroom::of(state.tree(), location, available)
    }

    fn appetite(&self, state: &State, orders: Orders<'_>) -> Appetite {
        let summary = orders.summary(&state.tree()[state.tree().root()]);
        let requests = summary.unblocked(MemoryVcores::of(&state.ledger.available()));
        if requests.is_empty() {
            Appetite::Nothing
        } else if requests.may_reserve || state.delay_rule().is_some() {
            Appetite::AnyNode
        } else {
            Appetite::Room(requests.least_room())
        }
    }

    fn apps_with_demand(&self, state: &State, orders: Orders<'_>, leaf: QueueId) -> Vec<AppSlot> {
        orders.apps(state.tree().leaf(leaf), &mut Cursor::default(), &AllApps).collect()
    }

    fn update_shares(&mut self, state: &mut State) {
        state.ledger.tree.update(&mut |leaf| self.updated.push(leaf));
        if state.config.settings().preemption.is_some() {
            while let Some(leaf) = self.updated.pop() {
                self.dirty_leaves.mark_dirty(state, leaf);
            }
            self.dirty_leaves.mark_timed_out(state);
        }
        self.updated.clear();
    }

    fn find_starved(&mut self, state: &mut State) {
        self.dirty_leaves.check_all(state, &mut self.cursor);
    }

    fn mark_victims(&mut self, state: &mut State) {
        self.victim_nodes.begin_round(state.preemption.changed_apps());
        state.preemption.clear_changed_apps();
        state.mark_victims(&StoredShares, &mut self.victim_nodes);
    }

    fn is_idle(&self, state: &State) -> bool {
        let has_leaves_to_check =
            || !self.dirty_leaves.is_empty() && preemption::should_attempt(state.config.settings(), state.tree());
        !state.tree().has_changed() && !has_leaves_to_check()
    }

    fn next_timeout(&self) -> Option<Millis> {
        self.dirty_leaves.next_timeout()
    }

    fn flush(&mut self, state: &mut State, leaf: QueueId) {
        if self.dirty_leaves.is_clean(leaf) {
            self.dirty_leaves.mark_dirty(state, leaf);
        }
    }
}

#[cfg(test)]
mod tests;
