//! Turns the byte counts of a SWIM trace into tasks.

use std::num::NonZeroU64;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::shape::{Phase, Shape, Stages};
use super::{Job, Tasks};
use crate::model::{Millis, Resources};

const MIB: u64 = 1 << 20;
const INPUT_PER_MAP: u64 = 128 * MIB;
const SHUFFLE_PER_REDUCE: u64 = 1_024 * MIB;

/// One line of a SWIM trace.
pub(crate) struct SwimJob {
    pub(crate) name: String,
    pub(crate) submit: Millis,
    pub(crate) input: u64,
    pub(crate) shuffle: u64,
    pub(crate) output: u64,
}

impl SwimJob {
    pub(crate) fn maps(&self) -> u64 {
        self.input.div_ceil(INPUT_PER_MAP).max(1)
    }

    pub(crate) fn reduces(&self) -> u64 {
        self.shuffle.div_ceil(SHUFFLE_PER_REDUCE)
    }
}

/// What a SWIM trace leaves open: how long tasks run, how large they are and whose they are.
///
/// A job has one map per started 128 MiB of input and at least one, then one reduce per started
/// GiB of shuffle. A task runs for `startup`, plus the time that it takes to read and write its
/// part of the bytes at `rate`, and for `longest` at most.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SwimModel {
    /// What every task takes, however few its bytes.
    pub startup: Millis,
    /// Bytes that one task reads or writes in a second.
    pub rate: NonZeroU64,
    /// The cap on a task's time. In real traces a few lone tasks write terabytes.
    pub longest: Millis,
    /// The time of every map, in place of the formula.
    pub map_time: Option<Millis>,
    /// The time of every reduce, in place of the formula.
    pub reduce_time: Option<Millis>,
    /// The container of a map, if not the default one.
    pub map_size: Option<Resources>,
    /// The container of a reduce, if not the default one.
    pub reduce_size: Option<Resources>,
    /// The queues that jobs are drawn for, each with its weight.
    /// If empty: the declared leaf queues, all equally likely.
    pub queues: Vec<(String, u32)>,
    /// The users that jobs are drawn for, each with its weight. If empty: `default`.
    pub users: Vec<(String, u32)>,
}

impl Default for SwimModel {
    fn default() -> Self {
        Self {
            startup: 10_000,
            rate: NonZeroU64::new(4 * MIB).unwrap_or(NonZeroU64::MIN),
            longest: 3_600_000,
            map_time: None,
            reduce_time: None,
            map_size: None,
            reduce_size: None,
            queues: Vec::new(),
            users: Vec::new(),
        }
    }
}

impl SwimModel {
    /// The jobs for these lines. `container` and `master` are the default sizes.
    pub(crate) fn jobs(&self, lines: Vec<SwimJob>, container: &Resources, master: &Resources, seed: u64) -> Vec<Job> {
        // Streams of their own, so that a change of users moves no job to another queue.
        let mut queues = Lottery::new(&self.queues, seed, 0);
        let mut users = Lottery::new(&self.users, seed, 1);
        let job = |line: SwimJob| {
            let (maps, reduces) = (line.maps(), line.reduces());
            let written_by_maps = if reduces == 0 { line.output } else { line.shuffle };
            let mut stages = Stages::new(Shape::MapReduce, None);
            for (phase, count, bytes, time, size) in [
                (Phase::Map, maps, line.input.saturating_add(written_by_maps), self.map_time, &self.map_size),
                (Phase::Reduce, reduces, line.shuffle.saturating_add(line.output), self.reduce_time, &self.reduce_size),
            ] {
                let duration = time.unwrap_or_else(|| self.duration(bytes / count.max(1))).max(1);
                let size = size.as_ref().unwrap_or(container).clone();
                stages.push(phase, Tasks::new(u32::try_from(count).unwrap_or(u32::MAX), size, duration));
            }
            let job = Job::new(line.name, line.submit).queue(queues.draw()).user(users.draw());
            stages.finish(Job { master: Some(master.clone()), ..job })
        };
        lines.into_iter().map(job).collect()
    }

    fn duration(&self, bytes: u64) -> Millis {
        self.startup.saturating_add(bytes.saturating_mul(1_000) / self.rate).min(self.longest)
    }

    /// The model in a sentence.
    pub(crate) fn describe(&self) -> String {
        let seconds = |time: Millis| time as f64 / 1e3;
        let formula = format!(
            "{} s plus its bytes at {} MiB/s, {} s at most",
            seconds(self.startup),
            self.rate.get() as f64 / MIB as f64,
            seconds(self.longest)
        );
        let time = |fixed: Option<Millis>| fixed.map_or(formula.clone(), |time| format!("{} s", seconds(time)));
        let times = match (self.map_time, self.reduce_time) {
            (None, None) => format!("a task takes {formula}"),
            (map, reduce) => format!("a map takes {}; a reduce takes {}", time(map), time(reduce)),
        };
        format!(
            "SWIM gives only bytes, so tasks are modelled: one map per 128 MiB of input, \
             one reduce per GiB of shuffle; {times}"
        )
    }
}

/// Draws names by weight.
struct Lottery<'a> {
    /// Each name with the sum of the weights up to its own.
    tickets: Vec<(&'a str, u64)>,
    random: ChaCha8Rng,
}

impl<'a> Lottery<'a> {
    fn new(names: &'a [(String, u32)], seed: u64, stream: u64) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        random.set_stream(stream);
        let tickets = names.iter().scan(0, |sum, (name, weight)| {
            *sum += u64::from(*weight);
            Some((name.as_str(), *sum))
        });
        Self { tickets: tickets.collect(), random }
    }

    fn draw(&mut self) -> &'a str {
        let Some(&(_, total @ 1..)) = self.tickets.last() else { return "default" };
        let ticket = self.random.random_range(0..total);
        self.tickets[self.tickets.partition_point(|&(_, sum)| sum <= ticket)].0
    }
}
