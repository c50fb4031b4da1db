//! Running-application limits: who may run, and who is next when somebody leaves.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use ahash::AHashMap;

use super::state::{Application, State};
use crate::model::{AppId, Event, Millis, QueueId};
use crate::queue::Standing;

pub(crate) type UserId = u32;

#[derive(Clone, Debug)]
pub(crate) struct User {
    pub(crate) name: Box<str>,
    pub(crate) runnable: u32,
    /// By the order in which their attempts began.
    waiting: BTreeMap<u64, AppId>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Users {
    pub(crate) all: Vec<User>,
    ids: AHashMap<Box<str>, UserId>,
}

impl Users {
    pub(super) fn id(&mut self, name: &str) -> UserId {
        self.ids.get(name).copied().unwrap_or_else(|| {
            let id = self.all.len() as UserId;
            self.all.push(User { name: name.into(), runnable: 0, waiting: BTreeMap::new() });
            self.ids.insert(name.into(), id);
            id
        })
    }

    pub(super) fn enter(&mut self, app: AppId, application: &Application, standing: Standing) {
        let user = &mut self.all[application.user as usize];
        if standing == Standing::Runnable {
            user.runnable += 1;
        } else {
            user.waiting.insert(application.attempt, app);
        }
    }

    pub(super) fn leave(&mut self, application: &Application, standing: Standing) {
        let user = &mut self.all[application.user as usize];
        if standing == Standing::Runnable {
            user.runnable -= 1;
        } else {
            user.waiting.remove(&application.attempt);
        }
    }
}

/// A list of waiting applications.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Line {
    OfLeaf(QueueId),
    OfUser(UserId),
}

/// The first application of a line that has not been tried. The oldest goes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Head {
    start_time: Millis,
    number: u32,
    line: Line,
    place: u64,
    app: AppId,
}

impl State {
    /// The user's limit, if there is one.
    pub(crate) fn user_limit(&self, user: UserId) -> Option<u32> {
        self.config.allocations().max_apps_of_user(&self.users.all[user as usize].name)
    }

    pub(crate) fn is_user_full(&self, user: UserId) -> bool {
        self.user_limit(user).is_some_and(|limit| self.users.all[user as usize].runnable >= limit)
    }

    fn is_path_full(&self, leaf: QueueId) -> bool {
        self.tree.lineage(leaf).any(|(_, queue)| queue.is_full())
    }

    /// The standing of one more application of this user in this leaf.
    pub(super) fn standing_in(&self, leaf: QueueId, user: UserId) -> Standing {
        if self.is_user_full(user) || self.is_path_full(leaf) { Standing::Waiting } else { Standing::Runnable }
    }

    /// Hadoop looks only where the departure left exactly one place, and admits at most one
    /// application for each line that it looks at, empty lines included.
    pub(super) fn admit_after_departure(&mut self, leaf: QueueId, user: UserId, is_exhaustive: bool) {
        let has_one_place = |runnable: u32, limit: Option<u32>| limit == Some(runnable + 1);
        let opened =
            self.tree.lineage(leaf).filter(|(_, queue)| has_one_place(queue.runnable, queue.limits.running_apps));
        let mut lines = Vec::new();
        if let Some((highest, _)) = opened.last() {
            self.gather_lines(highest, &mut lines);
        }
        if has_one_place(self.users.all[user as usize].runnable, self.user_limit(user)) {
            lines.push(Line::OfUser(user));
        }
        self.admit_from(&lines, lines.len(), is_exhaustive);
    }

    pub(super) fn admit_after_reload(&mut self, is_exhaustive: bool) {
        let mut lines = Vec::new();
        self.gather_lines(self.tree.root(), &mut lines);
        self.admit_from(&lines, usize::MAX, is_exhaustive);
    }

    fn gather_lines(&self, id: QueueId, lines: &mut Vec<Line>) {
        let queue = &self.tree[id];
        if !queue.is_full() {
            lines.extend(queue.leaf().map(|_| Line::OfLeaf(id)));
            queue.children().iter().for_each(|&child| self.gather_lines(child, lines));
        }
    }

    fn admit_from(&mut self, lines: &[Line], mut places: usize, is_exhaustive: bool) {
        let mut heads: BinaryHeap<Reverse<Head>> = lines.iter().filter_map(|&line| self.head(line, 0)).collect();
        while places > 0
            && let Some(Reverse(Head { line, place, app, .. })) = heads.pop()
        {
            let application = &self.apps[app];
            let Application { seat, user, .. } = *application;
            if self.tree.app(seat).standing() == Standing::Waiting
                && self.standing_in(seat.queue, user) == Standing::Runnable
            {
                self.users.leave(application, Standing::Waiting);
                self.users.enter(app, application, Standing::Runnable);
                self.tree.admit(seat);
                self.events.push(Event::Admitted(app));
                places -= 1;
            }
            // Limits only tighten from here on, so nobody else in a line that is full can pass.
            let is_full = match line {
                Line::OfLeaf(leaf) => self.is_path_full(leaf),
                Line::OfUser(user) => self.is_user_full(user),
            };
            if is_exhaustive || !is_full {
                heads.extend(self.head(line, place));
            }
        }
    }

    fn head(&self, line: Line, after: u64) -> Option<Reverse<Head>> {
        let (place, app) = match line {
            Line::OfLeaf(leaf) => self.tree.leaf(leaf).waiting_after(after)?,
            Line::OfUser(user) => {
                let (&place, &app) = self.users.all[user as usize].waiting.range(after + 1..).next()?;
                (place, self.tree.app(self.apps[app].seat))
            }
        };
        Some(Reverse(Head { start_time: app.start_time(), number: app.number(), line, place, app: app.id }))
    }
}
