//! What the search finds.

use serde_json::json;

use super::{Lab, NARROW, RUN, SIX_JOBS, edits};

/// `hog` fills both nodes for an hour, and `quick` comes after a minute.
const BEHIND_A_HOG: &str = "hog,0,b,19,3600 quick,60,a,2,30";
const OPEN: &str = "<queue name='a'/><queue name='b'/>";

#[test]
fn it_makes_the_smallest_edit_and_shows_it() {
    let lab = Lab::new(NARROW, SIX_JOBS);
    let [out, _] = lab.run(&format!("tune {RUN} --goal 'root.a wait.max <= 90s'"), 0);
    for phrase in [
        "The goal is met with 1 edit.",
        "set maxRunningApps of root.a to 3 (was 1)",
        "+++ b/fair-scheduler.xml",
        "Nobody pays",
    ] {
        assert!(out.contains(phrase), "{phrase}: {out}");
    }
    let tuning = lab.json(&format!("tune {RUN} --goal 'root.a wait.max <= 1h'"), 0);
    assert_eq!((edits(&tuning), &tuning["simulations"]), (String::new(), &4.into()));
    assert_eq!(tuning["confirm_seeds"], json!([1, 2, 3]));
}

#[test]
fn it_lifts_limits_that_hide_behind_one_another() {
    let queues = "<userMaxAppsDefault>1</userMaxAppsDefault><queue name='p'><maxRunningApps>1</maxRunningApps>
        <queue name='a'><maxRunningApps>1</maxRunningApps><maxAMShare>0.05</maxAMShare></queue></queue>";
    let lab = Lab::new(queues, &SIX_JOBS.replace(",a,", ",p.a,"));
    let tuning = lab.json(&format!("tune {RUN} --goal 'root.p wait.max <= 30s'"), 0);
    assert_eq!(tuning["edits"].as_array().unwrap().len(), 4, "{}", edits(&tuning));
    lab.run(&format!("tune {RUN} --goal 'root.p wait.max <= 30s' --max-edits 3 --budget 40"), 1);
}

#[test]
fn a_pin_turns_it_to_another_way_and_it_names_who_pays() {
    let lab = Lab::new(OPEN, BEHIND_A_HOG);
    let tune =
        |pins: &str, code| lab.json(&format!("tune {RUN} --goal 'job:quick wait.max <= 2m' --budget 60 {pins}"), code);
    let capped = tune("--pin preemption", 0);
    assert!(edits(&capped).starts_with("maxResources root.b"), "{}", edits(&capped));
    assert_eq!(capped["effects"][0]["queue"], "root.b");
    let preempting = edits(&tune("--pin root.b", 0));
    assert!(
        preempting.contains("yarn.scheduler.fair.preemption - true") && !preempting.contains("root.b"),
        "{preempting}"
    );

    let neither = tune("--pin site --pin 'root.b max*'", 1);
    assert_eq!((edits(&neither), &neither["goals"][0]["binds"][0]["code"]), (String::new(), &"cluster_full".into()));
    assert!(neither["pinned"].as_array().unwrap().contains(&"maxResources of root.b".into()), "{neither}");
}

#[test]
fn a_goal_below_the_tasks_own_time_is_called_so() {
    let lab = Lab::new(NARROW, SIX_JOBS);
    let [out, _] = lab.run(&format!("tune {RUN} --goal 'root.a turnaround.max <= 30s' --budget 40 --out near"), 1);
    assert!(
        out.contains("the tasks themselves would give 1m 00s") && out.contains("set maxRunningApps of root.a to 6"),
        "{out}"
    );
    assert!(String::from_utf8(lab.read("near/fair-scheduler.xml")).unwrap().contains(">6<"));
}

#[test]
fn no_job_is_stranded_for_a_goal() {
    // Any maximum of b that leaves room for `quick` is too small for the one task of `hog`.
    let lab = Lab::new(OPEN, "");
    lab.write("jobs.csv", "job,submit_s,queue,memory_mb,duration_s\nhog,0,b,8192,3600\nquick,60,a,2048,30\n");
    let line =
        "tune --conf-dir conf --trace jobs.csv --nodes 1 --goal 'job:quick wait.max <= 1m' --pin site --budget 40";
    assert_eq!(edits(&lab.json(line, 1)), "");
}

#[test]
fn it_says_what_a_goal_leaves_out_and_when_the_budget_ran_out() {
    let lab = Lab::new(NARROW, "");
    lab.write("jobs.csv", "job,queue,memory_mb\nfits,a,1024\nhuge,a,999999\n");
    let goal = "--goal 'root.a turnaround.max <= 2m'";
    for command in ["tune", "compare conf/fair-scheduler.xml"] {
        assert!(lab.run(&format!("{command} {RUN} {goal}"), 0)[1].contains("leaves out 1 job that ended as rejected"));
    }
    let sized =
        |budget| lab.json(&format!("tune --trace jobs.csv --nodes 200 {goal} --minimize nodes --budget {budget}"), 0);
    assert_eq!(
        [sized(9)["cut_short"].clone(), sized(60)["cut_short"].clone(), sized(60)["nodes"].clone()],
        [json!(true), json!(false), json!(1)]
    );
}

#[test]
fn kills_are_ended() {
    let queues = format!("<defaultFairSharePreemptionTimeout>5</defaultFairSharePreemptionTimeout>{OPEN}");
    let lab = Lab::new(&queues, BEHIND_A_HOG);
    let tuning =
        lab.json(&format!("tune {RUN} --set yarn.scheduler.fair.preemption=true --goal 'root.b preempted <= 0'"), 0);
    assert!(tuning["goals"][0]["before"].as_u64() > Some(0) && tuning["goals"][0]["worst_after"] == 0, "{tuning}");
}

#[test]
fn a_late_job_is_helped_through_the_job_that_it_depends_on() {
    let lab = Lab::new("<queue name='a'/><queue name='b'><maxResources>3072 mb, 10 vcores</maxResources></queue>", "");
    lab.write(
        "jobs.csv",
        "job,queue,count,duration_s,depends_on,deadline_s\nload,b,12,300,,\nreport,a,1,60,load,900\n",
    );
    let tuning = lab.json(&format!("tune {RUN} --goal 'job:report late <= 0'"), 0);
    assert!(edits(&tuning).starts_with("maxResources root.b") && tuning["edits"][1].is_null(), "{}", edits(&tuning));
}

#[test]
fn the_smallest_cluster_keeps_the_mix_and_one_node_fewer_misses() {
    let lab = Lab::new(OPEN, "wide,0,a,70,600");
    let node = |index: usize| {
        format!(r#"{{"node":"n{index}","memory-mb":{},"vcores":64}}"#, [8_192, 8_192, 32_768][index % 3])
    };
    for (nodes, pins) in [(3, ""), (30, "--pin *")] {
        lab.write(
            "nodes.json",
            format!(r#"{{"rack":"r","nodes":[{}]}}"#, (0..nodes).map(node).collect::<Vec<_>>().join(",")),
        );
        let goal = "--goal 'job:wide turnaround.max <= 12m' --trace jobs.csv";
        let tuning =
            lab.json(&format!("tune --conf-dir conf --nodes nodes.json {goal} --minimize nodes --out small {pins}"), 0);
        let list = String::from_utf8(lab.read("small/nodes.json")).unwrap();
        let [small, large] = ["8192", "32768"].map(|size| list.matches(size).count());
        assert_eq!(tuning["nodes"], small + large);
        // The job needs 71 GB at once, and four nodes of this mix have 56.
        assert_eq!([small, large], [3, 2], "{list}");
        let fresh = lab.json("simulate --conf-dir small --nodes small/nodes.json --trace jobs.csv", 0);
        assert_eq!(fresh["turnaround_time_ms"]["max"], tuning["goals"][0]["after"]);
    }
}

#[test]
fn a_fifo_leaf_is_found_behind_a_master_share() {
    let lab = Lab::new(
        "<queue name='a'><schedulingPolicy>fifo</schedulingPolicy></queue>",
        "hog,0,a,450,60 quick,100,a,4,60",
    );
    let tuning = lab.json(&format!("tune {RUN} --node-size 16384mb,8vcores --goal 'job:quick wait.max <= 5m'"), 0);
    assert!(edits(&tuning).contains("maxAMShare") && edits(&tuning).contains("schedulingPolicy"), "{}", edits(&tuning));
}

#[test]
fn two_edits_are_preferred_to_one_that_slows_a_queue_many_times() {
    let lab = Lab::new(OPEN, "");
    let stream: String = (0..20).map(|job| format!("b{job},{},b,20,2048,1,{}\n", 30 * job, 400 + job % 7)).collect();
    lab.write(
        "jobs.csv",
        format!("job,submit_s,queue,count,memory_mb,vcores,duration_s\n{stream}wide,200,a,1,8192,4,30\n"),
    );
    let line =
        "tune --conf-dir conf --trace jobs.csv --nodes 8 --node-size 8192mb,8vcores --goal 'job:wide wait.max <= 90s'";
    let slowdown = |tuning: &serde_json::Value| {
        let [before, after] = ["before", "after"].map(|side| tuning["effects"][0][side]["turnaround_time_ms"].as_f64());
        after.unwrap() / before.unwrap()
    };
    let [one, free] = [" --max-edits 1", ""].map(|flags| lab.json(&format!("{line}{flags}"), 0));
    assert!(slowdown(&one) > 3.0, "{one}");
    assert!(slowdown(&free) < 1.5 && edits(&free).contains("preemption"), "{free}");
}

#[test]
fn the_cluster_shrinks_to_a_size_that_takes_other_edits() {
    let queues = "<queue name='bi'><weight>2</weight><maxAMShare>-1</maxAMShare></queue>\
        <queue name='etl'><maxResources>75%</maxResources></queue>";
    let lab = Lab::new(queues, "");
    let bi = (0..8).map(|job| format!("bi{job},{},bi,4,2048,100,\n", 20 * job));
    let others = [0, 50, 100].map(|at| format!("etl{at},{at},etl,30,4096,120,900\nx{at},{at},zed,3,1024,120,\n"));
    let jobs: String = bi.chain(others).collect();
    lab.write("jobs.csv", format!("job,submit_s,queue,count,memory_mb,duration_s,deadline_s\n{jobs}"));
    let nodes = [(32, 16), (32, 16), (16, 8), (16, 8), (64, 16), (16, 8)].into_iter().enumerate();
    let node = |(index, (gb, vcores))| json!({"node": format!("n{index}"), "memory-mb": gb * 1_024, "vcores": vcores});
    lab.write("nodes.json", json!({"rack": "r", "nodes": Vec::from_iter(nodes.map(node))}).to_string());
    let goals = "--goal 'root.bi wait.max <= 30s' --goal 'root.etl late <= 0'";
    // A lower maximum of `etl` does on five nodes, and on four makes it late.
    let line = format!("tune --conf-dir conf --trace jobs.csv --nodes nodes.json {goals} --minimize nodes");
    assert_eq!(lab.json(&line, 0)["nodes"], 4);
}

#[test]
#[ignore = "takes minutes in a debug build"]
fn the_company_meets_its_goals() {
    let (lab, company) = (Lab::new("", ""), concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/company"));
    let day = format!("--trace '{company}/day.csv' --nodes '{company}/nodes.json'");
    let goals = "--goal 'job:n-publish* late <= 0' --goal 'root.adhoc.spark wait.p95 <= 60s'";
    let tuning = lab.json(&format!("tune --conf-dir '{company}/conf' {day} {goals} --seeds 1 --out tuned"), 0);
    assert!(
        tuning["goals"][0]["before"] == 4
            && tuning["simulations"].as_u64() <= Some(300)
            && tuning["edits"][8].is_null()
    );
    let fresh = lab.json(&format!("simulate --conf-dir tuned {day} --seed 77"), 0);
    assert!(
        fresh["late_jobs"] == json!([])
            && fresh["queues"]["root.adhoc.spark"]["waiting_time_ms"]["p95"].as_u64() < Some(60_000)
    );
}
