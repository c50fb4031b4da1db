//! Divides one resource by weight, as Hadoop's `ComputeFairShares` does.
//!
//! Each member gets its weight times a common *share per weight*, kept between its minimum and
//! maximum. Hadoop finds that ratio by a fixed search whose rounding shows in the shares, so the
//! search here probes the same points.

const BISECTIONS: u32 = 25;

/// What decides one member's share of one resource.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ShareSpec {
    pub(crate) weight: f32,
    pub(crate) minimum: i64,
    pub(crate) maximum: i64,
}

impl ShareSpec {
    /// That of an application, which has no minimum and no maximum.
    pub(crate) fn unbounded(weight: f32) -> Self {
        Self { weight, minimum: 0, maximum: i64::MAX }
    }

    #[inline]
    pub(crate) fn share_at(self, share_per_weight: f64) -> i64 {
        self.fixed_share().unwrap_or_else(|| {
            (f64::from(self.weight) * share_per_weight).max(self.minimum as f64).min(self.maximum as f64) as i64
        })
    }

    /// The share, if it is the same at every ratio (`getFairShareIfFixed`).
    #[inline]
    fn fixed_share(self) -> Option<i64> {
        if self.maximum <= 0 { Some(0) } else { (self.weight <= 0.0).then_some(self.minimum) }
    }
}

/// The ratio at which these members use up `total`. Each spec comes with how many members have it.
pub(crate) fn share_per_weight(members: impl Iterator<Item = (ShareSpec, u32)> + Clone, total: i64) -> f64 {
    let flexible = members.clone().filter(|(spec, _)| spec.fixed_share().is_none());
    let fixed = sum(members, |spec| spec.fixed_share().unwrap_or(0));
    let used_at = |ratio: f64| sum(flexible.clone(), |spec| spec.share_at(ratio));
    let target = total.saturating_sub(fixed).max(0).min(used_at(f64::INFINITY));
    let (mut low, mut high) = (0.0, 1.0);
    while used_at(high) < target {
        high *= 2.0;
    }
    for _ in 0..BISECTIONS {
        let middle = f64::midpoint(low, high);
        match used_at(middle).cmp(&target) {
            std::cmp::Ordering::Equal => return middle,
            std::cmp::Ordering::Less => low = middle,
            std::cmp::Ordering::Greater => high = middle,
        }
    }
    high
}

/// A ratio that gives so many members of weight 1 the shares that [`share_per_weight`] gives them.
#[inline]
pub(crate) fn share_per_unit_weight(count: u32, total: i64) -> f64 {
    // While the bisection can reach every whole number, it ends at the first that is enough.
    match u64::try_from(total).ok().filter(|_| count > 0).map(|total| total.div_ceil(u64::from(count))) {
        Some(share) if share <= 1 << BISECTIONS => share as f64,
        _ => share_per_weight(std::iter::once((ShareSpec::unbounded(1.0), count)), total),
    }
}

fn sum(members: impl Iterator<Item = (ShareSpec, u32)>, amount: impl Fn(ShareSpec) -> i64) -> i64 {
    members.fold(0, |total, (spec, count)| total.saturating_add(amount(spec).saturating_mul(i64::from(count))))
}
