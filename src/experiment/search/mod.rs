//! The search for edits that meet goals, which serves both `tune` and advice. `docs/tune.md` describes it.
//!
//! A run's causes of waiting call for proposals. The most promising proposals from the best plan so far are
//! simulated, and their results call for further ones. What is found is then made as small as it can be.
//! Plans are run in batches of a fixed size, so the number of threads decides nothing.

mod blame;
mod candidate;
mod demand;
mod nodes;
mod parameter;
mod pins;
mod plan;
mod proposals;
mod runner;
mod shortfall;
mod simplify;
mod value;

use std::collections::{BTreeMap, BTreeSet};

pub(super) use blame::{Blame, Loss};
pub(super) use candidate::Candidate;
use indexmap::IndexSet;
use parameter::Parameter;
pub(super) use pins::Pins;
pub(super) use plan::Plan;
use proposals::Proposal;
pub(super) use runner::{Run, Runner, Seed};

use crate::config::Config;

/// The least shortfall that counts as 1, so that a goal which is just met is not broken lightly.
const LEAST_SCALE: f64 = 0.05;
/// Lifting one limit often only brings the next into play, so a plan that is no worse than this is followed up.
const PLATEAU: f64 = 1.05;
/// What each batch of a plan's proposals that was tried adds to its cost, as a part of it.
const BATCH_COST: f64 = 0.1;

pub(super) struct Search<'a> {
    pub(super) runner: Runner<'a>,
    /// A plan must hold under all of these. Each needs its baseline.
    pub(super) seeds: Vec<Seed>,
    pub(super) pins: Pins,
    pub(super) max_edits: usize,
    /// How many plans are run at once.
    pub(super) batch: usize,
    /// The runner's count of simulations may not pass this.
    pub(super) budget: usize,
    /// Whether the budget has kept a plan from being run, since this was last cleared.
    pub(super) is_cut_short: bool,
    /// The settings that causes called for and pins forbade, in the order in which that happened.
    pub(super) forbidden: IndexSet<String>,
    /// A plan that fails this is never the result, and half of its last step is tried instead.
    pub(super) is_worth_its_cost: &'a dyn Fn(&Candidate) -> bool,
    /// In a search for the smallest cluster, the plan that first met the goals.
    roomy_plan: Option<Plan>,
    scales: Vec<f64>,
    /// For the parameters of each proposal that was tried, a factor for its promise.
    record: BTreeMap<Vec<Parameter>, f64>,
}

/// A plan whose proposals are still to be tried.
struct Lead {
    candidate: Candidate,
    proposals: Vec<Proposal>,
    batches: u32,
}

impl Lead {
    fn new(candidate: Candidate) -> Self {
        Self { proposals: candidate.runs[candidate.worst].proposals.clone(), candidate, batches: 0 }
    }

    fn cost(&self) -> f64 {
        self.candidate.cost() * (1.0 + BATCH_COST * f64::from(self.batches))
    }
}

impl<'a> Search<'a> {
    /// Under the first seed, with nothing pinned.
    pub(super) fn new(runner: Runner<'a>, max_edits: usize, batch: usize, budget: usize) -> Self {
        let seeds = vec![Seed::of(runner.trials.seed())];
        let (pins, record) = Default::default();
        let mut search = Self {
            runner,
            seeds,
            pins,
            max_edits,
            batch,
            budget,
            is_cut_short: false,
            forbidden: IndexSet::new(),
            is_worth_its_cost: &|_| true,
            roomy_plan: None,
            scales: Vec::new(),
            record,
        };
        search.scales =
            search.baseline().runs[0].standings.iter().map(|goal| goal.shortfall.max(LEAST_SCALE)).collect();
        search
    }

    pub(super) fn baseline(&mut self) -> Candidate {
        self.judge(Plan::default()).expect("the baseline has been run, and keeps its own jobs")
    }

    /// There is none if it costs a job, or the budget is spent.
    pub(super) fn judge(&mut self, plan: Plan) -> Option<Candidate> {
        self.judge_all(vec![plan]).pop()?
    }

    /// As many as the budget allows.
    fn judge_all(&mut self, plans: Vec<Plan>) -> Vec<Option<Candidate>> {
        let runs = self.runner.run(&plans, &self.seeds, self.budget);
        self.is_cut_short |= runs.len() < plans.len();
        let candidate = |(plan, runs): (Plan, Vec<_>)| {
            let edits = plan.edits(self.config());
            Some(Candidate::new(plan, edits, runs.into_iter().collect::<Option<_>>()?, &self.scales))
        };
        plans.into_iter().zip(runs).map(candidate).collect()
    }

    /// The seed under which a plan that has been run does worst.
    pub(super) fn worst_seed(&mut self, plan: &Plan) -> Seed {
        let runs = self.runner.run(std::slice::from_ref(plan), &self.seeds, self.budget).concat();
        let costs_a_job = runs.iter().position(Option::is_none);
        let worst = costs_a_job.or_else(|| Some(self.judge(plan.clone())?.worst));
        self.seeds[worst.unwrap_or(0)]
    }

    pub(super) fn config(&self) -> &'a Config {
        &self.runner.trials.setup.config
    }

    pub(super) fn simulations_left(&self) -> usize {
        self.budget.saturating_sub(self.runner.simulations)
    }

    /// Does the work with at most so many of the simulations that are left.
    pub(super) fn spending<T>(&mut self, most: usize, work: impl FnOnce(&mut Self) -> T) -> T {
        let whole = self.budget;
        self.budget = whole.min(self.runner.simulations.saturating_add(most));
        let outcome = work(self);
        self.budget = whole;
        outcome
    }

    /// The first plan found that meets the goals, else the nearest. It builds on `start`, and on any `others`.
    pub(super) fn improve(&mut self, start: Candidate, others: impl IntoIterator<Item = Candidate>) -> Candidate {
        let mut leads: Vec<Lead> = others.into_iter().chain([start.clone()]).map(Lead::new).collect();
        let mut best = leads.iter().map(|lead| lead.candidate.clone()).fold(start, better);
        let mut seen = BTreeSet::new();
        self.is_cut_short = false;
        while !best.is_met() && !self.is_cut_short {
            leads.retain(|lead| !lead.proposals.is_empty());
            let Some(lead) = leads.iter_mut().min_by(|one, other| one.cost().total_cmp(&other.cost())) else { break };
            let (proposals, plans): (Vec<_>, Vec<_>) = self.next_batch(lead, &mut seen).into_iter().unzip();
            let mut followed = Vec::new();
            for (proposal, child) in proposals.into_iter().zip(self.judge_all(plans)) {
                let gain = child.as_ref().map_or(0.0, |child| 1.0 - child.score / lead.candidate.score);
                self.record.insert(proposal.parameters(), if gain > 0.02 { 1.0 + 4.0 * gain } else { 0.3 });
                match child.filter(|child| is_worth_following(child, &lead.candidate)) {
                    Some(child) if (self.is_worth_its_cost)(&child) => followed.push(child),
                    Some(_) => lead.proposals.push(self.halved(proposal)),
                    None => {}
                }
            }
            best = followed.iter().cloned().fold(best, better);
            leads.extend(followed.into_iter().map(Lead::new));
        }
        best
    }

    /// The lead's most promising proposals that are allowed and new, each with its plan.
    fn next_batch(&mut self, lead: &mut Lead, seen: &mut BTreeSet<Vec<super::Edit>>) -> Vec<(Proposal, Plan)> {
        let promise = |each: &Proposal| each.promise * self.record.get(&each.parameters()).unwrap_or(&1.0);
        lead.proposals.sort_by(|one, other| promise(one).total_cmp(&promise(other)));
        lead.batches += 1;
        let mut batch = Vec::new();
        while batch.len() < self.batch
            && let Some(mut next) = lead.proposals.pop()
        {
            let config = self.config();
            let pinned = next.values.extract_if(.., |(parameter, _)| self.pins.forbid(parameter, config));
            self.forbidden.extend(pinned.map(|(parameter, _)| parameter.scope.name_of(parameter.name())));
            let plan = lead.candidate.plan.with(next.values.clone(), self.config());
            let edits = plan.edits(self.config());
            if edits.len() <= self.max_edits && edits != lead.candidate.edits && seen.insert(edits) {
                batch.push((next, plan));
            }
        }
        batch
    }
}

/// The first, unless the second is better.
fn better(one: Candidate, other: Candidate) -> Candidate {
    if other.is_better_than(&one) { other } else { one }
}

/// Whether it is better or, being no worse, waits for something else.
fn is_worth_following(child: &Candidate, parent: &Candidate) -> bool {
    let causes = |candidate: &Candidate| -> Vec<_> {
        let blames = candidate.runs[candidate.worst].blames.iter();
        blames.map(|blames| blames.first().map(|main| (main.leaf.clone(), main.loss.clone()))).collect()
    };
    child.cost() < parent.cost() || child.score <= parent.score * PLATEAU && causes(child) != causes(parent)
}
