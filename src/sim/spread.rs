//! Distributions of times.

use hdrhistogram::Histogram;
use serde::{Deserialize, Serialize};

use crate::model::Millis;

/// How some times are distributed. A percentile is by nearest rank, and at most 0.1% too high.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Spread {
    /// The mean, rounded down.
    pub mean: Millis,
    /// The median.
    pub p50: Millis,
    /// The 95th percentile.
    pub p95: Millis,
    /// The 99th percentile.
    pub p99: Millis,
    /// The longest.
    pub max: Millis,
}

#[cfg(feature = "scenario")]
impl Spread {
    /// That of the times that there are.
    pub(crate) fn of(times: impl Iterator<Item = Option<Millis>>) -> Option<Self> {
        let mut gatherer = Gatherer::default();
        times.for_each(|time| gatherer.add(time));
        gatherer.spread()
    }
}

/// Gathers a [`Spread`] without keeping the times.
#[derive(Default)]
pub(super) struct Gatherer {
    /// `None` until there is a time.
    histogram: Option<Histogram<u64>>,
    sum: u128,
    max: Millis,
}

impl Gatherer {
    pub(super) fn add(&mut self, time: Option<Millis>) {
        let Some(time) = time else { return };
        let histogram = self.histogram.get_or_insert_with(|| Histogram::new(3).expect("3 figures are allowed"));
        histogram.record(time).expect("it grows to hold any time");
        (self.sum, self.max) = (self.sum + u128::from(time), self.max.max(time));
    }

    pub(super) fn spread(self) -> Option<Spread> {
        let (histogram, max) = (self.histogram?, self.max);
        let [p50, p95, p99] = [0.5, 0.95, 0.99].map(|part| histogram.value_at_quantile(part).min(max));
        Some(Spread { mean: (self.sum / u128::from(histogram.len())) as Millis, p50, p95, p99, max })
    }
}
