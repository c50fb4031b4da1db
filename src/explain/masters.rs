//! The deadlock in which masters hold so much that no task fits beside them.

use ahash::AHashMap;

use super::obstacle::Obstacle;
use super::result::Reason;
use crate::model::{QueueId, Resources};
use crate::scheduler::state::State;

/// What masters hold in each queue and beneath. A leaf's own figure goes wrong after a move.
#[derive(Debug, Default)]
pub(super) struct Masters(Option<AHashMap<QueueId, Resources>>);

impl Masters {
    /// The nearest queue in which the container would not fit even if every task ended.
    pub(super) fn crowding_out(&mut self, state: &State, leaf: QueueId, size: &Resources) -> Option<Reason> {
        let held = self.0.get_or_insert_with(|| {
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
            is_crowded
                .then(|| Reason::soft(Obstacle::MastersFill { queue: queue.name.clone(), held: held.clone(), most }))
        })
    }
}
