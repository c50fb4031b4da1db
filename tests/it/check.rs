//! The `check` command.

mod against;
mod cases;
mod fixes;
mod folder;
mod limits;
mod planted;

use serde_json::{Value, json};
use snapbox::cmd::{Command, OutputAssert, cargo_bin};

fn check(arguments: &str, input: &str) -> OutputAssert {
    let command = Command::new(cargo_bin!("yarn-fair")).current_dir("fixtures/config");
    command.arg("check").args(arguments.split(' ')).stdin(input.to_owned()).assert()
}

fn report(arguments: &str, input: &str, exit_code: i32) -> Value {
    let outcome = check(&format!("--json {arguments}"), input).code(exit_code);
    serde_json::from_slice(&outcome.get_output().stdout).unwrap()
}

#[test]
fn the_manual_shows_what_is_printed() {
    for (arguments, exit_code) in
        [("mistakes.xml --nodes 10", 0), ("review/new.xml --against review/old.xml --nodes 10 --deny warnings", 1)]
    {
        let outcome = check(arguments, "").code(exit_code);
        let printed = std::str::from_utf8(&outcome.get_output().stdout).unwrap();
        assert!(printed.contains("^^^") && include_str!("../../docs/check.md").contains(printed), "{printed}");
    }
}

#[test]
fn a_folder_gives_the_file_the_resources_and_the_node_size() {
    let report = report("--conf-dir etc --nodes 2", "", 0);
    assert_eq!(report["findings"], json!([]));
    assert_eq!(report["cluster"]["capacity"], json!([131_072, 32, 4_000]));
    let prod = &report["queues"]["root.prod"];
    assert_eq!(
        [&prod["weight"], &prod["policy"], &prod["steady_fair_share"]],
        [&json!(3.0), &json!("drf"), &json!([98_304, 24])]
    );
    assert_eq!(report["queues"]["root.people"]["max_resources"], json!([65_536, 16, 4_000]));
}

#[test]
fn a_submission_is_placed_by_the_first_rule_that_gives_a_queue() {
    for (flags, queue, rule) in [
        ("--user analyst --queue prod", "root.prod", 1),
        ("--user loader", "root.prod", 2),
        ("--user loader --groups staff,prod", "root.people.loader", 3),
        ("--user a.b --groups staff --queue missing", "root.people.a_dot_b", 3),
    ] {
        let placement = &report(&format!("--conf-dir etc {flags}"), "", 0)["placement"];
        assert_eq!([&placement["queue"], &placement["rule"]], [&json!(queue), &json!(rule)], "{flags}");
    }
    assert_eq!(report("mistakes.xml --queue ml", "", 0)["placement"]["rejected"], true);
}

#[test]
fn a_file_that_hadoop_refuses_exits_1_with_a_report() {
    let older = report("older-cluster.xml", "", 1);
    assert_eq!(older["hadoop_loads"], false);
    assert_eq!(older["queues"]["root.users"]["steady_fair_share"], json!([7_680, 0]));
    for (text, code) in [
        ("<allocations>\n</queue>", "malformed_xml"),
        ("\n<?xml version='1.0'?><allocations/>", "late_declaration"),
        ("\n<!DOCTYPE allocations><allocations/>", "doctype"),
        ("\n<configuration/>", "wrong_root"),
        ("<allocations>\n<queue name='a.b'/></allocations>", "bad_queue_name"),
        ("<allocations>\n<userMaxAppsDefault>many</userMaxAppsDefault></allocations>", "bad_value"),
        ("<allocations>\n<queue name='a' type='parent'><reservation/></queue></allocations>", "reservation_on_parent"),
        ("<allocations><queuePlacementPolicy>\n<rule name='users'/></queuePlacementPolicy></allocations>", "bad_rule"),
    ] {
        let finding = &report("-", text, 1)["findings"][0];
        assert_eq!(
            [&finding["code"], &finding["severity"], &finding["line"]],
            [&json!(code), &json!("error"), &json!(2)]
        );
    }
}

#[test]
fn the_capacity_scheduler_is_named_however_its_file_is_given() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::copy("fixtures/config/capacity-scheduler.xml", folder.path().join("capacity-scheduler.xml")).unwrap();
    std::fs::write(folder.path().join("yarn-site.xml"), "<configuration/>").unwrap();
    for (arguments, exit_code, code) in [
        ("capacity-scheduler.xml", 1, "wrong_root"),
        ("- --site capacity-scheduler.xml", 0, "other_scheduler"),
        (&format!("- --conf-dir {}", folder.path().display()), 0, "other_scheduler"),
    ] {
        let finding = &report(arguments, "<allocations/>", exit_code)["findings"][0];
        assert_eq!(finding["code"], code);
        assert!(
            finding["message"].as_str().unwrap().contains("Capacity Scheduler, which is not modelled"),
            "{finding}"
        );
    }
}

#[test]
fn bad_flags_exit_2_and_name_the_cause() {
    for (arguments, message) in [
        ("missing.xml", "error: missing.xml: [..]\n"),
        ("--conf-dir missing", "error: missing: this is not a folder [..]\n"),
        ("mistakes.xml --site mistakes.xml", "error: mistakes.xml:2: this is an allocation file, [..]\n"),
        ("mistakes.xml --set preemption", "error: --set: [..] write KEY=VALUE\n"),
        ("mistakes.xml --node-size 1gb,1vcores", "error: --node-size: [..] write 1024 mb\n"),
        (
            "mistakes.xml --set yarn.scheduler.increment-allocation-mb=0",
            "error: --set: [..]increment-allocation-mb is \"0\"[..]\n",
        ),
    ] {
        check(arguments, "").code(2).stdout_eq("").stderr_eq(message);
    }
}

#[test]
fn a_file_cannot_steer_the_terminal() {
    let outcome = check("-", "<allocations><queue name='a\u{9b}\u{202e}'>\u{202e}<x/></queue></allocations>").success();
    let printed = std::str::from_utf8(&outcome.get_output().stdout).unwrap();
    assert!(printed.contains("root.a") && !printed.contains(['\u{9b}', '\u{202e}']), "{printed}");
}

#[test]
fn with_no_cluster_given_only_what_holds_in_any_cluster_is_found() {
    let file = "<allocations><queue name='a'><minResources>50000 mb, 1 vcores</minResources></queue>\
                <queue name='b'><maxResources>5%</maxResources></queue>\
                <queue name='c'><maxResources>memory-mb=512, vcores=4</maxResources></queue></allocations>";
    let findings = |flags| report(flags, file, 0)["findings"].as_array().unwrap().clone();
    let [finding] = &findings("-")[..] else { panic!("{:?}", findings("-")) };
    assert!(finding["message"].as_str().unwrap().contains("\"root.c\" is 512 MB, too small"), "{finding}");
    assert_eq!(finding["remedy"], "raise it to at least 2048 MB, which holds a task, and a master within <maxAMShare>");
    check("-", file).stderr_eq("note: no --nodes was given[..]\n");
    for flags in ["- --nodes 1", "- --node-size 10240mb,10vcores"] {
        assert!(findings(flags).iter().any(|finding| finding["code"] == "mins_exceed_cluster"), "{flags}");
        check(flags, file).stderr_eq("");
    }
}
