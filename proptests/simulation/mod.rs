//! Properties of whole simulations.

mod cases;
mod runs;
mod waits;
