//! The smallest cluster on which the goals can be met.

use super::{Candidate, Plan, Search, better};
use crate::workload::limits::MAX_NODES;

/// How many batches of edits are tried on one size of cluster.
const BATCHES_FOR_A_SIZE: usize = 3;
/// One step in size may bring nothing where a larger one would, so this many in a row are tried.
const MOST_FRUITLESS: usize = 5;

impl Search<'_> {
    /// Grows the cluster until the goals are met, and then shrinks it while edits can still meet them.
    pub(in crate::experiment) fn fit_cluster(&mut self, start: Candidate) -> Candidate {
        let mut found = self.grow(start);
        self.roomy_plan = found.is_met().then(|| found.plan.clone());
        while found.is_met() {
            found = self.remove_nodes(found);
            let nodes = self.nodes_of(&found.plan);
            let fewer @ 1.. = nodes - nodes.div_ceil(10) else { break };
            // Edits that suit one size may be in the way on the next, so it also starts there from none.
            let starts = [Some(found.plan.clone()), (!found.edits.is_empty()).then(Plan::default)];
            let met = |plan: Plan| {
                let start = self.judge(plan.on(fewer))?;
                Some(self.improve_briefly(start)).filter(Candidate::is_met)
            };
            match starts.into_iter().flatten().find_map(met) {
                Some(smaller) => found = smaller,
                None => break,
            }
        }
        found
    }

    /// The same edits on a cluster that meets the goals, where one node fewer does not.
    pub(in crate::experiment) fn remove_nodes(&mut self, found: Candidate) -> Candidate {
        self.remove_nodes_down_to(0, found)
    }

    /// The same for a plan that misses the goals on its own cluster. Edits that suit a small cluster may hold a large
    /// one back, so if no size will do, it is the same for the plan that first met them.
    pub(in crate::experiment) fn add_nodes(&mut self, plan: &Plan) -> Option<Candidate> {
        for plan in [Some(plan.clone()), self.roomy_plan.clone()].into_iter().flatten() {
            let (own, mut too_few) = (self.nodes_of(&plan), 0);
            for nodes in std::iter::once(own).chain(larger_sizes(own, own.div_ceil(32)).take(MOST_FRUITLESS)) {
                match self.judge(plan.on(nodes)).filter(Candidate::is_met) {
                    Some(found) => return Some(self.remove_nodes_down_to(too_few, found)),
                    None => too_few = nodes,
                }
            }
        }
        None
    }

    fn remove_nodes_down_to(&mut self, mut too_few: usize, mut found: Candidate) -> Candidate {
        let mut step = 1;
        self.is_cut_short = false;
        loop {
            let enough = self.nodes_of(&found.plan);
            if enough <= too_few + 1 {
                return found;
            }
            let nodes = enough - step.min((enough - too_few) / 2);
            match self.judge(found.plan.on(nodes)).filter(Candidate::is_met) {
                Some(smaller) => (found, step) = (smaller, step.saturating_mul(4)),
                None => too_few = nodes,
            }
        }
    }

    /// Edits come only where more nodes do not help.
    fn grow(&mut self, mut found: Candidate) -> Candidate {
        let is_gain = |new: &Candidate, old: &Candidate| new.score < old.score * 0.99;
        while !found.is_met() {
            let nodes = self.nodes_of(&found.plan);
            let mut sizes = larger_sizes(nodes, nodes.div_ceil(4)).take(MOST_FRUITLESS);
            let larger =
                sizes.find_map(|nodes| self.judge(found.plan.on(nodes)).filter(|larger| is_gain(larger, &found)));
            let next = larger.unwrap_or_else(|| self.improve_briefly(found.clone()));
            if !is_gain(&next, &found) {
                return better(found, next);
            }
            found = next;
        }
        found
    }

    fn improve_briefly(&mut self, start: Candidate) -> Candidate {
        self.spending(BATCHES_FOR_A_SIZE * self.batch * self.seeds.len(), |search| search.improve(start, None))
    }

    fn nodes_of(&self, plan: &Plan) -> usize {
        plan.nodes.unwrap_or(self.runner.trials.first_workload().nodes.len())
    }
}

/// Each step is twice the last.
fn larger_sizes(nodes: usize, step: usize) -> impl Iterator<Item = usize> {
    (1..24).map(move |steps| nodes + step * ((1 << steps) - 1)).take_while(|&nodes| nodes <= MAX_NODES as usize)
}
