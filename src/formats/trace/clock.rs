//! The dates behind a trace's times, and the times that a user gives for a window of it.

use std::str::FromStr;

use jiff::civil::{DateTime, Time};
use jiff::tz::Offset;
use jiff::{SignedDuration, Timestamp};

use super::times::EARLIEST_DATE;
use crate::model::{MAX_TIME, Millis};

const DAY: i64 = 24 * 3_600_000;
/// Every time zone lies a whole number of these from UTC.
const QUARTER_HOUR: i64 = 15 * 60_000;

/// Ties time 0 of a workload to a date.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Clock {
    /// Time 0, in ms since 1970.
    pub(super) origin: Millis,
    /// How many ms the cluster's clock is ahead of UTC. It is 0 unless a log shows otherwise.
    pub(super) utc_offset: i64,
}

/// A moment of a trace as a user writes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TraceTime {
    /// So long after time 0.
    After(Millis),
    /// In ms since 1970.
    Instant(i64),
    /// The same on the cluster's clock.
    Date(i64),
    /// In ms since midnight, on the cluster's clock.
    TimeOfDay(i64),
}

impl FromStr for TraceTime {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let text = text.trim();
        if let Some(instant) = text.parse::<i64>().ok().filter(|&instant| instant >= EARLIEST_DATE as i64) {
            return Ok(Self::Instant(instant));
        }
        if let Ok(time) = humantime::parse_duration(text) {
            return Millis::try_from(time.as_millis()).ok().filter(|&time| time <= MAX_TIME).map(Self::After).ok_or(());
        }
        // Without these, jiff would read a bare number as a date or an hour.
        if !text.contains([':', '-']) {
            return Err(());
        }
        let of_day = |time: Time| Self::TimeOfDay(time.duration_since(Time::midnight()).as_millis() as i64);
        (text.parse().map(|instant: Timestamp| Self::Instant(instant.as_millisecond())).ok())
            .or_else(|| text.parse().ok().and_then(millis_of).map(Self::Date))
            .or_else(|| text.parse().or_else(|_| Time::strptime("%H:%M", text)).ok().map(of_day))
            .ok_or(())
    }
}

impl TraceTime {
    /// The time since time 0, which is negative for an earlier one. `None` if that takes a clock and there is none.
    ///
    /// A time of day is the one within the day that begins at `day_start`.
    pub(crate) fn resolve(self, clock: Option<Clock>, day_start: i64) -> Option<i64> {
        let origin = clock.map(|clock| clock.origin as i64);
        let local_origin = clock.map(|clock| clock.origin as i64 + clock.utc_offset);
        Some(match self {
            Self::After(time) => time as i64,
            Self::Instant(instant) => instant - origin?,
            Self::Date(date) => date - local_origin?,
            Self::TimeOfDay(time) => day_start + (time - local_origin? - day_start).rem_euclid(DAY),
        })
    }
}

impl Clock {
    /// A time of the workload as the cluster's clock showed it, such as `2026-12-25 21:26:30`.
    pub(crate) fn show(self, time: Millis) -> String {
        let local = (self.origin + time) as i64 + self.utc_offset;
        let date = Offset::UTC.to_datetime(Timestamp::UNIX_EPOCH).saturating_add(SignedDuration::from_millis(local));
        date.strftime("%Y-%m-%d %H:%M:%S").to_string()
    }
}

/// A date with no time zone, in ms since 1970 on the same clock.
pub(super) fn millis_of(date: DateTime) -> Option<i64> {
    Some(Offset::UTC.to_timestamp(date).ok()?.as_millisecond())
}

/// The offset from UTC of a clock that showed `local` at about `instant`.
pub(super) fn utc_offset(local: Millis, instant: Millis) -> i64 {
    (local as i64 - instant as i64 + QUARTER_HOUR / 2).div_euclid(QUARTER_HOUR) * QUARTER_HOUR
}
