//! Findings that depend on the size of the cluster.

use super::Loaded;
use super::audit::{min_above_max, mins_above_parent_max, promised_to_children};
use crate::config::{Limit, PolicyName, names};
use crate::explain::Shortfall;
use crate::formats::Finding;
use crate::formats::finding::{Code, Findings, quoted};
use crate::model::{NodeSpec, Resources};
use crate::scheduler::{FairScheduler, QueueView};

const MAX_DEFAULT: &str = "queueMaxResourcesDefault";
const SHARE_DEFAULT: &str = "queueMaxAMShareDefault";

impl Loaded {
    /// What is wrong with these allocations in a cluster of these nodes: minimums that cannot all
    /// be met, and limits that hold no master of this size. The size is rounded as an ask is, so
    /// [`Resources::ZERO`] stands for the smallest container.
    pub fn cluster_findings(&self, nodes: &[NodeSpec], master: &Resources) -> Vec<Finding> {
        let cluster = nodes.iter().fold(Resources::ZERO, |total, node| total.zip(&node.capacity, i64::saturating_add));
        self.findings_in(cluster, master)
    }

    /// Those of the [`cluster_findings`](Self::cluster_findings) that no number of nodes would mend.
    #[cfg(feature = "cli")]
    pub(crate) fn findings_in_any_cluster(&self, master: &Resources) -> Vec<Finding> {
        const VAST: i64 = 1 << 40;
        self.findings_in(self.config.settings().resource_names().map(|_| VAST).collect(), master)
    }

    fn findings_in(&self, cluster: Resources, master: &Resources) -> Vec<Finding> {
        let mut scheduler = FairScheduler::new(self.config.clone());
        let master = scheduler.rounded(&master.max(&Resources::new(1, 0)));
        // Shares depend on the total alone, so one node stands for all.
        if cluster.is_zero() || scheduler.add_node(0, NodeSpec::new("all", cluster.clone())).is_err() {
            return Vec::new();
        }
        let mut audit =
            ClusterAudit { loaded: self, scheduler: &scheduler, cluster, master, findings: Findings::default() };
        audit.minimums();
        if let Ok(root) = scheduler.queue(names::ROOT) {
            audit.masters(&root, &audit.cluster.clone());
        }
        audit.findings.sorted()
    }
}

struct ClusterAudit<'a> {
    loaded: &'a Loaded,
    scheduler: &'a FairScheduler,
    cluster: Resources,
    master: Resources,
    findings: Findings,
}

impl ClusterAudit<'_> {
    fn minimums(&mut self) {
        let (Loaded { config, spans, .. }, cluster) = (self.loaded, &self.cluster);
        let allocations = config.allocations();
        let promised = promised_to_children(allocations);
        for (name, queue) in &allocations.queues {
            // Fixed maxima were judged when the file was read.
            if let limit @ Limit::Fractions(_) =
                queue.max_resources.as_ref().unwrap_or(&allocations.default_max_resources)
            {
                let maximum = limit.resolve(cluster, config.settings().resource_count());
                self.findings.extend(min_above_max(spans, name, &queue.min_resources, &maximum));
                let ceiling = maximum.max(&queue.min_resources);
                self.findings.extend(
                    promised.get(name.as_str()).and_then(|sum| mins_above_parent_max(spans, name, sum, &ceiling)),
                );
            }
        }
        if let Some(total) = promised.get(names::ROOT).filter(|total| !total.fits_in(cluster)) {
            let children = allocations.queues.iter().filter(|(name, _)| *name != names::ROOT);
            let largest =
                children.max_by_key(|(_, queue)| (queue.min_resources.memory(), queue.min_resources.vcores()));
            let message = format!("the minimums add up to {total}, and the cluster has {cluster}");
            let finding = Finding::new(
                Code::MinsExceedCluster,
                message,
                "lower them, or give the real cluster with --nodes and --node-size",
            );
            self.findings.add(finding.at(largest.and_then(|(name, _)| spans.of(name, "minResources", ""))));
        }
    }

    /// The amounts of a limit that the master exceeds.
    fn short(&self, limit: &Resources) -> String {
        let short = Shortfall::list(self.loaded.config.settings(), limit, &Resources::ZERO, &self.master);
        short.iter().map(|short| short.amount(short.limit)).collect::<Vec<_>>().join(", ")
    }

    /// `above` is the most that the queue's ancestors can ever have.
    fn masters(&mut self, queue: &QueueView<'_>, above: &Resources) {
        let (name, maximum) = (queue.name(), queue.max_resources());
        if !self.master.fits_in(maximum) {
            let message = format!(
                "the maximum of {} is {}, too small for a master of {}, so nothing can start there",
                quoted(name),
                self.short(maximum),
                self.master
            );
            let finding = Finding::new(Code::MaxHoldsNoMaster, message, "raise it, in every resource");
            return self.findings.add(finding.at(self.loaded.spans.of(name, "maxResources", MAX_DEFAULT)));
        }
        let most = above.min(maximum);
        queue.children().for_each(|child| self.masters(&child, &most));
        if queue.children().next().is_some() {
            return;
        }
        // A parent with no declared child stands for the leaves that are created in it.
        let divides_all = queue.parent().is_some_and(|parent| parent.policy() == PolicyName::Drf);
        let alone = if divides_all { most } else { Resources::new(most.memory(), 0) };
        let room = |fair_share| self.scheduler.master_room_at(queue.id(), fair_share);
        let Some(((share, best), (_, busy))) = room(&alone).zip(room(queue.steady_fair_share())) else { return };
        let (code, limit, when, outcome) = if !self.master.fits_in(&best) {
            (Code::AmShareHoldsNoMaster, self.short(&best), "at most", "there")
        } else if !self.master.fits_in(&busy) {
            (Code::BusyShareHoldsNoMaster, self.short(&busy), "only", "there while all queues are active")
        } else {
            return;
        };
        let message = format!(
            "a master share of {share} gives {} {when} {limit}, too small for a master of {}, so nothing can start {outcome}",
            quoted(name),
            self.master
        );
        let finding = Finding::new(code, message, "raise <maxAMShare>, or the queue's share or maximum");
        self.findings.add(finding.at(self.loaded.spans.of(name, "maxAMShare", SHARE_DEFAULT)));
    }
}
