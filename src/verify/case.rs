//! One case, and how it is drawn and shrunk.

use std::fmt;

use proptest::prelude::any;
use proptest::strategy::{NewTree, Strategy, ValueTree};
use proptest::test_runner::TestRunner;

use super::call::{Caller, Step};
use super::generator::Generator;
use super::{Coverage, Failure, script, twins};
use crate::config::Config;
use crate::model::Event;
use crate::reference::Engine;
use crate::scheduler::FairScheduler;

/// A configuration and some hundreds of calls.
#[derive(Clone)]
pub struct Case {
    seed: u64,
    pub(super) config: Config,
    pub(super) steps: Vec<Step>,
}

impl Case {
    /// The case of this seed, which a failure prints. Another release may draw another.
    pub fn from_seed(seed: u64) -> Self {
        let mut random = Generator::new(seed);
        let length = random.within(80..=240);
        let (config, steps) = script::draw(random, length);
        Self { seed, config, steps }
    }

    /// Makes the calls on both engines. After each it compares the results, the events, the order of
    /// every demand set and every figure, and runs [`reference::check`](crate::reference::check) and a
    /// [`Checker`](crate::reference::Checker). Then it lifts all limits, and all the work must complete.
    ///
    /// # Errors
    /// The first difference or broken promise.
    pub fn check(&self) -> Result<Coverage, Failure> {
        twins::check(self, None)
    }

    /// Makes the calls on one engine, and after each passes `observe` the scheduler and its events.
    #[doc(hidden)]
    pub fn play(&self, engine: Engine, mut observe: impl FnMut(&mut FairScheduler, &[Event])) {
        let (mut yarn, mut caller) = (engine.scheduler(self.config.clone()), Caller::default());
        for step in &self.steps {
            let events = caller.play(&mut yarn, step).events;
            observe(&mut yarn, &events);
        }
    }
}

/// One step a line.
impl fmt::Debug for Case {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "seed {}\n{:?}", self.seed, self.config)?;
        (1..)
            .zip(&self.steps)
            .try_for_each(|(number, step)| writeln!(out, "{number}. at {}: {:?}", step.time, step.call))
    }
}

/// Cases that each use a random part of the features and calls, with weights of their own.
/// They shrink by losing calls.
pub fn cases() -> impl Strategy<Value = Case> {
    Cases
}

#[derive(Debug)]
struct Cases;

impl Strategy for Cases {
    type Tree = Shrinker;
    type Value = Case;

    fn new_tree(&self, runner: &mut TestRunner) -> NewTree<Self> {
        let case = Case::from_seed(any::<u64>().new_tree(runner)?.current());
        let end = case.steps.len();
        Ok(Shrinker { case, end, cut: 0, stride: end.div_ceil(2) })
    }
}

/// Removes runs of steps, from the end backwards, and halves the length of a run after each pass.
struct Shrinker {
    /// The shortest case that is known to fail.
    case: Case,
    /// The candidate being tried leaves out `cut` steps, starting at `end`.
    end: usize,
    cut: usize,
    stride: usize,
}

impl ValueTree for Shrinker {
    type Value = Case;

    fn current(&self) -> Case {
        let mut case = self.case.clone();
        case.steps.drain(self.end..self.end + self.cut);
        case
    }

    fn simplify(&mut self) -> bool {
        self.case = self.current();
        self.complicate()
    }

    fn complicate(&mut self) -> bool {
        if self.end == 0 && self.stride > 1 {
            (self.end, self.stride) = (self.case.steps.len(), self.stride.div_ceil(2));
        }
        self.cut = self.stride.min(self.end);
        self.end -= self.cut;
        self.cut > 0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_engines_agree_under_older_releases_too() {
        for (seed, release) in (0..60).zip(["2.10", "3.2", "3.3"].into_iter().cycle()) {
            let mut case = Case::from_seed(seed);
            let mut settings = case.config.settings().clone();
            settings.release = release.parse().unwrap();
            case.config = Config::new(settings, case.config.allocations().clone()).unwrap();
            case.check().unwrap_or_else(|failure| panic!("seed {seed} in {release}: {failure}"));
        }
    }
}
