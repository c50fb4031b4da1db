//! Findings about site properties.

use super::keys::{SCHEDULER, SWITCHES};
use super::resources::TYPES;
use super::settings::{FAIR, fair};
use super::{CAPACITY_QUEUES, Site};
use crate::config::{Assignment, Config};
use crate::formats::finding::{Code, Finding, Findings, meant_switch, quoted};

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
        audit.findings.extend(self.unknown_keys(config.settings()).take(Findings::LIMIT + 1));
        audit.findings.extend(self.missing_allocation_file());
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
            self.note(
                key,
                Code::OtherScheduler,
                message,
                "give the queues in a fair-scheduler.xml, and leave these out",
            );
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
        for key in SWITCHES.map(fair).into_iter().chain(["yarn.acl.enable".to_owned()]) {
            if let Some(value) = site.get(&key).filter(|_| site.boolean(&key).is_none()) {
                let message = format!("{key} is {}, so Hadoop uses its default", quoted(&value));
                let (property, meant) = (&site.properties[&key], meant_switch(&value));
                let finding =
                    Finding::new(Code::SurprisingValue, message, format!("write {}", meant.unwrap_or("true or false")));
                self.findings
                    .add(finding.by(meant.and_then(|meant| property.with_value(meant))).at(property.span.clone()));
            }
        }
        let most = fair("max.assign");
        if matches!(site.int(&most), Ok(Some(2..))) && !matches!(settings.assignment, Assignment::AtMost(_)) {
            let fix = "for it to count, set assignmultiple to true and dynamic.max.assign to false; else remove it";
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
