//! Runs of a live Hadoop 3.5.0, made by `benches/live`.

use std::collections::BTreeMap;

use super::*;

const QUEUES: [&str; 4] = ["root.ingest", "root.office.billing", "root.office.dashboards", "root.science"];

/// By queue, the mean turnaround that the log shows, and the mean over ten seeds under `conf`.
fn turnarounds(log: &str, conf: &str) -> BTreeMap<String, [f64; 2]> {
    let arguments = format!("simulate --json --seeds 10 --trace {log}/rm.log.gz --conf-dir {conf}/conf");
    let summary = yarn_fair("fixtures/live", &arguments).json();
    assert_eq!(summary["observed"]["jobs"], 22);
    let figures = |queue: &Value| {
        let simulated = &queue["simulated"];
        [&queue["observed"], &simulated["mean"]].map(|time| time.as_f64().unwrap())
    };
    let queues = summary["over_seeds"]["turnaround_time_mean_ms"].as_object().unwrap();
    queues.iter().map(|(name, queue)| (name.clone(), figures(queue))).collect()
}

#[test]
fn the_log_gives_the_tasks_that_were_submitted_whatever_was_killed() {
    let workload = std::fs::read_to_string("fixtures/live/workload.txt").unwrap();
    for run in ["base", "changed", "preempt"] {
        let log = Source::read(format!("fixtures/live/{run}/rm.log.gz")).unwrap();
        let jobs = read(log.text()).jobs;
        for row in workload.lines().skip(1).map(|line| line.split_whitespace().collect::<Vec<_>>()) {
            let job = jobs.iter().find(|job| job.label() == Some(row[0])).unwrap();
            let stages = outline(job)
                .into_iter()
                .map(|groups| [groups.iter().map(|group| i64::from(group.0)).sum(), groups[0].1]);
            let wanted = row[5..].chunks(3).map(|stage| [0, 1].map(|column| stage[column].parse::<i64>().unwrap()));
            assert_eq!((&*job.queue, stages.collect::<Vec<_>>()), (row[2], wanted.collect()), "{} in {run}", row[0]);
        }
    }
}

#[test]
fn kills_are_counted_over_the_same_jobs_both_ways() {
    let summary = |window| {
        yarn_fair(
            "fixtures/live/preempt",
            &format!("simulate --json --conf-dir conf --trace rm.log.gz --from {window}"),
        )
        .json()
    };
    let (whole, window) = (summary("0s"), summary("60s"));
    let kills = |summary: &Value, side: &str| summary["observed"]["preempted_containers"][side].as_u64();
    assert_eq!(
        [kills(&whole, "observed"), kills(&whole, "simulated")],
        [Some(31), whole["preempted"]["containers"].as_u64()]
    );
    assert!(
        kills(&window, "simulated") < window["preempted"]["containers"].as_u64(),
        "those running then have no count"
    );
}

#[test]
fn a_replay_is_near_what_was_observed() {
    for run in ["base", "changed", "preempt"] {
        let queues = turnarounds(run, run);
        let [observed, mean] = queues["root"];
        assert!((mean / observed - 1.0).abs() < 0.07, "{run}: {mean} for {observed}");
        // One queue's few jobs hang on chance: two runs of the base differed by 13% on average.
        let misses = QUEUES.map(|queue| (queues[queue][1] / queues[queue][0] - 1.0).abs());
        assert!(misses.iter().sum::<f64>() / 4.0 < 0.15, "{run}: {misses:?}");
    }
}

#[test]
fn the_base_predicts_which_way_each_queue_goes() {
    let base = turnarounds("base", "base");
    for run in ["changed", "preempt"] {
        let (live, predicted) = (turnarounds(run, run), turnarounds("base", run));
        for queue in QUEUES {
            assert_eq!(predicted[queue][1] > base[queue][1], live[queue][0] > base[queue][0], "{queue} in {run}");
        }
    }
}
