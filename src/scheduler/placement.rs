//! Which queue a submission goes to, and whether its user may submit there.

use std::collections::BTreeMap;

use crate::config::{Acl, Change, Config, PlacementRule, RuleKind, Settings, names};
use crate::model::{AppSpec, Rejection};
use crate::queue::QueueTree;

/// Where a submission would land.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Placement {
    /// The full name of the leaf.
    pub queue: String,
    /// Which of [`FairScheduler::placement_rules`](crate::FairScheduler::placement_rules) decided, from 0.
    pub rule: usize,
    /// Whether the leaf would have to be created.
    pub creates_queue: bool,
}

/// Hadoop's `PlacementManager`, with the queues' ACLs.
#[derive(Clone, Debug, Default)]
pub(crate) struct PlacementManager {
    rules: Vec<PlacementRule>,
    /// By queue name, who may submit and who administers. Either is enough to submit. Hadoop never
    /// forgets the lists of a queue that a reload drops.
    acls: BTreeMap<String, [Option<Acl>; 2]>,
}

impl PlacementManager {
    pub(super) fn new(config: &Config) -> Self {
        let mut manager = Self::default();
        manager.reload(config);
        manager
    }

    pub(super) fn reload(&mut self, config: &Config) {
        let allocations = config.allocations();
        self.rules = config.placement_rules().into_owned();
        self.acls.remove(names::ROOT);
        for (name, queue) in &allocations.queues {
            self.acls.insert(name.clone(), [queue.acl_submit.clone(), queue.acl_administer.clone()]);
        }
        for acl in self.acls.entry(names::ROOT.to_owned()).or_default() {
            acl.get_or_insert_with(|| Acl::new("*"));
        }
    }

    pub(super) fn rules(&self) -> &[PlacementRule] {
        &self.rules
    }

    /// Where a submission would land, with no queue created.
    pub(super) fn place(&self, tree: &QueueTree, config: &Config, spec: &AppSpec) -> Result<Placement, Rejection> {
        let (queue, rule) = self.apply_rules(tree, config, spec)?;
        let existing = tree.find(&queue);
        let is_leaf = match existing {
            Some(id) => tree[id].leaf().is_some(),
            None => tree.can_create_leaf(&queue, config.allocations()),
        };
        if !is_leaf {
            return Err(Rejection::NotALeaf { queue });
        }
        self.check_access(config.settings(), spec, &queue)?;
        Ok(Placement { queue, rule, creates_queue: existing.is_none() })
    }

    /// `placeApplication`: the full name from the first rule that yields one, and that rule's index.
    pub(super) fn apply_rules(
        &self,
        tree: &QueueTree,
        config: &Config,
        spec: &AppSpec,
    ) -> Result<(String, usize), Rejection> {
        let has_stray_dot = spec.queue.starts_with('.') || spec.queue.ends_with('.');
        if has_stray_dot && !config.settings().release.has(Change::PlacementManager) {
            return Err(Rejection::IllegalQueueName { queue: spec.queue.clone() });
        }
        for (index, rule) in self.rules.iter().enumerate() {
            match apply_rule(rule, tree, config, spec)? {
                Some(queue) if names::is_legal(&queue) => return Ok((queue, index)),
                Some(queue) => return Err(Rejection::IllegalQueueName { queue }),
                None => {}
            }
        }
        Err(Rejection::NotPlaced)
    }

    /// `FSQueue.hasAccess`. Rights on any ancestor are enough.
    pub(super) fn check_access(&self, settings: &Settings, spec: &AppSpec, queue: &str) -> Result<(), Rejection> {
        let mut acls = names::ancestors(queue).filter_map(|name| self.acls.get(name)).flatten().flatten();
        if acls.any(|acl| acl.allows(&spec.user, groups(settings, spec))) {
            return Ok(());
        }
        Err(Rejection::AccessDenied { user: spec.user.clone(), queue: queue.to_owned() })
    }
}

fn groups<'a>(settings: &'a Settings, spec: &'a AppSpec) -> &'a [String] {
    spec.groups.as_ref().or_else(|| settings.user_groups.get(&spec.user)).map_or(&[], Vec::as_slice)
}

/// `getPlacementForApp` of one rule. `None` passes the submission to the next.
fn apply_rule(
    rule: &PlacementRule,
    tree: &QueueTree,
    config: &Config,
    spec: &AppSpec,
) -> Result<Option<String>, Rejection> {
    let (release, groups) = (config.settings().release, groups(config.settings(), spec));
    // The older rules look at the file and not at the queues that there are, and take `root` for a name like any other.
    let is_older = !release.has(Change::PlacementManager);
    let in_file = |name: &String| config.allocations().queues.get(name);
    let qualified = |name: &str| names::qualified(if is_older && name == names::ROOT { "root.root" } else { name });
    let is_declared = |name: &String| match is_older {
        true => in_file(name).is_some(),
        false => tree.find(name).is_some_and(|id| tree[id].is_declared),
    };
    let is_allowed =
        |name: &String| rule.create && rule.kind != RuleKind::SecondaryGroupExistingQueue || is_declared(name);
    let requested = spec.queue.as_str();
    let candidates = match &rule.kind {
        RuleKind::Reject => return Err(Rejection::NotPlaced),
        RuleKind::Specified
            if requested.trim() != requested || requested.starts_with('.') || requested.ends_with('.') =>
        {
            return Err(Rejection::IllegalQueueName { queue: spec.queue.clone() });
        }
        RuleKind::Specified if matches!(requested, "default" | "") => return Ok(None),
        RuleKind::Specified => return Ok(Some(qualified(requested)).filter(is_allowed)),
        RuleKind::Default(queue) => return Ok(Some(qualified(queue)).filter(is_allowed)),
        RuleKind::User => std::slice::from_ref(&spec.user),
        RuleKind::PrimaryGroup | RuleKind::SecondaryGroupExistingQueue if groups.is_empty() => {
            return Err(Rejection::NoGroup { user: spec.user.clone() });
        }
        RuleKind::PrimaryGroup => &groups[..1],
        RuleKind::SecondaryGroupExistingQueue if release.has(Change::SecondaryTriesPrimary) => groups,
        RuleKind::SecondaryGroupExistingQueue => &groups[1..],
    };
    let is_leaf = |name: &String| match is_older {
        true => in_file(name).is_some_and(|queue| !queue.is_parent),
        false => tree.find(name).is_some_and(|id| tree[id].leaf().is_some()),
    };
    let parent = match &rule.parent {
        None => None,
        Some(parent) => match apply_rule(parent, tree, config, spec)? {
            Some(name) if !is_leaf(&name) => Some(name),
            _ => return Ok(None),
        },
    };
    let full_name = |candidate: &String| {
        let part = candidate.trim().replace('.', "_dot_");
        parent.as_ref().map_or_else(|| qualified(&part), |parent| format!("{parent}.{part}"))
    };
    Ok(candidates.iter().map(full_name).find(is_allowed))
}
