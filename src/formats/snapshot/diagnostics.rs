//! What Hadoop's `diagnostics` say of a master that waits, from 2.9 on.

use super::apps::has_begun;
use crate::explain::{Cause, Reason};
use crate::formats::rest::App;
use crate::model::Resources;

/// What kept a master from the last node that it was offered, or from running at all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Diagnosis {
    Limit(Cause),
    NoRoomOnNode,
}

impl Diagnosis {
    /// The phrases are those of `MaxRunningAppsEnforcer` and `FSAppAttempt`.
    pub(crate) fn of(app: &App) -> Option<Self> {
        const PHRASES: [(&str, Diagnosis); 5] = [
            ("not yet activated. The user \"", Diagnosis::Limit(Cause::UserMaxApps)),
            ("maximum limit of runnable applications", Diagnosis::Limit(Cause::QueueMaxApps)),
            ("exceeds maximum AM resource allowed", Diagnosis::Limit(Cause::AmShare)),
            ("exceeds current queue or its parents maximum", Diagnosis::Limit(Cause::QueueMaxResources)),
            ("exceeds the available resources of the node", Diagnosis::NoRoomOnNode),
        ];
        let awaits_master = app.state == "ACCEPTED" && !has_begun(app);
        let said = PHRASES.into_iter().find(|(phrase, _)| awaits_master && app.diagnostics.contains(phrase));
        said.map(|(_, diagnosis)| diagnosis)
    }

    /// Whether it is true beside these reasons. Hadoop looks for room only once every limit allows the master.
    pub(crate) fn agrees_with(self, reasons: &[Reason]) -> bool {
        match self {
            Self::Limit(cause) => reasons.iter().any(|reason| reason.cause() == cause),
            Self::NoRoomOnNode => reasons.first().is_some_and(|main| main.cause().is_lack_of_room()),
        }
    }

    pub(crate) fn code(self) -> &'static str {
        match self {
            Self::Limit(cause) => cause.code(),
            Self::NoRoomOnNode => "no_room_on_node",
        }
    }

    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::Limit(cause) => cause.label(),
            Self::NoRoomOnNode => "a node lacked the room",
        }
    }
}

/// The size of the master that they speak of.
pub(super) fn master_size(app: &App) -> Option<Resources> {
    let (memory, rest) = app.diagnostics.split_once("Resource request: <memory:")?.1.split_once(", vCores:")?;
    Some(Resources::new(memory.parse().ok()?, rest.split(['>', ',']).next()?.parse().ok()?))
}
