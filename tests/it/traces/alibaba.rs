//! Alibaba's `batch_task.csv`.

use proptest::prelude::*;
use yarn_fair::workload::MasterModel;

use super::bad_input::seeded;
use super::*;

const HEADER: &str = "task_name,instance_num,job_name,task_type,status,start_time,end_time,plan_cpu,plan_mem";

#[test]
fn the_names_of_tasks_give_the_graph() {
    let workload = read(&fixture("batch_task.csv"));
    let jobs: Vec<_> = workload.jobs.iter().map(|job| (&*job.name, job.submit, job.master.is_some())).collect();
    assert_eq!(jobs, [("j_7", 0, false), ("j_12", 10_000, false), ("j_9", 20_000, false)]);
    let graph = &workload.jobs[0];
    assert_eq!(*graph.master_model(), MasterModel::Dag { parents: vec![vec![], vec![], vec![0, 1], vec![2]] });
    let stages = [[(20, 1_024, 1, 30_000)], [(5, 1_536, 1, 38_000)], [(6, 3_021, 2, 20_000)], [(2, 1_997, 1, 15_000)]];
    assert_eq!(outline(graph), stages);
}

#[test]
fn odd_rows_are_counted() {
    let more =
        "M2,20,j_7,1,Running,1000,1010,50,0.2\nM1_2,1,j_1,1,Terminated,5,9,50,1\nR2_1,1,j_1,1,Terminated,5,9,50,1\n";
    let workload = read(&(fixture("batch_task.csv") + more));
    assert_eq!(workload.jobs, read(&fixture("batch_task.csv")).jobs);
    assert_eq!(outline(job(&workload, "j_12")), [[(4, 1_024, 1, 500)]]);
    assert_eq!(outline(job(&workload, "j_9")), [vec![(3, 1_024, 1, 30_000)], vec![], vec![(2, 8_192, 4, 8_000)]]);
    for note in [
        "no instances or no end: 2",
        "no row of theirs is left: 1",
        "not in the file: 1",
        "in a cycle: 1",
        "repeat a task of their job: 1",
        "0.5 s: 1",
        "stands in: 1",
        "maximum allocation: 1",
    ] {
        assert!(has_note(&workload.notes, note), "{note}: {:?}", workload.notes);
    }
}

#[test]
fn the_end_of_a_name_that_was_cut_off_is_no_parent() {
    let cut = format!("M2{}_100_1", "_33".repeat(14));
    let workload = read(&["M33", &cut, "R1_2"].map(|name| format!("{name},1,j_1,1,Terminated,5,9,100,1\n")).concat());
    assert_eq!(*workload.jobs[0].master_model(), MasterModel::Dag { parents: vec![vec![], vec![0], vec![1]] });
    assert!(has_note(&workload.notes, "cut off at 50 characters: 1"));
}

#[test]
fn a_sample_reads_the_same_however_it_was_saved() {
    let clean = fixture("batch_task.csv");
    let indexed: String = clean.lines().enumerate().map(|(index, row)| format!("{index},{row},x\n")).collect();
    for saved in [
        format!("{HEADER}\n{clean}{HEADER}\n"),
        format!(",{HEADER},remark\n{indexed}"),
        format!("A sample of day 2\n\n{clean}"),
        clean.replacen("Terminated", "Done", 1),
        clean.replace('\n', ",,\r\n"),
        clean.replace(',', ";").replace('.', ","),
        clean.replace(",20,", ",20.0,").replace(",100,", ",100.0,"),
    ] {
        assert_eq!(read(&saved), read(&clean), "{saved}");
    }
}

#[test]
fn a_faulty_row_or_another_table_is_refused() {
    for (row, start) in [
        ("M1,1,j_2,1,Terminated,5", "trace:2: this row has 6 cells, and the table has 9"),
        ("M1,1,j_2,1,Terminated,5,9,100,0,2", "trace:2: this row has 10 cells"),
        ("M1,many,j_2,1,Terminated,5,9,100,1", "trace:2: instance_num is \"many\""),
        ("M1,1,j_2,1,Terminated,noon,9,100,1", "trace:2: start_time is \"noon\""),
        ("M1,1,,1,Terminated,5,9,100,1", "trace:2: job_name is empty"),
    ] {
        assert_refused(&format!("M1,1,j_1,1,Terminated,5,9,100,1\n{row}\n"), start);
    }
    assert_refused("M1,,j_1,1,Waiting,0,0,,\n", "trace: no job is left");
    assert_refused("10,20,3,4,5,Terminated,50,0.01\n", "trace: this is batch_task.csv of Alibaba's 2017 trace");
    assert_refused("ins_1,M1,j_1,1,Terminated,5,9,m_1,1,1,9,9,0.1,0.1\n", "trace: this is Alibaba's batch_instance");
}

/// The rows of one job whose tasks have their numbers in any order, and the time from its start to its last end.
fn rows_of_a_job() -> impl Strategy<Value = (Vec<String>, u64)> {
    let numbers = Just((1..=8).collect::<Vec<u32>>()).prop_shuffle();
    (numbers, prop::collection::vec((any::<u8>(), 1..50_u64), 1..=8)).prop_flat_map(|(numbers, tasks)| {
        let (mut rows, mut ends) = (Vec::new(), Vec::<u64>::new());
        for (index, (mask, seconds)) in tasks.into_iter().enumerate() {
            let parents = || (0..index).filter(|parent| mask >> parent & 1 == 1);
            let end = parents().map(|parent| ends[parent]).max().unwrap_or(100) + seconds;
            let suffix: String = parents().map(|parent| format!("_{}", numbers[parent])).collect();
            rows.push(format!("R{}{suffix},2,j_1,1,Terminated,100,{end},100,0.2", numbers[index]));
            ends.push(end);
        }
        (Just(rows).prop_shuffle(), Just(ends.into_iter().max().unwrap() - 100))
    })
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_job_keeps_its_length_in_any_order_of_rows((mut rows, seconds) in rows_of_a_job()) {
        let shuffled = read(&rows.join("\n"));
        prop_assert_eq!(shuffled.jobs[0].shortest_run(), seconds * 1_000);
        rows.sort();
        prop_assert_eq!(read(&rows.join("\n")), shuffled);
    }
}
