//! Runs a [`Workload`](crate::workload::Workload) on the scheduler in virtual time.
//!
//! Start at [`Simulation`]. It drives the scheduler through its public interface, as any embedder would.
//! `docs/simulation.md` states the model of nodes, masters and failures.

mod agenda;
mod cluster;
mod details;
mod entitlement;
mod error;
mod event_queue;
mod jobs;
pub mod master;
mod options;
mod queue_results;
mod replayed;
mod results;
mod row;
mod running;
mod simulation;
mod spread;
mod timeline;
mod user_results;
mod waits;
mod watchdog;

pub use agenda::{Backlog, BacklogLog};
pub use details::{ContainerRecord, Details, Fate, JobDetails};
pub use entitlement::Entitlement;
pub use error::SimError;
pub use event_queue::{EventKind, EventQueue};
pub use options::{Intervention, Options};
pub use queue_results::QueueResult;
pub use replayed::{Kills, Replayed, SideBySide};
pub use results::{Ending, JobResult, JobState, Results, Tally};
pub use simulation::Simulation;
pub use spread::Spread;
pub use timeline::{ClusterSample, QueueSample, Series, Timeline};
pub use user_results::UserResult;
pub use waits::{Phase, Wait};
