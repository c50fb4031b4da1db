//! The summaries by which a search passes over whole subtrees.
//!
//! They hold the least of each resource, and those minima may come from different members. So a
//! summary can let a useless subtree through, but never rules out a useful one.

use crate::demand::Summary;
use crate::model::Resources;

/// How many custom resources a summary tracks.
const CUSTOM_RESOURCES: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct MemoryVcores {
    pub(crate) memory: i64,
    pub(crate) vcores: i64,
}

impl MemoryVcores {
    /// Fits nowhere. It stands for the smallest request where there is no request.
    pub(super) const NONE: Self = Self::new(i64::MAX, i64::MAX);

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
    fn min(self, other: Self) -> Self {
        Self::new(self.memory.min(other.memory), self.vcores.min(other.vcores))
    }
}

/// What some applications ask for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct RequestSummary {
    pub(super) smallest: MemoryVcores,
    /// The least of the first few custom resources, up to 255. Only the choice of nodes to wake reads it.
    custom: [u8; CUSTOM_RESOURCES],
    /// Whether one of them might reserve a node that lacks the room.
    pub(crate) may_reserve: bool,
}

impl RequestSummary {
    /// Of one request that may not reserve.
    pub(super) fn of(size: &Resources) -> Self {
        let custom = std::array::from_fn(|index| u8::try_from(size.get(2 + index)).unwrap_or(u8::MAX));
        Self { smallest: MemoryVcores::of(size), custom, may_reserve: false }
    }

    #[inline]
    pub(crate) fn is_empty(self) -> bool {
        self.smallest.is_none()
    }

    /// A node with less than this free has room for none of the requests.
    #[inline]
    pub(crate) fn least_room(self) -> Resources {
        let room = Resources::new(self.smallest.memory, self.smallest.vcores);
        if self.custom == [0; CUSTOM_RESOURCES] {
            room
        } else {
            room.iter().chain(self.custom.map(i64::from)).collect()
        }
    }

    /// Itself, unless not even the smallest request fits.
    #[inline]
    pub(super) fn within(self, headroom: MemoryVcores) -> Self {
        if self.smallest.fits_in(headroom) { self } else { Self::EMPTY }
    }
}

impl Summary for RequestSummary {
    const EMPTY: Self = Self { smallest: MemoryVcores::NONE, custom: [u8::MAX; CUSTOM_RESOURCES], may_reserve: false };

    #[inline]
    fn merge(self, other: Self) -> Self {
        Self {
            smallest: self.smallest.min(other.smallest),
            custom: std::array::from_fn(|index| self.custom[index].min(other.custom[index])),
            may_reserve: self.may_reserve | other.may_reserve,
        }
    }
}

/// What the applications of one or more classes of a leaf ask for. Masters are kept apart, since
/// `maxAMShare` may hold them all back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct LeafSummary {
    /// Of the applications that await no master.
    pub(super) tasks: RequestSummary,
    pub(super) masters: RequestSummary,
}

impl Summary for LeafSummary {
    const EMPTY: Self = Self { tasks: RequestSummary::EMPTY, masters: RequestSummary::EMPTY };

    #[inline]
    fn merge(self, other: Self) -> Self {
        Self { tasks: self.tasks.merge(other.tasks), masters: self.masters.merge(other.masters) }
    }
}

/// What the applications beneath one or more queues ask for. Requests that those queues' own
/// `maxResources` or `maxAMShare` block are left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct SubtreeSummary {
    pub(super) tasks: RequestSummary,
    pub(super) masters: RequestSummary,
    /// The least that the whole cluster must have free for one of the masters. Where a leaf has no share
    /// of a resource, as of vcores under fair, its `maxAMShare` is a part of what is free.
    pub(super) least_available: MemoryVcores,
}

impl SubtreeSummary {
    /// Whether no offer could be used.
    #[inline]
    pub(crate) fn is_empty(self) -> bool {
        self.tasks.is_empty() & self.masters.is_empty()
    }

    /// The requests that no limit blocks while the cluster has this much free.
    #[inline]
    pub(crate) fn unblocked(self, available: MemoryVcores) -> RequestSummary {
        if self.least_available.fits_in(available) { self.tasks.merge(self.masters) } else { self.tasks }
    }
}

impl Summary for SubtreeSummary {
    const EMPTY: Self =
        Self { tasks: RequestSummary::EMPTY, masters: RequestSummary::EMPTY, least_available: MemoryVcores::NONE };

    #[inline]
    fn merge(self, other: Self) -> Self {
        Self {
            tasks: self.tasks.merge(other.tasks),
            masters: self.masters.merge(other.masters),
            least_available: self.least_available.min(other.least_available),
        }
    }
}
