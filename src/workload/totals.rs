//! Estimates an application's containers from what it used in all.
//!
//! The scheduler rounds every container, so one size seldom has the application's ratio of memory
//! to vcores. Two neighbouring legal sizes do: one lies on each side of the ratio, and the time
//! for which each is held follows from two equations, one per total.

use super::Tasks;
use crate::config::{ResourceType, Settings};
use crate::model::{Millis, Resources};

/// What one application used.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Totals {
    pub(crate) memory_seconds: f64,
    pub(crate) vcore_seconds: f64,
    /// From the launch of its master to its end.
    pub(crate) runtime: Millis,
}

/// A master and one stage that use the same totals in about the same time.
pub(crate) struct Estimate {
    pub(crate) master: Option<Resources>,
    pub(crate) tasks: Vec<Tasks>,
    /// False if no legal container has the ratio. Then only the memory-seconds are kept.
    pub(crate) keeps_vcores: bool,
}

/// The amounts of one resource that the scheduler grants unchanged.
#[derive(Clone, Copy)]
struct Steps {
    least: i64,
    most: i64,
    increment: i64,
}

impl Steps {
    fn new(kind: &ResourceType, most: i64) -> Self {
        let steps = Self { least: 1, most: most.clamp(1, Resources::MAX_AMOUNT), increment: kind.increment };
        Self { least: steps.above(kind.minimum as f64), ..steps }
    }

    fn above(self, amount: f64) -> i64 {
        let amount = amount.max(self.least as f64);
        ((amount / self.increment as f64).ceil() as i64).saturating_mul(self.increment).min(self.most)
    }

    fn below(self, amount: f64) -> i64 {
        ((amount / self.increment as f64) as i64).saturating_mul(self.increment).clamp(self.least, self.most)
    }
}

/// The containers that the scheduler grants unchanged.
pub(crate) struct LegalSizes {
    memory: Steps,
    vcores: Steps,
}

/// Two sizes, each with the milliseconds for which one container of it must be held.
struct Blend {
    parts: [(Resources, f64); 2],
    is_exact: bool,
}

impl LegalSizes {
    pub(crate) fn new(settings: &Settings, largest: &Resources) -> Self {
        let steps = |index: usize| Steps::new(&settings.resource_types[index], largest.get(index));
        Self { memory: steps(Resources::MEMORY), vcores: steps(Resources::VCORES) }
    }

    /// The legal container nearest to these amounts.
    pub(crate) fn nearest(&self, memory: f64, vcores: f64) -> Resources {
        let nearest = |steps: Steps, amount: f64| steps.below(amount + steps.increment as f64 / 2.0);
        Resources::new(nearest(self.memory, memory), nearest(self.vcores, vcores))
    }

    /// `usual_master` is used if the totals have room for it, and `None` is an unmanaged one.
    pub(crate) fn estimate(&self, totals: Totals, usual_master: Option<&Resources>) -> Estimate {
        let (memory, vcores) = (totals.memory_seconds * 1e3, totals.vcore_seconds * 1e3);
        let mut lifetime = totals.runtime.max(1) as f64;
        let mut blend = self.blend(memory, vcores);
        let master = usual_master.map(|usual| {
            let usual =
                Resources::new(self.memory.above(usual.memory() as f64), self.vcores.above(usual.vcores() as f64));
            let left = (memory - usual.memory() as f64 * lifetime, vcores - usual.vcores() as f64 * lifetime);
            let rest = self.blend(left.0, left.1);
            if left.0 >= 0.0 && left.1 >= 0.0 && (rest.is_exact || !blend.is_exact) {
                blend = rest;
                return usual;
            }
            // The master was much of the application, so it is the commoner of the two sizes.
            let commoner = usize::from(blend.parts[1].1 > blend.parts[0].1);
            let (size, time) = &mut blend.parts[commoner];
            lifetime = lifetime.min(time.floor()).max(1.0);
            *time = (*time - lifetime).max(0.0);
            size.clone()
        });
        Estimate { master, tasks: self.tasks(&blend, lifetime as Millis), keeps_vcores: blend.is_exact }
    }

    /// Splits totals, in MB and vcores times milliseconds, between two sizes.
    fn blend(&self, memory: f64, vcores: f64) -> Blend {
        let (least_memory, least_vcores) = (self.memory.least, self.vcores.least);
        let (lean, rich) = if memory * least_vcores as f64 >= vcores * least_memory as f64 {
            let each = memory / vcores.max(f64::MIN_POSITIVE) * least_vcores as f64;
            (
                Resources::new(self.memory.below(each), least_vcores),
                Resources::new(self.memory.above(each), least_vcores),
            )
        } else {
            let each = vcores / memory.max(f64::MIN_POSITIVE) * least_memory as f64;
            (
                Resources::new(least_memory, self.vcores.above(each)),
                Resources::new(least_memory, self.vcores.below(each)),
            )
        };
        let [lean_memory, lean_vcores, rich_memory, rich_vcores] =
            [lean.memory(), lean.vcores(), rich.memory(), rich.vcores()].map(|amount| amount as f64);
        let determinant = rich_memory * lean_vcores - lean_memory * rich_vcores;
        let rich_time =
            if determinant > 0.0 { (memory * lean_vcores - vcores * lean_memory) / determinant } else { 0.0 };
        let rich_time = rich_time.min(memory / rich_memory).max(0.0);
        let lean_time = ((memory - rich_time * rich_memory) / lean_memory).max(0.0);
        // The reply rounds to whole seconds, so a vcore-second is as near as it can be matched.
        let is_exact = (lean_time * lean_vcores + rich_time * rich_vcores - vcores).abs() <= 1e3 + vcores * 1e-9;
        Blend { parts: [(lean, lean_time), (rich, rich_time)], is_exact }
    }

    /// Containers held for the whole lifetime, and a shorter one of each size for the remainder.
    fn tasks(&self, blend: &Blend, lifetime: Millis) -> Vec<Tasks> {
        let times = blend.parts.each_ref().map(|(size, time)| (size, time.round() as Millis));
        let whole = times
            .map(|(size, time)| Tasks::new(u32::try_from(time / lifetime).unwrap_or(u32::MAX), size.clone(), lifetime));
        let remainders = times.map(|(size, time)| Tasks::new(1, size.clone(), time % lifetime));
        let mut tasks: Vec<Tasks> =
            whole.into_iter().chain(remainders).filter(|tasks| tasks.count > 0 && tasks.duration > 0).collect();
        if tasks.is_empty() {
            // A job ends with its last task, so a lone master needs one to wait for.
            tasks.push(Tasks::new(1, Resources::new(self.memory.least, self.vcores.least), 1));
        }
        // The last one ends with the application, which also keeps the two remainders apart.
        if let Some(last) = tasks.last_mut() {
            last.delay = lifetime - last.duration;
        }
        tasks
    }
}
