//! A master's books on a stage whose tasks each need a container: which wait, and under which request.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap, HashMap, VecDeque};

use super::Turn;
use crate::model::{Ask, Container, Millis};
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
    duration: Millis,
    work: u128,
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
    /// What the numbers of its tasks and requests count from.
    base: u64,
    /// Whether this attempt has taken up the stage.
    is_open: bool,
    /// The latest turn planned for killed tasks, so that many kills at one time share it.
    retry_turn: Millis,
}

/// The number that [`StageBooks::new`] was given, from that of a task or an allocation id.
pub(super) fn stage_of(number: u64) -> usize {
    (number >> 32) as usize
}

impl StageBooks {
    /// Stages that run at the same time need different numbers.
    pub(super) fn new(stage: &[Tasks], number: usize) -> Self {
        let mut books = Self { base: (number as u64) << 32, ..Self::default() };
        let mut request_of = HashMap::new();
        for tasks in stage {
            let request = *request_of.entry((tasks.priority, &tasks.size)).or_insert(books.requests.len());
            books.requests.resize_with(request_of.len(), Request::default);
            books.requests[request].names_hosts |= tasks.host.is_some();
            books.groups.push(Group {
                request,
                unfinished: tasks.count,
                duration: tasks.duration,
                work: tasks.work_of_one(),
            });
            books.unfinished += tasks.count;
        }
        books
    }

    pub(super) fn unfinished(&self) -> u32 {
        self.unfinished
    }

    pub(super) fn is_finished(&self) -> bool {
        self.unfinished == 0
    }

    /// When the next task is to be asked for.
    pub(super) fn next_due(&self) -> Option<Millis> {
        self.postponed.peek().map(|&Reverse((time, _))| time)
    }

    /// Has every unfinished task asked for at `origin` plus its delay, unless this attempt has done so.
    pub(super) fn open(&mut self, stage: &[Tasks], origin: Millis, turn: &mut Turn<'_>) {
        if std::mem::replace(&mut self.is_open, true) {
            return;
        }
        let (now, mut times) = (turn.now(), Vec::new());
        for (number, (group, tasks)) in (0..).zip(self.groups.iter().zip(stage)) {
            if group.unfinished > 0 {
                let due = now.max(origin + tasks.delay);
                self.postponed.push(Reverse((due, Batch { group: number, count: group.unfinished })));
                times.extend((due > now).then_some(due));
            }
        }
        times.sort_unstable();
        times.dedup();
        times.into_iter().for_each(|time| turn.wake_at(time));
    }

    /// Forgets all but which tasks have finished, as a new attempt does.
    pub(super) fn close(&mut self) {
        self.postponed.clear();
        (self.is_open, self.retry_turn) = (false, 0);
        for request in &mut self.requests {
            request.batches.clear();
            request.count = 0;
        }
    }

    /// Has a task asked for again, at the master's next heartbeat.
    pub(super) fn retry(&mut self, task: u64, turn: &mut Turn<'_>) {
        let time = turn.next_heartbeat();
        self.postponed.push(Reverse((time, Batch { group: task as u32, count: 1 })));
        if std::mem::replace(&mut self.retry_turn, time) != time {
            turn.wake_at(time);
        }
    }

    /// Brings the scheduler up to date with the tasks whose time has come.
    pub(super) fn ask_for_due(&mut self, stage: &[Tasks], turn: &mut Turn<'_>) {
        self.open(stage, turn.now(), turn);
        let (now, mut changed) = (turn.now(), BTreeMap::new());
        while let Some(&Reverse((_, batch))) = self.postponed.peek().filter(|Reverse((time, _))| *time <= now) {
            self.postponed.pop();
            let number = self.groups[batch.group as usize].request;
            self.requests[number].batches.push_back(batch);
            self.requests[number].count += batch.count;
            changed.insert(number, &stage[batch.group as usize]);
        }
        for (number, tasks) in changed {
            let request = &self.requests[number];
            let ask =
                Ask::new(tasks.size.clone()).priority(tasks.priority).allocation_id(self.base as i64 + number as i64);
            if request.names_hosts {
                // An ask replaces only the places that it names, so those of started tasks are cancelled first.
                turn.ask(ask.clone().count(0));
                turn.ask(with_hosts(ask.count(request.count), &request.batches, stage));
            } else {
                turn.ask(ask.count(request.count));
            }
        }
    }

    /// Gives a container to the first task of its request, and returns the task. Equal tasks have one number.
    #[inline]
    pub(super) fn assign(&mut self, container: &Container) -> Option<u64> {
        let request = self.requests.get_mut(container.request.allocation_id as u32 as usize)?;
        let batch = request.batches.front_mut()?;
        let group = batch.group;
        request.count -= 1;
        batch.count -= 1;
        if batch.count == 0 {
            request.batches.pop_front();
        }
        Some(self.base + u64::from(group))
    }

    /// [Assigns](Self::assign) a container, and runs the task in it.
    #[inline]
    pub(super) fn run_task(&mut self, container: &Container, turn: &mut Turn<'_>) {
        if let Some(task) = self.assign(container) {
            turn.run(container.number, self.groups[task as u32 as usize].duration, task);
        }
    }

    #[inline]
    pub(super) fn finish_task(&mut self, task: u64, turn: &mut Turn<'_>) {
        let group = &mut self.groups[task as u32 as usize];
        group.unfinished -= 1;
        self.unfinished -= 1;
        turn.complete(group.work);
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
