//! The engine that reads no index, and keeps only what Hadoop keeps: each application's share.

use slotmap::SecondaryMap;

use super::{compare, shares};
use crate::config::PolicyName;
use crate::model::{AppId, QueueId, Resources};
use crate::policy::Contender;
use crate::policy::shares::ShareSpec;
use crate::queue::{AppLocation, AppSlot, FSAppAttempt, FSQueue, Orders, QueueTree};
use crate::scheduler::decision::{Decision, Opportunity};
use crate::scheduler::engine::{Appetite, EngineImpl};
use crate::scheduler::ledger::Node;
use crate::scheduler::preemption::{NodeSearch, Search, StarvationCheck, Victims};
use crate::scheduler::shares::Shares;
use crate::scheduler::state::State;
use crate::scheduler::visit::{Headroom, Visit};

#[derive(Clone, Debug)]
pub(super) struct Naive {
    pub(super) shares: SecondaryMap<AppId, Resources>,
}

fn apps(state: &State, queue: QueueId) -> impl Iterator<Item = (AppSlot, &FSAppAttempt)> {
    state.tree()[queue].leaf().into_iter().flat_map(|leaf| leaf.apps())
}

fn runnable(state: &State, queue: QueueId) -> impl Iterator<Item = (AppSlot, &FSAppAttempt)> {
    apps(state, queue).filter(|(_, app)| app.is_runnable())
}

pub(super) fn usage(state: &State, queue: QueueId) -> Resources {
    state.tree().subtree(queue).flat_map(|(id, _)| apps(state, id)).map(|(_, app)| app.usage()).sum()
}

fn maximum(state: &State, queue: QueueId) -> Resources {
    state.tree()[queue].limits.maximum_in(state.tree().cluster(), state.config.settings().resource_count())
}

fn weight(state: &State, app: &FSAppAttempt) -> f32 {
    let by_size = (app.demand().memory().max(0) as f64).ln_1p() / 2_f64.ln();
    if state.config.settings().size_based_weight { by_size as f32 } else { 1.0 }
}

/// Hadoop's `fetchAppsWithDemand`.
pub(super) fn sorted_apps(state: &State, leaf: QueueId) -> Vec<AppSlot> {
    let (cluster, min_share) = (state.tree().cluster(), &Resources::ZERO);
    let mut members: Vec<_> = runnable(state, leaf)
        .filter(|(_, app)| app.demand() != app.usage())
        .map(|(slot, app)| {
            let (usage, demand, weight, start_time) = (app.usage(), app.demand(), weight(state, app), app.start_time());
            (Contender { usage, demand, min_share, cluster, weight, start_time, identity: app.identity() }, slot)
        })
        .collect();
    let name = |&slot: &AppSlot| format!("{:04}", state.tree().leaf(leaf).app(slot).number());
    compare::sort(&mut members, state.tree()[leaf].order(), name);
    members.into_iter().map(|(.., slot)| slot).collect()
}

pub(super) fn sorted_children(state: &State, parent: QueueId) -> Vec<QueueId> {
    let usages: Vec<(QueueId, Resources)> =
        state.tree()[parent].children().iter().map(|&id| (id, usage(state, id))).collect();
    let mut members: Vec<_> = usages
        .iter()
        .map(|(id, usage)| (Contender { usage, ..state.tree()[*id].contender(state.tree().cluster()) }, *id))
        .collect();
    compare::sort(&mut members, state.tree()[parent].order(), |&id| &state.tree()[id].name);
    members.into_iter().map(|(.., id)| id).collect()
}

impl Naive {
    /// Updates a queue and all beneath it, given its new share, and returns its demand.
    fn update_queue(&mut self, state: &mut State, id: QueueId, share: Resources) -> Resources {
        let demands: Vec<(AppSlot, Resources)> =
            apps(state, id).map(|(slot, app)| (slot, app.usage() + &app.requests.total())).collect();
        let mut demand: Resources = demands.iter().map(|(_, demand)| demand).sum();
        for (slot, demand) in demands {
            let location = AppLocation { queue: id, slot };
            // Storing a demand costs upkeep of the index, which this engine should not be timed for.
            if *state.tree().app(location).demand() != demand {
                state.ledger.tree.set_app_demand(location, demand);
            }
        }
        self.divide_among_apps(state, id, &share);
        for (child, share) in divide_among_children(state, id, &share) {
            let of_child = self.update_queue(state, child, share);
            demand += &Resources::new(of_child.memory(), of_child.vcores());
        }
        demand = demand.min(&maximum(state, id));
        state.ledger.tree.set_demand_and_share(id, demand.clone(), share);
        demand
    }

    fn divide_among_apps(&mut self, state: &State, leaf: QueueId, total: &Resources) {
        let order = state.tree()[leaf].order();
        let eldest = runnable(state, leaf).min_by_key(|(_, app)| (app.start_time(), app.sequence()));
        if let Some((_, eldest)) = eldest.filter(|_| order.policy == PolicyName::Fifo) {
            self.shares.insert(eldest.id, total.clone());
        }
        let specs: Vec<ShareSpec> =
            runnable(state, leaf).map(|(_, app)| ShareSpec::unbounded(weight(state, app))).collect();
        for index in 0..order.divided_resources() {
            for ((_, app), amount) in runnable(state, leaf).zip(shares::divide(&specs, total.get(index))) {
                let share = self.shares.remove(app.id).unwrap_or_default().with(index, amount);
                self.shares.insert(app.id, share);
            }
        }
    }

    fn offer(
        &self,
        state: &State,
        id: QueueId,
        node: &Node,
        available: &Resources,
        opportunities: &mut Vec<Opportunity>,
    ) -> Option<Decision> {
        if !usage(state, id).fits_in(&maximum(state, id)) {
            return None;
        }
        if state.tree()[id].leaf().is_none() {
            return sorted_children(state, id)
                .into_iter()
                .find_map(|child| self.offer(state, child, node, available, opportunities));
        }
        let members = sorted_apps(state, id);
        let headroom = members.first().map(|&slot| self.headroom(state, AppLocation { queue: id, slot }, available))?;
        members.into_iter().find_map(|slot| {
            Visit::new(state, self, node, &headroom, AppLocation { queue: id, slot }).decide(opportunities)
        })
    }
}

fn divide_among_children(state: &State, parent: QueueId, total: &Resources) -> Vec<(QueueId, Resources)> {
    let children = state.tree()[parent].children().iter();
    let mut divided: Vec<(QueueId, Resources)> =
        children.map(|&id| (id, state.tree()[id].fair_share.clone())).collect();
    for index in 0..state.tree()[parent].order().divided_resources() {
        let spec = |&(id, _): &(QueueId, Resources)| {
            let is_active = state.tree().subtree(id).any(|(id, _)| runnable(state, id).next().is_some());
            let (limits, maximum) =
                (&state.tree()[id].limits, if is_active { maximum(state, id).get(index) } else { 0 });
            ShareSpec { weight: limits.weight, minimum: limits.minimum.get(index), maximum }
        };
        let amounts = shares::divide(&divided.iter().map(spec).collect::<Vec<ShareSpec>>(), total.get(index));
        divided.iter_mut().zip(amounts).for_each(|((_, share), amount)| share.set(index, amount));
    }
    divided
}

/// Tries the nodes one by one, as Hadoop does.
struct EveryNode;

impl NodeSearch for EveryNode {
    fn best_among(&mut self, search: &Search<'_>, holds: impl Fn(&Node) -> bool, size: &Resources) -> Option<Victims> {
        let mut best: Option<Victims> = None;
        let nodes = search.ledger.nodes.in_name_order().filter(|node| holds(node));
        for victims in nodes.filter_map(|node| search.on_node(node, size)) {
            if victims.masters == 0 {
                return Some(victims);
            }
            if best.as_ref().is_none_or(|best| victims.masters < best.masters) {
                best = Some(victims);
            }
        }
        best
    }
}

impl Shares for Naive {
    fn share(&self, tree: &QueueTree, location: AppLocation) -> Resources {
        self.shares.get(tree.app(location).id).cloned().unwrap_or_default()
    }
}

impl EngineImpl for Naive {
    fn fork(&self) -> Box<dyn EngineImpl> {
        Box::new(self.clone())
    }

    fn update_shares(&mut self, state: &mut State) {
        self.update_queue(state, state.tree().root(), state.tree().cluster().clone());
    }

    fn find_starved(&mut self, state: &mut State) {
        let leaves = state.tree().subtree(state.tree().root()).filter(|(_, queue)| queue.leaf().is_some());
        for queue in leaves.map(|(id, _)| id).collect::<Vec<QueueId>>() {
            let mut due = sorted_apps(state, queue);
            let State { clock, ledger, preemption, .. } = state;
            due.retain(|&slot| clock.now() >= preemption.next_starvation_check(ledger.tree.leaf(queue).app(slot).id));
            let mut check = StarvationCheck::default();
            check.run(&ledger.tree, preemption, self, queue, clock.now(), due.iter().copied());
            check.find_cleared(due.into_iter());
            check.apply(&mut ledger.tree, preemption);
        }
    }

    fn mark_victims(&mut self, state: &mut State) {
        state.mark_victims(self, &mut EveryNode);
    }

    fn is_idle(&self, state: &State) -> bool {
        let has_idle_share = |queue: &FSQueue| match queue.parent {
            Some(parent) => {
                (0..state.tree()[parent].order().divided_resources()).all(|index| queue.fair_share.get(index) == 0)
            }
            None => queue.fair_share == *state.tree().cluster(),
        };
        state.ledger.apps.iter().next().is_none()
            && state.tree().queues().values().all(|queue| queue.demand.is_zero() && has_idle_share(queue))
    }

    fn choose(
        &mut self,
        state: &State,
        _: Orders<'_>,
        node: &Node,
        available: &Resources,
        opportunities: &mut Vec<Opportunity>,
    ) -> Option<Decision> {
        self.offer(state, state.tree().root(), node, available, opportunities)
    }

    fn appetite(&self, state: &State, _: Orders<'_>) -> Appetite {
        let asks = state
            .ledger
            .apps
            .iter()
            .any(|(_, application)| state.tree().app(application.location).requests.live().next().is_some());
        if asks { Appetite::AnyNode } else { Appetite::Nothing }
    }

    fn apps_with_demand(&self, state: &State, _: Orders<'_>, leaf: QueueId) -> Vec<AppSlot> {
        sorted_apps(state, leaf)
    }

    fn headroom(&self, state: &State, AppLocation { queue: leaf, .. }: AppLocation, available: &Resources) -> Headroom {
        let left = state.tree().ancestors(leaf).map(|(id, _)| &maximum(state, id) - &usage(state, id));
        let (queue, fallback) = (&state.tree()[leaf], available.min(&maximum(state, leaf)));
        let base = queue.fair_share.zip(&fallback, |share, fallback| if share == 0 { fallback } else { share });
        let limit =
            queue.limits.master_share.map(|part| base.map(|base| (base as f64 * f64::from(part)).ceil() as i64));
        Headroom {
            under_maxima: left.reduce(|least, left| least.min(&left)).unwrap_or_default(),
            for_masters: limit.map(|limit| &limit - &queue.master_usage),
        }
    }

    fn forget_attempt(&mut self, app: AppId) {
        self.shares.remove(app);
    }
}
