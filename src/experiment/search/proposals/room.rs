//! The proposals by which a leaf gets room that others hold.

use super::{FOR_A_DEFAULT, Proposer, Values};
use crate::config::{Limit, PolicyName, names};
use crate::experiment::Scope;
use crate::experiment::search::blame::{Blame, Loss};
use crate::experiment::search::demand::is_in;
use crate::experiment::search::parameter::{Setting, amounts};
use crate::experiment::search::value::{Value, round, round_amount};
use crate::explain::Cause;
use crate::model::Resources;
use crate::queue::Limits;

/// In seconds. The smallest edit is a longer one, which is sought afterwards.
const SHORT_TIMEOUT: u64 = 10;

impl Proposer<'_> {
    /// `top` is the queue within which room is short.
    pub(super) fn win_room(&mut self, blame: &Blame, promise: f64, top: &str) {
        let leaf = &blame.leaf;
        let whole = self.held(top, blame).max(f64::MIN_POSITIVE);
        let path: Vec<&str> = names::ancestors(leaf).take_while(|&queue| queue != top).collect();
        for &queue in &path {
            let siblings = self.demand.results.timeline.queues.keys();
            let siblings = siblings.filter(|other| *other != queue && names::parent(other) == names::parent(queue));
            let held: Vec<(f64, &String)> = siblings.map(|other| (self.held(other, blame) / whole, other)).collect();
            self.scale_weight(promise * held.iter().map(|(part, _)| part).sum::<f64>(), queue, 4.0);
            if let Some(&(part, rival)) = held.iter().max_by(|one, other| one.0.total_cmp(&other.0)) {
                self.hold_back(promise * part, rival);
            }
        }
        let own_part = self.held(leaf, blame) / whole;
        self.guarantee(promise * (1.0 - own_part), &path);
        self.preempt(promise, leaf);
        self.reorder(promise * own_part, leaf);
        if let Loss::Waiting(cause @ (Cause::NodesReserved | Cause::NodesFull | Cause::OwnReservation), _) = blame.loss
        {
            let part = self.config.settings().reservable_nodes;
            let part = if cause == Cause::NodesReserved { 0.0 } else { round(f64::from(part * 4.0).clamp(0.05, 1.0)) };
            self.offer_one(promise / 3.0, Setting::ReservableNodes.within(Scope::Site), Value::Decimal(part as f32));
        }
    }

    /// The sum of the queue's dominant parts of the cluster at the moments of the wait.
    fn held(&self, queue: &str, blame: &Blame) -> f64 {
        let Some(series) = self.demand.results.timeline.queues.get(queue) else { return 0.0 };
        blame.moments.iter().filter_map(|&time| series.at(time)).map(|sample| self.dominant_part(&sample.usage)).sum()
    }

    fn dominant_part(&self, usage: &Resources) -> f64 {
        usage.iter().zip(self.cluster.iter()).map(|(used, all)| used as f64 / all.max(1) as f64).fold(0.0, f64::max)
    }

    /// Without preemption, only a maximum keeps long tasks from taking all the room first.
    fn hold_back(&mut self, promise: f64, rival: &str) {
        let samples = self.demand.results.timeline.queues.get(rival).into_iter().flat_map(|series| series.changes());
        let peak = samples.fold(Resources::ZERO, |peak, (_, sample)| peak.max(&sample.usage));
        let (maximum, count) = (Setting::MaxResources.of(rival), self.config.settings().resource_count());
        for (part, promise) in [(0.8, promise * 0.7), (0.5, promise * 0.4)] {
            let most = round(self.dominant_part(&peak) * part);
            // A percentage holds for containers of any shape and a cluster of any size, but the file's own form stays.
            let lower = match maximum.value_in(self.config) {
                Some(Value::Size(Limit::Fractions(parts))) => {
                    Limit::Fractions(parts.iter().map(|old| old.min(most)).collect())
                }
                Some(Value::Size(limit)) => {
                    let all =
                        self.cluster.iter().enumerate().map(|(index, all)| round_amount(index, all as f64 * most));
                    amounts(&limit.resolve(&self.cluster, count).min(&all.collect()), self.config)
                }
                _ => Limit::Fractions(vec![most]),
            };
            self.offer_one(promise, maximum.clone(), Value::Size(lower));
        }
        self.scale_weight(promise / 2.0, rival, 0.25);
        self.lower_minimums(promise, rival, &peak);
    }

    /// A queue under its minimum goes first whatever the weights. Those beneath it fall alike, so that they still fit.
    fn lower_minimums(&mut self, promise: f64, rival: &str, peak: &Resources) {
        let config = self.config;
        let own = self.dominant_part(&Limits::of(config, rival).minimum);
        if own == 0.0 {
            return;
        }
        let in_use = (self.dominant_part(peak) / own).min(1.0);
        for (part, promise) in [(0.75, promise * own.min(1.0)), (0.4, promise * own.min(1.0) / 2.0)] {
            let lowered = |(index, amount): (usize, i64)| {
                let unit = if index == Resources::MEMORY { 1_024 } else { 1 };
                (amount as f64 * in_use * part) as i64 / unit * unit
            };
            let within =
                config.allocations().queues.iter().filter(|(name, _)| names::ancestors(name).any(|it| it == rival));
            let values = within.map(|(name, queue)| {
                let minimum: Resources = queue.min_resources.iter().enumerate().map(lowered).collect();
                (Setting::MinResources.of(name), Value::Size(amounts(&minimum, config)))
            });
            self.offer(promise, values.collect());
        }
    }

    /// A minimum counts only among siblings, so each ancestor in `path` needs it too.
    fn guarantee(&mut self, promise: f64, path: &[&str]) {
        let Some(&leaf) = path.first() else { return };
        let count = self.config.settings().resource_count();
        let most = path.iter().fold(self.cluster.map(|all| all / 2), |most, queue| {
            most.min(&Limits::of(self.config, queue).maximum_in(&self.cluster, count))
        });
        let wanted = self.demand.resources(is_in(leaf));
        let wanted = wanted.iter().enumerate().map(|(index, amount)| round_amount(index, amount.max(0) as f64));
        let wanted = wanted.collect::<Resources>().min(&most);
        let minimum = |queue: &&str| {
            let size = wanted.max(&Limits::of(self.config, queue).minimum);
            (Setting::MinResources.of(queue), Value::Size(amounts(&size, self.config)))
        };
        let minimums: Values = path.iter().map(minimum).collect();
        let mut force = self.timeout(Setting::MinShareTimeout, Scope::Queue(leaf.to_owned()));
        force.retain(|value| self.is_new(value));
        if !force.is_empty() {
            self.offer(promise * 0.55, [minimums.clone(), force].concat());
        }
        self.offer(promise * 0.6, minimums);
    }

    fn preempt(&mut self, promise: f64, leaf: &str) {
        let own = self.timeout(Setting::FairShareTimeout, Scope::Queue(leaf.to_owned()));
        let with = |setting: Setting, scope: Scope, value| [own.clone(), vec![(setting.within(scope), value)]].concat();
        let whole_share = with(Setting::FairShareThreshold, Scope::Queue(leaf.to_owned()), Value::Decimal(1.0));
        let at_any_use = with(Setting::UtilizationThreshold, Scope::Site, Value::Decimal(0.0));
        let sooner =
            self.config.settings().preemption.as_ref().filter(|preemption| preemption.wait_before_kill > 5_000);
        let sooner = sooner.map(|_| with(Setting::WaitBeforeKill, Scope::Site, Value::Whole(5_000)));
        let protected = self.config.allocations().queues.iter().filter(|(_, queue)| !queue.allow_preemption_from);
        let exposed: Vec<Values> = (protected.filter(|(name, _)| !names::ancestors(leaf).any(|own| own == *name)))
            .map(|(name, _)| with(Setting::AllowPreemptionFrom, Scope::Queue(name.clone()), Value::Flag(true)))
            .collect();
        self.offer(promise, own);
        self.offer(promise * 0.65, whole_share);
        self.offer(promise * 0.45, at_any_use);
        self.offer(promise * 0.1, sooner.unwrap_or_default());
        exposed.into_iter().for_each(|values| self.offer(promise * 0.3, values));
        // A timeout is inherited, so one edit serves sibling leaves of which none alone would meet a goal.
        for parent in names::ancestors(leaf).skip(1).filter(|&parent| parent != names::ROOT) {
            self.offer(
                promise * FOR_A_DEFAULT,
                self.timeout(Setting::FairShareTimeout, Scope::Queue(parent.to_owned())),
            );
        }
        self.offer(promise * FOR_A_DEFAULT / 2.0, self.timeout(Setting::FairShareTimeout, Scope::Defaults));
    }

    /// Preemption on, and a timeout that is short.
    fn timeout(&self, setting: Setting, scope: Scope) -> Values {
        let timeout = setting.within(scope);
        let seconds = self.number(&timeout).map_or(SHORT_TIMEOUT, |now| SHORT_TIMEOUT.min(now as u64));
        vec![(Setting::Preemption.within(Scope::Site), Value::Flag(true)), (timeout, Value::Whole(seconds))]
    }

    /// For jobs that wait for the others of their own leaf.
    fn reorder(&mut self, promise: f64, leaf: &str) {
        if self.config.allocations().policy_of(leaf) == PolicyName::Fifo {
            self.offer_one(promise * 1.5, Setting::Policy.of(leaf), Value::Policy(PolicyName::Fair));
        }
        let is_by_size = self.config.settings().size_based_weight;
        self.offer_one(promise / 4.0, Setting::SizeBasedWeight.within(Scope::Site), Value::Flag(!is_by_size));
        // Fewer at a time finish sooner on average.
        let at_once = self.demand.jobs(is_in(leaf)) as f64;
        let at_once = at_once.min(self.number(&Setting::MaxRunningApps.of(leaf)).unwrap_or(at_once)) as u64;
        if at_once > 2 {
            self.offer_one(promise / 2.0, Setting::MaxRunningApps.of(leaf), Value::Whole(at_once.div_ceil(3)));
        }
    }
}
