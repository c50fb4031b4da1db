//! The seeded generator of one case, and the features that the case uses.
//!
//! One feature can hide a fault in another: a reload, for example, rebuilds every stale index. So each
//! case turns many features off, which is known as swarm testing.

use std::ops::RangeInclusive;

use rand::distr::uniform::SampleUniform;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Feature {
    Drf,
    Fifo,
    ExtraResources,
    Nesting,
    Weights,
    /// Zero and negative weights.
    ZeroWeights,
    Minimums,
    Maximums,
    Masters,
    AppLimits,
    Placement,
    Acls,
    LargeContainers,
    FineSizes,
    Delay,
    Places,
    Strict,
    SeveralRequests,
    Preemption,
    SizeWeights,
    AssignMultiple,
    /// Dozens of applications, whose numbers pass 9999.
    Crowd,
    /// Nodes that change the dominant resource, resizes between a tick and its preemption, and the
    /// removal of a queue just after a move out of it.
    SuddenChanges,
    CustomPolicies,
    /// Asks that give each host or rack its own count.
    PlaceCounts,
    /// `advance_to` in place of ticks by hand.
    Clock,
    /// Stale handles, bad amounts and times that go back.
    BadCalls,
    Attributes,
    ServedReservations,
}

/// In how many of a hundred cases each feature is on.
const FREQUENCIES: [(Feature, u32); 29] = [
    (Feature::Drf, 50),
    (Feature::Fifo, 35),
    (Feature::ExtraResources, 25),
    (Feature::Nesting, 50),
    (Feature::Weights, 50),
    (Feature::ZeroWeights, 25),
    (Feature::Minimums, 50),
    (Feature::Maximums, 40),
    (Feature::Masters, 45),
    (Feature::AppLimits, 35),
    (Feature::Placement, 20),
    (Feature::Acls, 12),
    (Feature::LargeContainers, 60),
    (Feature::FineSizes, 30),
    (Feature::Delay, 30),
    (Feature::Places, 45),
    (Feature::Strict, 25),
    (Feature::SeveralRequests, 50),
    (Feature::Preemption, 55),
    (Feature::SizeWeights, 25),
    (Feature::AssignMultiple, 60),
    (Feature::Crowd, 10),
    (Feature::SuddenChanges, 25),
    (Feature::CustomPolicies, 15),
    (Feature::PlaceCounts, 40),
    (Feature::Clock, 40),
    (Feature::BadCalls, 25),
    (Feature::Attributes, 75),
    (Feature::ServedReservations, 30),
];

pub(super) struct Generator {
    rng: ChaCha8Rng,
    pub(super) features: Vec<Feature>,
}

impl Generator {
    pub(super) fn new(seed: u64) -> Self {
        let mut generator = Self { rng: ChaCha8Rng::seed_from_u64(seed), features: Vec::new() };
        for (feature, percent) in FREQUENCIES {
            if generator.chance(percent) {
                generator.features.push(feature);
            }
        }
        generator
    }

    pub(super) fn has(&self, feature: Feature) -> bool {
        self.features.contains(&feature)
    }

    pub(super) fn chance(&mut self, percent: u32) -> bool {
        self.within(0..=99) < percent
    }

    /// As [`Self::chance`], but always false while the feature is off.
    pub(super) fn uses(&mut self, feature: Feature, percent: u32) -> bool {
        self.has(feature) && self.chance(percent)
    }

    pub(super) fn within<T: SampleUniform + PartialOrd>(&mut self, range: RangeInclusive<T>) -> T {
        self.rng.random_range(range)
    }

    pub(super) fn pick<T: Clone, const N: usize>(&mut self, choices: [T; N]) -> T {
        choices[self.within(0..=N - 1)].clone()
    }

    pub(super) fn any_of<T>(&mut self, choices: impl IntoIterator<Item = T>) -> Option<T> {
        let mut choices: Vec<T> = choices.into_iter().collect();
        let last = choices.len().checked_sub(1)?;
        Some(choices.swap_remove(self.within(0..=last)))
    }
}
