//! Numbers in traces and replies, and the limits on them.

use std::ops::RangeInclusive;

use crate::model::{Millis, Resources};
use crate::workload::limits::{MAX_DURATION, MAX_SUBMIT, MAX_TASKS};

/// A time from the start of a trace or from 1970, in milliseconds.
pub(super) const INSTANT: RangeInclusive<i64> = 0..=MAX_SUBMIT as i64;
/// A length of time in milliseconds.
pub(super) const SPAN: RangeInclusive<i64> = 0..=MAX_DURATION as i64;
/// How much of one resource.
pub(super) const AMOUNT: RangeInclusive<i64> = 0..=Resources::MAX_AMOUNT;
/// How many tasks.
pub(super) const COUNT: RangeInclusive<i64> = 1..=MAX_TASKS as i64;
/// Any of Java's `int`s.
pub(super) const INT: RangeInclusive<i64> = i32::MIN as i64..=i32::MAX as i64;

/// A finite number, such as `12`, `0.5` or `1.2E+3`.
pub(super) fn real(text: &str) -> Option<f64> {
    text.parse().ok().filter(|value: &f64| value.is_finite())
}

/// A whole number in the range, however it is written: `1200`, `1200.0` or `1.2E+3`.
/// The error is the remedy.
pub(super) fn whole<T: TryFrom<i64>>(text: &str, range: RangeInclusive<i64>) -> Result<T, String> {
    let written_as_real = || real(text).filter(|value| value.fract() == 0.0 && value.abs() < i64::MAX as f64);
    let value = text.parse().ok().or_else(|| written_as_real().map(|value| value as i64));
    let value = value.filter(|value| range.contains(value)).and_then(|value| T::try_from(value).ok());
    value.ok_or_else(|| format!("give a whole number from {} to {}", range.start(), range.end()))
}

/// Seconds as milliseconds in the range. The error is the remedy.
pub(super) fn seconds(text: &str, range: RangeInclusive<i64>) -> Result<Millis, String> {
    let millis = real(text).filter(|&value| value >= 0.0).map(|value| (value * 1e3).round() as i64);
    let millis = millis.filter(|millis| range.contains(millis)).map(i64::unsigned_abs);
    millis.ok_or_else(|| {
        format!("give a number of seconds from {} to {}", *range.start() as f64 / 1e3, range.end() / 1_000)
    })
}

/// As much of a value as a message should show.
pub(super) fn excerpt(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.to_owned(),
    }
}
