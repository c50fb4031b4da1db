//! When a queue plainly had room. What was not granted then was not yet wanted.

use ahash::AHashMap;

use super::life::{Held, PROMPT};
use crate::config::names;
use crate::model::{Millis, NodeSpec, Resources};

/// What is free of the cluster may lie in pieces, or on reserved nodes, if it is less than one part in so many.
const PARTS: i32 = 3;

/// Memory and vcores. A day has millions of them, so they are narrow.
type Amounts = [i32; 2];

fn amounts(size: &Resources) -> Amounts {
    [size.memory(), size.vcores()].map(|amount| amount.try_into().unwrap_or(i32::MAX))
}

fn each(one: Amounts, other: Amounts, combine: fn(i32, i32) -> i32) -> Amounts {
    [0, 1].map(|index| combine(one[index], other[index]))
}

fn second(time: Millis) -> u32 {
    (time / 1_000).try_into().unwrap_or(u32::MAX)
}

/// How what each queue held changed.
#[derive(Default)]
pub(super) struct Changes(AHashMap<String, Vec<(u32, Amounts)>>);

impl Changes {
    pub(super) fn add<'a>(&mut self, queue: &str, containers: impl Iterator<Item = &'a Held>) {
        let change = |held: &Held| {
            let size = amounts(&held.size);
            [(second(held.granted), size), (second(held.ended), size.map(i32::saturating_neg))]
        };
        let mut own: Vec<(u32, Amounts)> = containers.flat_map(change).collect();
        sum_by_second(&mut own);
        for name in names::ancestors(queue).take(names::MAX_QUEUE_DEPTH) {
            let changes = self.0.entry(name.to_owned()).or_default();
            if changes.len() + own.len() > changes.capacity() {
                sum_by_second(changes);
                changes.reserve(changes.len() / 2);
            }
            changes.extend(&own);
        }
    }
}

fn sum_by_second(changes: &mut Vec<(u32, Amounts)>) {
    changes.sort_unstable();
    changes.dedup_by(|(second, change), (kept, sum)| {
        if second == kept {
            *sum = each(*sum, *change, i32::saturating_add);
        }
        second == kept
    });
}

/// What a queue held from each second on.
struct Usage {
    steps: Vec<(u32, Amounts)>,
    /// The most that it is known to be able to hold.
    limit: Amounts,
}

impl Usage {
    fn new(mut steps: Vec<(u32, Amounts)>) -> Self {
        sum_by_second(&mut steps);
        steps.shrink_to_fit();
        let (mut held, mut limit) = ([0; 2], [0; 2]);
        for (_, change) in &mut steps {
            held = each(held, *change, i32::saturating_add);
            (*change, limit) = (held, each(limit, held, i32::max));
        }
        Self { steps, limit }
    }

    /// The least that was free between the two times.
    fn free(&self, from: Millis, to: Millis) -> Amounts {
        let place = |time: Millis| self.steps.partition_point(|&(since, _)| since <= second(time));
        let steps = self.steps[place(from).saturating_sub(1)..place(to)].iter();
        each(self.limit, steps.fold([0; 2], |most, &(_, held)| each(most, held, i32::max)), i32::saturating_sub)
    }
}

pub(super) struct Room(AHashMap<String, Usage>);

impl Room {
    pub(super) fn new(changes: Changes) -> Self {
        Self(changes.0.into_iter().map(|(queue, changes)| (queue, Usage::new(changes))).collect())
    }

    /// The most memory that the cluster's containers held at once.
    pub(super) fn peak(&self) -> i64 {
        self.0.get(names::ROOT).map_or(0, |usage| usage.limit[Resources::MEMORY].into())
    }

    pub(super) fn set_capacity(&mut self, nodes: &[NodeSpec]) {
        let capacity = nodes.iter().fold([0; 2], |sum, node| each(sum, amounts(&node.capacity), i32::saturating_add));
        self.0.entry(names::ROOT.to_owned()).and_modify(|usage| usage.limit = each(usage.limit, capacity, i32::max));
    }

    /// The last time after `after` until which the container had room for a while, before the first sign of it.
    /// A container with a custom resource may always have been waiting for that.
    pub(super) fn last_before(&self, queue: &str, held: &Held, after: Millis) -> Option<Millis> {
        let size = Some(amounts(&held.size)).filter(|_| held.size.width() == 2)?;
        let has_room = |until: Millis| {
            let mut queues =
                names::ancestors(queue).take(names::MAX_QUEUE_DEPTH).filter_map(|name| self.0.get_key_value(name));
            queues.all(|(name, usage)| {
                let of_cluster = |limit: i32, size: i32| (limit / PARTS).max(size.saturating_mul(2));
                let needed = if name == names::ROOT { each(usage.limit, size, of_cluster) } else { size };
                each(usage.free(until.saturating_sub(PROMPT), until), needed, i32::min) == needed
            })
        };
        // Steps grow with the wait, so that a long one costs little.
        let backs = std::iter::successors(Some(1_000), |back: &Millis| Some(back + (back / 8).max(1_000)));
        let times = backs.map_while(|back| held.first_sign.checked_sub(back).filter(|&time| time >= after + PROMPT));
        times.into_iter().find(|&time| has_room(time))
    }
}
