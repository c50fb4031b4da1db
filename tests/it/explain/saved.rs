//! `yarn-fair explain` on the saved replies of real clusters.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use super::codes;
use super::command::{Folder, SAVED, running};

const AM_SHARE: &str = "(Resource request: <memory:2048, vCores:1> exceeds maximum AM resource allowed).";

/// A folder with the files of one under `fixtures/snapshots`.
fn copy_of(fixture: &str) -> Folder {
    let folder = Folder::new("");
    for file in fs::read_dir(Path::new("fixtures/snapshots").join(fixture)).unwrap().map(Result::unwrap) {
        fs::copy(file.path(), folder.0.path().join(file.file_name())).unwrap();
    }
    folder
}

fn company(case: &str) -> String {
    format!("--conf-dir . --apps {case}-apps.json --nodes {case}-nodes.json.gz")
}

/// The main cause of each application that waits.
fn main_causes(answer: &Value) -> BTreeMap<String, String> {
    let of_cause = |cause: &Value| {
        let code = cause["code"].as_str().unwrap().to_owned();
        let apps: Vec<String> = serde_json::from_value(cause["apps"].clone()).unwrap();
        apps.into_iter().map(move |app| (app, code.clone()))
    };
    answer["causes"].as_array().unwrap().iter().flat_map(of_cause).collect()
}

fn with(mut app: Value, more: Value) -> Value {
    app.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    app
}

/// Requests of so many GB each, at rising priorities.
fn asking(sizes: &[i64]) -> Value {
    let request = |(priority, gb): (i32, &i64)| json!({"priority": priority, "resourceName": "*", "numContainers": 3, "capability": {"memory": gb * 1_024, "vCores": 1}});
    json!({"resourceRequests": (1..).zip(sizes).map(request).collect::<Value>()})
}

/// Nodes `n1`, `n2` and so on, each with its size and what it has free, in GB.
fn save_nodes(folder: &Folder, nodes: &[(i64, i64)]) {
    let node = |(number, (size, free)): (u32, &(i64, i64))| {
        json!({"id": format!("n{number}:1"), "usedMemoryMB": (size - free) * 1_024, "availMemoryMB": free * 1_024,
            "usedVirtualCores": 1, "availableVirtualCores": 63})
    };
    folder.write("nodes.json", json!({"nodes": {"node": (1..).zip(nodes).map(node).collect::<Value>()}}));
}

/// A `/scheduler` of the 16 GB cluster, whose one leaf is `root.q`.
fn save_scheduler(folder: &Folder, leaf: Value) {
    let cluster = json!({"memory": 16_384, "vCores": 64});
    let root = json!({"queueName": "root", "maxApps": i32::MAX, "maxResources": cluster, "clusterResources": cluster,
        "fairResources": cluster, "usedResources": leaf["usedResources"]});
    let leaf = with(with(root.clone(), json!({"queueName": "root.q", "numActiveApps": 1})), leaf);
    let root = with(root, json!({"childQueues": {"queue": [leaf]}}));
    folder
        .write("scheduler.json", json!({"scheduler": {"schedulerInfo": {"type": "fairScheduler", "rootQueue": root}}}));
}

fn size(gb: i64, vcores: i64) -> Value {
    json!({"memory": gb * 1_024, "vCores": vcores})
}

#[test]
fn room_on_a_reserved_node_is_not_open() {
    let answer = copy_of("reserved").json("--conf-dir . --apps apps.json --nodes nodes.json", "--app 3");
    assert_eq!(
        answer["requests"][0]["reasons"][0]["figures"],
        json!({"kind": "nodes_reserved", "nodes": 1, "with_room": 1})
    );
    let wide = json!({"app": "application_1798232578825_0002", "user": "ann", "queue": "root.a", "holds": [4_096, 1], "finished": false});
    assert_eq!(answer["holders"], json!({"of": "reservations", "count": 1, "largest": [wide]}));
}

#[test]
fn a_reserved_total_is_split_into_containers_on_nodes_that_lack_their_room() {
    let reserved_nodes = |asked: &[i64], gb: i64, vcores: i64, nodes: &[(i64, i64)]| {
        let folder = Folder::new("<maxAMShare>-1</maxAMShare>");
        let reserved = json!({"reservedMB": gb * 1_024, "reservedVCores": vcores});
        folder.save_cluster(0, &[with(with(running(9, 3), asking(asked)), reserved), asking(&[1])]);
        save_nodes(&folder, nodes);
        let answer = folder.json(SAVED, "--app 2");
        let groups = answer["requests"][0]["nodes"].as_array().unwrap();
        groups.iter().find(|group| group["verdict"] == "reserved").map_or(json!([]), |group| group["examples"].clone())
    };
    let alike = [(8, 0), (8, 2), (8, 5), (8, 3)];
    assert_eq!(reserved_nodes(&[4], 4, 1, &alike), json!(["n4"]));
    assert_eq!(reserved_nodes(&[4], 8, 2, &alike), json!(["n2", "n4"]));
    assert_eq!(reserved_nodes(&[6, 3], 9, 2, &alike), json!(["n2", "n3"]), "one of each size");
    assert_eq!(reserved_nodes(&[6, 3], 6, 2, &alike), json!(["n1", "n2"]), "the vcores tell two small from one large");
    assert_eq!(reserved_nodes(&[6], 6, 1, &[(4, 3), (8, 1)]), json!(["n2"]), "n1 could never hold it");
    assert_eq!(reserved_nodes(&[4], 4, 1, &[(8, 8), (8, 4)]), json!(["n2"]), "it is about to be met");
    assert_eq!(reserved_nodes(&[], 4, 1, &alike), json!([]), "it is no longer wanted");
    assert_eq!(reserved_nodes(&[4], 4 << 30, 1 << 30, &[(8, 1)]), json!(["n1"]), "more than there are nodes");
}

#[test]
fn a_finished_application_counts_while_it_holds_containers() {
    let folder = Folder::new("<maxRunningApps>1</maxRunningApps>");
    folder.save_cluster(2, &[with(running(2, 1), json!({"state": "FINISHED"})), json!({})]);
    let answer = folder.json(SAVED, "");
    assert_eq!(json!(main_causes(&answer)), json!({"application_17_0002": "queue_max_apps"}));
    let (_, out, _) = folder.run(&format!("explain {SAVED}"));
    assert!(out.contains("application_17_0001 (ann in root.q, finished) 2048 MB, 1 vcore"), "{out}");
    assert!(out.contains("1 live application and 1 finished one with containers"), "{out}");

    folder.save_cluster(2, &[json!({})]);
    assert!(folder.json(SAVED, "")["notes"].to_string().contains("with no ?states="));
}

#[test]
fn the_scheduler_reply_counts_applications_that_a_query_hid() {
    let folder = Folder::new("<maxRunningApps>1</maxRunningApps>");
    folder.save_cluster(2, &[json!({})]);
    save_scheduler(&folder, json!({"maxApps": 1, "usedResources": size(2, 2)}));
    assert_eq!(codes(&folder.json(SAVED, "--app 1")["requests"][0]), ["awaiting_heartbeat"]);
    let answer = folder.json(SAVED, "--app 1 --scheduler scheduler.json");
    assert_eq!(codes(&answer["requests"][0]), ["queue_max_apps"]);
    assert_eq!(json!([answer["number"], answer["holders"]["largest"][0]["holds"]]), json!([1, [2_048, 2]]));
}

#[test]
fn the_scheduler_reply_gives_the_limits_in_force() {
    let folder = Folder::new("<maxRunningApps>1</maxRunningApps>");
    folder.save_cluster(4, &[running(4, 2), asking(&[2])]);
    save_scheduler(&folder, json!({"maxResources": size(5, 64), "usedResources": size(4, 2)}));
    let answer = folder.json(SAVED, "--app 2 --scheduler scheduler.json");
    assert_eq!(codes(&answer["requests"][0]), ["queue_max_resources"]);
    assert_eq!(answer["requests"][0]["reasons"][0]["figures"]["short"][0]["limit"], 5_120);
    assert!(answer["notes"].to_string().contains("maxResources of root.q, maxRunningApps of root.q"), "{answer}");
}

#[test]
fn the_master_share_follows_the_fair_share_and_not_the_stale_maximum() {
    let folder = Folder::new("");
    folder.save_cluster(6, &[running(6, 3), asking(&[2])]);
    let explain = |fair_gb, stale_gb| {
        let leaf = json!({"usedResources": size(6, 3), "amUsedResources": size(3, 1),
            "fairResources": size(fair_gb, 0), "amMaxResources": size(stale_gb, 8)});
        save_scheduler(&folder, leaf);
        folder.json(SAVED, "--app 2 --scheduler scheduler.json")["requests"][0]["reasons"][0]["figures"].clone()
    };
    assert_eq!(
        explain(8, 8)["short"],
        json!([{"resource": "memory-mb", "limit": 4_096, "used": 3_072, "needed": 2_048}])
    );
    assert_eq!(explain(10, 0)["kind"], "awaiting_heartbeat");
}

#[test]
fn the_scheduler_replies_of_every_release_agree_with_their_other_replies() {
    let folder = copy_of("versions");
    for version in ["2.6.5", "3.0.3", "3.3.6", "3.5.0"] {
        let flags =
            ["apps", "nodes", "scheduler"].map(|reply| format!("--{reply} {version}-{reply}.json.gz")).join(" ");
        let answer = folder.json("--conf-dir . --app 2", &flags);
        assert_eq!(codes(&answer["requests"][0])[0], "queue_max_apps", "{version}");
        assert_eq!(answer["holders"]["largest"][0]["holds"], json!([10_240, 5]), "{version}");
        assert!(!answer["notes"].to_string().contains("--scheduler"), "{version}: {}", answer["notes"]);
        // With no allocation file, the limit comes from the reply.
        assert_eq!(codes(&folder.json("--app 2", &flags)["requests"][0])[0], "queue_max_apps", "{version}");
    }
}

#[test]
fn a_reply_of_another_scheduler_or_kind_is_refused() {
    let folder = Folder::new("");
    folder.save_cluster(0, &[json!({})]);
    for (reply, message) in [
        (json!({"scheduler": {"schedulerInfo": {"type": "capacityScheduler"}}}), "runs the Capacity Scheduler"),
        (json!({"scheduler": {"schedulerInfo": {"capacity": 100.0}}}), "runs the Capacity Scheduler"),
        (json!({"scheduler": {"schedulerInfo": {"type": "fifoScheduler", "capacity": 1}}}), "runs the FIFO Scheduler"),
        (json!({"apps": null}), "this is a reply of /ws/v1/cluster/apps"),
        (json!({"scheduler": {"schedulerInfo": {"rootQueue": {"queueName": "root"}}}}), "has no maxApps"),
        (json!({"scheduler": {"schedulerInfo": {"type": "fairScheduler"}}}), "has no rootQueue"),
    ] {
        folder.write("scheduler.json", reply);
        let (code, _, errors) = folder.run(&format!("explain {SAVED} --scheduler scheduler.json"));
        assert!(code == 2 && errors.contains("scheduler.json:1") && errors.contains(message), "{errors}");
    }
    assert_eq!(folder.run("explain --demo --scheduler scheduler.json").0, 2);
}

#[test]
fn hadoops_word_on_the_master_share_corrects_guessed_sizes() {
    let folder = copy_of("company");
    let answer = folder.json(&company("am"), "--app 17");
    let reason = &answer["requests"][0]["reasons"][0];
    assert_eq!(json!([reason["code"], reason["queue"]]), json!(["am_share", "root.adhoc.hive"]));
    assert_eq!(json!([answer["holders"]["of"], answer["disagreements"]]), json!(["masters", []]));
    assert!(answer["notes"].to_string().contains("Hadoop's diagnostics say that maxAMShare binds"), "{answer}");

    let told = folder.json(&company("am"), "--app 17 --master-size memory-mb=1024,vcores=1");
    assert_eq!(told["disagreements"][0]["ours"], "awaiting_heartbeat");
}

#[test]
fn a_master_of_untold_size_is_like_those_of_its_type() {
    let folder = Folder::new("");
    let of_type = |app, kind| with(app, json!({"applicationType": kind}));
    let apps = [(running(1, 1), "YARN"), (running(3, 1), "TEZ"), (running(4, 2), "TEZ"), (running(4, 2), "MAPREDUCE")];
    folder.save_cluster(12, &apps.map(|(app, kind)| of_type(app, kind)));
    let notes = folder.json(SAVED, "")["notes"].to_string();
    assert!(notes.contains("application_17_0003 as 3072 MB, application_17_0004 as 2048 MB"), "{notes}");
}

#[test]
fn diagnostics_that_we_do_not_confirm_are_pointed_out() {
    let inactive = "Application is added to the scheduler and is not yet activated.";
    let max_apps = |who| format!("{inactive} The {who} \"x\" has reached the maximum limit of runnable applications.");
    let maximum = "exceeds current queue or its parents maximum resource allowed).".to_owned();
    let no_room = || "exceeds the available resources of the node and the request cannot be reserved)".to_owned();
    for (limits, used_gb, diagnostics, expected) in [
        ("", 0, AM_SHARE.to_owned(), json!(["am_share", "awaiting_heartbeat"])),
        ("<maxAMShare>0.1</maxAMShare>", 0, AM_SHARE.to_owned(), json!([null, null])),
        ("", 16, max_apps("queue"), json!(["queue_max_apps", "cluster_full"])),
        ("<maxRunningApps>0</maxRunningApps>", 0, max_apps("user"), json!(["user_max_apps", "queue_max_apps"])),
        ("", 0, maximum, json!(["queue_max_resources", "awaiting_heartbeat"])),
        ("", 16, no_room(), json!([null, null])),
        ("<maxAMShare>0.01</maxAMShare>", 16, no_room(), json!(["no_room_on_node", "am_share"])),
    ] {
        let folder = Folder::new(limits);
        folder.save_cluster(used_gb, &[json!({"diagnostics": diagnostics})]);
        for flags in ["", "--app 1"] {
            let found = &folder.json(SAVED, flags)["disagreements"][0];
            assert_eq!(json!([found["hadoop"], found["ours"]]), expected, "{diagnostics}");
            let (_, out, _) = folder.run(&format!("explain {SAVED} {flags} --out out"));
            let page = fs::read_to_string(folder.0.path().join("out/report.html")).unwrap();
            assert_eq!([out, page].map(|text| text.contains("diagnostics disagree")), [!found.is_null(); 2]);
        }
    }
}

#[test]
fn a_master_that_never_registered_is_a_wait() {
    let folder = copy_of("company");
    let answer = folder.json(&company("launched"), "");
    assert_eq!(json!(main_causes(&answer)), json!({"application_1766000000000_0005": "master_not_registered"}));
    let reason = &answer["requests"][0]["reasons"][0];
    assert_eq!(
        reason["figures"],
        json!({"kind": "master_not_registered", "host": "w001.corp", "since_launch_ms": 2_300_000})
    );
    assert!(reason["remedy"].as_str().unwrap().contains("master's log"));

    let folder = Folder::new("");
    let starting = json!({"state": "ACCEPTED", "startedTime": 1_000, "launchTime": 2_000, "elapsedTime": 4_000});
    folder.save_cluster(1, &[with(running(1, 1), starting)]);
    let reason = &folder.json(SAVED, "--app 1")["requests"][0]["reasons"][0];
    assert!(reason["message"].as_str().unwrap().contains("not yet registered") && reason["remedy"].is_null());
}

#[test]
fn containers_on_a_node_that_is_leaving_do_not_set_the_replies_apart() {
    let folder = Folder::new("");
    folder.save_cluster(2, &[running(6, 2)]);
    let are_apart = || folder.json(SAVED, "")["notes"].to_string().contains("save the replies at once");
    assert!(are_apart());
    let leaving = json!({"node": {"id": "s:1", "state": "DECOMMISSIONING", "usedMemoryMB": 4_096}});
    folder.write("nodes.json", fs::read_to_string(folder.0.path().join("nodes.json")).unwrap() + &leaving.to_string());
    assert!(!are_apart());
}

#[test]
fn unhealthy_nodes_are_the_main_cause_only_where_they_are_most() {
    let answer = copy_of("company").json(&company("unhealthy"), "--app 2");
    assert_eq!(codes(&answer["requests"][0])[..2], ["nodes_unhealthy", "cluster_full"]);
    let message = answer["requests"][0]["reasons"][0]["message"].as_str().unwrap();
    assert!(message.starts_with("199 nodes are unhealthy: w002.corp reports \"1/1 local-dirs"), "{message}");

    let folder = Folder::new("");
    folder.save_cluster(16, &[json!({})]);
    let sick = json!({"node": {"id": "s:1", "state": "UNHEALTHY", "healthReport": "\u{1b}[2J"}});
    folder.write("nodes.json", fs::read_to_string(folder.0.path().join("nodes.json")).unwrap() + &sick.to_string());
    assert_eq!(codes(&folder.json(SAVED, "--app 1")["requests"][0])[..2], ["cluster_full", "nodes_unhealthy"]);
    let (_, out, _) = folder.run(&format!("explain {SAVED}"));
    assert!(out.contains("1 node is unhealthy") && !out.contains('\u{1b}'), "{out}");
}

#[test]
fn a_cluster_with_no_running_node_is_explained() {
    let folder = copy_of("no-running-nodes");
    let explain = || folder.json("--apps apps.json --nodes nodes.json", "--app 5")["requests"][0].clone();
    assert_eq!(codes(&explain())[..2], ["no_nodes", "nodes_unhealthy"]);
    assert_eq!(explain()["reasons"][1]["figures"]["report"], "1/1 local-dirs are bad");
    folder.write("nodes.json", json!({"nodes": null}));
    assert_eq!(codes(&explain())[0], "no_nodes");
}

#[test]
fn the_largest_holders_of_a_full_cluster_are_named() {
    let folder = Folder::new("<maxAMShare>-1</maxAMShare>");
    let mut apps = [1, 2, 5, 1, 3, 2, 2].map(|gb| running(gb, 1)).to_vec();
    apps.push(json!({}));
    folder.save_cluster(16, &apps);
    let holders = &folder.json(SAVED, "")["causes"][0]["holders"];
    let named = holders["largest"].as_array().unwrap().iter().map(|holder| &holder["app"].as_str().unwrap()[18..]);
    assert_eq!((named.collect(), &holders["count"]), (vec!["3", "5", "2", "6", "7"], &json!(7)));
    folder.run(&format!("explain {SAVED} --out out"));
    assert!(fs::read_to_string(folder.0.path().join("out/report.html")).unwrap().contains("; and 2 more"));
}

/// Each `causes.json` is what `benches/live/rig/truth.py` makes of the snapshot and the ResourceManager's log.
#[test]
fn snapshots_of_a_live_cluster_get_the_causes_that_its_log_shows() {
    let names = fs::read_dir("fixtures/snapshots/live").unwrap().map(|entry| entry.unwrap().file_name());
    let names: Vec<String> = names.map(|name| name.into_string().unwrap()).collect();
    assert!(names.len() >= 6);
    for name in names {
        let folder = copy_of(&format!("live/{name}"));
        let truth: Value = serde_json::from_slice(&fs::read(folder.0.path().join("causes.json")).unwrap()).unwrap();
        for scheduler in ["", "--scheduler scheduler.json.gz"] {
            let mut ours =
                main_causes(&folder.json("--conf-dir . --apps apps.json.gz --nodes nodes.json.gz", scheduler));
            ours.retain(|_, code| code != "master_not_registered");
            for code in ours.values_mut().filter(|code| ["awaiting_heartbeat", "others_ahead"].contains(&code.as_str()))
            {
                "a node is open".clone_into(code);
            }
            assert_eq!(json!(ours), truth, "{name} {scheduler}");
        }
    }
}
