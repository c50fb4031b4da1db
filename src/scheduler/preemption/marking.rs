//! Marks victims for the starved applications, as `FSPreemptionThread.run` does.

use std::cmp::Reverse;

use super::state::Preemption;
use super::victims::{self, NodeSearch, Search, Victims};
use crate::config;
use crate::model::{AppId, Millis, Resources};
use crate::scheduler::ledger::Ledger;
use crate::scheduler::reservations::Reservations;
use crate::scheduler::shares::Shares;

impl Preemption {
    /// Takes the listed applications, least starved first, and backs each off once it has its victims.
    pub(crate) fn mark_victims(
        &mut self,
        ledger: &mut Ledger,
        reservations: &Reservations,
        shares: &dyn Shares,
        nodes: &mut impl NodeSearch,
        settings: &config::Preemption,
        now: Millis,
    ) {
        let kill_time = now + settings.wait_before_kill;
        let mut starved = std::mem::take(&mut self.starved);
        starved.retain(|&app| ledger.apps.get(app).is_ok());
        starved.sort_unstable_by_key(|&app| {
            let attempt = ledger.tree.app(ledger.apps[app].location);
            (self.starvation(attempt).memory(), Reverse(attempt.number()))
        });
        for app in starved {
            // An attempt that began since is not starved for its predecessor.
            if self.of_attempt(app).is_listed {
                self.mark_for(app, ledger, reservations, shares, nodes, kill_time);
                self.back_off(app, ledger, kill_time + settings.wait_before_next_check);
            }
        }
    }

    /// `identifyContainersToPreempt`: one search for each container that the application is starved of.
    fn mark_for(
        &mut self,
        app: AppId,
        ledger: &mut Ledger,
        reservations: &Reservations,
        shares: &dyn Shares,
        nodes: &mut impl NodeSearch,
        kill_time: Millis,
    ) {
        let attempt = ledger.tree.app(ledger.apps[app].location);
        for request in victims::starved_requests(ledger, attempt, self.starvation(attempt)) {
            for _ in 0..request.count {
                let search = Search { ledger, reservations, preemption: self, shares };
                match search.best(&request, nodes) {
                    Some(victims) if !victims.containers.is_empty() => self.mark(victims, app, ledger, kill_time),
                    // Nothing has changed, so the next search would end the same way.
                    _ => break,
                }
            }
        }
    }

    /// `trackPreemptionsAgainstNode` and `preemptContainers`.
    fn mark(&mut self, victims: Victims, for_app: AppId, ledger: &mut Ledger, kill_time: Millis) {
        let mut amount = Resources::ZERO;
        for id in victims.containers {
            let container = ledger.mark(id, for_app);
            amount += &container.size.unpack();
            self.of_attempt_mut(container.app).marked += &container.size.unpack();
            self.pending_kills.push_back((kill_time, id));
        }
        self.preempted_for.add(victims.node, for_app, ledger.apps[for_app].attempt, &amount);
    }

    /// `FSAppAttempt.preemptionTriggered`.
    fn back_off(&mut self, app: AppId, ledger: &mut Ledger, until: Millis) {
        let of_attempt = self.of_attempt_mut(app);
        (of_attempt.is_listed, of_attempt.next_starvation_check) = (false, until);
        self.backoffs.push_back((until, app));
        ledger.tree.change_app(ledger.apps[app].location, |app| app.is_backed_off = true);
    }
}
