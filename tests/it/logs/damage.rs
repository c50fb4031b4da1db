//! Cut lines, restarts and missing ends give a note, and lose nothing else.

use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::*;
use crate::traces::bad_input::{SPLINTERS, damage, seeded};

fn task_count(job: &Job) -> u32 {
    job.stages.iter().flat_map(|stage| &stage.tasks).map(|tasks| tasks.count).sum()
}

#[test]
fn a_line_cut_anywhere_costs_no_container_and_no_name() {
    let text = small_day().text();
    let lines: Vec<&str> = text.lines().collect();
    let facts = |workload: &Workload| {
        let facts = |job: &Job| {
            let sizes: Vec<i64> =
                job.stages.iter().flat_map(|stage| &stage.tasks).map(|tasks| tasks.size.memory()).collect();
            let names = [job.name.clone(), job.queue.clone(), job.user.clone()];
            (names, job.submit, task_count(job), sizes.into_iter().max(), job.observed().unwrap().turnaround_time)
        };
        workload.jobs.iter().map(facts).collect::<Vec<_>>()
    };
    let whole = facts(&read(&text));
    for (index, line) in lines.iter().enumerate() {
        for length in (0..line.len()).step_by(3) {
            let cut = [&lines[..index], &[&line[..length]], &lines[index + 1..]].concat().join("\n");
            assert_eq!(facts(&read(&cut)), whole, "{}", &line[..length]);
        }
    }
    let cut = text.replacen("_0002_01_000003\tRESOURCE", "_0002_01_00\n", 1);
    let number = lines.iter().position(|line| line.contains("_0002_01_000003\tRESOURCE")).unwrap() + 1;
    assert_note(&read(&cut), &format!("lines of rm.log that are cut or damaged are left out: {number}"));
}

#[test]
fn a_container_with_no_end_is_as_long_as_its_fellows() {
    let workload = read(&small_day().only(|second, line| !(second == 54 && line.contains("_0002_01_000002"))));
    assert_eq!(outline(&workload.jobs[1]), outline(&read(&small_day().text()).jobs[1]));
    assert_note(
        &workload,
        &format!("a container's grant or end is missing, so it is as long as its fellows, in: {}", id(2)),
    );
}

#[test]
fn what_began_before_the_log_is_running_at_its_start() {
    let workload = read(&small_day().only(|second, _| second >= 20));
    let [early, whole] = &workload.jobs[..] else { panic!() };
    assert!(early.is_running_at_start() && !whole.is_running_at_start());
    assert_eq!((&*early.queue, outline(early)), ("root.etl", vec![vec![(1, 2_048, 24, 0)]]));
    assert_eq!(early.observed().unwrap().turnaround_time, None);
    assert_eq!(outline(whole), outline(&read(&small_day().text()).jobs[1]));
    assert_note(&workload, &format!("the start is missing, so only what the log shows is replayed of: {}", id(1)));
}

#[test]
fn what_outlasts_the_log_runs_to_its_end() {
    let workload = read(&small_day().only(|second, _| second <= 51));
    assert_eq!(outline(&workload.jobs[1]), [[(1, 2_048, 27, 0), (1, 2_048, 26, 0), (1, 2_048, 6, 0)]]);
    assert_note(&workload, &format!("not finished in the log, so replayed as far as they had come: {}", id(2)));
}

#[test]
fn a_restart_keeps_recovered_containers_and_ends_forgotten_ones() {
    let mut log = small_day();
    log.start(3, 21, "root.lost").grant(3, 2, 1_024, 25);
    log.line(35, "ResourceManager: Transitioned to active state");
    log.line(35, format!("RMAppImpl: {} State change from NEW to ACCEPTED on event = RECOVER", id(2)));
    log.state(2, 2, 36, "NEW to RUNNING").state(2, 3, 36, "NEW to RUNNING");
    let workload = read(&log.text());
    assert_eq!(workload.jobs[..2], read(&small_day().text()).jobs);
    assert_eq!(outline(&workload.jobs[2]), [[(1, 1_024, 10, 0)]]);
    assert_note(&workload, "the ResourceManager restarted at 2026-03-01 10:00:35");
}

#[test]
fn what_a_restart_logs_again_is_neither_new_nor_a_change_of_the_clock() {
    let mut log = Log::default();
    log.start(9, 0, "root.q").task(9, 2, 1_024, 4..7_300).finish(9, 7_301, "YARN");
    for app in 1..6 {
        log.start(app, 0, "root.q").finish(app, 60, "YARN");
    }
    let again = log.only(|second, line| second == 66 && line.contains("Application")).replace("10:01:06", "12:00:00");
    let accepted =
        log.only(|_, line| line.contains("Accepted") && line.contains(&id(9))).replace("10:00:00", "12:00:00");
    log.start(10, 7_210, "root.q").task(10, 2, 1_024, 7_214..7_220).finish(10, 7_221, "YARN");
    let workload = read(&(again + &accepted + &log.only(|second, _| second > 7_200)));
    let jobs = workload.jobs.iter().map(|job| (job.name.clone(), job.observed().unwrap().turnaround_time));
    assert_eq!(jobs.collect::<Vec<_>>(), [(id(9), None), (id(10), Some(11_000))]);
    assert_note(&workload, "they finished before the log begins");
    assert!(!workload.notes.concat().contains("summer time"), "{:?}", workload.notes);
}

#[test]
fn a_failure_whose_audit_line_is_broken_by_its_diagnostics_ends_the_application() {
    for diagnostics in [format!("Application {} failed", id(1)), "It failed".to_owned()] {
        let failure = format!("Failed\tTARGET=RMAppManager\tRESULT=FAILURE\tPERMISSIONS={diagnostics}\nat last");
        let mut log = small_day();
        log.start(3, 9_000, "root.q").finish(3, 9_010, "YARN");
        let workload = read(&log.only(|_, line| line.starts_with("RMAudit")).replacen("Succeeded", &failure, 1));
        assert_eq!(workload.jobs[0].overheads().cleanup, 7_000);
        assert!(!workload.notes.concat().contains("damaged"), "{:?}", workload.notes);
    }
}

#[test]
fn one_that_waited_for_its_master_when_the_log_began_is_submitted_then() {
    let mut log = small_day();
    log.start(3, 0, "root.q").attempt(3, 1, 60).task(3, 2, 1_024, 64..74).finish(3, 75, "YARN");
    let workload = read(&log.only(|second, _| second >= 10));
    let job = workload.jobs.iter().find(|job| job.name == id(3)).unwrap();
    assert_eq!((job.is_running_at_start(), job.observed().unwrap().turnaround_time), (false, Some(65_000)));
    assert_note(&workload, &format!("the start is missing, so only what the log shows is replayed of: {}", id(3)));
}

#[test]
fn a_missing_file_is_named_and_holds_no_container_for_ever() {
    let whole = Source::read("fixtures/live/base/rm.log.gz").unwrap();
    let lines: Vec<&str> = whole.text().lines().collect();
    let used = |workload: &Workload| workload.jobs.iter().map(Job::work).sum::<u128>() as f64;
    assert!(!read(whole.text()).notes.concat().contains("lines are missing"));
    for fifth in 1..4 {
        let workload =
            read(&[&lines[..lines.len() * fifth / 5], &lines[lines.len() * (fifth + 1) / 5..]].concat().join("\n"));
        assert_note(&workload, "lines are missing from");
        let ratio = used(&workload) / used(&read(whole.text()));
        assert!((0.7..1.3).contains(&ratio), "{ratio} without part {fifth}");
    }
}

#[test]
fn a_packed_file_that_is_cut_is_read_as_far_as_it_goes() {
    let packed = std::fs::read("fixtures/live/base/rm.log.gz").unwrap();
    let folder = folder(&[]);
    std::fs::write(folder.path().join("rm.log.gz"), &packed[..packed.len() / 2]).unwrap();
    let run = yarn_fair(&folder, "simulate --trace rm.log.gz --json");
    assert!(run.json()["jobs"]["finished"].as_u64() > Some(5));
    assert!(run.errors.contains("note: rm.log.gz is read only up to line"), "{}", run.errors);
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn a_mutated_log_is_refused_or_gives_jobs_that_run(
        kind in select(&["YARN", "MAPREDUCE", "SPARK"][..]),
        edits in prop::collection::vec((any::<Index>(), select(SPLINTERS), prop::option::weighted(0.4, 0..9_usize)), 0..12),
        moves in prop::collection::vec(any::<(Index, Index, bool)>(), 0..30),
        from in 0..100_000_u64,
    ) {
        let mut log = small_day();
        log.start(3, 30, "root.a.b").preempted(3, 2, 2_048, 34..40).task(3, 3, 2_048, 35..50).preempt(3, 1, 1_024, 52);
        log.attempt(3, 2, 53).task(3, 2, 2_048, 56..70).satisfied(3, 57).task(3, 3, 3_072, 71..80).finish(3, 81, kind);
        let mut lines: Vec<String> = log.text().lines().map(String::from).collect();
        for (line, other, is_lost) in moves {
            let time = other.get(&lines)[..23].to_owned();
            let line = line.index(lines.len());
            if is_lost { lines.remove(line); } else { lines[line].replace_range(..23, &time); }
        }
        let mut text = lines.join("\n");
        edits.into_iter().for_each(|(place, splinter, cut)| damage(&mut text, place, splinter, cut));
        let Ok(mut workload) = read_trace(&Source::new("rm.log", text), &TraceOptions::new(&Config::default())) else { return Ok(()) };
        let tasks = workload.jobs.iter().flat_map(|job| &job.stages).flat_map(|stage| &stage.tasks);
        prop_assert!(tasks.clone().all(|tasks| tasks.count > 0 && tasks.duration > 0));
        workload.cut(from / 2 * (from % 2), None);
        workload.nodes = vec![NodeSpec::new("n", Resources::new(65_536, 64))];
        Simulation::new(Config::default(), workload, Options::default()).unwrap().run_steps(2_000).unwrap();
    }
}
