//! Whose containers preemption takes for an application, or would take.

use ahash::AHashMap;

use crate::model::{QueueId, Resources};
use crate::queue::AppLocation;
use crate::scheduler::ledger::LiveContainer;
use crate::scheduler::preemption::Search;
use crate::scheduler::state::State;
use crate::scheduler::{FairScheduler, sizes};

/// The leaf of a container that is taken, and whether it is a master.
pub(super) type Victim = (QueueId, bool);

#[derive(Debug, Default)]
pub(super) struct Victims {
    /// The room that preemption is freeing, by attempt.
    earmarked: Option<AHashMap<u64, Resources>>,
    by_size: AHashMap<Resources, Option<Vec<Victim>>>,
}

impl Victims {
    pub(super) fn earmarked(&mut self, state: &State, location: AppLocation) -> Resources {
        let by_attempt = self.earmarked.get_or_insert_with(|| {
            let mut sums: AHashMap<u64, Resources> = AHashMap::default();
            for (attempt, amount) in state.preemption.preempted_for.amounts() {
                *sums.entry(attempt).or_default() += amount;
            }
            sums
        });
        by_attempt.get(&state.ledger.apps[state.tree().app(location).id].attempt).cloned().unwrap_or_default()
    }

    /// Those that are marked on the nodes where room is being freed for this application.
    pub(super) fn marked(&mut self, state: &State, location: AppLocation) -> Vec<Victim> {
        if self.earmarked(state, location).is_zero() {
            return Vec::new();
        }
        let attempt = state.ledger.apps[state.tree().app(location).id].attempt;
        let nodes = state.ledger.nodes.in_name_order();
        let nodes = nodes.filter(|node| state.preemption.preempted_for.amount(node.id, attempt).is_some());
        nodes.flat_map(|node| state.ledger.containers_on(node)).filter(|held| held.is_marked).map(victim).collect()
    }

    /// Those that a search for one container on any node would take now. `None` if it would find no room.
    pub(super) fn next(&mut self, yarn: &FairScheduler, size: &Resources) -> Option<&[Victim]> {
        self.by_size.entry(size.clone()).or_insert_with(|| search(yarn, size)).as_deref()
    }
}

fn victim(container: &LiveContainer) -> Victim {
    (container.location.queue, container.is_master)
}

fn search(yarn: &FairScheduler, size: &Resources) -> Option<Vec<Victim>> {
    let State { ledger, reservations, preemption, .. } = &yarn.state;
    let search = Search { ledger, reservations, preemption, shares: &*yarn.engine };
    if ledger.containers.iter().next().is_none() {
        // A restored state has only totals, so the victim may be anybody above its share, or not listed.
        let smallest = sizes::normalized(yarn.config().settings(), ledger, None, &Resources::new(1, 1));
        let apps = || ledger.apps.iter().map(|(_, application)| application.location);
        let usage = |app: AppLocation| &ledger.tree.app(app).usage;
        let sparing = apps().filter(|&app| !usage(app).is_zero() && search.can_spare(app, &smallest));
        let is_all_listed = apps().map(usage).sum::<Resources>() == *yarn.usage();
        return Some(Vec::from_iter(sparing.map(|app| (app.queue, false))))
            .filter(|all| !all.is_empty() || !is_all_listed);
    }
    let found = || ledger.nodes.in_name_order().filter_map(|node| search.on_node(node, size));
    let best = found().find(|found| found.masters == 0).or_else(|| found().min_by_key(|found| found.masters))?;
    Some(best.containers.iter().filter_map(|&id| ledger.containers.get(id)).map(victim).collect())
}
