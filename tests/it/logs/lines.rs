//! The forms in which a log comes.

use yarn_fair::config::{Allocations, ResourceType, Settings};
use yarn_fair::formats::TraceFormat;
use yarn_fair::workload::{Evidence, Overheads};

use super::*;

#[test]
fn a_log_gives_jobs_nodes_overheads_and_what_was_observed() {
    let text = small_day().text();
    assert_eq!(TraceFormat::detect(&Source::new("rm.log", &text)).unwrap(), TraceFormat::RmLog);
    let workload = read(&text);
    assert_eq!(workload.nodes, [NodeSpec::new("n1:8041", Resources::new(8_192, 16))]);
    let job = &workload.jobs[1];
    assert_eq!((&job.name, job.label(), &*job.queue, &*job.user), (&id(2), Some("job, 2"), "root.adhoc", "ann"));
    assert_eq!((job.submit, &job.master), (10_000, &Some(Resources::new(1_024, 1))));
    let mut overheads = Overheads::new(1_250, 6_000, 1_000);
    overheads.cleanup = 1_000;
    assert_eq!(job.overheads(), overheads);
    let seen = job.observed().unwrap();
    assert_eq!((seen.evidence, seen.application_type.as_deref()), (Evidence::Containers, Some("YARN")));
    assert_eq!([seen.master_waiting_time, seen.waiting_time, seen.turnaround_time], [1_000, 4_000, 65_000].map(Some));
    assert_note(
        &workload,
        "median overheads of 2 applications of type YARN: start-up 1.2s, launch 1.0s, lingering 6.0s",
    );
    assert_note(&workload, "time 0 is 2026-03-01 10:00:10 on the log's clock");
}

#[test]
fn a_seed_moves_each_start_up_by_up_to_half_a_heartbeat() {
    let (source, config) = (Source::new("rm.log", small_day().text()), Config::default());
    let startup = |seed| {
        let mut options = TraceOptions::new(&config);
        options.seed = Some(seed);
        read_trace(&source, &options).unwrap().jobs[0].overheads().startup
    };
    let startups: Vec<u64> = (0..20).map(startup).collect();
    assert!(startups.iter().all(|time| time.abs_diff(1_250) <= 500) && startups[0] != startups[1], "{startups:?}");
    assert_eq!(startup(0), startups[0]);
}

#[test]
fn the_layout_of_the_lines_changes_nothing() {
    let text = small_day().text();
    let each = |change: &dyn Fn(&str) -> String| text.lines().map(|line| change(line) + "\n").collect::<String>();
    for other in [
        text.replace('\n', "\r\n"),
        text.replace(",000 INFO ", ".000 INFO  [main] org.apache.hadoop.yarn."),
        text.replace("2026-03-01 ", "2026-03-01T"),
        text.replace("2026-03-01", "26/03/01").replace(",000 INFO", " INFO"),
        text.replace("container_e07_", "container_"),
        each(&|line| format!("rm.log.12:{line}")),
        each(&|line| format!("{line}\n\tat Some.java:12\n2026-03-01 10:00:00,000 WARN other: appId=7 is odd")),
        each(&|line| format!("{line}\n{line}")),
        format!("2026-03-01 09:00:00,000 INFO classpath = {}\n{text}", "x.jar:".repeat(20_000)),
        text.lines().rev().map(|line| format!("{line}\n")).collect(),
    ] {
        assert_eq!(read(&other), read(&text), "{}", &other[..300]);
    }
}

#[test]
fn releases_before_2_8_give_sizes_and_nodes_in_the_schedulers_lines() {
    let mut old = String::new();
    for line in small_day().only(|second, _| second > 0).lines() {
        let line = line.split(" on event").next().unwrap();
        let Some((lead, rest)) = line.split_once("\tRESOURCE=") else {
            old += &format!("{}\n", line.split("\tQUEUENAME").next().unwrap());
            continue;
        };
        old += &format!("{lead}\n");
        if lead.contains("Allocated") {
            let (container, size) = (lead.split("CONTAINERID=").nth(1).unwrap(), rest.split('\t').next().unwrap());
            old += &format!(
                "{} INFO SchedulerNode: Assigned container {container} of capacity {size} on host n1:8041, which has 2 \
                 containers, <memory:3072, vCores:2> used and <memory:5120, vCores:14> available after allocation\n",
                &line[..23]
            );
        }
    }
    let (old, new) = (read(&old), read(&small_day().text()));
    assert_eq!((old.jobs, old.nodes), (new.jobs, new.nodes));
}

#[test]
fn releases_before_2_8_name_the_queue_that_was_asked_for() {
    let old = small_day().text().replace("in queue: root.etl", "in queue: default").replace("\tQUEUENAME=root.etl", "");
    assert_eq!(read(&old).jobs[0].queue, "root.etl");
    assert_eq!(read(&old.replace("appId=", "")).jobs[0].queue, "default", "the placement rules must decide");
}

#[test]
fn nodes_that_come_back_under_other_ports_count_once() {
    let mut log = small_day();
    log.line(100, "ResourceManager: Transitioned to active state");
    for (name, capacity) in [("n1:4001", 8_192), ("n2:4001", 16_384)] {
        log.line(101, format!("x: registered with capability: <memory:8192, vCores:8>, assigned nodeId {name}"));
        log.line(101, format!("x: Added node {name} cluster capacity: <memory:{capacity}, vCores:8>"));
    }
    assert_eq!(read(&log.text()).nodes.iter().map(|node| &*node.name).collect::<Vec<_>>(), ["n1:4001", "n2:4001"]);
}

#[test]
fn the_audit_log_alone_gives_the_containers() {
    let workload = read(&small_day().only(|_, line| line.starts_with("RMAuditLogger")));
    let job = &workload.jobs[1];
    assert_eq!((&*job.queue, &job.master), ("root.adhoc", &Some(Resources::new(1_024, 1))));
    assert_eq!(outline(job), [[(2, 2_048, 30, 0), (1, 2_048, 30, 0), (1, 2_048, 30, 0)]]);
    assert_note(&workload, "the audit log does not tell kills from ends");
    assert_note(&workload, "the log does not show all the nodes, which have 8192 MB or more");
}

#[test]
fn without_the_audit_log_sizes_come_from_the_summary() {
    let workload = read(&small_day().only(|_, line| !line.starts_with("RMAuditLogger")));
    // 100,000 MB·s, less a master's 1024 MB for 40 s, in 30 s.
    assert_eq!(outline(&workload.jobs[0]), [[(1, 2_048, 30, 0)]]);
    assert_note(&workload, "sizes are estimated");
}

#[test]
fn summaries_alone_give_totals() {
    let workload = read(&small_day().only(|_, line| line.contains("ApplicationSummary")));
    let seen = workload.jobs.iter().map(|job| job.observed().unwrap());
    let seen: Vec<_> = seen.map(|seen| (seen.evidence, seen.turnaround_time)).collect();
    assert_eq!(seen, [(Evidence::Totals, Some(35_000)), (Evidence::Totals, Some(65_000))]);
}

#[test]
fn custom_resources_are_kept_if_they_are_declared() {
    let text = small_day().text().replace("<memory:2048, vCores:1>", "<memory:2048, vCores:1, yarn.io/gpu: 2>");
    assert_note(&read(&text), "resources that no site file declares are left out: yarn.io/gpu");
    let mut settings = Settings::default();
    settings.resource_types.push(ResourceType::new("yarn.io/gpu"));
    let config = Config::new(settings, Allocations::default()).unwrap();
    let workload = read_trace(&Source::new("rm.log", text), &TraceOptions::new(&config)).unwrap();
    assert_eq!(workload.jobs[0].stages[0].tasks[0].size, Resources::new(2_048, 1).with(2, 2));
}

#[test]
fn the_cluster_is_taken_at_its_largest() {
    let mut log = small_day();
    log.node("n2:8041", 4_096)
        .line(30, "FairScheduler: Removed node n2:8041 cluster capacity: <memory:8192, vCores:16>");
    log.line(
        40,
        "ResourceTrackerService: registered with capability: <memory:2048, vCores:2>, assigned nodeId n3:8041",
    );
    log.line(40, "FairScheduler: Added node n3:8041 cluster capacity: <memory:10240, vCores:18>");
    let workload = read(&log.text());
    assert_eq!(workload.nodes.iter().map(|node| &*node.name).collect::<Vec<_>>(), ["n1:8041", "n2:8041"]);
    assert_note(&workload, "nodes came or went: 2");
}

#[test]
fn a_log_with_no_application_is_refused() {
    let text = "2026-03-01 10:00:00,000 INFO ResourceManager: Transitioned to standby state\n";
    let error = read_trace(&Source::new("rm.log", text), &TraceOptions::new(&Config::default())).unwrap_err();
    assert!(error.to_string().starts_with("rm.log: this log shows no application"), "{error}");
}
