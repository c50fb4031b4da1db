//! The scheduler's parts side by side, and the few changes that touch several of them.

use super::admission::Admission;
use super::clock::Clock;
use super::decision::{Action, Decision, Opportunity};
use super::ledger::Ledger;
use super::placement::PlacementManager;
use super::preemption::{NodeSearch, Preemption};
use super::reservations::{Reservation, Reservations};
use super::shares::Shares;
use crate::config::Config;
use crate::model::{AppId, Container, ContainerId, Event, NodeId, Resources};
use crate::queue::{DelayRule, QueueTree};

/// Everything that the scheduler knows, whichever engine drives it.
#[derive(Clone, Debug)]
pub(crate) struct State {
    pub(crate) config: Config,
    pub(crate) clock: Clock,
    pub(crate) ledger: Ledger,
    pub(crate) admission: Admission,
    pub(super) placement: PlacementManager,
    pub(crate) reservations: Reservations,
    pub(crate) preemption: Preemption,
    /// Counts the heartbeats and direct offers that have ended.
    pub(super) heartbeats: u64,
    /// Counts the offers that were a scheduling opportunity for some request.
    pub(crate) counted_offers: u64,
}

impl State {
    pub(super) fn new(config: Config) -> Self {
        Self {
            clock: Clock::default(),
            ledger: Ledger::new(&config),
            admission: Admission::default(),
            placement: PlacementManager::new(&config),
            reservations: Reservations::new(config.settings().reservable_nodes),
            preemption: Preemption::default(),
            heartbeats: 0,
            counted_offers: 0,
            config,
        }
    }

    #[inline]
    pub(crate) fn tree(&self) -> &QueueTree {
        &self.ledger.tree
    }

    /// `None` without delay scheduling.
    #[inline]
    pub(crate) fn delay_rule(&self) -> Option<DelayRule> {
        let thresholds = self.config.settings().locality_delay?;
        Some(DelayRule { thresholds, nodes: self.ledger.nodes.count() })
    }

    /// Stores the opportunities that an offer gave, and empties the list.
    #[inline]
    pub(super) fn count_opportunities(&mut self, opportunities: &mut Vec<Opportunity>) {
        self.counted_offers += u64::from(!opportunities.is_empty());
        // Last first, so that a request's own state overrules the count of its class.
        while let Some(opportunity) = opportunities.pop() {
            let tree = &mut self.ledger.tree;
            match opportunity {
                Opportunity::OfRequest { location, key, after } => tree.set_delay_state(location, key, after),
                Opportunity::OfClass { leaf, class, rule } => tree.batch_opportunity(leaf, class, rule),
            }
        }
    }

    #[inline]
    pub(super) fn apply(&mut self, node: NodeId, decision: &Decision) {
        match decision.action {
            Action::Grant => self.grant(node, decision, &decision.size),
            Action::Reserve => self.reserve(node, decision),
        }
    }

    /// `size` is that of the decision, unless a reservation fixed another.
    #[inline]
    pub(super) fn grant(&mut self, node: NodeId, decision: &Decision, size: &Resources) {
        let (app, is_master) = self.ledger.grant(node, decision, size);
        self.preemption.note_change_of(app);
        if !self.reservations.is_empty() {
            self.reservations.note_grant(decision, &mut self.ledger);
        }
        if is_master {
            self.start_master(app, decision);
        }
        if self.preemption.preempted_for.has_any(node) {
            self.preemption.preempted_for.count_grant(node, self.ledger.apps[app].attempt, size);
        }
    }

    #[cold]
    fn start_master(&mut self, app: AppId, &Decision { location, ref size, .. }: &Decision) {
        self.ledger.count_master(app, size);
        self.preemption.preempted_for.ungroup(app);
        if self.tree().app(location).blacklists().is_some() {
            let heartbeat = Some(self.heartbeats);
            self.ledger.tree.change_app(location, |app| app.blacklists_mut().master_heartbeat = heartbeat);
        }
    }

    #[cold]
    fn reserve(&mut self, node: NodeId, decision: &Decision) {
        let app = self.tree().app(decision.location).id;
        let reservation = Reservation { app, key: decision.request, size: decision.size.clone() };
        self.reservations.reserve(node, reservation, &mut self.ledger);
    }

    /// It must follow a change to the cluster's size, or to the queues' limits or policies.
    pub(super) fn note_change_of_limits(&mut self) {
        self.reservations.note_change_of_limits(&mut self.ledger);
        self.preemption.note_change_of_all();
    }

    /// One round of `FSPreemptionThread`.
    pub(crate) fn mark_victims(&mut self, shares: &dyn Shares, nodes: &mut impl NodeSearch) {
        if let Some(settings) = &self.config.settings().preemption {
            self.preemption.mark_victims(
                &mut self.ledger,
                &self.reservations,
                shares,
                nodes,
                settings,
                self.clock.now(),
            );
        }
    }

    /// Ends a container, if it is live.
    #[inline]
    pub(super) fn release(&mut self, id: ContainerId) {
        self.ledger.release(id, |container| {
            if container.is_marked {
                self.preemption.forget_marked(container);
            }
        });
    }

    /// Ends a container against its application's will, if it is live, and says so.
    pub(super) fn kill(&mut self, id: ContainerId, event: fn(Container) -> Event) {
        if let Some(container) = self.ledger.containers.get(id) {
            self.ledger.events.push(event(container.to_public()));
            self.release(id);
        }
    }
}

impl AsRef<QueueTree> for State {
    #[inline]
    fn as_ref(&self) -> &QueueTree {
        &self.ledger.tree
    }
}

impl AsMut<QueueTree> for State {
    #[inline]
    fn as_mut(&mut self) -> &mut QueueTree {
        &mut self.ledger.tree
    }
}
