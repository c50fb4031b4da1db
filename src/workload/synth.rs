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
    pub(crate) priority: i32,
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
    pub(crate) classes: Weighted<JobClass>,
    /// Periods, each from its start up to its end.
    pub(crate) arrivals: Weighted<(Millis, Millis)>,
}

/// An endless supply of jobs, in no order of time.
pub(crate) fn generate<'a>(
    tenants: &'a Weighted<Tenant>,
    master: &'a Resources,
    seed: u64,
) -> impl Iterator<Item = Job> + 'a {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    (0_u64..).map(move |number| {
        let random = &mut random;
        let tenant = tenants.draw(random);
        let class = tenant.classes.draw(random);
        let &(from, until) = tenant.arrivals.draw(random);
        let submit = random.random_range(from..until.max(from + 1));
        let lifetime = class.duration.as_ref().map(|duration| duration.draw(random, 1e3, 1, MAX_DURATION));
        let mut stages = Stages::new(class.shape, lifetime);
        for kind in &class.tasks {
            // One past the limit, so that the reader refuses it rather than running fewer tasks.
            let count = kind.count.draw(random, 1.0, 0, MAX_TASKS + 1) as u32;
            let duration = kind.time.draw(random, 1.0, 1, MAX_DURATION);
            let mut amount = |of: &Sample, least| of.draw(random, 1.0, least, Resources::MAX_AMOUNT as u64) as i64;
            let size = Resources::new(amount(&kind.memory, 1_024), amount(&kind.vcores, 1));
            stages.push(kind.phase, Tasks { priority: kind.priority, ..Tasks::new(count, size, duration) });
        }
        let job = Job::new(format!("{}_{number}", class.name), submit).queue(&tenant.queue).user(&class.user);
        Job { master: Some(master.clone()), stages: stages.finish(), ..job }
    })
}
