//! Which heartbeats a simulator may leave out. Each answer holds until the next call that changes the scheduler.

use super::FairScheduler;
use super::views::NodeView;
use crate::model::{Error, NodeId};
use crate::queue::Orders;
use crate::scheduler::engine::Appetite;
use crate::scheduler::wanted_nodes::{Wanted, WantedNodes};

impl FairScheduler {
    /// Tells a simulator which heartbeats it may leave out, in O(1). The answer holds until the
    /// next call that changes the scheduler.
    #[inline]
    pub fn appetite(&mut self) -> Appetite {
        if self.is_recording() {
            return Appetite::AnyNode;
        }
        let (state, orders) = Orders::refreshed(&mut self.state);
        self.engine.appetite(state, orders)
    }

    /// Whether this node's heartbeat could change anything just now. If not, a simulator may leave it out.
    ///
    /// # Errors
    /// [`Error::UnknownNode`].
    pub fn wants_heartbeat(&mut self, node: NodeId) -> Result<bool, Error> {
        let (appetite, node) = (self.appetite(), self.state.ledger.nodes.get(node)?);
        Ok(self.is_recording() || Wanted::of(&self.state, node).holds(&appetite, node))
    }

    /// The nodes that [want a heartbeat](Self::wants_heartbeat), in one round by [position](NodeView::position)
    /// that starts at `from`. It may list too many, never too few. It costs what has changed since the last
    /// call, and O(1) for each node taken. A size of [`Appetite::Room`] that it has not met lately costs O(nodes).
    ///
    /// ```
    /// use yarn_fair::{AppSpec, Ask, Config, FairScheduler, NodeSpec, Resources};
    ///
    /// let mut yarn = FairScheduler::new(Config::default());
    /// for (name, memory) in [("large", 8_192), ("tiny", 512), ("small", 1_024)] {
    ///     yarn.add_node(0, NodeSpec::new(name, Resources::new(memory, 8)))?;
    /// }
    /// let app = yarn.submit(0, AppSpec::new("etl"))?;
    /// yarn.ask(0, app, Ask::new(Resources::new(1_024, 1)))?;
    /// yarn.update(0)?;
    ///
    /// assert!(yarn.nodes_wanting_heartbeat(0).map(|node| node.name()).eq(["large", "small"]));
    /// assert!(yarn.nodes_wanting_heartbeat(1).map(|node| node.position()).eq([2, 0]));
    /// yarn.sort_nodes_by_key(std::cmp::Reverse);
    /// assert!(yarn.nodes_wanting_heartbeat(0).map(|node| node.name()).eq(["small", "large"]));
    /// # Ok::<(), yarn_fair::Error>(())
    /// ```
    #[inline]
    pub fn nodes_wanting_heartbeat(&mut self, from: usize) -> impl Iterator<Item = NodeView<'_>> {
        let (appetite, is_recording) = (self.appetite(), self.is_recording());
        self.wanted_nodes.refresh(&mut self.state);
        let state = &self.state;
        let wanted =
            if is_recording { state.ledger.nodes.positions() } else { self.wanted_nodes.under(&appetite, state) };
        wanted
            .round_from(from)
            .filter_map(move |position| Some(NodeView { state, node: state.ledger.nodes.at(position)? }))
    }

    /// Renumbers the nodes' [positions](NodeView::position) from 0 in the order of a key, such as the phase of
    /// their heartbeats. Nodes with equal keys keep their order. No decision depends on it.
    pub fn sort_nodes_by_key<K: Ord>(&mut self, key: impl FnMut(NodeId) -> K) {
        self.state.ledger.nodes.sort_by_key(key);
        self.wanted_nodes = WantedNodes::default();
    }

    /// Whether activities are being recorded, which every heartbeat adds to.
    #[inline]
    fn is_recording(&self) -> bool {
        self.observer.as_ref().is_some_and(|observer| observer.is_watching())
    }
}
