//! The course of a preemption: starved, then victims marked, then killed, then a pause.

use std::cmp::Reverse;
use std::collections::VecDeque;

use super::FairScheduler;
use super::nodes::Earmark;
use super::state::State;
use super::victims::{self, Victims};
use crate::model::{AppId, ContainerId, Error, Event, Millis, Resources};
use crate::queue::Seat;

/// The waits are fixed and time never goes back, so the timed lists are in order as they are.
#[derive(Clone, Debug, Default)]
pub(super) struct Proceedings {
    /// Applications that await their victims. Some may have ended since.
    queued: Vec<AppId>,
    /// Those that the latest tick found starved, perhaps twice each.
    pub(super) found: Vec<AppId>,
    /// Marked containers, by when they are to be killed.
    pub(super) doomed: VecDeque<(Millis, ContainerId)>,
    /// Applications by when they are checked for starvation again.
    pub(super) snoozed: VecDeque<(Millis, AppId)>,
}

impl State {
    pub(super) fn queue_as_starved(&mut self, seat: Seat) {
        let app = self.tree.app(seat).id;
        self.proceedings.found.push(app);
        if !std::mem::replace(&mut self.tree.notes_mut(seat).rare_mut().is_queued_as_starved, true) {
            self.proceedings.queued.push(app);
        }
    }

    pub(super) fn wake_snoozed(&mut self) {
        while let Some((_, app)) = self.proceedings.snoozed.pop_front_if(|&mut (time, _)| time <= self.now) {
            if let Ok(seat) = self.seat(app) {
                self.tree.change(seat, |app| app.is_snoozed = app.notes.rare().next_starvation_check > self.now);
            }
        }
    }

    fn mark(&mut self, Victims { node, containers, .. }: Victims, for_app: AppId, kill_time: Millis) {
        let mut amount = Resources::ZERO;
        for id in containers {
            let held = self.containers.held_mut(id);
            held.is_marked = true;
            amount += &held.size;
            self.tree.notes_mut(held.seat).rare_mut().marked += &held.size;
            self.events.push(Event::Marked { container: held.describe(id), for_app });
            self.proceedings.doomed.push_back((kill_time, id));
        }
        let (attempt, earmarks) = (self.apps[for_app].attempt, &mut self.nodes.all[node].earmarks);
        match earmarks.iter_mut().find(|earmark| earmark.attempt == attempt) {
            Some(earmark) => earmark.amount += &amount,
            None => earmarks.push(Earmark { app: for_app, attempt, amount }),
        }
    }
}

impl FairScheduler {
    /// Chooses victims for the applications that ticks have found starved, least starved first.
    /// [`advance_to`](Self::advance_to) does this after each tick.
    ///
    /// # Errors
    /// [`Error::InvalidTime`].
    pub fn preempt(&mut self, now: Millis) -> Result<(), Error> {
        self.state.enter(now)?;
        let Some(settings) = &self.state.config.settings().preemption else { return Ok(()) };
        let kill_time = now + settings.wait_before_kill;
        let next_check = kill_time + settings.wait_before_next_check;
        let mut queued = std::mem::take(&mut self.state.proceedings.queued);
        let state = &self.state;
        queued.retain(|&app| state.apps.contains_key(app));
        queued.sort_unstable_by_key(|&app| {
            let seat = state.apps[app].seat;
            (state.starvation(seat).into_iter().sum::<Resources>().memory(), Reverse(state.tree.app(seat).number()))
        });
        for app in queued.drain(..) {
            let seat = self.state.apps[app].seat;
            // A new attempt does not inherit its predecessor's place.
            if self.state.tree.app(seat).notes.rare().is_queued_as_starved {
                self.mark_victims(app, seat, kill_time);
                self.state.proceedings.snoozed.push_back((next_check, app));
                self.state.tree.change(seat, |app| {
                    app.is_snoozed = true;
                    let rare = app.notes.rare_mut();
                    (rare.is_queued_as_starved, rare.next_starvation_check) = (false, next_check);
                });
            }
        }
        self.state.proceedings.queued = queued;
        Ok(())
    }

    fn mark_victims(&mut self, app: AppId, seat: Seat, kill_time: Millis) {
        self.state.tree.settle();
        for wanted in victims::starved_requests(&self.state, seat) {
            for _ in 0..wanted.count {
                // A search that marks nothing changes nothing, so the next would end the same way.
                let best =
                    victims::best(&self.state, &*self.engine, &wanted).filter(|best| !best.containers.is_empty());
                let Some(best) = best else { break };
                self.state.mark(best, app, kill_time);
            }
        }
    }

    /// Kills the marked containers whose time has come. [`advance_to`](Self::advance_to) does this too.
    ///
    /// # Errors
    /// [`Error::InvalidTime`].
    pub fn kill_due(&mut self, now: Millis) -> Result<(), Error> {
        self.state.enter(now)?;
        while let Some((_, id)) = self.state.proceedings.doomed.pop_front_if(|&mut (time, _)| time <= now) {
            self.state.take_away(id, Event::Preempted);
        }
        Ok(())
    }
}
