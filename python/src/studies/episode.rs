//! A simulation that an agent steers, for the environment of `gym.py`.

use std::sync::Mutex;

use pyo3::prelude::*;
use yarn_fair::cli::Host;
use yarn_fair::config::{Allocations, Limit};
use yarn_fair::scenario::{ScenarioError, Trials};
use yarn_fair::sim::{Intervention, JobState, Results, Simulation};
use yarn_fair::{Millis, Resources};

use super::STEPS_BETWEEN_LOOKS;
use crate::errors::{Error, scenario_error};

/// For one queue: its weight, `maxResources`, `maxRunningApps` and `maxAMShare`, as multiples of those configured.
type Factors = [f64; 4];
const AS_CONFIGURED: Factors = [1.0; 4];

/// The scenario, and one run of it at a time.
#[pyclass(frozen, module = "yarn_fair._native")]
pub(super) struct Episode {
    trials: Trials,
    /// Those below the root in which the scenario has jobs, parents first.
    #[pyo3(get)]
    queues: Vec<String>,
    /// How long the scenario takes if it is left alone.
    #[pyo3(get)]
    duration: Millis,
    simulation: Mutex<Simulation>,
}

/// Where a run stands.
#[derive(IntoPyObject)]
struct Sight {
    time: Millis,
    /// A row for each queue, as `gym.py` lists the columns.
    queues: Vec<[f64; 7]>,
    /// The time that all jobs together have spent between submission and finish.
    job_time: f64,
    stuck: usize,
    has_ended: bool,
}

impl Episode {
    pub(super) fn new(trials: Trials, host: &dyn Host) -> Result<Self, ScenarioError> {
        let trial = trials.first();
        if trial.options.changes.iter().any(|(_, change)| matches!(change, Intervention::Reload(_))) {
            return Err(ScenarioError::usage("reload would undo what the agent sets", "leave it out"));
        }
        let simulation = trial.start()?;
        let mut alone = simulation.clone();
        while alone.ending().is_none() && !host.is_stopped() {
            alone.run_steps(STEPS_BETWEEN_LOOKS)?;
        }
        let Results { queues, simulated, .. } = alone.results();
        let queues = queues.into_iter().map(|queue| queue.name).collect();
        Ok(Self { trials, queues, duration: simulated, simulation: simulation.into() })
    }

    fn after(
        &self,
        py: Python<'_>,
        act: impl FnOnce(&mut Simulation) -> Result<(), ScenarioError> + Send,
    ) -> PyResult<Sight> {
        py.detach(|| {
            let mut simulation = self.simulation.lock().map_err(|cause| Error::new_err(cause.to_string()))?;
            act(&mut simulation).map_err(|error| scenario_error(&error))?;
            Ok(self.sight(&simulation))
        })
    }

    fn sight(&self, simulation: &Simulation) -> Sight {
        let (yarn, now, results) = (simulation.scheduler(), simulation.now(), simulation.results());
        let submitted = || results.jobs.iter().filter(|job| job.attempts > 0);
        let row = |name: &String| {
            let Ok(queue) = yarn.queue(name) else { return [0.0; 7] };
            let [usage, demand] = [queue.usage(), queue.demand()].map(|amounts| {
                [Resources::MEMORY, Resources::VCORES]
                    .map(|kind| amounts.get(kind) as f64 / yarn.capacity().get(kind).max(1) as f64)
            });
            let waiting = submitted().filter(|job| {
                matches!(job.state, JobState::Live | JobState::Stuck)
                    && job.first_task_started.is_none()
                    && is_within(&job.queue, name)
            });
            let (count, longest) =
                waiting.fold((0, 0), |(count, longest), job| (count + 1, longest.max(now - job.submitted)));
            let apps = queue.runnable_apps() + queue.waiting_apps();
            [usage[0], usage[1], demand[0], demand[1], apps as f64, f64::from(count), longest as f64 / 1e3]
        };
        let accepted = submitted().filter(|job| job.state != JobState::Rejected);
        Sight {
            time: now,
            queues: self.queues.iter().map(row).collect(),
            job_time: accepted.map(|job| (job.finished.unwrap_or(now) - job.submitted) as f64).sum(),
            stuck: results.total.stuck,
            has_ended: results.ending.is_some(),
        }
    }

    /// Where no limit is configured, a factor under 1 takes a part of the most that the queue could have.
    fn allocations(&self, simulation: &Simulation, factors: &[Factors]) -> Allocations {
        let (yarn, config) = (simulation.scheduler(), self.trials.first().config);
        let (base, mut allocations) = (config.allocations(), config.allocations().clone());
        for (name, &factors) in self.queues.iter().zip(factors).filter(|&(_, &factors)| factors != AS_CONFIGURED) {
            let [weight, resources, apps, masters] = factors;
            let queue =
                allocations.declare(name, self.queues.iter().any(|other| other != name && is_within(other, name)));
            queue.weight *= weight as f32;
            if resources != 1.0 {
                let maximum = queue.max_resources.as_ref().unwrap_or(&base.default_max_resources);
                let count = config.settings().resource_count();
                let maximum = maximum.resolve(yarn.capacity(), count);
                let scaled =
                    |kind| (maximum.get(kind).min(yarn.capacity().get(kind)) as f64 * resources).round() as i64;
                queue.max_resources = Some(Limit::Amounts((0..count).map(scaled).collect()));
            }
            let live = yarn.queue(name).map_or(0, |queue| queue.runnable_apps() + queue.waiting_apps());
            let most = queue.max_running_apps.or(base.default_max_running_apps).map(f64::from);
            let most = most.or((apps < 1.0).then_some(live.max(1) as f64));
            if let Some(scaled) = most.map(|most| (most * apps).round()).filter(|&scaled| Some(scaled) != most) {
                queue.max_running_apps = Some(scaled.clamp(1.0, i32::MAX.into()) as u32);
            }
            let share = Some(queue.max_am_share.unwrap_or(base.default_max_am_share)).filter(|&share| share >= 0.0);
            if let Some(share) = share.or((masters < 1.0).then_some(1.0)).filter(|_| masters != 1.0) {
                queue.max_am_share = Some((share * masters as f32).min(1.0));
            }
        }
        allocations
    }
}

#[pymethods]
impl Episode {
    fn reset(&self, py: Python<'_>, seed: u64) -> PyResult<Sight> {
        self.after(py, |simulation| {
            *simulation = self.trials.of_seed(Some(seed))?.start()?;
            Ok(simulation.run_until(0)?)
        })
    }

    fn step(&self, py: Python<'_>, factors: Vec<Factors>, interval: Millis) -> PyResult<Sight> {
        self.after(py, |simulation| {
            let allocations = self.allocations(simulation, &factors);
            // A reload that changes nothing still brings a tick forward.
            if allocations != *simulation.scheduler().config().allocations() {
                simulation.reload(allocations)?;
            }
            Ok(simulation.run_until(simulation.now().saturating_add(interval))?)
        })
    }
}

fn is_within(queue: &str, ancestor: &str) -> bool {
    queue.strip_prefix(ancestor).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}
