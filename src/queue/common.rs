//! What every queue of the tree has, leaf or parent.

use super::leaf::FSLeafQueue;
use super::limits::Limits;
use super::need::{Need, Pair};
use super::parent::FSParentQueue;
use crate::demand::Summary;
use crate::model::{Millis, QueueId, Resources};
use crate::policy::shares::Claim;
use crate::policy::{Contender, Order};

#[derive(Clone, Debug)]
#[expect(clippy::large_enum_variant, reason = "most queues are leaves, and a box would cost each grant a cache miss")]
pub(crate) enum Kind {
    Leaf(FSLeafQueue),
    Parent(FSParentQueue),
}

#[derive(Clone, Debug)]
pub(crate) struct Queue {
    pub(crate) name: String,
    pub(crate) parent: Option<QueueId>,
    /// Hadoop's "static": neither made on demand nor dropped from the allocations since.
    pub(crate) is_declared: bool,
    pub(crate) limits: Limits,
    /// The effective maximum in the present cluster.
    pub(crate) maximum: Resources,
    pub(crate) usage: Resources,
    /// As of the last tick.
    pub(crate) demand: Resources,
    /// As of the last tick.
    pub(crate) fair_share: Resources,
    /// For the invariant checker: the usage when it last could pass the maximum through no fault.
    pub(crate) excused: Resources,
    /// Runnable applications here and beneath.
    pub(crate) runnable: u32,
    /// For a leaf. A move debits its source and credits nobody, so this can fall below zero.
    pub(crate) master_usage: Resources,
    /// For a leaf: when a starvation check last found it at its minimum.
    pub(crate) last_at_min_share: Millis,
    pub(crate) kind: Kind,
    /// Its place among its siblings by name, once the tree has settled.
    pub(super) rank: u32,
    /// As last stored. See [`QueueTree::steady_share`](super::QueueTree::steady_share).
    pub(super) steady_share: Resources,
    /// Whether the next tick must visit it.
    pub(super) is_changed: bool,
    /// Whether its parent counts it among the children that no key can place.
    pub(super) is_unranked: bool,
}

impl Queue {
    #[inline]
    pub(crate) fn order(&self) -> &Order {
        match &self.kind {
            Kind::Leaf(leaf) => &leaf.rules().order,
            Kind::Parent(parent) => parent.order(),
        }
    }

    #[inline]
    pub(crate) fn leaf(&self) -> Option<&FSLeafQueue> {
        match &self.kind {
            Kind::Leaf(leaf) => Some(leaf),
            Kind::Parent(_) => None,
        }
    }

    /// By name.
    pub(crate) fn children(&self) -> &[QueueId] {
        match &self.kind {
            Kind::Leaf(_) => &[],
            Kind::Parent(parent) => parent.children(),
        }
    }

    /// Whether its own running-application limit is reached.
    pub(crate) fn is_full(&self) -> bool {
        self.limits.running_apps.is_some_and(|limit| self.runnable >= limit)
    }

    #[inline]
    pub(crate) fn contender<'a>(&'a self, cluster: &'a Resources) -> Contender<'a> {
        Contender {
            usage: &self.usage,
            demand: &self.demand,
            min_share: &self.limits.minimum,
            cluster,
            weight: self.limits.weight,
            start_time: 0,
            is_queue: true,
        }
    }

    /// Its terms when its parent divides one resource.
    pub(super) fn claim(&self, index: usize) -> Claim {
        Claim { weight: self.limits.weight, minimum: self.limits.minimum.get(index), maximum: self.maximum.get(index) }
    }

    /// What `maxAMShare` is a part of: the fair share or, where that is zero, what the cluster has
    /// free, up to the maximum.
    #[inline]
    pub(crate) fn master_base(&self, available: &Resources) -> Resources {
        self.fair_share.zip(&available.min(&self.maximum), |share, free| if share == 0 { free } else { share })
    }

    /// How much more a leaf's masters may hold, if there is a limit.
    #[inline]
    pub(crate) fn master_room(&self, available: &Resources) -> Option<Resources> {
        let part = self.limits.master_share?;
        Some(&self.master_base(available).map(|base| part_of(base, part)) - &self.master_usage)
    }

    /// Whether a leaf has a member that awaits its master.
    #[inline]
    pub(crate) fn awaits_masters(&self) -> bool {
        self.leaf().is_some_and(|leaf| leaf.wants().master != Pair::NONE)
    }

    /// What an offer must have to be of use here. It changes only with this queue's own subtree,
    /// share and limits, so the parent can keep it.
    #[inline]
    pub(crate) fn need(&self) -> Need {
        let room = Pair(
            self.maximum.memory().wrapping_sub(self.usage.memory()),
            self.maximum.vcores().wrapping_sub(self.usage.vcores()),
        );
        let leaf = match &self.kind {
            Kind::Leaf(leaf) => leaf,
            Kind::Parent(parent) => {
                return Some(parent.need()).filter(|need| need.size.fits_in(room)).unwrap_or(Need::EMPTY);
            }
        };
        let wants = leaf.wants();
        let may_reserve = wants.reserves_if_behind | wants.reserves_anyway;
        let mut need = Need::EMPTY;
        if wants.task.fits_in(room) {
            need = Need { size: wants.task, available: Pair::ANY, may_reserve };
        }
        if wants.master.fits_in(room)
            && let Some(memory) = self.available_for_master(Resources::MEMORY, wants.master.0)
            && let Some(vcores) = self.available_for_master(Resources::VCORES, wants.master.1)
        {
            need = need.merge(Need { size: wants.master, available: Pair(memory, vcores), may_reserve });
        }
        need
    }

    /// The least of one resource that the cluster must have free before the master share admits
    /// `amount` more, or `None` if nothing would be enough.
    #[inline]
    fn available_for_master(&self, index: usize, amount: i64) -> Option<i64> {
        let Some(part) = self.limits.master_share.filter(|&part| part >= 0.0) else { return Some(i64::MIN) };
        let wanted = self.master_usage.get(index).saturating_add(amount);
        let admits = |base: i64| wanted <= part_of(base, part);
        match self.fair_share.get(index) {
            0 if admits(self.maximum.get(index)) => {
                let estimate = ((wanted as f64 - 1.0) / f64::from(part)) as i64;
                // An estimate that rounding has put too high is given up, since too low is safe.
                let least = estimate.saturating_add(i64::from(!admits(estimate)));
                Some(if admits(least.saturating_sub(1)) { i64::MIN } else { least })
            }
            0 => None,
            share => admits(share).then_some(i64::MIN),
        }
    }
}

/// `amount` times `part`, rounded up. The part is widened first, so 0.1 of 10240 is 1025.
#[inline]
pub(crate) fn part_of(amount: i64, part: f32) -> i64 {
    let exact = amount as f64 * f64::from(part);
    // `ceil` would be a library call on baseline x86-64.
    let truncated = exact as i64;
    truncated.saturating_add(i64::from((truncated as f64) < exact))
}
