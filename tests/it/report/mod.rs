//! `report.html`, as `simulate --out` and `explain --out` write it.

#[cfg(unix)]
mod browser;
#[cfg(unix)]
mod chromium;

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};
use tempfile::TempDir;

const EVIL: &str = "</script><!--<script><img src=x onerror=alert(1)>\"&amp;";

struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn write(&self, name: &str, text: impl ToString) {
        fs::write(self.0.path().join(name), text.to_string()).unwrap();
    }

    /// The exit code, and standard output followed by standard error.
    fn try_run(&self, arguments: &str) -> (i32, String) {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_yarn-fair"));
        let output = command.current_dir(&self.0).args(arguments.split_whitespace()).output().unwrap();
        (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
    }

    fn run(&self, arguments: &str) -> String {
        let (code, output) = self.try_run(arguments);
        assert_eq!(code, 0, "{output}");
        output
    }

    fn report(&self, directory: &str) -> PathBuf {
        self.0.path().join(directory).join("report.html")
    }

    fn page(&self, directory: &str) -> String {
        fs::read_to_string(self.report(directory)).unwrap()
    }

    /// Jobs of one task each, by name and the task's MB. Each name is also the user's.
    fn write_trace(&self, jobs: &[(&str, u32)]) {
        let job = |(place, (name, size)): (usize, &(&str, u32))| {
            let tasks = json!([{"container.duration.ms": 60_000, "container.memory-mb": size}]);
            json!({"job.id": name, "job.user": name, "job.start.ms": place, "job.queue.name": "q", "job.tasks": tasks})
                .to_string()
        };
        self.write("trace.json", jobs.iter().enumerate().map(job).collect::<String>());
    }

    /// Twelve queues under `old.xml`, with one job running at a time. `new.xml` frees all but the last two,
    /// which it also narrows: `q11` most.
    fn write_comparison(&self) {
        let rows = (0..24).map(|job| format!("j{job},0,q{:02},4,60\n", job % 12));
        self.write("twelve.csv", format!("job,submit_s,queue,count,duration_s\n{}", String::from_iter(rows)));
        let narrow = |queue, tasks: u32| {
            let most = format!(
                "<maxResources>{} mb, 99 vcores</maxResources><maxAMShare>-1</maxAMShare>",
                1_024 * (1 + tasks)
            );
            format!("<queue name='{queue}'><maxRunningApps>1</maxRunningApps>{most}</queue>")
        };
        let single =
            (0..12).map(|queue| format!("<queue name='q{queue:02}'><maxRunningApps>1</maxRunningApps></queue>"));
        self.write("old.xml", format!("<allocations>{}</allocations>", String::from_iter(single)));
        self.write("new.xml", format!("<allocations>{}{}</allocations>", narrow("q10", 2), narrow("q11", 1)));
    }

    /// Application 7 with so many containers. Hadoop writes a list of one as a bare object.
    fn write_cluster_and_logs(&self, containers: u32) {
        let app = json!({"id": "application_17_0007", "user": "ann", "queue": "q", "state": "RUNNING", "startedTime": 1_000,
            "name": "Nightly revenue", "elapsedTime": 5_000,
            "allocatedMB": 1_024 * containers, "allocatedVCores": containers, "runningContainers": containers,
            "amHostHttpAddress": "node0:8042"});
        self.write("apps.json", json!({"apps": {"app": [app]}}));
        let entry = |number: u32| {
            json!({"containerId": format!("container_e02_17_0007_01_{number:06}"), "nodeId": "node0:8041",
                "logAggregationType": "LOCAL", "containerLogInfo": {"fileName": "stderr", "fileSize": "1200"}})
        };
        let entries = if containers == 1 { entry(1) } else { (1..=containers).map(entry).collect() };
        self.write("logs.json", json!({"containerLogsInfo": entries}));
    }
}

/// The data from which the page draws its attempts.
struct Data(Value);

impl Data {
    fn of(page: &str) -> Self {
        let after = page.split_once(r#"type="application/json">"#).unwrap().1;
        Self(serde_json::from_str(after.split_once("</script>").unwrap().0).unwrap())
    }

    fn attempts(&self) -> &[Value] {
        self.0["attempts"].as_array().unwrap()
    }

    fn text(&self, cell: &Value) -> &str {
        self.0["texts"][cell.as_u64().unwrap() as usize].as_str().unwrap()
    }

    /// One column of an attempt's containers.
    fn containers(&self, attempt: usize, column: usize) -> Vec<&str> {
        self.attempts()[attempt][6].as_array().unwrap().iter().map(|row| self.text(&row[column])).collect()
    }
}

#[test]
fn the_demo_opens_with_each_queue_s_limit_and_a_change_that_was_tried() {
    let folder = Folder::new();
    let table = folder.run("simulate --demo --budget 20 --out out");
    let page = folder.page("out");
    let opening = &page[page.find("<h1>").unwrap()..page.find("<h2").unwrap()];
    for words in [
        "<h1>root.etl waits longest",
        "held by its maxRunningApps",
        "held by its maxResources",
        "because of a full cluster",
        "<b>Tried.</b> Set ",
        "the mean wait falls from",
    ] {
        assert!(opening.contains(words), "{words:?} is not in {opening}");
    }
    let summary: Value = serde_json::from_slice(&fs::read(folder.0.path().join("out/summary.json")).unwrap()).unwrap();
    let queues = fs::read_to_string(folder.0.path().join("out/queues.csv")).unwrap();
    for (queue, code) in [("root.reports", "queue_max_apps"), ("root.adhoc", "am_share"), ("root.etl", "cluster_full")]
    {
        let names_it = |text: &str| text.lines().any(|line| line.starts_with(queue) && line.contains(code));
        assert!(names_it(&table) && names_it(&queues) && summary["queues"][queue]["waiting_cause"] == code, "{table}");
    }
    assert_eq!(summary["queues"]["root.ml"]["pending_cause"], "queue_max_resources");
    let data = Data::of(&page);
    assert_eq!(data.attempts().iter().filter(|attempt| !attempt[4][0].is_null()).count(), 278);
}

#[test]
fn a_comparison_opens_with_its_verdict_and_then_the_losers() {
    let folder = Folder::new();
    folder.write_comparison();
    folder.run("compare old.xml old.xml new.xml --trace twelve.csv --nodes 30 --out out");
    let page = folder.page("out");
    let headings =
        Vec::from_iter(page.split("<h").filter_map(|rest| rest.strip_prefix(['1', '2', '3'])?[1..].split('<').next()));
    let opening = [
        "Some queue loses under 1 of the 2 files.",
        "Under new.xml, 2 queues lose and 10 gain.",
        "root.q11: loses",
        "root.q10: loses",
    ];
    assert_eq!(headings[..4], opening);
    assert_eq!(headings[14], "Under old.xml, no queue loses and none gains.");
}

#[test]
fn names_stay_text() {
    let folder = Folder::new();
    folder.write_trace(&[(EVIL, 1_024)]);
    folder.write("closed.xml", "<allocations><queueMaxAppsDefault>0</queueMaxAppsDefault></allocations>");
    let flags = "--trace trace.json --nodes 1 --allocations closed.xml --out out";
    for (command, code) in [("simulate", 1), ("explain", 0)] {
        assert_eq!(folder.try_run(&format!("{command} {flags}")).0, code);
        let (page, data) = (folder.page("out"), Data::of(&folder.page("out")));
        assert_eq!(["<script", "</script", "<!--", "<img"].map(|markup| page.matches(markup).count()), [2, 2, 0, 0]);
        assert_eq!(data.text(&data.attempts()[0][1][0]), EVIL);
        assert!(command == "explain" || page.contains("<h1>1 of 1 job will never finish."));
        assert!(page.contains("Set queueMaxAppsDefault to 1"));
    }
}

#[test]
fn an_attempt_with_only_its_master_shows_that_container() {
    let folder = Folder::new();
    folder.write_trace(&[("alone", 1_024)]);
    folder.write("small.xml", r#"<allocations><queue name="q"><maxResources>1024 mb, 1 vcores</maxResources><maxAMShare>-1</maxAMShare></queue></allocations>"#);
    let flags = "--trace trace.json --nodes 1 --allocations small.xml --out out";
    folder.try_run(&format!("simulate {flags}"));
    assert_eq!(Data::of(&folder.page("out")).containers(0, 1), ["master"]);
    folder.run(&format!("explain {flags} --app alone"));
    assert_eq!(Data::of(&folder.page("out")).containers(0, 0), ["1 (master)"]);
    folder.write_cluster_and_logs(1);
    folder.run("explain --apps apps.json --nodes 2 --out out");
    assert_eq!(Data::of(&folder.page("out")).containers(0, 1), ["node0"]);
}

#[test]
fn explain_lists_the_containers_that_have_ended() {
    let folder = Folder::new();
    folder.run("explain --demo --budget 0 --app adhoc-1 --at 1h50m --out out");
    let data = Data::of(&folder.page("out"));
    assert_eq!(data.containers(0, 0), ["1 (master)", "2 (task)", "3 (task)", "4 (task)", "5 (task)"]);
    assert_eq!(data.containers(0, 3)[0], "finished at 11m 33s");
}

#[test]
fn the_page_of_a_moment_says_what_the_terminal_says() {
    let folder = Folder::new();
    let (terminal, page) = (folder.run("explain --demo --budget 0 --out out"), folder.page("out"));
    let overview = &page[page.find("<h1>").unwrap()..page.find("<h2").unwrap()];
    let said: Vec<&str> = terminal.lines().filter_map(|line| line.strip_prefix("  ")).collect();
    assert!(said.len() >= 4 && said.iter().all(|line| overview.contains(line)), "{terminal}{overview}");
    assert!(overview.contains("root.adhoc: maxAMShare") && overview.contains("root.reports: maxRunningApps"));
}

#[test]
fn charts_mark_when_the_cluster_was_full_and_a_queue_starved() {
    let folder = Folder::new();
    let rows = "job,submit_s,queue,count,duration_s\nidle,0,a,1,1\nhog,3600,a,9,7200\nlate,7200,b,1,3600\n";
    folder.write("day.csv", rows);
    folder.run("simulate --trace day.csv --nodes 1 --node-size 10240mb,100vcores --out out");
    let page = folder.page("out");
    assert!(page.contains("Full for 2h 0") && page.contains(" in all: 1h 00m to 3h 0"), "{page}");
    let chart = |title: &str| page.split("<figure>").find(|chart| chart.contains(&format!("<b>{title}</b>"))).unwrap();
    let spells =
        ["Memory", "Vcores", "root.a, memory", "root.b, memory"].map(|title| chart(title).matches("\"spell\"").count());
    assert_eq!(spells, [1, 0, 0, 1]);
    assert!(chart("Memory").contains("bottom:100.00%\"><span>10 GB<"), "the axis ends at the cluster's size");
}

#[test]
fn a_wait_behind_a_reserved_node_is_charted_as_that() {
    let folder = Folder::new();
    folder.write("day.csv", "job,submit_s,count,memory_mb,duration_s\nlong,0,3,4096,3600\nshort,60,1,1024,30\n");
    folder.run("simulate --trace day.csv --nodes 1 --node-size 12288mb,100vcores --budget 0 --out out");
    let page = folder.page("out");
    let chart = page.split("<figure>").find(|chart| chart.contains("<b>Mean wait")).unwrap();
    assert!(chart.contains("reserved nodes") && !chart.contains("and others"), "{chart}");
}

#[test]
fn one_entry_of_logs_or_many_show_their_containers() {
    let folder = Folder::new();
    for (containers, app) in [(1, ""), (1, "--app 7"), (3, ""), (3, "--app 7")] {
        folder.write_cluster_and_logs(containers);
        folder.run(&format!("explain --apps apps.json --nodes 2 {app} --logs logs.json --out out"));
        let data = Data::of(&folder.page("out"));
        let ids: Vec<String> = (1..=containers).map(|number| format!("container_e02_17_0007_01_{number:06}")).collect();
        assert_eq!((data.attempts().len(), data.containers(0, 0)), (1, ids.iter().map(String::as_str).collect()));
        assert_eq!(data.containers(0, 4)[0], "local: stderr (1,200 bytes)");
    }
    let earlier = folder.page("out");
    folder.write("empty.json", "\n");
    for flags in ["--apps empty.json", "--apps apps.json --logs empty.json --out out"] {
        let (code, output) = folder.try_run(&format!("explain --nodes 2 {flags}"));
        assert!(code == 2 && output.contains("empty.json: it is empty"), "{output}");
    }
    for flags in ["--logs apps.json --out out", "--logs absent.json --out out", "--logs logs.json"] {
        assert_eq!(folder.try_run(&format!("explain --apps apps.json --nodes 2 {flags}")).0, 2, "{flags}");
        assert_eq!(folder.page("out"), earlier);
    }
}

#[test]
fn logs_of_another_application_stand_apart() {
    let folder = Folder::new();
    folder.write_cluster_and_logs(1);
    folder.write("logs.json", json!({"containerLogsInfo": {"containerId": "container_17_0008_01_000001"}}));
    let output = folder.run("explain --apps apps.json --nodes 2 --app 7 --logs logs.json --out out");
    assert!(output.contains("application_17_0008"), "{output}");
    let data = Data::of(&folder.page("out"));
    assert_eq!(data.text(&data.attempts()[0][1][0]), "application_17_0008");
    assert_eq!([data.containers(0, 0), data.containers(1, 0)], [["container_17_0008_01_000001"], ["master"]]);
}

#[test]
fn a_report_too_large_for_10_mb_says_what_it_leaves_out() {
    let folder = Folder::new();
    // Each `<` takes six bytes in the page.
    let names: Vec<String> = (0..3_500).map(|number| format!("{number}{}", "<".repeat(590))).collect();
    let job = |name: &String| json!({"job.id": name, "job.start.ms": 0, "job.queue.name": "root", "job.tasks": [{"container.duration.ms": 1}]});
    folder.write("trace.json", names.iter().map(|name| job(name).to_string()).collect::<String>());
    folder.run("simulate --trace trace.json --nodes 1 --out out");
    let page = folder.page("out");
    assert!(page.len() < 10_000_000 && page.contains("of 3,500 jobs that were held longest"), "{}", page.len());
}
