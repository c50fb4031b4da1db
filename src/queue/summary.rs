//! The summaries by which a search passes over whole subtrees.
//!
//! They track memory and vcores only, and the two minima may come from different members. So a
//! summary can let a useless subtree through, but never rules out a useful one.

use crate::demand::Summary;
use crate::model::Resources;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct MemoryVcores {
    pub(crate) memory: i64,
    pub(crate) vcores: i64,
}

impl MemoryVcores {
    /// Fits nowhere. It stands for the smallest request where there is no request.
    pub(super) const NONE: Self = Self::new(i64::MAX, i64::MAX);
    /// Fits anywhere.
    pub(super) const ANY: Self = Self::new(i64::MIN, i64::MIN);

    #[inline]
    pub(super) const fn new(memory: i64, vcores: i64) -> Self {
        Self { memory, vcores }
    }

    #[inline]
    pub(crate) fn of(resources: &Resources) -> Self {
        Self::new(resources.memory(), resources.vcores())
    }

    #[inline]
    pub(crate) fn fits_in(self, room: Self) -> bool {
        (self.memory <= room.memory) & (self.vcores <= room.vcores) & !self.is_none()
    }

    #[inline]
    pub(super) fn is_none(self) -> bool {
        self.memory == Self::NONE.memory
    }

    #[inline]
    pub(super) fn min(self, other: Self) -> Self {
        Self::new(self.memory.min(other.memory), self.vcores.min(other.vcores))
    }
}

/// What the applications of one or more classes of a leaf ask for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct LeafSummary {
    /// The smallest request of the applications that need no master.
    pub(super) smallest_task: MemoryVcores,
    /// The smallest request of those that await one.
    pub(super) smallest_master: MemoryVcores,
    /// Whether one may reserve a node if its key shows that it is below its fair share.
    pub(super) may_reserve_below_share: bool,
    /// Whether one may reserve a node whatever its key.
    pub(super) may_reserve_at_any_key: bool,
}

impl LeafSummary {
    #[inline]
    pub(super) fn may_reserve(self) -> bool {
        self.may_reserve_below_share | self.may_reserve_at_any_key
    }
}

impl Summary for LeafSummary {
    const EMPTY: Self = Self {
        smallest_task: MemoryVcores::NONE,
        smallest_master: MemoryVcores::NONE,
        may_reserve_below_share: false,
        may_reserve_at_any_key: false,
    };

    #[inline]
    fn merge(self, other: Self) -> Self {
        Self {
            smallest_task: self.smallest_task.min(other.smallest_task),
            smallest_master: self.smallest_master.min(other.smallest_master),
            may_reserve_below_share: self.may_reserve_below_share | other.may_reserve_below_share,
            may_reserve_at_any_key: self.may_reserve_at_any_key | other.may_reserve_at_any_key,
        }
    }
}

/// What an offer must have before any application beneath one or more queues can use it. Requests
/// that those queues' own `maxResources` or `maxAMShare` block are left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct SubtreeSummary {
    pub(crate) smallest_request: MemoryVcores,
    /// The least that the whole cluster must have free. This binds only when nothing but masters
    /// wait, and their `maxAMShare` is a part of what is free.
    pub(crate) least_available: MemoryVcores,
    /// Whether a node that lacks the room might be reserved.
    pub(crate) may_reserve: bool,
}

impl SubtreeSummary {
    /// Whether no offer could be used.
    #[inline]
    pub(crate) fn is_empty(self) -> bool {
        self.smallest_request.is_none()
    }
}

impl Summary for SubtreeSummary {
    const EMPTY: Self =
        Self { smallest_request: MemoryVcores::NONE, least_available: MemoryVcores::NONE, may_reserve: false };

    #[inline]
    fn merge(self, other: Self) -> Self {
        Self {
            smallest_request: self.smallest_request.min(other.smallest_request),
            least_available: self.least_available.min(other.least_available),
            may_reserve: self.may_reserve | other.may_reserve,
        }
    }
}
