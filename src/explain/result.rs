//! What an explanation consists of.

use std::sync::Arc;

use serde::Serialize;
use serde::ser::{SerializeStruct, Serializer};

use super::change::Change;
use super::element::Element;
use super::obstacle::Obstacle;
use super::words::ResourceNames;
use crate::model::{Millis, NodeId, Resources};
use crate::scheduler::cause::Cause;

/// Why one application waits, at one moment. `Display` gives it as text of several lines.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    /// The name that it was submitted with.
    pub name: String,
    /// The sequence number of its id.
    pub number: u32,
    /// Who submitted it.
    pub user: String,
    /// The full name of its leaf.
    pub queue: String,
    /// The scheduler's time.
    pub time_ms: Millis,
    /// Whether the running-application limits let it run.
    #[serde(rename = "runnable")]
    pub is_runnable: bool,
    /// Whether its next container is its master.
    pub awaits_master: bool,
    /// What it holds.
    pub usage: Resources,
    /// Its share at the last tick.
    pub fair_share: Resources,
    /// Its place in its leaf, then that of each queue above it among its siblings. If it is not
    /// runnable, only its place among those that the same limit holds. Empty if it is in no line.
    pub line: Vec<Place>,
    /// Why it is not runnable. Each of its requests has these reasons too.
    pub admission: Vec<Reason>,
    /// Its outstanding requests, in the order in which they are tried.
    pub requests: Vec<RequestExplanation>,
    /// What came of trying changes, if they [were tried](crate::FairScheduler::try_changes).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tried: Option<TriedChanges>,
    /// The name of each component of a size.
    #[serde(rename = "resources")]
    pub(crate) names: ResourceNames,
}

impl Explanation {
    /// The reasons of the first request that no hard limit blocks, else of the first of all.
    pub fn main_reasons(&self) -> &[Reason] {
        let request = self.requests.iter().find(|request| !request.is_blocked()).or(self.requests.first());
        request.map_or(&self.admission, |request| &request.reasons)
    }

    /// The first of the [`main_reasons`](Self::main_reasons). `None` if it waits for nothing.
    pub fn main_reason(&self) -> Option<&Reason> {
        self.main_reasons().first()
    }

    pub(super) fn reasons_mut(&mut self) -> impl Iterator<Item = &mut Reason> {
        self.requests.iter_mut().flat_map(|request| &mut request.reasons).chain(&mut self.admission)
    }
}

/// What came of trying changes for one application, on copies of the scheduler in which nothing ends or arrives.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TriedChanges {
    /// The changes that together got it most. Each is needed. Empty if none got it more than it gets anyway.
    pub changes: Vec<Change>,
    /// The changes that were tried, if they got it nothing more.
    pub in_vain: Vec<Change>,
    /// How many containers it asks for. Until it has its master, that is 1.
    pub wanted: u64,
    /// What was granted with no change.
    pub before: Grants,
    /// What was granted with `changes` or, if there are none, with those tried `in_vain`.
    pub after: Grants,
    /// What then holds the rest, if it did not get all.
    pub then: Option<Reason>,
    /// Remedies that could not be tried, in words.
    pub untried: Vec<String>,
}

/// The containers that ticks and heartbeats granted, until the application had all or nothing more was granted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Grants {
    /// Those for the application.
    pub containers: u64,
    /// How many heartbeats of each node it took until the last of them.
    pub heartbeats: u32,
    /// Those for other applications.
    pub for_others: u64,
}

/// A place in one queue's line. Those who ask for nothing do not count. For an application that a hard limit
/// holds, the line has those that the same limit holds, and for any other those that none does.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Place {
    /// The queue whose members are in this line.
    pub queue: String,
    /// How many go first.
    pub ahead: usize,
    /// How many are in line, this one included.
    pub of: usize,
    /// The user, if the line is for a user's limit. `queue` is then the root.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub user: Option<String>,
}

/// Why one request waits.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RequestExplanation {
    /// Smaller numbers are served first.
    pub priority: i32,
    /// Keeps requests of one priority apart.
    pub allocation_id: i64,
    /// The size of each container.
    pub size: Resources,
    /// How many are still wanted.
    pub count: u32,
    /// Whether it is for the application's master.
    #[serde(rename = "master")]
    pub is_master: bool,
    /// All that binds now, the main reason first. There is at least one.
    pub reasons: Vec<Reason>,
    /// Every node of the cluster, by what stands between it and this request.
    pub nodes: Vec<NodeGroup>,
}

impl RequestExplanation {
    /// Whether a hard limit binds, so that no heartbeat or offer can serve it.
    pub fn is_blocked(&self) -> bool {
        self.reasons.iter().any(|reason| reason.is_hard)
    }
}

macro_rules! verdicts {
    ($($(#[$doc:meta])* $name:ident, $cause:ident, $label:literal;)*) => {
        /// What stands between one request and one node, leaving aside the limits of its queues and user.
        /// Where several things do, the verdict is the last of them in this list.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
        #[serde(rename_all = "snake_case")]
        #[non_exhaustive]
        pub enum NodeVerdict {
            $($(#[$doc])* $name,)*
        }

        impl NodeVerdict {
            /// A few words for people.
            pub fn label(self) -> &'static str {
                match self { $(Self::$name => $label,)* }
            }

            /// Why a heartbeat of such a node gave the request nothing.
            pub(super) fn cause(self) -> Cause {
                match self { $(Self::$name => Cause::$cause,)* }
            }
        }
    };
}

verdicts! {
    /// Nothing. Unless a hard limit binds, an offer of this node grants a container.
    Open, OthersAhead, "with room";
    /// An earlier request of the application takes the offer, whether or not that one fits.
    EarlierRequest, EarlierRequest, "offered to an earlier request first";
    /// The request is holding out for a nearer node.
    DelayScheduling, DelayScheduling, "passed up for a nearer one";
    /// The node lacks the room just now.
    Full, NodesFull, "without room";
    /// The node is reserved for another request.
    Reserved, NodesReserved, "reserved for another request";
    /// The node is reserved for this request.
    OwnReservation, OwnReservation, "reserved for this request";
    /// The application has blacklisted the node or its rack.
    Blacklist, Blacklist, "blacklisted";
    /// The request is strict, and does not name the node.
    StrictLocality, StrictLocality, "not named by the strict request";
    /// The container is larger than the whole node.
    TooSmall, NodeTooSmall, "too small";
}

/// The nodes that give one request the same answer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct NodeGroup {
    /// The answer.
    pub verdict: NodeVerdict,
    /// How many give it.
    pub count: usize,
    /// How many of them have the room.
    pub with_room: usize,
    /// What is free on the one that would hold most of a container.
    pub most_free: Resources,
    /// The first few names.
    pub examples: Vec<String>,
    /// All of them, by name. They are not serialised.
    #[serde(skip)]
    pub nodes: Arc<[NodeId]>,
}

/// One thing that binds a request, and what would lift it. `Display` gives the obstacle's sentence.
///
/// It is serialised as `code`, `queue`, `user`, `hard`, `message`, `remedy`, `figures`, `change` and `element`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Reason {
    /// What it is, with its numbers.
    pub obstacle: Obstacle,
    /// Whether it bars the request from every node, even an empty one.
    pub is_hard: bool,
    /// The change to the allocations that lifts it, if they set it.
    pub change: Option<Change>,
    pub(super) remedy: Remedy,
    pub(super) names: ResourceNames,
}

/// What a reason offers.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Remedy {
    /// Its change, or else what lifts its obstacle.
    OfChange,
    /// Nothing, since lifting it would not help.
    Withdrawn,
    /// Edits that were seen to help.
    #[cfg(feature = "cli")]
    Advised(Box<str>),
}

impl Reason {
    pub(super) fn hard(obstacle: Obstacle) -> Self {
        Self { is_hard: true, ..Self::soft(obstacle) }
    }

    pub(super) fn soft(obstacle: Obstacle) -> Self {
        Self { obstacle, is_hard: false, change: None, remedy: Remedy::OfChange, names: ResourceNames::default() }
    }

    pub(super) fn lifted_by(self, change: Option<Change>) -> Self {
        Self { change, ..self }
    }

    /// For a reason that no change is known to lift to any effect.
    pub(super) fn withdraw_change(&mut self) {
        (self.change, self.remedy) = (None, Remedy::Withdrawn);
    }

    #[cfg(feature = "cli")]
    pub(super) fn advise(&mut self, change: Option<Change>, remedy: String) {
        (self.change, self.remedy) = (change, Remedy::Advised(remedy.into()));
    }

    /// Its kind.
    pub fn cause(&self) -> Cause {
        self.obstacle.cause()
    }

    /// The [code](Cause::code) of its kind.
    pub fn code(&self) -> &'static str {
        self.cause().code()
    }

    /// The full name of the queue that sets it, if one does.
    pub fn queue(&self) -> Option<&str> {
        match &self.obstacle {
            Obstacle::QueueMaxApps { queue, .. }
            | Obstacle::QueueMaxResources { queue, .. }
            | Obstacle::AmShare { queue, .. }
            | Obstacle::MastersFill { queue, .. }
            | Obstacle::MinimumsFill { queue, .. }
            | Obstacle::OthersAhead { queue, .. }
            | Obstacle::PreemptionNoTimeout { queue, .. }
            | Obstacle::PreemptionFutile { queue, .. }
            | Obstacle::PreemptionTarget { queue, .. }
            | Obstacle::PreemptionTimeout { queue, .. } => Some(queue),
            _ => None,
        }
    }

    /// The user whose limit it is, if it is one.
    pub fn user(&self) -> Option<&str> {
        match &self.obstacle {
            Obstacle::UserMaxApps { user, .. } => Some(user),
            _ => None,
        }
    }

    /// What sets it in the allocation file, if that does.
    pub fn element(&self) -> Option<&Element> {
        self.obstacle.element()
    }

    /// What would lift it, in words: the [`change`](Self::change), or something outside the allocations.
    /// `None` also where lifting it would not help, as for a limit that binds only while the cluster is full.
    pub fn remedy(&self) -> Option<String> {
        match &self.remedy {
            Remedy::OfChange => {}
            Remedy::Withdrawn => return None,
            #[cfg(feature = "cli")]
            Remedy::Advised(remedy) => return Some(remedy.to_string()),
        }
        let Some(change) = &self.change else { return self.obstacle.other_remedy(&self.names) };
        Some(match self.element().filter(|element| element.is_shared(self.queue())) {
            Some(element) => format!("{change}, or change {} likewise", element.title()),
            None => change.to_string(),
        })
    }
}

impl Serialize for Reason {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Reason", 9)?;
        fields.serialize_field("code", self.code())?;
        fields.serialize_field("queue", &self.queue())?;
        fields.serialize_field("user", &self.user())?;
        fields.serialize_field("hard", &self.is_hard)?;
        fields.serialize_field("message", &self.to_string())?;
        fields.serialize_field("remedy", &self.remedy())?;
        fields.serialize_field("figures", &self.obstacle)?;
        fields.serialize_field("change", &self.change)?;
        fields.serialize_field("element", &self.element())?;
        fields.end()
    }
}
