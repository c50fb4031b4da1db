//! Properties of whole simulations.

mod cases;
mod resize;
mod runs;
mod waits;
