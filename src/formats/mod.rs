//! Readers and writers, one per format.

pub mod allocations;
mod error;
pub(crate) mod finding;
mod java;
mod place;
pub mod profiles;
pub mod site;
mod source;
pub(crate) mod units;
mod xml;

pub use error::InputError;
pub use finding::{Finding, Severity};
pub use source::Source;
