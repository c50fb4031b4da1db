//! The properties that an older release lacks, and what we do not follow of it.

use super::Site;
use super::resources::TYPES;
use super::settings::{FAIR, fair};
use crate::config::{Change, Config, QueueConfig};
use crate::formats::finding::{Code, Finding, quoted};

/// The change that brought a property, if that came after 2.6.
fn change_that_brought(key: &str) -> Option<Change> {
    match key.strip_prefix(FAIR) {
        Some("dynamic.max.assign" | "reservable-nodes") => Some(Change::ChildLimits),
        Some("waitTimeBeforeNextStarvationCheck") => Some(Change::PreemptionByApp),
        Some("am.preemption") => Some(Change::AmPreemption),
        Some(name) => name.starts_with("am.preemption.").then_some(Change::AmPreemptionByQueue),
        None if key == "yarn.scheduler.reservation-threshold.increment-multiple" => Some(Change::ChildLimits),
        None if !key.starts_with(TYPES) => None,
        None if key.ends_with(".increment-allocation") => Some(Change::IncrementsByType),
        None => Some(Change::ResourceTypes),
    }
}

impl Site {
    /// The change that brought this property, if the release is too old to read it.
    pub(super) fn lacks(&self, key: &str) -> Option<Change> {
        change_that_brought(key).filter(|&change| !self.release.has(change))
    }

    pub(super) fn release_findings(&self, config: &Config) -> impl Iterator<Item = Finding> {
        let ignored = self.properties.iter().filter_map(|(key, property)| {
            Some(
                Finding::newer(&quoted(key), self.lacks(key)?, self.release)
                    .by(property.removed())
                    .at(property.span.clone()),
            )
        });
        self.not_followed(config).into_iter().chain(ignored)
    }

    /// Where the release decides otherwise than we do, as far as this configuration can show it.
    fn not_followed(&self, config: &Config) -> Vec<Finding> {
        let (release, settings) = (self.release, config.settings());
        let (preempts, preemption) = (settings.preemption.is_some(), fair("preemption"));
        let has_minimum = config.allocations().queues.values().any(|queue| !queue.min_resources.is_zero());
        let has_maximum = |queue: &QueueConfig| queue.max_resources.is_some() || queue.max_child_resources.is_some();
        let differences = [
            (
                release.overflows_shares() && config.allocations().queues.values().any(has_maximum),
                "",
                "has an overflow: where a queue with a maximum precedes a sibling with none, the shares of all the \
                 siblings can shrink to that maximum in total",
            ),
            (
                !release.has(Change::ChildLimits),
                "",
                "lets a queue pass its maximum by one container, lets a container of any size reserve any number of \
                 nodes, and takes maxAMShare of the queue's present fair share alone",
            ),
            (
                !release.has(Change::PreemptionByApp),
                "",
                "lets a drf queue stand under a fair parent, and fifo be the default policy",
            ),
            (
                !release.has(Change::ChildLimits),
                "",
                "reads 8192.0 mb as 0 mb, and keeps the spaces around a queue's name",
            ),
            (
                preempts && !release.has(Change::PreemptionByApp),
                &preemption,
                "preempts a total for all starved queues every preemptionInterval, and keeps the room for nobody",
            ),
            (
                preempts && release.has(Change::PreemptionByApp) && !release.has(Change::VictimsAddUp),
                &preemption,
                "tests each victim on a node alone, and so may take an application below its fair share",
            ),
            (
                preempts && has_minimum && !release.has(Change::MinShareByResource),
                &preemption,
                "finds what a queue lacks of its minimum by its policy's measure, not for each resource",
            ),
            (
                settings.resource_count() > 2 && !release.has(Change::AmountsByName),
                TYPES,
                "can name no further resource in an allocation file, and shares them otherwise or not at all",
            ),
        ];
        let finding = |(_, key, difference): (bool, &str, &str)| {
            let message = format!("Hadoop {release} {difference}; here that is as in 3.5");
            Finding::new(Code::ReleaseNotFollowed, message, "expect the real cluster to decide otherwise there")
                .at(self.properties.get(key).map(|property| property.span.clone()))
        };
        differences.into_iter().filter(|&(applies, ..)| applies).map(finding).collect()
    }
}
