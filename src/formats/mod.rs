//! Readers of Hadoop's files and of traces, one per format, and the line protocol.
//!
//! The feature `config-files` alone gives [`allocations`], [`site`] and [`profiles`], without the simulator.

#[cfg(feature = "formats")]
mod activities;
pub mod allocations;
mod binary;
#[cfg(feature = "formats")]
mod cluster;
mod diagnostic;
mod error;
pub(crate) mod finding;
#[cfg(feature = "formats")]
mod foreign;
mod java;
#[cfg(feature = "formats")]
mod json;
#[cfg(feature = "formats")]
pub(crate) mod json_out;
#[cfg(feature = "formats")]
mod kind;
#[cfg(feature = "formats")]
mod mentions;
#[cfg(feature = "formats")]
mod number;
pub mod profiles;
#[cfg(feature = "formats")]
pub mod recording;
mod replacement;
#[cfg(feature = "formats")]
pub(crate) mod rest;
pub mod site;
#[cfg(feature = "cli")]
pub(crate) mod snapshot;
mod source;
mod span;
#[cfg(feature = "formats")]
mod stream;
#[cfg(feature = "formats")]
mod table;
#[cfg(feature = "formats")]
#[cfg_attr(not(feature = "scenario"), expect(dead_code, reason = "only a scenario opens several files"))]
mod trace;
pub(crate) mod units;
mod xml;
#[cfg(feature = "formats")]
mod zstd;

#[cfg(feature = "cli")]
pub(crate) use cluster::read_any_cluster;
#[cfg(feature = "formats")]
pub use cluster::{Cluster, read_cluster};
pub use diagnostic::Diagnostic;
pub use error::InputError;
pub use finding::{Finding, Severity};
pub use replacement::Replacement;
pub use source::Source;
#[cfg(feature = "scenario")]
pub(crate) use trace::{Clock, TraceTime, Traces};
#[cfg(feature = "formats")]
pub use trace::{TraceFormat, TraceOptions, read_trace};
