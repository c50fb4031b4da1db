//! What the scheduler tells its caller.

use super::{AppId, ContainerId, NodeId, RequestKey, Resources};

/// How near a container is to the place that was asked for, nearest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Locality {
    /// On a named node.
    Node,
    /// In a named rack.
    Rack,
    /// Anywhere: Hadoop's "off-switch".
    Any,
}

/// A granted container.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Container {
    /// The handle by which to release it.
    pub id: ContainerId,
    /// Whose it is.
    pub app: AppId,
    /// Where it runs.
    pub node: NodeId,
    /// Its place among the application's containers, from 1 and across attempts.
    pub number: u32,
    /// What it holds.
    pub size: Resources,
    /// The request that it answers.
    pub request: RequestKey,
    /// Whether it runs the application's master.
    pub is_master: bool,
    /// How well the node matched the request.
    pub locality: Locality,
}

/// Something that the scheduler decided. What the caller itself did is not reported back.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// A container was granted.
    Allocated(Container),
    /// A node is now held for an application whose container does not fit there yet.
    #[non_exhaustive]
    Reserved {
        /// Who holds the node.
        app: AppId,
        /// The node held.
        node: NodeId,
    },
    /// A reservation ended: it was met, lost its purpose, or its application or node went.
    #[non_exhaustive]
    Unreserved {
        /// Who held the node.
        app: AppId,
        /// The node set free.
        node: NodeId,
    },
    /// A container was chosen for preemption, and will be killed unless it ends first.
    #[non_exhaustive]
    Marked {
        /// The victim.
        container: Container,
        /// The starved application for which its room is earmarked.
        for_app: AppId,
    },
    /// A marked container was killed. It is not asked for again.
    Preempted(Container),
    /// A container ended because its node left. It is not asked for again.
    Lost(Container),
    /// An application that a running-application limit held back may now run.
    Admitted(AppId),
}
