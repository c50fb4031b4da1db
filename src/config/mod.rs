//! The queue tree and the scheduler's settings, as plain data.
//!
//! [`Allocations`] is what `fair-scheduler.xml` says and [`Settings`] what `yarn-site.xml` says.
//! [`Config::new`] checks the two, and only a [`Config`] starts a scheduler.
//!
//! ```
//! use yarn_fair::Resources;
//! use yarn_fair::config::{Allocations, Config, Limit, PolicyName, QueueConfig, Settings};
//!
//! let allocations = Allocations::default()
//!     .queue("prod", QueueConfig::default().weight(3.0).min_resources(Resources::new(8_192, 8)))
//!     .queue("dev.adhoc", QueueConfig::default().policy(PolicyName::Fifo).max_resources(Limit::percent(25.0)));
//! let config = Config::new(Settings::default(), allocations)?;
//! assert!(config.allocations().queues["root.dev"].is_parent);
//! # Ok::<(), yarn_fair::Error>(())
//! ```

mod acl;
mod allocations;
mod limit;
pub(crate) mod names;
mod placement;
mod profiles;
mod release;
mod settings;

pub use acl::Acl;
pub use allocations::{Allocations, PolicyName, QueueConfig};
pub use limit::Limit;
#[cfg(feature = "config-files")]
pub(crate) use limit::limited;
pub use names::MAX_QUEUE_DEPTH;
pub use placement::{PlacementRule, RuleKind};
pub use profiles::Profiles;
pub(crate) use release::Change;
pub use release::Release;
use serde::{Deserialize, Serialize};
pub use settings::{Assignment, LocalityDelay, Preemption, ResourceType, Settings};

use crate::model::Error;

/// Settings and allocations that have been checked. The default is Hadoop's, with no queue declared.
///
/// Its `serde` form has `version` (1 if left out), `settings` and `allocations`. Reading checks it as
/// [`Config::new`] does, and refuses an unknown key or version.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Stored", into = "Stored")]
pub struct Config {
    settings: Settings,
    allocations: Allocations,
}

impl Config {
    /// Checks both halves, and declares every ancestor of a declared queue as a parent.
    ///
    /// # Errors
    /// [`Error::InvalidConfig`], naming the setting or queue at fault.
    pub fn new(settings: Settings, mut allocations: Allocations) -> Result<Self, Error> {
        settings.validate().map_err(Error::InvalidConfig)?;
        allocations.validate(&settings).map_err(Error::InvalidConfig)?;
        allocations.declare_ancestors();
        Ok(Self { settings, allocations })
    }

    /// The settings, which hold for a scheduler's whole life.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The queues and limits, which a reload may replace.
    pub fn allocations(&self) -> &Allocations {
        &self.allocations
    }

    /// What a scheduler has before it reads its allocation file.
    pub(crate) fn without_allocations(&self) -> Self {
        Self { settings: self.settings.clone(), allocations: Allocations::default() }
    }
}

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Stored {
    version: u32,
    settings: Settings,
    allocations: Allocations,
}

impl Default for Stored {
    fn default() -> Self {
        Config::default().into()
    }
}

impl From<Config> for Stored {
    fn from(Config { settings, allocations }: Config) -> Self {
        Self { version: VERSION, settings, allocations }
    }
}

impl TryFrom<Stored> for Config {
    type Error = Error;

    fn try_from(Stored { version, settings, allocations }: Stored) -> Result<Self, Error> {
        if version != VERSION {
            return Err(Error::InvalidConfig(format!("this is version {version}, and this library reads {VERSION}")));
        }
        Self::new(settings, allocations)
    }
}
