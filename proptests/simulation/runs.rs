//! On random clusters, workloads and changes, the results do not depend on how the run is made,
//! and the scheduler breaks no rule of the checker.

use proptest::prelude::*;
use yarn_fair::Config;
use yarn_fair::reference::{self, Engine};
use yarn_fair::sim::{Ending, Intervention, JobState, Options, Phase, Results, Simulation};
use yarn_fair::workload::{MasterModel, Workload};

use super::cases::{case, case_with_masters};
use crate::property::Property;

const CASES: u32 = 150;

/// Every task of a finished job ran to its end exactly once, its wait is all accounted for,
/// and no more was used than offered.
fn check_books(workload: &Workload, results: &Results) -> Result<(), TestCaseError> {
    for (job, row) in workload.jobs.iter().zip(&results.jobs).filter(|(_, row)| row.state == JobState::Finished) {
        let tasks: u32 = job.stages.iter().flat_map(|stage| &stage.tasks).map(|tasks| tasks.count).sum();
        let survivors = row.used.containers - row.preempted.containers - row.lost.containers;
        let one_each = u64::from(tasks) + u64::from(job.master.is_some());
        // A master that is killed while it lingers is not replaced.
        let least = one_each - u64::from(job.master.is_some() && job.overheads().linger > 0);
        match job.master_model() {
            MasterModel::Stages | MasterModel::Dag { .. } | MasterModel::Rigid | MasterModel::SlsDag => {
                prop_assert!((least..=one_each).contains(&survivors))
            }
            MasterModel::SlsStream { lifetime } => prop_assert!(row.finished >= Some(row.submitted + lifetime)),
            // It may have given up reduces to make room for maps.
            MasterModel::MapReduce { .. } => prop_assert!(survivors >= least),
            MasterModel::Service { until } => prop_assert!(survivors <= one_each && row.finished >= *until),
            _ => {}
        }
        let is_delayed = job.stages.iter().flat_map(|stage| &stage.tasks).any(|tasks| tasks.delay > 0);
        prop_assert!(is_delayed || row.finished >= Some(job.submit + job.shortest_run()));
        for dependency in results.jobs.iter().filter(|other| job.dependencies().contains(&other.name)) {
            prop_assert_eq!(dependency.finished.map(|time| time.max(job.submit)), Some(row.submitted));
        }
    }
    for (row, details) in results.jobs.iter().zip(&results.details.as_ref().unwrap().jobs) {
        prop_assert_eq!(details.containers.len() as u64, row.used.containers.min(200));
        if let (Some(wait), Some(run)) = (row.waiting_time(), row.execution_time()) {
            prop_assert_eq!(Phase::Waiting.total(&row.waits), wait);
            prop_assert!(Phase::Pending.total(&row.waits) <= run);
            prop_assert!(details.containers.iter().all(|container| container.ended.is_some()));
        }
    }
    let total = &results.total;
    prop_assert_eq!(total.finished + total.rejected + total.stuck, workload.jobs.len());
    prop_assert!(total.used.memory_mb_ms <= results.offered.memory_mb_ms);
    Ok(())
}

/// The logged calls give a fresh scheduler the same records, with every container of the results.
fn check_call_log(config: &Config, workload: &Workload, mut options: Options) -> Result<(), TestCaseError> {
    let (sender, records) = std::sync::mpsc::channel();
    options.call_log = Some(reference::CallLog::new(move |record| sender.send(record.clone()).unwrap()));
    let (mut fresh, mut granted) = (Engine::Indexed.scheduler(config.clone()), 0);
    options.policy.clone().into_iter().try_for_each(|policy| fresh.set_policy("root", policy))?;
    let results = Simulation::new(config.clone(), workload.clone(), options)?.run()?;
    for record in records.try_iter() {
        prop_assert_eq!(&record.call.clone().make(&mut fresh, record.time), &record);
        granted += record.events.iter().filter(|event| matches!(event, yarn_fair::Event::Allocated(_))).count();
    }
    prop_assert_eq!(granted as u64, results.total.used.containers);
    Ok(())
}

#[test]
fn results_depend_on_neither_sleep_nor_engine_nor_pauses() {
    check_runs(case());
}

#[test]
fn nor_do_they_under_any_master_or_policy() {
    check_runs(case_with_masters());
}

fn check_runs(cases: impl Strategy<Value = (Config, Workload, Options)>) {
    let situations = "sleep reservation preemption lost_work second_attempt relaxed_delay reload rejection deadlock \
                      completion";
    let property = Property::small(CASES).reaching((CASES / 20).into(), situations);
    property.check((cases, 0..60_000_u64), |((config, workload, options), pause), reached| {
        let start = |engine, sleep, details| {
            let mut options = options.clone();
            (options.engine, options.sleep, options.details) = (engine, sleep, details);
            options.entitlement = true;
            // The checker sees the indexed engine, and the naive one must give the same results without it.
            let start = if engine == Engine::Indexed { Simulation::checked } else { Simulation::new };
            start(config.clone(), workload.clone(), options).unwrap()
        };
        let mut awake = start(Engine::Indexed, false, true);
        let results = awake.run()?;
        check_books(&workload, &results)?;
        check_call_log(&config, &workload, options.clone())?;

        let mut asleep = start(Engine::Indexed, true, true);
        asleep.run_until(pause.min(results.simulated))?;
        prop_assert_eq!(reference::check(asleep.scheduler()).map_err(|violation| violation.to_string()), Ok(()));
        prop_assert_eq!(&asleep.run()?, &results, "with sleep");
        prop_assert_eq!(&start(Engine::Naive, false, true).run()?, &results, "naive");
        let mut plain = start(Engine::Naive, true, false).run()?;
        prop_assert!(std::mem::replace(&mut plain.details, results.details.clone()).is_none());
        prop_assert_eq!(&plain, &results, "naive, with sleep and without details");
        let has_slept = asleep.heartbeats() * 2 < awake.heartbeats();

        // Given far longer, with every heartbeat sent, stuck jobs stay as they are.
        awake.run_until(awake.now() + 300_000)?;
        if results.ending == Some(Ending::Livelock) {
            prop_assert_eq!(awake.results().total.finished, results.total.finished);
        } else {
            prop_assert_eq!(&awake.results().jobs, &results.jobs, "after the ending");
        }

        let is_delayed = config.settings().locality_delay.is_some();
        let is_reload = |change: &Intervention| matches!(change, Intervention::Reload(_));
        for (feature, is_reached) in [
            ("sleep", has_slept),
            ("reservation", results.reservations > 0),
            ("preemption", results.total.preempted.containers > 0),
            ("lost_work", results.total.lost.containers > 0),
            ("second_attempt", results.jobs.iter().any(|job| job.attempts > 1)),
            ("relaxed_delay", is_delayed && results.jobs.iter().any(|job| job.rack_local > 0)),
            ("reload", options.changes.iter().any(|(time, change)| is_reload(change) && *time < results.simulated)),
            ("rejection", results.total.rejected > 0),
            ("deadlock", results.ending == Some(Ending::Deadlock)),
            ("completion", results.ending == Some(Ending::Complete)),
        ] {
            reached.add(feature, is_reached.into());
        }
        Ok(())
    });
}
