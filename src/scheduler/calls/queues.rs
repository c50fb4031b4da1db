//! Changing the queues of a running scheduler.

use std::sync::Arc;

use super::FairScheduler;
use crate::config::{Allocations, Config};
use crate::model::{Error, Millis};
use crate::policy::Policy;
use crate::scheduler::state::State;

impl FairScheduler {
    /// Replaces the allocations, as when Hadoop rereads its file. Nothing that is running stops, and
    /// waiting applications start where the new limits allow.
    ///
    /// # Errors
    /// [`Error::InvalidConfig`], after which the old allocations stay in force; [`Error::InvalidTime`].
    pub fn reload(&mut self, now: Millis, allocations: Allocations) -> Result<(), Error> {
        let State { config, clock, ledger, admission, placement, preemption, .. } = &mut self.state;
        let new = Config::new(config.settings().clone(), allocations)?;
        clock.set(now)?;
        ledger.tree.reload(config.allocations(), &new, now);
        placement.reload(&new);
        preemption.preempted_for.ungroup_all();
        admission.admit_after_reload(ledger, new.allocations());
        clock.schedule_sweep();
        *config = new;
        self.state.note_change_of_limits();
        Ok(())
    }

    /// Orders this queue's members, and those of every queue beneath it, by a policy of your own.
    /// It holds across reloads and for queues made later, unless they are given one nearer to them.
    ///
    /// # Errors
    /// [`Error::UnknownQueue`].
    pub fn set_policy(&mut self, queue: &str, policy: impl Policy + 'static) -> Result<(), Error> {
        let id = self.queue(queue)?.id();
        self.state.ledger.tree.set_custom_policy(id, Arc::new(policy));
        self.state.preemption.preempted_for.ungroup_all();
        self.state.note_change_of_limits();
        Ok(())
    }

    /// Whether [`set_policy`](Self::set_policy) has been called, and so whether attributes can matter.
    #[cfg(feature = "sim")]
    pub(crate) fn has_custom_policy(&self) -> bool {
        self.state.tree().has_custom_policy()
    }
}
