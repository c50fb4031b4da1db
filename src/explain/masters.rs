//! The deadlock in which masters hold so much that no task fits beside them.

use ahash::AHashMap;

use super::obstacle::Obstacle;
use super::result::Reason;
use super::survey::nearness;
use crate::model::{QueueId, Resources};
use crate::scheduler::state::State;

#[derive(Debug, Default)]
pub(super) struct Masters {
    /// What they hold in each queue and beneath. A leaf's own figure goes wrong after a move.
    by_queue: Option<AHashMap<QueueId, Resources>>,
    /// For each size of container, whether they keep it off every node.
    on_nodes: AHashMap<Resources, Option<Obstacle>>,
}

impl Masters {
    /// Where the container would not fit even if every task ended: in the nearest such queue, or else on any node.
    pub(super) fn crowding_out(&mut self, state: &State, leaf: QueueId, size: &Resources) -> Option<Reason> {
        let in_queue = self.in_queue(state, leaf, size);
        let on_nodes = || self.on_nodes.entry(size.clone()).or_insert_with(|| on_nodes(state, size)).clone();
        in_queue.or_else(on_nodes).map(Reason::soft)
    }

    fn in_queue(&mut self, state: &State, leaf: QueueId, size: &Resources) -> Option<Obstacle> {
        let held = self.by_queue.get_or_insert_with(|| {
            let mut held: AHashMap<QueueId, Resources> = AHashMap::default();
            for (_, application) in state.ledger.apps.iter() {
                // A master that was killed holds nothing, though it counts until its attempt ends.
                let master = application.master_usage.unpack().min(&state.tree().app(application.location).usage);
                state
                    .tree()
                    .ancestors(application.location.queue)
                    .for_each(|(id, _)| *held.entry(id).or_default() += &master);
            }
            held
        });
        state.tree().ancestors(leaf).find_map(|(id, queue)| {
            let (held, most) = (held.get(&id)?, queue.maximum.min(state.tree().cluster()));
            let is_crowded = size.fits_in(&most) && !size.fits_in(&(&most - held));
            is_crowded.then(|| Obstacle::MastersFill { queue: queue.name.clone(), held: held.clone(), most })
        })
    }
}

/// It stops at the first node on which masters leave enough, which is usually the first of all.
fn on_nodes(state: &State, size: &Resources) -> Option<Obstacle> {
    let mut left = Vec::new();
    for node in state.ledger.nodes.in_name_order().filter(|node| size.fits_in(&node.capacity)) {
        let masters = state.ledger.containers_on(node).filter(|held| held.is_master);
        let room = masters.fold(node.capacity.clone(), |room, master| room.less(&master.size.unpack()));
        if size.fits_in(&room) {
            return None;
        }
        left.push(room);
    }
    let most_left = left.iter().max_by_key(|room| nearness(room, size))?.clone();
    Some(Obstacle::MastersFillNodes { nodes: left.len(), most_left, needed: size.clone() })
}
