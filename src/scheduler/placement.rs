//! Which queue a submission goes to, and whether its user may submit there.

use std::collections::BTreeMap;

use super::FairScheduler;
use super::state::State;
use crate::config::{Acl, Allocations, Config, PlacementRule, RuleKind, names};
use crate::model::{AppSpec, Rejection};

/// Where a submission would land.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Placement {
    /// The full name of the leaf.
    pub queue: String,
    /// Which of [`FairScheduler::placement_rules`] decided, from 0.
    pub rule: usize,
    /// Whether the leaf would have to be created.
    pub creates_queue: bool,
}

/// Who may submit, and who administers. Either is enough to submit.
pub(super) type QueueAcls = [Option<Acl>; 2];

pub(super) fn update_acls(acls: &mut BTreeMap<String, QueueAcls>, allocations: &Allocations) {
    acls.remove(names::ROOT);
    let declared = allocations.queues.iter();
    acls.extend(declared.map(|(name, queue)| (name.clone(), [queue.acl_submit.clone(), queue.acl_administer.clone()])));
    for acl in acls.entry(names::ROOT.to_owned()).or_default() {
        acl.get_or_insert_with(|| Acl::new("*"));
    }
}

pub(super) fn rules_in_force(config: &Config) -> Vec<PlacementRule> {
    let (settings, declared) = (config.settings(), &config.allocations().placement);
    if !declared.is_empty() {
        return declared.clone();
    }
    let rule = |kind: RuleKind| PlacementRule::new(kind).create(settings.allow_undeclared_pools);
    let mut rules = vec![rule(RuleKind::Specified)];
    rules.extend(settings.user_as_default_queue.then(|| rule(RuleKind::User)));
    if !rules.last().is_some_and(PlacementRule::is_terminal) {
        rules.push(PlacementRule::new(RuleKind::Default("root.default".to_owned())));
    }
    rules
}

impl FairScheduler {
    /// Where a submission would land now, without making it. The master's size is not looked at.
    ///
    /// # Errors
    /// Why it would be rejected.
    pub fn place(&self, spec: &AppSpec) -> Result<Placement, Rejection> {
        let state = &self.state;
        let (queue, rule) = state.apply_rules(spec)?;
        let existing = state.tree.find(&queue);
        let is_leaf = match existing {
            Some(id) => state.tree[id].leaf().is_some(),
            None => state.tree.can_create_leaf(&queue, state.config.allocations()),
        };
        if !is_leaf {
            return Err(Rejection::NotALeaf { queue });
        }
        state.check_access(spec, &queue)?;
        Ok(Placement { queue, rule, creates_queue: existing.is_none() })
    }

    /// The rules in force: those of the allocations or, if they have none, those that the settings imply.
    pub fn placement_rules(&self) -> &[PlacementRule] {
        &self.state.rules
    }
}

impl State {
    /// The full name that the first rule to yield one gives, and that rule's place.
    pub(super) fn apply_rules(&self, spec: &AppSpec) -> Result<(String, usize), Rejection> {
        for (place, rule) in self.rules.iter().enumerate() {
            match self.apply_rule(rule, spec)? {
                Some(queue) if names::is_legal(&queue) => return Ok((queue, place)),
                Some(queue) => return Err(Rejection::IllegalQueueName { queue }),
                None => {}
            }
        }
        Err(Rejection::NotPlaced)
    }

    fn apply_rule(&self, rule: &PlacementRule, spec: &AppSpec) -> Result<Option<String>, Rejection> {
        let groups = || match self.groups(spec) {
            [] => Err(Rejection::NoGroup { user: spec.user.clone() }),
            groups => Ok(groups),
        };
        let is_declared = |name: &String| self.tree.find(name).is_some_and(|id| self.tree[id].is_declared);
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
            RuleKind::Specified => return Ok(Some(names::qualified(requested)).filter(is_allowed)),
            RuleKind::Default(queue) => return Ok(Some(names::qualified(queue)).filter(is_allowed)),
            RuleKind::User => std::slice::from_ref(&spec.user),
            RuleKind::PrimaryGroup => &groups()?[..1],
            RuleKind::SecondaryGroupExistingQueue => groups()?,
        };
        let is_leaf = |name: &String| self.tree.find(name).is_some_and(|id| self.tree[id].leaf().is_some());
        let parent = match &rule.parent {
            None => None,
            Some(parent) => match self.apply_rule(parent, spec)? {
                Some(name) if !is_leaf(&name) => Some(name),
                _ => return Ok(None),
            },
        };
        let full_name = |candidate: &String| {
            let part = candidate.trim().replace('.', "_dot_");
            parent.as_ref().map_or_else(|| names::qualified(&part), |parent| format!("{parent}.{part}"))
        };
        Ok(candidates.iter().map(full_name).find(is_allowed))
    }

    fn groups<'a>(&'a self, spec: &'a AppSpec) -> &'a [String] {
        spec.groups.as_ref().or_else(|| self.config.settings().user_groups.get(&spec.user)).map_or(&[], Vec::as_slice)
    }

    /// Rights on any ancestor are enough.
    pub(super) fn check_access(&self, spec: &AppSpec, queue: &str) -> Result<(), Rejection> {
        let mut acls = names::lineage(queue).filter_map(|name| self.acls.get(name)).flatten().flatten();
        if acls.any(|acl| acl.allows(&spec.user, self.groups(spec))) {
            return Ok(());
        }
        Err(Rejection::AccessDenied { user: spec.user.clone(), queue: queue.to_owned() })
    }
}
