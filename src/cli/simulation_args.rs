//! The three groups of flags that make one simulation.

use clap::Args;

use super::config_args::ConfigArgs;
use super::context::Context;
use super::run_args::RunArgs;
use super::workload_args::WorkloadArgs;
use crate::formats::InputError;
use crate::scenario::{Scenario, ScenarioError};

/// All the flags that describe one simulation.
#[derive(Args, Clone, Debug)]
#[group(skip)]
pub(super) struct SimulationArgs {
    #[command(flatten)]
    workload: WorkloadArgs,
    #[command(flatten)]
    config: ConfigArgs,
    #[command(flatten)]
    pub(super) run: RunArgs,
}

impl SimulationArgs {
    pub(super) fn scenario(&self, context: Context<'_>) -> Result<Scenario, ScenarioError> {
        if self.run.policy.len() > 1 {
            return Err(InputError::new(
                "--policy",
                "one run has one policy",
                "give several to compare, or under a sweep's [grid]",
            )
            .into());
        }
        Ok(self.with_first_policy(context))
    }

    pub(super) fn with_first_policy(&self, context: Context<'_>) -> Scenario {
        Scenario { workload: self.workload.files(context.texts), config: self.config.files(), run: self.run.settings() }
    }
}
