//! Searches under few seeds and confirms under others, until a result holds or the budget ends.

use super::{BATCH, Tune};
use crate::experiment::search::{Candidate, Plan, Search, Seed};
use crate::scenario::ScenarioError;

/// An edit is not made smaller once a figure is this near its limit, as the logarithm of their ratio: about 10%.
const MARGIN: f64 = -0.1;
/// Where the goals cannot be met, an edit goes if the score rises by less than this factor without it.
const NO_MATTER: f64 = 1.02;

/// How a search ended.
pub(in crate::experiment) struct Found {
    /// Under every seed that was run, in their order.
    pub(in crate::experiment) candidate: Candidate,
    /// How many of those the search saw. The others confirm it.
    pub(in crate::experiment) searched: usize,
    /// Whether more simulations might have met the goals, or met them on fewer nodes.
    pub(in crate::experiment) is_cut_short: bool,
}

impl Tune {
    /// A seed that a result fails on joins those that each plan is run with. The next result must hold
    /// under all the earlier ones, and under new ones too.
    pub(super) fn search(&self, search: &mut Search<'_>) -> Result<Found, ScenarioError> {
        let (mut hard, mut seen, mut plan) = (search.seeds.clone(), search.seeds.clone(), Plan::default());
        loop {
            // More nodes are the surest way to hold under more seeds, so they come once half the budget is gone.
            let is_pressed = seen.len() > 1 && search.simulations_left() < search.budget / 2;
            let grown = (self.minimize_nodes && is_pressed).then(|| search.add_nodes(&plan)).flatten();
            let found = grown.unwrap_or_else(|| {
                let most = search.simulations_left().saturating_sub(self.runs_to_confirm() + seen.len() - hard.len());
                search.seeds = hard.clone();
                search.spending(most, |search| self.find(search, plan.clone()))
            });
            let (searched, is_cut_short) = (seen.len(), search.is_cut_short);
            search.seeds = seen.clone();
            let mut result = search.judge(found.plan.clone());

            let holds =
                |result: &Option<Candidate>| result.as_ref().is_some_and(|result| result.is_met() || !found.is_met());
            if holds(&result) && search.simulations_left() >= self.runs_to_confirm() {
                let next = (searched..searched + self.seeds).map(|step| seen[0].heartbeats.wrapping_add(step as u64));
                let fresh: Vec<Seed> = next.map(|seed| Seed::of(Some(seed))).collect();
                search.runner.add_baselines(&fresh)?;
                seen.extend(fresh);
                search.seeds = seen.clone();
                result = search.judge(found.plan.clone());
            }
            let needed = if self.minimize_nodes { seen.len() } else { self.runs_to_confirm() + seen.len() + BATCH };
            let failed = Some(search.worst_seed(&found.plan))
                .filter(|seed| !hard.contains(seed) || plan.nodes != found.plan.nodes);
            match failed.filter(|_| !holds(&result) && search.simulations_left() >= needed) {
                Some(seed) if hard.contains(&seed) => {}
                Some(seed) => hard.push(seed),
                None => {
                    let is_cut_short = is_cut_short || !holds(&result);
                    return Ok(Found {
                        candidate: result.unwrap_or_else(|| search.baseline()),
                        searched,
                        is_cut_short,
                    });
                }
            }
            plan = found.plan;
        }
    }

    /// The best plan under the seeds of the search, starting from the last.
    fn find(&self, search: &mut Search<'_>, last: Plan) -> Candidate {
        let (baseline, last) = (search.baseline(), search.judge(last));
        // The rest is for making it simpler, and for going on if other seeds do not confirm it.
        let left = search.simulations_left();
        let found = match self.minimize_nodes {
            true => search.spending(left - left / 2, |search| search.fit_cluster(last.unwrap_or(baseline))),
            false => search.spending(left - left / 5, |search| search.improve(baseline, last)),
        };
        let is_cut_short = search.is_cut_short;
        let simpler = search.spending(search.simulations_left().div_ceil(2), |search| self.simplify(search, found));
        search.is_cut_short = is_cut_short && !simpler.is_met();
        if self.minimize_nodes && simpler.is_met() { search.remove_nodes(simpler) } else { simpler }
    }

    fn simplify(&self, search: &mut Search<'_>, found: Candidate) -> Candidate {
        let config = search.config();
        if !found.is_met() {
            let score = found.score;
            let serves = |lesser: &Candidate| lesser.score <= score * NO_MATTER;
            let fewer = search.drop_edits(found, serves);
            return search.shrink_edits(fewer, config, 1, serves);
        }
        let found = if found.spares_others() || self.minimize_nodes { found } else { sparing(search).unwrap_or(found) };
        let must_spare = found.spares_others() && !self.minimize_nodes;
        let serves = |lesser: &Candidate| lesser.is_met() && (lesser.spares_others() || !must_spare);
        let mut found = search.drop_edits(found, serves);
        if found.edits.len() > 1 && !self.minimize_nodes {
            search.max_edits = found.edits.len() - 1;
            let other = afresh(search);
            search.max_edits = self.max_edits;
            found = if serves(&other) { search.drop_edits(other, serves) } else { found };
        }
        search.shrink_edits(found.clone(), config, 2, |lesser| serves(lesser) && keeps_margin(lesser, &found))
    }
}

/// A brief search from no edits.
fn afresh(search: &mut Search<'_>) -> Candidate {
    let (baseline, most) = (search.baseline(), (search.simulations_left() / 2).min(3 * BATCH * search.seeds.len()));
    search.spending(most, |search| search.improve(baseline, None))
}

/// A plan that meets the goals and spares the other queues, with any number of edits.
fn sparing(search: &mut Search<'_>) -> Option<Candidate> {
    let usual = std::mem::replace(&mut search.is_worth_its_cost, &Candidate::spares_others);
    let found = afresh(search);
    search.is_worth_its_cost = usual;
    Some(found).filter(Candidate::is_met)
}

/// Whether each figure is still well within its limit, or no nearer it than it was.
fn keeps_margin(lesser: &Candidate, known: &Candidate) -> bool {
    let excesses = |candidate: &Candidate| -> Vec<f64> {
        candidate.runs.iter().flat_map(|run| &run.standings).map(|standing| standing.excess).collect()
    };
    excesses(lesser).into_iter().zip(excesses(known)).all(|(now, before)| now <= MARGIN.max(before + 0.005))
}
