//! Readers and writers, one per format.

mod error;
mod source;

pub use error::InputError;
pub use source::Source;
