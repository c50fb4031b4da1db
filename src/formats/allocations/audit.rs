//! Findings about what a file means, once it has been read.

use std::collections::BTreeSet;

use super::bound_parents;
use super::defaults::DEFAULT_POLICY;
use super::minimums::Minimums;
use super::spans::Spans;
use crate::config::{Acl, Change, Config, PolicyName, RuleKind, names};
use crate::formats::finding::{Code, Finding, Findings, quoted};
use crate::formats::xml::markup::tagged;

const POLICY: &str = "schedulingPolicy";

pub(super) struct Audit<'a> {
    pub(super) config: &'a Config,
    pub(super) spans: &'a Spans,
    pub(super) findings: &'a mut Findings,
}

impl Audit<'_> {
    pub(super) fn run(&mut self) {
        self.policies();
        self.default_queue();
        Minimums::new(self.config, self.spans, self.findings).in_any_cluster();
        self.running_apps();
        bound_parents::by_running_apps(self.config, self.spans, self.findings);
        self.acls();
        self.rule_targets();
    }

    fn note(&mut self, (queue, element, default): (&str, &str, &str), finding: Finding) {
        self.findings.add(finding.in_queue(queue).about(element).at(self.spans.of(queue, element, default)));
    }

    fn policies(&mut self) {
        let allocations = self.config.allocations();
        if allocations.policy_of(names::ROOT) == PolicyName::Fifo {
            self.fifo_parent(
                names::ROOT,
                "the root is fifo, and Hadoop creates no queue under a fifo parent".to_owned(),
            );
            return;
        }
        let mut never_created = BTreeSet::new();
        for (name, queue) in &allocations.queues {
            let Some(parent) = names::parent(name) else { continue };
            let (own, above) = (allocations.policy_of(name), allocations.policy_of(parent));
            if never_created.contains(parent) {
                never_created.insert(name.as_str());
            } else if !above.allows_child(own) {
                never_created.insert(name.as_str());
                let message = format!(
                    "{} is drf under the fair parent {}, so Hadoop never creates it and rejects what is sent there",
                    quoted(name),
                    quoted(parent)
                );
                let not_drf = |above: &&str| allocations.policy_of(above) != PolicyName::Drf;
                let ancestors: Vec<&str> = names::ancestors(parent).filter(not_drf).collect();
                let fix = format!(
                    "give {} {}{}; or make this queue fair",
                    listed(&ancestors),
                    tagged(POLICY, "drf"),
                    if ancestors.contains(&names::ROOT) { self.spans.where_root_goes() } else { "" }
                );
                let replacements =
                    if self.findings.is_cut() { Vec::new() } else { self.spans.set(&ancestors, POLICY, "drf") };
                self.note(
                    (name, POLICY, DEFAULT_POLICY),
                    Finding::new(Code::DrfUnderFair, message, fix).by(replacements),
                );
            } else if own == PolicyName::Fifo && queue.is_parent {
                never_created.insert(name.as_str());
                let message =
                    format!("the parent {} is fifo, so Hadoop creates neither it nor the queues in it", quoted(name));
                self.fifo_parent(name, message);
            } else if above == PolicyName::Drf && queue.weight == 0.0 {
                let message = format!(
                    "{} has weight 0 under a drf parent: while idle its share is 0/0, which upsets the order of its siblings",
                    quoted(name)
                );
                let finding = Finding::new(Code::ZeroWeightUnderDrf, message, "write 0.001, which is next to nothing");
                self.note((name, "weight", ""), finding.by(self.spans.set(&[name], "weight", "0.001")));
            }
        }
    }

    fn fifo_parent(&mut self, name: &str, message: String) {
        let allocations = self.config.allocations();
        let is_drf = |queue: &str| allocations.policy_of(queue) == PolicyName::Drf;
        let mut children = allocations.queues.range(format!("{name}.")..format!("{name}/"));
        let needs_drf = allocations.default_policy == PolicyName::Drf || children.any(|(child, _)| is_drf(child));
        let policy = if needs_drf && names::parent(name).is_none_or(is_drf) { "drf" } else { "fair" };
        let finding = Finding::new(Code::FifoParent, message, format!("write {policy}, and use fifo on leaves only"));
        self.note((name, POLICY, DEFAULT_POLICY), finding.by(self.spans.set(&[name], POLICY, policy)));
    }

    /// Where `root.default` is there before the file is read, it starts as a fair leaf.
    fn default_queue(&mut self) {
        let (allocations, release) = (self.config.allocations(), self.config.settings().release);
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

    /// A default of 0 beside limits above it is a way to admit only those who are named.
    fn running_apps(&mut self) {
        let (allocations, spans) = (self.config.allocations(), self.spans);
        let finding = |message: String, remedy: &str| Finding::new(Code::NoAppsMayRun, message, remedy);
        for (name, _) in allocations.queues.iter().filter(|(_, queue)| queue.max_running_apps == Some(0)) {
            let message = format!("{} accepts applications but may run none", quoted(name));
            self.note(
                (name, "maxRunningApps", ""),
                finding(message, "raise the limit, unless the queue is being drained"),
            );
        }
        for (user, _) in allocations.user_max_apps.iter().filter(|&(_, &limit)| limit == 0) {
            let message = format!("the user {} may submit applications but run none", quoted(user));
            let finding = finding(message, "raise the limit, unless the user is being held back");
            self.findings.add(finding.at(spans.users.get(user).cloned()));
        }
        let leaves = || allocations.queues.values().filter(|queue| !queue.is_parent);
        let binds_leaves = leaves().next().is_none() || leaves().any(|leaf| leaf.max_running_apps.is_none());
        let binds_all_users = allocations.user_max_apps.values().all(|&limit| limit == 0);
        for (default, limit, binds, whom) in [
            (
                "queueMaxAppsDefault",
                allocations.default_max_running_apps,
                binds_leaves,
                "a queue with no limit of its own",
            ),
            ("userMaxAppsDefault", allocations.default_user_max_apps, binds_all_users, "any user"),
        ] {
            if limit == Some(0) && binds {
                let finding =
                    finding(format!("<{default}> lets no application of {whom} run"), "raise it, or remove it");
                self.findings.add(finding.at(spans.top_level.get(default).cloned()));
            }
        }
    }

    fn acls(&mut self) {
        let is_open = |acl: &Acl| acl.allows("", &[]);
        let root = self.config.allocations().queues.get(names::ROOT).cloned().unwrap_or_default();
        let is_root_open = [root.acl_submit, root.acl_administer].iter().any(|acl| acl.as_ref().is_none_or(is_open));
        let names_some = |acl: &Acl| !is_open(acl) && !acl.as_str().trim().is_empty();
        let restricted = self
            .config
            .allocations()
            .queues
            .iter()
            .find(|(_, queue)| queue.acl_submit.as_ref().is_some_and(names_some));
        if let Some((name, _)) = restricted.filter(|_| is_root_open) {
            let message =
                "this list keeps nobody out: either ACL of any ancestor admits a user, and the root's admit everybody";
            let fix = format!(
                "write one space, which is nobody, in both <aclSubmitApps> and <aclAdministerApps> of the root{}; \
                 then write * in the <aclSubmitApps> of each queue that should stay open",
                self.spans.where_root_goes()
            );
            self.findings.add(Finding::new(Code::OpenRootAcl, message, fix).at(self.spans.of(
                name,
                "aclSubmitApps",
                "",
            )));
        }
    }

    fn rule_targets(&mut self) {
        let (allocations, release) = (self.config.allocations(), self.config.settings().release);
        let is_parent = |name: &str| {
            let is_always_there = name == names::ROOT
                || name == names::DEFAULT
                    && release.has(Change::PlacementManager)
                    && !release.has(Change::NoDefaultQueue);
            allocations.queues.get(name).map(|queue| queue.is_parent).or(is_always_there.then_some(name == names::ROOT))
        };
        for (rule, span) in allocations.placement.iter().zip(&self.spans.rules) {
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
                    let fix = if needs_parent { "declare it, with type=\"parent\"" } else { "declare it" };
                    ("is not declared and may not be created, so this rule never applies", fix)
                }
                _ => continue,
            };
            self.findings
                .add(Finding::new(Code::RuleQueueUnusable, format!("{} {fault}", quoted(queue)), fix).at(span.clone()));
        }
    }
}

/// The names in quotes, and past a few their number.
pub(super) fn listed(queues: &[&str]) -> String {
    const MOST: usize = 5;
    let mut parts: Vec<String> = queues.iter().take(MOST).map(|name| quoted(name)).collect();
    parts.extend((queues.len() > MOST).then(|| format!("{} more", queues.len() - MOST)));
    match parts.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => parts.concat(),
    }
}
