//! Why preemption is not making room for an application that lacks it.

use ahash::AHashMap;

use super::change::{Change, Setting, least_part};
use super::obstacle::Obstacle;
use super::result::Reason;
use crate::model::{Millis, Resources};
use crate::queue::AppLocation;
use crate::scheduler::FairScheduler;
use crate::scheduler::preemption::should_attempt;
use crate::scheduler::state::State;

/// Any timeout lifts the limit. This one is only a proposal.
const PROPOSED_TIMEOUT: Millis = 60_000;

/// The room that preemption is freeing, by attempt.
#[derive(Debug, Default)]
pub(super) struct Preempted(Option<AHashMap<u64, Resources>>);

impl Preempted {
    pub(super) fn of(&mut self, state: &State, location: AppLocation) -> Resources {
        let by_attempt = self.0.get_or_insert_with(|| {
            let mut sums: AHashMap<u64, Resources> = AHashMap::default();
            for (attempt, amount) in state.preemption.preempted_for.amounts() {
                *sums.entry(attempt).or_default() += amount;
            }
            sums
        });
        by_attempt.get(&state.ledger.apps[state.tree().app(location).id].attempt).cloned().unwrap_or_default()
    }
}

pub(super) fn reasons(
    yarn: &FairScheduler,
    location: AppLocation,
    size: &Resources,
    preempted: &Resources,
) -> Vec<Reason> {
    if !preempted.is_zero() {
        return vec![Reason::soft(Obstacle::PreemptionUnderWay { earmarked: preempted.clone() })];
    }
    let (state, settings) = (&yarn.state, yarn.state.config.settings());
    let (queue, app, share) =
        (&state.tree()[location.queue], state.tree().app(location), yarn.engine.share(state.tree(), location));
    let (limits, name) = (&queue.limits, || queue.name.clone());
    let change = |setting: Setting| Change::of_queue(queue, setting, settings);

    // Starvation is turned into whole containers by memory, rounding down.
    let target_at = |threshold: f32| share.map(|share| (share as f64 * f64::from(threshold)) as i64);
    let earns_one = |threshold: f32| {
        let target = target_at(threshold);
        state.tree().calculator(location.queue).is_below(&app.usage, &target)
            && (&target - &app.usage).memory() >= size.memory()
    };
    let is_under_minimum = (&limits.minimum.min(&queue.demand) - &queue.usage).memory() >= size.memory().max(1);
    let threshold = limits.fair_share_threshold;
    let (enough, is_under_target) = (least_part(earns_one), earns_one(threshold));
    let min_share_timeout = limits.min_share_timeout.filter(|_| is_under_minimum);
    let at_target = Reason::soft(Obstacle::PreemptionTarget {
        queue: name(),
        threshold,
        target: target_at(threshold),
        fair_share: share.clone(),
        usage: app.usage.clone(),
    });
    if enough.is_none() && !is_under_minimum {
        // No setting would help, so the others are beside the point.
        return settings.preemption.iter().map(|_| at_target.clone()).collect();
    }

    let mut reasons = Vec::new();
    match &settings.preemption {
        None => reasons.push(Reason::soft(Obstacle::PreemptionOff)),
        Some(preemption) if !should_attempt(settings, state.tree()) => {
            let (utilization, threshold) = (utilization(yarn), preemption.utilization_threshold);
            reasons.push(Reason::soft(Obstacle::PreemptionUtilization { utilization, threshold }));
        }
        Some(_) => {}
    }
    let fair_share_timeout = limits.fair_share_timeout.filter(|_| enough.is_some());
    if min_share_timeout.or(fair_share_timeout).is_none() {
        let setting = match is_under_minimum {
            true => Setting::MinSharePreemptionTimeout(PROPOSED_TIMEOUT),
            false => Setting::FairSharePreemptionTimeout(PROPOSED_TIMEOUT),
        };
        reasons.push(Reason::soft(Obstacle::PreemptionNoTimeout { queue: name() }).lifted_by(Some(change(setting))));
    }
    let counts_on_fair_share = min_share_timeout.is_none() && (fair_share_timeout.is_some() || !is_under_minimum);
    if counts_on_fair_share && !is_under_target {
        reasons.push(at_target.lifted_by(enough.map(|part| change(Setting::FairSharePreemptionThreshold(part)))));
    }
    let timeout = [min_share_timeout, fair_share_timeout.filter(|_| is_under_target)].into_iter().flatten().min();
    if let Some(timeout_ms) = timeout.filter(|_| reasons.is_empty()) {
        reasons.push(Reason::soft(match state.preemption.next_starvation_check(app.id) {
            next_check_ms if next_check_ms > state.clock.now() => Obstacle::PreemptionPaused { next_check_ms },
            _ => Obstacle::PreemptionTimeout { queue: name(), timeout_ms },
        }));
    }
    reasons
}

/// The larger of the parts of memory and of vcores that are in use.
fn utilization(yarn: &FairScheduler) -> f32 {
    let part = |index: usize| yarn.usage().get(index) as f32 / yarn.capacity().get(index).max(1) as f32;
    part(Resources::MEMORY).max(part(Resources::VCORES))
}
