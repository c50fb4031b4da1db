//! One queue's settings, with defaults and inheritance applied.

use crate::config::{Allocations, Limit, QueueConfig};
use crate::model::{Millis, Resources};

#[derive(Clone, Debug)]
pub(crate) struct Limits {
    pub(crate) weight: f32,
    pub(crate) minimum: Resources,
    /// As configured. See [`Self::maximum_in`].
    pub(crate) maximum: Limit,
    pub(crate) child_maximum: Option<Limit>,
    pub(crate) largest_container: Option<Resources>,
    pub(crate) running_apps: Option<u32>,
    /// `None` is no limit.
    pub(crate) master_share: Option<f32>,
    /// `None` is never.
    pub(crate) min_share_timeout: Option<Millis>,
    pub(crate) fair_share_timeout: Option<Millis>,
    pub(crate) fair_share_threshold: f32,
    pub(crate) is_preemptable: bool,
}

impl Limits {
    /// The limits of the queue with this full name, declared or not, as `FSQueue.reinit` sets them.
    pub(crate) fn new(name: &str, parent: Option<&Self>, allocations: &Allocations, resource_count: usize) -> Self {
        let undeclared = QueueConfig {
            max_resources: parent.and_then(|parent| parent.child_maximum.clone()),
            ..QueueConfig::default()
        };
        let own = allocations.queues.get(name).unwrap_or(&undeclared);
        let largest_container = match &own.max_container_allocation {
            Some(limit @ Limit::Amounts(amounts)) if amounts.iter().any(|&amount| amount != i64::MAX) => {
                Some(limit.resolve(&Resources::ZERO, resource_count))
            }
            _ => parent.and_then(|parent| parent.largest_container.clone()),
        };
        let master_share = own.max_am_share.unwrap_or(allocations.default_max_am_share);
        let (min_share_timeout, fair_share_timeout, fair_share_threshold) = match parent {
            Some(parent) => (parent.min_share_timeout, parent.fair_share_timeout, parent.fair_share_threshold),
            None => (
                allocations.default_min_share_preemption_timeout,
                allocations.default_fair_share_preemption_timeout,
                allocations.default_fair_share_preemption_threshold,
            ),
        };
        Self {
            weight: own.weight,
            minimum: own.min_resources.clone(),
            maximum: own.max_resources.as_ref().unwrap_or(&allocations.default_max_resources).clone(),
            child_maximum: own.max_child_resources.clone(),
            largest_container,
            running_apps: own.max_running_apps.or(allocations.default_max_running_apps),
            // `FSLeafQueue.canRunAppAM` takes anything this close to -1 as no limit.
            master_share: (f64::from((master_share + 1.0).abs()) >= 0.0001).then_some(master_share),
            min_share_timeout: own.min_share_preemption_timeout.or(min_share_timeout),
            fair_share_timeout: own.fair_share_preemption_timeout.or(fair_share_timeout),
            fair_share_threshold: own.fair_share_preemption_threshold.unwrap_or(fair_share_threshold),
            is_preemptable: own.allow_preemption_from && parent.is_none_or(|parent| parent.is_preemptable),
        }
    }

    /// The same, through all its ancestors.
    #[cfg(feature = "scenario")]
    pub(crate) fn of(config: &crate::config::Config, name: &str) -> Self {
        let parent = crate::config::names::parent(name).map(|parent| Self::of(config, parent));
        Self::new(name, parent.as_ref(), config.allocations(), config.settings().resource_count())
    }

    /// Whether it limits any resource.
    pub(crate) fn has_maximum(&self) -> bool {
        !matches!(&self.maximum, Limit::Amounts(amounts) if amounts.iter().all(|&amount| amount == i64::MAX))
    }

    /// `FSQueue.getMaxShare`: the configured maximum in this cluster, or the minimum if that is more.
    pub(crate) fn maximum_in(&self, cluster: &Resources, resource_count: usize) -> Resources {
        self.maximum.resolve(cluster, resource_count).max(&self.minimum)
    }
}
