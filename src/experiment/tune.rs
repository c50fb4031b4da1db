//! Finds the configuration that meets goals.

mod rounds;

use std::collections::BTreeSet;

pub(super) use rounds::Found;

use super::search::{Pins, Runner, Search};
use super::{Executor, Goal, Scope, Tuning};
use crate::config::names;
use crate::formats::{InputError, Severity};
use crate::scenario::{Diagnostics, Scenario, ScenarioError, Trials};
use crate::sim::Results;

const BATCH: usize = 8;
const MAX_SEEDS: usize = 1_000;

/// What to tune, and for what. `docs/tune.md` describes the search.
///
/// ```
/// use yarn_fair::experiment::Tune;
/// use yarn_fair::scenario::{Diagnostics, Scenario, Trial};
///
/// let mut scenario = Scenario::default();
/// scenario.workload.traces.push("fixtures/advice/default-maximum/jobs.csv".into());
/// scenario.workload.nodes = Some("3".to_owned());
/// scenario.config.conf_dir = Some("fixtures/advice/default-maximum".into());
///
/// let tune = Tune::new(scenario, vec!["job:workers turnaround.max <= 70m".parse()?]);
/// let tuning = tune.prepare(&mut Diagnostics::default())?.run(&Trial::run)?;
/// assert!(tuning.is_met());
/// assert_eq!(tuning.edits[0].setting, "queueMaxResourcesDefault");
/// # Ok::<(), yarn_fair::scenario::ScenarioError>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Tune {
    /// The workload, and the configuration to start from.
    pub scenario: Scenario,
    /// All are to be met.
    pub goals: Vec<Goal>,
    /// What may not change, each as `--pin` takes it.
    pub pins: Vec<String>,
    /// The most simulations to run, those that confirm included.
    pub budget: usize,
    /// The most edits to make.
    pub max_edits: usize,
    /// How many seeds confirm the result that the search has not seen.
    pub seeds: usize,
    /// Whether to seek the smallest cluster too. It keeps the mix of the scenario's nodes.
    pub minimize_nodes: bool,
}

/// A search whose inputs have all been read.
#[derive(Debug)]
pub struct PreparedTune<'a> {
    pub(super) tune: &'a Tune,
    pub(super) trials: Trials,
}

impl Tune {
    pub(crate) const USUAL_BUDGET: usize = 300;
    pub(crate) const USUAL_EDITS: usize = 8;
    pub(crate) const USUAL_SEEDS: usize = 3;

    /// With nothing pinned, 300 simulations, 8 edits and 3 seeds to confirm.
    pub fn new(scenario: Scenario, goals: Vec<Goal>) -> Self {
        let (budget, max_edits, seeds) = (Self::USUAL_BUDGET, Self::USUAL_EDITS, Self::USUAL_SEEDS);
        Self { scenario, goals, pins: Vec::new(), budget, max_edits, seeds, minimize_nodes: false }
    }

    /// Reads every input.
    ///
    /// # Errors
    /// The first input that cannot be used. An allocation file that Hadoop refuses is one, as it would the tuned file.
    pub fn prepare(&self, diagnostics: &mut Diagnostics) -> Result<PreparedTune<'_>, ScenarioError> {
        if self.goals.is_empty() {
            return Err(ScenarioError::usage(
                "there is nothing to tune for",
                "give a goal, such as --goal 'root.adhoc wait.p95 <= 60s'",
            ));
        } else if self.seeds > MAX_SEEDS {
            let remedy = format!("give 0 to {MAX_SEEDS}");
            return Err(InputError::new("--seeds", format_args!("it is {}", self.seeds), remedy).into());
        } else if self.budget < self.runs_to_confirm() + 2 {
            let cause = format!("{} leaves nothing to search with", self.budget);
            let remedy = format!("give at least {}, or fewer --seeds", self.runs_to_confirm() + 2);
            return Err(InputError::new("--budget", cause, remedy).into());
        } else if !self.scenario.run.reload.is_empty() {
            return Err(ScenarioError::usage(
                "--reload would replace the file that is tuned",
                "tune each file by itself, with --from and --to",
            ));
        } else if self.minimize_nodes && !self.scenario.run.fail_node.is_empty() {
            return Err(ScenarioError::usage(
                "--fail-node names a node that a smaller cluster may lack",
                "size it without, and add the spare nodes",
            ));
        }
        let trials = self.scenario.read(diagnostics)?;
        match trials.setup.loaded.findings.iter().find(|finding| finding.severity() == Severity::Error) {
            Some(refusal) => Err(refusal.to_error().into()),
            None => Ok(PreparedTune { tune: self, trials }),
        }
    }

    /// The baseline and the edits, under each seed.
    fn runs_to_confirm(&self) -> usize {
        2 * self.seeds
    }
}

impl PreparedTune<'_> {
    /// Searches.
    ///
    /// # Errors
    /// If the scenario cannot be run as it is, or a goal or a pin names nothing in it.
    pub fn run(&self, run: &Executor<'_>) -> Result<Tuning, ScenarioError> {
        let Tune { goals, pins, budget, max_edits, .. } = self.tune;
        let first = run(self.trials.first())?;
        goals.iter().try_for_each(|goal| goal.check(&[&first]))?;
        let mut search = Search::new(Runner::new(&self.trials, &first, goals, run), *max_edits, BATCH, *budget);
        (search.pins, search.runner.simulations) = (Pins::read(pins, &self.owners(&first))?, 1);
        let found = self.tune.search(&mut search)?;
        search.runner.expect_no_stop()?;
        Tuning::new(self, &mut search, found)
    }

    /// Tells, before the search, whether the tuned files can be written to this folder and then run as they are.
    #[cfg(feature = "cli")]
    pub(crate) fn check_folder(&self, folder: &std::path::Path) -> Result<(), ScenarioError> {
        self.tune.scenario.check_folder(&self.trials.setup, folder, self.tune.minimize_nodes)
    }

    /// Every queue and user that is declared or has a job.
    fn owners(&self, results: &Results) -> Vec<Scope> {
        let allocations = self.trials.setup.config.allocations();
        let queues =
            allocations.queues.keys().chain(results.queues.iter().map(|queue| &queue.name)).map(String::as_str);
        let queues: BTreeSet<&str> = queues.chain([names::ROOT]).collect();
        let users: BTreeSet<&String> =
            allocations.user_max_apps.keys().chain(results.jobs.iter().map(|job| &job.user)).collect();
        queues
            .into_iter()
            .map(|queue| Scope::Queue(queue.to_owned()))
            .chain(users.into_iter().cloned().map(Scope::User))
            .collect()
    }
}
