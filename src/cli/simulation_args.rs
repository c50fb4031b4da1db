//! The three groups of flags that make one simulation.

use clap::Args;

use super::inputs::{Inputs, WorkloadArgs};
use super::outcome::Failure;
use super::run::RunArgs;
use super::setup::{ConfigArgs, Setup};
use crate::sim::{Options, SimError, Simulation};

const PREEMPTION_KEY: &str = "yarn.scheduler.fair.preemption";

/// All the flags that describe one simulation.
#[derive(Args, Clone, Debug)]
#[group(skip)]
pub(super) struct SimulationArgs {
    #[command(flatten)]
    pub(super) workload: WorkloadArgs,
    #[command(flatten)]
    pub(super) config: ConfigArgs,
    #[command(flatten)]
    pub(super) run: RunArgs,
}

impl SimulationArgs {
    /// Reads every input and prints the warnings. The simulation is at time 0.
    /// `details` says whether to gather what a report needs.
    pub(super) fn start_with_details(&self, details: bool) -> Result<Simulation, Failure> {
        let inputs = self.workload.open()?;
        let setup = load_setup(&self.config, &inputs)?;
        let workload = inputs.build(&setup, self.run.seed)?;
        setup.warn_about_cluster(&workload.nodes);
        let options = Options { details, ..self.run.options(&setup)? };
        let some_nodes: Vec<String> = workload.nodes.iter().take(3).map(|node| format!("{:?}", node.name)).collect();
        Simulation::new(setup.config, workload, options).map_err(|error| match error {
            SimError::UnknownNode(_) => format!("--fail-node: {error}, such as {}", some_nodes.join(", ")).into(),
            other => other.into(),
        })
    }
}

/// The configuration for these inputs. The demo's own lies under the flags, and a folder replaces it.
pub(super) fn load_setup(flags: &ConfigArgs, inputs: &Inputs) -> Result<Setup, Failure> {
    let Some(demo) = inputs.demo_config().filter(|_| flags.conf_dir.is_none()) else { return flags.load() };
    let mut flags = flags.clone();
    if flags.load_site()?.site.get(PREEMPTION_KEY).is_none() {
        flags.set.push(format!("{PREEMPTION_KEY}={}", demo.settings().preemption.is_some()));
    }
    flags.load_or(demo.allocations())
}
