//! The scheduler: heartbeats, ticks, admission, placement, reservation and preemption.

// Each group imports only from those before it. `docs/design.md` follows a heartbeat through them.

// What is where, and when.
pub(crate) mod cause;
mod clock;
pub(crate) mod decision;
pub(crate) mod ledger;
pub(crate) mod shares;
pub(crate) mod sizes;

// The parts, each with its own state and rules.
pub(crate) mod admission;
mod placement;
pub(crate) mod preemption;
pub(crate) mod reservations;

// The parts together, and the rules of one offer.
pub(crate) mod state;
pub(crate) mod visit;

// Who is visited, and in what order.
pub(crate) mod engine;
mod indexed;
mod wanted_nodes;

// The public interface.
pub(crate) mod calls;
pub(crate) mod observer;

pub use calls::FairScheduler;
pub use calls::views::{AppView, NodeView, QueueView};
pub use engine::Appetite;
pub use placement::Placement;

// Released under these paths too.
#[doc(no_inline)]
pub use crate::explain::{self, activities};
