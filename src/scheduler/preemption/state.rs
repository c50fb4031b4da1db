//! All that preemption remembers. Its fields are private to this folder.

use std::collections::VecDeque;

use slotmap::SecondaryMap;

use super::preempted_for::{Listed, PreemptedFor, Verdict, group_of};
use crate::model::{AppId, ContainerId, Millis, NodeId, QueueId, Resources};
use crate::queue::{FSAppAttempt, QueueTree};
use crate::scheduler::ledger::{Ledger, LiveContainer};
use crate::scheduler::shares::Shares;

/// Bounds the list of changes for a caller who seldom runs a round.
const MOST_CHANGES: usize = 1 << 16;

/// What preemption knows of an application's present attempt.
#[derive(Clone, Debug, Default)]
pub(super) struct OfAttempt {
    /// As the last check that reached it left it. The attempt itself has its min-share starvation,
    /// because its leaf's index reads that.
    pub(super) fair_share_starvation: Resources,
    pub(super) next_starvation_check: Millis,
    /// Whether this attempt is on the list `starved`.
    pub(super) is_listed: bool,
    /// What its marked containers hold.
    pub(super) marked: Resources,
}

impl OfAttempt {
    /// `FSAppAttempt.getStarvation`: of its fair share and of its queue's minimum together.
    fn starvation(&self, app: &FSAppAttempt) -> Resources {
        &self.fair_share_starvation + app.min_share_starvation()
    }
}

static UNTOUCHED: OfAttempt = OfAttempt {
    fair_share_starvation: Resources::ZERO,
    next_starvation_check: 0,
    is_listed: false,
    marked: Resources::ZERO,
};

/// The waits are fixed and time never goes back, so the two timed lists are in order as they are.
#[derive(Clone, Debug, Default)]
pub(crate) struct Preemption {
    /// `FSStarvedApps`: those for which victims are still to be found. Some may have ended since.
    pub(super) starved: Vec<AppId>,
    /// Those that the latest tick found starved, perhaps twice each.
    found_by_last_tick: Vec<AppId>,
    /// Marked containers, by when they are to be killed.
    pub(super) pending_kills: VecDeque<(Millis, ContainerId)>,
    /// Applications that are backed off, by when that ends.
    pub(super) backoffs: VecDeque<(Millis, AppId)>,
    /// An attempt that has ended stays listed until the node's next heartbeat.
    pub(crate) preempted_for: PreemptedFor,
    /// Whether to test and visit each master on those lists, as Hadoop does. It changes no decision.
    forms_no_groups: bool,
    /// The applications that have grown, moved or ended since the last round. `None` stands for all.
    changed: Option<Vec<AppId>>,
    by_app: SecondaryMap<AppId, Box<OfAttempt>>,
    /// An attempt that is not here was last at its share when it began.
    last_at_fair_share: SecondaryMap<AppId, Millis>,
    /// A leaf that is not here was last at its minimum when it was created.
    last_at_min_share: SecondaryMap<QueueId, Millis>,
}

impl Preemption {
    /// For the naive engine.
    pub(crate) fn form_no_groups(&mut self) {
        self.forms_no_groups = true;
        self.preempted_for.ungroup_all();
    }

    /// It must follow a grant to an application, and precede its leaving a queue.
    #[inline]
    pub(crate) fn note_change_of(&mut self, app: AppId) {
        match &mut self.changed {
            Some(changed) if changed.len() < MOST_CHANGES => changed.push(app),
            Some(_) => self.changed = None,
            None => {}
        }
    }

    /// It must follow a change to the cluster's size, or to the queues' limits or policies.
    pub(crate) fn note_change_of_all(&mut self) {
        self.changed = None;
    }

    /// The applications that have grown, moved or ended since they were last cleared. `None` stands for all.
    pub(crate) fn changed_apps(&self) -> Option<&[AppId]> {
        self.changed.as_deref()
    }

    pub(crate) fn clear_changed_apps(&mut self) {
        self.changed.get_or_insert_default().clear();
    }

    pub(super) fn of_attempt(&self, app: AppId) -> &OfAttempt {
        self.by_app.get(app).map_or(&UNTOUCHED, |of_attempt| of_attempt)
    }

    /// Only for an application that is there.
    pub(super) fn of_attempt_mut(&mut self, app: AppId) -> &mut OfAttempt {
        if !self.by_app.contains_key(app) {
            self.by_app.insert(app, Box::default());
        }
        &mut self.by_app[app]
    }

    pub(crate) fn fair_share_starvation(&self, app: AppId) -> &Resources {
        &self.of_attempt(app).fair_share_starvation
    }

    pub(super) fn starvation(&self, app: &FSAppAttempt) -> Resources {
        self.of_attempt(app.id).starvation(app)
    }

    pub(crate) fn next_starvation_check(&self, app: AppId) -> Millis {
        self.of_attempt(app).next_starvation_check
    }

    pub(super) fn last_at_fair_share(&self, app: &FSAppAttempt) -> Millis {
        self.last_at_fair_share.get(app.id).copied().unwrap_or(app.start_time())
    }

    /// A time before the one that is known changes nothing.
    pub(crate) fn note_at_fair_share(&mut self, app: &FSAppAttempt, time: Millis) {
        self.last_at_fair_share.insert(app.id, time.max(self.last_at_fair_share(app)));
    }

    pub(super) fn last_at_min_share(&self, tree: &QueueTree, leaf: QueueId) -> Millis {
        self.last_at_min_share.get(leaf).copied().unwrap_or(tree[leaf].created_at)
    }

    pub(crate) fn note_at_min_share(&mut self, leaf: QueueId, time: Millis) {
        self.last_at_min_share.insert(leaf, time);
    }

    /// `FSStarvedApps.addStarvedApp`.
    pub(super) fn list_as_starved(&mut self, app: AppId) {
        self.found_by_last_tick.push(app);
        if !self.of_attempt(app).is_listed {
            self.of_attempt_mut(app).is_listed = true;
            self.starved.push(app);
        }
    }

    /// With repeats, and with applications that have ended since.
    pub(crate) fn found_by_last_tick(&self) -> &[AppId] {
        &self.found_by_last_tick
    }

    /// Forgets what the last tick found, and ends the back-offs that are over.
    pub(crate) fn begin_tick(&mut self, ledger: &mut Ledger, now: Millis) {
        self.found_by_last_tick.clear();
        while let Some((_, app)) = self.backoffs.pop_front_if(|&mut (end, _)| end <= now) {
            if let Ok(location) = ledger.apps.location(app) {
                // A newer attempt may have a back-off of its own.
                let is_backed_off = self.next_starvation_check(app) > now;
                ledger.tree.change_app(location, |app| app.is_backed_off = is_backed_off);
            }
        }
    }

    pub(crate) fn next_backoff_end(&self) -> Option<Millis> {
        self.backoffs.front().map(|&(end, _)| end)
    }

    #[inline]
    pub(crate) fn next_kill(&self) -> Option<Millis> {
        self.pending_kills.front().map(|&(time, _)| time)
    }

    /// The next marked container whose time has come. It may have ended by itself.
    pub(crate) fn take_due_kill(&mut self, now: Millis) -> Option<ContainerId> {
        self.pending_kills.pop_front_if(|&mut (time, _)| time <= now).map(|(_, id)| id)
    }

    /// `FSSchedulerNode.cleanupPreemptionList`: drops the attempts that have ended or are no longer starved.
    pub(crate) fn clean_up(&mut self, node: NodeId, ledger: &Ledger, shares: &dyn Shares) {
        let is_below_share = |app: AppId| shares.is_below_share(&ledger.tree, ledger.apps[app].location);
        // Only a group that is below its share is sure to be starved throughout.
        while let Some(group) =
            self.preempted_for.groups(node).iter().find(|group| !is_below_share(group.members[0].app))
        {
            group.members.clone().iter().for_each(|listed| self.preempted_for.ungroup(listed.app));
        }
        let by_app = &self.by_app;
        self.preempted_for.sort_out(node, |listed| {
            let application = ledger.apps.get(listed.app).ok().filter(|it| it.attempt == listed.attempt);
            let Some(location) = application.map(|application| application.location) else { return Verdict::Drop };
            let of_attempt = by_app.get(listed.app).map_or(&UNTOUCHED, |of_attempt| of_attempt);
            if of_attempt.starvation(ledger.tree.app(location)).is_zero() || !shares.is_starved(&ledger.tree, location)
            {
                return Verdict::Drop;
            }
            let key = group_of(&ledger.tree, location).filter(|_| !self.forms_no_groups && is_below_share(listed.app));
            key.map_or(Verdict::Keep, Verdict::Group)
        });
    }

    /// For [`reference::check`](crate::reference::check): an application that is in the wrong group on this node.
    pub(crate) fn wrongly_grouped(&self, node: NodeId, ledger: &Ledger) -> Option<AppId> {
        self.preempted_for.groups(node).iter().find_map(|group| {
            let belongs = |listed: &&Listed| {
                ledger.apps.get(listed.app).is_ok_and(|application| {
                    application.attempt == listed.attempt
                        && group_of(&ledger.tree, application.location).as_ref() == Some(&group.key)
                        && !self.starvation(ledger.tree.app(application.location)).is_zero()
                })
            };
            group.members.iter().find(|listed| !belongs(listed)).map(|listed| listed.app)
        })
    }

    #[cold]
    pub(crate) fn forget_marked(&mut self, container: &LiveContainer) {
        self.of_attempt_mut(container.app).marked -= &container.size.unpack();
    }

    pub(crate) fn forget_attempt(&mut self, app: AppId) {
        self.by_app.remove(app);
        self.last_at_fair_share.remove(app);
    }
}
