//! The integration tests, as one binary.

#[cfg(feature = "cli")]
mod advice;
mod appetite;
#[cfg(feature = "cli")]
mod check;
mod checker;
#[cfg(feature = "formats")]
mod configuration;
#[cfg(feature = "cli")]
mod drive;
mod entitlement;
mod event_queue;
#[cfg(feature = "cli")]
mod experiments;
#[cfg(feature = "formats")]
mod explain;
mod layers;
mod leaf;
#[cfg(feature = "cli")]
mod logs;
mod masters;
#[cfg(all(unix, feature = "cli"))]
mod output;
#[cfg(feature = "cli")]
mod oversized;
mod pipelines;
mod policies;
mod recordings;
#[cfg(feature = "cli")]
mod release;
#[cfg(feature = "cli")]
mod report;
mod scheduler;
mod serialised;
mod simulate;
mod simulation;
#[cfg(feature = "cli")]
mod sls;
#[cfg(feature = "formats")]
mod traces;
#[cfg(feature = "cli")]
mod tune;
mod validation;
#[cfg(feature = "cli")]
mod versions;
