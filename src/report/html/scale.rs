//! Axes with round ticks.

use crate::report::units::{count, duration, memory, percent};

/// What a chart's numbers measure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unit {
    Millis,
    Megabytes,
    Count,
    /// A part of 1.
    Part,
}

impl Unit {
    pub(super) fn label(self, value: f64) -> String {
        match self {
            Self::Millis => duration(value.round() as u64),
            Self::Megabytes => memory(value),
            Self::Count => count(value.round() as u64),
            Self::Part => percent(value),
        }
    }

    /// Zero, and the round values up to `most`, which is at least 1.
    pub(super) fn ticks(self, most: f64, most_steps: u32) -> Vec<f64> {
        let least = most / f64::from(most_steps);
        let decimal = |least: f64| {
            let power = 10_f64.powf(least.log10().floor());
            [1.0, 2.0, 5.0].map(|digit| digit * power).into_iter().find(|&step| step >= least).unwrap_or(10.0 * power)
        };
        let step = match self {
            Self::Part => decimal(least),
            Self::Count => decimal(least.max(1.0)),
            Self::Megabytes => {
                let unit = 1_024_f64.powf(least.max(1.0).log(1_024.0).floor());
                decimal(least.max(1.0) / unit).min(1_024.0) * unit
            }
            Self::Millis if least <= 1e3 => decimal(least.max(1.0)),
            Self::Millis => {
                let seconds =
                    [2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1_800, 3_600, 7_200, 10_800, 14_400, 21_600, 43_200];
                let round = seconds.map(|seconds| f64::from(seconds) * 1e3).into_iter().find(|&step| step >= least);
                round.unwrap_or(decimal(least / 86_400e3).max(1.0) * 86_400e3)
            }
        };
        (0..=most_steps).map(|place| f64::from(place) * step).take_while(|&tick| tick <= most).collect()
    }

    /// A [label](Self::label) without its zero parts.
    pub(super) fn tick_label(self, value: f64) -> String {
        if value == 0.0 {
            return "0".to_owned();
        }
        [" 00s", " 00m", ".0"].iter().fold(self.label(value), |label, zero| label.replace(zero, ""))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_are_round_and_stay_within_the_data() {
        let labels = |unit: Unit, most| {
            unit.ticks(most, 4).into_iter().map(|tick| unit.tick_label(tick)).collect::<Vec<_>>().join(" ")
        };
        assert_eq!(labels(Unit::Millis, 7_000_000.0), "0 30m 1h 1h 30m");
        assert_eq!(labels(Unit::Megabytes, 307_200.0), "0 100 GB 200 GB 300 GB");
        assert_eq!(labels(Unit::Count, 2.0), "0 1 2");
        assert_eq!(labels(Unit::Count, 1.0), "0 1");
    }
}
