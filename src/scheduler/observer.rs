//! How a layer above the scheduler watches its heartbeats. An observer can only read.

use std::any::Any;
use std::fmt::Debug;

use super::shares::Shares;
use super::state::State;
use crate::model::{AppId, NodeId};

pub(crate) trait Observer: Any + Debug + Send + Sync {
    fn fork(&self) -> Box<dyn Observer>;

    /// Whether it needs the heartbeats that can change nothing too.
    fn is_watching(&self) -> bool;

    /// `only` is the application to which the node is offered directly, if it is.
    fn before_heartbeat(&mut self, state: &State, shares: &dyn Shares, node: NodeId, only: Option<AppId>);

    fn after_heartbeat(&mut self, state: &State, shares: &dyn Shares, node: NodeId);

    fn forget_app(&mut self, app: AppId);
}
