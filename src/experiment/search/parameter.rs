//! The settings that a search may change, their names, and the values in force.

use super::value::Value;
use crate::config::{Assignment, Config, Limit, names};
use crate::experiment::Scope;
use crate::model::{Millis, Resources};
use crate::queue::Limits;

macro_rules! settings {
    ($($setting:ident: $name:literal $(or $default:literal)?;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub(in crate::experiment) enum Setting { $($setting,)* }

        impl Setting {
            pub(super) const ALL: &[Self] = &[$(Self::$setting,)*];

            /// Its element or property, and then any top-level element that gives its default.
            pub(super) fn names(self) -> &'static [&'static str] {
                match self { $(Self::$setting => &[$name $(, $default)?],)* }
            }
        }
    };
}

settings! {
    Weight: "weight";
    MinResources: "minResources";
    MaxResources: "maxResources" or "queueMaxResourcesDefault";
    MaxChildResources: "maxChildResources";
    MaxRunningApps: "maxRunningApps" or "queueMaxAppsDefault";
    UserMaxApps: "maxRunningApps" or "userMaxAppsDefault";
    MaxAmShare: "maxAMShare" or "queueMaxAMShareDefault";
    Policy: "schedulingPolicy";
    FairShareTimeout: "fairSharePreemptionTimeout" or "defaultFairSharePreemptionTimeout";
    MinShareTimeout: "minSharePreemptionTimeout";
    FairShareThreshold: "fairSharePreemptionThreshold";
    AllowPreemptionFrom: "allowPreemptionFrom";
    Preemption: "yarn.scheduler.fair.preemption";
    UtilizationThreshold: "yarn.scheduler.fair.preemption.cluster-utilization-threshold";
    WaitBeforeKill: "yarn.scheduler.fair.waitTimeBeforeKill";
    AssignMultiple: "yarn.scheduler.fair.assignmultiple";
    DynamicMaxAssign: "yarn.scheduler.fair.dynamic.max.assign";
    MaxAssign: "yarn.scheduler.fair.max.assign";
    SizeBasedWeight: "yarn.scheduler.fair.sizebasedweight";
    NodeLocality: "yarn.scheduler.fair.locality.threshold.node";
    RackLocality: "yarn.scheduler.fair.locality.threshold.rack";
    ReservableNodes: "yarn.scheduler.fair.reservable-nodes";
    UpdateInterval: "yarn.scheduler.fair.update-interval-ms";
}

/// One setting of one owner.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::experiment) struct Parameter {
    pub(super) scope: Scope,
    pub(super) setting: Setting,
}

impl Setting {
    pub(super) fn of(self, queue: &str) -> Parameter {
        self.within(Scope::Queue(queue.to_owned()))
    }

    /// The switch of the site without which it does nothing.
    pub(super) fn switch(self) -> Option<Self> {
        match self {
            Self::FairShareTimeout
            | Self::MinShareTimeout
            | Self::FairShareThreshold
            | Self::AllowPreemptionFrom
            | Self::UtilizationThreshold
            | Self::WaitBeforeKill => Some(Self::Preemption),
            Self::DynamicMaxAssign | Self::MaxAssign => Some(Self::AssignMultiple),
            _ => None,
        }
    }

    pub(super) fn within(self, scope: Scope) -> Parameter {
        Parameter { scope, setting: self }
    }
}

/// A timeout this long is as good as none for most goals, so the smallest edit of "never" starts here.
const LONG_TIMEOUT: u64 = 600;

impl Parameter {
    pub(super) fn name(&self) -> &'static str {
        let names = self.setting.names();
        names[if self.scope == Scope::Defaults { names.len() - 1 } else { 0 }]
    }

    /// `None` is no limit, or a timeout that never ends.
    pub(super) fn value_in(&self, config: &Config) -> Option<Value> {
        let (allocations, settings) = (config.allocations(), config.settings());
        let queue = if let Scope::Queue(queue) = &self.scope { queue } else { names::ROOT };
        let limits = match self.scope {
            Scope::Queue(_) => Limits::of(config, queue),
            // A queue with no name and no parent has nothing but the defaults.
            _ => Limits::new("", None, allocations, settings.resource_count()),
        };
        let preemption = settings.preemption.clone().unwrap_or_default();
        let seconds = |time: Millis| Value::Whole(time / 1_000);
        Some(match self.setting {
            Setting::Weight => Value::Decimal(limits.weight),
            Setting::MinResources => Value::Size(amounts(&limits.minimum, config)),
            Setting::MaxResources => Value::Size(limits.has_maximum().then_some(limits.maximum)?),
            Setting::MaxChildResources => Value::Size(limits.child_maximum?),
            Setting::MaxRunningApps => Value::Whole(limits.running_apps?.into()),
            Setting::UserMaxApps => Value::Whole(match &self.scope {
                Scope::User(user) => allocations.max_apps_of_user(user)?.into(),
                _ => allocations.default_user_max_apps?.into(),
            }),
            Setting::MaxAmShare => Value::Decimal(limits.master_share.unwrap_or(-1.0)),
            Setting::Policy => Value::Policy(allocations.policy_of(queue)),
            Setting::FairShareTimeout => seconds(limits.fair_share_timeout?),
            Setting::MinShareTimeout => seconds(limits.min_share_timeout?),
            Setting::FairShareThreshold => Value::Decimal(limits.fair_share_threshold),
            Setting::AllowPreemptionFrom => {
                Value::Flag(allocations.queues.get(queue).is_none_or(|queue| queue.allow_preemption_from))
            }
            Setting::Preemption => Value::Flag(settings.preemption.is_some()),
            Setting::UtilizationThreshold => Value::Decimal(preemption.utilization_threshold),
            Setting::WaitBeforeKill => Value::Whole(preemption.wait_before_kill),
            Setting::AssignMultiple => Value::Flag(settings.assignment != Assignment::Single),
            Setting::DynamicMaxAssign => {
                Value::Flag(matches!(settings.assignment, Assignment::Single | Assignment::Dynamic))
            }
            Setting::MaxAssign => match settings.assignment {
                Assignment::AtMost(most) => Value::Whole(most.into()),
                _ => return None,
            },
            Setting::SizeBasedWeight => Value::Flag(settings.size_based_weight),
            Setting::NodeLocality => Value::Decimal(settings.locality_delay?.node),
            Setting::RackLocality => Value::Decimal(settings.locality_delay?.rack),
            Setting::ReservableNodes => Value::Decimal(settings.reservable_nodes),
            Setting::UpdateInterval => Value::Whole(settings.update_interval),
        })
    }

    /// The value in force or, where there is none, one that acts much the same. A smaller edit lies towards it.
    pub(super) fn start_in(&self, config: &Config) -> Option<Value> {
        match (self.value_in(config), self.setting) {
            (None, Setting::MaxResources) => Some(Value::Size(Limit::percent(100.0))),
            (None, Setting::FairShareTimeout | Setting::MinShareTimeout) => Some(Value::Whole(LONG_TIMEOUT)),
            (Some(Value::Decimal(..0.0)), Setting::MaxAmShare) => Some(Value::Decimal(1.0)),
            (value, _) => value,
        }
    }
}

/// With an amount for every resource, so that none is left without a limit.
pub(super) fn amounts(size: &Resources, config: &Config) -> Limit {
    Limit::Amounts((0..config.settings().resource_count()).map(|index| size.get(index)).collect())
}
