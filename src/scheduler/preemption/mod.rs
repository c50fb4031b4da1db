//! Preemption, from a starved application to a killed container.
//!
//! 1. Each tick checks the leaves for starved applications, and lists them (`starvation`).
//! 2. For each of those it finds victims (`victims`), marks them, and notes on their node for whom the
//!    room is meant. The application is then *backed off*: checks skip it for a while (`marking`).
//! 3. After `waitTimeBeforeKill` the victims that are still alive are killed.
//! 4. The node's next heartbeat offers the room to that application first (`preempted_for`).

mod marking;
mod preempted_for;
mod starvation;
mod state;
mod victims;

pub(crate) use preempted_for::Listed;
pub(crate) use starvation::{StarvationCheck, should_attempt};
pub(crate) use state::Preemption;
pub(crate) use victims::{NodeSearch, Search, Victims};
