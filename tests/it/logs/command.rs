//! Several traces at once, and what the commands say of a replay.

use std::io::Write;

use serde_json::json;

use super::writer::ORIGIN;
use super::*;

const CAPPED: &str =
    r#"<allocations><queue name="adhoc"><maxResources>3072 mb, 9 vcores</maxResources></queue></allocations>"#;

/// A reply of `/apps` with the second application of the small day, and one that its log lacks.
fn reply() -> String {
    let app = |number, from: u64, to: u64| {
        json!({"id": id(number), "name": "from the reply", "user": "ann", "queue": "root.adhoc", "state": "FINISHED",
            "startedTime": ORIGIN + from, "launchTime": ORIGIN + from + 1_000, "finishedTime": ORIGIN + to,
            "elapsedTime": to - from, "memorySeconds": 300_000, "vcoreSeconds": 180})
    };
    json!({"apps": {"app": [app(2, 20_000, 85_000), app(3, 200_000, 260_000)]}}).to_string()
}

fn column(folder: &tempfile::TempDir, file: &str, title: &str) -> Vec<String> {
    let mut table = csv::Reader::from_path(folder.path().join(file)).unwrap();
    let place = table.headers().unwrap().iter().position(|known| known == title).unwrap();
    table.records().map(|row| row.unwrap()[place].to_owned()).collect()
}

#[test]
fn rotated_packed_and_separate_files_give_what_one_file_does() {
    let log = small_day();
    let is_audit = |line: &str| line.starts_with("RMAudit");
    let folder = folder(&[("whole.log", &log.text())]);
    let logs = folder.path().join("logs");
    std::fs::create_dir(&logs).unwrap();
    std::fs::write(logs.join("rm.log"), log.only(|second, line| second >= 50 && !is_audit(line))).unwrap();
    std::fs::write(logs.join("audit.log"), log.only(|_, line| is_audit(line))).unwrap();
    let mut packed =
        flate2::write::GzEncoder::new(std::fs::File::create(logs.join("rm.log.1.gz")).unwrap(), Default::default());
    packed.write_all(log.only(|second, line| second < 50 && !is_audit(line)).as_bytes()).unwrap();
    packed.finish().unwrap();
    std::fs::write(logs.join("rm.log.2"), "").unwrap();
    let figures = |traces: &str| {
        let mut summary = yarn_fair(&folder, &format!("simulate --json --trace {traces}")).json();
        (summary["notes"].take().to_string(), summary)
    };
    assert!(figures("logs").0.contains("empty files are left out: logs"));
    for traces in ["logs", "logs/rm.log.1.gz --trace logs/rm.log --trace logs/audit.log --format rm-log"] {
        assert_eq!(figures(traces).1, figures("whole.log").1);
    }
}

#[test]
fn the_log_wins_over_a_reply_which_adds_names_and_other_applications() {
    // The audit log shows no time zone and no name, and this one lacks a queue.
    let audit = small_day().only(|_, line| line.starts_with("RMAudit")).replace("\tQUEUENAME=root.adhoc", "");
    let folder = folder(&[("audit.log", &audit), ("apps.json", &reply())]);
    for traces in ["audit.log --trace apps.json", "apps.json --trace audit.log"] {
        let run = yarn_fair(&folder, &format!("simulate --out out --trace {traces}"));
        assert_eq!(column(&folder, "out/jobs.csv", "job"), [1, 2, 3].map(id), "{}", run.errors);
        assert_eq!(column(&folder, "out/jobs.csv", "submission_time"), ["0", "10000", "190000"]);
        assert_eq!(column(&folder, "out/jobs.csv", "name"), ["", "from the reply", "from the reply"]);
        assert_eq!(column(&folder, "out/jobs.csv", "containers")[1], "5");
        assert_eq!(column(&folder, "out/jobs.csv", "queue"), ["root.etl", "root.adhoc", "root.adhoc"]);
    }
}

#[test]
fn every_output_has_the_observed_beside_the_simulated() {
    let folder = folder(&[("rm.log", &small_day().text())]);
    let run = yarn_fair(&folder, "simulate --trace rm.log --nodes 50 --out out --seeds 3");
    assert_eq!(column(&folder, "out/jobs.csv", "observed_turnaround_time"), ["35000", "65000"]);
    assert_eq!(column(&folder, "out/queues.csv", "observed_turnaround_time_mean"), ["50000", "65000", "35000"]);
    assert_eq!(
        column(&folder, "out/queues.csv", "replayed_turnaround_time_mean"),
        column(&folder, "out/queues.csv", "turnaround_time_mean")
    );
    let file = |name: &str| std::fs::read_to_string(folder.path().join("out").join(name)).unwrap();
    let summary: Value = serde_json::from_str(&file("summary.json")).unwrap();
    assert_eq!(summary["queues"]["root.adhoc"]["observed"]["turnaround_time_ms"]["observed"]["mean"], 65_000);
    assert_eq!(summary["over_seeds"]["seeds"], json!([0, 1, 2]));
    assert_eq!(summary["over_seeds"]["turnaround_time_mean_ms"]["root.etl"]["observed"], 35_000.0);
    for text in [run.out, file("report.html")] {
        assert!(
            ["Observed and simulated", "1m 05s", "Mean turnaround over 3 seeds"].iter().all(|part| text.contains(part)),
            "{text}"
        );
    }
}

#[test]
fn one_seed_on_a_small_cluster_gets_a_note() {
    let folder = folder(&[("rm.log", &small_day().text())]);
    let has_note = |flags: &str| {
        yarn_fair(&folder, &format!("simulate --trace rm.log{flags}")).errors.contains("one seed misleads")
    };
    assert_eq!(["", " --seeds 2", " --nodes 50"].map(has_note), [true, false, false]);
}

#[test]
fn flags_set_the_overheads_and_another_load_has_no_observed_times() {
    let folder = folder(&[("rm.log", &small_day().text())]);
    let run = |flags: &str| yarn_fair(&folder, &format!("simulate --json --trace rm.log --nodes 50 {flags}")).json();
    let mean = |flags| run(flags)["turnaround_time_ms"]["mean"].as_u64().unwrap();
    assert_eq!(mean("--master-startup 11250ms --launch-time 6s") - mean("--master-linger 1m"), 15_000);
    assert_eq!(run("--load 2")["observed"]["jobs"], 0);
}

#[test]
fn compare_says_when_it_is_not_to_be_trusted() {
    let spark = small_day().text().replace("Type=YARN", "Type=SPARK");
    let files = [("open.xml", "<allocations/>"), ("capped.xml", CAPPED), ("spark.log", &spark)];
    let folder = folder(&[&files[..], &[("rm.log", &small_day().text()), ("apps.json", &reply())]].concat());
    let warnings = |arguments: &str| {
        let run = yarn_fair(&folder, &format!("compare --json {arguments}"));
        let warnings: Vec<String> = serde_json::from_value(run.json()["warnings"].take()).unwrap();
        assert!(warnings.iter().all(|warning| run.errors.contains(&format!("warning: {warning}"))));
        warnings.join("\n")
    };
    assert_eq!(warnings("open.xml capped.xml --trace rm.log --seeds 3"), "");
    assert!(warnings("open.xml capped.xml --trace rm.log").starts_with("on 1 node the order of heartbeats"));
    let roomy = warnings("open.xml capped.xml --trace rm.log --nodes 50");
    assert!(
        roomy.starts_with("open.xml misses the observed mean turnaround of root.adhoc by -4")
            && !roomy.contains("doubt"),
        "{roomy}"
    );
    let totals = warnings("capped.xml open.xml --trace apps.json --nodes 50");
    assert!(
        totals.starts_with("totals cannot tell what a change does to the run times of 2 jobs in root.adhoc"),
        "{totals}"
    );
    assert!(warnings("open.xml capped.xml --trace spark.log --seeds 3").contains("more or fewer executors"));
}

#[test]
fn a_change_smaller_than_the_miss_is_in_doubt() {
    let folder =
        folder(&[("one.xml", CAPPED), ("other.xml", &CAPPED.replace("3072", "5120")), ("rm.log", &small_day().text())]);
    // With a start-up of two minutes the baseline is far off, and the cap changes less than that.
    let run = yarn_fair(&folder, "compare one.xml other.xml --trace rm.log --nodes 50 --master-startup 2m --out out");
    let report = std::fs::read_to_string(folder.path().join("out/report.html")).unwrap();
    assert!(
        [&run.errors, &report].iter().all(|text| text.contains("direction is in doubt, for root.adhoc")),
        "{}",
        run.errors
    );
    assert!([&run.out, &report].iter().all(|text| text.contains("beside what was observed")));
}

#[test]
fn a_sweep_takes_several_traces_and_a_window() {
    let sweep = "version = 1\n[base]\ntrace = [\"rm.log\", \"apps.json\"]\nfrom = \"10:00:50\"\n[grid]\nseeds = 2\n";
    let folder = folder(&[("rm.log", &small_day().text()), ("apps.json", &reply()), ("sweep.toml", sweep)]);
    let run = yarn_fair(&folder, "sweep sweep.toml --out out");
    assert_eq!(run.code, 0, "{}", run.errors);
    assert_eq!(column(&folder, "out/sweep.csv", "observed_turnaround_time_mean"), ["47500"; 4]);
}
