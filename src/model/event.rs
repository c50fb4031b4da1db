//! What the scheduler tells its caller.

use serde::{Deserialize, Serialize};

use super::{AppId, ContainerId, NodeId, RequestKey, Resources};

/// How near a container is to the place that was asked for, nearest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Locality {
    /// On a named node.
    Node,
    /// In a named rack.
    Rack,
    /// Anywhere: Hadoop's "off-switch".
    Any,
}

/// A granted container.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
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

impl Container {
    /// For a scheduler or a mock of your own: a container that is no master, placed anywhere, under the
    /// default key. Set the fields that differ.
    pub fn new(id: ContainerId, app: AppId, node: NodeId, number: u32, size: Resources) -> Self {
        Self { id, app, node, number, size, request: RequestKey::default(), is_master: false, locality: Locality::Any }
    }
}

/// Something that the scheduler decided. What the caller itself did is not reported back.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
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

/// The variants that cannot be written out, for a scheduler or a mock of your own.
impl Event {
    /// An [`Event::Reserved`].
    pub fn reserved(app: AppId, node: NodeId) -> Self {
        Self::Reserved { app, node }
    }

    /// An [`Event::Unreserved`].
    pub fn unreserved(app: AppId, node: NodeId) -> Self {
        Self::Unreserved { app, node }
    }

    /// An [`Event::Marked`].
    pub fn marked(container: Container, for_app: AppId) -> Self {
        Self::Marked { container, for_app }
    }
}

/// What [`serve_reservation`](crate::FairScheduler::serve_reservation) did.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ReservationOutcome {
    /// The node was not reserved.
    NotReserved,
    /// The node stays reserved for this application, whose container does not fit yet.
    Waits(AppId),
    /// This application got its container, and the node is open again.
    Granted(AppId),
    /// This application no longer wants the node or may not have it, and the node is open again.
    Dropped(AppId),
}
