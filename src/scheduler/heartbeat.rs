//! A node's heartbeat: earmarks, then its reservation, then offers down the tree.

use super::FairScheduler;
use super::nodes::{Earmark, Reservation};
use super::visit::{Action, Choice, Visit, is_starved};
use crate::config::Assignment;
use crate::model::{AppId, Error, Millis, NodeId, Resources};
use crate::queue::{Pair, Seat, Standing};

/// Which nodes' heartbeats could change anything just now. It may name too many, never too few.
///
/// It leaves out the nodes that [have claims](super::NodeView::has_claims) on them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Appetite {
    /// None.
    Nothing,
    /// Only those with at least this much memory and vcores free.
    Room(Resources),
    /// Any, even a full one: it might be reserved, count for delay scheduling, or be recorded.
    AnyNode,
}

impl FairScheduler {
    /// A node reports in, and the scheduler tries to fill it.
    ///
    /// # Errors
    /// [`Error::UnknownNode`], [`Error::InvalidTime`].
    pub fn heartbeat(&mut self, now: Millis, node: NodeId) -> Result<(), Error> {
        if self.state.recorder.is_on() {
            return self.recorded(now, node, None);
        }
        let available = self.begin_offers(now, node)?;
        if !self.state.nodes.all[node].earmarks.is_empty() {
            self.serve_earmarks(node, &available);
        }
        if self.state.nodes.all[node].reservation.is_none() || !self.serve_reservation(node, &available) {
            self.fill(node, &available);
        }
        self.state.heartbeats += 1;
        Ok(())
    }

    /// Offers a node straight to one application, ahead of its turn. Every limit still holds.
    /// Nothing happens if the node is reserved or the application is not runnable.
    ///
    /// # Errors
    /// [`Error::UnknownNode`], [`Error::UnknownApp`], [`Error::InvalidTime`].
    pub fn offer(&mut self, now: Millis, node: NodeId, app: AppId) -> Result<(), Error> {
        let seat = self.state.seat(app)?;
        if self.state.recorder.is_on() {
            return self.recorded(now, node, Some(app));
        }
        let available = self.begin_offers(now, node)?;
        if self.state.nodes.all[node].reservation.is_none()
            && self.state.tree.app(seat).standing() == Standing::Runnable
        {
            self.visit_directly(node, seat, &available, true);
        }
        self.state.heartbeats += 1;
        Ok(())
    }

    /// Tells a simulator which heartbeats it may leave out, in O(1). The answer holds until the
    /// next call that changes the scheduler.
    #[inline]
    pub fn appetite(&mut self) -> Appetite {
        self.state.tree.settle();
        if self.state.recorder.is_on() { Appetite::AnyNode } else { self.engine.appetite(&self.state) }
    }

    /// Whether this node's heartbeat could change anything just now, in O(1). If not, a simulator may
    /// leave it out.
    ///
    /// # Errors
    /// [`Error::UnknownNode`].
    pub fn wants_heartbeat(&mut self, node: NodeId) -> Result<bool, Error> {
        let (appetite, node) = (self.appetite(), self.node(node)?);
        Ok(node.has_claims()
            || match appetite {
                Appetite::Nothing => false,
                Appetite::Room(least) => Pair::of(&least).fits_in(Pair::of(node.free())),
                Appetite::AnyNode => true,
            })
    }

    /// Returns what the cluster has free. Hadoop does not refresh that during a heartbeat.
    #[inline]
    fn begin_offers(&mut self, now: Millis, node: NodeId) -> Result<Resources, Error> {
        self.state.nodes.get(node)?;
        self.state.enter(now)?;
        self.state.tree.settle();
        Ok(self.state.available())
    }

    #[inline]
    fn fill(&mut self, node: NodeId, available: &Resources) {
        let state = &mut self.state;
        let assignment = state.config.settings().assignment;
        let mut half_left = match assignment {
            Assignment::Dynamic => state.nodes.all[node].free.map(|free| free / 2),
            _ => Resources::ZERO,
        };
        for granted in 1_u64.. {
            let counted = &mut self.counted;
            let choice = self.engine.choose(state, &state.nodes.all[node], available, counted);
            state.count_visits(counted);
            let Some(Choice { size, .. }) = choice.as_ref().filter(|choice| state.carry_out(node, choice)) else {
                return;
            };
            let goes_on = match assignment {
                Assignment::Single => false,
                Assignment::Dynamic => {
                    half_left -= size;
                    Resources::ZERO.fits_in(&half_left)
                }
                Assignment::AtMost(most) => granted < u64::from(most),
                Assignment::Unlimited => true,
            };
            if !goes_on {
                return;
            }
        }
    }

    /// Returns the size granted, if any.
    fn visit_directly(
        &mut self,
        node: NodeId,
        seat: Seat,
        available: &Resources,
        heeds_blacklist: bool,
    ) -> Option<Resources> {
        let state = &mut self.state;
        let room = self.engine.room(state, seat.queue, available);
        let counted = &mut self.counted;
        let visit = Visit::new(&*self.engine, state, &state.nodes.all[node], &room, seat);
        let choice = if heeds_blacklist { visit.verdict(counted) } else { visit.verdict_past_blacklist(counted) };
        state.count_visits(counted);
        choice.filter(|choice| state.carry_out(node, choice)).map(|choice| choice.size)
    }

    #[cold]
    fn serve_earmarks(&mut self, node: NodeId, available: &Resources) {
        let mut earmarks = std::mem::take(&mut self.state.nodes.all[node].earmarks);
        earmarks.retain(|earmark| self.is_still_owed(earmark));
        self.state.nodes.all[node].earmarks.clone_from(&earmarks);
        for Earmark { app, amount: mut owed, .. } in earmarks {
            while !owed.is_zero()
                && let Some(size) = self.visit_directly(node, self.state.apps[app].seat, available, false)
            {
                owed = owed.less(&size);
            }
        }
    }

    fn is_still_owed(&self, earmark: &Earmark) -> bool {
        let state = &self.state;
        state.apps.get(earmark.app).is_some_and(|application| {
            application.attempt == earmark.attempt
                && is_starved(&*self.engine, state, application.seat)
                && !state.starvation(application.seat).iter().all(|part| part.is_zero())
        })
    }

    /// Returns whether the reservation was still valid, in which case the heartbeat ends.
    #[cold]
    fn serve_reservation(&mut self, node_id: NodeId, available: &Resources) -> bool {
        let state = &mut self.state;
        let Some(Reservation { app, key, size }) = state.nodes.all[node_id].reservation.clone() else { return false };
        let counted = &mut self.counted;
        let (seat, node) = (state.apps[app].seat, &state.nodes.all[node_id]);
        let room = self.engine.room(state, seat.queue, available);
        let visit = Visit::new(&*self.engine, state, node, &room, seat);
        let request = visit.app.requests.get(key);
        let valid = request
            .filter(|request| request.is_live() && visit.bar(request).is_none() && !visit.is_over_master_share());
        let is_valid = valid.is_some();
        let choice = valid
            .filter(|_| size.fits_in(&node.free))
            .and_then(|request| visit.count_and_match(request, counted))
            .filter(|(_, entry)| entry.size.fits_in(&node.free))
            .map(|(locality, entry)| Choice { action: Action::Grant, seat, key, locality, size: entry.size.clone() });
        state.count_visits(counted);
        if !is_valid || choice.is_some() {
            state.unreserve(node_id);
        }
        if let Some(choice) = choice {
            state.grant(node_id, &choice, &size);
        }
        is_valid
    }
}
