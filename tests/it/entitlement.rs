//! Use against entitlement, on cases that can be worked out by hand.

use std::fs;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

/// The results of `simulate` on 10 nodes of 10 GB, 10 vcores and 2 GPUs.
struct Run {
    folder: TempDir,
    summary: Value,
}

impl Run {
    /// Each job is `name,submit_s,queue,user,count,memory_mb,vcores,gpu,duration_s`, and its master takes 1 GB.
    fn new(allocations: &str, jobs: &[&str], flags: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let write = |name, text: String| fs::write(folder.path().join(name), text).unwrap();
        write("a.xml", format!("<allocations>{allocations}</allocations>"));
        write("even.xml", "<allocations><queue name='a'/><queue name='b'/></allocations>".to_owned());
        write("t.csv", format!("job,submit_s,queue,user,count,memory_mb,vcores,gpu,duration_s\n{}\n", jobs.join("\n")));
        let output = Command::new(env!("CARGO_BIN_EXE_yarn-fair"))
            .current_dir(&folder)
            .args("simulate --trace t.csv --allocations a.xml --nodes 10 --set yarn.resource-types=gpu".split(' '))
            .args(["--node-size", "memory-mb=10240, vcores=10, gpu=2", "--json", "--out", "out"])
            .args(flags.split_whitespace())
            .output()
            .unwrap();
        let summary = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
        Self { folder, summary }
    }

    fn figures(&self, name: &str, resource: &str) -> &Value {
        &self.summary[if name.starts_with("root") { "queues" } else { "users" }][name]["entitlement"][resource]
    }

    /// Ramping up takes some seconds of a run of hours.
    #[track_caller]
    fn expect(&self, name: &str, resource: &str, key: &str, expected: f64) {
        let found = self.figures(name, resource)[key].as_f64().unwrap();
        assert!((found - expected).abs() <= 0.01 * expected.max(1.0), "{key} of {name} is {found}, not {expected}");
    }

    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.folder.path().join("out").join(file)).unwrap()
    }

    fn cell(&self, file: &str, row: &str, column: &str) -> String {
        let text = self.read(file);
        let mut rows = text.lines().map(|line| Vec::from_iter(line.split(',')));
        let place = rows.next().unwrap().iter().position(|title| *title == column).unwrap();
        rows.find(|cells| cells[0] == row).unwrap()[place].to_owned()
    }
}

const GB_HOUR: f64 = 1_024.0 * 3_600.0;

/// `a` fills the cluster for two hours. After one, `b` asks for 30 GB for an hour, and has to wait.
const HOG: [&str; 2] = ["hog,0,p.a,ann,99,1024,1,0,7200", "late,3600,b,<bob>,29,1024,1,0,3600"];
const TREE: &str = "<queue name='p'><weight>3</weight><queue name='a'/><queue name='idle'/></queue><queue name='b'/>";

#[test]
fn a_queue_that_waits_behind_another_is_short_of_its_share_as_far_as_it_asks() {
    let run = Run::new(TREE, &HOG, "");
    for (queue, share) in [("root", 1.0), ("root.p", 0.75), ("root.p.a", 0.375), ("root.b", 0.25)] {
        run.expect(queue, "memory-mb", "steady_share", share);
    }
    // The cluster for an hour, and three quarters of it for the next.
    for name in ["root.p", "root.p.a", "ann"] {
        run.expect(name, "memory-mb", "entitled_seconds", 175.0 * GB_HOUR);
        run.expect(name, "memory-mb", "met", 1.0);
    }
    // While it waits it asks only for its master.
    for name in ["root.b", "<bob>"] {
        run.expect(name, "memory-mb", "entitled_seconds", 31.0 * GB_HOUR);
        assert!(
            (1.0..1.05).contains(&(run.figures(name, "memory-mb")["shortfall_seconds"].as_f64().unwrap() / GB_HOUR))
        );
        assert!(run.figures(name, "vcores").is_null() && run.figures(name, "gpu").is_null());
    }
    assert!(run.figures("ann", "memory-mb")["steady_share"].is_null());
}

#[test]
fn the_files_agree_and_the_report_leads_with_who_got_less() {
    // One GB is left for the master of `b`, which then lacks 24 of its 25 GB for an hour.
    let run = Run::new(TREE, &[&HOG[0].replace(",99,", ",98,"), HOG[1]], "");
    for (file, name) in [("queues.csv", "root.b"), ("users.csv", "<bob>")] {
        run.expect(name, "memory-mb", "met", 31.0 / 55.0);
        for (column, key) in [
            ("entitled_memory_mb_seconds", "entitled_seconds"),
            ("shortfall_memory_mb_seconds", "shortfall_seconds"),
            ("memory_entitlement_met", "met"),
        ] {
            assert_eq!(run.cell(file, name, column).parse().ok(), run.figures(name, "memory-mb")[key].as_f64());
        }
        assert_eq!(run.cell(file, name, "entitled_vcore_seconds"), "");
    }
    assert_eq!(run.cell("queues.csv", "root.b", "memory_steady_share"), "0.250000");
    assert_eq!(run.cell("users.csv", "<bob>", "memory_use"), run.cell("queues.csv", "root.b", "memory_use"));
    let page = run.read("report.html");
    let opening = &page[..page.find("<h2").unwrap()];
    assert!(opening.contains("1 of 2 queues got under 90% of the fair share that it wanted: root.b (56."), "{opening}");
    assert!(page.contains("wanted: &#60;bob&#62; (56.") && !page.contains("<bob>"));
    assert!(page.contains("No queue has a share of vcores or gpu"));
}

#[test]
fn users_divide_a_leaf_by_their_applications() {
    let jobs = ["hog,0,a,ann,96,1024,1,0,7200", "one,3600,a,bob,99,1024,1,0,60", "two,3600,a,bob,99,1024,1,0,60"];
    let run = Run::new("<queue name='a'><maxAMShare>-1</maxAMShare></queue>", &jobs, "");
    run.expect("root.a", "memory-mb", "met", 1.0);
    // Two thirds of 100 GB are his for an hour, and he holds two masters and a task.
    let shortfall = run.figures("bob", "memory-mb")["shortfall_seconds"].as_f64().unwrap() / GB_HOUR;
    assert!((63.6..64.2).contains(&shortfall), "{shortfall}");
}

#[test]
fn under_drf_a_queue_that_holds_its_share_of_one_resource_lacks_no_other() {
    let drf = "<defaultQueueSchedulingPolicy>drf</defaultQueueSchedulingPolicy><queue name='a'/><queue name='b'/>";
    let run = Run::new(drf, &["one,0,a,ann,100,1024,1,1,1800", "two,0,b,bob,100,1024,1,1,1800"], "");
    for resource in ["memory-mb", "vcores", "gpu"] {
        run.expect("root.a", resource, "steady_share", 0.5);
        run.expect("root.a", resource, "met", 1.0);
        run.expect("bob", resource, "met", 1.0);
    }
    run.expect("root.a", "gpu", "entitled_seconds", 100.0 * 1_800.0);
    assert_eq!(run.cell("queues.csv", "root.a", "gpu_steady_share"), "0.500000");
    assert!(run.read("report.html").contains("All queues got at least 90%"));
}

#[test]
fn the_steady_share_follows_reloads_lost_nodes_and_queues_made_on_demand() {
    let weights = "<queue name='a'><weight>3</weight></queue><queue name='b'/>";
    let long = "long,0,a,ann,1,1024,1,0,7200";
    Run::new(weights, &[long], "--reload even.xml@1h").expect("root.a", "memory-mb", "steady_share", 0.625);

    let halved: String = (5..10).map(|node| format!(" --fail-node node{node}@1h")).collect();
    let run = Run::new(weights, &[long, "early,0,b,bob,1,1024,1,0,60"], &format!("--reload even.xml@1h{halved}"));
    let hours = run.summary["simulated_ms"].as_f64().unwrap() / 3.6e6;
    run.expect("root.b", "memory-mb", "steady_share", (25.0 + 25.0 * (hours - 1.0)) / (100.0 + 50.0 * (hours - 1.0)));

    // Hadoop does not work the shares out again when it removes a queue.
    let run = Run::new(weights, &[long, "guest,1800,made,bob,1,1024,1,0,1800"], "");
    run.expect("root.made", "memory-mb", "steady_share", 0.2 / 4.0);
    run.expect("root.a", "memory-mb", "steady_share", (0.75 + 3.0 * 0.6) / 4.0);
}
