use proptest::prelude::*;
use yarn_fair::workload::{Evidence, Observed};

use super::bad_input::seeded;
use super::*;

/// The seconds for which a job lasts with no wait, and the MB-seconds and vcore-seconds it then uses.
fn usage(job: &Job) -> [f64; 3] {
    let tasks = &job.stages[0].tasks;
    let length = tasks.iter().map(|tasks| tasks.delay + tasks.duration).max().unwrap();
    let held = tasks.iter().map(|tasks| (&tasks.size, u64::from(tasks.count) * tasks.duration));
    let held: Vec<_> = held.chain(job.master.iter().map(|size| (size, length))).collect();
    let total = |index| held.iter().map(|&(size, time)| size.get(index) as f64 * time as f64 / 1e3).sum();
    [length as f64 / 1e3, total(0), total(1)]
}

fn reply(seconds: u64, memory_seconds: u64, vcore_seconds: u64, unmanaged: bool) -> String {
    format!(
        r#"{{"apps": {{"app": {{"id": "a", "startedTime": 1, "elapsedTime": {seconds}000,
        "memorySeconds": {memory_seconds}, "vcoreSeconds": {vcore_seconds}, "unmanagedApplication": {unmanaged}}}}}}}"#
    )
}

#[test]
fn a_reply_is_replayed_with_its_times_and_totals() {
    let workload = read(&fixture("apps.json"));
    let [sort, shell] = workload.jobs.as_slice() else { panic!("{workload:?}") };
    assert_eq!((sort.submit, shell.submit, shell.queue.as_str()), (0, 240_000, "root.default"));
    // The 20 seconds before the launch are not part of the run.
    for (job, expected) in [(sort, [200.0, 1_900_000.0, 1_100.0]), (shell, [600.0, 7_500_000.0, 2_300.0])] {
        assert!(usage(job).iter().zip(expected).all(|(got, wanted)| (got / wanted - 1.0).abs() < 1e-5), "{job:?}");
        assert_eq!(job.master, Some(Resources::new(1_024, 1)));
    }
    assert!(has_note(&workload.notes, "tasks are estimated") && has_note(&workload.notes, "not finished"));
}

#[test]
fn a_lone_master_gets_its_own_size_and_length() {
    let job = &read(&reply(500, 2_048 * 500, 500, false)).jobs[0];
    assert_eq!((job.master.clone(), usage(job)[0]), (Some(Resources::new(2_048, 1)), 500.0));
}

#[test]
fn a_ratio_that_no_container_has_keeps_the_memory_and_says_so() {
    let workload = read(&reply(100, 16_384 * 1_000, 1_000, false));
    assert!((usage(&workload.jobs[0])[1] - 16_384_000.0).abs() < 10.0);
    assert!(has_note(&workload.notes, "only memory-seconds are kept for: a"));
}

#[test]
fn overlapping_replies_keep_the_latest_account() {
    let later = reply(200, 409_600, 400, false);
    assert_eq!(read(&(reply(100, 204_800, 200, false) + &later)).jobs, read(&later).jobs);
}

#[test]
fn a_job_keeps_its_name_and_what_was_observed() {
    let text = std::fs::read_to_string("fixtures/replies/throttled.json").unwrap();
    let job = &read(&text).jobs[0];
    assert_eq!((job.name.as_str(), job.label()), ("application_1766000000000_0001", Some("nightly")));
    let mut wanted = Observed::new(Evidence::Totals);
    wanted.application_type = Some("MAPREDUCE".to_owned());
    (wanted.master_waiting_time, wanted.turnaround_time) = (Some(524), Some(12_003_642));
    assert_eq!(job.observed(), Some(&wanted));
}

#[test]
fn only_ids_that_are_missing_before_the_rest_cut_the_start() {
    let first_submissions = |ids: &mut dyn Iterator<Item = (u64, u64)>| {
        let entries = ids.enumerate().map(|(place, (cluster, number))| {
            let (started, finished) =
                if place == 0 { (1_000, 0) } else { (9_000_000 + number * 1_000, 9_005_000 + number * 1_000) };
            let elapsed: u64 = if place == 0 { 20_000_000 } else { 5_000 };
            format!(
                r#"{{"id": "application_{cluster}_{number:04}", "startedTime": {started}, "finishedTime": {finished},
                "elapsedTime": {elapsed}, "memorySeconds": {}, "vcoreSeconds": {}}}"#,
                elapsed * 2_048 / 1_000,
                elapsed * 2 / 1_000
            )
        });
        let workload = read(&entries.collect::<String>());
        (workload.jobs[1].submit, workload.jobs.iter().filter(|job| job.is_running_at_start()).count())
    };
    // Forgotten, and that also where the old one is from before a restart.
    assert_eq!(first_submissions(&mut [(1, 1)].into_iter().chain((500..600).map(|number| (1, number)))), (0, 1));
    assert_eq!(first_submissions(&mut [(1, 900)].into_iter().chain((500..600).map(|number| (2, number)))), (0, 1));
    // Complete, and the applications of one queue out of many.
    assert_eq!(first_submissions(&mut (1..100).map(|number| (1, number))), (9_001_000, 0));
    assert_eq!(first_submissions(&mut (0..100).map(|number| (1, 1 + 70 * number))), (9_070_000, 0));
}

#[test]
fn summary_lines_alone_are_replayed_from_their_totals() {
    let log = Source::read("fixtures/live/spark/rm.log.gz").unwrap();
    let summaries: String =
        log.text().split_inclusive('\n').filter(|line| line.contains("ApplicationSummary")).collect();
    let workload = read(&summaries);
    assert_eq!(
        workload.jobs.iter().map(|job| job.label().unwrap()).collect::<Vec<_>>(),
        ["spark1", "adhoc5", "report1"]
    );
    let (spark, observed) = (&workload.jobs[0], workload.jobs[0].observed().unwrap());
    assert_eq!(
        (observed.evidence, observed.turnaround_time, observed.preempted),
        (Evidence::Totals, Some(177_137), Some(3))
    );
    assert!((usage(spark)[1] / (3_436_234.0 - 686_429.0) - 1.0).abs() < 0.01, "{spark:?}");
}

#[test]
fn an_idle_cluster_has_no_jobs() {
    assert_eq!(read(r#"{"apps": null}"#).notes, ["the reply lists no applications"]);
}

proptest! {
    #![proptest_config(seeded(512))]

    /// Whatever legal containers an application held, the estimate uses as much, in legal containers.
    #[test]
    fn totals_survive_the_rounding_of_sizes(
        (minimum, increment) in (1..5_i64, 1..5_i64).prop_map(|(minimum, increment)| (256 * minimum, 256 * increment)),
        held in prop::collection::vec((1..9_000_i64, 1..=4_i64, 1..50_000_u64), 1..4),
        seconds in 1..20_000_u64,
        unmanaged: bool,
    ) {
        let mut settings = Settings::default();
        (settings.resource_types[0].minimum, settings.resource_types[0].increment) = (minimum, increment);
        let config = Config::new(settings, Allocations::default()).unwrap();
        let rounded = |memory: i64| ((memory.max(minimum) + increment - 1) / increment * increment).min(8_192);
        let memory: u64 = held.iter().map(|&(memory, _, time)| rounded(memory) as u64 * time).sum();
        let vcores: u64 = held.iter().map(|&(_, vcores, time)| vcores as u64 * time).sum();

        let workload = read_with(&reply(seconds, memory, vcores, unmanaged), &TraceOptions::new(&config)).unwrap();
        let job = &workload.jobs[0];
        for size in job.stages[0].tasks.iter().map(|tasks| &tasks.size).chain(&job.master) {
            prop_assert!(rounded(size.memory()) == size.memory() && (1..=4).contains(&size.vcores()), "{size}");
        }
        let [length, used_memory, used_vcores] = usage(job);
        prop_assert!((used_memory - memory as f64).abs() < 20.0, "{used_memory} for {memory}");
        prop_assert!((used_vcores - vcores as f64).abs() <= 1.01, "{used_vcores} for {vcores}");
        prop_assert!(length <= seconds as f64 && job.master.is_none() == unmanaged);
        prop_assert!(!has_note(&workload.notes, "only memory-seconds"));
    }
}
