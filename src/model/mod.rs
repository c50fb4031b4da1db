//! The vocabulary shared by every layer: resources, time, handles, requests, events and errors.

mod ask;
mod attributes;
mod error;
mod event;
mod ids;
mod packed;
mod resources;
mod spec;

pub use ask::{Ask, RequestKey};
pub use attributes::Attributes;
pub use error::{Error, MoveRefusal, Rejection};
pub use event::{Container, Event, Locality, ReservationOutcome};
pub use ids::{AppId, ContainerId, NodeId, QueueId};
pub(crate) use packed::PackedResources;
pub use resources::Resources;
pub use spec::{AppSpec, NodeSpec};

/// A time or a duration in milliseconds. The caller owns the clock and chooses its zero.
pub type Millis = u64;

/// The latest time that the scheduler accepts: about 8,900 years.
pub const MAX_TIME: Millis = 1 << 48;
