//! `tune` against random search with as many simulations. It counts simulations, so its table is the same on any machine.
//!
//! `cargo bench --bench tune [-- NAME...]`

mod random;
mod scenarios;

use std::error::Error;
use std::fs;
use std::io::{self, Write};

use fastrand::Rng;
use rayon::prelude::*;
use scenarios::Case;
use yarn_fair::experiment::{Goal, Tune};
use yarn_fair::scenario::{Diagnostics, Trial, Trials};
use yarn_fair::sim::{JobState, Results};
use yarn_fair::{Config, Resources};

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

/// How often random search is run on each case.
const TRIES: u64 = 20;
/// Neither search has seen these.
const UNSEEN_SEEDS: std::ops::Range<u64> = 1_000..1_010;

/// A workload under one seed, and what it came to before any edit.
struct Baseline {
    trial: Trial,
    results: Results,
}

impl Baseline {
    fn new(trials: &Trials, seed: Option<u64>) -> Result<Self> {
        let trial = trials.of_seed(seed)?;
        Ok(Self { results: trial.clone().run()?, trial })
    }

    /// Whether this configuration meets every goal, and finishes every job that finished.
    fn is_served_by(&self, config: &Config, goals: &[Goal]) -> bool {
        let mut trial = self.trial.clone();
        trial.config = config.clone();
        trial.run().is_ok_and(|results| {
            let mut states =
                self.results.jobs.iter().zip(&results.jobs).map(|(before, after)| (before.state, after.state));
            goals.iter().all(|goal| goal.is_met_by(goal.value(&results)))
                && states.all(|(before, after)| before != JobState::Finished || after == before)
        })
    }
}

fn row(case: &Case) -> Result<String> {
    let goals = case.goals.iter().map(|goal| goal.parse()).collect::<std::result::Result<Vec<Goal>, _>>()?;
    let tune = Tune::new(case.scenario.clone(), goals.clone());
    let tuning = tune.prepare(&mut Diagnostics::default())?.run(&Trial::run)?;
    tuning.edits.iter().for_each(|edit| eprintln!("{}: {edit}", case.name));
    let (folder, mut tuned) = (tempfile::tempdir()?, case.scenario.clone());
    tuning.files.iter().try_for_each(|file| fs::write(folder.path().join(&file.name), &file.bytes))?;
    tuned.config.conf_dir = Some(folder.path().to_owned());
    let tuned = tuned.prepare(&mut Diagnostics::default())?.config;

    let trials = case.scenario.read(&mut Diagnostics::default())?;
    let first = Baseline::new(&trials, None)?;
    let unseen: Vec<Baseline> =
        UNSEEN_SEEDS.into_par_iter().map(|seed| Baseline::new(&trials, Some(seed))).collect::<Result<_>>()?;
    let holds_on = |config: &Config| unseen.par_iter().filter(|baseline| baseline.is_served_by(config, &goals)).count();

    // Random search spends all its simulations under the first seed, and none on confirming.
    let cluster: Resources = first.trial.workload.nodes.iter().map(|node| &node.capacity).sum();
    let search = |seed: u64| {
        let mut random = Rng::with_seed(seed);
        let draws = std::iter::repeat_with(|| {
            let edits = random.usize(1..=tune.max_edits);
            Some((edits, random::edited(&first.trial.config, &cluster, edits, &mut random)?))
        });
        let found = draws.flatten().take(tuning.simulations).find(|(_, config)| first.is_served_by(config, &goals));
        found.map(|(edits, config)| (edits, holds_on(&config)))
    };
    let found: Vec<(usize, usize)> = (0..TRIES).into_par_iter().filter_map(search).collect();
    let mean = |of: fn(&(usize, usize)) -> usize| match found.len() {
        0 => "-".to_owned(),
        tries => format!("{:.1}", found.iter().map(of).sum::<usize>() as f64 / tries as f64),
    };
    let (simulations, met, edits) =
        (tuning.simulations, if tuning.is_met() { "yes" } else { "no" }, tuning.edits.len());
    let of_random = format!("{} of {TRIES} | {} | {}", found.len(), mean(|found| found.0), mean(|found| found.1));
    Ok(format!("| {} | {simulations} | {met} | {edits} | {} | {of_random} |", case.name, holds_on(&tuned)))
}

fn main() -> Result<()> {
    let names: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let (folder, mut out) = (tempfile::tempdir()?, io::stdout());
    writeln!(out, "| Case | Simulations | `tune`: met | Edits | Unseen seeds | Random: met | Edits | Unseen seeds |")?;
    writeln!(out, "|---|---|---|---|---|---|---|---|")?;
    for case in scenarios::all(folder.path())?
        .iter()
        .filter(|case| names.is_empty() || names.iter().any(|name| name == case.name))
    {
        writeln!(out, "{}", row(case)?)?;
    }
    Ok(())
}
