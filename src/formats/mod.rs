//! Readers of Hadoop's files and of traces, one per format, and the line protocol.

mod activities;
pub mod allocations;
mod binary;
mod cluster;
mod error;
pub(crate) mod finding;
mod foreign;
mod java;
mod json;
pub(crate) mod json_out;
mod kind;
mod mentions;
mod number;
pub mod profiles;
pub mod recording;
pub(crate) mod rest;
pub mod site;
#[cfg(feature = "cli")]
pub(crate) mod snapshot;
mod source;
mod span;
mod table;
mod trace;
pub(crate) mod units;
mod xml;

pub use cluster::{Cluster, read_cluster};
pub(crate) use error::Failure;
pub use error::InputError;
pub use finding::{Finding, Severity};
pub use source::Source;
pub use trace::{TraceFormat, TraceOptions, read_trace};
