//! Seeded choices, and the swarm: the features that one case uses.
//!
//! Features hide one another's faults. A reload, say, mends every stale index. So each case leaves
//! many of them out.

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
    /// Negative ones too.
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
    /// Changes of the dominant resource and of the queues that come between a step and its sequel.
    SuddenChanges,
    CustomPolicies,
    /// A count of its own for each place.
    PlaceCounts,
    /// `advance_to` in place of ticks by hand.
    Clock,
    /// Stale handles, bad amounts and times that go back.
    BadCalls,
}

/// In how many of a hundred cases each feature is on.
const FREQUENCIES: [(Feature, u32); 27] = [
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
];

pub(super) struct Dice {
    rng: ChaCha8Rng,
    pub(super) features: Vec<Feature>,
}

impl Dice {
    pub(super) fn new(seed: u64) -> Self {
        let mut dice = Self { rng: ChaCha8Rng::seed_from_u64(seed), features: Vec::new() };
        dice.features = FREQUENCIES.iter().filter(|(_, percent)| dice.chance(*percent)).map(|each| each.0).collect();
        dice
    }

    pub(super) fn has(&self, feature: Feature) -> bool {
        self.features.contains(&feature)
    }

    pub(super) fn chance(&mut self, percent: u32) -> bool {
        self.within(0..=99) < percent
    }

    /// A chance that is nil while the feature is off.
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
