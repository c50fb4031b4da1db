//! When a queue plainly had room. What was not granted then was not yet wanted.

use ahash::AHashMap;

use super::life::Held;
use crate::config::names;
use crate::model::Millis;

/// A request that fits is granted within this time: a heartbeat of its master, and a few of the nodes.
pub(super) const PROMPT: Millis = 3_000;
/// Free memory of less than one part in so many may lie in pieces, or on nodes that are reserved.
const PARTS: i64 = 3;

/// How each queue's memory changed in each second.
#[derive(Default)]
pub(super) struct Changes(AHashMap<String, AHashMap<u64, i64>>);

impl Changes {
    pub(super) fn add<'a>(&mut self, queue: &str, containers: impl Iterator<Item = &'a Held> + Clone) {
        for name in names::ancestors(queue).take(names::MAX_QUEUE_DEPTH) {
            let changes = self.0.entry(name.to_owned()).or_default();
            for held in containers.clone() {
                for (time, change) in [(held.granted, held.size.memory()), (held.ended, -held.size.memory())] {
                    let sum = changes.entry(time / 1_000).or_default();
                    *sum = sum.saturating_add(change);
                }
            }
        }
    }
}

/// The memory that a queue held from each second on.
struct Usage {
    steps: Vec<(u64, i64)>,
    /// The most that it is known to be able to hold.
    limit: i64,
}

impl Usage {
    fn most_between(&self, from: Millis, to: Millis) -> i64 {
        let place = |time: Millis| self.steps.partition_point(|&(second, _)| second <= time / 1_000);
        self.steps[place(from).saturating_sub(1)..place(to)].iter().map(|&(_, held)| held).max().unwrap_or(0)
    }
}

pub(super) struct Room(AHashMap<String, Usage>);

impl Room {
    pub(super) fn new(changes: Changes) -> Self {
        let usage = |changes: AHashMap<u64, i64>| {
            let mut steps: Vec<(u64, i64)> = changes.into_iter().collect();
            steps.sort_unstable();
            let mut held = 0_i64;
            for (_, change) in &mut steps {
                held = held.saturating_add(*change);
                *change = held;
            }
            Usage { limit: steps.iter().map(|&(_, held)| held).max().unwrap_or(0), steps }
        };
        Self(changes.0.into_iter().map(|(queue, changes)| (queue, usage(changes))).collect())
    }

    /// The most memory that the cluster's containers held at once.
    pub(super) fn peak(&self) -> i64 {
        self.0.get(names::ROOT).map_or(0, |usage| usage.limit)
    }

    pub(super) fn set_capacity(&mut self, memory: i64) {
        self.0.entry(names::ROOT.to_owned()).and_modify(|usage| usage.limit = usage.limit.max(memory));
    }

    /// The last time after `after` until which the container had room for a while, before the first sign of it.
    pub(super) fn last_before(&self, queue: &str, held: &Held, after: Millis) -> Option<Millis> {
        let memory = held.size.memory();
        let has_room = |until: Millis| {
            names::ancestors(queue).take(names::MAX_QUEUE_DEPTH).filter_map(|name| self.0.get_key_value(name)).all(
                |(name, usage)| {
                    let needed = if name == names::ROOT { (usage.limit / PARTS).max(2 * memory) } else { memory };
                    usage.limit.saturating_sub(usage.most_between(until.saturating_sub(PROMPT), until)) >= needed
                },
            )
        };
        // Steps grow with the wait, so that a long one costs little.
        let backs = std::iter::successors(Some(1_000), |back: &Millis| Some(back + (back / 8).max(1_000)));
        let times = backs.map_while(|back| held.first_sign.checked_sub(back).filter(|&time| time >= after + PROMPT));
        times.into_iter().find(|&time| has_room(time))
    }
}
