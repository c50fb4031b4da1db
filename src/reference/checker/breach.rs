//! What the checker can find wrong.

use super::Reply;
use crate::model::{AppId, Container, ContainerId, Error, Event, Locality, Millis, NodeId, RequestKey, Resources};

/// A rule that a scheduler broke, as a [`Checker`](super::Checker) found it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Breach {
    /// A call was accepted that should have been refused with this error.
    #[error("the call should have been refused: {0}")]
    NotRefused(Error),
    /// A call was refused for a reason that does not hold.
    #[error("the call was refused for a reason that does not hold: {0}")]
    WronglyRefused(Error),
    /// The reply is not of the kind that the call has.
    #[error("the reply {0:?} does not belong to this kind of call")]
    WrongReply(Reply),
    /// A new node, application or container has a handle that was given out before.
    #[error("a handle was given out for the second time")]
    ReusedHandle,
    /// The call cannot cause this event, or not for this node or application, or was refused.
    #[error("this call cannot cause {0:?}")]
    UnexpectedEvent(Box<Event>),
    /// An event describes a container that has ended, or was not granted as described.
    #[error("no live container was granted as {0:?}")]
    UnknownContainer(Box<Container>),
    /// An application was served, or had victims marked for it, though it is held back or has ended.
    #[error("{0:?} is served, but it is held back or has ended")]
    NotRunnable(AppId),
    /// An ask was rounded to another size than the settings give, or a container has another than was asked for.
    #[error("{app:?} was given the size {size}, and should have {expected}")]
    #[non_exhaustive]
    WrongSize {
        /// The application.
        app: AppId,
        /// What the scheduler gave.
        size: Resources,
        /// The size asked for, after rounding.
        expected: Resources,
    },
    /// A container answers a request that wants no more.
    #[error("{app:?} wants no container under {request:?}")]
    #[non_exhaustive]
    NotAsked {
        /// The application.
        app: AppId,
        /// The request.
        request: RequestKey,
    },
    /// A container's locality is not the nearest that its request names.
    #[error("{app:?} was given {node:?} as {locality:?}, and its request takes it as {expected:?}")]
    #[non_exhaustive]
    WrongLocality {
        /// The application.
        app: AppId,
        /// The node.
        node: NodeId,
        /// What the scheduler reported.
        locality: Locality,
        /// `None` if strict locality rules the node out.
        expected: Option<Locality>,
    },
    /// A request was served, though an earlier one of the same application takes the node.
    #[error("{app:?} was served under {request:?} before {earlier:?}")]
    #[non_exhaustive]
    RequestPassedOver {
        /// The application.
        app: AppId,
        /// The request.
        request: RequestKey,
        /// The request that goes first.
        earlier: RequestKey,
    },
    /// An application was given a node whose host or rack it has blacklisted.
    #[error("{app:?} has blacklisted {node:?}")]
    #[non_exhaustive]
    Blacklisted {
        /// The application.
        app: AppId,
        /// The node.
        node: NodeId,
    },
    /// A container does not fit in what its node has free.
    #[error("{size} does not fit on {node:?}, which has {free} free")]
    #[non_exhaustive]
    OverCapacity {
        /// The node.
        node: NodeId,
        /// The container, or the size asked for anywhere if the whole node is smaller.
        size: Resources,
        /// What the node had free.
        free: Resources,
    },
    /// The size asked for anywhere does not fit under the maximum of the leaf or of an ancestor.
    #[error("{size} does not fit under the maximum of {queue:?}, which leaves {headroom}")]
    #[non_exhaustive]
    OverMaximum {
        /// The full name.
        queue: String,
        /// The size asked for anywhere.
        size: Resources,
        /// The maximum less the usage.
        headroom: Resources,
    },
    /// The first container of an attempt with a managed master is not called the master, or another is.
    #[error("{container:?} has is_master = {is_master}, but the master is the first container of a managed attempt")]
    #[non_exhaustive]
    WrongMaster {
        /// The container.
        container: ContainerId,
        /// What the scheduler reported.
        is_master: bool,
    },
    /// A container's number is not the next of its application.
    #[error("{container:?} has the number {number}, and the next is {expected}")]
    #[non_exhaustive]
    WrongNumber {
        /// The container.
        container: ContainerId,
        /// What the scheduler reported.
        number: u32,
        /// One above the last.
        expected: u32,
    },
    /// A heartbeat went on when `assignmultiple` or a reservation ends it, or an offer went on at all.
    #[error("the heartbeat of {node:?} should have ended after {granted} containers")]
    #[non_exhaustive]
    TooManyContainers {
        /// The node.
        node: NodeId,
        /// The containers so far, leaving out those on room that preemption freed.
        granted: usize,
    },
    /// A reserved node was reserved again, or served an application for which preemption freed no room there.
    #[error("{node:?} is reserved for {holder:?}, and was given to {app:?}")]
    #[non_exhaustive]
    NodeReserved {
        /// The node.
        node: NodeId,
        /// Who holds the reservation.
        holder: AppId,
        /// Who was given the node.
        app: AppId,
    },
    /// A node was reserved, though the request that would take it fits, or none would.
    #[error("{app:?} has no request that must wait for room on {node:?}")]
    #[non_exhaustive]
    NeedlessReservation {
        /// The application.
        app: AppId,
        /// The node.
        node: NodeId,
    },
    /// An application reserved more nodes than `reservable-nodes` allows in the cluster or the rack.
    #[error("{app:?} may not reserve {node:?} beside the {held} nodes that it holds")]
    #[non_exhaustive]
    TooManyReservations {
        /// The application.
        app: AppId,
        /// The node.
        node: NodeId,
        /// How many nodes it held already.
        held: usize,
    },
    /// A reservation ended that did not exist.
    #[error("{node:?} is not reserved for {app:?}")]
    #[non_exhaustive]
    NotReserved {
        /// The application.
        app: AppId,
        /// The node.
        node: NodeId,
    },
    /// A reservation that was still valid ended without its container.
    #[error("{app:?} still waits for {node:?}, and lost its reservation")]
    #[non_exhaustive]
    ReservationDropped {
        /// The application.
        app: AppId,
        /// The node.
        node: NodeId,
    },
    /// A reservation outlived its attempt or its node.
    #[error("the reservation of {node:?} for {app:?} should have ended")]
    #[non_exhaustive]
    ReservationKept {
        /// The application.
        app: AppId,
        /// The node.
        node: NodeId,
    },
    /// A node left, and not all its containers were reported lost.
    #[error("{node:?} has left, and {count} of its containers were not lost")]
    #[non_exhaustive]
    ContainersKept {
        /// The node.
        node: NodeId,
        /// How many were not reported.
        count: usize,
    },
    /// An application was admitted that was not held back.
    #[error("{0:?} was admitted, but it runs already or has ended")]
    NotWaiting(AppId),
    /// An application was admitted beyond the `maxRunningApps` of its leaf or of an ancestor.
    #[error("{app:?} was admitted, and {queue:?} may run only {limit}")]
    #[non_exhaustive]
    OverQueueLimit {
        /// The application.
        app: AppId,
        /// The full name.
        queue: String,
        /// How many may run.
        limit: u32,
    },
    /// An application was admitted beyond the `maxRunningApps` of its user.
    #[error("{app:?} was admitted, and {user:?} may run only {limit}")]
    #[non_exhaustive]
    OverUserLimit {
        /// The application.
        app: AppId,
        /// Who submitted it.
        user: String,
        /// How many may run.
        limit: u32,
    },
    /// A container was marked though preemption is off, or is off for its queue or for masters.
    #[error("{0:?} was marked, and may not be preempted")]
    NotPreemptable(ContainerId),
    /// A container was marked for the second time.
    #[error("{0:?} was marked already")]
    MarkedTwice(ContainerId),
    /// A container was killed without having been marked.
    #[error("{0:?} was killed without having been marked")]
    KilledUnmarked(ContainerId),
    /// A container was killed before `waitTimeBeforeKill` had passed.
    #[error("{container:?} was killed before {due} ms")]
    #[non_exhaustive]
    KilledEarly {
        /// The container.
        container: ContainerId,
        /// The earliest time at which its wait can have ended.
        due: Millis,
    },
    /// A call that kills left a container alive whose wait was over.
    #[error("{container:?} should have been killed by {due} ms")]
    #[non_exhaustive]
    KillOverdue {
        /// The container.
        container: ContainerId,
        /// The latest time at which its wait can have ended.
        due: Millis,
    },
}

impl Breach {
    pub(super) fn unexpected(event: &Event) -> Self {
        Self::UnexpectedEvent(Box::new(event.clone()))
    }
}
