//! The hosts and racks that an application refuses.

use ahash::AHashSet;

use super::requests::PlaceId;

/// Hadoop keeps one list for placing the master, and another for the tasks.
#[derive(Clone, Debug, Default)]
pub(crate) struct Blacklists {
    pub(crate) for_master: AHashSet<PlaceId>,
    pub(crate) for_tasks: AHashSet<PlaceId>,
    /// The number of the heartbeat that granted the master. Hadoop goes on using the master's list
    /// until that heartbeat ends.
    pub(crate) master_heartbeat: Option<u64>,
}
