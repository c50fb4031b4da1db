//! Traces of Hadoop's Scheduler Load Simulator run as they do there.

use std::collections::BTreeMap;
use std::fs;

use snapbox::cmd::{Command, cargo_bin};
use yarn_fair::scenario::{Diagnostics, Scenario, Trial};
use yarn_fair::sim::{JobResult, JobState};

fn trial(name: &str) -> Trial {
    let mut scenario = Scenario::default();
    scenario.workload.traces = vec![format!("fixtures/replay/sls/{name}.json").into()];
    scenario.prepare(&mut Diagnostics::default()).unwrap()
}

/// The last job of the trace.
fn run(name: &str) -> JobResult {
    let job = trial(name).run().unwrap().jobs.pop().unwrap();
    assert_eq!(job.state, JobState::Finished);
    job
}

#[test]
fn a_stream_asks_again_for_what_ends_and_stops_at_its_end() {
    let (alone, behind) = (run("stream"), run("stream2"));
    assert_eq!((alone.finished, behind.finished), (Some(600_000), Some(620_000)));
    // Nine places are held for ten minutes, by tasks of 30 s.
    assert!((170..=181).contains(&alone.used.containers), "{alone:?}");
    assert!(behind.master_started.unwrap() > 500_000 && behind.used.containers == 1 + 2 * 4, "{behind:?}");
}

#[test]
fn delays_of_a_dag_count_from_its_submission() {
    let behind = run("dag");
    assert!(behind.master_started.unwrap() > 300_000);
    assert!(behind.first_task_started.unwrap() - behind.master_started.unwrap() <= 3_000, "{behind:?}");

    let mut alone = trial("dag");
    std::sync::Arc::make_mut(&mut alone.workload).jobs.remove(0);
    let started = alone.run().unwrap().jobs[0].first_task_started.unwrap();
    assert!((220_000..=221_500).contains(&started), "{started}");
}

#[test]
fn tasks_of_a_dag_go_in_order_whatever_their_priorities() {
    // The long task is listed first. By its own priority it would go last, and end at 400 s.
    assert!((300_000..320_000).contains(&run("dag2").finished.unwrap()));
}

#[test]
fn what_sls_mends_or_leaves_out_is_mended_or_left_out_with_a_note() {
    for (name, note) in [
        ("lenient1", "no job.start.ms, which start at 0"),
        ("lenient2", "counts below 1"),
        ("lenient3", "counts below 1"),
        ("lenient4", "lenient4.json:1: this task has no length"),
        ("lenient5", "lenient5.json:1: this job has no job.tasks"),
    ] {
        let workload = trial(name).workload;
        let [job] = &workload.jobs[..] else { panic!("{workload:?}") };
        let tasks = &job.stages[0].tasks[0];
        assert_eq!((job.submit, tasks.count, tasks.duration), (0, 1, 1_000), "{name}");
        assert!(workload.notes.iter().any(|given| given.contains(note)), "{:?}", workload.notes);
    }
}

#[test]
fn the_older_key_for_memory_is_read() {
    let workload = trial("old-memory-key").workload;
    assert!(workload.jobs.iter().flat_map(|job| &job.stages[0].tasks).all(|tasks| tasks.size.memory() == 8_192));
    assert!(workload.notes.is_empty(), "{:?}", workload.notes);
}

#[test]
fn synth_draws_a_time_for_each_task() {
    let mut longest: Vec<u64> = trial("synth").workload.jobs.iter().map(|job| job.shortest_run()).collect();
    longest.sort_unstable();
    // The median of the longest of 100 such log-normal times is 329 s, and that of 200 jobs deviates by 3%.
    assert!((295_000..365_000).contains(&longest[100]), "{}", longest[100]);
}

/// By its start in the trace, each job's end there and how long it ran. SLS writes most jobs twice, and the first counts.
fn run_times(table: &str) -> BTreeMap<u64, (u64, f64)> {
    let row = |line: &str| {
        let times: Vec<u64> = line.split(',').skip(1).map(|cell| cell.parse().unwrap()).collect();
        (times[0], (times[1], (times[3] - times[2]) as f64))
    };
    let rows: Vec<_> = table.lines().skip(1).map(row).collect();
    rows.into_iter().rev().collect()
}

#[test]
fn with_the_overheads_of_sls_run_times_are_within_a_tenth_of_its_own() {
    let recorded = fs::read_to_string("fixtures/live/sls/jobruntime.csv").unwrap();
    let theirs = run_times(&recorded);
    let flags = "--launch-time 2s --set yarn.sls.am.heartbeat.interval.ms=1400";
    assert!(include_str!("../../docs/sls.md").contains(flags));
    for seed in (0..10).map(|seed| seed.to_string()) {
        let out = tempfile::tempdir().unwrap();
        let command = Command::new(cargo_bin!("yarn-fair")).current_dir("fixtures/live/sls");
        let command = command.args(["simulate", "--conf-dir", ".", "--trace", "trace.json", "--seed", &seed]);
        command.args(flags.split(' ')).args(["--jobruntime", "--out"]).arg(out.path()).assert().success();
        let written = fs::read_to_string(out.path().join("jobruntime.csv")).unwrap();
        assert_eq!(written.lines().next(), recorded.lines().next());

        let ours = run_times(&written);
        assert!(
            ours.iter().map(|(start, (end, _))| (start, end)).eq(theirs.iter().map(|(start, (end, _))| (start, end)))
        );
        let ratios = ours.values().zip(theirs.values()).map(|(ours, theirs)| ours.1 / theirs.1);
        let mut errors: Vec<f64> = ratios.map(|ratio| (ratio - 1.0).abs()).collect();
        errors.sort_by(f64::total_cmp);
        let total = |times: &BTreeMap<u64, (u64, f64)>| times.values().map(|(_, time)| time).sum::<f64>();
        assert!(errors[errors.len() / 2] < 0.1, "seed {seed}: {errors:?}");
        assert!((total(&ours) / total(&theirs) - 1.0).abs() < 0.1, "seed {seed}");
    }
}
