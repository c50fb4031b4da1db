//! Samples of the cluster and its queues, bounded in number however long the run.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use slotmap::SecondaryMap;

use crate::model::{Millis, QueueId, Resources};
use crate::scheduler::FairScheduler;

/// On reaching this many samples, every other one is dropped and the step doubles.
const MOST_SAMPLES: u64 = 1_000;
const FIRST_STEP: Millis = 125;

/// A value that was read at every multiple of [`Timeline::step`]. Only its changes are stored.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Series<T> {
    changes: Vec<(Millis, T)>,
}

impl<T: PartialEq> Series<T> {
    /// Each sample that differs from the one before it, with its time.
    pub fn changes(&self) -> &[(Millis, T)] {
        &self.changes
    }

    /// The latest sample at or before `time`.
    pub fn at(&self, time: Millis) -> Option<&T> {
        self.changes[..self.changes.partition_point(|&(since, _)| since <= time)].last().map(|(_, value)| value)
    }

    fn record(&mut self, time: Millis, value: T) {
        if self.changes.last().is_none_or(|(_, last)| *last != value) {
            self.changes.push((time, value));
        }
    }

    /// Leaves what sampling at multiples of `step` would have seen.
    fn thin(&mut self, step: Millis) {
        for (time, value) in std::mem::take(&mut self.changes) {
            let time = time.next_multiple_of(step);
            self.changes.pop_if(|(earlier, _)| *earlier == time);
            self.record(time, value);
        }
    }

    fn cut_after(&mut self, end: Millis) {
        self.changes.retain(|&(time, _)| time <= end);
    }
}

/// The whole cluster at one moment.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ClusterSample {
    /// What the live nodes offer.
    pub capacity: Resources,
    /// What containers hold.
    pub usage: Resources,
}

/// One queue at one moment. All is zero while the queue does not exist.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct QueueSample {
    /// What its containers hold.
    pub usage: Resources,
    /// Its instantaneous fair share at the last tick.
    pub fair_share: Resources,
    /// Its usage and asks at the last tick, up to its maximum.
    pub demand: Resources,
}

/// The run over time: 500 to 1,000 samples, or fewer if it lasted under a minute.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Timeline {
    /// The time between samples. The first is at 0.
    pub step: Millis,
    /// The cluster.
    pub cluster: Series<ClusterSample>,
    /// Each queue that a sample saw, by full name.
    pub queues: BTreeMap<String, Series<QueueSample>>,
}

#[derive(Clone, Debug)]
pub(super) struct Sampler {
    step: Millis,
    cluster: Series<ClusterSample>,
    /// Each series, and when its queue was last seen.
    queues: Vec<(Series<QueueSample>, Millis)>,
    /// A queue that is removed and made again has a new handle, and goes on with its series.
    index_by_name: BTreeMap<String, usize>,
    index_by_handle: SecondaryMap<QueueId, usize>,
}

impl Sampler {
    pub(super) fn new() -> Self {
        Self {
            step: FIRST_STEP,
            cluster: Series::default(),
            queues: Vec::new(),
            index_by_name: BTreeMap::new(),
            index_by_handle: SecondaryMap::new(),
        }
    }

    /// Takes a sample, and returns the time of the next.
    pub(super) fn sample(&mut self, scheduler: &FairScheduler, now: Millis) -> Millis {
        let (capacity, usage) = (scheduler.capacity().clone(), scheduler.usage().clone());
        self.cluster.record(now, ClusterSample { capacity, usage });
        for queue in scheduler.queues() {
            let index = self.index_of(queue.id(), queue.name());
            let (series, seen) = &mut self.queues[index];
            let (usage, fair_share, demand) =
                (queue.usage().clone(), queue.fair_share().clone(), queue.demand().clone());
            series.record(now, QueueSample { usage, fair_share, demand });
            *seen = now;
        }
        for (series, _) in self.queues.iter_mut().filter(|(_, seen)| *seen != now) {
            series.record(now, QueueSample::default());
        }
        if now / self.step >= MOST_SAMPLES {
            self.step *= 2;
            self.cluster.thin(self.step);
            self.queues.iter_mut().for_each(|(series, _)| series.thin(self.step));
        }
        now + self.step
    }

    pub(super) fn timeline_until(&self, end: Millis) -> Timeline {
        let named = self.index_by_name.iter().map(|(name, &index)| (name.clone(), self.queues[index].0.clone()));
        let mut timeline = Timeline { step: self.step, cluster: self.cluster.clone(), queues: named.collect() };
        timeline.cluster.cut_after(end);
        timeline.queues.values_mut().for_each(|series| series.cut_after(end));
        timeline
    }

    fn index_of(&mut self, queue: QueueId, name: &str) -> usize {
        if let Some(&index) = self.index_by_handle.get(queue) {
            return index;
        }
        let index = *self.index_by_name.entry(name.to_owned()).or_insert(self.queues.len());
        self.queues.resize_with(self.index_by_name.len(), Default::default);
        self.index_by_handle.insert(queue, index);
        index
    }
}
