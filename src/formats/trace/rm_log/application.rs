//! What a log says of one application. The lines may come in any order, and more than once.

use std::num::NonZeroU64;

use smallvec::SmallVec;

use super::ids::ContainerId;
use super::lines::{End, Owner, QueueSource, Step};
use super::sizes::SizeId;
use crate::formats::rest::App;
use crate::model::Millis;

/// The earliest time at which something was logged, in the room of one number.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Earliest(Option<NonZeroU64>);

impl Earliest {
    pub(super) fn get(self) -> Option<Millis> {
        self.0.map(NonZeroU64::get)
    }

    pub(super) fn note(&mut self, time: impl Into<Option<Millis>>) {
        self.0 = [self.get(), time.into()].into_iter().flatten().min().and_then(NonZeroU64::new);
    }
}

/// A day's log has millions of these.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Container {
    pub(super) id: ContainerId,
    pub(super) reserved: Earliest,
    pub(super) granted: Earliest,
    pub(super) running: Earliest,
    pub(super) ended: Earliest,
    pub(super) size: Option<SizeId>,
    pub(super) end: End,
    pub(super) is_master: bool,
    pub(super) is_opportunistic: bool,
}

impl Container {
    fn of(id: ContainerId, step: Step, time: Millis, size: Option<SizeId>) -> Self {
        let mut container = Self { id, size, ..Self::default() };
        match step {
            Step::Reserved => container.reserved.note(time),
            Step::Granted => container.granted.note(time),
            Step::IsMaster => {
                container.granted.note(time);
                container.is_master = true;
            }
            Step::IsOpportunistic => container.is_opportunistic = true,
            Step::Running => container.running.note(time),
            Step::Ended(end) => {
                container.ended.note(time);
                container.end = end;
            }
        }
        container
    }

    fn merge(&mut self, other: &Self) {
        self.reserved.note(other.reserved.get());
        self.granted.note(other.granted.get());
        self.running.note(other.running.get());
        self.ended.note(other.ended.get());
        self.size = self.size.or(other.size);
        self.end = self.end.max(other.end);
        self.is_master |= other.is_master;
        self.is_opportunistic |= other.is_opportunistic;
    }

    /// A reservation has an id too, and may be given up.
    fn was_granted(&self) -> bool {
        self.granted.get().or(self.running.get()).is_some()
            || (self.ended.get().is_some() && self.reserved.get().is_none())
    }
}

/// What only its `ApplicationSummary` has. Its own times count from 1970 in UTC.
#[derive(Clone, Debug)]
pub(super) struct Summary {
    pub(super) name: Box<str>,
    pub(super) application_type: Box<str>,
    /// When its line was written, on the cluster's clock.
    pub(super) logged: Option<Millis>,
    pub(super) started: Millis,
    pub(super) finished: Option<Millis>,
    /// Its memory-seconds and vcore-seconds.
    pub(super) totals: Option<(i64, i64)>,
    pub(super) preempted: Option<u64>,
    /// All of it, for as long as no container is known.
    pub(super) whole: Option<Box<App>>,
}

/// Times are on the cluster's clock.
#[derive(Clone, Debug, Default)]
pub(super) struct Application {
    pub(super) user: Box<str>,
    pub(super) queue: Option<(QueueSource, Box<str>)>,
    pub(super) submitted: Earliest,
    pub(super) accepted: Earliest,
    pub(super) finished: Earliest,
    pub(super) last_seen: Millis,
    pub(super) summary: Option<Summary>,
    /// When the master of each attempt registered.
    pub(super) registrations: SmallVec<[(u16, Earliest); 1]>,
    /// When a request of it fell to zero. Of those between two grants, the last is kept.
    pub(super) satisfied: SmallVec<[Millis; 2]>,
    has_new_grant: bool,
    /// In the order of their ids up to `sorted`. One container may have several entries after that.
    pub(super) containers: Vec<Container>,
    sorted: usize,
}

impl Application {
    /// When it was submitted, if the log has that.
    pub(super) fn submission(&self) -> Option<Millis> {
        let is_recovered = self.containers.first().is_some_and(|first| first.granted.get() < self.accepted.get());
        self.submitted.get().or(self.accepted.get().filter(|_| !is_recovered))
    }

    pub(super) fn set_owner(&mut self, Owner { user, queue }: Owner<'_>) {
        if self.user.is_empty() {
            self.user = user.into();
        }
        // Of two from one source, the shorter was cut.
        let known = self.queue.as_ref().map(|(source, queue)| (*source, queue.len()));
        if let Some((source, queue)) =
            queue.filter(|&(source, queue)| !queue.is_empty() && Some((source, queue.len())) > known)
        {
            self.queue = Some((source, queue.into()));
        }
    }

    pub(super) fn set_summary(&mut self, app: Box<App>, logged: Option<Millis>) {
        self.set_owner(Owner { user: &app.user, queue: Some((QueueSource::Summary, &app.queue)) });
        // It is logged again at each restart, with less in it.
        self.summary.get_or_insert_with(|| Summary {
            name: app.name.as_str().into(),
            application_type: app.application_type.as_str().into(),
            logged,
            started: app.started,
            finished: app.finished,
            totals: app.memory_seconds.zip(app.vcore_seconds),
            preempted: app
                .preempted_masters
                .zip(app.preempted_tasks)
                .map(|(masters, tasks)| masters.saturating_add(tasks).unsigned_abs()),
            whole: self.containers.is_empty().then_some(app),
        });
    }

    pub(super) fn register(&mut self, attempt: u16, time: Millis) {
        let place = self.registrations.binary_search_by_key(&attempt, |&(known, _)| known).unwrap_or_else(|place| {
            self.registrations.insert(place, (attempt, Earliest::default()));
            place
        });
        self.registrations[place].1.note(time);
    }

    pub(super) fn registered(&self, attempt: u16) -> Option<Millis> {
        let place = self.registrations.binary_search_by_key(&attempt, |&(known, _)| known).ok()?;
        self.registrations[place].1.get()
    }

    pub(super) fn satisfy(&mut self, time: Millis) {
        match self.satisfied.last_mut() {
            Some(last) if !std::mem::take(&mut self.has_new_grant) && *last <= time => *last = time,
            _ => self.satisfied.push(time),
        }
    }

    pub(super) fn add(&mut self, id: ContainerId, step: Step, time: Millis, size: Option<SizeId>) {
        let news = Container::of(id, step, time, size);
        self.has_new_grant |= step == Step::Granted;
        self.summary.iter_mut().for_each(|summary| summary.whole = None);
        match self.containers[..self.sorted].binary_search_by_key(&id, |container| container.id) {
            Ok(place) => self.containers[place].merge(&news),
            Err(place) => {
                self.sorted += usize::from(place == self.containers.len());
                self.containers.push(news);
                // To insert each in its place would take quadratic time for rotated files given newest first.
                if self.containers.len() > self.sorted + self.sorted / 4 + 8 {
                    self.sort();
                }
            }
        }
    }

    fn sort(&mut self) {
        self.containers.sort_by_key(|container| container.id);
        self.containers.dedup_by(|later, kept| {
            let is_same = later.id == kept.id;
            if is_same {
                kept.merge(later);
            }
            is_same
        });
        self.sorted = self.containers.len();
    }

    /// Leaves one entry for each container that was granted.
    pub(super) fn tidy(&mut self) {
        self.sort();
        self.containers.retain(Container::was_granted);
        self.containers.shrink_to_fit();
        self.sorted = self.containers.len();
        self.satisfied.sort_unstable();
    }
}
