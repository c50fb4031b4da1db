//! Which sizes of container may be asked for, and how they are rounded.

use super::ledger::Ledger;
use crate::config::{Change, Settings};
use crate::model::{Error, QueueId, Rejection, Resources};
use crate::queue::FSQueue;

pub(super) fn check_valid(settings: &Settings, size: &Resources) -> Result<(), Error> {
    if settings.can_hold(size) { Ok(()) } else { Err(Error::InvalidResources(Box::new(size.clone()))) }
}

/// `FairScheduler.validateResourceRequests`: a leaf turns away a container that needs a resource of
/// which its maximum is zero.
pub(super) fn check_against_zero_maximum(
    settings: &Settings,
    queue: &FSQueue,
    size: &Resources,
) -> Result<(), Rejection> {
    let needs_what_is_denied =
        size.iter().enumerate().any(|(index, amount)| amount > 0 && queue.maximum.get(index) == 0);
    if needs_what_is_denied && settings.release.has(Change::ZeroMaximumRejects) {
        return Err(Rejection::ZeroMaximum { queue: queue.name.clone(), size: size.clone() });
    }
    Ok(())
}

/// `FairScheduler.getMaximumResourceCapability`: the least of the configured maximum, the largest node
/// and the queue's own limit.
pub(super) fn largest(settings: &Settings, ledger: &Ledger, queue: Option<QueueId>) -> Resources {
    let of_queue = queue.and_then(|queue| ledger.tree[queue].limits.largest_container.as_ref());
    let limits = ledger.nodes.largest().into_iter().chain(of_queue);
    limits.fold(settings.maximum_allocation(), |largest, limit| largest.min(limit))
}

/// `FairScheduler.getNormalizedResource`: raises a size to the minimum, rounds it up to the increment,
/// and cuts it to the largest.
pub(crate) fn normalized(settings: &Settings, ledger: &Ledger, queue: Option<QueueId>, size: &Resources) -> Resources {
    settings.rounded_up(size).min(&largest(settings, ledger, queue))
}

/// A master that is too large is rejected at submission, where a task would be cut down.
pub(super) fn normalized_master(
    settings: &Settings,
    ledger: &Ledger,
    queue: Option<QueueId>,
    size: &Resources,
) -> Result<Resources, Rejection> {
    let largest = largest(settings, ledger, queue);
    if !size.fits_in(&largest) {
        return Err(Rejection::MasterTooLarge { size: size.clone(), largest });
    }
    let size = normalized(settings, ledger, queue, size);
    if size.is_zero() { Err(Rejection::EmptyContainer) } else { Ok(size) }
}
