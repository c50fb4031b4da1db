//! Watches heartbeats while a window is open, and caches their activities.

use std::collections::{BTreeMap, VecDeque};

use super::record::{self, Prospects};
use super::result::Activity;
use crate::model::{AppId, Millis, NodeId};
use crate::scheduler::observer::Observer;
use crate::scheduler::shares::Shares;
use crate::scheduler::state::State;

#[derive(Clone, Debug, Default)]
pub(super) struct Recorder {
    /// The last time of each window. One that has passed stays until the next heartbeat.
    windows: BTreeMap<AppId, Millis>,
    /// Oldest first.
    caches: BTreeMap<AppId, VecDeque<Activity>>,
    /// During a heartbeat, how each recorded application stood as it began.
    prospects: Vec<(AppId, Prospects)>,
    /// During a heartbeat, the index of its first event.
    first_event: usize,
}

impl Recorder {
    pub(super) fn open_window(&mut self, app: AppId, until: Millis) {
        self.windows.insert(app, until);
    }

    /// Oldest first.
    pub(super) fn cached(&self, app: AppId) -> impl DoubleEndedIterator<Item = &Activity> {
        self.caches.get(&app).into_iter().flatten()
    }

    pub(super) fn drop_older_than(&mut self, time: Millis) {
        self.caches.retain(|_, cache| {
            cache.drain(..cache.partition_point(|activity| activity.time < time));
            !cache.is_empty()
        });
    }
}

impl Observer for Recorder {
    fn fork(&self) -> Box<dyn Observer> {
        Box::new(self.clone())
    }

    fn is_watching(&self) -> bool {
        !self.windows.is_empty()
    }

    fn before_heartbeat(&mut self, state: &State, shares: &dyn Shares, node: NodeId, only: Option<AppId>) {
        self.windows.retain(|_, until| *until >= state.clock.now());
        let watched = self.windows.keys().filter(|&&app| only.is_none_or(|only| only == app));
        self.prospects =
            watched.map(|&app| (app, record::prospects(state, shares, app, node, only.is_some()))).collect();
        self.first_event = state.ledger.events.len();
    }

    fn after_heartbeat(&mut self, state: &State, shares: &dyn Shares, node: NodeId) {
        let (settings, now) = (state.config.settings(), state.clock.now());
        // As in Hadoop, the cache holds a whole round of heartbeats whatever its setting.
        let length = (settings.activities_max_length as usize).max(state.ledger.nodes.count() * 6 / 5);
        let events = &state.ledger.events[self.first_event..];
        for (app, prospects) in self.prospects.drain(..) {
            let cache = self.caches.entry(app).or_default();
            cache.push_back(record::activity(state, shares, app, node, prospects, events));
            let expired = cache.partition_point(|activity| now - activity.time > settings.activities_max_age);
            cache.drain(..expired.max(cache.len().saturating_sub(length)));
        }
    }

    fn forget_app(&mut self, app: AppId) {
        self.windows.remove(&app);
        self.caches.remove(&app);
    }
}
