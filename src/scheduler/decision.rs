//! What comes of offering a node, as data. A visit produces it and `State` applies it.

use crate::model::{Locality, QueueId, RequestKey, Resources};
use crate::queue::{AppLocation, DelayRule, DelayState};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Action {
    Grant,
    Reserve,
}

/// One request of one application gets a container on the node, or reserves the node.
#[derive(Clone, Debug)]
pub(crate) struct Decision {
    pub(crate) action: Action,
    pub(crate) location: AppLocation,
    pub(crate) request: RequestKey,
    pub(crate) locality: Locality,
    /// That of the entry that matched the node.
    pub(crate) size: Resources,
    /// Hadoop tests the queues' maxima against the size of the `*` entry, and may then grant that of a
    /// named entry or of a reservation. This says whether the two are equal.
    pub(crate) is_size_checked: bool,
}

/// An offer that delay scheduling counts, whether or not anything was granted.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Opportunity {
    /// For one request, with the state that follows.
    OfRequest { location: AppLocation, key: RequestKey, after: DelayState },
    /// For every member of a class. It is listed after those of any of the members.
    OfClass { leaf: QueueId, class: u32, rule: DelayRule },
}
