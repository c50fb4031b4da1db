//! Runs one workload under several allocation files or policies.

use std::path::PathBuf;
use std::sync::Arc;

use super::judge::{Judge, Run};
use super::moves::{self, Moves};
use super::trust::{self, Replay};
use super::{Candidate, Comparison, Executor, Figure, Goal, GoalResult, Threshold, executor, gate, seeds};
use crate::config::Config;
use crate::formats::{Finding, Severity};
use crate::policy::AppPolicy;
use crate::scenario::{Diagnostics, Inputs, Scenario, ScenarioError, Setup, Trial, Trials, check_policy, lacking_in};
use crate::sim::{JobState, Results};

/// What to compare. Every file is run under every policy, and the first such run is the baseline.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Compare {
    /// The workload, and all that stays the same.
    pub scenario: Scenario,
    /// Allocation files. The scenario's own goes before them if it names one, or if they are too few to compare.
    pub files: Vec<PathBuf>,
    /// Policies, in place of the scenario's. One alone, with no file, is compared with the configured order.
    pub policies: Vec<AppPolicy>,
    /// How many seeds to run, from the scenario's on: 1 to 10,000. Several tell a change from noise.
    pub seeds: u64,
    /// A loss of time is a [breach](super::Breach) if it is over all of these.
    pub thresholds: Vec<Threshold>,
    /// What every candidate must achieve under every seed. A goal or a threshold makes the comparison a gate.
    pub goals: Vec<Goal>,
    /// Whether the gate lets jobs change their queue. Their own times are held to the thresholds either way.
    pub allow_moves: bool,
}

/// A comparison whose inputs have all been read.
#[derive(Debug)]
pub struct PreparedCompare<'a> {
    compare: &'a Compare,
    /// Those of the baseline.
    trials: Trials,
    seeds: Vec<Option<u64>>,
    /// The baseline, then the candidates.
    variants: Vec<Variant>,
    judge: Judge,
}

#[derive(Clone, Debug)]
struct Variant {
    name: String,
    config: Config,
    policy: Option<AppPolicy>,
    refusals: Vec<String>,
}

/// What is kept of one run.
struct Outcome {
    figures: Run,
    notes: Vec<String>,
    /// Against the baseline.
    moves: Moves,
    /// The value of each goal, or why no run under this seed can tell.
    goals: Vec<Result<Option<u64>, ScenarioError>>,
}

impl Compare {
    /// With one seed, and no file, policy, threshold or goal yet.
    pub fn new(scenario: Scenario) -> Self {
        Self {
            scenario,
            files: Vec::new(),
            policies: Vec::new(),
            seeds: 1,
            thresholds: Vec::new(),
            goals: Vec::new(),
            allow_moves: false,
        }
    }

    /// Reads every input.
    ///
    /// # Errors
    /// The first input that cannot be used, or that there is nothing to compare.
    pub fn prepare(&self, diagnostics: &mut Diagnostics) -> Result<PreparedCompare<'_>, ScenarioError> {
        let seeds = seeds::list(self.scenario.run.seed, self.seeds)?;
        let inputs = self.scenario.workload.open()?;
        let (baseline, setup, others) = self.baseline(&inputs, diagnostics)?;
        let workload = Arc::new(inputs.build(&setup, seeds[0])?);
        setup.check_cluster(&workload.nodes, diagnostics);
        let mut files =
            vec![Variant { name: baseline, config: setup.config.clone(), policy: None, refusals: Vec::new() }];
        for path in others {
            let other = setup.with_allocations(path, diagnostics)?;
            other.check_cluster(&workload.nodes, diagnostics);
            let refusals = new_refusals(&setup.loaded.findings, &other.loaded.findings);
            files.push(Variant { name: path.display().to_string(), config: other.config, policy: None, refusals });
        }
        let variants = self.variants(&files);
        if variants.len() < 2 {
            return Err(ScenarioError::usage("there is nothing to compare", "give allocation files, or policies"));
        }
        variants.iter().for_each(|variant| check_policy(variant.policy, &workload, diagnostics));
        let options = self.scenario.run.options(&setup, diagnostics)?;
        let figures = Figure::all(setup.config.settings().resource_names().skip(2));
        let judge = Judge { figures, heartbeat: options.node_heartbeat as f64 };
        let first = Trial { config: setup.config.clone(), workload, options };
        Ok(PreparedCompare {
            compare: self,
            trials: Trials::new(inputs, setup, seeds[0], first),
            seeds,
            variants,
            judge,
        })
    }

    /// The name and configuration of the first file, and the files left to compare with it.
    fn baseline(
        &self,
        inputs: &Inputs,
        diagnostics: &mut Diagnostics,
    ) -> Result<(String, Setup, &[PathBuf]), ScenarioError> {
        let (mut config, mut others) = (self.scenario.config.clone(), &self.files[..]);
        if let (None, [first, rest @ ..]) = (&config.allocations, others)
            && (!rest.is_empty() || self.policies.len() > 1)
        {
            (config.allocations, others) = (Some(first.clone()), rest);
        }
        let setup = config.load_for(inputs, diagnostics)?;
        let name = match config.allocation_file(&setup.site)? {
            Some(path) => path.display().to_string(),
            None if config.conf_dir.is_none() && inputs.demo_config().is_some() => "the demo's queues".to_owned(),
            None if others.is_empty() => "the default queues".to_owned(),
            None => {
                return Err(ScenarioError::usage(
                    "there is nothing to compare one file with",
                    "give the baseline before it",
                ));
            }
        };
        Ok((name, setup, others))
    }

    fn variants(&self, files: &[Variant]) -> Vec<Variant> {
        let policies: Vec<Option<AppPolicy>> = match self.policies[..] {
            [] => vec![self.scenario.run.policy],
            [only] if files.len() == 1 => vec![None, Some(only)],
            _ => self.policies.iter().copied().map(Some).collect(),
        };
        let variant = |file: &Variant, policy: Option<AppPolicy>| {
            let name = match policy.filter(|_| policies.len() > 1) {
                Some(policy) if files.len() > 1 => format!("{} with {policy}", file.name),
                Some(policy) => policy.to_string(),
                None => file.name.clone(),
            };
            Variant { name, policy, ..file.clone() }
        };
        files.iter().flat_map(|file| policies.iter().map(move |&policy| variant(file, policy))).collect()
    }
}

/// A fault that the baseline has too is no part of the change: that file may be of an older release.
fn new_refusals(baseline: &[Finding], candidate: &[Finding]) -> Vec<String> {
    let new = candidate.iter().zip(lacking_in(baseline, candidate));
    let refusals = new.filter(|&(finding, is_new)| is_new && finding.severity() == Severity::Error);
    refusals.map(|(finding, _)| finding.to_error().to_string()).collect()
}

impl PreparedCompare<'_> {
    /// How many simulations it takes.
    pub fn runs(&self) -> usize {
        self.variants.len() * self.seeds.len()
    }

    /// Runs them all. Under one seed, every variant gets the same jobs.
    ///
    /// # Errors
    /// That of the first run that fails, by seed and then by variant; or a goal that no run can tell anything about.
    pub fn run(&self, run: &Executor<'_>) -> Result<Comparison, ScenarioError> {
        let (replays, by_seed): (Vec<_>, Vec<_>) =
            executor::all(&self.seeds, |&seed| self.run_seed(seed, run))?.into_iter().unzip();
        let candidates = (1..self.variants.len()).map(|index| self.candidate(index, &by_seed));
        let candidates = candidates.collect::<Result<Vec<_>, _>>()?;

        let (baseline, workload) = (self.variants[0].name.clone(), self.trials.first_workload());
        let mut diagnostics = Diagnostics::default();
        diagnostics.note(workload.notes.iter().chain(by_seed[0].iter().flat_map(|run| &run.notes)));
        let queues = self.trials.setup.config.allocations().queues.keys();
        if self.variants.iter().any(|variant| !variant.config.allocations().queues.keys().eq(queues.clone())) {
            diagnostics.note([format!(
                "the files declare different queues, and jobs ask for the same ones as under {baseline}"
            )]);
        }
        let breaches = gate::breaches(self.compare, &candidates);

        let observed = trust::of_replays(&baseline, workload, &replays, &mut diagnostics);
        diagnostics.extend(candidates.iter().filter_map(|candidate| trust::of_changes(candidate, &observed)));
        Ok(Comparison { baseline, seeds: self.seeds.clone(), candidates, breaches, observed, diagnostics })
    }

    fn candidate(&self, index: usize, by_seed: &[Vec<Outcome>]) -> Result<Candidate, ScenarioError> {
        let pairs: Vec<[&Run; 2]> = by_seed.iter().map(|runs| [&runs[0].figures, &runs[index].figures]).collect();
        let moves: Vec<&Moves> = by_seed.iter().map(|runs| &runs[index].moves).collect();
        let goal = |(place, goal): (usize, &Goal)| {
            let values = |variant: usize| by_seed.iter().flat_map(move |runs| &runs[variant].goals[place]).copied();
            match &by_seed[0][0].goals[place] {
                Err(cause) if values(0).next().is_none() => Err(cause.clone()),
                _ => Ok(GoalResult { goal: goal.clone(), before: values(0).collect(), after: values(index).collect() }),
            }
        };
        Ok(Candidate {
            name: self.variants[index].name.clone(),
            queues: self.judge.queues(&pairs),
            refusals: self.variants[index].refusals.clone(),
            moves: moves::over_seeds(&moves, &self.judge),
            goals: self.compare.goals.iter().enumerate().map(goal).collect::<Result<_, _>>()?,
        })
    }

    /// That of the baseline, and an outcome for each variant.
    fn run_seed(&self, seed: Option<u64>, run: &Executor<'_>) -> Result<(Replay, Vec<Outcome>), ScenarioError> {
        let baseline = self.trials.of_seed(seed)?;
        let runs = executor::all(&self.variants, |Variant { name, config, policy, .. }| {
            let mut trial = Trial { config: config.clone(), ..baseline.clone() };
            trial.options.policy = policy.map(|policy| Arc::new(policy) as _);
            run(trial).map_err(|cause| cause.in_run(format!("under {name}")))
        })?;
        let all: Vec<&Results> = runs.iter().collect();
        let outcome = |(Variant { name, .. }, results): (&Variant, &Results)| {
            let rejected = |goal: &Goal| goal.jobs(results).filter(|(_, job)| job.state == JobState::Rejected).count();
            let left_out = self.compare.goals.iter().filter_map(|goal| goal.leaves_out(rejected(goal)));
            let notes = self
                .compare
                .scenario
                .run
                .notes(results)
                .into_iter()
                .chain(left_out)
                .map(|note| format!("under {name}, {note}"));
            Outcome {
                figures: self.judge.run(results),
                notes: notes.collect(),
                moves: moves::find([&runs[0], results], &self.judge),
                goals: self.compare.goals.iter().map(|goal| goal.check(&all).map(|()| goal.value(results))).collect(),
            }
        };
        Ok((Replay::of(&runs[0]), self.variants.iter().zip(&runs).map(outcome).collect()))
    }
}
