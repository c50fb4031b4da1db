//! Findings that depend on the size of the cluster.

use std::collections::BTreeMap;

use super::Loaded;
use crate::config::{Config, PolicyName, names};
use crate::formats::Finding;
use crate::formats::finding::{Code, Findings, quoted};
use crate::model::{NodeSpec, Resources};

impl Loaded {
    /// What is wrong with these allocations in a cluster of these nodes: minimums that cannot all
    /// be met, and limits that hold no master even of the smallest size.
    pub fn cluster_findings(&self, nodes: &[NodeSpec]) -> Vec<Finding> {
        let mut findings = Findings::default();
        let cluster = nodes.iter().fold(Resources::ZERO, |total, node| total.zip(&node.capacity, i64::saturating_add));
        if !cluster.is_zero() {
            self.check_minimums(&cluster, &mut findings);
            self.check_masters(&cluster, &mut findings);
        }
        findings.sorted()
    }

    fn check_minimums(&self, cluster: &Resources, findings: &mut Findings) {
        let queues = &self.config.allocations().queues;
        // What each queue's children are promised. A name sorts after its parent's, so children come first.
        let mut promised: BTreeMap<&str, Resources> = BTreeMap::new();
        for (name, queue) in queues.iter().rev() {
            let Some(parent) = names::parent(name) else { continue };
            let own = promised
                .get(name.as_str())
                .map_or(queue.min_resources.clone(), |below| below.max(&queue.min_resources));
            let sum = promised.entry(parent).or_default();
            *sum = sum.zip(&own, i64::saturating_add);
        }
        if let Some(total) = promised.get(names::ROOT).filter(|total| !total.fits_in(cluster)) {
            let largest = queues.iter().max_by_key(|(_, queue)| queue.min_resources.memory());
            let message = format!("the minimums add up to {total}, and the cluster has {cluster}");
            let finding = Finding::new(
                Code::MinsExceedCluster,
                message,
                "lower them, or give the real cluster with --nodes and --node-size",
            );
            findings.add(finding.at(largest.and_then(|(name, _)| self.places.of(name, "minResources", ""))));
        }
    }

    fn check_masters(&self, cluster: &Resources, findings: &mut Findings) {
        let (config, allocations) = (&self.config, self.config.allocations());
        let master = smallest_container(config);
        // The most that each queue can ever have, or `None` beneath a fault that is reported already.
        let mut room: BTreeMap<&str, Option<Resources>> = BTreeMap::new();
        let others = allocations.queues.keys().map(String::as_str).filter(|&name| name != names::ROOT);
        for name in std::iter::once(names::ROOT).chain(others) {
            let above = names::parent(name).map_or(Some(cluster.clone()), |parent| room.get(parent).cloned().flatten());
            let own = above.and_then(|above| {
                let maximum = maximum(config, name, cluster);
                if master.fits_in(&maximum) {
                    return Some(above.min(&maximum));
                }
                let message = format!(
                    "the maximum of {} is {}, below the smallest master of {master}, so nothing can start there",
                    quoted(name),
                    maximum.min(cluster)
                );
                let finding = Finding::new(Code::MaxHoldsNoMaster, message, "raise it, in every resource");
                findings.add(finding.at(self.places.of(name, "maxResources", "queueMaxResourcesDefault")));
                None
            });
            if let Some((queue, own)) = allocations.queues.get(name).filter(|queue| !queue.is_parent).zip(own.as_ref())
            {
                let share = queue.max_am_share.unwrap_or(allocations.default_max_am_share);
                // Under fair a share has no vcores, and Hadoop then takes what is free within the queue's own maximum.
                let is_drf = names::parent(name).is_some_and(|parent| allocations.policy_of(parent) == PolicyName::Drf);
                let base = if is_drf {
                    own.clone()
                } else {
                    maximum(config, name, cluster).min(cluster).with(Resources::MEMORY, own.memory())
                };
                let limit = base.map(|amount| (amount as f64 * f64::from(share)).ceil() as i64);
                if (share + 1.0).abs() >= 0.0001 && !master.fits_in(&limit) {
                    let message = format!(
                        "a master share of {share} gives {} at most {limit}, below the smallest master of {master}, so nothing can start there",
                        quoted(name)
                    );
                    let finding =
                        Finding::new(Code::AmShareHoldsNoMaster, message, "raise <maxAMShare> or the queue's maximum");
                    findings.add(finding.at(self.places.of(name, "maxAMShare", "queueMaxAMShareDefault")));
                }
            }
            room.insert(name, own);
        }
    }
}

/// The maximum in force, where a larger minimum wins.
fn maximum(config: &Config, name: &str, cluster: &Resources) -> Resources {
    let queue = config.allocations().queues.get(name);
    let limit =
        queue.and_then(|queue| queue.max_resources.as_ref()).unwrap_or(&config.allocations().default_max_resources);
    let maximum = limit.resolve(cluster, config.settings().resource_count());
    queue.map_or(maximum.clone(), |queue| maximum.max(&queue.min_resources))
}

fn smallest_container(config: &Config) -> Resources {
    let rounded = config.settings().resource_types.iter().enumerate().map(|(index, kind)| {
        let (least, step) = (kind.minimum.max(i64::from(index == Resources::MEMORY)), kind.increment.max(1));
        ((least + step - 1) / step * step).min(kind.maximum)
    });
    rounded.collect()
}
