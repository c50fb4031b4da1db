//! Findings about site properties.

use super::resources::TYPES;
use super::settings::{FAIR, fair};
use super::{CAPACITY_QUEUES, Site};
use crate::config::{Assignment, Config};
use crate::formats::finding::{Code, Finding, Findings, nearest, quoted};

pub(crate) const SCHEDULER: &str = "yarn.resourcemanager.scheduler.class";

/// The Fair Scheduler's own properties, after `yarn.scheduler.fair.`: its switches, then the rest.
const SWITCHES: [&str; 10] = [
    "allow-undeclared-pools",
    "am.preemption",
    "assignmultiple",
    "continuous-scheduling-enabled",
    "dynamic.max.assign",
    "migration.mode",
    "no-terminal-rule.check",
    "preemption",
    "sizebasedweight",
    "user-as-default-queue",
];
const VALUES: [&str; 12] = [
    "allocation.file",
    "continuous-scheduling-sleep-ms",
    "locality-delay-node-ms",
    "locality-delay-rack-ms",
    "locality.threshold.node",
    "locality.threshold.rack",
    "max.assign",
    "preemption.cluster-utilization-threshold",
    "reservable-nodes",
    "update-interval-ms",
    "waitTimeBeforeKill",
    "waitTimeBeforeNextStarvationCheck",
];
/// Other properties that are read, and so worth telling from their misspellings.
const OTHERS: [&str; 11] = [
    "yarn.scheduler.minimum-allocation-mb",
    "yarn.scheduler.minimum-allocation-vcores",
    "yarn.scheduler.maximum-allocation-mb",
    "yarn.scheduler.maximum-allocation-vcores",
    "yarn.scheduler.increment-allocation-mb",
    "yarn.scheduler.increment-allocation-vcores",
    "yarn.scheduler.reservation-threshold.increment-multiple",
    "yarn.nodemanager.resource.memory-mb",
    "yarn.nodemanager.resource.cpu-vcores",
    SCHEDULER,
    TYPES,
];

/// Properties that change Hadoop's decisions and not ours: each with its harmless value, and what it turns on.
const NOT_MODELLED: [(&str, &str, &str); 14] = [
    ("yarn.scheduler.fair.continuous-scheduling-enabled", "false", "continuous scheduling"),
    ("yarn.scheduler.fair.migration.mode", "false", "the mode for converting to the Capacity Scheduler"),
    (
        "yarn.resourcemanager.scheduler.autocorrect.container.allocation",
        "false",
        "the correction of asks by containers already granted",
    ),
    ("yarn.scheduler.include-port-in-node-name", "false", "locality by host and port"),
    ("yarn.node-labels.enabled", "false", "scheduling by node labels"),
    ("yarn.resourcemanager.reservation-system.enable", "false", "the system of advance reservations"),
    (
        "yarn.resourcemanager.opportunistic-container-allocation.enabled",
        "false",
        "the granting of opportunistic containers",
    ),
    ("yarn.nodemanager.distributed-scheduling.enabled", "false", "distributed scheduling"),
    ("yarn.resourcemanager.placement-constraints.handler", "disabled", "scheduling by placement constraints"),
    ("yarn.resourcemanager.application-tag-based-placement.enable", "false", "placement by application tags"),
    (
        "yarn.resourcemanager.nodemanagers.heartbeat-interval-scaling-enable",
        "false",
        "the scaling of heartbeats by load",
    ),
    (
        "yarn.authorization-provider",
        "org.apache.hadoop.yarn.security.ConfiguredYarnAuthorizer",
        "authorisation by a plug-in",
    ),
    ("yarn.nodemanager.resource.detect-hardware-capabilities", "false", "the sizing of nodes from their hardware"),
    ("yarn.nodemanager.resource-plugins", "", "the discovery of devices on nodes"),
];

impl Site {
    /// What is wrong with these properties, alone and beside the allocations of `config`, and which
    /// of them would change Hadoop's decisions but are not modelled.
    pub fn findings(&self, config: &Config) -> Vec<Finding> {
        let mut audit = Audit { site: self, config, findings: self.noticed.clone() };
        audit.scheduler_class();
        audit.capacity_queues();
        audit.unknown_keys();
        audit.not_modelled();
        audit.idle_values();
        audit.preemption();
        audit.findings.extend(self.release_findings(config));
        audit.findings.sorted()
    }
}

struct Audit<'a> {
    site: &'a Site,
    config: &'a Config,
    findings: Findings,
}

impl Audit<'_> {
    fn note(&mut self, key: &str, code: Code, message: impl Into<String>, fix: impl Into<String>) {
        let span = self.site.properties.get(key).map(|property| property.span.clone());
        self.findings.add(Finding::new(code, message, fix).at(span));
    }

    /// A property that was read from a `yarn-site.xml`, which shows that we have the cluster's own.
    fn key_of_yarn_site<'a>(site: &'a Site, prefix: &'a str) -> Option<&'a str> {
        site.keys_under(prefix)
            .map(|(key, _)| key)
            .find(|&key| site.properties[key].span.file().ends_with("yarn-site.xml"))
    }

    fn scheduler_class(&mut self) {
        let fix =
            format!("set {SCHEDULER} to org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler");
        match (self.site.get(SCHEDULER), Self::key_of_yarn_site(self.site, FAIR)) {
            (Some(class), _) if !class.ends_with("FairScheduler") => {
                let class = quoted(class.rsplit('.').next().unwrap_or_default());
                let message = format!(
                    "the scheduler class is {class}, so this cluster reads neither the fair settings nor the allocation file"
                );
                self.note(SCHEDULER, Code::OtherScheduler, message, fix);
            }
            (None, Some(key)) => {
                let message = "there are fair settings but no scheduler class, and Apache Hadoop's default is the CapacityScheduler";
                self.note(key, Code::SchedulerNotSet, message, fix);
            }
            _ => {}
        }
    }

    fn capacity_queues(&mut self) {
        // Another class has a finding of its own.
        let is_other_class = self.site.get(SCHEDULER).is_some_and(|class| !class.ends_with("FairScheduler"));
        if let Some((key, _)) = self.site.keys_under(CAPACITY_QUEUES).next().filter(|_| !is_other_class) {
            let message = "these are queues of the Capacity Scheduler, which is not modelled: \
                           the Fair Scheduler runs here, and ignores them";
            self.note(key, Code::OtherScheduler, message, "give the queues in a fair-scheduler.xml");
        }
    }

    fn unknown_keys(&mut self) {
        let fair_keys: Vec<String> = SWITCHES.iter().chain(&VALUES).map(|name| fair(name)).collect();
        let known: Vec<&str> = fair_keys.iter().map(String::as_str).chain(OTHERS).collect();
        for (key, property) in &self.site.properties {
            let is_typed = property.span.line().is_none();
            let is_ours = is_typed || key.get(..5).is_some_and(|start| start.eq_ignore_ascii_case("yarn."));
            if !is_ours
                || known.contains(&key.as_str())
                || self.site.lacks(key).is_some()
                || key.starts_with(&fair("am.preemption."))
                || self.findings.is_cut()
            {
                continue;
            }
            let shortened = || known.iter().copied().find(|full| is_typed && full.ends_with(&format!(".{key}")));
            let (fault, fix) = if let Some(likely) = nearest(key, known.iter().copied()).or_else(shortened) {
                ("Hadoop has no property", format!("write {likely}"))
            } else if key.starts_with(FAIR) {
                ("the Fair Scheduler of Apache Hadoop 3 has no property", "remove it".to_owned())
            } else if self.is_of_undeclared_type(key) {
                (
                    "no declared resource type has the property",
                    format!("check its spelling, and that {TYPES} lists the type"),
                )
            } else {
                continue;
            };
            self.note(key, Code::UnknownProperty, format!("{fault} {}", quoted(key)), fix);
        }
    }

    fn is_of_undeclared_type(&self, key: &str) -> bool {
        let is_declared = |name: &str| self.config.settings().resource_index(name).is_some();
        let parts = ["units", "type", "tags", "minimum-allocation", "maximum-allocation", "increment-allocation"];
        match key.strip_prefix("yarn.resource-types.") {
            Some(rest) => !rest.rsplit_once('.').is_some_and(|(name, part)| is_declared(name) && parts.contains(&part)),
            None => key.strip_prefix("yarn.nodemanager.resource-type.").is_some_and(|name| !is_declared(name)),
        }
    }

    fn not_modelled(&mut self) {
        let fix = "expect the real cluster to decide otherwise where it is used";
        for (key, harmless, what) in NOT_MODELLED {
            let is_on = match harmless {
                "false" => self.site.boolean(key) == Some(true),
                _ => self.site.get(key).is_some_and(|value| value != harmless),
            };
            if is_on {
                self.note(key, Code::NotModelled, format!("{key} turns on {what}, which is not modelled"), fix);
            }
        }
        for name in self.config.settings().resource_names() {
            let key = format!("{TYPES}.{name}.tags");
            if self.site.get(&key).is_some_and(|tags| tags.contains("system:csi-volume")) {
                let message = format!(
                    "Hadoop leaves the volume {name} out of its sums, which is not modelled: here it counts like any resource"
                );
                self.note(&key, Code::NotModelled, message, fix);
            }
        }
    }

    /// Values that Hadoop takes, to no effect.
    fn idle_values(&mut self) {
        let (site, settings) = (self.site, self.config.settings());
        for key in SWITCHES.map(fair) {
            if let Some(value) = site.get(&key).filter(|_| site.boolean(&key).is_none()) {
                let message = format!("{key} is {}, so Hadoop uses its default", quoted(&value));
                self.note(&key, Code::SurprisingValue, message, "write true or false");
            }
        }
        let most = fair("max.assign");
        if matches!(site.int(&most), Ok(Some(2..))) && !matches!(settings.assignment, Assignment::AtMost(_)) {
            let fix = "set assignmultiple to true and dynamic.max.assign to false";
            self.note(&most, Code::SurprisingValue, format!("{most} has no effect"), fix);
        }
        for key in ["locality.threshold.node", "locality.threshold.rack"].map(fair) {
            if settings.locality_delay.is_none() && matches!(site.float(&key), Ok(Some(part)) if part > 0.0) {
                let fix = "give both the node and the rack threshold, each 0 or more";
                self.note(&key, Code::SurprisingValue, format!("{key} has no effect alone"), fix);
            }
        }
    }

    fn preemption(&mut self) {
        let (allocations, key) = (self.config.allocations(), fair("preemption"));
        let queues = || allocations.queues.values();
        let for_fair_share = allocations.default_fair_share_preemption_timeout.is_some()
            || queues().any(|queue| queue.fair_share_preemption_timeout.is_some());
        let for_minimum = allocations.default_min_share_preemption_timeout.is_some()
            || queues().any(|queue| queue.min_share_preemption_timeout.is_some());
        let has_timeout = for_fair_share || for_minimum && queues().any(|queue| !queue.min_resources.is_zero());
        let Some(preemption) = &self.config.settings().preemption else {
            if has_timeout && (self.site.get(&key).is_some() || Self::key_of_yarn_site(self.site, "").is_some()) {
                let message = "the allocation file has preemption timeouts, but preemption is off";
                self.note(&key, Code::TimeoutWithoutPreemption, message, format!("set {key} to true"));
            }
            return;
        };
        if !has_timeout {
            let message = "preemption is on, but no queue has a timeout that applies, and the default is never";
            self.note(
                &key,
                Code::PreemptionWithoutTimeout,
                message,
                "set <defaultFairSharePreemptionTimeout> in the allocation file",
            );
        }
        if preemption.utilization_threshold >= 1.0 {
            let message = format!(
                "preemption waits until utilisation exceeds the threshold of {}, which it never does",
                preemption.utilization_threshold
            );
            self.note(
                &fair("preemption.cluster-utilization-threshold"),
                Code::PreemptionThreshold,
                message,
                "give a part below 1, such as 0.8",
            );
        }
    }
}
