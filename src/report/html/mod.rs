//! Self-contained HTML reports. `docs/report.md` says what they show.
#![allow(dead_code, reason = "the reports that use the frame follow")]

pub(crate) mod chart;
pub(crate) mod page;
mod scale;
