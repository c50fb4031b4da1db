//! The running-application limits that hold an application back, and how far each must rise.
//!
//! A limit that rises by one lets in the oldest application, which may be another. So the reload
//! is played through, once for each limit, as if that limit were gone.

use ahash::AHashMap;

use super::{Change, Obstacle, Place, Reason, Setting};
use crate::model::{AppId, QueueId};
use crate::queue::Seat;
use crate::scheduler::admission::UserId;
use crate::scheduler::state::State;

/// Whatever may have a running-application limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Gate {
    Queue(QueueId),
    User(UserId),
}

impl Gate {
    fn on_the_way(state: &State, app: AppId) -> impl Iterator<Item = Self> {
        let application = &state.apps[app];
        state.tree.lineage(application.seat.queue).map(|(id, _)| Self::Queue(id)).chain([Self::User(application.user)])
    }

    fn running(self, state: &State) -> u32 {
        match self {
            Self::Queue(id) => state.tree[id].runnable,
            Self::User(id) => state.users.all[id as usize].runnable,
        }
    }

    /// Its limit, if so many more applications would reach it.
    fn limit_reached(self, state: &State, more: u32) -> Option<u32> {
        let limit = match self {
            Self::Queue(id) => state.tree[id].limits.running_apps,
            Self::User(id) => state.user_limit(id),
        };
        limit.filter(|&limit| self.running(state) + more >= limit)
    }
}

/// All the applications that are not runnable.
#[derive(Debug, Default)]
pub(super) struct WaitingRoom {
    /// In the order in which a reload tries them.
    order: Vec<AppId>,
    /// How many are before each in its leaf.
    ahead: AHashMap<AppId, usize>,
    /// Indexes into `order` by each full gate on their way, or under `None` if there is none.
    held_by: AHashMap<Option<Gate>, Vec<usize>>,
    /// The least limit at which a gate no longer holds an application.
    enough: AHashMap<(Gate, AppId), u32>,
}

impl WaitingRoom {
    pub(super) fn new(state: &State) -> Self {
        let mut keyed = Vec::new();
        for leaf in state.tree.queues().values().filter_map(|queue| queue.leaf()) {
            // Lines are merged by their heads, so nobody is tried before the youngest in front of it.
            let mut youngest = (0, 0);
            let line = std::iter::successors(leaf.waiting_after(0), |&(turn, _)| leaf.waiting_after(turn));
            for (ahead, (_, app)) in line.enumerate() {
                youngest = youngest.max((app.start_time(), app.number()));
                keyed.push((youngest, ahead, app.id));
            }
        }
        keyed.sort_unstable();
        let mut room = Self::default();
        for (index, (_, ahead, app)) in keyed.into_iter().enumerate() {
            let mut full = Gate::on_the_way(state, app).filter(|gate| gate.limit_reached(state, 0).is_some());
            for gate in [full.next()].into_iter().chain(full.map(Some)) {
                room.held_by.entry(gate).or_default().push(index);
            }
            room.order.push(app);
            room.ahead.insert(app, ahead);
        }
        room
    }

    pub(super) fn place(&self, state: &State, seat: Seat) -> Place {
        Place {
            queue: state.tree[seat.queue].name.clone(),
            ahead: self.ahead[&state.tree.app(seat).id],
            of: state.tree.leaf(seat.queue).waiting_count(),
        }
    }

    pub(super) fn reasons(&mut self, state: &State, seat: Seat) -> Vec<Reason> {
        let (app, settings) = (state.tree.app(seat).id, state.config.settings());
        let allocations = state.config.allocations();
        let mut reasons = Vec::new();
        for gate in Gate::on_the_way(state, app) {
            let Some(limit) = gate.limit_reached(state, 0) else { continue };
            if !self.enough.contains_key(&(gate, app)) {
                self.play_without(state, gate);
            }
            let (running, enough) = (gate.running(state), self.enough[&(gate, app)]);
            reasons.push(match gate {
                Gate::Queue(id) => {
                    let queue = &state.tree[id];
                    let is_default =
                        allocations.queues.get(&queue.name).is_none_or(|own| own.max_running_apps.is_none());
                    Reason::hard(Obstacle::QueueMaxApps { queue: queue.name.clone(), limit, running, is_default })
                        .lifted_by(Some(Change::of_queue(queue, Setting::MaxRunningApps(enough), settings)))
                }
                Gate::User(id) => {
                    let user = &*state.users.all[id as usize].name;
                    let is_default = !allocations.user_max_apps.contains_key(user);
                    Reason::hard(Obstacle::UserMaxApps { user: user.to_owned(), limit, running, is_default })
                        .lifted_by(Some(Change::of_user(user, Setting::UserMaxRunningApps(enough), settings)))
                }
            });
        }
        if reasons.is_empty() {
            reasons.push(Reason::hard(Obstacle::NotAdmitted));
        }
        reasons
    }

    fn play_without(&mut self, state: &State, lifted: Gate) {
        let mut tried: Vec<usize> =
            [Some(lifted), None].iter().filter_map(|gate| self.held_by.get(gate)).flatten().copied().collect();
        tried.sort_unstable();
        let mut admitted: AHashMap<Gate, u32> = AHashMap::default();
        let mut left_out = Vec::new();
        for app in tried.into_iter().map(|index| self.order[index]) {
            let is_open = |gate: Gate| gate.limit_reached(state, admitted.get(&gate).copied().unwrap_or(0)).is_none();
            if !Gate::on_the_way(state, app).all(|gate| gate == lifted || is_open(gate)) {
                left_out.push(app);
                continue;
            }
            Gate::on_the_way(state, app).for_each(|gate| *admitted.entry(gate).or_default() += 1);
            self.enough.extend(admitted.get(&lifted).map(|more| ((lifted, app), lifted.running(state) + more)));
        }
        // Another limit holds these too. This one binds them until it has a place that nobody takes.
        let with_a_spare = lifted.running(state) + admitted.get(&lifted).copied().unwrap_or(0) + 1;
        self.enough.extend(left_out.into_iter().map(|app| ((lifted, app), with_a_spare)));
    }
}
