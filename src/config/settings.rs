//! The settings of `yarn-site.xml` and `resource-types.xml` that bear on decisions.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Release;
use crate::model::{MAX_TIME, Millis, Resources};

/// One kind of resource, and the sizes in which containers may hold it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ResourceType {
    /// Such as `memory-mb` or `yarn.io/gpu`.
    pub name: String,
    /// The unit of every amount, such as `Mi` or `G`. Empty for a plain count.
    pub units: String,
    /// Smaller asks are raised to this.
    pub minimum: i64,
    /// The scheduler cuts larger asks down to this. A simulation rejects their jobs, as a ResourceManager does.
    pub maximum: i64,
    /// Asks are rounded up to a multiple of this. Zero, for a custom resource, is no rounding.
    pub increment: i64,
}

impl ResourceType {
    /// A plain count that may be asked for in any amount.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), units: String::new(), minimum: 0, maximum: i64::MAX, increment: 0 }
    }
}

/// How many containers one heartbeat may grant.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Assignment {
    /// One: `assignmultiple` is off.
    #[default]
    Single,
    /// Until more than half of the node's free room is used: `dynamic.max.assign`.
    Dynamic,
    /// This many, and at least one: `max.assign`.
    AtMost(u32),
    /// As many as fit.
    Unlimited,
}

/// Delay scheduling: how many offers, as a part of the number of nodes, a request passes up
/// before it accepts a worse place. Parts above 1 count as 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct LocalityDelay {
    /// Before it accepts a named rack in place of a named node.
    pub node: f32,
    /// Before it accepts any node in place of a named rack.
    pub rack: f32,
}

impl LocalityDelay {
    /// `locality.threshold.node` and `locality.threshold.rack`.
    pub fn new(node: f32, rack: f32) -> Self {
        Self { node, rack }
    }
}

/// When and how containers are taken back. Each queue also needs a timeout before anything is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Preemption {
    /// Starvation is looked for only while more than this part of memory or vcores is in use.
    pub utilization_threshold: f32,
    /// From marking a container to killing it.
    pub wait_before_kill: Millis,
    /// From that kill until the starved application is looked at again.
    pub wait_before_next_check: Millis,
    /// Whether masters may be victims.
    pub masters: bool,
    /// Exceptions to `masters`, by the full name of the leaf queue.
    pub masters_by_queue: BTreeMap<String, bool>,
}

impl Default for Preemption {
    fn default() -> Self {
        Self {
            utilization_threshold: 0.8,
            wait_before_kill: 15_000,
            wait_before_next_check: 10_000,
            masters: true,
            masters_by_queue: BTreeMap::new(),
        }
    }
}

/// The settings that hold for a scheduler's whole life. The default is Hadoop's.
///
/// ```
/// use yarn_fair::config::{Assignment, ResourceType, Settings};
///
/// let mut settings = Settings::default();
/// settings.assignment = Assignment::Dynamic;
/// settings.resource_types.push(ResourceType::new("yarn.io/gpu"));
/// assert_eq!(settings.resource_index("yarn.io/gpu"), Some(2));
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Settings {
    /// `memory-mb`, `vcores`, then any others, in the order of a [`Resources`] vector.
    pub resource_types: Vec<ResourceType>,
    /// How many containers one heartbeat may grant.
    pub assignment: Assignment,
    /// Whether an application's weight grows with the logarithm of its demand.
    pub size_based_weight: bool,
    /// Delay scheduling, or `None` to accept any place at once.
    pub locality_delay: Option<LocalityDelay>,
    /// The part of the nodes that one application may reserve.
    pub reservable_nodes: f32,
    /// A container may reserve a node if it is at least this many increments in size.
    pub reservation_threshold: f32,
    /// Preemption, or `None` for none.
    pub preemption: Option<Preemption>,
    /// The time between ticks under [`advance_to`](crate::FairScheduler::advance_to).
    pub update_interval: Millis,
    /// With no placement rules: whether a submission may create its queue.
    pub allow_undeclared_pools: bool,
    /// With no placement rules: whether a submission that names no queue goes to its user's.
    pub user_as_default_queue: bool,
    /// `yarn.acl.enable`. Queue ACLs bind either way, but with this on a denied submission
    /// creates no queue.
    pub acl_enabled: bool,
    /// Each user's groups, primary first.
    pub user_groups: BTreeMap<String, Vec<String>>,
    /// How many activities are cached for one application, unless 1.2 times the nodes is more.
    pub activities_max_length: u32,
    /// How long an activity is cached.
    pub activities_max_age: Millis,
    /// The release of Hadoop whose queues and placement rules to follow, and whose allocation files to read.
    #[serde(skip_serializing_if = "Release::is_default")]
    pub release: Release,
}

impl Default for Settings {
    fn default() -> Self {
        let built_in = |name: &str, units: &str, minimum: i64, maximum: i64| ResourceType {
            name: name.to_owned(),
            units: units.to_owned(),
            minimum,
            maximum,
            increment: minimum,
        };
        Self {
            resource_types: vec![built_in("memory-mb", "Mi", 1_024, 8_192), built_in("vcores", "", 1, 4)],
            assignment: Assignment::Single,
            size_based_weight: false,
            locality_delay: None,
            reservable_nodes: 0.05,
            reservation_threshold: 2.0,
            preemption: None,
            update_interval: 500,
            allow_undeclared_pools: true,
            user_as_default_queue: true,
            acl_enabled: false,
            user_groups: BTreeMap::new(),
            activities_max_length: 100,
            activities_max_age: 600_000,
            release: Release::default(),
        }
    }
}

impl Settings {
    /// The names of the components of a [`Resources`] vector, in order.
    pub fn resource_names(&self) -> impl Iterator<Item = &str> {
        self.resource_types.iter().map(|kind| kind.name.as_str())
    }

    /// The number of the component that has this name.
    pub fn resource_index(&self, name: &str) -> Option<usize> {
        self.resource_names().position(|known| known == name)
    }

    /// How many kinds of resource there are, memory and vcores included.
    pub fn resource_count(&self) -> usize {
        self.resource_types.len()
    }

    /// The smallest container.
    pub fn minimum_allocation(&self) -> Resources {
        self.resource_types.iter().map(|kind| kind.minimum).collect()
    }

    /// The largest container, where queues and nodes allow it.
    pub fn maximum_allocation(&self) -> Resources {
        self.resource_types.iter().map(|kind| kind.maximum).collect()
    }

    /// Whether a node or container can be of this size.
    pub(crate) fn can_hold(&self, size: &Resources) -> bool {
        size.is_valid(self.resource_count())
    }

    /// A valid size, raised to the minimum and rounded up to the increment.
    #[inline]
    pub(crate) fn rounded_up(&self, size: &Resources) -> Resources {
        let raised = self.resource_types.iter().enumerate().map(|(index, kind)| {
            let amount = size.get(index).max(kind.minimum).cast_unsigned();
            amount.next_multiple_of(kind.increment.max(1).cast_unsigned()).cast_signed()
        });
        raised.collect()
    }

    pub(super) fn validate(&self) -> Result<(), String> {
        self.validate_resource_types()?;
        let delay = self.locality_delay.unwrap_or(LocalityDelay::new(0.0, 0.0));
        let preemption = self.preemption.clone().unwrap_or_default();
        for (name, value) in [("node", delay.node), ("rack", delay.rack)] {
            if !(0.0..=f32::MAX).contains(&value) {
                return Err(format!("the {name} locality threshold is {value}: give a finite number, 0 or more"));
            }
        }
        for (name, value) in [
            ("reservable-nodes", self.reservable_nodes),
            ("the reservation threshold", self.reservation_threshold),
            ("the utilization threshold", preemption.utilization_threshold),
        ] {
            if !value.is_finite() {
                return Err(format!("{name} is {value}: give a finite number"));
            }
        }
        for (name, value, least) in [
            ("the update interval", self.update_interval, 1),
            ("the wait before a kill", preemption.wait_before_kill, 0),
            ("the wait before the next starvation check", preemption.wait_before_next_check, 0),
        ] {
            if !(least..=MAX_TIME).contains(&value) {
                return Err(format!("{name} is {value} ms: give {least} to {MAX_TIME}"));
            }
        }
        Ok(())
    }

    fn validate_resource_types(&self) -> Result<(), String> {
        if !self.resource_names().take(2).eq(["memory-mb", "vcores"]) || self.resource_count() > Resources::MAX_WIDTH {
            return Err(format!(
                "the resource types must be memory-mb, vcores, then others, {} at most",
                Resources::MAX_WIDTH
            ));
        }
        for (index, ResourceType { name, minimum, maximum, increment, .. }) in self.resource_types.iter().enumerate() {
            if self.resource_index(name) != Some(index) {
                return Err(format!("resource type {name:?} is declared twice: remove one"));
            }
            if *maximum < 0 {
                return Err(format!("the maximum allocation of {name:?} is {maximum}: give the minimum or more"));
            }
            let most = Resources::MAX_AMOUNT.min(*maximum);
            if !(0..=most).contains(minimum) {
                return Err(format!(
                    "the minimum allocation of {name:?} is {minimum} and its maximum {maximum}: give 0 to {most}"
                ));
            }
            // Hadoop takes an increment of 0 as no rounding, but not for memory or vcores.
            let least = i64::from(index <= Resources::VCORES);
            if !(least..=Resources::MAX_AMOUNT).contains(increment) {
                return Err(format!(
                    "the allocation increment of {name:?} is {increment}: give {least} to {}",
                    Resources::MAX_AMOUNT
                ));
            }
        }
        Ok(())
    }
}
