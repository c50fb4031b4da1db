//! A change to the allocations that lifts a limit.

use std::fmt;
use std::mem::discriminant;

use serde::{Serialize, Serializer};

use crate::config::{self, Allocations, Limit, QueueConfig, Settings};
use crate::model::Millis;
use crate::queue::FSQueue;

/// A change to the allocations that lifts one limit just now, far enough for the application and those before it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// The full name of the queue, or for [`Setting::UserMaxRunningApps`] the user.
    pub target: String,
    /// What to set, and to what.
    #[serde(flatten)]
    pub setting: Setting,
    /// The new value as an allocation file spells it.
    pub text: String,
    #[serde(skip)]
    is_parent: bool,
}

/// One setting of an allocation file, with its new value.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "setting", content = "value", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Setting {
    /// A leaf's `maxAMShare`, in hundredths, or -1 if even 1 is too little.
    MaxAmShare(f32),
    /// A queue's `maxResources`. One in percent stays so where it can.
    MaxResources(#[serde(serialize_with = "null_for_no_limit")] Limit),
    /// A queue's `maxRunningApps`.
    MaxRunningApps(u32),
    /// A user's `maxRunningApps`.
    UserMaxRunningApps(u32),
    /// A queue's `fairSharePreemptionTimeout`.
    FairSharePreemptionTimeout(Millis),
    /// A queue's `minSharePreemptionTimeout`.
    MinSharePreemptionTimeout(Millis),
    /// A queue's `fairSharePreemptionThreshold`, in hundredths.
    FairSharePreemptionThreshold(f32),
}

/// Few readers of JSON could hold `i64::MAX`, which stands for no limit.
fn null_for_no_limit<S: Serializer>(limit: &Limit, out: S) -> Result<S::Ok, S::Error> {
    let Limit::Amounts(amounts) = limit else { return limit.serialize(out) };
    let amounts: Vec<Option<i64>> = amounts.iter().map(|&amount| (amount != i64::MAX).then_some(amount)).collect();
    out.collect_map([("amounts", amounts)])
}

impl Setting {
    /// Its element in an allocation file.
    pub fn element(&self) -> &'static str {
        match self {
            Self::MaxAmShare(_) => "maxAMShare",
            Self::MaxResources(_) => "maxResources",
            Self::MaxRunningApps(_) | Self::UserMaxRunningApps(_) => "maxRunningApps",
            Self::FairSharePreemptionTimeout(_) => "fairSharePreemptionTimeout",
            Self::MinSharePreemptionTimeout(_) => "minSharePreemptionTimeout",
            Self::FairSharePreemptionThreshold(_) => "fairSharePreemptionThreshold",
        }
    }

    fn spelling(&self, settings: &Settings) -> String {
        match self {
            Self::MaxAmShare(part) | Self::FairSharePreemptionThreshold(part) => part.to_string(),
            Self::MaxRunningApps(count) | Self::UserMaxRunningApps(count) => count.to_string(),
            Self::FairSharePreemptionTimeout(time) | Self::MinSharePreemptionTimeout(time) => {
                (time / 1_000).to_string()
            }
            Self::MaxResources(limit) if settings.release.has(config::Change::AmountsByName) => {
                limit.spelt_by_name(settings)
            }
            Self::MaxResources(limit) => limit.spelt(settings),
        }
    }
}

impl Change {
    pub(super) fn of_queue(queue: &FSQueue, setting: Setting, settings: &Settings) -> Self {
        Self { is_parent: queue.leaf().is_none(), ..Self::of_user(&queue.name, setting, settings) }
    }

    pub(super) fn of_user(user: &str, setting: Setting, settings: &Settings) -> Self {
        Self { target: user.to_owned(), text: setting.spelling(settings), setting, is_parent: false }
    }

    /// Makes the change. A queue that was made on demand is declared, with the limits that it had.
    pub fn apply(&self, allocations: &mut Allocations) {
        match self.setting {
            Setting::UserMaxRunningApps(count) => {
                allocations.user_max_apps.insert(self.target.clone(), count);
            }
            Setting::MaxAmShare(part) => self.queue(allocations).max_am_share = Some(part),
            Setting::MaxResources(ref limit) => self.queue(allocations).max_resources = Some(limit.clone()),
            Setting::MaxRunningApps(count) => self.queue(allocations).max_running_apps = Some(count),
            Setting::FairSharePreemptionTimeout(time) => {
                self.queue(allocations).fair_share_preemption_timeout = Some(time);
            }
            Setting::MinSharePreemptionTimeout(time) => {
                self.queue(allocations).min_share_preemption_timeout = Some(time);
            }
            Setting::FairSharePreemptionThreshold(part) => {
                self.queue(allocations).fair_share_preemption_threshold = Some(part);
            }
        }
    }

    /// The same with another value.
    #[cfg(feature = "cli")]
    pub(super) fn to(&self, setting: Setting, settings: &Settings) -> Self {
        Self { is_parent: self.is_parent, ..Self::of_user(&self.target, setting, settings) }
    }

    /// Whether the two set the same thing, to whatever values.
    pub(super) fn replaces(&self, other: &Self) -> bool {
        self.target == other.target && discriminant(&self.setting) == discriminant(&other.setting)
    }

    fn queue<'a>(&self, allocations: &'a mut Allocations) -> &'a mut QueueConfig {
        allocations.declare(&self.target, self.is_parent)
    }
}

impl fmt::Display for Change {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { target, setting, text, .. } = self;
        let element = setting.element();
        match setting {
            Setting::UserMaxRunningApps(_) => write!(out, "set {element} of user {target} to {text}"),
            Setting::MaxResources(_) => write!(out, "set {element} of {target} to \"{text}\""),
            Setting::MaxAmShare(..0.0) => {
                write!(out, "set {element} of {target} to {text} (no limit, as 1 is too little)")
            }
            Setting::FairSharePreemptionTimeout(_) | Setting::MinSharePreemptionTimeout(_) => {
                write!(out, "set {element} of {target}, say to {text} seconds")
            }
            _ => write!(out, "set {element} of {target} to {text}"),
        }
    }
}

/// The least part, from 0 to 1 in hundredths, that is enough.
pub(super) fn least_part(is_enough: impl Fn(f32) -> bool) -> Option<f32> {
    (0..=100_u8).map(|hundredths| f32::from(hundredths) / 100.0).find(|&part| is_enough(part))
}
