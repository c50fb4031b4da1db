//! Divides one resource by weight.
//!
//! Each claimant gets its weight times a common *level*, kept between its minimum and maximum.
//! Hadoop finds the level by a fixed search, and its rounding shows in the shares, so the search
//! here probes the same points.

const BISECTIONS: usize = 25;

/// One claimant's terms for one resource.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Claim {
    pub(crate) weight: f32,
    pub(crate) minimum: i64,
    pub(crate) maximum: i64,
}

impl Claim {
    /// An application's terms: no minimum and no maximum.
    pub(crate) fn unbounded(weight: f32) -> Self {
        Self { weight, minimum: 0, maximum: i64::MAX }
    }

    #[inline]
    pub(crate) fn share_at(self, level: f64) -> i64 {
        self.fixed_share().unwrap_or_else(|| {
            (f64::from(self.weight) * level).max(self.minimum as f64).min(self.maximum as f64) as i64
        })
    }

    /// The share, if it is the same at every level.
    #[inline]
    fn fixed_share(self) -> Option<i64> {
        if self.maximum <= 0 { Some(0) } else { (self.weight <= 0.0).then_some(self.minimum) }
    }
}

/// The level at which these claims, each made a number of times, use up `total`.
pub(crate) fn level(claims: impl Iterator<Item = (Claim, u32)> + Clone, total: i64) -> f64 {
    let flexible = claims.clone().filter(|(claim, _)| claim.fixed_share().is_none());
    let fixed = sum(claims, |claim| claim.fixed_share().unwrap_or(0));
    let used_at = |level: f64| sum(flexible.clone(), |claim| claim.share_at(level));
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

fn sum(claims: impl Iterator<Item = (Claim, u32)>, amount: impl Fn(Claim) -> i64) -> i64 {
    claims.fold(0, |total, (claim, times)| total.saturating_add(amount(claim).saturating_mul(i64::from(times))))
}
