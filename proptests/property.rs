//! Runs a property, and asserts what its cases reach in a way that no seed can fail.

use std::cell::RefCell;
use std::collections::BTreeMap;

use proptest::strategy::Strategy;
use proptest::test_runner::{Config, RngSeed, TestCaseResult, TestRunner};

/// The fixed cases that may make up for missing coverage, as a multiple of the default number of cases.
const FIXED_CASES_PER_CASE: u32 = 5;

/// So many cases from seed 1, unless the environment says otherwise.
pub fn config(cases: u32) -> Config {
    let given = Config::default();
    Config {
        cases: given_cases().unwrap_or(cases),
        rng_seed: if given.rng_seed == RngSeed::Random { RngSeed::Fixed(1) } else { given.rng_seed },
        max_shrink_iters: given.max_shrink_iters.min(4_000),
        failure_persistence: None,
        ..given
    }
}

fn given_cases() -> Option<u32> {
    std::env::var_os("PROPTEST_CASES").map(|_| Config::default().cases)
}

/// How often the cases so far have reached each situation.
#[derive(Debug, Default)]
pub struct Reached(BTreeMap<String, u64>);

impl Reached {
    pub fn add(&mut self, situation: &str, count: u64) {
        *self.0.entry(situation.to_owned()).or_default() += count;
    }
}

pub struct Property {
    default_cases: u32,
    /// One case counts for this many of `PROPTEST_CASES`.
    cost: u32,
    situations: &'static str,
    least: u64,
}

impl Property {
    pub fn small(default_cases: u32) -> Self {
        Self { default_cases, cost: 1, situations: "", least: 0 }
    }

    /// One case by default, and one for each 1,000 of `PROPTEST_CASES`.
    pub fn large() -> Self {
        Self { cost: 1_000, ..Self::small(1) }
    }

    /// Requires the cases to reach each of these situations, which are separated by spaces, `least` times.
    pub fn reaching(self, least: u64, situations: &'static str) -> Self {
        Self { situations, least, ..self }
    }

    /// Runs the cases that the environment asks for. While a situation is short, it goes on with cases
    /// from fixed seeds. Those are enough on their own, as `PROPTEST_CASES=0` shows, so coverage fails
    /// only if the generator has stopped reaching something.
    pub fn check<S: Strategy>(self, strategy: S, test: impl Fn(S::Value, &mut Reached) -> TestCaseResult) {
        let reached = RefCell::new(Reached::default());
        let run = |config: Config| {
            let result = TestRunner::new(config).run(&strategy, |value| test(value, &mut reached.borrow_mut()));
            result.unwrap_or_else(|failure| panic!("{failure}"));
        };
        let missing = || {
            let is_short =
                |situation: &&str| reached.borrow().0.get(*situation).is_none_or(|&count| count < self.least);
            self.situations.split_whitespace().filter(is_short).collect::<Vec<&str>>()
        };
        let cases = given_cases().map_or(self.default_cases, |cases| cases.div_ceil(self.cost));
        run(Config { cases, ..config(cases) });
        let mut fixed = 0;
        while !missing().is_empty() {
            assert!(fixed < FIXED_CASES_PER_CASE * self.default_cases, "the cases do not reach {:?}", missing());
            run(Config { cases: 1, rng_seed: RngSeed::Fixed(u64::MAX - u64::from(fixed)), ..config(1) });
            fixed += 1;
        }
        println!("{cases} cases and {fixed} fixed ones reached {:?}", reached.borrow().0);
    }
}
