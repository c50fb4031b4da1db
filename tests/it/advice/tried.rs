//! On a simulation, `explain` and the report offer only what helped in a whole run.

use super::{Case, assert_says, text};

#[test]
fn the_claim_is_what_the_edited_file_does_and_the_report_opens_with_it() {
    let case = Case::fixture("default-maximum", "--conf-dir . --trace jobs.csv --nodes 3");
    let words = ["Set queueMaxResourcesDefault to", "turnaround falls from 4h 00m to 1h 00m. No queue pays for it."];
    assert_says(&case.run("explain --app workers --out out"), &words);
    assert_says(&case.read("out/report.html"), &words);
    assert_says(&case.run("explain --at 1m"), &words);
    case.run("simulate --out out");
    assert_says(&case.read("out/report.html"), &words);

    let advice = case.json("explain --app workers")["advice"][0].take();
    case.edit("8192 mb,24vcores", text(&advice["edits"][0]["after"]));
    assert_eq!(case.json("simulate")["turnaround_time_ms"]["max"], advice["after"]["turnaround_time_ms"]);
}

#[test]
fn a_limit_whose_lifting_gains_nothing_is_not_offered() {
    // With no limit `second` would start at once, and then wait as long for the nodes that `first` holds.
    let case =
        Case::new("<queue name='q'><maxRunningApps>1</maxRunningApps></queue>", "first,0,q,15,600 second,10,q,15,600")
            .with("--set yarn.scheduler.fair.waitTimeBeforeKill=900000");
    assert_eq!(case.reasons("second --at 1m --budget 0")[0]["change"]["text"], "2");
    assert_says(&case.run("explain --app second --at 1m --budget 0"), &["No change was tried in a simulation"]);

    let answer = case.json("explain --app second --at 1m");
    let reason = &answer["requests"][0]["reasons"][0];
    assert!(reason["code"] == "queue_max_apps" && reason["change"].is_null() && reason["remedy"].is_null(), "{answer}");
    assert_says(&case.run("explain --app second --at 1m"), &["no change of settings helped this job"]);
}

#[test]
fn a_timeout_is_not_offered_where_preemption_stays_off() {
    let queues = "<userMaxAppsDefault>2</userMaxAppsDefault>\
        <queue name='prod'><minResources>8192 mb, 2 vcores</minResources><maxAMShare>0.1</maxAMShare></queue>\
        <queue name='bi'><weight>0.5</weight><minResources>8192 mb, 2 vcores</minResources><queue name='y'/></queue>";
    let mut case = Case::new(queues, "");
    case.write(
        "jobs.csv",
        "job,submit_s,queue,user,count,memory_mb,vcores,duration_s,am_memory_mb\nj0,196,bi.y,bob,10,4096,4,600,1024\n\
         j1,258,prod,bob,10,4096,1,30,2048\nj2,440,prod,cy,1,2048,4,30,2048\nj3,209,bi.y,ann,4,2048,1,600,1024\n",
    );
    case.flags = "--conf-dir . --trace jobs.csv --nodes 5 --node-size memory-mb=16384,vcores=8".to_owned();
    let answer = case.with("--set yarn.scheduler.fair.assignmultiple=true").json("explain --app j1");
    let edits = answer["advice"][0]["edits"].as_array().unwrap();
    assert_eq!(Vec::from_iter(edits.iter().map(|edit| text(&edit["setting"]))), ["maxResources"]);
}

#[test]
fn a_service_pays_in_what_it_holds() {
    let case = Case::new("", "");
    case.write(
        "jobs.csv",
        "job,submit_s,queue,count,duration_s,master\ndb,0,big,15,3000,service\nlate,200,small,4,30,\n",
    );
    // The maximum takes 2 of its 16 GB.
    assert_says(
        &case.run("explain --app late"),
        &["Set maxResources of root.big", "In root.big, services hold 12% less memory"],
    );
    let capped = "tune --goal job:late\twait.max<=60s --pin site";
    let effect = case.json(capped)["effects"][0].take();
    let [before, after] = ["before", "after"].map(|side| effect[side]["service_memory_mb_seconds"].as_u64().unwrap());
    assert_eq!(effect["before"]["turnaround_time_ms"], effect["after"]["turnaround_time_ms"]);
    assert!(before > 16_000 * 2_990 && after < before * 9 / 10, "{effect}");
    assert_says(&case.run(capped), &["services' memory", "root.big"]);
}

#[test]
fn it_names_who_pays_and_rescues_a_rejected_job() {
    let case = Case::new("", "hog,0,big,15,3600 late,60,small,4,60");
    assert_says(
        &case.run("explain --app late"),
        &["this job's wait falls from 59m", "In root.big, the mean turnaround rises"],
    );
    let case = Case::fixture("no-gpu-allowed", "--conf-dir . --trace jobs.csv --nodes 2");
    assert_says(&case.run("explain --app fit"), &["yarn.io/gpu=2\": this job then finishes, in 1m 0"]);
}

#[test]
fn the_advised_share_also_starts_the_job_if_it_is_set_at_that_moment() {
    let jobs: Vec<String> = (0..6).map(|job| format!("j{job},{},q,1,100", job * 40)).collect();
    let case = Case::new("<queue name='q'><maxAMShare>0.07</maxAMShare></queue>", &jobs.join(" "));
    let value = text(&case.reasons("j5 --at 201s")[0]["change"]["text"]).to_owned();
    case.write("changed.xml", &case.read("fair-scheduler.xml").replace("0.07", &value));
    assert_ne!(
        case.with("--reload changed.xml@201s --budget 0").json("explain --app j5 --at 210s")["usage"][0],
        0,
        "{value}"
    );
}

#[test]
fn a_little_gain_is_not_bought_with_a_great_loss() {
    // Only preemption or a maximum could save `late` its half minute, and either would cost `hog` an hour.
    let case = Case::new("", "hog,0,big,15,3600 late,3570,small,1,10");
    assert_says(&case.run("explain --app late"), &["no change of settings helped this job at a fair cost to others"]);
}

#[test]
fn a_job_that_others_put_off_is_helped_through_them() {
    let case = Case::new("<queue name='etl'><maxRunningApps>1</maxRunningApps></queue>", "");
    case.write(
        "jobs.csv",
        "job,submit_s,queue,duration_s,depends_on\nslow,0,etl,3000,\nup,5,etl,300,\ndown,5,bi,60,up\n",
    );
    let words = [
        "It depends on up, which put its submission off by 55m",
        "Set maxRunningApps of root.etl to 2",
        "finishes falls from 56m",
    ];
    assert_says(&case.run("explain --app down"), &words);
}
