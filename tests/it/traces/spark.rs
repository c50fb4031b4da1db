//! Spark's event logs.

use serde_json::json;
use yarn_fair::NodeSpec;
use yarn_fair::sim::{Options, Results, Simulation};
use yarn_fair::workload::{Evidence, MasterModel, Spark};

use super::*;

const START: u64 = 1_700_000_000_000;

/// The opening of the fixture, up to its first stage, with these properties.
fn opening(properties: &str) -> String {
    let pairs = properties.split_whitespace().map(|pair| pair.split_once('=').unwrap());
    let properties: serde_json::Map<_, _> = pairs.map(|(key, value)| (format!("spark.{key}"), json!(value))).collect();
    let text = fixture("spark.jsonl");
    let lines: Vec<&str> = text.lines().collect();
    let environment = json!({"Event": "SparkListenerEnvironmentUpdate", "Spark Properties": properties});
    format!("{}\n{}\n{environment}\n{}\n", lines[0], lines[1], lines[3])
}

fn stage(id: u32, tasks: u32, second: u64) -> String {
    let info = json!({"Stage ID": id, "Number of Tasks": tasks, "Submission Time": START + second * 1_000});
    format!("{}\n", json!({"Event": "SparkListenerStageSubmitted", "Stage Info": info}))
}

/// The end of a task, as Spark wrote it before 3.3.
fn task((stage, attempt): (u32, u32), index: u32, [from, to]: [u64; 2], reason: &str) -> String {
    let info = json!({"Index": index, "Launch Time": START + from * 1_000, "Finish Time": START + to * 1_000});
    let event = json!({"Event": "SparkListenerTaskEnd", "Stage ID": stage, "Stage Attempt ID": attempt,
        "Task End Reason": {"Reason": reason}, "Task Info": info});
    format!("{event}\n")
}

fn settings_of(job: &Job) -> &Spark {
    let MasterModel::Spark(spark) = job.master_model() else { panic!("{job:?}") };
    spark
}

/// The seconds of each task, by stage.
fn seconds(job: &Job) -> Vec<Vec<u64>> {
    let each = |(count, _, _, time): (u32, i64, i64, u64)| std::iter::repeat_n(time / 1_000, count as usize);
    outline(job).into_iter().map(|stage| stage.into_iter().flat_map(each).collect()).collect()
}

fn run(mut workload: Workload) -> Results {
    workload.nodes = (0..20).map(|node| NodeSpec::new(format!("n{node}"), Resources::new(8_192, 8))).collect();
    Simulation::new(Config::default(), workload, Options::default()).unwrap().run().unwrap()
}

#[track_caller]
fn assert_lasts(workload: Workload, seconds: u64) {
    let turnaround = run(workload).jobs[0].turnaround_time().unwrap();
    assert!(turnaround.abs_diff(seconds * 1_000) <= 3_000, "{turnaround} ms");
}

#[test]
fn an_event_log_is_a_job_for_the_spark_master() {
    let workload = read(&fixture("spark.jsonl"));
    let job = &workload.jobs[0];
    assert_eq!((&*job.name, job.label()), ("application_1700000000000_0007", Some("nightly")));
    assert_eq!((&*job.queue, &*job.user, seconds(job)), ("root.etl", "ann", vec![vec![30, 40], vec![20]]));
    let spark = settings_of(job);
    assert_eq!((spark.min_executors, spark.max_executors, spark.idle_timeout), (0, 8, 120_000));
    assert_eq!(job.overheads().launch, 4_000);
    let observed = job.observed().unwrap();
    assert_eq!((observed.evidence, observed.turnaround_time), (Evidence::Tasks, Some(100_000)));
    // The driver's 25 s after the last stage count, and it keeps its executor through them.
    let executor_seconds = (run(workload.clone()).jobs[0].used.memory_mb_ms - 1_024 * 100_000) / 5_120_000;
    assert!((88..=94).contains(&executor_seconds), "{executor_seconds}");
    assert_lasts(workload, 100);
}

#[test]
fn containers_have_the_sizes_that_spark_asks_for() {
    for (properties, executor, master, task_vcores) in [
        ("", (1_408, 1), Some((896, 1)), 1),
        ("executor.memory=10G executor.cores=4 task.cpus=2", (11_264, 4), Some((896, 1)), 2),
        ("executor.memory=600m executor.memoryOverhead=5544 yarn.am.memory=1g", (6_144, 1), Some((1_408, 1)), 1),
        ("yarn.executor.memoryOverhead=1000 yarn.unmanagedAM.enabled=true", (2_024, 1), None, 1),
        ("executor.memory=4g executor.memoryOverheadFactor=0.25", (5_120, 1), Some((896, 1)), 1),
        ("memory.offHeap.enabled=true memory.offHeap.size=1073741824", (2_432, 1), Some((896, 1)), 1),
        ("memory.offHeap.size=1g executor.pyspark.memory=1g", (1_408, 1), Some((896, 1)), 1),
        ("yarn.isPython=true executor.pyspark.memory=1g", (2_432, 1), Some((896, 1)), 1),
        ("submit.deployMode=cluster driver.memory=5g driver.cores=2", (1_408, 1), Some((5_632, 2)), 1),
    ] {
        let job = &read(&(opening(properties) + &task((0, 0), 0, [9, 10], "Success"))).jobs[0];
        let amounts = |size: &Resources| (size.memory(), size.vcores());
        let found = (amounts(&settings_of(job).executor), job.master.as_ref().map(amounts), outline(job)[0][0].2);
        assert_eq!(found, (executor, master, task_vcores), "{properties}");
    }
    assert_refused(&opening("executor.memory=lots"), "trace: spark.executor.memory is \"lots\"");

    let gpus = opening("executor.cores=4 executor.resource.gpu.amount=1 task.resource.gpu.amount=0.5");
    let workload = read_with(&(gpus + &task((0, 0), 0, [9, 10], "Success")), &TraceOptions::new(&config_with_gpus()));
    let job = &workload.unwrap().jobs[0];
    assert_eq!((settings_of(job).executor.get(2), outline(job)[0][0].2), (1, 2));
}

#[test]
fn the_number_of_executors_follows_the_properties() {
    for (properties, wanted) in [
        ("", (2, 2, 2)),
        ("executor.instances=7 dynamicAllocation.maxExecutors=3", (7, 7, 7)),
        ("dynamicAllocation.enabled=true", (0, 0, u32::MAX)),
        ("dynamicAllocation.enabled=true dynamicAllocation.minExecutors=2 executor.instances=5", (2, 5, u32::MAX)),
    ] {
        let workload = read(&opening(properties));
        let spark = settings_of(&workload.jobs[0]);
        assert_eq!((spark.min_executors, spark.initial_executors, spark.max_executors), wanted, "{properties}");
    }
}

#[test]
fn each_task_counts_once() {
    let events = [
        stage(0, 4, 6),
        // Failed, lost and run again.
        task((0, 0), 0, [10, 15], "ExceptionFailure"),
        task((0, 0), 0, [15, 19], "ExecutorLostFailure"),
        task((0, 0), 0, [20, 30], "Success"),
        // Overtaken by a speculative copy.
        task((0, 0), 1, [30, 50], "Success"),
        task((0, 0), 1, [11, 51], "TaskKilled"),
        // Its output was lost.
        task((0, 0), 2, [31, 61], "Success"),
        task((0, 0), 2, [31, 61], "Resubmitted"),
        task((0, 0), 3, [32, 72], "Success"),
        stage(0, 1, 80),
        task((0, 1), 0, [80, 200], "Success"),
        // It never succeeded, but it ran.
        stage(1, 1, 200),
        task((1, 0), 0, [200, 207], "ExceptionFailure"),
        task((1, 0), 0, [207, 214], "ExceptionFailure"),
    ];
    assert_eq!(seconds(&read(&(opening("") + &events.concat())).jobs[0]), [vec![10, 20, 30, 40], vec![7]]);
}

#[test]
fn stages_that_overlapped_do_so_again() {
    let events = [
        stage(0, 1, 5),
        stage(1, 1, 5),
        task((1, 0), 0, [500, 530], "Success"),
        stage(2, 1, 540),
        task((2, 0), 0, [540, 580], "Success"),
        task((0, 0), 0, [500, 600], "Success"),
        stage(3, 1, 600),
        task((3, 0), 0, [600, 610], "Success"),
    ];
    let workload = read(&(opening("") + &events.concat()));
    // The wait for executors, until second 500, is no part of the job.
    assert_eq!(workload.jobs[0].shortest_run(), 110_000);
    assert_lasts(workload, 116);
}

#[test]
fn a_wide_stage_keeps_its_work_and_its_straggler_in_few_groups() {
    let length = |index: u32| if index == 77 { 900 } else { 20 + u64::from(index) % 7 };
    let tasks = (0..5_000).map(|index| task((0, 0), index, [10, 10 + length(index)], "Success"));
    let job = &read(&(opening("") + &stage(0, 5_000, 6) + &tasks.collect::<String>())).jobs[0];
    let groups = &job.stages[0].tasks;
    let work: u64 = groups.iter().map(|tasks| u64::from(tasks.count) * tasks.duration).sum();
    assert!(groups.len() < 50 && work.abs_diff((0..5_000).map(length).sum::<u64>() * 1_000) < 2_500);
    assert!(groups.iter().any(|tasks| (tasks.count, tasks.duration) == (1, 900_000)));
}

#[test]
fn a_log_in_progress_is_replayed_as_far_as_it_had_come() {
    let text = fixture("spark.jsonl");
    let workload = read(&text[..text.find("1700000052000").unwrap()]);
    assert_eq!(seconds(&workload.jobs[0]), [[30, 30]]);
    assert_eq!(workload.jobs[0].observed().unwrap().turnaround_time, None);
    assert!(has_note(&workload.notes, "left out: line 10 of trace") && has_note(&workload.notes, "has no end"));
    assert_refused(&text[text.find(r#"{"Event":"SparkListenerStageSub"#).unwrap()..], "trace: this event log has no");
}

#[test]
fn a_log_in_which_no_application_starts_is_not_passed_over() {
    let (text, one_line) = (fixture("spark.jsonl"), fixture("spark.jsonl").replace('\n', "\r"));
    assert_refused(&one_line, "trace: no application starts");
    let workload = read(&format!("{text}{}", text.lines().next().unwrap()));
    assert!(workload.jobs.len() == 1 && has_note(&workload.notes, "no application starts in: trace"));
}

#[test]
fn of_logs_one_after_another_each_application_has_its_last_attempt() {
    let first = fixture("spark.jsonl");
    let second = first.replace(r#""User""#, r#""App Attempt ID":"2","User""#).replace("1700000075000", "1700000085000");
    let workload = read(&[second, first.clone(), first.replace("_0007", "_0008")].concat());
    assert_eq!(workload.jobs.iter().map(|job| seconds(job)[1][0]).collect::<Vec<_>>(), [30, 20]);
    assert!(has_note(&workload.notes, "only the last attempt is replayed of: application_1700000000000_0007"));
}

#[test]
fn a_window_that_begins_within_a_stage_has_its_executors_at_once() {
    let mut workload = read(&fixture("spark.jsonl"));
    workload.cut(30_000, None);
    assert_eq!(seconds(&workload.jobs[0]), [vec![12, 22], vec![20]]);
    assert_eq!(run(workload).jobs[0].waiting_time(), Some(0));
}

#[test]
fn a_window_that_begins_after_the_last_stage_keeps_only_the_rest() {
    let mut workload = read(&fixture("spark.jsonl"));
    workload.cut(80_000, None);
    assert_lasts(workload, 20);
}

#[cfg(feature = "cli")]
mod files {
    use std::path::Path;

    use proptest::prelude::*;
    use proptest::sample::Index;
    use serde_json::Value;
    use snapbox::cmd::{Command, OutputAssert, cargo_bin};

    use super::super::bad_input::seeded;
    use super::*;

    const LIVE: &str = "fixtures/live/spark";

    fn simulate(traces: &[&Path], flags: &[&str]) -> OutputAssert {
        let command = Command::new(cargo_bin!("yarn-fair")).args(["simulate", "--json"]).args(flags);
        traces.iter().fold(command, |command, trace| command.arg("--trace").arg(trace)).assert()
    }

    #[track_caller]
    fn summary(traces: &[&Path], flags: &[&str]) -> Value {
        serde_json::from_slice(&simulate(traces, flags).success().get_output().stdout).unwrap()
    }

    fn packed() -> Vec<u8> {
        std::fs::read(format!("{LIVE}/eventlog.zstd")).unwrap()
    }

    #[test]
    fn a_rolling_log_is_one_application() {
        let (folder, text) = (tempfile::tempdir().unwrap(), fixture("spark.jsonl"));
        let log = folder.path().join("eventlog_v2_application_1700000000000_0007");
        let part = |number: usize| log.join(format!("events_{number}_application_1700000000000_0007"));
        std::fs::create_dir(&log).unwrap();
        std::fs::write(log.join("appstatus_application_1700000000000_0007"), "").unwrap();
        std::fs::write(folder.path().join("application_1700000000000_0008.zstd.inprogress"), "").unwrap();
        text.lines().zip(1..).for_each(|(line, number)| std::fs::write(part(number), line).unwrap());

        let whole = summary(&[Path::new("fixtures/traces/spark.jsonl")], &[]);
        assert_eq!(summary(&[&log], &[]), whole);
        let mut all = summary(&[folder.path()], &["--format", "spark"]);
        let notes = all["notes"].as_array_mut().unwrap();
        notes.remove(notes.iter().position(|note| note.to_string().contains("empty files are left out")).unwrap());
        assert_eq!(all, whole);
        std::fs::remove_file(part(7)).unwrap();
        assert!(summary(&[&log], &[])["notes"].to_string().contains("are missing or compacted"));
    }

    #[test]
    fn zstd_is_read_as_far_as_it_goes_and_other_codecs_are_named() {
        let folder = tempfile::tempdir().unwrap();
        let (file, packed) = (folder.path().join("log"), packed());
        std::fs::write(&file, &packed[..packed.len() - 100]).unwrap();
        let run = summary(&[&file], &[]);
        assert!(run["jobs"]["finished"] == 1 && run["notes"].to_string().contains("cut short"), "{run}");

        for (start, codec) in [(&b"LZ4Block%\0"[..], "lz4"), (b"\x82SNAPPY\0\0", "snappy"), (b"ZV\x01\0", "lzf")] {
            std::fs::write(&file, start).unwrap();
            for flags in [&[][..], &["--format", "spark"]] {
                let refused = simulate(&[&file], flags).code(2);
                let message = String::from_utf8_lossy(&refused.get_output().stderr);
                assert!(message.contains(codec) && message.contains("compression.codec=zstd"), "{message}");
            }
        }
    }

    #[test]
    fn a_reply_gives_the_queue_the_user_and_the_submission() {
        let folder = tempfile::tempdir().unwrap();
        let reply = json!({"id": "application_1700000000000_0007", "queue": "root.moved", "user": "bo",
            "startedTime": START + 1_000, "launchTime": START + 3_000, "finishedTime": START + 101_000,
            "memorySeconds": 570_000, "vcoreSeconds": 280});
        let file = folder.path().join("apps.json");
        std::fs::write(&file, reply.to_string()).unwrap();
        let run = summary(&[Path::new("fixtures/traces/spark.jsonl"), &file], &[]);
        assert_eq!((&run["queues"]["root.moved"]["jobs"]["finished"], &run["containers"]), (&json!(1), &json!(2)));
        // The 2 s for which it waited for its master are the simulation's to decide.
        assert!(run["simulated_ms"].as_u64().unwrap().abs_diff(98_000) <= 2_000, "{run}");
    }

    /// Live, preemption killed 3 containers, and the rival in `root.reports` waited 20.6 s for its first task.
    #[test]
    fn a_live_run_has_its_kills_and_its_rival_s_wait() {
        let [events, log, conf] = ["eventlog.zstd", "rm.log.gz", "conf"].map(|name| format!("{LIVE}/{name}"));
        let mut kills = 0;
        for seed in 0..10 {
            let run = summary(&[events.as_ref(), log.as_ref()], &["--conf-dir", &conf, "--seed", &seed.to_string()]);
            let wait = run["queues"]["root.reports"]["waiting_time_ms"]["max"].as_f64().unwrap();
            assert!((wait / 20_600.0 - 1.0).abs() < 0.25, "{wait} ms at seed {seed}");
            assert!(run["notes"].to_string().contains("time 0 is 2026-12-25 21:32:20"), "{}", run["notes"]);
            kills += run["preempted"]["containers"].as_u64().unwrap();
        }
        assert!((23..=37).contains(&kills), "{kills} kills in 10 runs");
    }

    proptest! {
        #![proptest_config(seeded(40))]

        #[test]
        fn damaged_zstd_is_read_or_refused(edits in prop::collection::vec((any::<Index>(), any::<u8>()), 1..4)) {
            let (file, mut bytes) = (tempfile::NamedTempFile::new().unwrap(), packed());
            edits.into_iter().for_each(|(place, byte)| *place.get_mut(&mut bytes) = byte);
            std::fs::write(&file, bytes).unwrap();
            let code = simulate(&[file.path()], &["--nodes", "3"]).get_output().status.code();
            prop_assert!(matches!(code, Some(0..=2)), "{code:?}");
        }
    }
}
