//! An application's fair share, which each engine keeps in its own way.

use crate::model::Resources;
use crate::queue::{AppLocation, QueueTree};

pub(crate) trait Shares {
    /// As of the last tick.
    fn share(&self, tree: &QueueTree, location: AppLocation) -> Resources;

    /// `FSAppAttempt.isStarved`: it is below its fair share, or has min-share starvation.
    fn is_starved(&self, tree: &QueueTree, location: AppLocation) -> bool {
        !tree.app(location).min_share_starvation().is_zero() || self.is_below_share(tree, location)
    }

    /// `FSAppAttempt.isStarvedForFairShare`.
    fn is_below_share(&self, tree: &QueueTree, location: AppLocation) -> bool {
        tree.calculator(location.queue).is_below(&tree.app(location).usage, &self.share(tree, location))
    }
}

/// The shares that the leaves keep up to date.
pub(super) struct StoredShares;

impl Shares for StoredShares {
    fn share(&self, tree: &QueueTree, location: AppLocation) -> Resources {
        tree.leaf(location.queue).share_of(location.slot)
    }
}
