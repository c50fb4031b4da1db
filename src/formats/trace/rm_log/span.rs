//! The stretch of time that a log covers: its ends, its restarts, its holes and its clock.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::application::Application;
use super::history::{History, SLOT};
use crate::formats::trace::clock::{self, Clock};
use crate::model::Millis;

/// Two accounts of one moment lie no further apart than this, on one clock.
const SAME_MOMENT: Millis = 60_000;
/// So many silences are searched for the hole that one missing line fell into.
const MAX_SILENCES: usize = 10_000;

/// Times are on the cluster's clock.
pub(super) struct Span {
    pub(super) start: Millis,
    pub(super) end: Millis,
    restarts: BTreeSet<Millis>,
    /// Where lines are missing, in order.
    holes: Vec<Range<Millis>>,
    /// How far the clock is ahead of UTC, if a summary shows it.
    pub(super) utc_offset: Option<i64>,
    has_clock_change: bool,
}

impl Span {
    pub(super) fn of(history: &History) -> Self {
        let at_start =
            offsets(history, |application| application.submission().zip(Some(application.summary.as_ref()?.started)));
        let at_finish =
            offsets(history, |application| application.summary.as_ref().and_then(|it| it.logged.zip(it.finished)));
        let commonest =
            |offsets: &BTreeMap<i64, usize>| offsets.iter().max_by_key(|(_, count)| **count).map(|(offset, _)| *offset);
        Self {
            start: history.start.get().unwrap_or(0),
            end: history.end,
            restarts: restarts(history),
            holes: holes(history),
            utc_offset: commonest(&at_start).or_else(|| commonest(&at_finish)),
            has_clock_change: at_start.len() > 1,
        }
    }

    /// When we lose sight of what was last seen at this time: at the next restart or hole, or else at the end.
    pub(super) fn sight_after(&self, time: Millis) -> Millis {
        let hole = self.holes.get(self.holes.partition_point(|hole| hole.end <= time)).map(middle);
        let restart = self.restarts.range(time + 1..).next().copied();
        [hole, restart].into_iter().flatten().min().unwrap_or(self.end).max(time)
    }

    /// When to suppose that something began, if it was first seen at this time and the log lacks its start.
    pub(super) fn sight_before(&self, time: Millis) -> Millis {
        self.holes[..self.holes.partition_point(|hole| hole.end <= time)].last().map_or(self.start, middle)
    }

    /// A time of a summary on the cluster's clock.
    pub(super) fn local(&self, instant: Millis) -> Option<Millis> {
        instant.checked_add_signed(self.utc_offset?)
    }

    /// A ResourceManager that starts logs the summaries of all that it remembers.
    pub(super) fn is_from_before(&self, application: &Application) -> bool {
        let times = application.summary.as_ref().and_then(|summary| summary.logged.zip(self.local(summary.finished?)));
        times.is_some_and(|(logged, finished)| finished < self.start && finished + SAME_MOMENT < logged)
    }

    pub(super) fn notes(&self) -> impl Iterator<Item = String> {
        let show = |time| Clock { origin: time, utc_offset: 0 }.show(0);
        let more = |count| if count > 1 { " and later" } else { "" };
        let restart = self.restarts.first().map(|&first| {
            let (time, more) = (show(first), more(self.restarts.len()));
            format!("the ResourceManager restarted at {time}{more}, but the replay has no such pause")
        });
        let hole = self.holes.first().map(|hole| {
            let (from, to, more) = (show(hole.start), show(hole.end), more(self.holes.len()));
            format!(
                "lines are missing from {from} to {to}{more}, as if a rotated file were, so what ran then is guessed"
            )
        });
        let change =
            "the log's clock was changed, as for summer time, so what ran across the change has a wrong length";
        restart.into_iter().chain(hole).chain(self.has_clock_change.then(|| change.to_owned()))
    }
}

fn middle(hole: &Range<Millis>) -> Millis {
    hole.start.midpoint(hole.end)
}

/// How many applications show each offset from UTC, by a moment on the log's clock and the same in UTC.
fn offsets(history: &History, moment: impl Fn(&Application) -> Option<(Millis, Millis)>) -> BTreeMap<i64, usize> {
    let mut counts = BTreeMap::new();
    for (local, instant) in history.applications.values().filter_map(|application| moment(application)) {
        let offset = clock::utc_offset(local, instant);
        if instant.saturating_add_signed(offset).abs_diff(local) < SAME_MOMENT {
            *counts.entry(offset).or_default() += 1;
        }
    }
    counts
}

fn restarts(history: &History) -> BTreeSet<Millis> {
    let first_sign =
        |application: &Application| application.submission().or(application.containers.first()?.granted.get());
    let first = history.applications.values().filter_map(|application| first_sign(application)).min().unwrap_or(0);
    let logged: BTreeSet<Millis> = history.activations.iter().copied().filter(|&time| time > first).collect();
    if !logged.is_empty() {
        return logged;
    }
    // The audit log shows a restart only by the ids that follow it.
    let mut first_submissions = BTreeMap::new();
    for (id, application) in &history.applications {
        let first = first_submissions.entry(id.cluster).or_insert(None);
        *first = first.or(application.submission());
    }
    first_submissions.into_values().skip(1).flatten().collect()
}

/// An idle cluster is silent too. A silence is a hole if it is the longest in which several missing lines could lie.
fn holes(history: &History) -> Vec<Range<Millis>> {
    let slots = history.slots.iter().zip(history.slots.iter().skip(1)).filter(|&(one, next)| next - one > 1);
    let silences: Vec<Range<Millis>> = slots.map(|(one, next)| (one + 1) * SLOT..next * SLOT).collect();
    let mut votes = BTreeMap::<usize, usize>::new();
    let mut vote = |from: Millis, to: Millis| {
        let after = silences.partition_point(|silence| silence.start < from)..silences.len();
        let between = after.take(MAX_SILENCES).take_while(|&place| silences[place].end <= to);
        if let Some(longest) = between.max_by_key(|&place| silences[place].end - silences[place].start) {
            *votes.entry(longest).or_default() += 1;
        }
    };
    let mut last_submission = None;
    for application in history.applications.values() {
        last_submission = application.submission().or(last_submission);
        let Some(mut known) = last_submission else { continue };
        if application.submission().is_none() {
            let first_grant = application.containers.iter().find_map(|container| container.granted.get());
            vote(known, first_grant.unwrap_or(application.last_seen));
        }
        let missing =
            application.containers.iter().filter(|container| !container.is_opportunistic).filter_map(|container| {
                known = container.granted.get().unwrap_or(known);
                Some((known, container.ended.get()?)).filter(|_| container.granted.get().is_none())
            });
        missing.take(2).for_each(|(from, to)| vote(from, to));
    }
    votes.into_iter().filter(|&(_, count)| count > 1).map(|(place, _)| silences[place].clone()).collect()
}
