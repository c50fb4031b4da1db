//! Works out when an application wanted each of its containers. A log has the grants, and not the asks.
//!
//! Containers count as wanted together until something shows that the next was not yet wanted: a request that fell to
//! zero, room that went unused, a new attempt, or a new size after a task had ended.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use ahash::{AHashMap, AHashSet};

use super::life::{Held, Life, PROMPT};
use super::room::Room;
use crate::model::{Millis, Resources};

/// A piece of work, which may have taken several containers.
#[derive(Clone, Debug)]
pub(super) struct Task<'a> {
    /// The last of them.
    pub(super) held: &'a Held,
    /// How long those before it were held.
    pub(super) lost_time: Millis,
}

/// Tasks that were asked for together.
#[derive(Debug)]
pub(super) struct Wave<'a> {
    /// The ask lies between these two.
    pub(super) not_before: Millis,
    pub(super) first_sign: Millis,
    pub(super) last_grant: Millis,
    pub(super) tasks: Vec<Task<'a>>,
}

impl Wave<'_> {
    /// When it was asked for, given that its master had no cause to before `cause`, and that an ask shows after `unseen`.
    pub(super) fn wanted(&self, cause: Millis, unseen: Millis) -> Millis {
        let earliest = self.not_before.max(cause);
        if self.first_sign <= earliest + PROMPT { self.first_sign.saturating_sub(unseen).max(cause) } else { earliest }
    }
}

/// `containers` are some of the life's tasks, in their order.
pub(super) fn waves<'a>(containers: &[&'a Held], life: &Life<'_>, queue: &str, room: &Room) -> Vec<Wave<'a>> {
    let satisfied = &life.application.satisfied;
    let mut waves: Vec<Wave<'a>> = Vec::new();
    // By size, when each was lost, and its wave and place.
    let mut lost = AHashMap::<(u16, &Resources), BinaryHeap<Reverse<(Millis, usize, usize)>>>::new();
    let (mut sizes, mut first_end, mut previous) = (AHashSet::new(), Millis::MAX, None::<&Held>);
    for &held in containers {
        let awaiting = lost.entry((held.attempt, &held.size)).or_default();
        let last_grant = previous.replace(held).filter(|last| last.attempt == held.attempt).map(|last| last.granted);
        let (wave, place) = match awaiting.peek() {
            Some(&Reverse((time, wave, place))) if time <= held.granted => {
                awaiting.pop();
                let task = &mut waves[wave].tasks[place];
                *task = Task { held, lost_time: task.lost_time + (task.held.ended - task.held.granted) };
                (wave, place)
            }
            _ => {
                let since = last_grant.or(life.application.registered(held.attempt)).unwrap_or(life.submitted);
                let zero = satisfied[..satisfied.partition_point(|&time| time < held.granted)].last();
                let zero = zero.copied().filter(|&time| time >= since);
                let is_new = last_grant.is_none()
                    || zero.is_some()
                    || (!sizes.contains(&held.size) && first_end <= held.first_sign);
                // Room is the weaker sign, so it parts waves only where the log has no word on requests.
                let unused = (is_new || satisfied.is_empty())
                    .then(|| room.last_before(queue, held, zero.unwrap_or(since)))
                    .flatten();
                if is_new || unused.is_some() {
                    let not_before = unused.or(zero).unwrap_or(since);
                    waves.push(Wave { not_before, first_sign: Millis::MAX, last_grant: 0, tasks: Vec::new() });
                    (sizes, first_end) = (AHashSet::new(), Millis::MAX);
                }
                let last = waves.len() - 1;
                let wave = &mut waves[last];
                wave.first_sign = wave.first_sign.min(held.first_sign).max(wave.not_before);
                wave.last_grant = held.granted;
                wave.tasks.push(Task { held, lost_time: 0 });
                sizes.insert(&held.size);
                (last, wave.tasks.len() - 1)
            }
        };
        if held.is_lost {
            awaiting.push(Reverse((held.ended, wave, place)));
        } else {
            first_end = first_end.min(held.ended);
        }
    }
    waves
}
