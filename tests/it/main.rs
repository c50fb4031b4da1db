//! The integration tests, as one binary.

mod event_queue;
mod recordings;
mod simulate;
mod simulation;
mod simulation_properties;
mod traces;
