//! The engine that reads the maintained orders, and passes over whatever an offer cannot change.

use std::collections::BTreeSet;

use slotmap::SecondaryMap;

use super::Appetite;
use super::descent::Descent;
use super::engine::{Engine, Room, Shares};
use super::nodes::Node;
use super::starvation::{Assessment, Members};
use super::state::State;
use super::visit::{Choice, Counted};
use crate::model::{AppId, Millis, QueueId, Resources};
use crate::queue::{Awake, ChildWalk, Cursor, Everyone, Pair, Seat, Slot};

/// A leaf in which the last starvation check found nothing. Until the leaf changes or its alarm is
/// due, further checks would only renew these timestamps, so they are left out.
#[derive(Clone, Copy, Debug)]
struct Calm {
    app_at_share: Option<AppId>,
    is_at_min_share: bool,
    alarm: Option<Millis>,
}

#[derive(Clone, Copy, Debug)]
enum Watch {
    Calm(Calm),
    Restless,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Indexed {
    cursor: Cursor,
    /// One for each level of the tree.
    walks: Vec<ChildWalk>,
    watches: SecondaryMap<QueueId, Watch>,
    /// The leaves that the next starvation check must look at.
    restless: Vec<QueueId>,
    /// The calm leaves in which a timeout is running, by when it ends.
    alarms: BTreeSet<(Millis, QueueId)>,
    last_check: Millis,
    /// Reusable space.
    ticked: Vec<QueueId>,
    members: Vec<Slot>,
    tallied: Vec<u32>,
    assessment: Assessment,
}

impl Indexed {
    /// Makes up for the checks that a calm leaf was spared, and has it checked next time.
    fn rouse(&mut self, state: &mut State, leaf: QueueId) {
        match self.watches.insert(leaf, Watch::Restless) {
            Some(Watch::Restless) => return,
            Some(Watch::Calm(Calm { app_at_share, is_at_min_share, alarm })) => {
                if let Some(alarm) = alarm {
                    self.alarms.remove(&(alarm, leaf));
                }
                if let Some(seat) = app_at_share.and_then(|app| state.seat(app).ok()) {
                    let stamp = &mut state.tree.notes_mut(seat).last_at_fair_share;
                    *stamp = self.last_check.max(*stamp);
                }
                if is_at_min_share {
                    state.tree.set_last_at_min_share(leaf, self.last_check);
                }
            }
            None => {}
        }
        self.restless.push(leaf);
    }

    /// Returns whether the leaf stays restless.
    fn check(&mut self, state: &mut State, id: QueueId) -> bool {
        let Some(leaf) = state.tree.queues().get(id).and_then(|queue| queue.leaf()) else { return false };
        let walk = leaf.walk(&mut self.cursor, &Awake { only_min_share_starved: false });
        self.assessment.assess(state, id, Members::new(walk, &mut self.members), |slot| leaf.share_of(slot));
        self.assessment.clear_others(leaf.walk(&mut self.cursor, &Awake { only_min_share_starved: true }));
        let app_at_share = self.assessment.at_fair_share.map(|slot| leaf.app(slot).id);
        self.assessment.apply(state, id);
        let Assessment { is_calm, is_at_min_share, alarm, .. } = self.assessment;
        if is_calm {
            self.watches.insert(id, Watch::Calm(Calm { app_at_share, is_at_min_share, alarm }));
            self.alarms.extend(alarm.map(|alarm| (alarm, id)));
        }
        !is_calm
    }
}

/// The shares that the leaves keep.
pub(super) struct Stored;

impl Shares for Stored {
    fn share(&self, state: &State, seat: Seat) -> Resources {
        state.tree.leaf(seat.queue).share_of(seat.slot)
    }
}

impl Shares for Indexed {
    fn share(&self, state: &State, seat: Seat) -> Resources {
        Stored.share(state, seat)
    }
}

impl Engine for Indexed {
    fn fork(&self) -> Box<dyn Engine> {
        Box::new(self.clone())
    }

    fn is_exhaustive(&self) -> bool {
        false
    }

    fn refresh(&mut self, state: &mut State) {
        let is_watching = state.config.settings().preemption.is_some();
        state.tree.tick(&mut |leaf| self.ticked.extend(is_watching.then_some(leaf)));
        while let Some(leaf) = self.ticked.pop() {
            self.rouse(state, leaf);
        }
        while let Some(&(alarm, leaf)) = self.alarms.first().filter(|&&(alarm, _)| alarm <= state.now) {
            self.alarms.remove(&(alarm, leaf));
            if state.tree.queues().contains_key(leaf) {
                self.rouse(state, leaf);
            }
        }
        // Queues that come and go while nothing is checked must not pile up.
        if self.restless.len() > 2 * state.tree.queues().len() {
            self.restless.retain(|&leaf| state.tree.queues().contains_key(leaf));
        }
    }

    fn find_starved(&mut self, state: &mut State) {
        let mut restless = std::mem::take(&mut self.restless);
        restless.retain(|&leaf| self.check(state, leaf));
        (self.restless, self.last_check) = (restless, state.now);
    }

    fn is_at_rest(&self, state: &State) -> bool {
        !state.tree.has_changed() && (self.restless.is_empty() || !state.is_full_enough_to_preempt())
    }

    fn next_alarm(&self) -> Option<Millis> {
        self.alarms.first().map(|&(alarm, _)| alarm)
    }

    fn choose(
        &mut self,
        state: &State,
        node: &Node,
        available: &Resources,
        counted: &mut Vec<Counted>,
    ) -> Option<Choice> {
        if self.walks.len() < state.tree.depth() {
            self.walks.resize_with(state.tree.depth(), ChildWalk::default);
        }
        let mut descent =
            Descent { state, node, available, cursor: &mut self.cursor, tallied: &mut self.tallied, counted };
        descent.enter(state.tree.root(), &node.capacity, &mut self.walks)
    }

    fn appetite(&self, state: &State) -> Appetite {
        let need = state.tree[state.tree.root()].need();
        if !need.available.fits_in(Pair::of(&state.available())) {
            Appetite::Nothing
        } else if need.may_reserve || state.config.settings().locality_delay.is_some() {
            Appetite::AnyNode
        } else {
            Appetite::Room(Resources::new(need.size.0, need.size.1))
        }
    }

    fn apps_with_demand(&self, state: &State, leaf: QueueId) -> Vec<Slot> {
        state.tree.leaf(leaf).walk(&mut Cursor::default(), &Everyone).collect()
    }

    fn room(&self, state: &State, leaf: QueueId, available: &Resources) -> Room {
        let left = state.tree.lineage(leaf).map(|(_, queue)| &queue.maximum - &queue.usage);
        let headroom = left.reduce(|least, left| least.min(&left)).unwrap_or_default();
        Room { headroom, for_masters: state.tree[leaf].master_room(available) }
    }

    fn catch_up(&mut self, state: &mut State, leaf: QueueId) {
        if self.watches.contains_key(leaf) {
            self.rouse(state, leaf);
        }
    }
}
