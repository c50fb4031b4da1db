//! The stretch of time that a log covers: its ends, its restarts and its clock.

use std::collections::BTreeMap;

use super::history::History;
use crate::formats::trace::clock::{self, Clock};
use crate::model::Millis;

/// Times are on the cluster's clock.
pub(super) struct Span {
    pub(super) start: Millis,
    pub(super) end: Millis,
    /// In order.
    restarts: Vec<Millis>,
    /// How far the clock is ahead of UTC, if a summary shows it.
    pub(super) utc_offset: Option<i64>,
    has_clock_change: bool,
}

impl Span {
    pub(super) fn of(history: &History) -> Self {
        let start = history.start.get().unwrap_or(0);
        let (mut offsets, mut first_submissions) = (BTreeMap::<i64, usize>::new(), BTreeMap::new());
        for (id, application) in &history.applications {
            let (submitted, summary) = (application.submitted.get(), application.summary.as_ref());
            let pair = summary.and_then(|summary| {
                submitted.zip(Some(summary.started)).or(application.finished.get().zip(summary.finished))
            });
            if let Some((local, instant)) = pair {
                *offsets.entry(clock::utc_offset(local, instant)).or_default() += 1;
            }
            let first = first_submissions.entry(id.cluster).or_insert(None);
            *first = first.or(submitted);
        }
        let mut restarts: Vec<Millis> = history.activations.iter().copied().filter(|&time| time > start).collect();
        // The audit log shows a restart only by the ids that follow it.
        if restarts.is_empty() {
            restarts.extend(first_submissions.into_values().skip(1).flatten());
        }
        restarts.sort_unstable();
        restarts.dedup();
        let has_clock_change = offsets.len() > 1;
        let utc_offset = offsets.into_iter().max_by_key(|&(_, count)| count).map(|(offset, _)| offset);
        Self { start, end: history.end, restarts, utc_offset, has_clock_change }
    }

    /// When we lose sight of what was last seen at this time: at the next restart, or else at the end.
    pub(super) fn sight_after(&self, time: Millis) -> Millis {
        let next = self.restarts.partition_point(|&restart| restart <= time);
        self.restarts.get(next).copied().unwrap_or(self.end).max(time)
    }

    /// A time of a summary on the cluster's clock.
    pub(super) fn local(&self, instant: Millis) -> Millis {
        instant.saturating_add_signed(self.utc_offset.unwrap_or(0))
    }

    pub(super) fn notes(&self) -> impl Iterator<Item = String> {
        let restart = self.restarts.first().map(|&first| {
            let more = if self.restarts.len() > 1 { " and later" } else { "" };
            let time = Clock { origin: first, utc_offset: 0 }.show(0);
            format!("the ResourceManager restarted at {time}{more}, but the replay has no such pause")
        });
        let change =
            "the log's clock was changed, as for summer time, so what ran across the change has a wrong length";
        restart.into_iter().chain(self.has_clock_change.then(|| change.to_owned()))
    }
}
