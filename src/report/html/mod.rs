//! Self-contained HTML reports. `docs/report.md` says what they show.

mod answer;
mod attempts;
pub(crate) mod chart;
mod entitlement;
mod figures;
mod jobs;
pub(crate) mod moment;
pub(crate) mod page;
pub(crate) mod run;
mod scale;
mod time_chart;
