//! `maxResources` and `maxAMShare` as reasons, each with a value that serves the application and those before it.

use ahash::AHashMap;

use super::change::{Change, Setting, least_part};
use super::element::Element;
use super::limits::master_size;
use super::obstacle::{Obstacle, Shortfall};
use super::result::Reason;
use crate::config::Limit;
use crate::model::{QueueId, Resources};
use crate::queue::{AppLocation, AppSlot, FSQueue, Orders, part_of};
use crate::scheduler::FairScheduler;
use crate::scheduler::state::State;

#[derive(Debug, Default)]
pub(super) struct Sizing {
    /// What a queue holds, and what its runnable applications ask for within the maxima beneath it.
    demands: AHashMap<QueueId, Resources>,
    /// For each application of a leaf that awaits its master, the masters that are awaited before it.
    masters_ahead: AHashMap<QueueId, AHashMap<AppSlot, Resources>>,
}

impl Sizing {
    pub(super) fn maximum(&mut self, state: &State, location: AppLocation, id: QueueId, size: &Resources) -> Reason {
        let (queue, settings) = (&state.tree()[id], state.config.settings());
        let demand = &self.demand_through(state, location.queue, id) + &unasked(state, location, queue);
        let needed = demand.min(state.tree().cluster()).max(&(&queue.usage + size));
        let change = Change::of_queue(queue, Setting::MaxResources(raised_maximum(state, queue, &needed)), settings);
        let short = Shortfall::of_maximum(settings, queue, &queue.usage, size);
        let element = Element::max_resources(state.config.allocations(), &queue.name);
        Reason::hard(Obstacle::QueueMaxResources { queue: queue.name.clone(), short, element }).lifted_by(Some(change))
    }

    /// The demand of `top`, if the maxima on the way from it to this leaf are lifted too.
    fn demand_through(&mut self, state: &State, leaf: QueueId, top: QueueId) -> Resources {
        let below = state.tree().ancestors(leaf).take_while(|&(id, _)| id != top);
        let barred: Resources =
            below.fold(Resources::ZERO, |sum, (id, _)| &(&sum + &self.demand(state, id)) - &self.allowed(state, id));
        &self.demand(state, top) + &barred
    }

    fn allowed(&mut self, state: &State, id: QueueId) -> Resources {
        let queue = &state.tree()[id];
        self.demand(state, id).min(&queue.maximum.max(&queue.usage))
    }

    fn demand(&mut self, state: &State, id: QueueId) -> Resources {
        if let Some(demand) = self.demands.get(&id) {
            return demand.clone();
        }
        let queue = &state.tree()[id];
        let mut demand = queue.usage.clone();
        for (_, app) in queue.leaf().iter().flat_map(|leaf| leaf.apps()).filter(|(_, app)| app.is_runnable()) {
            demand += &app.requests.total();
        }
        for &child in queue.children() {
            demand += &(&self.allowed(state, child) - &state.tree()[child].usage);
        }
        self.demands.insert(id, demand.clone());
        demand
    }

    /// Only for an application whose master the limit bars.
    pub(super) fn master_share(&mut self, yarn: &FairScheduler, location: AppLocation) -> Option<Reason> {
        let state = &yarn.state;
        let (queue, settings) = (&state.tree()[location.queue], state.config.settings());
        let (available, used) = (state.ledger.available(), &queue.master_usage);
        let (size, share) = (master_size(state, location)?, queue.limits.master_share?);
        let ahead = self.masters_ahead.entry(location.queue).or_insert_with(|| masters_ahead(yarn, location.queue));
        let ahead = ahead.get(&location.slot)?;
        // Those ahead also use up what is free, of which the limit may be a part.
        let (then_base, then_used) = (queue.master_base(&(&available - ahead)), used + ahead);
        let enough = least_part(|part| size.fits_in(&(&then_base.map(|base| part_of(base, part)) - &then_used)));
        let change = Change::of_queue(queue, Setting::MaxAmShare(enough.unwrap_or(-1.0)), settings);
        let obstacle = Obstacle::AmShare {
            queue: queue.name.clone(),
            share,
            fair_share: queue.fair_share.clone(),
            base: queue.master_base(&available),
            short: Shortfall::list(settings, &(&queue.master_headroom(&available)? + used), used, size),
            element: Element::max_am_share(state.config.allocations(), &queue.name),
        };
        Some(Reason::hard(obstacle).lifted_by(Some(change)))
    }
}

/// What an application needs that the demand of this queue leaves out. One that awaits its master has yet
/// to ask for tasks, and room for the master alone would only move its wait. So it counts as the mean of those
/// that run there, and as at least one more container.
fn unasked(state: &State, location: AppLocation, queue: &FSQueue) -> Resources {
    let app = state.tree().app(location);
    let uncounted = if app.is_runnable() { Resources::ZERO } else { app.requests.total() };
    let Some(master) = master_size(state, location) else { return uncounted };
    let others = i64::from(queue.runnable.saturating_sub(app.is_runnable().into()).max(1));
    &uncounted + &(&queue.usage.map(|held| held / others) - master).max(master)
}

/// Those in the demand set go in its order, and the rest after them by age.
fn masters_ahead(yarn: &FairScheduler, queue: QueueId) -> AHashMap<AppSlot, Resources> {
    let state = &yarn.state;
    let orders = Orders::unless_stale(state.tree());
    let in_line = orders.map(|orders| yarn.engine.apps_with_demand(state, orders, queue)).unwrap_or_default();
    let mut all: Vec<_> = state.tree().leaf(queue).apps().collect();
    all.sort_by_key(|(_, app)| (!app.is_runnable(), app.start_time(), app.number()));
    let (mut ahead, mut sum) = (AHashMap::default(), Resources::ZERO);
    for slot in in_line.into_iter().chain(all.into_iter().map(|(slot, _)| slot)) {
        if let Some(size) = master_size(state, AppLocation { queue, slot }).filter(|_| !ahead.contains_key(&slot)) {
            ahead.insert(slot, sum.clone());
            sum += size;
        }
    }
    ahead
}

/// The maximum, raised only in the resources of which more is needed.
pub(super) fn raised_maximum(state: &State, queue: &FSQueue, needed: &Resources) -> Limit {
    let (cluster, count) = (state.tree().cluster(), state.config.settings().resource_count());
    let is_short = |index: usize| needed.get(index) > queue.maximum.get(index);
    if let Limit::Fractions(parts) = &queue.limits.maximum {
        let part = |index: usize| {
            let is_enough = |part: &f64| (cluster.get(index) as f64 * part) as i64 >= needed.get(index);
            match is_short(index) {
                true => (1..=100).map(|percent| f64::from(percent) / 100.0).find(is_enough),
                false => Some(*parts.get(index).or(parts.last()).unwrap_or(&1.0)),
            }
        };
        if let Some(parts) = (0..count).map(part).collect() {
            return Limit::Fractions(parts);
        }
    }
    let configured = queue.limits.maximum.resolve(cluster, count);
    Limit::Amounts((0..count).map(|index| if is_short(index) { needed } else { &configured }.get(index)).collect())
}
