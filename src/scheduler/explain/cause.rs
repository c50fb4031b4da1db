//! The kinds of reason, and the quick way to an application's main one.

use serde::{Serialize, Serializer};

use super::limits;
use crate::model::{AppId, Error, Locality, QueueId, Resources};
use crate::queue::{Request, Seat, Standing};
use crate::scheduler::FairScheduler;
use crate::scheduler::state::State;

macro_rules! causes {
    ($($name:ident, $code:literal, $label:literal;)*) => {
        /// A kind of reason for waiting. Its serialised form is its [code](Self::code).
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Cause {
            $(#[doc = concat!("`", $code, "`: ", $label, ".")] $name,)*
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
}

impl Serialize for Cause {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.code())
    }
}

/// The main cause of an application's wait. See [`FairScheduler::wait_cause`].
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
    fn hard(cause: Cause, queue: Option<QueueId>) -> Self {
        Self { cause, queue, is_hard: true }
    }

    /// The [code](Cause::code) of its cause.
    pub fn code(self) -> &'static str {
        self.cause.code()
    }
}

impl FairScheduler {
    /// The main cause of an application's wait, or `None` if it is runnable and asks for nothing.
    /// It looks at no node and no other application, so it is cheap enough to sample.
    ///
    /// A hard limit that it names is exact. Short of one it goes by the cluster's totals:
    /// [`Cause::NodesFull`] here means that the average node lacks the room, and blacklists,
    /// reservations and others ahead in line all count as [`Cause::AwaitingHeartbeat`].
    ///
    /// ```
    /// use yarn_fair::scheduler::explain::Cause;
    /// use yarn_fair::{AppSpec, Config, FairScheduler, Resources};
    ///
    /// let mut yarn = FairScheduler::new(Config::default());
    /// let app = yarn.submit(0, AppSpec::new("etl").master(Resources::new(1_024, 1)))?;
    /// assert_eq!(yarn.wait_cause(app)?.map(|main| main.cause), Some(Cause::NoNodes));
    /// # Ok::<(), yarn_fair::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::UnknownApp`].
    pub fn wait_cause(&self, app: AppId) -> Result<Option<WaitCause>, Error> {
        self.state.seat(app).map(|seat| main_cause(&self.state, seat))
    }
}

/// The limit of a queue or user that bars one request.
pub(in crate::scheduler) fn limit_on(state: &State, seat: Seat, request: &Request) -> Option<WaitCause> {
    let master_share = || WaitCause::hard(Cause::AmShare, Some(seat.queue));
    admission_limit(state, seat)
        .or_else(|| maximum(state, seat.queue, &request.anywhere.size))
        .or_else(|| limits::master_share_binds(state, seat, &state.available()).then(master_share))
}

fn admission_limit(state: &State, seat: Seat) -> Option<WaitCause> {
    let app = state.tree.app(seat);
    (app.standing() == Standing::Waiting).then(|| {
        match state.tree.lineage(seat.queue).find(|(_, queue)| queue.is_full()) {
            Some((queue, _)) => WaitCause::hard(Cause::QueueMaxApps, Some(queue)),
            None if state.is_user_full(state.apps[app.id].user) => WaitCause::hard(Cause::UserMaxApps, None),
            None => WaitCause::hard(Cause::NotAdmitted, None),
        }
    })
}

fn maximum(state: &State, leaf: QueueId, size: &Resources) -> Option<WaitCause> {
    let (queue, _) = limits::queues_at_maximum(state, leaf, size).next()?;
    Some(WaitCause::hard(Cause::QueueMaxResources, Some(queue)))
}

pub(super) fn main_cause(state: &State, seat: Seat) -> Option<WaitCause> {
    if let Some(limit) = admission_limit(state, seat) {
        return Some(limit);
    }
    let app = state.tree.app(seat);
    let first = app.requests.live().next()?;
    let size_limit = |request: &Request| size_limit(state, seat.queue, &request.anywhere.size);
    let is_over_master_share = limits::master_share_binds_with_room(state, seat);
    let open = app.requests.live().find(|request| !is_over_master_share && size_limit(request).is_none());
    Some(match open {
        Some(request) => WaitCause { cause: short_of_a_limit(state, seat, request), queue: None, is_hard: false },
        None => size_limit(first).unwrap_or(WaitCause::hard(Cause::AmShare, Some(seat.queue))),
    })
}

fn size_limit(state: &State, leaf: QueueId, size: &Resources) -> Option<WaitCause> {
    match state.nodes.largest() {
        None => Some(WaitCause::hard(Cause::NoNodes, None)),
        Some(largest) if !size.fits_in(largest) => Some(WaitCause::hard(Cause::NodeTooSmall, None)),
        Some(_) => maximum(state, leaf, size),
    }
}

fn short_of_a_limit(state: &State, seat: Seat, request: &Request) -> Cause {
    let (app, size, available) = (state.tree.app(seat), &request.anywhere.size, state.available());
    let nodes = state.nodes.all.len() as i64;
    let holds_out = state.config.settings().locality_delay.is_some()
        && request.has_places()
        && state.tree.patience(seat, request.key).is_none_or(|patience| patience.level != Locality::Any);
    if !size.fits_in(&available) {
        Cause::ClusterFull
    } else if app.demand() == app.usage() {
        Cause::DemandNotSeen
    } else if request.anywhere.is_strict {
        Cause::StrictLocality
    } else if !size.fits_in(&available.map(|free| free / nodes)) {
        Cause::NodesFull
    } else if holds_out {
        Cause::DelayScheduling
    } else {
        Cause::AwaitingHeartbeat
    }
}
