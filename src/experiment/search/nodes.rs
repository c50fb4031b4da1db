//! The smallest cluster on which the goals can be met.

use super::{Candidate, Search};
use crate::workload::limits::MAX_NODES;

/// How many batches of edits are tried on one size of cluster.
const BATCHES_FOR_A_SIZE: usize = 3;

impl Search<'_> {
    /// Grows the cluster until the goals are met, and then shrinks it while edits can still meet them.
    pub(in crate::experiment) fn fit_cluster(&mut self, start: Candidate) -> Candidate {
        let mut found = self.grow(start);
        while found.is_met() {
            found = self.remove_nodes(found);
            let nodes = self.nodes_of(&found);
            let smaller = (nodes > 1).then(|| self.judge(found.plan.on(nodes - nodes.div_ceil(10)))).flatten();
            match smaller.map(|smaller| self.improve_briefly(smaller)).filter(Candidate::is_met) {
                Some(smaller) => found = smaller,
                None => break,
            }
        }
        found
    }

    /// The same edits on a cluster that meets the goals, where one node fewer does not.
    pub(in crate::experiment) fn remove_nodes(&mut self, mut found: Candidate) -> Candidate {
        let (mut too_few, mut step) = (0, 1);
        loop {
            let enough = self.nodes_of(&found);
            if enough <= too_few + 1 {
                return found;
            }
            let nodes = enough - step.min((enough - too_few) / 2);
            match self.judge(found.plan.on(nodes)).filter(Candidate::is_met) {
                Some(smaller) => (found, step) = (smaller, step * 4),
                None => too_few = nodes,
            }
        }
    }

    fn grow(&mut self, start: Candidate) -> Candidate {
        let mut found = self.improve_briefly(start);
        let (mut nodes, mut step) = (self.nodes_of(&found), self.nodes_of(&found).div_ceil(8));
        // One step may bring nothing where a larger one would.
        let mut fruitless = 0;
        while !found.is_met() && fruitless < 4 && nodes + step <= MAX_NODES as usize {
            (nodes, step) = (nodes + step, step * 2);
            match self.judge(found.plan.on(nodes)).filter(|larger| larger.score < found.score * 0.99) {
                Some(larger) => (found, fruitless) = (self.improve_briefly(larger), 0),
                None => fruitless += 1,
            }
        }
        found
    }

    fn improve_briefly(&mut self, start: Candidate) -> Candidate {
        self.spending(BATCHES_FOR_A_SIZE * self.batch * self.seeds.len(), |search| search.improve(start, None))
    }

    fn nodes_of(&self, candidate: &Candidate) -> usize {
        candidate.plan.nodes.unwrap_or(self.runner.trials.first_workload().nodes.len())
    }
}
