//! What the indexed engine keeps up to date and the naive one works out afresh. All else is common to both.

use std::fmt::Debug;

use super::decision::{Decision, Opportunity};
use super::ledger::Node;
use super::shares::Shares;
use super::state::State;
use super::visit::Headroom;
use crate::model::{AppId, Millis, QueueId, Resources};
use crate::queue::{AppLocation, AppSlot, Orders};

/// Which nodes' heartbeats could change anything just now. It may name too many, never too few.
///
/// It leaves out the nodes that [have claims](super::NodeView::has_claims) on them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Appetite {
    /// None.
    Nothing,
    /// Only those with at least this much free.
    Room(Resources),
    /// Any, even a full one: it might be reserved, count for delay scheduling, or be recorded.
    AnyNode,
}

/// The code behind a [`reference::Engine`](crate::reference::Engine).
pub(crate) trait EngineImpl: Shares + Debug + Send + Sync {
    fn fork(&self) -> Box<dyn EngineImpl>;

    /// `assignContainer` on the root queue: visits applications in policy order until one decides, and
    /// changes nothing. `available` is what the cluster had free as the heartbeat began.
    fn choose(
        &mut self,
        state: &State,
        orders: Orders<'_>,
        node: &Node,
        available: &Resources,
        opportunities: &mut Vec<Opportunity>,
    ) -> Option<Decision>;

    /// For a visit that does not come down the tree.
    fn headroom(&self, state: &State, location: AppLocation, available: &Resources) -> Headroom;

    fn appetite(&self, state: &State, orders: Orders<'_>) -> Appetite;

    /// A leaf's demand set, in policy order.
    fn apps_with_demand(&self, state: &State, orders: Orders<'_>, leaf: QueueId) -> Vec<AppSlot>;

    /// The first half of a tick: demands, then fair shares.
    fn update_shares(&mut self, state: &mut State);

    /// The second half, when the cluster is full enough: lists the starved applications.
    fn find_starved(&mut self, state: &mut State);

    /// Marks victims for the applications that are listed as starved.
    fn mark_victims(&mut self, state: &mut State);

    /// Whether a tick now would only renew timestamps. Of a run of such ticks only the last is needed.
    fn is_idle(&self, state: &State) -> bool;

    /// When an idle engine next has work, because a preemption timeout runs out.
    fn next_timeout(&self) -> Option<Millis> {
        None
    }

    /// Stores the timestamps that it has put off for this leaf. It is called before an application
    /// moves out of the leaf, and before another engine takes over.
    fn flush(&mut self, _: &mut State, _leaf: QueueId) {}

    fn forget_attempt(&mut self, _: AppId) {}
}
