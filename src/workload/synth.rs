//! Draws jobs from the distributions that a SYNTH file describes.

use rand::distr::weighted::WeightedIndex;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

use super::limits::{MAX_DURATION, MAX_TASKS};
use super::shape::{Phase, Shape, Stages};
use super::{Job, Tasks};
use crate::model::{Millis, Resources};

/// Things to draw from, each with its weight.
pub(crate) struct Weighted<T> {
    items: Vec<T>,
    index: WeightedIndex<f64>,
}

impl<T> Weighted<T> {
    /// `None` unless some weight is above zero.
    pub(crate) fn new(entries: Vec<(T, f64)>) -> Option<Self> {
        let (items, weights): (Vec<T>, Vec<f64>) = entries.into_iter().unzip();
        Some(Self { items, index: WeightedIndex::new(weights).ok()? })
    }

    fn draw(&self, random: &mut ChaCha8Rng) -> &T {
        &self.items[random.sample(&self.index)]
    }
}

/// A distribution of one quantity.
pub(crate) enum Sample {
    Constant(f64),
    Normal {
        mean: f64,
        deviation: f64,
    },
    /// The mean and deviation are those of the values, not of their logarithms.
    LogNormal {
        mean: f64,
        deviation: f64,
    },
    Discrete(Box<Weighted<f64>>),
}

impl Sample {
    fn is_constant(&self) -> bool {
        matches!(self, Self::Constant(_))
    }

    /// Whether it can give values that the file does not name.
    fn is_continuous(&self) -> bool {
        matches!(self, Self::Normal { .. } | Self::LogNormal { .. })
    }

    /// A value times `scale`, rounded and held between the bounds.
    fn draw(&self, random: &mut ChaCha8Rng, scale: f64, least: u64, most: u64) -> u64 {
        let value = match *self {
            Self::Constant(value) => value,
            Self::Normal { mean, deviation } => mean + deviation * random.sample::<f64, _>(StandardNormal),
            Self::LogNormal { mean, deviation } => {
                let variance = (deviation / mean).powi(2).ln_1p();
                mean * (variance.sqrt() * random.sample::<f64, _>(StandardNormal) - variance / 2.0).exp()
            }
            Self::Discrete(ref values) => *values.draw(random),
        };
        // The cast makes zero of a negative value, and of NaN.
        ((value * scale).round() as u64).clamp(least, most)
    }
}

/// One kind of task in a class of jobs.
pub(crate) struct TaskClass {
    pub(crate) phase: Phase,
    pub(crate) count: Sample,
    /// In milliseconds.
    pub(crate) time: Sample,
    pub(crate) memory: Sample,
    pub(crate) vcores: Sample,
}

pub(crate) struct JobClass {
    pub(crate) name: String,
    pub(crate) user: String,
    pub(crate) shape: Shape,
    /// In seconds. Only a stream job is bound by it.
    pub(crate) duration: Option<Sample>,
    pub(crate) tasks: Vec<TaskClass>,
}

/// What SYNTH calls a workload: classes of jobs that share a queue and a pattern of arrival.
pub(crate) struct Tenant {
    pub(crate) queue: String,
    /// The largest container that may be asked for there.
    pub(crate) largest: Resources,
    pub(crate) classes: Weighted<JobClass>,
    /// Periods, each from its start up to its end.
    pub(crate) arrivals: Weighted<(Millis, Millis)>,
}

/// An endless supply of jobs, in no order of time.
pub(crate) struct Generator<'a> {
    tenants: &'a Weighted<Tenant>,
    master: &'a Resources,
    /// How many tasks share one drawn time.
    batch: u32,
    random: ChaCha8Rng,
    /// A stream of their own, so that the batch changes nothing but the times.
    times: ChaCha8Rng,
    jobs: u64,
    /// The tasks so far whose time is not a constant.
    pub(crate) varying_tasks: u64,
    /// Whether a drawn size was above the largest container, and was lowered to it.
    pub(crate) has_lowered: bool,
}

impl<'a> Generator<'a> {
    pub(crate) fn new(tenants: &'a Weighted<Tenant>, master: &'a Resources, seed: u64, batch: u32) -> Self {
        let random = ChaCha8Rng::seed_from_u64(seed);
        let mut times = random.clone();
        times.set_stream(1);
        Self { tenants, master, batch, random, times, jobs: 0, varying_tasks: 0, has_lowered: false }
    }

    /// As in SLS's `SynthJob`, a kind of task has one count and size in a job, and each task its own time.
    pub(crate) fn next_job(&mut self) -> Job {
        let random = &mut self.random;
        let tenant = self.tenants.draw(random);
        let class = tenant.classes.draw(random);
        let &(from, until) = tenant.arrivals.draw(random);
        let submit = random.random_range(from..until.max(from + 1));
        let lifetime = class.duration.as_ref().map(|duration| duration.draw(random, 1e3, 1, MAX_DURATION));
        let mut stages = Stages::new(class.shape, lifetime);
        for kind in &class.tasks {
            // One past the limit, so that the reader refuses it rather than running fewer tasks.
            let count = kind.count.draw(&mut self.random, 1.0, 0, MAX_TASKS + 1) as u32;
            let memory = self.amount(&kind.memory, 1_024, tenant.largest.memory());
            let size = Resources::new(memory, self.amount(&kind.vcores, 1, tenant.largest.vcores()));
            let batch = if kind.time.is_constant() { u32::MAX } else { self.batch };
            self.varying_tasks += if kind.time.is_constant() { 0 } else { u64::from(count) };
            for first in (0..count).step_by(batch as usize) {
                let duration = kind.time.draw(&mut self.times, 1.0, 1, MAX_DURATION);
                stages.push(kind.phase, Tasks::new(batch.min(count - first), size.clone(), duration));
            }
        }
        let job = Job::new(format!("{}_{}", class.name, self.jobs), submit).queue(&tenant.queue).user(&class.user);
        self.jobs += 1;
        stages.finish(Job { master: Some(self.master.clone()), ..job })
    }

    /// The tail of a distribution is held to `largest`. A value that the file names is not: it is refused when asked for.
    fn amount(&mut self, sample: &Sample, least: u64, largest: i64) -> i64 {
        let drawn = sample.draw(&mut self.random, 1.0, least, Resources::MAX_AMOUNT as u64) as i64;
        let is_lowered = sample.is_continuous() && drawn > largest;
        self.has_lowered |= is_lowered;
        if is_lowered { largest } else { drawn }
    }
}
