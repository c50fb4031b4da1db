//! What an operation would do, found on a copy of the scheduler.

use yarn_fair::scheduler::NodeView;
use yarn_fair::{Event, FairScheduler};

pub fn events_of_heartbeat(yarn: &FairScheduler, node: NodeView<'_>) -> Vec<Event> {
    let mut fork = yarn.clone();
    let _ = fork.heartbeat(yarn.now(), node.id());
    fork.drain_events().collect()
}
