//! Changing the queues of a running scheduler.

use std::sync::Arc;

use super::{FairScheduler, placement};
use crate::config::{Allocations, Config};
use crate::model::{Error, Millis};
use crate::policy::Policy;

impl FairScheduler {
    /// Replaces the allocations, as when Hadoop rereads its file. Nothing that is running stops, and
    /// waiting applications start where the new limits allow.
    ///
    /// # Errors
    /// [`Error::InvalidConfig`], after which the old allocations stay in force; [`Error::InvalidTime`].
    pub fn reload(&mut self, now: Millis, allocations: Allocations) -> Result<(), Error> {
        let state = &mut self.state;
        let config = Config::new(state.config.settings().clone(), allocations)?;
        state.enter(now)?;
        let old = std::mem::replace(&mut state.config, config);
        state.tree.reload(old.allocations(), &state.config, now);
        state.rules = placement::rules_in_force(&state.config);
        placement::update_acls(&mut state.acls, state.config.allocations());
        state.admit_after_reload(self.engine.is_exhaustive());
        state.schedule_sweep();
        Ok(())
    }

    /// Orders this queue's members, and those of every queue beneath it, by a policy of your own.
    /// It holds across reloads and for queues made later, unless they are given one nearer to them.
    ///
    /// # Errors
    /// [`Error::UnknownQueue`].
    pub fn set_policy(&mut self, queue: &str, policy: impl Policy + 'static) -> Result<(), Error> {
        let id = self.queue(queue)?.id();
        self.state.tree.set_custom_policy(id, Arc::new(policy));
        Ok(())
    }
}
