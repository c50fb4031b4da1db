//! Policies, deadlines and load from the command line.

use serde_json::Value;

use super::Lab;

const RUN: &str = "--trace day.tsv --nodes 1 --slack 20";

fn summary(lab: &Lab, flags: &str) -> Value {
    serde_json::from_str(&lab.run(&format!("simulate {RUN} --json {flags}"), 0).0).unwrap()
}

#[test]
fn compare_and_sweep_give_each_policy_the_figures_of_its_own_run() {
    let lab = Lab::new();
    let policies = ["fair", "srpt", "las", "edf"];
    let means = policies
        .map(|policy| summary(&lab, &format!("--policy {policy}"))["turnaround_time_ms"]["mean"].as_f64().unwrap());
    assert!(means[1] < means[0] && means[2] != means[0] && means[3] != means[0], "{means:?}");

    let compare = format!("compare {RUN} --policy {}", policies.join(","));
    let comparison: Value = serde_json::from_str(&lab.run(&format!("{compare} --json"), 0).0).unwrap();
    for (index, candidate) in (1..).zip(comparison["candidates"].as_array().unwrap()) {
        let mean = &candidate["queues"]["root"]["figures"]["turnaround_time_mean_ms"];
        assert_eq!([&mean["before"]["mean"], &mean["after"]["mean"]], [means[0], means[index]]);
        assert_eq!(candidate["file"], policies[index]);
    }
    let text = lab.run(&compare, 0).0;
    let overview = text.split("All jobs together").nth(1).unwrap().lines().skip(3).take(4);
    assert!(overview.map(|row| row.split(' ').next().unwrap()).eq(policies), "{text}");

    lab.write(
        "grid.toml",
        &format!("version = 1\n[base]\ntrace = 'day.tsv'\nnodes = 1\nslack = 20\n[grid]\npolicy = {policies:?}"),
    );
    let csv = lab.run("sweep grid.toml", 0).0;
    let column = csv.lines().next().unwrap().split(',').position(|title| title == "turnaround_time_mean").unwrap();
    let swept = csv
        .lines()
        .filter(|row| row.contains(",root,"))
        .map(|row| row.split(',').nth(column).unwrap().parse::<f64>().unwrap());
    assert!(swept.eq(means), "{csv}");
}

#[test]
fn a_policy_that_cannot_be_meant_is_pointed_out() {
    let lab = Lab::new();
    assert!(lab.run("simulate --trace day.tsv --policy edf", 0).1.contains("no job has a deadline"));
    assert!(lab.run("simulate --trace day.tsv --policy srpt,las", 2).1.contains("one run has one policy"));
    lab.write("grid.toml", "version = 1\n[base]\ndemo = true\n[grid]\npolicy = ['sjf']");
    assert!(lab.run("sweep grid.toml", 2).1.contains("grid.toml:5: policy is"));
    for factor in ["0", "-1", "nan", "inf"] {
        assert!(lab.run(&format!("simulate --demo --load {factor}"), 2).1.contains("give a factor from"));
    }
}

#[test]
fn load_raises_the_waits_and_leaves_the_work() {
    let lab = Lab::new();
    let [light, heavy] = ["--load 0.1", "--load 2"].map(|flags| summary(&lab, flags));
    assert_eq!(light["containers"], heavy["containers"]);
    assert!(light["waiting_time_ms"]["p95"].as_u64() < heavy["waiting_time_ms"]["p95"].as_u64());
}

#[test]
fn a_late_pipeline_shows_in_every_output_and_fails_a_gate() {
    let lab = Lab::new();
    lab.write(
        "night.csv",
        "job,queue,count,duration_s,depends_on,deadline_s\nextract,a,8,600,,\nload,a,8,600,extract,1500\n",
    );
    lab.allocations("capped.xml", "<maxResources>5120 mb, 5 vcores</maxResources>");
    let flags = "--trace night.csv --nodes 1";
    assert!(lab.run(&format!("simulate {flags}"), 0).0.contains("Late: none of 1 job with a deadline."));

    let text = lab.run(&format!("simulate {flags} --allocations capped.xml --out out"), 0).0;
    let sentence = "Late: 1 of 1 job with a deadline; the worst is load, by 15m";
    assert!(text.contains(sentence) && lab.read("out/report.html").contains(sentence), "{text}");
    let summary: Value = serde_json::from_str(&lab.read("out/summary.json")).unwrap();
    let lateness = &summary["late_jobs"][0]["lateness_ms"];
    assert_eq!(summary["queues"]["root.a"]["deadlines"]["lateness_max_ms"], *lateness);
    assert!(lab.read("out/jobs.csv").contains(&format!(",1500000,{lateness}")));
    assert!(
        lab.run(&format!("compare even.xml capped.xml {flags} --threshold 9h"), 1).0.contains("late goes from 0 to 1")
    );
}
