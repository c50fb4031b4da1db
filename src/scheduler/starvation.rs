//! The starvation check of one leaf. An engine supplies the members in order, as many as are read.

use super::state::State;
use crate::model::{Millis, QueueId, Resources};
use crate::queue::{Seat, Slot};

/// A leaf's members that are due a check, fetched as they are needed and readable twice.
pub(crate) struct Members<'a, I> {
    ahead: std::iter::Fuse<I>,
    fetched: &'a mut Vec<Slot>,
}

impl<'a, I: Iterator<Item = Slot>> Members<'a, I> {
    pub(crate) fn new(in_order: I, space: &'a mut Vec<Slot>) -> Self {
        space.clear();
        Self { ahead: in_order.fuse(), fetched: space }
    }

    /// Places must be asked for without gaps.
    fn get(&mut self, place: usize) -> Option<Slot> {
        if place == self.fetched.len() {
            self.fetched.extend(self.ahead.next());
        }
        self.fetched.get(place).copied()
    }
}

/// What a check found. Its space is reused.
#[derive(Clone, Debug, Default)]
pub(crate) struct Assessment {
    /// The first members in order, each with its new fair-share starvation.
    fair_share: Vec<(Slot, Resources)>,
    /// The first members in order, each with its part of the leaf's shortfall.
    min_share: Vec<(Slot, Resources)>,
    /// The members whose part is now nothing.
    cleared: Vec<Slot>,
    /// The member that ended the walk by having its share.
    pub(super) at_fair_share: Option<Slot>,
    pub(super) is_at_min_share: bool,
    /// Whether nobody is starved yet.
    pub(super) is_calm: bool,
    /// When the first timeout that is running ends.
    pub(super) alarm: Option<Millis>,
}

impl Assessment {
    pub(crate) fn assess(
        &mut self,
        state: &State,
        id: QueueId,
        mut members: Members<'_, impl Iterator<Item = Slot>>,
        share_of: impl Fn(Slot) -> Resources,
    ) {
        self.fair_share.clear();
        self.min_share.clear();
        (self.at_fair_share, self.is_calm, self.alarm) = (None, true, None);
        self.assess_fair_share(state, id, &mut members, share_of);
        self.assess_min_share(state, id, &mut members);
    }

    /// As in Hadoop, the walk ends at the first member that is not starved.
    fn assess_fair_share(
        &mut self,
        state: &State,
        id: QueueId,
        members: &mut Members<'_, impl Iterator<Item = Slot>>,
        share_of: impl Fn(Slot) -> Resources,
    ) {
        let (queue, leaf) = (&state.tree[id], state.tree.leaf(id));
        let (threshold, timeout) = (f64::from(queue.limits.fair_share_threshold), queue.limits.fair_share_timeout);
        while let Some(slot) = members.get(self.fair_share.len()) {
            let app = leaf.app(slot);
            let target = share_of(slot).map(|share| (share as f64 * threshold) as i64).min(app.demand());
            let is_below = queue.order().is_below(&app.usage, &target);

            self.at_fair_share = (!is_below).then_some(slot);
            let is_starved = is_below && self.has_elapsed(timeout, app.notes.last_at_fair_share, state.now);
            let starvation = if is_starved { target.less(&app.usage) } else { Resources::ZERO };
            let ends_walk = starvation.is_zero();
            self.fair_share.push((slot, starvation));
            if ends_walk {
                return;
            }
        }
    }

    fn assess_min_share(&mut self, state: &State, id: QueueId, members: &mut Members<'_, impl Iterator<Item = Slot>>) {
        let (queue, leaf) = (&state.tree[id], state.tree.leaf(id));
        let shortfall = queue.limits.minimum.min(&queue.demand).less(&queue.usage);
        let timeout = queue.limits.min_share_timeout;
        self.is_at_min_share = shortfall.is_zero();
        let is_starved = !self.is_at_min_share && self.has_elapsed(timeout, queue.last_at_min_share, state.now);
        let shortfall = if is_starved { shortfall } else { Resources::ZERO };
        let mut left = shortfall.less(&self.fair_share.iter().map(|(_, starvation)| starvation).sum());
        while !left.is_zero()
            && let Some(slot) = members.get(self.min_share.len())
        {
            let app = leaf.app(slot);
            let for_fair_share = self.fair_share.get(self.min_share.len()).map(|(_, starvation)| starvation);
            let mut part =
                (app.demand() - &app.usage).less(for_fair_share.unwrap_or(&app.notes.rare().fair_share_starvation));
            if queue.order().compare(&part, &left).is_gt() {
                // Hadoop's slip: the member gets what exceeds the shortfall, not the shortfall.
                part = part.less(&std::mem::take(&mut left));
            } else {
                left = left.less(&part);
            }
            self.min_share.push((slot, part));
        }
    }

    /// Whether somebody who has gone short since `since` is starved by now. If not, it sets the alarm.
    fn has_elapsed(&mut self, timeout: Option<Millis>, since: Millis, now: Millis) -> bool {
        let Some(end) = timeout.map(|timeout| since.saturating_add(timeout)) else { return false };
        self.is_calm &= now < end;
        self.alarm = Some(self.alarm.map_or(end, |alarm| alarm.min(end)));
        now >= end
    }

    /// Clears the part of every member that the shortfall did not reach. `members` must include
    /// all that have one.
    pub(crate) fn clear_others(&mut self, members: impl Iterator<Item = Slot>) {
        self.min_share.sort_unstable_by_key(|&(slot, _)| slot);
        self.cleared.clear();
        self.cleared
            .extend(members.filter(|slot| self.min_share.binary_search_by_key(slot, |&(slot, _)| slot).is_err()));
    }

    pub(crate) fn apply(&self, state: &mut State, queue: QueueId) {
        if let Some(slot) = self.at_fair_share {
            state.tree.notes_mut(Seat { queue, slot }).last_at_fair_share = state.now;
        }
        if self.is_at_min_share {
            state.tree.set_last_at_min_share(queue, state.now);
        }
        for (slot, starvation) in &self.fair_share {
            let seat = Seat { queue, slot: *slot };
            let notes = state.tree.notes_mut(seat);
            if notes.rare().fair_share_starvation != *starvation {
                notes.rare_mut().fair_share_starvation = starvation.clone();
            }
            if !starvation.is_zero() {
                state.queue_as_starved(seat);
            }
        }
        for (slot, part) in &self.min_share {
            set_min_share_starvation(state, Seat { queue, slot: *slot }, part);
            state.queue_as_starved(Seat { queue, slot: *slot });
        }
        for &slot in &self.cleared {
            set_min_share_starvation(state, Seat { queue, slot }, &Resources::ZERO);
        }
    }
}

fn set_min_share_starvation(state: &mut State, seat: Seat, part: &Resources) {
    if state.tree.app(seat).min_share_starvation() != part {
        state.tree.change(seat, |app| app.set_min_share_starvation(part.clone()));
    }
}

impl State {
    /// By how much an application is starved: of its fair share, and of its queue's minimum.
    pub(crate) fn starvation(&self, seat: Seat) -> [&Resources; 2] {
        let app = self.tree.app(seat);
        [&app.notes.rare().fair_share_starvation, app.min_share_starvation()]
    }

    /// Whether preemption is on and the cluster is past its threshold, in Hadoop's `f32`.
    pub(crate) fn is_full_enough_to_preempt(&self) -> bool {
        self.config.settings().preemption.as_ref().is_some_and(|preemption| {
            let (usage, cluster) = (&self.tree[self.tree.root()].usage, self.tree.cluster());
            let parts =
                [Resources::MEMORY, Resources::VCORES].map(|index| usage.get(index) as f32 / cluster.get(index) as f32);
            // Java's `max` is NaN if either side is.
            !parts.iter().any(|part| part.is_nan()) && parts.iter().any(|&part| part > preemption.utilization_threshold)
        })
    }
}
