use yarn_fair::config::{Allocations, QueueConfig, Settings};

use super::*;

fn day(jobs: usize) -> String {
    (0..jobs).map(|job| format!("job{job}\t{job}\t1\t1000\t0\t0\n")).collect()
}

fn queues(workload: &Workload) -> Vec<&str> {
    workload.jobs.iter().map(|job| job.queue.as_str()).collect()
}

#[test]
fn bytes_become_maps_and_reduces() {
    let jobs = read(&fixture("swim.tsv")).jobs;
    assert_eq!(outline(&jobs[0]), [[(1, 1_024, 1, 10_000)]]);
    // 128 MiB in and 32 MiB out, at 4 MiB a second.
    assert_eq!(outline(&jobs[1]), [[(1, 1_024, 1, 50_000)]]);
    // One byte past three blocks and two GiB starts another task of each kind.
    assert_eq!(outline(&jobs[2]), [[(4, 1_024, 1, 162_000)], [(3, 1_024, 1, 266_000)]]);
    assert_eq!((jobs[2].submit, jobs[2].stages[1].tasks[0].priority), (25_000, 10));
}

#[test]
fn a_huge_job_is_one_group_and_its_tasks_are_capped() {
    let job = &read("big\t0\t0\t13421772800000\t1\t9000000000000\n").jobs[0];
    assert_eq!(outline(job), [[(100_000, 1_024, 1, 42_000)], [(1, 1_024, 1, 3_600_000)]]);
}

#[test]
fn the_same_seed_and_leaves_give_the_same_queues() {
    let spread = |weight: f32, seed: u64, users: &[&str]| {
        let queue = QueueConfig::default;
        let allocations = Allocations::default().queue("a.b", queue().weight(weight)).queue("c", queue());
        let config = Config::new(Settings::default(), allocations.queue("empty", queue().is_parent(true))).unwrap();
        let mut options = TraceOptions::new(&config);
        options.seed = Some(seed);
        options.swim.users = users.iter().map(|&user| (user.to_owned(), 1)).collect();
        read_with(&day(400), &options).unwrap()
    };
    let first = spread(1.0, 1, &[]);
    let count = |name| queues(&first).iter().filter(|&&queue| queue == name).count();
    assert!((160..240).contains(&count("root.a.b")) && count("root.a.b") + count("root.c") == 400);
    assert_eq!(queues(&first), queues(&spread(9.0, 1, &["x", "y"])));
    assert_ne!(queues(&first), queues(&spread(1.0, 2, &[])));
    assert!(has_note(&first.notes, "(seed 1) over the 2 declared leaf queues"));
}

#[test]
fn named_queues_are_drawn_by_weight() {
    let config = Config::default();
    let mut options = TraceOptions::new(&config);
    options.swim.queues = vec![("big".to_owned(), 9), ("small".to_owned(), 1)];
    let workload = read_with(&day(1_000), &options).unwrap();
    assert!((70..130).contains(&queues(&workload).iter().filter(|&&queue| queue == "small").count()));
}

#[test]
fn a_trace_reads_the_same_however_it_was_saved() {
    let clean = fixture("swim.tsv");
    for saved in [
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.replace('\t', ";"),
        clean.replace('\t', ", "),
        clean.replace('\t', "   "),
        clean.replace('\n', "\tinputPath1\t\n\n\t\t\n"),
        clean.replace("5000000", "5E+06").replace("134217728", "134,217,728"),
        clean.lines().rev().map(|line| format!("{line}\n")).collect(),
        format!("One day of 2009\n\njob\tsubmit\tgap\tinput\tshuffle\toutput\n{clean}# the end\n"),
    ] {
        assert_eq!(read(&saved), read(&clean), "{saved}");
    }
}

#[test]
fn a_faulty_row_is_never_taken_for_a_title() {
    let clean = fixture("swim.tsv");
    assert_refused(&format!("job9\t1\t1\tn/a\t0\t0\n{clean}"), "trace:1: \"job9");
    assert_refused(&format!("{clean}job9\t1\t1\t-5\t0\t0\n"), "trace:5: the input size is \"-5\"");
    assert_refused(&format!("{clean}\njob9\t1\t1\n"), "trace:6: this row has 3 cells");
}
