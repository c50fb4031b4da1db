//! Finds the node to take victims from, without searching again where a search is bound to fail.
//!
//! Hadoop tries the nodes in order, so the first ones are soon stripped of all that may be taken, and
//! each later search sorts their containers in vain. Here a node that has been searched keeps a *bound*:
//! the most that preemption could take there. A search passes over the nodes whose bound is too small.
//!
//! **Invariant.** A bound may be too high, never too low. Only two things can raise what a node has to
//! give. It gains a container, which shows in its newest one. Or an application can spare more than
//! it could, which is tested once in each round. Within a round, marking victims only lowers it.

use std::collections::VecDeque;

use ahash::AHashMap;
use slotmap::SecondaryMap;
use smallvec::SmallVec;

use super::cannot_spare::CannotSpare;
use crate::model::{AppId, ContainerId, NodeId, Resources};
use crate::scheduler::ledger::{LiveContainer, Node};
use crate::scheduler::preemption::{NodeSearch, Search, Victims};

/// Masters are taken only if no node will do without, so they have bounds of their own.
#[derive(Clone, Debug, Default)]
pub(super) struct VictimNodes {
    of_tasks: Bounds<false>,
    with_masters: Bounds<true>,
}

impl VictimNodes {
    /// It must precede the searches of a round, between which only the marks may change. `changed` is what
    /// `Preemption::changed_apps` gives.
    pub(super) fn begin_round(&mut self, changed: Option<&[AppId]>) {
        self.of_tasks.begin_round(changed);
        self.with_masters.begin_round(changed);
    }
}

impl NodeSearch for VictimNodes {
    fn best_among(&mut self, search: &Search<'_>, holds: impl Fn(&Node) -> bool, size: &Resources) -> Option<Victims> {
        self.of_tasks.best(search, &holds, size, 0).filter(|victims| victims.masters == 0).or_else(|| {
            // No node will do without a master, so none can beat the first that needs just one.
            self.with_masters.best(search, &holds, size, 1)
        })
    }
}

#[derive(Clone, Debug)]
struct Bound {
    /// The most that victims could free. What is free already is not in it.
    most_taken: Resources,
    newest_container: Option<ContainerId>,
}

#[derive(Clone, Debug, Default)]
struct Bounds<const WITH_MASTERS: bool> {
    by_node: SecondaryMap<NodeId, Bound>,
    /// What the bounds rely on.
    cannot_spare: CannotSpare,
    /// For each size sought in this round, the nodes not yet ruled out, in name order.
    candidates: AHashMap<Resources, VecDeque<NodeId>>,
}

impl<const WITH_MASTERS: bool> Bounds<WITH_MASTERS> {
    fn begin_round(&mut self, changed: Option<&[AppId]>) {
        self.candidates.clear();
        self.cannot_spare.doubt(changed);
    }

    /// Among the nodes that the bounds leave, the first that costs fewest masters, or just `few_enough`.
    fn best(
        &mut self,
        search: &Search<'_>,
        holds: impl Fn(&Node) -> bool,
        size: &Resources,
        few_enough: usize,
    ) -> Option<Victims> {
        let is_first_of_round = self.candidates.is_empty();
        if is_first_of_round {
            self.drop_outgrown_bounds(search);
        }
        let nodes = &search.ledger.nodes;
        let mut candidates = self.candidates.remove(size).unwrap_or_else(|| nodes.ids_in_name_order().collect());
        let (mut best, mut index): (Option<Victims>, _) = (None, 0);
        while best.as_ref().is_none_or(|best| best.masters > few_enough)
            && let Some(node) = candidates.get(index).map(|&id| &nodes[id])
        {
            if !holds(node) {
                index += 1;
            } else if self.may_have_room(search, node, size) {
                index += 1;
                best = best.into_iter().chain(search.on_node(node, size)).min_by_key(|victims| victims.masters);
            } else {
                candidates.remove(index);
            }
        }
        self.candidates.insert(size.clone(), candidates);
        best
    }

    fn drop_outgrown_bounds(&mut self, search: &Search<'_>) {
        self.cannot_spare.retest(search, |location| {
            for container in search.ledger.containers_of(location) {
                self.by_node.remove(container.node);
            }
        });
    }

    /// A bound that does not rule the node out may have become too high, so it is worked out again.
    fn may_have_room(&mut self, search: &Search<'_>, node: &Node, size: &Resources) -> bool {
        let lacking = size - &search.room_on(node);
        let newest_container = search.ledger.containers_on(node).next().map(|container| container.id);
        let rules_out =
            |bound: &Bound| bound.newest_container == newest_container && !lacking.fits_in(&bound.most_taken);
        if self.by_node.get(node.id).is_some_and(rules_out) {
            return false;
        }
        let bound = Bound { most_taken: self.most_taken(search, node), newest_container };
        let is_ruled_out = rules_out(&bound);
        self.by_node.insert(node.id, bound);
        !is_ruled_out
    }

    /// Counts each application's containers of one size as if none of another size were taken. The search
    /// itself would not do for a bound: where it must pass over a large container it may take more small ones.
    fn most_taken(&mut self, search: &Search<'_>, node: &Node) -> Resources {
        let counts = |container: &&LiveContainer| {
            !container.is_marked && (!container.is_master || WITH_MASTERS && !search.is_protected(container))
        };
        let mut containers: SmallVec<[&LiveContainer; 64]> = search.ledger.containers_on(node).filter(counts).collect();
        containers.sort_unstable_by_key(|container| container.app);
        let mut total = Resources::ZERO;
        for alike in containers.chunk_by(|one, other| one.app == other.app && one.size == other.size) {
            let mut taken = Resources::ZERO;
            for container in alike {
                taken += &container.size.unpack();
                if !search.can_spare(container.location, &taken) {
                    self.cannot_spare.note(container.app, taken);
                    break;
                }
                total += &container.size.unpack();
            }
        }
        total
    }
}
