//! Why preemption is not making room for an application that lacks it, or makes room in vain.

use super::change::{Change, Setting, least_part};
use super::element::Element;
use super::obstacle::Obstacle;
use super::result::Reason;
use super::victims::{Victim, Victims};
use crate::model::{Millis, Resources};
use crate::queue::{AppLocation, Request};
use crate::scheduler::FairScheduler;
use crate::scheduler::cause::{Cause, WaitCause};
use crate::scheduler::preemption::should_attempt;

/// Any timeout lifts the limit. This one is only a proposal.
const PROPOSED_TIMEOUT: Millis = 60_000;

/// For a request that lacks room, and that no limit would keep from it.
pub(super) fn for_room(
    yarn: &FairScheduler,
    victims: &mut Victims,
    location: AppLocation,
    request: &Request,
) -> Vec<Reason> {
    let earmarked = victims.earmarked(&yarn.state, location);
    if !earmarked.is_zero() {
        return vec![Reason::soft(Obstacle::PreemptionUnderWay { earmarked })];
    }
    let (mut reasons, needed) = (to_starvation(yarn, location, request), &request.anywhere.size);
    if reasons.iter().any(could_get_room) && victims.next(yarn, needed).is_none() {
        reasons.retain(|reason| !is_pending(reason));
        reasons.iter_mut().for_each(Reason::withdraw_change);
        let is_on = yarn.config().settings().preemption.is_some();
        reasons.extend(is_on.then(|| Reason::soft(Obstacle::PreemptionNoVictims { needed: needed.clone() })));
    }
    reasons
}

/// For a request that this limit bars. Hadoop looks at no limit when it finds an application starved or chooses
/// victims, so preemption helps only if they happen to count against the same limit.
pub(super) fn at_limit(
    yarn: &FairScheduler,
    victims: &mut Victims,
    location: AppLocation,
    request: &Request,
    limit: WaitCause,
) -> Vec<Reason> {
    let (state, tree) = (&yarn.state, yarn.state.tree());
    if state.config.settings().preemption.is_none() {
        return Vec::new();
    }
    let no_help = vec![Reason::soft(Obstacle::PreemptionAtLimit { limit: limit.cause })];
    let Some(limited) = limit.queue.filter(|_| tree.app(location).is_runnable()) else { return no_help };
    let counts = |&(leaf, is_master): &Victim| {
        tree.ancestors(leaf).any(|(id, _)| id == limited) && (is_master || limit.cause != Cause::AmShare)
    };
    let mut taken = victims.marked(state, location);
    if taken.iter().any(counts) {
        return for_room(yarn, victims, location, request);
    }
    let reasons = to_starvation(yarn, location, request);
    let is_starved = reasons.iter().any(is_pending);
    if taken.is_empty() && reasons.iter().any(could_get_room) {
        let next = victims.next(yarn, &request.anywhere.size).unwrap_or_default();
        if next.iter().any(counts) {
            return reasons;
        }
        taken.extend(next.iter().filter(|_| is_starved));
    }
    let mut victims: Vec<String> = taken.iter().map(|&(leaf, _)| tree[leaf].name.clone()).collect();
    victims.sort_unstable();
    victims.dedup();
    if victims.is_empty() {
        return no_help;
    }
    vec![Reason::soft(Obstacle::PreemptionFutile { limit: limit.cause, queue: tree[limited].name.clone(), victims })]
}

/// Whether this reason is about preemption, and time or a setting would lift it.
pub(super) fn could_get_room(reason: &Reason) -> bool {
    reason.cause().is_of_preemption() && (is_pending(reason) || reason.remedy().is_some())
}

fn is_pending(reason: &Reason) -> bool {
    reason.cause() == Cause::PreemptionPending
}

/// What keeps the application from being found starved of this container. If only time does, that is the one reason.
fn to_starvation(yarn: &FairScheduler, location: AppLocation, request: &Request) -> Vec<Reason> {
    let (state, size) = (&yarn.state, &request.anywhere.size);
    let (settings, file) = (state.config.settings(), state.config.allocations());
    let (queue, app, share) =
        (&state.tree()[location.queue], state.tree().app(location), yarn.engine.share(state.tree(), location));
    let (limits, name) = (&queue.limits, || queue.name.clone());
    let change = |setting: Setting| Change::of_queue(queue, setting, settings);

    // Starvation is turned into whole containers by memory, rounding down.
    let target_at = |threshold: f32| share.map(|share| (share as f64 * f64::from(threshold)) as i64);
    let earned_at = |threshold: f32| {
        let (target, count) = (target_at(threshold), i64::from(request.anywhere.count));
        let affordable = (&target - &app.usage).memory().checked_div(size.memory()).unwrap_or(count);
        let is_below = state.tree().calculator(location.queue).is_below(&app.usage, &target);
        if is_below { affordable.clamp(0, count) } else { 0 }
    };
    let is_under_minimum = (&limits.minimum.min(&queue.demand) - &queue.usage).memory() >= size.memory().max(1);
    let (threshold, most) = (limits.fair_share_threshold, earned_at(1.0));
    let enough = least_part(|part| earned_at(part) >= most).filter(|_| most > 0);
    let is_under_target = earned_at(threshold) > 0;
    let min_share_timeout = limits.min_share_timeout.filter(|_| is_under_minimum);
    let at_target = Reason::soft(Obstacle::PreemptionTarget {
        queue: name(),
        threshold,
        target: target_at(threshold),
        fair_share: share.clone(),
        usage: app.usage.clone(),
        element: Element::fair_share_threshold(file, &queue.name),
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
    let of_minimum = |timeout| (timeout, Element::min_share_timeout(file, &queue.name));
    let of_fair_share = |timeout| (timeout, Element::fair_share_timeout(file, &queue.name));
    let fair_share_timeout = limits.fair_share_timeout.filter(|_| enough.is_some());
    if min_share_timeout.or(fair_share_timeout).is_none() {
        let (setting, other) = match is_under_minimum {
            true => {
                (Setting::MinSharePreemptionTimeout(PROPOSED_TIMEOUT), limits.fair_share_timeout.map(of_fair_share))
            }
            false => (Setting::FairSharePreemptionTimeout(PROPOSED_TIMEOUT), limits.min_share_timeout.map(of_minimum)),
        };
        let other = other.map(|(_, element)| element);
        let obstacle = Obstacle::PreemptionNoTimeout { queue: name(), is_under_minimum, other };
        reasons.push(Reason::soft(obstacle).lifted_by(Some(change(setting))));
    }
    let counts_on_fair_share = min_share_timeout.is_none() && (fair_share_timeout.is_some() || !is_under_minimum);
    if counts_on_fair_share && !is_under_target {
        reasons.push(at_target.lifted_by(enough.map(|part| change(Setting::FairSharePreemptionThreshold(part)))));
    }
    let timeouts =
        [min_share_timeout.map(of_minimum), fair_share_timeout.filter(|_| is_under_target).map(of_fair_share)];
    let first = timeouts.into_iter().flatten().min_by_key(|&(timeout, _)| timeout);
    if let Some((timeout_ms, element)) = first.filter(|_| reasons.is_empty()) {
        reasons.push(Reason::soft(match state.preemption.next_starvation_check(app.id) {
            next_check_ms if next_check_ms > state.clock.now() => Obstacle::PreemptionPaused { next_check_ms },
            _ => Obstacle::PreemptionTimeout { queue: name(), timeout_ms, element },
        }));
    }
    reasons
}

/// The larger of the parts of memory and of vcores that are in use.
fn utilization(yarn: &FairScheduler) -> f32 {
    let part = |index: usize| yarn.usage().get(index) as f32 / yarn.capacity().get(index).max(1) as f32;
    part(Resources::MEMORY).max(part(Resources::VCORES))
}
