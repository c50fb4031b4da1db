//! Findings that need the tree of queues as Hadoop makes it, in a cluster.

use super::minimums::Minimums;
use super::spans::Spans;
use super::{Loaded, bound_parents};
use crate::config::{Config, Limit, QueueConfig, Settings};
use crate::formats::Finding;
use crate::formats::finding::Findings;
use crate::model::{NodeSpec, Resources};
use crate::scheduler::FairScheduler;

pub(super) const MAX_DEFAULT: &str = "queueMaxResourcesDefault";
/// Stands for a cluster of any size.
const VAST: i64 = 1 << 40;

/// What is known beside the allocation file.
#[derive(Clone, Copy)]
pub(crate) struct Known<'a> {
    /// With none, only what no number of nodes would mend is found.
    pub(crate) nodes: Option<&'a [NodeSpec]>,
    /// Whether the settings are the cluster's own, and not defaults for want of a site file.
    pub(crate) has_site: bool,
    pub(crate) master: &'a Resources,
}

impl Loaded {
    /// What is wrong with these allocations in a cluster of these nodes: minimums that cannot all be met, defaults
    /// that bind parents, and limits that are never reached or that hold no master of this size and a task. The size
    /// is rounded as an ask is, so [`Resources::ZERO`] stands for the smallest container.
    pub fn cluster_findings(&self, nodes: &[NodeSpec], master: &Resources) -> Vec<Finding> {
        self.findings_given(Known { nodes: Some(nodes), has_site: true, master })
    }

    pub(crate) fn findings_given(&self, known: Known<'_>) -> Vec<Finding> {
        let Self { config, spans, .. } = self;
        let cluster = match known.nodes {
            Some(nodes) => {
                nodes.iter().fold(Resources::ZERO, |total, node| total.zip(&node.capacity, i64::saturating_add))
            }
            None => config.settings().resource_names().map(|_| VAST).collect(),
        };
        let mut scheduler = FairScheduler::new(config.clone());
        let [master, task] =
            [known.master, &Resources::ZERO].map(|size| scheduler.rounded(&size.max(&Resources::new(1, 0))));
        // Shares depend on the total alone, so one node stands for all.
        if cluster.is_zero() || scheduler.add_node(0, NodeSpec::new("all", cluster.clone())).is_err() {
            return Vec::new();
        }
        let mut findings = Findings::default();
        Minimums::new(config, spans, &mut findings).in_cluster(&cluster);
        bound_parents::by_resources(config, spans, &cluster, &mut findings);
        let mut audit = ClusterAudit { config, spans, known, scheduler: &scheduler, cluster, master, task, findings };
        audit.room();
        audit.reach();
        audit.findings.sorted()
    }
}

pub(super) struct ClusterAudit<'a> {
    pub(super) config: &'a Config,
    pub(super) spans: &'a Spans,
    pub(super) known: Known<'a>,
    pub(super) scheduler: &'a FairScheduler,
    pub(super) cluster: Resources,
    pub(super) master: Resources,
    /// The smallest container.
    pub(super) task: Resources,
    pub(super) findings: Findings,
}

impl<'a> ClusterAudit<'a> {
    pub(super) fn settings(&self) -> &'a Settings {
        self.config.settings()
    }

    pub(super) fn declared(&self, queue: &str) -> Option<&'a QueueConfig> {
        self.config.allocations().queues.get(queue)
    }

    pub(super) fn resolved(&self, limit: &Limit) -> Resources {
        limit.resolve(&self.cluster, self.settings().resource_count())
    }

    /// The maximum of a queue, and the element that gives it.
    pub(super) fn maximum_of(&self, queue: &str) -> (&'a Limit, &'static str) {
        match self.declared(queue).and_then(|declared| declared.max_resources.as_ref()) {
            Some(own) => (own, "maxResources"),
            None => (&self.config.allocations().default_max_resources, MAX_DEFAULT),
        }
    }

    /// Notes a finding about an element of this queue, or about the default that stands for it.
    pub(super) fn note(&mut self, queue: &str, element: &str, finding: Finding) {
        // A value may move between a queue and the default, and the finding is still the same.
        let setting = super::elements::setting_of(element).unwrap_or(element);
        let subject = format!("{setting} {}", finding.subject.as_deref().unwrap_or_default());
        self.findings.add(finding.in_queue(queue).about(subject).at(self.spans.of(queue, element, element)));
    }
}

/// Whether it limits this resource. `100%` and `2147483647` are ways to write that it does not.
pub(super) fn limit_on(limit: &Limit, index: usize) -> bool {
    match limit {
        Limit::Amounts(amounts) => {
            amounts.get(index).is_some_and(|&amount| amount != i64::MAX && amount != i64::from(i32::MAX))
        }
        Limit::Fractions(parts) => parts.get(index).or(parts.last()).is_some_and(|&part| part != 1.0),
    }
}
