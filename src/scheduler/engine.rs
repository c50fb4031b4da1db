//! What an engine may keep, or work out afresh. Everything else is common to both.

use std::fmt::Debug;

use super::Appetite;
use super::nodes::Node;
use super::state::State;
use super::visit::{Choice, Counted};
use crate::model::{AppId, Millis, QueueId, Resources};
use crate::queue::{Seat, Slot};

/// The limits on a leaf's next container.
#[derive(Clone, Debug)]
pub(crate) struct Room {
    /// The least that the leaf or any ancestor has left under its maximum.
    pub(crate) headroom: Resources,
    /// What the leaf's master share still allows, if it is limited.
    pub(crate) for_masters: Option<Resources>,
}

/// The one thing that a visit asks of an engine.
pub(crate) trait Shares {
    /// An application's fair share, as of the last tick.
    fn share(&self, state: &State, seat: Seat) -> Resources;
}

pub(crate) trait Engine: Shares + Debug + Send + Sync {
    fn fork(&self) -> Box<dyn Engine>;

    /// Whether it takes no short cuts. Common code that has one of its own then leaves it out too.
    fn is_exhaustive(&self) -> bool;

    /// The first half of a tick: demands, then fair shares.
    fn refresh(&mut self, state: &mut State);

    /// The second half, when the cluster is full enough: queues the starved applications.
    fn find_starved(&mut self, state: &mut State);

    /// Whether further ticks would change nothing that a later one does not overwrite.
    fn is_at_rest(&self, state: &State) -> bool;

    /// When such a rest ends by itself, because a preemption timeout does.
    fn next_alarm(&self) -> Option<Millis> {
        None
    }

    /// Offers a node down the tree, and lists the visits that count for delay scheduling.
    /// `available` is what the cluster had free as the heartbeat began.
    fn choose(
        &mut self,
        state: &State,
        node: &Node,
        available: &Resources,
        counted: &mut Vec<Counted>,
    ) -> Option<Choice>;

    fn appetite(&self, state: &State) -> Appetite;

    /// A leaf's demand set, in policy order.
    fn apps_with_demand(&self, state: &State, leaf: QueueId) -> Vec<Slot>;

    fn room(&self, state: &State, leaf: QueueId, available: &Resources) -> Room;

    /// Stores whatever it has put off for this leaf, before an attempt or the whole state moves on.
    fn catch_up(&mut self, _: &mut State, _leaf: QueueId) {}

    /// Called when an attempt has ended.
    fn forget(&mut self, _: AppId) {}
}
