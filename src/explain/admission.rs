//! The running-application limits that hold an application back, and how far each must rise.
//!
//! A limit that rises by one lets in the oldest application, which may be another. So the reload
//! is played through, once for each limit, as if that limit were gone.

use ahash::AHashMap;

use super::change::{Change, Setting};
use super::element::Element;
use super::limits::Limited;
use super::obstacle::Obstacle;
use super::result::{Place, Reason};
use crate::model::AppId;
use crate::queue::AppLocation;
use crate::scheduler::state::State;

/// All the applications that are not runnable.
#[derive(Debug, Default)]
pub(super) struct NonRunnableApps {
    /// In the order in which a reload tries them.
    order: Vec<AppId>,
    /// The first limit that holds each, and how many it holds before that one.
    places: AHashMap<AppId, (Option<Limited>, usize)>,
    /// Indexes into `order` by each limit that they have reached, or under `None` if there is none.
    held_by: AHashMap<Option<Limited>, Vec<usize>>,
    /// The least limit at which a queue or user no longer holds an application.
    enough: AHashMap<(Limited, AppId), u32>,
}

impl NonRunnableApps {
    pub(super) fn new(state: &State) -> Self {
        let mut keyed = Vec::new();
        for leaf in state.tree().queues().values().filter_map(|queue| queue.leaf()) {
            // Lists are merged by their heads, so nobody is tried before the youngest in front of it.
            let mut youngest = (0, 0);
            let list = std::iter::successors(leaf.non_runnable_after(0), |app| leaf.non_runnable_after(app.sequence()));
            for (ahead, app) in list.enumerate() {
                youngest = youngest.max((app.start_time(), app.number()));
                keyed.push((youngest, ahead, app.id));
            }
        }
        keyed.sort_unstable();
        let mut apps = Self::default();
        for (index, (.., app)) in keyed.into_iter().enumerate() {
            let mut full = Limited::on_the_way(state, app).filter(|limited| limited.limit_reached(state, 0).is_some());
            let first = full.next();
            apps.places.insert(app, (first, apps.held_by.get(&first).map_or(0, Vec::len)));
            for limited in [first].into_iter().chain(full.map(Some)) {
                apps.held_by.entry(limited).or_default().push(index);
            }
            apps.order.push(app);
        }
        apps
    }

    pub(super) fn place_in_line(&self, state: &State, location: AppLocation) -> Place {
        let (limited, ahead) = self.places[&state.tree().app(location).id];
        let (queue, user) = match limited {
            Some(Limited::Queue(id)) => (id, None),
            Some(Limited::User(id)) => (state.tree().root(), Some(state.admission.user_name(id).to_owned())),
            None => (state.tree().root(), None),
        };
        Place { queue: state.tree()[queue].name.clone(), ahead, of: self.held_by[&limited].len(), user }
    }

    pub(super) fn reasons(&mut self, state: &State, location: AppLocation) -> Vec<Reason> {
        let (app, settings) = (state.tree().app(location).id, state.config.settings());
        let allocations = state.config.allocations();
        let mut reasons = Vec::new();
        for limited in Limited::on_the_way(state, app) {
            let Some(limit) = limited.limit_reached(state, 0) else { continue };
            if !self.enough.contains_key(&(limited, app)) {
                self.play_without(state, limited);
            }
            let (running, enough) = (limited.running(state), self.enough[&(limited, app)]);
            reasons.push(match limited {
                Limited::Queue(id) => {
                    let queue = &state.tree()[id];
                    let element = Element::max_running_apps(allocations, &queue.name);
                    let is_default = element.is_shared(Some(&queue.name));
                    Reason::hard(Obstacle::QueueMaxApps {
                        queue: queue.name.clone(),
                        limit,
                        running,
                        is_default,
                        element,
                    })
                    .lifted_by(Some(Change::of_queue(
                        queue,
                        Setting::MaxRunningApps(enough),
                        settings,
                    )))
                }
                Limited::User(id) => {
                    let user = state.admission.user_name(id);
                    let element = Element::user_max_running_apps(allocations, user);
                    let is_default = element.is_shared(None);
                    Reason::hard(Obstacle::UserMaxApps { user: user.to_owned(), limit, running, is_default, element })
                        .lifted_by(Some(Change::of_user(user, Setting::UserMaxRunningApps(enough), settings)))
                }
            });
        }
        if reasons.is_empty() {
            reasons.push(Reason::hard(Obstacle::NotAdmitted));
        }
        reasons
    }

    fn play_without(&mut self, state: &State, lifted: Limited) {
        let mut tried: Vec<usize> =
            [Some(lifted), None].iter().filter_map(|limited| self.held_by.get(limited)).flatten().copied().collect();
        tried.sort_unstable();
        let mut admitted: AHashMap<Limited, u32> = AHashMap::default();
        let mut left_out = Vec::new();
        for app in tried.into_iter().map(|index| self.order[index]) {
            let is_open =
                |limited: Limited| limited.limit_reached(state, admitted.get(&limited).copied().unwrap_or(0)).is_none();
            if !Limited::on_the_way(state, app).all(|limited| limited == lifted || is_open(limited)) {
                left_out.push(app);
                continue;
            }
            Limited::on_the_way(state, app).for_each(|limited| *admitted.entry(limited).or_default() += 1);
            self.enough.extend(admitted.get(&lifted).map(|more| ((lifted, app), lifted.running(state) + more)));
        }
        // Another limit holds these too. This one binds them until it has room for one more than it admits.
        let with_a_spare = lifted.running(state) + admitted.get(&lifted).copied().unwrap_or(0) + 1;
        self.enough.extend(left_out.into_iter().map(|app| ((lifted, app), with_a_spare)));
    }
}
