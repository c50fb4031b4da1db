//! Many simulations at once: comparisons and sweeps (`docs/experiments.md`), tuning and advice (`docs/tune.md`).
//!
//! They run on the current `rayon` pool, through an [`Executor`], and give the same results on any number of threads.
//!
//! ```
//! use yarn_fair::experiment::{Compare, Grid, Knob, Sweep};
//! use yarn_fair::policy::AppPolicy;
//! use yarn_fair::scenario::{Diagnostics, Scenario, Trial};
//! use yarn_fair::workload::{Job, Tasks, Workload};
//! use yarn_fair::Resources;
//!
//! let job = |name, count| Job::new(name, 0).stage([Tasks::new(count, Resources::new(2_048, 1), 60_000)]);
//! let mut scenario = Scenario::default();
//! scenario.workload.given = Some(Workload::new(vec![job("long", 40), job("short", 8)]).into());
//! scenario.workload.nodes = Some("1".to_owned());
//! let mut diagnostics = Diagnostics::default();
//!
//! let mut compare = Compare::new(scenario.clone());
//! compare.policies = vec![AppPolicy::Fifo, AppPolicy::Srpt];
//! let comparison = compare.prepare(&mut diagnostics)?.run(&Trial::run)?;
//! let turnaround = comparison.candidates[0].queues[0].change("turnaround_time_mean_ms").expect("it is a figure");
//! assert!(turnaround.difference < Some(0.0));
//!
//! let sweep = Sweep::new(scenario, Grid::default().vary(Knob::Nodes, [1, 4]));
//! let cases = sweep.prepare(&mut diagnostics)?.run(&Trial::run)?;
//! assert!(cases[1].figures.simulated < cases[0].figures.simulated);
//! # Ok::<(), yarn_fair::scenario::ScenarioError>(())
//! ```

mod advice;
mod cases;
mod compare;
mod comparison;
mod edit;
mod effect;
mod executor;
mod figure;
mod gate;
mod goal;
mod grid;
mod judge;
mod least;
mod moves;
mod noise;
mod search;
mod seeds;
mod store;
mod sweep;
pub(crate) mod trust;
mod tune;
mod tuning;
mod turnaround;

pub use advice::{Advice, Subject};
pub use compare::{Compare, PreparedCompare};
pub use comparison::{
    Breach, Candidate, Change, Comparison, Fault, GoalResult, Move, MovedJobs, QueueChange, Sample, Verdict,
};
pub use edit::{Edit, Scope};
pub use effect::{Effect, Figures};
pub use executor::Executor;
#[cfg(all(test, feature = "cli"))]
pub(crate) use figure::FIGURES;
pub use figure::{Figure, Kind};
pub use gate::Threshold;
pub use goal::Goal;
#[cfg(feature = "cli")]
pub(crate) use grid::MAX_CASES;
pub use grid::{Axis, Grid, Knob};
pub use seeds::{OverSeeds, Seeds};
pub use store::Store;
pub use sweep::{CaseFigures, CaseResult, PreparedSweep, Sweep};
pub use tune::{PreparedTune, Tune};
pub use tuning::{Binding, TunedGoal, Tuning};
pub use turnaround::Turnaround;
