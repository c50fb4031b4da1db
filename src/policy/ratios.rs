//! The ratios by which drf orders, in the float widths that Hadoop uses.
//!
//! Hadoop lets 0/0 tie with everything, which is no order. Here it is zero, except that every
//! ratio of a member with weight zero is infinite.

use smallvec::SmallVec;

use super::Contender;

/// Whether a member is under its minimum in its dominant resource, then one ratio for each
/// resource, the dominant first: usage over minimum if so, else cluster share over weight.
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
pub(super) fn of_many(member: &Contender<'_>, resource_count: usize) -> Ratios<SmallVec<[f32; 6]>> {
    let over = |index: usize, divisor: i64| match member.usage.get(index) {
        0 => 0.0,
        usage => usage as f32 / divisor as f32,
    };
    let mut shares: SmallVec<[(usize, f32); 6]> =
        (0..resource_count).map(|index| (index, over(index, member.cluster.get(index)))).collect();
    let is_absent = |index: usize| member.cluster.get(index) == 0;
    shares.sort_by(|one, other| other.1.total_cmp(&one.1).then(is_absent(one.0).cmp(&is_absent(other.0))));
    let is_needy =
        shares.first().is_some_and(|&(dominant, _)| member.usage.get(dominant) < member.min_share.get(dominant));
    let ratio = |&(index, share): &(usize, f32)| match is_needy {
        true => over(index, member.min_share.get(index)),
        false if member.weight == 0.0 => f32::INFINITY,
        false => share / member.weight,
    };
    Ratios { is_needy, ratios: shares.iter().map(ratio).collect() }
}

#[inline]
fn quotient(usage: f64, divisor: f64) -> f64 {
    if usage == 0.0 { 0.0 } else { usage / divisor }
}
