//! What the subject of advice loses under a plan, and what others pay for it.

use crate::experiment::Effect;
use crate::experiment::search::Run;
use crate::model::Millis;

/// Every job loses a few heartbeats, and no edit is worth less than that.
pub(super) const ROUTINE_LOSS: Millis = 5_000;
/// Time that the subject saves counts so many times as much as time that other jobs lose.
const SUBJECT_WEIGHT: u128 = 5;
/// Once a job finishes that never did, a further edit must save it this much.
const WORTH_AN_EDIT: Millis = 60_000;

/// Of one run.
#[derive(Clone, Copy)]
pub(super) struct Loss {
    /// The subject's jobs that are stuck or rejected.
    failures: usize,
    /// Their mean time beyond the least possible. It is not known while any is stuck.
    time: Option<Millis>,
    /// That time for all of them, weighted, and the time that other jobs lose against the baseline.
    for_all: Option<u128>,
}

impl Loss {
    pub(super) fn of(run: &Run, least: Millis) -> Self {
        let subject = run.targets[0];
        let time = run.standings[0].value.map(|time| time.saturating_sub(least));
        let delay = |effect: &Effect| {
            let longer = effect.after.turnaround_time?.saturating_sub(effect.before.turnaround_time?);
            effect.growth().map(|_| u128::from(longer) * effect.after.jobs as u128)
        };
        // A service that loses a part of its containers has lost that part of its time.
        let unserved = |effect: &Effect| Some((effect.service_loss()? * effect.before.service_time as f64) as u128);
        let cost = |effect: &Effect| delay(effect).unwrap_or(0) + unserved(effect).unwrap_or(0);
        let for_all = |time| {
            u128::from(time) * subject.jobs as u128 * SUBJECT_WEIGHT + run.effects.iter().map(cost).sum::<u128>()
        };
        Self { failures: subject.stuck + subject.rejected, time, for_all: time.map(for_all) }
    }

    pub(super) fn is_well_below(self, before: Self) -> bool {
        match self.time.zip(before.time) {
            Some((after, before)) => after + ROUTINE_LOSS.max(before / 10) <= before,
            None => self.failures < before.failures,
        }
    }

    /// Nothing is too dear for a job that would never finish.
    pub(super) fn is_worth_its_cost(self, before: Self) -> bool {
        self.for_all.zip(before.for_all).is_none_or(|(after, before)| after <= before)
    }

    /// Whether it will do in place of `best`, with an edit fewer: it keeps nine tenths of the gain, or is better for all.
    pub(super) fn will_do_for(self, best: Self, before: Self) -> bool {
        let margin =
            before.time.zip(best.time).map_or(WORTH_AN_EDIT, |(before, best)| before.saturating_sub(best) / 10);
        self.is_well_below(before) && self.is_within(best, margin)
    }

    /// The same for a smaller value, which must lose next to nothing.
    pub(super) fn is_as_good_as(self, best: Self, before: Self) -> bool {
        self.is_well_below(before) && self.is_within(best, 0)
    }

    /// Under another order of heartbeats there may be little to save. The edits must then do as well as was claimed.
    pub(super) fn is_about(self, claimed: Self) -> bool {
        let is_soon_enough =
            |claimed: Millis| self.time.is_some_and(|time| time <= claimed + ROUTINE_LOSS.max(claimed / 10));
        self.failures <= claimed.failures && claimed.time.is_none_or(is_soon_enough)
    }

    fn is_within(self, best: Self, margin: Millis) -> bool {
        let is_soon_enough = |best: Millis| self.time.is_some_and(|time| time <= best + margin.max(best / 50 + 1_000));
        let is_better_for_all = self.for_all.zip(best.for_all).is_some_and(|(own, best)| own <= best);
        self.failures <= best.failures && (best.time.is_none_or(is_soon_enough) || is_better_for_all)
    }
}
