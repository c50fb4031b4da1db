//! Holds a demand set of your own to the naive reference, and times it beside ours.
//!
//! Implement [`DemandSet`], then call [`check`] and [`bench()`]. `examples/own_demand_set.rs` does both for
//! a `BTreeSet`.

mod bench;
mod check;
mod indexed;

pub use bench::{QueueShape, Timing, bench};
pub use check::check;

use crate::config::PolicyName;
use crate::model::{AppId, Attributes, Millis, Resources};
use crate::policy::key::{Narrow, SortKey, TieBreak};
use crate::policy::order::Order;
use crate::policy::{Contender, Identity};

/// The applications of one leaf that want a container, in policy order. Each is known by its number.
pub trait DemandSet {
    /// Adds an application, or replaces the one of its number. That keeps its start time.
    fn insert(&mut self, app: &Member);

    /// Takes out an application that is in the set.
    fn remove(&mut self, number: u32);

    /// The first application in policy order whose request fits in `free`.
    fn first_that_fits(&mut self, free: &Resources) -> Option<u32>;
}

/// An application that wants a container. Its weight is 1, and it has two resources.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Member {
    number: u32,
    usage: Resources,
    request: Resources,
    tie: TieBreak,
    policy: PolicyName,
}

/// A member's place in policy order. No two members have the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct MemberKey(Narrow);

/// What drf's shares are parts of: 1,000 nodes of 128 GB and 32 vcores.
static CLUSTER: Resources = Resources::new(131_072_000, 32_000);
static NOTHING: Resources = Resources::ZERO;
static NO_ATTRIBUTES: Attributes = Attributes::new();

impl Member {
    fn new(number: u32, start_time: Millis, usage: Resources, request: Resources, policy: PolicyName) -> Self {
        Self { number, usage, request, tie: TieBreak::new(start_time, number), policy }
    }

    /// The sequence number of its id. It breaks the last ties as Hadoop prints it, so 10000 precedes 9999.
    pub fn number(&self) -> u32 {
        self.number
    }

    /// When it began. It breaks ties before the number does.
    pub fn start_time(&self) -> Millis {
        self.tie.start_time()
    }

    /// What it holds.
    pub fn usage(&self) -> &Resources {
        &self.usage
    }

    /// The size of the container that it wants.
    pub fn request(&self) -> &Resources {
        &self.request
    }

    /// The capacity of the cluster, which never changes.
    pub fn cluster(&self) -> &Resources {
        &CLUSTER
    }

    /// Works out our key for it, for a set that has none of its own.
    pub fn key(&self) -> MemberKey {
        MemberKey(Narrow::of_app(&order(self.policy), &self.contender(), self.tie, 0))
    }

    fn contender(&self) -> Contender<'_> {
        Contender {
            usage: &self.usage,
            // Only whether there is any demand counts for the order.
            demand: &self.request,
            min_share: &NOTHING,
            cluster: &CLUSTER,
            weight: 1.0,
            start_time: self.start_time(),
            identity: Identity::App { id: AppId::default(), number: self.number, attributes: &NO_ATTRIBUTES },
        }
    }
}

fn order(policy: PolicyName) -> Order {
    Order { policy, custom: None, resource_count: 2 }
}
