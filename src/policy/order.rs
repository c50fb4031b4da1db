//! One queue's policy in one cluster, and the comparisons of amounts that follow from it.

use std::cmp::Ordering;
use std::sync::Arc;

use smallvec::SmallVec;

use super::Policy;
use crate::config::PolicyName;
use crate::model::Resources;

/// Everything outside a member that its key depends on.
#[derive(Clone, Debug)]
pub(crate) struct Order {
    pub(crate) policy: PolicyName,
    /// Replaces the policy's order, and nothing else of it.
    pub(crate) custom: Option<Arc<dyn Policy>>,
    pub(crate) cluster: Resources,
    pub(crate) resource_count: usize,
}

impl Order {
    /// Whether keys need [`Wide`](super::key::Wide).
    pub(crate) fn is_wide(&self) -> bool {
        self.custom.is_some() || self.policy == PolicyName::Drf && self.resource_count > 2
    }

    pub(crate) fn follows_cluster(&self) -> bool {
        self.custom.is_some() || self.policy == PolicyName::Drf
    }

    /// How many components of a share the policy divides. The others keep their values.
    pub(crate) fn divided_resources(&self) -> usize {
        match self.policy {
            PolicyName::Fair => 1,
            PolicyName::Drf => self.resource_count,
            PolicyName::Fifo => 0,
        }
    }

    /// Whether `usage` is under `share`: in memory or, under drf, in dominant share.
    pub(crate) fn is_below(&self, usage: &Resources, share: &Resources) -> bool {
        if self.policy != PolicyName::Drf {
            usage.memory() < share.memory()
        } else if self.cluster.is_zero() {
            compare_in_empty_cluster(usage, share).is_lt()
        } else {
            self.dominant_share(usage) < self.dominant_share(share)
        }
    }

    /// Compares two amounts: by memory or, under drf, by their shares from the largest down.
    pub(crate) fn compare(&self, left: &Resources, right: &Resources) -> Ordering {
        if self.policy != PolicyName::Drf {
            return left.memory().cmp(&right.memory());
        }
        if self.cluster.is_zero() {
            return compare_in_empty_cluster(left, right);
        }
        let descending = |amounts: &Resources| {
            let mut shares: SmallVec<[f64; 6]> = self.shares(amounts).collect();
            shares.sort_unstable_by(|one, other| other.total_cmp(one));
            shares
        };
        descending(left).partial_cmp(&descending(right)).unwrap_or(Ordering::Equal)
    }

    pub(crate) fn dominant_share(&self, amounts: &Resources) -> f64 {
        self.shares(amounts).fold(0.0, f64::max)
    }

    /// The part of the cluster that each amount is, for the resources that the cluster has.
    fn shares<'a>(&'a self, amounts: &'a Resources) -> impl Iterator<Item = f64> + 'a {
        let present = self.cluster.iter().enumerate().filter(|&(_, total)| total != 0);
        present.map(|(index, total)| amounts.get(index) as f64 / total as f64)
    }
}

/// With no shares to go by, Hadoop orders two amounts only if one holds the other.
fn compare_in_empty_cluster(left: &Resources, right: &Resources) -> Ordering {
    right.fits_in(left).cmp(&left.fits_in(right))
}
