//! Limits: when they are the main cause, which element sets them, and who is in line behind them.

use serde_json::json;

use super::{Case, assert_says, text};

const DRF: &str = "<defaultQueueSchedulingPolicy>drf</defaultQueueSchedulingPolicy>";
/// It fills both nodes for an hour.
const HOG: &str = "hog,0,big,15,3600";

fn queue(name: &str, settings: &str) -> String {
    format!("<queue name='{name}'>{settings}</queue>")
}

#[test]
fn a_limit_that_binds_only_in_a_full_cluster_is_not_the_main_cause() {
    let (heavy, one) = (queue("big", "<weight>10</weight>"), "<maxRunningApps>1</maxRunningApps>");
    let later = "a,60,small,1,5 b,70,small,1,5 c,80,small,1,5";
    let own = "a,60,big,1,5 b,70,big,1,5 c,80,big,1,5";
    for (allocations, jobs, size, limit) in [
        // The hog leaves the queue too small a share, or no vcore free.
        (heavy.clone(), later, 32, "am_share"),
        (format!("{DRF}{heavy}"), later, 32, "am_share"),
        (String::new(), later, 8, "am_share"),
        // Those that are let run wait for room themselves.
        (queue("small", one), later, 32, "queue_max_apps"),
        ("<queueMaxAppsDefault>2</queueMaxAppsDefault>".to_owned(), later, 32, "queue_max_apps"),
        ("<userMaxAppsDefault>2</userMaxAppsDefault>".to_owned(), later, 32, "user_max_apps"),
        // The maximum is the whole cluster.
        (queue("big", "<maxResources>100%</maxResources>"), own, 32, "queue_max_resources"),
        (
            "<queueMaxResourcesDefault>16384 mb, 99 vcores</queueMaxResourcesDefault>".to_owned(),
            later,
            32,
            "queue_max_resources",
        ),
    ] {
        let mut case = Case::new(&allocations, &format!("{HOG} {jobs}"));
        case.flags = case.flags.replace("vcores=32", &format!("vcores={size}"));
        let reasons = case.reasons("c");
        let last = reasons.iter().find(|reason| reason["code"] == limit).expect(limit);
        assert_eq!(reasons[0]["code"], "cluster_full", "{allocations}");
        assert!(last["remedy"].is_null() || limit == "am_share", "{allocations}");
        assert_eq!(case.main_wait("root").0, "cluster_full", "{allocations}");
    }
}

#[test]
fn a_limit_that_costs_it_room_or_would_bind_in_an_idle_cluster_is() {
    // Tasks end, and the room goes past it. But a weight of 20 leaves it no share for a task beside its master.
    for (weight, code, does_lifting_help) in [(10, "am_share", true), (20, "cluster_full", false)] {
        let case = Case::new(&queue("big", &format!("<weight>{weight}</weight>")), "hog,0,big,300,60 c,60,small,1,5");
        assert_eq!(case.main_wait("root.small").0, code);
        case.edit("</allocations>", &format!("{}</allocations>", queue("small", "<maxAMShare>-1</maxAMShare>")));
        assert_eq!(case.longest("root.small", "waiting") <= 2, does_lifting_help);
    }
    for (settings, code) in [
        ("<maxAMShare>0.1</maxAMShare>", "am_share"),
        ("<maxRunningApps>1</maxRunningApps>", "queue_max_apps"),
        ("<maxResources>2048 mb, 9 vcores</maxResources><maxAMShare>1</maxAMShare>", "queue_max_resources"),
    ] {
        let case = Case::new(&queue("small", settings), "a,0,small,1,3600 hog,20,big,13,3600 c,60,small,1,5");
        assert!(case.codes("c").starts_with(&format!("{code} cluster_full")), "{}", case.codes("c"));
    }
}

#[test]
fn a_master_share_of_the_free_vcores_is_the_cause_only_if_tasks_end() {
    // The hog leaves no vcore free, and half of the one that a task frees will not do for a second master.
    for (hog, code, does_lifting_help) in [("450,60", "am_share", true), ("15,1800", "cluster_full", false)] {
        let mut case = Case::new(&queue("q", ""), &format!("hog,0,q,{hog} c,100,q,4,60"));
        case.flags = case.flags.replace("vcores=32", "vcores=8");
        assert_eq!([text(&case.reasons("c --budget 0")[0]["code"]), &case.main_wait("root.q").0], [code; 2]);
        case.edit("</queue>", "<maxAMShare>-1</maxAMShare></queue>");
        assert_eq!(case.longest("root.q", "waiting") <= 1, does_lifting_help);
    }
}

#[test]
fn nor_is_it_where_the_room_would_go_to_others_anyway() {
    let minimum = queue("big", "<minResources>0 mb, 16 vcores</minResources>");
    for (allocations, hog) in
        [(queue("q", "<schedulingPolicy>fifo</schedulingPolicy>"), "q"), (format!("{DRF}{minimum}"), "big")]
    {
        let mut case = Case::new(&allocations, &format!("hog,0,{hog},450,60 c,100,q,4,60"));
        case.flags = case.flags.replace("memory-mb=8192,vcores=32", "memory-mb=16384,vcores=8");
        assert_eq!(case.reasons("c --budget 0")[0]["code"], "cluster_full", "{allocations}");
        case.edit("<allocations>", "<allocations><queueMaxAMShareDefault>-1</queueMaxAMShareDefault>");
        assert!(case.longest("root.q", "waiting") > 20, "{allocations}");
    }
}

#[test]
fn minimums_that_leave_a_queue_no_share_are_named_and_lowered() {
    let minimum = |mb: u32| format!("<minResources>{mb} mb, 1 vcores</minResources>");
    let jobs = "hog,0,prod.etl,450,60 c,100,dev.ann,4,60";
    for mb in [16_384, 15_360, 40_960] {
        let case = Case::new(&queue("prod", &(minimum(mb) + &queue("etl", &minimum(mb)))), jobs);
        let reasons = case.reasons("c --budget 0");
        let named = reasons.iter().find(|reason| reason["code"] == "minimums_fill").expect("a reason");
        assert_eq!([&named["queue"], &named["figures"]["siblings"]], [&json!("root.dev"), &json!(["root.prod"])]);
        assert_says(&case.run("explain --app c --budget 0"), &["the minResources of root.prod leave root.dev a fair"]);
        let advice = case.json("explain --app c")["advice"][0].take();
        assert_eq!(advice["edits"][0]["setting"], "minResources", "{advice}");
        assert!(advice["after"]["waiting_time_ms"].as_u64().unwrap() < 120_000, "{advice}");
    }
    // With half of the cluster left, or with the minimum's queue idle, they are not in the way.
    for (allocations, hog) in [(queue("prod", &minimum(8_192)), "prod"), (queue("prod", &minimum(16_384)), "other")] {
        let codes = Case::new(&allocations, &format!("hog,0,{hog},15,3600 c,100,dev,4,60")).codes("c");
        assert!(codes.starts_with("cluster_full") && !codes.contains("minimums_fill"), "{codes}");
    }
}

#[test]
fn the_element_that_the_file_has_is_named() {
    let (most, share) = ("3072 mb, 9 vcores", "<queueMaxAMShareDefault>-1</queueMaxAMShareDefault>");
    let children =
        format!("<queue name='p' type='parent'><maxChildResources>{most}</maxChildResources></queue>{share}");
    for (allocations, name, place, words) in [
        ("<queueMaxAppsDefault>1</queueMaxAppsDefault>".to_owned(), "queueMaxAppsDefault", None, "queueMaxAppsDefault"),
        ("<userMaxAppsDefault>1</userMaxAppsDefault>".to_owned(), "userMaxAppsDefault", None, "userMaxAppsDefault"),
        (share.replace("-1", "0.1"), "queueMaxAMShareDefault", None, "queueMaxAMShareDefault"),
        (children, "maxChildResources", Some("root.p"), "maxChildResources of root.p"),
        (
            queue("p", &(format!("<maxResources>{most}</maxResources>") + &queue("q", ""))) + share,
            "maxResources",
            Some("root.p"),
            "maxResources of root.p",
        ),
        (
            queue("p", &queue("q", &format!("<maxResources>{most}</maxResources>"))),
            "maxResources",
            Some("root.p.q"),
            "maxResources",
        ),
    ] {
        let case = Case::new(&allocations, "a,0,p.q,2,600 b,30,p.q,1,5");
        let element = json!({"name": name, "queue": place, "built_in": false});
        assert_eq!(case.reasons("b")[0]["element"], element);
        assert_says(&case.run("explain --app b"), &[words]);
        let table = case.run("simulate --out out");
        let headline = table.lines().find(|line| line.starts_with("Jobs in")).unwrap();
        assert_says(headline, &[words]);
        assert_says(&case.read("out/report.html"), &[headline]);
    }
    let case = Case::new(&queue("q", "<maxResources>3072 mb, 9 vcores</maxResources>"), "a,0,q,1,600 b,30,q,1,5");
    assert_eq!(case.reasons("b")[0]["element"], json!({"name": "maxAMShare", "queue": null, "built_in": true}));
    assert_says(&case.run("simulate"), &["because of Hadoop's default maxAMShare"]);
}

#[test]
fn a_line_has_those_that_the_same_limit_holds_and_the_change_passes_them() {
    let jobs = "a,0,p.x,1,600 c,9,p.y,1,600 b,11,p.x,1,600 d,12,p.x,1,600 e,13,p.x,1,600";
    let (one, y) = ("<maxRunningApps>1</maxRunningApps>", queue("y", ""));
    let share = queue("p", &(queue("x", "<maxAMShare>0.13</maxAMShare>") + &y));
    for (allocations, old, place) in [
        (queue("p", &(queue("x", one) + &y)), ">1<", "2 of 3 in root.p.x"),
        (queue("p", &(one.to_owned() + &queue("x", "") + &y)), ">1<", "3 of 4 in root.p."),
        ("<userMaxAppsDefault>1</userMaxAppsDefault>".to_owned(), ">1<", "3 of 4 of user default"),
        (share.clone(), ">0.13<", "2 of 3 in root.p.x"),
        (format!("{DRF}{share}"), ">0.13<", "2 of 3 in root.p.x"),
    ] {
        let case = Case::new(&allocations, jobs);
        assert_says(&case.run("explain --app d --at 1m"), &[&format!("that the same limit holds: {place}")]);
        let value = text(&case.reasons("d --at 1m --budget 0")[0]["change"]["text"]).to_owned();
        case.write("changed.xml", &case.read("fair-scheduler.xml").replace(old, &format!(">{value}<")));
        let case = case.with("--reload changed.xml@1m");
        let holds = |job| case.json(&format!("explain --app {job} --at 2m"))["usage"][0] != 0;
        assert_eq!([holds("d"), holds("e")], [true, false], "{value} in {allocations}");
    }
}

#[test]
fn the_moment_is_of_the_cause_that_cost_most_in_all() {
    // One stretch of 5 minutes to start, and then 9 in stretches of one.
    let limits = "<maxRunningApps>1</maxRunningApps><maxResources>2048 mb, 9 vcores</maxResources>";
    let case = Case::new(&queue("q", limits), "a,0,q,1,300 b,1,q,10,60");
    assert_eq!(case.reasons("b")[0]["code"], "queue_max_resources");
    assert_says(&case.run("explain --app b"), &["is for maxResources of root.q"]);
    let case = Case::new(&queue("q", limits), "a,0,q,1,8 b,1,q,1,360000");
    assert_eq!(case.reasons("b")[0]["code"], "queue_max_apps", "a short wait in a long life");
}

#[test]
fn in_a_near_tie_the_moment_is_of_the_limit() {
    // A full cluster holds it for 10 minutes, and then its maximum for 9, or for 5.
    for (tasks, code) in [(10, "queue_max_resources"), (6, "cluster_full")] {
        let capped = queue("q", "<maxResources>2048 mb, 9 vcores</maxResources>");
        let case = Case::new(&capped, &format!("hog,0,big,15,660 b,60,q,{tasks},60"));
        assert_eq!(case.reasons("b")[0]["code"], code);
    }
}

#[test]
fn time_in_which_a_job_asks_for_nothing_is_not_blamed_on_the_scheduler() {
    let case = Case::new("", "a,0,q,1,5").with("--master-startup 40s");
    assert_eq!(case.main_wait("root.q").0, "master_starting");
    assert_says(&case.run("simulate"), &["mostly for the jobs' own start-up"]);
}

#[test]
fn a_deadlock_of_masters_is_named_whether_they_fill_the_cluster_or_each_node() {
    // Masters of 3 GB leave 2 GB on each node: the cluster has the room for a task of 4 GB, and no node has.
    for (master, kind, words) in [
        (2_048, "masters_fill", "masters hold 16384 MB, 8 vcores of the 16384 MB"),
        (3_072, "masters_fill_nodes", "masters leave at most 2048 MB, 30 vcores on any node"),
    ] {
        let case = Case::new("<queueMaxAMShareDefault>-1</queueMaxAMShareDefault>", "")
            .with("--set yarn.scheduler.fair.assignmultiple=true");
        let jobs: String = (1..=9).map(|job| format!("m{job},0,q,1,4096,60,{master}\n")).collect();
        case.write("jobs.csv", &format!("job,submit_s,queue,count,memory_mb,duration_s,am_memory_mb\n{jobs}"));
        for command in ["simulate", "explain", "explain --budget 0", "explain --app m1"] {
            assert_says(&case.run(command), &["masters_fill", words]);
        }
        let reasons = case.reasons("m1");
        let deadlock = reasons.iter().find(|reason| reason["code"] == "masters_fill").unwrap();
        assert_eq!(deadlock["figures"]["kind"], kind);
        assert!(deadlock["remedy"].is_string(), "{deadlock}");
    }
}

#[test]
fn masters_are_not_blamed_while_a_task_s_end_would_make_room() {
    let case = Case::new("", "");
    case.write("jobs.csv", "job,submit_s,queue,count,memory_mb,duration_s\nwide,0,q,3,5120,600\n");
    let codes = case.codes("wide --at 5m");
    assert!(codes.contains("full") || codes.contains("reserv"), "{codes}");
    assert!(!codes.contains("masters_fill"), "{codes}");
}
