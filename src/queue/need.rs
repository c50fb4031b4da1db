//! The summaries by which a search passes over whole subtrees.
//!
//! They track memory and vcores only, and minima that may come from different members. So they can
//! let a useless subtree through, but never rule out a useful one.

use crate::demand::Summary;
use crate::model::Resources;

/// Memory and vcores.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Pair(pub(crate) i64, pub(crate) i64);

impl Pair {
    /// The least size of no asks.
    pub(super) const NONE: Self = Self(i64::MAX, i64::MAX);
    /// A requirement that everything meets.
    pub(super) const ANY: Self = Self(i64::MIN, i64::MIN);

    #[inline]
    pub(crate) fn of(resources: &Resources) -> Self {
        Self(resources.memory(), resources.vcores())
    }

    #[inline]
    pub(crate) fn fits_in(self, room: Self) -> bool {
        (self.0 <= room.0) & (self.1 <= room.1) & (self.0 != Self::NONE.0)
    }

    #[inline]
    pub(super) fn min(self, other: Self) -> Self {
        Self(self.0.min(other.0), self.1.min(other.1))
    }
}

/// What the applications in part of a leaf ask for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Wants {
    /// The least size among applications that need no master.
    pub(super) task: Pair,
    /// The least size among those that await one.
    pub(super) master: Pair,
    /// Whether one could reserve a node if it were under the leaf's common share.
    pub(super) reserves_if_behind: bool,
    /// Whether one could reserve a node whatever its place in the order.
    pub(super) reserves_anyway: bool,
}

impl Summary for Wants {
    const EMPTY: Self =
        Self { task: Pair::NONE, master: Pair::NONE, reserves_if_behind: false, reserves_anyway: false };

    #[inline]
    fn merge(self, other: Self) -> Self {
        Self {
            task: self.task.min(other.task),
            master: self.master.min(other.master),
            reserves_if_behind: self.reserves_if_behind | other.reserves_if_behind,
            reserves_anyway: self.reserves_anyway | other.reserves_anyway,
        }
    }
}

/// What an offer must have before anything beneath some queues can use it. The queues' own
/// maxima and master shares are already allowed for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Need {
    /// The least size asked for.
    pub(crate) size: Pair,
    /// The least that the whole cluster must have free. Above nothing when only masters wait
    /// and their limit is a part of what is free.
    pub(crate) available: Pair,
    /// Whether a node that lacks the room might be reserved.
    pub(crate) may_reserve: bool,
}

impl Summary for Need {
    const EMPTY: Self = Self { size: Pair::NONE, available: Pair::NONE, may_reserve: false };

    #[inline]
    fn merge(self, other: Self) -> Self {
        Self {
            size: self.size.min(other.size),
            available: self.available.min(other.available),
            may_reserve: self.may_reserve | other.may_reserve,
        }
    }
}

impl Need {
    #[inline]
    pub(crate) fn is_empty(self) -> bool {
        self.size.0 == Pair::NONE.0
    }
}
