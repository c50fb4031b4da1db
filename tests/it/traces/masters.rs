//! The CSV columns for masters.

use yarn_fair::workload::{MasterModel, Overheads, Spark, Tasks};

use super::*;

#[test]
fn the_column_master_chooses_the_model() {
    let workload = read(&fixture("pipeline.csv"));
    let mut spark = Spark::new(Resources::new(8_192, 4));
    spark.max_executors = 10;
    for (name, model, has_container) in [
        ("ingest", MasterModel::MapReduce { slow_start: 0.8 }, true),
        ("lookup", MasterModel::Service { until: Some(1_800_000) }, true),
        ("clean", MasterModel::Stages, false),
        ("join", MasterModel::Spark(spark), true),
        ("train", MasterModel::Rigid, true),
    ] {
        let job = job(&workload, name);
        assert_eq!((job.master_model(), job.master.is_some()), (&model, has_container), "{name}");
    }
    assert_eq!(job(&workload, "ingest").overheads(), Overheads::new(5_000, 0, 1_500));
}

#[test]
fn settings_have_defaults() {
    let model =
        |text: &str| read_with(text, &TraceOptions::new(&config_with_gpus())).unwrap().jobs[0].master_model().clone();
    assert_eq!(model("job,master\na,Map-Reduce\n"), MasterModel::MAP_REDUCE);
    assert_eq!(model("job;master;slow_start\na;MAPREDUCE;12,5 %\n"), MasterModel::MapReduce { slow_start: 0.125 });
    let service = "job,submit_s,duration_s,master\na,10,5,service\na,,7,\n";
    assert_eq!(model(service), MasterModel::Service { until: None });
    assert_eq!(model("job,vcores,master\na,2,spark\n"), MasterModel::Spark(Spark::new(Resources::new(1_024, 2))));
    let with_gpus = "job,vcores,yarn.io/gpu,master,executor_vcores\na,2,1,spark,7\n";
    assert_eq!(model(with_gpus), MasterModel::Spark(Spark::new(Resources::new(3_072, 7).with(2, 3))));

    let mut all = Spark::new(Resources::new(9_000, 1));
    (all.min_executors, all.initial_executors, all.idle_timeout, all.backlog_timeout) = (2, 3, 30_000, 500);
    let text = "job,master,executor_memory_mb,min_executors,initial_executors,idle_timeout_s,backlog_timeout_s\n\
                a,spark,9000,2,3,30,0.5\n";
    assert_eq!(model(text), MasterModel::Spark(all));
}

#[test]
fn none_is_no_container_and_zero_is_an_empty_one() {
    let workload = read("job,master,am_memory_mb,am_vcores\na,spark,None,1\nb,,0,1\n");
    assert_eq!(workload.jobs[0].master, None);
    assert_eq!(workload.jobs[1].master, Some(Resources::new(0, 1)));
}

#[test]
fn a_job_that_uses_nothing_new_is_the_plain_job() {
    let plain = Job::new("a", 0).stage([Tasks::new(1, Resources::new(1_024, 1), 60_000)]);
    let read = read("job,master,launch_s,until_s,depends_on,deadline_s\na,stages,0,,-,\n").jobs;
    assert_eq!(read, [plain]);
    assert_eq!([read[0].name.capacity(), read[0].stages.capacity(), read[0].stages[0].tasks.capacity()], [1; 3]);
}

#[test]
fn a_faulty_master_is_refused_with_its_line() {
    for (text, start) in [
        ("job,master\na,spark\nb,tez\n", "trace:3: master is \"tez\"; give one of stages, mapreduce, spark,"),
        ("job,master\na,sprak\n", "trace:2: master is \"sprak\""),
        ("job,master\na,spark\na,rigid\n", "trace:3: master differs"),
        ("job,launch_s\na,1\na,2\n", "trace:3: launch_s differs"),
        ("job,launch_s\na,-1\n", "trace:2: launch_s is \"-1\""),
        ("job,master,until_s\na,rigid,\na,,5\n", "trace:3: the job \"a\": until_s is a setting of service, and its"),
        ("job,master,slow_start\na,spark,\nb,,1\n", "trace:3: the job \"b\": slow_start is a setting of mapreduce"),
        ("job,master,slow_start\na,mapreduce,5\n", "trace:2: the job \"a\": its slow-start is not a part"),
        ("job,stage,master\nb,1,\na,1,\na,2,service\n", "trace:4: the job \"a\": a service has several stages"),
        ("job,vcores,master,executor_vcores\na,4,spark,2\n", "trace:2: the job \"a\": a task needs more vcores"),
        ("job,master,am_memory_mb\na,none,512\n", "trace:2: the job \"a\": its master is none, and yet has a size"),
    ] {
        assert_refused(text, start);
    }
}

#[test]
fn a_column_that_only_shares_a_name_with_ours_is_still_ignored() {
    let plain = read("job,count\na,1\nb,2\n").jobs;
    for (heading, first, second, reason) in [
        ("master", "spark1", "none", "master is not read: it holds \"spark1\""),
        ("Master", "yarn", "local[4]", "Master is not read"),
        ("deadline_s", "", "06:00", "deadline_s is not read: it holds \"06:00\", and no number"),
        ("max_executors", "10", "20", "read only beside a column master"),
        ("deadline_ms", "5", "6", "rename: \"deadline_ms\" to deadline_s"),
    ] {
        let workload = read(&format!("job,count,{heading}\na,1,{first}\nb,2,{second}\n"));
        assert_eq!(workload.jobs, plain);
        assert!(has_note(&workload.notes, &format!("nor declared resources: {heading}")), "{:?}", workload.notes);
        assert!(has_note(&workload.notes, reason), "{:?}", workload.notes);
    }
    assert_eq!(read("job,count,deadline_s\na,1,\nb,2").jobs, plain);
}
