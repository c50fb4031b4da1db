//! `--from` and `--to`.

use super::*;

#[test]
fn what_ran_at_the_start_of_a_window_runs_on_with_the_work_that_it_had_left() {
    let mut workload = read(&small_day().text());
    workload.cut(40_000, None);
    let [job] = &workload.jobs[..] else { panic!("the first has finished") };
    assert!(job.is_running_at_start());
    assert_eq!(job.observed().unwrap().turnaround_time, Some(35_000));
    let held: Vec<_> = outline(job)[0].iter().map(|&(count, _, held, _)| (count, held)).collect();
    assert_eq!(held, [(2, 4), (1, 25), (1, 30)]);
    let result = run_with_room(workload).jobs.remove(0);
    assert_eq!((result.master_started, result.first_task_started), (Some(0), Some(0)));
}

#[test]
fn a_window_may_be_given_on_the_clusters_clock_or_any_other() {
    let folder = folder(&[("rm.log", &small_day().text())]);
    let run = |window: &str| yarn_fair(&folder, &format!("simulate --json --trace rm.log {window}"));
    let after = run("--from 40s").json();
    assert_eq!(after["jobs"]["submitted"], 1);
    for from in ["10:00:50", "2026-03-01T10:00:50", "2026-03-01T08:00:50Z", "1772352050000"] {
        assert_eq!(run(&format!("--from {from}")).json(), after, "{from}");
    }
    assert_eq!(
        run("--to 10:00:15").json()["queues"].as_object().unwrap().keys().collect::<Vec<_>>(),
        ["root", "root.etl"]
    );
    for (window, message) in [
        ("--from 11:00", "--from: no job runs in this window; the submissions run from 2026-03-01 10:00:10 to"),
        ("--from 30s --to 20s", "--to: it is not after the start"),
        ("--from noon", "--from: \"noon\" is not a time"),
    ] {
        let run = run(window);
        assert!(run.code == 2 && run.errors.contains(message), "{}", run.errors);
    }
}

#[test]
fn a_trace_with_no_dates_is_cut_as_if_nothing_had_waited() {
    let folder =
        folder(&[("t.csv", "job,submit_s,count,duration_s\nover,0,1,10\nlong,0,1,100\nlate,70,1,5\nout,90,1,5\n")]);
    let run = yarn_fair(&folder, "simulate --json --trace t.csv --from 1m --to 80s");
    assert_eq!(run.json()["jobs"]["finished"], 2);
    assert!(run.json()["simulated_ms"].as_u64().unwrap().abs_diff(40_000) <= 2_000, "{}", run.out);
    assert!(yarn_fair(&folder, "simulate --trace t.csv --from 10:00").errors.contains("the workload has no dates"));
}
