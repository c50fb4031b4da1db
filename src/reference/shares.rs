//! The division of one resource, member by member, as in Hadoop's `ComputeFairShares`.

use crate::policy::shares::ShareSpec;

/// Each member's share of `total`.
pub(super) fn divide(members: &[ShareSpec], total: i64) -> Vec<i64> {
    let is_fixed = |member: &ShareSpec| member.maximum <= 0 || member.weight <= 0.0;
    let share = |member: &ShareSpec, ratio: f64| match is_fixed(member) {
        true => member.minimum.min(member.maximum),
        false => (f64::from(member.weight) * ratio).max(member.minimum as f64).min(member.maximum as f64) as i64,
    };
    let sum = |fixed: bool, ratio: f64| {
        let shares = members.iter().filter(|member| is_fixed(member) == fixed).map(|member| share(member, ratio));
        shares.fold(0, i64::saturating_add)
    };
    let used = |ratio: f64| sum(false, ratio);
    let target = total.saturating_sub(sum(true, 0.0)).clamp(0, used(f64::INFINITY));
    let (mut low, mut high) = (0.0, 1.0);
    while used(high) < target {
        high *= 2.0;
    }
    for _ in 0..25 {
        let middle = (low + high) / 2.0;
        if used(middle) < target {
            low = middle;
        } else {
            high = middle;
        }
        if used(middle) == target {
            break;
        }
    }
    members.iter().map(|member| share(member, high)).collect()
}
