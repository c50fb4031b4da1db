//! The Standard Workload Format.

use super::*;

const REST: &str = "-1 -1 -1 -1 -1 1 -1 -1 -1 -1 -1 -1 -1";

fn capacities(workload: &Workload) -> Vec<(i64, i64)> {
    workload.nodes.iter().map(|node| (node.capacity.memory(), node.capacity.vcores())).collect()
}

#[test]
fn each_processor_is_a_task() {
    let workload = read(&fixture("log.swf"));
    let jobs: Vec<_> =
        workload.jobs.iter().map(|it| (&*it.name, it.submit, &*it.user, &*it.queue, outline(it)[0][0])).collect();
    let expected = [
        ("1", 0, "user1", "queue1", (8, 1_024, 1, 600_000)),
        ("2", 15_000, "user2", "queue0", (1, 1_024, 1, 12_500)),
        ("4", 90_000, "default", "default", (4, 1_024, 1, 120_000)),
        ("5", 700_000, "user1", "queue0", (2, 1_024, 1, 500)),
        ("6", 710_000, "user3", "queue1", (3, 1_024, 1, 75_000)),
        ("8", 800_000, "user2", "queue1", (2, 1_024, 1, 50_000)),
    ];
    assert_eq!(jobs, expected);
    assert!(workload.jobs.iter().all(|job| job.master.is_none()));
    assert_eq!(job(&workload, "5").dependencies(), ["1"]);
    assert!(job(&workload, "8").dependencies().is_empty());
    for note in ["cancelled before they ran: 1", "are not known: 1", "think time: 1", "not earlier: 1", "0.5 s: 1"] {
        assert!(has_note(&workload.notes, note), "{note}: {:?}", workload.notes);
    }
}

#[test]
fn a_job_with_a_record_of_its_whole_run_is_not_counted_twice() {
    let text = fixture("log.swf") + "6 710 0 70 3 -1 -1 3 100 -1 1 3 2 -1 1 -1 -1 -1\n";
    assert_eq!(outline(job(&read(&text), "6")), [[(3, 1_024, 1, 70_000)]]);
}

#[test]
fn the_nodes_hold_one_task_for_each_processor() {
    assert_eq!(capacities(&read(&fixture("log.swf"))), [(3_072, 3), (3_072, 3), (2_048, 2), (2_048, 2)]);
    for (header, count) in [("; MaxNodes: 3", 3), (";MaxProcs:\t4 (2 2)\n; MaxNodes: -1", 4), ("", 2)] {
        assert_eq!(capacities(&read(&format!("{header}\n1 0 0 9 2 {REST}\n"))), vec![(1_024, 1); count]);
    }
    let config = Config::default();
    let mut options = TraceOptions::new(&config);
    options.container = Resources::new(1_500, 2);
    assert_eq!(capacities(&read_with(&fixture("log.swf"), &options).unwrap())[0], (6_144, 6));
}

#[test]
fn a_log_reads_the_same_however_it_was_saved() {
    let clean = fixture("log.swf");
    for saved in [
        clean.replace('\n', " \r\n\r\n"),
        clean.replace('\n', "\r"),
        clean.replace("  ", "\t"),
        clean.replace(" -1", " -1.00"),
        clean.lines().rev().collect::<Vec<_>>().join("\n"),
        format!("Jobs of week 12\n{clean}"),
        format!("{}{clean}", "; Note: job; user; queue\n".repeat(5_000)),
    ] {
        assert_eq!(read(&saved), read(&clean), "{saved}");
    }
}

#[test]
fn a_faulty_record_is_refused_with_its_line_and_field() {
    for (record, start) in [
        (format!("2 0 0 9 {REST}"), "trace:3: \"2 0 0 9 -1"),
        (format!("2 0 0 9 1 1 {REST}"), "trace:3: \"2 0 0 9 1 1"),
        (format!("2 0 0 1,5 1 {REST}"), "trace:3: field 4, the run time, is \"1,5\"; give a number of seconds"),
        (format!("2 -7 0 9 1 {REST}"), "trace:3: field 2, the submit time, is \"-7\""),
        ("; MaxProcs: many".to_owned(), "trace:3: MaxProcs is \"many\""),
    ] {
        assert_refused(&format!("; MaxNodes: 2\n1 0 0 9 1 {REST}\n{record}\n"), start);
    }
    assert_refused("; MaxNodes: 2\n1,0,0,9,1\n", "trace:2: \"1,0,0,9,1\" has 1 fields, and a record has 18");
    assert_refused(&format!("1 0 0 -1 1 {REST}\n"), "trace: none of its records has");
}

#[test]
fn numbers_under_a_header_of_ours_are_still_csv() {
    let text = format!("job\tcount{}\n7\t3{}\n", "\tother".repeat(16), "\t1".repeat(16));
    assert_eq!(outline(&read(&text).jobs[0]), [[(3, 1_024, 1, 60_000)]]);
}
