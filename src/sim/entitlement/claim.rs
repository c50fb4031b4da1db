//! What a queue or a user is entitled to at one moment.

use smallvec::SmallVec;

use crate::model::Resources;

/// The figures of one resource at one moment.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Level {
    pub(super) steady_share: i64,
    pub(super) entitled: i64,
    pub(super) shortfall: i64,
}

/// One for each resource that is divided: none, memory alone, or all.
pub(super) type Levels = SmallVec<[Level; 2]>;

/// A queue, or a user's applications in one leaf.
pub(super) struct Claim<'a> {
    pub(super) usage: &'a Resources,
    pub(super) asks: &'a Resources,
    pub(super) maximum: &'a Resources,
    pub(super) fair_share: &'a Resources,
    pub(super) steady_share: &'a Resources,
    /// How many of the resources have a share.
    pub(super) divided: usize,
    /// It has so many of so many parts of the maximum and the fair share.
    pub(super) parts: (usize, usize),
}

impl Claim<'_> {
    pub(super) fn levels(&self) -> Levels {
        let shortfall = self.asks_within(|resource| match self.maximum.get(resource) {
            maximum if resource < self.divided => self.part_of(maximum.min(self.fair_share.get(resource))),
            maximum => self.part_of(maximum),
        });
        let mut levels = Levels::new();
        for resource in 0..self.divided {
            let held = self.usage.get(resource).min(self.part_of(self.fair_share.get(resource)));
            let (steady_share, shortfall) = (self.steady_share.get(resource), shortfall.get(resource));
            levels.push(Level { steady_share, entitled: held + shortfall, shortfall });
        }
        levels
    }

    /// What it adds to the asks of its parent.
    pub(super) fn asks_within_maximum(&self) -> Resources {
        self.asks_within(|resource| self.maximum.get(resource))
    }

    /// Rounded up, as the shares of applications are.
    fn part_of(&self, whole: i64) -> i64 {
        match self.parts {
            (own, all) if own >= all => whole,
            (own, all) => (u128::from(whole.unsigned_abs()) * own as u128).div_ceil(all as u128) as i64,
        }
    }

    /// The asks, scaled down until they fit under the limit beside the usage. All resources shrink
    /// alike, since one that has all its vcores could do nothing with more memory.
    fn asks_within(&self, limit: impl Fn(usize) -> i64) -> Resources {
        if self.asks.is_zero() {
            return Resources::ZERO;
        }
        let (mut room, mut asked) = (1, 1);
        for (resource, amount) in self.asks.iter().enumerate().filter(|&(_, amount)| amount > 0) {
            let left = i128::from(limit(resource).saturating_sub(self.usage.get(resource)).max(0));
            if left * asked < room * i128::from(amount) {
                (room, asked) = (left, amount.into());
            }
        }
        // A sum of asks may have wrapped, as Hadoop's does.
        self.asks
            .map(|amount| if room == asked { amount.max(0) } else { (i128::from(amount.max(0)) * room / asked) as i64 })
    }
}
