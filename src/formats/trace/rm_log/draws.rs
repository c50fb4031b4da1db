//! What a seed changes of a log's times.
//!
//! The order of the nodes' heartbeats alone gives a spread that real runs often fall outside of. So a seed also moves
//! each start-up, and each task's end, by up to half a heartbeat either way.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::overheads::HEARTBEAT;
use crate::model::Millis;

pub(super) struct Draws(Option<ChaCha8Rng>);

impl Draws {
    /// With no seed, nothing moves.
    pub(super) fn new(seed: Option<u64>) -> Self {
        Self(seed.map(ChaCha8Rng::seed_from_u64))
    }

    pub(super) fn near(&mut self, time: Millis) -> Millis {
        self.0.as_mut().map_or(time, |random| (time + random.random_range(0..HEARTBEAT)).saturating_sub(HEARTBEAT / 2))
    }
}
