//! Applications and queues, each kept in policy order as it changes.
//!
//! [`FSLeafQueue`] works on its own, for those who want the maintained demand set and no more.

mod app;
mod blacklists;
mod by_width;
mod delay;
mod fs_queue;
mod leaf;
mod limits;
mod offer;
mod parent;
mod requests;
mod summary;
mod tree;

pub use app::FSAppAttempt;
pub(crate) use app::{AppSlot, Master, Runnability};
pub(crate) use delay::{DelayRule, DelayState};
pub(crate) use fs_queue::{FSQueue, Kind, part_of};
pub use leaf::FSLeafQueue;
pub(crate) use leaf::filter::{AllApps, BatchingOffer, ClassFilter, DueForStarvationCheck};
pub(crate) use leaf::index::Cursor;
pub use leaf::standalone::AttemptId;
#[cfg(feature = "scenario")]
pub(crate) use limits::Limits;
pub(crate) use offer::Offer;
pub(crate) use parent::ChildWalk;
pub(crate) use requests::{Entry, PlaceId, Request};
pub(crate) use summary::MemoryVcores;
pub(crate) use tree::orders::Orders;
pub(crate) use tree::{AppLocation, QueueTree};

#[cfg(test)]
mod tests;
