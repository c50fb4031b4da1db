//! Random configurations, over the settings that `tune` searches.

use fastrand::Rng;
use yarn_fair::config::{Allocations, Assignment, Limit, LocalityDelay, PolicyName, Preemption, Settings};
use yarn_fair::{Config, Resources};

/// The baseline with so many edits, each of any setting of any of the queues. There is none if that is not valid.
pub fn edited(baseline: &Config, cluster: &Resources, edits: usize, random: &mut Rng) -> Option<Config> {
    let (mut settings, mut allocations) = (baseline.settings().clone(), baseline.allocations().clone());
    for _ in 0..edits {
        match random.u8(..10) {
            0 => edit_site(&mut settings, random),
            1 => edit_defaults(&mut allocations, random),
            _ => edit_queue(&mut allocations, cluster, random),
        }
    }
    Config::new(settings, allocations).ok()
}

/// Every ratio is as likely as any other.
fn between(least: f64, most: f64, random: &mut Rng) -> f64 {
    least * (most / least).powf(random.f64())
}

fn timeout(random: &mut Rng) -> Option<u64> {
    Some(between(5.0, 600.0, random) as u64 * 1_000)
}

fn edit_queue(allocations: &mut Allocations, cluster: &Resources, random: &mut Rng) {
    let index = random.usize(..allocations.queues.len());
    let Some(queue) = allocations.queues.values_mut().nth(index) else { return };
    match random.u8(..if queue.is_parent { 9 } else { 10 }) {
        0 => queue.weight = between(0.1, 20.0, random) as f32,
        1 => {
            let part = between(0.02, 0.5, random);
            queue.min_resources = cluster.iter().map(|amount| (amount as f64 * part) as i64).collect();
        }
        2 => queue.max_resources = Some(Limit::percent(between(10.0, 100.0, random))),
        3 => queue.max_running_apps = Some(between(1.0, 100.0, random) as u32),
        4 => queue.fair_share_preemption_timeout = timeout(random),
        5 => queue.min_share_preemption_timeout = timeout(random),
        6 => queue.fair_share_preemption_threshold = Some(0.5 + random.f32() / 2.0),
        7 => queue.allow_preemption_from = !queue.allow_preemption_from,
        8 if queue.is_parent => queue.max_child_resources = Some(Limit::percent(between(10.0, 100.0, random))),
        8 if queue.policy == Some(PolicyName::Fifo) => queue.policy = Some(PolicyName::Fair),
        _ => queue.max_am_share = Some(between(0.05, 1.0, random) as f32),
    }
}

fn edit_defaults(allocations: &mut Allocations, random: &mut Rng) {
    match random.u8(..5) {
        0 => allocations.default_max_running_apps = Some(between(10.0, 200.0, random) as u32),
        1 => allocations.default_user_max_apps = Some(between(1.0, 100.0, random) as u32),
        2 => allocations.default_max_am_share = between(0.05, 1.0, random) as f32,
        3 => allocations.default_max_resources = Limit::percent(between(50.0, 100.0, random)),
        _ => allocations.default_fair_share_preemption_timeout = timeout(random),
    }
}

fn edit_site(settings: &mut Settings, random: &mut Rng) {
    match random.u8(..8) {
        0 => settings.preemption = settings.preemption.is_none().then(Preemption::default),
        1 => settings.preemption.get_or_insert_default().utilization_threshold = random.f32(),
        2 => settings.preemption.get_or_insert_default().wait_before_kill = between(5e3, 6e4, random) as u64,
        3 => settings.assignment = [Assignment::Single, Assignment::Dynamic, Assignment::AtMost(16)][random.usize(..3)],
        4 => settings.size_based_weight = !settings.size_based_weight,
        5 => settings.locality_delay = Some(LocalityDelay::new(random.f32(), random.f32())),
        6 => settings.reservable_nodes = random.f32() / 2.0,
        _ => settings.update_interval = between(100.0, 1_000.0, random) as u64,
    }
}
