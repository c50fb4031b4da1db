//! What an allocation file says: queues, limits and placement rules.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Acl, Limit, MAX_QUEUE_DEPTH, PlacementRule, Settings, names};
use crate::model::{Millis, Resources};

/// One of Hadoop's ways to order a queue's members and divide its share.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum PolicyName {
    /// By memory in use over weight.
    #[default]
    Fair,
    /// Dominant resource fairness.
    Drf,
    /// By start time. Only for leaves.
    Fifo,
}

impl PolicyName {
    /// Whether Hadoop creates a queue with the policy `child` under one with this policy.
    pub(crate) fn allows_child(self, child: Self) -> bool {
        match self {
            Self::Fair => child != Self::Drf,
            Self::Drf => true,
            Self::Fifo => false,
        }
    }
}

impl fmt::Display for PolicyName {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(match self {
            Self::Fair => "fair",
            Self::Drf => "drf",
            Self::Fifo => "fifo",
        })
    }
}

/// One declared queue. What is `None` takes the default of the [`Allocations`], or is inherited.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct QueueConfig {
    /// Whether it holds queues rather than applications, even if none is declared under it.
    pub is_parent: bool,
    /// Its claim against its siblings.
    pub weight: f32,
    /// Its guaranteed share.
    pub min_resources: Resources,
    /// The most that it may use. A larger minimum wins.
    pub max_resources: Option<Limit>,
    /// The maximum of each child that is not declared.
    pub max_child_resources: Option<Limit>,
    /// The largest container here and, unless they set their own, in the queues beneath.
    /// As in Hadoop, a percentage counts as not set.
    pub max_container_allocation: Option<Limit>,
    /// How many applications may run here and beneath.
    pub max_running_apps: Option<u32>,
    /// For a leaf: the part of its share that masters may hold, or -1 for no limit.
    pub max_am_share: Option<f32>,
    /// How its members are ordered. Not inherited.
    pub policy: Option<PolicyName>,
    /// How long it stays under its minimum before it preempts. Inherited.
    pub min_share_preemption_timeout: Option<Millis>,
    /// How long an application stays under its threshold before it preempts. Inherited.
    pub fair_share_preemption_timeout: Option<Millis>,
    /// The part of its fair share under which an application is starved. Inherited.
    pub fair_share_preemption_threshold: Option<f32>,
    /// Whether containers here may be victims. `false` binds the queues beneath too.
    pub allow_preemption_from: bool,
    /// Who may submit here and beneath. The default is everybody for the root, else nobody.
    pub acl_submit: Option<Acl>,
    /// Who administers it, and so may also submit. The default is as for `acl_submit`.
    pub acl_administer: Option<Acl>,
}

impl Default for QueueConfig {
    fn default() -> Self {
        Self {
            is_parent: false,
            weight: 1.0,
            min_resources: Resources::ZERO,
            max_resources: None,
            max_child_resources: None,
            max_container_allocation: None,
            max_running_apps: None,
            max_am_share: None,
            policy: None,
            min_share_preemption_timeout: None,
            fair_share_preemption_timeout: None,
            fair_share_preemption_threshold: None,
            allow_preemption_from: true,
            acl_submit: None,
            acl_administer: None,
        }
    }
}

macro_rules! setters {
    ($($field:ident: $value:ty),* $(,)?) => {$(
        #[doc = concat!("Sets the field [`", stringify!($field), "`](#structfield.", stringify!($field), ").")]
        #[must_use]
        pub fn $field(mut self, value: $value) -> Self {
            self.$field = value.into();
            self
        }
    )*};
}

impl QueueConfig {
    setters! {
        is_parent: bool,
        weight: f32,
        min_resources: Resources,
        max_resources: Limit,
        max_child_resources: Limit,
        max_container_allocation: Limit,
        max_running_apps: u32,
        max_am_share: f32,
        policy: PolicyName,
        min_share_preemption_timeout: Millis,
        fair_share_preemption_timeout: Millis,
        fair_share_preemption_threshold: f32,
        allow_preemption_from: bool,
        acl_submit: Acl,
        acl_administer: Acl,
    }

    fn validate(&self, resource_count: usize) -> Result<(), String> {
        let minimum = Some(Limit::from(self.min_resources.clone()));
        for (name, limit) in [
            ("minResources", &minimum),
            ("maxResources", &self.max_resources),
            ("maxChildResources", &self.max_child_resources),
            ("maxContainerAllocation", &self.max_container_allocation),
        ] {
            if let Some(limit) = limit.as_ref().filter(|limit| !limit.is_valid(resource_count)) {
                return Err(format!("{name} is {limit:?}: use declared resource types, each finite and 0 or more"));
            }
        }
        for (name, value, range, wanted) in [
            ("weight", Some(self.weight), f32::MIN..=f32::MAX, "a finite number"),
            ("maxAMShare", self.max_am_share, f32::MIN..=1.0, "a finite number, 1 or less; -1 is no limit"),
            ("fairSharePreemptionThreshold", self.fair_share_preemption_threshold, 0.0..=1.0, "a part from 0 to 1"),
        ] {
            if let Some(value) = value.filter(|value| !range.contains(value)) {
                return Err(format!("{name} is {value}: give {wanted}"));
            }
        }
        Ok(())
    }
}

/// The declared queues, the defaults for all queues, the users' limits and the placement rules.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Allocations {
    /// The declared queues by full name, such as `root.prod.etl`. The root need not be among them.
    pub queues: BTreeMap<String, QueueConfig>,
    /// The policy of every queue that names none, the root included.
    pub default_policy: PolicyName,
    /// The maximum of every queue that sets none, parents and the root included.
    pub default_max_resources: Limit,
    /// The running-application limit of every queue that sets none, parents and the root included.
    pub default_max_running_apps: Option<u32>,
    /// The master share of every leaf that sets none.
    pub default_max_am_share: f32,
    /// The root's minimum-share timeout unless it sets one. `None` is never.
    pub default_min_share_preemption_timeout: Option<Millis>,
    /// The root's fair-share timeout unless it sets one. `None` is never.
    pub default_fair_share_preemption_timeout: Option<Millis>,
    /// The root's fair-share threshold unless it sets one.
    pub default_fair_share_preemption_threshold: f32,
    /// How many applications each of these users may run.
    pub user_max_apps: BTreeMap<String, u32>,
    /// How many applications any other user may run.
    pub default_user_max_apps: Option<u32>,
    /// The placement rules in order. With none, the [`Settings`](super::Settings) imply them.
    pub placement: Vec<PlacementRule>,
}

impl Default for Allocations {
    fn default() -> Self {
        Self {
            queues: BTreeMap::new(),
            default_policy: PolicyName::Fair,
            default_max_resources: Limit::default(),
            default_max_running_apps: None,
            default_max_am_share: 0.5,
            default_min_share_preemption_timeout: None,
            default_fair_share_preemption_timeout: None,
            default_fair_share_preemption_threshold: 0.5,
            user_max_apps: BTreeMap::new(),
            default_user_max_apps: None,
            placement: Vec::new(),
        }
    }
}

impl Allocations {
    /// Declares a queue, with or without `root.` in front, in place of any of the same name.
    #[must_use]
    pub fn queue(mut self, name: &str, queue: QueueConfig) -> Self {
        self.queues.insert(names::qualified(name), queue);
        self
    }

    /// Adds a placement rule after those so far.
    #[must_use]
    pub fn rule(mut self, rule: PlacementRule) -> Self {
        self.placement.push(rule);
        self
    }

    /// How many applications this user may run, if there is a limit.
    pub fn max_apps_of_user(&self, user: &str) -> Option<u32> {
        self.user_max_apps.get(user).copied().or(self.default_user_max_apps)
    }

    /// The policy that these allocations give a queue, declared or not, by its full name.
    pub fn policy_of(&self, queue: &str) -> PolicyName {
        self.queues.get(queue).and_then(|declared| declared.policy).unwrap_or(self.default_policy)
    }

    /// The queue of this full name. If it was made on demand, it is declared with the limits that it had:
    /// `maxChildResources` binds only undeclared children, so it takes a copy, as do its ancestors.
    pub fn declare(&mut self, queue: &str, is_parent: bool) -> &mut QueueConfig {
        for name in names::ancestors(queue).filter(|&name| name != names::ROOT) {
            let parent = names::parent(name).and_then(|parent| self.queues.get(parent));
            let max_resources = parent.and_then(|parent| parent.max_child_resources.clone());
            let as_it_was =
                QueueConfig { is_parent: is_parent || name != queue, max_resources, ..QueueConfig::default() };
            self.queues.entry(name.to_owned()).or_insert(as_it_was);
        }
        self.queues.entry(queue.to_owned()).or_insert_with(|| QueueConfig::default().is_parent(true))
    }

    pub(super) fn validate(&self, settings: &Settings) -> Result<(), String> {
        let resource_count = settings.resource_count();
        for (name, queue) in &self.queues {
            if !names::is_legal(name) || names::qualified(name) != *name {
                return Err(format!(
                    "{name:?} is not a full queue name: give \"root\" and up to {MAX_QUEUE_DEPTH} more parts, \
                     joined by dots, none empty or padded"
                ));
            }
            queue.validate(resource_count).map_err(|fault| format!("in queue {name:?}, {fault}"))?;
        }
        QueueConfig::default()
            .max_resources(self.default_max_resources.clone())
            .max_am_share(self.default_max_am_share)
            .fair_share_preemption_threshold(self.default_fair_share_preemption_threshold)
            .validate(resource_count)
            .map_err(|fault| format!("the default {fault}"))?;
        self.placement.iter().try_for_each(|rule| rule.validate(settings.release))
    }

    pub(super) fn declare_ancestors(&mut self) {
        let declared: Vec<String> = self.queues.keys().cloned().collect();
        for ancestor in declared.iter().flat_map(|name| names::ancestors(name).skip(1)) {
            if ancestor != names::ROOT {
                self.queues.entry(ancestor.to_owned()).or_default().is_parent = true;
            }
        }
        if let Some(root) = self.queues.get_mut(names::ROOT) {
            root.is_parent = true;
        }
    }
}
