//! The rules that give a submission its queue.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::{Change, Config, Release, names};

/// How a rule finds a queue's name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum RuleKind {
    /// The queue that the submission names, unless that is `default`.
    Specified,
    /// The user's name. With a parent rule this is Hadoop's `nestedUserQueue`.
    User,
    /// The user's first group.
    PrimaryGroup,
    /// The first of the user's groups, the primary one included from Hadoop 3.4, that has a declared queue.
    SecondaryGroupExistingQueue,
    /// This queue.
    Default(String),
    /// None: the submission is rejected.
    Reject,
}

/// One placement rule. The first rule that yields a name decides.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct PlacementRule {
    /// How the name is found.
    pub kind: RuleKind,
    /// Whether the queue may be one that is not declared.
    pub create: bool,
    /// For user and group rules: the rule that names the parent queue, in place of the root.
    #[serde(default)]
    pub parent: Option<Box<PlacementRule>>,
}

impl PlacementRule {
    /// A rule that may create its queue, directly under the root.
    pub fn new(kind: RuleKind) -> Self {
        Self { kind, create: true, parent: None }
    }

    /// Whether the queue may be one that is not declared.
    #[must_use]
    pub fn create(mut self, create: bool) -> Self {
        self.create = create;
        self
    }

    /// Puts the queue under the one that `parent` names.
    #[must_use]
    pub fn under(mut self, parent: PlacementRule) -> Self {
        self.parent = Some(Box::new(parent));
        self
    }

    /// Whether Hadoop takes this rule to settle every submission. It refuses an allocation file
    /// unless the last rule does and no other. A [`Config`](super::Config) accepts any sequence.
    pub(crate) fn is_terminal(&self, release: Release) -> bool {
        let is_older = !release.has(Change::PlacementManager);
        let settles = match self.kind {
            RuleKind::Default(_) if is_older => true,
            RuleKind::User if is_older && self.parent.is_some() => false,
            RuleKind::Specified | RuleKind::SecondaryGroupExistingQueue => false,
            RuleKind::Reject => true,
            RuleKind::User | RuleKind::PrimaryGroup | RuleKind::Default(_) => self.create,
        };
        settles && self.parent.as_ref().is_none_or(|parent| parent.is_terminal(release))
    }

    pub(super) fn validate(&self, release: Release) -> Result<(), String> {
        let Some(parent) = &self.parent else { return Ok(()) };
        if self.kind == RuleKind::User && !release.has(Change::PlacementManager) {
            return parent.validate(release);
        }
        let nests =
            matches!(self.kind, RuleKind::User | RuleKind::PrimaryGroup | RuleKind::SecondaryGroupExistingQueue);
        if nests && parent.parent.is_none() && parent.kind != RuleKind::Reject && parent.kind != self.kind {
            return Ok(());
        }
        Err(format!(
            "placement rule {:?} cannot have the parent rule {:?}: only user and group rules nest, \
             one level deep, under a rule of another kind that is not reject",
            self.kind, parent.kind
        ))
    }
}

impl Config {
    /// The rules of the file, or with none those of `QueuePlacementPolicy.fromConfiguration`.
    pub(crate) fn placement_rules(&self) -> Cow<'_, [PlacementRule]> {
        if !self.allocations.placement.is_empty() {
            return Cow::from(&self.allocations.placement);
        }
        let rule = |kind: RuleKind| PlacementRule::new(kind).create(self.settings.allow_undeclared_pools);
        let mut rules = vec![rule(RuleKind::Specified)];
        rules.extend(self.settings.user_as_default_queue.then(|| rule(RuleKind::User)));
        if !rules.last().is_some_and(|rule| rule.is_terminal(self.settings.release)) {
            rules.push(PlacementRule::new(RuleKind::Default(names::DEFAULT.to_owned())));
        }
        rules.into()
    }

    /// Whether some submission could make a parent, as for a group with a queue for each of its users.
    #[cfg(feature = "config-files")]
    pub(crate) fn creates_parents(&self) -> bool {
        let is_new = |above: &PlacementRule| match &above.kind {
            RuleKind::Reject | RuleKind::SecondaryGroupExistingQueue => false,
            RuleKind::Default(queue) => {
                above.create && !self.allocations.queues.contains_key(&*names::qualified(queue))
            }
            RuleKind::Specified | RuleKind::User | RuleKind::PrimaryGroup => above.create,
        };
        self.placement_rules().iter().any(|rule| rule.create && rule.parent.as_deref().is_some_and(is_new))
    }

    /// Whether some submission could make a queue directly under this parent, which is the root or declared.
    #[cfg(feature = "config-files")]
    pub(crate) fn creates_queues_in(&self, parent: &str) -> bool {
        let creates = |rule: &PlacementRule| match (&rule.kind, rule.parent.as_ref().map(|above| &above.kind)) {
            (RuleKind::Reject | RuleKind::SecondaryGroupExistingQueue, _) => false,
            (RuleKind::Specified, _) | (_, Some(RuleKind::Specified)) => true,
            (RuleKind::Default(queue), _) => {
                let is_there = |name: &&str| *name == names::ROOT || self.allocations.queues.contains_key(*name);
                let queue = names::qualified(queue);
                queue != parent && names::ancestors(&queue).find(is_there) == Some(parent)
            }
            (_, None) => parent == names::ROOT,
            (_, Some(RuleKind::Default(queue))) => names::qualified(queue) == parent,
            (_, Some(_)) => names::parent(parent) == Some(names::ROOT),
        };
        let rules = self.placement_rules();
        let mut all = rules.iter().flat_map(|rule| std::iter::successors(Some(rule), |rule| rule.parent.as_deref()));
        all.any(|rule| rule.create && creates(rule))
    }
}
