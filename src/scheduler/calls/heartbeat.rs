//! A node's heartbeat, as in `FairScheduler.nodeUpdate` and `attemptScheduling`.

use super::FairScheduler;
use crate::config::Assignment;
use crate::model::{AppId, Error, Millis, NodeId, ReservationOutcome, Resources};
use crate::queue::{AppLocation, Orders};
use crate::scheduler::decision::{Action, Decision, Opportunity};
use crate::scheduler::preemption::Listed;
use crate::scheduler::visit::{Reserved, Visit};

impl FairScheduler {
    /// A node reports in, and the scheduler tries to fill it.
    ///
    /// # Errors
    /// [`Error::UnknownNode`], [`Error::InvalidTime`].
    pub fn heartbeat(&mut self, now: Millis, node: NodeId) -> Result<(), Error> {
        self.begin_heartbeat(now, node, None)?;
        // Hadoop does not refresh what the cluster has free during a heartbeat.
        let available = self.state.ledger.available();
        if self.state.preemption.preempted_for.has_any(node) {
            self.assign_preempted(node, &available);
        }
        // A reservation that is still valid ends the heartbeat, even if it is met.
        let is_open = self.state.reservations.on(node).is_none()
            || matches!(self.assign_reserved(node, &available), ReservationOutcome::Dropped(_));
        if is_open {
            self.assign_from_root(node, &available);
        }
        self.end_heartbeat(node);
        Ok(())
    }

    /// Offers a node straight to one application, ahead of its turn. Every limit still holds.
    /// Nothing happens if the node is reserved or the application is not runnable. An offer can itself
    /// reserve the node, so if you send no heartbeats, call [`serve_reservation`](Self::serve_reservation) first.
    ///
    /// # Errors
    /// [`Error::UnknownNode`], [`Error::UnknownApp`], [`Error::InvalidTime`].
    pub fn offer(&mut self, now: Millis, node: NodeId, app: AppId) -> Result<(), Error> {
        let location = self.state.ledger.apps.location(app)?;
        self.begin_heartbeat(now, node, Some(app))?;
        if self.state.reservations.on(node).is_none() && self.state.tree().app(location).is_runnable() {
            let available = self.state.ledger.available();
            let decision = self.visit(node, location, &available, |visit, listed| visit.decide(listed));
            if let Some(decision) = decision {
                self.state.apply(node, &decision);
            }
        }
        self.end_heartbeat(node);
        Ok(())
    }

    /// Does for a node's reservation what a heartbeat would, and nothing else: grants the container if it
    /// now fits, or drops a reservation that is no longer valid. Unless it still waits, the node can be offered.
    ///
    /// # Errors
    /// [`Error::UnknownNode`], [`Error::InvalidTime`].
    pub fn serve_reservation(&mut self, now: Millis, node: NodeId) -> Result<ReservationOutcome, Error> {
        self.state.ledger.nodes.get(node)?;
        let Some(holder) = self.state.reservations.on(node).map(|reservation| reservation.app) else {
            return self.state.clock.set(now).map(|()| ReservationOutcome::NotReserved);
        };
        self.begin_heartbeat(now, node, Some(holder))?;
        let outcome = self.assign_reserved(node, &self.state.ledger.available());
        self.end_heartbeat(node);
        Ok(outcome)
    }

    #[inline]
    fn begin_heartbeat(&mut self, now: Millis, node: NodeId, only: Option<AppId>) -> Result<(), Error> {
        self.state.ledger.nodes.get(node)?;
        self.state.clock.set(now)?;
        if let Some(observer) = &mut self.observer {
            observer.before_heartbeat(&self.state, &*self.engine, node, only);
        }
        Ok(())
    }

    #[inline]
    fn end_heartbeat(&mut self, node: NodeId) {
        self.state.heartbeats += 1;
        if let Some(observer) = &mut self.observer {
            observer.after_heartbeat(&self.state, &*self.engine, node);
        }
    }

    /// `assignPreemptedContainers`: those for whom room was preempted here go first, whatever their
    /// blacklists say.
    #[cold]
    fn assign_preempted(&mut self, node: NodeId, available: &Resources) {
        self.state.preemption.clean_up(node, &self.state.ledger, &*self.engine);
        if !self.state.preemption.preempted_for.has_any(node) {
            return self.state.ledger.nodes.note_change(node);
        }
        let mut list = self.worth_a_visit(node, available);
        while let Some(listed) = list.pop() {
            let has_started_master = self.assign_owed(node, listed, available);
            // The rest of its group may now be over `maxAMShare`, and need no visit.
            if has_started_master {
                list = self.worth_a_visit(node, available);
                list.retain(|&other| other > listed);
            }
        }
    }

    /// Offers the node to one attempt until it has what was preempted for it. Returns whether it got its master.
    fn assign_owed(&mut self, node: NodeId, listed: Listed, available: &Resources) -> bool {
        let location = self.state.ledger.apps[listed.app].location;
        let master_before = self.state.tree().app(location).master;
        let mut owed = self.state.preemption.preempted_for.amount(node, listed.attempt).cloned().unwrap_or_default();
        while !owed.is_zero() {
            let decision =
                self.visit(node, location, available, |visit, listed| visit.decide_despite_blacklist(listed));
            let Some(decision) = decision else { break };
            self.state.apply(node, &decision);
            if decision.action == Action::Reserve {
                break;
            }
            owed = owed.less(&decision.size);
        }
        self.state.tree().app(location).master != master_before
    }

    /// The node's list, newest first, less the groups of masters whose visits would come to nothing. Grants
    /// only use room up, so those would still come to nothing in their turn.
    fn worth_a_visit(&self, node: NodeId, available: &Resources) -> Vec<Listed> {
        self.state
            .preemption
            .preempted_for
            .newest_first(node, |size, app| !self.is_visit_in_vain(node, app, size, available))
    }

    fn is_visit_in_vain(&self, node: NodeId, app: AppId, size: &Resources, available: &Resources) -> bool {
        // It may not reserve a node on which room is being freed for it.
        if !size.fits_in(&self.state.ledger.nodes[node].free) && self.state.delay_rule().is_none() {
            return true;
        }
        let (location, mut opportunities) = (self.state.ledger.apps[app].location, Vec::new());
        let headroom = self.engine.headroom(&self.state, location, available);
        let visit = Visit::new(&self.state, &*self.engine, &self.state.ledger.nodes[node], &headroom, location);
        visit.decide_despite_blacklist(&mut opportunities).is_none() && opportunities.is_empty()
    }

    /// Offers a reserved node to the application that reserved it.
    #[cold]
    fn assign_reserved(&mut self, node: NodeId, available: &Resources) -> ReservationOutcome {
        let Some(reservation) = self.state.reservations.on(node).cloned() else {
            return ReservationOutcome::NotReserved;
        };
        let location = self.state.ledger.apps[reservation.app].location;
        let outcome =
            self.visit(node, location, available, |visit, listed| visit.decide_reserved(&reservation, listed));
        let state = &mut self.state;
        match outcome {
            Reserved::Waits => {
                // It may have been woken for a limit that no longer binds.
                state.ledger.nodes.note_change(node);
                ReservationOutcome::Waits(reservation.app)
            }
            Reserved::Invalid => {
                state.reservations.unreserve(node, &mut state.ledger);
                ReservationOutcome::Dropped(reservation.app)
            }
            Reserved::Met(decision) => {
                state.reservations.unreserve(node, &mut state.ledger);
                state.grant(node, &decision, &reservation.size);
                ReservationOutcome::Granted(reservation.app)
            }
        }
    }

    /// Offers the node to the root queue, again after each grant while `shouldContinueAssigning` allows.
    #[inline]
    fn assign_from_root(&mut self, node: NodeId, available: &Resources) {
        let assignment = self.state.config.settings().assignment;
        // Dynamic assignment stops once more than half of what was free has gone.
        let mut left_of_half = match assignment {
            Assignment::Dynamic => self.state.ledger.nodes[node].free.map(|free| free / 2),
            _ => Resources::ZERO,
        };
        for granted in 1_u64.. {
            let decision = self.choose(node, available);
            let Some(decision) = &decision else { return };
            self.state.apply(node, decision);
            let goes_on = match assignment {
                _ if decision.action == Action::Reserve => false,
                Assignment::Single => false,
                Assignment::Dynamic => {
                    left_of_half -= &decision.size;
                    Resources::ZERO.fits_in(&left_of_half)
                }
                Assignment::AtMost(most) => granted < u64::from(most),
                Assignment::Unlimited => true,
            };
            if !goes_on {
                return;
            }
        }
    }

    /// One offer down the tree. The scheduling opportunities that it gives are counted.
    #[inline]
    fn choose(&mut self, node: NodeId, available: &Resources) -> Option<Decision> {
        let (state, orders) = Orders::refreshed(&mut self.state);
        let decision = self.engine.choose(state, orders, &state.ledger.nodes[node], available, &mut self.opportunities);
        self.state.count_opportunities(&mut self.opportunities);
        decision
    }

    /// One visit that does not come down the tree. The scheduling opportunities that it gives are counted.
    fn visit<R>(
        &mut self,
        node: NodeId,
        location: AppLocation,
        available: &Resources,
        decide: impl FnOnce(&Visit<'_>, &mut Vec<Opportunity>) -> R,
    ) -> R {
        let headroom = self.engine.headroom(&self.state, location, available);
        let visit = Visit::new(&self.state, &*self.engine, &self.state.ledger.nodes[node], &headroom, location);
        let outcome = decide(&visit, &mut self.opportunities);
        self.state.count_opportunities(&mut self.opportunities);
        outcome
    }
}
