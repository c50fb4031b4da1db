//! What `/scheduler` adds: the limits and fair shares in force, and applications that `/apps` left out.

use std::collections::BTreeMap;

use crate::config::{Limit, names};
use crate::formats::mentions::Mentions;
use crate::formats::rest::{Amounts, Queue};
use crate::model::{Error, Resources};
use crate::scheduler::FairScheduler;
use crate::scheduler::calls::restore::Seen;

/// The most applications that stand in for unlisted ones, since a reply may claim any number.
const MAX_UNLISTED: usize = 100_000;

fn memory_and_vcores(amounts: &Amounts) -> Resources {
    Resources::new(amounts.memory_mb, amounts.vcores)
}

/// Takes the reply's `maxRunningApps` and `maxResources` where the allocations say otherwise.
pub(super) fn adopt_limits(
    scheduler: &mut FairScheduler,
    queues: &[Queue],
    notes: &mut Vec<String>,
) -> Result<(), Error> {
    for queue in queues.iter().filter(|queue| queue.active_apps.is_some()) {
        // One that the allocations forbid is noted if it has an application.
        let _ = scheduler.restore_leaf(&queue.name);
    }
    let mut allocations = scheduler.config().allocations().clone();
    let mut differing = Mentions::default();
    for queue in queues {
        let Ok(ours) = scheduler.queue(&queue.name) else { continue };
        let (name, is_parent) = (ours.name(), !ours.is_leaf());
        if ours.max_running_apps().filter(|&most| most < i32::MAX.unsigned_abs()) != queue.max_apps {
            let most = queue.max_apps.unwrap_or(i32::MAX.unsigned_abs());
            allocations.declare(name, is_parent).max_running_apps = Some(most);
            differing.add(&format!("maxRunningApps of {name}"));
        }
        let (cluster, maximum) = (memory_and_vcores(&queue.cluster), memory_and_vcores(&queue.maximum));
        if ours.max_resources().min(&cluster) != maximum.min(&cluster) {
            let amount = |index| match index {
                Resources::MEMORY | Resources::VCORES if maximum.get(index) < cluster.get(index) => maximum.get(index),
                Resources::MEMORY | Resources::VCORES => i64::MAX,
                custom => ours.max_resources().get(custom),
            };
            let amounts = (0..scheduler.config().settings().resource_count()).map(amount).collect();
            allocations.declare(name, is_parent).max_resources = Some(Limit::Amounts(amounts));
            differing.add(&format!("maxResources of {name}"));
        }
    }
    if let Some(note) =
        differing.note("the allocation file is not the one in force, so --scheduler's value is used for")
    {
        notes.push(note);
        scheduler.reload(0, allocations)?;
    }
    Ok(())
}

/// The reply gives no weights, but it gives the shares that they led to. A leaf that has just
/// become active has none until the next tick, and keeps ours.
pub(super) fn adopt_fair_shares(scheduler: &mut FairScheduler, queues: &[Queue]) {
    for queue in queues {
        let share = queue.fair_share.resources(scheduler.config().settings()).max(&Resources::ZERO);
        if !share.is_zero() {
            scheduler.restore_fair_share(&queue.name, share);
        }
    }
}

/// One for each active application that a leaf has beyond those `listed`. They share its other usage.
pub(super) fn unlisted_apps<'a>(queues: &'a [Queue], listed: &[Seen<'_>], notes: &mut Vec<String>) -> Vec<Seen<'a>> {
    let mut leaves: BTreeMap<String, (usize, Resources)> = BTreeMap::new();
    for app in listed {
        if let Some(usage) = &app.usage {
            let (count, held) = leaves.entry(names::qualified(app.queue)).or_default();
            *count += 1;
            *held += usage;
        }
    }
    let (mut unlisted, mut fuller, mut apart) = (Vec::new(), Mentions::default(), Mentions::default());
    for queue in queues {
        let Some(active) = queue.active_apps else { continue };
        let (count, held) = leaves.remove(&queue.name).unwrap_or_default();
        let (used, missing) = (memory_and_vcores(&queue.used), (active as usize).saturating_sub(count));
        let mut left = used.less(&held);
        if missing > 0 {
            fuller.add(&queue.name);
        } else if used != held {
            apart.add(&queue.name);
        }
        for sharers in (1..=missing.min(MAX_UNLISTED - unlisted.len()) as i64).rev() {
            let usage = left.map(|amount| amount / sharers);
            left -= &usage;
            unlisted.push(Seen {
                name: "an unlisted application",
                user: "unknown",
                queue: &queue.name,
                // Far from the numbers of the listed ones.
                number: Some(u32::MAX - unlisted.len() as u32),
                start_time: 0,
                master: Some(Resources::ZERO),
                usage: Some(usage),
                requests: Vec::new(),
            });
        }
    }
    notes.extend(fuller.note("--scheduler has applications that --apps does not list, and they are counted, in"));
    notes.extend(apart.note("save the replies at once: --scheduler and --apps differ on the usage of"));
    unlisted
}
