//! The checker's book of queues and users: their limits, and what they hold and run.

use ahash::AHashMap;

use super::Breach;
use crate::config::{Allocations, Config, Limit, names};
use crate::model::{AppId, MoveRefusal, Resources};

/// A position in [`Queues::all`].
pub(super) type QueueIndex = usize;

#[derive(Clone, Debug)]
struct Limits {
    minimum: Resources,
    maximum: Limit,
    /// Only if it sets one itself.
    largest_container: Option<Resources>,
    running_apps: Option<u32>,
    allows_preemption: bool,
}

impl Limits {
    fn of(name: &str, config: &Config) -> Self {
        let allocations = config.allocations();
        let declared = allocations.queues.get(name);
        let maximum = match declared {
            Some(queue) => queue.max_resources.as_ref(),
            None => names::parent(name).and_then(|parent| allocations.queues.get(parent)?.max_child_resources.as_ref()),
        };
        let largest_container = declared.and_then(|queue| queue.max_container_allocation.as_ref());
        let is_set = |limit: &&Limit| matches!(limit, Limit::Amounts(amounts) if amounts.iter().any(|&a| a < i64::MAX));
        Self {
            minimum: declared.map_or(Resources::ZERO, |queue| queue.min_resources.clone()),
            maximum: maximum.unwrap_or(&allocations.default_max_resources).clone(),
            largest_container: largest_container
                .filter(is_set)
                .map(|limit| limit.resolve(&Resources::ZERO, config.settings().resource_count())),
            running_apps: declared.and_then(|queue| queue.max_running_apps).or(allocations.default_max_running_apps),
            allows_preemption: declared.is_none_or(|queue| queue.allow_preemption_from),
        }
    }
}

#[derive(Clone, Debug)]
struct Queue {
    name: String,
    parent: Option<QueueIndex>,
    limits: Limits,
    usage: Resources,
    running: u32,
}

/// Every queue that was ever named. A queue's limits follow from its name alone, and one that is
/// removed is empty, so removals need no record.
#[derive(Clone, Debug)]
pub(super) struct Queues {
    all: Vec<Queue>,
    by_name: AHashMap<String, QueueIndex>,
    running_by_user: AHashMap<String, u32>,
    resource_count: usize,
}

impl Queues {
    pub(super) fn new(resource_count: usize) -> Self {
        Self { all: Vec::new(), by_name: AHashMap::default(), running_by_user: AHashMap::default(), resource_count }
    }

    /// The queue of this full name, which is entered with its ancestors if it is new.
    pub(super) fn enter(&mut self, name: &str, config: &Config) -> QueueIndex {
        let missing: Vec<&str> = names::ancestors(name).take_while(|&name| !self.by_name.contains_key(name)).collect();
        for name in missing.into_iter().rev() {
            self.by_name.insert(name.to_owned(), self.all.len());
            self.all.push(Queue {
                name: name.to_owned(),
                parent: names::parent(name).map(|parent| self.by_name[parent]),
                limits: Limits::of(name, config),
                usage: Resources::ZERO,
                running: 0,
            });
        }
        self.by_name[name]
    }

    pub(super) fn reload(&mut self, config: &Config) {
        for queue in &mut self.all {
            queue.limits = Limits::of(&queue.name, config);
        }
    }

    pub(super) fn name(&self, leaf: QueueIndex) -> &str {
        &self.all[leaf].name
    }

    /// The nearest `maxContainerAllocation` on the way to the root.
    pub(super) fn largest_container(&self, leaf: QueueIndex) -> Option<&Resources> {
        self.path(leaf).find_map(|queue| queue.limits.largest_container.as_ref())
    }

    pub(super) fn allows_preemption(&self, leaf: QueueIndex) -> bool {
        self.path(leaf).all(|queue| queue.limits.allows_preemption)
    }

    /// Whether `size` more fits under the maximum of the leaf and of each ancestor.
    pub(super) fn check_maxima(&self, leaf: QueueIndex, size: &Resources, cluster: &Resources) -> Result<(), Breach> {
        for queue in self.path(leaf) {
            let headroom = self.headroom(queue, cluster);
            if !size.fits_in(&headroom) {
                return Err(Breach::OverMaximum { queue: queue.name.clone(), size: size.clone(), headroom });
            }
        }
        Ok(())
    }

    /// Whether one more application may run. Hadoop's `MaxRunningAppsEnforcer.canAppBeRunnable`.
    pub(super) fn check_running_limits(
        &self,
        app: AppId,
        leaf: QueueIndex,
        user: &str,
        allocations: &Allocations,
    ) -> Result<(), Breach> {
        if let Some(limit) = allocations.max_apps_of_user(user)
            && self.running_by_user.get(user).copied().unwrap_or(0) >= limit
        {
            return Err(Breach::OverUserLimit { app, user: user.to_owned(), limit });
        }
        for queue in self.path(leaf) {
            if let Some(limit) = queue.limits.running_apps
                && queue.running >= limit
            {
                return Err(Breach::OverQueueLimit { app, queue: queue.name.clone(), limit });
            }
        }
        Ok(())
    }

    /// Whether the queues that would gain `usage` by a move have room for it.
    pub(super) fn check_move(
        &self,
        from: QueueIndex,
        to: QueueIndex,
        usage: &Resources,
        cluster: &Resources,
    ) -> Result<(), MoveRefusal> {
        let [from, to] = [from, to].map(|leaf| self.path(leaf).collect::<Vec<&Queue>>());
        let shared = from.iter().rev().zip(to.iter().rev()).take_while(|(one, other)| one.name == other.name).count();
        match to[..to.len() - shared].iter().find(|queue| !usage.fits_in(&self.headroom(queue, cluster))) {
            Some(queue) => Err(MoveRefusal::MaxResources { queue: queue.name.clone() }),
            None => Ok(()),
        }
    }

    pub(super) fn add_usage(&mut self, leaf: QueueIndex, size: &Resources) {
        self.change_path(leaf, |queue| queue.usage += size);
    }

    pub(super) fn remove_usage(&mut self, leaf: QueueIndex, size: &Resources) {
        self.change_path(leaf, |queue| queue.usage -= size);
    }

    pub(super) fn add_running(&mut self, leaf: QueueIndex, user: &str) {
        self.change_path(leaf, |queue| queue.running += 1);
        *self.running_by_user.entry(user.to_owned()).or_default() += 1;
    }

    pub(super) fn remove_running(&mut self, leaf: QueueIndex, user: &str) {
        self.change_path(leaf, |queue| queue.running -= 1);
        self.running_by_user.entry(user.to_owned()).and_modify(|running| *running -= 1);
    }

    /// A minimum above the maximum raises it.
    fn headroom(&self, queue: &Queue, cluster: &Resources) -> Resources {
        &queue.limits.maximum.resolve(cluster, self.resource_count).max(&queue.limits.minimum) - &queue.usage
    }

    /// The leaf, then each ancestor.
    fn path(&self, leaf: QueueIndex) -> impl Iterator<Item = &Queue> {
        std::iter::successors(Some(&self.all[leaf]), |queue| queue.parent.map(|parent| &self.all[parent]))
    }

    fn change_path(&mut self, leaf: QueueIndex, change: impl Fn(&mut Queue)) {
        let mut next = Some(leaf);
        while let Some(index) = next {
            change(&mut self.all[index]);
            next = self.all[index].parent;
        }
    }
}
