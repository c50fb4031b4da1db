//! Puts a scheduler into a state that was seen elsewhere, whatever its own limits would have allowed.
//!
//! Only totals are restored, and no container. Such a scheduler can explain and grant, but not preempt.

use super::FairScheduler;
use crate::config::names;
use crate::model::{AppId, Millis, NodeId, QueueId, Rejection, RequestKey, Resources};
use crate::queue::{Entry, Master};
use crate::scheduler::reservations::Reservation;
use crate::scheduler::state::State;

/// An application as it was seen.
pub(crate) struct Seen<'a> {
    pub(crate) name: &'a str,
    pub(crate) user: &'a str,
    pub(crate) queue: &'a str,
    /// Another is taken if it is in use.
    pub(crate) number: Option<u32>,
    pub(crate) start_time: Millis,
    /// The size of its master, running or awaited, unless that is unmanaged.
    pub(crate) master: Option<Resources>,
    /// What it holds, master included, if it has begun to run. If not, the limits say whether it may.
    pub(crate) usage: Option<Resources>,
    pub(crate) requests: Vec<SeenRequest<'a>>,
}

/// A key, its entry for any node, and its entries for named places.
type SeenRequest<'a> = (RequestKey, Entry, Vec<(&'a str, Entry)>);

impl FairScheduler {
    /// Finds a leaf, or makes it as if on demand.
    pub(crate) fn restore_leaf(&mut self, name: &str) -> Result<QueueId, Rejection> {
        let State { config, clock, ledger, .. } = &mut self.state;
        let name = names::qualified(name);
        if !names::is_legal(&name) {
            return Err(Rejection::IllegalQueueName { queue: name });
        }
        let queue = ledger.tree.find(&name).or_else(|| ledger.tree.create_leaf(&name, config, clock.now()));
        queue.filter(|&id| ledger.tree[id].leaf().is_some()).ok_or(Rejection::NotALeaf { queue: name })
    }

    /// Placement rules and ACLs play no part. Those that run must come before those that do not.
    pub(crate) fn restore_app(&mut self, seen: Seen<'_>) -> Result<AppId, Rejection> {
        let queue = self.restore_leaf(seen.queue)?;
        let State { clock, ledger, admission, .. } = &mut self.state;
        let number =
            ledger.apps.free_number(seen.number).or_else(|_| ledger.apps.free_number(None)).unwrap_or_default();
        clock.raise_to(seen.start_time);
        let app = ledger.apps.insert(seen.name.into(), number, admission.find_or_add_user(seen.user));
        self.begin_attempt(app, queue, seen.start_time, None, 0);

        let State { ledger, admission, .. } = &mut self.state;
        let location = ledger.apps[app].location;
        if seen.usage.is_some() && !ledger.tree.app(location).is_runnable() {
            admission.make_runnable(ledger, app);
        }
        if let (Some(master), Some(_)) = (&seen.master, &seen.usage) {
            ledger.count_master(app, master);
        }
        ledger.tree.change_app(location, |attempt| {
            for (key, anywhere, named) in seen.requests {
                let named = named.into_iter().map(|(place, entry)| (ledger.places.find_or_add(place), entry)).collect();
                attempt.requests.set(key, anywhere, named);
            }
            if seen.master.is_some() {
                attempt.master = if seen.usage.is_some() { Master::Granted } else { Master::Awaited };
            }
            attempt.usage = seen.usage.unwrap_or_default();
        });
        Ok(app)
    }

    /// Sets what is in use on the nodes, once every application is restored. Returns what they hold
    /// beyond the applications' usage, which counts for the root alone.
    pub(crate) fn restore_usage(&mut self, used: impl IntoIterator<Item = (NodeId, Resources)>) -> Resources {
        // On a real cluster, containers come and go.
        self.state.ledger.apps.note_turnover();
        let mut total = Resources::ZERO;
        for (node, used) in used {
            self.state.ledger.node_mut(node).free -= &used;
            total += &used;
        }
        let surplus = (&total - self.usage()).max(&Resources::ZERO);
        self.state.ledger.tree.add_unowned_usage(&surplus);
        surplus
    }

    /// Replaces the share that the last tick gave a leaf, if there is one of this name.
    pub(crate) fn restore_fair_share(&mut self, leaf: &str, share: Resources) {
        let tree = &mut self.state.ledger.tree;
        if let Some(id) = tree.find(leaf).filter(|&id| tree[id].leaf().is_some()) {
            tree.update_queue(id, share, &mut |_| {});
        }
    }

    pub(crate) fn restore_reservation(&mut self, node: NodeId, reservation: Reservation) {
        self.state.reservations.reserve(node, reservation, &mut self.state.ledger);
    }
}
