//! A naive engine and two checks, for verifying the scheduler or a change to it. [`Checker`] judges
//! calls and events from outside, and [`check`] audits a scheduler's own state.
//!
//! The naive engine does what Hadoop does: on every call it rescans, re-sums, sorts with a pairwise
//! comparator and visits everybody. It reads none of the indexed engine's keys, summaries or lists of
//! what changed. The two share all else: the rules of a visit, admission, placement, the arithmetic of
//! starvation, the choice of victims on one node and the books. Only Hadoop can judge those.
//!
//! ```
//! use yarn_fair::reference::{self, Engine};
//! use yarn_fair::{AppSpec, Ask, Config, Event, NodeSpec, Resources};
//!
//! let decide = |engine: Engine| -> Result<Vec<Event>, Box<dyn std::error::Error>> {
//!     let mut yarn = engine.scheduler(Config::default());
//!     let node = yarn.add_node(0, NodeSpec::new("n1", Resources::new(8_192, 8)))?;
//!     let app = yarn.submit(0, AppSpec::new("etl"))?;
//!     yarn.ask(0, app, Ask::new(Resources::new(1_024, 1)))?;
//!     yarn.update(0)?;
//!     yarn.heartbeat(0, node)?;
//!     reference::check(&yarn)?;
//!     Ok(yarn.drain_events().collect())
//! };
//! assert_eq!(decide(Engine::Indexed)?, decide(Engine::Naive)?);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#[cfg(feature = "sim")]
mod call_log;
#[cfg(feature = "sim")]
mod checked;
mod checker;
mod compare;
mod drive;
mod invariants;
mod naive;
mod shares;
#[cfg(test)]
mod tests;

#[cfg(feature = "sim")]
pub use call_log::CallLog;
#[cfg(feature = "sim")]
pub(crate) use checked::CheckedScheduler;
pub use checker::{Breach, Call, Checker, Record, Reply};
#[cfg(feature = "proptest")]
pub(crate) use compare::sort as sort_members;
pub use invariants::{Violation, check};

use crate::config::Config;
use crate::scheduler::FairScheduler;

/// Which code decides. Both decide the same.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Engine {
    /// Keeps each order up to date as things change.
    #[default]
    Indexed,
    /// Scans and sorts afresh for every decision, as Hadoop does.
    Naive,
}

impl Engine {
    /// A new scheduler that runs on this engine.
    pub fn scheduler(self, config: Config) -> FairScheduler {
        self.take_over(FairScheduler::new(config))
    }

    /// A scheduler that is on the naive engine already stays there.
    pub(crate) fn take_over(self, yarn: FairScheduler) -> FairScheduler {
        if self == Self::Naive { into_naive(yarn) } else { yarn }
    }
}

/// Carries on from the same state on the naive engine. Apply it to a clone to get a twin.
pub fn into_naive(mut yarn: FairScheduler) -> FairScheduler {
    let queues: Vec<_> = yarn.state.tree().queues().keys().collect();
    for queue in queues {
        yarn.engine.flush(&mut yarn.state, queue);
    }
    let ledger = &yarn.state.ledger;
    let shares =
        ledger.apps.iter().map(|(id, application)| (id, yarn.engine.share(&ledger.tree, application.location)));
    yarn.engine = Box::new(naive::Naive { shares: shares.collect() });
    yarn.state.admission.try_every_app();
    yarn.state.preemption.form_no_groups();
    yarn
}
