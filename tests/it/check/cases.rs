//! The cases in `fixtures/advice`, others of their kinds, and how repeats are printed.

use std::path::Path;
use std::process::Command;

use serde_json::Value;
use yarn_fair::formats::Severity;

use super::folder::{Folder, POOLS, SITE, codes};

/// Standard output and standard error.
fn run(folder: impl AsRef<Path>, line: &str) -> [String; 2] {
    let output =
        Command::new(env!("CARGO_BIN_EXE_yarn-fair")).current_dir(folder).args(line.split(' ')).output().unwrap();
    [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap())
}

fn copy_of(case: &str, file: &str, nodes: &str) -> Folder {
    let mut folder = Folder::new("", "");
    for entry in std::fs::read_dir(format!("fixtures/advice/{case}")).unwrap().map(Result::unwrap) {
        std::fs::copy(entry.path(), folder.path(entry.file_name().to_str().unwrap())).unwrap();
    }
    folder.check.config.allocations = Some(folder.path(file)).filter(|_| file != POOLS);
    folder.check.nodes = Some(nodes.to_owned());
    folder
}

/// Makes every fix that has replacements, after which no warning may be left.
fn mend_all(folder: &Folder) {
    while let Some(finding) = folder.checked().findings.iter().find(|finding| !finding.replacements().is_empty()) {
        folder.mend(finding);
    }
    assert!(folder.checked().passes(Severity::Warning), "{:?}", folder.checked().findings);
}

#[test]
fn a_default_maximum_caps_the_cluster_in_check_and_in_a_run() {
    let said =
        "<queueMaxResourcesDefault> binds parents and the root too, so the whole cluster may use at most 8192 MB";
    let [checked, _] = run("fixtures/advice/default-maximum", "check --conf-dir . --nodes 3");
    assert!(checked.contains(&format!("warning[default_binds_root]: {said}")), "{checked}");
    let [_, warned] = run("fixtures/advice/default-maximum", "simulate --conf-dir . --nodes 3 --trace jobs.csv");
    assert!(warned.contains(&format!("warning: ./fair-scheduler.xml:2: {said}")), "{warned}");
}

#[test]
fn the_pair_form_allows_no_gpu_and_its_fix_lets_the_job_run() {
    let folder = copy_of("no-gpu-allowed", POOLS, "2");
    let finding = &folder.checked().findings[0];
    assert_eq!(
        (finding.code(), finding.severity(), finding.queue()),
        ("omitted_resource", Severity::Warning, Some("root.train"))
    );
    let rejects = || run(folder.path(""), "simulate --conf-dir . --nodes 2 --trace jobs.csv")[1].contains("rejected");
    assert!(finding.message().contains("allows no yarn.io/gpu") && rejects());
    mend_all(&folder);
    assert!(!rejects());
}

#[test]
fn unlimited_assignmultiple_is_noted_with_the_tasks_that_one_node_takes() {
    let case = "fixtures/advice/one-node-takes-all";
    let [checked, _] = run(case, "check --conf-dir . --nodes 150");
    assert!(checked.contains("note[one_node_takes_all]") && checked.contains("48 containers"), "{checked}");
    for (flags, noted) in [
        ("--nodes 150", Some("put 20 tasks of \"sink\" (4096 MB, 2 vcores each) on one node")),
        (
            "--nodes 150 --set yarn.scheduler.fair.max.assign=100",
            Some("a max.assign of 100, so one heartbeat can put 20"),
        ),
        ("--nodes 150 --set yarn.scheduler.fair.max.assign=3", None),
        ("--nodes 150 --set yarn.scheduler.fair.dynamic.max.assign=true", None),
        ("--nodes 150 --set yarn.scheduler.increment-allocation-mb=8192", Some("put 16 tasks of \"sink\" (8192 MB")),
        ("--nodes 1", None),
    ] {
        let [_, said] = run(case, &format!("simulate --conf-dir . --trace jobs.csv {flags}"));
        let note = said.lines().find(|line| line.starts_with("note: ") && line.ends_with("[one_node_takes_all]"));
        assert_eq!(note.map(|note| note.contains(noted.unwrap_or("none"))), noted.map(|_| true), "{flags}: {said}");
    }
}

#[test]
fn both_mistakes_in_the_site_are_found_and_mended() {
    let folder = copy_of("site-mistakes", POOLS, "3");
    assert_eq!(codes(&folder.checked()), ["allocation_file_not_found", "unknown_property"]);
    mend_all(&folder);
    let site = folder.read(SITE);
    assert!(
        site.contains("<value>queues.xml<") && site.contains("<name>yarn.scheduler.fair.assignmultiple<"),
        "{site}"
    );
}

#[test]
fn a_path_is_a_warning_only_if_hadoop_fails_with_it_on_any_machine() {
    for (path, outcome) in [
        ("NAME", None),
        ("./NAME", None),
        ("/etc/hadoop/conf/NAME", None),
        ("file:///opt/my hadoop/NAME", None),
        ("hdfs://namenode:8020/yarn/NAME", None),
        ("C:\\hadoop\\NAME", None),
        ("${env.HADOOP_CONF_DIR}/NAME", None),
        ("${yarn.home.dir}/etc/hadoop/NAME", None),
        ("etc/hadoop/NAME", Some("no declared queue")),
        ("$HADOOP_HOME/etc/hadoop/NAME", Some("no declared queue")),
        ("${HADOOP_CONF_DIR}/NAME", Some("no declared queue")),
        ("~/NAME", Some("no declared queue")),
        (" /etc/NAME", Some("no declared queue")),
        ("/opt/{{ version }}/NAME", Some("does not start")),
        ("classpath:/NAME", Some("does not start")),
    ] {
        let folder = Folder::new("", &format!("yarn.scheduler.fair.allocation.file={}", path.replace("NAME", POOLS)));
        let findings = folder.checked().findings;
        let found = findings.first().map(|finding| finding.message().ends_with(outcome.unwrap_or("nothing")));
        assert_eq!(found, outcome.map(|_| true), "{path}: {findings:?}");
        mend_all(&folder);
    }
}

#[test]
fn a_key_with_a_part_too_few_or_too_many_is_named_and_other_keys_are_left() {
    for (key, meant) in [
        ("yarn.scheduler.sizebasedweight", "yarn.scheduler.fair.sizebasedweight"),
        ("yarn.fair.max.assign", "yarn.scheduler.fair.max.assign"),
        ("yarn.scheduler.assignMultipel", "yarn.scheduler.fair.assignmultiple"),
        ("yarn.resourcemanager.scheduler.fair.preemption", "yarn.scheduler.fair.preemption"),
        ("scheduler.fair.user-as-default-queue", "yarn.scheduler.fair.user-as-default-queue"),
        ("mapred.fairscheduler.preemption", "yarn.scheduler.fair.preemption"),
        ("yarn.scheduler.fair.minimum-allocation-mb", "yarn.scheduler.minimum-allocation-mb"),
        (
            "yarn.scheduler.fair.cluster-utilization-threshold",
            "yarn.scheduler.fair.preemption.cluster-utilization-threshold",
        ),
        ("yarn.scheduler.capacity.maximum-allocation-mb", ""),
        ("yarn.resourcemanager.scheduler.address", ""),
        ("yarn.app.mapreduce.am.resource.cpu-vcores", ""),
        ("mapreduce.job.preemption", ""),
    ] {
        let findings = Folder::new("", &format!("{key}=1")).checked().findings;
        let remedy = findings.first().map_or("write ", |finding| finding.remedy().split(". After").next().unwrap());
        assert_eq!(remedy, format!("write {meant}"), "{key}");
    }
}

#[test]
fn the_fixes_that_misled_keep_the_meaning() {
    let folder = copy_of("misleading-fixes", "rules.xml", "3");
    mend_all(&folder);
    let [report, _] = run(folder.path(""), "check rules.xml --user newcomer --json");
    assert_eq!(serde_json::from_str::<Value>(&report).unwrap()["placement"]["queue"], "root.users.newcomer");

    let folder = copy_of("misleading-fixes", "names.xml", "3");
    mend_all(&folder);
    let allocations = folder.checked().config.allocations().clone();
    assert_eq!(
        (allocations.default_policy.to_string(), allocations.default_user_max_apps),
        ("drf".to_owned(), Some(5))
    );
}

#[test]
fn repeats_are_one_entry_in_the_terminal_and_all_there_in_json() {
    let queue =
        |at: usize| format!("<queue name='q{at}'><wieght>2</wieght><minResources>{at}%</minResources></queue>\n");
    let folder =
        Folder::new(&((1..=30).map(queue).collect::<String>() + "<queue name='z'><maxApp>2</maxApp></queue>"), "");
    folder.write("jobs.csv", "job,submit_s,queue,count,memory_mb,duration_s\nj,0,q1,1,1024,1\n");
    let [printed, _] = run(folder.path(""), "check --conf-dir . --nodes 99");
    let [_, warned] = run(folder.path(""), "simulate --conf-dir . --nodes 99 --trace jobs.csv");
    for text in [&printed, &warned] {
        assert_eq!(text.lines().filter(|line| line.starts_with("warning")).count(), 3, "{text}");
        assert_eq!(text.matches("29 more like it: root.q2 (line 3), root.q3 (line 4),").count(), 2, "{text}");
    }
    assert!(printed.contains("61 warnings"), "{printed}");
    let [report, _] = run(folder.path(""), "check --conf-dir . --nodes 99 --json");
    assert_eq!(serde_json::from_str::<Value>(&report).unwrap()["findings"].as_array().unwrap().len(), 61);
}
