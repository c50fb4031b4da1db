//! What came of each node's heartbeat for one application, as Hadoop's `app-activities` gives it.
//!
//! [`record_activities`](FairScheduler::record_activities) switches recording on for a window, and
//! [`activities`](FairScheduler::activities) reads what is cached. Recording changes no decision.
//!
//! ```
//! use yarn_fair::scheduler::activities::{ActivityState, Query};
//! use yarn_fair::{AppSpec, Config, FairScheduler, NodeSpec, Resources};
//!
//! let mut yarn = FairScheduler::new(Config::default());
//! let node = yarn.add_node(0, NodeSpec::new("n1", Resources::new(2_048, 2)))?;
//! let app = yarn.submit(0, AppSpec::new("etl").queue("a").master(Resources::new(2_048, 1)))?;
//! yarn.record_activities(0, app, 3_000)?;
//! yarn.advance_to(1_000)?;
//! yarn.heartbeat(1_000, node)?;
//!
//! let activities = yarn.activities(1_000, app, &Query::default())?.unwrap();
//! let outcome = &activities[0].requests[0].outcome;
//! assert_eq!(outcome.state, ActivityState::Rejected);
//! assert_eq!(outcome.diagnostic.as_deref(), Some("am_share: the queue's maxAMShare is reached (root.a)"));
//! # Ok::<(), yarn_fair::Error>(())
//! ```

mod query;
mod record;

use std::collections::{BTreeMap, VecDeque};

pub use query::Query;

use super::FairScheduler;
use super::explain::Cause;
use crate::model::{AppId, Error, Millis, RequestKey};

/// How an attempt to allocate ended. Hadoop spells these in capitals, as `Display` does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum ActivityState {
    /// A container was granted.
    Allocated,
    /// The node was reserved.
    Reserved,
    /// The node stays reserved.
    ReReserved,
    /// A limit of the application's queue or user barred it.
    Rejected,
    /// The node did not suit, or went to another.
    Skipped,
}

impl std::fmt::Display for ActivityState {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.pad(match self {
            Self::Allocated => "ALLOCATED",
            Self::Reserved => "RESERVED",
            Self::ReReserved => "RE_RESERVED",
            Self::Rejected => "REJECTED",
            Self::Skipped => "SKIPPED",
        })
    }
}

/// A state with its reason.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Outcome {
    /// How it ended.
    pub state: ActivityState,
    /// Why no container was granted, if one was wanted.
    pub cause: Option<Cause>,
    /// The same in words, after the cause's code and a colon.
    pub diagnostic: Option<String>,
}

/// One heartbeat or direct offer as one application saw it, or a summary of several.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Activity {
    /// When it took place. For a summary, the latest.
    pub time: Millis,
    /// The node's name. `None` for a summary.
    pub node: Option<String>,
    /// The full name of the application's leaf at the time.
    pub queue: String,
    /// That of the request that came furthest.
    pub outcome: Outcome,
    /// The requests that were outstanding, by key.
    pub requests: Vec<RequestActivity>,
}

/// What came of one request.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RequestActivity {
    /// Which request.
    pub key: RequestKey,
    /// Its latest outcome.
    pub outcome: Outcome,
    /// The outcome on each node or, when grouped, the nodes of each outcome.
    pub nodes: Vec<NodeActivity>,
}

/// One outcome, and where it came about.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NodeActivity {
    /// The outcome.
    pub outcome: Outcome,
    /// The nodes' names, in order. Unless grouped there is one.
    pub names: Vec<String>,
}

/// The windows that are open, and what has been recorded.
#[derive(Clone, Debug, Default)]
pub(super) struct Recorder {
    /// The last time of each window. One that has passed stays until the next heartbeat.
    windows: BTreeMap<AppId, Millis>,
    /// Oldest first.
    caches: BTreeMap<AppId, VecDeque<Activity>>,
}

impl Recorder {
    #[inline]
    pub(super) fn is_on(&self) -> bool {
        !self.windows.is_empty()
    }

    pub(super) fn forget(&mut self, app: AppId) {
        self.windows.remove(&app);
        self.caches.remove(&app);
    }

    fn drop_older_than(&mut self, time: Millis) {
        self.caches.retain(|_, cache| {
            cache.drain(..cache.partition_point(|activity| activity.time < time));
            !cache.is_empty()
        });
    }
}

impl FairScheduler {
    /// Records every heartbeat for this application up to `now + window`, in place of any earlier window.
    /// Meanwhile the [`appetite`](Self::appetite) is for any node.
    ///
    /// # Errors
    /// [`Error::UnknownApp`], [`Error::InvalidTime`].
    pub fn record_activities(&mut self, now: Millis, app: AppId, window: Millis) -> Result<(), Error> {
        self.state.seat(app)?;
        self.state.enter(now)?;
        let oldest = now.saturating_sub(self.config().settings().activities_max_age);
        self.state.recorder.drop_older_than(oldest);
        self.state.recorder.windows.insert(app, now.saturating_add(window));
        Ok(())
    }

    /// The cached activities of an application that the query selects, newest first, or `None` if
    /// none is cached. Reading starts no recording, and does not move the clock.
    ///
    /// # Errors
    /// [`Error::UnknownApp`], [`Error::InvalidTime`].
    pub fn activities(&self, now: Millis, app: AppId, query: &Query) -> Result<Option<Vec<Activity>>, Error> {
        self.state.seat(app)?;
        self.state.check_time(now)?;
        let oldest = now.saturating_sub(self.config().settings().activities_max_age);
        let cached = self.state.recorder.caches.get(&app).into_iter().flatten();
        let mut fresh = cached.rev().take_while(|activity| activity.time >= oldest).peekable();
        Ok(fresh.peek().is_some().then(|| query.select(fresh)))
    }
}
