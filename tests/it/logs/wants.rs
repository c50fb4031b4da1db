//! Waiting is not replayed as work, and killed work is not counted twice.

use super::*;

/// One application on a node that is full whenever it holds two tasks.
fn alone() -> Log {
    let mut log = Log::default();
    log.node("n1:8041", 5_120).start(1, 0, "root.q");
    log
}

fn only_job(log: &Log) -> Job {
    read(&log.text()).jobs.remove(0)
}

#[test]
fn containers_that_waited_are_all_asked_for_at_once() {
    let results = run_with_room(read(&small_day().text()));
    // It took 65 s on the full node.
    assert!((34_000..38_000).contains(&results.jobs[1].turnaround_time().unwrap()), "{:?}", results.jobs[1]);
}

#[test]
fn the_time_that_an_ask_takes_to_show_is_no_delay() {
    assert_eq!(only_job(&small_day()).stages[0].tasks[0].delay, 0);
}

#[test]
fn what_is_granted_after_a_request_fell_to_zero_follows_the_tasks_before() {
    let mut log = alone();
    log.task(1, 2, 2_048, 4..34).task(1, 3, 2_048, 4..44).satisfied(1, 5);
    log.task(1, 4, 2_048, 46..66).satisfied(1, 47).finish(1, 67, "YARN");
    let job = only_job(&log);
    assert_eq!(*job.master_model(), MasterModel::Replay { after: vec![0, 2], keeps_progress: false });
    assert_eq!(outline(&job), [vec![(1, 2_048, 30, 0), (1, 2_048, 40, 0)], vec![(1, 2_048, 20, 1)]]);
    assert!(run_with_room(Workload::new(vec![job])).jobs[0].turnaround_time().unwrap().abs_diff(67_000) < 2_000);
}

#[test]
fn a_pause_with_room_to_spare_is_the_applications_own() {
    let mut log = Log::default();
    log.node("n1:8041", 65_536).start(1, 0, "root.q");
    log.task(1, 2, 2_048, 100..130).satisfied(1, 101).finish(1, 131, "YARN");
    assert_eq!(outline(&only_job(&log)), [[(1, 2_048, 30, 95)]]);
}

#[test]
fn the_same_pause_on_a_full_cluster_is_a_wait() {
    let mut log = alone();
    log.task(1, 2, 2_048, 100..130).satisfied(1, 101).finish(1, 131, "YARN");
    log.start(2, 0, "root.other").task(2, 2, 3_072, 4..99).finish(2, 100, "YARN");
    assert_eq!(outline(&only_job(&log)), [[(1, 2_048, 30, 0)]]);
}

#[test]
fn a_surplus_container_is_no_task() {
    let mut log = alone();
    log.task(1, 2, 2_048, 4..34)
        .grant(1, 3, 2_048, 5)
        .end(1, 3, 2_048, 6, "ACQUIRED to RELEASED")
        .finish(1, 35, "YARN");
    assert_eq!(outline(&only_job(&log)), [[(1, 2_048, 30, 0)]]);
}

#[test]
fn a_killed_task_counts_once_and_an_executor_keeps_what_it_had_done() {
    for (kind, held) in [("YARN", 30), ("SPARK", 50)] {
        let mut log = alone();
        log.preempted(1, 2, 2_048, 4..24).satisfied(1, 5).task(1, 3, 2_048, 60..90).finish(1, 91, kind);
        let workload = read(&log.text());
        assert_eq!(outline(&workload.jobs[0]), [[(1, 2_048, held, 0)]]);
        assert_eq!(workload.jobs[0].observed().unwrap().preempted, Some(1));
    }
}

#[test]
fn an_executor_that_is_killed_in_the_replay_goes_on_where_it_stopped() {
    let finish = |keeps_progress| {
        let mut job = Job::new("j", 0).stage([yarn_fair::workload::Tasks::new(1, Resources::new(4_096, 1), 100_000)]);
        job.master = None;
        let mut workload = Workload::new(vec![job.run_by(MasterModel::Replay { after: vec![0], keeps_progress })]);
        workload.nodes = ["a", "b"].map(|name| NodeSpec::new(name, Resources::new(4_096, 1))).into();
        let finishes = ["a", "b"].map(|node| {
            let mut options = Options::default();
            options.changes.push((60_000, yarn_fair::sim::Intervention::FailNode(node.into())));
            Simulation::new(Config::default(), workload.clone(), options).unwrap().run().unwrap().jobs[0]
                .finished
                .unwrap()
        });
        finishes[0].max(finishes[1]) / 10_000
    };
    assert_eq!([finish(true), finish(false)], [10, 16]);
}

#[test]
fn a_lost_attempt_is_left_out_and_one_that_failed_is_kept() {
    for (is_preempted, tasks) in [(true, 1), (false, 2)] {
        let mut log = alone();
        log.task(1, 2, 2_048, 4..14);
        if is_preempted {
            log.preempt(1, 1, 1_024, 20);
        } else {
            log.end(1, 1, 1_024, 20, "RUNNING to COMPLETED");
        }
        log.attempt(1, 2, 21).task(1, 2, 2_048, 24..34).finish(1, 35, "YARN");
        assert_eq!(read(&log.text()).notes.iter().any(|note| note.contains("earlier attempt")), is_preempted);
        assert_eq!(only_job(&log).stages.iter().map(|stage| stage.tasks[0].count).sum::<u32>(), tasks);
    }
}

#[test]
fn map_reduce_recovers_its_finished_maps_in_a_new_attempt() {
    let mut log = alone();
    log.task(1, 2, 2_048, 4..14).grant(1, 3, 2_048, 14).preempt(1, 1, 1_024, 20).end(
        1,
        3,
        2_048,
        20,
        "RUNNING to KILLED",
    );
    log.attempt(1, 2, 21).task(1, 2, 2_048, 24..44).finish(1, 45, "MAPREDUCE");
    assert_eq!(outline(&only_job(&log)), [[(1, 2_048, 10, 0), (1, 2_048, 20, 0)]]);
}

#[test]
fn a_reduce_that_starts_early_works_only_from_the_last_map_on() {
    for (size, is_audit_alone) in [(1_024, false), (2_048, false), (1_024, true)] {
        let mut log = alone();
        log.task(1, 2, 2_048, 4..24).task(1, 3, 2_048, 4..25).task(1, 4, size, 25..80);
        log.task(1, 5, 2_048, 26..46).task(1, 6, 2_048, 50..70).satisfied(1, 51).finish(1, 80, "MAPREDUCE");
        let job = read(&log.only(|_, line| !is_audit_alone || line.starts_with("RMAudit"))).jobs.remove(0);
        assert_eq!(*job.master_model(), MasterModel::MAP_REDUCE);
        let reduce = &job.stages[1].tasks;
        assert_eq!((reduce.len(), reduce[0].size.memory(), reduce[0].duration), (1, size.into(), 10_000));
    }
}

#[test]
fn a_reduce_that_was_not_asked_for_in_an_empty_cluster_shows_the_slow_start() {
    let mut log = Log::default();
    log.node("n1:8041", 65_536).start(1, 0, "root.q");
    (2..6).for_each(|map| _ = log.task(1, map, 2_048, 4..u64::from(map) * 20));
    log.satisfied(1, 5).task(1, 6, 1_024, 82..110).finish(1, 110, "MAPREDUCE");
    let MasterModel::MapReduce { slow_start } = *only_job(&log).master_model() else { panic!() };
    assert_eq!((slow_start * 4.0).ceil(), 3.0);
}

#[test]
fn an_unmanaged_master_takes_no_container() {
    let mut log = alone();
    log.task(1, 2, 2_048, 4..34).finish(1, 35, "YARN");
    let job = read(&log.only(|_, line| !line.contains("_01_000001"))).jobs.remove(0);
    assert_eq!((&job.master, outline(&job)), (&None, vec![vec![(1, 2_048, 30, 0)]]));
}

#[test]
fn a_wait_for_vcores_is_a_wait() {
    let mut log = Log::default();
    log.node("n1:8041", 65_536).start(1, 0, "root.q").task(1, 2, 2_048, 100..130).finish(1, 131, "YARN");
    log.start(2, 0, "root.other");
    (2..16).for_each(|number| _ = log.task(2, number, 1_024, 4..99));
    assert_eq!(outline(&only_job(log.finish(2, 100, "YARN"))), [[(1, 2_048, 30, 0)]]);
}

#[test]
fn the_wait_of_one_stage_is_not_the_delay_of_the_next() {
    let mut log = alone();
    log.task(1, 2, 2_048, 100..130).satisfied(1, 101).task(1, 3, 2_048, 103..130).finish(1, 131, "TEZ");
    log.start(2, 0, "root.other").task(2, 2, 3_072, 4..99).finish(2, 100, "YARN");
    assert_eq!(outline(&only_job(&log)), [[(1, 2_048, 30, 0)], [(1, 2_048, 27, 2)]]);
}

#[test]
fn containers_that_outlive_their_master_are_kept() {
    let mut log = alone();
    log.task(1, 2, 2_048, 4..100).preempt(1, 1, 1_024, 20).attempt(1, 2, 21).finish(1, 101, "Apache Flink");
    assert_eq!(outline(&only_job(&log)), [[(1, 2_048, 96, 0)]]);
}

#[test]
fn long_maps_that_start_last_are_no_reduces() {
    let mut log = alone();
    (2..6).for_each(|map| _ = log.task(1, map, 1_024, 4..14));
    log.task(1, 6, 1_024, 14..200).task(1, 7, 1_024, 14..300).satisfied(1, 15).finish(1, 300, "MAPREDUCE");
    assert_eq!(outline(&only_job(&log)), [[(4, 1_024, 10, 0), (1, 1_024, 186, 0), (1, 1_024, 286, 0)]]);
}

#[test]
fn an_opportunistic_container_is_no_task() {
    let mut log = alone();
    log.state(1, 3, 4, "NEW to ACQUIRED").end(1, 3, 1_024, 20, "RUNNING to COMPLETED");
    assert_eq!(outline(&only_job(log.task(1, 2, 2_048, 4..34).finish(1, 35, "YARN"))), [[(1, 2_048, 30, 0)]]);
}
