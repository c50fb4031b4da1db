//! Classes of applications that always wait for the same cause, and the time that each cause has cost a class.

use ahash::AHashMap;
use slotmap::SlotMap;

use super::sizes::{RoomTimes, SizeId, Sizes};
use super::times::Times;
use super::watches::{ClassId, Watches};
use crate::explain::limits::Limited;
use crate::explain::room::Room;
use crate::explain::waiter::{Verdict, Waiter};
use crate::model::Millis;
use crate::scheduler::cause::WaitCause;
use crate::scheduler::state::State;

#[derive(Clone, Debug)]
struct Class {
    waiter: Waiter,
    members: u32,
    watched: Vec<Limited>,
    /// Up to the start of `period`.
    times: Times,
    period: Period,
}

/// A time in which the limits have not changed their verdict on a class.
#[derive(Clone, Copy, Debug)]
struct Period {
    verdict: Verdict,
    start: Millis,
    /// Unless a limit is the cause: the size whose room decides it, and that size's times at the start.
    size: Option<(SizeId, RoomTimes)>,
}

impl Period {
    fn start(state: &State, waiter: &Waiter, verdict: Verdict, sizes: &mut Sizes) -> Self {
        let start = state.clock.now();
        let Verdict::ByRoom { request, .. } = verdict else { return Self { verdict, start, size: None } };
        let size = sizes.start_reading(state, &waiter.requests[request].size);
        Self { verdict, start, size: Some((size, sizes.times(size, start))) }
    }

    fn end(self, sizes: &mut Sizes) {
        if let Some((size, _)) = self.size {
            sizes.stop_reading(size);
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Classes {
    all: SlotMap<ClassId, Class>,
    by_waiter: AHashMap<Waiter, ClassId>,
    pub(super) sizes: Sizes,
    pub(super) watches: Watches,
}

impl Classes {
    pub(super) fn enter(&mut self, state: &State, waiter: Waiter) -> ClassId {
        let id = *self.by_waiter.entry(waiter).or_insert_with_key(|waiter| {
            let verdict = waiter.verdict(state, |size| self.sizes.counts(state, size));
            self.all.insert_with_key(|id| Class {
                waiter: waiter.clone(),
                members: 0,
                watched: self.watches.add(state, id, waiter),
                times: Times::default(),
                period: Period::start(state, waiter, verdict, &mut self.sizes),
            })
        });
        self.all[id].members += 1;
        id
    }

    pub(super) fn leave(&mut self, id: ClassId) {
        self.all[id].members -= 1;
        if self.all[id].members == 0
            && let Some(class) = self.all.remove(id)
        {
            self.by_waiter.remove(&class.waiter);
            self.watches.remove(id, &class.watched);
            class.period.end(&mut self.sizes);
        }
    }

    /// Takes a new verdict on each class for which the answer of a limit has changed.
    pub(super) fn follow_limits(&mut self, state: &State) {
        while let Some(id) = self.watches.take_changed() {
            let verdict = self.all[id].waiter.verdict(state, |size| self.sizes.counts(state, size));
            if verdict != self.all[id].period.verdict {
                let times = self.times(id, state.clock.now());
                let class = &mut self.all[id];
                class.period.end(&mut self.sizes);
                (class.times, class.period) = (times, Period::start(state, &class.waiter, verdict, &mut self.sizes));
            }
        }
    }

    #[inline]
    pub(super) fn waiter(&self, id: ClassId) -> &Waiter {
        &self.all[id].waiter
    }

    /// What its members wait for now.
    #[inline]
    pub(super) fn cause(&self, id: ClassId) -> WaitCause {
        let Class { waiter, period, .. } = &self.all[id];
        waiter.cause(period.verdict, period.size.map_or(Room::Open, |(size, _)| self.sizes.room(size)))
    }

    /// What each cause would have cost a member that had been there from the start.
    pub(super) fn times(&self, id: ClassId, now: Millis) -> Times {
        let Class { waiter, period, times, .. } = &self.all[id];
        let mut times = times.clone();
        match period.size {
            None => times.add(self.cause(id), now - period.start),
            Some((size, before)) => {
                for (room, time) in Room::ALL.into_iter().zip(self.sizes.times(size, now)) {
                    times.add(waiter.cause(period.verdict, room), time - before[room as usize]);
                }
            }
        }
        times
    }
}
