//! The main cause of one application's wait, without the rest of an explanation.

use super::first_in_line::FirstInLine;
use super::room::{NodeCounts, Room};
use super::waiter::{Verdict, Waiter};
use crate::model::{AppId, Error};
use crate::queue::Orders;
use crate::scheduler::FairScheduler;
use crate::scheduler::cause::{Cause, WaitCause};

impl FairScheduler {
    /// The main cause of an application's wait, or `None` if it is runnable and asks for nothing.
    /// It costs a pass over the nodes, however many applications there are.
    ///
    /// It is the cause of [`explain`](Self::explain)'s main reason, but it looks at no blacklist and at no
    /// named place. So a request that is strict, or holds out for a nearer node, has that cause whenever
    /// any node is open, even one that it names.
    ///
    /// ```
    /// use yarn_fair::explain::Cause;
    /// use yarn_fair::{AppSpec, Config, FairScheduler, Resources};
    ///
    /// let mut yarn = FairScheduler::new(Config::default());
    /// let app = yarn.submit(0, AppSpec::new("etl").master(Resources::new(1_024, 1)))?;
    /// assert_eq!(yarn.wait_cause(app)?.map(|main| main.cause), Some(Cause::NoNodes));
    /// # Ok::<(), yarn_fair::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::UnknownApp`].
    pub fn wait_cause(&self, app: AppId) -> Result<Option<WaitCause>, Error> {
        let (state, location) = (&self.state, self.state.ledger.apps.location(app)?);
        let nodes = |size: &_| NodeCounts::of(state, size);
        let Some(waiter) = Waiter::of(state, location, nodes) else { return Ok(None) };
        let (verdict, available) = (waiter.verdict(state, nodes), state.ledger.available());
        let room = match verdict {
            Verdict::Limit(_) => Room::Open,
            Verdict::ByRoom { request, .. } => {
                let size = &waiter.requests[request].size;
                nodes(size).room(size, &available)
            }
        };
        let main = waiter.cause(verdict, room);
        let is_first = || {
            let state = &self.with_fresh_orders().state;
            Orders::unless_stale(state.tree()).and_then(|orders| FirstInLine::default().find(state, orders))
                == Some(app)
        };
        let is_next = main.cause == Cause::OthersAhead && is_first();
        Ok(Some(if is_next { WaitCause::soft(Cause::AwaitingHeartbeat) } else { main }))
    }
}
