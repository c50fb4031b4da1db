//! Who goes first, and how a share is divided.
//!
//! Hadoop's `fair`, `drf` and `fifo` are chosen by [name](crate::config::PolicyName). For an order
//! of your own, implement [`Policy`] and pass it to
//! [`FairScheduler::set_policy`](crate::FairScheduler::set_policy). [`AppPolicy`] has some that are ready.

pub(crate) mod calculator;
pub(crate) mod key;
pub(crate) mod order;
mod ratios;
pub(crate) mod shares;
mod shipped;

use std::fmt::Debug;
use std::sync::Arc;

pub use shipped::AppPolicy;
use smallvec::SmallVec;

use crate::model::{AppId, Attributes, Millis, Resources};

/// An order of your own for a queue's applications or children.
///
/// The least [`Rank`] is served first, and ties go by start time, then name. The rank must depend
/// on the [`Contender`] alone: it is worked out again only when that changes. So keep what you know of
/// an application in its [attributes](Contender::attribute), never in a table of your own. Fair shares
/// are still divided by the queue's configured policy.
///
/// ```
/// use yarn_fair::policy::{Contender, Policy, Rank};
///
/// /// Serves whoever has the least memory still to get.
/// #[derive(Debug)]
/// struct ShortestFirst;
///
/// impl Policy for ShortestFirst {
///     fn rank(&self, contender: &Contender<'_>) -> Rank {
///         Rank::new().then_amount((contender.demand() - contender.usage()).memory())
///     }
/// }
/// ```
pub trait Policy: Debug + Send + Sync {
    /// The sort key of one application or queue.
    fn rank(&self, contender: &Contender<'_>) -> Rank;

    /// Whether it orders a parent's children too. If not, it ranks applications alone.
    fn orders_queues(&self) -> bool {
        true
    }
}

impl<P: Policy + ?Sized> Policy for Arc<P> {
    fn rank(&self, contender: &Contender<'_>) -> Rank {
        P::rank(self, contender)
    }

    fn orders_queues(&self) -> bool {
        P::orders_queues(self)
    }
}

/// The state of an application or queue, as a [`Policy`] sees it.
#[derive(Clone, Copy, Debug)]
pub struct Contender<'a> {
    pub(crate) usage: &'a Resources,
    pub(crate) demand: &'a Resources,
    pub(crate) min_share: &'a Resources,
    pub(crate) cluster: &'a Resources,
    pub(crate) weight: f32,
    pub(crate) start_time: Millis,
    pub(crate) identity: Identity<'a>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Identity<'a> {
    Queue { name: &'a str },
    App { id: AppId, number: u32, attributes: &'a Attributes },
}

impl<'a> Contender<'a> {
    /// What it holds now.
    pub fn usage(&self) -> &'a Resources {
        self.usage
    }

    /// What it held and asked for at the last tick.
    pub fn demand(&self) -> &'a Resources {
        self.demand
    }

    /// A queue's `minResources`. Zero for an application.
    pub fn min_share(&self) -> &'a Resources {
        self.min_share
    }

    /// The capacity of the whole cluster.
    pub fn cluster(&self) -> &'a Resources {
        self.cluster
    }

    /// A queue's weight. For an application 1, or its size-based weight.
    pub fn weight(&self) -> f32 {
        self.weight
    }

    /// When an application's attempt began. Zero for a queue.
    pub fn start_time(&self) -> Millis {
        self.start_time
    }

    /// Whether it is a queue among its siblings, rather than an application in a leaf.
    pub fn is_queue(&self) -> bool {
        matches!(self.identity, Identity::Queue { .. })
    }

    /// A queue's full name.
    pub fn queue_name(&self) -> Option<&'a str> {
        if let Identity::Queue { name } = self.identity { Some(name) } else { None }
    }

    /// An application's handle. In a leaf that has no scheduler it names nothing.
    pub fn app(&self) -> Option<AppId> {
        if let Identity::App { id, .. } = self.identity { Some(id) } else { None }
    }

    /// The sequence number of an application's id.
    pub fn number(&self) -> Option<u32> {
        if let Identity::App { number, .. } = self.identity { Some(number) } else { None }
    }

    /// One of an application's [`Attributes`], if it has been set.
    pub fn attribute(&self, name: &str) -> Option<i64> {
        self.attributes()?.get(name)
    }

    /// All the attributes of an application.
    pub fn attributes(&self) -> Option<&'a Attributes> {
        if let Identity::App { attributes, .. } = self.identity { Some(attributes) } else { None }
    }
}

/// A sort key of several parts. Later parts break the ties of earlier ones; less goes first.
///
/// ```
/// use yarn_fair::policy::Rank;
///
/// assert!(Rank::new().then_amount(-1).then_ratio(0.9) < Rank::new().then_amount(0).then_ratio(0.1));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank(SmallVec<[u64; 6]>);

impl Rank {
    /// No parts, so that start time alone decides.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a whole number.
    #[must_use]
    pub fn then_amount(self, amount: i64) -> Self {
        self.then_bits(amount.cast_unsigned() ^ (1 << 63))
    }

    /// Adds a real number. NaN goes after everything.
    #[must_use]
    pub fn then_ratio(self, ratio: f64) -> Self {
        self.then_bits(if ratio.is_nan() { u64::MAX } else { ordered_bits(ratio) })
    }

    fn then_bits(mut self, bits: u64) -> Self {
        self.0.push(bits);
        self
    }
}

/// Bits that sort as the number does, with both zeros alike. Not for NaN.
#[inline]
fn ordered_bits(number: f64) -> u64 {
    let bits = (number + 0.0).to_bits();
    bits ^ ((bits.cast_signed() >> 63).cast_unsigned() | (1 << 63))
}

#[cfg(test)]
mod tests;
