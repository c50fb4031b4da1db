//! The ratios by which drf orders, in the float widths that Hadoop uses.
//!
//! Hadoop lets 0/0 tie with everything, which is no order. Here it is zero, except that every
//! ratio of a member with weight zero is infinite.

use smallvec::SmallVec;

use super::Contender;
use crate::model::Resources;

/// Whether a member is under its minimum in its dominant resource, then one ratio for each
/// resource, by falling share: usage over minimum if it is, else cluster share over weight.
pub(super) struct Ratios<R> {
    pub(super) is_needy: bool,
    pub(super) ratios: R,
}

/// With two resources Hadoop divides in `f64`.
#[inline]
pub(super) fn of_two(member: &Contender<'_>) -> Ratios<[f64; 2]> {
    let usage = [member.usage.memory(), member.usage.vcores()];
    let over = |[memory, vcores]: [i64; 2]| {
        [quotient(usage[0] as f64, memory as f64), quotient(usage[1] as f64, vcores as f64)]
    };
    let shares = over([member.cluster.memory(), member.cluster.vcores()]);
    // A resource that the cluster lacks gives NaN in Hadoop, and then memory stays dominant.
    let dominant = usize::from(shares[1] > shares[0] && (member.cluster.memory(), usage[0]) != (0, 0));
    let minimum = [member.min_share.memory(), member.min_share.vcores()];
    let is_needy = usage[dominant] < minimum[dominant];
    let ratios = if is_needy {
        over(minimum)
    } else if member.weight == 1.0 {
        shares
    } else if member.weight == 0.0 {
        [f64::INFINITY; 2]
    } else {
        shares.map(|share| share / f64::from(member.weight))
    };
    Ratios { is_needy, ratios: [ratios[dominant], ratios[1 - dominant]] }
}

/// With more, Hadoop divides in `f32`, and its rounding makes ties that exact ratios would not.
/// See `DominantResourceFairnessComparatorN.compare`.
pub(super) fn of_many(member: &Contender<'_>, resource_count: usize) -> Ratios<SmallVec<[f32; 6]>> {
    let over = |index: usize, divisor: &Resources| member.usage.get(index) as f32 / divisor.get(index) as f32;
    let shares: SmallVec<[f32; 6]> = (0..resource_count).map(|index| over(index, member.cluster)).collect();
    let dominant = (1..resource_count).fold(0, |best, index| if shares[index] > shares[best] { index } else { best });
    let is_needy = member.usage.get(dominant) < member.min_share.get(dominant);
    let ratio = |index: usize| {
        if !is_needy && member.weight == 0.0 {
            f32::INFINITY
        } else if member.usage.get(index) == 0 {
            0.0
        } else if is_needy {
            over(index, member.min_share)
        } else {
            shares[index] / member.weight
        }
    };
    Ratios { is_needy, ratios: by_falling_share(&shares).into_iter().map(ratio).collect() }
}

/// The resources in the order in which Hadoop's `sortRatios` leaves them: the largest share first,
/// and equal ones as declared.
///
/// A resource that the cluster lacks has the share 0/0, which is neither above nor below another.
/// A larger share can get stuck behind it, depending on which pairs are compared. So this compares
/// the pairs that `Arrays.sort` does for fewer than 32 items: it keeps the opening run if that never
/// rises, reverses it if it always rises, and inserts each later item by bisection.
fn by_falling_share(shares: &[f32]) -> SmallVec<[usize; 6]> {
    let rises_at = |index: usize| shares[index] > shares[index - 1];
    let opening = (2..shares.len()).find(|&index| rises_at(index) != rises_at(1)).unwrap_or(shares.len());
    let mut sorted: SmallVec<[usize; 6]> = (0..opening).collect();
    if opening > 1 && rises_at(1) {
        sorted.reverse();
    }
    for index in opening..shares.len() {
        let mut places = 0..sorted.len();
        while !places.is_empty() {
            let middle = places.start.midpoint(places.end);
            places = if shares[index] > shares[sorted[middle]] { places.start..middle } else { middle + 1..places.end };
        }
        sorted.insert(places.start, index);
    }
    sorted
}

#[inline]
fn quotient(usage: f64, divisor: f64) -> f64 {
    if usage == 0.0 { 0.0 } else { usage / divisor }
}
