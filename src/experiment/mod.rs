//! Many simulations at once: comparisons and sweeps. `docs/experiments.md` describes both.

pub(crate) mod compare;
pub(crate) mod gate;
pub(crate) mod grid;
mod noise;
pub(crate) mod store;
pub(crate) mod sweep;
pub(crate) mod sweep_file;

use std::sync::Arc;

use crate::config::Config;
use crate::sim::{Options, Results, SimError, Simulation};
use crate::workload::Workload;

/// Everything that the results of one simulation depend on.
pub(crate) struct Trial {
    pub(crate) config: Config,
    pub(crate) workload: Arc<Workload>,
    pub(crate) options: Options,
}

impl Trial {
    fn run(self) -> Result<Results, SimError> {
        Simulation::new(self.config, self.workload, self.options)?.run()
    }
}
