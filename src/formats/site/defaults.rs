//! What a variable stands for when no site file sets it.

/// The entries of Hadoop 3.5.0's `yarn-default.xml` that concern sizes, scheduling and heartbeats. The Fair
/// Scheduler's own properties have none there, so Hadoop cannot expand them either.
const YARN_DEFAULT: [(&str, &str); 18] = [
    ("yarn.acl.enable", "false"),
    ("yarn.nodemanager.resource.cpu-vcores", "-1"),
    ("yarn.nodemanager.resource.detect-hardware-capabilities", "false"),
    ("yarn.nodemanager.resource.memory-mb", "-1"),
    ("yarn.nodemanager.resource.system-reserved-memory-mb", "-1"),
    ("yarn.resourcemanager.activities-manager.app-activities.max-queue-length", "100"),
    ("yarn.resourcemanager.activities-manager.app-activities.ttl-ms", "600000"),
    ("yarn.resourcemanager.activities-manager.scheduler-activities.ttl-ms", "600000"),
    ("yarn.resourcemanager.nodemanagers.heartbeat-interval-max-ms", "1000"),
    ("yarn.resourcemanager.nodemanagers.heartbeat-interval-min-ms", "1000"),
    ("yarn.resourcemanager.nodemanagers.heartbeat-interval-ms", "1000"),
    ("yarn.resourcemanager.resource-profiles.enabled", "false"),
    ("yarn.resourcemanager.resource-profiles.source-file", "resource-profiles.json"),
    ("yarn.scheduler.include-port-in-node-name", "false"),
    ("yarn.scheduler.maximum-allocation-mb", "8192"),
    ("yarn.scheduler.maximum-allocation-vcores", "4"),
    ("yarn.scheduler.minimum-allocation-mb", "1024"),
    ("yarn.scheduler.minimum-allocation-vcores", "1"),
];

pub(super) fn value_of(key: &str) -> Option<&'static str> {
    YARN_DEFAULT.iter().find(|&&(name, _)| name == key).map(|&(_, value)| value)
}
