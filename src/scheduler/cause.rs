//! The one list of reasons for waiting. A visit refuses in these terms, and explanations and results name them.

use serde::{Deserialize, Serialize};

use crate::model::QueueId;

macro_rules! causes {
    ($($name:ident, $code:literal, $label:literal, $noun:literal;)*) => {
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

            /// What a job waits for, or because of, such as `a full cluster`.
            #[cfg(feature = "cli")]
            pub(crate) fn noun(self) -> &'static str {
                match self { $(Self::$name => $noun,)* }
            }
        }
    };
}

causes! {
    QueueMaxApps, "queue_max_apps", "the queue's maxRunningApps is reached", "maxRunningApps";
    UserMaxApps, "user_max_apps", "the user's maxRunningApps is reached", "the user's maxRunningApps";
    NotAdmitted, "not_admitted", "it was passed over when a place to run came free", "a missed admission";
    NoNodes, "no_nodes", "the cluster has no nodes", "a cluster with no nodes";
    NodeTooSmall, "node_too_small", "nodes are too small for the container", "nodes that are too small";
    QueueMaxResources, "queue_max_resources", "the queue's maxResources is reached", "maxResources";
    AmShare, "am_share", "the queue's maxAMShare is reached", "maxAMShare";
    NoUsableNode, "no_usable_node", "every node is ruled out", "a usable node";
    ClusterFull, "cluster_full", "the cluster is full", "a full cluster";
    NodesFull, "nodes_full", "the free room is in pieces too small", "nearly full nodes";
    MastersFill, "masters_fill", "masters leave no room for tasks", "masters that fill the room";
    StrictLocality, "strict_locality", "it accepts only the places that it names", "strict locality";
    Blacklist, "blacklist", "it has blacklisted nodes", "its blacklist";
    DelayScheduling, "delay_scheduling", "it holds out for a nearer node", "delay scheduling";
    NodesReserved, "nodes_reserved", "nodes are reserved for other requests", "reserved nodes";
    OwnReservation, "own_reservation", "it waits on nodes that it has reserved", "room on its reserved nodes";
    EarlierRequest, "earlier_request", "an earlier request of its own goes first", "its earlier request";
    CannotReserve, "cannot_reserve", "it may not reserve a node", "a reservation";
    DemandNotSeen, "demand_not_seen", "no tick has seen the request yet", "the time to the next tick";
    OthersAhead, "others_ahead", "others are ahead in line", "others ahead in line";
    AwaitingHeartbeat, "awaiting_heartbeat", "no heartbeat has come its way yet", "the turn at a heartbeat";
    PreemptionOff, "preemption_off", "preemption is off", "preemption";
    PreemptionNoTimeout, "preemption_no_timeout", "the queue has no preemption timeout", "preemption";
    PreemptionUtilization, "preemption_utilization", "the cluster is not full enough for preemption", "preemption";
    PreemptionTarget, "preemption_target", "it has all that preemption would get it", "preemption";
    PreemptionPending, "preemption_pending", "preemption has yet to free room", "preemption";
    NodesUnhealthy, "nodes_unhealthy", "nodes are unhealthy", "unhealthy nodes";
    MasterNotRegistered, "master_not_registered", "its master has not registered", "its master to register";
    PreemptionNoVictims, "preemption_no_victims", "nobody can spare a container", "preemption";
    PreemptionAtLimit, "preemption_at_limit", "preemption lifts no limit", "preemption";
    PreemptionFutile, "preemption_futile", "preemption kills for room that it may not use", "preemption";
    MinimumsFill, "minimums_fill", "other queues' minimums leave it next to no share", "other queues' minimums";
}

impl Cause {
    /// Whether it tells what preemption does about a wait. Such a cause is never the main one.
    pub(crate) fn is_of_preemption(self) -> bool {
        self.code().starts_with("preemption_")
    }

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
    pub(crate) fn hard(cause: Cause, queue: Option<QueueId>) -> Self {
        Self { cause, queue, is_hard: true }
    }

    pub(crate) fn soft(cause: Cause) -> Self {
        Self { cause, queue: None, is_hard: false }
    }

    /// The [code](Cause::code) of its cause.
    pub fn code(self) -> &'static str {
        self.cause.code()
    }
}
