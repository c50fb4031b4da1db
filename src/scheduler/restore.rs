//! Puts a scheduler into a state that was seen elsewhere, whatever its own limits would have allowed.
//!
//! Only totals are restored, and no container. Such a scheduler can explain, but should not run.

use super::FairScheduler;
use super::state::Application;
use crate::config::names;
use crate::model::{AppId, Millis, NodeId, Rejection, RequestKey, Resources};
use crate::queue::{Entry, Master, Standing};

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
    /// Placement rules and ACLs play no part. Those that run must come before those that do not.
    pub(crate) fn restore_app(&mut self, seen: Seen<'_>) -> Result<AppId, Rejection> {
        let (state, name) = (&mut self.state, names::qualified(seen.queue));
        if !names::is_legal(&name) {
            return Err(Rejection::IllegalQueueName { queue: name });
        }
        let queue = state.tree.find(&name).or_else(|| state.tree.create_leaf(&name, &state.config, state.now));
        let queue = queue.filter(|&id| state.tree[id].leaf().is_some()).ok_or(Rejection::NotALeaf { queue: name })?;
        let mut spare = std::iter::successors(Some(state.highest_number), |number| Some(number.wrapping_add(1)));
        let is_free = |number: &u32| !state.live_numbers.contains(number);
        let number = seen.number.filter(is_free).or_else(|| spare.find(is_free)).unwrap_or_default();
        state.live_numbers.insert(number);
        state.highest_number = state.highest_number.max(number);
        let app = state.apps.insert(Application::new(seen.name, state.users.id(seen.user), None));
        let now = std::mem::replace(&mut state.now, seen.start_time);
        state.begin_attempt(app, queue, number, 0);
        state.now = now.max(seen.start_time);

        let application = &mut state.apps[app];
        let seat = application.seat;
        if seen.usage.is_some() && state.tree.app(seat).standing() == Standing::Waiting {
            state.users.leave(application, Standing::Waiting);
            state.users.enter(app, application, Standing::Runnable);
            state.tree.admit(seat);
        }
        if let (Some(master), Some(_)) = (&seen.master, &seen.usage) {
            application.master_held = master.clone();
            state.tree.add_master_usage(queue, master);
        }
        state.tree.change(seat, |attempt| {
            for (key, anywhere, named) in seen.requests {
                let named = named.into_iter().map(|(place, entry)| (state.places.id(place), entry)).collect();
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
        let mut total = Resources::ZERO;
        for (node, used) in used {
            self.state.nodes.all[node].free -= &used;
            total += &used;
        }
        let surplus = (&total - self.usage()).max(&Resources::ZERO);
        self.state.tree.add_unowned_usage(&surplus);
        surplus
    }
}
