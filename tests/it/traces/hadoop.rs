//! The three formats of Hadoop's Scheduler Load Simulator.

use yarn_fair::workload::{Host, MasterModel};

use super::*;

#[test]
fn sls_jobs_are_staged_by_their_type() {
    let workload = read(&fixture("sls.json"));
    let [feed, sort, first, second] = workload.jobs.as_slice() else { panic!("{workload:?}") };
    assert_eq!(outline(feed), [[(2, 1_024, 1, 10_000)]]);
    assert_eq!(
        [feed, first].map(Job::master_model),
        [&MasterModel::SlsStream { lifetime: 60_000 }, &MasterModel::SlsDag]
    );
    assert_eq!(outline(sort), [[(3, 1_024, 1, 5_000)], [(1, 3_072, 2, 9_000)]]);
    assert_eq!((sort.master.clone(), sort.stages[1].tasks[0].priority), (Some(Resources::new(2_048, 1)), 10));
    assert_eq!(sort.stages[0].tasks[0].host, Some(Box::new(Host::new("/rack1", "node1"))));
    assert_eq!((first.name.as_str(), second.name.as_str(), &first.stages), ("1", "2", &second.stages));
    let dag: Vec<_> = first.stages[0].tasks.iter().map(|tasks| (tasks.priority, tasks.delay)).collect();
    assert_eq!(dag, [(20, 0), (20, 1_500)]);
    let racks: Vec<&str> = workload.nodes.iter().map(|node| node.rack.as_str()).collect();
    assert_eq!(racks, ["/rack0", "/rack1"].repeat(3));
    assert!(workload.notes.is_empty());
}

#[test]
fn sls_objects_may_be_concatenated_or_listed() {
    let job = r#"{"job.start.ms": 5, "job.id": "a // b", "job.tasks": [{"duration.ms": 1000}]}"#;
    let expected = read(&format!("{job}{job}"));
    assert_eq!(expected.jobs[1].name, "a // b");
    for text in [
        format!("[{job}, {job},]"),
        format!("{job},\r\n{job}"),
        format!("# remark\n{job} /* \" */ {job} // end"),
        format!("{job}{}", job.replace("job.start.ms\": 5", "JOB.START.MS\": \" 5.0\"").replace("1000", "1e3,")),
    ] {
        assert_eq!(read(&text), expected, "{text}");
    }
}

#[test]
fn sls_faults_name_their_line_and_value() {
    let clean = fixture("sls.json");
    for (from, to, start) in [
        ("\"count\": 3", "\"count\": 2.5", "trace:8: count is 2.5; give a whole number"),
        ("\"7000\"", "\"soon\"", "trace:8: container.end.ms is \"soon\"; give a whole number"),
        ("\"dag\"", "\"spark\"", "trace:12: yarn.sls.am.type is \"spark\"; give one of: mapreduce, dag, stream"),
        ("\"job.count\": 2", "\"job.count\": 2, \"job.count\": 3", "trace:12: job.count is given twice"),
        ("\"am.memory-mb\":", "\"am.memory-mb\"", "trace:5: this is not valid JSON"),
    ] {
        assert_refused(&clean.replace(from, to), start);
    }
    assert_refused(r#"{"job.tasks": [{"container.duration": 5}]}"#, "trace:1: this task has no length");
    assert!(has_note(&read(&clean.replace("job.user", "job.usr")).notes, "declared resources: job.usr"));
}

#[test]
fn rumen_replays_last_attempts_from_the_first_submission() {
    let workload = read(&fixture("rumen.json"));
    let starts: Vec<_> = workload.jobs.iter().map(|job| (job.submit, job.queue.as_str())).collect();
    assert_eq!(starts, [(0, "adhoc"), (30_000, "etl")]);
    assert_eq!(outline(&workload.jobs[1]), [[(1, 1_024, 1, 20_000)], [(1, 1_024, 1, 5_000)]]);
    assert_eq!(workload.nodes.iter().map(|node| node.name.as_str()).collect::<Vec<_>>(), ["b", "c"]);
    assert!(has_note(&workload.notes, "never ended: 1") && !has_note(&workload.notes, "look like seconds"));
    assert!(has_note(&read(r#"{"jobID": "a", "submitTime": 1700000000}"#).notes, "look like seconds"));
}

#[test]
fn synth_draws_from_the_distributions_it_is_given() {
    let workload = read(&fixture("synth.json").replace("\"num_jobs\": 40", "\"num_jobs\": 4000"));
    assert_eq!((workload.jobs.len(), workload.nodes.len(), workload.nodes[4].rack.as_str()), (4_000, 8, "/rack1"));
    let (batch, feeds): (Vec<&Job>, Vec<&Job>) = workload.jobs.iter().partition(|job| job.queue == "etl");
    assert!((2_900..3_100).contains(&batch.len()));
    assert!(batch.iter().all(|job| (10_000..70_000).contains(&job.submit)));
    assert!(
        batch
            .iter()
            .all(|job| outline(job)[1].iter().map(|&(count, mb, ..)| i64::from(count) * mb).sum::<i64>() == 3 * 2_048)
    );

    // A deviation of zero means a sixth of the mean.
    let times: Vec<f64> = batch.iter().map(|job| job.stages[0].tasks[0].duration as f64).collect();
    let mean = times.iter().sum::<f64>() / times.len() as f64;
    let deviation = (times.iter().map(|time| (time - mean).powi(2)).sum::<f64>() / times.len() as f64).sqrt();
    assert!((mean - 30_000.0).abs() < 300.0 && (deviation - 5_000.0).abs() < 300.0, "{mean} {deviation}");

    assert!(feeds.iter().all(|job| matches!(outline(job)[0][..], [(1 | 4, 1_024.., 1, 5_000)])));
    assert!(feeds.iter().all(|job| *job.master_model() == MasterModel::SlsStream { lifetime: 90_000 }));
    assert!((200..300).contains(&feeds.iter().filter(|job| job.stages[0].tasks[0].count == 4).count()));
}

#[test]
fn a_given_seed_replaces_that_of_the_synth_file() {
    let seeded = |seed| {
        let config = Config::default();
        let mut options = TraceOptions::new(&config);
        options.seed = seed;
        read_with(&fixture("synth.json"), &options).unwrap().jobs
    };
    assert_eq!(seeded(None), seeded(Some(7)));
    assert_ne!(seeded(None), seeded(Some(8)));
}

#[test]
fn synth_tasks_share_times_where_there_would_be_too_many_groups() {
    let text = fixture("synth.json").replace("\"mtasks_avg\": 20,", "\"mtasks_avg\": 110000,");
    let workload = read(&text.replace("\"workload_weight\": 1", "\"workload_weight\": 0"));
    assert!(has_note(&workload.notes, "a time is drawn for each 2 tasks"), "{:?}", workload.notes);
    let maps = |job: &Job| job.stages[0].tasks.iter().map(|tasks| tasks.count).sum::<u32>();
    assert!(workload.jobs.iter().all(|job| maps(job).abs_diff(110_000) < 30 && job.stages[0].tasks.len() < 56_000));
}
