//! The CSV columns for dependencies and deadlines.

use yarn_fair::workload::MasterModel;

use super::*;

#[test]
fn dependencies_and_deadlines_may_stand_on_any_row() {
    let workload = read(&fixture("pipeline.csv"));
    assert_eq!(job(&workload, "join").dependencies(), ["clean", "ingest"]);
    assert_eq!(job(&workload, "train").deadline(), Some(1_200_000));
    assert_eq!(job(&workload, "join").deadline(), None);
    assert!(workload.notes.is_empty(), "{:?}", workload.notes);
}

#[test]
fn a_list_of_names_reads_the_same_however_it_was_typed() {
    let with = |first: &str, second: &str| read(&format!("job,depends_on\na,-\nb,N/A\nc,{first}\nc,{second}\n")).jobs;
    let clean = with("a b", "");
    assert_eq!(clean.iter().map(|job| job.dependencies().len()).collect::<Vec<_>>(), [0, 0, 2]);
    for (first, second) in [("", "b  a"), ("\"a, b\"", "b a"), ("a;b", "-"), ("none", "a b a"), ("a\u{a0}b", "")] {
        assert_eq!(with(first, second), clean, "{first}");
    }
    let odd = read("job,depends_on\nload day,\nnone,load day\nx;y,none\nz,x;y none\n");
    assert_eq!(job(&odd, "none").dependencies(), ["load day"]);
    assert_eq!(job(&odd, "x;y").dependencies(), ["none"]);
    assert_eq!(job(&odd, "z").dependencies(), ["none", "x;y"]);
}

#[test]
fn a_job_that_could_never_be_submitted_is_refused_with_its_line() {
    for (rows, message) in [
        (
            "ingest,\nb,\nb,ingets",
            "trace:4: the job \"b\" depends on \"ingets\", and no job has that name; did you mean \"ingest\"?",
        ),
        ("a,zzz", "trace:2: the job \"a\" depends on \"zzz\", and no job has that name; give names"),
        ("a,a", "trace:2: the job \"a\" depends on itself, in the cycle a -> a;"),
        ("z,b\nb,c\nc,b", "trace:3: the job \"b\" depends on itself, in the cycle b -> c -> b;"),
        ("a,\nb,\nc,a\nc,b", "trace:5: depends_on differs"),
    ] {
        assert_refused(&format!("job,depends_on\n{rows}\n"), message);
    }
    assert_refused("job,deadline_s\na,5\nb,soon\n", "trace:3: deadline_s is \"soon\"");
    assert_refused("job,deadline_s\na,5\na,6\n", "trace:3: deadline_s differs");
}

#[test]
fn a_dependent_job_needs_no_time_of_its_own() {
    assert_eq!(job(&read("job,submit_s,depends_on\na,30,\nb,,a\n"), "b").submit, 30_000);
}

#[test]
fn dates_move_with_the_submissions_and_offsets_stay() {
    let workload = read(
        "job,submit_s,duration_s,deadline_s,master,until_s\n\
         a,1700000000,5,1700000100,,\nb,1700000010,5,200,service,1700000015\n",
    );
    assert_eq!(workload.jobs.iter().map(Job::deadline).collect::<Vec<_>>(), [Some(100_000), Some(200_000)]);
    assert_eq!(*workload.jobs[1].master_model(), MasterModel::Service { until: Some(15_000) });
}

#[test]
fn a_deadline_that_looks_relative_is_pointed_out() {
    assert!(has_note(&read("job,submit_s,deadline_s\na,0,60\nb,500,60\n").notes, "passed at the submission of: b"));
}
