//! Sums levels over time.

use super::claim::{Level, Levels};
use super::{ByResource, Entitlement};
use crate::config::Settings;
use crate::model::Millis;

#[derive(Clone, Copy)]
pub(super) struct Moment {
    pub(super) now: Millis,
    pub(super) last_activity: Millis,
}

/// For each resource: the number of claims that have a share of it, then the figures of a [`Level`].
#[derive(Clone, Default)]
pub(super) struct Meter(Vec<[Area; 4]>);

impl Meter {
    /// One of the claims that it sums has changed.
    pub(super) fn replace(&mut self, old: &mut Levels, new: Levels, moment: Moment) {
        if *old == new {
            return;
        }
        let heights = |levels: &Levels, resource: usize| match levels.get(resource) {
            Some(&Level { steady_share, entitled, shortfall }) => [1, steady_share, entitled, shortfall],
            None => [0; 4],
        };
        self.0.resize(self.0.len().max(new.len()), Default::default());
        for (resource, areas) in self.0.iter_mut().enumerate() {
            for ((area, old), new) in areas.iter_mut().zip(heights(old, resource)).zip(heights(&new, resource)) {
                if new != old {
                    area.rise(new.wrapping_sub(old), moment);
                }
            }
        }
        *old = new;
    }

    /// The resources that had a share at some time before `end`.
    pub(super) fn until(&self, end: Millis, settings: &Settings) -> ByResource {
        let figures = |(name, areas): (&str, &[Area; 4])| {
            let [claims, steady_share, entitled, shortfall] = areas.map(|area| area.until(end));
            (claims > 0)
                .then(|| (name.to_owned(), Entitlement { steady_share: Some(steady_share), entitled, shortfall }))
        };
        settings.resource_names().zip(&self.0).filter_map(figures).collect()
    }
}

/// The area under a step function.
#[derive(Clone, Copy, Default)]
struct Area {
    height: i64,
    since: Millis,
    until_since: u128,
    /// The results of a run with stuck jobs end at its last activity, which a tick or a sweep may follow.
    until_last_activity: u128,
}

impl Area {
    fn rise(&mut self, by: i64, Moment { now, last_activity }: Moment) {
        (self.until_since, self.until_last_activity) = (self.until(now), self.until(last_activity));
        (self.height, self.since) = (self.height.wrapping_add(by), now);
    }

    /// `end` is no earlier than the last step, or else it is the time of the last activity.
    fn until(&self, end: Millis) -> u128 {
        end.checked_sub(self.since).map_or(self.until_last_activity, |time| {
            self.until_since.wrapping_add(u128::from(self.height.unsigned_abs()) * u128::from(time))
        })
    }
}
