//! The engine that keeps nothing but what Hadoop keeps: each application's share.

use slotmap::SecondaryMap;

use super::{compare, shares};
use crate::config::PolicyName;
use crate::model::{AppId, QueueId, Resources};
use crate::policy::Contender;
use crate::policy::shares::Claim;
use crate::queue::{FSAppAttempt, Queue, Seat, Slot, Standing};
use crate::scheduler::Appetite;
use crate::scheduler::engine::{Engine, Room, Shares};
use crate::scheduler::nodes::Node;
use crate::scheduler::starvation::{Assessment, Members};
use crate::scheduler::state::State;
use crate::scheduler::visit::{Choice, Counted, Visit};

#[derive(Clone, Debug)]
pub(super) struct Naive {
    pub(super) shares: SecondaryMap<AppId, Resources>,
}

fn apps(state: &State, queue: QueueId) -> impl Iterator<Item = (Slot, &FSAppAttempt)> {
    state.tree[queue].leaf().into_iter().flat_map(|leaf| leaf.apps())
}

fn runnable(state: &State, queue: QueueId) -> impl Iterator<Item = (Slot, &FSAppAttempt)> {
    apps(state, queue).filter(|(_, app)| app.standing() == Standing::Runnable)
}

pub(super) fn usage(state: &State, queue: QueueId) -> Resources {
    state.tree.subtree(queue).flat_map(|(id, _)| apps(state, id)).map(|(_, app)| app.usage()).sum()
}

fn maximum(state: &State, queue: QueueId) -> Resources {
    state.tree[queue].limits.maximum_in(state.tree.cluster(), state.config.settings().resource_count())
}

fn weight(state: &State, app: &FSAppAttempt) -> f32 {
    let by_size = (app.demand().memory().max(0) as f64).ln_1p() / 2_f64.ln();
    if state.config.settings().size_based_weight { by_size as f32 } else { 1.0 }
}

/// Hadoop's `fetchAppsWithDemand`.
pub(super) fn sorted_apps(state: &State, leaf: QueueId) -> Vec<Slot> {
    let (cluster, min_share) = (state.tree.cluster(), &Resources::ZERO);
    let mut members: Vec<_> = runnable(state, leaf)
        .filter(|(_, app)| app.demand() != app.usage())
        .map(|(slot, app)| {
            let (usage, demand, weight, start_time) = (app.usage(), app.demand(), weight(state, app), app.start_time());
            (
                Contender { usage, demand, min_share, cluster, weight, start_time, is_queue: false },
                format!("{:04}", app.number()),
                slot,
            )
        })
        .collect();
    compare::sort(&mut members, state.tree[leaf].order());
    members.into_iter().map(|(.., slot)| slot).collect()
}

pub(super) fn sorted_children(state: &State, parent: QueueId) -> Vec<QueueId> {
    let usages: Vec<(QueueId, Resources)> =
        state.tree[parent].children().iter().map(|&id| (id, usage(state, id))).collect();
    let mut members: Vec<_> = usages
        .iter()
        .map(|(id, usage)| {
            (Contender { usage, ..state.tree[*id].contender(state.tree.cluster()) }, state.tree[*id].name.clone(), *id)
        })
        .collect();
    compare::sort(&mut members, state.tree[parent].order());
    members.into_iter().map(|(.., id)| id).collect()
}

impl Naive {
    /// Refreshes a queue and all beneath it, given its new share, and returns its demand.
    fn refresh_queue(&mut self, state: &mut State, id: QueueId, share: Resources) -> Resources {
        let demands: Vec<(Slot, Resources)> =
            apps(state, id).map(|(slot, app)| (slot, app.usage() + &app.requests.total())).collect();
        let mut demand: Resources = demands.iter().map(|(_, demand)| demand).sum();
        for (slot, demand) in demands {
            state.tree.overwrite_app_demand(Seat { queue: id, slot }, demand);
        }
        self.divide_among_apps(state, id, &share);
        for (child, share) in divide_among_children(state, id, &share) {
            let of_child = self.refresh_queue(state, child, share);
            demand += &Resources::new(of_child.memory(), of_child.vcores());
        }
        demand = demand.min(&maximum(state, id));
        state.tree.overwrite(id, demand.clone(), share);
        demand
    }

    fn divide_among_apps(&mut self, state: &State, leaf: QueueId, total: &Resources) {
        let order = state.tree[leaf].order();
        let eldest = runnable(state, leaf).min_by_key(|(_, app)| (app.start_time(), app.turn()));
        if let Some((_, eldest)) = eldest.filter(|_| order.policy == PolicyName::Fifo) {
            self.shares.insert(eldest.id, total.clone());
        }
        let claims: Vec<Claim> = runnable(state, leaf).map(|(_, app)| Claim::unbounded(weight(state, app))).collect();
        for index in 0..order.divided_resources() {
            for ((_, app), amount) in runnable(state, leaf).zip(shares::divide(&claims, total.get(index))) {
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
        counted: &mut Vec<Counted>,
    ) -> Option<Choice> {
        if !usage(state, id).fits_in(&maximum(state, id)) {
            return None;
        }
        if state.tree[id].leaf().is_none() {
            return sorted_children(state, id)
                .into_iter()
                .find_map(|child| self.offer(state, child, node, available, counted));
        }
        let members = sorted_apps(state, id);
        let room = members.first().map(|_| self.room(state, id, available))?;
        members
            .into_iter()
            .find_map(|slot| Visit::new(self, state, node, &room, Seat { queue: id, slot }).verdict(counted))
    }
}

fn divide_among_children(state: &State, parent: QueueId, total: &Resources) -> Vec<(QueueId, Resources)> {
    let children = state.tree[parent].children().iter();
    let mut divided: Vec<(QueueId, Resources)> = children.map(|&id| (id, state.tree[id].fair_share.clone())).collect();
    for index in 0..state.tree[parent].order().divided_resources() {
        let claim = |&(id, _): &(QueueId, Resources)| {
            let is_active = state.tree.subtree(id).any(|(id, _)| runnable(state, id).next().is_some());
            let (limits, maximum) = (&state.tree[id].limits, if is_active { maximum(state, id).get(index) } else { 0 });
            Claim { weight: limits.weight, minimum: limits.minimum.get(index), maximum }
        };
        let amounts = shares::divide(&divided.iter().map(claim).collect::<Vec<Claim>>(), total.get(index));
        divided.iter_mut().zip(amounts).for_each(|((_, share), amount)| share.set(index, amount));
    }
    divided
}

impl Shares for Naive {
    fn share(&self, state: &State, seat: Seat) -> Resources {
        self.shares.get(state.tree.app(seat).id).cloned().unwrap_or_default()
    }
}

impl Engine for Naive {
    fn fork(&self) -> Box<dyn Engine> {
        Box::new(self.clone())
    }

    fn is_exhaustive(&self) -> bool {
        true
    }

    fn refresh(&mut self, state: &mut State) {
        self.refresh_queue(state, state.tree.root(), state.tree.cluster().clone());
    }

    fn find_starved(&mut self, state: &mut State) {
        let leaves = state.tree.subtree(state.tree.root()).filter(|(_, queue)| queue.leaf().is_some());
        for queue in leaves.map(|(id, _)| id).collect::<Vec<QueueId>>() {
            let mut due = sorted_apps(state, queue);
            due.retain(|&slot| state.now >= state.tree.app(Seat { queue, slot }).notes.rare().next_starvation_check);
            let (mut assessment, mut space) = (Assessment::default(), Vec::new());
            let share_of = |slot: Slot| self.share(state, Seat { queue, slot });
            assessment.assess(state, queue, Members::new(due.iter().copied(), &mut space), share_of);
            assessment.clear_others(due.into_iter());
            assessment.apply(state, queue);
        }
    }

    fn is_at_rest(&self, state: &State) -> bool {
        let is_spent = |queue: &Queue| match queue.parent {
            Some(parent) => {
                (0..state.tree[parent].order().divided_resources()).all(|index| queue.fair_share.get(index) == 0)
            }
            None => queue.fair_share == *state.tree.cluster(),
        };
        state.apps.is_empty() && state.tree.queues().values().all(|queue| queue.demand.is_zero() && is_spent(queue))
    }

    fn choose(
        &mut self,
        state: &State,
        node: &Node,
        available: &Resources,
        counted: &mut Vec<Counted>,
    ) -> Option<Choice> {
        self.offer(state, state.tree.root(), node, available, counted)
    }

    fn appetite(&self, state: &State) -> Appetite {
        let asks =
            state.apps.values().any(|application| state.tree.app(application.seat).requests.live().next().is_some());
        if asks { Appetite::AnyNode } else { Appetite::Nothing }
    }

    fn apps_with_demand(&self, state: &State, leaf: QueueId) -> Vec<Slot> {
        sorted_apps(state, leaf)
    }

    fn room(&self, state: &State, leaf: QueueId, available: &Resources) -> Room {
        let left = state.tree.lineage(leaf).map(|(id, _)| &maximum(state, id) - &usage(state, id));
        let (queue, fallback) = (&state.tree[leaf], available.min(&maximum(state, leaf)));
        let base = queue.fair_share.zip(&fallback, |share, fallback| if share == 0 { fallback } else { share });
        let limit =
            queue.limits.master_share.map(|part| base.map(|base| (base as f64 * f64::from(part)).ceil() as i64));
        Room {
            headroom: left.reduce(|least, left| least.min(&left)).unwrap_or_default(),
            for_masters: limit.map(|limit| &limit - &queue.master_usage),
        }
    }

    fn forget(&mut self, app: AppId) {
        self.shares.remove(app);
    }
}
