//! Why an application waits.
//!
//! | Call | Gives | Costs |
//! |---|---|---|
//! | [`FairScheduler::wait_cause`] | The main cause | A pass over the nodes |
//! | [`FairScheduler::explain`] | Every limit, the nodes by reason, the place in line, and remedies | A pass over the nodes and its rivals |
//! | [`FairScheduler::explainer`] | The same for many applications | Those passes once for all |
//! | [`FairScheduler::try_changes`] | The changes that were seen to get it containers | A few copies of the scheduler, each run until it is quiet |
//!
//! None of them changes anything. After a node or queue has come or gone, and until the next tick or
//! heartbeat, they may also cost a copy of the scheduler. [`activities`] records heartbeats as they happen.

pub mod activities;
mod admission;
#[cfg(feature = "cli")]
pub(crate) mod advised;
mod change;
mod element;
mod first_in_line;
#[cfg(feature = "cli")]
mod holders;
mod limits;
mod line;
mod masters;
mod minimums;
#[cfg(feature = "cli")]
mod observed;
mod obstacle;
mod preemption;
#[cfg(feature = "config-files")]
mod probes;
mod reasons;
mod result;
mod room;
mod sizing;
mod survey;
mod text;
mod tried;
mod victims;
mod wait_cause;
#[cfg(feature = "sim")]
mod wait_times;
mod waiter;
pub(crate) mod words;
#[cfg(feature = "sim")]
mod zero_maximum;

use std::borrow::Cow;

use admission::NonRunnableApps;
pub use change::{Change, Setting};
pub use element::Element;
#[cfg(feature = "cli")]
pub(crate) use holders::{HolderIndex, Holders};
#[cfg(feature = "cli")]
pub(crate) use observed::Observed;
pub use obstacle::{Obstacle, Shortfall};
use reasons::Shared;
pub use result::{Explanation, Grants, NodeGroup, NodeVerdict, Place, Reason, RequestExplanation, TriedChanges};
#[cfg(feature = "sim")]
pub(crate) use wait_times::{Times, WaitTimes};
use words::ResourceNames;

use crate::model::{AppId, Error};
use crate::queue::{Master, Orders};
use crate::scheduler::FairScheduler;
pub use crate::scheduler::cause::{Cause, WaitCause};

impl FairScheduler {
    /// Says what stands in the way of each outstanding request of an application.
    /// For more than a few applications, use one [`explainer`](Self::explainer).
    ///
    /// ```
    /// use yarn_fair::{AppSpec, Config, FairScheduler, NodeSpec, Resources};
    ///
    /// let mut yarn = FairScheduler::new(Config::default());
    /// yarn.add_node(0, NodeSpec::new("n1", Resources::new(8_192, 8)))?;
    /// let mut submit = |queue| yarn.submit(0, AppSpec::new("etl").queue(queue).master(Resources::new(2_048, 1)));
    /// let [app, ..] = [submit("a")?, submit("b")?, submit("c")?];
    /// yarn.advance_to(1_000)?;
    ///
    /// let explanation = yarn.explain(app)?;
    /// let reason = explanation.main_reason().unwrap();
    /// assert_eq!((reason.code(), reason.queue()), ("am_share", Some("root.a")));
    /// let change = reason.change.as_ref().unwrap();
    /// assert_eq!(change.to_string(), "set maxAMShare of root.a to 0.75");
    ///
    /// let mut allocations = yarn.config().allocations().clone();
    /// change.apply(&mut allocations);
    /// yarn.reload(1_000, allocations)?;
    /// assert!(!yarn.explain(app)?.requests[0].is_blocked());
    /// # Ok::<(), yarn_fair::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::UnknownApp`].
    pub fn explain(&self, app: AppId) -> Result<Explanation, Error> {
        self.state.ledger.apps.location(app)?;
        self.explainer().explain(app)
    }

    /// Explains any number of applications at this moment, and does the work that they share once.
    pub fn explainer(&self) -> Explainer<'_> {
        Explainer {
            yarn: self.with_fresh_orders(),
            shared: Shared::default(),
            names: ResourceNames::of(self.config().settings()),
        }
    }

    /// After a resize or a reload the indexes are stale, and only a copy can be rebuilt here.
    fn with_fresh_orders(&self) -> Cow<'_, Self> {
        let mut yarn = Cow::Borrowed(self);
        if Orders::unless_stale(self.state.tree()).is_none() {
            Orders::refreshed(&mut yarn.to_mut().state);
        }
        yarn
    }
}

/// Explains the applications of a scheduler at one moment. See [`FairScheduler::explainer`].
#[derive(Debug)]
pub struct Explainer<'a> {
    yarn: Cow<'a, FairScheduler>,
    shared: Shared,
    names: ResourceNames,
}

impl Explainer<'_> {
    /// As [`FairScheduler::explain`].
    ///
    /// # Errors
    /// [`Error::UnknownApp`].
    pub fn explain(&mut self, app: AppId) -> Result<Explanation, Error> {
        let (yarn, shared) = (&*self.yarn, &mut self.shared);
        let (view, location) = (yarn.app(app)?, yarn.state.ledger.apps.location(app)?);
        let attempt = yarn.state.tree().app(location);
        let (line, admission) = if !attempt.is_runnable() {
            let held = shared.admission.get_or_insert_with(|| NonRunnableApps::new(&yarn.state));
            (vec![held.place_in_line(&yarn.state, location)], held.reasons(&yarn.state, location))
        } else if attempt.requests.live().next().is_some()
            && let Some(orders) = Orders::unless_stale(yarn.state.tree())
        {
            (shared.lines.places(yarn, orders, location), Vec::new())
        } else {
            (Vec::new(), Vec::new())
        };
        let mut explanation = Explanation {
            name: view.name().to_owned(),
            number: view.number(),
            user: view.user().to_owned(),
            queue: view.queue().name().to_owned(),
            time_ms: yarn.now(),
            is_runnable: view.is_runnable(),
            awaits_master: attempt.master == Master::Awaited,
            usage: view.usage().clone(),
            fair_share: view.fair_share(),
            requests: reasons::of_requests(yarn, shared, location, &admission, &line),
            admission,
            line,
            tried: None,
            names: self.names.clone(),
        };
        explanation.reasons_mut().for_each(|reason| reason.names = self.names.clone());
        Ok(explanation)
    }
}
