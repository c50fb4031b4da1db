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
