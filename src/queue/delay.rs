//! Delay scheduling, as in `FSAppAttempt.getAllowedLocalityLevel`.
//!
//! Each offer of a node to a request is a *scheduling opportunity*. After enough of them the request
//! accepts a named rack in place of a named node, and after more it accepts any node.

use crate::config::LocalityDelay;
use crate::model::Locality;

/// Where delay scheduling stands for one request key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct DelayState {
    /// The farthest locality that the request accepts.
    pub(crate) allowed_level: Locality,
    /// Since the level was last relaxed. A nearer grant tightens the level but keeps this count.
    pub(crate) opportunities: u32,
}

/// When a request relaxes, in a cluster of so many nodes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct DelayRule {
    pub(crate) thresholds: LocalityDelay,
    pub(crate) nodes: usize,
}

impl DelayRule {
    /// The state after one more opportunity. `before` is `None` at the first.
    #[inline]
    pub(crate) fn after_one(self, before: Option<DelayState>) -> DelayState {
        let Some(DelayState { allowed_level, opportunities }) = before else {
            return DelayState { allowed_level: Locality::Node, opportunities: 1 };
        };
        let opportunities = opportunities.saturating_add(1);
        if f64::from(opportunities) <= self.limit_at(allowed_level) {
            return DelayState { allowed_level, opportunities };
        }
        let relaxed = if allowed_level == Locality::Node { Locality::Rack } else { Locality::Any };
        DelayState { allowed_level: relaxed, opportunities: 0 }
    }

    /// The state after `count` more opportunities, at least one, in O(1).
    pub(super) fn after_many(self, mut before: Option<DelayState>, mut count: u64) -> DelayState {
        loop {
            let mut state = self.after_one(before);
            count -= 1;
            let within_limit = (self.limit_at(state.allowed_level) as u64).saturating_sub(state.opportunities.into());
            let skipped = within_limit.min(count);
            state.opportunities = state.opportunities.saturating_add(skipped.try_into().unwrap_or(u32::MAX));
            count -= skipped;
            if count == 0 {
                return state;
            }
            before = Some(state);
        }
    }

    /// A request relaxes when it has had more opportunities than this at a level.
    #[inline]
    pub(crate) fn limit_at(self, level: Locality) -> f64 {
        match level {
            Locality::Node => self.nodes as f64 * f64::from(self.thresholds.node.min(1.0)),
            Locality::Rack => self.nodes as f64 * f64::from(self.thresholds.rack.min(1.0)),
            Locality::Any => f64::INFINITY,
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn opportunities_counted_together_equal_opportunities_counted_singly(
            level in prop::option::of(prop::sample::select(vec![Locality::Node, Locality::Rack, Locality::Any])),
            opportunities in 0..12_u32,
            (node, rack, nodes) in (0.0..1.5_f32, 0.0..1.5_f32, 1..10_usize),
        ) {
            let before = level.map(|allowed_level| DelayState { allowed_level, opportunities });
            let rule = DelayRule { thresholds: LocalityDelay::new(node, rack), nodes };
            let mut singly = before;
            for count in 1..30 {
                singly = Some(rule.after_one(singly));
                prop_assert_eq!(Some(rule.after_many(before, count)), singly);
            }
        }
    }
}
