//! One offer on its way down the maintained orders.

use std::cell::RefCell;

use super::engine::Room;
use super::indexed::Stored;
use super::nodes::Node;
use super::state::State;
use super::visit::{Choice, Counted, Visit};
use crate::model::{QueueId, Resources};
use crate::queue::{ChildWalk, Cursor, FSLeafQueue, Kind, Offer, Pair, Seat, Sieve, Tallying, Terms};

pub(super) struct Descent<'a> {
    pub(super) state: &'a State,
    pub(super) node: &'a Node,
    pub(super) available: &'a Resources,
    pub(super) cursor: &'a mut Cursor,
    /// Reusable space for the classes of one leaf.
    pub(super) tallied: &'a mut Vec<u32>,
    pub(super) counted: &'a mut Vec<Counted>,
}

impl Descent<'_> {
    /// `above` is the largest container that the node and the queues above allow. It serves as the
    /// visit's headroom, which changes no verdict.
    pub(super) fn enter(&mut self, id: QueueId, above: &Resources, walks: &mut [ChildWalk]) -> Option<Choice> {
        let (state, node) = (self.state, self.node);
        let (queue, delay) = (&state.tree[id], state.config.settings().locality_delay);
        let room = Room {
            headroom: above.min(&(&queue.maximum - &queue.usage)),
            for_masters: if queue.awaits_masters() { queue.master_room(self.available) } else { None },
        };
        let offer = Offer {
            free: &node.free,
            ceiling: &room.headroom,
            available: Pair::of(self.available),
            master_room: room.for_masters.as_ref(),
            counts_visits: delay.is_some(),
        };
        match (&queue.kind, delay) {
            (Kind::Leaf(leaf), None) => self.visit_members(id, leaf, &room, &offer),
            (Kind::Leaf(leaf), Some(delay)) => {
                self.visit_with_tally(id, leaf, &room, &offer, Terms { delay, nodes: state.nodes.all.len() })
            }
            (Kind::Parent(parent), _) => {
                let (walk, deeper) = walks.split_first_mut()?;
                parent.find(state.tree.queues(), walk, &offer, |child| self.enter(child, &room.headroom, deeper))
            }
        }
    }

    #[inline]
    fn visit_members(&mut self, queue: QueueId, leaf: &FSLeafQueue, room: &Room, sieve: &impl Sieve) -> Option<Choice> {
        let (state, node) = (self.state, self.node);
        leaf.walk(self.cursor, sieve).find_map(|slot| {
            Visit { shares: &Stored, state, node, room, seat: Seat { queue, slot }, app: leaf.app(slot) }
                .verdict(self.counted)
        })
    }

    /// Classes that would only count the offer are left out at first. If nobody takes the node, each
    /// counts it whole. If somebody does, only the members ahead of that one count it, so the walk is
    /// made again with them in.
    #[inline(never)]
    fn visit_with_tally(
        &mut self,
        queue: QueueId,
        leaf: &FSLeafQueue,
        room: &Room,
        offer: &Offer<'_>,
        terms: Terms,
    ) -> Option<Choice> {
        let (mut classes, counted_before) = (std::mem::take(self.tallied), self.counted.len());
        let mut choice =
            self.visit_members(queue, leaf, room, &Tallying { offer, classes: RefCell::new(&mut classes) });
        if choice.is_none() {
            self.counted.extend(classes.iter().map(|&class| Counted::Class { leaf: queue, class, terms }));
        } else if !classes.is_empty() {
            self.counted.truncate(counted_before);
            choice = self.visit_members(queue, leaf, room, offer);
        }
        classes.clear();
        *self.tallied = classes;
        choice
    }
}
