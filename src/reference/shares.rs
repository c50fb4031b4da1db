//! The division of one resource, claimant by claimant.

use crate::policy::shares::Claim;

/// Each claimant's share of `total`.
pub(super) fn divide(claims: &[Claim], total: i64) -> Vec<i64> {
    let is_fixed = |claim: &Claim| claim.maximum <= 0 || claim.weight <= 0.0;
    let share = |claim: &Claim, level: f64| match is_fixed(claim) {
        true => claim.minimum.min(claim.maximum),
        false => (f64::from(claim.weight) * level).max(claim.minimum as f64).min(claim.maximum as f64) as i64,
    };
    let sum = |fixed: bool, amount: &dyn Fn(&Claim) -> i64| {
        claims.iter().filter(|claim| is_fixed(claim) == fixed).map(amount).fold(0, i64::saturating_add)
    };
    let used = |level: f64| sum(false, &|claim| share(claim, level));
    let target = total.saturating_sub(sum(true, &|claim| share(claim, 0.0))).clamp(0, used(f64::INFINITY));
    let mut range = 0.0..std::iter::successors(Some(1.0), |level| Some(level * 2.0))
        .find(|&level| used(level) >= target)
        .unwrap_or(1.0);
    for _ in 0..25 {
        let middle = (range.start + range.end) / 2.0;
        *(if used(middle) < target { &mut range.start } else { &mut range.end }) = middle;
        if used(middle) == target {
            break;
        }
    }
    claims.iter().map(|claim| share(claim, range.end)).collect()
}
