//! Properties of whole simulations.

mod cases;
mod entitlement;
mod resize;
mod runs;
mod waits;
