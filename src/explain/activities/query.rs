//! Filtering, summarising and grouping cached activities.

use std::collections::BTreeMap;

use super::result::{Activity, NodeActivity, Outcome, RequestActivity};
use crate::model::{Millis, RequestKey};

/// Which activities to read, and in what form. The default is all, as they were recorded.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Query {
    /// Only requests of these priorities. Empty is any.
    pub priorities: Vec<i32>,
    /// Only requests with these allocation ids. Empty is any.
    pub allocation_ids: Vec<i64>,
    /// One activity only, with the latest outcome of each request on each node, from those at most
    /// this much older than the newest.
    pub summarize: Option<Millis>,
    /// Whether nodes with the same outcome are merged.
    pub group_by_diagnostic: bool,
    /// Only so many of the newest.
    pub limit: Option<usize>,
}

impl Query {
    pub(super) fn select<'a>(&self, newest_first: impl Iterator<Item = &'a Activity>) -> Vec<Activity> {
        let filtered = newest_first.filter_map(|activity| self.filter(activity));
        let mut selected: Vec<Activity> = match self.summarize {
            Some(window) => summary(filtered, window).into_iter().collect(),
            None => filtered.collect(),
        };
        selected.truncate(self.limit.unwrap_or(usize::MAX));
        if self.group_by_diagnostic {
            selected.iter_mut().flat_map(|activity| &mut activity.requests).for_each(group);
        }
        selected
    }

    /// A filter drops the activities in which it leaves no request.
    fn filter(&self, activity: &Activity) -> Option<Activity> {
        let mut activity = activity.clone();
        activity.requests.retain(|RequestActivity { key, .. }| {
            (self.priorities.is_empty() || self.priorities.contains(&key.priority))
                && (self.allocation_ids.is_empty() || self.allocation_ids.contains(&key.allocation_id))
        });
        let has_filter = !self.priorities.is_empty() || !self.allocation_ids.is_empty();
        (!has_filter || !activity.requests.is_empty()).then_some(activity)
    }
}

fn summary(newest_first: impl Iterator<Item = Activity>, window: Millis) -> Option<Activity> {
    let mut newest_first = newest_first.peekable();
    let newest = newest_first.peek()?.clone();
    let mut latest: BTreeMap<RequestKey, (Outcome, BTreeMap<Vec<String>, Outcome>)> = BTreeMap::new();
    let recent = newest_first.take_while(|activity| newest.time - activity.time <= window);
    for RequestActivity { key, outcome, nodes } in recent.flat_map(|activity| activity.requests) {
        let (_, by_node) = latest.entry(key).or_insert((outcome, BTreeMap::new()));
        for NodeActivity { outcome, names } in nodes {
            by_node.entry(names).or_insert(outcome);
        }
    }
    let requests = latest.into_iter().map(|(key, (outcome, by_node))| {
        let nodes = by_node.into_iter().map(|(names, outcome)| NodeActivity { outcome, names }).collect();
        RequestActivity { key, outcome, nodes }
    });
    Some(Activity { node: None, requests: requests.collect(), ..newest })
}

fn group(request: &mut RequestActivity) {
    let mut groups: BTreeMap<Outcome, Vec<String>> = BTreeMap::new();
    for NodeActivity { outcome, names } in request.nodes.drain(..) {
        groups.entry(outcome).or_default().extend(names);
    }
    request.nodes.extend(groups.into_iter().map(|(outcome, names)| NodeActivity { outcome, names }));
}
