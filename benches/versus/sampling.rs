//! Times several subjects in turn, so that a slow spell of the machine falls on all alike.

use std::time::Duration;

const SAMPLES: usize = 7;

pub struct Sampler<'a> {
    /// Runs so many steps, and returns the time that counts.
    run: Box<dyn FnMut(u64) -> Duration + 'a>,
    steps: u64,
}

impl<'a> Sampler<'a> {
    /// Doubles `steps` until they take `milliseconds`, which is also the warm-up.
    pub fn new(mut steps: u64, milliseconds: u64, mut run: impl FnMut(u64) -> Duration + 'a) -> Self {
        while run(steps) < Duration::from_millis(milliseconds) {
            steps *= 2;
        }
        Self { run: Box::new(run), steps }
    }

    fn sample(&mut self) -> f64 {
        (self.run)(self.steps).as_nanos() as f64 / self.steps as f64
    }
}

/// The median cost of a step of each.
pub fn nanoseconds_a_step(mut samplers: Vec<Sampler<'_>>) -> Vec<f64> {
    let mut samples = vec![Vec::new(); samplers.len()];
    for _ in 0..SAMPLES {
        for (sampler, costs) in samplers.iter_mut().zip(&mut samples) {
            costs.push(sampler.sample());
        }
    }
    samples.into_iter().map(|mut costs| *costs.select_nth_unstable_by(SAMPLES / 2, f64::total_cmp).1).collect()
}
