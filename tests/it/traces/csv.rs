use yarn_fair::workload::Tasks;

use super::*;

#[test]
fn rows_become_stages_of_jobs() {
    let workload = read(&fixture("jobs.csv"));
    let [nightly, _, train] = workload.jobs.as_slice() else { panic!("{workload:?}") };
    assert_eq!((nightly.queue.as_str(), nightly.user.as_str()), ("etl", "pipeline"));
    assert_eq!(outline(nightly), [[(40, 2_048, 1, 120_000)], [(4, 4_096, 2, 45_500)]]);
    assert_eq!(train.submit, 75_250);
    assert!(workload.notes.is_empty());
}

#[test]
fn missing_columns_have_defaults() {
    let workload = read("queue\netl\netl\n");
    let expected = |name| Job::new(name, 0).queue("etl").stage([Tasks::new(1, Resources::new(1_024, 1), 60_000)]);
    assert_eq!(workload.jobs, [expected("job1"), expected("job2")]);
    assert!(has_note(&workload.notes, "every task takes 60 s"));
}

#[test]
fn stages_run_by_number_by_phase_or_as_first_named() {
    for stages in [["10", "2"], ["Reduce", "map"]] {
        let text = format!("job,stage,count\na,{},7\na,{},3\n", stages[0], stages[1]);
        assert_eq!(outline(&read(&text).jobs[0]), [[(3, 1_024, 1, 60_000)], [(7, 1_024, 1, 60_000)]]);
    }
    let named = read("job,stage,count\na,scan,1\na,join,2\na,Scan,3\n");
    assert_eq!(named.jobs[0].stages.iter().map(|stage| stage.tasks.len()).collect::<Vec<_>>(), [2, 1]);
    assert_refused("job,stage\na,1\na,map\n", "trace:3: the stages of this job are a mix");
}

#[test]
fn a_sheet_reads_the_same_however_it_was_saved() {
    let clean = fixture("jobs.csv");
    let (header, rows) = clean.split_once('\n').unwrap();
    let european = clean.replace(',', ";").replace('.', ",");
    for saved in [
        clean.replace('\n', "\r\n"),
        clean.replace(',', "\t"),
        clean.replace(',', " , "),
        clean.replace('\n', ",,\n,,,\n\n"),
        clean.replace("2048", "\"2,048\"").replace(",40,", ",40.0,"),
        clean.replace("nightly,0,etl,pipeline,2", "nightly,,,,2"),
        european.replace("1800", "1.800").replace("8192", "8 192"),
        format!("sep=;\n{european}"),
        format!("Planned jobs, week 12\n\n{clean}"),
        format!("# {clean}"),
        format!("# job, submit_s, queue\n{clean}# done\n"),
        format!("{header}\n{}", rows.lines().rev().collect::<Vec<_>>().join(&format!("\n{header}\n"))),
        format!("Job,Submit (s),QUEUE,User,Stage,Count,Memory MB,vCores,Duration [s]\n{rows}"),
    ] {
        assert_eq!(read(&saved), read(&clean), "{saved}");
    }
    let utf16: Vec<u8> = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(read(Source::from_bytes("sheet", utf16).unwrap().text()), read(&clean));
}

#[test]
fn what_is_ambiguous_is_refused_with_its_cause() {
    for (text, start) in [
        ("job;duration_s\na;1,500\n", "trace:2: duration_s is \"1,500\"; that mark may group thousands"),
        ("job\tcount\na\t1.000\n", "trace:2: count is \"1.000\"; that mark may group thousands"),
        ("job,duration_s\na,1,5\n", "trace:2: this row has 3 cells, and the header has 2"),
        ("job,queue,duration_ms\na,b,5\n", "trace:1: a column's heading is \"duration_ms\"; if it means duration_s"),
        ("job,queue,memory_gb\na,b,5\n", "trace:1: a column's heading is \"memory_gb\""),
        ("job,qeueu,count\na,b,5\n", "trace:1: a column's heading is \"qeueu\""),
        ("job,count,Count\na,1,2\n", "trace:1: there are two columns count"),
        ("job,submit_s\r\na,1\r\n\r\na,2\r\n", "trace:4: submit_s differs"),
        ("job,submit_s,count\na,0,5\nb,,5\n", "trace:3: the job \"b\" has no submit_s"),
        ("job,submit_s,count\na,0,5\nb,1,2\nTotal,1,7\n", "trace:4: this row looks like a total"),
        ("job,duration_s\na,5\n,5\n", "trace:3: job is empty"),
        ("job,count,remark\na,1,\"open\nb,2,\n", "trace:2: a quote on this line is never closed"),
        ("a,0,5\njob,submit_s,count\nb,1,5\n", "trace:1: \"a,0,5\" looks like a row"),
        ("job,count\n", "trace: it holds no job"),
    ] {
        assert_refused(text, start);
    }
}

#[test]
fn other_columns_are_named_in_a_note() {
    assert!(has_note(
        &read("job,count,remark,yarn.io/gpu\na,1,x,2\n").notes,
        "declared resources: remark, yarn.io/gpu"
    ));
}

#[test]
fn names_that_were_probably_meant_as_one_are_pointed_out() {
    let workload = read("job,queue,duration_s\nsort,etl,1\nSort.,root.ETL,1\n1.11,etl,1\n11.1,root.etl,1\n");
    let expected = [
        "these are separate jobs, since their names differ: sort and Sort.",
        "these are separate queues, since letter case counts: root.etl and root.ETL",
    ];
    assert_eq!(workload.notes, expected);
    for names in ["café,1\ncafe\u{301},1", "ab,1\nａｂ,1"] {
        assert!(has_note(&read(&format!("job,count\n{names}\n")).notes, "separate jobs"));
    }
}

#[test]
fn times_since_1970_start_at_the_first_job() {
    let workload = read("job,submit_s\nb,1700000060\na,1700000000\n");
    assert_eq!(workload.jobs.iter().map(|job| job.submit).collect::<Vec<_>>(), [0, 60_000]);
}
