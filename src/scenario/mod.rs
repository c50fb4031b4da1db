//! Files and settings in; a simulation that is ready to run, and diagnostics, out. Nothing here prints.
//!
//! The fields are the flags of `yarn-fair simulate`, which is a thin layer over this module.
//!
//! ```
//! use yarn_fair::policy::AppPolicy;
//! use yarn_fair::scenario::{Diagnostics, Scenario};
//!
//! let mut scenario = Scenario::default();
//! scenario.workload.traces.push("fixtures/advice/reserved-node/jobs.csv".into());
//! scenario.workload.nodes = Some("4".to_owned());
//! scenario.config.conf_dir = Some("fixtures/advice/reserved-node".into());
//! scenario.run.policy = Some(AppPolicy::Srpt);
//!
//! let mut diagnostics = Diagnostics::default();
//! let results = scenario.prepare(&mut diagnostics)?.run()?;
//! diagnostics.iter().for_each(|diagnostic| eprintln!("{}: {diagnostic}", diagnostic.severity));
//! assert_eq!(results.total.finished, results.jobs.len());
//! # Ok::<(), yarn_fair::scenario::ScenarioError>(())
//! ```

pub(crate) mod changes;
mod check;
mod configuration;
mod diagnostics;
mod error;
mod folder;
mod inputs;
mod run;
mod swim;
mod trials;
mod window;
pub(crate) mod words;

use std::sync::Arc;

pub use changes::{
    AccessChange, Bound, Changes, Grantees, Landing, PlacementChange, QueueChanges, QueueStatus, Right, RulesChange,
    SettingChange, SettingValue, Share, UserChange,
};
pub(crate) use check::lacking_in;
pub use check::{Against, Check, Checked};
pub use configuration::ConfigFiles;
pub(crate) use configuration::Setup;
pub use diagnostics::Diagnostics;
pub use error::ScenarioError;
pub use folder::ConfigFile;
#[cfg(feature = "cli")]
pub(crate) use folder::{NODES_FILE, SUMMARY_FILE};
pub use inputs::WorkloadFiles;
pub(crate) use inputs::{FACTORS, Inputs, Nodes, load_nodes};
pub use run::RunSettings;
pub(crate) use run::check_policy;
pub use swim::SwimSettings;
pub use trials::Trials;

use crate::config::Config;
use crate::formats::InputError;
use crate::sim::{Options, Results, SimError, Simulation};
use crate::workload::Workload;

const PREEMPTION_KEY: &str = "yarn.scheduler.fair.preemption";

/// All that describes one simulation, before anything is read.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Scenario {
    /// The jobs and the nodes.
    pub workload: WorkloadFiles,
    /// Hadoop's configuration.
    pub config: ConfigFiles,
    /// How it is run.
    pub run: RunSettings,
}

/// Everything that the results of one simulation depend on. Any of it may be changed before the start.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Trial {
    /// The settings and the queues.
    pub config: Config,
    /// The jobs and the nodes. What a reader of the results should know is in its notes.
    pub workload: Arc<Workload>,
    /// How it is run.
    pub options: Options,
}

impl Scenario {
    /// Reads every input. What was found on the way is in `diagnostics`, even after an error.
    ///
    /// # Errors
    /// The first input that cannot be used.
    pub fn prepare(&self, diagnostics: &mut Diagnostics) -> Result<Trial, ScenarioError> {
        let inputs = self.workload.open()?;
        let setup = self.config.load_for(&inputs, diagnostics)?;
        let workload = inputs.into_workload(&setup, self.run.seed)?;
        self.trial(&setup, workload, diagnostics)
    }

    /// Checks a workload against its configuration, and settles how it is run.
    pub(crate) fn trial(
        &self,
        setup: &Setup,
        workload: Workload,
        diagnostics: &mut Diagnostics,
    ) -> Result<Trial, ScenarioError> {
        setup.check_cluster(&workload.nodes, diagnostics);
        setup.check_spread(&workload, diagnostics);
        let options = self.run.options(setup, diagnostics)?;
        check_policy(self.run.policy, &workload, diagnostics);
        Ok(Trial { config: setup.config.clone(), workload: Arc::new(workload), options })
    }
}

impl ConfigFiles {
    /// The configuration for these inputs. The demo's own lies under the files, and a folder replaces it.
    pub(crate) fn load_for(&self, inputs: &Inputs, diagnostics: &mut Diagnostics) -> Result<Setup, ScenarioError> {
        let Some(demo) = inputs.demo_config().filter(|_| self.conf_dir.is_none()) else {
            return self.load(diagnostics);
        };
        let mut files = self.clone();
        if files.load_site()?.site.get(PREEMPTION_KEY).is_none() {
            files.set.push(format!("{PREEMPTION_KEY}={}", demo.settings().preemption.is_some()));
        }
        let mut setup = files.load_or(demo.allocations(), diagnostics)?;
        setup.allocation_text.get_or_insert_with(|| inputs::demo_allocations().into());
        Ok(setup)
    }
}

impl Trial {
    /// The simulation, at time 0.
    ///
    /// # Errors
    /// An option, node or job that cannot be simulated.
    pub fn start(self) -> Result<Simulation, ScenarioError> {
        let some_nodes: Vec<String> =
            self.workload.nodes.iter().take(3).map(|node| format!("{:?}", node.name)).collect();
        Simulation::new(self.config, self.workload, self.options).map_err(|error| match error {
            SimError::UnknownNode(node) => {
                let remedy = format!("name one of the cluster, such as {}", some_nodes.join(", "));
                InputError::new("--fail-node", format_args!("there is no node {node:?} to fail"), remedy).into()
            }
            other => other.into(),
        })
    }

    /// Runs the simulation to its end.
    ///
    /// # Errors
    /// Those of [`start`](Self::start) and of [`Simulation::run`].
    pub fn run(self) -> Result<Results, ScenarioError> {
        Ok(self.start()?.run()?)
    }
}
