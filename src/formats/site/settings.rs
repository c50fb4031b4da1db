//! From properties to the scheduler's settings.

use std::collections::BTreeMap;

use super::Site;
use crate::config::{Allocations, Assignment, Change, Config, LocalityDelay, Preemption, Settings};
use crate::formats::{InputError, java};
use crate::model::{MAX_TIME, Millis};

pub(super) const FAIR: &str = "yarn.scheduler.fair.";
const ACTIVITIES: &str = "yarn.resourcemanager.activities-manager.app-activities.";
const GROUPS: &str = "hadoop.user.group.static.mapping.overrides";

pub(super) fn fair(name: &str) -> String {
    format!("{FAIR}{name}")
}

impl Site {
    /// The settings that bear on the scheduler's decisions.
    ///
    /// # Errors
    /// If a value would stop Hadoop from starting, or is past a limit.
    pub fn settings(&self) -> Result<Settings, InputError> {
        let default = Settings::default();
        let flag = |name: &str, default: bool| self.boolean(&fair(name)).unwrap_or(default);
        let threshold = |name: &str| Ok::<_, InputError>(self.float(&fair(name))?.filter(|&part| part >= 0.0));
        let thresholds = threshold("locality.threshold.node")?.zip(threshold("locality.threshold.rack")?);
        // Hadoop parses these even while continuous scheduling is off.
        self.int(&fair("continuous-scheduling-sleep-ms"))?;
        self.long(&fair("locality-delay-node-ms"))?;
        self.long(&fair("locality-delay-rack-ms"))?;
        let settings = Settings {
            resource_types: self.resource_types()?,
            assignment: match (
                flag("assignmultiple", false),
                flag("dynamic.max.assign", self.release.has(Change::ChildLimits)),
                self.int(&fair("max.assign"))?,
            ) {
                (false, ..) => Assignment::Single,
                (true, true, _) => Assignment::Dynamic,
                (true, false, Some(most @ 1..)) => Assignment::AtMost(most.unsigned_abs()),
                (true, false, _) => Assignment::Unlimited,
            },
            size_based_weight: flag("sizebasedweight", default.size_based_weight),
            locality_delay: thresholds.map(|(node, rack)| LocalityDelay::new(node, rack)),
            reservable_nodes: self.float(&fair("reservable-nodes"))?.unwrap_or(default.reservable_nodes),
            reservation_threshold: self
                .float("yarn.scheduler.reservation-threshold.increment-multiple")?
                .unwrap_or(default.reservation_threshold),
            preemption: flag("preemption", false).then(|| self.preemption()).transpose()?,
            update_interval: match self.long(&fair("update-interval-ms"))? {
                None | Some(..0) => default.update_interval,
                Some(_) => self.wait("update-interval-ms", 1, default.update_interval)?,
            },
            allow_undeclared_pools: flag("allow-undeclared-pools", default.allow_undeclared_pools),
            user_as_default_queue: flag("user-as-default-queue", default.user_as_default_queue),
            acl_enabled: self.boolean("yarn.acl.enable").unwrap_or(false),
            user_groups: self.user_groups()?,
            activities_max_length: self
                .int(&format!("{ACTIVITIES}max-queue-length"))?
                .map_or(default.activities_max_length, |length| length.max(0).unsigned_abs()),
            activities_max_age: self
                .long(&format!("{ACTIVITIES}ttl-ms"))?
                .map_or(default.activities_max_age, |age| age.max(0).unsigned_abs()),
            release: self.release,
        };
        Config::new(settings.clone(), Allocations::default())
            .map_err(|cause| InputError::new("site", cause, "mend that setting"))?;
        Ok(settings)
    }

    fn preemption(&self) -> Result<Preemption, InputError> {
        let default = Preemption::default();
        let prefix = fair("am.preemption.");
        let exceptions = self.keys_under(&prefix).filter(|(key, _)| self.get(key).is_some());
        self.int(&fair("waitTimeBeforeKill"))?;
        Ok(Preemption {
            utilization_threshold: self
                .float(&fair("preemption.cluster-utilization-threshold"))?
                .unwrap_or(default.utilization_threshold),
            wait_before_kill: self.wait("waitTimeBeforeKill", 0, default.wait_before_kill)?,
            wait_before_next_check: self.wait(
                "waitTimeBeforeNextStarvationCheck",
                0,
                default.wait_before_next_check,
            )?,
            masters: self.boolean(&fair("am.preemption")).unwrap_or(default.masters),
            masters_by_queue: exceptions
                .map(|(key, queue)| (queue.to_owned(), self.boolean(key).unwrap_or(true)))
                .collect(),
        })
    }

    fn wait(&self, name: &str, least: Millis, default: Millis) -> Result<Millis, InputError> {
        let key = fair(name);
        let Some(given) = self.long(&key)? else { return Ok(default) };
        let valid = Millis::try_from(given).ok().filter(|time| (least..=MAX_TIME).contains(time));
        valid.ok_or_else(|| {
            self.error(&key, "this is out of range", &format!("give {least} to {MAX_TIME} milliseconds"))
        })
    }

    fn user_groups(&self) -> Result<BTreeMap<String, Vec<String>>, InputError> {
        let mut user_groups = BTreeMap::new();
        for entry in self.get(GROUPS).unwrap_or_default().split(';').filter(|entry| !entry.is_empty()) {
            let mut parts = entry.split('=').filter(|part| !part.is_empty());
            let (Some(user), groups, None) = (parts.next(), parts.next(), parts.next()) else {
                return Err(self.error(GROUPS, "an entry is malformed", "write user=group,group;user=group"));
            };
            let groups = groups.unwrap_or_default().split(',').filter(|group| !java::trim(group).is_empty());
            user_groups.insert(user.to_owned(), groups.map(str::to_owned).collect());
        }
        Ok(user_groups)
    }
}
