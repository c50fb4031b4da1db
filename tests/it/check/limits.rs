//! Limits that are never reached or can never run a task, and defaults that bind parents.

use super::folder::{CLOSED, Folder, GPUS, codes};

/// `a` holds `x` and `y`, each with these elements, written as `name=value` between semicolons.
fn tree(a: &str, x: &str, y: &str) -> String {
    let [a, x, y] = [a, x, y].map(elements);
    format!("<queue name='a'>{a}<queue name='x'>{x}</queue><queue name='y'>{y}</queue></queue>")
}

fn rooted(top: &str, root: &str, queues: &str) -> String {
    format!("{}<queue name='root'>{}{queues}</queue>", elements(top), elements(root))
}

fn elements(list: &str) -> String {
    list.split(';')
        .filter_map(|entry| entry.split_once('='))
        .map(|(name, value)| format!("<{name}>{value}</{name}>"))
        .collect()
}

/// Requires just this finding, given as its code and a part of its message, or none for an empty text.
#[track_caller]
fn finds(folder: &Folder, expected: &str) {
    let checked = folder.checked();
    let (code, words) = expected.split_once(": ").unwrap_or((expected, ""));
    assert_eq!(codes(&checked).join(" "), code, "{:?}", checked.findings);
    assert!(checked.findings.iter().all(|finding| finding.message().contains(words)), "{:?}", checked.findings);
}

#[test]
fn a_limit_above_another_is_found_with_the_one_that_binds() {
    let (small, large) = ("maxResources=8192 mb, 8 vcores", "maxResources=20480 mb, 8 vcores");
    for (body, expected) in [
        (tree(large, small, ""), ""),
        (tree(small, small, "maxResources=100%"), ""),
        (tree(small, large, ""), "limit_has_no_effect: <maxResources> holds \"root.a\" to 8192 MB"),
        (rooted("", small, &tree("", large, "")), "limit_has_no_effect: holds \"root\" to 8192 MB"),
        (tree("maxResources=50%", "maxResources=60%", ""), "limit_has_no_effect: is 61440 MB, 60 vcores"),
        (tree("maxResources=10%", large, ""), "limit_never_reached: holds \"root.a\" to 10240 MB"),
        (tree(small, "maxResources=4096 mb, 99 vcores", ""), "limit_never_reached: is 99 vcores"),
        (
            tree(&format!("{small};maxChildResources=9000 mb, 8 vcores"), "", ""),
            "limit_has_no_effect: <maxChildResources>",
        ),
        (tree("maxResources=204800 mb, 8 vcores", "", ""), "limit_never_reached: the cluster has 102400 MB"),
        (tree("maxResources=150%", "", ""), "limit_never_reached: the cluster has"),
        (
            elements("queueMaxResourcesDefault=204800 mb, 200 vcores"),
            "limit_never_reached: <queueMaxResourcesDefault> is",
        ),
        (tree(large, small, small), ""),
        (tree(large, small, small) + CLOSED, "limit_never_reached: its queues add up to 16384 MB"),
        (tree("maxRunningApps=5", "maxRunningApps=5", "maxRunningApps=2147483647"), ""),
        (tree("maxRunningApps=5", "maxRunningApps=6", ""), "limit_has_no_effect: holds \"root.a\" to 5"),
        (rooted("", "maxRunningApps=3", &tree("", "", "maxRunningApps=4")), "limit_has_no_effect: holds \"root\" to 3"),
        (tree("maxRunningApps=9", "maxRunningApps=4", "maxRunningApps=4") + CLOSED, "limit_never_reached: add up to 8"),
        (tree(small, "maxRunningApps=4", ""), ""),
        (tree(small, "maxRunningApps=5", ""), "limit_never_reached: room for at most 4"),
        (rooted("userMaxAppsDefault=9", "maxRunningApps=8", ""), "limit_never_reached: together run at most 8"),
        (tree("maxContainerAllocation=8192 mb, 4 vcores", "", ""), ""),
        (tree("maxContainerAllocation=9216 mb, 4 vcores", "", ""), "limit_has_no_effect: allocation, which is 8192 MB"),
        (
            tree("maxResources=4096 mb, 4 vcores", "maxContainerAllocation=8192 mb, 4 vcores", ""),
            "limit_never_reached: to 4096 MB",
        ),
        (
            tree("maxChildResources=4096 mb, 4 vcores", "", "") + CLOSED,
            "limit_never_reached: no placement rule makes one",
        ),
    ] {
        finds(&Folder::new(&body, ""), expected);
    }
}

#[test]
fn a_container_limit_is_held_to_each_node_and_not_to_the_most_of_each_resource() {
    let mut folder = Folder::new(&tree("maxContainerAllocation=8192 mb, 4 vcores", "", ""), "");
    let node = |name, memory, vcores| format!(r#"{{"node": "{name}", "memory-mb": {memory}, "vcores": {vcores}}}"#);
    folder.check.nodes = Some(folder.path("nodes.json").display().to_string());
    for (vcores, expected) in [(4, ""), (2, "limit_never_reached: no node holds such a container")] {
        let nodes = [node("tall", 65_536, vcores), node("wide", 4_096, 32)].join(",");
        folder.write("nodes.json", &format!(r#"{{"rack": "r", "nodes": [{nodes}]}}"#));
        finds(&folder, expected);
    }
}

#[test]
fn what_hangs_on_an_unknown_cluster_or_site_is_no_warning() {
    for (body, expected) in [
        (tree("maxResources=10%", "maxResources=2048000 mb, 8 vcores", ""), ""),
        (tree("maxResources=8192 mb, 8 vcores", "maxResources=10%", ""), ""),
        (tree("maxResources=50%", "maxResources=60%", ""), "limit_has_no_effect: to 50% of memory-mb"),
        (tree("maxResources=150%", "", ""), "limit_never_reached: is 150% of memory-mb"),
        (tree("maxContainerAllocation=65536 mb, 4 vcores", "", ""), "limit_never_reached: 8192 MB by default"),
    ] {
        let mut folder = Folder::new(&body, "");
        folder.write("yarn-site.xml", "<configuration/>");
        folder.check.nodes = None;
        finds(&folder, expected);
    }
}

#[test]
fn a_limit_that_can_run_no_task_is_found_wherever_it_is_set() {
    let user = |limit| format!("<user name='ann'><maxRunningApps>{limit}</maxRunningApps></user>");
    for (body, entries, expected) in [
        (tree("", "maxResources=2048 mb, 2 vcores", ""), "", ""),
        (tree("", "maxResources=4096 mb, 1 vcores", ""), "", "max_holds_no_task: \"root.a.x\" is 1 vcore"),
        (tree("", "maxResources=0.5%", ""), "", "max_holds_no_master: is 512 MB, 0 vcores"),
        (
            tree("", "maxResources=2048 mb, 2 vcores", ""),
            "yarn.scheduler.minimum-allocation-mb=4096",
            "max_holds_no_master: of 4096 MB",
        ),
        (
            tree("maxChildResources=512 mb, 4 vcores", "", ""),
            "",
            "max_holds_no_master: a queue that is made in \"root.a\"",
        ),
        (tree("maxContainerAllocation=4096 mb, 0 vcores", "", ""), "", "max_holds_no_master: the largest container in"),
        (
            elements("queueMaxAMShareDefault=0.1")
                + "<queue name='a' type='parent'><maxChildResources>4096 mb, 4 vcores</maxChildResources></queue>",
            "",
            "am_share_holds_no_master: is made in",
        ),
        (tree("", "maxResources=50%", "maxResources=memory-mb=4096, vcores=4"), GPUS, ""),
        (tree("maxResources=8192 mb, 8 vcores", "", ""), GPUS, "omitted_resource: allows no yarn.io/gpu"),
        (tree("maxChildResources=50% memory, 50% cpu", "", ""), GPUS, "omitted_resource: <maxChildResources>"),
        (tree("maxContainerAllocation=8192 mb, 4 vcores", "", ""), GPUS, "omitted_resource: <maxContainerAllocation>"),
        (tree("", "maxResources=vcores=8, yarn.io/gpu=0", ""), GPUS, "resource_denied: allows no yarn.io/gpu"),
        (user(0), "", "no_apps_may_run: the user \"ann\""),
        (elements("userMaxAppsDefault=0"), "", "no_apps_may_run: <userMaxAppsDefault>"),
        (elements("userMaxAppsDefault=0") + &user(5), "", ""),
        (
            rooted("queueMaxAppsDefault=0", "maxRunningApps=9", "<queue name='a'/>"),
            "",
            "no_apps_may_run: <queueMaxAppsDefault>",
        ),
    ] {
        finds(&Folder::new(&body, entries), expected);
    }
}

#[test]
fn a_default_is_found_where_it_holds_several_queues_to_the_limit_of_one() {
    let (apps, resources) = ("queueMaxAppsDefault=5", "queueMaxResourcesDefault=8192 mb, 8 vcores");
    let (plain, only_child) = (tree("", "", ""), "<queue name='a'><queue name='x'/></queue>");
    let by_group = |creates: bool| {
        let (inner, last) = (
            format!("<rule name='primaryGroup' create='{creates}'/>"),
            if creates { "" } else { "<rule name='reject'/>" },
        );
        format!("<queuePlacementPolicy><rule name='nestedUserQueue'>{inner}</rule>{last}</queuePlacementPolicy>")
    };
    for (body, expected) in [
        (elements(resources) + &plain, "default_binds_root: the whole cluster may use at most 8192 MB, 8 vcores"),
        (elements("queueMaxResourcesDefault=40%"), "default_binds_root: at most 40%"),
        (elements("queueMaxResourcesDefault=100%") + &plain, ""),
        (rooted(resources, "maxResources=100%", &plain), "default_binds_parent: all of \"root.a\" together may use"),
        (rooted(apps, "maxRunningApps=50", &plain), "default_binds_parent: runs at most 5"),
        (rooted(apps, "maxRunningApps=5", &plain), ""),
        (rooted(apps, "maxRunningApps=50", &tree("maxRunningApps=9", "", "")), ""),
        (rooted(apps, "maxRunningApps=50", only_child), "default_binds_parent"),
        (rooted(apps, "maxRunningApps=2147483647", only_child) + CLOSED, ""),
        (
            rooted(apps, "maxRunningApps=50", "") + &by_group(true),
            "default_binds_parent: each that a placement rule makes runs",
        ),
        (rooted(apps, "maxRunningApps=5", "") + &by_group(true), ""),
        (
            rooted(
                apps,
                "maxRunningApps=50",
                "<queue name='g' type='parent'><maxRunningApps>50</maxRunningApps></queue>",
            ) + &by_group(false),
            "",
        ),
    ] {
        finds(&Folder::new(&body, ""), expected);
    }
}

#[test]
fn the_site_is_held_to_the_nodes() {
    let nodes = "yarn.nodemanager.resource.memory-mb=4096";
    for (entry, expected) in [
        ("yarn.scheduler.maximum-allocation-mb=4096", ""),
        ("yarn.scheduler.maximum-allocation-mb=5120", "limit_never_reached: the largest node has 4096 MB"),
        ("yarn.scheduler.minimum-allocation-mb=5120", "node_below_minimum: 10 of the 10 nodes"),
    ] {
        finds(&Folder::new("", &format!("{nodes};{entry}")), expected);
    }
}

#[test]
fn a_master_that_fits_no_container_is_not_cut_down_in_silence() {
    for (size, entries, expected) in [
        ("8192 mb, 1 vcores", "", ""),
        ("9216 mb, 1 vcores", "", "max_holds_no_master: above the maximum allocation of 8192 MB"),
        ("8192 mb, 1 vcores", "yarn.nodemanager.resource.memory-mb=4096", "max_holds_no_master: above every node"),
    ] {
        let mut folder = Folder::new("", entries);
        folder.check.master_size = Some(size.to_owned());
        finds(&folder, expected);
    }
}

#[test]
fn the_shipped_configurations_have_no_limit_that_is_idle_or_too_small() {
    for (folder, nodes, expected) in [
        ("demo", "30", ""),
        ("company/conf", "fixtures/company/nodes.json", "mins_exceed_parent preemption_without_timeout"),
    ] {
        let mut shipped = Folder::new("", "");
        shipped.check.config.conf_dir = Some(format!("fixtures/{folder}").into());
        shipped.check.nodes = Some(nodes.to_owned());
        finds(&shipped, expected);
    }
}

#[test]
fn a_flood_of_notes_is_no_warning_and_hides_none() {
    let queue =
        |at| format!("<queue name='q{at}'><maxResources>200%</maxResources><maxAMShare>-1</maxAMShare></queue>");
    let flood: String = (0..1_100).map(queue).collect();
    let last = "<queue name='z'><maxRunningApps>1</maxRunningApps><queue name='x'><maxRunningApps>2</maxRunningApps></queue></queue>";
    let mut found = codes(&Folder::new(&(flood + last), "").checked());
    found.retain(|&code| code != "limit_never_reached" && code != "busy_share_holds_no_master");
    assert_eq!(found, ["limit_has_no_effect"]);
}
