//! Questions that the readers of files put to the scheduler's own rules.

use super::result::Explanation;
use crate::model::{AppId, Error, Millis, QueueId, Resources};
use crate::scheduler::{FairScheduler, sizes};

impl FairScheduler {
    /// Moves the clock, with no tick, and explains.
    #[cfg_attr(not(feature = "formats"), allow(dead_code))]
    pub(crate) fn explain_at(&mut self, now: Millis, app: AppId) -> Result<Explanation, Error> {
        self.state.ledger.apps.location(app)?;
        self.state.clock.set(now)?;
        self.explain(app)
    }

    /// The container that an ask of this size gets, where no queue limits it.
    pub(crate) fn rounded(&self, size: &Resources) -> Resources {
        sizes::normalized(self.config().settings(), &self.state.ledger, None, size)
    }

    /// A queue's `maxAMShare`, if it has one, and the room that it would leave masters at this fair share.
    pub(crate) fn master_room_at(&self, queue: QueueId, fair_share: &Resources) -> Option<(f32, Resources)> {
        let mut queue = self.state.tree()[queue].clone();
        queue.fair_share = fair_share.clone();
        queue.limits.master_share.zip(queue.master_headroom(&self.state.ledger.available()))
    }
}
