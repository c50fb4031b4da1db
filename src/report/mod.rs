//! Results for people: tables, CSV and HTML.

pub(crate) mod advice;
pub(crate) mod causes;
mod changes;
pub(crate) mod check;
pub(crate) mod compare;
pub(crate) mod entitlement;
pub(crate) mod findings;
mod goal;
mod grid;
pub(crate) mod html;
pub(crate) mod jobruntime;
pub(crate) mod output;
mod replayed;
pub(crate) mod run_csv;
pub(crate) mod run_json;
pub(crate) mod run_table;
pub(crate) mod sweep;
pub(crate) mod text;
pub(crate) mod tried;
pub(crate) mod tune;
pub(crate) mod units;
pub(crate) mod waits;
