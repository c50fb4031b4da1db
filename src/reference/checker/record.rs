//! A call on a scheduler and what came of it, as data.

use crate::config::Allocations;
use crate::model::{AppId, AppSpec, Ask, ContainerId, Error, Event, Millis, NodeId, NodeSpec, Resources};

/// A call that can change a scheduler, named after the method of [`FairScheduler`](crate::FairScheduler).
///
/// `set_policy` is not among them: it passes code, and changes only the order.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Call {
    /// A node joins. The reply is [`Reply::Node`].
    AddNode(NodeSpec),
    /// A node changes size.
    ResizeNode {
        /// Which node.
        node: NodeId,
        /// Its new size.
        capacity: Resources,
    },
    /// A node leaves.
    RemoveNode(NodeId),
    /// A node reports in.
    Heartbeat(NodeId),
    /// A node is offered to one application.
    Offer {
        /// Which node.
        node: NodeId,
        /// To whom.
        app: AppId,
    },
    /// An application is submitted. The reply is [`Reply::App`].
    Submit(AppSpec),
    /// An application sets a request. The reply is [`Reply::Size`].
    Ask {
        /// Who asks.
        app: AppId,
        /// For what.
        ask: Ask,
    },
    /// An application changes its blacklist.
    Blacklist {
        /// Whose list.
        app: AppId,
        /// The hosts and racks to add.
        add: Vec<String>,
        /// Those to remove afterwards.
        remove: Vec<String>,
    },
    /// A container ends.
    Release(ContainerId),
    /// An application moves.
    MoveApp {
        /// Which application.
        app: AppId,
        /// The leaf, with or without `root.` in front.
        queue: String,
    },
    /// An application's attempt fails and the next begins.
    NewAttempt(AppId),
    /// An application ends.
    Finish(AppId),
    /// These allocations replace those in force.
    Reload(Box<Allocations>),
    /// All the timed work up to the time of the call.
    AdvanceTo,
    /// One tick.
    Update,
    /// Victims are chosen.
    Preempt,
    /// The marked containers whose time has come are killed.
    KillDue,
    /// Empty queues that are not declared are removed.
    RemoveEmptyQueues,
    /// A node's reservation is met or dropped, if it can be.
    ServeReservation(NodeId),
    /// An application gets a value for a policy to read.
    SetAttribute {
        /// Which application.
        app: AppId,
        /// The attribute's name.
        name: String,
        /// Its value.
        value: i64,
    },
}

/// What the caller learns from an accepted [`Call`], beside its events.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reply {
    /// Nothing.
    Done,
    /// The handle of a node that joined.
    Node(NodeId),
    /// What became of a submission.
    App {
        /// Its handle.
        app: AppId,
        /// The full name of the leaf that it was placed in.
        queue: String,
    },
    /// The size of an ask after rounding.
    Size(Resources),
}

/// One call, and all that came of it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Record {
    /// The time passed with the call.
    pub time: Millis,
    /// The call.
    pub call: Call,
    /// Its reply, or why it was refused.
    pub result: Result<Reply, Error>,
    /// The events of this call alone, oldest first.
    pub events: Vec<Event>,
}

impl Record {
    /// The record of a call that you made yourself. [`Call::make`] makes a call and records it.
    pub fn new(time: Millis, call: Call, result: Result<Reply, Error>, events: Vec<Event>) -> Self {
        Self { time, call, result, events }
    }
}
