//! Sort keys: each of Hadoop's pairwise comparators as a function of one member. Those are
//! `FairShareComparator`, `FifoComparator` and the two `DominantResourceFairnessComparator`s.

use super::order::Order;
use super::{Contender, Rank, ordered_bits, ratios};
use crate::config::PolicyName;
use crate::demand::Key;
use crate::model::Millis;

/// The end of every application's key: start time, then id as text. Its low 32 bits are free.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct TieBreak(u128);

impl TieBreak {
    pub(crate) fn new(start_time: Millis, number: u32) -> Self {
        // Hadoop pads the number to four digits and compares text. Ten left-aligned digits in
        // base 11, with 0 for "no digit", sort in the same way.
        let width = number.checked_ilog10().map_or(4, |power| (power + 1).max(4));
        let digit = |index: u32| if index < width { 1 + number / 10_u32.pow(width - 1 - index) % 10 } else { 0 };
        let name = (0..10).fold(0, |name, index| name * 11 + u128::from(digit(index)));
        Self(u128::from(start_time) << 72 | name << 32)
    }

    #[inline]
    pub(crate) fn start_time(self) -> Millis {
        (self.0 >> 72) as Millis
    }
}

/// A key in one of two widths. The `item` that ends it names its owner.
pub(crate) trait SortKey: Key {
    fn of_app(order: &Order, app: &Contender<'_>, tie: TieBreak, item: u32) -> Self;
    /// `by_name` is a number that orders the siblings as their names do.
    fn of_queue(order: &Order, queue: &Contender<'_>, by_name: u32, item: u32) -> Self;
    /// Under fair or drf, the least key of an application with demand whose memory or dominant
    /// share, over its weight, is `load`.
    fn at_load(order: &Order, load: f64) -> Self;
    fn with_item(&self, item: u32) -> Self;
}

/// 256 bits, compared without a branch: enough for fair, fifo, and drf over two resources.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Narrow([u64; 4]);

impl Narrow {
    #[inline]
    fn new([first, second]: [u64; 2], rest: u128) -> Self {
        Self([first, second, (rest >> 64) as u64, rest as u64])
    }
}

impl Key for Narrow {
    const ABSENT: Self = Self([u64::MAX; 4]);

    #[inline]
    fn precedes(&self, other: &Self) -> bool {
        // The borrow out of a subtraction, from the last word to the first.
        (0..4).rev().fold(false, |borrow, word| self.0[word].borrowing_sub(other.0[word], borrow).1)
    }

    #[inline]
    fn item(&self) -> u32 {
        self.0[3] as u32
    }
}

impl SortKey for Narrow {
    #[inline]
    fn of_app(order: &Order, app: &Contender<'_>, tie: TieBreak, item: u32) -> Self {
        let rank = match order.policy {
            PolicyName::Fair => fair_app_rank(app),
            PolicyName::Drf => ratios::of_two(app).ratios.map(ordered_bits),
            PolicyName::Fifo => [0, 0],
        };
        Self::new(rank, tie.0 | u128::from(item))
    }

    #[inline]
    fn of_queue(order: &Order, queue: &Contender<'_>, by_name: u32, item: u32) -> Self {
        let [first, second, third] = match order.policy {
            PolicyName::Fair => fair_queue_rank(queue),
            PolicyName::Drf => {
                let ratios::Ratios { is_needy, ratios } = ratios::of_two(queue);
                [u64::from(!is_needy), ordered_bits(ratios[0]), ordered_bits(ratios[1])]
            }
            PolicyName::Fifo => [0; 3],
        };
        Self::new([first, second], u128::from(third) << 64 | u128::from(by_name) << 32 | u128::from(item))
    }

    fn at_load(order: &Order, load: f64) -> Self {
        Self::new(if order.policy == PolicyName::Drf { [ordered_bits(load), 0] } else { [0, load.to_bits()] }, 0)
    }

    #[inline]
    fn with_item(&self, item: u32) -> Self {
        Self([self.0[0], self.0[1], self.0[2], self.0[3] >> 32 << 32 | u64::from(item)])
    }
}

/// `FairShareComparator` for an application, which has no minimum. Its weight is zero when its demand is
/// zero or has overflowed.
#[inline]
pub(super) fn fair_app_rank(app: &Contender<'_>) -> [u64; 2] {
    let usage = app.usage.memory() as f64;
    let load = if app.weight == 1.0 || app.weight == 0.0 { usage } else { usage / f64::from(app.weight) };
    [u64::from(app.demand.memory() == 0) + u64::from(app.weight == 0.0), load.to_bits()]
}

/// `FairShareComparator`. Queues with demand go first; of those, the needy by how much of their minimum they have; then
/// positive weights by usage over weight; then the other weights, descending, by usage.
/// The bits of a float that is not negative sort as it does, and leave the top bit free.
#[inline]
fn fair_queue_rank(queue: &Contender<'_>) -> [u64; 3] {
    const TOP_BIT: u64 = 1 << 63;
    let (usage, demand) = (queue.usage.memory(), queue.demand.memory());
    let minimum = queue.min_share.memory().min(demand);
    let part_of_minimum = if usage < minimum { usage as f64 / minimum as f64 } else { 1.0 };
    let need = part_of_minimum.to_bits() + if demand == 0 { TOP_BIT } else { 0 };
    let weight = f64::from(queue.weight);
    if weight > 0.0 {
        [need, (usage as f64 / weight).to_bits(), 0]
    } else {
        [need, TOP_BIT + weight.abs().to_bits(), usage.cast_unsigned()]
    }
}

/// Any number of parts: for drf over more than two resources, and for custom policies.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Wide {
    is_absent: bool,
    rank: Rank,
    tie: u128,
}

impl Wide {
    fn of(order: &Order, member: &Contender<'_>, tie: u128) -> Self {
        let rank = match &order.custom {
            Some(policy) => policy.rank(member),
            None => {
                let ratios::Ratios { is_needy, ratios } = ratios::of_many(member, order.resource_count);
                Self::drf_rank(is_needy, &ratios)
            }
        };
        Self { is_absent: false, rank, tie }
    }

    fn drf_rank(is_needy: bool, ratios: &[f32]) -> Rank {
        let rank = Rank::new().then_amount(i64::from(!is_needy));
        ratios.iter().fold(rank, |rank, &ratio| rank.then_ratio(f64::from(ratio)))
    }
}

impl Key for Wide {
    const ABSENT: Self = Self { is_absent: true, rank: Rank(smallvec::SmallVec::new_const()), tie: u128::MAX };

    fn precedes(&self, other: &Self) -> bool {
        self < other
    }

    fn item(&self) -> u32 {
        self.tie as u32
    }
}

impl SortKey for Wide {
    fn of_app(order: &Order, app: &Contender<'_>, tie: TieBreak, item: u32) -> Self {
        Self::of(order, app, tie.0 | u128::from(item))
    }

    fn of_queue(order: &Order, queue: &Contender<'_>, by_name: u32, item: u32) -> Self {
        Self::of(order, queue, u128::from(by_name) << 32 | u128::from(item))
    }

    fn at_load(_: &Order, load: f64) -> Self {
        Self { is_absent: false, rank: Self::drf_rank(false, &[load as f32]), tie: 0 }
    }

    fn with_item(&self, item: u32) -> Self {
        Self { tie: self.tie >> 32 << 32 | u128::from(item), ..self.clone() }
    }
}

/// Whether drf gives a queue the ratio 0/0 in every resource: it has weight zero, uses nothing and
/// is not needy. Hadoop then orders it against its siblings by name alone, which no key can do.
#[inline]
pub(crate) fn is_unranked(order: &Order, queue: &Contender<'_>) -> bool {
    queue.weight == 0.0
        && order.policy == PolicyName::Drf
        && order.custom.is_none()
        && queue.usage.is_zero()
        && queue.min_share.memory() == 0
}

/// Whether drf serves a queue ahead of all that have their minimum.
pub(crate) fn is_needy_under_drf(order: &Order, queue: &Contender<'_>) -> bool {
    if order.is_wide() { ratios::of_many(queue, order.resource_count).is_needy } else { ratios::of_two(queue).is_needy }
}
