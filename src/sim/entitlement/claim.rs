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
}

impl Claim<'_> {
    pub(super) fn levels(&self) -> Levels {
        let shortfall = self.asks_within(|resource| match self.maximum.get(resource) {
            maximum if resource < self.divided => maximum.min(self.fair_share.get(resource)),
            maximum => maximum,
        });
        let level = |resource| Level {
            steady_share: self.steady_share.get(resource),
            entitled: self.usage.get(resource).min(self.fair_share.get(resource)) + shortfall.get(resource),
            shortfall: shortfall.get(resource),
        };
        (0..self.divided).map(level).collect()
    }

    /// What it adds to the asks of its parent.
    pub(super) fn asks_within_maximum(&self) -> Resources {
        self.asks_within(|resource| self.maximum.get(resource))
    }

    /// The asks, scaled down until they fit under the limit beside the usage. All resources shrink
    /// alike, since one that has all its vcores could do nothing with more memory.
    fn asks_within(&self, limit: impl Fn(usize) -> i64) -> Resources {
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

/// So many parts of each resource, rounded up as the shares of applications are.
pub(super) fn part_of(whole: &Resources, parts: usize, of: usize) -> Resources {
    whole.map(|amount| (u128::from(amount.unsigned_abs()) * parts as u128).div_ceil(of.max(1) as u128) as i64)
}
