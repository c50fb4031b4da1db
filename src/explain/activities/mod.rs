//! What came of each node's heartbeat for one application, as Hadoop's `app-activities` gives it.
//!
//! [`record_activities`](FairScheduler::record_activities) switches recording on for a window, and
//! [`activities`](FairScheduler::activities) reads what is cached. Recording changes no decision.
//!
//! ```
//! use yarn_fair::explain::activities::{ActivityState, Query};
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
mod recorder;
mod result;

use std::any::Any;

pub use query::Query;
use recorder::Recorder;
pub use result::{Activity, ActivityState, NodeActivity, Outcome, RequestActivity};

use crate::model::{AppId, Error, Millis};
use crate::scheduler::FairScheduler;

impl FairScheduler {
    /// Records every heartbeat for this application up to `now + window`, in place of any earlier window.
    /// Meanwhile the [`appetite`](Self::appetite) is for any node.
    ///
    /// # Errors
    /// [`Error::UnknownApp`], [`Error::InvalidTime`].
    pub fn record_activities(&mut self, now: Millis, app: AppId, window: Millis) -> Result<(), Error> {
        self.state.ledger.apps.location(app)?;
        self.state.clock.set(now)?;
        let oldest = now.saturating_sub(self.config().settings().activities_max_age);
        let observer: &mut dyn Any = &mut **self.observer.get_or_insert_with(|| Box::new(Recorder::default()));
        if let Some(recorder) = observer.downcast_mut::<Recorder>() {
            recorder.drop_older_than(oldest);
            recorder.open_window(app, now.saturating_add(window));
        }
        Ok(())
    }

    /// The cached activities of an application that the query selects, newest first, or `None` if
    /// none is cached. Reading starts no recording, and does not move the clock.
    ///
    /// # Errors
    /// [`Error::UnknownApp`], [`Error::InvalidTime`].
    pub fn activities(&self, now: Millis, app: AppId, query: &Query) -> Result<Option<Vec<Activity>>, Error> {
        self.state.ledger.apps.location(app)?;
        self.state.clock.check(now)?;
        let oldest = now.saturating_sub(self.config().settings().activities_max_age);
        let recorder = self.observer.as_deref().and_then(|observer| (observer as &dyn Any).downcast_ref::<Recorder>());
        let cached = recorder.into_iter().flat_map(|recorder| recorder.cached(app));
        let mut fresh = cached.rev().take_while(|activity| activity.time >= oldest).peekable();
        Ok(fresh.peek().is_some().then(|| query.select(fresh)))
    }
}
