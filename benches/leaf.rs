//! A lone leaf of 100,000 applications: first-that-fits, where 99% ask for too much, against a plain cycle.

use std::time::{Duration, Instant};

use yarn_fair::config::{PolicyName, Settings};
use yarn_fair::queue::{AttemptId, FSLeafQueue};
use yarn_fair::{Error, Resources};

const APPS: u32 = 100_000;
const CYCLES: u32 = 200_000;
static FREE: Resources = Resources::new(4_096, 4);

struct Rig {
    leaf: FSLeafQueue,
    tasks: Vec<(AttemptId, Resources)>,
    random: fastrand::Rng,
    is_plain: bool,
}

impl Rig {
    /// The 99% ask in so many sizes, half too large in memory and half in vcores. They hold nothing, and so
    /// sort first. With no such size, all fit.
    fn new(large_sizes: i64) -> Result<Self, Error> {
        let mut leaf = FSLeafQueue::new(PolicyName::Fair, &Settings::default());
        let (mut tasks, mut random) = (Vec::new(), fastrand::Rng::with_seed(1));
        for number in 0..APPS {
            let app = leaf.add_app(number, number.into())?;
            if large_sizes > 0 && number % 100 != 99 {
                let size = random.i64(0..large_sizes);
                let large =
                    if size % 2 == 0 { Resources::new(5_120 + size, 1) } else { Resources::new(1_024 + size, 5) };
                leaf.set_pending(app, large, u32::MAX)?;
                continue;
            }
            leaf.set_pending(app, Resources::new(1_024 << random.u32(0..3), random.i64(1..=2)), u32::MAX)?;
            for _ in 0..random.u32(1..=3) {
                tasks.extend(leaf.allocate(app)?.map(|size| (app, size)));
            }
        }
        leaf.update_demand();
        Ok(Self { leaf, tasks, random, is_plain: large_sizes == 0 })
    }

    /// Each cycle grants one container, and releases a random one.
    fn time_of_cycle(&mut self) -> Result<Duration, Error> {
        let start = Instant::now();
        for _ in 0..CYCLES {
            let first = match self.is_plain {
                true => self.leaf.fetch_apps_with_demand().next().map(|(id, _)| id),
                false => self.leaf.first_that_fits(&FREE)?,
            };
            let app = first.expect("somebody fits");
            self.tasks.push((app, self.leaf.allocate_within(app, &FREE)?.expect("it fits")));
            let (owner, size) = self.tasks.swap_remove(self.random.usize(..self.tasks.len()));
            self.leaf.release(owner, size)?;
        }
        Ok(start.elapsed() / CYCLES)
    }
}

fn main() -> Result<(), Error> {
    const LARGE_SIZES: [i64; 4] = [0, 10, 100, 1_000];
    let mut rigs =
        LARGE_SIZES.into_iter().map(|sizes| Ok((Rig::new(sizes)?, Vec::new()))).collect::<Result<Vec<_>, Error>>()?;
    for _ in 0..7 {
        for (rig, times) in &mut rigs {
            times.push(rig.time_of_cycle()?);
            times.sort_unstable();
        }
    }
    let plain = rigs[0].1[3];
    println!("a plain cycle: {plain:.2?}");
    for (sizes, (_, times)) in LARGE_SIZES.iter().zip(&rigs).skip(1) {
        println!(
            "99% too large, in {sizes} sizes: {:.2?}, {:.2} times that",
            times[3],
            times[3].div_duration_f64(plain)
        );
    }
    Ok(())
}
