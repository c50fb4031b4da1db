//! Applications and queues, each kept in policy order as it changes.
//!
//! [`FSLeafQueue`] works on its own, for those who want the maintained demand set and no more.

mod app;
mod app_index;
mod app_shares;
mod common;
mod leaf;
mod limits;
mod need;
mod notes;
mod parent;
mod requests;
mod shape;
mod sieve;
mod standalone;
mod steady;
mod structure;
mod tick;
mod tree;

pub use app::FSAppAttempt;
pub(crate) use app::{Master, Slot, Standing};
pub(crate) use app_index::Cursor;
pub(crate) use common::{Kind, Queue, part_of};
pub use leaf::FSLeafQueue;
pub(crate) use leaf::Terms;
pub(crate) use need::Pair;
pub(crate) use notes::{Blacklists, Patience};
pub(crate) use parent::ChildWalk;
pub(crate) use requests::{Entry, PlaceId, Request};
pub(crate) use sieve::{Awake, Everyone, Offer, Sieve, Tallying};
pub use standalone::AttemptId;
pub(crate) use tree::{QueueTree, Seat};

use crate::demand::Key;
use crate::policy::key::SortKey;

/// Joins the two layers above: any policy's key can order a demand set.
impl<K: SortKey> Key for K {
    #[inline]
    fn absent() -> Self {
        K::LAST
    }

    #[inline]
    fn precedes(&self, other: &Self) -> bool {
        self.is_before(other)
    }

    #[inline]
    fn item(&self) -> u32 {
        self.owner()
    }

    #[inline]
    fn least(&self, other: &Self) -> Self {
        self.first_of(other)
    }
}

/// A structure built on one of the two widths of key.
#[derive(Clone, Debug)]
enum ByWidth<N, W> {
    Narrow(N),
    Wide(Box<W>),
}

/// Runs the same code on whichever width is there.
macro_rules! either_width {
    ($value:expr, $inner:ident => $body:expr) => {
        match $value {
            $crate::queue::ByWidth::Narrow($inner) => $body,
            $crate::queue::ByWidth::Wide($inner) => $body,
        }
    };
}
use either_width;

#[cfg(test)]
mod tests;
