//! Findings about what a file means, once it has been read.

use std::collections::{BTreeMap, BTreeSet};

use super::Spans;
use super::defaults::DEFAULT_POLICY;
use crate::config::{Acl, Allocations, Change, Limit, PolicyName, Release, RuleKind, names};
use crate::formats::finding::{Code, Finding, Findings, quoted};
use crate::model::Resources;

pub(super) struct Audit<'a> {
    pub(super) allocations: &'a Allocations,
    pub(super) spans: &'a Spans,
    pub(super) findings: &'a mut Findings,
    pub(super) resource_count: usize,
    pub(super) release: Release,
}

impl Audit<'_> {
    pub(super) fn run(&mut self) {
        self.policies();
        self.default_queue();
        self.minimums();
        self.running_apps();
        self.acls();
        self.rule_targets();
    }

    fn note(&mut self, (queue, element, default): (&str, &str, &str), finding: Finding) {
        self.findings.add(finding.at(self.spans.of(queue, element, default)));
    }

    fn policies(&mut self) {
        let allocations = self.allocations;
        if allocations.policy_of(names::ROOT) == PolicyName::Fifo {
            let message = "the root is fifo, and Hadoop creates no queue under a fifo parent";
            self.note(
                (names::ROOT, "schedulingPolicy", DEFAULT_POLICY),
                Finding::new(Code::FifoParent, message, "use fifo on leaves only"),
            );
            return;
        }
        let mut never_created = BTreeSet::new();
        for (name, queue) in &allocations.queues {
            let Some(parent) = names::parent(name) else { continue };
            let (own, above) = (allocations.policy_of(name), allocations.policy_of(parent));
            let policy = (name.as_str(), "schedulingPolicy", DEFAULT_POLICY);
            if never_created.contains(parent) {
                never_created.insert(name.as_str());
            } else if !above.allows_child(own) {
                never_created.insert(name.as_str());
                let message = format!(
                    "{} is drf under the fair parent {}, so Hadoop never creates it and rejects what is sent there",
                    quoted(name),
                    quoted(parent)
                );
                let fix = format!("make every ancestor drf, the root included, as <{DEFAULT_POLICY}> does");
                self.note(policy, Finding::new(Code::DrfUnderFair, message, fix));
            } else if own == PolicyName::Fifo && queue.is_parent {
                never_created.insert(name.as_str());
                let message =
                    format!("the parent {} is fifo, so Hadoop creates neither it nor the queues in it", quoted(name));
                self.note(policy, Finding::new(Code::FifoParent, message, "use fifo on leaves only"));
            } else if above == PolicyName::Drf && queue.weight == 0.0 {
                let message = format!(
                    "{} has weight 0 under a drf parent: while idle its share is 0/0, which upsets the order of its siblings",
                    quoted(name)
                );
                self.note(
                    (name, "weight", ""),
                    Finding::new(Code::ZeroWeightUnderDrf, message, "give a small weight, such as 0.001"),
                );
            }
        }
    }

    /// Where `root.default` is there before the file is read, it starts as a fair leaf.
    fn default_queue(&mut self) {
        let (allocations, release) = (self.allocations, self.release);
        if !release.has(Change::NoDefaultQueue)
            && allocations.queues.keys().any(|name| name.starts_with("root.default."))
        {
            let message =
                format!("Hadoop {release} makes root.default a leaf first, and so starts without the queues in it");
            self.note(
                (names::DEFAULT, "", ""),
                Finding::new(Code::IgnoredByRelease, message, "give this parent another name"),
            );
        }
    }

    fn minimums(&mut self) {
        let allocations = self.allocations;
        let promised = promised_to_children(allocations);
        for (name, queue) in &allocations.queues {
            let limit = queue.max_resources.as_ref().unwrap_or(&allocations.default_max_resources);
            let maximum =
                matches!(limit, Limit::Amounts(_)).then(|| limit.resolve(&Resources::ZERO, self.resource_count));
            if let Some(maximum) = &maximum {
                self.findings.extend(min_above_max(self.spans, name, &queue.min_resources, maximum));
            }
            let Some(sum) = promised.get(name.as_str()) else { continue };
            let ceiling = maximum.map(|maximum| maximum.max(&queue.min_resources));
            if let Some(finding) = ceiling.and_then(|ceiling| mins_above_parent_max(self.spans, name, sum, &ceiling)) {
                self.findings.add(finding);
            } else if name != names::ROOT && !sum.fits_in(&queue.min_resources) {
                let message = format!(
                    "the minimums in {} add up to {sum}, but its own is {}, so its siblings can take what they need",
                    quoted(name),
                    queue.min_resources
                );
                self.note(
                    (name, "minResources", ""),
                    Finding::new(Code::MinsExceedParent, message, "give it a <minResources> of at least that sum"),
                );
            }
        }
    }

    fn running_apps(&mut self) {
        const DEFAULT: &str = "queueMaxAppsDefault";
        let allocations = self.allocations;
        for (name, _) in allocations.queues.iter().filter(|(_, queue)| queue.max_running_apps == Some(0)) {
            let message = format!("{} accepts applications but may run none", quoted(name));
            self.note(
                (name, "maxRunningApps", ""),
                Finding::new(Code::NoAppsMayRun, message, "raise the limit, unless the queue is being drained"),
            );
        }
        let root_limit = allocations.queues.get(names::ROOT).and_then(|root| root.max_running_apps);
        if let (Some(limit), None) =
            (allocations.default_max_running_apps.filter(|&limit| limit < i32::MAX.unsigned_abs()), root_limit)
        {
            let message = format!(
                "<{DEFAULT}> binds parents and the root too, so the whole cluster runs at most {limit} at a time"
            );
            let fix = "give <queue name=\"root\"> and each other parent a <maxRunningApps> of its own";
            self.note(("", "", DEFAULT), Finding::new(Code::DefaultBindsRoot, message, fix));
        }
    }

    fn acls(&mut self) {
        let is_open = |acl: &Acl| acl.allows("", &[]);
        let root = self.allocations.queues.get(names::ROOT).cloned().unwrap_or_default();
        let is_root_open = [root.acl_submit, root.acl_administer].iter().any(|acl| acl.as_ref().is_none_or(is_open));
        let names_some = |acl: &Acl| !is_open(acl) && !acl.as_str().trim().is_empty();
        let restricted =
            self.allocations.queues.iter().find(|(_, queue)| queue.acl_submit.as_ref().is_some_and(names_some));
        if let Some((name, _)) = restricted.filter(|_| is_root_open) {
            let message =
                "this list keeps nobody out: either ACL of any ancestor admits a user, and the root's admit everybody";
            let fix = "restrict both <aclSubmitApps> and <aclAdministerApps> of the root; one space means nobody";
            self.note((name, "aclSubmitApps", ""), Finding::new(Code::OpenRootAcl, message, fix));
        }
    }

    fn rule_targets(&mut self) {
        let is_parent = |name: &str| {
            let is_always_there = name == names::ROOT
                || name == names::DEFAULT
                    && self.release.has(Change::PlacementManager)
                    && !self.release.has(Change::NoDefaultQueue);
            self.allocations
                .queues
                .get(name)
                .map(|queue| queue.is_parent)
                .or(is_always_there.then_some(name == names::ROOT))
        };
        for (rule, span) in self.allocations.placement.iter().zip(&self.spans.rules) {
            let (naming, needs_parent) = rule.parent.as_deref().map_or((rule, false), |parent| (parent, true));
            let RuleKind::Default(queue) = &naming.kind else { continue };
            let (fault, fix) = match is_parent(queue) {
                Some(true) if !needs_parent => {
                    ("is a parent, so what this rule sends there is rejected", "name a leaf")
                }
                Some(false) if needs_parent => {
                    ("is a leaf, so this rule never places anything under it", "give that queue type=\"parent\"")
                }
                None if !naming.create => {
                    ("is not declared and may not be created, so this rule never applies", "declare it")
                }
                _ => continue,
            };
            self.findings
                .add(Finding::new(Code::RuleQueueUnusable, format!("{} {fault}", quoted(queue)), fix).at(span.clone()));
        }
    }
}

/// For each parent, the sum of its children's minimums, each raised to the sum beneath it.
pub(super) fn promised_to_children(allocations: &Allocations) -> BTreeMap<&str, Resources> {
    let mut promised: BTreeMap<&str, Resources> = BTreeMap::new();
    // A name sorts after its parent's, so children come first.
    for (name, queue) in allocations.queues.iter().rev() {
        let Some(parent) = names::parent(name) else { continue };
        let own = queue.min_resources.max(promised.get(name.as_str()).unwrap_or(&Resources::ZERO));
        let sum = promised.entry(parent).or_default();
        *sum = sum.zip(&own, i64::saturating_add);
    }
    promised
}

pub(super) fn min_above_max(spans: &Spans, name: &str, minimum: &Resources, maximum: &Resources) -> Option<Finding> {
    (!minimum.fits_in(maximum)).then(|| {
        let message = format!(
            "the minimum of {} is {minimum}, which exceeds its maximum by {}, and the minimum wins",
            quoted(name),
            excess(minimum, maximum)
        );
        Finding::new(Code::MinAboveMax, message, "lower the minimum, or raise the maximum").at(spans.of(
            name,
            "minResources",
            "",
        ))
    })
}

pub(super) fn mins_above_parent_max(
    spans: &Spans,
    name: &str,
    sum: &Resources,
    maximum: &Resources,
) -> Option<Finding> {
    (!sum.fits_in(maximum)).then(|| {
        let message = format!(
            "the minimums in {} add up to {sum}, which exceeds its maximum by {}",
            quoted(name),
            excess(sum, maximum)
        );
        Finding::new(Code::MinsExceedParent, message, "lower them, or raise that maximum").at(spans.of(
            name,
            "maxResources",
            "queueMaxResourcesDefault",
        ))
    })
}

fn excess(amount: &Resources, limit: &Resources) -> Resources {
    amount - &amount.min(limit)
}
