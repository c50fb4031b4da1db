//! Random cases, and the check that the indexed and naive engines agree on them.
//!
//! It needs the feature `proptest`. One call checks a policy of your own:
//!
//! ```
//! use yarn_fair::policy::{Contender, Policy, Rank};
//!
//! #[derive(Debug)]
//! struct ShortestFirst;
//!
//! impl Policy for ShortestFirst {
//!     fn rank(&self, contender: &Contender<'_>) -> Rank {
//!         Rank::new().then_amount((contender.demand() - contender.usage()).memory())
//!     }
//! }
//!
//! let coverage = yarn_fair::verify::check_policy(ShortestFirst, 2)?;
//! assert!(coverage.count("grants") > 0);
//! # Ok::<(), yarn_fair::verify::Failure>(())
//! ```
//!
//! For a property of your own, [`cases`] is the strategy and [`Case::check`] the check. For an ordered set
//! of your own, see [`demand_set`].

mod call;
mod case;
mod configs;
mod coverage;
pub mod demand_set;
mod generator;
mod liveness;
mod policies;
#[cfg(feature = "formats")]
mod recording;
mod script;
mod snapshot;
mod twins;

use std::cell::RefCell;
use std::fmt;
use std::sync::Arc;

pub use case::{Case, cases};
pub use coverage::Coverage;
use proptest::test_runner::{Config, RngSeed, TestCaseError, TestError, TestRunner};
#[cfg(feature = "formats")]
pub use recording::scenario;

use crate::policy::Policy;

/// Checks so many seeded [`cases`] with this policy set on the root. The cases vary the three
/// attributes that [`Attributes`](crate::model::Attributes) names, and set no other.
///
/// It finds a rank that panics, or that changes during the check with no change to its
/// [`Contender`](crate::policy::Contender): one that reads a clock, a counter or a random number. It
/// cannot find a rank that reads a table which only your program changes, since that does not run
/// here. Such a policy passes, and is then served in a stale order. Use attributes in its place.
///
/// # Errors
/// The first case that fails, shrunk.
pub fn check_policy(policy: impl Policy + 'static, count: u32) -> Result<Coverage, Failure> {
    let (policy, coverage): (Arc<dyn Policy>, RefCell<Coverage>) = (Arc::new(policy), RefCell::default());
    let result = TestRunner::new(seeded(count)).run(&cases(), |case| {
        *coverage.borrow_mut() +=
            &twins::check(&case, Some(&policy)).map_err(|failure| TestCaseError::fail(failure.0))?;
        Ok(())
    });
    result.map(|()| coverage.take()).map_err(failure_of)
}

fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(0),
        max_shrink_iters: 4_000,
        failure_persistence: None,
        ..Config::default()
    }
}

fn failure_of(error: TestError<impl fmt::Debug>) -> Failure {
    match error {
        TestError::Fail(reason, case) => Failure(format!("{reason}\n{case:?}")),
        TestError::Abort(reason) => Failure(reason.to_string()),
    }
}

/// What went wrong, and at which step, as text for a person to read.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Failure(String);

/// The same as `Display`, so that `unwrap` and `?` in `main` print it readably.
impl fmt::Debug for Failure {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}
