//! Series of `/apps` replies.

use proptest::prelude::*;
use proptest::sample::Index;
use serde_json::{Value, json};
use yarn_fair::NodeSpec;
use yarn_fair::formats::allocations::{self, Strictness};
use yarn_fair::sim::{Options, Simulation};
use yarn_fair::workload::{Evidence, MasterModel};

use super::bad_input::seeded;
use super::*;

/// Some equal containers: how many, their MB and priority, and the seconds of their ask, grant and end.
type Held = (i64, i64, i64, [i64; 3]);

/// What a poller sees of an application whose master, of 2048 MB, runs from its submission until `end`.
fn polls(kind: &str, containers: &[Held], end: i64, every: usize) -> Vec<Value> {
    let reply = |now: i64| {
        let (mut count, mut memory, mut used, mut requests) = (1, 2_048, 2_048 * now, Vec::new());
        for &(number, size, priority, [asked, granted, ended]) in containers {
            used += number * size * (now.min(ended) - granted).max(0);
            if (granted..ended).contains(&now) {
                (count, memory) = (count + number, memory + number * size);
            } else if (asked..granted).contains(&now) {
                requests.extend(["*", "/rack"].map(|place| {
                    json!({"priority": priority, "resourceName": place, "numContainers": number,
                        "capability": {"memory": size, "vCores": 1}})
                }));
            }
        }
        json!({"apps": {"app": [{"id": "application_1_0001", "applicationType": kind, "startedTime": 1_000,
            "launchTime": 1_000, "elapsedTime": now * 1_000, "finishedTime": if now == end { 1_000 + end * 1_000 } else { 0 },
            "state": if now == end { "FINISHED" } else { "RUNNING" }, "runningContainers": count, "allocatedMB": memory,
            "allocatedVCores": count, "memorySeconds": used, "vcoreSeconds": used / 2_048, "resourceRequests": requests}]}})
    };
    (1..end).step_by(every).chain([end]).map(reply).collect()
}

fn joined(replies: &[Value]) -> String {
    replies.iter().map(|reply| format!("{reply}\n")).collect()
}

/// Seconds, on a cluster with room for everything.
fn turnaround_with_room(mut workload: Workload) -> f64 {
    workload.nodes = (0..300).map(|node| NodeSpec::new(format!("n{node}"), Resources::new(65_536, 16))).collect();
    let results = Simulation::new(Config::default(), workload, Options::default()).unwrap().run().unwrap();
    results.jobs[0].turnaround_time().unwrap() as f64 / 1e3
}

#[track_caller]
fn assert_about(seconds: f64, wanted: f64) {
    assert!((seconds - wanted).abs() <= 0.05 * wanted + 8.0, "{seconds} for {wanted}");
}

/// 200 tasks that were all wanted at once, and ran 10 at a time.
fn throttled(seconds: i64) -> Vec<Held> {
    (0..20).map(|wave| (10, 4_096, 20, [2, 2 + wave * seconds, 2 + (wave + 1) * seconds])).collect()
}

#[test]
fn a_wait_for_tasks_is_not_replayed_as_work() {
    for (kind, seconds, every) in [("YARN", 600, 4), ("YARN", 600, 70), ("MAPREDUCE", 600, 70), ("YARN", 20, 60)] {
        let workload = read(&joined(&polls(kind, &throttled(seconds), 3 + 20 * seconds, every)));
        let job = &workload.jobs[0];
        assert_eq!((job.observed().unwrap().evidence, &job.master), (Evidence::Polls, &Some(Resources::new(2_048, 1))));
        let work = 200 * 4_096 * 1_000 * seconds;
        assert!((job.work() as f64 / work as f64 - 1.0).abs() < 0.001, "{job:?}");
        // An ask is known only to within the time between two polls.
        let turnaround = turnaround_with_room(workload);
        assert!((turnaround - seconds as f64).abs() < 10.0 + every as f64, "{turnaround} with polls every {every} s");
    }
}

#[test]
fn executors_that_never_came_would_have_shared_the_work() {
    let held = [(10, 4_096, 1, [2, 2, 3_602]), (50, 4_096, 1, [2, 3_602, 3_602])];
    assert_about(turnaround_with_room(read(&joined(&polls("SPARK", &held, 3_603, 10)))), 600.0);
}

#[test]
fn a_later_stage_follows_the_one_before_and_not_the_clock() {
    let held = [(4, 1_024, 0, [2, 500, 600]), (2, 3_072, 0, [650, 650, 750])];
    let workload = read(&joined(&polls("YARN", &held, 752, 4)));
    assert_eq!(*workload.jobs[0].master_model(), MasterModel::Replay { after: vec![0, 4], keeps_progress: false });
    assert_about(turnaround_with_room(workload), 250.0);
}

#[test]
fn containers_that_were_never_seen_to_wait_are_told_by_their_size() {
    let held = [(6, 1_024, 20, [2, 2, 102]), (2, 4_096, 10, [102, 102, 302])];
    let stages = outline(&read(&joined(&polls("YARN", &held, 303, 4))).jobs[0]);
    let sizes: Vec<_> =
        stages.iter().flatten().map(|&(count, memory, _, time)| (count, memory, (time + 5_000) / 10_000)).collect();
    assert_eq!(sizes, [(6, 1_024, 10), (2, 4_096, 20)]);
}

#[test]
fn a_reduce_that_waits_for_the_maps_is_not_working() {
    let held = [(1, 1_024, 20, [2, 2, 102]), (1, 1_024, 20, [2, 900, 1_000]), (1, 3_072, 10, [104, 112, 1_050])];
    assert_about(turnaround_with_room(read(&joined(&polls("MAPREDUCE", &held, 1_051, 4)))), 150.0);
}

#[test]
fn a_preempted_task_is_run_once() {
    let held = [(3, 1_024, 0, [2, 2, 202]), (2, 1_024, 0, [2, 10, 100]), (2, 1_024, 0, [100, 300, 500])];
    let mut replies = polls("YARN", &held, 501, 4);
    for app in replies.iter_mut().map(|reply| &mut reply["apps"]["app"][0]) {
        app["numNonAMContainerPreempted"] = json!(if app["elapsedTime"].as_u64() >= Some(100_000) { 2 } else { 0 });
    }
    let workload = read(&joined(&replies));
    assert_eq!(workload.jobs[0].observed().unwrap().preempted, Some(2));
    assert_eq!(outline(&workload.jobs[0]).iter().flatten().map(|tasks| tasks.0).sum::<u32>(), 5);
    assert_about(turnaround_with_room(workload), 200.0);
}

#[test]
fn polls_without_requests_say_that_they_cannot_show_a_wait() {
    let text = joined(&polls("YARN", &throttled(60), 1_203, 4)).replace("resourceRequests", "other");
    let workload = read(&text);
    assert_eq!(workload.jobs[0].observed().unwrap().evidence, Evidence::Totals);
    assert!(has_note(&workload.notes, "no poll has resourceRequests"));
}

#[test]
fn neither_order_nor_repeats_matter() {
    let mut replies = polls("YARN", &throttled(60), 1_203, 25);
    let plain = read(&joined(&replies));
    replies.reverse();
    assert_eq!(read(&joined(&replies).repeat(2)), plain);
}

#[cfg(feature = "cli")]
#[test]
fn polls_may_be_several_files_or_a_folder() {
    use snapbox::cmd::{Command, cargo_bin};

    let folder = tempfile::tempdir().unwrap();
    let replies = polls("YARN", &throttled(60), 1_203, 100);
    let files: Vec<_> = (0..replies.len()).map(|number| folder.path().join(format!("{number}.json"))).collect();
    files.iter().zip(&replies).for_each(|(file, reply)| std::fs::write(file, reply.to_string()).unwrap());
    let simulate = || Command::new(cargo_bin!("yarn-fair")).args(["simulate", "--json"]);
    let output = |command: Command| command.assert().success().get_output().stdout.clone();
    let from_one = output(simulate().args(["--trace", "-"]).stdin(joined(&replies)));
    assert_eq!(output(simulate().arg("--trace").arg(folder.path())), from_one);
    assert_eq!(output(files.iter().fold(simulate(), |command, file| command.arg("--trace").arg(file))), from_one);
}

/// The median error of turnaround, in seconds, over the applications of a live run and five seeds.
fn median_error(text: &str) -> f64 {
    let source = Source::read("fixtures/live/polls/fair-scheduler.xml").unwrap();
    let config = allocations::read(&source, &Settings::default(), Strictness::Hadoop).unwrap().config;
    let mut workload = read_with(text, &TraceOptions::new(&config)).unwrap();
    workload.nodes = (0..3).map(|node| NodeSpec::new(format!("n{node}"), Resources::new(12_288, 16))).collect();
    let mut errors = Vec::new();
    for seed in 0..5 {
        let mut options = Options::default();
        options.seed = seed;
        let results = Simulation::new(config.clone(), workload.clone(), options).unwrap().run().unwrap();
        for (job, result) in workload.jobs.iter().zip(&results.jobs) {
            errors.push(job.observed().unwrap().turnaround_time.unwrap().abs_diff(result.turnaround_time().unwrap()));
        }
    }
    errors.sort_unstable();
    errors[errors.len() / 2] as f64 / 1e3
}

#[test]
fn the_polls_of_a_live_run_replay_it_better_than_its_last_reply() {
    let source = Source::read("fixtures/live/polls/apps-every-4s.json.gz").unwrap();
    let last = source.text().trim_end().lines().last().unwrap();
    let (polls, totals) = (median_error(source.text()), median_error(last));
    assert!(polls < 15.0 && polls < totals / 2.0, "{polls} s from polls, {totals} s from totals");
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn polls_with_wrong_figures_are_refused_or_give_a_job_that_can_run(
        kind in prop::sample::select(&["YARN", "MAPREDUCE", "SPARK"][..]),
        held in prop::collection::vec((1..9_i64, 1..5_i64, 1..3_i64, [0..60_i64, 0..60, 0..60]), 0..5),
        every in 3..40_usize,
        edits in prop::collection::vec(
            (any::<Index>(), any::<Index>(), prop::sample::select(&[-1, 0, 1, 7, 70_000, 1 << 31, i64::MAX][..])), 0..4),
    ) {
        const KEYS: [&str; 9] = ["elapsedTime", "launchTime", "finishedTime", "runningContainers", "allocatedMB",
            "allocatedVCores", "memorySeconds", "numAMContainerPreempted", "numNonAMContainerPreempted"];
        let held: Vec<Held> = held.into_iter().map(|(count, size, priority, [ask, wait, run])| {
            (count, size * 1_024, priority * 10, [ask, ask + wait, ask + wait + run])
        }).collect();
        let mut replies = polls(kind, &held, 180, every);
        for (reply, key, value) in edits {
            reply.get_mut(&mut replies)["apps"]["app"][0][*key.get(&KEYS)] = json!(value);
        }
        if let Ok(mut workload) = read_with(&joined(&replies), &TraceOptions::new(&Config::default())) {
            let mut tasks = workload.jobs[0].stages.iter().flat_map(|stage| &stage.tasks);
            prop_assert!(tasks.all(|tasks| tasks.count > 0 && tasks.duration > 0));
            workload.nodes.push(NodeSpec::new("n", Resources::new(8_192, 8)));
            prop_assert_eq!(Simulation::new(Config::default(), workload, Options::default()).err(), None);
        }
    }
}
