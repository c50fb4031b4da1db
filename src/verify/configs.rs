//! Random settings and allocations. Values come from short lists, so that ties are common.

use super::generator::{Feature, Generator};
use crate::config::{
    Acl, Allocations, Assignment, Limit, LocalityDelay, PlacementRule, PolicyName, Preemption, QueueConfig, Release,
    ResourceType, RuleKind, Settings, names,
};
use crate::model::Resources;

pub(super) const USERS: [&str; 4] = ["u1", "u2", "u3", "u.4"];

pub(super) fn settings(random: &mut Generator) -> Settings {
    let mut settings = Settings::default();
    if random.has(Feature::ExtraResources) {
        let count = random.within(1..=2);
        settings.resource_types.extend(["yarn.io/gpu", "fpga"].into_iter().take(count).map(ResourceType::new));
        settings.resource_types[2].increment = random.pick([0, 0, 1, 2]);
    }
    if random.has(Feature::FineSizes) {
        let memory = &mut settings.resource_types[Resources::MEMORY];
        (memory.minimum, memory.increment) = random.pick([(512, 512), (1_024, 128), (100, 1), (0, 256)]);
        settings.resource_types[Resources::VCORES].minimum = random.pick([1, 1, 0]);
    }
    if random.has(Feature::AssignMultiple) {
        settings.assignment = random.pick([Assignment::Dynamic, Assignment::AtMost(3), Assignment::Unlimited]);
    }
    settings.size_based_weight = random.has(Feature::SizeWeights);
    if random.has(Feature::Delay) {
        let [node, rack] = [(); 2].map(|()| random.pick([0.0, 0.3, 0.5, 1.0, 2.0]));
        settings.locality_delay = Some(LocalityDelay::new(node, rack));
    }
    settings.reservable_nodes = random.pick([0.05, 0.05, 0.5, 1.0, 0.0]);
    settings.reservation_threshold = random.pick([2.0, 2.0, 2.0, 1.0, 3.5]);
    settings.preemption = random.has(Feature::Preemption).then(|| Preemption {
        utilization_threshold: random.pick([0.0, 0.0, 0.5, 0.8]),
        wait_before_kill: random.pick([0, 500, 1_000, 3_000]),
        wait_before_next_check: random.pick([0, 700, 2_000]),
        masters: random.chance(80),
        masters_by_queue: random.chance(20).then(|| ("root.a".to_owned(), random.chance(50))).into_iter().collect(),
    });
    settings.update_interval = random.pick([500, 500, 1_000, 700]);
    settings.allow_undeclared_pools = !random.uses(Feature::Placement, 30);
    settings.user_as_default_queue = !random.uses(Feature::Placement, 30);
    settings.acl_enabled = random.uses(Feature::Acls, 50);
    let groups = [vec!["g1"], vec!["g2", "a", "b"], vec!["a", "g1"]];
    for (user, groups) in USERS.into_iter().zip(groups) {
        settings.user_groups.insert(user.to_owned(), groups.into_iter().map(str::to_owned).collect());
    }
    settings
}

/// Draws allocations for a cluster with `resource_count` kinds of resource.
pub(super) struct AllocationsGenerator<'a> {
    pub(super) random: &'a mut Generator,
    pub(super) resource_count: usize,
}

impl AllocationsGenerator<'_> {
    pub(super) fn allocations(&mut self) -> Allocations {
        let mut allocations = Allocations::default();
        if self.random.uses(Feature::Drf, 80) {
            allocations.default_policy = PolicyName::Drf;
        }
        if self.random.uses(Feature::Maximums, 10) {
            allocations.default_max_resources = self.limit();
        }
        let random = &mut *self.random;
        allocations.default_max_am_share = random.pick([0.5, 0.5, -1.0, 0.8]);
        allocations.default_max_running_apps = random.uses(Feature::AppLimits, 20).then(|| random.within(2..=6));
        allocations.default_user_max_apps = random.uses(Feature::AppLimits, 30).then(|| random.within(1..=4));
        allocations
            .user_max_apps
            .extend(random.uses(Feature::AppLimits, 40).then(|| ("u1".into(), random.within(0..=3))));
        allocations.default_min_share_preemption_timeout = self.timeout(60);
        allocations.default_fair_share_preemption_timeout = self.timeout(75);
        allocations.default_fair_share_preemption_threshold = self.random.pick([0.5, 0.8, 1.0]);
        if self.random.has(Feature::Placement) {
            allocations.placement = self.rules();
        }
        if self.random.uses(Feature::Acls, 80) {
            let root = QueueConfig::default().is_parent(true).acl_submit(self.acl()).acl_administer(self.acl());
            allocations = allocations.queue(names::ROOT, root);
        }
        self.declare_children(&mut allocations, names::ROOT, &["a", "b", "c", "default", "g1"]);
        allocations
    }

    /// New settings for some of the same queues.
    pub(super) fn retuned(&mut self, old: &Allocations) -> Allocations {
        let mut allocations = old.clone();
        for (name, queue) in old.queues.iter().filter(|(name, _)| *name != names::ROOT) {
            if self.random.chance(40) {
                let queue = self.queue(&allocations, name, queue.is_parent);
                allocations.queues.insert(name.clone(), queue);
            }
        }
        allocations
    }

    fn declare_children(&mut self, allocations: &mut Allocations, parent: &str, candidates: &[&str]) {
        for (index, part) in candidates.iter().enumerate() {
            if self.random.chance(90 - 18 * index as u32) {
                let name = format!("{parent}.{part}");
                let is_parent = names::ancestors(&name).count() < 4 && self.random.uses(Feature::Nesting, 28);
                let queue = self.queue(allocations, &name, is_parent);
                allocations.queues.insert(name.clone(), queue);
                if is_parent {
                    self.declare_children(allocations, &name, &["x", "y", "z"]);
                }
            }
        }
    }

    fn queue(&mut self, allocations: &Allocations, name: &str, is_parent: bool) -> QueueConfig {
        let above = allocations.policy_of(names::parent(name).unwrap_or(names::ROOT));
        let mut queue = QueueConfig {
            is_parent,
            policy: self.policy(above, allocations.default_policy, is_parent),
            max_resources: self.random.uses(Feature::Maximums, 45).then(|| self.limit()),
            max_child_resources: (is_parent && self.random.uses(Feature::Maximums, 40)).then(|| self.limit()),
            min_share_preemption_timeout: self.timeout(20),
            fair_share_preemption_timeout: self.timeout(20),
            acl_submit: self.random.uses(Feature::Acls, 60).then(|| self.acl()),
            acl_administer: self.random.uses(Feature::Acls, 20).then(|| self.acl()),
            ..QueueConfig::default()
        };
        if self.random.uses(Feature::Minimums, 50) {
            queue.min_resources = self.amounts(0).into();
        }
        let random = &mut *self.random;
        if random.uses(Feature::Weights, 60) {
            queue.weight = random.pick([2.0, 2.0, 0.5, 3.0, 0.1, 10.0]);
        }
        if random.uses(Feature::ZeroWeights, 35) {
            queue.weight = random.pick([0.0, 0.0, 0.0, -1.0, -2.5]);
        }
        queue.max_container_allocation = random.uses(Feature::Maximums, 10).then(|| Resources::new(3_072, 2).into());
        queue.max_running_apps = random.uses(Feature::AppLimits, 45).then(|| random.pick([1, 1, 2, 2, 3, 0]));
        if !is_parent && random.uses(Feature::Masters, 40) {
            queue.max_am_share = Some(random.pick([0.1, 0.25, 0.5, 1.0, -1.0, 0.0]));
        }
        queue.fair_share_preemption_threshold =
            random.uses(Feature::Preemption, 20).then(|| random.pick([0.0, 0.3, 1.0]));
        queue.allow_preemption_from = !random.uses(Feature::Preemption, 10);
        queue
    }

    /// Sometimes draws a policy that Hadoop forbids under the parent's, so that the queue is not created.
    fn policy(&mut self, above: PolicyName, default: PolicyName, is_parent: bool) -> Option<PolicyName> {
        let policy = if self.random.uses(Feature::Fifo, if is_parent { 2 } else { 45 }) {
            Some(PolicyName::Fifo)
        } else {
            self.random.uses(Feature::Drf, 35).then(|| self.random.pick([PolicyName::Drf, PolicyName::Fair]))
        };
        if above.allows_child(policy.unwrap_or(default)) || self.random.chance(10) {
            policy
        } else {
            Some(PolicyName::Fair)
        }
    }

    fn amounts(&mut self, least: i64) -> Vec<i64> {
        let memory = self.random.pick([least, 2, 4, 4, 6, 8, 12, 20]) * 1_024 + self.random.pick([0, 0, 0, 0, 500]);
        let vcores = self.random.pick([least, 2, 4, 8, 8, 16]);
        let extra = (2..self.random.within(2..=self.resource_count)).map(|_| self.random.within(least..=6));
        [memory, vcores].into_iter().chain(extra).collect()
    }

    fn limit(&mut self) -> Limit {
        let mut part = || self.random.pick([0.25, 0.3, 0.5, 0.75, 1.0, 1.5]);
        let parts = vec![part(), part()];
        match self.random.within(0..=9) {
            0..=2 => Limit::Fractions(parts[..1].to_vec()),
            3..=4 => Limit::Fractions(parts),
            5 => Limit::Amounts(self.amounts(0)),
            _ => Limit::Amounts(self.amounts(3)),
        }
    }

    fn timeout(&mut self, percent: u32) -> Option<u64> {
        self.random.uses(Feature::Preemption, percent).then(|| self.random.pick([0, 1_000, 1_000, 2_000, 4_000]))
    }

    fn acl(&mut self) -> Acl {
        Acl::new(self.random.pick(["*", " ", "u1", "u1,u2", " g1", "u2 g1,a"]))
    }

    /// Placement rules, of which only the last is terminal, as Hadoop requires.
    fn rules(&mut self) -> Vec<PlacementRule> {
        let random = &mut *self.random;
        let default = |queue: &str| RuleKind::Default(queue.to_owned());
        let mut rules = Vec::new();
        for _ in 0..random.within(0..=3) {
            let kind = random.pick([RuleKind::User, RuleKind::PrimaryGroup, RuleKind::SecondaryGroupExistingQueue]);
            let parent = random.pick([RuleKind::PrimaryGroup, RuleKind::Specified, default("root.a")]);
            let rule = match random.within(0..=2) {
                0 => PlacementRule::new(RuleKind::Specified),
                1 => PlacementRule::new(kind),
                _ => PlacementRule::new(RuleKind::User).under(PlacementRule::new(parent).create(random.chance(50))),
            };
            rules.push(rule.create(random.chance(60)));
            if rules.last().is_some_and(|rule| rule.is_terminal(Release::default())) {
                return rules;
            }
        }
        let last = random.pick([default("root.default"), default("root.b"), RuleKind::User, RuleKind::Reject]);
        rules.extend((random.chance(80) || rules.is_empty()).then(|| PlacementRule::new(RuleKind::Specified)));
        rules.push(PlacementRule::new(last));
        rules
    }
}
