//! The integration tests, as one binary.

mod appetite;
#[cfg(feature = "cli")]
mod check;
mod checker;
#[cfg(feature = "formats")]
mod configuration;
mod event_queue;
#[cfg(feature = "cli")]
mod experiments;
#[cfg(feature = "formats")]
mod explain;
mod layers;
mod recordings;
#[cfg(feature = "cli")]
mod release;
#[cfg(feature = "cli")]
mod report;
mod scheduler;
mod simulate;
mod simulation;
mod simulation_properties;
#[cfg(feature = "formats")]
mod traces;
mod validation;
