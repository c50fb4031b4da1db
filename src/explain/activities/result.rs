//! What an activity consists of.

use crate::model::{Millis, RequestKey};
use crate::scheduler::cause::Cause;

/// How an attempt to allocate ended. Hadoop spells these in capitals, as `Display` does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum ActivityState {
    /// A container was granted.
    Allocated,
    /// The node was reserved.
    Reserved,
    /// The node stays reserved.
    ReReserved,
    /// A limit of the application's queue or user barred it.
    Rejected,
    /// The node did not suit, or went to another.
    Skipped,
}

impl std::fmt::Display for ActivityState {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.pad(match self {
            Self::Allocated => "ALLOCATED",
            Self::Reserved => "RESERVED",
            Self::ReReserved => "RE_RESERVED",
            Self::Rejected => "REJECTED",
            Self::Skipped => "SKIPPED",
        })
    }
}

/// A state with its reason.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Outcome {
    /// How it ended.
    pub state: ActivityState,
    /// Why no container was granted, if one was wanted.
    pub cause: Option<Cause>,
    /// The same in words, after the cause's code and a colon.
    pub diagnostic: Option<String>,
}

/// One heartbeat or direct offer as one application saw it, or a summary of several.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Activity {
    /// When it took place. For a summary, the latest.
    pub time: Millis,
    /// The node's name. `None` for a summary.
    pub node: Option<String>,
    /// The full name of the application's leaf at the time.
    pub queue: String,
    /// That of the request that came furthest.
    pub outcome: Outcome,
    /// The requests that were outstanding, by key.
    pub requests: Vec<RequestActivity>,
}

/// What came of one request.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RequestActivity {
    /// Which request.
    pub key: RequestKey,
    /// Its latest outcome.
    pub outcome: Outcome,
    /// The outcome on each node or, when grouped, the nodes of each outcome.
    pub nodes: Vec<NodeActivity>,
}

/// One outcome, and where it came about.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NodeActivity {
    /// The outcome.
    pub outcome: Outcome,
    /// The nodes' names, in order. Unless grouped there is one.
    pub names: Vec<String>,
}
