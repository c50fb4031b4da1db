//! The fair shares of a leaf's applications. Hadoop stores a share in each. Here the leaf stores the
//! share of one unit of weight, and an application's is worked out when it is read.

use std::collections::{BTreeMap, BTreeSet};

use smallvec::SmallVec;

use super::rules::LeafRules;
use crate::config::PolicyName;
use crate::model::{Millis, Resources};
use crate::policy::shares::{ShareSpec, share_per_unit_weight, share_per_weight};
use crate::queue::app::{AppSlot, FSAppAttempt};

/// Covers the rounding of an `f32` key, or of a division by a weight.
const ROUNDING_MARGIN: f64 = 1.0 + 1e-6;

#[derive(Clone, Debug, Default)]
pub(super) struct AppShares {
    /// For each resource that the policy divides, as of the last tick.
    share_per_weight: SmallVec<[f64; 2]>,
    /// What those ratios give an application of weight 1.
    unit_share: Resources,
    /// How many runnable applications have the weight 1.
    unit_weights: u32,
    /// How many have each other weight, by its bits.
    other_weights: BTreeMap<u32, u32>,
    /// Under fifo, the runnable applications by start time, then sequence.
    by_age: BTreeSet<(Millis, u64, AppSlot)>,
    /// The leaf's share at the last division, or `None` if the weights have changed since.
    divided: Option<Resources>,
}

impl AppShares {
    /// Counts a runnable application into the next division, with its present weight.
    pub(super) fn add(&mut self, app: &mut FSAppAttempt, slot: AppSlot, rules: &LeafRules) {
        if app.is_in_division {
            return;
        }
        (app.is_in_division, self.divided) = (true, None);
        if rules.order.policy == PolicyName::Fifo {
            self.by_age.insert((app.start_time(), app.sequence, slot));
        } else if app.weight == 1.0 {
            self.unit_weights += 1;
        } else {
            *self.other_weights.entry(app.weight.to_bits()).or_default() += 1;
        }
    }

    /// It must precede any change to the application's weight or sequence.
    pub(super) fn remove(&mut self, app: &mut FSAppAttempt, slot: AppSlot, rules: &LeafRules) {
        if !app.is_in_division {
            return;
        }
        (app.is_in_division, self.divided) = (false, None);
        if rules.order.policy == PolicyName::Fifo {
            self.by_age.remove(&(app.start_time(), app.sequence, slot));
        } else if app.weight == 1.0 {
            self.unit_weights -= 1;
        } else if let Some(count @ 2..) = self.other_weights.remove(&app.weight.to_bits()) {
            self.other_weights.insert(app.weight.to_bits(), count - 1);
        }
    }

    /// Whether dividing this share again would change nothing.
    pub(super) fn has_divided(&self, total: &Resources) -> bool {
        self.divided.as_ref() == Some(total)
    }

    /// Divides the leaf's share, in O(distinct weights).
    pub(super) fn divide(&mut self, total: &Resources, rules: &LeafRules) {
        let others = self.other_weights.iter().map(|(&bits, &count)| (f32::from_bits(bits), count));
        let weights = others.chain([(1.0, self.unit_weights)]);
        let members = weights.map(|(weight, count)| (ShareSpec::unbounded(weight), count));
        let ratio = |resource: usize| match self.other_weights.is_empty() {
            true => share_per_unit_weight(self.unit_weights, total.get(resource)),
            false => share_per_weight(members.clone(), total.get(resource)),
        };
        self.share_per_weight = (0..rules.order.divided_resources()).map(ratio).collect();
        self.unit_share =
            self.share_per_weight.iter().map(|&ratio| ShareSpec::unbounded(1.0).share_at(ratio)).collect();
        self.divided = Some(total.clone());
    }

    pub(super) fn unit_share(&self) -> &Resources {
        &self.unit_share
    }

    /// Under fifo, the application that `FifoPolicy.computeShares` gives the whole share.
    pub(super) fn eldest(&self) -> Option<AppSlot> {
        self.by_age.first().map(|&(_, _, slot)| slot)
    }

    /// The share that Hadoop's last tick would have stored in the application.
    #[inline]
    pub(super) fn share_of(&self, app: &FSAppAttempt) -> Resources {
        if app.is_in_division && app.weight == 1.0 && app.stored_share().is_zero() {
            return self.unit_share.clone();
        }
        let mut share = app.stored_share().clone();
        if app.is_in_division {
            for (resource, &ratio) in self.share_per_weight.iter().enumerate() {
                share.set(resource, ShareSpec::unbounded(app.weight).share_at(ratio));
            }
        }
        share
    }

    /// The *load* of an application that is exactly at its fair share, erring on the high side. A load
    /// is what a key orders by: memory or dominant share, over weight. So any application with this
    /// load or more has its share. `None` where a load cannot show that.
    pub(super) fn fair_share_load(&self, rules: &LeafRules) -> Option<f64> {
        let is_exact = !rules.size_based_weight && !rules.order.is_wide();
        let round = |&ratio: &f64| if is_exact { ratio.floor() } else { ratio * ROUNDING_MARGIN };
        let mut ratios = self.share_per_weight.iter().map(round);
        if rules.order.policy != PolicyName::Drf {
            return ratios.next();
        }
        // A resource that the cluster lacks counts in keys, but not in the test for starvation.
        ratios.enumerate().try_fold(0.0, |dominant: f64, (resource, ratio)| match rules.cluster.get(resource) {
            0 => None,
            total => Some(dominant.max(ratio / total as f64)),
        })
    }
}
