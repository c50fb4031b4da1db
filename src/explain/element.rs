//! Which element of the allocation file sets a queue's or user's limit.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::config::{Allocations, QueueConfig, names};
use crate::scheduler::cause::Cause;

/// Where a setting gets its value.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Element {
    /// Such as `maxResources`, `maxChildResources` or `queueMaxResourcesDefault`.
    pub name: Cow<'static, str>,
    /// The queue in which it stands. `None` for the top level, and for a user's.
    pub queue: Option<String>,
    /// Whether no queue sets it and its value is Hadoop's own default. `name` is then what a queue would set.
    #[serde(rename = "built_in")]
    pub is_built_in: bool,
}

impl Element {
    fn new(name: &'static str, queue: Option<&str>) -> Self {
        Self { name: name.into(), queue: queue.map(str::to_owned), is_built_in: false }
    }

    /// The default element, unless that is absent or only repeats Hadoop's value.
    fn default_or_built_in(default: &'static str, name: &'static str, is_built_in: bool) -> Self {
        Self { is_built_in, ..Self::new(if is_built_in { name } else { default }, None) }
    }

    fn own(file: &Allocations, queue: &str, name: &'static str, is_set: fn(&QueueConfig) -> bool) -> Option<Self> {
        file.queues.get(queue).is_some_and(is_set).then(|| Self::new(name, Some(queue)))
    }

    fn inherited(
        file: &Allocations,
        queue: &str,
        name: &'static str,
        is_set: fn(&QueueConfig) -> bool,
    ) -> Option<Self> {
        names::ancestors(queue).find_map(|queue| Self::own(file, queue, name, is_set))
    }

    /// The one behind a cause, if that is a limit of this queue or user.
    #[cfg_attr(not(feature = "sim"), allow(dead_code))]
    pub(crate) fn of_limit(file: &Allocations, cause: Cause, queue: Option<&str>, user: &str) -> Option<Self> {
        match cause {
            Cause::QueueMaxApps => Some(Self::max_running_apps(file, queue?)),
            Cause::UserMaxApps => Some(Self::user_max_running_apps(file, user)),
            Cause::QueueMaxResources => Some(Self::max_resources(file, queue?)),
            Cause::AmShare => Some(Self::max_am_share(file, queue?)),
            _ => None,
        }
    }

    pub(super) fn max_running_apps(file: &Allocations, queue: &str) -> Self {
        Self::own(file, queue, "maxRunningApps", |own| own.max_running_apps.is_some())
            .unwrap_or(Self::new("queueMaxAppsDefault", None))
    }

    pub(super) fn user_max_running_apps(file: &Allocations, user: &str) -> Self {
        Self::new(if file.user_max_apps.contains_key(user) { "maxRunningApps" } else { "userMaxAppsDefault" }, None)
    }

    /// `maxChildResources` binds only the children that are not declared.
    pub(super) fn max_resources(file: &Allocations, queue: &str) -> Self {
        let parent = names::parent(queue).filter(|_| !file.queues.contains_key(queue));
        Self::own(file, queue, "maxResources", |own| own.max_resources.is_some())
            .or_else(|| Self::own(file, parent?, "maxChildResources", |parent| parent.max_child_resources.is_some()))
            .unwrap_or(Self::new("queueMaxResourcesDefault", None))
    }

    pub(super) fn max_am_share(file: &Allocations, queue: &str) -> Self {
        Self::own(file, queue, "maxAMShare", |own| own.max_am_share.is_some()).unwrap_or_else(|| {
            let is_built_in = file.default_max_am_share == Allocations::default().default_max_am_share;
            Self::default_or_built_in("queueMaxAMShareDefault", "maxAMShare", is_built_in)
        })
    }

    /// Only for a queue that has such a timeout.
    pub(super) fn fair_share_timeout(file: &Allocations, queue: &str) -> Self {
        Self::inherited(file, queue, "fairSharePreemptionTimeout", |own| own.fair_share_preemption_timeout.is_some())
            .unwrap_or(Self::new("defaultFairSharePreemptionTimeout", None))
    }

    /// Only for a queue that has such a timeout.
    pub(super) fn min_share_timeout(file: &Allocations, queue: &str) -> Self {
        Self::inherited(file, queue, "minSharePreemptionTimeout", |own| own.min_share_preemption_timeout.is_some())
            .unwrap_or(Self::new("defaultMinSharePreemptionTimeout", None))
    }

    pub(super) fn fair_share_threshold(file: &Allocations, queue: &str) -> Self {
        const NAME: &str = "fairSharePreemptionThreshold";
        Self::inherited(file, queue, NAME, |own| own.fair_share_preemption_threshold.is_some()).unwrap_or_else(|| {
            let built_in = Allocations::default().default_fair_share_preemption_threshold;
            let is_built_in = file.default_fair_share_preemption_threshold == built_in;
            Self::default_or_built_in("defaultFairSharePreemptionThreshold", NAME, is_built_in)
        })
    }

    /// Whether the file has it elsewhere than in the queue or user that it binds.
    pub(crate) fn is_shared(&self, bound: Option<&str>) -> bool {
        let is_own = self.queue.as_deref() == bound && (bound.is_some() || self.name == "maxRunningApps");
        !is_own && !self.is_built_in
    }

    /// Such as `maxChildResources of root.users`, `queueMaxAppsDefault` or `Hadoop's default maxAMShare`.
    pub(crate) fn title(&self) -> String {
        match &self.queue {
            Some(queue) => format!("{} of {queue}", self.name),
            None if self.is_built_in => format!("Hadoop's default {}", self.name),
            None => self.name.to_string(),
        }
    }

    /// Its title and, if it does not stand there, the queue that it binds.
    pub(crate) fn title_for(&self, bound: &str) -> String {
        if self.queue.as_deref() == Some(bound) { self.title() } else { format!("{} for {bound}", self.title()) }
    }
}
