//! The benchmark cases, which `docs/performance.md` describes. They use the public interface only.

mod floor;
mod rig;
mod setup;

pub use floor::Floor;
pub use rig::Rig;

/// A state, and the step that is timed in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Case {
    Fair,
    Drf,
    Fifo,
    Sparse,
    Blocked,
    NoFit,
    Queues,
    Churn,
    Resize,
    Delay,
    Tick,
    Starved,
}

impl Case {
    pub const ALL: [(Self, &str); 12] = [
        (Self::Fair, "fair"),
        (Self::Drf, "drf"),
        (Self::Fifo, "fifo"),
        (Self::Sparse, "sparse"),
        (Self::Blocked, "blocked"),
        (Self::NoFit, "no-fit"),
        (Self::Queues, "queues"),
        (Self::Churn, "churn"),
        (Self::Resize, "resize"),
        (Self::Delay, "delay"),
        (Self::Tick, "tick"),
        (Self::Starved, "starved"),
    ];

    /// Whether its step is a tick rather than a cycle.
    pub fn is_tick(self) -> bool {
        matches!(self, Self::Tick | Self::Starved)
    }
}

/// The numbers of applications.
pub const SIZES: [usize; 5] = [100, 1_000, 10_000, 100_000, 1_000_000];
