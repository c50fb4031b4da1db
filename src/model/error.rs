//! Why a call was refused.

use super::{MAX_TIME, Millis, Resources};

/// A refused call. It changed nothing, with the one exception noted at [`Error::Rejected`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The handle is of an application that has finished.
    #[error("no such application: it has finished, or was never submitted")]
    UnknownApp,
    /// The handle is of a node that has left.
    #[error("no such node: it has left, or never joined")]
    UnknownNode,
    /// The handle is of a container that has ended.
    #[error("no such container: it has ended, or was never granted")]
    UnknownContainer,
    /// No queue has this name.
    #[error("there is no queue {0:?}")]
    UnknownQueue(String),
    /// No resource profile has this name.
    #[error("there is no resource profile {0:?}")]
    UnknownProfile(String),
    /// A live node has this name.
    #[error("a node named {0:?} is in the cluster already: remove it first, or use another name")]
    DuplicateNode(String),
    /// A live application has this number.
    #[error("application number {0} is in use: choose another")]
    DuplicateApp(u32),
    /// An application's weight, given here as text, is not a positive number.
    #[error("{0} cannot be the weight of an application: give a finite number above 0")]
    InvalidWeight(String),
    /// A lone leaf under drf does not know what dominant shares are parts of.
    #[error("drf cannot order a leaf without the size of the cluster: call set_cluster first")]
    NoClusterSize,
    /// A node or rack name is empty or `*`.
    #[error("{0:?} cannot name a node or rack: use a name that is neither empty nor \"*\"")]
    InvalidPlace(String),
    /// The time is before that of an earlier call, or after [`MAX_TIME`].
    #[error("time {given} ms is out of order: give one from {earliest} to {MAX_TIME}")]
    #[non_exhaustive]
    InvalidTime {
        /// The time passed.
        given: Millis,
        /// The time of the latest call.
        earliest: Millis,
    },
    /// An amount is negative, too large, or of a resource that the settings do not declare.
    #[error("invalid resources ({0}): use declared resource types, each from 0 to {max}", max = Resources::MAX_AMOUNT)]
    InvalidResources(Box<Resources>),
    /// More was to be released than the application holds.
    #[error("the application holds less than the {0} to be released")]
    NotHeld(Box<Resources>),
    /// The cluster would have more of a resource than shares can be worked out exactly for.
    #[error("the cluster would have more than 2^52 of a resource: use a larger unit")]
    ClusterTooLarge,
    /// Hadoop would turn this submission or ask away. As in Hadoop, a queue that was created for
    /// a rejected submission stays until empty queues are removed.
    #[error("rejected: {0}")]
    Rejected(Box<Rejection>),
    /// Hadoop would refuse this move.
    #[error("move refused: {0}")]
    MoveRefused(Box<MoveRefusal>),
    /// A configuration is not valid.
    #[error("invalid configuration: {0}")]
    InvalidConfig(String),
}

impl Error {
    /// A stable name for programs, such as `unknown_app`. A rejection or a refused move gives that of its reason.
    pub fn code(&self) -> &'static str {
        match self {
            Self::UnknownApp => "unknown_app",
            Self::UnknownNode => "unknown_node",
            Self::UnknownContainer => "unknown_container",
            Self::UnknownQueue(_) => "unknown_queue",
            Self::UnknownProfile(_) => "unknown_profile",
            Self::DuplicateNode(_) => "duplicate_node",
            Self::DuplicateApp(_) => "duplicate_app",
            Self::InvalidWeight(_) => "invalid_weight",
            Self::NoClusterSize => "no_cluster_size",
            Self::InvalidPlace(_) => "invalid_place",
            Self::InvalidTime { .. } => "invalid_time",
            Self::InvalidResources(_) => "invalid_resources",
            Self::NotHeld(_) => "not_held",
            Self::ClusterTooLarge => "cluster_too_large",
            Self::Rejected(rejection) => rejection.code(),
            Self::MoveRefused(refusal) => refusal.code(),
            Self::InvalidConfig(_) => "invalid_config",
        }
    }
}

/// Why a submission or an ask was turned away.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Rejection {
    /// No placement rule gave a queue, or the `reject` rule was reached.
    #[error("no placement rule gives it a queue")]
    NotPlaced,
    /// A rule needs a group of a user who has none.
    #[error("a placement rule needs a group of {user:?}, who has none")]
    #[non_exhaustive]
    NoGroup {
        /// Who submitted.
        user: String,
    },
    /// The queue name has an empty or padded part, or too many parts.
    #[error("{queue:?} is not a legal queue name")]
    #[non_exhaustive]
    IllegalQueueName {
        /// The name as given.
        queue: String,
    },
    /// The queue is a parent, lies under a leaf, or has a policy that its parent forbids.
    #[error("{queue:?} is not a leaf queue, and cannot be created as one")]
    #[non_exhaustive]
    NotALeaf {
        /// The full name.
        queue: String,
    },
    /// No ACL of the queue or its ancestors admits the user.
    #[error("no ACL lets {user:?} submit to {queue:?}")]
    #[non_exhaustive]
    AccessDenied {
        /// Who submitted.
        user: String,
        /// The full name.
        queue: String,
    },
    /// The master is larger than any container may be.
    #[error("the master needs {size}, and the largest container is {largest}")]
    #[non_exhaustive]
    MasterTooLarge {
        /// What was asked for.
        size: Resources,
        /// The most that is allowed.
        largest: Resources,
    },
    /// The queue's maximum is zero for a resource that the container needs.
    #[error("the maximum of {queue:?} is zero for a resource in {size}")]
    #[non_exhaustive]
    ZeroMaximum {
        /// The full name.
        queue: String,
        /// What was asked for.
        size: Resources,
    },
    /// After rounding, the container would hold nothing at all.
    #[error("the container would hold nothing")]
    EmptyContainer,
}

impl Rejection {
    /// A stable name for programs, such as `access_denied`.
    pub fn code(&self) -> &'static str {
        match self {
            Self::NotPlaced => "not_placed",
            Self::NoGroup { .. } => "no_group",
            Self::IllegalQueueName { .. } => "illegal_queue_name",
            Self::NotALeaf { .. } => "not_a_leaf",
            Self::AccessDenied { .. } => "access_denied",
            Self::MasterTooLarge { .. } => "master_too_large",
            Self::ZeroMaximum { .. } => "zero_maximum",
            Self::EmptyContainer => "empty_container",
        }
    }
}

/// Why an application stays where it is.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum MoveRefusal {
    /// The target does not exist, or is a parent.
    #[error("{queue:?} is not an existing leaf queue")]
    #[non_exhaustive]
    NotALeaf {
        /// The full name.
        queue: String,
    },
    /// The application's containers would take this queue past its maximum.
    #[error("it would take {queue:?} past its maxResources")]
    #[non_exhaustive]
    MaxResources {
        /// The target or one of its ancestors.
        queue: String,
    },
    /// It runs now, and a limit of its user or of the target's path would hold it back.
    #[error("a maxRunningApps limit would hold it back")]
    MaxRunningApps,
}

impl MoveRefusal {
    /// A stable name for programs, such as `max_resources`.
    pub fn code(&self) -> &'static str {
        match self {
            Self::NotALeaf { .. } => "not_a_leaf",
            Self::MaxResources { .. } => "max_resources",
            Self::MaxRunningApps => "max_running_apps",
        }
    }
}

impl From<Rejection> for Error {
    fn from(rejection: Rejection) -> Self {
        Self::Rejected(Box::new(rejection))
    }
}

impl From<MoveRefusal> for Error {
    fn from(refusal: MoveRefusal) -> Self {
        Self::MoveRefused(Box::new(refusal))
    }
}
