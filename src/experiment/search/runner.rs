//! Simulates plans, many at once and none twice, and keeps of each run what a search needs.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::blame::{Blame, blame};
use super::demand::Demand;
use super::plan::{Plan, edited};
use super::proposals::{Proposal, Proposer};
use super::shortfall::Standing;
use crate::config::{Assignment, names};
use crate::experiment::{Edit, Effect, Executor, Figures, Goal, executor};
use crate::formats::Finding;
use crate::scenario::{ScenarioError, Setup, Trial, Trials, lacking_in};
use crate::sim::{JobResult, JobState, Results};
use crate::workload::resize_cluster;

/// How many of a goal's causes are kept to be told.
const MOST_TOLD: usize = 3;

/// All that chance decides in a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::experiment) struct Seed {
    /// `None` is the workload's own.
    pub(in crate::experiment) workload: Option<u64>,
    pub(in crate::experiment) heartbeats: u64,
}

impl Seed {
    /// As `--seed` has it.
    pub(in crate::experiment) fn of(seed: Option<u64>) -> Self {
        Self { workload: seed, heartbeats: seed.unwrap_or(0) }
    }
}

/// What is kept of one simulation.
#[derive(Debug)]
pub(in crate::experiment) struct Run {
    /// One for each goal, as are the next two.
    pub(in crate::experiment) standings: Vec<Standing>,
    pub(in crate::experiment) targets: Vec<Figures>,
    pub(in crate::experiment) blames: Vec<Vec<Blame>>,
    pub(in crate::experiment) effects: Vec<Effect>,
    pub(super) proposals: Vec<Proposal>,
}

struct Baseline<'a> {
    trial: Trial,
    results: Cow<'a, Results>,
}

type Key = (Vec<Edit>, Option<usize>, Seed);

pub(in crate::experiment) struct Runner<'a> {
    pub(super) trials: &'a Trials,
    goals: &'a [Goal],
    run: &'a Executor<'a>,
    baselines: BTreeMap<Seed, Baseline<'a>>,
    parents: BTreeSet<String>,
    /// What `check` finds before any edit.
    faults: Vec<Finding>,
    /// `None` for a plan that is not sound, cannot be run, or that costs a job.
    runs: BTreeMap<Key, Option<Arc<Run>>>,
    pub(in crate::experiment) simulations: usize,
    /// Why the executor gave up. What is found after that means nothing.
    stop: Option<ScenarioError>,
}

impl<'a> Runner<'a> {
    /// `first` has the results of the first trial.
    pub(in crate::experiment) fn new(
        trials: &'a Trials,
        first: &'a Results,
        goals: &'a [Goal],
        run: &'a Executor<'a>,
    ) -> Self {
        let parents = first.queues.iter().filter_map(|queue| names::parent(&queue.name)).map(String::from).collect();
        let faults = trials.setup.faults(&trials.first_workload().nodes);
        let mut runner = Self {
            trials,
            goals,
            run,
            faults,
            baselines: BTreeMap::new(),
            parents,
            runs: BTreeMap::new(),
            simulations: 0,
            stop: None,
        };
        runner.keep(Seed::of(trials.seed()), Baseline { trial: trials.first(), results: Cow::Borrowed(first) });
        runner
    }

    /// Runs the scenario as it is. A plan is judged against that, under the same seed.
    pub(in crate::experiment) fn add_baselines(&mut self, seeds: &[Seed]) -> Result<(), ScenarioError> {
        let baselines = executor::all(seeds, |seed| {
            let mut trial = self.trials.of_seed(seed.workload)?;
            (trial.options.seed, trial.options.backlog_log) = (seed.heartbeats, None);
            let results = (self.run)(trial.clone())?;
            Ok(Baseline { trial, results: Cow::Owned(results) })
        })?;
        self.simulations += seeds.len();
        seeds.iter().zip(baselines).for_each(|(&seed, baseline)| self.keep(seed, baseline));
        Ok(())
    }

    fn keep(&mut self, seed: Seed, baseline: Baseline<'a>) {
        let run = self.digest(&baseline.trial, &baseline.results, &baseline.results);
        self.runs.insert((Vec::new(), None, seed), Some(run.into()));
        self.baselines.insert(seed, baseline);
    }

    pub(in crate::experiment) fn baseline(&self, seed: Seed) -> &Results {
        &self.baselines[&seed].results
    }

    pub(in crate::experiment) fn setup(&self, edits: &[Edit]) -> Option<Setup> {
        edited(&self.trials.setup, edits, &self.parents)
    }

    /// The runs of each plan under each seed, for as many of the plans as `most` simulations in all allow.
    pub(super) fn run(&mut self, plans: &[Plan], seeds: &[Seed], most: usize) -> Vec<Vec<Option<Arc<Run>>>> {
        let (mut wanted, mut new) = (Vec::new(), BTreeMap::new());
        let usual = self.trials.first_workload().nodes.len();
        for plan in plans {
            let (edits, nodes) = (plan.edits(&self.trials.setup.config), plan.nodes.filter(|&nodes| nodes != usual));
            let keys: Vec<Key> = seeds.iter().map(|&seed| (edits.clone(), nodes, seed)).collect();
            let is_unknown = |key: &&Key| !self.runs.contains_key(key) && !new.contains_key(*key);
            let unknown: Vec<Key> = keys.iter().filter(is_unknown).cloned().collect();
            match unknown.first().and_then(|_| self.sound_setup(&edits)) {
                Some(_) if self.simulations + new.len() + unknown.len() > most => break,
                Some(setup) => new.extend(unknown.into_iter().map(|key| (key, Arc::clone(&setup)))),
                None => self.runs.extend(unknown.into_iter().map(|key| (key, None))),
            }
            wanted.push(keys);
        }
        let new = Vec::from_iter(new);
        let runs = executor::each(&new, |(key, setup)| self.simulate(key, setup)).unwrap_or_else(|stop| {
            // With every budget spent, the search soon ends.
            (self.stop, self.simulations) = (Some(stop), usize::MAX / 2);
            Vec::new()
        });
        self.simulations += new.len();
        self.runs.extend(new.into_iter().zip(runs).map(|((key, _), run)| (key, run.ok().flatten().map(Arc::new))));
        wanted.iter().map(|keys| keys.iter().map(|key| self.runs.get(key).cloned().flatten()).collect()).collect()
    }

    /// To be asked before anything that the search found is used.
    pub(in crate::experiment) fn expect_no_stop(&self) -> Result<(), ScenarioError> {
        self.stop.clone().map_or(Ok(()), Err)
    }

    /// There is none unless the edits can be made, and bring nothing new that `check` would warn of.
    fn sound_setup(&self, edits: &[Edit]) -> Option<Arc<Setup>> {
        let is_unlimited = |setup: &Setup| setup.config.settings().assignment == Assignment::Unlimited;
        let setup = self.setup(edits)?;
        let is_new = lacking_in(&self.faults, &setup.faults(&self.trials.first_workload().nodes));
        // With no limit on its grants, one node takes a whole job.
        (!is_new.contains(&true) && (is_unlimited(&self.trials.setup) || !is_unlimited(&setup))).then(|| setup.into())
    }

    /// There is no run if it costs a job.
    fn simulate(&self, key: &Key, setup: &Setup) -> Result<Option<Run>, ScenarioError> {
        let trial = self.trial(key, setup)?;
        let (results, baseline) = ((self.run)(trial.clone())?, self.baseline(key.2));
        let keeps_all = baseline.jobs.len() == results.jobs.len()
            && baseline.jobs.iter().zip(&results.jobs).all(|(before, after)| keeps(before, after));
        Ok(keeps_all.then(|| self.digest(&trial, &results, baseline)))
    }

    fn trial(&self, (_, nodes, seed): &Key, setup: &Setup) -> Result<Trial, ScenarioError> {
        let mut trial = self.baselines[seed].trial.clone();
        // Some traces leave it to the declared queues where their jobs go.
        if !setup.config.allocations().queues.keys().eq(trial.config.allocations().queues.keys()) {
            trial.workload = self.trials.inputs.build(setup, seed.workload)?.into();
        }
        if let Some(count) = *nodes {
            Arc::make_mut(&mut trial.workload).nodes = resize_cluster(&trial.workload.nodes, count);
        }
        trial.options.backlog_log = None;
        Ok(Trial { config: setup.config.clone(), ..trial })
    }

    fn digest(&self, trial: &Trial, results: &Results, baseline: &Results) -> Run {
        let (config, workload) = (&trial.config, &*trial.workload);
        let mut proposer = Proposer::new(config, Demand { workload, results, settings: config.settings() });
        let (mut standings, mut blames) = (Vec::new(), Vec::new());
        for goal in self.goals {
            let (standing, offenders) = Standing::of(goal, results, workload);
            let mut causes = blame(goal, offenders, results, workload);
            proposer.add(&causes);
            causes.truncate(MOST_TOLD);
            standings.push(standing);
            blames.push(causes);
        }
        let targets = self.goals.iter().map(|goal| Figures::of(&Vec::from_iter(goal.jobs(results)), workload));
        Run {
            standings,
            targets: targets.collect(),
            blames,
            effects: Effect::between(baseline, results, workload, self.goals.iter().find_map(Goal::only_job)),
            proposals: proposer.finish(),
        }
    }
}

/// Whether a job finishes or ends as it did, in the same queue. No goal is worth one that does not.
fn keeps(before: &JobResult, after: &JobResult) -> bool {
    [JobState::Finished, before.state].contains(&after.state) && (before.attempts == 0 || before.queue == after.queue)
}
