//! A master's books on the stage that it is running: which tasks wait, and under which request.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap, HashMap, VecDeque};

use crate::model::{Ask, Millis};
use crate::workload::Tasks;

/// Some tasks of one group. A group is one [`Tasks`] of the stage, known by its index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Batch {
    group: u32,
    count: u32,
}

#[derive(Clone, Copy, Debug)]
struct Group {
    request: usize,
    unfinished: u32,
    /// From the grant of a container to the heartbeat that reports its end.
    hold: Millis,
}

/// The tasks of one size and priority that were asked for and have no container yet.
#[derive(Clone, Debug, Default)]
struct Request {
    batches: VecDeque<Batch>,
    count: u32,
    names_hosts: bool,
}

/// Its size follows the number of groups, however many tasks they have.
#[derive(Clone, Debug, Default)]
pub(super) struct StageBooks {
    groups: Vec<Group>,
    requests: Vec<Request>,
    /// Tasks that are to be asked for, and when.
    postponed: BinaryHeap<Reverse<(Millis, Batch)>>,
    unfinished: u32,
    outstanding: u32,
}

impl StageBooks {
    pub(super) fn new(stage: &[Tasks], node_heartbeat: Millis) -> Self {
        let mut books = Self::default();
        let mut request_of = HashMap::new();
        for tasks in stage {
            let request = *request_of.entry((tasks.priority, &tasks.size)).or_insert(books.requests.len());
            books.requests.resize_with(request_of.len(), Request::default);
            books.requests[request].names_hosts |= tasks.host.is_some();
            let hold = tasks.duration.div_ceil(node_heartbeat).max(1).saturating_mul(node_heartbeat);
            books.groups.push(Group { request, unfinished: tasks.count, hold });
            books.unfinished += tasks.count;
        }
        books
    }

    pub(super) fn is_finished(&self) -> bool {
        self.unfinished == 0
    }

    /// How many containers the scheduler has yet to grant.
    pub(super) fn outstanding(&self) -> u32 {
        self.outstanding
    }

    pub(super) fn waits_for_hosts(&self) -> bool {
        self.requests.iter().any(|request| request.names_hosts && request.count > 0)
    }

    /// Has every unfinished task asked for after its delay. Returns those times, each once.
    pub(super) fn open(&mut self, stage: &[Tasks], now: Millis) -> Vec<Millis> {
        let mut times = Vec::new();
        for (number, (group, tasks)) in (0..).zip(self.groups.iter().zip(stage)) {
            if group.unfinished > 0 {
                self.postponed.push(Reverse((now + tasks.delay, Batch { group: number, count: group.unfinished })));
                times.push(now + tasks.delay);
            }
        }
        times.sort_unstable();
        times.dedup();
        times
    }

    /// Forgets all but which tasks have finished, as a new attempt does.
    pub(super) fn close(&mut self) {
        self.postponed.clear();
        self.outstanding = 0;
        for request in &mut self.requests {
            request.batches.clear();
            request.count = 0;
        }
    }

    /// Has one killed task asked for again.
    pub(super) fn retry(&mut self, group: u32, time: Millis) {
        self.postponed.push(Reverse((time, Batch { group, count: 1 })));
    }

    /// The asks that bring the scheduler up to date with the tasks whose time has come.
    pub(super) fn due_asks(&mut self, stage: &[Tasks], now: Millis) -> Vec<Ask> {
        let mut changed = BTreeMap::new();
        while let Some(&Reverse((_, batch))) = self.postponed.peek().filter(|Reverse((time, _))| *time <= now) {
            self.postponed.pop();
            let number = self.groups[batch.group as usize].request;
            self.requests[number].batches.push_back(batch);
            self.requests[number].count += batch.count;
            self.outstanding += batch.count;
            changed.insert(number, &stage[batch.group as usize]);
        }
        let mut asks = Vec::new();
        for (number, tasks) in changed {
            let request = &self.requests[number];
            let ask = Ask::new(tasks.size.clone()).priority(tasks.priority).allocation_id(number as i64);
            if request.names_hosts {
                // An ask replaces only the places that it names, so those of started tasks are cancelled first.
                asks.push(ask.clone().count(0));
                asks.push(with_hosts(ask.count(request.count), &request.batches, stage));
            } else {
                asks.push(ask.count(request.count));
            }
        }
        asks
    }

    /// Gives a container to the first task of its request. Returns the task's group and hold.
    #[inline]
    pub(super) fn start_task(&mut self, allocation_id: i64) -> Option<(u32, Millis)> {
        let request = self.requests.get_mut(usize::try_from(allocation_id).ok()?)?;
        let batch = request.batches.front_mut()?;
        let group = batch.group;
        request.count -= 1;
        self.outstanding -= 1;
        batch.count -= 1;
        if batch.count == 0 {
            request.batches.pop_front();
        }
        Some((group, self.groups[group as usize].hold))
    }

    #[inline]
    pub(super) fn finish_task(&mut self, group: u32) {
        self.groups[group as usize].unfinished -= 1;
        self.unfinished -= 1;
    }
}

fn with_hosts(ask: Ask, batches: &VecDeque<Batch>, stage: &[Tasks]) -> Ask {
    let (mut nodes, mut racks) = (BTreeMap::<&str, u32>::new(), BTreeMap::<&str, u32>::new());
    for batch in batches {
        if let Some(host) = &stage[batch.group as usize].host {
            *nodes.entry(&host.node).or_default() += batch.count;
            *racks.entry(&host.rack).or_default() += batch.count;
        }
    }
    let ask = nodes.into_iter().fold(ask, |ask, (node, count)| ask.node_count(node, count));
    racks.into_iter().fold(ask, |ask, (rack, count)| ask.rack_count(rack, count))
}
