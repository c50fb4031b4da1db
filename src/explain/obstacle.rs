//! What can stand in a request's way, with the numbers.

use serde::Serialize;

use super::element::Element;
use crate::config::{Limit, Settings};
use crate::model::{Millis, Resources};
use crate::queue::FSQueue;
use crate::scheduler::cause::Cause;

/// One resource in which a container does not fit under a limit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Shortfall {
    /// Such as `memory-mb`.
    pub resource: String,
    /// Its number in a [`Resources`] vector.
    #[serde(skip)]
    pub index: usize,
    /// What the limit allows.
    pub limit: i64,
    /// What counts against the limit already.
    pub used: i64,
    /// What the container needs.
    pub needed: i64,
    #[serde(skip)]
    pub(super) why_none: Option<WhyNone>,
}

/// How a maximum comes to allow none of a custom resource. A written zero looks the same as the first two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum WhyNone {
    PairOfAmounts,
    PairOfPercentages,
    RoundedDown,
}

impl WhyNone {
    fn of(maximum: &Limit, index: usize) -> Option<Self> {
        // A pair leaves every custom resource at zero.
        match maximum {
            Limit::Amounts(amounts) => amounts.iter().skip(2).all(|&amount| amount == 0).then_some(Self::PairOfAmounts),
            Limit::Fractions(parts) if *parts.get(index).or(parts.last())? > 0.0 => Some(Self::RoundedDown),
            Limit::Fractions(parts) => {
                (parts.len() > 2 && parts[2..].iter().all(|&part| part == 0.0)).then_some(Self::PairOfPercentages)
            }
        }
    }
}

impl Shortfall {
    /// Under the queue's `maxResources`.
    pub(super) fn of_maximum(settings: &Settings, queue: &FSQueue, used: &Resources, needed: &Resources) -> Vec<Self> {
        let mut all = Self::list(settings, &queue.maximum, used, needed);
        for short in all.iter_mut().filter(|short| short.index > Resources::VCORES && short.limit == 0) {
            short.why_none = WhyNone::of(&queue.limits.maximum, short.index);
        }
        all
    }

    pub(crate) fn list(settings: &Settings, limit: &Resources, used: &Resources, needed: &Resources) -> Vec<Self> {
        let (names, room) = (settings.resource_names().enumerate(), limit - used);
        let describe = |(index, name): (usize, &str)| {
            let [limit, used, needed] = [limit, used, needed].map(|amounts| amounts.get(index));
            Self { resource: name.to_owned(), index, limit, used, needed, why_none: None }
        };
        names.filter(|&(index, _)| needed.get(index) > room.get(index)).map(describe).collect()
    }
}

/// Declares [`Obstacle`]. Each variant belongs to the [`Cause`] of its own name, or to the one after `in`.
macro_rules! obstacles {
    (@cause $name:ident) => { Cause::$name };
    (@cause $name:ident $cause:ident) => { Cause::$cause };
    ($($(#[$meta:meta])* $name:ident $(in $cause:ident)? $({ $($fields:tt)* })?,)*) => {
        /// One thing that a request waits for. `Display` says it in a sentence.
        ///
        /// `queue` is the full name of the queue that sets the limit, `nodes` the number of nodes concerned,
        /// and `needed` the size of the container. `element` is what sets it in the file, and is left to the
        /// [`Reason`](super::Reason) to serialise. It is serialised with its variant's name as `kind`.
        #[derive(Clone, Debug, PartialEq, Serialize)]
        #[serde(tag = "kind", rename_all = "snake_case")]
        #[non_exhaustive]
        #[expect(missing_docs, reason = "each variant describes its own fields")]
        pub enum Obstacle {
            $($(#[$meta])* $name $({ $($fields)* })?,)*
        }

        impl Obstacle {
            /// Its kind.
            pub fn cause(&self) -> Cause {
                match self { $(Self::$name { .. } => obstacles!(@cause $name $($cause)?),)* }
            }
        }
    };
}

obstacles! {
    /// The queue has `running` applications and may have `limit`, by `queueMaxAppsDefault` if `is_default`.
    #[non_exhaustive]
    QueueMaxApps {
        queue: String,
        limit: u32,
        running: u32,
        #[serde(rename = "default")]
        is_default: bool,
        #[serde(skip)]
        element: Element,
    },
    /// The `user` has `running` applications and may have `limit`, by `userMaxAppsDefault` if `is_default`.
    #[non_exhaustive]
    UserMaxApps {
        user: String,
        limit: u32,
        running: u32,
        #[serde(rename = "default")]
        is_default: bool,
        #[serde(skip)]
        element: Element,
    },
    /// No limit is reached any more, but the scheduler did not look at it when the place came free.
    NotAdmitted,
    /// The cluster is empty.
    NoNodes,
    /// The container is larger than these nodes.
    #[non_exhaustive]
    NodeTooSmall { nodes: usize, needed: Resources },
    /// The container would take the queue past its maximum, in the resources that are `short`.
    #[non_exhaustive]
    QueueMaxResources { queue: String, short: Vec<Shortfall>, #[serde(skip)] element: Element },
    /// The master would take the leaf's masters past `share` of `base`, in the resources that are
    /// `short`. The base is the leaf's `fair_share` or, where that is zero, what is free.
    #[non_exhaustive]
    AmShare {
        queue: String,
        share: f32,
        fair_share: Resources,
        base: Resources,
        short: Vec<Shortfall>,
        #[serde(skip)]
        element: Element,
    },
    /// Size, strict locality and the blacklist together rule out every node.
    NoUsableNode,
    /// All that is `free` in the cluster would not hold the container.
    #[non_exhaustive]
    ClusterFull { free: Resources, needed: Resources },
    /// The cluster has the room, but none of the nodes that it could use. The nearest has `most_free`.
    #[non_exhaustive]
    NodesFull { nodes: usize, most_free: Resources, needed: Resources },
    /// Masters have `held` so much of the `most` that the queue can have that the container would
    /// not fit if every task ended.
    #[non_exhaustive]
    MastersFill { queue: String, held: Resources, most: Resources },
    /// The masters on each of the nodes that are large enough leave too little beside them: at best `most_left`.
    #[non_exhaustive]
    MastersFillNodes in MastersFill { nodes: usize, most_left: Resources, needed: Resources },
    /// It accepts only these `places`, which rules these nodes out.
    #[non_exhaustive]
    StrictLocality { nodes: usize, places: Vec<String> },
    /// The application refuses these nodes.
    #[non_exhaustive]
    Blacklist { nodes: usize },
    /// It has had `offers` at its present level, and relaxes after more than `limit`. It takes a
    /// named node or, if it `accepts_rack`, a named rack.
    #[non_exhaustive]
    DelayScheduling { nodes: usize, accepts_rack: bool, offers: u32, limit: u32 },
    /// Other requests have reserved these nodes, of which `with_room` could hold this one. `apps`, which is not
    /// serialised, names the first few applications that they are for.
    #[non_exhaustive]
    NodesReserved { nodes: usize, with_room: usize, #[serde(skip)] apps: Vec<String> },
    /// It has reserved these nodes. The nearest to having room has `most_free`.
    #[non_exhaustive]
    OwnReservation { nodes: usize, most_free: Resources },
    /// On these nodes the application's request of this `priority`, `allocation_id` and `size` goes first.
    #[non_exhaustive]
    EarlierRequest { nodes: usize, priority: i32, allocation_id: i64, size: Resources },
    /// Only containers of at least `threshold` may reserve a node.
    #[non_exhaustive]
    TooSmallToReserve in CannotReserve { threshold: Resources },
    /// Only an application whose `usage` is under its `fair_share` may reserve a node.
    #[non_exhaustive]
    NotStarvedToReserve in CannotReserve { usage: Resources, fair_share: Resources },
    /// The application has `held` reservations, which is all that it may.
    #[non_exhaustive]
    ReservationLimit in CannotReserve { held: usize },
    /// The application's demand, as of the last tick, equals its usage.
    DemandNotSeen,
    /// So many `apps` of its leaf, and `queues` beside its leaf and ancestors, are offered a node
    /// first. `queue` is the highest whose policy puts another first.
    #[non_exhaustive]
    OthersAhead { queue: String, apps: usize, queues: usize },
    /// Nothing but time: it is first in line, and these nodes are open to it.
    #[non_exhaustive]
    AwaitingHeartbeat { nodes: usize },
    /// `yarn.scheduler.fair.preemption` is false.
    PreemptionOff,
    /// The leaf neither sets nor inherits a timeout for the share that it lacks: its minimum if it
    /// `is_under_minimum`, else its fair share. It may have a timeout for the other. Only `queue` is serialised.
    #[non_exhaustive]
    PreemptionNoTimeout { queue: String, #[serde(skip)] is_under_minimum: bool, #[serde(skip)] other: Option<Element> },
    /// The cluster's `utilization` does not exceed the `threshold`.
    #[non_exhaustive]
    PreemptionUtilization { utilization: f32, threshold: f32 },
    /// Preemption stops at `target`, which is `threshold` times the application's `fair_share`, and
    /// another container on top of its `usage` would pass that.
    #[non_exhaustive]
    PreemptionTarget {
        queue: String,
        threshold: f32,
        target: Resources,
        fair_share: Resources,
        usage: Resources,
        #[serde(skip)]
        element: Element,
    },
    /// It is starved, and preempts once it has been so for `timeout_ms`.
    #[non_exhaustive]
    PreemptionTimeout in PreemptionPending { queue: String, timeout_ms: Millis, #[serde(skip)] element: Element },
    /// Victims were looked for a short while ago, and are not again before `next_check_ms`.
    #[non_exhaustive]
    PreemptionPaused in PreemptionPending { next_check_ms: Millis },
    /// Victims are marked, and their room is `earmarked` for it.
    #[non_exhaustive]
    PreemptionUnderWay in PreemptionPending { earmarked: Resources },
    /// On a real cluster, these nodes take no containers. The first is `host`, and gave this health `report`.
    #[non_exhaustive]
    NodesUnhealthy { nodes: usize, host: String, report: String },
    /// On a real cluster, the master has a container on `host` and has not registered. The
    /// application's first master was launched `since_launch_ms` ago.
    #[non_exhaustive]
    MasterNotRegistered { host: Option<String>, since_launch_ms: Option<Millis> },
    /// On no node would the containers that others can spare make room for it.
    #[non_exhaustive]
    PreemptionNoVictims { needed: Resources },
    /// Preemption is on, and frees nothing that counts against the `limit` that holds it.
    #[non_exhaustive]
    PreemptionAtLimit { limit: Cause },
    /// It is starved, so containers of the queues `victims` are killed for it. They do not count against the
    /// `limit` of `queue` that holds it, so the room goes back to others.
    #[non_exhaustive]
    PreemptionFutile { limit: Cause, queue: String, victims: Vec<String> },
    /// The `minResources` of its `siblings` leave the queue a `fair_share` of one such container at most. The four
    /// largest are listed.
    #[non_exhaustive]
    MinimumsFill { queue: String, fair_share: Resources, siblings: Vec<String> },
}

impl Obstacle {
    pub(super) fn element(&self) -> Option<&Element> {
        match self {
            Self::QueueMaxApps { element, .. }
            | Self::UserMaxApps { element, .. }
            | Self::QueueMaxResources { element, .. }
            | Self::AmShare { element, .. }
            | Self::PreemptionTarget { element, .. }
            | Self::PreemptionTimeout { element, .. } => Some(element),
            _ => None,
        }
    }
}
