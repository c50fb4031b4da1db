//! What `tune` found, as data.

use serde::Serialize;

use super::least::least;
use super::search::{Blame, Candidate, Loss, Search};
use super::trust::{self, Replay};
use super::tune::{Found, PreparedTune};
use super::{Edit, Effect, Goal};
use crate::explain::Cause;
use crate::formats::{Diagnostic, Finding};
use crate::scenario::{ConfigFile, Diagnostics, ScenarioError, lacking_in};
use crate::workload::resize_cluster;

/// The edits that meet the goals or, if none were found, that come nearest.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Tuning {
    /// In the order in which they were given.
    pub goals: Vec<TunedGoal>,
    /// To be made together.
    pub edits: Vec<Edit>,
    /// How many nodes the scenario has.
    pub nodes_before: usize,
    /// How many the result has.
    pub nodes: usize,
    /// Each leaf that fares otherwise under the first seed, losses first.
    pub effects: Vec<Effect>,
    /// How many simulations were run.
    pub simulations: usize,
    /// Whether a larger budget might meet the goals, or meet them on fewer nodes.
    #[serde(rename = "cut_short")]
    pub is_cut_short: bool,
    /// The settings that the causes called for and pins forbade, such as `weight of root.prod`.
    pub pinned: Vec<String>,
    /// The seeds that the search saw. `None` is the workload's own.
    pub search_seeds: Vec<Option<u64>>,
    /// Those under which only the result was run.
    pub confirm_seeds: Vec<Option<u64>>,
    /// A configuration folder with the edits made.
    #[serde(skip)]
    pub files: Vec<ConfigFile>,
    /// Notes on what was assumed. Warnings give reasons to doubt the result, and what `check` finds in it that is new.
    #[serde(flatten)]
    pub diagnostics: Diagnostics,
}

/// One goal, without the edits and with them. See [`Goal::value`] for the figures.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TunedGoal {
    /// The goal.
    pub goal: Goal,
    /// Whether it is met under every seed.
    #[serde(rename = "met")]
    pub is_met: bool,
    /// Its figure under the first seed, without the edits.
    pub before: Option<u64>,
    /// The same with them.
    pub after: Option<u64>,
    /// Its worst figure under any seed, without the edits.
    pub worst_before: Option<u64>,
    /// The same with them.
    pub worst_after: Option<u64>,
    /// If it is missed: where most of the time goes of the jobs that miss it.
    pub binds: Vec<Binding>,
    /// If it is missed even by jobs that never wait: the figure that their own tasks come to.
    pub least: Option<u64>,
}

/// One cause that keeps a goal from being met.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Binding {
    /// The leaf whose jobs it holds back.
    pub queue: String,
    /// The [code](crate::explain::Cause::code) of a cause of waiting, or `preempted`, or `rejected`.
    pub code: &'static str,
    /// That cause of waiting.
    #[serde(skip)]
    pub cause: Option<Cause>,
    /// The queue or user that sets the limit, if one does.
    pub owner: Option<String>,
    /// Its part of the time that those jobs lose.
    pub part: f64,
}

impl Tuning {
    /// Whether every goal is met under every seed.
    pub fn is_met(&self) -> bool {
        self.goals.iter().all(|goal| goal.is_met)
    }

    pub(super) fn new(
        prepared: &PreparedTune<'_>,
        search: &mut Search<'_>,
        found: Found,
    ) -> Result<Self, ScenarioError> {
        let (PreparedTune { tune, trials }, Found { candidate, searched, is_cut_short }) = (prepared, found);
        let (baseline, workload) = (search.baseline(), trials.first_workload());
        let first = search.runner.baseline(search.seeds[0]);
        let goal = |(index, goal): (usize, &Goal)| {
            TunedGoal::new(goal, index, [&baseline, &candidate], least(goal, first, workload))
        };
        let setup = search
            .runner
            .setup(&candidate.edits)
            .ok_or_else(|| ScenarioError::Other("the allocation file cannot be edited".to_owned()))?;
        let nodes = resize_cluster(&workload.nodes, candidate.plan.nodes.unwrap_or(workload.nodes.len()));
        let mut files = tune.scenario.config.folder(&trials.setup, &setup)?;
        files.extend(tune.minimize_nodes.then(|| ConfigFile::of_nodes(&nodes, setup.config.settings())));

        let replays = Vec::from_iter(search.seeds.iter().map(|&seed| Replay::of(search.runner.baseline(seed))));
        let elsewhere = setup
            .allocations_elsewhere()
            .map(|path| format!("the site has Hadoop read {path}, so the tuned allocation file must go there"));
        let mut diagnostics = Diagnostics::default();
        diagnostics.note(workload.notes.iter().cloned().chain(tune.scenario.run.notes(first)).chain(elsewhere));
        let flattened = files.iter().filter(|file| file.is_flattened).map(|file| &file.name);
        diagnostics
            .note(flattened.map(|name| {
                format!("{name} is written as a plain list of its properties, with no include or comment")
            }));
        trust::of_replays("the configuration as it is", workload, &replays, &mut diagnostics);
        diagnostics.extend(new_warnings(&trials.setup.faults(&workload.nodes), &setup.faults(&nodes)));
        let targets = tune.goals.iter().zip(&candidate.runs[0].targets);
        diagnostics.extend(targets.filter_map(|(goal, jobs)| goal.leaves_out(jobs.rejected)).map(Diagnostic::warning));
        if candidate.is_met() && search.seeds.len() - searched < tune.seeds {
            diagnostics.add(Diagnostic::warning("the budget ran out before new seeds could confirm this result"));
        }
        let seeds: Vec<Option<u64>> = search.seeds.iter().map(|seed| seed.workload).collect();
        Ok(Self {
            goals: tune.goals.iter().enumerate().map(goal).collect(),
            nodes_before: workload.nodes.len(),
            nodes: nodes.len(),
            effects: candidate.runs[0].effects.clone(),
            edits: candidate.edits,
            simulations: search.runner.simulations,
            is_cut_short,
            pinned: search.forbidden.iter().cloned().collect(),
            search_seeds: seeds[..searched].into(),
            confirm_seeds: seeds[searched..].into(),
            files,
            diagnostics,
        })
    }
}

impl TunedGoal {
    fn new(goal: &Goal, index: usize, [before, after]: [&Candidate; 2], least: Option<u64>) -> Self {
        // No figure at all is the worst.
        let worst = |candidate: &Candidate| {
            let runs = candidate.runs.iter().max_by_key(|run| run.standings[index].value.unwrap_or(u64::MAX));
            runs.cloned().unwrap_or(candidate.runs[0].clone())
        };
        let [worst_before, worst_after] = [before, after].map(worst);
        let is_met = worst_after.standings[index].is_met;
        Self {
            goal: goal.clone(),
            is_met,
            before: before.runs[0].standings[index].value,
            after: after.runs[0].standings[index].value,
            worst_before: worst_before.standings[index].value,
            worst_after: worst_after.standings[index].value,
            binds: worst_after.blames[index].iter().map(Binding::of).collect(),
            least: least.filter(|&least| !is_met && least > goal.limit),
        }
    }
}

impl Binding {
    fn of(blame: &Blame) -> Self {
        let (code, cause, owner) = match &blame.loss {
            Loss::Waiting(cause, owner) => (cause.code(), Some(*cause), owner.clone()),
            Loss::Kills => ("preempted", None, None),
            Loss::Rejection => ("rejected", None, None),
        };
        Self { queue: blame.leaf.clone(), code, cause, owner, part: blame.part }
    }
}

/// Those that the tuned configuration has on its cluster, and the first has not on its own.
fn new_warnings(before: &[Finding], after: &[Finding]) -> impl Iterator<Item = Diagnostic> {
    let new = after.iter().zip(lacking_in(before, after)).filter(|&(_, is_new)| is_new);
    new.map(|(finding, _)| Diagnostic {
        code: Some(finding.code()),
        ..Diagnostic::warning(format!("after tuning, {}", finding.message()))
    })
}
