//! The limits that queues set on resources: `maxResources` and `maxAMShare`.

use super::change::{Change, Setting, least_part};
use super::obstacle::{Obstacle, Shortfall};
use super::result::Reason;
use crate::config::Limit;
use crate::model::{QueueId, Resources};
use crate::queue::{AppLocation, FSQueue, Master, part_of};
use crate::scheduler::state::State;
use crate::scheduler::visit::Headroom;

/// From the stored totals under either engine: the naive one would sum every application's usage.
pub(super) fn headroom(state: &State, location: AppLocation) -> Headroom {
    Headroom::of(state.tree(), location, &state.ledger.available())
}

/// The leaf and the ancestors that one more container would take past their maxima, nearest first.
pub(super) fn queues_at_maximum<'a>(
    state: &'a State,
    leaf: QueueId,
    size: &'a Resources,
) -> impl Iterator<Item = (QueueId, &'a FSQueue)> {
    state.tree().ancestors(leaf).filter(|(_, queue)| !size.fits_in(&(&queue.maximum - &queue.usage)))
}

pub(super) fn maxima(state: &State, leaf: QueueId, size: &Resources) -> Vec<Reason> {
    let settings = state.config.settings();
    let reason = |(_, queue): (QueueId, &FSQueue)| {
        let short = Shortfall::list(settings, &queue.maximum, &queue.usage, size);
        let raised = raised_maximum(state, queue, &(&queue.usage + size));
        Reason::hard(Obstacle::QueueMaxResources { queue: queue.name.clone(), short })
            .lifted_by(Some(Change::of_queue(queue, Setting::MaxResources(raised), settings)))
    };
    queues_at_maximum(state, leaf, size).map(reason).collect()
}

fn raised_maximum(state: &State, queue: &FSQueue, needed: &Resources) -> Limit {
    let (cluster, count) = (state.tree().cluster(), state.config.settings().resource_count());
    let is_short = |index: usize| needed.get(index) > queue.maximum.get(index);
    if let Limit::Fractions(parts) = &queue.limits.maximum {
        let part = |index: usize| {
            let is_enough = |part: &f64| (cluster.get(index) as f64 * part) as i64 >= needed.get(index);
            match is_short(index) {
                true => (1..=100).map(|percent| f64::from(percent) / 100.0).find(is_enough),
                false => Some(*parts.get(index).or(parts.last()).unwrap_or(&1.0)),
            }
        };
        if let Some(parts) = (0..count).map(part).collect() {
            return Limit::Fractions(parts);
        }
    }
    let configured = queue.limits.maximum.resolve(cluster, count);
    Limit::Amounts((0..count).map(|index| if is_short(index) { needed } else { &configured }.get(index)).collect())
}

/// The size that is tested against the master share, if the application awaits its master.
fn master_size(state: &State, location: AppLocation) -> Option<&Resources> {
    let app = state.tree().app(location);
    app.requests.live().next().filter(|_| app.master == Master::Awaited).map(|first| &first.anywhere.size)
}

pub(super) fn master_share_binds(state: &State, location: AppLocation, available: &Resources) -> bool {
    let room = || state.tree()[location.queue].master_headroom(available);
    master_size(state, location).is_some_and(|size| room().is_some_and(|room| !size.fits_in(&room)))
}

/// Whether the master share would bar the master even once the cluster had just the room for it.
/// Where the limit is a part of what is free, a full cluster alone can put it at zero.
pub(super) fn master_share_binds_with_room(state: &State, location: AppLocation) -> bool {
    let (available, binds) =
        (state.ledger.available(), |available: &Resources| master_share_binds(state, location, available));
    master_size(state, location).is_some_and(|size| binds(&available) && binds(&available.max(size)))
}

pub(super) fn master_share(state: &State, location: AppLocation) -> Option<Reason> {
    let (queue, settings, available) =
        (&state.tree()[location.queue], state.config.settings(), state.ledger.available());
    let (size, share, room) =
        (master_size(state, location)?, queue.limits.master_share?, queue.master_headroom(&available)?);
    if size.fits_in(&room) {
        return None;
    }
    let (base, used) = (queue.master_base(&available), &queue.master_usage);
    let enough = least_part(|part| size.fits_in(&(&base.map(|base| part_of(base, part)) - used)));
    let change = Change::of_queue(queue, Setting::MaxAmShare(enough.unwrap_or(-1.0)), settings);
    let short = Shortfall::list(settings, &(&room + used), used, size);
    let obstacle =
        Obstacle::AmShare { queue: queue.name.clone(), share, fair_share: queue.fair_share.clone(), base, short };
    Some(Reason::hard(obstacle).lifted_by(Some(change)))
}
