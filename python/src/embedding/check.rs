//! The property check of a policy.

use std::collections::BTreeMap;
use std::fmt;
use std::panic;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, OnceLock};

use pyo3::prelude::*;
use yarn_fair::policy::{Contender, Policy, Rank};
use yarn_fair::verify;

use super::arguments::{out_of_range, whole};
use super::policy::{self, Choice};
use super::resources::ResourceNames;
use crate::errors::policy_error;

const RANKS_BETWEEN_PAUSES: u32 = 256;

/// Runs so many seeded random cases on the indexed and the naive engine, with this policy set on the root.
///
/// It raises `PolicyError` if they differ, as they do when the key reads a clock, a counter or a random number.
/// It cannot find a key that reads a table which only your program changes. An exception of the policy is passed on.
/// The cases set the attributes `deadline`, `remaining_work` and `attained_service` on some applications, and no other.
///
/// Returns how often the cases reached each situation, such as `grants` and `preemptions`.
#[pyfunction]
#[pyo3(signature = (policy, cases=100, *, orders_queues=None))]
pub(super) fn check_policy(
    policy: &Bound<'_, PyAny>,
    #[pyo3(from_py_with = whole)] cases: u32,
    orders_queues: Option<bool>,
) -> PyResult<BTreeMap<String, u64>> {
    if cases == 0 {
        return Err(out_of_range("0 cases would check nothing: give 1 or more".to_owned()));
    }
    let choice = Choice::new(policy, orders_queues)?;
    let checked = Arc::new(Checked { choice, ranks: AtomicU32::new(0), raised: OnceLock::new() });
    let outcome = verify::check_policy(checked.clone(), cases);
    if let Some(raised) = checked.raised.get() {
        return Err(raised.clone_ref(policy.py()));
    }
    let coverage = outcome.map_err(|failure| policy_error(&failure))?;
    // Only its text lists the situations.
    let listing = coverage.to_string();
    let situations = listing.lines().filter_map(|line| line.split_whitespace().last());
    Ok(situations.map(|situation| (situation.to_owned(), coverage.count(situation))).collect())
}

struct Checked {
    choice: Choice,
    ranks: AtomicU32,
    raised: OnceLock<PyErr>,
}

impl Checked {
    fn try_rank(&self, py: Python<'_>, contender: &Contender<'_>) -> PyResult<Rank> {
        // A policy that runs no bytecode would leave no room for other threads or for Ctrl-C.
        if self.ranks.fetch_add(1, Ordering::Relaxed).is_multiple_of(RANKS_BETWEEN_PAUSES) {
            py.detach(|| ());
            py.check_signals()?;
        }
        match &self.choice {
            Choice::Shipped(policy) => Ok(policy.rank(contender)),
            Choice::Python { key, .. } => policy::rank(key.bind(py), contender, &ResourceNames::default()),
        }
    }
}

impl Policy for Checked {
    /// An exception fails this case, and then at once each that shrinking tries.
    fn rank(&self, contender: &Contender<'_>) -> Rank {
        if self.raised.get().is_none() {
            match Python::attach(|py| self.try_rank(py, contender)) {
                Ok(rank) => return rank,
                Err(raised) => drop(self.raised.set(raised)),
            }
        }
        panic::resume_unwind(Box::new(()))
    }

    fn orders_queues(&self) -> bool {
        match &self.choice {
            Choice::Shipped(policy) => policy.orders_queues(),
            Choice::Python { orders_queues, .. } => *orders_queues,
        }
    }
}

impl fmt::Debug for Checked {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("the policy under check")
    }
}
