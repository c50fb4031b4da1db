//! Hadoop YARN's Fair Scheduler as a deterministic state machine.

pub mod model;

pub mod config;

pub mod policy;

mod demand;

pub mod queue;

pub mod scheduler;

pub mod reference;

#[cfg(feature = "proptest")]
pub mod verify;

#[cfg(feature = "sim")]
pub mod workload;

#[cfg(feature = "sim")]
pub mod sim;

#[cfg(feature = "formats")]
pub mod formats;

#[cfg(feature = "cli")]
mod report;

#[cfg(feature = "cli")]
mod experiment;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;

pub use config::Config;
pub use model::{
    AppId, AppSpec, Ask, Container, ContainerId, Error, Event, Millis, NodeId, NodeSpec, QueueId, Resources,
};
pub use scheduler::FairScheduler;
pub use scheduler::explain::Explanation;

#[cfg(doctest)]
#[doc = include_str!("../docs/embedding.md")]
struct EmbeddingGuide;
