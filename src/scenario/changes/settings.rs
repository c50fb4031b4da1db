//! The settings that bind each queue, once defaults, parents and inheritance are applied.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::on_nodes;
use crate::config::{Allocations, Config, Limit, PolicyName, Settings, limited, names};
use crate::model::{Error, Millis, NodeSpec, Resources};
use crate::queue::Limits;
use crate::scheduler::{FairScheduler, QueueView};

/// The cluster in which shares are found when the real one is not known.
const NOMINAL: i64 = 1 << 30;

/// One setting of a queue that is not as it was.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SettingChange {
    /// Such as `weight`, `steady_share` or `max_resources`. `docs/check.md` lists them.
    pub setting: &'static str,
    /// Before. `None` is no limit or never, and for a queue that is added, no value.
    pub old: Option<SettingValue>,
    /// After, likewise.
    pub new: Option<SettingValue>,
    /// For a limit that comes from an ancestor in the new file, its full name.
    pub set_by: Option<String>,
}

/// The value of a setting. It is serialised with no tag.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum SettingValue {
    /// A policy, or `leaf` or `parent`.
    Name(String),
    /// On or off.
    Switch(bool),
    /// Of applications.
    Count(u32),
    /// A timeout.
    Time(Millis),
    /// A weight, or a part of 1.
    Number(f32),
    /// For each resource that it concerns.
    Amounts(Vec<Bound>),
    /// For each resource that the parent divides.
    Share(Vec<Share>),
}

/// A limit on one resource. With both an amount and a part, the smaller binds.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Bound {
    /// Such as `memory-mb`.
    pub resource: String,
    /// In that resource's unit.
    pub amount: Option<i64>,
    /// Of a cluster that is not known, from 0 to 1.
    pub part: Option<f64>,
}

/// A steady fair share of one resource.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Share {
    /// Such as `memory-mb`.
    pub resource: String,
    /// Of the cluster, from 0 to 1.
    pub part: f64,
    /// If the cluster is known.
    pub amount: Option<i64>,
}

/// The queues of one configuration.
pub(super) struct Tree {
    pub(super) scheduler: FairScheduler,
    /// By full name. A parent's name and a dot, which no queue can have, stands for the leaves that are made in it.
    pub(super) queues: BTreeMap<String, Effective>,
    /// A leaf under Hadoop's defaults.
    pub(super) plain: Effective,
    /// For each parent, those of its children by name.
    pub(super) claims: BTreeMap<String, BTreeMap<String, Claim>>,
}

/// What a queue's part of its parent's steady share goes by, in the resources that the parent divides.
#[derive(PartialEq)]
pub(super) struct Claim {
    weight: f32,
    minimum: Vec<Bound>,
    maximum: Vec<Bound>,
}

impl Claim {
    fn has_amounts(&self) -> bool {
        self.minimum.iter().chain(&self.maximum).any(|bound| bound.amount.is_some_and(|amount| amount > 0))
    }
}

/// What binds one queue.
#[derive(Clone)]
pub(super) struct Effective {
    pub(super) is_leaf: bool,
    /// The queue's own, with what it inherits.
    limits: Limits,
    policy: PolicyName,
    /// The tightest of its own and its ancestors', for every resource.
    maximum: Vec<Bound>,
    maximum_set_by: Option<String>,
    running_apps: Option<u32>,
    running_apps_set_by: Option<String>,
    minimum: Vec<Bound>,
    largest_container: Vec<Bound>,
    /// `None` for the root, for leaves that are made on demand, and if it `needs_cluster`.
    share: Option<Vec<Share>>,
    /// Whether its share depends on the size of a cluster that is not known.
    pub(super) needs_cluster: bool,
    depth: usize,
}

struct Builder<'a> {
    config: &'a Config,
    cluster: Option<Resources>,
}

impl Tree {
    pub(super) fn new(config: &Config, nodes: Option<&[NodeSpec]>) -> Result<Self, Error> {
        let scheduler = on_nodes(config, nodes.unwrap_or_default())?;
        let builder = Builder { config, cluster: nodes.map(|_| scheduler.capacity().clone()) };
        let nominal = if nodes.is_none() { Some(on_nominal_cluster(config)?) } else { None };
        let divided = nominal.as_ref().unwrap_or(&scheduler);
        let mut queues: BTreeMap<String, Effective> = BTreeMap::new();
        let mut claims: BTreeMap<String, BTreeMap<String, Claim>> = BTreeMap::new();
        for queue in divided.queues() {
            let (name, parent) = (queue.name(), queue.parent().and_then(|parent| queues.get(parent.name())));
            let own = Effective {
                is_leaf: queue.is_leaf(),
                policy: queue.policy(),
                share: builder.share(&queue, divided.capacity()),
                ..builder.leaf(name, parent, config.allocations())
            };
            if let Some(parent) = queue.parent() {
                claims
                    .entry(parent.name().to_owned())
                    .or_default()
                    .insert(name.to_owned(), builder.claim(&own, &parent));
            }
            if !queue.is_leaf()
                && config.creates_queues_in(name)
                && own.policy.allows_child(config.allocations().default_policy)
            {
                queues.insert(format!("{name}."), builder.leaf(&format!("{name}."), Some(&own), config.allocations()));
            }
            queues.insert(name.to_owned(), own);
        }
        let plain = builder.leaf(names::DEFAULT, None, &Allocations::default());
        let mut tree = Self { queues, plain, claims, scheduler };
        if nodes.is_none() {
            tree.drop_shares_that_need_a_cluster();
        }
        Ok(tree)
    }

    /// An amount is a different part of each cluster. It moves the shares of siblings, and of all beneath them.
    fn drop_shares_that_need_a_cluster(&mut self) {
        let by_amounts = self.claims.iter().filter(|(_, children)| children.values().any(Claim::has_amounts));
        let by_amounts: BTreeSet<&str> = by_amounts.map(|(parent, _)| parent.as_str()).collect();
        for (name, queue) in self.queues.iter_mut().filter(|(_, queue)| queue.share.is_some()) {
            if names::ancestors(name).skip(1).any(|parent| by_amounts.contains(parent)) {
                (queue.share, queue.needs_cluster) = (None, true);
            }
        }
    }
}

fn on_nominal_cluster(config: &Config) -> Result<FairScheduler, Error> {
    let node = NodeSpec::new("all", config.settings().resource_names().map(|_| NOMINAL).collect());
    on_nodes(config, &[node])
}

/// How many resources a parent divides among its children.
fn divided_by(parent: &QueueView<'_>) -> usize {
    if parent.policy() == PolicyName::Drf { usize::MAX } else { 1 }
}

impl Builder<'_> {
    fn leaf(&self, name: &str, parent: Option<&Effective>, allocations: &Allocations) -> Effective {
        let settings = self.config.settings();
        let limits = Limits::new(name, parent.map(|parent| &parent.limits), allocations, settings.resource_count());
        let above = |set_by: &Option<String>| set_by.clone().or(names::parent(name).map(str::to_owned));
        let (own, own_apps) = (self.maximum(&limits), limited(limits.running_apps));
        let (mut maximum, mut maximum_set_by) = (own.clone(), None);
        let (mut running_apps, mut running_apps_set_by) = (own_apps, None);
        if let Some(parent) = parent {
            for (bound, theirs) in maximum.iter_mut().zip(&parent.maximum) {
                bound.amount = bound.amount.into_iter().chain(theirs.amount).min();
                bound.part = bound.part.into_iter().chain(theirs.part).reduce(f64::min);
            }
            maximum_set_by = above(&parent.maximum_set_by).filter(|_| maximum != own);
            running_apps = own_apps.into_iter().chain(parent.running_apps).min();
            running_apps_set_by = above(&parent.running_apps_set_by).filter(|_| running_apps != own_apps);
        }
        // Hadoop's default maximum allocation may be there only for want of the site file, so it hides no change.
        let [most, default] = [settings, &Settings::default()].map(Settings::maximum_allocation);
        let binds = |index, amount| amount < most.get(index) || most.get(index) == default.get(index);
        let largest =
            |index| limiting(limits.largest_container.as_ref()?.get(index)).filter(|&amount| binds(index, amount));
        Effective {
            is_leaf: true,
            policy: allocations.policy_of(name),
            minimum: self.bounds(|index| (Some(limits.minimum.get(index)).filter(|&amount| amount > 0), None)),
            largest_container: self.bounds(|index| (largest(index), None)),
            share: None,
            needs_cluster: false,
            depth: names::ancestors(name).count(),
            limits,
            maximum,
            maximum_set_by,
            running_apps,
            running_apps_set_by,
        }
    }

    /// As `Limits::maximum_in`, with percentages left as they are while the cluster is not known.
    fn maximum(&self, limits: &Limits) -> Vec<Bound> {
        let amounts = limits
            .maximum_in(self.cluster.as_ref().unwrap_or(&Resources::ZERO), self.config.settings().resource_count());
        self.bounds(|index| match &limits.maximum {
            Limit::Fractions(parts) => {
                let part = parts.get(index).or(parts.last()).copied().filter(|&part| part < 1.0);
                if self.cluster.is_some() { (part.map(|_| amounts.get(index)), None) } else { (None, part) }
            }
            _ => (limiting(amounts.get(index)), None),
        })
    }

    fn bounds(&self, of: impl Fn(usize) -> (Option<i64>, Option<f64>)) -> Vec<Bound> {
        let bound = |(index, name): (usize, &str)| {
            let (amount, part) = of(index);
            Bound { resource: name.to_owned(), amount, part }
        };
        self.config.settings().resource_names().enumerate().map(bound).collect()
    }

    fn claim(&self, queue: &Effective, parent: &QueueView<'_>) -> Claim {
        let [minimum, maximum] = [queue.minimum.clone(), self.maximum(&queue.limits)]
            .map(|bounds| bounds.into_iter().take(divided_by(parent)).collect());
        Claim { weight: queue.limits.weight, minimum, maximum }
    }

    fn share(&self, queue: &QueueView<'_>, cluster: &Resources) -> Option<Vec<Share>> {
        let resources = self.config.settings().resource_names().enumerate().take(divided_by(&queue.parent()?));
        let share = |(index, name): (usize, &str)| {
            let amount = queue.steady_fair_share().get(index);
            let part = (amount as f64 / cluster.get(index) as f64 * 1e6).round() / 1e6;
            Share { resource: name.to_owned(), part, amount: self.cluster.as_ref().map(|_| amount) }
        };
        Some(resources.filter(|&(index, _)| cluster.get(index) > 0).map(share).collect())
    }
}

/// An amount, unless it is one of Hadoop's numbers for no limit.
fn limiting(amount: i64) -> Option<i64> {
    Some(amount).filter(|&amount| amount != i64::MAX && amount != i64::from(i32::MAX))
}

impl Effective {
    /// Each setting that has an effect on such a queue, with its value and the ancestor that sets it.
    fn settings(&self) -> Vec<(&'static str, Option<SettingValue>, Option<&String>)> {
        use SettingValue::{Amounts, Count, Name, Number, Share, Switch, Time};
        let amounts = |bounds: &[Bound]| {
            let set: Vec<Bound> =
                bounds.iter().filter(|bound| bound.amount.is_some() || bound.part.is_some()).cloned().collect();
            (!set.is_empty()).then_some(Amounts(set))
        };
        let (limits, has_siblings) = (&self.limits, self.depth > 1);
        let mut settings = vec![
            ("kind", Some(Name(if self.is_leaf { "leaf" } else { "parent" }.to_owned())), None),
            ("weight", has_siblings.then_some(Number(limits.weight)), None),
            ("steady_share", self.share.clone().map(Share), None),
            ("min_resources", amounts(&self.minimum).filter(|_| has_siblings), None),
            ("max_resources", amounts(&self.maximum), self.maximum_set_by.as_ref()),
            ("max_running_apps", self.running_apps.map(Count), self.running_apps_set_by.as_ref()),
            ("policy", Some(Name(self.policy.to_string())), None),
        ];
        // A parent only hands these down.
        if self.is_leaf {
            settings.extend([
                ("max_am_share", limits.master_share.map(Number), None),
                ("max_container_allocation", amounts(&self.largest_container), None),
                ("min_share_preemption_timeout_ms", limits.min_share_timeout.map(Time), None),
                ("fair_share_preemption_timeout_ms", limits.fair_share_timeout.map(Time), None),
                ("fair_share_preemption_threshold", Some(Number(limits.fair_share_threshold)), None),
                ("allow_preemption_from", Some(Switch(limits.is_preemptable)), None),
            ]);
        }
        settings
    }

    pub(super) fn changes(old: &Self, new: &Self) -> Vec<SettingChange> {
        let pairs = old.settings().into_iter().zip(new.settings());
        let changes = pairs.map(|((setting, old, _), (_, new, set_by))| SettingChange {
            setting,
            old,
            new,
            set_by: set_by.cloned(),
        });
        let differs = |change: &SettingChange| match (&change.old, &change.new) {
            (Some(SettingValue::Share(before)), Some(SettingValue::Share(after))) => {
                before.iter().zip(after).any(|(before, after)| before.differs_from(after, new.depth))
            }
            _ if change.setting == "steady_share" && (old.needs_cluster || new.needs_cluster) => false,
            (before, after) => before != after,
        };
        changes.filter(differs).collect()
    }

    /// What a queue that only one file has does not have in common with a `plain` leaf.
    pub(super) fn notable(&self, plain: &Self, is_new: bool) -> Vec<SettingChange> {
        let one_sided = |change: SettingChange| match is_new {
            true => SettingChange { old: None, ..change },
            false => SettingChange { old: change.new, new: None, set_by: None, ..change },
        };
        Self::changes(plain, self).into_iter().map(one_sided).collect()
    }
}

impl Share {
    /// Hadoop's search for the shares rounds at each level, so weights in the same ratio may differ by that much.
    fn differs_from(&self, other: &Self, depth: usize) -> bool {
        let by_amount = self.amount.zip(other.amount).is_none_or(|(one, other)| one.abs_diff(other) >= depth as u64);
        by_amount && (self.part - other.part).abs() > 1.5e-6
    }
}
