//! Words for what a gate looks at: refusals, goals, and jobs that move.

use crate::experiment::{Breach, Candidate, Comparison, Fault, GoalResult, MovedJobs};
use crate::report::text::printable;
use crate::report::units::{count, counted};

impl Breach {
    pub(super) fn message(&self) -> String {
        let fault = match &self.fault {
            Fault::Refusal(finding) => format!("Hadoop refuses the file: {finding}"),
            Fault::Goal(result) => result.sentence(),
            Fault::Loss { queue, change } => format!("in {queue}, {}", change.sentence()),
            Fault::Move(jobs) if jobs.to.is_none() => jobs.sentence(),
            Fault::Move(jobs) => format!("{}; give --allow-moves if that is meant", jobs.sentence()),
            Fault::LossByMove { jobs, change } => {
                format!("for the jobs that go {}, {}", jobs.route(), change.sentence())
            }
        };
        format!("{}: {fault}", self.candidate)
    }
}

impl MovedJobs {
    pub(super) fn destination(&self) -> &str {
        self.to.as_deref().unwrap_or("no queue")
    }

    fn route(&self) -> String {
        format!("from {} to {}", self.from, self.destination())
    }

    /// Such as `2 jobs go from root.bi to root.default, first "q1"`.
    pub(super) fn sentence(&self) -> String {
        let (verb, which) = if self.count == 1 { ("goes", ":") } else { ("go", ", first") };
        format!("{} {verb} {}{which} {:?}", counted(self.count, "job"), self.route(), self.first)
    }
}

impl GoalResult {
    /// Of a goal that the candidate misses.
    fn sentence(&self) -> String {
        let (goal, seeds) = (&self.goal, self.after.len());
        let under = format!(" under {} of {}", count(self.misses(&self.after)), counted(seeds, "seed"));
        let why = match Self::worst(&self.after) {
            None => "its jobs are gone, or never get that far".to_owned(),
            worst => format!("it comes to {}", goal.show(worst)),
        };
        format!("the goal {goal} is missed{}: {why}", if seeds > 1 { &under } else { "" })
    }

    fn cells(&self, values: &[Option<u64>]) -> [String; 2] {
        [self.goal.show(Self::worst(values)), if self.misses(values) == 0 { "met" } else { "missed" }.to_owned()]
    }
}

impl Candidate {
    /// What a reader must know whether or not there is a gate.
    pub(super) fn alerts(&self) -> Vec<String> {
        let refusals = self.refusals.iter().map(|finding| format!("Hadoop refuses the file: {finding}."));
        let moves = self.moves.iter().map(|moved| format!("{}.", moved.jobs.sentence()));
        refusals.chain(moves).map(|line| printable(&line)).collect()
    }
}

impl Comparison {
    /// What the gate decided, and why, if there is one.
    pub(super) fn gate_lines(&self) -> Vec<String> {
        let Some(breaches) = &self.breaches else { return Vec::new() };
        let heading = match (breaches.is_empty(), self.candidates[0].goals.is_empty()) {
            (true, true) => "Passed: no loss is over the threshold.",
            (true, false) => "Passed: every goal is met.",
            (false, _) => "Failed:",
        };
        std::iter::once(heading.to_owned()).chain(breaches.iter().map(|breach| printable(&breach.message()))).collect()
    }

    /// The titles, then each goal under the baseline and under each candidate. Nothing if there is no goal.
    pub(super) fn goal_rows(&self) -> Vec<Vec<String>> {
        let mut rows = Vec::new();
        for (index, result) in self.candidates[0].goals.iter().enumerate() {
            let after = |candidate: &Candidate| result.cells(&candidate.goals[index].after);
            let runs = self.candidates.iter().map(|candidate| (String::new(), &candidate.name, after(candidate)));
            let runs =
                [(result.goal.to_string(), &self.baseline, result.cells(&result.before))].into_iter().chain(runs);
            rows.extend(
                runs.map(|(goal, name, [value, verdict])| vec![printable(&goal), printable(name), value, verdict]),
            );
        }
        if !rows.is_empty() {
            let value = if self.seeds.len() == 1 { "value" } else { "worst seed" };
            rows.insert(0, ["goal", "under", value, ""].map(String::from).into());
        }
        rows
    }
}
