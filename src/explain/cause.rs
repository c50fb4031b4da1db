//! The kinds of reason for waiting.

use serde::{Deserialize, Serialize};

use crate::model::QueueId;

macro_rules! causes {
    ($($name:ident, $code:literal, $label:literal;)*) => {
        /// A kind of reason for waiting. Its serialised form is its [code](Self::code).
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum Cause {
            $(#[doc = concat!("`", $code, "`: ", $label, ".")] #[serde(rename = $code)] $name,)*
        }

        impl Cause {
            /// Every cause, in ascending order.
            pub const ALL: &[Self] = &[$(Self::$name),*];

            /// A name for programs, such as `am_share`. It never changes.
            pub fn code(self) -> &'static str {
                match self { $(Self::$name => $code,)* }
            }

            /// A few words for people.
            pub fn label(self) -> &'static str {
                match self { $(Self::$name => $label,)* }
            }
        }
    };
}

causes! {
    QueueMaxApps, "queue_max_apps", "the queue's maxRunningApps is reached";
    UserMaxApps, "user_max_apps", "the user's maxRunningApps is reached";
    NotAdmitted, "not_admitted", "it was passed over when a place to run came free";
    NoNodes, "no_nodes", "the cluster has no nodes";
    NodeTooSmall, "node_too_small", "nodes are too small for the container";
    QueueMaxResources, "queue_max_resources", "the queue's maxResources is reached";
    AmShare, "am_share", "the queue's maxAMShare is reached";
    NoUsableNode, "no_usable_node", "every node is ruled out";
    ClusterFull, "cluster_full", "the cluster is full";
    NodesFull, "nodes_full", "the free room is in pieces too small";
    MastersFill, "masters_fill", "masters leave no room for tasks";
    StrictLocality, "strict_locality", "it accepts only the places that it names";
    Blacklist, "blacklist", "it has blacklisted nodes";
    DelayScheduling, "delay_scheduling", "it holds out for a nearer node";
    NodesReserved, "nodes_reserved", "nodes are reserved for other requests";
    OwnReservation, "own_reservation", "it waits on nodes that it has reserved";
    EarlierRequest, "earlier_request", "an earlier request of its own goes first";
    CannotReserve, "cannot_reserve", "it may not reserve a node";
    DemandNotSeen, "demand_not_seen", "no tick has seen the request yet";
    OthersAhead, "others_ahead", "others are ahead in line";
    AwaitingHeartbeat, "awaiting_heartbeat", "no heartbeat has come its way yet";
    PreemptionOff, "preemption_off", "preemption is off";
    PreemptionNoTimeout, "preemption_no_timeout", "the queue has no preemption timeout";
    PreemptionUtilization, "preemption_utilization", "the cluster is not full enough for preemption";
    PreemptionTarget, "preemption_target", "it has all that preemption would get it";
    PreemptionPending, "preemption_pending", "preemption has yet to free room";
    NodesUnhealthy, "nodes_unhealthy", "nodes are unhealthy";
    MasterNotRegistered, "master_not_registered", "its master has not registered";
}

#[cfg(feature = "cli")]
impl Cause {
    /// Whether more nodes would end the wait.
    pub(crate) fn is_lack_of_room(self) -> bool {
        matches!(
            self,
            Self::ClusterFull | Self::NodesFull | Self::NodesReserved | Self::OwnReservation | Self::NodesUnhealthy
        )
    }
}

/// The main cause of an application's wait. See [`FairScheduler::wait_cause`](crate::FairScheduler::wait_cause).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct WaitCause {
    /// What it waits for.
    pub cause: Cause,
    /// The queue that sets the limit, if one does: its leaf or an ancestor.
    pub queue: Option<QueueId>,
    /// Whether this bars it from every node, even an empty one.
    pub is_hard: bool,
}

impl WaitCause {
    pub(super) fn hard(cause: Cause, queue: Option<QueueId>) -> Self {
        Self { cause, queue, is_hard: true }
    }

    pub(super) fn soft(cause: Cause) -> Self {
        Self { cause, queue: None, is_hard: false }
    }

    /// The [code](Cause::code) of its cause.
    pub fn code(self) -> &'static str {
        self.cause.code()
    }
}
