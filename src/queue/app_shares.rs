//! The fair shares of a leaf's applications, kept as one level rather than one share each.

use std::collections::{BTreeMap, BTreeSet};

use smallvec::SmallVec;

use super::app::{FSAppAttempt, Slot};
use super::leaf::LeafRules;
use crate::config::PolicyName;
use crate::model::{Millis, Resources};
use crate::policy::shares::{Claim, level};

/// Covers the rounding of an `f32` key, or of a division by a weight.
const ROUNDING_MARGIN: f64 = 1.0 + 1e-6;

#[derive(Clone, Debug, Default)]
pub(super) struct AppShares {
    /// For each resource that the policy divides, the share of one unit of weight at the last tick.
    levels: SmallVec<[f64; 2]>,
    /// How many runnable applications have the weight 1.
    unit_weights: u32,
    /// How many have each other weight, by its bits.
    other_weights: BTreeMap<u32, u32>,
    /// Under fifo, the runnable applications by start time, then turn.
    by_age: BTreeSet<(Millis, u64, Slot)>,
    /// The leaf's share that `levels` divide, or `None` if the weights have changed since.
    divided: Option<Resources>,
}

impl AppShares {
    /// Counts a runnable application in, with its present weight.
    pub(super) fn add(&mut self, app: &FSAppAttempt, slot: Slot, rules: &LeafRules) {
        self.divided = None;
        if rules.order.policy == PolicyName::Fifo {
            self.by_age.insert((app.start_time(), app.turn, slot));
        } else if app.weight == 1.0 {
            self.unit_weights += 1;
        } else {
            *self.other_weights.entry(app.weight.to_bits()).or_default() += 1;
        }
    }

    pub(super) fn remove(&mut self, app: &FSAppAttempt, slot: Slot, rules: &LeafRules) {
        self.divided = None;
        if rules.order.policy == PolicyName::Fifo {
            self.by_age.remove(&(app.start_time(), app.turn, slot));
        } else if app.weight == 1.0 {
            self.unit_weights -= 1;
        } else if let Some(count @ 2..) = self.other_weights.remove(&app.weight.to_bits()) {
            self.other_weights.insert(app.weight.to_bits(), count - 1);
        }
    }

    /// Divides the leaf's share, in O(distinct weights). Returns whether there was anything to do.
    pub(super) fn divide(&mut self, total: &Resources, rules: &LeafRules) -> bool {
        if self.divided.as_ref() == Some(total) {
            return false;
        }
        let others = self.other_weights.iter().map(|(&bits, &count)| (f32::from_bits(bits), count));
        let claims = others.chain([(1.0, self.unit_weights)]).map(|(weight, count)| (Claim::unbounded(weight), count));
        self.levels =
            (0..rules.order.divided_resources()).map(|index| level(claims.clone(), total.get(index))).collect();
        self.divided = Some(total.clone());
        true
    }

    /// Under fifo, the application that gets the whole share.
    pub(super) fn eldest(&self) -> Option<Slot> {
        self.by_age.first().map(|&(_, _, slot)| slot)
    }

    /// The share that Hadoop's last tick would have stored in the application.
    pub(super) fn share_of(&self, app: &FSAppAttempt) -> Resources {
        let mut share = app.kept_share().clone();
        if app.has_level_share {
            for (index, &level) in self.levels.iter().enumerate() {
                share.set(index, Claim::unbounded(app.weight).share_at(level));
            }
        }
        share
    }

    /// A usage over weight from which no application is under its share, if keys can show that.
    pub(super) fn cutoff_load(&self, rules: &LeafRules) -> Option<f64> {
        let order = &rules.order;
        let is_exact = !rules.size_based_weight && !order.is_wide();
        let mut levels =
            self.levels.iter().map(|&level| if is_exact { level.floor() } else { level * ROUNDING_MARGIN });
        if order.policy != PolicyName::Drf {
            return levels.next();
        }
        // A resource that the cluster lacks counts in keys, but not in the test for starvation.
        levels.enumerate().try_fold(0.0, |dominant: f64, (index, level)| match order.cluster.get(index) {
            0 => None,
            total => Some(dominant.max(level / total as f64)),
        })
    }
}
