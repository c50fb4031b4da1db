//! The starvation check of one leaf, as in `FSLeafQueue.updateStarvedApps`.
//!
//! An engine supplies the applications that are due a check, in policy order. Only the first few are
//! read. [`StarvationCheck::run`] changes nothing, and [`StarvationCheck::apply`] stores what it found.

use super::state::Preemption;
use crate::config::Settings;
use crate::model::{Millis, QueueId, Resources};
use crate::queue::{AppLocation, AppSlot, QueueTree};
use crate::scheduler::shares::Shares;

/// `FairScheduler.shouldAttemptPreemption`: preemption is on, and the cluster is past its threshold.
pub(crate) fn should_attempt(settings: &Settings, tree: &QueueTree) -> bool {
    settings.preemption.as_ref().is_some_and(|preemption| {
        let (usage, cluster) = (&tree[tree.root()].usage, tree.cluster());
        let parts =
            [Resources::MEMORY, Resources::VCORES].map(|index| usage.get(index) as f32 / cluster.get(index) as f32);
        // Java's `max` is NaN if either side is.
        !parts.iter().any(|part| part.is_nan()) && parts.iter().any(|&part| part > preemption.utilization_threshold)
    })
}

/// What a check found. Its space is reused.
#[derive(Clone, Debug, Default)]
pub(crate) struct StarvationCheck {
    leaf: QueueId,
    now: Millis,
    /// The first applications in order, each with its new fair-share starvation.
    fair_share: Vec<(AppSlot, Resources)>,
    /// The first applications in order, each with its new min-share starvation.
    min_share: Vec<(AppSlot, Resources)>,
    /// The applications whose min-share starvation is now zero.
    cleared: Vec<AppSlot>,
    /// The application that ended the walk by having its fair share.
    pub(crate) at_fair_share: Option<AppSlot>,
    pub(crate) is_at_min_share: bool,
    /// Whether a timeout has run out.
    pub(crate) has_timed_out: bool,
    /// When the first of the running timeouts ends.
    pub(crate) next_timeout: Option<Millis>,
}

impl StarvationCheck {
    pub(crate) fn run(
        &mut self,
        tree: &QueueTree,
        preemption: &Preemption,
        shares: &impl Shares,
        leaf: QueueId,
        now: Millis,
        due: impl Iterator<Item = AppSlot>,
    ) {
        (self.leaf, self.now) = (leaf, now);
        (self.at_fair_share, self.has_timed_out, self.next_timeout) = (None, false, None);
        self.fair_share.clear();
        self.min_share.clear();
        let mut due = due.fuse();
        self.check_fair_share(tree, preemption, shares, &mut due);
        self.check_min_share(tree, preemption, &mut due);
    }

    /// `updateStarvedAppsFairshare` and `FSAppAttempt.fairShareStarvation`. The walk ends at the first
    /// application that is not starved.
    fn check_fair_share(
        &mut self,
        tree: &QueueTree,
        preemption: &Preemption,
        shares: &impl Shares,
        due: &mut impl Iterator<Item = AppSlot>,
    ) {
        let (limits, calculator) = (&tree[self.leaf].limits, tree.calculator(self.leaf));
        let threshold = f64::from(limits.fair_share_threshold);
        for slot in due {
            let location = AppLocation { queue: self.leaf, slot };
            let app = tree.app(location);
            let target = shares.share(tree, location).map(|share| (share as f64 * threshold) as i64).min(app.demand());
            let mut starvation = Resources::ZERO;
            if !calculator.is_below(&app.usage, &target) {
                self.at_fair_share = Some(slot);
            } else if self.check_timeout(limits.fair_share_timeout, preemption.last_at_fair_share(app)) {
                starvation = target.less(&app.usage);
            }
            let ends_walk = starvation.is_zero();
            self.fair_share.push((slot, starvation));
            if ends_walk {
                return;
            }
        }
    }

    /// `minShareStarvation` and `updateStarvedAppsMinshare`: what the leaf lacks of its minimum, less
    /// the fair-share starvation just found, is handed out from the first application on.
    fn check_min_share(&mut self, tree: &QueueTree, preemption: &Preemption, rest: &mut impl Iterator<Item = AppSlot>) {
        let queue = &tree[self.leaf];
        let shortfall = queue.limits.minimum.min(&queue.demand).less(&queue.usage);
        self.is_at_min_share = shortfall.is_zero();
        let is_starved = !self.is_at_min_share
            && self.check_timeout(queue.limits.min_share_timeout, preemption.last_at_min_share(tree, self.leaf));
        let shortfall = if is_starved { shortfall } else { Resources::ZERO };
        // Custom resources do not stop at zero, so something may be left even of no shortfall.
        let mut left = shortfall.less(&self.fair_share.iter().map(|(_, starvation)| starvation).sum());
        let leaf = tree.leaf(self.leaf);
        let just_checked = self.fair_share.iter().map(|(slot, starvation)| (*slot, starvation));
        let mut apps = just_checked.chain(rest.map(|slot| (slot, preemption.fair_share_starvation(leaf.app(slot).id))));
        while !left.is_zero()
            && let Some((slot, fair_share_starvation)) = apps.next()
        {
            let app = leaf.app(slot);
            let mut starvation = (app.demand() - &app.usage).less(fair_share_starvation);
            if tree.calculator(self.leaf).compare(&starvation, &left).is_gt() {
                // Hadoop gives it what exceeds the rest of the shortfall, not that rest.
                starvation = starvation.less(&left);
                left = Resources::ZERO;
            } else {
                left = left.less(&starvation);
            }
            self.min_share.push((slot, starvation));
        }
    }

    /// Notes a timeout that has run since `since`, and returns whether it has run out.
    fn check_timeout(&mut self, timeout: Option<Millis>, since: Millis) -> bool {
        let Some(end) = timeout.map(|timeout| since.saturating_add(timeout)) else { return false };
        self.has_timed_out |= self.now >= end;
        self.next_timeout = Some(self.next_timeout.map_or(end, |earlier| earlier.min(end)));
        self.now >= end
    }

    /// Finds the applications that the shortfall did not reach. `due` must include all that are due a
    /// check and have min-share starvation.
    pub(crate) fn find_cleared(&mut self, due: impl Iterator<Item = AppSlot>) {
        self.min_share.sort_unstable_by_key(|&(slot, _)| slot);
        let was_reached = |slot: &AppSlot| self.min_share.binary_search_by_key(slot, |&(slot, _)| slot).is_ok();
        self.cleared.clear();
        self.cleared.extend(due.filter(|slot| !was_reached(slot)));
    }

    pub(crate) fn apply(&self, tree: &mut QueueTree, preemption: &mut Preemption) {
        let location = |slot: AppSlot| AppLocation { queue: self.leaf, slot };
        if let Some(slot) = self.at_fair_share {
            preemption.note_at_fair_share(tree.app(location(slot)), self.now);
        }
        if self.is_at_min_share {
            preemption.note_at_min_share(self.leaf, self.now);
        }
        for (slot, starvation) in &self.fair_share {
            let app = tree.app(location(*slot)).id;
            if preemption.fair_share_starvation(app) != starvation {
                preemption.of_attempt_mut(app).fair_share_starvation = starvation.clone();
            }
            if !starvation.is_zero() {
                preemption.list_as_starved(app);
            }
        }
        for (slot, starvation) in &self.min_share {
            set_min_share_starvation(tree, location(*slot), starvation);
            preemption.list_as_starved(tree.app(location(*slot)).id);
        }
        for &slot in &self.cleared {
            set_min_share_starvation(tree, location(slot), &Resources::ZERO);
        }
        let checked = self.fair_share.iter().chain(&self.min_share).map(|(slot, _)| slot).chain(&self.cleared);
        for app in checked.map(|&slot| tree.app(location(slot))) {
            if preemption.starvation(app).is_zero() {
                preemption.preempted_for.ungroup(app.id);
            }
        }
    }
}

/// A write of the same value would list the leaf for another tick.
fn set_min_share_starvation(tree: &mut QueueTree, location: AppLocation, starvation: &Resources) {
    if tree.app(location).min_share_starvation() != starvation {
        tree.change_app(location, |app| app.set_min_share_starvation(starvation.clone()));
    }
}
