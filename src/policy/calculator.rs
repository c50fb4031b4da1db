//! Compares amounts of resources, as a policy's `ResourceCalculator` does in Hadoop.

use std::cmp::Ordering;

use smallvec::SmallVec;

use crate::config::PolicyName;
use crate::model::Resources;

/// Compares by memory or, under drf, by shares of the cluster.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Calculator<'a> {
    pub(crate) policy: PolicyName,
    pub(crate) cluster: &'a Resources,
}

impl Calculator<'_> {
    /// `FSAppAttempt.isUsageBelowShare`. Under drf only the dominant shares count.
    #[inline]
    pub(crate) fn is_below(self, usage: &Resources, share: &Resources) -> bool {
        if self.policy != PolicyName::Drf {
            usage.memory() < share.memory()
        } else if self.cluster.is_zero() {
            compare_in_empty_cluster(usage, share).is_lt()
        } else {
            self.dominant_share(usage) < self.dominant_share(share)
        }
    }

    /// If `measure(a) < measure(b)` then `is_below(a, b)`. It is `None` under drf in an empty cluster.
    pub(crate) fn measure(self, amounts: &Resources) -> Option<f64> {
        match self.policy {
            PolicyName::Drf => (!self.cluster.is_zero()).then(|| self.dominant_share(amounts)),
            _ => Some(amounts.memory() as f64),
        }
    }

    /// `ResourceCalculator.compare`. Under drf the shares count from the largest down.
    pub(crate) fn compare(self, left: &Resources, right: &Resources) -> Ordering {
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

    #[inline]
    fn dominant_share(self, amounts: &Resources) -> f64 {
        let share = |index: usize| match self.cluster.get(index) {
            0 => 0.0,
            total => amounts.get(index) as f64 / total as f64,
        };
        let of_two = share(Resources::MEMORY).max(share(Resources::VCORES)).max(0.0);
        if amounts.width() == 2 { of_two } else { (2..amounts.width()).map(share).fold(of_two, f64::max) }
    }

    /// The part of the cluster that each amount is, for the resources that the cluster has.
    fn shares(self, amounts: &Resources) -> impl Iterator<Item = f64> {
        let present = self.cluster.iter().enumerate().filter(|&(_, total)| total != 0);
        present.map(|(index, total)| amounts.get(index) as f64 / total as f64)
    }
}

/// With no shares to go by, Hadoop orders two amounts only if one holds the other.
fn compare_in_empty_cluster(left: &Resources, right: &Resources) -> Ordering {
    right.fits_in(left).cmp(&left.fits_in(right))
}
