//! The event queue: its kept counts beside Hadoop's walk (YARN-10739), and its timing wheels beside a binary heap.

// `criterion_group!` defines a public function with no documentation.
#![allow(missing_docs)]

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hint::black_box;

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use yarn_fair::sim::{EventKind, EventQueue};

const BACKLOG: usize = 1_000_000;
/// The default of `yarn.dispatcher.print-events-info.threshold`.
const THRESHOLD: usize = 5_000;
const KINDS: usize = Signal::KINDS.len();

type Counts = [usize; KINDS];

struct Signal(usize);

impl EventKind for Signal {
    const KINDS: &[&str] = &["app_added", "attempt_added", "node_added", "node_update", "release", "expiry"];

    fn kind(&self) -> usize {
        self.0 % KINDS
    }
}

fn kept(queue: &EventQueue<Signal>) -> Counts {
    let mut counts = [0; KINDS];
    counts.iter_mut().zip(queue.counts()).for_each(|(slot, (_, count))| *slot = count);
    counts
}

fn walk(queue: &EventQueue<Signal>) -> Counts {
    let mut counts = [0; KINDS];
    queue.iter().for_each(|signal| counts[signal.kind()] += 1);
    counts
}

/// Pushes a backlog spread over a minute, and counts it at each multiple of the threshold.
fn burst(count: impl Fn(&EventQueue<Signal>) -> Counts) -> EventQueue<Signal> {
    let mut queue = EventQueue::new();
    for number in 0..BACKLOG {
        if number % THRESHOLD == 0 {
            black_box(count(&queue));
        }
        queue.push(number as u64 * 7_919 % 60_000, Signal(number));
    }
    queue
}

fn events(criterion: &mut Criterion) {
    let queue = burst(kept);
    assert_eq!(kept(&queue), walk(&queue));
    let mut group = criterion.benchmark_group("counts");
    group.bench_function("kept", |bencher| bencher.iter(|| kept(black_box(&queue))));
    group.bench_function("walk", |bencher| bencher.iter(|| walk(black_box(&queue))));
    group.finish();

    let mut group = criterion.benchmark_group("burst");
    group.sample_size(10).throughput(Throughput::Elements(BACKLOG as u64));
    group.bench_function("kept", |bencher| bencher.iter(|| burst(kept)));
    group.bench_function("walk", |bencher| bencher.iter(|| burst(walk)));
    group.finish();
}

/// Pops the earliest event and pushes one up to ten minutes later, as when a task ends and another starts.
fn pop_and_push(criterion: &mut Criterion) {
    let mut random = fastrand::Rng::with_seed(1);
    let mut after = |time: u64| time + random.u64(..600_000);
    let mut group = criterion.benchmark_group("pop_and_push");
    for length in [100, 10_000, BACKLOG] {
        let mut wheels = EventQueue::new();
        (0..length).for_each(|number| wheels.push(after(0), Signal(number)));
        group.bench_function(BenchmarkId::new("wheels", length), |bencher| {
            bencher.iter(|| wheels.pop().map(|(time, signal)| wheels.push(after(time), signal)));
        });
        // The sequence number keeps the order of arrival, and stands for the event.
        let mut heap: BinaryHeap<_> = (0..length).map(|number| Reverse((after(0), number))).collect();
        let mut numbers = length..;
        group.bench_function(BenchmarkId::new("heap", length), |bencher| {
            bencher.iter(|| {
                heap.pop()
                    .zip(numbers.next())
                    .map(|(Reverse((time, _)), number)| heap.push(Reverse((after(time), number))))
            });
        });
    }
    group.finish();
}

criterion_group!(benches, events, pop_and_push);
criterion_main!(benches);
