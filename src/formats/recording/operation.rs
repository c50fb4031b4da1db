//! One line of a recording.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::explain::activities::Query;
use crate::model::{Attributes, Millis};
use crate::policy::AppPolicy;

/// The version of the format. A first line that names none is version 1.
pub(super) const VERSION: u32 = 1;

#[derive(Debug, Deserialize)]
pub(super) struct Line {
    /// Without it the clock stays where it is.
    pub(super) t: Option<Millis>,
    #[serde(flatten)]
    pub(super) operation: Operation,
}

/// `strict.rs` lists these and their keys again.
#[derive(Debug, Deserialize)]
#[serde(tag = "op", rename_all = "snake_case")]
pub(super) enum Operation {
    Configure(Configure),
    AddNode {
        node: String,
        rack: Option<String>,
        #[serde(flatten)]
        size: Size,
    },
    ResizeNode {
        node: String,
        #[serde(flatten)]
        size: Size,
    },
    RemoveNode {
        node: String,
    },
    Submit {
        app: u32,
        queue: Option<String>,
        user: Option<String>,
        am: Option<Size>,
        groups: Option<Vec<String>>,
        #[serde(default)]
        attributes: Attributes,
    },
    Ask(AskLine),
    Blacklist {
        app: u32,
        #[serde(default)]
        add: Vec<String>,
        #[serde(default)]
        remove: Vec<String>,
    },
    Release {
        app: u32,
        container: u32,
    },
    Move {
        app: u32,
        queue: String,
    },
    NewAttempt {
        app: u32,
    },
    Finish {
        app: u32,
    },
    Heartbeat {
        node: String,
    },
    Offer {
        app: u32,
        node: String,
    },
    Explain {
        app: u32,
    },
    RecordActivities {
        app: u32,
        max_time_ms: Option<Millis>,
    },
    Activities(ActivitiesLine),
    Update,
    Preempt,
    KillDue,
    RemoveEmptyQueues,
    Advance,
    Reload {
        allocations: String,
    },
    ServeReservation {
        node: String,
    },
    SetAttribute {
        app: u32,
        name: String,
        value: i64,
    },
    SetPolicy {
        queue: String,
        policy: AppPolicy,
    },
    NextDeadline,
    WantsHeartbeat {
        node: String,
    },
    NodesWantingHeartbeat {
        from: Option<String>,
        limit: Option<NonZeroUsize>,
    },
    Appetite,
    AppsWithDemand {
        queue: String,
    },
    GetApp {
        app: u32,
    },
    GetNode {
        node: String,
    },
    GetQueue {
        queue: String,
    },
    Batch {
        /// Each is parsed in its turn, so that a bad one fails alone.
        #[serde(rename = "ops")]
        _ops: Vec<IgnoredAny>,
    },
    Save {
        name: String,
    },
    Restore {
        name: String,
    },
    Discard {
        name: String,
    },
}

#[derive(Debug, Deserialize)]
pub(super) struct Configure {
    pub(super) version: Option<u32>,
    pub(super) allocations: Option<String>,
    #[serde(default)]
    pub(super) site: BTreeMap<String, String>,
    /// The text of `resource-profiles.json`.
    pub(super) profiles: Option<String>,
    #[serde(default)]
    pub(super) detail: bool,
    #[serde(default)]
    pub(super) strict: bool,
}

#[derive(Debug, Deserialize)]
pub(super) struct AskLine {
    pub(super) app: u32,
    pub(super) priority: i32,
    #[serde(default)]
    pub(super) allocation_id: i64,
    #[serde(flatten)]
    pub(super) size: Size,
    pub(super) count: u32,
    #[serde(default)]
    pub(super) nodes: Vec<String>,
    #[serde(default)]
    pub(super) racks: Vec<String>,
    #[serde(default)]
    pub(super) node_counts: BTreeMap<String, u32>,
    #[serde(default)]
    pub(super) rack_counts: BTreeMap<String, u32>,
    pub(super) relax_locality: Option<bool>,
}

/// Hadoop's default `maxTime`, both for a recording and for a summary.
pub(super) const ACTIVITIES_WINDOW: Millis = 3_000;

#[derive(Debug, Deserialize)]
pub(super) struct ActivitiesLine {
    pub(super) app: u32,
    #[serde(default)]
    priorities: Vec<i32>,
    #[serde(default)]
    allocation_ids: Vec<i64>,
    group_by: Option<GroupBy>,
    limit: Option<NonZeroUsize>,
    #[serde(default)]
    summarize: bool,
    max_time_ms: Option<Millis>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
enum GroupBy {
    Diagnostic,
}

impl From<ActivitiesLine> for Query {
    fn from(line: ActivitiesLine) -> Self {
        Self {
            priorities: line.priorities,
            allocation_ids: line.allocation_ids,
            summarize: line.summarize.then_some(line.max_time_ms.unwrap_or(ACTIVITIES_WINDOW)),
            group_by_diagnostic: line.group_by.is_some(),
            limit: line.limit.map(NonZeroUsize::get),
        }
    }
}

/// `memory` and `vcores` may be left out only where a profile gives them.
#[derive(Debug, Deserialize)]
pub(super) struct Size {
    pub(super) memory: Option<i64>,
    pub(super) vcores: Option<i64>,
    #[serde(default)]
    pub(super) resources: BTreeMap<String, i64>,
    pub(super) profile: Option<String>,
}
