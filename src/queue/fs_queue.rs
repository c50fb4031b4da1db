//! What every queue of the tree has, leaf or parent.

use super::leaf::FSLeafQueue;
use super::limits::Limits;
use super::parent::{ChildPosition, FSParentQueue};
use super::summary::{MemoryVcores, RequestSummary, SubtreeSummary};
use crate::demand::Summary;
use crate::model::{Millis, QueueId, Resources};
use crate::policy::order::Order;
use crate::policy::shares::ShareSpec;
use crate::policy::{Contender, Identity};

#[derive(Clone, Debug)]
#[expect(clippy::large_enum_variant, reason = "most queues are leaves, and a box would cost each grant a cache miss")]
pub(crate) enum Kind {
    Leaf(FSLeafQueue),
    Parent(FSParentQueue),
}

/// The tree lends a queue only for reading. Changes go through its door.
#[derive(Clone, Debug)]
pub(crate) struct FSQueue {
    pub(crate) name: String,
    pub(crate) parent: Option<QueueId>,
    /// The opposite of Hadoop's `isDynamic`: neither made on demand nor dropped from the allocations since.
    pub(crate) is_declared: bool,
    pub(crate) created_at: Millis,
    pub(crate) limits: Limits,
    /// The effective maximum in the present cluster.
    pub(crate) maximum: Resources,
    pub(crate) usage: Resources,
    /// As of the last tick.
    pub(crate) demand: Resources,
    /// As of the last tick.
    pub(crate) fair_share: Resources,
    /// Usage may rightly exceed the maximum after the maximum falls, or after a grant of another size
    /// than the one that was tested. This is the usage just after the last such event, for
    /// `reference::check`.
    pub(crate) tolerated_usage: Resources,
    /// Runnable applications here and beneath.
    pub(crate) runnable: u32,
    /// What a leaf's masters hold. As in Hadoop, a move subtracts the master from its source and adds
    /// it nowhere, so this can fall below zero.
    pub(crate) master_usage: Resources,
    pub(crate) kind: Kind,
    pub(super) position: ChildPosition,
    /// Whether the next tick must visit it.
    pub(super) is_changed: bool,
}

impl FSQueue {
    /// An empty queue that is not declared. Its `maximum` is still to be set.
    pub(super) fn new(name: &str, parent: Option<QueueId>, limits: Limits, kind: Kind, now: Millis) -> Self {
        Self {
            name: name.to_owned(),
            parent,
            is_declared: false,
            created_at: now,
            limits,
            maximum: Resources::ZERO,
            usage: Resources::ZERO,
            demand: Resources::ZERO,
            fair_share: Resources::ZERO,
            tolerated_usage: Resources::ZERO,
            runnable: 0,
            master_usage: Resources::ZERO,
            kind,
            position: ChildPosition::default(),
            is_changed: false,
        }
    }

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

    /// Only for a leaf.
    #[inline]
    pub(super) fn leaf_mut(&mut self) -> &mut FSLeafQueue {
        match &mut self.kind {
            Kind::Leaf(leaf) => leaf,
            Kind::Parent(_) => unreachable!("applications are in leaves"),
        }
    }

    /// Only for a parent.
    #[inline]
    pub(super) fn parent_mut(&mut self) -> &mut FSParentQueue {
        match &mut self.kind {
            Kind::Leaf(_) => unreachable!("queues are in parents"),
            Kind::Parent(parent) => parent,
        }
    }

    /// By name.
    pub(crate) fn children(&self) -> &[QueueId] {
        match &self.kind {
            Kind::Leaf(_) => &[],
            Kind::Parent(parent) => parent.children(),
        }
    }

    /// Whether its own `maxRunningApps` is reached.
    pub(crate) fn is_at_max_apps(&self) -> bool {
        self.limits.running_apps.is_some_and(|limit| self.runnable >= limit)
    }

    /// How much more its own `maxResources` allows.
    #[inline]
    pub(crate) fn headroom(&self) -> Resources {
        &self.maximum - &self.usage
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
            identity: Identity::Queue { name: &self.name },
        }
    }

    /// What decides its part when its parent divides one resource.
    pub(super) fn share_spec(&self, resource: usize) -> ShareSpec {
        let (minimum, maximum) = (self.limits.minimum.get(resource), self.maximum.get(resource));
        ShareSpec { weight: self.limits.weight, minimum, maximum }
    }

    /// What `maxAMShare` is a part of, as in `FSLeafQueue.computeMaxAMResource`: the fair share or,
    /// where that is zero, what the cluster has free, up to the maximum.
    #[inline]
    pub(crate) fn master_base(&self, available: &Resources) -> Resources {
        self.fair_share.zip(&available.min(&self.maximum), |share, free| if share == 0 { free } else { share })
    }

    /// How much more a leaf's masters may hold, if there is a limit.
    #[inline]
    pub(crate) fn master_headroom(&self, available: &Resources) -> Option<Resources> {
        let part = self.limits.master_share?;
        Some(&self.master_base(available).map(|base| part_of(base, part)) - &self.master_usage)
    }

    /// It depends only on this queue's own subtree, share and limits, so the parent can store it.
    #[inline]
    pub(super) fn summary(&self) -> SubtreeSummary {
        let headroom = MemoryVcores::new(
            self.maximum.memory().wrapping_sub(self.usage.memory()),
            self.maximum.vcores().wrapping_sub(self.usage.vcores()),
        );
        let (tasks, masters, least_available) = match &self.kind {
            Kind::Leaf(leaf) => {
                let apps = leaf.summary();
                (apps.tasks, apps.masters, self.available_for_masters(apps.masters))
            }
            Kind::Parent(parent) => {
                let children = parent.summary();
                (children.tasks, children.masters, children.least_available)
            }
        };
        let tasks = tasks.within(headroom);
        if !least_available.is_none() && masters.smallest.fits_in(headroom) {
            SubtreeSummary { tasks, masters, least_available }
        } else {
            SubtreeSummary { tasks, ..SubtreeSummary::EMPTY }
        }
    }

    /// The least that the cluster must have free before `maxAMShare` admits one of these masters.
    #[inline]
    fn available_for_masters(&self, masters: RequestSummary) -> MemoryVcores {
        if !masters.is_empty()
            && let Some(memory) = self.available_for_master(Resources::MEMORY, masters.smallest.memory)
            && let Some(vcores) = self.available_for_master(Resources::VCORES, masters.smallest.vcores)
        {
            MemoryVcores::new(memory, vcores)
        } else {
            MemoryVcores::NONE
        }
    }

    /// The least of one resource that the cluster must have free before `maxAMShare` admits a master
    /// that needs `amount` of it, or `None` if nothing would be enough.
    #[inline]
    fn available_for_master(&self, resource: usize, amount: i64) -> Option<i64> {
        let Some(part) = self.limits.master_share.filter(|&part| part >= 0.0) else { return Some(i64::MIN) };
        let wanted = self.master_usage.get(resource).saturating_add(amount);
        let admits = |base: i64| wanted <= part_of(base, part);
        match self.fair_share.get(resource) {
            0 if admits(self.maximum.get(resource)) => {
                let estimate = ((wanted as f64 - 1.0) / f64::from(part)) as i64;
                let least = estimate.saturating_add(i64::from(!admits(estimate)));
                // Too low an answer only costs a visit, but too high a one would lose a grant.
                let is_too_high = admits(least.saturating_sub(1));
                Some(if is_too_high { i64::MIN } else { least })
            }
            0 => None,
            share => admits(share).then_some(i64::MIN),
        }
    }
}

/// `amount` times `part`, rounded up. As in Hadoop the part is widened first, so 0.1 of 10240 is 1025.
#[inline]
pub(crate) fn part_of(amount: i64, part: f32) -> i64 {
    let exact = amount as f64 * f64::from(part);
    // `ceil` would be a library call on baseline x86-64.
    let truncated = exact as i64;
    truncated.saturating_add(i64::from((truncated as f64) < exact))
}
