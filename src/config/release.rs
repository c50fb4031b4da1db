//! Which release of Hadoop to follow, and what changed in which. `docs/versions.md` has the table.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::model::Error;

/// A release of Apache Hadoop, from 2.6 to 3.5. The default is 3.5.
///
/// ```
/// use yarn_fair::config::{Allocations, Config, Settings};
///
/// let mut settings = Settings::default();
/// settings.release = "3.3".parse()?;
/// let scheduler = yarn_fair::FairScheduler::new(Config::new(settings, Allocations::default())?);
/// assert!(scheduler.queue("root.default").is_ok());
/// # Ok::<(), yarn_fair::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Release {
    line: Line,
    patch: u8,
}

/// The major and minor numbers.
type Line = (u8, u8);

/// The patch of a release that is given as a line alone, such as `3.3`.
const LAST: u8 = u8::MAX;

/// A change that users of the Fair Scheduler can see.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(not(feature = "config-files"), expect(dead_code, reason = "some changes concern only the files"))]
pub(crate) enum Change {
    /// `maxChildResources`, `queueMaxResourcesDefault`, `dynamic.max.assign` and limits on reservations. The largest
    /// container has 4 vcores by default, where it had 32.
    ChildLimits,
    /// `allowPreemptionFrom`, and preemption for one starved application at a time.
    PreemptionByApp,
    /// Maxima such as `50%`.
    Percentages,
    /// `yarn.resource-types`.
    ResourceTypes,
    /// The victims on one node are added up, and together leave an application its fair share.
    VictimsAddUp,
    /// `yarn.resource-types.NAME.increment-allocation`.
    IncrementsByType,
    /// What a queue lacks of its minimum is found for each resource.
    MinShareByResource,
    /// Amounts such as `memory-mb=8192, vcores=4`.
    AmountsByName,
    MaxContainerAllocation,
    /// An ask for a resource of which the queue's maximum is zero is rejected, and no longer waits.
    ZeroMaximumRejects,
    /// Undeclared queues go when they are empty, and a queue that a reload could not replace is replaced then.
    EmptyQueuesGo,
    /// `maxAMShare` on a parent is refused.
    NoAmShareOnParent,
    /// An amount must be all of its text, and not negative.
    StrictAmounts,
    /// `PlacementManager` takes over from `QueuePlacementRule`.
    PlacementManager,
    /// `am.preemption.QUEUE`.
    AmPreemptionByQueue,
    NoDoctype,
    /// `root.default` is no longer created at start-up.
    NoDefaultQueue,
    /// `am.preemption`.
    AmPreemption,
    /// `secondaryGroupExistingQueue` also tries the primary group.
    SecondaryTriesPrimary,
}

impl Change {
    /// The first release that has it. Where that is a backport, the next line's first follows.
    fn first_releases(self) -> &'static [(Line, u8)] {
        match self {
            Self::ChildLimits => &[((2, 8), 0)],
            Self::PreemptionByApp | Self::Percentages => &[((2, 9), 0)],
            Self::ResourceTypes => &[((2, 10), 0)],
            Self::VictimsAddUp => &[((3, 0), 0)],
            Self::IncrementsByType => &[((3, 1), 0)],
            Self::MinShareByResource
            | Self::AmountsByName
            | Self::MaxContainerAllocation
            | Self::ZeroMaximumRejects
            | Self::EmptyQueuesGo => &[((3, 2), 0)],
            Self::NoAmShareOnParent => &[((3, 2), 3), ((3, 3), 1)],
            Self::StrictAmounts | Self::PlacementManager | Self::AmPreemptionByQueue => &[((3, 3), 0)],
            Self::NoDoctype => &[((3, 3), 5)],
            Self::NoDefaultQueue | Self::AmPreemption | Self::SecondaryTriesPrimary => &[((3, 4), 0)],
        }
    }

    /// The line in which it came, for a message.
    #[cfg(feature = "config-files")]
    pub(crate) fn first_line(self) -> Release {
        Release { line: self.first_releases()[0].0, patch: LAST }
    }
}

impl Release {
    pub(crate) fn has(self, change: Change) -> bool {
        let mut firsts = change.first_releases().iter();
        firsts.rfind(|(line, _)| *line <= self.line).is_some_and(|&first| (self.line, self.patch) >= first)
    }

    /// Whether `ComputeFairShares` overflows where it adds "no maximum" to those of earlier siblings.
    #[cfg(feature = "config-files")]
    pub(crate) fn overflows_shares(self) -> bool {
        matches!((self.line, self.patch), ((2, 9) | (3, 0), _) | ((3, 1), 0..=1) | ((3, 2), 0))
    }

    pub(super) fn is_default(&self) -> bool {
        *self == Self::default()
    }
}

impl Default for Release {
    fn default() -> Self {
        Self { line: (3, 5), patch: LAST }
    }
}

/// Reads `3.3.6`, or `3.3` for the last release of that line.
impl FromStr for Release {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let numbers: Option<Vec<u8>> = text.trim().splitn(4, '.').map(|part| part.parse().ok()).collect();
        let (line, patch) = match numbers.as_deref() {
            Some(&[major, minor]) => ((major, minor), LAST),
            Some(&[major, minor, patch]) => ((major, minor), patch),
            _ => ((0, 0), 0),
        };
        if matches!(line, (2, 6..=10) | (3, 0..=5)) {
            return Ok(Self { line, patch });
        }
        Err(Error::InvalidConfig(format!(
            "{text:?} is not a release of Apache Hadoop from 2.6 to 3.5: give one such as 3.3 or 3.3.6, \
             and for a vendor's build the nearest"
        )))
    }
}

impl fmt::Display for Release {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}.{}", self.line.0, self.line.1)?;
        if self.patch == LAST { Ok(()) } else { write!(out, ".{}", self.patch) }
    }
}

impl TryFrom<String> for Release {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        text.parse()
    }
}

impl From<Release> for String {
    fn from(release: Release) -> Self {
        release.to_string()
    }
}
