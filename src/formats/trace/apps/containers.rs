//! Infers an application's containers from the differences between its polls.
//!
//! A request that shrinks was granted. If fewer containers are held than that makes, the oldest have ended, and if
//! more, some were asked for and granted unseen. Times are in ms since the submission, and work is in MB·ms.

use std::collections::VecDeque;

use super::series::Poll;
use crate::config::Settings;
use crate::model::Resources;
use crate::workload::totals::LegalSizes;

/// `memorySeconds` may be 3 s old, so it tells when something happened only between polls this far apart.
const LEAST_GAP_TO_FIT: f64 = 15_000.0;
/// Further sizes and priorities count as the nearest of these.
const MAX_KINDS: usize = 16;

/// Containers of one kind that were asked for, granted and ended between the same polls.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Batch {
    pub(super) kind: usize,
    /// Asks of one kind share this for as long as some of them are waiting.
    pub(super) backlog: u32,
    pub(super) count: u64,
    /// The poll before which it was asked for, and that before which it ended.
    pub(super) asked_by: usize,
    pub(super) ended_by: usize,
    pub(super) asked: f64,
    pub(super) start: f64,
    pub(super) end: f64,
    /// The time from its start to its end, or the mean of those that cannot be told from it.
    pub(super) duration: f64,
}

/// The containers of one size and priority. Each list has the oldest first.
#[derive(Debug, Default)]
pub(super) struct Kind {
    pub(super) size: Resources,
    /// `None` if no poll caught a request.
    pub(super) priority: Option<i32>,
    backlog: u32,
    waiting: Line,
    running: Line,
    /// What was killed, or withdrawn with its attempt. To ask for it again is no new work.
    lost: Line,
}

/// The books on one application, poll by poll.
pub(super) struct Containers<'a> {
    sizes: &'a LegalSizes,
    settings: &'a Settings,
    master: Option<&'a Resources>,
    polls: usize,
    pub(super) kinds: Vec<Kind>,
    pub(super) ended: Vec<Batch>,
    /// What the master and the killed containers used.
    pub(super) master_work: f64,
    pub(super) wasted_work: f64,
}

/// What happened between two polls, each with its kind.
#[derive(Default)]
struct Changes {
    asked: Vec<(usize, u64)>,
    started: Vec<(usize, u64)>,
    ended: Vec<(usize, u64)>,
}

impl<'a> Containers<'a> {
    pub(super) fn new(master: Option<&'a Resources>, sizes: &'a LegalSizes, settings: &'a Settings) -> Self {
        let (kinds, ended) = (Vec::new(), Vec::new());
        Self { sizes, settings, master, polls: 0, kinds, ended, master_work: 0.0, wasted_work: 0.0 }
    }

    /// Books what must have happened from one poll to the next.
    pub(super) fn advance(&mut self, before: &Poll, after: &Poll) {
        self.polls += 1;
        let (from, gap) = (before.time as f64, after.time.saturating_sub(before.time) as f64);
        let masters = f64::from(before.containers.min(1) + after.containers.min(1)) / 2.0;
        let master_work = self.master.map_or(0.0, |master| master.memory() as f64) * masters * gap;
        self.master_work += master_work;
        let killed_mb = self.lose(before, after, from + gap / 2.0);
        let changes = self.changes(after);

        // Those that end are held for this part of the gap, and so are those that start.
        let memory = |list: &[(usize, u64)]| list.iter().map(|&(kind, count)| self.memory(kind, count)).sum::<f64>();
        let (started, ended) = (memory(&changes.started), memory(&changes.ended));
        let mut part = 0.5;
        if gap >= LEAST_GAP_TO_FIT && started + ended > 0.0 {
            let held: f64 = (0..self.kinds.len()).map(|kind| self.memory(kind, self.kinds[kind].running.len)).sum();
            let work = (after.memory_seconds - before.memory_seconds) as f64 * 1e3 - master_work;
            part = ((work / gap - killed_mb / 2.0 - held + ended) / (started + ended)).clamp(0.0, 1.0);
        }
        self.apply(&changes, from + (1.0 - part) * gap, from + part * gap);
    }

    /// Ends what still runs, at the last poll of an application that had not finished.
    pub(super) fn stop(&mut self, time: f64) {
        self.polls += 1;
        let ended = self.kinds.iter().map(|kind| kind.running.len).enumerate().collect();
        self.apply(&Changes { ended, ..Changes::default() }, time, time);
    }

    /// Forgets the requests, as for an application that was killed before they were granted.
    pub(super) fn withdraw(&mut self) {
        self.kinds.iter_mut().for_each(|kind| kind.waiting = Line::default());
    }

    pub(super) fn memory(&self, kind: usize, count: u64) -> f64 {
        self.kinds[kind].size.memory() as f64 * count as f64
    }

    /// Takes out what preemption or a failed attempt killed at `time`, and returns its memory.
    fn lose(&mut self, before: &Poll, after: &Poll, time: f64) -> f64 {
        let has_failed =
            after.preempted_masters > before.preempted_masters || before.is_registered && !after.is_registered;
        let mut left =
            if has_failed { u64::MAX } else { after.preempted_tasks.saturating_sub(before.preempted_tasks).into() };
        let mut kinds: Vec<&mut Kind> = self.kinds.iter_mut().collect();
        kinds.sort_by_key(|kind| std::cmp::Reverse(kind.running.len));
        let mut killed_mb = 0.0;
        for kind in kinds {
            while let Some(batch) = kind.running.take_newest(left) {
                let memory = kind.size.memory() as f64 * batch.count as f64;
                self.wasted_work += memory * (time - batch.start).max(0.0);
                (killed_mb, left) = (killed_mb + memory, left - batch.count);
                kind.lost.push(batch);
            }
            while has_failed && let Some(batch) = kind.waiting.take_oldest(u64::MAX) {
                kind.lost.push(batch);
            }
        }
        killed_mb
    }

    /// The fewest asks, starts and ends that lead to this poll.
    fn changes(&mut self, poll: &Poll) -> Changes {
        let mut wanted = [0_u64; MAX_KINDS];
        for request in poll.wanted.iter().filter(|_| poll.is_registered) {
            let size = request.size.resources(self.settings).map(|amount| amount.max(0));
            wanted[self.kind_of(size, Some(request.priority))] += u64::from(request.count);
        }
        let (mut changes, mut running) = (Changes::default(), [0_u64; MAX_KINDS]);
        for (index, kind) in self.kinds.iter().enumerate() {
            changes.asked.push((index, wanted[index].saturating_sub(kind.waiting.len)));
            changes.started.push((index, kind.waiting.len.saturating_sub(wanted[index])));
            running[index] = kind.running.len + kind.waiting.len.saturating_sub(wanted[index]);
        }

        let master = self.master.filter(|_| poll.containers > 0);
        let held = if poll.is_registered { u64::from(poll.containers) - u64::from(master.is_some()) } else { 0 };
        let amounts = [Resources::MEMORY, Resources::VCORES].map(|index| {
            let of_master = master.map_or(0, |master| master.get(index));
            ([poll.memory_mb, poll.vcores][index] - of_master) as f64
        });
        // How much more of a resource the poll shows than the books.
        let surplus = |kinds: &[Kind], running: &[u64], index: usize| {
            let booked = kinds.iter().zip(running).map(|(kind, &count)| kind.size.get(index) as f64 * count as f64);
            amounts[index] - booked.sum::<f64>()
        };
        while let Some(excess) = running.iter().sum::<u64>().checked_sub(held).filter(|&excess| excess > 0) {
            // Of two sizes, the one nearer to the mean makes up half or more.
            let mean = -surplus(&self.kinds, &running, Resources::MEMORY) / excess as f64;
            let Some(kind) = self.nearest(mean, |kind| running[kind] > 0) else { break };
            let count = excess.div_ceil(2).min(running[kind]);
            running[kind] -= count;
            changes.ended.push((kind, count));
        }
        let booked: u64 = running.iter().sum();
        let [memory, vcores] = [0, 1].map(|index| surplus(&self.kinds, &running, index));
        if booked < held {
            let count = held - booked;
            let kind = self.kind_of(self.sizes.nearest(memory / count as f64, vcores / count as f64), None);
            changes.start_unseen(kind, count);
        } else if held > 0 && memory != 0.0 {
            self.exchange(&running, memory, amounts.map(|amount| amount / held as f64), &mut changes);
        }
        changes
    }

    /// The number of containers is right and the memory is not: some have given way to ones of another size.
    fn exchange(&mut self, running: &[u64], surplus: f64, [memory, vcores]: [f64; 2], changes: &mut Changes) {
        let kinds = 0..self.kinds.len();
        let known = kinds.clone().flat_map(|old| kinds.clone().map(move |new| (old, new))).find_map(|(old, new)| {
            let count = surplus / (self.memory(new, 1) - self.memory(old, 1));
            (count.fract() == 0.0 && count > 0.0 && count <= running[old] as f64).then_some((old, new, count as u64))
        });
        let size = self.sizes.nearest(memory, vcores);
        if let Some((old, new, count)) = known {
            changes.ended.push((old, count));
            changes.start_unseen(new, count);
        } else if size.memory() as f64 == memory {
            let new = self.kind_of(size, None);
            for old in kinds.filter(|&old| old != new) {
                changes.ended.push((old, running[old]));
                changes.start_unseen(new, running[old]);
            }
        }
    }

    fn apply(&mut self, changes: &Changes, start: f64, end: f64) {
        for &(index, mut count) in &changes.asked {
            let kind = &mut self.kinds[index];
            kind.backlog += u32::from(count > 0 && kind.waiting.len == 0 && kind.lost.len == 0);
            while let Some(batch) = kind.lost.take_oldest(count) {
                count -= batch.count;
                kind.waiting.push(batch);
            }
            let (backlog, asked_by) = (kind.backlog, self.polls);
            kind.waiting.push(Batch { kind: index, backlog, count, asked_by, asked: start, ..Batch::default() });
        }
        for &(index, mut count) in &changes.started {
            let kind = &mut self.kinds[index];
            while let Some(batch) = kind.waiting.take_oldest(count) {
                count -= batch.count;
                kind.running.push(Batch { start, ..batch });
            }
        }
        for (index, kind) in self.kinds.iter_mut().enumerate() {
            let mut count: u64 = changes.ended.iter().filter(|ended| ended.0 == index).map(|ended| ended.1).sum();
            let first = self.ended.len();
            while let Some(batch) = kind.running.take_oldest(count) {
                count -= batch.count;
                self.ended.push(Batch { ended_by: self.polls, end, duration: end - batch.start, ..batch });
            }
            // Those that came and went between two polls took turns with the older ones.
            if self.ended[first..].last().is_some_and(|batch| batch.start == start) {
                share_work(&mut self.ended[first..]);
            }
        }
    }

    fn kind_of(&mut self, size: Resources, priority: Option<i32>) -> usize {
        let is_like = |kind: &Kind| match kind.priority.zip(priority) {
            Some((own, other)) => own == other && kind.size == size,
            None => (kind.size.memory(), kind.size.vcores()) == (size.memory(), size.vcores()),
        };
        if let Some(index) = self.kinds.iter().rposition(is_like) {
            self.kinds[index].priority = self.kinds[index].priority.or(priority);
            return index;
        }
        if self.kinds.len() == MAX_KINDS {
            return self.nearest(size.memory() as f64, |_| true).unwrap_or(0);
        }
        self.kinds.push(Kind { size, priority, ..Kind::default() });
        self.kinds.len() - 1
    }

    fn nearest(&self, memory: f64, is_open: impl Fn(usize) -> bool) -> Option<usize> {
        let distance = |&kind: &usize| (self.memory(kind, 1) - memory).abs();
        (0..self.kinds.len())
            .filter(|&kind| is_open(kind))
            .min_by(|left, right| distance(left).total_cmp(&distance(right)))
    }
}

impl Changes {
    fn start_unseen(&mut self, kind: usize, count: u64) {
        self.asked.push((kind, count));
        self.started.push((kind, count));
    }
}

/// Gives all these containers their mean duration.
pub(super) fn share_work(batches: &mut [Batch]) {
    let count: f64 = batches.iter().map(|batch| batch.count as f64).sum();
    let mean = batches.iter().map(|batch| batch.duration * batch.count as f64).sum::<f64>() / count;
    batches.iter_mut().for_each(|batch| batch.duration = mean.max(0.0));
}

/// Batches in order, from either end of which some containers can be taken.
#[derive(Debug, Default)]
struct Line {
    batches: VecDeque<Batch>,
    len: u64,
}

impl Line {
    fn push(&mut self, batch: Batch) {
        self.len += batch.count;
        self.batches.extend((batch.count > 0).then_some(batch));
    }

    fn take_oldest(&mut self, most: u64) -> Option<Batch> {
        self.take(0, most)
    }

    fn take_newest(&mut self, most: u64) -> Option<Batch> {
        self.take(self.batches.len().checked_sub(1)?, most)
    }

    fn take(&mut self, index: usize, most: u64) -> Option<Batch> {
        let batch = self.batches.get_mut(index).filter(|_| most > 0)?;
        let taken = Batch { count: batch.count.min(most), ..*batch };
        batch.count -= taken.count;
        if batch.count == 0 {
            self.batches.remove(index);
        }
        self.len -= taken.count;
        Some(taken)
    }
}
