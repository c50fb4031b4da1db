//! Figures as people read them.

pub(crate) use crate::explain::words::{count, counted};
pub(crate) use crate::scenario::words::duration;

/// An amount of memory given in MB, such as `512 MB`, `1.5 GB` or `300 GB`.
pub(crate) fn memory(megabytes: f64) -> String {
    let (mut amount, mut unit) = (megabytes, "MB");
    for larger in ["GB", "TB", "PB"] {
        if amount >= 1_024.0 {
            (amount, unit) = (amount / 1_024.0, larger);
        }
    }
    format!("{} {unit}", (amount * 10.0).round() / 10.0)
}

/// A part of 1 as a percentage. What is not zero never shows as zero.
pub(crate) fn percent(part: f64) -> String {
    if part > 0.0 && part < 0.000_5 { "<0.1%".to_owned() } else { format!("{:.1}%", part * 100.0) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_read_well_at_their_boundaries() {
        let times = [0, 999, 1_000, 59_999, 60_000, 3_599_999, 94_200_000].map(duration);
        assert_eq!(times, ["0s", "999ms", "1.0s", "59.9s", "1m 00s", "59m 59s", "26h 10m"]);
        assert_eq!([0, 999, 1_000, 123_456, 8_500_000].map(count), ["0", "999", "1,000", "123,456", "8,500,000"]);
        assert_eq!([512.0, 1_536.0, 6_144_000.0].map(memory), ["512 MB", "1.5 GB", "5.9 TB"]);
        assert_eq!([0.0, 0.000_1, 0.256].map(percent), ["0.0%", "<0.1%", "25.6%"]);
    }
}
