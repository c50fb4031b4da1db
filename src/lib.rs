//! Hadoop YARN's Fair Scheduler as a deterministic state machine. It makes the same decisions, and
//! keeps each queue's order as things change where Hadoop scans and sorts for every container.
//!
//! | To | Start at | Feature |
//! |---|---|---|
//! | Embed the scheduler | [`FairScheduler`], [`config`] | |
//! | Ask why an application waits | [`explain`] | |
//! | Use one ordered queue | [`queue::FSLeafQueue`] | |
//! | Try an order of your own | [`policy::Policy`], then `verify::check_policy` | `proptest` for the check |
//! | Check a change against the naive engine | [`reference`](mod@reference) | |
//! | Read an allocation file or a site file | `formats::allocations`, `formats::site` | `config-files` |
//! | Check and time a demand set of your own | `verify::demand_set` | `proptest` |
//! | Run a workload, with masters of your own if you like | `sim::Simulation`, `sim::master` | `sim` |
//! | Read Hadoop's files, traces and recordings | `formats` | `formats` |
//! | Do what the command line does, with results as data | `scenario`, `experiment` | `scenario` |
//! | Offer the commands in another language | `cli::Study` | `cli` |
//!
//! The default feature, `cli`, builds the `yarn-fair` program. Embedders can turn it off.

pub mod model;

pub mod config;

mod demand;

pub mod policy;

pub mod queue;

pub mod scheduler;

pub mod explain;

pub mod reference;

#[cfg(feature = "proptest")]
pub mod verify;

#[cfg(feature = "sim")]
pub mod workload;

#[cfg(feature = "sim")]
pub mod sim;

#[cfg(feature = "config-files")]
pub mod formats;

#[cfg(feature = "scenario")]
pub mod scenario;

#[cfg(feature = "scenario")]
pub mod experiment;

#[cfg(feature = "cli")]
mod report;

#[cfg(feature = "cli")]
pub mod cli;

pub use config::Config;
pub use explain::Explanation;
pub use model::{
    AppId, AppSpec, Ask, Attributes, Container, ContainerId, Error, Event, Millis, NodeId, NodeSpec, QueueId, Resources,
};
pub use scheduler::FairScheduler;

#[cfg(doctest)]
#[doc = include_str!("../docs/embedding.md")]
struct EmbeddingGuide;

#[cfg(doctest)]
#[doc = include_str!("../docs/policies.md")]
struct PolicyGuide;

#[cfg(doctest)]
#[doc = include_str!("../docs/masters.md")]
struct MasterGuide;

#[cfg(all(doctest, feature = "scenario"))]
#[doc = include_str!("../docs/research.md")]
struct ResearchGuide;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
