//! Times two demand sets on the same cycles.

use std::fmt;
use std::time::{Duration, Instant};

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::indexed::Indexed;
use super::{DemandSet, Member};
use crate::config::PolicyName;
use crate::model::Resources;
use crate::verify::Failure;

const SAMPLES: usize = 7;
/// A sample has as many cycles as the slower set runs in about this time.
const SAMPLE_TIME: Duration = Duration::from_millis(20);
/// What the node has free at each offer.
static FREE: Resources = Resources::new(8_192, 8);

/// A queue to be timed. Each application starts with 0 to 3 running tasks, if its request fits.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct QueueShape {
    /// How they are ordered.
    pub policy: PolicyName,
    /// How many applications there are, all asking.
    pub apps: u32,
    /// In how many sizes they ask, from 1 to 8,192. There are as many again that are too large.
    pub sizes: u32,
    /// The part of them that ask for more than is ever free. They hold nothing, and so sort first.
    pub too_large: f64,
}

impl QueueShape {
    /// So many applications in 6 sizes, all of which fit.
    pub fn new(policy: PolicyName, apps: u32) -> Self {
        Self { policy, apps, sizes: 6, too_large: 0.0 }
    }

    /// Sets the number of sizes.
    #[must_use]
    pub fn sizes(self, sizes: u32) -> Self {
        Self { sizes, ..self }
    }

    /// Sets the part that is too large.
    #[must_use]
    pub fn too_large(self, too_large: f64) -> Self {
        Self { too_large, ..self }
    }
}

/// The time of one cycle: the first that fits is found and granted its request, and a random task ends.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Timing {
    /// What was timed.
    pub shape: QueueShape,
    /// With your set.
    pub yours: Duration,
    /// With an [`FSLeafQueue`](crate::queue::FSLeafQueue).
    pub ours: Duration,
}

impl Timing {
    /// Your time over ours.
    pub fn ratio(&self) -> f64 {
        self.yours.div_duration_f64(self.ours)
    }
}

impl fmt::Display for Timing {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let QueueShape { policy, apps, sizes, too_large } = self.shape;
        write!(out, "{policy}, {apps} applications in {sizes} sizes, {:.0}% too large: ", too_large * 100.0)?;
        write!(out, "yours {:.1?}, ours {:.1?}, ratio {:.2}", self.yours, self.ours, self.ratio())
    }
}

/// Times a new set from `make` and ours on each shape. They run the same cycles and are sampled in turn, and
/// each figure is the median of 7 samples. Build with `--release`.
///
/// # Errors
/// A shape is out of range, or the two sets gave different answers.
pub fn bench<S: DemandSet>(shapes: &[QueueShape], make: impl Fn(PolicyName) -> S) -> Result<Vec<Timing>, Failure> {
    let time = |&shape: &QueueShape| {
        if !(1..=8_192).contains(&shape.sizes) || !(0.0..=1.0).contains(&shape.too_large) {
            return Err(Failure(format!("{shape:?} is out of range: give 1 to 8192 sizes, and a part from 0 to 1")));
        }
        let (mut yours, mut ours) = (Rig::new(shape, make(shape.policy)), Rig::new(shape, Indexed::new(shape.policy)));
        let mut sample = |cycles: u32| match [yours.run(cycles), ours.run(cycles)] {
            _ if yours.answers != ours.answers => Err(Failure(format!("the sets disagree on {shape:?}: run `check`"))),
            times => Ok(times),
        };
        let mut cycles = 1;
        while sample(cycles)?.iter().all(|&time| time < SAMPLE_TIME) {
            cycles *= 2;
        }
        let samples = (0..SAMPLES).map(|_| sample(cycles)).collect::<Result<Vec<_>, _>>()?;
        let [yours, ours] = [0, 1].map(|side| {
            let mut times: Vec<Duration> = samples.iter().map(|sample| sample[side]).collect();
            times.sort_unstable();
            times[SAMPLES / 2] / cycles
        });
        Ok(Timing { shape, yours, ours })
    };
    shapes.iter().map(time).collect()
}

struct Rig<S> {
    set: S,
    /// By number.
    members: Vec<Member>,
    /// The owner of each running task.
    tasks: Vec<u32>,
    random: ChaCha8Rng,
    /// A hash of all the answers so far.
    answers: u64,
}

impl<S: DemandSet> Rig<S> {
    fn new(shape: QueueShape, mut set: S) -> Self {
        let (mut random, mut members, mut tasks) = (ChaCha8Rng::seed_from_u64(1), Vec::new(), Vec::new());
        for number in 0..shape.apps {
            let size = i64::from(random.random_range(0..shape.sizes));
            let mut request = Resources::new(FREE.memory() * (size + 1) / i64::from(shape.sizes), 1 + size % 2);
            let mut running = random.random_range(0..=3);
            if random.random_bool(shape.too_large) {
                // Half lack memory and half vcores, so that no least of all the requests rules them out.
                let resource = random.random_range(0..2);
                request.set(resource, request.get(resource) + FREE.get(resource));
                running = 0;
            }
            let member = Member::new(number, number.into(), request.times(running), request, shape.policy);
            set.insert(&member);
            members.push(member);
            tasks.extend((0..running).map(|_| number));
        }
        Self { set, members, tasks, random, answers: 0 }
    }

    fn run(&mut self, cycles: u32) -> Duration {
        let start = Instant::now();
        for _ in 0..cycles {
            let first = std::hint::black_box(self.set.first_that_fits(&FREE));
            self.answers = self.answers.wrapping_mul(31).wrapping_add(first.map_or(0, |number| u64::from(number) + 1));
            let Some(winner) = first.and_then(|number| self.members.get_mut(number as usize)) else { continue };
            winner.usage += &winner.request;
            self.set.insert(winner);
            self.tasks.push(winner.number);
            let owner = self.tasks.swap_remove(self.random.random_range(0..self.tasks.len()));
            let loser = &mut self.members[owner as usize];
            loser.usage -= &loser.request;
            self.set.insert(loser);
        }
        start.elapsed()
    }
}
