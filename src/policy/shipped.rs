//! The orders of applications that come with the library.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Contender, Policy, Rank, ratios};
use crate::model::Attributes;

/// An order for the applications of a leaf. Queues keep the order that is configured.
///
/// An application that lacks the attribute by which it is ranked goes last, except under `Las`,
/// where it has had no service yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum AppPolicy {
    /// Hadoop's `fair`: the least memory first.
    Fair,
    /// Hadoop's `drf`: the least dominant share first.
    Drf,
    /// Hadoop's `fifo`: the oldest first.
    Fifo,
    /// Shortest remaining processing time: the least [`Attributes::REMAINING_WORK`] first.
    Srpt,
    /// Least attained service: the least [`Attributes::ATTAINED_SERVICE`] first.
    Las,
    /// Earliest deadline first, by [`Attributes::DEADLINE`].
    Edf,
}

impl AppPolicy {
    /// Each of them.
    pub const ALL: &[Self] = &[Self::Fair, Self::Drf, Self::Fifo, Self::Srpt, Self::Las, Self::Edf];

    /// Such as `srpt`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Fair => "fair",
            Self::Drf => "drf",
            Self::Fifo => "fifo",
            Self::Srpt => "srpt",
            Self::Las => "las",
            Self::Edf => "edf",
        }
    }
}

impl fmt::Display for AppPolicy {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self.name())
    }
}

impl Policy for AppPolicy {
    fn rank(&self, app: &Contender<'_>) -> Rank {
        let by = |name: &str, if_unset: i64| Rank::new().then_amount(app.attribute(name).unwrap_or(if_unset));
        match self {
            Self::Fair => super::key::fair_app_rank(app).into_iter().fold(Rank::new(), Rank::then_bits),
            Self::Drf => match app.cluster.width() {
                2 => ratios::of_two(app).ratios.into_iter().fold(Rank::new(), Rank::then_ratio),
                count => {
                    ratios::of_many(app, count).ratios.into_iter().map(f64::from).fold(Rank::new(), Rank::then_ratio)
                }
            },
            Self::Fifo => Rank::new(),
            Self::Srpt => by(Attributes::REMAINING_WORK, i64::MAX),
            Self::Las => by(Attributes::ATTAINED_SERVICE, 0),
            Self::Edf => by(Attributes::DEADLINE, i64::MAX),
        }
    }

    fn orders_queues(&self) -> bool {
        false
    }
}
