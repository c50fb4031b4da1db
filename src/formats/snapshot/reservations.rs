//! Reservations. `/apps` tells how much each application has reserved, and no reply tells where.

use std::cmp::Reverse;

use super::apps::reserved;
use crate::explain::words::counted;
use crate::formats::rest::App;
use crate::model::{AppId, NodeId, RequestKey, Resources};
use crate::scheduler::FairScheduler;
use crate::scheduler::reservations::Reservation;

/// How many of an application's sizes are tried in pairs.
const MAX_SIZES: usize = 8;

/// Reserves the nodes that best explain why the replies show room beside requests that wait.
///
/// A heartbeat meets a reservation that fits, and gives away the room of a node that has none. So
/// a reserved node lacks the room for its container, and of such nodes it is one with the most room for others.
pub(super) fn restore(scheduler: &mut FairScheduler, apps: &[(&App, AppId)], notes: &mut Vec<String>) {
    let mut wanted = Vec::new();
    let most = scheduler.nodes().count();
    let tells_requests = apps.iter().any(|(app, _)| !app.requests.is_empty());
    for &(app, handle) in apps.iter().filter(|(app, _)| !reserved(app).is_zero()) {
        let sizes = sizes_of(scheduler, handle);
        let parts = match split(&reserved(app), &sizes, most - wanted.len()) {
            Some(parts) => parts,
            // What is no longer asked for is dropped at the node's next heartbeat.
            None if sizes.is_empty() && tells_requests => continue,
            None => vec![(sizes.first().map_or(RequestKey::MASTER, |&(key, _)| key), reserved(app), 1)],
        };
        for (key, size, count) in parts {
            wanted.extend(std::iter::repeat_n(Reservation { app: handle, key, size }, count.min(most - wanted.len())));
        }
    }
    if wanted.is_empty() {
        return;
    }
    notes.push(format!("reservedMB shows {}; which nodes have them is inferred", counted(wanted.len(), "reservation")));

    let asked = apps.iter().flat_map(|&(_, app)| sizes_of(scheduler, app)).map(|(_, size)| size);
    let smallest = asked.reduce(|one, other| one.min(&other)).unwrap_or_default();
    let mut nodes: Vec<_> = scheduler.nodes().collect();
    nodes.sort_by_key(|node| (Reverse((smallest.fits_in(node.free()), node.free().memory())), node.name()));
    wanted.sort_by_key(|reservation| (reservation.size.memory(), reservation.size.vcores()));
    let (mut placed, mut passed_over): (Vec<(NodeId, Reservation)>, Vec<NodeId>) = Default::default();
    for node in nodes {
        let fits_later = |held: &Reservation| held.size.fits_in(node.capacity()) && !held.size.fits_in(node.free());
        // Nodes differ in size, so the largest reservation may be for none like this one.
        let fitting = wanted.partition_point(|held| held.size.memory() <= node.capacity().memory());
        match fitting.checked_sub(1).filter(|&largest| fits_later(&wanted[largest])) {
            Some(largest) => placed.push((node.id(), wanted.remove(largest))),
            None => passed_over.push(node.id()),
        }
    }
    // The rest are about to be met, on nodes where room has just come free.
    placed.extend(passed_over.into_iter().rev().zip(wanted));
    placed.into_iter().for_each(|(node, reservation)| scheduler.restore_reservation(node, reservation));
}

/// Each size that an application asks for, with the first request of that size.
fn sizes_of(scheduler: &FairScheduler, app: AppId) -> Vec<(RequestKey, Resources)> {
    let mut sizes: Vec<(RequestKey, Resources)> = Vec::new();
    for (key, size, _) in scheduler.app(app).iter().flat_map(|app| app.requests()) {
        if sizes.len() < MAX_SIZES && sizes.iter().all(|(_, known)| known != size) {
            sizes.push((key, size.clone()));
        }
    }
    sizes
}

/// So many containers of one or two sizes that their memory and vcores add up to the total.
fn split(
    total: &Resources,
    sizes: &[(RequestKey, Resources)],
    most: usize,
) -> Option<Vec<(RequestKey, Resources, usize)>> {
    let amounts = |size: &Resources| (i128::from(size.memory()), i128::from(size.vcores()));
    let (memory, vcores) = amounts(total);
    let one_size = sizes.iter().map(|size| {
        let count = memory.checked_div(amounts(&size.1).0)?;
        Some([(size, count), (size, 0)])
    });
    let pairs =
        sizes.iter().enumerate().flat_map(|(index, one)| sizes[index + 1..].iter().map(move |other| (one, other)));
    let two_sizes = pairs.map(|(one, other)| {
        // Two equations, for memory and for vcores, solved by Cramer's rule.
        let ((memory_1, vcores_1), (memory_2, vcores_2)) = (amounts(&one.1), amounts(&other.1));
        let determinant = memory_1 * vcores_2 - memory_2 * vcores_1;
        let first = (memory * vcores_2 - memory_2 * vcores).checked_div(determinant)?;
        let second = (memory_1 * vcores - memory * vcores_1).checked_div(determinant)?;
        Some([(one, first), (other, second)])
    });
    let adds_up = |parts: &[(&(RequestKey, Resources), i128); 2]| {
        let sum = |index| parts.iter().map(|&((_, size), count)| i128::from(size.get(index)) * count).sum::<i128>();
        parts.iter().all(|&(_, count)| (0..=most as i128).contains(&count))
            && (sum(Resources::MEMORY), sum(Resources::VCORES)) == (memory, vcores)
    };
    let parts = one_size.chain(two_sizes).flatten().find(adds_up)?;
    Some(parts.into_iter().map(|((key, size), count)| (*key, size.clone(), count as usize)).collect())
}
