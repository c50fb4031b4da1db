//! Runs one workload under several allocation files or policies.

use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;

use super::judge::{self, Run};
use super::seeds::{self, in_order};
use super::{Candidate, Comparison, Threshold, Turnaround, gate, trust};
use crate::config::Config;
use crate::policy::AppPolicy;
use crate::scenario::{Diagnostics, Inputs, Scenario, ScenarioError, Setup, Trial, check_policy};
use crate::sim::Options;
use crate::workload::Workload;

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
}

/// A comparison whose inputs have all been read.
#[derive(Debug)]
pub struct PreparedCompare<'a> {
    compare: &'a Compare,
    inputs: Inputs,
    setup: Setup,
    options: Options,
    seeds: Vec<Option<u64>>,
    /// That of the first seed.
    workload: Arc<Workload>,
    /// The baseline, then the candidates.
    variants: Vec<Variant>,
}

#[derive(Debug)]
struct Variant {
    name: String,
    config: Config,
    policy: Option<AppPolicy>,
}

/// What is kept of one run.
struct Outcome {
    figures: Run,
    turnarounds: Vec<Turnaround>,
    /// The jobs that finished on a real cluster, and not here.
    failed: usize,
    notes: Vec<String>,
}

impl Compare {
    /// With one seed, and no file, policy or threshold yet.
    pub fn new(scenario: Scenario) -> Self {
        Self { scenario, files: Vec::new(), policies: Vec::new(), seeds: 1, thresholds: Vec::new() }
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
        let mut files = vec![(baseline, setup.config.clone())];
        for path in others {
            let other = setup.with_allocations(path, diagnostics)?;
            other.check_cluster(&workload.nodes, diagnostics);
            files.push((path.display().to_string(), other.config));
        }
        let variants = self.variants(&files);
        if variants.len() < 2 {
            return Err("there is nothing to compare; give allocation files, or policies".into());
        }
        variants.iter().for_each(|variant| check_policy(variant.policy, &workload, diagnostics));
        let options = self.scenario.run.options(&setup, diagnostics)?;
        Ok(PreparedCompare { compare: self, inputs, setup, options, seeds, workload, variants })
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
            None => return Err("there is nothing to compare one file with; give the baseline before it".into()),
        };
        Ok((name, setup, others))
    }

    fn variants(&self, files: &[(String, Config)]) -> Vec<Variant> {
        let policies: Vec<Option<AppPolicy>> = match self.policies[..] {
            [] => vec![self.scenario.run.policy],
            [only] if files.len() == 1 => vec![None, Some(only)],
            _ => self.policies.iter().copied().map(Some).collect(),
        };
        let variant = |(file, config): &(String, Config), policy: Option<AppPolicy>| {
            let name = match policy.filter(|_| policies.len() > 1) {
                Some(policy) if files.len() > 1 => format!("{file} with {policy}"),
                Some(policy) => policy.to_string(),
                None => file.clone(),
            };
            Variant { name, config: config.clone(), policy }
        };
        files.iter().flat_map(|file| policies.iter().map(move |&policy| variant(file, policy))).collect()
    }
}

impl PreparedCompare<'_> {
    /// How many simulations it takes.
    pub fn runs(&self) -> usize {
        self.variants.len() * self.seeds.len()
    }

    /// Runs them all, and calls `on_run` as each ends. Under one seed, every variant gets the same jobs.
    ///
    /// # Errors
    /// That of the first run that fails, by seed and then by variant.
    pub fn run(&self, on_run: impl Fn() + Sync) -> Result<Comparison, ScenarioError> {
        let by_seed = in_order(self.seeds.par_iter().with_max_len(1).map(|&seed| self.run_seed(seed, &on_run)))?;
        let candidate = |(index, variant): (usize, &Variant)| {
            let pairs: Vec<[&Run; 2]> = by_seed.iter().map(|runs| [&runs[0].figures, &runs[index].figures]).collect();
            let queues = judge::judge_queues(&pairs, self.options.node_heartbeat as f64);
            Candidate { name: variant.name.clone(), queues }
        };
        let candidates: Vec<Candidate> = self.variants.iter().enumerate().skip(1).map(candidate).collect();

        let (baseline, thresholds) = (self.variants[0].name.clone(), &self.compare.thresholds);
        let mut notes = self.workload.notes.clone();
        notes.extend(by_seed[0].iter().flat_map(|run| &run.notes).cloned());
        let queues = self.setup.config.allocations().queues.keys();
        if self.variants.iter().any(|variant| !variant.config.allocations().queues.keys().eq(queues.clone())) {
            notes.push(format!(
                "the files declare different queues, and jobs ask for the same ones as under {baseline}"
            ));
        }
        let breaches = (!thresholds.is_empty()).then(|| gate::breaches(&candidates, thresholds));

        let mut observed = Turnaround::over_seeds(by_seed.iter().map(|runs| &runs[0].turnarounds));
        observed.retain(|queue| queue.observed.is_some());
        let failed = by_seed.iter().map(|runs| runs[0].failed).max().unwrap_or(0);
        let warnings = (trust::of_source(&self.workload))
            .chain(trust::one_seed(&self.workload).filter(|_| self.seeds.len() == 1))
            .chain(trust::of_baseline(&baseline, &observed, failed))
            .chain(candidates.iter().filter_map(|candidate| trust::of_changes(candidate, &observed)))
            .collect();
        Ok(Comparison { baseline, seeds: self.seeds.clone(), candidates, breaches, notes, observed, warnings })
    }

    /// One for each variant.
    fn run_seed(&self, seed: Option<u64>, on_run: &(impl Fn() + Sync)) -> Result<Vec<Outcome>, ScenarioError> {
        let workload = if seed == self.seeds[0] {
            Arc::clone(&self.workload)
        } else {
            self.inputs.build(&self.setup, seed)?.into()
        };
        in_order(self.variants.par_iter().with_max_len(1).map(|Variant { name, config, policy }| {
            let mut options = self.options.clone();
            options.seed = seed.unwrap_or(options.seed);
            options.policy = policy.map(|policy| Arc::new(policy) as _);
            let trial = Trial { config: config.clone(), workload: Arc::clone(&workload), options };
            let results = trial.run().map_err(|cause| cause.in_run(format!("under {name}")))?;
            on_run();
            let notes =
                self.compare.scenario.run.notes(&results).into_iter().map(|note| format!("under {name}, {note}"));
            Ok(Outcome {
                figures: judge::figures(&results),
                turnarounds: Turnaround::of(&results),
                failed: results.total.replayed.as_ref().map_or(0, |replayed| replayed.failed),
                notes: notes.collect(),
            })
        }))
    }
}
